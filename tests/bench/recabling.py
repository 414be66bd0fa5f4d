# SPDX-License-Identifier: GPL-2.0
"""Random changes to any cable but the observer's. They need no guest."""

import random

from .subnet import Subnet
from .topology import Port

RATES = ("4X", "EDR"), ("1X", "EDR"), ("4X", "FDR"), ("4X", "QDR"), ("1X", "SDR")


class Recabling:
    """A change returns a few words on what it did, or none if it had nothing to do.

    None waits for the SM. A swap can cable a switch to itself, and a host to a host.
    """

    def __init__(self, subnet: Subnet, dice: random.Random) -> None:
        self.subnet, self.topology, self.dice = subnet, subnet.topology, dice
        self.observer = self.topology.default_port()
        self.others = [node for node in self.topology
                       if node is not self.observer.node and node.cabled()]
        self.cables = [link for link in self.topology.links() if self.observer not in link]
        self.touched: set[Port] = set()
        self.changes = [self.pull, self.plug, self.flap, self.swap, self.kill, self.repair,
                        self.retrain]

    def _cabled(self) -> list[Port]:
        return [one for one, other in self.topology.links() if self.observer not in (one, other)]

    def _pull(self, port: Port) -> None:
        self.touched.update(self.subnet.pull(port, settle=False))

    def _plug(self, one: Port, other: Port) -> None:
        self.touched.update(self.subnet.plug(one, other, settle=False))

    def pull(self) -> str:
        ports = self._cabled()
        if ports:
            self._pull(port := self.dice.choice(ports))
        return str(port) if ports else ""

    def plug(self) -> str:
        free = [link for link in self.cables if not any(end.peer for end in link)]
        if free:
            self._plug(*(link := self.dice.choice(free)))
        return str(link[0]) if free else ""

    def flap(self) -> str:
        if not (ports := self._cabled()):
            return ""
        peer = (port := self.dice.choice(ports)).peer
        assert peer
        self._pull(port)
        self._plug(port, peer)
        return str(port)

    def swap(self) -> str:
        ports = [end for port in self._cabled() for end in (port, port.peer)
                 if end and end.node.is_switch]
        if len(ports) < 2:
            return ""
        one, other = self.dice.sample(ports, 2)
        far = one.peer, other.peer
        if not (far[0] and far[1]) or other in far:
            return ""
        with self.subnet.change(settle=False):
            self._pull(one)
            self._pull(other)
            self._plug(one, far[1])
            self._plug(other, far[0])
        return f"{one} {other}"

    def kill(self) -> str:
        node = self.dice.choice([n for n in self.others if self.observer.peer not in n.cabled()])
        self.touched.update(self.subnet.kill(node, settle=False))
        return node.name

    def repair(self) -> str:
        """Put every cable back in its first place, so that the fabric does not waste away."""
        wrong = [(one, other) for one, other in self.cables if one.peer is not other]
        for link in wrong:
            for end in link:
                if end.peer:
                    self._pull(end)
            self._plug(*link)
        return f"{len(wrong)} cables" if wrong else ""

    def retrain(self) -> str:
        if not (ports := self._cabled()):
            return ""
        port, (width, speed) = self.dice.choice(ports), self.dice.choice(RATES)
        self.touched.update(ends := (port, port.peer or port))
        with self.subnet.lock:
            self.subnet.set_rate(port, width, speed)
            # A link that stays up can come to another rate only through its error recovery.
            for end in ends:
                end.counters["link_error_recovery"] = end.counters.get("link_error_recovery", 0) + 1
        return f"{port} {width} {speed}"
