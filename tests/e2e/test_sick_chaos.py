# SPDX-License-Identifier: GPL-2.0
"""A short chaos run; tests/soak is the long one."""

import pytest

from bench.chaos import Chaos


@pytest.mark.kernels("debug")
def test_chaos(bench):
    chaos = Chaos(bench, seed=1)
    for _ in range(4):
        chaos.step()
    chaos.finish()
    assert chaos.events["link_down"] and chaos.events["link_up"]


@pytest.mark.kernels("6.12")
def test_outages_are_counted_and_blamed_rightly_under_timers(bench):
    for drill in Chaos(bench, seed=2).drills:
        drill()


@pytest.mark.kernels("6.12")
def test_chaos_notices_an_event_that_it_did_not_cause(bench):
    chaos = Chaos(bench, seed=1)
    bench.subnet.set_counters("host0", link_downed=1)
    bench.rescan()
    with pytest.raises(AssertionError, match="false events"):
        chaos.step()
