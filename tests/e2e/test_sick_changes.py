# SPDX-License-Identifier: GPL-2.0
"""Replaced devices, addresses that move or clash, keys, and a large outage."""

import json
from collections import Counter

import pytest

from bench import fat_tree, star, wire
from bench.truth import MARK, assert_true, marked, misplaced, news, summary

pytestmark = pytest.mark.kernels("debug")

KEY = 0x5ec2e7a1b2c3d4e5


def count_rounds(bench, rounds):
    """Counter rounds with no whole sweep before them, so that they go by the old LIDs."""
    bench.set_parameter("counter_interval_ms", 100)
    bench.wait_passes(rounds, counters=True)
    bench.set_parameter("counter_interval_ms", 0)


def test_a_switch_replaced_in_place(bench):
    topology = fat_tree(2, 1, 1, radix=2)
    topology.switch("spare", 2)
    subnet = bench.start(marked(topology))
    bench.load_idle()
    with subnet.change():
        subnet.kill("spine0")
        subnet.plug("spare:1", "leaf0:2")
        subnet.plug("spare:2", "leaf1:2")
    assert news(bench, 2) == ["node_found spare", "node_lost spine0",
                              "peer_changed leaf0 spare", "peer_changed leaf1 spare"]
    assert_true(bench)
    assert misplaced(bench) == []


def test_the_sm_dies_and_a_new_one_gives_each_node_the_lid_of_another(bench):
    topology = marked(star(4, ports=4))
    subnet = bench.start(topology)
    bench.load_idle(refresh_interval_s=86400)
    subnet.stop_sm()
    subnet.set_counters("host2", symbol_error=3)
    assert news(bench) == []
    assert_true(bench)

    old = [subnet.lid(node) for node in topology]
    subnet.move_lids(1)
    assert [subnet.lid(node) for node in topology] == [lid + 1 for lid in old]
    count_rounds(bench, 2)
    assert misplaced(bench) == []
    assert news(bench) == []
    assert_true(bench)


def test_two_hosts_trade_lids_unannounced(bench):
    """Nothing tells the module, and each PMA answers in good faith at the other's address."""
    subnet = bench.start(marked(star(3, ports=3)))
    bench.load_idle(refresh_interval_s=86400)
    one, other = subnet.lid("host1"), subnet.lid("host2")
    subnet.stop_sm()
    subnet.set_lid("host1", other)
    subnet.set_lid("host2", one)
    subnet.start_sm()
    bench.rescan()
    assert (subnet.lid("host1"), subnet.lid("host2")) == (other, one)

    def old_lid(x):
        x.data[16:18] = (one if x.node.name == "host1" else other).to_bytes(2, "big")

    # The new SM has made the module look. Undo that, as if it had not noticed.
    with bench.mads.rewrite(old_lid, attribute=wire.PORT_INFO, mgmt_class=wire.SMP_DR,
                            when=lambda x: x.node and x.node.name in ("host1", "host2")):
        assert news(bench) == []
    assert (bench.port("host1")["lid"], bench.read("counter_failures")) == (hex(one), "2")
    assert misplaced(bench) == []
    assert news(bench) == []
    assert_true(bench)


def test_a_duplicate_lid(bench):
    subnet = bench.start(marked(star(3, ports=3)))
    bench.load_idle()
    subnet.stop_sm()
    subnet.set_lid("host2", lid := subnet.lid("host1"))
    for host in "host1", "host2":
        subnet.set_counters(host, symbol_error=4)
    assert news(bench) == []
    assert [bench.port(host)["lid"] for host in ("host1", "host2")] == [hex(lid)] * 2
    assert [bench.counters(host)["symbol_error"] for host in ("host1", "host2")] == [4, 0]
    assert bench.read("counter_failures") == "1"
    assert misplaced(bench) == []

    subnet.start_sm(None, "-r")
    assert news(bench) == []
    assert_true(bench)


@pytest.mark.parametrize("known, port", [("host1", 1), ("leaf1", 2)])
def test_a_duplicate_guid_leaves_the_known_node_in_its_place(bench, known, port):
    """The twin comes nearer to the observer, so a sweep meets it first."""
    topology = fat_tree(2, 1, 1, radix=3)
    node = topology[known]
    twin = topology.add(node.kind, "twin", node.num_ports)
    subnet = bench.start(marked(topology))
    bench.load_idle()
    route = bench.node(known)["dr_path"]
    disguise = bench.mads.rewrite(
        lambda x: x.data.__setitem__(slice(12, 28), b"".join(
            guid.to_bytes(8, "big") for guid in (node.guid, node[port].guid))),
        node=twin, attribute=wire.NODE_INFO, mgmt_class=wire.SMP)
    subnet.plug("leaf0:3", twin[port])
    assert news(bench, 2) == ["link_up leaf0"]
    files = bench.node(known)
    assert (files["conflict"], files["reachable"], files["dr_path"]) == ("1", "1", route)
    assert "peer" not in bench.port("leaf0:3")
    assert bench.read("status") == "partial"
    assert misplaced(bench) == []

    disguise.remove()
    assert news(bench) == ["node_found twin"]
    assert_true(bench)


def protect(topology, *names):
    for name in names:
        topology[name].m_key, topology[name].m_key_level = KEY, 2


def test_the_right_m_key_opens_all_and_shows_nowhere(bench):
    topology = marked(star(3, ports=3))
    protect(topology, *topology.nodes)
    subnet = bench.start(topology)
    bench.load_idle(m_key=hex(KEY))
    assert_true(bench)
    with bench.mads.refuse(wire.BAD_FIELD, node="host1", attribute=wire.PORT_INFO):
        subnet.pull("host2")
        assert news(bench) == ["link_down switch0 host2", "node_lost host2"]
    assert bench.debugfs("failures")
    assert [node.m_key_violations for node in topology] == [0] * 4

    guest = bench.guest
    texts = [bench.snapshot(), guest.tree("/sys/kernel/debug/ib_fabric"), guest.dmesg(),
             guest.tree("/sys/module/ib_fabric/parameters"), bench.uevents(),
             *(bench.ibfabric(*command, "--json").stdout
               for command in (["status"], ["port", "host0"], ["port", "switch0:0"]))]
    text = str(texts).lower().replace(":", "")
    for spelling in (f"{KEY >> 32:x}", f"{KEY & 0xffffffff:x}", str(KEY),
                     KEY.to_bytes(8, "little").hex()):
        assert spelling not in text


def test_a_wrong_m_key_is_tried_ever_less(bench):
    topology = marked(star(ports=2))
    protect(topology, "host1")
    bench.start(topology)
    bench.load(m_key=1, sweep_interval_ms=100, counter_interval_ms=100, refresh_interval_s=86400)
    bench.wait_generation(20)
    # Four tries at first, then one each after 0, 1, 3, 7 and 15 sweeps
    assert 4 < topology["host1"].m_key_violations <= 9 + bench.generation() // 16
    assert bench.read("status") == "partial"

    bench.set_parameter("sweep_interval_ms", 0)
    bench.set_parameter("m_key", hex(KEY))
    bench.wait_event("node_found", IB_NODE_HOST="host1")
    assert news(bench) == ["node_found host1", "ready"]
    assert_true(bench)


def test_counters_that_are_reset_or_stuck_raise_no_event(bench):
    subnet = bench.start(marked(star(ports=2)))
    ends = "host1", "switch0:2"
    for end in ends:
        subnet.set_counters(end, link_downed=255, symbol_error=0xffff)
    bench.load_idle()
    assert news(bench) == []
    assert bench.port("host1")["counters_saturated"].split() == ["symbol_error", "link_downed"]
    for end in ends:
        subnet.set_counters(end, link_downed=0, symbol_error=0, **{MARK: 0})
    assert news(bench) == []
    assert bench.port("host1")["counters_saturated"] == ""
    assert_true(bench)

    subnet.flap("host1")
    assert news(bench) == ["link_flap switch0 host1"]
    assert bench.port("host1")["link_down_count"] == "1"


def test_half_the_fabric_goes_dark_and_returns(bench):
    burst = 4
    subnet = bench.start(fat_tree(4, 2, 8, radix=10))
    bench.load_idle(sysfs_detail="nodes", event_burst=burst)
    dark = ["leaf2", "leaf3", *(f"host{i}" for i in range(16, 32))]
    links = [f"spine{i} {leaf}" for i in range(2) for leaf in dark[:2]]
    logged, sent = len(bench.guest.dmesg()), []
    for change in subnet.kill, subnet.revive:
        change(*dark[:2])
        bench.rescan()
        *events, overflow = bench.events()
        assert overflow["IB_EVENT"] == "overflow"
        assert len(events) + int(overflow["IB_DROPPED"]) == len(dark) + len(links)
        sent += events
    assert summary(sent[:2]) == ["node_lost leaf2", "node_lost leaf3"]
    assert len(bench.guest.dmesg()) - logged <= 10
    assert [bench.read(name) for name in ("status", "ca_count")] == ["ok", "32"]

    ring = [event for event in json.loads(bench.ibfabric("events", "--json").stdout)["events"]
            if event["node"]]
    story = Counter(" ".join([event["event"], *(event[end]["name"].split()[0]
                                                for end in ("node", "peer") if event[end])])
                    for event in ring)
    assert story == Counter([*(f"node_{how} {name}" for how in ("lost", "found") for name in dark),
                             *(f"link_{how} {link}" for how in ("down", "up") for link in links)])
    assert [event["seq"] for event in ring if not event["held_back"]] == [
        int(event["IB_SEQ"]) for event in sent]

    # The outage takes the whole burst, and the return what has refilled since, in 10 s for all.
    outage, back = ring[:len(ring) // 2], ring[len(ring) // 2:]
    refilled = min(burst, burst * (back[0]["time_ms"] - outage[0]["time_ms"]) / 10000)
    assert sum(not event["held_back"] for event in outage) == burst
    assert refilled - 1.1 < len(sent) - burst < refilled + 1
