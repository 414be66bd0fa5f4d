# SPDX-License-Identifier: GPL-2.0
"""What `top` and `check` make of gains that are old, impossible or stuck. A span is 10 s."""

import pytest
from bench import star
from replay import ENUM, Replay

# 4X EDR carries 100 Gb/s, which is this many four-byte words in a span.
FULL = 100 * 10**9 * 10 // 32


@pytest.fixture
def module():
    return Replay(star(4, speed="EDR"))


def count(module, port, counter, value, gain):
    module.port(port)["COUNTERS"][counter] = value
    module.port(port).setdefault("GAINS", {})[counter] = gain


def saturate(module, port, counter):
    count(module, port, counter, 2**32 - 1, 0)
    module.port(port)["COUNTERS_SATURATED"] = 1 << ENUM[f"COUNTER_{counter}"]


def flows(module, *options):
    return {f"{flow['from']['name'].split()[0]}:{flow['from']['port']}": flow
            for flow in module.ask("top", *options)["flows"]}


def test_a_dead_pma_s_last_gain_is_not_repeated(module):
    count(module, "host1", "RCV_ERRORS", 900, 500)
    count(module, "host1", "XMIT_WAIT", 900, 500)
    [error] = module.findings(1)["errors"]
    assert error.endswith("port_rcv_errors +500 in the last 10 s")
    assert flows(module)["host1:1"]["wait_per_second"] == 50

    module.port("host1")["PMA_STATUS"] = "PMA_TIMEOUT"
    assert list(module.findings(1)) == ["counters_unreadable"]
    assert flows(module)["host1:1"]["wait_per_second"] is None


def test_a_gain_of_some_time_ago_says_so(module):
    count(module, "host1", "RCV_ERRORS", 900, 500)
    module.port("host1").update(GAINS_SPAN_US=88_000, COUNTERS_AGE_MS=300_000)
    [error] = module.findings(1)["errors"]
    assert error.endswith("port_rcv_errors +500 in 88 ms, read 5 min ago")


@pytest.mark.parametrize("value", [10**15, FULL * 3 // 2, FULL // 2])
def test_the_receiver_counts_for_a_sender_that_stepped_back(module, value):
    count(module, "host1", "XMIT_DATA", value, value)
    count(module, "switch0:2", "RCV_DATA", 10**15, FULL // 10)
    assert flows(module)["host1:1"]["load_percent"] == 10


@pytest.mark.parametrize("value, gain, load", [
    (10**15, 10**15, None), (FULL * 3 // 2, FULL * 3 // 2, None), (10**16, 10**15, None),
    (10**15, FULL * 11 // 10, 110), (FULL // 2, FULL // 2, 50)])
def test_a_load_that_the_link_cannot_carry_is_unknown(module, value, gain, load):
    count(module, "host1", "XMIT_DATA", value, gain)
    module.port("switch0:2")["COUNTERS"] = None
    assert flows(module)["host1:1"]["load_percent"] == load


def test_so_are_such_packets_and_ticks(module):
    for counter in "XMIT_PACKETS", "XMIT_WAIT":
        count(module, "host1", counter, 10**15, 10**15)
    module.port("switch0:2")["COUNTERS"] = None
    flow = flows(module)["host1:1"]
    assert (flow["packets_per_second"], flow["wait_per_second"]) == (None, None)


def test_a_saturated_wait_comes_first(module):
    saturate(module, "switch0:3", "XMIT_WAIT")
    count(module, "switch0:2", "XMIT_WAIT", 900, 500)
    found = flows(module, "--sort", "wait", "-n", "2")
    assert [(name, flow["wait_saturated"], flow["wait_per_second"])
            for name, flow in found.items()] == [
        ("switch0:3", True, None), ("switch0:2", False, 50)]
    assert "saturated" in module.run("top", "--sort", "wait", "-n", "1").stdout


def test_a_saturated_load_comes_before_idle_ports(module):
    saturate(module, "switch0:3", "XMIT_DATA")
    saturate(module, "host2", "RCV_DATA")
    count(module, "switch0:4", "XMIT_DATA", FULL, FULL // 10)
    assert [(name, flow["load_saturated"]) for name, flow in flows(module, "-n", "2").items()] == [
        ("switch0:4", False), ("switch0:3", True)]
