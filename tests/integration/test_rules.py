# SPDX-License-Identifier: GPL-2.0
"""The shipped Prometheus rules, and the queries in the manual."""

import json
import re

import pytest

from bench import REPO
from integration.host import run
from integration.prom import RULES, alert_names
from integration.release import RELEASES

CASES = RULES.with_name("ibfabric.test.yml")
MANUAL = (REPO / "Documentation/alerts.md").read_text()


def test_the_cases_pass():
    run("promtool", "check", "rules", "--lint-fatal", RULES)
    run("promtool", "test", "rules", CASES)


def test_every_alert_has_a_case_and_is_in_the_manual():
    alerts = alert_names()
    assert alerts
    assert [a for a in alerts if a not in CASES.read_text()] == []
    assert [a for a in alerts if f"`{a.removeprefix('Infiniband')}`" not in MANUAL] == []


@pytest.mark.parametrize("commit", RELEASES)
def test_the_names_of_a_release_are_kept(commit):
    """Routes, silences and dashboards go by them."""
    def names(text):
        return set(re.findall(r"- (?:alert|record): (.*)", text))

    released = names(run("git", "-C", REPO, "show", f"{commit}:{RULES.relative_to(REPO)}").stdout)
    assert released and released - names(RULES.read_text()) == set()


def test_the_queries_in_the_manual_parse(tmp_path):
    queries = re.search(r"```promql\n(.*?)```", MANUAL, re.S)[1].split("\n\n")
    rules = [{"record": f"query{i}", "expr": query} for i, query in enumerate(queries)]
    (tmp_path / "rules").write_text(json.dumps({"groups": [{"name": "manual", "rules": rules}]}))
    assert "4 rules found" in run("promtool", "check", "rules", tmp_path / "rules").stdout
