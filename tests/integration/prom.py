# SPDX-License-Identifier: GPL-2.0
"""Reading Prometheus text, and running the shipped rules on it."""

import json
import re
from pathlib import Path
from typing import Any

from prometheus_client.parser import text_string_to_metric_families

from bench import REPO

from .host import run

RULES = REPO / "tools/integration/prometheus/ibfabric.rules.yml"

Labels = dict[str, str]
Case = dict[str, Any]  # a part of promtool's test file


class Metrics:
    """The samples of a text whose names have the prefix. Only series keeps it."""

    def __init__(self, text: str, prefix: str = "infiniband_") -> None:
        self.text = text
        self.series: dict[str, float] = {}  # by their PromQL selectors
        self.families: dict[str, list[tuple[Labels, float]]] = {}
        self.types: dict[str, str] = {}
        for family in text_string_to_metric_families(text):  # type: ignore[no-untyped-call]
            for sample in family.samples:
                if sample.name.startswith(prefix):
                    name = sample.name.removeprefix(prefix)
                    self.families.setdefault(name, []).append((sample.labels, sample.value))
                    self.types[name] = family.type
                    self._add_series(sample.name, sample.labels, sample.value)

    def _add_series(self, name: str, labels: Labels, value: float) -> None:
        pairs = (f"{key}={json.dumps(labels[key], ensure_ascii=False)}" for key in sorted(labels))
        if (series := f"{name}{{{','.join(pairs)}}}") in self.series:
            raise AssertionError(f"{series} comes twice")
        self.series[series] = value

    def find(self, family: str, **labels: object) -> list[tuple[Labels, float]]:
        """The samples with these labels. Numbers stand for GUIDs where the label is one."""
        wanted = {k: f"{v:#018x}" if k.endswith("guid") else str(v) for k, v in labels.items()}
        return [s for s in self.families.get(family, []) if wanted.items() <= s[0].items()]

    def value(self, family: str, **labels: object) -> float:
        [(_, value)] = self.find(family, **labels)
        return value

    def labels(self, family: str, **labels: object) -> Labels:
        [(found, _)] = self.find(family, **labels)
        return found


def checked(text: str) -> Metrics:
    run("promtool", "check", "metrics", stdin=text)
    return Metrics(text)


def alert_names() -> list[str]:
    return re.findall(r"\balert: *(\w+)", RULES.read_text())


def scraped(minutes: list[Metrics], *instances: str, stale: bool = False) -> Case:
    """One scrape a minute, from each instance. Unless `stale`, the monitor keeps up."""
    values = [{**m.series, **{s: 0.0 if stale else 60.0 * i
                              for s in m.series if "last_execution" in s}}
              for i, m in enumerate(minutes)]
    return {"interval": "1m", "input_series": [
        {"series": name.replace("{", f'{{instance="{instance}",', 1) if instance else name,
         "values": " ".join(str(m.get(name, "stale")) for m in values)}
        for name in set().union(*values) for instance in instances or [""]]}


def query_test(query: str, minute: int, expected: dict[str, float]) -> Case:
    return {"expr": query, "eval_time": f"{minute}m",
            "exp_samples": [{"labels": k, "value": v} for k, v in expected.items()]}


def assert_cases(directory: Path, *cases: Case) -> None:
    file = directory / "case.yml"
    file.write_text(json.dumps({"rule_files": [str(RULES)], "tests": cases}))
    run("promtool", "test", "rules", file)


def assert_after(directory: Path, minutes: list[Metrics], query: str,
                 expected: dict[str, float]) -> None:
    """Run the rules on one scrape a minute; then the query must give these samples, by labels."""
    assert_cases(directory, scraped(minutes) | {
        "promql_expr_test": [query_test(query, len(minutes) - 1, expected)]})
