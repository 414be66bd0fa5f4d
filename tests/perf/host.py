# SPDX-License-Identifier: GPL-2.0
"""The command's CPU time and memory on the host, with no guest."""

import resource
import subprocess
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench import REPO, BenchError
from tool.sanitized import libraries

from .report import duration

BUILD = REPO / "build/perf-host"
MB = 10**6


class Usage(NamedTuple):
    cpu: float
    wall: float
    memory: float

    def __str__(self) -> str:
        return f"{duration(self.cpu)} of CPU, {self.memory / MB:.0f} MB"


def build() -> None:
    """`ibfabric` as it ships, and `replay`: the same but for netlink and the clocks."""
    tool = REPO / "tools/ibfabric"
    BUILD.mkdir(parents=True, exist_ok=True)
    subprocess.run(["make", "-s", "-j2", "-C", tool, f"O={BUILD}"], check=True, timeout=900)
    objects = [BUILD / source.relative_to(tool).with_suffix(".o") for source in tool.rglob("*.c")
               if source != tool / "source/netlink.c"]
    for name, inputs in (("replay", [REPO / "tests/tool/replay.c", *objects, *libraries(),
                                     "-D_GNU_SOURCE", "-Wl,--wrap=clock_gettime"]),
                         ("stopwatch", [Path(__file__).with_name("stopwatch.c"), "-pthread"])):
        subprocess.run(["gcc", "-O2", f"-I{tool}", f"-I{REPO}/include/uapi", "-o", BUILD / name,
                        *map(str, inputs)], check=True, timeout=300)


def usage(command: list[str], environment: dict[str, str], fails: bool = False) -> Usage:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([BUILD / "stopwatch", "run", "/dev/null", BUILD / command[0],
                           *command[1:]], env=environment, capture_output=True, text=True,
                          timeout=300)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != fails or done.stderr:
        raise BenchError(f"{' '.join(command)}: {done.stderr}")
    wall, memory = map(float, done.stdout.split())
    return Usage(sum(after[:2]) - sum(before[:2]), wall, memory)


def typical(runs: list[Usage]) -> Usage:
    return Usage(*(median(column) for column in zip(*runs)))
