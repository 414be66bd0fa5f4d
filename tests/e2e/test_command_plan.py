# SPDX-License-Identifier: GPL-2.0
"""Cabling plans against the live module."""

import pytest
from bench import Topology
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
