# SPDX-License-Identifier: GPL-2.0
"""The module's netlink dumps of a model, to be altered and replayed to the command on the host."""

import json
import re
import struct
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bench import REPO, Topology
from bench.topology import Port
from tool.sanitized import ibfabric

Attributes = dict[str, Any]

_UAPI = (REPO / "include/uapi/rdma/ib_fabric.h").read_text()
_FORMATS = {"u8": "B", "u16": "H", "u32": "I", "u64": "Q"}

# Enumerators without IB_FABRIC_, and the first word of each one's comment.
ENUM: dict[str, int] = {}
_TYPES = {"A_COUNTER_INTERVAL_MS": "u32", "A_COUNTER_TIME_MS": "u64"}
for _body in re.findall(r"^enum \w+ {(.*?)^}", _UAPI, re.M | re.S):
    _value = -1
    for _name, _given, _type in re.findall(r"^\tIB_FABRIC_(\w+)(?: = (\d+))?,[\t ]*(?:/\* (\w+))?",
                                           _body, re.M):
        ENUM[_name] = _value = int(_given or _value + 1)
        _TYPES.setdefault(_name, _type)


def _attribute(number: int, payload: bytes) -> bytes:
    return struct.pack("HH", 4 + len(payload), number) + payload + bytes(-len(payload) % 4)


def _encode(name: str, value: Any) -> bytes:
    if value is True:
        return _attribute(ENUM[name], b"")
    if isinstance(value, bytearray):
        return _attribute(ENUM[name], bytes(value))
    if isinstance(value, bytes):
        return _attribute(ENUM[name], value + b"\0")
    if isinstance(value, dict):
        nest = b"".join(_encode(f"COUNTER_{k}", v) for k, v in value.items())
        return _attribute(ENUM[name], nest)
    size = "u64" if name.startswith("COUNTER_") else _TYPES[name]
    return _attribute(ENUM[name], struct.pack(_FORMATS[size], ENUM.get(value, value)))


def _messages(prefix: str, objects: Iterable[Attributes]) -> bytes:
    bodies = (b"".join(_encode(prefix + k, v) for k, v in o.items() if v is not None)
              for o in objects)
    return b"".join(struct.pack("IH14x", 20 + len(body), 32) + body for body in bodies)


def _mask(kind: str, names: Iterable[str]) -> int:
    return sum(1 << ENUM[f"{kind}_{name}"] for name in names)


def healthy_port(port: Port) -> Attributes:
    found: Attributes = {"NODE_GUID": port.node.guid, "NUM": port.number, "GUID": port.guid,
                         "STATE": "PORT_DOWN" if port.number and not port.peer else "PORT_ACTIVE"}
    if port.peer:
        found |= {"PEER_GUID": port.peer.node.guid, "PEER_PORT": port.peer.number,
                  "WIDTH": f"WIDTH_{port.width}", "SPEED": f"SPEED_{port.speed}",
                  "WIDTH_SUPPORTED": _mask("WIDTH", port.widths_supported),
                  "WIDTH_ENABLED": _mask("WIDTH", port.widths_enabled),
                  "SPEED_SUPPORTED": _mask("SPEED", port.speeds_supported),
                  "SPEED_ENABLED": _mask("SPEED", port.speeds_enabled),
                  "PMA_STATUS": "PMA_OK", "COUNTERS_AGE_MS": 10, "GAINS_SPAN_US": 10**7,
                  "COUNTERS": dict.fromkeys(["XMIT_DATA", "RCV_DATA", "XMIT_PACKETS", "RCV_PACKETS",
                                             "XMIT_WAIT", "RCV_ERRORS"], 0)}
    return found


class Replay:
    """A healthy fabric. Attributes go by their UAPI names; None leaves one out."""

    def __init__(self, topology: Topology) -> None:
        now = int(time.time() * 1000)
        self.topology = topology
        self.fabric: Attributes = {
            "STATUS": "STATUS_OK", "IBDEV": b"mlx5_0", "IBPORT": 1, "START_TIME_MS": now,
            "SWEEP_TIME_MS": now, "COUNTER_TIME_MS": now, "COUNTER_GENERATION": 2,
            "COUNTER_INTERVAL_MS": 600_000}
        self.events: list[Attributes] = []
        nodes = sorted(topology, key=lambda node: node.guid)
        self.nodes: dict[str, Attributes] = {
            node.name: {"GUID": node.guid, "TYPE": f"NODE_{node.kind.upper()}",
                        "DESC": node.description, "DEVICE_ID": node.device_id,
                        "NUM_PORTS": node.num_ports, "REACHABLE": True} for node in nodes}
        self._ports = {port: healthy_port(port) for node in nodes for port in node.ports.values()}
        self._scratch = tempfile.TemporaryDirectory()
        self.directory = Path(self._scratch.name)
        self.env: dict[str, str] = {}
        self.sends_some_ports = True

    def port(self, name: str | Port) -> Attributes:
        return self._ports[self.topology.port(name)]

    def link(self, name: str, **attributes: Any) -> None:
        """Alter both ends."""
        port = self.topology.port(name)
        assert port.peer
        for end in port, port.peer:
            self.port(end).update(attributes)

    def lose(self, *names: str) -> None:
        """These nodes are off, or out of sight."""
        for name in names:
            self.nodes[name]["REACHABLE"] = None
        for port, found in self._ports.items():
            ends = [self.nodes[end.node.name]["REACHABLE"] for end in (port, port.peer or port)]
            if not all(ends):
                found["STATE"] = "PORT_DOWN" if any(ends) else "PORT_UNKNOWN"

    def write(self) -> dict[str, str]:
        """Returns the environment in which the command finds the dumps."""
        ports, starts = bytearray(), dict[int, int]()
        for port in self._ports.values():
            starts.setdefault(port["NODE_GUID"], len(ports))
            ports += _messages("PORT_A_", [port])
        (self.directory / "index").write_bytes(b"".join(
            struct.pack("QQ", *start) for start in sorted(starts.items()) if self.sends_some_ports))
        dumps = {"FABRIC": _messages("A_", [self.fabric]),
                 "EVENT": _messages("EVENT_A_", self.events),
                 "NODE": _messages("NODE_A_", self.nodes.values()),
                 "PORT": bytes(ports)}
        for name, data in dumps.items():
            (self.directory / str(ENUM[f"CMD_GET_{name}"])).write_bytes(data)
        return {"REPLAY": str(self.directory), **self.env}

    def run(self, *arguments: str, status: int = 0) -> Any:
        return ibfabric(*arguments, status=status, replay=str(self.directory), env=self.write())

    def ask(self, *arguments: str, status: int = 0) -> Any:
        return json.loads(self.run(*arguments, "--json", status=status).stdout)

    def findings(self, status: int) -> dict[str, list[str]]:
        return {finding["kind"]: [item["text"] for item in finding["items"]]
                for finding in self.ask("check", status=status)["findings"]}
