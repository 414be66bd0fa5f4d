# SPDX-License-Identifier: GPL-2.0
"""An XDR adapter: four ports with one port GUID and one LID."""

import json

import pytest

from bench import star
from bench.drills import share_address
from bench.truth import MARK, marked, news

pytestmark = pytest.mark.kernels("6.12")


def test_every_plane_has_counters_and_a_lost_one_is_no_lost_host(bench):
    topology = star(1, ports=5, width="1X", speed="XDR")
    host = topology.ca("xdr", 4)
    for _ in range(4):
        topology.link("switch0", host, width="1X", speed="XDR")
    subnet = bench.start(marked(topology))
    share_address(bench, host)
    planes = list(host.ports.values())

    bench.load_idle()
    assert bench.read("counter_failures") == "0"
    assert [bench.counters(p)[MARK] for p in planes] == [p.counters[MARK] for p in planes]
    assert bench.ibfabric("check").stdout.startswith("OK")

    subnet.pull(host[3])
    assert news(bench) == ["link_down switch0 xdr"]
    found = json.loads(bench.ibfabric("check", "--json", check=False).stdout)["findings"]
    assert [finding["kind"] for finding in found] == ["link_degraded"]
