# SPDX-License-Identifier: GPL-2.0
"""What was there and is gone stays a finding, across reloads of the module."""

import pytest
from bench import fat_tree
from recorded import DAY, HOUR, MINUTE, SECOND, Recorded


@pytest.fixture
def fabric():
    recorded = Recorded(fat_tree())
    recorded.record()
    return recorded


def told(fabric, *arguments):
    return [(e["event"], e["node"] and e["node"]["guid"], e["time_ms"])
            for e in fabric.ask("events", *arguments)["events"]]


def verdict(fabric, status):
    return [(f["kind"], f["text"], [item["text"] for item in f["items"]])
            for f in fabric.ask("check", status=status)["findings"]]


def test_faults_read_the_same_after_a_reload(fabric):
    fabric.kill("spine0", "host3")
    fabric.pull("spine1:1")
    fabric.record()
    fabric.wait(SECOND)
    before = verdict(fabric, 2), fabric.run("links").stdout
    assert [kind for kind, *_ in before[0]] == ["switch_lost", "node_lost", "link_down"]

    fabric.reload(away=0)
    assert (verdict(fabric, 2), fabric.run("links").stdout) == before
    for _ in range(2):
        fabric.record(after=0)
        assert (verdict(fabric, 2), fabric.run("links").stdout) == before
    fabric.run("check", "--db", str(fabric.directory / "none.db"))

    fabric.revive("spine0", "host3")
    fabric.plug("spine1:1")
    assert fabric.findings(0) == {}


def test_the_series_of_a_lost_link_outlive_a_reload(fabric):
    def states():
        return sorted(line for line in fabric.run("metrics").stdout.splitlines()
                      if line.startswith("infiniband_link_state"))

    healthy = states()
    fabric.kill("spine0")
    fabric.record()
    before = states()
    fabric.reload()
    assert states() == before != healthy


def test_what_changed_while_nobody_watched_is_told_once(fabric):
    seen = fabric.now
    fabric.kill("host3")
    fabric.reload(away=HOUR)
    host, leaf = (f"{n.guid:#018x}" for n in (fabric.topology["host3"],
                                              fabric.topology.port("host3").peer.node))
    expected = [("node_lost", host, fabric.now), ("link_down", leaf, fabric.now)]
    assert told(fabric, "host3") == expected
    assert fabric.ask("nodes", "host3")["nodes"][0]["last_seen"] == seen // SECOND
    fabric.record()
    fabric.record()
    assert told(fabric, "host3") == expected

    fabric.revive("host3")
    fabric.reload()
    assert told(fabric, "host3")[2:] == [("node_found", host, fabric.now),
                                         ("link_up", leaf, fabric.now)]


def test_flaps_add_up_over_reloads_and_then_age(fabric):
    for count in 1, 2, 3:
        assert fabric.findings(0) == {}
        fabric.flap("spine0:1")
        fabric.record()
        fabric.reload(away=MINUTE)
        [link] = fabric.ask("links", "--flapping")["links"]
        assert (link["outages_24h"], link["link_down_count"]) == (count, count)
    assert "3 outages in 24 h" in fabric.findings(1)["link_flapping"][0]
    fabric.record(after=DAY)
    assert fabric.findings(0) == {}
    assert [event for event, *_ in told(fabric)].count("link_flap") == 3


def test_a_wrapped_ring_loses_nothing_that_was_recorded(fabric):
    for _ in range(3):
        fabric.flap("spine0:1")
        fabric.record()
    whole = told(fabric)
    del fabric.events[:3]
    assert told(fabric) == whole and not fabric.run("events").stderr
    assert "3 outages in 24 h" in fabric.findings(1)["link_flapping"][0]


def test_events_that_the_ring_lost_before_a_record_are_admitted(fabric):
    fabric.kill("host3")
    fabric.wait(10 * SECOND)
    fabric.flap("spine0:1")
    del fabric.events[:-1]
    fabric.record()
    assert [event for event, *_ in told(fabric)] == ["ready", "node_lost", "link_down", "link_flap"]
    assert "are no longer remembered" in fabric.run("events").stderr


def lose_events(fabric):
    fabric.tell("OVERFLOW")
    del fabric.events[:-1]


@pytest.mark.parametrize("uptime", [0, 2 * DAY])
def test_flaps_that_the_ring_lost_are_dated_and_kept(fabric, uptime):
    fabric.flap("spine0:1")
    fabric.record(after=uptime)
    for _ in range(20):
        fabric.flap("spine0:1")
    fabric.kill("spine1")
    fabric.revive("spine1")
    lose_events(fabric)
    fabric.flap("spine0:1")
    for step in lambda: None, fabric.record, fabric.record, fabric.reload, fabric.record:
        step()
        [text] = fabric.findings(1)["link_flapping"]
        assert text.startswith("spine0:1 ") and f" {21 if uptime else 22} outages in 24 h" in text


def test_an_outage_that_the_ring_lost_after_a_reload_counts_once(fabric):
    fabric.reload()
    fabric.flap("spine0:1")
    fabric.pull("spine0:1")
    lose_events(fabric)
    for step in lambda: None, fabric.record, fabric.reload:
        step()
        assert [link["outages_24h"] for link in fabric.ask("links", "--flapping")["links"]] == [2]


def test_a_mute_covers_flaps_that_the_ring_lost(fabric):
    fabric.run("mute", "host3", "--for", "1h")
    for _ in range(3):
        fabric.kill("host3")
        fabric.revive("host3")
    lose_events(fabric)
    fabric.record()
    fabric.record(after=2 * HOUR)
    assert fabric.findings(0) == {}


@pytest.mark.parametrize("factory", [b"MT4129 ConnectX7   Mellanox Technologies", b"",
                                     b"localhost mlx5_0", b"MT4115 ConnectX4"])
def test_a_host_keeps_its_name(fabric, factory):
    fabric.nodes["host3"]["DESC"] = factory
    fabric.reload()
    fabric.record()
    assert len(fabric.ask("links", "host3")["links"]) == 1
    fabric.nodes["host3"]["DESC"] = b"o'neil\"; DROP TABLE node; --"
    fabric.record()
    fabric.kill("host3")
    fabric.reload()
    assert fabric.findings(1)["node_lost"][0].startswith("o'neil\"; DROP TABLE node; --, last")


def test_a_fabric_is_known_by_its_members(fabric):
    fabric.kill("spine0")
    fabric.record()
    fabric.fabric.update(INDEX=3, IBDEV=b"mlx5_7")
    fabric.reload()
    assert "switch_lost" in fabric.findings(2)


def test_another_fabric_with_the_same_number_is_not_taken_for_it(fabric):
    topology = fat_tree()
    for node in topology:
        node.guid += 0 if node.name == "host0" else 1 << 40
    other = Recorded(topology)
    other.reload(away=HOUR)
    db = ("--db", str(fabric.db))
    for _ in range(2):
        [finding] = other.ask("check", *db, status=3)["findings"]
        assert finding["kind"] == "fabric_missing" and "mlx5_0:1" in finding["text"]
        other.record(*db)
    other.record(*db, "--retire-missing")
    assert other.ask("check", *db)["findings"] == []


def test_a_starting_fabric_has_lost_nothing_yet(fabric):
    fabric.reload()
    nodes, fabric.nodes = fabric.nodes, {}
    ports, fabric._ports = fabric._ports, {}
    fabric.fabric.update(STATUS="STATUS_STARTING", PORT_GUID=fabric.topology.port("host0").guid)
    fabric.record()
    assert list(fabric.findings(3)) == ["starting"]
    fabric.nodes, fabric._ports, fabric.fabric["STATUS"] = nodes, ports, "STATUS_OK"
    fabric.record()
    assert [event for event, *_ in told(fabric)] == ["ready", "ready"]


def test_a_recorder_that_has_stopped_is_a_finding(fabric):
    fabric.record()
    fabric.wait(16 * MINUTE)
    assert list(fabric.findings(1)) == ["history_stale"]
    fabric.reload(away=DAY)
    assert fabric.findings(0) == {}


def test_a_fabric_that_comes_up_in_pieces_keeps_its_history():
    """The observer's leaf is new, and gets its uplink only after the first records."""
    topology = fat_tree(leaves=3)
    old = [node.name for node in topology if node.name != "spine0"]
    topology.link(topology.switch("annex", 4), topology.ca("watcher"))
    topology.link("annex", "spine1")
    fabric = Recorded(topology)
    fabric.kill("annex", "watcher")
    fabric.reload()
    fabric.record()
    fabric.kill("spine0")
    fabric.record()

    fabric.revive("annex", "watcher")
    fabric.kill(*old)
    fabric.reload()
    fabric.record()
    assert list(fabric.findings(3)) == ["fabric_missing"]
    fabric.revive(*old)
    for step in fabric.record, fabric.reload:
        step()
        assert list(fabric.findings(2)) == ["switch_lost"]


def test_a_port_that_has_watched_two_fabrics_gives_up_neither(fabric):
    """While a fabric is starting, only that port is known of it."""
    topology = fat_tree()
    for node in topology:
        node.guid += 0 if node.name == "host0" else 1 << 40
    other, db = Recorded(topology), ("--db", str(fabric.db))
    other.reload(away=HOUR)
    other.record(*db)
    other.kill("spine0")
    other.reload()
    nodes, ports, other.nodes, other._ports = other.nodes, other._ports, {}, {}
    other.fabric.update(STATUS="STATUS_STARTING", PORT_GUID=topology.port("host0").guid)
    other.record(*db)
    assert "is starting" in other.run("record", *db, "--retire-missing", status=1).stderr
    other.nodes, other._ports, other.fabric["STATUS"] = nodes, ports, "STATUS_OK"
    assert [finding["kind"] for finding in other.ask("check", *db, status=2)["findings"]] == [
        "switch_lost", "fabric_missing"]
