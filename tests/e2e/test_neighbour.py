# SPDX-License-Identifier: GPL-2.0
"""What the module asks of the fabric, and of the others on its port."""

import re
import signal
import time
from collections import Counter

import pytest

from bench import fat_tree, star, wait_for, wire
from bench.host import UNTIMED, assert_told, report, wait_traps

# The debug kernel takes five times as long, so most cases run there only with -m slow.
pytestmark = pytest.mark.kernels("6.12", pytest.param("debug", marks=pytest.mark.slow))


def watch_nodes(mads):
    """The most MADs in flight to each node, SMPs and PMA queries together."""
    peaks = Counter()

    def note(x):
        now = mads.in_flight_at[x.node, "smp"] + mads.in_flight_at[x.node, "pma"]
        peaks[x.node] = max(peaks[x.node], now)

    mads.hook(note, when=lambda x: x.node)
    return peaks


def test_the_windows_and_two_mads_to_a_node_are_never_passed(bench):
    subnet = bench.start(fat_tree(leaves=3, spines=2, hosts_per_leaf=2, radix=4))
    mads = bench.mads
    mads.latency = 0.02
    bench.load(**UNTIMED, smp_window=3, pma_window=5)
    wait_for(lambda: bench.hcas[0].ports[0].private_qp)
    peaks, lid, sm = watch_nodes(mads), subnet.lid("leaf1"), subnet.lid("host0")

    def busy_until(smps, queries):
        """Sweeps, counter rounds, a rescan and Reports at once, until the windows have filled."""
        def filled():
            port = bench.hcas[0].ports[0]
            bench.bridge.inject(port, report(128, lid), port.private_qp, sm)
            full = mads.peak["smp"] >= smps and mads.peak["pma"] >= queries
            if not (full or rescan.running):
                mads.latency = min(1, mads.latency * 1.05)  # until the guest can outrun it
            return full and not rescan.running

        rescan = bench.guest.start_write(bench.path("rescan"), 1)
        wait_for(filled, "full windows", interval=0.2)

    bench.set_parameter("sweep_interval_ms", 100)
    bench.set_parameter("counter_interval_ms", 100)
    busy_until(3, 5)
    assert (mads.peak["smp"], mads.peak["pma"]) == (3, 5)

    # Now only the limit for a node holds it back.
    bench.set_parameter("smp_window", 64)
    bench.set_parameter("pma_window", 128)
    busy_until(4, 6)
    assert max(peaks.values()) == 2


def test_opensm_on_the_same_port_sweeps_without_a_timeout(bench):
    subnet = bench.start(star(3, ports=3), sm=False)
    bench.load(sysfs_detail="nodes", sweep_interval_ms=100, counter_interval_ms=100)
    log = "/run/opensm-neighbour.log"
    bench.guest.write(log, "")
    # It never retries, so one answer that went astray is an error in its log.
    opensm = bench.guest.spawn("OSM_CACHE_DIR=/run OSM_TMP_DIR=/run exec opensm -d2 -s 0 "
                               f"-t 20000 --retries 0 -f {log}")

    def sweeps():
        return bench.guest.read(log).count("SUBNET UP")

    wait_for(sweeps, "OpenSM", interval=0.1)
    wait_traps(bench)
    for _ in range(3):
        before = sweeps()
        rescan = bench.guest.start_write(bench.path("rescan"), 1)
        wait_for(lambda: sweeps() > before or
                 not bench.guest.request("k", str(opensm.pid), number=signal.SIGHUP).wait(),
                 "a sweep of OpenSM", interval=0.5)
        rescan.finish()
    assert re.findall(r".*(?:ERR \w{4}|TIMEOUT).*", bench.guest.read(log)) == []

    # Its Reports to its own port arrive too.
    bench.set_parameter("sweep_interval_ms", 0)
    bench.set_parameter("counter_interval_ms", 0)
    bench.rescan()
    bench.events()
    subnet.pull("host2")
    assert_told(bench, "link_down switch0:3", "node_lost host2")


@pytest.mark.parametrize("timer", ["sweep_interval_ms", "counter_interval_ms"])
def test_pauses_vary_so_that_hosts_drift_apart(bench, timer):
    """A slow machine only lengthens a pause, so one below the interval can only be jitter."""
    bench.start(star(1, ports=1))
    bench.load_idle(**UNTIMED, refresh_interval_s=604800)
    times = []
    bench.mads.hook(lambda x: times.append(time.monotonic()), mgmt_class=(*wire.SMP, wire.PMA))
    short = long = False

    def varied(interval):
        nonlocal short, long
        gaps = [(later - earlier) / interval for earlier, later in zip(times, times[1:])]
        short |= any(0.9 <= gap < 0.99 for gap in gaps)
        long |= any(gap > 1.04 for gap in gaps)
        return short and long or sum(gap > 0.8 for gap in gaps) >= 25

    # The longer the interval, the less the machine's delays hide the jitter.
    for interval in 0.6, 2, 8:
        bench.set_parameter(timer, int(interval * 1000))
        times.clear()
        wait_for(lambda: varied(interval), "25 pauses", 600, 0.1)
    assert short and long
