# SPDX-License-Identifier: GPL-2.0
"""Chassis, from what ibnetdiscover finds in plain ibsim: no guest is needed."""

import json
import re

import pytest

import sanitized
from bench import REAL_FABRICS, Subnet, Topology
from bench.directors import DIRECTORS, directors, grouped_listing

REAL = ["avakas-qdr", "dgx-ndr", "lab-self-links", "sx6036-fdr10", "two-hosts", "voltaire-lmc"]


def ibfabric(dump, *arguments, status=0):
    return sanitized.ibfabric("--from", "-", *arguments, stdin=dump, status=status)


def discover(topology):
    # Under ibsim, infiniband-diags 56 finds no local port but the first.
    at = topology.default_port()
    at = at if at.number <= 1 else at.peer.node[0]
    with Subnet(topology, sm=False) as subnet:
        return [subnet.run("ibnetdiscover", *options, at=at).stdout for options in ([], ["-g"])]


def chassis_of(dump):
    return json.loads(ibfabric(dump, "chassis", "--json").stdout)["chassis"]


def real_dump(name):
    if not REAL_FABRICS.is_dir():
        pytest.skip(f"there are no real fabrics in {REAL_FABRICS}")
    return (REAL_FABRICS / f"{name}.topo").read_text()


@pytest.mark.parametrize("name", DIRECTORS)
def test_a_director_is_grouped_as_by_ibnetdiscover(name):
    plain, grouped = discover(directors(name))
    assert len(re.findall("^Chassis ", grouped, re.M)) == 1
    assert grouped_listing(ibfabric(plain, "topology", "-g").stdout) == grouped_listing(grouped)

    (chassis,) = chassis_of(plain)
    assert len(chassis["boards"]) == grouped.count("# Chassis 1")
    sockets = {(int(board["node"]["guid"], 16), port["port"]): port["panel_port"]
               for board in chassis["boards"] for port in board["ports"]
               if port["panel_port"] and port["peer"]}
    assert sockets == {(int(guid, 16), int(port)): int(panel) for guid, port, panel
                       in re.findall(r'"S-(\w+)"\[(\d+)\]\[ext (\d+)\]', grouped)}


def test_directors_cabled_together_stay_apart():
    topology = directors(*DIRECTORS, every_port=False)
    topology.link("v5a0b-L1-1:20", "v5a08-L1-1:20")
    topology.link("v5a5d-S2-1:30", "v5a5c-L1-1:30")
    plain, grouped = discover(topology)
    assert grouped_listing(ibfabric(plain, "topology", "-g").stdout) == grouped_listing(grouped)
    assert len(chassis_of(plain)) == len(DIRECTORS)


def test_router_modules_that_are_cas():
    """ibnetdiscover places them too, but then calls them switches."""
    topology = directors()
    topology.link(DIRECTORS["isr9288"](topology, routers="ca")[0], "edge")
    plain, grouped = discover(topology)
    ours = ibfabric(plain, "topology", "-g").stdout
    position = re.compile(r"^(?:switch|ca)guid=(\w+).*# (ISR.*)", re.M)
    assert position.findall(ours) == position.findall(grouped)
    assert len(re.findall("SRBD 3 Chip .\nCa\t", ours)) == 3


@pytest.mark.parametrize("name", REAL)
def test_a_real_fabric_is_grouped_as_by_ibnetdiscover(real_fabric, name):
    plain, grouped = discover(real_fabric(f"{name}.topo"))
    assert grouped_listing(ibfabric(plain, "topology", "-g").stdout) == grouped_listing(grouped)


def test_aggregation_nodes_make_no_chassis():
    dump = real_dump("dgx-ndr")
    assert len(re.findall("^Chassis ", ibfabric(dump, "topology", "-g").stdout, re.M)) == 40
    assert chassis_of(dump) == []


def test_the_functions_of_an_hca_make_no_chassis():
    topology = Topology()
    switch = topology.switch("switch0")
    for name in "mlx5_0", "mlx5_1":
        topology.link(switch, topology.ca(name, sys_image_guid=0x1234))
    topology.link(switch, topology.ca("liar", description="MF0;core1:SXX536/L01/U1"))
    plain, grouped = discover(topology)
    assert "Chassis 1 (guid 0x1234)" in grouped
    assert chassis_of(plain) == []


def test_the_qlogic_director():
    dump = real_dump("avakas-qdr")
    (chassis,) = chassis_of(dump)
    assert (chassis["guid"], chassis["model"]) == ("0x00066a00e8001310", "QLogic 12800-180")
    assert {f"{b['kind'][0].upper()}{b['slot']}" + "AB"[b["chip"] - 1] * (b["kind"] == "spine")
            for b in chassis["boards"]} == set(re.findall(r'^Switch.* (\w+)" base', dump, re.M))
    assert "slot L107 panel port 6" in ibfabric(dump, "check", status=1).stdout


@pytest.mark.parametrize("director, port, place", [
    ("is5300", "L07/U1:7", "chassis core1 slot L07 panel port 7"),
    ("is5300", "L07/U1:36", "chassis core1 slot L07, internal"),
    ("cs7500", "L17/U2:7", "chassis core2 slot L17 chip 2"),
    ("isr9288-ddr", "v5a32-L4-2:16", "slot L04 panel port 24"),
    ("silverstorm", "Leaf 11:7", "chassis 0x00066a00020001f7 slot L11 chip 1"),
    ("cisco", "SFS-7008 core:1", "slot 01"),
    ("xsigo", "xsigo-io9:1", "chassis io-director slot 09"),
])
def test_a_port_is_named_as_a_technician_finds_it(director, port, place):
    dump = discover(directors(director))[0]
    assert re.search(re.escape(place) + "$", ibfabric(dump, "port", port).stdout, re.M)
    assert place in ibfabric(dump, "links", port).stdout


def test_names_of_chassis(tmp_path):
    dump = discover(directors("is5300", "cs7500", "cisco"))[0]
    dump = re.sub("sysimgguid=0x2c9.*\n", "", dump)
    (tmp_path / "map").write_text('0x0005ad03000001f7 "rack 9"\n')
    named = ibfabric(dump, "chassis", "--json", "--node-name-map", tmp_path / "map").stdout
    assert [c["name"] for c in json.loads(named)["chassis"]] == ["core1", "core2", "rack 9"]
    assert "chassis core1 slot L12" in ibfabric(dump, "topology", "--dot").stdout
    assert re.search(r"^L07 +18 +1 +18 +INIT +4X QDR +at-core1-L07-1-18",
                     ibfabric(dump, "chassis", "CORE1").stdout, re.M)
    result = ibfabric(dump, "chassis", "core3", status=1)
    assert "no chassis is called 'core3'" in result.stderr
