# SPDX-License-Identifier: GPL-2.0
"""Counting and disturbing the MADs that cross the bridge."""

import random
import struct
import time
from collections import Counter
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

from . import wire
from .topology import Node, NodeRef, Port, Topology

if TYPE_CHECKING:
    from .hca import LocalPort

Codes = int | Collection[int] | None

_HEADER = struct.Struct(">xBxB12xH2xI")
_GROUPS = {wire.SMP_DR: "smp", wire.SMP_LID: "smp", wire.PMA: "pma", wire.SA: "sa"}


def _among(value: int, codes: Codes) -> bool:
    return codes is None or (value == codes if isinstance(codes, int) else value in codes)


class Exchange:
    """A request from the guest and its reply. A hook may change reply and copies.

    It may add seconds to delay, during which the query can time out, or to latency.
    entry is the port that the request came in by, and port the one that it asks about.
    A request to the guest, such as a Report, is an exchange whose reply is that request.
    """

    __slots__ = ("source", "hop0", "qp", "lid", "remote_qp", "qkey", "request", "mgmt_class",
                 "method", "attribute", "modifier", "group", "entry", "port", "reply", "delay",
                 "latency", "copies", "probing", "ticket", "held_by")

    def __init__(self, source: "LocalPort", hop0: bool, qp: int, lid: int, remote_qp: int,
                 qkey: int, request: bytes) -> None:
        self.source, self.hop0, self.qp, self.lid = source, hop0, qp, lid
        self.remote_qp, self.qkey, self.request = remote_qp, qkey, request
        self.mgmt_class: int
        self.method: int
        self.attribute: int
        self.modifier: int
        self.mgmt_class, self.method, self.attribute, self.modifier = _HEADER.unpack_from(request)
        self.group = _GROUPS.get(self.mgmt_class, "other")
        self.entry: Port | None = None
        self.port: Port | None = None
        self.reply = bytearray()
        self.delay = self.latency = 0.0
        self.copies = 1
        self.probing = False
        self.ticket = 0
        self.held_by: Hook | None = None

    def __repr__(self) -> str:
        return (f"<class {self.mgmt_class:#x} method {self.method:#x} attribute "
                f"{self.attribute:#x} modifier {self.modifier:#x} to {self.entry or self.lid}>")

    @property
    def node(self) -> Node | None:
        return self.entry.node if self.entry else None

    @property
    def data(self) -> memoryview:
        """The reply's attribute, writable: data[32] is byte 32 of PortInfo."""
        return memoryview(self.reply)[56 if self.mgmt_class == wire.SA else wire.DATA:]

    @property
    def path(self) -> tuple[int, ...]:
        """The exit ports of a directed route."""
        return tuple(self.request[129:129 + self.request[7]])


Action = Callable[[Exchange], object]


class Hook:
    """An action on the exchanges that match. It ends with remove(), or with a with block."""

    def __init__(self, traffic: "Traffic", action: Action, node: NodeRef | None = None,
                 port: int | None = None, mgmt_class: Codes = None, attribute: Codes = None,
                 method: Codes = None, when: Callable[[Exchange], object] | None = None,
                 times: int | None = None, chance: float = 1, seed: int = 0,
                 hop0: bool = True) -> None:
        self.hits = 0
        self._traffic = traffic
        target = None if node is None else traffic.topology.node(node)
        dice = random.Random(seed)

        def run(x: Exchange) -> None:
            if (self.hits != times and (hop0 or not x.hop0)
                    and (target is None or x.node is target)
                    and (port is None or x.port and x.port.number == port)
                    and _among(x.mgmt_class, mgmt_class) and _among(x.attribute, attribute)
                    and _among(x.method, method) and (when is None or when(x))
                    and dice.random() < chance):
                self.hits += 1
                action(x)

        self.run = run

    def remove(self) -> None:
        self._traffic.hooks = [hook for hook in self._traffic.hooks if hook is not self]

    def __enter__(self) -> "Hook":
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()


class Traffic:
    """Groups are "smp", "pma", "sa" and "other". The keywords of match are those of Hook."""

    def __init__(self, topology: Topology) -> None:
        self.topology = topology
        self.latency = 0.0  # seconds added to every reply
        self.hooks: list[Hook] = []
        self.sets: list[Exchange] = []  # every Set from the guest; reset() keeps them
        self.report_responses: list[Exchange] = []  # likewise
        self.in_flight: Counter[str] = Counter()
        self.in_flight_at: Counter[tuple[Node, str]] = Counter()
        self.reset()

    def reset(self) -> None:
        self.sent: Counter[tuple[int, int, int]] = Counter()  # by class, method and attribute
        self.peak: Counter[str] = Counter()  # most in flight, by group
        self.peak_at: Counter[tuple[Node, str]] = Counter()  # the same, for each node
        self.bad_keys = 0  # dropped for their P_Key or Q_Key

    def count(self, mgmt_class: Codes = None, attribute: Codes = None, method: Codes = None) -> int:
        """MADs that the guest sent since reset(), retries included."""
        return sum(n for (c, m, a), n in list(self.sent.items())
                   if _among(c, mgmt_class) and _among(a, attribute) and _among(m, method))

    def peak_per_node(self, group: str) -> int:
        return max((n for (_, g), n in list(self.peak_at.items()) if g == group), default=0)

    def device_sets(self) -> list[Exchange]:
        """All Sets but subscriptions at the SA."""
        return [x for x in self.sets if (x.mgmt_class, x.attribute) != (wire.SA, wire.INFORM_INFO)]

    def hook(self, action: Action, **match: Any) -> Hook:
        """Call action, in the bridge's thread, before a reply goes to the guest."""
        hook = Hook(self, action, **match)
        self.hooks = [*self.hooks, hook]
        return hook

    def record(self, **match: Any) -> list[Exchange]:
        """A list that grows by each matching exchange, answered or not."""
        seen: list[Exchange] = []
        self.hook(seen.append, **match)
        return seen

    def rewrite(self, action: Action, **match: Any) -> Hook:
        """A hook on the exchanges that have a reply."""
        return self.hook(lambda x: x.reply and action(x), **match)

    def drop(self, **match: Any) -> Hook:
        """Lose replies. Hop-0 SMPs cross no wire, and fail only with hop0=True."""
        return self.hook(lambda x: setattr(x, "copies", 0), **{"hop0": False, **match})

    def delay(self, seconds: float, **match: Any) -> Hook:
        return self.hook(lambda x: setattr(x, "delay", x.delay + seconds), **match)

    def slow_cpu(self, seconds: float, stall: float = 0, **match: Any) -> Hook:
        """Serve MADs, retries too, from one queue. It stands still for stall after the first."""
        free_at = 0.0

        def serve(x: Exchange) -> None:
            nonlocal free_at
            now = time.monotonic()
            free_at = (max(free_at, now) if free_at else now + stall) + seconds
            x.delay += free_at - now

        return self.hook(serve, **match)

    def hold(self, **match: Any) -> Hook:
        """Keep replies back until the hook ends.

        Their queries do not time out, and an unload or the removal of their HCA waits for them.
        """
        hook: Hook = Hook(self, lambda x: setattr(x, "held_by", hook), **match)
        self.hooks = [*self.hooks, hook]
        return hook

    def duplicate(self, **match: Any) -> Hook:
        return self.hook(lambda x: setattr(x, "copies", x.copies * 2), **{"hop0": False, **match})

    def refuse(self, status: int, **match: Any) -> Hook:
        """Answer with this status, such as wire.BUSY, and no data."""
        return self.rewrite(lambda x: setattr(x, "reply", wire.empty_reply(bytes(x.reply), status)),
                            **match)
