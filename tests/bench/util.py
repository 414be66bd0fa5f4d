# SPDX-License-Identifier: GPL-2.0
"""Paths, errors and waiting."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

REPO = Path(__file__).resolve().parents[2]
REAL_FABRICS = REPO.parent / "shared" / "fabrics"

# A prefix for commands that must not outlive the bench, however it ends.
DIE_WITH_PARENT = ("setpriv", "--pdeathsig", "TERM")

# Seconds. A wait ends by its condition; this only ends a test that has failed.
PATIENCE = 300
# libibmad gives up by a clock of its own. A MAD that is really lost is reported sooner.
PATIENT_TOOL = ("-t", "20000")

T = TypeVar("T")


class BenchError(Exception):
    """A part of the bench failed, or a wait ran out."""


def wait_for(condition: Callable[[], T | None], what: str = "a condition",
             timeout: float = PATIENCE, interval: float = 0.02) -> T:
    """Return the first true value of condition()."""
    deadline = time.monotonic() + timeout
    while True:
        if value := condition():
            return value
        if time.monotonic() > deadline:
            raise BenchError(f"waited {timeout:g} s for {what}")
        time.sleep(interval)
