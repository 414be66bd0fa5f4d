# SPDX-License-Identifier: GPL-2.0
"""How nodes are named, and how their names are shown."""

import shlex
import subprocess

import pytest
from bench import Topology, fat_tree
from sanitized import as_json, build, dump, ibfabric

DESCRIPTIONS = ["gpu1 mlx5_0", "gpu1 mlx5_1", "gpu14 mlx5_0", "gpu27.example.org HCA-1",
                *2 * ["MT4129 ConnectX7   Mellanox Technologies"],
                b"evil\x1b[2J\\\xff\xe2\x80\xae\xc2\x9b caf\xc3\xa9", ""]


@pytest.fixture(scope="module")
def fabric(tmp_path_factory):
    topology = Topology()
    switch = topology.switch("leaf", 12, description="MF0;rack3-leaf:MQM9701/U1")
    for i, description in enumerate(DESCRIPTIONS):
        host = topology.ca(f"h{i}", description=description, guid=0x0002c90300a1b200 + 16 * i)
        topology.link(switch, host)
        host[1].lid, host[1].lmc = 20 + 2 * i, 1
    return dump(topology, tmp_path_factory.mktemp("naming") / "fabric")


@pytest.mark.parametrize("name, lids", [
    ("gpu1", [20, 22]), ("GPU1", [20, 22]), ("gpu1.cluster", [20, 22]), ("gpu1:1", [20, 22]),
    ("gpu1 mlx5_1", [22]), ("gpu14", [24]), ("pu14", [24]), ("gpu27", [26]),
    ("0x0002c90300a1b210", [22]), ("0x2C90300A1B210", [22]), ("0002:c903:00a1:b210", [22]),
    ("00:02:c9:03:00:a1:b2:10", [22]), ("H-0002c90300a1b210", [22]), ("2c90300a1b211", [22]),
    ("0002:c903:00a1:b210:1", [22]), ("24", [24]), ("0x19", [24]),
    ("rack3-leaf:7", [100]), ("MF0;rack3-leaf:MQM9701/U1:7", [100]), ("100:7", [100]),
])
def test_a_name_finds_its_ports(fabric, name, lids):
    assert [port["lid"] for port in as_json("port", name, "--from", fabric)["ports"]] == lids


@pytest.mark.parametrize("name, message", [
    ("gpu2", "no node matches 'gpu2'"),
    ("14", "no node matches '14'"),
    ("", "no node matches ''"),
    ("gpu14:2", "gpu14 mlx5_0 has no port 2"),
    ("rack3-leaf:300", "has no port 300"),
])
def test_an_unknown_name_is_refused(fabric, name, message):
    result = ibfabric("links", name, "--from", fabric, status=1)
    assert message in result.stderr and not result.stdout


def test_a_mapped_node_goes_by_both_names(fabric, tmp_path):
    (tmp_path / "map").write_text('0x0002c90300a1b220 "login"\n')
    options = ["--from", fabric, "--node-name-map", tmp_path / "map"]
    for name in "login", "gpu14":
        [link] = as_json("links", name, *options)["links"]
        assert (link["node"]["name"], link["peer"]["port"]) == ("login", 3)


def test_a_description_stays_text(fabric):
    assert as_json("nodes", "32", "--from", fabric)["nodes"][0]["name"] == "evil [2J\\?????? café"
    assert as_json("nodes", "34", "--from", fabric)["nodes"][0]["name"] == "0x0002c90300a1b270"
    for command in ["nodes"], ["links"], ["port", "32"], ["topology"], ["topology", "--dot"]:
        text = ibfabric(*command, "--from", fabric).stdout
        assert "evil" in text and text.replace("\n", "").replace("\t", "").isprintable()


def test_a_table_is_aligned_and_in_natural_order(fabric):
    assert ibfabric("links", "gpu1", "--from", fabric).stdout == (
        "NODE         PORT  PEER        PORT  STATE   RATE\n"
        "gpu1 mlx5_0     1  rack3-leaf     1  ACTIVE  4X EDR\n"
        "gpu1 mlx5_1     1  rack3-leaf     2  ACTIVE  4X EDR\n")
    rows = ibfabric("nodes", "--type", "ca", "--from", fabric).stdout.splitlines()
    assert len({row.rindex("  ca  ") for row in rows[1:]}) == 1
    assert [row.split()[0] for row in rows if "gpu" in row] == [
        "gpu1", "gpu1", "gpu14", "gpu27.example.org"]


def test_tables_show_short_names_that_can_be_typed_and_json_the_whole_ones(tmp_path):
    names = {"MF0;leaf3:MQM9701/U1": "leaf3", "MF0;core:CS7500/L01/U1": "core/L01/U1",
             "MF0;core:CS7500/L02/U1": "core/L02/U1", "MF0;:X/U1": "MF0;:X/U1"}
    topology = Topology()
    liar = topology.ca("liar", 4, description="MF0;gpu1:X/U1")
    for name in names:
        topology.link(topology.switch(f"s{len(topology.nodes)}", 4, description=name), liar)
    source = "--from", dump(topology, tmp_path / "f")
    rows = ibfabric("nodes", *source).stdout.splitlines()[1:]
    assert {word for row in rows for word in row.split()} >= {*names.values(), "MF0;gpu1:X/U1"}
    for whole, short in names.items():
        [link] = as_json("links", f"{short}:1", *source)["links"]
        assert link["node"]["name"] == whole


def test_a_terminal_gets_the_same_table_with_colour(tmp_path):
    tree = fat_tree(hosts_per_leaf=3)
    tree.port("host1").speed = "QDR"
    arguments = ["links", "--from", str(dump(tree, tmp_path / "f"))]

    def on_terminal(columns, **env):
        command = f"stty cols {columns}; {shlex.join([str(build()), *arguments])}"
        return subprocess.run(["script", "-qec", command, "/dev/null"], capture_output=True,
                              text=True, stdin=subprocess.DEVNULL, check=True, timeout=60,
                              env={"TERM": "xterm", "ASAN_OPTIONS": "detect_leaks=0", **env}).stdout

    piped = ibfabric(*arguments).stdout.splitlines()
    for columns in 200, 40:
        assert [row.rstrip() for row in on_terminal(columns, NO_COLOR="1").splitlines()] == piped
    [coloured] = [row for row in on_terminal(200).splitlines() if "\033[33m" in row]
    assert "host1" in coloured
    wrapped = on_terminal(85, NO_COLOR="1")
    assert max(map(len, wrapped.splitlines())) <= 85
    assert "".join(wrapped.split()) == "".join("".join(piped).split())
