# SPDX-License-Identifier: GPL-2.0
"""`check --design`, a plan and `topology --slurm` on the host's own CPU, with no guest."""

import itertools
import json
import random
import subprocess
from pathlib import Path

from bench import BenchError, fat_tree3
from bench.designs import swap, with_rails
from tool.replay import Replay
from tool.sanitized import dump

from .host import BUILD, MB, Usage, typical, usage
from .report import Report

COMMANDS = ("check --design", "diff PLAN", "check --expect PLAN", "topology --csv",
            "topology --slurm")
PODS = 4, 16            # of 1,024 adapters
RAILS = 1, 8
SWAPS = 4               # in a pod
MAX_SECONDS, MAX_MB, MAX_GROWTH = 2, 300, 1.5


class Site:
    """A three-level fat tree, its plan, and then some swapped cables in each pod."""

    def __init__(self, pods: int, rails: int) -> None:
        tree, chance = with_rails(fat_tree3(pods, 64), rails), random.Random(1)
        for lid, node in enumerate(tree, 1):
            node[0 if node.is_switch else 1].lid = lid
        self.file = str(dump(tree, BUILD / f"cabling{pods}.topo"))
        self.plan = BUILD / f"cabling{pods}.csv"
        self.plan.write_text(self._output("topology", "--csv"))
        for pod in range(pods):
            leaves = [tree[f"leaf{32 * pod + i}"] for i in chance.sample(range(32), 2 * SWAPS)]
            for i, (a, b) in enumerate(zip(leaves[::2], leaves[1::2])):
                # Uplinks begin at port 33. With one rail, a host may be on any leaf.
                port = 2 * i + (1 if rails > 1 and i % 2 else 33)
                swap(a[port], b[port + 1])
        dump(tree, Path(self.file))
        self._check(pods * SWAPS)
        self._live = Replay(tree)
        self._environment = self._live.write()

    def _output(self, *arguments: str) -> str:
        return subprocess.run([BUILD / "ibfabric", *arguments, "--from", self.file], text=True,
                              stdout=subprocess.PIPE, timeout=300).stdout

    def _check(self, swaps: int) -> None:
        """A run that missed something would be fast for the wrong reason."""
        changes = json.loads(self._output("diff", str(self.plan), "--json"))["changes"]
        findings = json.loads(self._output("check", "--design", "--json"))["findings"]
        wrong = sum(len(finding["items"]) for finding in findings if finding["severity"] != "note")
        if len(changes) != swaps or wrong != 2 * swaps:
            raise BenchError(f"{swaps} swaps gave {len(changes)} changes and {wrong} wrong cables")

    def measure(self, what: str, source: str) -> Usage:
        words = [str(self.plan) if word == "PLAN" else word for word in what.split()]
        command = (["replay", *words] if source == "netlink" else
                   ["ibfabric", *words, "--from", self.file])
        return usage(command, self._environment, fails=words[0] != "topology")


def run(report: Report) -> None:
    for rails in RAILS:
        report.heading(f"Cabling on the host: {PODS[1] * 1024:,} adapters, {rails} a host")
        sites = [Site(pods, rails) for pods in PODS]
        for what, source in itertools.product(COMMANDS, ("a dump", "netlink")):
            # In turns, so that a change of the host's load hits both sizes.
            runs = [[site.measure(what, source) for site in sites] for _ in range(report.runs)]
            small, large = (typical(list(column)) for column in zip(*runs))
            growth = large.cpu / small.cpu * PODS[0] / PODS[1]
            report.target(f"`{what}`, from {source}", f"{large}; growth {growth:.2f}",
                          f"{MAX_SECONDS} s, {MAX_MB} MB; {MAX_GROWTH}",
                          large.cpu < MAX_SECONDS and large.memory < MAX_MB * MB and
                          growth <= MAX_GROWTH, f"a quarter of it: {small}")
