# SPDX-License-Identifier: GPL-2.0
"""Switches whose CPU is slow, or stalls, with the default timeouts."""

import pytest

from bench import fat_tree, wait_for, wire
from bench.host import UNTIMED, assert_told, report, wait_traps
from bench.truth import assert_true, marked, news

pytestmark = pytest.mark.kernels("6.12")


@pytest.mark.parametrize("seconds", [0.15, 0.3])
def test_a_slow_switch_is_read_whole_and_seldom_asked_twice(bench, seconds):
    bench.start(marked(fat_tree(2, 1, 3, radix=6)))
    bench.mads.slow_cpu(seconds, node="leaf1")
    asked = bench.mads.record(node="leaf1")
    bench.load(sweep_interval_ms=0, counter_interval_ms=0, traps=False)
    assert (bench.read("status"), bench.read("ca_count")) == ("ok", "6")
    assert news(bench) == ["ready"]
    assert_true(bench)
    # The tries of one query share a TID.
    assert len(asked) < 1.4 * len({x.request[8:16] for x in asked})


def test_a_switch_that_stalls_for_3_s_is_not_lost(bench):
    bench.start(marked(fat_tree(2, 1, 1, radix=2)))
    bench.load_idle()
    bench.mads.slow_cpu(0, stall=3, node="leaf1")
    assert news(bench) == []
    assert_true(bench)


def test_a_slow_switch_that_is_being_read_holds_up_no_event(bench):
    subnet = bench.start(fat_tree(2, 1, 2, radix=8))
    bench.load(**UNTIMED)
    wait_traps(bench)
    bench.events(1)
    bench.mads.slow_cpu(0.3, node="leaf1")
    with bench.mads.hold(node="leaf1", port=8, attribute=wire.PORT_INFO) as last:
        local = bench.hcas[0].ports[0]
        bench.bridge.inject(local, report(128, subnet.lid("leaf1")), local.private_qp,
                            subnet.lid("host0"))
        wait_for(lambda: last.hits, "the last port's turn")
        subnet.pull("host1")
        assert_told(bench, "link_down leaf0:2", "node_lost host1")


def test_a_slow_leaf_with_many_uplinks_is_found_and_never_lost(bench):
    bench.start(marked(fat_tree(2, 16, 1, radix=17)))
    bench.mads.slow_cpu(0.15, node="leaf1")
    bench.load(sweep_interval_ms=0, counter_interval_ms=0, traps=False, sysfs_detail="nodes")
    assert (bench.read("switch_count"), bench.read("ca_count")) == ("18", "2")
    assert news(bench) == ["ready"]
    assert bench.read("status") == "ok"
