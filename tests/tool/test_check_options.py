# SPDX-License-Identifier: GPL-2.0
"""`check --expect` and `check --ignore`."""

import re

import pytest
from bench import REPO
from sanitized import CASES, as_json, ibfabric

HEALTHY, SLOW, OTHER = (CASES / f"{name}.topo" for name in ("healthy", "clean", "other-fabric"))


def expecting(*files, status):
    options = [word for file in files for word in ("--expect", file)]
    return as_json("check", "--from", HEALTHY, *options, status=status)["findings"]


@pytest.mark.parametrize("files", [(OTHER, HEALTHY), (HEALTHY, OTHER), (OTHER,)])
def test_an_expected_fabric_that_is_not_seen_is_critical(files):
    [finding] = expecting(*files, status=2)
    assert finding["kind"] == "unexpected" and str(OTHER) in finding["text"]
    assert [item["node"]["name"] for item in finding["items"]] == ["MF0;storage-a:MQM8700/U1"]


@pytest.mark.parametrize("files", [(SLOW, HEALTHY), (HEALTHY, SLOW)])
def test_two_files_of_one_fabric_both_count(files):
    [finding] = expecting(*files, status=1)
    assert finding["text"] == f"1 difference from {SLOW}"


def test_shared_hosts_mean_a_new_switch_unless_another_file_has_the_switch(tmp_path):
    rail = tmp_path / "rail"
    rail.write_text(HEALTHY.read_text().replace("bb0001", "ee0001"))
    [finding] = expecting(rail, status=1)
    assert finding["items"][0]["text"].startswith("replaced switch")
    [finding] = expecting(rail, HEALTHY, status=2)
    assert finding["text"] == f"the fabric of {rail} is not among those seen"


@pytest.mark.parametrize("kinds", ["node_lots", "link_slow,node_lots", "node_lots link_slow"])
def test_an_unknown_kind_is_refused(kinds):
    result = ibfabric("check", "--from", SLOW, "--ignore", kinds, status=3)
    assert "'node_lots' is not a kind of finding" in result.stderr and not result.stdout


def test_kinds_are_listed_in_any_usual_way():
    ibfabric("check", "--from", SLOW, "--ignore", "stale", status=1)
    ibfabric("check", "--from", SLOW, "--ignore", "stale, LINK_SLOW,", "--ignore", "errors")


def test_the_kinds_are_those_that_the_rules_report():
    """A new kind of finding must be added to check/kinds.c."""
    tool = REPO / "tools/ibfabric"
    rules = "".join(path.read_text() for path in [*tool.glob("check/*.c"), tool / "live/sm.c"])
    reported = {*re.findall(r'(?:SEV_\w+|severity(?:\(c\))?),\s+"([a-z_]+)",', rules),
                *re.findall(r'"((?:sm|route|mcast)_[a-z_]+)"', rules)}
    listed = ibfabric("check", "--ignore", "?", status=3).stderr.split("The kinds are:")[1]
    assert set(listed.split()) == reported
