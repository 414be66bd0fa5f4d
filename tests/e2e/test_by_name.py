# SPDX-License-Identifier: GPL-2.0
"""fabricN/by-name/: who has which name. The bench fails a test on any kernel warning."""

import random

import pytest

from bench import Topology, chain, star
from bench.host import Failslab

BOTH = pytest.mark.kernels("6.12", pytest.param("debug", marks=pytest.mark.slow))
FACTORY = b"MT4129 ConnectX7   Mellanox Technologies"


def links(bench):
    """Each link and the model's name for its target. The node's own GUID reads as "@"."""
    names = {f"../nodes/{node.guid:016x}": node.name for node in bench.topology}
    found = {}
    for link, target in bench.guest.tree(bench.path("by-name")).items():
        name, at, guid = link.partition("@")
        assert guid == (target[-16:] if at else "")
        found.setdefault(names[target], set()).add(name + at)
    return {node: " ".join(sorted(its)) for node, its in found.items()}


def after_rescan(bench):
    bench.rescan()
    return links(bench)


def describe(bench, **descriptions):
    for name, description in descriptions.items():
        bench.topology[name].description = description
    return after_rescan(bench)


@BOTH
def test_who_keeps_a_name(bench):
    topology = star(3, ports=5)
    topology["switch0"].description = b"MF0;leaf3:MQM9701/U1"
    topology["host1"].description = b"gpu14 mlx5_2"
    topology.ca("new", description="gpu14 mlx5_2")
    subnet = bench.start(topology)
    bench.load_idle()
    rest = {"switch0": "MF0_leaf3:MQM9701_U1 leaf3", "host0": "host0_mlx5_0",
            "host2": "host2_mlx5_0"}

    def state():
        return bench.guest.read(bench.path("by-name/gpu14_mlx5_2/ports/1/state"))

    assert links(bench) == {**rest, "host1": "gpu14_mlx5_2"} and state() == "4: ACTIVE"
    subnet.pull("host1")
    assert after_rescan(bench) == {**rest, "host1": "gpu14_mlx5_2"} and state() == "1: DOWN"
    down = bench.wait_event("link_down")
    assert (down["IB_NODE_NAME"], down["IB_PEER_NAME"]) == ("leaf3", "gpu14_mlx5_2")

    # On another cable, it takes the name but does not retire the old one.
    subnet.plug("switch0:4", "new")
    assert after_rescan(bench) == {**rest, "new": "gpu14_mlx5_2"} and state() == "4: ACTIVE"
    bench.rescan()
    assert bench.node("host1")["reachable"] == "0"
    subnet.plug("host1")
    both = {**rest, "new": "gpu14_mlx5_2", "host1": "gpu14_mlx5_2@"}
    assert after_rescan(bench) == both
    assert describe(bench, new=FACTORY) == both, "a reboot changes no name"

    subnet.pull("host0")
    bench.wait_event("offline")
    assert links(bench) == both
    subnet.plug("host0")
    bench.wait_event("ready")
    assert after_rescan(bench) == both

    subnet.pull("new")
    assert after_rescan(bench) == {**rest, "host1": "gpu14_mlx5_2"}
    bench.events()
    untouched = f"stat -c %i {bench.path('by-name/host0_mlx5_0')}"
    inode = bench.guest.run(untouched).stdout
    assert describe(bench, switch0=b"MF0;leaf4:MQM9701/U1", host1=b"host2 mlx5_0",
                    host2=b"gpu14 mlx5_2") == {
        "switch0": "MF0_leaf4:MQM9701_U1 leaf4", "host0": "host0_mlx5_0", "host1": "host2_mlx5_0",
        "host2": "gpu14_mlx5_2"}
    assert bench.guest.run(untouched).stdout == inode
    renamed = bench.wait_event("node_renamed", IB_NODE_TYPE="switch")
    assert (renamed["IB_OLD_NAME"], renamed["IB_NODE_NAME"]) == ("leaf3", "leaf4")

    subnet.pull("host2")
    bench.set_parameter("retain_s", 0)
    bench.rescan()
    assert set(after_rescan(bench)) == {"switch0", "host0", "host1"}


@BOTH
def test_a_replaced_adapter_goes_by_itself_once_the_new_one_has_its_name(bench):
    topology = star(2)
    topology.ca("new", description=FACTORY)
    subnet = bench.start(topology)
    bench.load_idle(sysfs_detail="nodes")
    socket = topology.port("host1").peer
    subnet.pull("host1")
    bench.rescan()
    bench.ibfabric("record")
    bench.ibfabric("mute", "host1", "--for", "1h")
    subnet.plug(socket, "new")
    bench.rescan()
    assert after_rescan(bench)["host1"] == "host1_mlx5_0"

    assert describe(bench, new=b"host1 mlx5_0")["new"] == "host1_mlx5_0"
    bench.rescan()
    assert not bench.guest.exists(bench.node_path("host1"))
    # The history has missed all of that, and still hands the mute on.
    bench.ibfabric("record")
    bench.ibfabric("mute", "--test", f"{topology['new'].guid:#x}")
    assert f"{topology['host1'].guid:016x}" not in bench.ibfabric("metrics").stdout


@BOTH
def test_a_switch_keeps_its_rank_when_its_short_name_becomes_the_whole(bench):
    topology = chain(2)
    topology["switch0"].description = whole = b"MF0;leaf3:X/U1"
    bench.start(topology)
    bench.load_idle(sysfs_detail="nodes")
    describe(bench, switch1=whole)
    short = describe(bench, switch0=b"leaf3", switch1=b"leaf3")
    assert (short["switch0"], short["switch1"]) == ("leaf3", "leaf3@")
    back = describe(bench, switch0=whole)
    assert (back["switch0"], back["switch1"]) == ("MF0_leaf3:X_U1 leaf3", "leaf3@")


@BOTH
def test_any_description(bench):
    topology = Topology()
    switch = topology.switch("switch", 20, description="MF0;core:CS7500/L01/U1")
    first = topology.ca("first", description="a")
    topology.link(switch, first)
    expected = {"switch": "MF0_core:CS7500_L01_U1 core_L01_U1", "first": "a"}
    for kind, description, names in [
            ("ca", b"", "@"), ("ca", b"", "@"), ("ca", b".", "_"), ("ca", b"..", "_."),
            ("ca", b"../../x/", "_._.._x_"), ("ca", b"-rf %s%n\n\xff", "_rf__s_n__"),
            ("ca", b"a", "a@"), ("ca", b"L" * 64, "L" * 64), ("ca", b"L" * 64, "L" * 64 + "@"),
            ("ca", b"a@%016x" % first.guid, f"a_{first.guid:016x}"),
            ("ca", b"MF0;liar:X/U1", "MF0_liar:X_U1"), ("ca", b"uevent", "uevent"),
            ("switch", b"MF0;", "MF0_"), ("switch", b"MF0;:X/U1", "MF0_:X_U1"),
            ("switch", b"MF0;..:X/U2", "MF0_..:X_U2 _._U2"),
            ("switch", b"MF0;a:X/U1", "MF0_a:X_U1 a@"),
            ("switch", b"MF0;" + b"s" * 60, f"MF0_{'s' * 60} {'s' * 60}")]:
        node = topology.add(kind, f"n{len(expected)}", 1, description=description)
        topology.link(switch, node)
        expected[node.name] = names
    bench.start(topology)
    bench.load_idle(sysfs_detail="nodes")
    found = links(bench)
    # Which of two equals is found first is open.
    assert set(found) == set(expected)
    assert sorted(" ".join(found.values()).split()) == sorted(" ".join(expected.values()).split())
    assert all(found[node].replace("@", "") == expected[node].replace("@", "") for node in found)


def check_rules(before, now, names, alive):
    """The ABI page's rules, for one step."""
    for node, name in names.items():
        rivals = [other for other in names if other != node and names[other] == name]
        if node in alive:
            assert now[node] in (name, name + "@")
            assert any(now[other] == name for other in alive)
            assert now[node] == name or before.get(node) != name
        elif not alive.intersection(rivals):
            assert now.get(node) in (before.get(node), name)
        else:
            assert now.get(node) in (None, name + "@")


@pytest.mark.slow
@pytest.mark.kernels("debug")
@pytest.mark.parametrize("fail_every", [0, 3])
def test_random_renames_and_losses_keep_the_rules(bench, fail_every):
    rng, topology = random.Random(1), star(7)
    names = {f"host{i}": "a" for i in range(1, 7)}
    for node in names:
        topology[node].description = b"a"
    subnet = bench.start(topology)
    bench.load_idle(sysfs_detail="nodes")
    alive, before, failslab = set(names), links(bench), Failslab(bench)
    failslab.confine("sysfs_create_link")
    failures = 0
    for _ in range(25):
        with subnet.change():
            for node in rng.sample(sorted(names), 3):
                if node in alive and rng.random() < 0.6:
                    names[node] = rng.choice("abc")
                    topology[node].description = names[node].encode()
                else:
                    (subnet.pull if node in alive else subnet.plug)(node)
                    alive ^= {node}
        if fail_every:
            failslab.start(fail_every)
            try:
                bench.rescan()
            finally:
                failslab.stop()
            failures += failslab.failed
        now = after_rescan(bench)
        # Short of memory, a name may be free for a while, and so pass on twice.
        check_rules(now if fail_every else before, now, names, alive)
        before = now
    assert bool(failures) == bool(fail_every)
