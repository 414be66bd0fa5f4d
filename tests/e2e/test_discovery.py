# SPDX-License-Identifier: GPL-2.0
"""What the module finds is what ibnetdiscover finds, and what the simulator was given."""

import re
import time

import pytest

from bench import Topology, chain, fat_tree, fat_tree3, parse_topology, star, wait_for, wire

STOCK = pytest.mark.kernels("6.1", "6.12")

# Per lane, in Gb/s, as ib_core's rate file counts
LANE_RATES = {"SDR": 2.5, "DDR": 5, "QDR": 10, "FDR10": 10, "FDR": 14, "EDR": 25, "HDR": 50,
              "NDR": 100, "XDR": 200}


def odd_shapes():
    """A loop, parallel links, a self-cable, a router, dual-port CAs, LMC, enhanced port 0."""
    topology = Topology(lmc=2)
    a, b, c = (topology.switch(name, 7, enhanced_port0=name == "b") for name in "abc")
    topology.link(a, topology.ca("host0"))
    for one, other in (a, b), (a, b), (b, c), (c, a), (c, c):
        topology.link(one, other)
    both = topology.ca("both", 2)
    both[1].guid = both.guid
    topology.link(a, both[1], speed="FDR10")
    topology.link(b, both[2], "1X", "DDR")
    topology.link(b, topology.ca("second", 2)[2], "2X", "HDR")
    topology.link(c, topology.router("router0", 2), "12X", "QDR")
    return topology


def back_to_back():
    topology = Topology()
    topology.link(topology.ca("host0", 2)[2], topology.ca("host1"))
    return topology


def own_other_port():
    topology = Topology()
    host = topology.ca("host0", 2)
    topology.link(host, host)
    return topology


def widest_switch():
    topology = star(1, ports=254)
    for port in 127, 128, 254:
        topology.link(f"switch0:{port}", topology.ca(f"at{port}"))
    return topology


def check_discovery(bench, topology, **parameters):
    bench.start(topology)
    bench.load(sweep_interval_ms=0, counter_interval_ms=0, **parameters)
    assert bench.mads.device_sets() == []
    found = bench.assert_matches_ibnetdiscover()
    assert len(found.links()) == len(topology.links())
    assert bench.read("status") == "ok"
    return found


@pytest.mark.parametrize("build", [fat_tree, odd_shapes, back_to_back, own_other_port])
def test_a_generated_fabric_equals_ibnetdiscover(bench, build):
    check_discovery(bench, build())


@STOCK
@pytest.mark.parametrize("build", [lambda: fat_tree3(4, 8), widest_switch],
                         ids=["three_levels", "widest_switch"])
def test_a_large_generated_fabric_equals_ibnetdiscover(bench, build):
    check_discovery(bench, build())


# Switches, CAs and links; the speeds in use
REAL = {
    "two-hosts": ((1, 2, 2), {"SDR"}),
    "voltaire-lmc": ((2, 4, 7), {"SDR"}),
    "lab-self-links": ((2, 6, 10), {"SDR", "QDR", "FDR", "EDR"}),
    "sx6036-fdr10": ((8, 144, 192), {"QDR", "FDR10"}),
    "avakas-qdr": ((25, 281, 569), {"DDR", "QDR"}),
    "dgx-ndr": ((40, 582, 1114), {"NDR"}),
}
LARGE = list(REAL)[3:]


def check_real_fabric(bench, topology, name):
    found = check_discovery(bench, topology, sysfs_detail="ports")
    counts = tuple(int(bench.read(f"{kind}_count")) for kind in ("switch", "ca", "link"))
    assert (counts, {port.speed for link in found.links() for port in link}) == REAL[name]


@pytest.mark.parametrize("name", [name for name in REAL if name not in LARGE])
def test_a_small_real_fabric_equals_ibnetdiscover(bench, real_fabric, name):
    check_real_fabric(bench, real_fabric(f"{name}.topo"), name)


@pytest.mark.kernels("6.12", pytest.param("6.1", marks=pytest.mark.slow))
@pytest.mark.parametrize("name", LARGE)
def test_a_large_real_fabric_equals_ibnetdiscover(bench, real_fabric, name):
    check_real_fabric(bench, real_fabric(f"{name}.topo"), name)


@pytest.mark.slow
@pytest.mark.kernels("debug")
@pytest.mark.parametrize("name", LARGE)
def test_a_large_real_fabric_equals_its_dump(bench, real_fabric, name):
    """Over netlink: under KASAN, ibnetdiscover and so many files would take minutes."""
    def facts(topology):
        return {(p.node.guid, p.node.kind, p.node.description, p.number, p.guid, p.width, p.speed,
                 (p.node[0] if p.node.is_switch else p).lid, p.peer.node.guid, p.peer.number)
                for link in topology.links() for p in link}

    dump = real_fabric(f"{name}.topo")
    bench.start(dump)
    bench.load(sweep_interval_ms=0, counter_interval_ms=0, sysfs_detail="nodes")
    assert facts(parse_topology(bench.ibfabric("topology").stdout)) == facts(dump)
    assert bench.mads.device_sets() == []


@STOCK
def test_63_hops_are_reached_and_no_more(bench):
    bench.start(chain(63), sm=False)
    bench.load(sysfs_detail="nodes")
    last = bench.node("switch62")
    assert (last["hops"], last["dr_path"]) == ("63", "0,1" + ",2" * 62)
    assert [bench.read(n) for n in ("switch_count", "ca_count", "status")] == [
        "63", "1", "truncated"]


def test_without_an_sm_the_topology_is_there(bench):
    subnet = bench.start(fat_tree(), sm=False)
    bench.load_idle()
    port = bench.port("host3")
    assert (port["state"], port["phys_state"], port["lid"]) == ("2: INIT", "5: LinkUp", "0x0")
    assert "counters" not in port
    bench.rescan()
    assert bench.mads.count(wire.PMA) == 0
    bench.assert_matches_ibnetdiscover()

    subnet.start_sm()
    wait_for(lambda: bench.port("host3")["state"] == "4: ACTIVE", "a local event's sweep")
    bench.rescan()
    assert bench.port("host3")["lid"] == hex(subnet.lid("host3"))
    assert bench.counters("host3")["symbol_error"] == 0


def test_every_file_of_a_node_and_a_port(bench):
    topology = star()
    topology["host1"].description = b"gpu\t1\n\xc3\xa9".ljust(64, b"x")
    subnet = bench.start(topology)
    before = int(bench.guest.run("date +%s").stdout)
    bench.load_idle()
    tree = bench.snapshot(skip=["counters", "rescan"])
    after = int(bench.guest.run("date +%s").stdout)

    node = tree.node("host1")
    assert before <= int(node.pop("last_seen")) <= after
    assert list(node.pop("ports")) == ["1"]
    assert node == {
        "node_guid": "0002:c903:2000:0200", "sys_image_guid": "0002:c903:2000:0200",
        "node_type": "1: CA", "node_desc": "gpu 1 é" + "x" * 56, "vendor_id": "0x0002c9",
        "device_id": "0x1013", "num_ports": "1", "hops": "2", "dr_path": "0,1,2",
        "reachable": "1", "conflict": "0", "fw_ver": "", "board_id": ""}
    assert sorted(tree.node("switch0")["ports"]) == list("01234")
    assert tree.peer("host1") == (topology["switch0"].guid, 2)

    port = tree.port("host1")
    del port["peer"]
    assert int(port.pop("counters_age_ms")) <= 1000 * (after + 1 - before)
    info = bench.guest.run("smpquery -t 20000 -D portinfo 0,1,2").stdout
    cap_mask = int(re.search(r"CapMask:\.*(\w+)", info)[1], 16)
    assert port.pop("cap_mask") == f"{cap_mask:#010x}"
    assert port == {
        "state": "4: ACTIVE", "phys_state": "5: LinkUp", "rate": "100 Gb/sec (4X EDR)",
        "link_width_active": "4X", "link_width_enabled": "1X 4X", "link_width_supported": "1X 4X",
        "link_speed_active": "EDR", "link_speed_enabled": "SDR DDR QDR FDR EDR",
        "link_speed_supported": "SDR DDR QDR FDR EDR", "degraded": "none",
        "port_guid": "0002:c903:2000:0201", "lid": hex(subnet.lid("host1")),
        "sm_lid": hex(subnet.lid("host0")), "lid_mask_count": "0", "link_layer": "InfiniBand",
        "link_down_count": "0", "last_change": "0", "counters_saturated": "",
        "fec_mode": "unknown", "lane_errors": "", "xmit_wait_tick": "0"}

    empty = tree.port("switch0:4")
    assert "peer" not in empty
    assert [empty[n] for n in ("state", "phys_state", "rate", "link_width_active",
                               "link_speed_active")] == [
        "1: DOWN", "2: Polling", "0 Gb/sec", "none", "none"]
    for name in "lid", "sm_lid", "cap_mask":
        assert empty[name] == tree.port("switch0:0")[name]
        assert int(empty[name], 16)
    assert (tree["ibdev"], tree["ibport"], tree["sweep_failures"]) == ("mlx5_0", "1", "0")
    assert int(tree["sweep_duration_us"]) > 0 < int(tree["counter_duration_us"])


def test_every_width_and_speed(bench):
    """Against the model, since this ibnetdiscover knows no XDR."""
    widths = ["1X", "2X", "4X", "8X", "12X"]
    rates = [(w, s) for w in widths for s in LANE_RATES]
    if bench.kernel.debug:
        rates = [(widths[i % 5], speed) for i, speed in enumerate(LANE_RATES)]
    topology = star(1, ports=len(rates) + 1)
    links = [topology.link("switch0", topology.ca(f"{w}-{s}"), w, s) for w, s in rates]
    bench.start(topology)
    bench.load(sysfs_detail="ports")
    names = "rate", "link_width_active", "link_speed_active", "degraded", "link_speed_supported"
    tree = bench.snapshot(only=names)
    for (width, speed), link in zip(rates, links):
        rate = f"{int(width[:-1]) * LANE_RATES[speed]:g} Gb/sec ({width} {speed})"
        for port in link:
            assert [tree.port(port)[name] for name in names] == [
                rate, width, speed, "none", " ".join(port.speeds_supported)]


def test_degraded_means_below_what_both_ends_support_and_enable(bench):
    topology = star(7, ports=7, speed="HDR")
    subnet = bench.start(topology)
    subnet.set_rate("host1", width="1X")
    subnet.set_rate("host2", speed="EDR")
    subnet.set_rate("host3", "1X", "SDR")
    topology["host4"][1].speeds_enabled = ("SDR", "DDR", "QDR")
    subnet.set_rate("host4", speed="QDR")
    topology["host5"][1].build_for("4X", "FDR")
    subnet.set_rate("host5", speed="FDR")
    topology["host6"][1].widths_enabled = ("1X",)
    subnet.set_rate("host6", width="1X")
    bench.load(sysfs_detail="ports")
    tree = bench.snapshot(only=["degraded", "link_speed_enabled"])
    expected = ["none", "width", "speed", "width speed", "none", "none", "none"]
    assert [tree.port(f"host{i}")["degraded"] for i in range(7)] == expected
    assert [tree.port(f"switch0:{i + 1}")["degraded"] for i in range(7)] == expected
    assert tree.port("host4")["link_speed_enabled"] == "SDR DDR QDR"


def test_ports_that_cannot_send_smps_are_passed_over(bench):
    bench.start(star(), at=False)
    others = [bench.add_hca(kind=kind, name=kind) for kind in ("roce", "iwarp", "opa")]
    bench.add_hca("host1", kind="vf", name="vf")
    bench.add_hca("host0")
    bench.machine.install("ib_fabric")
    known = len(bench.guest.dmesg())
    bench.load()
    assert bench.fabrics() == [0]
    assert (bench.read("ibdev"), bench.read("ca_count")) == ("mlx5_0", "2")
    assert [device.sent for device in others] == [0, 0, 0]
    assert [line for line in bench.guest.dmesg()[known:]
            if any(device.name in line for device in others)] == []


def test_lost_replies_are_asked_for_again(bench):
    bench.start(star())
    hook = bench.mads.drop(node="host1", attribute=wire.NODE_DESC, times=2)
    bench.load(sysfs_detail="nodes")
    assert hook.hits == 2
    assert (bench.node("host1")["node_desc"], bench.read("status")) == ("host1 mlx5_0", "ok")


@STOCK
@pytest.mark.parametrize("minimum", [0, 35])
def test_a_silent_host_is_tried_for_the_whole_time_allowed(bench, minimum):
    bench.start(star()).silence("host1")
    tries = []
    bench.mads.hook(lambda x: tries.append(time.monotonic()), node="host1")
    bench.load(sweep_interval_ms=0, timeout_ms=300, retries=1, min_timeout_ms=minimum)
    assert (bench.read("status"), bench.read("ca_count")) == ("partial", "1")
    assert bench.port("switch0:2")["state"] == "4: ACTIVE"
    assert int(bench.read("sweep_duration_us")) >= 550_000
    assert len(tries) > 2 if minimum else len(tries) == 2


@STOCK
def test_discovery_fills_its_window_and_no_more(bench):
    bench.start(fat_tree(6, 3, 6))
    bench.mads.latency = 0.01
    with bench.mads.hold(when=lambda x: len(x.path) > 2):
        bench.load(wait=False, smp_window=5, sysfs_detail="nodes")
        wait_for(lambda: bench.mads.peak["smp"] >= 5, "a full window")
    bench.wait_generation(1)
    assert bench.mads.peak["smp"] == 5
    assert bench.mads.peak_per_node("smp") <= 2


@pytest.mark.kernels("6.12")
def test_the_comparison_notices_a_stale_tree(bench):
    subnet = bench.start(star(4))
    bench.load_idle()
    subnet.swap("switch0:2", "switch0:3")
    subnet.set_rate("host3", speed="QDR")
    subnet.set_lid("host3", 77)
    with pytest.raises(AssertionError) as caught:
        bench.assert_matches_ibnetdiscover()
    for difference in "but leads to", "is 'EDR', not 'QDR'", "not '0x4d'":
        assert difference in str(caught.value)
