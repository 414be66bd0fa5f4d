# SPDX-License-Identifier: GPL-2.0
"""The findings as series, and the alerts that the shipped rules make of them."""

import pytest
from bench import fat_tree
from integration.prom import assert_after, checked
from replay import Replay
from sanitized import CASES, ibfabric

FIRING = 'count by (alertname, severity, name, kind) (ALERTS{alertstate="firing"})'


def burst(fabric):
    fabric.port("host1")["GAINS"] = {"RCV_ERRORS": 5000}


def bad_cable(fabric):
    fabric.port("host1")["GAINS"] = {"RCV_ERRORS": 5000, "SYMBOL_ERROR": 5000}


def hung_host(fabric):
    fabric.lose("host3")
    fabric.port("leaf1:2").update(STATE="PORT_ACTIVE", PEER_SILENT=True)


def limited_member(fabric):
    for host in "host2", "host3":
        fabric.port(host)["PMA_STATUS"] = "PMA_LIMITED"


def no_sm(fabric):
    for node in fabric.topology:
        for port in node.cabled():
            fabric.port(port)["STATE"] = "PORT_INIT"


@pytest.mark.parametrize("fault, status, alert", [
    (lambda f: None, 0, None),
    (lambda f: f.lose("spine1"), 2, 'SwitchLost",severity="critical",name="spine1"'),
    (lambda f: f.lose("leaf1", "host2", "host3"), 2,
     'SwitchLost",severity="critical",name="leaf1"'),
    (lambda f: f.lose("host3"), 1, 'NodeLost",severity="warning",name="host3 mlx5_0"'),
    (burst, 1, 'PortErrors",severity="warning",name="host1 mlx5_0"'),
    (bad_cable, 1, 'PortPhysicalErrors",severity="warning",name="host1 mlx5_0"'),
    (hung_host, 1, 'NodeSilent",severity="warning",name="host3 mlx5_0"'),
    (no_sm, 2, 'CheckCritical",severity="critical",kind="no_sm"'),
    (limited_member, 1, 'CheckWarning",severity="warning",kind="counters_limited"'),
    # Two findings with the same labels.
    (lambda f: f.fabric.update(SWEEP_TIME_MS=1, COUNTER_TIME_MS=1), 1,
     'CheckWarning",severity="warning",kind="stale"'),
])
def test_one_fault_is_one_alert_of_the_severity_that_check_gives(tmp_path, fault, status, alert):
    fabric = Replay(fat_tree())
    fault(fabric)
    kinds = set(fabric.findings(status))
    metrics = checked(fabric.run("metrics", "--detail", "links").stdout)
    assert metrics.value("check_status") == status
    assert {labels["kind"] for labels, _ in metrics.find("finding")} == kinds
    assert_after(tmp_path, [metrics] * 7, FIRING,
                 {f'{{alertname="Infiniband{alert}}}': 1} if alert else {})


def test_a_finding_joins_the_other_series_of_its_port():
    fabric = Replay(fat_tree())
    fabric.nodes["host1"]["DESC"] = b'a"b\\\n'
    burst(fabric)
    metrics = checked(fabric.run("metrics").stdout)
    labels = metrics.labels("finding")
    cable = metrics.labels("hca_uplink_info", guid=int(labels["guid"], 16), port=labels["port"])
    assert (labels["name"], labels["uplink"], labels["uplink_port"]) == ('a"b\\', "leaf0", "2")
    assert (cable["hca"], cable["uplink"], cable["uplink_port"]) == ('a"b\\', "leaf0", "2")


@pytest.mark.parametrize("options, status", [
    ([], 1), (["--ignore", "link_slow"], 0), (["--expect", CASES / "other-fabric.topo"], 2)])
def test_metrics_take_the_options_that_shape_the_verdict(options, status):
    options = ["--from", CASES / "clean.topo", *options]
    ibfabric("check", *options, status=status)
    assert checked(ibfabric("metrics", *options).stdout).value("check_status") == status
