# SPDX-License-Identifier: GPL-2.0
"""Reading Prometheus text, and running the shipped rules on it."""

import json
import re
from decimal import Decimal
from pathlib import Path

from bench import REPO

from .host import run

RULES = REPO / "tools/integration/prometheus/ibfabric.rules.yml"

Labels = dict[str, str]

_LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\[\\"n])*)"')


class Metrics:
    """The infiniband_ samples of a text, by their names without that prefix."""

    def __init__(self, text: str) -> None:
        self.series: dict[str, Decimal] = {}
        self.families: dict[str, list[tuple[Labels, Decimal]]] = {}
        for line in text.split("\n"):
            if not line.startswith("infiniband_"):
                continue
            series, _, value = line.rpartition(" ")
            if series in self.series:
                raise AssertionError(f"{series} comes twice")
            self.series[series] = Decimal(value)
            name = series.partition("{")[0].removeprefix("infiniband_")
            labels = {key: re.sub(r"\\(.)", lambda m: "\n" if m[1] == "n" else m[1], text)
                      for key, text in _LABEL.findall(series)}
            self.families.setdefault(name, []).append((labels, Decimal(value)))

    def find(self, family: str, **labels: object) -> list[tuple[Labels, Decimal]]:
        """The samples with these labels. Numbers stand for GUIDs where the label is one."""
        wanted = {k: f"{v:#018x}" if k.endswith("guid") else str(v) for k, v in labels.items()}
        return [s for s in self.families.get(family, []) if wanted.items() <= s[0].items()]

    def value(self, family: str, **labels: object) -> Decimal:
        [(_, value)] = self.find(family, **labels)
        return value

    def labels(self, family: str, **labels: object) -> Labels:
        [(found, _)] = self.find(family, **labels)
        return found


def checked(text: str) -> Metrics:
    run("promtool", "check", "metrics", stdin=text)
    return Metrics(text)


def assert_after(directory: Path, minutes: list[Metrics], query: str,
                 expected: dict[str, float]) -> None:
    """Run the rules on one scrape a minute; then the query must give these samples, by labels."""
    moving = [{**m.series, **{s: Decimal(60 * i) for s in m.series if "last_execution" in s}}
              for i, m in enumerate(minutes)]
    case = {
        "interval": "1m",
        "input_series": [{"series": name, "values": " ".join(str(m.get(name, "_")) for m in moving)}
                         for name in set().union(*moving)],
        "promql_expr_test": [{
            "expr": query, "eval_time": f"{len(minutes) - 1}m",
            "exp_samples": [{"labels": k, "value": v} for k, v in expected.items()]}],
    }
    file = directory / "case.yml"
    file.write_text(json.dumps({"rule_files": [str(RULES)], "tests": [case]}))
    run("promtool", "test", "rules", file)
