# SPDX-License-Identifier: GPL-2.0
"""Honest devices that are easy to misread."""

import pytest

from bench import chain, star, wire
from bench.truth import assert_true, marked, news

pytestmark = pytest.mark.kernels("debug")


def link(bench, port):
    files = bench.port(port)
    return tuple(files[name] for name in ("link_width_active", "link_speed_active", "rate",
                                          "degraded"))


def test_split_ports_an_aggregation_node_and_an_uncabled_port_with_a_speed(bench):
    """The model's switches, like real ones, have their capability bits on port 0 only."""
    topology = star(1, ports=5, speed="HDR")
    switch = topology["switch0"]
    for number in 2, 3:
        topology.link(switch[number], topology.ca(f"half{number}"), "2X")
    half = topology["half3"][1]
    half.widths_supported = half.widths_enabled = ("1X", "2X", "4X")
    switch[4].build_for("4X", "HDR")
    topology.link(switch[5], topology.ca(
        "sharp", description="Mellanox Technologies Aggregation Node", device_id=0xcf09,
        sys_image_guid=switch.guid))
    topology["half2"].description = b"0123456789abcdef" * 4
    bench.start(marked(topology))
    replies = bench.mads.record(node=switch, attribute=wire.PORT_INFO, port=4)
    bench.load_idle()
    assert replies[0].data[31] and replies[0].data[62] >> 4 and not any(replies[0].data[20:24])

    assert_true(bench)
    assert link(bench, "switch0:4") == ("none", "none", "0 Gb/sec", "none")
    for port in "switch0:2", "switch0:3", "half3":
        assert link(bench, port) == ("2X", "HDR", "100 Gb/sec (2X HDR)", "none")
    assert bench.port("switch0:2")["cap_mask"] == bench.port("switch0:0")["cap_mask"]
    assert int(bench.port("switch0:2")["cap_mask"], 16) & 1 << 14
    assert bench.node("sharp")["sys_image_guid"] == bench.node("switch0")["node_guid"]

    bench.subnet.pull("half2")
    assert news(bench) == [f"{event} {'0123456789abcdef' * 4}"
                           for event in ("link_down switch0", "node_lost")]


def test_widths_and_speeds_that_are_not_defined_yet(bench):
    topology = marked(star(4, ports=4, speed="XDR"))
    bench.start(topology)
    bench.load_idle()
    # PortInfo's byte: LinkWidthActive, two widths at once, and LinkSpeedExtActive2
    codes = {"host1": (31, 0x20), "host2": (31, 0x03), "host3": (56, 2 << 5 | 3 << 3 | 3)}
    ends = {end: code for host, code in codes.items()
            for end in (topology[host][1], topology[host][1].peer)}
    with bench.mads.rewrite(lambda x: x.data.__setitem__(*ends[x.port]), attribute=wire.PORT_INFO,
                            when=lambda x: x.port in ends):
        assert news(bench) == []
    for end, (byte, _) in ends.items():
        assert link(bench, end) == (*(("unknown", "XDR") if byte == 31 else ("4X", "unknown")),
                                    "0 Gb/sec", "unknown")
    assert (bench.read("status"), bench.port("host3")["state"]) == ("ok", "4: ACTIVE")
    assert news(bench) == []
    assert_true(bench)


def test_events_and_counters_above_port_127(bench):
    topology = star(1, ports=129)
    topology.link("switch0:128", topology.ca("host1"))
    subnet = bench.start(topology)
    bench.load_idle(sysfs_detail="nodes")
    subnet.set_counters("switch0:128", link_downed=1)
    bench.rescan()
    assert [(e["IB_EVENT"], e["IB_PORT"]) for e in bench.events()] == [("link_flap", "128")]
    assert bench.node("host1")["dr_path"] == "0,1,128"


def test_a_chain_of_64_switches_is_cut_off_until_there_is_a_shorter_way(bench):
    subnet = bench.start(chain(64), sm=False)
    bench.load(sweep_interval_ms=0, counter_interval_ms=0, traps=False, sysfs_detail="nodes")
    assert [bench.read(name) for name in ("status", "switch_count")] == ["truncated", "63"]
    assert bench.node("switch62")["hops"] == "63"
    subnet.plug("switch0:3", "switch40:3")
    bench.rescan()
    # By GUID: on a slow machine a switch may be told of before its description is read.
    assert sorted((e["IB_EVENT"], e.get("IB_NODE_GUID")) for e in bench.events()) == sorted(
        [("ready", None), *(("node_found", f"{bench.topology[name].guid:#018x}")
                            for name in ("host1", "switch63"))])
    assert (bench.read("status"), bench.node("host1")["hops"]) == ("ok", "26")
