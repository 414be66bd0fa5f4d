# SPDX-License-Identifier: GPL-2.0
"""The module and the command against the tools that they replace, on one fabric."""

from collections.abc import Callable
from statistics import median

from bench import wait_for, wire
from bench.topology import Port

from .report import Cost, Report, duration, median_cost
from .rig import TIMEOUT, Rig

SMP_WINDOW, PMA_WINDOW = 8, 32
DEFAULT_SWEEP_INTERVAL_MS = 10000
IBQUERYERRORS = "ibqueryerrors --skip-sl --counters"


class Comparison:
    def __init__(self, rig: Rig, report: Report) -> None:
        self.rig, self.report, self.floors = rig, report, rig.floors
        self._peers: dict[str, Cost] = {}
        self._rates: dict[bool, float] = {}

    def peer(self, command: str) -> Cost:
        """Measured once, with the module unloaded."""
        if command not in self._peers:
            self.rig.unload()
            words = command.split()
            self.rig.guest.run([words[0], "--version"], check=False)  # into the page cache
            self._peers[command] = self.report.repeat(lambda: self.rig.run(*words)[0])
            self.report.figure(f"`{command}`", self._peers[command])
        return self._peers[command]

    def bench_rate(self, pma: bool) -> float:
        if pma not in self._rates:
            self.rig.unload()
            window = PMA_WINDOW if pma else SMP_WINDOW
            self._rates[pma] = median(self.rig.rate(window, pma) for _ in range(self.report.runs))
            self.report.figure(f"The bench alone, {window} {'PMA queries' if pma else 'SMPs'} "
                               "in flight", f"{self._rates[pma]:,.0f} MADs a second")
        return self._rates[pma]

    def floor(self, mads: int, pma: bool = False) -> str:
        return str(Cost(mads / self.bench_rate(pma), mads))

    def rate(self) -> None:
        self.bench_rate(False)
        self.bench_rate(True)

    def load(self) -> None:
        report, floor = self.report, self.floor(self.floors.discovery)
        peer, windowed = self.peer("ibnetdiscover"), self.peer(f"ibnetdiscover -o {SMP_WINDOW}")
        tree, counters = map(median_cost, zip(*(self.rig.load(sweep_interval_ms=0)
                                                for _ in range(report.runs))))
        report.target("Load to a complete sysfs tree", tree, "fewer MADs", tree.mads < peer.mads,
                      floor)
        report.speedup("... against `ibnetdiscover`", tree, peer, 2.5,
                       f"{windowed.seconds / tree.seconds:.1f} against `-o {SMP_WINDOW}`")
        report.figure("Load until the counters have their files too", counters)

    def _periodic(self, counters: bool) -> list[tuple[Cost, int]]:
        """Passes at the default interval, each with its number of ClassPortInfo queries."""
        rig, passes = self.rig, []
        if counters:
            rig.load(sweep_interval_ms=0)
        else:
            # With the timer on, HCAs that have no name would be asked for one for two minutes.
            rig.load(sweep_interval_ms=0, counter_interval_ms=0)
            rig.bench.set_parameter("sweep_interval_ms", DEFAULT_SWEEP_INTERVAL_MS)
        for generation in range(2, 2 + self.report.runs):
            rig.mads.reset()
            passes.append((rig.wait_pass(generation, counters),
                           rig.mads.count(wire.PMA, wire.CLASS_PORT_INFO)))
            rig.check_complete()
        return passes

    def sweep(self) -> None:
        peer, floor = self.peer("ibnetdiscover"), self.floor(self.floors.sweep)
        ours = median_cost(cost for cost, _ in self._periodic(counters=False))
        self.report.figure("Quiet sweep, with its share of the refresh", ours, floor)
        share = ours.mads / peer.mads
        self.report.target("... against `ibnetdiscover`", f"{share:.2f} of the MADs", "0.5",
                           share <= 0.5)

    def round(self) -> None:
        peer, ports = self.peer(IBQUERYERRORS), self.floors.counted_ports
        for flavour, per_port in ("additional", 1), ("extended", 2):
            floor = self.floor(per_port * ports, pma=True)
            for node in self.rig.bench.topology:
                node.pma = flavour
            passes = self._periodic(counters=True)
            ours, refresh = median_cost(cost for cost, _ in passes), median(n for _, n in passes)
            reading = median(cost.mads - n for cost, n in passes)
            allowed = per_port * ports + self.floors.lids
            self.report.figure(f"Counter round, {flavour} counters", ours, floor)
            self.report.speedup("... against `ibqueryerrors`", ours, peer, 8)
            self.report.target("... MADs without the refresh", f"{reading:,.0f}",
                               f"{per_port} a port and 1 a LID, {allowed:,}", reading <= allowed,
                               f"the refresh adds {refresh:.0f} ClassPortInfo")

    def commands(self) -> None:
        rig = self.rig
        cases = [("links", "iblinkinfo", 20), ("metrics", IBQUERYERRORS, 10)]
        peers = [self.peer(peer) for _, peer, _ in cases]
        # Counters that are not 0 make for more text.
        for port in rig.bench.topology.reachable(rig.observer):
            port.counters.update({f"port_{way}_{unit}": 123456789012345 for way in ("xmit", "rcv")
                                  for unit in ("data", "packets")})
        rig.load(sweep_interval_ms=0)
        rig.bench.set_parameter("counter_interval_ms", 0)
        rig.run(rig.ibfabric, "--version")
        start = self.report.repeat(lambda: rig.run(rig.ibfabric, "--version")[0])
        for (name, peer_name, target), peer in zip(cases, peers):
            ours = self.report.repeat(lambda: rig.run(rig.ibfabric, name)[0])
            self.report.target(f"`ibfabric {name}`", ours, "no MADs", not ours.mads,
                               f"{duration(start.seconds)} to start the program")
            self.report.speedup(f"... against `{peer_name.split()[0]}`", ours, peer, target)
        for port in rig.bench.topology.reachable(rig.observer):
            port.counters.clear()

    def cable(self) -> None:
        rig = self.rig
        rig.load(sweep_interval_ms=60000, counter_interval_ms=0)
        ports = rig.far_hosts()[:self.report.runs]
        report_cable(self.report, median_cost(map(rig.pull, ports)), ports[0].last_peer)
        with rig.bench.subnet.change():
            for port in ports:
                rig.bench.subnet.plug(port)

    def memory(self) -> None:
        rig = self.rig

        def per_port(detail: str) -> float:
            rig.unload()
            before = rig.kernel_memory()
            rig.load(sysfs_detail=detail, sweep_interval_ms=0)
            rig.bench.set_parameter("counter_interval_ms", 0)
            return (rig.kernel_memory() - before) / self.floors.ports

        for detail in MEMORY_TARGETS:
            report_memory(self.report, detail,
                          median(per_port(detail) for _ in range(self.report.runs)))

    def physical(self) -> None:
        """With every slow fact on offer. It comes last, as the devices stay that way."""
        rig, bench, lids = self.rig, self.rig.bench, self.floors.lids
        bench.topology.offer_physical_layer()
        for node in bench.topology:
            node.pma = "additional"

        def load(detail: str) -> tuple[float, int]:
            rig.unload()
            before = rig.kernel_memory()
            rig.load(sysfs_detail=detail, sweep_interval_ms=0, counter_interval_ms=0,
                     refresh_interval_s=604800, traps=0)
            mads = self._one_pass("counter", 2 * lids)
            return (rig.kernel_memory() - before) / self.floors.ports, mads

        for detail in MEMORY_TARGETS:
            runs = [load(detail) for _ in range(self.report.runs)]
            report_memory(self.report, detail, median(per_port for per_port, _ in runs))
        first = median(mads for _, mads in runs)

        # The first round also had a ClassPortInfo for each LID.
        quiet_round = self._one_pass("counter")
        slow, quiet = first - lids - quiet_round, self._one_pass("sweep") + quiet_round
        # As ibf_refresh_advance() has it for the default intervals.
        share = slow * 10 / (300 - 12.5) / quiet
        self.report.target("Slow facts, on top of a quiet interval", f"{share:.1%}", "6%",
                           share <= 0.06, f"{slow:,.0f} MADs a refresh, {quiet:,} an interval")

    def _one_pass(self, kind: str, proofs: int = 0) -> int:
        """Its MADs, up to so many NodeInfo queries by LID."""
        bench, mads = self.rig.bench, self.rig.mads
        generation = bench.generation(counters=kind == "counter")
        mads.reset()
        bench.set_parameter(f"{kind}_interval_ms", 3000)
        wait_for(mads.count, "a pass to begin", interval=0.01)
        bench.set_parameter(f"{kind}_interval_ms", 0)
        bench.wait_generation(generation + 1, counters=kind == "counter", timeout=TIMEOUT)
        wait_for(lambda: mads.count(wire.SMP_LID, wire.NODE_INFO) >= proofs
                 and not sum(mads.in_flight.values()), "the inspection", TIMEOUT)
        return mads.count()


MEMORY_TARGETS = {"counters": 11, "nodes": 2}


def report_memory(report: Report, detail: str, per_port: float) -> None:
    limit = MEMORY_TARGETS[detail]
    report.target(f"Memory a port, `sysfs_detail={detail}`", f"{per_port / 1000:.2f} kB",
                  f"{limit} kB", per_port <= limit * 1000)


def report_cable(report: Report, cost: Cost, switch_port: Port | None) -> None:
    assert switch_port
    # Trap 128 names a switch, but no port.
    report.target("Pulled cable to uevent", cost, "1 s, 300 MADs",
                  cost.seconds < 1 and cost.mads < 300, f"{switch_port.node.num_ports + 1} MADs")


ROWS: dict[str, Callable[[Comparison], None]] = {
    row.__name__: row for row in (Comparison.rate, Comparison.load, Comparison.sweep,
                                  Comparison.round, Comparison.commands, Comparison.cable,
                                  Comparison.memory, Comparison.physical)}
