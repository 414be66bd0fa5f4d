# SPDX-License-Identifier: GPL-2.0
"""`metrics --detail summary`, and the labels host, tier and rail."""

import re
from collections import Counter

import pytest
from bench import Topology, fat_tree
from bench.designs import with_rails
from integration.prom import Metrics, checked
from recorded import MINUTE, Recorded

SPAN = 10  # seconds between two rounds
RATES = "transmit_bytes", "receive_bytes", "transmit_wait", "errors"


def send(fabric, port, rate, wait=0):
    """Bytes a second, as both ends count them."""
    port = fabric.topology.port(port)
    for end, counter, gain in ((port, "XMIT_DATA", rate // 4), (port.peer, "RCV_DATA", rate // 4),
                               (port, "XMIT_WAIT", wait)):
        fabric.port(end).setdefault("GAINS", {})[counter] = gain * SPAN
        fabric.port(end)["COUNTERS"][counter] = 10**17


@pytest.fixture
def fabric():
    """host1 has mlx5_0 on leaf0:2 and mlx5_1 on leaf1:2."""
    fabric = Recorded(with_rails(fat_tree(4, 2, 3), 2))
    send(fabric, "host1 mlx5_0", 1000, wait=5)
    send(fabric, "host1 mlx5_1", 200, wait=7)
    send(fabric, "leaf1:2", 40, wait=3)
    send(fabric, "leaf1:4", 400, wait=30)
    return fabric


def summary(fabric):
    return Metrics(fabric.run("metrics", "--detail", "summary").stdout)


def rates(fabric, kind="host", **labels):
    metrics = summary(fabric)
    return [metrics.value(f"{kind}_{rate}_per_second", **labels or {"host": "host1"})
            for rate in RATES]


def test_a_host_and_a_switch_have_the_sums_of_their_ports(fabric):
    fabric.port("host1 mlx5_1")["GAINS"] |= {"SYMBOL_ERROR": 20, "XMIT_DISCARDS": 5,
                                             "VL15_DROPPED": 900}
    assert rates(fabric) == [1200, 40, 12, 2.5]
    assert rates(fabric, host="host2") == [0, 0, 0, 0]
    assert rates(fabric, "switch", guid=fabric.topology["leaf1"].guid, name="leaf1", tier=1,
                 rail=2) == [440, 200, 33, 0]


def test_there_are_four_series_for_each_and_none_for_a_port(fabric):
    metrics = checked(summary(fabric).text)
    assert len([name for name in metrics.series if not name.startswith(
        ("infiniband_fabric_", "infiniband_exporter_", "infiniband_check_"))]) == 4 * (6 + 6)


@pytest.mark.parametrize("change, expected", [
    ({"PMA_STATUS": "PMA_TIMEOUT"}, [1200, 40, 5, 0]),
    ({"COUNTERS": None}, [1200, 40, 5, 0]),
    ({"COUNTERS": {"XMIT_DATA": 9, "XMIT_WAIT": 70}, "GAINS": {"XMIT_DATA": 9, "XMIT_WAIT": 70}},
     [1200, 40, 12, 0]),
    ({"GAINS": {"XMIT_DATA": 10**17, "RCV_DATA": 100, "XMIT_WAIT": 10**17}}, [1200, 40, 5, 0]),
    ({"SATURATED": {"XMIT_DATA": True}, "GAINS": {"RCV_DATA": 100, "XMIT_WAIT": 70}},
     [1200, 40, 12, 0]),
    ({"STATE": "PORT_DOWN"}, [1000, 0, 5, 0]),
], ids=["unread", "never read", "reset", "stepped back", "saturated", "down"])
def test_one_port_takes_no_more_than_its_own_share_with_it(fabric, change, expected):
    fabric.port("host1 mlx5_1").update(change)
    assert rates(fabric) == expected


def test_what_is_not_known_is_not_zero(fabric):
    fabric.kill("host1 mlx5_0", "host1 mlx5_1")
    metrics = summary(fabric)
    assert [name for name in metrics.families if metrics.find(name, host="host1")] == ["finding"]
    fabric.fabric["STATUS"] = "STATUS_OFFLINE"
    assert "_per_second" not in summary(fabric).text


def test_with_a_history_each_error_counts_once_whatever_befalls_its_port(fabric):
    fabric.gain("host1 mlx5_1", RCV_ERRORS=10**6)
    fabric.record()
    fabric.gain("host1 mlx5_1", RCV_ERRORS=600)
    seen = []
    for minute in range(7):
        fabric.record(after=MINUTE)
        seen.append(rates(fabric)[-1])
        if minute == 1:
            fabric.port("host1 mlx5_1")["COUNTERS"]["RCV_ERRORS"] = 0
        if minute == 2:
            fabric.kill("host1 mlx5_1")
    assert seen == pytest.approx([2] * 5 + [0] * 2, abs=0.001)


def test_a_port_has_its_host_tier_and_rail(fabric):
    metrics = Metrics(fabric.run("metrics", "--detail", "compact").stdout)

    def place(name, port):
        labels = metrics.labels("port_info", name=name, port=port)
        return [labels.get(key) for key in ("host", "tier", "rail")]

    assert place("host4 mlx5_1", 1) == ["host4", "0", "2"]
    assert place("leaf2", 2) == ["host4", "1", "1"]
    assert place("leaf3", 4) == [None, "1", "2"]
    assert place("spine0", 1) == [None, "2", None]


def test_adapters_with_no_hosts_name_are_not_lumped():
    names = [b"MT4129 ConnectX7   Mellanox Technologies", b"localhost mlx5_0"] * 2 + [
        b"gpu1.example.org mlx5_0", b"gpu1 mlx5_1", b'a"\\ mlx5_0',
        b"Mellanox Technologies Aggregation Node"]
    topology = fat_tree(1, 0, len(names))
    adapters = topology.of_kind("ca")
    for node, name in zip(adapters, names):
        node.description = name
    fabric = Recorded(topology)
    hosts = {f"{node.guid:#018x}" for node in adapters[:4]} | {"gpu1", 'a"\\'}
    assert {labels["host"] for labels, _ in summary(fabric).find("host_errors_per_second")} == hosts
    ports = [labels for labels, _ in checked(fabric.run("metrics").stdout).find("port_info")]
    assert {labels.get("host") for labels in ports} == hosts | {None}
    assert not any("tier" in labels for labels in ports)


@pytest.mark.parametrize("detail", ["summary", "full"])
def test_a_fabric_with_no_nodes_has_a_verdict(detail):
    fabric = Recorded(Topology())
    fabric.fabric["STATUS"] = "STATUS_OFFLINE"
    assert checked(fabric.run("metrics", "--detail", detail).stdout).value("check_status") == 3


def test_a_real_cluster_has_four_rails_for_each_server(real_fabric):
    topology = real_fabric("dgx-ndr.topo")
    fabric = Recorded(topology)
    adapters = Counter(node.description.split()[0].decode() for node in topology.of_kind("ca")
                       if re.search(rb" (mlx5_|HCA-)", node.description))
    hosts = {at["host"] for at, _ in summary(fabric).find("host_errors_per_second")}
    assert set(adapters) - hosts == {"localhost", "ubuntu"}  # which name no host
    text = fabric.run("metrics", "--detail", "compact").stdout
    ports = Metrics("\n".join(re.findall(r'^infiniband_port_info.*tier="0".*', text, re.M)))
    servers = [host for host in hosts if adapters[host] == 4]
    assert len(servers) > 100
    for host in servers:
        assert sorted(at["rail"] for at, _ in ports.find("port_info", host=host)) == [*"1234"]
