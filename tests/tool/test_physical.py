# SPDX-License-Identifier: GPL-2.0
"""What the command makes of firmware, FEC, ticks and the details of errors. A span is 10 s."""

import pytest
from bench import star
from integration.prom import assert_after, checked
from replay import Replay


@pytest.fixture
def module():
    return Replay(star(6, speed="EDR"))


def flash(module, board, **versions):
    for name, version in versions.items():
        module.nodes[name].update(FW_VER=version.encode(), BOARD_ID=board)


def test_versions_are_compared_only_within_a_board(module):
    flash(module, b"MT_1", host0="20.9.1000", host1="20.10.1000", host2="20.9.1000")
    flash(module, b"MT_2", host3="16.9.1000", host4="16.10.1000")
    flash(module, b"MT_3", switch0="27.1.0001")
    assert module.findings(0) == {"mixed_firmware": [
        "host1 mlx5_0 has 20.10.1000; board MT_1 usually has 20.9.1000",
        "host3 mlx5_0 has 16.9.1000; board MT_2 usually has 16.10.1000"]}
    module.lose("host1", "host3")
    assert list(module.findings(1)) == ["node_lost"]


def test_mixed_firmware_is_an_alert_that_does_not_page(module, tmp_path):
    flash(module, b'a"\\\x1b\xff', host0="1.2.0003", host1="1.2.0004")
    metrics = checked(module.run("metrics").stdout)
    assert metrics.labels("node_firmware_info", fw_ver="1.2.0003")["board_id"] == 'a"\\ ?'
    assert "\x1b" not in module.run("check", "--all").stdout
    assert_after(tmp_path, [checked(module.run("metrics", "--detail", "links").stdout)] * 62,
                 'count by (alertname, severity) (ALERTS{alertstate="firing"})',
                 {'{alertname="InfinibandMixedFirmware",severity="info"}': 1})


def test_details_are_shown_but_are_no_errors_and_a_full_one_is_no_alarm(module):
    port = module.port("switch0:2")
    port["COUNTERS"] |= {"FEC_CORRECTED_SYMBOLS": 2**32 - 1, "FEC_CORRECTED_BLOCKS": 10**9,
                         "DLID_MAPPING_ERRORS": 4}
    port.update(SATURATED={"FEC_CORRECTED_SYMBOLS": True}, FEC_MODE=b"rs", XMIT_WAIT_TICK=8)
    assert module.findings(0) == {} and module.ask("errors")["ports"] == []
    [shown] = module.ask("port", "switch0:2")["ports"]
    assert shown["counters_saturated"] == ["fec_corrected_symbols"]

    metrics = checked(module.run("metrics").stdout)
    assert metrics.value("switch_port_fec_corrected_blocks_total") == 10**9
    assert metrics.value("switch_port_dli_mapping_errors_total", port=2) == 4
    assert metrics.labels("port_fec_info")["fec_mode"] == "rs"
    assert metrics.value("port_transmit_wait_tick_bytes") == 8
    assert not metrics.find("port_saturated")
    assert not metrics.find("switch_port_fec_corrected_symbols_total")


def test_a_port_shows_the_errors_of_both_ends(module):
    module.port("switch0:2")["COUNTERS"] |= {"SYMBOL_ERROR": 12, "RCV_ERRORS": 3, "XMIT_WAIT": 9}
    [shown] = module.ask("port", "host1")["ports"]
    assert (shown["errors"], shown["peer_errors"]) == (
        {}, {"symbol_error": 12, "port_rcv_errors": 3})
    assert ("  errors       none\n  peer errors  symbol_error 12, port_rcv_errors 3\n"
            in module.run("port", "host1").stdout)
    module.port("switch0:2")["COUNTERS"] = None
    assert module.ask("port", "host1")["ports"][0]["peer_errors"] is None
    assert "peer errors  not read\n" in module.run("port", "host1").stdout


def test_waits_are_ranked_by_the_share_of_the_link_that_they_cost(module):
    """4X EDR carries 12.5 GB/s, and 1X a quarter of that."""
    module.link("host3", WIDTH="WIDTH_1X")
    for name, tick, per_second in (("host1", 8, 10**8), ("host2", 32, 5 * 10**7),
                                   ("host3", 8, 4 * 10**7), ("host4", None, 3 * 10**7)):
        module.port(name)["COUNTERS"]["XMIT_WAIT"] = 10**12
        module.port(name).update(GAINS={"XMIT_WAIT": 10 * per_second}, XMIT_WAIT_TICK=tick)
    assert [(flow["from"]["name"][:5], flow["wait_percent"])
            for flow in module.ask("top", "--sort", "wait", "-n", "4")["flows"]] == [
        ("host2", 12.8), ("host3", 10.24), ("host4", None), ("host1", 6.4)]
    assert "~12.8%" in module.run("top", "--sort", "wait").stdout
