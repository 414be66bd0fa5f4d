# SPDX-License-Identifier: GPL-2.0
"""`diff` and `check --expect`, between two files."""

import pytest
from bench import fat_tree
from sanitized import SMALL, as_json, dump, ibfabric


def unplug(topology, *refs):
    for ref in refs:
        port = topology.port(ref)
        port.peer.peer, port.peer = None, None


def remove(topology, name):
    unplug(topology, *topology[name].cabled())
    del topology.nodes[name]


@pytest.fixture
def tree():
    return fat_tree(leaves=3, radix=8)


@pytest.fixture
def changes(tmp_path, tree):
    dump(tree, tmp_path / "before")

    def since():
        found = as_json("diff", tmp_path / "before", dump(tree, tmp_path / "after"), status=1)
        return [(change["change"], change["text"]) for change in found["changes"]]

    return since


def test_lids_descriptions_and_order_are_no_difference(tmp_path, tree):
    dump(tree, tmp_path / "before")
    tree.nodes = dict(reversed(tree.nodes.items()))
    tree["host1"].description = b"renamed"
    assert ibfabric("diff", tmp_path / "before", dump(tree, tmp_path / "after")).stdout == ""


def test_a_speed_that_an_old_ibnetdiscover_did_not_know_is_no_difference(tmp_path):
    (tmp_path / "old").write_text(SMALL.replace("4xEDR", "4x???"))
    assert ibfabric("diff", tmp_path / "old", "-", stdin=SMALL).stdout == ""


def test_a_missing_spine_is_one_change(tree, changes):
    guid = tree["spine1"].guid
    remove(tree, "spine1")
    assert changes() == [("node_missing", f"missing switch spine1 ({guid:#018x}) with 3 links")]


def test_hosts_that_went_and_came_are_shown_with_their_ports(tree, changes):
    old, new = tree["host3"].guid, tree.ca("new").guid
    remove(tree, "host3")
    tree.link("leaf0:7", "new")
    assert changes() == [("node_missing", f"missing ca host3 mlx5_0 ({old:#018x}) on leaf1:2"),
                         ("node_new", f"new ca new mlx5_0 ({new:#018x}) on leaf0:7")]


def test_swapped_host_cables_are_two_moves(tree, changes):
    unplug(tree, "leaf0:2", "leaf1:1")
    tree.link("leaf0:2", "host2")
    tree.link("leaf1:1", "host1", width="1X")
    assert changes() == [
        ("link_moved", "moved host1 mlx5_0:1 from leaf0:2 to leaf1:1; was 4X EDR, now 1X EDR"),
        ("link_moved", "moved host2 mlx5_0:1 from leaf1:1 to leaf0:2")]


def test_a_cable_between_switches_in_another_port(tree, changes):
    unplug(tree, "leaf2:3")
    tree.link("leaf2:8", "spine0:3")
    assert changes() == [("link_missing", "missing link spine0:3 <-> leaf2:3"),
                         ("link_new", "new link spine0:3 <-> leaf2:8")]


def test_a_rate_counts_even_if_only_one_end_shows_it(tree, changes):
    tree.port("host0").speed = "FDR"
    assert changes() == [("link_rate", "rate of leaf0:1 <-> host0 mlx5_0:1 was 4X EDR, now 4X FDR")]


def test_a_replaced_switch_is_one_change_and_its_miscabling_shows(tree, changes):
    tree["leaf1"].guid = 0xabc
    assert [kind for kind, _ in changes()] == ["node_replaced"]
    unplug(tree, "leaf1:4")
    assert changes()[1:] == [("link_missing", "missing link spine1:2 <-> leaf1:4")]


def test_check_is_critical_only_for_a_missing_switch(tmp_path, tree):
    check = ["check", "--expect", dump(tree, tmp_path / "good"), "--from"]
    assert ibfabric(*check, tmp_path / "good").stdout == "OK: 5 switches, 6 CAs and 12 links\n"
    remove(tree, "host5")
    assert "host5" in ibfabric(*check, dump(tree, tmp_path / "now"), status=1).stdout
    ibfabric(*check, tmp_path / "now", "--ignore", "stale,unexpected")
    remove(tree, "spine0")
    [finding] = as_json(*check, dump(tree, tmp_path / "now"), status=2)["findings"]
    assert [item["node"]["name"] for item in finding["items"]] == ["spine0", "host5 mlx5_0"]


def test_check_finds_lids_that_overlap_through_lmc(tmp_path, tree):
    tree.port("host0").lid, tree.port("host0").lmc, tree.port("host4").lid = 8, 2, 11
    [finding] = as_json("check", "--from", dump(tree, tmp_path / "f"), status=2)["findings"]
    assert finding["items"][0]["text"] == "LID 11: host0 mlx5_0:1 and host4 mlx5_0:1"
    tree.port("host4").lid = 12
    ibfabric("check", "--from", dump(tree, tmp_path / "f"))
