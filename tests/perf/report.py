# SPDX-License-Identifier: GPL-2.0
"""Figures as the rows of a Markdown table, printed as they come."""

import os
from collections.abc import Callable, Iterable
from statistics import median
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    mads: float

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.mads:,.0f} MADs"


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def median_cost(costs: Iterable[Cost]) -> Cost:
    runs = list(costs)
    return Cost(median(run.seconds for run in runs), median(run.mads for run in runs))


class Report:
    def __init__(self, runs: int) -> None:
        self.runs = runs
        self.missed = 0

    def repeat(self, measure: Callable[[], Cost]) -> Cost:
        return median_cost(measure() for _ in range(self.runs))

    def heading(self, title: str) -> None:
        print(f"\n### {title}\n\nLoad average of the host: {os.getloadavg()[0]:.1f}\n\n"
              "| What | Measured | Target | Floor, or remark |\n|---|---|---|---|")

    def figure(self, what: str, value: object, remark: str = "") -> None:
        print(f"| {what} | {value} | | {remark} |")

    def target(self, what: str, value: object, target: str, met: bool, remark: str = "") -> None:
        self.missed += not met
        print(f"| {what} | {value} | {target}: {'met' if met else '**missed**'} | {remark} |")

    def speedup(self, what: str, ours: Cost, peer: Cost, target: float, remark: str = "") -> None:
        ratio = peer.seconds / ours.seconds
        self.target(what, f"{ratio:.3g} times as fast", f"{target:g}", ratio >= target, remark)
