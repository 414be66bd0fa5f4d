# SPDX-License-Identifier: GPL-2.0
"""Several names, Slurm hostlists and globs."""

import os
import random
import subprocess

import pytest
from bench import Topology, fat_tree
from replay import Replay
from sanitized import as_json, dump, ibfabric

HOSTS = [*(f"gpu{i:02}" for i in range(1, 13)), *(f"cpu{i}" for i in range(8, 13)), "cpu008",
         *(f"r{rack}n{slot}" for rack in (1, 2, 10) for slot in (1, 2)), "login1"]
FACTORY = "MT4123 ConnectX6   Mellanox Technologies"


@pytest.fixture(scope="module")
def fabric(tmp_path_factory):
    topology = Topology()
    leaves = [topology.switch(f"leaf{x}", 40, description=f"MF0;leaf-{x}:MQM9701/U1") for x in "ab"]
    for host in HOSTS:
        for rail, leaf in enumerate(leaves):
            domain = ".example.org" * (host == "gpu07")
            topology.link(leaf, topology.ca(f"{host}-{rail}",
                                            description=f"{host}{domain} mlx5_{rail}"))
    topology.link(leaves[0], topology.ca("odd", description="rack 1, shelf [2-1]"))
    return dump(topology, tmp_path_factory.mktemp("sets") / "fabric")


def hosts(fabric, *names):
    nodes = as_json("nodes", *names, "--from", fabric)["nodes"]
    assert len({node["guid"] for node in nodes}) == len(nodes)
    return {node["name"].split()[0].split(".")[0] for node in nodes}


def random_hostlist(seed):
    pick = random.Random(seed)

    def ranges():
        firsts = [pick.randint(0, 12) for _ in range(pick.randint(1, 3))]
        return ",".join(f"{first:0{pick.randint(1, 3)}}" + pick.choice(["", f"-{first + 4}"])
                        for first in firsts)

    return f"gpu[{ranges()}],cpu[{ranges()}],login1,r[{ranges()}]n[{ranges()}]"


@pytest.mark.parametrize("hostlist", [
    "gpu[01-08,12]", "cpu[8-11]", "cpu[008-11]", "gpu0[8-10]", "gpu[0-1][1-2]", "r[1-2,10]n[2]",
    "gpu03,,login1", "gpu01\ngpu02\n", "gpu[01,01]", *map(random_hostlist, range(6))])
def test_a_hostlist_names_what_slurm_does(fabric, tmp_path, hostlist):
    (tmp_path / "slurm.conf").write_text("ClusterName=test\nSlurmctldHost=localhost\n")
    named = subprocess.check_output(["scontrol", "show", "hostnames", hostlist], text=True,
                                    env={**os.environ, "SLURM_CONF": tmp_path / "slurm.conf"},
                                    timeout=60).split()
    assert hosts(fabric, hostlist) == set(named) & set(HOSTS)


@pytest.mark.parametrize("names, found", [
    (["gpu01", "gpu[01-02]", "LOGIN1"], "gpu01 gpu02 login1"),
    (["gpu01, gpu[02, 04 - 05]\r\n"], "gpu01 gpu02 gpu04 gpu05"),
    (["gpu1*"], "gpu10 gpu11 gpu12"), (["CPU?"], "cpu8 cpu9"), (["g*7"], "gpu07"),
    (["r[1-2]n*"], "r1n1 r1n2 r2n1 r2n2"), (["leaf-[!a]"], "MF0;leaf-b:MQM9701/U1"),
    (["r10"], "r10n1 r10n2"), (["rack 1, shelf [2-1]"], "rack"),
])
def test_names_lists_and_globs_add_up(fabric, names, found):
    assert hosts(fabric, *names) == set(found.split())


def test_each_name_keeps_its_own_ports(fabric):
    ports = as_json("port", "leaf-a:[2-3]", "leaf*:7", "gpu[06-07] mlx5_1", "gpu07.example.org:1",
                    "--from", fabric)["ports"]
    assert [(port["name"][:10], port["port"]) for port in ports] == [
        ("MF0;leaf-a", 2), ("MF0;leaf-a", 3), ("MF0;leaf-a", 7), ("MF0;leaf-b", 7),
        ("gpu06 mlx5", 1), ("gpu07.exam", 1), ("gpu07.exam", 1)]


def test_gaps_in_a_hostlist_are_told(fabric):
    assert ibfabric("nodes", "gpu[11-22]", "--from", fabric).stderr == (
        "ibfabric: no node matches gpu13, gpu14, gpu15, gpu16, gpu17, gpu18, gpu19, gpu20 "
        "and 2 more\n")


@pytest.mark.parametrize("name, message", [
    ("gpu[13-20]", "no node matches"), ("pu[01-02]", "no node matches"), ("x*", "no node matches"),
    ("[100-101]", "no node matches"), ("gpu[03-01]", "runs backwards"), ("gpu[01", "ends with"),
    ("gpu[]", "number is missing"), ("gpu[1-2-3]", "ends with"), (f"a[{10**19}]", "too long"),
    ("a" * 2000, "too long"), ("gpu[0-1000000]", "more than a million"),
    ("a[1-1000]b[1-1000],c", "more than a million"), ("a" + "[1-65536]" * 4, "more than a million"),
    ("a[0-1000]*", "more than 1000 globs"),
], ids=lambda text: text[:20])
def test_a_wrong_argument_is_refused_among_good_ones(fabric, name, message):
    result = ibfabric("nodes", "gpu01", name, "--from", fabric, status=1)
    assert message in result.stderr and not result.stdout


def test_events_are_those_of_any_that_is_named():
    fabric = Replay(fat_tree())
    fabric.events = [{"SEQ": i + 1, "TIME_MS": 1000, "TYPE": "EVENT_LINK_DOWN", "PORT": i + 1,
                      "NODE_GUID": fabric.topology["leaf0"].guid} for i in range(4)]
    assert [e["seq"] for e in fabric.ask("events", "leaf0:1", "leaf0:3")["events"]] == [1, 3]


@pytest.mark.parametrize("descriptions, images, name, ambiguous", [
    (["gpu1 mlx5_0", "gpu1 mlx5_1"], None, "gpu", False),
    (["gpu1 mlx5_0", "gpu2 mlx5_0"], None, "gpu", True),
    ([FACTORY, FACTORY], None, "MT4123", True),
    ([FACTORY, FACTORY], None, "mapped", True),
    (["MF0;box:Q3400/U1", "MF0;box:Q3400/U2"], [1, 1], "box", False),
    (["MF0;box:Q3400/U1", "MF0;box:Q3400/U2"], [1, 2], "box", True),
    (["box", "box"], [1, 1], "box", False),
    (["box", "box"], [1, 2], "box", True),
])
def test_a_command_that_does_not_list_takes_one_host_or_box(tmp_path, descriptions, images, name,
                                                            ambiguous):
    fabric = Replay(fat_tree())
    nodes = [fabric.nodes[f"{'leaf' if images else 'host'}{i}"] for i in range(2)]
    for i, node in enumerate(nodes):
        node.update(DESC=descriptions[i].encode(), SYS_IMAGE_GUID=images and images[i])
    (tmp_path / "map").write_text("".join(f'{node["GUID"]:#x} "mapped-{node["GUID"]}"\n'
                                          for node in nodes if name == "mapped"))
    options = [name, "--node-name-map", tmp_path / "map"]
    assert len(fabric.ask("nodes", *options)["nodes"]) == 2
    assert ("matches 2 nodes" in fabric.run("tables", *options, status=2).stderr) == ambiguous
