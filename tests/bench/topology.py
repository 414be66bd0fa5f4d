# SPDX-License-Identifier: GPL-2.0
"""A model of a fabric: what is cabled to what, and what each device says of itself.

The bridge reads the model for every MAD, so a test may assign to these fields
at any time. Cables alone are changed through Subnet once that runs.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

WIDTHS = ("1X", "2X", "4X", "8X", "12X")
SPEEDS = ("SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR", "NDR", "XDR")
MELLANOX = 0x2c9


def widths_up_to(width: str) -> tuple[str, ...]:
    return tuple(w for w in WIDTHS[:WIDTHS.index(width) + 1] if w != "2X" or w == width)


def speeds_up_to(speed: str) -> tuple[str, ...]:
    return tuple(s for s in SPEEDS[:SPEEDS.index(speed) + 1] if s != "FDR10" or s == speed)


@dataclass(eq=False, repr=False, slots=True)
class Port:
    node: "Node"
    number: int
    guid: int
    peer: "Port | None" = None
    last_peer: "Port | None" = None
    lid: int = 0  # at power-on; Subnet.lid() tells the present one
    lmc: int = 0
    m_key: int = 0  # of an end port; 0: its node's
    width: str = "4X"
    speed: str = "SDR"
    widths_supported: tuple[str, ...] = ("1X", "4X")
    widths_enabled: tuple[str, ...] = ("1X", "4X")
    speeds_supported: tuple[str, ...] = ("SDR",)
    speeds_enabled: tuple[str, ...] = ("SDR",)
    counters: dict[str, int] = field(default_factory=dict)  # by their sysfs names
    rates: dict[str, tuple[float, float]] = field(default_factory=dict)  # a second, since when
    fec_mode: int | None = None  # FECModeActive; None if the port does not tell
    lanes: dict[str, list[int]] = field(default_factory=dict)  # the counters that go by lane

    def __repr__(self) -> str:
        return f"{self.node.name}[{self.number}]"

    def key(self) -> int:
        """The M_Key that an SMP needs which comes in here."""
        return (self.node[0] if self.node.is_switch else self).m_key or self.node.m_key

    def build_for(self, width: str, speed: str) -> None:
        """Run at this rate, and support and enable everything up to it."""
        self.width, self.speed = width, speed
        self.widths_supported = self.widths_enabled = widths_up_to(width)
        self.speeds_supported = self.speeds_enabled = speeds_up_to(speed)


@dataclass(frozen=True)
class Redirect:
    """Where a PMA sends its callers: a QP at its own LID. With loop, that redirects too."""

    qp: int = 0x55
    qkey: int = 0x80010000
    loop: bool = False


@dataclass(eq=False, repr=False, slots=True)
class Node:
    name: str
    kind: str  # "switch", "ca" or "router"
    guid: int
    num_ports: int
    description: bytes
    vendor_id: int = MELLANOX
    device_id: int = 0
    sys_image_guid: int = 0
    enhanced_port0: bool = False
    pma: str | None = "extended"  # a key of pma.FLAVOURS, "ibsim", or None for a dead one
    redirect: Redirect | None = None
    silent: bool = False  # answers nothing, but still forwards
    m_key: int = 0
    m_key_level: int = 0
    m_key_violations: int = 0
    # Is offered each request, with the port it came in by; see registers.py.
    agent: Callable[[bytes, Port], bytearray | None] | None = None
    fw_ver: str = ""  # as "27.2010.4102"; without one, it has no vendor class
    board_id: bytes = b""
    tick: int = 0  # of PortSamplesControl
    options: int = 0  # its OptionMask; bits 6 to 15 offer the details of errors
    ports: dict[int, Port] = field(default_factory=dict)

    def __repr__(self) -> str:
        return self.name

    def __getitem__(self, number: int) -> Port:
        return self.ports[number]

    @property
    def is_switch(self) -> bool:
        return self.kind == "switch"

    @property
    def short_name(self) -> bytes:
        """gpu14 for "gpu14 mlx5_0", and leaf3 for the switch "MF0;leaf3:MQM9701/U1"."""
        managed = self.is_switch and re.match(rb"MF0;([^:]+)[^/]*(?:/U1$)?(.*)", self.description)
        return managed[1] + managed[2] if managed else self.description.split(b" ")[0]

    @property
    def tells_fec(self) -> bool:
        return any(port.fec_mode is not None for port in self.ports.values())

    def cabled(self) -> list[Port]:
        return [port for port in self.ports.values() if port.peer]


NodeRef = Node | str
# A node stands for port 0 of a switch, or else its first cabled port; "leaf0:3" is a port.
PortRef = Port | Node | str


class Topology:
    """Nodes by name. width and speed are those of links that do not say otherwise."""

    def __init__(self, width: str = "4X", speed: str = "EDR", lmc: int = 0) -> None:
        self.width, self.speed, self.lmc = width, speed, lmc
        self.nodes: dict[str, Node] = {}
        self.origin: Port | None = None  # where a dump was taken

    def __getitem__(self, name: str) -> Node:
        return self.nodes[name]

    def __iter__(self) -> Iterator[Node]:
        return iter(self.nodes.values())

    def add(self, kind: str, name: str, ports: int, *, guid: int | None = None,
            description: bytes | str | None = None, **fields: object) -> Node:
        """Add an uncabled node; fields are those of Node."""
        if name in self.nodes:
            raise ValueError(f"there is a node {name} already")
        switch = kind == "switch"
        if guid is None:
            guid = (0x0002c903_10000000 if switch else 0x0002c903_20000000) + (len(self.nodes) << 8)
        if description is None:
            description = f"{name} mlx5_0" if kind == "ca" else name
        if isinstance(description, str):
            description = description.encode()
        node = Node(name, kind, guid, ports, description, sys_image_guid=guid,
                    device_id=0xcb20 if switch else 0x1013)
        for key, value in fields.items():
            setattr(node, key, value)
        for number in range(0 if switch else 1, ports + 1):
            node.ports[number] = Port(node, number, guid if switch else guid + number)
        self.nodes[name] = node
        return node

    def switch(self, name: str, ports: int = 8, **fields: object) -> Node:
        return self.add("switch", name, ports, **fields)  # type: ignore[arg-type]

    def ca(self, name: str, ports: int = 1, **fields: object) -> Node:
        return self.add("ca", name, ports, **fields)  # type: ignore[arg-type]

    def router(self, name: str, ports: int = 1, **fields: object) -> Node:
        return self.add("router", name, ports, **fields)  # type: ignore[arg-type]

    def node(self, ref: NodeRef) -> Node:
        """A node by name or, failing that, by its description or its short name."""
        if isinstance(ref, Node):
            return ref
        if ref in self.nodes:
            return self.nodes[ref]
        found = [n for n in self if ref.encode() in (n.description, n.short_name)]
        if len(found) != 1:
            raise LookupError(f"{len(found) or 'no'} nodes are called {ref}")
        return found[0]

    def _port_or_node(self, ref: PortRef) -> Port | Node:
        if not isinstance(ref, str):
            return ref
        name, _, number = ref.rpartition(":")
        if not (name and number.isdigit()):
            return self.node(ref)
        if int(number) not in (ports := self.node(name).ports):
            raise LookupError(f"{name} has no port {number}")
        return ports[int(number)]

    def port(self, ref: PortRef) -> Port:
        found = self._port_or_node(ref)
        if isinstance(found, Port):
            return found
        if found.is_switch:
            return found[0]
        return next((p for p in found.ports.values() if p.peer or p.last_peer), found[1])

    def free_port(self, ref: PortRef, besides: Port | None = None) -> Port:
        """That port, or a node's first one without a cable."""
        found = self._port_or_node(ref)
        for port in [found] if isinstance(found, Port) else found.ports.values():
            if port.number and not port.peer and port is not besides:
                return port
        raise ValueError(f"{found} has no room for a cable")

    def link(self, a: PortRef, b: PortRef, width: str | None = None,
             speed: str | None = None) -> tuple[Port, Port]:
        one = self.free_port(a)
        other = self.free_port(b, besides=one)
        one.peer, other.peer = other, one
        for port in one, other:
            port.build_for(width or self.width, speed or self.speed)
        return one, other

    def links(self) -> list[tuple[Port, Port]]:
        """Each cable once."""
        return [(port, port.peer) for node in self for port in node.ports.values()
                if port.peer and (node.name, port.number) < (port.peer.node.name, port.peer.number)]

    def of_kind(self, kind: str) -> list[Node]:
        return [node for node in self if node.kind == kind]

    def offer_physical_layer(self) -> None:
        """Let every device tell its firmware, FEC, tick and the details of its errors."""
        for node in self:
            node.fw_ver, node.board_id = (("27.2010.4102", b"MT_0000000063") if node.is_switch
                                          else ("20.39.1002", b"MT_0000000223"))
            node.tick, node.options = 7, 0xffc0
            for port in node.ports.values():
                port.fec_mode = 2

    def default_port(self) -> Port:
        """Where the observer and the SM sit unless told otherwise."""
        if self.origin:
            return self.origin
        for node in self.of_kind("ca"):
            if cabled := node.cabled():
                return cabled[0]
        raise ValueError("the fabric has no cabled host to observe it from")

    def reachable(self, start: Port) -> list[Port]:
        """The cabled ports that a directed route from start can reach, nearest first."""
        queue = start.node.cabled() if start.node.is_switch else [start] if start.peer else []
        seen = set(queue)
        for port in queue:
            assert port.peer
            if port.peer not in seen:
                new = port.peer.node.cabled() if port.peer.node.is_switch else [port.peer]
                queue += new
                seen.update(new)
        return queue
