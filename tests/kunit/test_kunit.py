# SPDX-License-Identifier: GPL-2.0
"""Runs the KUnit suites in the debug kernel, and checks their KTAP against the sources."""

import os
import re
from pathlib import Path

import pytest

HERE = Path(__file__).parent
FAILSLAB = "/sys/kernel/debug/failslab"


def cases_in_sources():
    """Every function that looks like a case, whether or not it was put in its suite."""
    return {(f"ib_fabric_{path.name.removesuffix('_test.c')}", name)
            for path in HERE.glob("*_test.c")
            for name in re.findall(r"^static void (\w+)\(struct kunit \*test\)$",
                                   path.read_text(), re.MULTILINE)}


def passed_cases(ktap):
    """A case that failed or was skipped is not among them."""
    passed, suite = set(), None
    for line in ktap:
        if match := re.fullmatch(r" +# Subtest: (\w+)", line):
            suite = match[1]
        elif match := re.fullmatch(r" +ok \d+ (\w+)", line):
            passed.add((suite, match[1]))
    return passed


def test_only_a_plain_ok_is_a_pass():
    ktap = ["    # Subtest: a", "    ok 1 good", "    not ok 2 bad", "    ok 3 lazy # SKIP why",
            "not ok 1 a", "    # Subtest: b", "    ok 1 good", "ok 2 b"]
    assert passed_cases(ktap) == {("a", "good"), ("b", "good")}


@pytest.mark.kernels("debug")
def test_every_case_passes(machines, bench):
    """The bench fails the test on any kernel warning, and the run on any leak."""
    guest = bench.guest
    module = machines.get("debug").install("kunit")
    settings = {name: guest.read(f"{FAILSLAB}/{name}") for name in ("verbose", "ignore-gfp-wait")}
    try:
        for name in settings:
            guest.write(f"{FAILSLAB}/{name}", 0)
        guest.insmod(module, os.environ.get("IB_FABRIC_KUNIT", ""), timeout=3600)
        guest.rmmod("ib_fabric_kunit")
    finally:
        if guest.alive:
            for name, value in settings.items():
                guest.write(f"{FAILSLAB}/{name}", value)

    ktap = guest.dmesg()
    print("\n".join(ktap))
    expected = cases_in_sources()
    assert expected
    assert passed_cases(ktap) == expected
    assert not [line for line in ktap if line.lstrip().startswith("not ok")]
