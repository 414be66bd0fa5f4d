# SPDX-License-Identifier: GPL-2.0
"""`report --html` from the module itself."""

import contextlib

import pytest
from bench import Topology
from tool.browser import Browser

pytestmark = [pytest.mark.kernels("6.12"), pytest.mark.slow]


def test_two_fabrics_have_a_map_each_and_their_own_faults_and_plots(bench):
    topology = Topology()
    for rail in "a", "b":
        switch = topology.switch(f"switch-{rail}", description="leaf")
        for host in "me", "far":
            topology.link(switch, topology.ca(f"{host}-{rail}", description=f"{host} {rail}"))
    subnet = bench.start(topology, at="me-a")
    subnet.start_sm("me-b")
    bench.load_idle()
    bench.add_hca("me-b")
    bench.wait_generation(1, fabric=1)
    for _ in range(2):
        for fabric in 0, 1:
            bench.rescan(fabric)
        bench.ibfabric("record", "--db", "/tmp/page.db")
    subnet.pull("far-b")
    bench.rescan(1)
    page = bench.guest.shared / "page.html"
    bench.ibfabric("report", "--html", "--db", "/tmp/page.db", "-o", page)

    with contextlib.closing(Browser()) as browser:
        browser.open(page)
        assert browser.each("#maps h2") == ["Map of fabric0", "Map of fabric1"]
        assert browser.each(".tile .cell") == ["", "", "", "×"]
        assert "fabric1: 1 end node lost" in browser.text("#findings")
        browser.search("far b")
        browser.choose_link()
        assert len(browser.each(".plot rect.down")) == 3
        assert not browser.complaints()
