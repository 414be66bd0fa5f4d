# SPDX-License-Identifier: GPL-2.0
"""Read ibnetdiscover's output into a Topology. Nodes are named as there: S-<GUID>."""

import codecs
import re
from pathlib import Path

from .topology import SPEEDS, WIDTHS, Port, Topology

MAX_BYTES = 64 << 20

_KINDS = {"switch": "switch", "ca": "ca", "hca": "ca", "rt": "router"}
_SETTING = re.compile(r"(vendid|devid|sysimgguid|switchguid|caguid|rtguid)\s*=\s*(\S*)", re.I)
_NODE = re.compile(r'(switch|h?ca|rt)\s+(\d+)\s+"([^"]+)"\s*(?:#(.*))?', re.I)
_END = r"\[(\d+)\](?:\[ext \d+\])?\s*(?:\(([0-9a-f]+)\))?"
_PORT = re.compile(_END + r'\s*"([^"]+)"\s*' + _END + r"[^#]*(?:#(.*))?", re.I)
_RATE = re.compile(r"\b(\d+x)(\w+)", re.I)
_LID = re.compile(r"\blid\s+(\d+)\s+lmc\s+(\d+)", re.I)
_ORIGIN = re.compile(r"#\s*Initiated from node \w+ port ([0-9a-f]+)", re.I)


class TopologyError(Exception):
    """A file cannot be loaded. The text names the file, the line and the cause."""


class _Parser:
    def __init__(self) -> None:
        self.topology = Topology()
        self.settings: dict[str, int] = {}
        self.ports: dict[int, Port] | None = None
        self.cables: dict[Port, tuple[int, str, int]] = {}
        self.origin: int | None = None
        self.line = 0

    def feed(self, text: str) -> None:
        if match := _ORIGIN.match(text):
            self.origin = int(match[1], 16)
        elif match := _SETTING.match(text):
            if not (number := re.fullmatch(r"(?:0x)?([0-9a-f]{1,16})(\(\w+\))?", match[2], re.I)):
                raise ValueError(f"{match[1]} is not a hexadecimal number")
            self.settings[match[1].lower()] = int(number[1], 16)
        elif match := _NODE.fullmatch(text):
            self.node(_KINDS[match[1].lower()], int(match[2]), match[3], match[4] or "")
        elif match := _PORT.fullmatch(text):
            self.port(int(match[1]), match[2], match[3], int(match[4]), match[6] or "")
        elif re.match(r"\[\d", text):
            raise ValueError('a port line should read [port] "peer"[port]; is the file cut short?')
        elif re.match(r"(switch|h?ca|rt)\s+\d+\s+(\"|$)", text, re.I):
            raise ValueError('a node line should read Switch|Ca|Rt ports "name"')

    @staticmethod
    def name(text: str) -> str:
        return text[0].upper() + text[1:].lower() if re.fullmatch(r"\w-\w{16}", text) else text

    def node(self, kind: str, ports: int, name: str, comment: str) -> None:
        if not 1 <= ports <= 254:
            raise ValueError(f"a node has 1 to 254 ports, not {ports}")
        settings, self.settings = self.settings, {}
        guid = settings.get("switchguid") or settings.get("caguid") or settings.get("rtguid")
        if match := re.fullmatch(r"\w-([0-9a-f]{16})", name, re.I):
            guid = int(match[1], 16)
        quoted = re.search(r'"(.*)"', comment)
        description = (quoted[1] if quoted else name).encode(errors="surrogateescape")
        node = self.topology.add(
            kind, self.name(name), ports, guid=guid, description=description[:64],
            vendor_id=settings.get("vendid", 0) & 0xffffff,
            device_id=settings.get("devid", 0) & 0xffff,
            sys_image_guid=settings.get("sysimgguid", 0))
        self.ports = node.ports
        if node.is_switch:
            tail = comment.rpartition('"')[2]
            node.enhanced_port0 = "enhanced" in tail.lower()
            self.address(node[0], tail)

    def address(self, port: Port, text: str) -> None:
        if match := _LID.search(text):
            port.lid, port.lmc = int(match[1]), int(match[2])
            if port.lid > 0xffff or port.lmc > 7:
                raise ValueError("the LID or the LMC is out of range")
            self.topology.lmc = max(self.topology.lmc, port.lmc)

    def port(self, number: int, guid: str | None, peer: str, peer_port: int, comment: str) -> None:
        if self.ports is None:
            raise ValueError("a port comes before any Switch, Ca or Rt line")
        if not number or number not in self.ports:
            raise ValueError(f"the node has no port {number}")
        port = self.ports[number]
        if port in self.cables:
            raise ValueError(f"port {number} is listed twice")
        self.cables[port] = self.line, self.name(peer), peer_port
        if not port.node.is_switch:
            port.guid = int(guid, 16) if guid else port.guid
            self.address(port, comment.partition('"')[0])
        if match := _RATE.search(comment.rpartition('"')[2]):
            width, speed = match[1].upper(), match[2].upper()
            if width not in WIDTHS or speed not in SPEEDS:
                raise ValueError(f"{match[0]} is no known width and speed")
            port.build_for(width, speed)

    def connect(self) -> None:
        for port, (self.line, name, number) in self.cables.items():
            if name not in self.topology.nodes:
                raise ValueError(f"the file does not describe {name}; is it cut short?")
            peer = self.topology[name].ports.get(number)
            if not peer or not number:
                raise ValueError(f"{name} has no port {number}")
            back = self.cables.get(peer, (0, port.node.name, port.number))[1:]
            if peer is port or back != (port.node.name, port.number) or \
                    peer.peer not in (None, port):
                raise ValueError(f"{port} is cabled to {peer}, but that is cabled elsewhere")
            port.peer, peer.peer = peer, port
            if peer not in self.cables:
                peer.build_for(port.width, port.speed)
        for port in self.cables:
            if port.guid == self.origin and port.node.kind == "ca":
                self.topology.origin = port


def parse_topology(text: str, source: str = "ibnetdiscover") -> Topology:
    parser = _Parser()
    try:
        for parser.line, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
            parser.feed(line.replace("\N{NO-BREAK SPACE}", " ").strip())
        parser.connect()
    except ValueError as error:
        raise TopologyError(f"{source}:{parser.line}: {error}") from None
    if not parser.topology.nodes:
        raise TopologyError(f"{source}: no Switch or Ca line; it should be the output of "
                            "ibnetdiscover without -p or -l")
    return parser.topology


def load_topology(path: str | Path) -> Topology:
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise TopologyError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise TopologyError(f"{path}: larger than {MAX_BYTES >> 20} MiB")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return parse_topology(data.decode("utf-16", "replace"), str(path))
    return parse_topology(data.decode("utf-8-sig", "surrogateescape"), str(path))
