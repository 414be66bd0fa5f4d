# SPDX-License-Identifier: GPL-2.0
"""The main job on the oldest kernel, on the newest, and on arm64."""

from contextlib import closing

import pytest

from bench import Bench, Machine, fat_tree
from bench.host import wait_traps
from integration.prom import checked


@pytest.mark.parametrize("name, machine_type", [
    ("5.10", "x86_64"), ("newest", "x86_64"), ("arm64", "aarch64")])
def test_discovery_counters_and_uevents(name: str, machine_type: str) -> None:
    with closing(Machine(name)) as machine, closing(Bench(machine)) as bench:
        release = bench.kernel.directory.name.removeprefix("stock-")
        assert bench.guest.run("uname -rm").stdout.split() == [release, machine_type]
        topology = fat_tree()
        topology["leaf0"].pma = "additional"
        subnet = bench.start(topology)
        counters = {"symbol_error": 7, "port_xmit_data": 0xfedc_ba98_7654_3210}
        subnet.set_counters("leaf0:2", **counters)

        # With the timers off, only the SA's Report can tell of the cable.
        bench.load(sweep_interval_ms=0, counter_interval_ms=0)
        bench.rescan()
        bench.assert_matches_ibnetdiscover()
        assert counters.items() <= bench.counters("leaf0:2").items()
        metrics = checked(bench.ibfabric("metrics").stdout)
        assert metrics.value("link_state", guid=topology["leaf1"].guid, port=2) == 4

        wait_traps(bench)
        subnet.pull("host3")
        bench.wait_event("link_down", IB_PEER_HOST="host3")
        assert "host3" in bench.ibfabric("links", "--down").stdout
