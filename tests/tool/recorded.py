# SPDX-License-Identifier: GPL-2.0
"""A replayed module that lives through time, faults and reloads, and its history store."""

import contextlib
import sqlite3
from typing import Any

from bench import Topology
from bench.topology import Node, Port
from tool.replay import Attributes, Replay, healthy_port

SECOND, MINUTE, HOUR, DAY = 1000, 60_000, 3_600_000, 86_400_000
MIDNIGHT = 1_780_012_800_000        # 2026-05-29 in UTC, which the command is given as its zone


class Recorded(Replay):
    """The clocks stand still but for wait(). Events are as the ABI page gives them."""

    def __init__(self, topology: Topology) -> None:
        super().__init__(topology)
        self.db = self.directory / "state/history.db"
        self.now, self.boot = MIDNIGHT, HOUR
        self.rates: dict[Port, dict[str, int]] = {}
        self._all_nodes, self._all_ports = dict(self.nodes), dict(self._ports)
        self._dead: set[Node] = set()
        self._seq = 0
        for attributes in self._ports.values():
            if "COUNTERS" in attributes:
                attributes["COUNTERS"] |= dict.fromkeys(["SYMBOL_ERROR", "XMIT_DISCARDS"], 0)
        self.reload()

    def wait(self, ms: int) -> None:
        self.boot += ms
        self.step_clock(ms)
        for port, rates in self.rates.items():
            self.gain(port, **{name: rate * ms // SECOND for name, rate in rates.items()})

    def step_clock(self, ms: int) -> None:
        self.now += ms
        self.fabric.update(SWEEP_TIME_MS=self.now, COUNTER_TIME_MS=self.now)
        self.env = {"REPLAY_NOW_MS": str(self.now), "REPLAY_BOOT_MS": str(self.boot), "TZ": "UTC"}

    def record(self, *options: str, after: int = 30 * SECOND) -> None:
        self.wait(after)
        assert not self.run("record", *options).stderr

    def sql(self, query: str) -> list[Any]:
        with contextlib.closing(sqlite3.connect(self.db, isolation_level=None)) as db:
            return db.execute(query).fetchall()

    def dump(self) -> list[str]:
        with contextlib.closing(sqlite3.connect(self.db)) as db:
            return list(db.iterdump())

    def gain(self, port: str | Port, **gains: int) -> None:
        counters = self.port(port).get("COUNTERS")
        for name, gain in gains.items() if counters else ():
            counters[name] = counters.get(name, 0) + gain  # type: ignore[index,union-attr]

    def reload(self, away: int = SECOND) -> None:
        """The module starts anew, and knows only what it can reach."""
        self.wait(away)
        self.fabric["START_TIME_MS"] = self.now
        self.events, self._seq = [], 0
        self.tell("READY")
        self.nodes = {name: node for name, node in self._all_nodes.items()
                      if self.topology[name] not in self._dead}
        self._ports = {port: attributes for port, attributes in self._all_ports.items()
                       if port.node not in self._dead}
        for attributes in self._all_ports.values():
            attributes.update(LINK_DOWN_COUNT=None, SWITCH_DOWN_COUNT=None, LAST_CHANGE=None)
            if attributes["STATE"] == "PORT_DOWN":
                attributes.update(PEER_GUID=None, PEER_PORT=None)

    def tell(self, kind: str, **attributes: Any) -> None:
        self._seq += 1
        self.events.append({"SEQ": self._seq, "TIME_MS": self.now, "TYPE": f"EVENT_{kind}",
                            **attributes})

    def _tell_node(self, kind: str, node: Node) -> None:
        self.tell(kind, NODE_GUID=node.guid, NODE_TYPE=f"NODE_{node.kind.upper()}",
                  NODE_DESC=node.description)

    def _change(self, kind: str, name: str | Port, event: Attributes, **ends: Any) -> None:
        port = self.topology.port(name)
        assert port.peer
        first, second = sorted((port, port.peer), key=lambda p: (not p.node.is_switch, p.node.guid))
        old = self._all_ports[first]
        event |= {"OLD_STATE": old["STATE"], "OLD_WIDTH": old.get("LAST_WIDTH", old["WIDTH"]),
                  "OLD_SPEED": f"SPEED_{port.speed}"}
        for end in first, second:
            attributes = self._ports.setdefault(end, self._all_ports[end])
            if kind == "LINK_UP":
                attributes |= {k: v for k, v in healthy_port(end).items() if k != "COUNTERS"}
            if kind in ("LINK_DOWN", "LINK_FLAP"):
                attributes["LINK_DOWN_COUNT"] = (attributes["LINK_DOWN_COUNT"] or 0) + 1
            if event.get("SWITCH_LOST"):
                attributes["SWITCH_DOWN_COUNT"] = (attributes["SWITCH_DOWN_COUNT"] or 0) + 1
            attributes.update(ends, LAST_CHANGE=self.now // SECOND)
        self._ports = dict(sorted(self._ports.items(), key=lambda p: (p[0].node.guid, p[0].number)))
        self.tell(kind, NODE_GUID=first.node.guid, PORT=first.number,
                  NODE_DESC=first.node.description, PEER_DESC=second.node.description,
                  PEER_GUID=second.node.guid, PEER_PORT=second.number, STATE=old["STATE"],
                  WIDTH=old["WIDTH"], SPEED=old["SPEED"], DEGRADED=old.get("DEGRADED"), **event)

    def pull(self, port: str | Port, **event: Any) -> None:
        self._change("LINK_DOWN", port, event, STATE="PORT_DOWN", PMA_STATUS="PMA_IDLE")

    def plug(self, port: str | Port) -> None:
        self._change("LINK_UP", port, {})

    def flap(self, port: str | Port) -> None:
        self._change("LINK_FLAP", port, {"FLAPS": 1})

    def set_width(self, port: str | Port, width: str) -> None:
        self._change("LINK_RATE", port, {}, WIDTH=f"WIDTH_{width}", DEGRADED=int(width != "4X"))

    def kill(self, *names: str) -> None:
        """None of them may hide another node."""
        for node in (self.topology[name] for name in names):
            for port in node.cabled():
                self.pull(port, SWITCH_LOST=node.is_switch or None)
            self._tell_node("NODE_LOST", node)
            self._all_nodes[node.name].update(REACHABLE=None, LAST_SEEN=self.now // SECOND)
            self._dead.add(node)

    def revive(self, *names: str) -> None:
        for node in (self.topology[name] for name in names):
            self._dead.remove(node)
            self._tell_node("NODE_FOUND", node)
            self._all_nodes[node.name].update(REACHABLE=True)
            self.nodes = {name: attributes for name, attributes in self._all_nodes.items()
                          if name in self.nodes or name == node.name}
            self._ports |= {port: self._all_ports[port] for port in node.ports.values()}
            for port in node.cabled():
                self.plug(port)

    def add(self, name: str) -> None:
        """A node that has been cabled into the topology since the start."""
        node, healthy = self.topology[name], Replay(self.topology)
        self._all_nodes = {known: self._all_nodes.get(known, attributes)
                           for known, attributes in healthy.nodes.items()}
        for port in node.ports.values():
            self._all_ports[port] = healthy.port(port) | {"LINK_DOWN_COUNT": None,
                                                          "SWITCH_DOWN_COUNT": None}
        self._dead.add(node)
        self.revive(name)

    def replace(self, host: str, description: str) -> None:
        """By the adapter "new". The module keeps the old one, whose port still names the switch."""
        end = self.topology.port(host)
        socket = end.peer
        assert socket
        self.kill(host)
        self.record()
        end.peer = socket.peer = None
        self.topology.link(socket, self.topology.ca("new", description=description))
        self.add("new")

    def recable(self, host: str, to: str) -> None:
        """Moves the cable of a host that is up, to a port that is down."""
        end, socket = self.topology.port(host), self.topology.port(to)
        self.pull(end)
        for port in end.peer, socket.peer, end, socket:
            if port:
                port.peer = None
        self.topology.link(socket, end)
        self._all_ports[socket] |= {k: v for k, v in healthy_port(socket).items()
                                    if k not in self._all_ports[socket] or k.endswith("SPEED")}
        self.plug(end)
