# SPDX-License-Identifier: GPL-2.0
"""`check --design`: real fabrics, single mistakes, and oddities that are no mistakes."""

import itertools
import re
from collections import Counter

import pytest
from bench import REAL_FABRICS, Topology, fat_tree, fat_tree3
from bench.designs import add_hosts, swap, unplug, with_rails
from sanitized import as_json, dump, ibfabric
from tool.plans import QUANTUM2
from tool.recorded import Recorded
from tool.replay import Replay

# What is not the design's to judge.
OTHERS = ("--ignore", "link_slow,node_silent,link_down,node_lost,switch_lost,ports_unread")


def faults(answer):
    found = {}
    for finding in answer["findings"]:
        if finding["severity"] != "note":
            found.setdefault(finding["kind"], []).extend(item["text"] for item in finding["items"])
    return found


def judge(topology, status=1):
    answer = Replay(topology).ask("check", "--design", status=status)
    assert "design" in {finding["kind"] for finding in answer["findings"]}
    return faults(answer)


def rails(count=4, groups=3):
    """Hosts are on ports 1 to 8 of a leaf, and spineN on ports 9 + 2N and 10 + 2N."""
    return with_rails(fat_tree(count * groups, 4, 8, 2, radix=36), count)


def short(node):
    return re.sub(r"MF0;(\w+-P1-)?|:\w+/U1", "", node["name"])


@pytest.fixture
def real(real_fabric):
    def ask(name, status):
        real_fabric(name)
        return as_json("check", "--design", *OTHERS, "--from", REAL_FABRICS / name, status=status)

    return ask


def test_the_dgx_fabric(real, real_fabric):
    answer = real("dgx-ndr.topo", 1)
    crossed, missing, uneven, factory, default, design, load = answer["findings"]
    assert crossed["kind"] == "rail_crossed"
    assert [(i["node"]["name"], short(i["peer"]), i["peer"]["port"]) for i in crossed["items"]] == [
        ("b08-p1-dgx-08-c01 HCA-5", "IBLEAF-04-08", 1),
        ("b08-p1-dgx-08-c01 HCA-6", "IBLEAF-03-08", 1)]
    assert (missing["kind"], len(missing["items"])) == ("hcas_missing", 11)
    assert "11 hosts with 3 of the usual 4 HCAs: no leaf of rail 3" in missing["text"]
    assert design["items"][0]["text"] == "109 hosts have the usual 4 HCAs"
    assert uneven["kind"] == "uplinks_uneven"
    counts = {short(i["node"]): int(re.search(r"has (\d+), where 19 of 31 have 18", i["text"])[1])
              for i in uneven["items"]}
    assert Counter(counts.values()) == {16: 7, 17: 2, 15: 2, 14: 1} and counts["IBLEAF-01-02"] == 14
    assert (factory["kind"], len(factory["items"])) == ("unnamed", 69)
    assert [item["text"].split(",")[0] for item in default["items"]] == ["localhost", "ubuntu"]
    assert len(load["items"]) == 31

    # The installer's names have the tier and the rail in them. All links have one rate.
    model = real_fabric("dgx-ndr.topo")
    assert len(answer["switches"]) == 40
    for switch in answer["switches"]:
        leaf = re.fullmatch(r"IBLEAF-0(\d)-(\d+)", short(switch))
        assert (switch["tier"], switch["rail"]) == ((1, int(leaf[1])) if leaf else (2, None))
        if leaf:
            up = Counter(p.peer.node.is_switch for p in model.node(switch["name"]).cabled()
                         if b"Aggregation" not in p.peer.node.description)
            assert switch["oversubscription"] == pytest.approx(up[False] / up[True], abs=1e-3)
            assert short(switch["leaf_group"]) == f"IBLEAF-01-{leaf[2]}"


def test_the_dgx_fabric_under_other_names(real_fabric):
    model, hosts = real_fabric("dgx-ndr.topo"), {}
    for node in model:
        host, _, adapter = node.description.partition(b" ")
        if node.is_switch:
            node.description = b"Quantum-2 Mellanox Technologies"
        elif b"Mellanox" not in node.description:
            node.description = b"n%d %s" % (hosts.setdefault(host, len(hosts) * 37 % 127), adapter)
    assert {kind: len(items) for kind, items in judge(model).items()} == {
        "rail_crossed": 2, "hcas_missing": 11, "uplinks_uneven": 12, "unnamed": 69}


def test_the_other_real_trees(real):
    assert not faults(real("avakas-qdr.topo", 0))
    found = faults(real("sx6036-fdr10.topo", 1))
    assert [text.split(" <-> ")[1] for text in found.pop("host_on_spine")] == [
        "tank1 mlx4_0:2", "tank2 mlx4_0:2", "tank1 mlx4_0:1"]
    assert found == {"uplinks_uneven": ["MF0;ib1:SX6036/U1 has 7, where 5 of 6 have 8: "
                                        "it lacks 1 to MF0;ib8:SX6036/U1 (port 25)"]}


@pytest.mark.parametrize("name", ["lab-self-links.topo", "voltaire-lmc.topo", "two-hosts.topo"])
def test_real_labs_have_no_pattern(real, name):
    answer = real(name, 0)
    assert [finding["kind"] for finding in answer["findings"]] == ["no_pattern"]
    assert not answer["switches"]


@pytest.mark.parametrize("a, b, expected", [
    ("leaf0:3", "leaf2:3", {"rail_crossed": [
        "host2 mlx5_0 is on leaf2:3: swap that end with leaf0:3",
        "host2 mlx5_2 is on leaf0:3: swap that end with leaf2:3"]}),
    ("leaf1:1", "leaf5:2", {"rail_crossed": [
        "host0 mlx5_1 is on leaf5:2: swap that end with leaf1:1",
        "host9 mlx5_1 is on leaf1:1: swap that end with leaf5:2"]}),
    ("spine0:2", "spine1:3", {"uplink_crossed": [
        "leaf0:10 is on spine1:3: swap that end with spine0:2",
        "leaf1:11 is on spine0:2: swap that end with spine1:3"]}),
    ("spine0:1", "leaf1:11", {"cable_in_tier": [
        "leaf0:9 <-> leaf1:11, both in tier 1", "spine0:1 <-> spine1:3, both in tier 2"]}),
    ("leaf0:1", "spine0:1", {
        "cable_to_self": ["leaf0:1 <-> leaf0:9"],
        "host_on_spine": ["host0 mlx5_0 is on spine0:1: move that end to leaf0"]}),
])
def test_a_swap_is_told_with_its_ports(a, b, expected):
    tree = rails()
    swap(tree.port(a), tree.port(b))
    assert judge(tree) == expected


def test_a_cable_in_a_free_port_of_the_wrong_switch():
    tree = rails()
    for end, to in ("host3 mlx5_1", "leaf2:30"), ("leaf4:9", "spine3:36"):
        unplug(tree, end)
        tree.link(end, to)
    assert judge(tree) == {
        "rail_crossed": ["host3 mlx5_1 is on leaf2:30: move that end to leaf1"],
        "uplink_crossed": ["leaf4:9 is on spine3:36: move that end to spine0"]}


def test_missing_cables():
    tree = rails()
    for end in "leaf1:11", "leaf1:12", "leaf1:15", "host9 mlx5_2", "host20 mlx5_0", "host20 mlx5_3":
        unplug(tree, end)
    assert judge(tree) == {
        "uplinks_uneven": ["leaf1 has 5, where 11 of 12 have 8: "
                           "it lacks 2 to spine1 (port 11, 12), 1 to spine3 (port 15)"],
        "hcas_missing": ["host9 has 3 of 4, and lacks mlx5_2 on leaf6",
                         "host20 has 2 of 4, and lacks mlx5_0 on leaf8, mlx5_3 on leaf11"]}


def test_a_host_on_a_core_leaves_it_a_core():
    tree = fat_tree3(4, 8)
    unplug(tree, "core0:1")
    tree.link("core0:1", tree.ca("manager"))
    assert judge(tree) == {
        "host_on_spine": ["core0:1 <-> manager mlx5_0:1"],
        "uplinks_uneven": ["spine0 has 3, where 3 of 4 have 4: it lacks 1 to core0 (port 5)"]}


def server(tree, name, *leaves):
    for number, leaf in enumerate(leaves):
        tree.link(leaf, tree.ca(f"{name} mlx5_{number}", description=f"{name} mlx5_{number}"))


def own_leaves(tree, spines):
    for leaf in "service0", "service1":
        tree.switch(leaf, 36)
        for spine in spines:
            tree.link(leaf, spine)
    for name in "ufm1", "ufm2", "nfs1":
        server(tree, name, "service0", "service1")


def hung_on(tree, hosts, *leaves):
    tree.switch("small", 36)
    add_hosts(tree, "small", hosts, "login")
    for leaf in leaves:
        tree.link("small", leaf)


def half_the_uplinks(tree):
    for port in 9, 11, 13, 15:
        unplug(tree, f"leaf3:{port}")


def overflow(tree):
    unplug(tree, "host7 mlx5_1")
    tree.link("host7 mlx5_1", "leaf5:30")
    server(tree, "login1", "leaf1")


def paired_leaves(tree):
    for leaf in range(0, 12, 2):
        tree.link(f"leaf{leaf}", f"leaf{leaf + 1}")


def cpu_leaves(tree):
    for number in range(2):
        add_hosts(tree, tree.switch(f"cpuleaf{number}", 36), 20, "cpu")
        for spine in range(2):
            tree.link(f"cpuleaf{number}", f"spine{2 * number + spine}")


def same_descriptions(tree):
    for node in tree.of_kind("ca"):
        node.description = node.description.split()[0]


@pytest.mark.parametrize("oddity", [
    lambda tree: None,
    lambda tree: server(tree, "ufm1", "leaf2", "leaf3"),
    lambda tree: server(tree, "ufm1", "leaf0", "leaf1"),
    lambda tree: server(tree, "host99", "leaf3", "leaf7"),
    lambda tree: own_leaves(tree, ["spine0", "spine1"]),
    lambda tree: own_leaves(tree, ["spine2"] * 4),
    lambda tree: hung_on(tree, 2, "leaf0"),
    lambda tree: hung_on(tree, 2, "leaf0", "leaf1"),
    lambda tree: hung_on(tree, 0, "leaf0"),
    lambda tree: hung_on(tree, 0, "spine0", "spine1", "spine2", "spine3"),
    lambda tree: tree.link("spine0", tree.router("gateway")),
    lambda tree: tree.link("spine0", tree.ca(
        "an", description="Mellanox Technologies Aggregation Node")),
    lambda tree: [add_hosts(tree, f"spine{i}", 2, "storage") for i in range(4)],
    lambda tree: server(tree, "viz1", "leaf0", "leaf1", "leaf2"),
    lambda tree: server(tree, "nfs1", "leaf0", "leaf0", "leaf1", "leaf1"),
    half_the_uplinks, overflow, paired_leaves, same_descriptions, cpu_leaves,
])
def test_what_is_odd_by_design_is_no_fault(oddity):
    tree = rails()
    oddity(tree)
    assert judge(tree, 0) == {}


@pytest.mark.parametrize("leaves", [(0, 0, 0, 0), (0, 0, 1, 1)])
def test_several_adapters_of_a_host_may_share_a_leaf(leaves):
    tree = fat_tree(6, 4, 0, 2, radix=48)
    for host in range(24):
        server(tree, f"gpu{host}", *(f"leaf{host // 8 * 2 + leaf}" for leaf in leaves))
    assert judge(tree, 0) == {}
    swap(tree["gpu1 mlx5_3"][1], tree["gpu9 mlx5_0"][1])
    assert [text.split(" is")[0] for text in judge(tree)["rail_crossed"]] == [
        "gpu1 mlx5_3", "gpu9 mlx5_0"]


def test_servers_among_hosts_of_two_rails_may_be_on_any_leaves():
    tree = rails(2)
    server(tree, "ufm1", "leaf0", "leaf3")
    server(tree, "ufm2", "leaf2", "leaf1")
    assert judge(tree, 0) == {}


def test_a_rack_with_two_rails_crossed():
    tree = rails()
    for port in 1, 2, 3:
        swap(tree["leaf1"][port], tree["leaf2"][port])
    assert [text.split(" is")[0] for text in judge(tree)["rail_crossed"]] == [
        f"host{host} mlx5_{rail}" for host in range(3) for rail in (1, 2)]


def test_hosts_that_fill_one_leaf_after_another():
    tree = fat_tree(8, 4, 0, 2, radix=36)
    for host in range(30):
        server(tree, f"gpu{host}", *(f"leaf{(4 * host + port) // 15}" for port in range(4)))
    assert judge(tree, 0) == {}


def test_a_leaf_where_hosts_with_one_adapter_end_and_those_with_two_begin():
    tree = fat_tree(4, 2, 0, 2, radix=36)
    for host in range(32):
        server(tree, f"node{host}", *[f"leaf{host // 8}"] * (1 + (host > 16)))
    assert judge(tree, 0) == {}


@pytest.mark.parametrize("in_chassis", [True, False])
def test_any_board_of_a_director_will_do(in_chassis):
    tree = fat_tree(8, 4, 4, 2, radix=36)
    for board in range(4) if in_chassis else ():
        tree[f"spine{board}"].description = b"MF0;core:CS7500/L%02d/U1" % (board + 1)
    swap(tree["spine0"][1], tree["spine1"][3])
    assert list(judge(tree, int(not in_chassis))) == ["uplink_crossed"] * (not in_chassis)


def test_ports_are_given_with_their_labels():
    tree = rails()
    for switch in tree.of_kind("switch"):
        switch.device_id = QUANTUM2
    swap(tree["leaf0"][3], tree["leaf1"][4])
    unplug(tree, "leaf2:11")
    found = judge(tree)
    assert found["rail_crossed"][0] == ("host2 mlx5_0 is on leaf1:4 (panel 2/2): "
                                        "swap that end with leaf0:3 (panel 2/1)")
    assert found["uplinks_uneven"][0].endswith("1 to spine1 (port 11; panel 6/1)")
    tree.link("leaf5:19", "spine0:36")
    assert "port 19 (panel 10/1) to spine0:36 (panel 18/2)" in judge(tree)["uplinks_uneven"][1]


def test_muted_hosts_are_left_out():
    tree = rails()
    for port in list(tree["leaf2"].cabled()):
        unplug(tree, port)
    for name in "leaf2", *(f"host{host} mlx5_2" for host in range(8)):
        del tree.nodes[name]
    live = Recorded(tree)
    live.record()
    live.run("mute", "host[0-5]", "--for", "1h")
    assert faults(live.ask("check", "--design", status=1)) == {
        "hcas_missing": ["host6 lacks mlx5_2", "host7 lacks mlx5_2"]}


def test_two_leaves_in_any_order_are_no_rails():
    tree = rails(2, 4)
    for host in range(0, 32, 3):
        swap(tree[f"host{host} mlx5_0"][1], tree[f"host{host} mlx5_1"][1])
    answer = Replay(tree).ask("check", "--design")
    assert "no clear pattern" in answer["findings"][0]["items"][0]["text"]
    assert {switch["rail"] for switch in answer["switches"]} == {None}


def test_uplinks_that_do_not_divide_evenly():
    tree = Topology()
    spines = [tree.switch(f"spine{i}", 36) for i in range(6)]
    for leaf in range(12):
        add_hosts(tree, tree.switch(f"leaf{leaf}", 36), 8)
        for uplink in range(8):
            tree.link(f"leaf{leaf}", spines[(leaf * 8 + uplink) % 6])
    assert judge(tree, 0) == {}
    unplug(tree, "leaf5:9")
    assert judge(tree) == {"uplinks_uneven": ["leaf5 has 7, where 11 of 12 have 8"]}


def test_adapters_with_no_name_are_not_missing():
    tree = rails()
    for name in "host9 mlx5_2", *(f"host{host} mlx5_1" for host in range(8)):
        tree[name].description = b"MT4129 ConnectX7   Mellanox Technologies"
    assert {kind: len(items) for kind, items in judge(tree).items()} == {"unnamed": 9}


def test_hosts_of_one_default_name_are_not_one_crossed_host():
    tree = rails()
    for host in 1, 12, 13:
        for rail in range(4):
            tree[f"host{host} mlx5_{rail}"].description = b"localhost.localdomain mlx5_%d" % rail
    assert judge(tree) == {"unnamed": ["localhost, with 12 cables; mlx5_0 is on leaf0:2"]}


def test_a_site_with_no_names_gets_a_note():
    tree = fat_tree(4, 2, 4, 2)
    for node in tree.of_kind("ca"):
        node.description = b"MT4123 ConnectX6 Mellanox Technologies"
    assert judge(tree, 0) == {}


def test_what_is_down_is_neither_missing_nor_wrong():
    tree = rails()
    tree.link("leaf0:30", "leaf1:30")
    replay = Replay(tree)
    for end in "leaf0:30", "leaf2:9", "leaf3:1":
        replay.link(end, STATE="PORT_DOWN")
    replay.nodes["host0 mlx5_3"]["REACHABLE"] = None
    assert set(faults(replay.ask("check", "--design", status=1))) == {"link_down", "node_lost"}


def test_what_may_be_out_of_sight_is_not_missing():
    tree = rails()
    unplug(tree, "leaf1:11")
    unplug(tree, "host9 mlx5_2")
    swap(tree["leaf0"][1], tree["leaf1"][1])
    replay = Replay(tree)
    replay.fabric["STATUS"] = "STATUS_PARTIAL"
    assert set(faults(replay.ask("check", "--design", status=1))) == {"rail_crossed"}


def test_the_text_of_a_dump(tmp_path):
    tree = fat_tree(4, 2, 12, 2)
    tree["leaf2"][13].width = tree["leaf2"][13].peer.width = "2X"
    unplug(tree, "leaf1:13")
    tree.link("leaf1:13", "spine1")
    text = ibfabric("check", "--design", *OTHERS, "--from", dump(tree, tmp_path / "f"), status=1)
    assert text.stdout.split("\n\n")[1:] == [
        "warning: 1 uplink on the wrong switch [uplink_crossed]\n"
        "    leaf1:13 is on spine1:9: move that end to spine0",
        "note: a tree of 4 + 2 switches, with 48 named hosts [design]",
        "note: leaves are oversubscribed 3.43:1 at most, and 3.00:1 at least [oversubscription]\n"
        "    leaf2: 3.43:1, 1200 Gb/s to hosts and 350 up\n"
        + "".join(f"    leaf{i}: 3.00:1, 1200 Gb/s to hosts and 400 up\n" for i in (0, 1, 3))]


def test_the_planes_of_xdr_are_one_cable():
    tree, planes = Topology(), range(1, 5)
    for box in "spine0", "spine1", *(f"leaf{i}" for i in range(4)):
        for plane in planes:
            tree.switch(f"{box}-{plane}", 16, description=f"MF0;{box}:Q3400_RA/U{plane}")
    for host, rail in itertools.product(range(16), range(2)):
        name = f"gpu{host} mlx5_{rail}"
        adapter = tree.ca(name, 4, description=name)
        for plane in planes:
            adapter[plane].guid = adapter[1].guid
            tree.link(f"leaf{host // 8 * 2 + rail}-{plane}", adapter[plane])
    for leaf, spine, plane in itertools.product(range(4), (0, 0, 1, 1), planes):
        tree.link(f"leaf{leaf}-{plane}", f"spine{spine}-{plane}")
    answer = Replay(tree).ask("check", "--design")
    assert [answer["findings"][0]["text"], answer["findings"][0]["items"][0]["text"]] == [
        "a tree of 16 + 8 switches, with 16 named hosts on 2 rails",
        "16 hosts have the usual 2 HCAs"]
    assert Replay(tree).run("topology", "--slurm").stdout.splitlines()[1:] == [
        "SwitchName=leaf0 Nodes=gpu[0-7]", "SwitchName=leaf2 Nodes=gpu[8-15]",
        "SwitchName=top Switches=leaf[0,2]"]

    for plane in planes:
        swap(tree[f"leaf0-{plane}"][3], tree[f"leaf1-{plane}"][3])
    assert [text.split(":")[0] for text in judge(tree)["rail_crossed"]] == [
        "gpu2 mlx5_0", "gpu2 mlx5_1"]
