# SPDX-License-Identifier: GPL-2.0
"""Planned work: what a mute hides, and above all what it must not."""

import pytest
from bench import fat_tree
from integration.prom import Metrics, assert_after
from recorded import DAY, HOUR, MINUTE, SECOND, Recorded
from sanitized import dump

RACK = ["leaf1", "host2", "host3"]


@pytest.fixture
def fabric():
    """Leaf N has hosts 2N and 2N + 1 on ports 1 and 2, and the spines on 3 and 4."""
    fabric = Recorded(fat_tree(leaves=3))
    observer = fabric.topology.port("host0")
    fabric.fabric.update(NODE_GUID=observer.node.guid, PORT_GUID=observer.guid)
    fabric.record()
    return fabric


def mute(fabric, *names, length="2h"):
    return fabric.run("mute", *names, "--for", length)


def problems(fabric, status):
    return {kind: items for kind, items in fabric.findings(status).items() if kind != "muted"}


def is_muted(fabric, name):
    [node] = fabric.ask("nodes", name)["nodes"]
    assert fabric.ask("mute", "--test", name, status=not node["muted"])["muted"] == node["muted"]
    return node["muted"]


def test_planned_work_is_quiet_and_what_stays_broken_comes_back(fabric, tmp_path):
    done = fabric.run("mute", "host[2-4]", "spine1", "--for", "10m", "--reason", "new\x1b[2J BIOS")
    assert done.stdout == ("Muted host2 mlx5_0 and 3 more until 2026-05-29 00:10:31.\n"
                           "In all: 4 nodes muted.\n")
    scrapes = [Metrics(fabric.run("metrics").stdout)]
    fabric.kill("host2", "host3", "host4", "spine1")
    fabric.record()
    fabric.reload()
    assert fabric.ask("check")["summary"].endswith("links; 4 nodes muted")
    assert fabric.findings(0)["muted"][0].endswith("(lost) until 2026-05-29 00:10:31: new [2J BIOS")
    scrapes += [Metrics(fabric.run("metrics").stdout)] * 7
    fabric.revive("host2", "host3")
    scrapes += [Metrics(fabric.run("metrics").stdout)] * 2
    assert_after(tmp_path, scrapes, "max_over_time(ALERTS[1h])", {})

    fabric.record(after=10 * MINUTE)
    found = fabric.findings(2)
    assert set(found) == {"switch_lost", "node_lost"} and len(found["node_lost"]) == 1
    assert fabric.ask("mute") == {"mutes": []}


def test_a_muted_bounce_raises_nothing_and_another_does(fabric, tmp_path):
    mute(fabric, "host2")
    before = Metrics(fabric.run("metrics").stdout)
    fabric.flap("host2")
    fabric.flap("host3")
    assert_after(tmp_path, [before, Metrics(fabric.run("metrics").stdout)],
                 "count by (alertname, uplink) (ALERTS)",
                 {'{alertname="InfinibandLinkBounced",uplink="host3 mlx5_0"}': 1})


def test_what_is_lost_behind_a_muted_switch_is_muted_and_counted(fabric):
    mute(fabric, "leaf1")
    fabric.lose(*RACK)
    assert fabric.ask("check")["summary"].endswith("; 1 node muted, with 2 nodes behind (2 lost)")
    assert [is_muted(fabric, name) for name in ("host2", "host4", "spine0")] == [True, False, False]


def test_a_rack_is_behind_the_spines_only_if_all_are_muted(fabric):
    mute(fabric, "spine0")
    fabric.lose("spine0", *RACK)
    [finding, _] = fabric.ask("check", status=2)["findings"]
    assert finding["text"].startswith("switch leaf1 is lost, and 2 nodes with it")
    mute(fabric, "spine1")
    assert problems(fabric, 0) == {}


@pytest.mark.parametrize("muted", ["leaf0", "host0", "spine*", "leaf0:[3-4]"])
def test_what_can_be_seen_is_not_behind_the_way_to_it(fabric, muted):
    said = mute(fabric, muted).stderr
    assert ("this host watches through" in said) == (muted in ("leaf0", "host0"))
    fabric.kill("host5")
    fabric.set_width("host4", "1X")
    assert set(problems(fabric, 1)) == {"node_lost", "link_degraded"}


def test_muted_hosts_do_not_hide_their_switch(fabric):
    mute(fabric, "host2", "host3")
    fabric.lose(*RACK)
    assert fabric.ask("check", status=2)["summary"].startswith("switch leaf1 is lost; last seen")


@pytest.mark.parametrize("muted", ["host0", "leaf0", "host0:1"])
def test_a_blind_observer_is_never_ok(fabric, muted):
    mute(fabric, muted)
    fabric.lose(*(name for name in fabric.nodes if name != "host0"))
    assert "switch_lost" in problems(fabric, 2)
    fabric.fabric["STATUS"] = "STATUS_OFFLINE"
    assert "offline" in problems(fabric, 3)


def test_a_duplicate_lid_harms_others_and_is_not_muted(fabric):
    mute(fabric, "host2", "host3")
    for host in "host3", "host4":
        fabric.port(host)["LID"] = 7
    assert set(problems(fabric, 2)) == {"duplicate_lid"}


def test_a_muted_cable_is_only_that_cable(fabric):
    mute(fabric, "leaf1:3")
    for port in "leaf1:3", "leaf1:4":
        fabric.set_width(port, "1X")
    assert [link["muted"] for link in fabric.ask("links", "leaf1:[3-4]")["links"]] == [True, False]
    [finding, note] = fabric.ask("check", status=1)["findings"]
    assert finding["text"].startswith("1 link below") and "leaf1:4" in finding["items"][0]["text"]
    assert note["text"] == "1 link muted"
    fabric.run("unmute", "spine0:2")
    assert len(fabric.findings(1)["link_degraded"]) == 2


def test_an_expected_topology_leaves_out_what_is_muted(fabric, tmp_path):
    good = dump(fabric.topology, tmp_path / "good")
    mute(fabric, "host2")
    for host in "host2", "host3":
        fabric.set_width(host, "1X")
    found = fabric.ask("check", "--expect", good, "--ignore", "link_degraded", status=1)
    [item] = found["findings"][0]["items"]
    assert "host3" in item["text"]


def test_only_the_outages_of_the_muted_time_are_let_off(fabric):
    def flap(times):
        for _ in range(times):
            fabric.wait(SECOND)
            fabric.flap("host2")
        fabric.wait(SECOND)

    flap(2)
    mute(fabric, "host2")
    flap(9)
    fabric.run("unmute", "host2")
    fabric.reload()
    assert fabric.findings(0) == {}
    flap(1)
    assert fabric.findings(1) == {
        "link_flapping": ["leaf1:1 <-> host2 mlx5_0:1: 3 outages in 24 h, 3 in 12 h"]}


def test_a_second_mute_replaces_the_first_and_unmute_ends_only_its_own(fabric):
    mute(fabric, "host2", "leaf2", length="1d")
    fabric.wait(MINUTE)
    fabric.run("mute", "host2", "--for", "1 hour", "--reason", "'); DROP TABLE excuse; --")
    assert [(m["node"]["name"], m["until"] * SECOND - fabric.now, m["reason"])
            for m in fabric.ask("mute")["mutes"]] == [
        ("host2 mlx5_0", HOUR, "'); DROP TABLE excuse; --"), ("leaf2", DAY - MINUTE, None)]
    assert fabric.run("unmute", "host4").stdout.startswith("None of those has a mute of its own")
    assert fabric.run("unmute", "*").stdout.endswith("In all: nothing muted.\n")


def test_a_clock_that_steps_back_makes_no_mute_longer(fabric):
    mute(fabric, "host2")
    fabric.kill("host2")
    fabric.step_clock(-DAY)
    assert set(fabric.findings(1)) == {"node_lost"}


def test_without_the_history_nothing_is_muted(fabric):
    mute(fabric, "host2")
    fabric.kill("host2")
    fabric.db.write_bytes(b"x" * 4096)
    assert "node_lost" in fabric.findings(1)
    fabric.run("mute", "--test", "host2", status=2)


@pytest.mark.parametrize("arguments, message", [
    (["host2"], "say for how long"), (["--for", "1h"], "name the nodes"),
    (["host2", "--for", "2"], "--for takes"), (["host2", "--for", "0s"], "--for takes"),
    (["host2", "--for", "91d"], "up to 90 days"), (["host2", "--for", "1e99h"], "up to 90 days"),
    (["host2", "host", "--for", "1h"], "matches 6 nodes"),
    (["host2", "host9", "--for", "1h"], "no node matches 'host9'"),
    (["leaf1:0", "--for", "1h"], "port 0 has no link"),
    (["host2", "--for", "1h", "--reason", "x" * 201], "200 bytes"),
    (["host2", "--for", "1h", "--test"], "no other option"),
])
def test_a_wrong_mute_mutes_nothing(fabric, arguments, message):
    assert message in fabric.run("mute", *arguments, status=2).stderr
    assert fabric.ask("mute") == {"mutes": []}


def burst(fabric, port, after=30 * SECOND):
    fabric.gain(port, SYMBOL_ERROR=5000)
    fabric.record(after=after)


def test_only_the_errors_of_the_muted_time_and_links_are_let_off(fabric):
    burst(fabric, "host2")
    mute(fabric, "host[2-4]", length="10m")
    for port in "host3", "leaf1:2", "leaf1:3":
        burst(fabric, port)
    assert [text.split()[0] for text in problems(fabric, 1)["errors"]] == ["leaf1:3"]
    fabric.record(after=9 * MINUTE + 10 * SECOND)
    burst(fabric, "host4")
    assert [text.split()[0] for text in fabric.findings(1)["errors"]] == [
        "leaf1:3", "host2", "host4"]


def test_a_short_mute_does_not_excuse_a_long_interval(fabric):
    mute(fabric, "host2", length="10m")
    burst(fabric, "host2", after=14 * MINUTE)
    assert set(fabric.findings(1)) == {"errors"}


def test_a_muted_port_does_not_stand_for_another_whose_queries_fail(fabric):
    for port in "leaf1:1", "leaf1:4":
        fabric.port(port)["PMA_STATUS"] = "PMA_TIMEOUT"
    mute(fabric, "leaf1:1")
    [text] = problems(fabric, 1)["counters_unreadable"]
    assert text.startswith("leaf1:4: ")
