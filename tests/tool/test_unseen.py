# SPDX-License-Identifier: GPL-2.0
"""Whatever was not seen shows in `check`, `status` and the metrics alike."""

import pytest
from bench import REPO, fat_tree
from integration.prom import Metrics, assert_after
from replay import Replay
from sanitized import SMALL, as_json, ibfabric

ALL = "all nodes reachable, all links active and at full rate"
UNREAD = {"STATE": "PORT_UNKNOWN", "WIDTH": "WIDTH_UNKNOWN", "SPEED": "SPEED_UNKNOWN"}


@pytest.fixture
def module():
    return Replay(fat_tree(radix=8))


def partial(module, failures):
    module.fabric.update(STATUS="STATUS_PARTIAL", SWEEP_FAILURES=failures)


def unseen(module):
    """The counts by kind, once status and the metrics agree on them."""
    [status] = module.ask("status")["fabrics"]
    counts = {kind: count for kind, count in status["unseen"].items() if count}
    series = Metrics(module.run("metrics", "--detail", "links").stdout).find("fabric_unseen")
    assert {labels["kind"]: count for labels, count in series} == counts
    text = module.run("status").stdout
    assert not counts or ("not seen " in text and "all " not in text)
    return counts


def test_a_fabric_seen_whole(module):
    assert (module.findings(0), unseen(module)) == ({}, {})
    assert ALL in module.run("status").stdout
    assert not module.run("links").stderr


def test_an_unread_switch_is_one_finding(module):
    ports = module.topology["leaf1"].ports.values()
    for port in ports:
        module.port(port).update(UNREAD)
    partial(module, len(ports))
    assert module.findings(1) == {"ports_unread": [f"leaf1:1 and {len(ports) - 1} more ports"]}
    assert unseen(module) == {"ports_unread": 1}
    assert "nodes may be missing" in module.run("links", "--down").stderr


def test_a_link_with_both_ends_unread_is_neither_down_nor_silent(module):
    module.link("host3", **UNREAD)
    partial(module, 2)
    assert module.findings(1) == {"ports_unread": ["leaf1:2", "host3 mlx5_0:1"]}
    assert "1 link out of sight;" in module.run("status").stdout


def test_a_host_s_port_behind_a_lost_switch_is_not_unread():
    topology = fat_tree()
    dual = topology.ca("dual", 2)
    topology.link("leaf0", dual[1])
    topology.link(topology.switch("gone"), dual[2])
    module = Replay(topology)
    module.nodes["gone"]["REACHABLE"] = None
    for port in [dual[2], *topology["gone"].ports.values()]:
        module.port(port).update(UNREAD)
    assert (list(module.findings(2)), unseen(module)) == (["switch_lost"], {})


def test_a_live_port_with_no_known_peer(module):
    module.port("leaf0:7")["STATE"] = "PORT_INIT"
    partial(module, 1)
    assert module.findings(1) == {"node_silent": ["leaf0:7"]}
    assert unseen(module) == {"node_silent": 1}

    module.fabric.update(STATUS="STATUS_TRUNCATED", SWEEP_FAILURES=0)
    assert list(module.findings(1)) == ["truncated"]
    text = module.run("status").stdout
    assert "not seen   what lies past" in text and "all " not in text


def test_a_truncated_fabric_is_told_which_limit_it_met(module):
    module.fabric.update(STATUS="STATUS_TRUNCATED")
    module.port("leaf0:7")["STATE"] = "PORT_ACTIVE"
    assert "max_ports=4194304 is the most" in module.run("check", status=1).stdout

    # Of 1,000 LIDs one is in sight. The others may all be switches like these.
    module.nodes["leaf0"]["LINEAR_FDB_TOP"] = 1000
    module.port("host0")["LID"] = 7
    sizes = [len(node.ports) for node in module.topology]
    fits = int(module.run("check", status=1).stdout.split("max_ports=")[1].split()[0])
    assert 0 <= fits - sum(sizes) - 999 * max(sizes) < 1024

    module.nodes["leaf0"]["ROUTE"] = bytearray([1] * 63)
    text = module.run("check", status=1).stdout
    assert "past 63 hops" in text and "max_ports" not in text


def test_a_failure_that_marks_no_port_is_not_hidden_by_one_that_does(module):
    partial(module, 2)
    assert (list(module.findings(1)), unseen(module)) == (["partial"], {"partial": 2})
    module.port("leaf0:7").update(STATE="PORT_ACTIVE", PEER_SILENT=True)
    assert unseen(module) == {"node_silent": 1, "partial": 1}


def test_rates_that_cannot_be_told(module):
    module.link("host3", DEGRADED=4)
    assert module.findings(0) == {"best_rate_unknown": ["leaf1:2 <-> host3 mlx5_0:1"]}
    assert unseen(module) == {"best_rate_unknown": 1}
    module.link("host3", SPEED="SPEED_UNKNOWN")
    assert module.findings(1) == {"rate_unknown": ["leaf1:2 <-> host3 mlx5_0:1"]}
    assert unseen(module) == {"rate_unknown": 1}


def test_an_old_sweep_is_not_the_present(module):
    module.fabric["SWEEP_TIME_MS"] -= 3600_000
    assert list(module.findings(1)) == ["stale"]
    text = module.run("status").stdout
    assert "whatever changed in the last 1 h" in text and "all " not in text


def test_counters_that_were_not_read(module):
    module.port("host3").update(PMA_STATUS="PMA_IDLE", COUNTERS=None)
    assert module.findings(0) == {"counters_pending": ["leaf1:2 <-> host3 mlx5_0:1"]}
    module.port("host2")["PMA_STATUS"] = "PMA_TIMEOUT"
    assert "did not read the counters of 2 linked ports" in module.run("errors").stderr


def test_a_query_that_was_not_sent_is_not_the_device_s_fault(module, tmp_path):
    module.port("host3").update(PMA_STATUS="PMA_TIMEOUT", PMA_UNSENT=True)
    assert module.findings(1) == {"counters_unsent": ["host3 mlx5_0:1"]}
    assert unseen(module) == {"counters_unsent": 1}
    assert "last attempt: not sent from this host" in module.run("port", "host3").stdout
    assert module.ask("port", "host3")["ports"][0]["counters_unsent"]

    metrics = Metrics(module.run("metrics").stdout)
    guid = module.port("host3")["GUID"]
    for family in "hca_collect_error", "hca_collect_timeout":
        assert metrics.value(family, guid=guid) == 0
    assert metrics.value("exporter_collect_timeouts", collector="hca-runonce") == 1
    assert_after(tmp_path, [metrics] * 7, "count by (kind) (ALERTS)",
                 {'{kind="counters_unsent"}': 1})


def test_status_tells_silent_links_from_those_that_are_down(module):
    module.link("leaf0:3", STATE="PORT_DOWN")
    module.nodes["host3"]["REACHABLE"] = None
    module.port("host3").update(UNREAD)
    module.port("leaf1:2")["PEER_SILENT"] = True
    module.port("leaf0:7").update(STATE="PORT_INIT", CONFLICT_GUID=module.nodes["host1"]["GUID"])
    partial(module, 2)
    assert ("1 node lost, 1 link down, 1 link up but silent, 1 link to a duplicate GUID;"
            in module.run("status").stdout)
    [status] = module.ask("status")["fabrics"]
    assert [status[f"links_{how}"] for how in ("down", "silent", "conflict")] == [1, 1, 1]
    assert unseen(module) == {}


def test_a_dump_is_not_said_to_be_at_full_rate():
    text = ibfabric("status", "--from", REPO / "tests/tool/cases/healthy.topo").stdout
    assert "a dump lacks link states, enabled rates" in text and "all " not in text


def test_a_dump_without_rates(tmp_path):
    (path := tmp_path / "dump").write_text(SMALL.replace(" 4xEDR", "").replace(" 1xFDR10", ""))
    [finding] = as_json("check", "--from", path, status=1)["findings"]
    assert (finding["kind"], len(finding["items"])) == ("rate_unknown", 2)
    assert "not seen   2 links of unknown rate" in ibfabric("status", "--from", path).stdout
    assert Metrics(ibfabric("metrics", "--from", path).stdout).value("fabric_unseen") == 2
