# SPDX-License-Identifier: GPL-2.0
"""Every uevent and its variables, as the real udevd passes them on."""

from collections import Counter

import pytest

from bench import fat_tree, star, wait_for

RULE = ('SUBSYSTEM=="infiniband_fabric", ENV{IB_EVENT}=="link_*", RUN+="/bin/sh -c \'echo '
        '$$IB_EVENT $$IB_NODE_DESC $$IB_PORT $$IB_PEER_HOST $$(cat %S%p/link_count) '
        '>>/run/ruled\'"\n')


def after_rescan(bench):
    bench.rescan()
    return bench.events()


def summary(events):
    """Each event as its name and the hosts, or switches, at its ends."""
    return sorted(" ".join(event[key] for key in ("IB_EVENT", "IB_NODE_HOST", "IB_PEER_HOST")
                           if key in event) for event in events)


def variables(event):
    return {key: value for key, value in event.items()
            if key.startswith("IB_") and key not in ("IB_SEQ", "IB_GENERATION")}


def only(events, name):
    (event,) = [event for event in events if event["IB_EVENT"] == name]
    return event


def test_the_first_sweep_raises_only_ready(bench):
    bench.start(star())
    bench.load(sweep_interval_ms=0, traps=False)
    (event,) = after_rescan(bench)
    assert (event["ACTION"], event["SUBSYSTEM"]) == ("change", "infiniband_fabric")
    assert event["DEVPATH"].endswith("/fabric0")
    assert event["IB_GENERATION"] == "1"
    assert variables(event) == {"IB_EVENT": "ready", "IB_FABRIC": "fabric0", "IB_NODES_LOST": "0"}
    assert after_rescan(bench) == []


def test_a_pulled_cable_runs_a_rule_once_and_so_does_its_return(bench):
    subnet = bench.start(star(3, ports=3))
    bench.guest.write("/run/ruled", b"")
    bench.guest.add_udev_rules("90-test.rules", RULE)
    bench.load_idle()
    link = {"IB_FABRIC": "fabric0", "IB_NODE_GUID": "0x0002c90310000000", "IB_NODE_TYPE": "switch",
            "IB_NODE_DESC": "switch0", "IB_NODE_HOST": "switch0", "IB_PORT": "3",
            "IB_PEER_GUID": "0x0002c90320000300", "IB_PEER_TYPE": "ca", "IB_PEER_PORT": "1",
            "IB_PEER_DESC": "host2_mlx5_0", "IB_PEER_HOST": "host2",
            "IB_NODE_NAME": "switch0", "IB_PEER_NAME": "host2_mlx5_0"}
    host = {"IB_FABRIC": "fabric0", "IB_NODE_GUID": "0x0002c90320000300", "IB_NODE_TYPE": "ca",
            "IB_NODE_DESC": "host2_mlx5_0", "IB_NODE_HOST": "host2", "IB_NODE_NAME": "host2_mlx5_0"}

    subnet.pull("host2")
    down = after_rescan(bench)
    assert summary(down) == ["link_down switch0 host2", "node_lost host2"]
    assert variables(only(down, "link_down")).items() >= (link | {
        "IB_STATE": "DOWN", "IB_OLD_STATE": "ACTIVE", "IB_CAUSE": "link",
        "IB_NODES_LOST": "1"}).items()
    assert variables(only(down, "node_lost")) == host | {
        "IB_EVENT": "node_lost", "IB_NODES_LOST": "1"}
    assert {event["IB_GENERATION"] for event in down} == {bench.read("generation")}
    for end in "switch0:3", "host2":
        port = bench.port(end)
        assert (port["state"], port["link_down_count"], port["rate"]) == (
            "1: DOWN", "1", "0 Gb/sec")
        assert "peer" in port and int(port["last_change"]) > 0
    assert bench.node("host2")["reachable"] == "0"
    assert after_rescan(bench) == []

    subnet.plug("host2")
    up = after_rescan(bench)
    assert summary(up) == ["link_up switch0 host2", "node_found host2"]
    assert variables(only(up, "link_up")).items() >= (link | {
        "IB_STATE": "ACTIVE", "IB_OLD_STATE": "DOWN", "IB_WIDTH": "4X", "IB_SPEED": "EDR",
        "IB_DEGRADED": "none", "IB_NODES_LOST": "0"}).items()
    assert "IB_CAUSE" not in only(up, "link_up")
    assert after_rescan(bench) == []

    numbers = [int(event["IB_SEQ"]) for event in down + up]
    assert numbers == list(range(numbers[0], numbers[0] + 4))
    assert bench.guest.read("/run/ruled").splitlines() == [
        "link_down switch0 3 host2 2", "link_up switch0 3 host2 3"]
    assert bench.port("host2")["link_down_count"] == "1"
    assert bench.mads.device_sets() == []


def test_timed_sweeps_report_a_link_between_switches_once(bench):
    subnet = bench.start(fat_tree(2, 2, 1, radix=3))
    bench.load_idle(sysfs_detail="nodes")
    bench.set_parameter("sweep_interval_ms", 100)
    subnet.pull("leaf1:2")
    event = bench.wait_event("link_down")
    assert [event[f"IB_{name}"] for name in ("NODE_DESC", "PORT", "PEER_DESC", "PEER_PORT")] == [
        "spine0", "2", "leaf1", "2"]
    subnet.plug("leaf1:2")
    bench.wait_event("link_up")
    bench.wait_passes(2)
    assert summary(after_rescan(bench)) == ["link_down spine0 leaf1", "link_up spine0 leaf1"]


def test_a_dead_leaf(bench):
    subnet = bench.start(fat_tree(radix=4))
    bench.load_idle(sysfs_detail="ports")
    subnet.kill("leaf1")
    events = after_rescan(bench)
    assert summary(events) == ["link_down spine0 leaf1", "link_down spine1 leaf1",
                               "node_lost host2", "node_lost host3", "node_lost leaf1"]
    assert {event["IB_NODES_LOST"] for event in events} == {"3"}
    assert {e["IB_CAUSE"] for e in events if e["IB_EVENT"] == "link_down"} == {"switch_lost"}
    tree = bench.snapshot(only=["state", "phys_state"])
    assert [tree.port(port)["state"] for port in ("spine0:2", "leaf1:3", "leaf1:1", "host2")] == [
        "1: DOWN", "1: DOWN", "0: UNKNOWN", "0: UNKNOWN"]
    assert tree.port("host2")["phys_state"] == "0: <unknown>"
    bench.assert_matches_ibnetdiscover()

    subnet.revive("leaf1")
    assert summary(after_rescan(bench) + after_rescan(bench)) == [
        "link_up spine0 leaf1", "link_up spine1 leaf1",
        "node_found host2", "node_found host3", "node_found leaf1"]


def test_a_dead_spine(bench):
    """spine0 is on the route to the other leaves, which are not lost with it."""
    subnet = bench.start(fat_tree(3, 2, 1, radix=3))
    bench.load_idle(sysfs_detail="nodes")
    assert bench.node("host2")["dr_path"] == "0,1,2,3,1"
    subnet.kill("spine0")
    events = after_rescan(bench)
    assert summary(events) == [*(f"link_down spine0 leaf{i}" for i in range(3)), "node_lost spine0"]
    assert events[0]["IB_EVENT"] == "node_lost"
    assert {(e["IB_CAUSE"], e["IB_NODES_LOST"]) for e in events[1:]} == {("switch_lost", "1")}
    assert bench.node("host2")["dr_path"] == "0,1,3,3,1"
    assert bench.read("status") == "ok"

    subnet.revive("spine0")
    assert summary(after_rescan(bench) + after_rescan(bench)) == [
        *(f"link_up spine0 leaf{i}" for i in range(3)), "node_found spine0"]


def test_a_flap_and_a_change_of_rate(bench):
    subnet = bench.start(star(ports=2))
    bench.load_idle()
    subnet.flap("host1")
    assert summary(after_rescan(bench) + after_rescan(bench)) == ["link_flap switch0 host1"]
    assert [bench.port(end)["link_down_count"] for end in ("host1", "switch0:2")] == ["1", "1"]

    subnet.set_rate("host1", "1X", "QDR")
    (event,) = after_rescan(bench)
    assert [event[f"IB_{name}"] for name in ("EVENT", "STATE", "WIDTH", "SPEED", "DEGRADED")] == [
        "link_rate", "ACTIVE", "1X", "QDR", "width speed"]

    subnet.pull("host1")
    after_rescan(bench)
    subnet.plug("host1", width="4X", speed="EDR")
    assert summary(after_rescan(bench)) == [
        "link_rate switch0 host1", "link_up switch0 host1", "node_found host1"]


def test_swapped_cables_and_a_new_host(bench):
    topology = star(3, ports=4)
    topology.ca("new", description=b"-$(reboot) `x`;'\"\n\xff/a.b:c")
    subnet = bench.start(topology)
    bench.load_idle(sysfs_detail="ports")
    subnet.swap("switch0:2", "switch0:3")
    events = after_rescan(bench) + after_rescan(bench)
    assert sorted((e["IB_EVENT"], e["IB_PORT"], e["IB_PEER_HOST"]) for e in events) == [
        ("peer_changed", "2", "host2"), ("peer_changed", "3", "host1")]
    assert bench.snapshot(only=["peer"]).peer("switch0:2") == (topology["host2"].guid, 1)

    subnet.plug("switch0:4", "new")
    events = after_rescan(bench)
    assert summary(events) == ["link_up switch0 ___reboot_", "node_found ___reboot_"]
    assert only(events, "node_found")["IB_NODE_DESC"] == "___reboot___x_______a.b:c"


def test_losing_the_local_port_is_offline_and_no_node_is_lost(bench):
    subnet = bench.start(star(ports=2), sm="switch0")
    bench.load_idle(sysfs_detail="ports")
    subnet.pull("host0")
    bench.wait_event("offline")
    assert (bench.read("status"), bench.port("host1")["state"]) == ("offline", "0: UNKNOWN")
    with pytest.raises(OSError, match="Network is down"):
        bench.rescan()
    assert [e["IB_EVENT"] for e in bench.events() if e.get("IB_PEER_HOST") != "host0"] == [
        "offline"]

    subnet.plug("host0")
    bench.wait_event("ready")
    wait_for(lambda: bench.port("host0")["state"] == "4: ACTIVE")
    assert [e["IB_EVENT"] for e in after_rescan(bench) if e.get("IB_PEER_HOST") != "host0"] == [
        "ready"]
    assert (bench.read("status"), bench.port("host1")["state"]) == ("ok", "4: ACTIVE")


def test_events_past_the_burst_are_counted_and_the_gravest_come_first(bench):
    subnet = bench.start(fat_tree(2, 2, 4, radix=6))
    bench.load(sweep_interval_ms=0, counter_interval_ms=0, traps=False, sysfs_detail="nodes",
               event_burst=4)
    bench.wait_event("ready")
    bench.events()
    subnet.kill("leaf1")
    *sent, overflow = after_rescan(bench)
    assert len(sent) == 4
    assert summary(sent[:1]) == ["node_lost leaf1"]
    assert Counter(event["IB_EVENT"] for event in sent[1:3]) == {"link_down": 2}
    assert (overflow["IB_EVENT"], int(overflow["IB_DROPPED"])) == ("overflow", 7 - len(sent))
