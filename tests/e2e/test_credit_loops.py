# SPDX-License-Identifier: GPL-2.0
"""Credit loops in OpenSM's real tables, against ibdmchk."""

import json
import re
import subprocess

import pytest

from bench import Topology, fat_tree

pytestmark = pytest.mark.kernels("6.12")


def ring(switches):
    """Port 1 leads to the next switch, 2 to the one before, and 3 to a host."""
    topology = Topology()
    nodes = [topology.switch(f"switch{i}", 4) for i in range(switches)]
    for i, node in enumerate(nodes):
        topology.link(node[1], nodes[(i + 1) % switches][2])
        topology.link(node[3], topology.ca(f"host{i}"))
    return topology


def ibdmchk_finds_a_loop(sm):
    # It crashes at its end, which would lose what is buffered.
    said = subprocess.run(["stdbuf", "-oL", "ibdmchk", "-s", "opensm-subnet.lst", "-f",
                           "opensm.fdbs", "-m", "opensm.mcfdbs"], cwd=sm.directory, timeout=120,
                          capture_output=True, text=True).stdout
    [verdict] = re.findall(r"(no credit loops found|credit loops in routing)", said, re.I) or [said]
    assert len(verdict) < 30, said
    return not verdict.startswith("no")


@pytest.mark.parametrize("topology, engine, looped", [
    (lambda: ring(6), "minhop", True), (lambda: ring(6), "updn", False),
    (lambda: fat_tree(leaves=4, spines=3), "minhop", False),
], ids=["ring-minhop", "ring-updn", "tree-minhop"])
def test_as_ibdmchk(bench, tmp_path, topology, engine, looped):
    topology = topology()
    (tmp_path / "roots").write_text(f"{topology.of_kind('switch')[0].guid:#x}\n")
    subnet = bench.start(topology, sm=False)
    sm = subnet.start_sm(None, "-R", engine, "-a", str(tmp_path / "roots"), "-D", "0x43")
    bench.load_idle()
    assert f"{engine} tables configured on all switches" in sm.log.read_text()
    assert ibdmchk_finds_a_loop(sm) == looped

    result = bench.ibfabric("check", "--routing", "--json", check=False)
    found = [f for f in json.loads(result.stdout)["findings"] if f["severity"] != "note"]
    assert [f["kind"] for f in found] == ["credit_loop"] * looped
    assert result.returncode == looped
    for finding in found:
        assert "one VL" in finding["text"]
        hops = [(item["node"], item["peer"]) for item in finding["items"]]
        assert len({exit["name"] for exit, _ in hops}) == len(hops) == 6
        assert [entry["name"] for _, entry in hops] == [
            exit["name"] for exit, _ in hops[1:] + hops[:1]]
