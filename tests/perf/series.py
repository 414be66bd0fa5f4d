# SPDX-License-Identifier: GPL-2.0
"""The series and the cost of `metrics` at each detail, on replayed dumps, with no guest."""

import subprocess

from bench import BenchError, Topology, fat_tree, fat_tree3

from .history import TICK, Busy
from .host import BUILD, MB, typical
from .report import Report

DETAILS = "full", "compact", "links", "summary"
MAX_SUMMARY = 100_000


def measure(topology: Topology, report: Report) -> None:
    hosts, switches = (len(topology.of_kind(kind)) for kind in ("ca", "switch"))
    report.heading(f"`metrics` on the host: {hosts:,} hosts, {switches:,} switches")
    fabric = Busy(topology)
    fabric.live(2 * TICK)
    for detail in DETAILS:
        arguments = "metrics", "--detail", detail
        text = subprocess.run([BUILD / "replay", *arguments], stdout=subprocess.PIPE, check=True,
                              env={"REPLAY": str(fabric.directory), **fabric.env},
                              timeout=300).stdout
        series = text.count(b"\ninfiniband_")
        cost = typical([fabric.measure(*arguments) for _ in range(report.runs)])
        what, remark = f"Series with `--detail {detail}`", f"{len(text) / MB:.1f} MB; {cost}"
        if detail != "summary":
            report.figure(what, f"{series:,}", remark)
        elif text.count(b"_per_second{") != 4 * (hosts + switches):
            raise BenchError("the summary lacks some host or switch")
        else:
            report.target(what, f"{series:,}", f"{MAX_SUMMARY:,}", series <= MAX_SUMMARY, remark)


def run(report: Report) -> None:
    measure(fat_tree(36, 18, 18, radix=36), report)
    measure(fat_tree3(16, 64), report)
