# SPDX-License-Identifier: GPL-2.0
"""Single runs on three-level fat trees, up to the largest that a subnet is built to."""

import itertools
import threading
from collections.abc import Callable

from bench import Topology, fat_tree3, wait_for, wire
from bench.host import report as trap_report
from bench.host import wait_traps

from .compare import report_cable, report_memory
from .report import Cost, Report, duration, median_cost
from .rig import LATENCY, Rig, Watch
from .tracing import trace

SIZES: dict[str, Callable[[], Topology]] = {
    "tenth": lambda: fat_tree3(8, 28),
    "full": lambda: fat_tree3(16, 64),
    "subnet": lambda: fat_tree3(44, 64),
}
MEMORY_MB = 3072
# Without its route cache, OpenSM takes a minute over each pulled cable.
SM_OPTIONS = ("--ucast_cache",)
# The share of the refresh grows with the time between passes, and would blur the comparison.
PARAMETERS = {"sweep_interval_ms": 0, "refresh_interval_s": 7 * 24 * 3600}
# In a smaller fabric, the program's start outweighs the dump.
LARGE_PORTS = 50_000
HALF_A_DAY_MS = 12 * 3600 * 1000

PerPort = dict[str, float]


class Scale:
    def __init__(self, rig: Rig, report: Report) -> None:
        self.rig, self.bench, self.report = rig, rig.bench, report
        self.per_port: PerPort = {}
        self._watches: list[Watch] = []

    def run(self) -> PerPort:
        rig = self.rig
        rig.guest.write("/sys/kernel/debug/sched/preempt", "none")
        self.load()
        self.quiet_passes()
        self.trace_passes()
        self.one_host()
        ports = rig.far_hosts()[:self.report.runs]
        cost = median_cost(map(rig.pull, ports))
        report_cable(self.report, cost, ports[0].last_peer, ms=100)
        self.metrics()
        self.unload()
        self.nodes_only()
        return self.per_port

    def run_subnet(self) -> None:
        """As a site of that size would: no directories for ports, and the summary's series."""
        rig = self.rig
        rig.guest.write("/sys/kernel/debug/sched/preempt", "none")
        self.load("nodes", max_ports=rig.floors.ports)
        self.quiet_passes()
        self.one_host()
        for command in ["check"], ["metrics", "--detail", "summary"]:
            cost, memory = rig.run(rig.ibfabric, *command)
            self.report.figure(f"`ibfabric {' '.join(command)}`",
                               f"{duration(cost.seconds)}, {memory / 1e6:.0f} MB resident")
        port = rig.far_hosts()[0]
        report_cable(self.report, rig.pull(port), port.last_peer)
        self.unload()

    def _time(self, what: str, cost: Cost, remark: str = "") -> None:
        self.per_port[what] = cost.seconds / self.rig.floors.ports
        self.report.figure(what, f"{cost}, {self.per_port[what] * 1e6:.0f} us a port", remark)

    def _memory(self, detail: str, before: int) -> None:
        per_port = (self.rig.kernel_memory() - before) / self.rig.floors.ports
        self.per_port[f"Memory, `sysfs_detail={detail}`"] = per_port
        report_memory(self.report, detail, per_port)

    def _reads(self, when: str, seen: Watch) -> None:
        self._watches.append(seen)
        self.report.figure(f"Longest sysfs read {when}", duration(seen.worst_read),
                           f"{seen.slept:.0f} of {seen.reads:,.0f} met a lock, for at most "
                           f"{duration(seen.worst_sleep)}")

    def load(self, detail: str = "counters", **parameters: int) -> None:
        rig = self.rig
        before = rig.kernel_memory()
        with rig.watch(self.bench.path("status")) as seen:
            tree, counters = rig.load(**PARAMETERS, **parameters, sysfs_detail=detail)
        self.bench.set_parameter("counter_interval_ms", 0)
        self._time("Load to a complete sysfs tree", tree, f"{rig.floors.discovery:,} MADs")
        self._time("Load until the counters have their files too", counters)
        self._reads("during the load", seen)
        self._memory(detail, before)

    def _pass(self, counters: bool) -> Cost:
        """One periodic pass: the timer runs only until that has begun."""
        rig, interval = self.rig, "counter_interval_ms" if counters else "sweep_interval_ms"
        generation = self.bench.generation(counters=counters)
        rig.mads.reset()
        self.bench.set_parameter(interval, 100)
        wait_for(lambda: rig.mads.count((wire.SMP_DR, wire.PMA)), "a pass to begin")
        self.bench.set_parameter(interval, 0)
        cost = rig.wait_pass(generation + 1, counters)
        rig.check_complete()
        return cost

    def quiet_passes(self) -> None:
        rig = self.rig
        with rig.watch(self.bench.path("status")) as seen:
            self._time("Sweep with no rounds", self._pass(False), f"{rig.floors.sweep:,} MADs")
            self._time("Counter round", self._pass(True), f"{2 * rig.floors.counted_ports:,} MADs")
            wait_traps(self.bench)
            self.bench.set_parameter("counter_interval_ms", HALF_A_DAY_MS)
            self.report.figure("Quiet sweep", self._pass(False))
            self.bench.set_parameter("counter_interval_ms", 0)
        self._reads("during these passes", seen)

    def one_host(self) -> None:
        rig, name = self.rig, self.rig.far_hosts()[0].node.name
        rig.run(rig.ibfabric, "--version")  # into the page cache
        for command in "links", "port", "check":
            # A list with an empty name in it is answered from the whole dump.
            part, whole = (self.report.repeat(lambda: rig.run(rig.ibfabric, command, nodes)[0])
                           .seconds for nodes in (name, f"{name},"))
            row = f"`ibfabric {command} HOST`", f"{part / whole:.2f} of the whole"
            times = f"{duration(part)} of {duration(whole)}"
            if rig.floors.ports < LARGE_PORTS:
                self.report.figure(*row, times)
            else:
                self.report.target(*row, "0.2", part <= whole / 5, times)

    def trace_passes(self) -> None:
        """Apart from the timed passes, since tracing slows them."""
        self.rig.mads.latency = 0
        for name, counters in ("sweep", False), ("counter round", True):
            with trace(self.rig) as seen:
                mads = self._pass(counters).mads
            self.report.figure(
                f"Allocations by the module in a {name}",
                f"{seen.allocations['ib_fabric']:,}, {seen.allocated['ib_fabric'] / 1000:,.0f} kB",
                f"ib_core makes {seen.allocations['ib_core'] / mads:.1f} for each MAD")
            self.report.target("... sysfs nodes added or removed", seen.sysfs_changes, "0",
                               not seen.sysfs_changes)
        self.rig.mads.latency = LATENCY

    def metrics(self) -> None:
        """Cables come and go while it runs. The Reports are ours, as OpenSM could not keep up."""
        rig, subnet, done = self.rig, self.bench.subnet, threading.Event()
        local, sm_lid = self.bench.hcas[0].ports[-1], subnet.lid(rig.observer)
        cables = [(port, subnet.lid(port.peer)) for port in rig.far_hosts()[:8] if port.peer]
        subnet.stop_sm()

        def change() -> None:
            for port, lid in itertools.cycle(cables):
                if port.peer:
                    subnet.pull(port, settle=False)
                else:
                    subnet.plug(port, settle=False)
                self.bench.bridge.inject(local, trap_report(128, lid), local.private_qp, sm_lid)
                if done.wait(0.4):
                    return

        changer = threading.Thread(target=change)
        generation = self.bench.generation()
        changer.start()
        try:
            cost, memory = rig.run(rig.ibfabric, "metrics", output="/run/metrics")
        finally:
            done.set()
            changer.join()
        changes = self.bench.generation() - generation
        lines, size = map(int, rig.guest.run("wc -lc </run/metrics; rm /run/metrics",
                                             timeout=600).stdout.split())
        self.report.target("`ibfabric metrics` while links change",
                           f"{duration(cost.seconds)}, {memory / 1e6:.0f} MB resident", "100 MB",
                           memory < 100e6 and changes > 0,
                           f"{changes} changes meanwhile; {lines:,} lines, {size / 1e6:.0f} MB")

    def unload(self) -> None:
        with self.rig.watch("/sys/kernel/uevent_seqnum") as seen:
            self._time("Unload", self.rig.run("rmmod", "ib_fabric")[0])
        self.rig.guest.check_kernel()
        self.report.figure("Longest wait for a CPU, `preempt=none`",
                           duration(max(w.worst_delay for w in (*self._watches, seen))),
                           "load, passes and unload; no warning from the kernel")

    def nodes_only(self) -> None:
        rig = self.rig
        rig.floors.links = len(self.bench.topology.links())
        rig.mads.latency = 0
        before = rig.kernel_memory()
        rig.load(**PARAMETERS, counter_interval_ms=0, sysfs_detail="nodes")
        self._memory("nodes", before)


def report_growth(report: Report, tenth: PerPort, full: PerPort) -> None:
    report.heading("A port of the full size against one of the tenth")
    for what in full:
        ratio = full[what] / tenth[what]
        report.target(what, f"{ratio:.2f} times", "1.5", ratio <= 1.5)
