# SPDX-License-Identifier: GPL-2.0
"""The module and the command against the tools that they replace, on one fabric."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from statistics import median

from bench import wait_for, wire
from bench.host import wait_traps
from bench.topology import Port
from bench.traffic import Exchange

from .report import Cost, Report, duration, median_cost
from .rig import TIMEOUT, Rig

SMP_WINDOW, PMA_WINDOW = 8, 32
PARAMETERS = "/sys/module/ib_fabric/parameters"
TIMERS = "sweep_interval_ms", "counter_interval_ms"
IBQUERYERRORS = "ibqueryerrors --skip-sl --counters"


def is_refresh(x: Exchange) -> bool:
    return x.attribute == wire.CLASS_PORT_INFO or bool(x.port and x.port.number and not x.port.peer)


class Comparison:
    def __init__(self, rig: Rig, report: Report) -> None:
        self.rig, self.report, self.floors = rig, report, rig.floors
        self._peers: dict[str, Cost] = {}
        self._rates: dict[bool, float] = {}

    @cached_property
    def defaults(self) -> dict[str, int]:
        self.rig.load()
        return {name: int(self.rig.guest.read(f"{PARAMETERS}/{name}"))
                for name in (*TIMERS, "refresh_interval_s")}

    def load_quietly(self, *timers: str) -> None:
        """With a timer on from the start, HCAs are asked for missing names for two minutes."""
        defaults = self.defaults
        self.rig.load(**dict.fromkeys(TIMERS, 0))
        for name in timers:
            self.rig.bench.set_parameter(name, defaults[name])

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
        report.speedup("... against `ibnetdiscover`", tree, peer, 2.5)
        report.speedup(f"... against `-o {SMP_WINDOW}`", tree, windowed, 1.25)
        report.figure("Load until the counters have their files too", counters)
        report.figure("Load with no directories for ports", report.repeat(
            lambda: self.rig.load(**dict.fromkeys(TIMERS, 0), sysfs_detail="nodes")[0]))

    def _periodic(self, counters: bool) -> list[tuple[Cost, int]]:
        """Passes at the default interval, each with the PMA queries of its share of the refresh."""
        rig, passes = self.rig, []
        if counters:
            rig.load(sweep_interval_ms=0)
        else:
            self.load_quietly("sweep_interval_ms")
        for generation in range(2, 2 + self.report.runs):
            rig.mads.reset()
            with rig.mads.hook(lambda _: None, mgmt_class=wire.PMA, when=is_refresh) as refresh:
                passes.append((rig.wait_pass(generation, counters), refresh.hits))
            rig.check_complete()
        return passes

    def sweep(self) -> None:
        peer, floor = self.peer("ibnetdiscover"), self.floor(self.floors.sweep)
        ours = median_cost(cost for cost, _ in self._periodic(counters=False))
        self.report.figure("Sweep with no rounds, with its share of the refresh", ours, floor)
        self.report.figure("... as a share of `ibnetdiscover`'s", f"{ours.mads / peer.mads:.2f}")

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
                               f"the refresh adds {refresh:.0f}")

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

    def _offer_everything(self) -> None:
        """The rows that call this come last, as the devices stay that way."""
        self.rig.bench.topology.offer_physical_layer()
        for node in self.rig.bench.topology:
            node.pma = "additional"

    def physical(self) -> None:
        rig = self.rig
        self._offer_everything()

        def per_port(detail: str) -> float:
            rig.unload()
            before = rig.kernel_memory()
            rig.load(sysfs_detail=detail, **dict.fromkeys(TIMERS, 0))
            rig.bench.rescan()
            return (rig.kernel_memory() - before) / self.floors.ports

        for detail in MEMORY_TARGETS:
            report_memory(self.report, detail,
                          median(per_port(detail) for _ in range(self.report.runs)),
                          ", with slow facts")

    def _count(self, passes: int) -> tuple[int, Counter[tuple[int, int]]]:
        """The directed SMPs of so many sweeps, and all other MADs of as many rounds."""
        bench, mads = self.rig.bench, self.rig.mads
        first = {counters: bench.generation(counters=counters) + 1 for counters in (False, True)}
        # Sweeps and rounds drift apart, so each kind is counted between ends of its own passes.
        sent: dict[tuple[bool, int], Counter[tuple[int, int, int]]] = {}

        def sample() -> bool:
            for counters, start in first.items():
                if (done := bench.generation(counters=counters) - start) in (0, passes):
                    sent.setdefault((counters, done), mads.sent.copy())
            return len(sent) == 4

        wait_for(sample, "a whole refresh", TIMEOUT, 0.2)
        sweeps, rounds = (sent[counters, passes] - sent[counters, 0] for counters in (False, True))
        others: Counter[tuple[int, int]] = Counter()
        for (mgmt_class, _, attribute), count in rounds.items():
            others[mgmt_class, attribute] += count * (mgmt_class != wire.SMP_DR)
        return sum(n for key, n in sweeps.items() if key[0] == wire.SMP_DR), others

    def quiet(self) -> None:
        """At the default parameters, over a whole refresh."""
        rig, report, peer = self.rig, self.report, self.peer("ibnetdiscover")
        self._offer_everything()
        self.load_quietly(*TIMERS)
        wait_traps(rig.bench)
        # The first round reads all slow facts, and the sweep after it all ports.
        rig.bench.wait_generation(2, counters=True)
        rig.bench.wait_passes()
        passes = self.defaults["refresh_interval_s"] * 1000 // self.defaults["sweep_interval_ms"]
        directed, others = self._count(passes)
        rig.check_complete()

        share = directed / passes / peer.mads
        report.target("Directed SMPs of a quiet sweep", f"{directed / passes:,.0f}, {share:.3f} of "
                      "`ibnetdiscover`'s", "0.10", share <= 0.1)
        everything = directed + others.total()
        per_port = everything / passes / (2 * self.floors.links)
        report.target("All MADs of a quiet interval", f"{everything / passes:,.0f}, {per_port:.2f} "
                      "a cabled port", "1.5", per_port <= 1.5)
        slow = (sum(others[key] for key in SLOW_FACTS) +
                others[wire.SMP_LID, wire.NODE_INFO] - passes * self.floors.lids)
        share = slow / (everything - slow)
        report.target("... the slow facts among them", f"{slow / passes:,.0f}, {share:.1%} more",
                      "6%", share <= 0.06)


SLOW_FACTS = ((wire.SMP_LID, wire.PORT_INFO_EXT), (wire.PMA, wire.SPEEDS_COUNTERS),
              (wire.PMA, wire.SAMPLES_CONTROL), (wire.NVIDIA, wire.GENERAL_INFO))
MEMORY_TARGETS = {"counters": 11, "nodes": 2}


def report_memory(report: Report, detail: str, per_port: float, remark: str = "") -> None:
    limit = MEMORY_TARGETS[detail]
    report.target(f"Memory a port, `sysfs_detail={detail}`{remark}", f"{per_port / 1000:.2f} kB",
                  f"{limit} kB", per_port <= limit * 1000)


def report_cable(report: Report, cost: Cost, switch_port: Port | None, ms: int = 1000) -> None:
    assert switch_port
    # Trap 128 names a switch, but no port.
    report.target("Pulled cable to uevent", cost, f"{duration(ms / 1000)}, 300 MADs",
                  cost.seconds <= ms / 1000 and cost.mads < 300,
                  f"{switch_port.node.num_ports + 1} MADs")


ROWS: dict[str, Callable[[Comparison], None]] = {
    row.__name__: row for row in (Comparison.rate, Comparison.load, Comparison.sweep,
                                  Comparison.round, Comparison.commands, Comparison.cable,
                                  Comparison.memory, Comparison.physical, Comparison.quiet)}
