# SPDX-License-Identifier: GPL-2.0
"""Cabling plans of a model, and slips of the people who cable it."""

from pathlib import Path
from typing import Any

from bench import Topology
from bench.designs import unplug
from bench.topology import Port, PortRef
from tool.sanitized import as_json, dump

HEADER = "From device,From port,To device,To port"
QUANTUM, QUANTUM2 = 0xd2f0, 0xd2f2


def cables(topology: Topology) -> list[tuple[Port, Port]]:
    order = {node: index for index, node in enumerate(topology)}
    return [(port, port.peer) for node in topology for port in node.cabled()
            if port.peer and (order[node], port.number) < (order[port.peer.node], port.peer.number)]


def rows(topology: Topology) -> list[str]:
    return [f"{a.node.name},{a.number},{b.node.name},{b.number}" for a, b in cables(topology)]


def move(topology: Topology, plug: PortRef, to: PortRef) -> None:
    topology.link(unplug(topology, plug), to)


def rotate(topology: Topology, *plugs: PortRef) -> None:
    """Put each plug into the next one's port. With two, that is a swap."""
    ports = [topology.port(plug) for plug in plugs]
    for far, port in zip([unplug(topology, port) for port in ports], [*ports[1:], ports[0]]):
        topology.link(far, port)


class Site:
    """A model, and a plan that starts as its exact cabling."""

    def __init__(self, topology: Topology, directory: Path) -> None:
        self.topology, self.directory = topology, directory
        self.lines = [HEADER, *rows(topology)]

    def row(self, port: str) -> int:
        """The number of the row that has a port, given as "leaf0,1"."""
        [number] = [i for i, line in enumerate(self.lines, 1) if f",{port}," in f",{line},"]
        return number

    def files(self) -> list[str | Path]:
        plan = self.directory / "plan.csv"
        plan.write_text("\n".join([*self.lines, ""]))
        return [plan, "--from", dump(self.topology, self.directory / "fabric")]

    def diff(self, *options: str, status: int = 1) -> Any:
        return as_json("diff", *self.files(), *options, status=status)

    def told(self, *options: str) -> list[tuple[str, str]]:
        return [(change["change"], change["text"]) for change in self.diff(*options)["changes"]]
