# SPDX-License-Identifier: GPL-2.0
"""Outages whose number and cause are known, while the module's timers and traps run.

A drill needs a fat tree that is whole, and leaves it so.
"""

import random
import time
from collections.abc import Callable

from .scenario import Bench
from .topology import Node, Port
from .util import wait_for

# Seconds: too short for any pass to see, or long enough for some
PAUSES = 0, 0, 0.1, 0.6


class Drills:
    def __init__(self, bench: Bench, dice: random.Random, converge: Callable[[], None]) -> None:
        self.bench, self.dice, self.converge = bench, dice, converge
        first = bench.topology.default_port().peer
        self.leaves = [node for node in bench.topology
                       if node.name.startswith("leaf") and first not in node.cabled()]

    def _counts(self, ports: list[Port]) -> list[int]:
        return [int(self.bench.guest.read(f"{self.bench.port_path(port)}/link_down_count"))
                for port in ports]

    def _prepare(self, ports: list[Port]) -> list[int]:
        """Earlier faults may have left link_downed near its end."""
        for port in ports:
            self.bench.subnet.set_counters(port, link_downed=0)
        self.converge()
        self.bench.events()
        return self._counts(ports)

    def _told(self) -> list[str]:
        return [event.get("IB_CAUSE", "flap") for event in self.bench.events()
                if event["IB_EVENT"] in ("link_down", "link_flap")]

    def _wait_reachable(self, node: Node, value: str) -> None:
        path = f"{self.bench.node_path(node)}/reachable"
        wait_for(lambda: self.bench.guest.read(path) == value, f"{node} reachable {value}")

    def bad_cable(self) -> str:
        subnet, port = self.bench.subnet, self.dice.choice(self.leaves)[1]
        assert port.peer
        ends, outages = [port, port.peer], self.dice.randint(3, 12)
        before = self._prepare(ends)
        for _ in range(outages):
            subnet.pull(port, settle=False)
            time.sleep(self.dice.choice(PAUSES))
            subnet.plug(port, settle=False)
            time.sleep(self.dice.choice(PAUSES))
        subnet.settle()
        self.converge()
        counts, told = self._counts(ends), self._told()
        assert counts == [n + outages for n in before], f"{outages} outages: {before}, {counts}"
        assert told and "switch_lost" not in told, told
        return f"{port} {outages} times"

    def power_cycle(self) -> str:
        subnet, leaf = self.bench.subnet, self.dice.choice(self.leaves)
        uplinks = [port for port in leaf.cabled() if port.peer and port.peer.node.is_switch]
        ends = [end for port in leaf.cabled() for end in (port, port.peer) if end]
        before = self._prepare(ends)
        with subnet.lock:
            subnet.kill(leaf, settle=False)
        self._wait_reachable(leaf, "0")
        for port in leaf.ports.values():
            subnet.set_counters(port, link_downed=0)
        for port in uplinks:
            subnet.plug(port, settle=False)
        self._wait_reachable(leaf, "1")
        subnet.revive(leaf)
        self.converge()
        counts, told = self._counts(ends), self._told()
        assert told == ["switch_lost"] * len(uplinks), told
        assert all(now - then <= 1 for now, then in zip(counts, before)), f"{before}, {counts}"
        return leaf.name
