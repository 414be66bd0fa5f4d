# SPDX-License-Identifier: GPL-2.0
"""Replies that are lost, late, doubled or refused, on a fabric whose cables stay as they are."""

import random

import pytest

from bench import Redirect, fat_tree, star, wire
from bench.truth import MARK, assert_true, marked, misplaced, news

pytestmark = pytest.mark.kernels("debug")


def states(bench, *ports):
    tree = bench.snapshot(only=["state"])
    return [tree.port(port)["state"].split()[1] for port in ports]


def recover(bench):
    events = news(bench)
    assert_true(bench)
    return events


@pytest.mark.kernels("6.12", pytest.param("debug", marks=pytest.mark.slow))
def test_two_percent_loss_for_100_sweeps_raises_no_event(bench):
    bench.start(marked(fat_tree(2, 2, 1, radix=3)))
    bench.load_idle(timeout_ms=1000, min_timeout_ms=35, refresh_interval_s=2)
    loss = bench.mads.drop(chance=0.02, seed=1)
    bench.set_parameter("counter_interval_ms", 1000)
    bench.set_parameter("sweep_interval_ms", 100)
    bench.wait_passes(100, timeout=1800)
    assert loss.hits > 20
    assert news(bench) == []
    assert_true(bench)


def test_late_doubled_and_reordered_replies(bench):
    subnet = bench.start(marked(fat_tree(2, 1, 1, radix=2)))
    mads, dice = bench.mads, random.Random(1)
    mads.hook(lambda x: setattr(x, "latency", dice.random() / 30), hop0=False)
    mads.duplicate()
    late = mads.delay(0.25, chance=0.05, seed=1, hop0=False)
    bench.load_idle(timeout_ms=200, retries=15)
    subnet.set_counters("leaf1:1", symbol_error=5)
    assert news(bench) == []
    assert late.hits
    assert_true(bench)


def test_a_reply_that_comes_after_its_query_has_ended_answers_no_other(bench):
    subnet = bench.start(marked(star(ports=2)))
    bench.load_idle()
    held = []
    with bench.mads.hook(held.append, node="host1", attribute=wire.PORT_COUNTERS,
                         mgmt_class=wire.PMA), bench.mads.drop(when=held.__contains__):
        subnet.set_counters("host1", symbol_error=1)
        assert news(bench) == []
    subnet.set_counters("host1", symbol_error=2)
    old = held[0]

    def overtake(x):
        bench.bridge.inject(old.source, bytes(old.reply), old.qp, old.lid)
        x.latency = 0.05

    hook = bench.mads.hook(overtake, node="host1", mgmt_class=wire.PMA)
    assert recover(bench) == []
    assert hook.hits


def test_busy_devices_are_asked_again_and_are_not_lost(bench):
    bench.start(marked(fat_tree(2, 1, 1, radix=2)))
    with bench.mads.refuse(wire.BUSY, chance=0.2, seed=1, hop0=False) as now_and_then:
        bench.load_idle()
    assert now_and_then.hits
    assert_true(bench)

    with bench.mads.refuse(wire.BUSY, node="leaf1"):
        assert news(bench) == []
    assert (bench.read("status"), bench.node("leaf1")["reachable"]) == ("partial", "1")
    assert states(bench, "leaf1:1", "spine0:2") == ["UNKNOWN", "ACTIVE"]
    assert recover(bench) == []


def test_redirects_are_followed_but_not_in_a_loop(bench):
    topology = marked(star(3, ports=3))
    topology["switch0"].redirect = Redirect()
    topology["host1"].redirect = Redirect(qp=0x77)
    topology["host2"].redirect = Redirect(loop=True)
    bench.start(topology)
    bench.load_idle()
    asked = bench.mads.record(node="host2", mgmt_class=wire.PMA)
    assert news(bench) == []
    assert 2 <= len(asked) <= 8
    for port in "switch0:3", "host1":
        assert bench.counters(port)[MARK] == topology.port(port).counters[MARK]
    assert "counters" not in bench.port("host2")
    assert (bench.read("status"), bench.read("counter_failures")) == ("ok", "1")

    topology["switch0"].redirect = topology["host2"].redirect = None
    assert recover(bench) == []


def test_ten_silent_hosts_are_waited_for_together(bench):
    subnet = bench.start(star(12, ports=12))
    bench.load_idle(sysfs_detail="nodes")
    silent = [f"host{i}" for i in range(1, 11)]
    for name in silent:
        subnet.silence(name)
    tries = bench.mads.record(when=lambda x: x.node and x.node.silent, mgmt_class=wire.SMP_DR)
    assert news(bench) == sorted(f"node_lost {name}" for name in silent)
    assert (bench.read("status"), bench.read("sweep_failures")) == ("partial", "10")
    # Each has had its first try before any has had its last.
    order = [x.node.name for x in tries]
    assert all(name in order[max(map(order.index, silent)):] for name in silent)

    for name in silent:
        subnet.silence(name, False)
    assert news(bench) == sorted(f"node_found {name}" for name in silent)


def test_a_switch_that_answers_on_only_one_of_its_routes(bench):
    topology = marked(fat_tree(2, 2, 1, radix=3))
    bench.start(topology)
    bench.load_idle()
    assert bench.node("leaf1")["dr_path"] == "0,1,2,2"
    with bench.mads.drop(when=lambda x: x.entry is topology["leaf1"][2], mgmt_class=wire.SMP_DR):
        assert news(bench) == []
    assert [bench.node(name)["dr_path"] for name in ("leaf1", "host1")] == [
        "0,1,3,2", "0,1,3,2,1"]
    assert states(bench, "spine0:2", "leaf1:2", "host1") == ["ACTIVE"] * 3
    assert bench.read("status") == "partial"
    assert recover(bench) == []


def test_a_port_info_is_lost_after_its_node_info_came(bench):
    topology = marked(star(3, ports=3))
    bench.start(topology)
    lost = [topology["host1"][1], topology["switch0"][3]]

    def lose():
        return bench.mads.drop(attribute=wire.PORT_INFO, when=lambda x: x.port in lost)

    with lose():
        bench.load(sweep_interval_ms=0, counter_interval_ms=0, traps=False)
    assert (bench.read("status"), bench.node("host1")["reachable"]) == ("partial", "1")
    assert states(bench, *lost, "switch0:2") == ["UNKNOWN", "UNKNOWN", "ACTIVE"]
    assert recover(bench) == ["node_found host2", "ready"]

    with lose():
        assert news(bench) == []
    assert states(bench, *lost, "switch0:2", "host2") == ["UNKNOWN"] * 2 + ["ACTIVE"] * 2
    assert recover(bench) == []


def test_a_dead_or_refusing_pma_costs_only_its_ports_and_is_backed_off(bench):
    topology = marked(star(4, ports=4))
    subnet = bench.start(topology)
    bench.load_idle(refresh_interval_s=86400)
    topology["host1"].pma = None
    refusals = [bench.mads.refuse(wire.UNSUPPORTED, node="host2", mgmt_class=wire.PMA),
                bench.mads.refuse(wire.BAD_FIELD, node="switch0", port=2, mgmt_class=wire.PMA,
                                  attribute=wire.PORT_COUNTERS)]
    ports = "host1", "host2", "switch0:2", "host3", "switch0:3"
    for port in ports:
        subnet.set_counters(port, symbol_error=9)
    asked = [bench.mads.record(node=name, mgmt_class=wire.PMA) for name in ("host1", "host2")]
    first = bench.generation(counters=True)
    bench.set_parameter("counter_interval_ms", 100)
    bench.wait_passes(12, counters=True)
    bench.set_parameter("counter_interval_ms", 0)
    # The tries of one query share a TID. In the end there is one query in 16 rounds.
    rounds = bench.generation(counters=True) - first
    for exchanges in asked:
        assert 2 <= len({x.request[8:16] for x in exchanges}) <= 8 + rounds // 16
    assert [bench.counters(port)["symbol_error"] for port in ports] == [0, 0, 0, 9, 9]
    assert (bench.read("status"), bench.read("counter_failures")) == ("ok", "3")
    assert misplaced(bench) == []

    topology["host1"].pma = "extended"
    for hook in refusals:
        hook.remove()
    assert recover(bench) == []
