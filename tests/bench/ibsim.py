# SPDX-License-Identifier: GPL-2.0
"""Debian's ibsim: its input file, its console and its client sockets."""

import itertools
import os
import re
import select
import socket
import struct
import subprocess
import threading
import uuid
from pathlib import Path

from .topology import SPEEDS, Node, Port, Topology
from .util import DIE_WITH_PARENT, BenchError

# DLID, SLID, destination QP, source QP, status, length; then the MAD
PACKET = struct.Struct(">H2xH2xIII4xQ")
# ibsim hands requests for a QP above 1 to the client that connected with that number.
CLIENT_QP = 0x77

_CONTROL = struct.Struct("=IIII64s")
_CONNECT, _DISCONNECT, _SET_IS_SM = 1, 2, 9
_client_ids = itertools.count(1 << 24)  # above every process ID, which other clients use


class Client:
    """One of ibsim's ten attachments."""

    def __init__(self, name: str, node_id: str) -> None:
        ident = next(_client_ids)
        self._number = 0
        self._control = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._control.settimeout(60)
        self._control.bind(f"\0{name}:ctl{ident}\0")
        self._control.connect(f"\0{name}:ctl\0")
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.socket.bind(f"\0{name}:in{ident}\0")
        reply = self._ask(_CONNECT, struct.pack("=III32s", ident, CLIENT_QP, 0, node_id.encode()))
        self._number = struct.unpack_from("=I", reply)[0]
        self.socket.connect(f"\0{name}:out{self._number}\0")

    def _ask(self, kind: int, data: bytes = b"") -> bytes:
        self._control.send(_CONTROL.pack(0xdeadbeef, self._number, kind, len(data), data))
        _, _, answer, _, reply = _CONTROL.unpack(self._control.recv(_CONTROL.size))
        if answer != kind:
            raise BenchError("ibsim refused a client; it takes ten, OpenSM included")
        return bytes(reply)

    def set_is_sm(self, is_sm: bool) -> None:
        self._ask(_SET_IS_SM, struct.pack("=I", is_sm))

    def close(self) -> None:
        with self._control, self.socket:
            self._ask(_DISCONNECT)


class Ibsim:
    """With split, each port of a CA or router is a one-port CA to ibsim.

    ibsim attaches clients at port 1 only, derives port GUIDs from node GUIDs and gives routers
    no LID. Splitting gets round all three, and the bridge puts the nodes together again.
    """

    def __init__(self, topology: Topology, directory: Path, split: bool) -> None:
        self.name = f"ibsim-{uuid.uuid4().hex[:16]}"
        self.split = split
        self.place: dict[Port, tuple[str, int]] = {}
        self.by_guid: dict[bytes, Port] = {}  # ibsim's node GUID: that node's first port
        self._lock = threading.Lock()
        self._log = directory / "ibsim.log"
        units = [unit for node in topology for unit in self._units(node)]
        for index, unit in enumerate(units):
            for port in unit:
                self.place[port] = f"n{index}", port.number if self._whole(port.node) else 1
        (directory / "net").write_text("".join(map(self._describe, units)))
        sizes = {"-N": len(units), "-S": len(topology.of_kind("switch")), "-P": len(self.place)}
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [*DIE_WITH_PARENT, "ibsim", "-s", "-I", "-L", "49152",
                 *(f"{option}{size + 1}" for option, size in sizes.items()), "net"],
                cwd=directory, env={**os.environ, "IBSIM_SOCKNAME": self.name}, bufsize=0,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
        try:
            self._read_to_prompt(600)
            self.command("Attached")  # answered only once the sockets are there
        except BaseException:
            self.close()
            raise

    def _whole(self, node: Node) -> bool:
        return node.is_switch or not self.split

    def _units(self, node: Node) -> list[list[Port]]:
        ports = list(node.ports.values())
        return [ports] if self._whole(node) else [[port] for port in ports]

    def _describe(self, ports: list[Port]) -> str:
        first, node = ports[0], ports[0].node
        whole = self._whole(node)
        guid = node.guid if whole else max(first.guid - 1, 1)
        while self.split and any((guid + i).to_bytes(8, "big") in self.by_guid
                                 for i in self._clashes(node, guid)):
            guid = 0x00ee0000_00000000 + (len(self.by_guid) << 8)
        self.by_guid[guid.to_bytes(8, "big")] = first
        kind, key = {"switch": ("Switch", "switchguid"), "ca": ("Ca", "caguid"),
                     "router": ("Rt", "rtguid")}[node.kind if whole else "ca"]
        description = re.sub(r'[^ -~]|"', " ", node.description.decode("latin-1"))
        text = (f"vendid={node.vendor_id:#x}\ndevid={node.device_id:#x}\n"
                f"sysimgguid={node.sys_image_guid:#x}\n{key}={guid:#x}\n"
                f'{kind} {node.num_ports if whole else 1} "{self.place[first][0]}" '
                f'# "{description}"')
        if node.is_switch:
            text += f" {'enhanced' if node.enhanced_port0 else 'base'} port 0 lid {first.lid} lmc 0"
        for port in ports:
            if port.peer:
                text += f"\n[{self.place[port][1]}] {self.quote(port.peer)}"
                if not node.is_switch:
                    text += f" # lid {port.lid} lmc {port.lmc}"
                if not self.split:
                    text += f' # "" lid 0 {self._rate(port, port.peer)}'
        return text + "\n\n"

    def _clashes(self, node: Node, guid: int) -> list[int]:
        """Offsets from guid at which another node would share its node GUID or port GUID."""
        offset = -1 if node.is_switch else 1
        other = self.by_guid.get((guid + offset).to_bytes(8, "big"))
        return [0, offset] if other and other.node.is_switch != node.is_switch else [0]

    @staticmethod
    def _rate(port: Port, peer: Port) -> str:
        """The nearest that ibsim knows; it stops if the two ends disagree."""
        width = port.width if port.width == peer.width else "4X"
        speed = min(port.speed, peer.speed, "HDR", key=SPEEDS.index)
        return width.lower() + speed

    def quote(self, port: Port) -> str:
        """The port as the console names it."""
        return '"{}"[{}]'.format(*self.place[port])

    def _read_to_prompt(self, timeout: float) -> str:
        assert self._process.stdout
        text = b""
        while not text.endswith(b"sim> "):
            ready = select.select([self._process.stdout], [], [], timeout)[0]
            if not ready or not (more := self._process.stdout.read(1 << 16)):
                raise BenchError(f"ibsim stopped:\n{self._log.read_text()[-1000:]}")
            text += more
        return text[:-5].decode(errors="replace")

    def command(self, line: str) -> str:
        assert self._process.stdin
        with self._lock:
            self._process.stdin.write(line.encode() + b"\n")
            return self._read_to_prompt(60)

    def connect(self, port: Port) -> Client:
        return Client(self.name, self.place[port][0])

    def close(self) -> None:
        self._process.kill()
        self._process.communicate(timeout=30)
