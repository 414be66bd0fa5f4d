# SPDX-License-Identifier: GPL-2.0
"""A recorded fabric whose devices also answer the command's MADs, by way of umad.c."""

import errno
import random
import select
import socket
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from bench import Topology, sma, wire
from bench.registers import VENDOR_CLASS, Registers
from bench.topology import Node, Port
from tool.recorded import Recorded

HEADER = struct.Struct("=II12x4s4s2s34x")  # struct ib_user_mad: agent, status, QP, Q_Key, LID


@dataclass
class Request:
    mad: bytes
    entry: Port
    reply: bytearray | None  # a hook may change it; None times out
    before: bytes = b""  # a stray packet, which comes first

    @property
    def attribute(self) -> int:
        return int.from_bytes(self.mad[16:18], "big")

    @property
    def modifier(self) -> int:
        return int.from_bytes(self.mad[20:24], "big")


class Cabled(Recorded):
    """Replies come in a random order, and only while the command waits."""

    def __init__(self, topology: Topology) -> None:
        self.plant = Registers(topology).plant
        super().__init__(topology)
        self.requests: list[Request] = []
        self.hook: Callable[[Request], object] = lambda request: None
        self.by_lid: dict[int, Port] = {}
        self.most_in_flight = self.most_at_a_node = 0
        self.reachable = True  # the umad device
        self._home = topology.default_port()
        self._give_addresses()

    def _give_addresses(self) -> None:
        routes: dict[Node | Port, bytes] = {self._home: b""}
        for port in self.topology.reachable(self._home):
            assert port.peer
            here = routes[port.node if port.node.is_switch else port]
            far: Node | Port = port.peer.node if port.peer.node.is_switch else port.peer
            routes.setdefault(far, here + bytes([port.number]))
        for node in self.topology:
            self.nodes[node.name]["VENDOR_ID"] = node.vendor_id
            self.nodes[node.name]["ROUTE"] = bytearray(routes.get(node, b""))
            for port in node.ports.values():
                if not port.number or not node.is_switch:
                    self.by_lid[len(self.by_lid) + 1] = port
                self.port(port)["LID"] = len(self.by_lid)
                if port in routes:
                    self.port(port)["ROUTE"] = bytearray(routes[port])

    def wait(self, ms: int) -> None:
        super().wait(ms)
        self.plant.run(ms / 1000)

    def _arrive(self, packet: bytes) -> Request:
        agent, _, qp, qkey, lid = HEADER.unpack_from(packet)
        mad, entry = packet[HEADER.size:], self._home
        assert agent == mad[1]
        if mad[1] == wire.SMP_DR:
            for number in mad[129:129 + mad[7]]:
                entry = entry.node[number].peer or entry
        else:
            entry = self.by_lid[int.from_bytes(lid, "big")]
        if mad[1] == VENDOR_CLASS:
            assert qp + qkey == struct.pack(">II", 1, wire.GSI_QKEY)
        request = Request(mad, entry, None)
        if mad[1] in wire.SMP and request.attribute == wire.NODE_INFO:
            request.reply = wire.empty_reply(mad)
            sma.node_info(request.reply, entry)
        elif entry.node.agent:
            request.reply = entry.node.agent(mad, entry)
        self.requests.append(request)
        self.hook(request)
        return request

    def _take(self, connection: socket.socket, pending: list[Request], dice: random.Random) -> bool:
        packet = connection.recv(1024)
        if len(packet) > 1:
            pending.append(request := self._arrive(packet))
            here = sum(other.entry.node is request.entry.node for other in pending)
            self.most_in_flight = max(self.most_in_flight, len(pending))
            self.most_at_a_node = max(self.most_at_a_node, here)
        elif packet and (request := dice.choice(pending)).before:
            connection.send(bytes(HEADER.size) + request.before)
            request.before = b""
        elif packet:
            pending.remove(request)
            status = errno.ETIMEDOUT if request.reply is None else 0
            connection.send(HEADER.pack(0, status, b"", b"", b"")
                            + (request.mad[:24] if request.reply is None else request.reply))
        return bool(packet)

    def _serve(self, listener: socket.socket, stop: socket.socket) -> None:
        connections: list[socket.socket] = []
        pending: list[Request] = []
        dice = random.Random(1)
        try:
            while stop not in (ready := select.select([stop, listener, *connections], [], [])[0]):
                for source in ready:
                    if source is listener:
                        connections.append(listener.accept()[0])
                    elif not self._take(source, pending, dice):
                        connections.remove(source)
                        source.close()
        finally:
            for connection in listener, *connections:
                connection.close()

    @contextmanager
    def answering(self) -> Iterator[None]:
        path, (stop, bell) = self.directory / "umad", socket.socketpair()
        listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        listener.bind(str(path))
        listener.listen()
        if not self.reachable:
            path.unlink()
        thread = threading.Thread(target=self._serve, args=(listener, stop), daemon=True)
        thread.start()
        try:
            yield
        finally:
            bell.close()
            thread.join(60)
            stop.close()
            path.unlink(missing_ok=True)

    def run(self, *arguments: str, status: int = 0) -> Any:
        with self.answering():
            return super().run(*arguments, status=status)

    def cable(self, name: str, status: int = 0) -> Any:
        """The one cable at that port, which is its `node` end."""
        [cable] = self.ask("cable", name, status=status)["cables"]
        return cable
