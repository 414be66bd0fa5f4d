# SPDX-License-Identifier: GPL-2.0
"""`topology --slurm`, as Slurm's own controller reads it."""

import random
import re
from contextlib import closing

import pytest
from bench import REAL_FABRICS, fat_tree, fat_tree3, star
from bench.designs import add_hosts, dragonfly, swap, torus, unplug, with_rails
from integration.slurm import Slurm
from sanitized import as_json, dump, ibfabric
from tool.recorded import Recorded
from tool.replay import Replay


def expand(hostlist):
    names = []
    for stem, ranges in re.findall(r"(?=[^,])([^,\[]*)(?:\[(.*?)\])?", hostlist):
        for first, last in re.findall(r"(\d+)-?(\d*)", ranges):
            names += [f"{stem}{n:0{len(first)}}" for n in range(int(first), int(last or first) + 1)]
        names += [] if ranges else [stem]
    return names


def slurm_tree(directory, conf, hosts, warnings=0):
    """By switch: its level, and the hosts below it."""
    (directory / "topology.conf").write_text(conf)
    with closing(Slurm(directory, hosts, "TopologyPlugin=topology/tree")) as slurm:
        shown, log = slurm.run("scontrol", "show", "topology"), slurm.log()
    assert len(re.findall(r"(?i)(error|warning|fatal).*(topology|switch)", log)) == warnings, log
    return {name: (int(level), set(expand(nodes))) for name, level, nodes in re.findall(
        r"^SwitchName=(\S+) Level=(\d+) LinkSpeed=\d+ Nodes=(\S+)", shown.stdout, re.M)}


def conf_of(topology):
    return Replay(topology).run("topology", "--slurm").stdout


def lines(conf):
    return conf.splitlines()[1:]


def hosts(first, count):
    return {f"host{n}" for n in range(first, first + count)}


def test_slurm_shows_the_groups_of_the_dgx_fabric(tmp_path, real_fabric):
    groups = {}
    for node in real_fabric("dgx-ndr.topo").of_kind("ca"):
        host = node.description.decode().split()[0]
        if "Mellanox" not in node.description.decode() and host not in ("localhost", "ubuntu"):
            leaf = re.search(r";(.*-)\d+(-\d+):", node.cabled()[0].peer.node.description.decode())
            groups.setdefault(f"{leaf[1]}01{leaf[2]}", set()).add(host)
    everyone = set().union(*groups.values())
    result = ibfabric("topology", "--slurm", "--from", REAL_FABRICS / "dgx-ndr.topo")
    assert slurm_tree(tmp_path, result.stdout, everyone) == {
        "top": (1, everyone), **{name: (0, group) for name, group in groups.items()}}
    assert "69 HCAs" in result.stderr and "localhost, ubuntu" in result.stderr


@pytest.mark.parametrize("name", ["avakas-qdr.topo", "sx6036-fdr10.topo", "lab-self-links.topo",
                                  "two-hosts.topo"])
def test_slurm_shows_the_switches_of_real_fabrics(tmp_path, real_fabric, name):
    expected = [{p.peer.node.description.decode().split()[0] for p in switch.cabled()
                 if not p.peer.node.is_switch} for switch in real_fabric(name).of_kind("switch")]
    conf = ibfabric("topology", "--slurm", "--from", REAL_FABRICS / name).stdout
    tree = slurm_tree(tmp_path, conf, set().union(*expected))
    assert sorted(sorted(group) for level, group in tree.values() if not level) == sorted(
        sorted(group) for group in expected if group)


def test_slurm_shows_three_levels_whatever_is_crossed(tmp_path):
    tree = with_rails(fat_tree3(3, 16), 4)
    conf = conf_of(tree)
    assert slurm_tree(tmp_path, conf, hosts(0, 48)) == {
        "top": (2, hosts(0, 48)), **{f"spine{8 * i}": (1, hosts(16 * i, 16)) for i in range(3)},
        **{f"leaf{4 * i}": (0, hosts(8 * i, 8)) for i in range(6)}}
    swap(tree["leaf0"][1], tree["leaf9"][2])
    swap(tree["leaf1"][9], tree["leaf17"][10])
    unplug(tree, "host20 mlx5_0")
    assert conf_of(tree) == conf


def test_slurm_only_warns_of_hosts_that_are_not_its_nodes(tmp_path):
    shown = slurm_tree(tmp_path, conf_of(fat_tree(3, 2, 4)), hosts(0, 6), warnings=1)
    assert shown["top"] == (1, hosts(0, 6))


def test_slurm_reads_any_names(tmp_path):
    rng = random.Random(1)
    names = {"gpu", "gpu0", "r1n2x", "n1000000001", "n1000000002", "n999999998", "n999999999", "7",
             "8", *(f"{rng.choice(['n', 'n-', 'r1n'])}{rng.randrange(120):0{rng.randint(1, 3)}}"
                    for _ in range(600))}
    switches = ["top", "a b", "a=b", "a=B", "x Nodes=evil # \\", "[1-9],", "\xe9", "ib7--hosts",
                "MF0;core:CS7500/L01/U1", "MF0;core:CS7500/L02/U1", "Quantum Mellanox Technologies",
                "L" * 64]
    tree, groups = fat_tree(len(switches), 2, 0, radix=64), [set() for _ in switches]
    for i, name in enumerate(sorted(names)):
        leaf = i * len(switches) // len(names)
        tree[f"leaf{leaf}"].description = switches[leaf].encode()
        tree.link(f"leaf{leaf}", tree.ca(name, description=f"{name}.example.org HCA-1"))
        groups[leaf].add(name)
    for bad in "a,b", "x[1-9]", "y#", "z\\", "localhost":
        tree.link("leaf0", tree.ca(bad))
    shown = slurm_tree(tmp_path, conf_of(tree), names)
    assert shown.pop("top") == (1, names)
    assert sorted(sorted(group) for _, group in shown.values()) == sorted(map(sorted, groups))
    assert all(re.fullmatch(r"[\w-]{1,66}", name, re.A) for name in shown)
    assert {"core_L01_U1", "core_L02_U1"} < set(shown)


def test_numbers_are_compressed_with_their_padding():
    tree = star(0, 20)
    for name in "n8 n9 n10 n12 m08 m09 m10 m099 m100 k9 k010 solo1 login".split():
        tree.link("switch0", tree.ca(name))
    assert lines(conf_of(tree)) == [
        "SwitchName=switch0 Nodes=k[9,010],login,m[08-10,099-100],n[8-10,12],solo1"]


def test_hosts_and_switches_that_are_down_keep_their_place():
    tree = with_rails(fat_tree(8, 2, 4), 2)
    replay = Replay(tree)
    for name in "leaf0", "spine0", "host5 mlx5_0", "host5 mlx5_1":
        replay.nodes[name]["REACHABLE"] = None
        for port in tree[name].cabled():
            replay.link(port, STATE="PORT_DOWN")
    assert lines(replay.run("topology", "--slurm").stdout) == [
        *(f"SwitchName=leaf{2 * i} Nodes=host[{4 * i}-{4 * i + 3}]" for i in range(4)),
        "SwitchName=top Switches=leaf[0,2,4,6]"]


def test_they_keep_it_across_a_reload_until_they_are_forgotten():
    live = Recorded(with_rails(fat_tree(4, 2, 4), 2))
    live.record()
    conf = live.run("topology", "--slurm").stdout
    live.kill("host0 mlx5_0", "host0 mlx5_1", "host5 mlx5_0")
    live.reload()
    assert live.run("topology", "--slurm").stdout == conf
    live.run("forget", "host0")
    assert live.run("topology", "--slurm").stdout == conf.replace("[0-3]", "[1-3]") != conf


def test_a_replaced_switch_keeps_its_name():
    tree = fat_tree()
    conf = conf_of(tree)
    tree.switch("old", 6, description="leaf0")
    replay = Replay(tree)
    replay.lose("old")
    assert replay.run("topology", "--slurm").stdout == conf


def test_a_server_on_two_leaves_does_not_join_them():
    tree = fat_tree(2, 2, 4)
    for leaf in 0, 1:
        tree.link(f"leaf{leaf}", tree.ca(f"nfs-{leaf}", description=f"nfs mlx5_{leaf}"))
    first, second, _ = lines(conf_of(tree))
    assert "host[0-3]" in first and "host[4-7]" in second and (first + second).count("nfs") == 1


def test_fabrics_that_are_no_trees_get_one_top():
    ring = torus(4)
    for switch in list(ring):
        add_hosts(ring, switch, 2)
    assert lines(conf_of(ring))[4:] == ["SwitchName=top Switches=switch[0-3]"]
    assert lines(conf_of(dragonfly(2, 3, plus=True)))[6:] == [
        "SwitchName=top0-0 Switches=leaf0-[0-2]", "SwitchName=top1-0 Switches=leaf1-[0-2]",
        "SwitchName=top Switches=top0-0,top1-0"]


def test_json_and_a_name_map(tmp_path):
    tree = fat_tree()
    for host in "host0", "host1":
        tree[host].description = b"MT4123 ConnectX6 Mellanox Technologies"
    tree["host3"].description = b"localhost mlx5_0"
    (tmp_path / "map").write_text(f'{tree["host0"].guid:#x} "gpu7"\n{tree["leaf0"].guid:#x} "r 1"')
    answer = as_json("topology", "--slurm", "--from", dump(tree, tmp_path / "f"),
                     "--node-name-map", tmp_path / "map")
    assert [(s["name"], s["level"], s["members"], s["hostlist"]) for s in answer["switches"]] == [
        ("leaf1", 0, ["host2"], "host2"), ("r_1", 0, ["gpu7"], "gpu7"),
        ("top", 1, ["leaf1", "r_1"], "leaf1,r_1")]
    assert (answer["left_out"], answer["unnamed_hcas"]) == (["localhost"], 1)


def test_no_names_give_no_file(real_fabric):
    real_fabric("voltaire-lmc.topo")
    result = ibfabric("topology", "--slurm", "--from", REAL_FABRICS / "voltaire-lmc.topo", status=1)
    assert "--node-name-map" in result.stderr and not result.stdout
