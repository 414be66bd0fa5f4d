# SPDX-License-Identifier: GPL-2.0
"""Any byte of a reply may be wrong. The honest nodes stay right, and so does a liar that stops."""

import itertools
import random

import pytest

from bench import fat_tree, star, wire
from bench.truth import MARK, assert_true, marked, misplaced, news, untruths

pytestmark = pytest.mark.kernels("debug")

# Offsets in a MAD
TYPE, NUM_PORTS, GUID, LOCAL_PORT = (wire.DATA + offset for offset in (2, 3, 12, 36))
VERSION, ATTRIBUTE, MODIFIER, PORT_SELECT, STATE = 2, 17, 23, wire.DATA + 1, wire.DATA + 32

IMPOSSIBLE_NODES = [{LOCAL_PORT: 2}, {LOCAL_PORT: 255}, {LOCAL_PORT: 0}, {NUM_PORTS: 0},
                    {NUM_PORTS: 255}, {TYPE: 0}, {TYPE: 4}, {TYPE: 2, LOCAL_PORT: 0},
                    dict.fromkeys(range(GUID, GUID + 8), 0), {ATTRIBUTE: wire.PORT_INFO},
                    {VERSION: 9}]


def lie(bench, node, changes, **match):
    def rewrite(x):
        for offset, value in changes.items():
            x.reply[offset] = value

    return bench.mads.rewrite(rewrite, node=node, **match)


def test_a_node_info_that_cannot_be_true_is_no_answer(bench):
    bench.start(star(len(IMPOSSIBLE_NODES) + 2))
    bench.load_idle(sysfs_detail="nodes")
    nodes = set(bench.snapshot(only=["reachable"])["nodes"])
    liars = {f"host{i}": changes for i, changes in enumerate(IMPOSSIBLE_NODES, 1)}
    hooks = [lie(bench, name, changes, attribute=wire.NODE_INFO, mgmt_class=wire.SMP)
             for name, changes in liars.items()]
    assert news(bench) == sorted(f"node_lost {name}" for name in liars)
    tree = bench.snapshot(only=["status", "ca_count"])
    assert (set(tree["nodes"]), tree["status"], tree["ca_count"]) == (nodes, "partial", "2")
    assert "malformed" in bench.debugfs("failures")

    for hook in hooks:
        hook.remove()
    assert news(bench) == sorted(f"node_found {name}" for name in liars)


def test_an_answer_about_another_attribute_or_port_is_not_believed(bench):
    subnet = bench.start(marked(star(3, ports=3)))
    bench.load_idle()
    down = {STATE: 0x70 | wire.DOWN}
    counters = {"mgmt_class": wire.PMA, "attribute": wire.PORT_COUNTERS}
    hooks = [lie(bench, "switch0", down | {MODIFIER: 3}, port=2, attribute=wire.PORT_INFO),
             lie(bench, "host2", down | {ATTRIBUTE: wire.NODE_DESC}, attribute=wire.PORT_INFO),
             # The reply itself has crossed the link that it calls down.
             lie(bench, "host1", down, attribute=wire.PORT_INFO),
             lie(bench, "switch0", {PORT_SELECT: 2}, port=3, **counters),
             lie(bench, "switch0", {PORT_SELECT: 255}, port=1, **counters),
             lie(bench, "host0", {ATTRIBUTE: wire.PORT_COUNTERS_EXT}, **counters)]
    for value, port in enumerate(("switch0:1", "switch0:2", "switch0:3", "host0"), 5):
        subnet.set_counters(port, symbol_error=value)
    assert news(bench) == []
    assert all(hook.hits for hook in hooks)
    tree = bench.snapshot(only=["state", "counters/", "symbol_error"])
    assert {tree.port(port)["state"] for port in ("switch0:2", "host1", "host2")} == {"0: UNKNOWN"}
    assert [tree.counters(port)["symbol_error"]
            for port in ("switch0:1", "switch0:2", "switch0:3", "host0")] == [0, 6, 0, 0]

    for hook in hooks:
        hook.remove()
    assert news(bench) == []
    assert_true(bench)


def test_a_type_or_a_port_count_that_changes(bench):
    bench.start(marked(fat_tree(2, 1, 2, radix=3)))
    bench.load_idle()
    for node, changes, name, value in (("host1", {TYPE: 3}, "node_type", "3: router"),
                                       ("host1", {TYPE: 2}, "node_type", "2: switch"),
                                       ("spine0", {NUM_PORTS: 2}, "num_ports", "2")):
        with lie(bench, node, changes, attribute=wire.NODE_INFO, mgmt_class=wire.SMP):
            events = news(bench, 2)
        assert bench.node(node)[name] == value
        assert not [event for event in events if event.startswith("link_")]
        assert misplaced(bench) == []
    assert not [event for event in news(bench, 2) if event.startswith("link_")]
    assert_true(bench)


def test_endless_new_guids_stay_inside_max_ports(bench):
    """Behind one port, every route leads to yet another switch."""
    topology = fat_tree(2, 1, 1, radix=3)
    topology.switch("liar", 3)
    subnet = bench.start(marked(topology))
    limit = 40
    bench.load_idle(max_ports=limit, sysfs_detail="ports")
    real = bench.snapshot(only=["reachable", "state", "dr_path"])["nodes"]
    guids, fresh = {}, itertools.count(0xbad << 48)

    def invent(x):
        x.reply = wire.empty_reply(x.request)
        if x.attribute == wire.NODE_INFO:
            guid = guids.setdefault(x.path, next(fresh)).to_bytes(8, "big")
            x.data[:4], x.data[12:28], x.data[36] = bytes([1, 1, 2, 3]), guid * 2, 1
        elif x.attribute == wire.PORT_INFO:
            x.data[29:36] = bytes([2, 2, 2, 0x10 | wire.ACTIVE, 0x52, 0, 0x11])

    hook = bench.mads.hook(invent, mgmt_class=wire.SMP_DR, when=lambda x: x.path[:2] == (1, 3))
    subnet.plug("leaf0:3", "liar:1")
    for _ in range(3):
        guids.clear()
        events = news(bench)
        assert not [e for e in events if e.startswith(("link_down ", "node_lost ")) and
                    set(e.split()) & set(topology.nodes)]
        nodes = bench.snapshot(only=["reachable", "state", "dr_path"])["nodes"]
        assert sum(len(files["ports"]) for files in nodes.values()) <= limit
        for guid, files in real.items():
            assert (nodes[guid]["reachable"], nodes[guid]["dr_path"]) == ("1", files["dr_path"])
        assert bench.read("status") == "truncated"

    # Now not even the same route gives the same GUID twice.
    with bench.mads.hook(lambda x: guids.clear()):
        assert not [e for e in news(bench) if e.startswith("node_lost ") and
                    set(e.split()) & set(topology.nodes)]
    assert len(bench.debugfs("ports").splitlines()) <= limit

    hook.remove()
    assert "node_found liar" in news(bench, 2)
    # This sysfs has no counters.
    assert not [line for line in untruths(bench) if MARK not in line and "symbol_error" not in line]


def test_random_bytes_from_a_switch_and_a_host(bench):
    topology = marked(fat_tree(2, 2, 1, radix=3))
    bench.start(topology)
    bench.load_idle(max_ports=64, retries=1)
    dice = random.Random(1)

    def garble(x):
        # Without its class, method and TID, a reply is merely lost.
        for _ in range(dice.choice([1, 4, 64])):
            x.reply[dice.choice([5, 17, 23, *range(64, 128)])] = dice.randrange(256)

    with bench.mads.rewrite(garble, chance=0.3, seed=1,
                            when=lambda x: x.node and x.node.name in ("spine1", "host1")) as hook:
        news(bench, 4)
        assert len(bench.debugfs("ports").splitlines()) <= 64
    assert hook.hits > 10
    news(bench, 2)
    assert_true(bench)
    assert news(bench) == []
