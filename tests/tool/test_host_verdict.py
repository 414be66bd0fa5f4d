# SPDX-License-Identifier: GPL-2.0
"""`check NODES`, and that a part of the fabric answers as the whole does."""

import os
import random

import pytest
from bench import Topology, fat_tree
from bench.designs import with_rails
from sanitized import CASES, ibfabric
from tool.recorded import HOUR, MINUTE, Recorded


def railed(leaves=4, hosts=3):
    """hostN has mlx5_0 and mlx5_1."""
    fabric = Recorded(with_rails(fat_tree(leaves, 2, hosts), 2))
    fabric.record()
    return fabric


@pytest.fixture
def fabric():
    return railed()


def verdict(fabric, *names, status):
    return fabric.run("check", *names, status=status).stdout.split("\n")[0]


def flap(fabric, port):
    for _ in range(3):
        fabric.wait(20 * MINUTE)
        fabric.flap(port)


def lose_for_good(fabric, name):
    fabric.kill(name)
    fabric.record()
    fabric.reload()


@pytest.mark.parametrize("fault, status, line", [
    (Recorded.kill, 2, "CRITICAL: 1 adapter lost"),
    (lose_for_good, 2, "CRITICAL: 1 adapter lost"),
    (Recorded.pull, 2, "CRITICAL: 1 link down"),
    (lambda f, port: f.set_width(port, "1X"), 1, "WARNING: 1 link below what both ends enable"),
    (flap, 1, "WARNING: 1 link flapping"),
    (lambda f, _: f.gain("leaf1:2", SYMBOL_ERROR=500), 1, "WARNING: 1 port with too many errors"),
], ids=["lost", "stored", "down", "slow", "flapping", "erring"])
def test_a_fault_is_only_its_own_hosts(fabric, fault, status, line):
    fault(fabric, "host1 mlx5_1")
    fabric.record()
    assert verdict(fabric, "host1", status=status) == f"{line}: host1 mlx5_1 on leaf1:2"
    assert verdict(fabric, "host[0,2]", "host1 mlx5_0", status=0) == "OK: 5 nodes and 5 links up"
    fabric.run("mute", "host1", "--for", "1h")
    assert verdict(fabric, "host1", status=0).endswith("; 2 links muted")


def test_what_ails_the_fabric_is_no_fault_of_a_host(fabric):
    fabric.kill("spine0")
    fabric.fabric.update(STATUS="STATUS_TRUNCATED", SWEEP_FAILURES=3)
    fabric.wait(HOUR)
    fabric.run("check", status=2)
    assert verdict(fabric, "host0", status=0) == "OK: 2 nodes and 2 links up"
    assert verdict(fabric, "leaf0", status=1).startswith("WARNING: 1 link down at a switch")
    assert verdict(fabric, "spine0", status=2) == "CRITICAL: 1 switch lost: spine0"


def test_a_lost_leaf_takes_its_hosts_but_a_blind_observer_takes_none(fabric):
    fabric.lose("leaf3", *(f"host{n} mlx5_1" for n in (3, 4, 5)))
    assert verdict(fabric, "host4", status=2) == "CRITICAL: 1 adapter lost: host4 mlx5_1 on leaf3:2"
    fabric.lose("leaf2", "spine0", "spine1", *(f"host{n} mlx5_0" for n in (3, 4, 5)))
    assert verdict(fabric, "host4", status=3).startswith("UNKNOWN: 2 nodes out of sight")


def test_a_host_that_the_module_has_no_room_for_is_not_lost(fabric):
    lose_for_good(fabric, "host1 mlx5_1")
    fabric.fabric["STATUS"] = "STATUS_TRUNCATED"
    fabric.run("check", "host1", status=2)
    fabric.port("leaf1:2")["STATE"] = "PORT_ACTIVE"
    assert "past the module's limits" in verdict(fabric, "host1", status=3)


def test_a_dead_adapter_is_missed_though_the_next_boot_gives_its_name_to_another(fabric):
    fabric.run("mute", "host1", "--for", "1h")
    fabric.kill("host1 mlx5_0")
    fabric.nodes["host1 mlx5_1"]["DESC"] = b"host1 mlx5_0"
    fabric.record(after=2 * HOUR)
    assert verdict(fabric, "host1", status=2) == "CRITICAL: 1 adapter lost: host1 mlx5_0 on leaf0:2"
    assert fabric.ask("mute", "--ended", "2h")["hosts"] == ["host1"]


@pytest.mark.parametrize("description, status, line", [
    ("host1 mlx5_1", 1, "WARNING: 1 link below"), ("host1 ibp12s0", 1, "WARNING: 1 link below"),
    ("MT4129 ConnectX7   Mellanox Technologies", 3, "UNKNOWN: 1 lost adapter replaced by"),
    ("host2 mlx5_2", 2, "CRITICAL: 1 adapter lost")])
def test_the_adapter_that_takes_a_lost_ones_cable_is_judged_in_its_place(fabric, description,
                                                                         status, line):
    socket = fabric.topology.port("host1 mlx5_1").peer
    fabric.kill("host1 mlx5_1")
    socket.peer.peer = socket.peer = None
    fabric.topology.link(socket, fabric.topology.ca("new", description=description))
    fabric.add("new")
    fabric.set_width("new", "1X")
    assert verdict(fabric, "host[1-2]", status=status).startswith(line)


def test_a_lost_adapter_is_lost_at_each_of_its_ports():
    topology = fat_tree(radix=8)
    dual = topology.ca("dual", 2)
    for number in 1, 2:
        topology.link(f"leaf{number - 1}", dual[number])
    fabric = Recorded(topology)
    fabric.record()
    fabric.kill("dual")
    assert "lost: dual mlx5_0:2 on leaf1" in verdict(fabric, "dual:2", status=2)
    fabric.run("mute", "dual:1", "--for", "1h")
    assert "lost: dual mlx5_0:2 on leaf1" in verdict(fabric, "dual", status=2)
    assert verdict(fabric, "dual:1", status=0).endswith("1 link muted")


def test_an_unknown_host_is_never_given_anothers_verdict(fabric):
    for name in "host9", "ost1", "mlx5_0":
        assert "no node matches" in fabric.run("check", name, status=3).stderr
    assert verdict(fabric, "host[4-7]", status=3) == "UNKNOWN: no node matches 2 names"


@pytest.mark.parametrize("state, kind", [
    ({"SWEEP_TIME_MS": 1000}, "stale"), ({"STATUS": "STATUS_OFFLINE"}, "offline")])
def test_old_data_condemns_nobody(fabric, state, kind):
    fabric.kill("host1 mlx5_1")
    fabric.fabric.update(state)
    assert [f["kind"] for f in fabric.ask("check", "host1", status=3)["findings"]] == [kind]


@pytest.mark.parametrize("port", ["host1 mlx5_1", "leaf1:2"])
@pytest.mark.parametrize("state, kind", [
    ({"PMA_STATUS": "PMA_TIMEOUT"}, "counters_unreadable"),
    ({"PMA_STATUS": "PMA_TIMEOUT", "PMA_UNSENT": True}, "counters_unsent"),
    ({"PMA_STATUS": "PMA_LIMITED"}, "counters_limited"),
    ({"STATE": "PORT_UNKNOWN"}, "ports_unread")])
def test_an_end_that_was_not_read_neither_condemns_nor_clears(fabric, port, state, kind):
    fabric.port(port).update(state)
    assert kind in [f["kind"] for f in fabric.ask("check", "host1", status=3)["findings"]]
    fabric.run("check", "host0", status=0)
    fabric.run("mute", "leaf1:2", "--for", "1h")
    fabric.run("check", "host1", status=0)


def test_a_damaged_history_clears_nobody(fabric):
    lose_for_good(fabric, "host1 mlx5_1")
    fabric.db.write_text("rubbish")
    assert verdict(fabric, "host1", status=3).startswith("UNKNOWN: earlier faults are not known")


def test_the_first_line_is_short_and_plain(fabric, tmp_path):
    (tmp_path / "map").write_text(f'{fabric.topology["leaf1"].guid:#x} "a|{"é" * 120}"')
    fabric.kill("host1 mlx5_1")
    line = verdict(fabric, "host1", "--node-name-map", f"{tmp_path}/map", status=2)
    assert len(line.encode()) < 200 and line.endswith("éé") and "|" not in line


def test_a_cable_that_lost_a_plane_is_not_down():
    text = (CASES / "xdr-planes.topo").read_text()
    assert ibfabric("check", "alpha", "--from", "-", stdin=text).stdout.startswith("OK: 1 node")
    lines = [line for line in text.split("\n")
             if 'aa0010"[2]' not in line and not (line.startswith("[2](") and "aa0010)" in line)]
    ibfabric("check", "alpha", "--from", "-", stdin="\n".join(lines), status=1)


def outcome(fabric, arguments):
    """Whatever the status."""
    try:
        result = fabric.run(*arguments)
    except AssertionError as error:
        return "failed", str(error).split("\nassert")[0]
    return result.stdout, result.stderr


def both_ways(fabric, *arguments):
    """How many ports the module sent of the part."""
    (fabric.directory / "sent").write_text("")
    fabric.sends_some_ports = False
    whole = outcome(fabric, arguments)
    fabric.sends_some_ports = True
    assert outcome(fabric, arguments) == whole and "Sanitizer" not in whole[1], arguments
    return (fabric.directory / "sent").stat().st_size


@pytest.mark.parametrize("arguments", [["links", "host1"], ["check", "host1"], ["port", "host1"]])
def test_only_the_ports_near_a_host_are_sent(arguments):
    fabric = railed(leaves=12)
    leaf = len(fabric.topology["leaf0"].ports)
    # Its two leaves, their three adapters each, and the spines' ports that face them.
    assert both_ways(fabric, *arguments) == 2 * (leaf + 3 + 2)


def test_the_part_has_the_planes_of_the_hosts_siblings():
    """With two planes of four, host0 is told from a whole one only by host1's other chips."""
    topology = Topology(speed="XDR", width="1X")
    chips = [topology.switch(f"chip{i}", 8) for i in range(4)]
    for name, planes in ("host0", 2), ("host1", 4):
        host = topology.ca(name, 4)
        for number in range(1, planes + 1):
            host[number].guid = host.guid
            topology.link(chips[number - 1], host[number])
    fabric = Recorded(topology)
    assert both_ways(fabric, "check", "host0")
    assert "its cable has 2 of 4 planes" in fabric.run("check", "host0", status=1).stdout


def upset(fabric, chance):
    alive = [node for node in fabric.topology if node not in fabric._dead]
    node = chance.choice([node for node in alive if not node.is_switch])
    port, name = node.cabled()[0], node.name
    if port.peer.node in fabric._dead:
        return
    host = [n.name for n in alive if n.name.split()[0] == name.split()[0]]
    switch = port.peer.node
    chance.choice([
        lambda: fabric.kill(name), lambda: fabric.pull(port), lambda: flap(fabric, port),
        lambda: fabric.set_width(port, "1X"), lambda: fabric.gain(port.peer, SYMBOL_ERROR=500),
        lambda: fabric.link(name, SPEED="SPEED_QDR", SPEED_ENABLED=8, SPEED_SUPPORTED=8),
        lambda: [(fabric.kill(*host), fabric.wait(MINUTE), fabric.revive(*host),
                  fabric.wait(20 * MINUTE)) for _ in range(3)],
        lambda: fabric.nodes[name].update(DESC=b"MT4123 ConnectX6 Mellanox Technologies"),
        lambda: fabric.run("mute", hex(chance.choice([node, switch]).guid), "--for", "9h"),
        lambda: (fabric.kill(name), fabric.run("forget", hex(node.guid))),
        lambda: fabric.kill(*(n.name for n in alive if n.cabled()[0].peer.node is switch
                              and not n.is_switch), switch.name),
        fabric.reload,
    ])()
    fabric.record()
    return node


@pytest.mark.parametrize("seed", range(int(os.environ.get("IB_FABRIC_SEEDS", 2))))
def test_the_part_answers_as_the_whole_does(seed):
    chance, fabric = random.Random(seed), railed(leaves=6, hosts=4)
    hit = {node.name: node for node in (upset(fabric, chance) for _ in range(12)) if node}
    sent = 0
    for node in chance.sample(list(hit.values()), 4):
        host, far = node.name.split()[0], node.cabled()[0].peer
        for arguments in (["check", host, "--json"], ["port", hex(node.guid), "--json"],
                          ["links", far.node.name], ["links", "--flapping", node.name],
                          ["port", f"{far.node.name}:{far.number}"]):
            sent += both_ways(fabric, *arguments)
    assert sent
