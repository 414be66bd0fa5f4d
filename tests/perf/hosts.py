# SPDX-License-Identifier: GPL-2.0
"""Questions about one host, of replayed netlink and of a snapshot, with no guest."""

import contextlib
import sqlite3
import subprocess

from bench import BenchError, fat_tree3
from bench.designs import with_rails
from tool.recorded import DAY, HOUR

from .history import TICK, Busy
from .host import BUILD, MB, Usage, typical
from .report import Report, duration

HOST = "host1234"
# A list with an empty name in it is answered from the whole fabric.
WHOLE = f"{HOST},"
MAX_SHARE, MAX_SECONDS, MAX_MB = 0.2, 0.3, 100


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


class Site(Busy):
    def __init__(self, pods: int, rails: int) -> None:
        super().__init__(with_rails(fat_tree3(pods, 64), rails))
        index = (self.directory / "index").read_bytes()
        self.live(2 * TICK)
        (self.directory / "index").write_bytes(index)
        self.store_cables()

    def store_cables(self) -> None:
        """As 100 days of `cables` leave them: the total, then three hours, at a raw BER of 1e-8."""
        windows = b"".join(varint(number) for ms in (100 * DAY, HOUR, HOUR, HOUR) for number in (
            self.now, ms, ms * 425 * 10**6, ms * 4, 0, 0)) + bytes(6)
        with contextlib.closing(sqlite3.connect(self.db)) as db, db:
            db.executemany("INSERT INTO cable VALUES (?, ?, 0, ?, 'MT2400FT00000','','','', ?)", (
                (port.node.guid, port.number, self.now,
                 bytes(1) + varint(port.peer.node.guid) + bytes(2) + windows)
                for port in self.cabled if port.peer))

    def output(self, *arguments: str) -> bytes:
        return subprocess.run([BUILD / "replay", *arguments], stdout=subprocess.PIPE, check=True,
                              env={"REPLAY": str(self.directory), **self.env}, timeout=300).stdout

    def typical(self, report: Report, *commands: list[str]) -> list[Usage]:
        """In turns, so that a change of the host's load hits all."""
        runs = [[self.measure(*command) for command in commands] for _ in range(report.runs)]
        return [typical(list(column)) for column in zip(*runs)]


def ask_snapshot(site: Site, report: Report) -> None:
    file = site.directory / "snapshot.json"
    [writing] = site.typical(report, ["snapshot", "-o", str(file)])
    report.figure("`snapshot`", writing, f"{file.stat().st_size / MB:.1f} MB")
    if site.output("check", HOST, "--from", str(file)) != site.output("check", WHOLE):
        raise BenchError("the snapshot gives another verdict")
    host, whole = site.typical(report, ["check", HOST, "--from", str(file)],
                               ["check", "--from", str(file)])
    report.target("`check HOST --from SNAPSHOT`", host, f"{MAX_SECONDS} s, {MAX_MB} MB",
                  host.cpu < MAX_SECONDS and host.memory < MAX_MB * MB, f"all hosts: {whole}")


def ask_module(site: Site, report: Report, remark: str) -> None:
    for command in "links", "port", "check":
        if site.output(command, HOST) != site.output(command, WHOLE):
            raise BenchError(f"`{command}` answers differently from a part")
        part, whole = site.typical(report, [command, HOST], [command, WHOLE])
        report.target(f"`{command} HOST`, {remark}", f"{part.cpu / whole.cpu:.2f} of the whole",
                      f"{MAX_SHARE}", part.cpu / whole.cpu <= MAX_SHARE,
                      f"{duration(part.cpu)} of {duration(whole.cpu)}")


def run(report: Report) -> None:
    for pods, rails in (2, 1), (16, 1), (16, 8):
        site = Site(pods, rails)
        ports = sum(len(node.ports) for node in site.topology)
        report.heading(f"One of {pods * 1024 // rails:,} hosts, on the host: {ports:,} ports, "
                       f"adapters a host: {rails}")
        ask_snapshot(site, report)
        if pods > 2:
            ask_module(site, report, "with a history")
            site.db.unlink()
            ask_module(site, report, "with none")
