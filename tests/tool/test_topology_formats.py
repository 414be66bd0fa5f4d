# SPDX-License-Identifier: GPL-2.0
"""What `topology` prints, against ibnetdiscover on plain ibsim."""

import os
import subprocess
import uuid

import pytest
from bench import REAL_FABRICS, Subnet, Topology, fat_tree, load_topology
from sanitized import as_json, ibfabric

# Switches, CAs and links, as the owners of the dumps count them.
REAL = {"dgx-ndr": (40, 582, 1114), "avakas-qdr": (25, 281, 569), "sx6036-fdr10": (8, 144, 192),
        "lab-self-links": (2, 6, 10), "voltaire-lmc": (2, 4, 7), "two-hosts": (1, 2, 2)}


def mixed():
    topology = fat_tree(uplinks=2, radix=12)
    topology.link("leaf0", "leaf0")
    topology.link("leaf1", topology.router("gateway"))
    dual = topology.ca("dual", 3)
    topology.link("leaf0", dual[1])
    topology.link("leaf1", dual[3])
    return topology


def back_to_back():
    topology = Topology()
    topology.link(topology.ca("left"), topology.ca("right"))
    return topology


def lines(text):
    return sorted(line for line in text.split("\n") if "generated on" not in line)


@pytest.mark.parametrize("make", [mixed, back_to_back])
def test_it_prints_the_lines_of_ibnetdiscover(tmp_path, make):
    topology = make()
    saved, name_map = tmp_path / "saved", tmp_path / "map"
    with Subnet(topology) as subnet:
        saved.write_text(subnet.run("ibnetdiscover").stdout)
        guids = [node["guid"] for node in as_json("nodes", "--from", saved)["nodes"]]
        assert len(guids) == len(topology.nodes)
        name_map.write_text(f'{guids[0]} "first one"\n{guids[-1]} "last one"\n')
        for options in [], ["-p"], ["-l"]:
            for mapped in [], ["--node-name-map", name_map]:
                ours = ibfabric("topology", "--from", saved, *options, *mapped).stdout
                assert lines(ours) == lines(subnet.run("ibnetdiscover", *options, *mapped).stdout)


def test_ibsim_loads_what_it_prints(tmp_path):
    topology = fat_tree(uplinks=2, radix=12)
    topology.link("leaf0", "leaf0")
    with Subnet(topology) as subnet:
        (tmp_path / "saved").write_text(subnet.run("ibnetdiscover").stdout)
    (tmp_path / "ours").write_text(ibfabric("topology", "--from", tmp_path / "saved").stdout)

    options = {"cwd": tmp_path, "env": os.environ | {"IBSIM_SOCKNAME": uuid.uuid4().hex[:16]},
               "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["timeout", "120", "ibsim", "-s", "ours"], stdin=subprocess.PIPE,
                          **options) as sim:
        try:
            # The client waits until the simulator's socket is there.
            found = subprocess.run(["ibsim-run", "ibnetdiscover"], timeout=100, check=True,
                                   **options).stdout
        finally:
            sim.terminate()
    (tmp_path / "found").write_text(found)
    assert ibfabric("diff", tmp_path / "saved", tmp_path / "found").stdout == ""


@pytest.mark.parametrize("name", REAL)
def test_each_real_fabric_is_read_and_written_whole(real_fabric, tmp_path, name):
    expected, path = real_fabric(f"{name}.topo"), REAL_FABRICS / f"{name}.topo"
    [status] = as_json("status", "--from", path)["fabrics"]
    assert (status["switches"], status["cas"], status["links"]) == REAL[name]

    (tmp_path / "ours").write_text(ibfabric("topology", "--from", path).stdout)
    assert ibfabric("diff", path, tmp_path / "ours").stdout == ""

    def cables(topology):
        return {(p.node.guid, p.node.description, p.number, p.guid, p.lid, p.width, p.speed,
                 p.peer.node.guid, p.peer.number) for node in topology for p in node.cabled()}

    assert cables(load_topology(tmp_path / "ours")) == cables(expected)


def test_the_slow_host_of_a_real_fabric_is_found(real_fabric):
    real_fabric("avakas-qdr.topo")
    [link] = as_json("links", "--degraded", "--from", REAL_FABRICS / "avakas-qdr.topo")["links"]
    assert (link["peer"]["name"], link["speed"]) == ("node008 HCA-1", "DDR")
    assert (link["slow"]["cause"], link["slow"]["expected_speed"]) == ("siblings", "QDR")
