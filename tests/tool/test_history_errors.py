# SPDX-License-Identifier: GPL-2.0
"""Errors are judged interval by interval over the last day, and can be looked up."""

import pytest
from bench import fat_tree
from recorded import DAY, HOUR, MIDNIGHT, MINUTE, SECOND, Recorded

PORT = "spine0:1"


@pytest.fixture
def fabric():
    recorded = Recorded(fat_tree())
    recorded.gain(PORT, SYMBOL_ERROR=1000, RCV_ERRORS=1000)
    recorded.record(after=29 * SECOND)
    return recorded


def gained(fabric, *period):
    return {f"{p['name']}:{p['port']}": p["gained"]
            for p in fabric.ask("errors", *(period or ("--since", "1w")))["ports"]}


def test_a_burst_in_the_night_is_a_finding_for_a_day(fabric):
    fabric.record(after=2 * HOUR - 30 * SECOND)
    fabric.gain(PORT, RCV_ERRORS=50_000)
    fabric.record()
    fabric.record(after=7 * HOUR)
    fabric.reload()
    for _ in range(2):
        [text] = fabric.findings(1)["errors"]
        assert text.startswith(PORT) and "errors +50000 in 30 s, up to 2026-05-29 02:00:29" in text
        fabric.record(after=16 * HOUR if _ == 0 else 2 * HOUR)
    assert fabric.findings(0) == {}

    assert "+50000" in fabric.run("check", "--since", "2d", "--until", "1d", status=1).stdout
    fabric.run("check", "--since", "2026-05-29 03:00")
    assert gained(fabric, "--since", "2026-05-29 02:00", "--until", "02:01") == {
        PORT: {"port_rcv_errors": 50_000}}
    assert gained(fabric, "--since", "2026-05-29 01:00", "--until", "01:59") == {}


def test_old_totals_do_not_warn(fabric):
    assert fabric.findings(0) == {}
    assert "errors" in fabric.ask("check", "--db", "none", status=1)["findings"][0]["kind"]


@pytest.mark.parametrize("counter, gains, too_many", [
    ("RCV_ERRORS", [300] * 3, False), ("RCV_ERRORS", [0, 301, 0], True),
    ("SYMBOL_ERROR", [40] * 3, False), ("SYMBOL_ERROR", [40, 40, 41], True),
    ("XMIT_DISCARDS", [3000], False), ("XMIT_DISCARDS", [3001], True),
])
def test_the_limits(fabric, counter, gains, too_many):
    for gain in gains:
        fabric.gain(PORT, **{counter: gain})
        fabric.record()
    fabric.run("check", status=int(too_many))


def test_a_time_with_no_records_does_not_average_a_burst_away(fabric):
    fabric.gain(PORT, RCV_ERRORS=50_000)
    fabric.reload(away=8 * HOUR)
    for _ in range(2):
        assert "+50000 in 8 h" in fabric.findings(1)["errors"][0]
        fabric.record(after=0)


def test_errors_that_come_with_a_reboot_are_kept_but_not_blamed(fabric):
    leaf = fabric.topology.port(PORT).peer
    fabric.kill("spine0")
    fabric.record()
    fabric.revive("spine0")
    fabric.gain(leaf, SYMBOL_ERROR=5000)
    fabric.record()
    assert fabric.findings(0) == {}
    assert list(gained(fabric).values()) == [{"symbol_error": 5000}]
    fabric.record(after=6 * MINUTE)
    fabric.gain(leaf, SYMBOL_ERROR=5000)
    fabric.record()
    assert list(fabric.findings(1)) == ["errors"]


@pytest.mark.parametrize("days, named", [
    ([10, 30, 90], True), ([90, 90, 90], False), ([0, 0, 90], False), ([1, 3, 9], False),
    ([10, 90, 30], False),
])
def test_a_port_that_worsens_from_day_to_day(fabric, days, named):
    for gain in days:
        fabric.gain(PORT, SYMBOL_ERROR=gain)
        fabric.record(after=DAY)
    if named:
        assert fabric.findings(1)["errors_rising"][0].endswith("symbol_error +10, +30 and +90")
    else:
        assert fabric.findings(0) == {}


@pytest.mark.parametrize("value, gain", [(0, 0), (7, 7), (700, 700), (999, 0)])
def test_a_counter_that_falls(fabric, value, gain):
    """It was reset, unless it merely stepped back."""
    fabric.port(PORT)["COUNTERS"]["RCV_ERRORS"] = value
    fabric.record()
    fabric.gain(PORT, RCV_ERRORS=5)
    fabric.record()
    assert gained(fabric) == {PORT: {"port_rcv_errors": gain + 5}}


def test_a_port_that_was_not_read_for_a_while_loses_nothing(fabric):
    counters = fabric.port(PORT).pop("COUNTERS")
    fabric.reload()
    fabric.record()
    counters |= {"RCV_ERRORS": 1009, "LINK_ERROR_RECOVERY": 77}
    fabric.port(PORT)["COUNTERS"] = counters
    fabric.record()
    assert gained(fabric) == {PORT: {"port_rcv_errors": 9}}


def test_recording_twice_adds_nothing(fabric):
    fabric.gain(PORT, RCV_ERRORS=9)
    fabric.flap(PORT)
    fabric.record()
    before = fabric.dump()
    fabric.record(after=0)
    assert [line for line in fabric.dump() if line not in before] == []


@pytest.mark.parametrize("step", [-HOUR, 10 * 365 * DAY, -MIDNIGHT + DAY])
def test_a_stepped_clock_loses_nothing(fabric, step):
    for jump in 0, step, -step:
        fabric.step_clock(jump)
        fabric.gain(PORT, RCV_ERRORS=1000)
        fabric.flap(PORT)
        fabric.record()
        assert "+1000 in 30 s" in fabric.findings(1)["errors"][0]
    assert gained(fabric, "--since", "@1") == {PORT: {"port_rcv_errors": 3000}}
    assert fabric.sql("SELECT to_ms - from_ms, coarse FROM traffic") == [(30 * SECOND, 0)] * 3
    assert [e["event"] for e in fabric.ask("events")["events"]].count("link_flap") == 3
    assert "clock_stepped" in [g["kind"] for g in fabric.ask("report", "--since", "2h")["gaps"]]
    fabric.record(after=DAY + 2 * HOUR)
    assert fabric.findings(0) == {}


def test_a_baseline_is_still_taken(fabric):
    fabric.gain(PORT, RCV_ERRORS=50_000)
    baseline = fabric.directory / "2h"
    baseline.write_text(fabric.run("errors", "--json").stdout)
    fabric.record()
    fabric.gain(PORT, RCV_ERRORS=3)
    assert gained(fabric, "--since", str(baseline)) == {PORT: {"port_rcv_errors": 3}}
    fabric.run("check", "--since", str(baseline))


@pytest.mark.parametrize("arguments, status, message", [
    (["errors", "--since", "base.jsn"], 1, "is no time like 2h"),
    (["errors", "--since", "1h", "--until", "2h"], 2, "is not after --since"),
    (["top", "--since", "2030-01-01"], 1, "is still to come"),
    (["top", "--since", "1h", "--db", "none"], 1, "fabric0 has no history in none yet"),
    (["check", "--until", "soon"], 3, "--until takes an age"),
    (["events", "--until", "1h", "--follow"], 1, "--follow has no end"),
    (["report"], 2, "report needs --since"),
    (["record", "--keep-events", "1h"], 2, "from 1d to 100y"),
    (["record", "--max-size", "400"], 2, "such as 400M"),
    (["record", "--fabric", "0"], 1, "record takes all fabrics"),
])
def test_wrong_usage_is_explained(fabric, arguments, status, message):
    assert message in fabric.run(*arguments, status=status).stderr


@pytest.mark.parametrize("offline, later, blamed", [
    (8 * SECOND, 0, True), (5 * MINUTE, 0, False), (5 * MINUTE, 4, True)])
def test_being_offline_excuses_only_what_a_power_cycle_can_have_caused(fabric, offline, later,
                                                                       blamed):
    fabric.tell("OFFLINE")
    fabric.wait(offline)
    fabric.tell("READY")
    for _ in range(later):
        fabric.record()
    fabric.gain(PORT, RCV_ERRORS=50_000)
    fabric.record()
    assert list(fabric.findings(blamed)) == ["errors"] * blamed
