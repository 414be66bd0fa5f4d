# SPDX-License-Identifier: GPL-2.0
"""Cabling plans, the design and Slurm's tree from the live module."""

import pytest
from bench import Topology, fat_tree
from bench.designs import with_rails
from bench.tables import ask

pytestmark = pytest.mark.kernels("6.12")


def test_plans_of_two_fabrics_whose_devices_have_the_same_names(bench):
    topology = Topology()
    for rail, ports in ("a", (1, 2, 3)), ("b", (1, 5, 6)):
        switch = topology.switch(f"switch-{rail}", 8, description="leaf")
        for host, port in zip(("me", "gpu1", "gpu2"), ports):
            topology.link(switch[port], topology.ca(f"{host}-{rail}", description=f"{host} HCA-1"))
    subnet = bench.start(topology, at="me-a")
    bench.load_idle()
    bench.add_hca("me-b")
    bench.wait_generation(1, fabric=1)

    a, b = (bench.ibfabric("topology", "--csv", "--fabric", n).stdout for n in "01")
    one, both = bench.guest.shared / "b.csv", bench.guest.shared / "both.csv"
    one.write_text(b)
    assert ask(bench, "diff", one) == {"fabric": "fabric1", "changes": [], "cables_not_compared": 0}

    both.write_text(a + b.replace("leaf,1,me HCA-1,1,4X EDR\n", ""))
    subnet.swap("switch-a:2", "switch-a:3")
    bench.rescan()
    changes = ask(bench, "diff", both, status=1)["changes"]
    assert [(c["fabric"], c["change"], c["rows"]) for c in changes] == [
        ("fabric0", "link_swapped", [3, 4])]


def test_the_design_and_slurms_tree_while_a_host_is_down(bench):
    subnet = bench.start(with_rails(fat_tree(4, 2, 4, 2), 2), at="host0 mlx5_0")
    bench.load_idle()
    conf = bench.ibfabric("topology", "--slurm").stdout
    assert conf.splitlines()[1:] == ["SwitchName=leaf0 Nodes=host[0-3]",
                                     "SwitchName=leaf2 Nodes=host[4-7]",
                                     "SwitchName=top Switches=leaf[0,2]"]

    subnet.swap("leaf0:3", "leaf1:3")
    subnet.kill("host5 mlx5_0", "host5 mlx5_1")
    bench.rescan()
    assert bench.ibfabric("topology", "--slurm").stdout == conf
    found = {finding["kind"]: [item["text"] for item in finding["items"]]
             for finding in ask(bench, "check", "--design", status=1)["findings"]
             if finding["severity"] != "note"}
    assert len(found.pop("node_lost")) == 2
    assert found == {"rail_crossed": ["host2 mlx5_0 is on leaf1:3: swap that end with leaf0:3",
                                      "host2 mlx5_1 is on leaf0:3: swap that end with leaf1:3"]}
