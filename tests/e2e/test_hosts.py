# SPDX-License-Identifier: GPL-2.0
"""Hosts with several ports, subnets and kinds of device."""

import errno
from contextlib import suppress

import pytest

from bench import Topology, star, wait_for, wire
from bench.host import (ENDLESS, UNTIMED, hca_fault, roles, status, told, wait_roles,
                        wait_traps)

# The debug kernel takes five times as long, so most cases run there only with -m slow.
pytestmark = pytest.mark.kernels("6.12", pytest.param("debug", marks=pytest.mark.slow))
DEBUG = pytest.mark.kernels("debug")

OBSERVER, STANDBY = "observer fabric0", "standby fabric0"


def two_switches(joined=True):
    """a0 and a1 on ports 1 and 2 of left, b0 and b1 on right. Ports 3 join the two."""
    topology = Topology()
    for name, side in ("left", "a"), ("right", "b"):
        switch = topology.switch(name, 4)
        for i in range(2):
            topology.link(switch, topology.ca(f"{side}{i}"))
    if joined:
        topology.link("left", "right")
    return topology


def reachable(bench, fabric=0):
    nodes = bench.snapshot(fabric, only=["reachable", "node_desc"])["nodes"].values()
    return {node["node_desc"].split()[0] for node in nodes if node["reachable"] == "1"}


def inodes(bench):
    """A file that went and came back has another number."""
    return set(bench.guest.run(["find", bench.path(), "-printf", r"%i %p\n"]).stdout.splitlines())


def with_a_standby(bench, **parameters):
    subnet = bench.start(two_switches(), sm="b1")
    bench.add_hca("b0")
    bench.load_idle(**UNTIMED | parameters)
    wait_roles(bench, {"mlx5_0:1": OBSERVER, "mlx5_1:1": STANDBY})
    return subnet


def test_eight_hcas_on_one_subnet_cost_one_sweep(bench):
    def cost():
        """How many NodeInfos close a visit depends on timing."""
        return bench.mads.count() - bench.mads.count(wire.SMP, wire.NODE_INFO)

    bench.start(star(8, ports=8))
    bench.load(**UNTIMED, traps=False)
    alone = cost()
    bench.unload()

    others = [bench.add_hca(f"host{i}") for i in range(1, 8)]
    bench.mads.reset()
    bench.load(**UNTIMED, traps=False)
    wait_roles(bench, {"mlx5_0:1": OBSERVER} | {f"{d.name}:1": STANDBY for d in others})
    assert (bench.fabrics(), bench.generation()) == ([0], 1)
    assert cost() == alone
    bench.rescan()
    assert [device.sent for device in others] == [1] * 7
    assert status(bench)["standby_ports"] == 7


def test_a_dual_port_hca_in_two_subnets_gives_two_fabrics(bench):
    topology = two_switches(joined=False)
    dual = topology.ca("dual", 2)
    topology.link("left", dual[1])
    topology.link("right", dual[2])
    subnet = bench.start(topology, at=dual[2], sm="a0")
    subnet.start_sm("b0")
    subnet.set_counters(dual[1], symbol_error=11)
    subnet.set_counters(dual[2], symbol_error=22)
    bench.load_idle(**UNTIMED | {"sysfs_detail": "counters"})
    bench.wait_generation(1, fabric=1)
    bench.rescan(1)

    assert bench.fabrics() == [0, 1]
    assert reachable(bench, 0) == {"left", "a0", "a1", "dual"}
    assert reachable(bench, 1) == {"right", "b0", "b1", "dual"}
    for fabric, number in (0, "1"), (1, "2"):
        assert (bench.read("ibdev", fabric), bench.read("ibport", fabric)) == ("mlx5_0", number)
        ports = bench.guest.tree(bench.node_path(dual, fabric))["ports"]
        assert {n: port["counters"]["symbol_error"] for n, port in ports.items()} == {
            number: number * 2}

    # The other port of the same HCA is no standby for this subnet.
    bench.events()
    subnet.pull(dual[1])
    bench.wait_event("offline")
    bench.rescan(1)
    assert [(e["IB_EVENT"], e["IB_FABRIC"]) for e in bench.events()] == [("offline", "fabric0")]
    assert [bench.read("status", fabric) for fabric in bench.fabrics()] == ["offline", "ok"]


@pytest.mark.parametrize("fault, true_events", [
    ("removed", []),
    ("pulled", ["link_down left:1", "node_lost a0"]),
    ("pulled in mid-sweep", ["link_down left:1", "node_lost a0"]),
    ("deaf", []),
    ("switch dies", ["link_down left:3", "node_lost a0", "node_lost a1", "node_lost left"]),
])
def test_a_standby_takes_over(bench, fault, true_events):
    subnet = with_a_standby(bench, sysfs_detail="ports")
    first, before = bench.hcas[0], inodes(bench)
    if fault == "removed":
        bench.remove_hca(first)
    elif fault == "pulled":
        subnet.pull("a0")
    elif fault == "switch dies":
        subnet.kill("left")
    elif fault == "deaf":
        bench.mads.drop(when=lambda x: x.source in first.ports)
        bench.rescan()
    else:
        for name, value in ENDLESS.items():
            bench.set_parameter(name, value)
        hook = bench.mads.drop(node="right", when=lambda x: x.source in first.ports)
        rescan = bench.guest.start_write(bench.path("rescan"), 1)
        wait_for(lambda: hook.hits)
        subnet.pull("a0")
        rescan.finish()
    wait_roles(bench, {"mlx5_1:1": OBSERVER})
    bench.rescan()

    assert (bench.fabrics(), bench.read("ibdev"), bench.read("status")) == ([0], "mlx5_1", "ok")
    assert told(bench.events()) == true_events
    assert before <= inodes(bench)
    assert (bench.node("b0")["hops"], bench.node("b1")["dr_path"]) == ("0", "0,1,2")


def test_a_busy_first_switch_in_a_failover_loses_no_node(bench):
    with_a_standby(bench)
    generation = bench.generation()
    with bench.mads.refuse(wire.BUSY, node="right", attribute=wire.NODE_INFO):
        bench.remove_hca(bench.hcas[0])
        wait_for(lambda: bench.generation() > generation or bench.read("status") == "offline")
        assert "busy" in bench.debugfs("failures")
    bench.set_parameter("sweep_interval_ms", 200)
    wait_for(lambda: bench.read("status") == "ok")
    assert set(told(bench.events())) <= {"offline", "ready"}


@DEBUG
def test_the_second_port_of_an_hca_takes_over_and_the_first_returns_as_standby(bench):
    topology = star(1, ports=3)
    dual = topology.ca("dual", 2)
    topology.link("switch0", dual[1])
    topology.link("switch0", dual[2])
    subnet = bench.start(topology, at=dual[2])
    bench.load_idle(**UNTIMED)
    wait_roles(bench, {"mlx5_0:1": OBSERVER, "mlx5_0:2": STANDBY})

    subnet.pull(dual[1])
    wait_roles(bench, {"mlx5_0:1": "unused: link down", "mlx5_0:2": OBSERVER})
    bench.rescan()
    assert (bench.read("ibport"), told(bench.events())) == ("2", ["link_down switch0:2"])

    subnet.plug(dual[1])
    wait_roles(bench, {"mlx5_0:1": STANDBY, "mlx5_0:2": OBSERVER})
    bench.rescan()
    assert (bench.fabrics(), told(bench.events())) == ([0], ["link_up switch0:2"])


def test_a_device_that_comes_back_finds_its_fabric_again(bench):
    subnet = bench.start(star(3, ports=3))
    bench.load_idle(**UNTIMED)
    before = inodes(bench)
    bench.remove_hca(bench.hcas[0])
    bench.wait_event("offline")
    subnet.pull("host2")
    bench.add_hca("host0", name="mlx5_9")
    bench.wait_event("ready")
    bench.rescan()
    assert (bench.fabrics(), bench.read("ibdev")) == ([0], "mlx5_9")
    assert told(bench.events()) == ["link_down switch0:3", "node_lost host2", "offline", "ready"]
    assert before <= inodes(bench)


@DEBUG
@pytest.mark.parametrize("first_to_see", [0, 1])
def test_a_subnet_splits_and_merges(bench, first_to_see):
    subnet = with_a_standby(bench)
    subnet.pull("left:3")
    bench.rescan()
    bench.wait_event("ready", IB_FABRIC="fabric1")
    assert roles(bench) == {"mlx5_0:1": OBSERVER, "mlx5_1:1": "observer fabric1"}
    assert reachable(bench, 0) == {"left", "a0", "a1"}
    assert reachable(bench, 1) == {"right", "b0", "b1"}
    assert told(bench.events()) == ["link_down left:3", "node_lost b0", "node_lost b1",
                                    "node_lost right", "ready"]

    subnet.plug("left:3")
    rescan = bench.guest.start_write(bench.path("rescan", first_to_see), 1)
    assert rescan.wait().returncode in (0, errno.ENODEV if first_to_see else 0)
    wait_for(lambda: bench.fabrics() == [0], "the merge")
    wait_roles(bench, {"mlx5_0:1": OBSERVER, "mlx5_1:1": STANDBY})
    bench.rescan()
    assert reachable(bench) == set(bench.topology.nodes)
    assert told(e for e in bench.events() if e["IB_FABRIC"] == "fabric0") == [
        "link_up left:3", "node_found b0", "node_found b1", "node_found right"]


def test_an_offline_fabric_keeps_its_number_in_a_merge(bench):
    subnet = bench.start(two_switches(joined=False), sm=False)
    bench.add_hca("b0")
    bench.load(**UNTIMED)
    bench.wait_generation(1, fabric=1)
    subnet.pull("a0")
    bench.wait_event("offline", IB_FABRIC="fabric0")
    bench.events()
    subnet.plug("left:3", "right:3")
    with suppress(OSError):
        bench.rescan(1)
    # The status may change before the new nodes have their directories.
    bench.wait_event("ready", IB_FABRIC="fabric0")
    wait_for(lambda: bench.fabrics() == [0], "the merge")
    assert (bench.read("status"), bench.read("ibdev")) == ("ok", "mlx5_1")
    assert reachable(bench) == set(bench.topology.nodes) - {"a0"}


def test_devices_that_cannot_send_smps_are_passed_over_quietly(bench):
    bench.start(star(), at=False)
    others = [bench.add_hca(kind=kind, name=kind) for kind in ("roce", "iwarp", "opa")]
    vf = bench.add_hca("host1", kind="vf", name="vf")
    bench.add_hca("host0")
    logged = len(bench.guest.dmesg())
    bench.load_idle(**UNTIMED)

    assert (bench.fabrics(), bench.read("ibdev"), bench.read("status")) == ([0], "mlx5_0", "ok")
    wait_roles(bench, {f"{d.name}:1": "unused: cannot send" for d in others}
               | {"vf:1": "unused: refuses SMPs"})
    assert [device.sent for device in others] == [0, 0, 0]
    assert vf.sent
    assert [line for line in bench.guest.dmesg()[logged:] if "taint" not in line] == []

    # The fabric reaches the VF's port, and still it is no standby.
    bench.remove_hca(bench.hcas[-1])
    bench.wait_event("offline")
    assert told(bench.events()) == ["offline"]


def test_a_device_renamed_as_it_appears_is_followed(bench):
    bench.start(star(), at=False)
    bench.load(wait=False, **UNTIMED, ports="mlx5_0:1")
    with bench.mads.hold(when=lambda x: x.hop0) as probe:
        device = bench.add_hca("host0")
        wait_for(lambda: probe.hits, "the probe")
        rename = bench.guest.spawn(["rdma", "dev", "set", device.name, "name", "ibp1s0"])
        wait_for(lambda: bench.guest.exists("/sys/class/infiniband/ibp1s0"), "the new name")
    assert rename.wait().returncode == 0
    device.name = "ibp1s0"
    bench.wait_generation(1)
    assert bench.read("ibdev") == "ibp1s0"
    bench.rename_hca(bench.hcas[0], "ib_mgmt")
    assert bench.read("ibdev") == "ib_mgmt"
    bench.rescan()
    assert (roles(bench), told(bench.events())) == ({"ib_mgmt:1": OBSERVER}, ["ready"])


def test_smps_go_by_an_smi_device_and_the_rest_by_its_parent(bench):
    subnet = bench.start(star(ports=2), at=False)
    subnet.set_counters("host1", symbol_error=7)
    parent = bench.add_hca("host0", kind="gsi")
    bench.load(wait=False, **UNTIMED | {"sysfs_detail": "counters"}, ports="mlx5_0")
    assert bench.fabrics() == []
    seen = bench.mads.record()
    smi = bench.add_hca("host0", kind="smi", name="smi0")
    bench.wait_generation(1)
    bench.rescan()
    wait_traps(bench)
    assert bench.counters("host1")["symbol_error"] == 7
    assert {(x.group, x.source) for x in seen} == {
        ("smp", smi.ports[0]), ("pma", parent.ports[0]), ("sa", parent.ports[0])}

    # Without the parent there are no counters to be had, but the links are still watched.
    bench.remove_hca(parent)
    wait_roles(bench, {"smi0:1": OBSERVER})
    subnet.set_counters("host1", symbol_error=8)
    bench.rescan()
    assert (bench.read("status"), bench.counters("host1")["symbol_error"]) == ("ok", 7)
    bench.add_hca("host0", kind="gsi")
    wait_traps(bench)
    bench.rescan()
    assert bench.counters("host1")["symbol_error"] == 8
    assert told(bench.events()) == ["ready"]


def test_a_port_that_is_down_at_load_is_used_when_it_comes_up(bench):
    subnet = bench.start(star(), sm="host1")
    subnet.pull("host0")
    bench.load(wait=False, **UNTIMED)
    assert (bench.fabrics(), bench.read("status")) == ([0], "offline")
    assert bench.guest.start_write(bench.path("rescan"), 1).wait().returncode == errno.ENETDOWN
    subnet.plug("host0")
    bench.wait_event("ready")
    assert (bench.fabrics(), reachable(bench)) == ([0], {"switch0", "host0", "host1"})


def test_the_default_p_key_is_found_wherever_it_is(bench):
    subnet = bench.start(star(ports=2), at=False)
    device = bench.add_hca("host0", pkeys=[0x8001, 0, 0xffff])
    bench.load(**UNTIMED | {"sysfs_detail": "counters"})
    wait_traps(bench)
    subnet.set_counters("host1", symbol_error=1)
    bench.rescan()
    assert (bench.counters("host1")["symbol_error"], bench.mads.bad_keys) == (1, 0)

    # A limited member, at another index
    informs = bench.mads.record(attribute=wire.INFORM_INFO,
                                when=lambda x: x.reply and x.request[79])
    bench.set_pkeys(device, [0x8001, 0x7fff, 0x8002])
    wait_for(lambda: len(informs) >= 4, "a new subscription")
    subnet.set_counters("host1", symbol_error=2)
    bench.rescan()
    assert bench.counters("host1")["symbol_error"] == 2
    assert told(bench.events()) == ["ready"]


def test_a_failed_port_query_is_no_outage(bench):
    bench.start(star(ports=2))
    bench.load_idle(**UNTIMED)
    with hca_fault(bench, "failing_queries") as left:
        wait_for(lambda: left() == "0", "the next poll of the port")
    assert roles(bench) == {"mlx5_0:1": OBSERVER}
    assert bench.events() == []


def test_links_are_watched_while_the_port_has_no_credits(bench):
    """Only SMPs need none. Any other send then stays on its queue, and never times out."""
    subnet = bench.start(star(3, ports=3))
    bench.load_idle(**UNTIMED | {"sysfs_detail": "counters", "retries": 1})
    with hca_fault(bench, "no_credits"):
        bench.set_parameter("traps", True)
        bench.rescan()
        assert int(bench.read("counter_failures")) > 0
        subnet.pull("host2")
        subnet.set_counters("switch0:2", symbol_error=5)
        bench.rescan()
        assert told(bench.events()) == ["link_down switch0:3", "node_lost host2"]
    wait_for(lambda: bench.rescan() or bench.read("counter_failures") == "0")
    assert bench.counters("switch0:2")["symbol_error"] == 5
    wait_traps(bench)
    assert bench.events() == []
