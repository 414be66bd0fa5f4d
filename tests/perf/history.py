# SPDX-License-Identifier: GPL-2.0
"""The history store on the host's own CPU: the command reads replayed dumps, with no guest."""

import random

from bench import Topology
from tool.recorded import DAY, HOUR, MINUTE, SECOND, Recorded
from tool.replay import ENUM

from .host import MB, Usage, typical, usage
from .report import Report, duration

TICK = 30 * SECOND
NOISY_PORTS = 20
COUNTERS = [name.removeprefix("COUNTER_") for name in ENUM
            if name.startswith("COUNTER_") and 0 < ENUM[name] <= ENUM["COUNTER_QP1_DROPPED"]]


class Busy(Recorded):
    """Every port has all counters and its own traffic, and some gain errors in every interval."""

    def __init__(self, topology: Topology) -> None:
        super().__init__(topology)
        chance = random.Random(1)
        self.cabled = [port for node in topology for port in node.cabled()]
        for port in self.cabled:
            self.port(port)["COUNTERS"] = dict.fromkeys(COUNTERS, 0)
            self.port(port)["GAINS"] = dict.fromkeys(COUNTERS[:6], 10**6)
        # Encoding takes too long to do for each record. But no counter overflows into the
        # next, so the dump, read as one number, grows by the same number in each tick.
        self._dump = self.directory / str(ENUM["CMD_GET_PORT"])
        self._counters = self._as_number()
        for port in self.cabled:
            words = chance.randrange(10**8, 3 * 10**9) * TICK // SECOND
            self.gain(port, XMIT_WAIT=chance.randrange(10**7),
                      **{name: words // (1 if "DATA" in name else 500) for name in COUNTERS[:6]})
        for port in chance.sample(self.cabled, NOISY_PORTS):
            self.gain(port, RCV_ERRORS=3, XMIT_DISCARDS=40)
        self._tick = self._as_number() - self._counters
        self._size = self._dump.stat().st_size
        self._counters += self._tick * (100 * DAY // TICK)
        self._ports = {}
        self._nodes = (self.directory / str(ENUM["CMD_GET_NODE"])).read_bytes()
        self.nodes = {}
        self._chance = chance

    def _as_number(self) -> int:
        self.write()
        return int.from_bytes(self._dump.read_bytes(), "little")

    def advance(self, ms: int) -> None:
        """A link flaps every hour, and the ring keeps a few."""
        if (self.now + ms) // HOUR != self.now // HOUR:
            port = self._chance.choice(self.cabled)
            assert port.peer
            self.tell("LINK_FLAP", NODE_GUID=port.node.guid, PORT=port.number, FLAPS=1,
                      PEER_GUID=port.peer.node.guid, PEER_PORT=port.peer.number)
            del self.events[:-3]
        self.wait(ms)
        self._counters += self._tick * (ms // TICK)
        self.write()
        self._dump.write_bytes(self._counters.to_bytes(self._size, "little"))
        (self.directory / str(ENUM["CMD_GET_NODE"])).write_bytes(self._nodes)

    def measure(self, *arguments: str) -> Usage:
        return usage(["replay", *arguments], {"REPLAY": str(self.directory), **self.env})

    def live(self, ms: int, every: int = TICK) -> list[Usage]:
        found = []
        for _ in range(ms // every):
            self.advance(every)
            found.append(self.measure("record"))
        return found

    def size(self) -> float:
        return sum(path.stat().st_size for path in self.db.parent.iterdir())


def compare_with_metrics(fabric: Busy, report: Report) -> None:
    """Over ten minutes in which old records are thinned."""
    records, metrics = [], []
    for _ in range(10 * MINUTE // TICK):
        records += fabric.live(TICK)
        metrics.append(fabric.measure("metrics", "--output", str(fabric.directory / "prom")))
    record, peer = typical(records), typical(metrics)
    worst = Usage(*(max(column) for column in zip(*records)))
    report.figure("`metrics`", peer, f"{duration(peer.wall)} in all")
    report.target("`record`", record, "no longer than `metrics`", record.cpu <= peer.cpu,
                  f"{duration(record.wall)} in all")
    report.target("... the worst of 20, which thins", worst, "100 MB", worst.memory < 100 * MB)


def ask(fabric: Busy, report: Report, since: str, until: str) -> None:
    hosts = sorted({node.description.split()[0].decode() for node in fabric.topology
                    if not node.is_switch and b"Mellanox" not in node.description})
    hosts = random.Random(1).sample(hosts, min(64, len(hosts)))
    for what, arguments in ("`check`", ["check", "--ignore", "link_slow,link_degraded"]), (
            f"`report` of {len(hosts)} hosts, from {since} to {until} ago",
            ["report", *hosts, "--since", since, "--until", until]):
        usage = typical([fabric.measure(*arguments) for _ in range(report.runs)])
        report.target(what, usage, "1 s", usage.cpu < 1, f"{duration(usage.wall)} in all")


def month(topology: Topology, report: Report) -> None:
    """Records of five minutes are thinned to the same rows as ten of 30 s, and save time."""
    fabric = Busy(topology)
    fabric.live(28 * DAY + HOUR, every=5 * MINUTE)
    fabric.live(2 * DAY + HOUR)
    compare_with_metrics(fabric, report)
    rows = dict(fabric.sql("SELECT coarse, count(*) FROM traffic GROUP BY coarse"))
    report.target("30 days", f"{fabric.size() / MB:.0f} MB", "400 MB", fabric.size() <= 400 * MB,
                  f"{rows[0]:,} records, and {rows[1]:,} of five minutes")
    ask(fabric, report, "25h", "24h")


def hour(topology: Topology, report: Report) -> None:
    fabric = Busy(topology)
    fabric.live(HOUR)
    report.figure("An hour", f"{fabric.size() / MB:.0f} MB")
    ask(fabric, report, "1h", "0s")
    fabric.measure("record", "--keep-records", "1h")
    compare_with_metrics(fabric, report)
