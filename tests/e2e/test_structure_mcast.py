# SPDX-License-Identifier: GPL-2.0
"""`mcast`, on groups that were really joined through OpenSM."""

import subprocess

import pytest

from bench import fat_tree, wire
from bench.tables import ask, flip_branch, join, multicast_tables, patch_switch_info

pytestmark = pytest.mark.kernels("6.12")


def mask_bits(switch):
    """The switch GUIDs and ports that a tree stands for."""
    for child in switch["children"]:
        yield int(switch["node"]["guid"], 16), child["parent_port"]
        if child["kind"] == "switch":
            yield int(child["node"]["guid"], 16), child["port"]
            yield from mask_bits(child)


def test_trees_agree_with_dump_fts(bench):
    topology = fat_tree(3, 2, radix=32)
    topology["leaf1"].enhanced_port0 = True
    for number in 15, 16, 32:
        topology.link(f"leaf2:{number}", topology.ca(f"high{number}"))
    subnet = bench.start(topology)
    bench.load_idle(sysfs_detail="nodes")
    assert ask(bench, "mcast")["groups"] == []

    wide = join(subnet, 1, "leaf1", "host1", "host2", "high15", "high16", "high32")
    for group in range(2, 35):
        local = join(subnet, group, "host0", "host1", settle=group == 34)
    expected = multicast_tables(subnet)
    assert local >= 0xc020

    groups = {group["mlid"]: group for group in ask(bench, "mcast")["groups"]}
    assert groups.keys() == expected.keys()
    assert (groups[wide]["switches"], groups[wide]["members"]) == (4, 6)
    assert groups[wide]["root"]["name"].startswith("spine")
    blocks = bench.mads.record(mgmt_class=wire.SMP_DR, attribute=wire.MFT)
    for mlid in wide, local:
        (root,) = ask(bench, "mcast", hex(mlid))["roots"]
        assert set(mask_bits(root)) == expected[mlid]
    assert len(blocks) == 2 * 5 * 3

    guid = topology["leaf2"].guid
    (entry,) = ask(bench, "tables", "--multicast", "leaf2")["multicast"]
    assert {p["port"] for p in entry["ports"]} == {n for at, n in expected[wide] if at == guid}

    text = bench.ibfabric("mcast", f"{wide:X}").stdout
    assert "|  |- [0] the switch itself, member\n" in text and "root is inferred" in text
    assert "   `- [32] high32 mlx5_0:1, member\n" in text
    drawn = subprocess.run(["dot", "-Tplain"], input=bench.ibfabric("mcast", wide, "--dot").stdout,
                           text=True, capture_output=True, check=True, timeout=60).stdout
    assert (drawn.count("\nnode "), drawn.count("\nedge ")) == (10, 9)
    result = bench.ibfabric("mcast", "0xc300", check=False)
    assert result.returncode == 1 and "no switch forwards MLID 0xc300" in result.stderr
    assert not bench.mads.sets


def test_each_fault_of_a_tree(bench):
    topology = fat_tree(2, 1, uplinks=2)
    subnet = bench.start(topology)
    mlid = join(subnet, 1, "host0", "host1", "host3")
    bench.load_idle()
    bits = multicast_tables(subnet)[mlid]
    used, spare = sorted((topology["leaf1"][n] for n in (3, 4)),
                         key=lambda port: (port.node.guid, port.number) not in bits)

    def expect(kind, status, *hooks):
        faults = ask(bench, "mcast", mlid, status=1)["faults"]
        assert {fault["kind"] for fault in faults} == {kind}
        found = ask(bench, "check", "--routing", status=status)["findings"]
        assert [finding["kind"] for finding in found] == [f"mcast_{kind}"]
        for hook in hooks:
            hook.remove()
        return [(fault["at"]["name"], fault["at"]["port"]) for fault in faults]

    def flip(*ports):
        return [flip_branch(bench, port, mlid) for port in ports]

    assert len(expect("loop", 2, *flip(spare, spare.peer))) == 1
    assert len(expect("pieces", 2, *flip(used, used.peer))) == 2
    assert expect("one_way", 1, *flip(used)) == [("leaf1", used.number)]
    assert expect("one_way", 1, *flip(used.peer)) == [("spine0", used.peer.number)]
    assert expect("port_down", 1, *flip("leaf1:6")) == [("leaf1", 6)]
    no_room = patch_switch_info(bench, "leaf1", 4, 0)
    assert expect("no_table", 1, no_room) == [("leaf1", used.number)]

    with flip_branch(bench, used, mlid):
        assert ask(bench, "mcast", status=1)["groups"][0]["faults"] == ["one_way"]
        assert f"Fault: spine0:{used.peer.number} forwards to leaf1:{used.number}, which does " \
            "not forward back" in bench.ibfabric("mcast", mlid, check=False).stdout

    subnet.silence("spine0")
    answer = ask(bench, "mcast", mlid, status=2)
    assert (answer["complete"], answer["faults"], answer["members"]) == (False, [], 3)
    assert [(n["name"], n["reason"]) for n in answer["unread"]] == [("spine0", "silent")]
