# SPDX-License-Identifier: GPL-2.0
"""Outages whose number and cause are known, while the module's timers and traps run.

A drill needs a fat tree that is whole, with a spare CA "xdr" of two ports, and leaves it so.
"""

import random
import time
from collections.abc import Callable, Sequence

from . import wire
from .host import wait_traps
from .recabling import Recabling
from .scenario import Bench
from .topology import Node, Port
from .traffic import Hook
from .truth import MARK, assert_true, news
from .util import wait_for

# Seconds: too short for any pass to see, or long enough for some
PAUSES = 0, 0, 0.1, 0.6
WEEK_S = 7 * 24 * 3600


def share_address(bench: Bench, adapter: Node) -> Hook:
    """Make its ports planes. ibsim gives each a LID; all show the first's, which gets packets."""
    lid = bench.subnet.lid(adapter[1]).to_bytes(2, "big")
    for plane in adapter.ports.values():
        plane.guid = adapter[1].guid
    return bench.mads.rewrite(lambda x: x.data.__setitem__(slice(16, 18), lid), node=adapter,
                              mgmt_class=wire.SMP, attribute=wire.PORT_INFO)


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

    def lost_reports(self) -> str:
        """With no refresh to help, a round and a light sweep find any change to the cables."""
        bench, recabling, done = self.bench, Recabling(self.bench.subnet, self.dice), []
        refresh = bench.guest.read("/sys/module/ib_fabric/parameters/refresh_interval_s")
        wait_traps(bench)
        bench.set_parameter("refresh_interval_s", WEEK_S)
        with bench.mads.drop(method=wire.REPORT):
            for change in *self.dice.sample(recabling.changes, 3), recabling.repair:
                done.append(f"{change.__name__} {change()}")
                bench.subnet.settle()
                bench.wait_passes(counters=True)
                self._wait_sweeps(2)
                assert_true(bench)
            self._assert_light()
        bench.set_parameter("refresh_interval_s", refresh)
        self.converge()
        bench.events()
        return ", ".join(done)

    def _assert_light(self) -> None:
        """Or the drill has proved nothing: hosts' links are left to their counters."""
        links = {port for leaf in self.leaves for port in leaf.cabled()
                 if port.peer and not port.peer.node.is_switch}
        self.bench.wait_passes(counters=True)
        self._wait_sweeps(2)
        read: set[Port | None] = set()
        with self.bench.mads.hook(lambda x: read.add(x.port), mgmt_class=wire.SMP_DR,
                                  attribute=wire.PORT_INFO):
            self._wait_sweeps(2)
        assert read and links - read, f"{len(read)} ports were read"

    def _wait_sweeps(self, count: int) -> None:
        """The first may have begun already. Other commits move the generation too."""
        for _ in range(count):
            last = self.bench.read("sweep_duration_us")
            wait_for(lambda: self.bench.read("sweep_duration_us") != last, "a sweep")

    def planes(self) -> str:
        """The adapter takes two hosts' places for a while, and loses a plane now and then."""
        bench, subnet, adapter = self.bench, self.bench.subnet, self.bench.topology["xdr"]
        places, planes = [leaf[1] for leaf in self.leaves], list(adapter.ports.values())
        hosts = [place.peer for place in places]
        outages = self.dice.randint(1, 3)

        def recable(ends: Sequence[Port | None]) -> None:
            with subnet.change():
                for place, end in zip(places, ends):
                    subnet.pull(place)
                    subnet.plug(place, end)

        recable(planes)
        with share_address(bench, adapter):
            for plane in planes:
                plane.counters[MARK] += 10
            news(bench, rescans=2)
            before = self._counts(planes)
            for _ in range(outages):
                subnet.pull(planes[1])
                assert news(bench) == [f"link_down {self.leaves[1].name} xdr"]
                subnet.plug(planes[1])
                assert news(bench) == [f"link_up {self.leaves[1].name} xdr"]
            assert self._counts(planes) == [before[0], before[1] + outages]
            assert [bench.counters(p)[MARK] for p in planes] == [p.counters[MARK] for p in planes]
            assert bench.read("counter_failures") == "0"
        recable(hosts)
        self.converge()
        bench.events()
        return f"{outages} times"
