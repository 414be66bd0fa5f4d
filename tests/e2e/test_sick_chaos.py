# SPDX-License-Identifier: GPL-2.0
"""A short chaos run; tests/soak is the long one."""

import pytest

from bench.chaos import Chaos


@pytest.mark.kernels("debug")
def test_chaos(bench):
    chaos = Chaos(bench, seed=1)
    for _ in range(6):
        chaos.step()
    chaos.finish()
    assert chaos.events["link_down"] and chaos.events["link_up"]
