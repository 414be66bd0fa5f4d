# SPDX-License-Identifier: GPL-2.0
"""`report` and `top` for a period of the past, and for how long that is kept."""

import itertools
from collections import deque

import pytest
from bench import fat_tree, fat_tree3
from recorded import DAY, HOUR, MIDNIGHT, MINUTE, SECOND, Recorded
from replay import ENUM

FULL = 100 * 10**9 // 32        # words a second on 4X EDR


@pytest.fixture
def fabric():
    """host0 to host3 are on leaf0, host4 to host7 on leaf1, and so on."""
    recorded = Recorded(fat_tree(leaves=3, hosts_per_leaf=4, width="4X", speed="EDR"))
    recorded.record(after=59 * SECOND)
    return recorded


def name(end):
    return end and end["name"].split()[0]


def episodes(fabric, *arguments):
    """With times in minutes since midnight."""
    return [(e["kind"], name(e["node"]), name(e["peer"]), round((e["from_ms"] - MIDNIGHT) / MINUTE),
             round((e["to_ms"] - MIDNIGHT) / MINUTE))
            for e in fabric.ask("report", *arguments)["episodes"]]


def gaps(fabric, *arguments):
    return [(g["kind"], (g["from_ms"] - MIDNIGHT) // MINUTE, (g["to_ms"] - MIDNIGHT) // MINUTE)
            for g in fabric.ask("report", *arguments)["gaps"]]


def run_until(fabric, minute, every=MINUTE):
    while fabric.now < MIDNIGHT + minute * MINUTE:
        fabric.record(after=every)


def send(fabric, host, share=0, wait=0):
    fabric.rates[fabric.topology.port(host)] = {
        "XMIT_DATA": FULL * share // 100, "XMIT_PACKETS": 1000 * share, "XMIT_WAIT": wait}


def test_what_befell_a_job_comes_worst_first_with_its_time(fabric):
    send(fabric, "host1", 90, 2_000_000)
    run_until(fabric, 3)
    send(fabric, "host1", 10)
    fabric.set_width("host4", "1X")
    fabric.pull("host5")
    fabric.pull("host9")
    run_until(fabric, 5)
    fabric.plug("host5")
    fabric.kill("spine0")
    fabric.gain("host1", RCV_ERRORS=50_000)
    run_until(fabric, 6)
    fabric.set_width("host4", "4X")
    fabric.revive("spine0")
    run_until(fabric, 8)
    fabric.reload()

    assert episodes(fabric, "host[1,4-5]", "--since", "00:01", "--until", "00:07") == [
        ("switch_lost", "spine0", None, 5, 6), ("outage", "leaf1", "host5", 3, 5),
        ("slow", "leaf1", "host4", 3, 6), ("errors", "host1", "leaf0", 5, 6),
        ("congestion", "host1", "leaf0", 1, 3), ("load", "host1", "leaf0", 1, 3)]
    text = fabric.run("report", "host[1,4-5]", "--since", "00:01", "--until", "00:07").stdout
    for part in ("at 1X EDR, not 4X EDR", "port_rcv_errors +50000 (too many", "up to 90%, mean 37%",
                 "up to 2.0M wait ticks"):
        assert part in text
    assert fabric.run("report", "host[2-3]", "--since", "00:01", "--until", "00:07").stdout == (
        "2 links, 2026-05-29 00:01:00 to 00:07:00: nothing.\n")


def test_faults_that_began_before_the_period(fabric):
    fabric.pull("host1")
    fabric.set_width("host2", "1X")
    fabric.kill("host3", "spine0")
    fabric.record(after=3 * DAY)
    fabric.plug("host1")
    fabric.set_width("host2", "4X")
    fabric.record()
    fabric.reload()
    minutes = 2 * 24 * 60, 2 * 24 * 60 + 60
    period = "--since", "2026-05-31 00:00", "--until", "01:00"
    assert episodes(fabric, "host[1-4]", *period) == [
        ("switch_lost", "spine0", None, *minutes), ("outage", "leaf0", "host1", *minutes),
        ("outage", "leaf0", "host3", *minutes), ("slow", "leaf0", "host2", *minutes)]


def test_a_host_that_hangs_with_its_link_up(fabric):
    fabric.tell("NODE_LOST", NODE_GUID=fabric.topology["host1"].guid)
    run_until(fabric, 3)
    fabric.tell("NODE_FOUND", NODE_GUID=fabric.topology["host1"].guid)
    assert episodes(fabric, "host1", "--since", "00:00") == [("node_lost", "host1", None, 1, 3)]


def test_a_link_with_no_counters_is_not_nothing(fabric):
    fabric.link("host1", PMA_STATUS="PMA_TIMEOUT")
    fabric.record(after=4 * MINUTE)
    assert {kind for kind, *_ in episodes(fabric, "host1", "--since", "00:01")} == {"unread"}


def test_gaps_in_the_record(fabric):
    run_until(fabric, 3)
    fabric.reload(away=10 * MINUTE)
    run_until(fabric, 15)
    fabric.record(after=HOUR)
    fabric.wait(10 * MINUTE)
    assert gaps(fabric, "--since", "23:50") == [
        ("not_kept", -10, 1), ("unwatched", 3, 13), ("unrecorded", 15, 85)]
    assert gaps(fabric, "--since", "00:01", "--until", "00:03") == []
    assert "nothing.\nGap in the record, 2026-05-29 00:05:00 to 00:06:00: the fabric was not" in (
        fabric.run("report", "--since", "00:05", "--until", "00:06").stdout)


def hops_from(start):
    hops, queue = {start: 0}, deque([start])
    while queue:
        node = queue.popleft()
        for peer in (p.peer.node for p in node.cabled() if node.is_switch or node is start):
            if peer not in hops:
                hops[peer] = hops[node] + 1
                queue.append(peer)
    return hops


@pytest.mark.parametrize("hosts", [[0], [0, 1], [0, 2], [0, 2, 13], list(range(16))])
def test_the_links_are_those_of_the_shortest_paths(hosts):
    topology = fat_tree3(4, 4)
    fabric = Recorded(topology)
    fabric.record()
    ports = [port for node in topology for port in node.cabled()]
    for port in ports:
        fabric.gain(port, RCV_ERRORS=1)
    nodes = [topology[f"host{n}"] for n in hosts]
    hops = {node: hops_from(node) for node in nodes}
    used = {port for node in nodes for port in node.cabled()}
    used |= {port for a, b in itertools.permutations(nodes, 2) for port in ports
             if hops[a][port.node] + 1 + hops[b][port.peer.node] == hops[a][b]}
    found = fabric.ask("report", *(node.name for node in nodes), "--since", "1h")["episodes"]
    assert {(int(e["node"]["guid"], 16), e["node"]["port"]) for e in found} == {
        (end.node.guid, end.number) for port in used for end in (port, port.peer)}


def top(fabric, *period):
    flow = fabric.ask("top", "host1", *period)["flows"][0]
    return [flow[key] for key in ("load_percent", "peak_load_percent", "bits_per_second",
                                  "packets_per_second", "wait_per_second", "peak_wait_per_second")]


def test_means_and_peaks_outlive_the_records(fabric):
    run_until(fabric, 5, every=4 * MINUTE)
    for share in 10, 10, 90, 10, 30:
        send(fabric, "host1", share, 1000 * share)
        fabric.record(after=MINUTE)
    send(fabric, "host1")
    period = "--since", "2026-05-29 00:05", "--until", "00:10"
    expected = pytest.approx([30, 90, 30e9, 30_000, 30_000, 90_000], rel=0.001)
    assert top(fabric, *period) == expected
    assert top(fabric, "--since", "00:06", "--until", "00:07")[:2] == pytest.approx([10, 10], 0.001)

    fabric.record(after=2 * DAY - MINUTE)
    assert fabric.sql("SELECT coarse FROM traffic ORDER BY id") == [(1,)] + [(0,)] * 6
    fabric.record(after=2 * MINUTE)
    assert fabric.sql("SELECT coarse FROM traffic ORDER BY id") == [(1,), (1,), (0,), (0,)]
    assert top(fabric, *period) == expected
    assert episodes(fabric, "host1", *period) == [("load", "host1", "leaf0", 5, 10)]


def test_a_reset_data_counter_is_no_peak(fabric):
    port = fabric.topology.port("host1")
    send(fabric, "host1", 40)
    fabric.rates[port.peer] = {"RCV_DATA": FULL * 40 // 100}
    run_until(fabric, 3)
    fabric.wait(MINUTE)
    fabric.port(port)["COUNTERS"]["XMIT_DATA"] = 1000
    fabric.record(after=0)
    assert top(fabric, "--since", "00:01")[:2] == pytest.approx([40, 40], 0.001)


def test_rounds_that_are_rarer_than_records(fabric):
    for _ in range(2):
        for port in fabric._ports.values():
            port["COUNTERS_AGE_MS"] = 30_010
        fabric.record()
        for port in fabric._ports.values():
            port["COUNTERS_AGE_MS"] = 10
        fabric.gain("host1", XMIT_DATA=FULL * 30)
        fabric.record()
    assert top(fabric, "--since", "00:01")[:2] == pytest.approx([50, 50], 0.001)
    assert gaps(fabric, "--since", "00:01") == []


def test_each_kind_is_kept_for_its_own_time(fabric):
    fabric.pull("host9")
    fabric.gain("host1", RCV_ERRORS=5)
    send(fabric, "host1", 90)
    fabric.record("--keep-traffic", "3 days", "--keep-events", "1w", after=4 * MINUTE)
    period = "host1", "--since", "2026-05-29 00:01", "--until", "00:05"
    for days, kinds, missing in ((2.9, ["errors", "load"], []), (0.2, ["errors"], ["no_traffic"]),
                                 (3.8, ["errors"], ["no_traffic"]), (0.2, [], ["not_kept"])):
        fabric.record(after=int(days * DAY))
        assert [kind for kind, *_ in episodes(fabric, *period)] == kinds
        assert [kind for kind, *_ in gaps(fabric, *period)] == missing
    fabric.reload()
    assert list(fabric.findings(1)) == ["link_down"]


def test_past_the_size_cap_the_oldest_traffic_goes_first(fabric):
    fabric.gain("host1", RCV_ERRORS=5)
    fabric.record()
    for _ in range(20):
        fabric.sql("INSERT INTO traffic SELECT NULL, fabric, clock_ms, from_ms, to_ms, 1, "
                   "zeroblob(120000) FROM traffic LIMIT 1")
    fabric.record("--max-size", "1M")
    assert 850_000 < fabric.db.stat().st_size <= 1_000_000
    ids = [row for row, in fabric.sql("SELECT id FROM traffic ORDER BY id")]
    assert ids == list(range(ids[0], 23))
    assert episodes(fabric, "--since", "1h") == [("errors", "host1", "leaf0", 1, 1)]
    assert fabric.ask("record")["max_bytes"] == 1_000_000


JOB = "--since", "00:10", "--until", "00:20"


def test_what_was_added_later_was_not_missing(fabric):
    run_until(fabric, 30)
    fabric.replace("host1", "host1 mlx5_0")
    fabric.record()
    fabric.recable("host5", "leaf1:7")
    fabric.set_width("host5", "1X")
    fabric.record()
    assert episodes(fabric, *JOB) == episodes(fabric, "host[1,5]", *JOB) == []


def test_a_link_that_recovers_in_part_is_still_slow(fabric):
    """Nothing but its past tells that it can do more: no sibling is faster, and it enables 2X."""
    def narrow(width):
        for host in "host0", "host1", "host2", "host3":
            fabric.set_width(host, width)
            fabric.link(host, DEGRADED=0, WIDTH_ENABLED=1 << ENUM[f"WIDTH_{width}"])

    for minute, width in (5, "1X"), (15, "2X"):
        run_until(fabric, minute)
        narrow(width)
    run_until(fabric, 30)
    assert episodes(fabric, "host1", *JOB) == [("slow", "leaf0", "host1", 10, 15),
                                               ("slow", "leaf0", "host1", 15, 20)]


@pytest.mark.parametrize("minute", [2, 15])
@pytest.mark.parametrize("repair", [
    lambda f: f.recable("host1", "leaf0:7"), lambda f: f.replace("host1", "host1 mlx5_0"),
    lambda f: f.kill("host1")], ids=["moved", "replaced", "dead"])
def test_a_fault_outlives_its_cable(fabric, repair, minute):
    """At minute 2, the rate fell before the events that the report reads."""
    run_until(fabric, minute)
    fabric.set_width("host1", "1X")
    start = 70 if minute == 2 else 10
    run_until(fabric, start + 6)
    fabric.gain("leaf0:2", RCV_ERRORS=50_000)
    run_until(fabric, start + 20)
    period = ("--since", "01:10", "--until", "01:20") if minute == 2 else JOB
    expected = [("slow", "leaf0", "host1", max(minute, start), start + 10),
                ("errors", "leaf0", "host1", start + 6, start + 7)]
    assert episodes(fabric, "host1", *period) == expected
    repair(fabric)
    for step in fabric.record, fabric.reload, fabric.record:
        step()
        assert episodes(fabric, "host1", *period) == episodes(fabric, *period) == expected
    assert episodes(fabric, "host2", *period) == []
