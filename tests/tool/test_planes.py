# SPDX-License-Identifier: GPL-2.0
"""XDR: an adapter's planes are one address and one cable, and a box's chips one name."""

import re

import pytest
from bench import Topology
from integration.prom import Metrics
from replay import Replay
from sanitized import CASES, as_json, ibfabric

PLANES = (CASES / "xdr-planes.topo").read_text()
CHIPS = [f"MF0;leaf-a:Q3400_RA/U{i}" for i in range(1, 5)]


@pytest.fixture(params=["plain", "-p"])
def saved(request, tmp_path):
    def save(text):
        if request.param == "-p":
            text = ibfabric("topology", "-p", "--from", "-", stdin=text).stdout
        (tmp_path / "dump").write_text(text)
        return tmp_path / "dump"

    return save


def findings(path, status):
    return {finding["kind"]: [item["text"] for item in finding["items"]]
            for finding in as_json("check", "--from", path, status=status)["findings"]}


def without(planes, hosts="1"):
    """The dump, less these planes of alpha (1) or beta (2)."""
    host, plane = f"aa00[{hosts}]0", rf"\[[{planes}]\]"
    return re.sub(rf'(?m)^(.*{host}"{plane}|{plane}\(\w+{host}\)).*\n', "", PLANES)


def test_planes_are_no_duplicate_lids(saved):
    assert ibfabric("check", "--from", saved(PLANES)).stdout == (
        "OK: 4 switches, 2 CAs and 11 links\n")


def test_two_hosts_with_one_lid_are_one_duplicate(saved):
    assert findings(saved(PLANES.replace("lid 12", "lid 11")), 2) == {
        "duplicate_lid": ["LID 11: alpha mlx5_0:1 and beta mlx5_0:1"]}


def test_ports_with_their_own_guids_may_not_share_a_lid(tmp_path):
    (tmp_path / "dump").write_text(PLANES.replace("[4](2c90300aa0010)", "[4](2c90300aa0014)"))
    assert findings(tmp_path / "dump", 2)["duplicate_lid"] == [
        "LID 11: alpha mlx5_0:1 and alpha mlx5_0:4"]


@pytest.mark.parametrize("name", ["alpha", "11", "0x0002c90300aa0010"])
def test_an_address_names_all_planes(saved, name):
    links = as_json("links", name, "--from", saved(PLANES))["links"]
    assert [link["peer"]["name"] for link in links] == CHIPS


def test_the_name_of_a_box_is_all_its_chips(saved):
    path = saved(PLANES)
    links = as_json("links", "leaf-a", "--from", path)["links"]
    assert (len(links), sorted({link["node"]["name"] for link in links})) == (11, CHIPS)
    assert len(as_json("links", "leaf-a:2", "--from", path)["links"]) == 4
    assert len(as_json("nodes", CHIPS[1], "--from", path)["nodes"]) == 1


def put(directory, text):
    (directory / "dump").write_text(text)
    return directory / "dump"


@pytest.mark.parametrize("planes, first", [("4", 1), ("1", 2), ("34", 1), ("123", 4)])
def test_a_dump_that_lacks_planes_has_one_degraded_cable(saved, planes, first):
    [(kind, [text])] = findings(saved(without(planes)), 1).items()
    assert kind == "link_degraded"
    assert text.endswith(f"<-> alpha mlx5_0:{first} at 1X XDR; "
                         f"degraded: its cable has {4 - len(planes)} of 4 planes")


def test_hosts_may_all_have_two_planes_but_not_three(saved):
    assert not findings(saved(without("34", "12")), 0)
    assert len(findings(saved(without("4", "12")), 1)["link_degraded"]) == 2


@pytest.fixture
def module():
    topology = Topology()
    chips = [topology.switch(f"u{i}", 8, description=CHIPS[i - 1]) for i in range(1, 5)]
    for near, far in zip(chips, chips[1:]):
        topology.link(near[8], far[7])
    for lid, name in enumerate(["alpha", "beta"], 1):
        host = topology.ca(name, 4)
        for plane, chip in enumerate(chips, 1):
            topology.link(chip[lid], host[plane], width="1X", speed="XDR")
    replay = Replay(topology)
    for lid, name in enumerate(["alpha", "beta"], 11):
        for plane in range(1, 5):
            replay.port(f"{name}:{plane}").update(GUID=topology[name].guid + 1, LID=lid)
    return replay


def test_a_plane_that_goes_down_is_a_degraded_cable(module):
    assert module.findings(0) == {}
    module.link("alpha:3", STATE="PORT_DOWN")
    assert module.findings(1) == {"link_degraded": [
        f"{CHIPS[0]}:1 <-> alpha mlx5_0:1 at 1X XDR; "
        f"degraded: its cable has 3 of 4 planes; {CHIPS[2]}:1 is down"]}
    assert len(module.ask("links", "--degraded")["links"]) == 1
    metrics = Metrics(module.run("metrics", "--detail", "links").stdout)
    assert [value for _, value in metrics.find("link_degraded") if value] == [1]
    down = [labels for labels, state in metrics.find("link_state") if state == 1]
    assert len(down) == 1 and metrics.find("link_plane_lost") == [(down[0], 1)]


def test_a_host_with_no_plane_left_is_lost(module):
    for plane in range(1, 5):
        module.link(f"alpha:{plane}", STATE="PORT_DOWN")
    module.nodes["alpha"]["REACHABLE"] = None
    assert list(module.findings(1)) == ["node_lost"]
    assert not Metrics(module.run("metrics").stdout).find("link_plane_lost")


def test_a_lost_chip_is_one_finding(module):
    for port in 1, 2, 7:
        module.link(f"u4:{port}", STATE="PORT_DOWN")
    module.nodes["u4"]["REACHABLE"] = None
    assert list(module.findings(2)) == ["switch_lost"]
