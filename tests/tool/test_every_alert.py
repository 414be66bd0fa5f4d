# SPDX-License-Identifier: GPL-2.0
"""Each shipped alert, from the command's output at the least and the most detail, by promtool."""

import pytest
from bench import fat_tree
from cabled import Cabled
from integration.prom import Metrics, alert_names, assert_cases, query_test, scraped
from recorded import HOUR, MINUTE
from replay import ENUM

# Two ports share a cage of Quantum-2. host3 is on leaf1:2, and spine1:2 on leaf1:4.
LEAF, HOST = "leaf1[2] (panel 1/2)", "host3 mlx5_0[1]"
UPLINK = "spine1[2] (panel 1/2) - leaf1[4] (panel 2/2)"
UNANSWERED = ('m gets no good answer from leaf1, first at port 2 (panel 1/2); '
              'run "ibfabric check" there')
CASES = {}


def case(summary, severity="warning", at=None, minutes=6, **labels):
    """The function's name is the alert's. `at` is the port, or switch, that it must name."""
    def add(fault):
        name = "Infiniband" + fault.__name__.title().replace("_", "")
        CASES[name] = fault, summary, at, minutes, {"severity": severity, **labels}
    return add


@case("Switch spine1 is unreachable", "critical", "spine1")
def switch_lost(f):
    f.kill("spine1")


@case(f"host3 mlx5_0 is unreachable; it was on {LEAF}", at="host3", host="host3")
def node_lost(f):
    f.kill("host3")


@case(f"No answer comes over the link of {HOST} to {LEAF}, though it is up", at="host3",
      host="host3")
def node_silent(f):
    f.lose("host3")
    f.port("leaf1:2").update(STATE="PORT_ACTIVE", PEER_SILENT=True)


@case('Two devices have one GUID, at leaf1[5] (panel 3/1); run "ibfabric check"', "critical",
      "leaf1:5")
def duplicate_guid(f):
    f.port("leaf1:5").update(STATE="PORT_INIT", CONFLICT_GUID=f.topology["host0"].guid)


@case(f"Link {UPLINK} is down", at="spine1:2")
def link_down(f):
    f.pull("leaf1:4")


@case(f"Link {UPLINK} does not become active", at="spine1:2")
def link_stuck(f):
    f.link("leaf1:4", STATE="PORT_INIT")


@case(f"Link {LEAF} - {HOST} runs below what both ends enable", at="leaf1:2", host="host3")
def link_degraded(f):
    f.set_width("host3", "1X")


@case("Half of the enabled rate on 2 of the links to like adapters, first on "
      "leaf1[1] (panel 1/1) - host2 mlx5_0[1]", "info", kind="link_half_rate")
def links_at_half_rate(f):
    widths = sum(1 << ENUM[f"WIDTH_{width}"] for width in ("1X", "2X", "4X"))
    for host in "host2", "host3":
        f.link(host, WIDTH="WIDTH_2X", WIDTH_SUPPORTED=widths, WIDTH_ENABLED=widths, DEGRADED=1)


@case("Other firmware than is usual for the board on 1 of the nodes, first on host2 mlx5_0; "
      'run "ibfabric firmware"', "info", minutes=61, kind="mixed_firmware")
def mixed_firmware(f):
    for host, version in ("host0", b"1.2.3"), ("host1", b"1.2.3"), ("host2", b"1.2.4"):
        f.nodes[host].update(FW_VER=version, BOARD_ID=b"MT_1")


@case(f"Link {UPLINK} is flapping", at="spine1:2")
def link_flapping(f):
    for _ in range(3):
        f.flap("leaf1:4")
        f.wait(HOUR)


@case(f"Link {LEAF} - {HOST} went down and came back", "info", "leaf1:2", host="host3")
def link_bounced(f):
    f.flap("host3")


@case(f"Physical errors on {LEAF}; check its cable to {HOST}", at="leaf1:2", host="host3")
def port_physical_errors(f):
    f.gain("leaf1:2", SYMBOL_ERROR=5000)


@case(f"Too many errors on {HOST}; check its cable to {LEAF}", at="host3", host="host3")
def port_errors(f):
    f.port("host3")["GAINS"] = {"RCV_ERRORS": 5000}


@case(f"A counter of {LEAF} is full and hides new errors; clear it with perfquery -R",
      at="leaf1:2", host="host3")
def counter_saturated(f):
    f.port("leaf1:2")["SATURATED"] = {"RCV_ERRORS": True}


@case("m sees only part of fabric0; raise max_ports", instance="m", fabric="fabric0")
def fabric_truncated(f):
    f.fabric["STATUS"] = "STATUS_TRUNCATED"


@case(UNANSWERED, at="leaf1", instance="m", fabric="fabric0", kind="counters_unreadable")
def queries_failing(f):
    for port in "leaf1:2", "leaf1:4":
        f.port(port)["PMA_STATUS"] = "PMA_TIMEOUT"


def cable_case(what):
    guid = fat_tree()["leaf1"].guid
    return case(f'{what} on {LEAF}; run "ibfabric cable {guid:#018x}:2"', at="leaf1:2",
                host="host3")


@cable_case("The symbol BER is above its limit")
def cable_bit_errors(f):
    f.record()
    f.run("cables")
    f.plant["leaf1:2"].ber["symbol"] = 1e-12
    f.record(after=HOUR)
    f.run("cables", status=1)


@cable_case("Light is outside the module's limits")
def cable_light(f):
    f.plant["leaf1:2"].module.rx[0] = -15
    f.record()
    f.run("cables", status=1)


@cable_case("The temperature is outside the module's limits")
def cable_heat(f):
    f.plant["leaf1:2"].module.temperature = 90
    f.record()
    f.run("cables", status=1)


@case(f'The InfiniBand fabric has duplicate_lid at {HOST}; run "ibfabric check"', "critical",
      "host3", host="host3", kind="duplicate_lid")
def check_critical(f):
    f.port("host3")["LID"] = f.port("host2")["LID"]


@case(f'm reports link_slow at {LEAF}; run "ibfabric check" there', at="leaf1:2", host="host3",
      instance="m", fabric="fabric0", kind="link_slow")
def check_warning(f):
    edr = 1 << ENUM["SPEED_EDR"]
    f.link("host3", SPEED="SPEED_EDR")
    f.port("host3").update(SPEED_SUPPORTED=edr, SPEED_ENABLED=edr)


@case("m has no working port on fabric0", "critical", instance="m", fabric="fabric0",
      status="offline")
def fabric_offline(f):
    f.fabric["STATUS"] = "STATUS_OFFLINE"


@case("The InfiniBand metrics of m are over 15 minutes old", "critical", minutes=16, instance="m")
def metrics_stale(f):
    """Nothing writes the file again."""


def quantum2():
    topology = fat_tree(radix=64, speed="NDR")
    for switch in topology.of_kind("switch"):
        switch.device_id = 0xd2f2
    return Cabled(topology)


def names(port):
    def end(at, *keys):
        cage, half = divmod(at.number + 1, 2)
        panel = [f"{cage}/{half + 1}"] * at.node.is_switch
        return dict(zip(keys, [at.node.description.decode(),
                               *([str(at.number), *panel] if at.number else [])]))

    return {"guid": f"{port.guid:#018x}", **end(port, "name", "port", "panel"),
            **(end(port.peer, "uplink", "uplink_port", "uplink_panel") if port.peer else {})}


@pytest.mark.parametrize("alert", sorted({*alert_names(), *CASES}))
def test_it_fires_alone_and_names_its_port(alert, tmp_path):
    assert alert in CASES, "a new alert needs a case in this file"
    fault, summary, at, minutes, labels = CASES[alert]
    fabric = quantum2()
    fault(fabric)
    expected = {"exp_labels": labels | (names(fabric.topology.port(at)) if at else {}),
                "exp_annotations": {"summary": summary}}
    tests = {"alert_rule_test": [{"alertname": alert, "eval_time": f"{minutes}m",
                                  "exp_alerts": [expected]}],
             "promql_expr_test": [query_test("count(ALERTS)", minutes, {"{}": 1})]}
    assert_cases(tmp_path, *(
        scraped([Metrics(fabric.run("metrics", "--detail", detail).stdout)] * (minutes + 1), "m",
                stale=alert == "InfinibandMetricsStale") | tests | {"name": detail}
        for detail in ("summary", "full")))


def test_queries_that_fail_at_another_port_each_minute_raise_one_alert(tmp_path):
    def unread(port):
        fabric = quantum2()
        fabric.port(port)["STATE"] = "PORT_UNKNOWN"
        return Metrics(fabric.run("metrics", "--detail", "summary").stdout)

    labels = {"severity": "warning", "instance": "m", "fabric": "fabric0", "kind": "ports_unread"}
    expected = {"exp_labels": labels | names(fat_tree().port("leaf1")),
                "exp_annotations": {"summary": UNANSWERED}}
    minutes = [unread("leaf1:2"), unread("leaf1:3")] * 4
    assert_cases(tmp_path, scraped(minutes, "m") | {"alert_rule_test": [
        {"alertname": "InfinibandQueriesFailing", "eval_time": "6m", "exp_alerts": [expected]}]})


def test_a_switch_that_answers_about_no_port_raises_one_alert(tmp_path):
    fabric = quantum2()
    for number in range(1, 65):
        fabric.port(f"leaf1:{number}")["PMA_STATUS"] = "PMA_TIMEOUT"
    minutes = [Metrics(fabric.run("metrics", "--detail", "summary").stdout)] * 7
    assert_cases(tmp_path, scraped(minutes, "m") | {"promql_expr_test": [query_test(
        "count by (alertname, name) (ALERTS)", 6,
        {'{alertname="InfinibandQueriesFailing",name="leaf1"}': 1})]})


def test_a_bounce_is_told_for_15_minutes_but_not_that_of_a_switch():
    def bounced():
        metrics = Metrics(fabric.run("metrics", "--detail", "summary").stdout)
        return [(labels["uplink"], value) for labels, value in metrics.find("link_bounced")]

    fabric = quantum2()
    fabric.record()
    fabric.kill("spine1")
    fabric.pull("host3")
    assert bounced() == []
    fabric.record(after=MINUTE)
    fabric.revive("spine1")
    fabric.flap("leaf1:4")
    fabric.plug("host3")
    fabric.flap("host3")
    assert bounced() == [("host3 mlx5_0", 2)]
    fabric.record()
    fabric.reload()
    fabric.record(after=14 * MINUTE)
    assert bounced() == [("host3 mlx5_0", 1)]
    fabric.record(after=MINUTE)
    assert bounced() == []
