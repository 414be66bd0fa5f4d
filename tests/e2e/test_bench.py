# SPDX-License-Identifier: GPL-2.0
"""The bench itself, seen through Debian's tools and without the module."""

import time

import pytest

from bench import SPEEDS, WIDTHS, BenchError, Redirect, Subnet, Topology, fat_tree, star
from bench import parse_topology, wait_for, wire

pytestmark = pytest.mark.kernels("6.12")


def cables(topology):
    return {frozenset((p.node.guid, p.node.kind, p.number, p.guid, p.width, p.speed) for p in link)
            for link in topology.links()}


def local(bench, name):
    return bench.guest.read(f"/sys/class/infiniband/mlx5_0/ports/1/{name}")


def test_ibsim_alone_serves_programs_on_the_host():
    topology = fat_tree()
    with Subnet(topology) as subnet:
        subnet.pull("host3")
        found = parse_topology(subnet.run("ibnetdiscover").stdout)
        assert found.node("host2")[1].lid == subnet.lid("host2") != 0
    assert cables(found) == cables(topology)


@pytest.mark.kernels("6.1", "6.12", "debug")
def test_ibnetdiscover_finds_the_model(bench):
    topology = Topology()
    switch = topology.switch("switch0", 48, enhanced_port0=True)
    topology.link(switch, topology.ca("host0", 2)[2])
    topology.link(switch, topology.router("router0", 2))
    topology.link(switch, switch)
    for width in WIDTHS:
        for speed in SPEEDS[:-1]:
            topology.link(switch, topology.ca(f"{width}-{speed}"), width, speed)
    bench.start(topology)
    found = bench.ibnetdiscover()
    assert cables(found) == cables(topology)
    assert found.node("router0")[1].lid == bench.subnet.lid("router0") != 0


def test_perfquery_reads_the_model_through_keys_and_redirects(bench):
    subnet = bench.start(star(), at=False)
    bench.add_hca("host0", pkeys=[0x8001, 0, 0xffff])
    subnet.set_counters("host1", symbol_error=70000, port_xmit_data=1 << 40)
    assert bench.guest.run(f"perfquery -t 50 {subnet.lid('host1')} 1", check=False).returncode
    wait_for(lambda: bench.mads.bad_keys)
    bench.set_pkeys(bench.hcas[0], None)
    wait_for(lambda: local(bench, "pkeys/0") == "0xffff")
    bench.topology["host1"].redirect = Redirect()
    assert bench.perfquery("host1")["SymbolErrorCounter"] == 0xffff
    assert bench.perfquery("host1", "-x")["PortXmitData"] == 1 << 40


def test_the_local_port_follows_the_simulator(bench):
    subnet = bench.start(star(), sm="switch0")
    assert local(bench, "state") == "4: ACTIVE"
    subnet.pull("host0")
    wait_for(lambda: local(bench, "state") == "1: DOWN")
    subnet.plug("host0")
    wait_for(lambda: local(bench, "state") == "4: ACTIVE")
    lid = subnet.lid("host0")
    subnet.move_lids(100)
    wait_for(lambda: local(bench, "lid") == hex(lid + 100))
    assert bench.perfquery("host1")["PortSelect"] == 1


def test_hooks_and_counts(bench):
    bench.start(star())
    query = "smpquery -t {} -D nodedesc 0,1,2".format
    with bench.mads.rewrite(lambda x: x.data.__setitem__(0, ord("g")), node="host1"):
        assert "gost1" in bench.guest.run(query(20000)).stdout
    with bench.mads.drop(node="host1", attribute=wire.NODE_DESC) as hook:
        assert bench.guest.run(query(100), check=False).returncode
        wait_for(lambda: hook.hits)
    assert bench.mads.count(wire.SMP, wire.NODE_DESC) >= hook.hits + 1 > 1
    assert bench.mads.sets == []
    bench.guest.run("perfquery -t 20000 -R", check=False)
    assert [x.mgmt_class for x in bench.mads.device_sets()] == [wire.PMA]


@pytest.mark.kernels("6.1", "6.12")
def test_only_a_lost_or_delayed_reply_lets_a_query_time_out(bench):
    bench.start(star())

    def hosts_found():
        # It sets no deadline of its own, and leaves the waiting to the kernel.
        return bench.guest.run("ibnetdiscover -t 10 -H").stdout.count("Ca\t")

    with bench.mads.hook(lambda x: time.sleep(0.3), node="host1"):
        assert hosts_found() == 2
    for fault in bench.mads.drop, lambda **match: bench.mads.delay(3600, **match):
        with fault(node="host1"):
            assert hosts_found() == 1


@pytest.mark.kernels("6.1", "6.12")
def test_every_kind_of_device_registers(bench):
    bench.start(star(3), at=False)
    for kind in "roce", "iwarp", "opa":
        bench.add_hca(kind=kind, name=kind)
    vf = bench.add_hca("host1", kind="vf")
    bench.add_hca("host0", kind="gsi")
    bench.rename_hca(bench.add_hca("host0", kind="smi"), "smi0")
    assert set(bench.guest.tree("/sys/class/infiniband")) == {
        "roce", "iwarp", "opa", "mlx5_0", "mlx5_1", "smi0"}
    assert bench.guest.run("smpquery -C mlx5_0 -D nodeinfo 0", check=False).returncode
    wait_for(lambda: vf.sent)


def test_opensm_runs_in_the_guest(bench):
    bench.start(fat_tree(), sm=False)
    assert local(bench, "state") == "2: INIT"
    bench.guest.spawn("OSM_CACHE_DIR=/run OSM_TMP_DIR=/run opensm -f /run/opensm.log")
    wait_for(lambda: local(bench, "state") == "4: ACTIVE")
    assert "SMINFO_MASTER" in bench.guest.run("sminfo -t 20000").stdout
    wait_for(lambda: "dlid" in bench.guest.run(
        f"saquery -t 20000 --src-to-dst 1:{bench.subnet.lid('host3')}").stdout, "a path")


def test_a_kernel_warning_fails_the_test(bench):
    bench.guest.write("/dev/kmsg", "WARNING: made up by a test\n")
    with pytest.raises(BenchError, match="made up"):
        bench.guest.check_kernel()
    bench.guest.clear_dmesg()
