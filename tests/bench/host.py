# SPDX-License-Identifier: GPL-2.0
"""The observing host: the roles of its ports, the SA's Reports to it, and a lack of memory."""

import itertools
import json
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from . import wire
from .scenario import DEBUGFS, Bench, Event
from .util import wait_for

# Only rescans, local port events and Reports start passes.
UNTIMED: dict[str, Any] = {"sysfs_detail": "nodes", "sweep_interval_ms": 0,
                           "counter_interval_ms": 0}
# A query whose reply is dropped outlasts every wait of a test.
ENDLESS: dict[str, Any] = {"timeout_ms": 60000, "retries": 15}

_tids = itertools.count(0x7e57 << 32)


@contextmanager
def hca_fault(bench: Bench, name: str, value: int = 1) -> Iterator[Callable[[], str]]:
    """Set a parameter of the virtual HCA for a while. Gives a way to read it."""
    path = f"/sys/module/vhca/parameters/{name}"
    bench.guest.write(path, value)
    try:
        yield lambda: bench.guest.read(path)
    finally:
        bench.guest.write(path, 0)


def roles(bench: Bench) -> dict[str, str]:
    """debugfs's local_ports, as {"mlx5_0:1": "observer fabric0"}."""
    lines = bench.guest.read(f"{DEBUGFS}/local_ports").splitlines()
    return {name: role for name, _, role in (line.split(" ", 2) for line in lines)}


def wait_roles(bench: Bench, wanted: dict[str, str]) -> None:
    """Wait until the roles of these ports begin with these words."""
    def reached() -> bool:
        now = roles(bench)
        return all(now.get(name, "").startswith(role) for name, role in wanted.items())

    wait_for(reached, f"the roles {wanted}")


def told(events: Iterable[Event]) -> list[str]:
    """Events in short and sorted: "link_down leaf0:1", "node_lost host0", "ready"."""
    def short(event: Event) -> str:
        place = ":".join(event[key] for key in ("IB_NODE_HOST", "IB_PORT") if key in event)
        return f"{event['IB_EVENT']} {place}".strip()

    return sorted(map(short, events))


def assert_told(bench: Bench, *expected: str) -> None:
    """These events come, in any order, and no other before the last of them."""
    if (found := told(bench.events(len(expected)))) != sorted(expected):
        raise AssertionError(f"told of {found}, not of {sorted(expected)}")


def wait_rescan_asleep(bench: Bench, pid: int | str = "$PPID") -> None:
    """Until a writer of rescan waits for its pass. By default it is the guest's agent."""
    wait_for(lambda: "rescan" in bench.guest.run(f"cat /proc/{pid}/task/*/wchan",
                                                 check=False).stdout, "a rescan to wait")


def status(bench: Bench) -> dict[str, Any]:
    """The first fabric in `ibfabric status --json`."""
    text = bench.ibfabric("status", "--json", check=False).stdout
    return dict(json.loads(text)["fabrics"][0])


def wait_traps(bench: Bench, state: str = "active") -> None:
    wait_for(lambda: str(status(bench)["traps"]) == state, f"traps to be {state}")


def report(trap: int, lid: int = 0, port_guid: int = 0) -> bytes:
    """An SA Report of a generic Notice: trap 128 names a switch's LID, 64 and 65 a GID."""
    header = struct.pack(">BBBB4xQH", 1, wire.SA, 2, wire.REPORT, next(_tids), wire.NOTICE)
    details = struct.pack(">H", lid) if trap == 128 else struct.pack(">6xQQ", 0xfe80 << 48,
                                                                     port_guid)
    notice = struct.pack(">B2xBHH2x", 0x81, 2, trap, lid) + details
    return (header.ljust(56, b"\0") + notice).ljust(256, b"\0")


class Failslab:
    """Fails allocations that ib_fabric makes or causes, loaded yet or not. Debug kernel only."""

    def __init__(self, bench: Bench) -> None:
        self._guest = bench.guest
        symbols = [line.split() for line in self._guest.read("/proc/kallsyms").splitlines()]
        text = sorted((int(s[0], 16), s[2], s[3:]) for s in symbols if s[1] in "tT")
        # The virtual HCA was the first module, so all code above it is ib_fabric's.
        above = max(address for address, _, module in text if module == ["[vhca]"]) + 4096
        self._functions = {name: (start, after[0])
                           for (start, name, _), after in zip(text, text[1:])}
        self._set({"verbose": 0, "ignore-gfp-wait": "N", "stacktrace-depth": 32,
                   "require-start": above, "require-end": 0xffffffff_ff000000})
        self._times = 0
        self.spare()

    def spare(self, function: str = "handle_softirqs") -> None:
        """Nothing fails below this one function. Softirqs carry the bench's own wire."""
        start, end = self._functions[function]
        self._set({"reject-start": start, "reject-end": end})

    def confine(self, function: str) -> None:
        """Only allocations below this function of the kernel fail."""
        start, end = self._functions[function]
        self._set({"require-start": start, "require-end": end})

    def _set(self, settings: dict[str, Any]) -> None:
        for name, value in settings.items():
            self._guest.write(f"/sys/kernel/debug/failslab/{name}", value)

    def start(self, every: int, times: int = 1 << 30, after_bytes: int = 0) -> None:
        self._times = times
        self._set({"interval": every, "times": times, "space": after_bytes, "probability": 100})

    def stop(self) -> None:
        self._set({"probability": 0})

    @property
    def failed(self) -> int:
        """Allocations since start()."""
        return self._times - int(self._guest.read("/sys/kernel/debug/failslab/times"))
