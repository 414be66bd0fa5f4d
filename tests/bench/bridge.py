# SPDX-License-Identifier: GPL-2.0
"""The thread that carries MADs between the guest's virtual HCAs and ibsim.

A directed route is followed in the model. For a LID, ibsim is first asked for the
NodeInfo there, which tells whether its tables lead anywhere, and to which port.

A query's timeout starts only when its ticket goes back to the guest, which is with the
reply unless that is lost or delayed. So nothing times out because the host is slow.
"""

import heapq
import itertools
import os
import select
import socket
import struct
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress

from . import firmware, hca, pma, sma, wire
from .hca import RECORD, Hca, LocalPort
from .ibsim import CLIENT_QP, PACKET
from .subnet import Subnet
from .topology import Port
from .traffic import Exchange, Traffic
from .util import BenchError
from .wire import PERMISSIVE, PMA, PORT_INFO, SMP_DR

_ETHERNET = b"\xff" * 6 + b"\x02\0\0\0\0\1" + b"\x88\xb5"
_RECORDS_PER_FRAME = 14
_POLL_INTERVAL = 0.05
_SIM_WINDOW = 64  # ibsim spins when a client's socket is full
_PROBE = bytes(wire.smp(wire.NODE_INFO, path=None))
_DIRECTED = PACKET.pack(PERMISSIVE, PERMISSIVE, 0, 0, 0, 256)
_ABOUT_A_PORT = (PORT_INFO, wire.MLNX_EXT_PORT_INFO, wire.PORT_INFO_EXT)
# ibsim always answers these. Other SMPs it may pass to an SM, which need not.
_ANSWERED = (wire.NODE_DESC, wire.NODE_INFO, wire.SWITCH_INFO, PORT_INFO, wire.PKEY_TABLE,
             wire.LFT, wire.MFT)

_serials = itertools.count(1)


class GuestLink:
    """Records in Ethernet frames, each after its length, on QEMU's socket."""

    def __init__(self, sock: socket.socket) -> None:
        self.socket = sock
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", 60, 0))
        self._input = b""
        self._next_port = 0

    def port_ids(self, count: int, in_use: set[int]) -> range:
        """Go round, so that a late record does not reach the next test's device."""
        while True:
            ids = range(self._next_port, self._next_port + count)
            self._next_port = ids.stop % 256
            if ids.stop <= 256 and in_use.isdisjoint(ids):
                return ids

    def receive(self) -> bytes:
        if not (more := self.socket.recv(1 << 18)):
            raise ConnectionError("the guest is gone")
        data, start, records = self._input + more, 0, []
        while (end := start + 4 + int.from_bytes(data[start:start + 4], "big")) <= len(data):
            if data[start + 16:start + 18] == _ETHERNET[12:]:
                records.append(data[start + 18:end])
            start = end
        self._input = data[start:]
        return b"".join(records)

    def send(self, records: list[bytes]) -> None:
        frames: list[bytes] = []
        for i in range(0, len(records), _RECORDS_PER_FRAME):
            body = b"".join(records[i:i + _RECORDS_PER_FRAME])
            frames += (len(body) + 14).to_bytes(4, "big"), _ETHERNET, body
        self.socket.sendall(b"".join(frames))


class _Attachment:
    """The ibsim client of one place in the fabric, which several local ports may share."""

    def __init__(self, subnet: Subnet, port: Port) -> None:
        self.client = subnet.sim.connect(port)
        self.socket = self.client.socket
        self.socket.setblocking(False)
        self.users: list[LocalPort] = []
        self.backlog: deque[bytes] = deque()
        self.looking = 0


class Bridge:
    def __init__(self, link: GuestLink, subnet: Subnet) -> None:
        self.traffic = Traffic(subnet.topology)
        self.error: Exception | None = None
        self._link, self._subnet = link, subnet
        self._ports: dict[int, LocalPort] = {}
        self._attachments: dict[Port, _Attachment] = {}
        self._pending: dict[bytes, Exchange | Callable[[bytes], None]] = {}
        self._orders: dict[int, Future[int]] = {}
        self._calls: deque[Callable[[], object]] = deque()
        self._timers: list[tuple[float, int, Exchange]] = []
        self._held: list[Exchange] = []
        self._output: list[bytes] = []
        self._stopping = False
        self._wake, self._bell = socket.socketpair()
        self._thread = threading.Thread(target=self._run, name="bridge", daemon=True)
        self._thread.start()
        subnet.on_change = self.sync

    # For other threads

    def close(self) -> None:
        self._subnet.on_change = lambda new_sm: None
        self._stopping = True
        self._bell.send(b"!")
        self._thread.join(90)
        self._wake.close()
        self._bell.close()
        for attachment in self._attachments.values():
            with suppress(OSError):
                attachment.client.close()

    def _call(self, function: Callable[["Future[int]"], object]) -> "Future[int]":
        """Run function in the bridge's thread, which completes the future sooner or later."""
        future: Future[int] = Future()
        self._calls.append(lambda: function(future))
        self._bell.send(b"!")
        return future

    def wait(self, future: "Future[int]", what: str, timeout: float = 120) -> None:
        deadline = time.monotonic() + timeout
        while self._thread.is_alive() and time.monotonic() < deadline:
            with suppress(TimeoutError):
                if error := future.result(0.5):
                    raise OSError(error, os.strerror(error), what)
                return
        raise BenchError(f"{what} did not end") from self.error

    def add(self, name: str, kind: str, places: Sequence[Port | None],
            pkeys: Sequence[int] | None) -> Hca:
        ids = self._link.port_ids(len(places), set(self._ports))
        device = Hca(name, kind, [LocalPort(i, kind, at, pkeys) for i, at in zip(ids, places)])
        new = {at: _Attachment(self._subnet, at) for at in places
               if at and at not in self._attachments}

        def attach(done: "Future[int]") -> None:
            self._attachments.update(new)
            for port in device.ports:
                self._ports[port.ident] = port
                if port.at:
                    self._attachments[port.at].users.append(port)
                else:
                    self._tell(port, port.lone_state())
            done.set_result(0)

        self.wait(self._call(attach), f"attaching {name}")
        self.sync()
        self.wait(self._call(lambda done: self._order(hca.ADD, device, done)), f"adding {name}")
        return device

    def start_removal(self, device: Hca) -> "Future[int]":
        def detach(_: object) -> None:
            for port in device.ports:
                del self._ports[port.ident]
                if port.at:
                    self._attachments[port.at].users.remove(port)

        def remove(done: "Future[int]") -> None:
            done.add_done_callback(detach)
            self._order(hca.REMOVE, device, done)

        return self._call(remove)

    def sync(self, reregister: bool = False) -> None:
        """Bring the local ports up to date now, and not at the next poll."""
        for attachment in list(self._attachments.values()):
            self.wait(self._call(lambda done: self._look(attachment, reregister, done)),
                      "reading a local port")

    def inject(self, port: LocalPort, mad: bytes, qp: int, from_lid: int, from_qp: int = 1) -> None:
        """Hand the guest a MAD that nobody sent, such as a forged Report."""
        record = RECORD.pack(hca.MAD, port.ident, from_lid, qp, from_qp, 0, 0, 0, mad)
        self._call(lambda _: self._output.append(record))

    # The thread

    def _run(self) -> None:
        try:
            self._loop()
        except Exception as error:
            self.error = error

    def _loop(self) -> None:
        guest, timers, next_poll = self._link.socket, self._timers, 0.0
        while not self._stopping:
            attachments = list(self._attachments.values())
            due = min(timers[0][0], next_poll) if timers else next_poll
            ready = select.select([guest, self._wake, *(a.socket for a in attachments)],
                                  [a.socket for a in attachments if a.backlog], [],
                                  max(0, due - time.monotonic()))[0]
            with self._subnet.lock:
                if guest in ready:
                    for record in RECORD.iter_unpack(self._link.receive()):
                        self._from_guest(*record)
                if self._wake in ready:
                    self._wake.recv(4096)
                    while self._calls:
                        self._calls.popleft()()
                if time.monotonic() >= next_poll:
                    next_poll = time.monotonic() + _POLL_INTERVAL
                    for attachment in attachments:
                        if attachment.users and not attachment.looking:
                            self._look(attachment)
                for attachment in attachments:
                    if attachment.backlog or attachment.socket in ready:
                        self._pump(attachment)
                if self._held:
                    self._resume()
                now = time.monotonic()
                while timers and timers[0][0] <= now:
                    self._deliver(heapq.heappop(timers)[2])
            if self._output:
                self._link.send(self._output)
                self._output.clear()

    def _pump(self, attachment: _Attachment) -> None:
        backlog, sock = attachment.backlog, attachment.socket
        try:
            for _ in range(min(len(backlog), _SIM_WINDOW)):
                sock.send(backlog[0])
                backlog.popleft()
        except BlockingIOError:
            pass
        try:
            while True:
                self._from_sim(attachment, sock.recv(512))
        except BlockingIOError:
            pass

    def _order(self, kind: int, device: Hca, done: "Future[int]") -> None:
        self._orders[serial := next(_serials)] = done
        self._output.append(RECORD.pack(kind, device.ports[0].ident, 0, serial, 0, 0, 0, 0,
                                        device.order()))

    def _tell(self, port: LocalPort, state: bytes) -> None:
        if state != port.told:
            port.told = state
            self._output.append(RECORD.pack(hca.PORT, port.ident, 0, 0, 0, 0, 0, 0, state))

    def _look(self, attachment: _Attachment, reregister: bool = False,
              done: "Future[int] | None" = None) -> None:
        replies = []

        def collect(mad: bytes) -> None:
            replies.append(mad[wire.DATA:])
            if len(replies) == 2:
                attachment.looking -= 1
                for port in attachment.users:
                    if reregister:
                        self._tell(port, port.state(replies[0], replies[1], True))
                    self._tell(port, port.state(replies[0], replies[1], False))
                if done:
                    done.set_result(0)

        attachment.looking += 1
        for attribute in PORT_INFO, wire.PKEY_TABLE:
            self._ask(attachment, _DIRECTED, wire.smp(attribute), collect)

    def _ask(self, attachment: _Attachment, header: bytes, mad: bytearray,
             waiter: Exchange | Callable[[bytes], None]) -> None:
        # ibsim takes the top 16 bits of the TID, and a retry repeats the rest.
        mad[10:16] = token = next(_serials).to_bytes(6, "big")
        self._pending[token] = waiter
        attachment.backlog.append(header + mad)

    def _from_guest(self, kind: int, ident: int, lid: int, qp: int, remote_qp: int, qkey: int,
                    pkey: int, ticket: int, mad: bytes) -> None:
        if kind == hca.DONE:
            self._orders.pop(qp).set_result(remote_qp)
            return
        if not (source := self._ports.get(ident)):
            return
        if kind == hca.IS_SM:
            if source.at:
                self._attachments[source.at].client.set_is_sm(bool(qp))
            return
        source.sent += 1
        if kind == hca.REFUSED:
            return
        x = Exchange(source, kind == hca.LOCAL, qp, lid, remote_qp, qkey, mad)
        x.ticket = ticket
        traffic = self.traffic
        traffic.sent[x.mgmt_class, x.method, x.attribute] += 1
        if x.method == wire.SET:
            traffic.sets.append(x)
        if x.method == wire.REPORT_RESP:
            traffic.report_responses.append(x)
        if x.method & wire.RESPONSE or x.method == wire.TRAP_REPRESS:
            self._pass_response(x)
            return
        traffic.in_flight[x.group] = count = traffic.in_flight[x.group] + 1
        if count > traffic.peak[x.group]:
            traffic.peak[x.group] = count

        if not source.at:
            self._finish(x)
        elif x.mgmt_class == SMP_DR:
            self._follow_route(x, source.at)
        elif x.group != "smp" and (pkey & 0x7fff != 0x7fff or
                                   remote_qp == 1 and qkey != wire.GSI_QKEY):
            traffic.bad_keys += 1
            self._finish(x)
        elif not 0 < lid < 0xc000:
            self._finish(x)
        else:
            x.probing = True
            self._ask(self._attachments[source.at], PACKET.pack(lid, 0, 0, 0, 0, 256),
                      bytearray(_PROBE), x)

    def _pass_response(self, x: Exchange) -> None:
        if not x.source.at:
            return
        mad = bytearray(x.request)
        header = PACKET.pack(x.lid, 0, x.remote_qp, x.qp if x.qp < 2 else CLIENT_QP, 0, 256)
        if x.mgmt_class == SMP_DR:
            header, mad[6] = _DIRECTED, 0
        self._attachments[x.source.at].backlog.append(header + mad)

    def _follow_route(self, x: Exchange, port: Port) -> None:
        for hop, number in enumerate(x.request[129:129 + x.request[7]]):
            out = port.node.ports.get(number) if port.node.is_switch or not hop else None
            if not out or not out.peer:
                self._finish(x)
                return
            port = out.peer
        self._arrive(x, port, b"")

    def _arrive(self, x: Exchange, entry: Port, node_info: bytes) -> None:
        """The request has reached a node: answer from the model, or put it to ibsim."""
        node, traffic, request = entry.node, self.traffic, x.request
        x.entry = x.port = entry
        key = node, x.group
        traffic.in_flight_at[key] = count = traffic.in_flight_at[key] + 1
        if count > traffic.peak_at[key]:
            traffic.peak_at[key] = count

        smp = x.group == "smp"
        if smp and x.attribute in _ABOUT_A_PORT:
            number = x.modifier & 0x7fffffff
            x.port = node.ports.get(number) if number or node.is_switch else entry
        elif x.mgmt_class == PMA and x.attribute != wire.CLASS_PORT_INFO:
            x.port = node.ports.get(request[wire.DATA + 1])

        if node.silent or smp and entry.key() and sma.refuses_key(entry, request):
            pass
        elif node.agent and (reply := node.agent(request, entry)):
            x.reply = reply
        elif x.mgmt_class == PMA and node.pma != "ibsim":
            x.reply = pma.answer(request, x.attribute, entry, x.lid, x.remote_qp, x.qkey) or x.reply
        elif x.mgmt_class == PMA and x.attribute == wire.SAMPLES_CONTROL:
            # ibsim would pass it to an SM, which does not answer.
            x.reply = wire.empty_reply(request, wire.UNSUPPORTED)
        elif x.mgmt_class == wire.NVIDIA and firmware.answers(node, x.attribute):
            x.reply = firmware.answer(request, x.attribute, node)
        elif not x.port:
            x.reply = wire.empty_reply(request, wire.BAD_FIELD)
        elif smp and x.attribute == wire.MLNX_EXT_PORT_INFO:
            x.reply = sma.mlnx_ext_port_info(request, x.port)
        elif smp and x.attribute == wire.PORT_INFO_EXT:
            x.reply = sma.port_info_extended(request, x.port)
        elif smp and node_info and (x.attribute, x.method) == (wire.NODE_INFO, wire.GET):
            self._complete(x, node_info)
            return
        else:
            self._to_sim(x, x.port)
            return
        self._finish(x)

    def _to_sim(self, x: Exchange, port: Port) -> None:
        assert x.source.at
        if x.group != "pma" and (x.group != "smp" or x.attribute not in _ANSWERED):
            self._start_timeout(x)
        mad, number = bytearray(x.request), self._subnet.sim.place[port][1]
        if x.mgmt_class == SMP_DR:
            header, mad[6] = _DIRECTED, 0
            if mad[7]:
                mad[129] = 1
        elif x.qp > 1 and x.source.only_qp not in (0, x.qp):
            header = PACKET.pack(x.lid, 0, x.remote_qp, x.qp, 0, 256)
        else:
            header = PACKET.pack(x.lid, 0, x.remote_qp, x.qp if x.qp < 2 else CLIENT_QP, 0, 256)
            if x.qp > 1:
                x.source.private_qp = x.qp
                # To unsubscribe, InformInfo names the QP, which OpenSM knows by ibsim's number.
                if x.attribute == wire.INFORM_INFO and mad[84:87] == x.qp.to_bytes(3, "big"):
                    mad[84:87] = CLIENT_QP.to_bytes(3, "big")
        if x.group == "smp" and x.attribute == PORT_INFO:
            mad[20:24] = 0, 0, 0, number
            if x.method == wire.SET:
                sma.keep_link_settings(mad)
        elif x.mgmt_class == PMA and x.attribute != wire.CLASS_PORT_INFO:
            mad[wire.DATA + 1] = number
        self._ask(self._attachments[x.source.at], header, mad, x)

    def _from_sim(self, attachment: _Attachment, packet: bytes) -> None:
        mad, lost = packet[PACKET.size:], packet[19]
        if not (lost or mad[3] & wire.RESPONSE):
            self._incoming_request(attachment, packet)
            return
        x = self._pending.pop(mad[10:16], None)
        if not isinstance(x, Exchange):
            if x:
                x(mad)
        elif lost:
            self._finish(x)
        elif x.probing:
            x.probing = False
            entry = self._subnet.sim.by_guid[mad[76:84]]
            self._arrive(x, entry.node.ports[mad[100]] if entry.node.is_switch else entry, mad)
        else:
            self._complete(x, mad)

    def _incoming_request(self, attachment: _Attachment, packet: bytes) -> None:
        _, lid, qp, from_qp, _, _ = PACKET.unpack_from(packet)
        mad = packet[PACKET.size:]
        for port in attachment.users:
            if (qp > 1 and not port.private_qp) or port.kind == ("smi" if qp else "gsi"):
                continue
            x = Exchange(port, False, port.private_qp if qp > 1 else qp, lid, from_qp, 0, mad)
            x.reply = bytearray(mad)
            if x.mgmt_class == SMP_DR:
                x.reply[6] = mad[7]
            self.traffic.in_flight[x.group] += 1
            self._finish(x)

    def _complete(self, x: Exchange, mad: bytes) -> None:
        """Make ibsim's answer the reply to the request as the guest sent it."""
        assert x.entry and x.port and x.source.at
        x.reply = reply = bytearray(mad)
        reply[8:16] = x.request[8:16]
        if x.group == "smp":
            reply[20:32] = x.request[20:32]
            if x.mgmt_class == SMP_DR:
                reply[128:192] = x.request[128:192]
            if reply[5]:
                pass
            elif x.attribute == PORT_INFO:
                sma.port_info(reply, x.entry, x.port, x.request[24:32])
                if x.method == wire.SET and x.port in self._attachments:
                    self._look(self._attachments[x.port], bool(x.request[wire.DATA + 51] & 0x80))
            elif x.attribute == wire.NODE_INFO:
                sma.node_info(reply, x.entry)
            elif x.attribute == wire.NODE_DESC:
                reply[64:128] = x.entry.node.description[:64].ljust(64, b"\0")
        elif x.mgmt_class == PMA and x.attribute != wire.CLASS_PORT_INFO:
            reply[wire.DATA + 1] = x.port.number
        self._finish(x)

    def _start_timeout(self, x: Exchange) -> None:
        if x.ticket:
            self._output.append(RECORD.pack(hca.SENT, x.source.ident, 0, 0, 0, 0, 0, x.ticket, b""))
            x.ticket = 0

    def _finish(self, x: Exchange) -> None:
        x.latency = self.traffic.latency
        for hook in self.traffic.hooks:
            hook.run(x)
        if x.held_by:
            self._held.append(x)
        else:
            self._schedule(x)

    def _resume(self) -> None:
        held, self._held = self._held, []
        for x in held:
            if x.held_by in self.traffic.hooks:
                self._held.append(x)
            else:
                self._schedule(x)

    def _schedule(self, x: Exchange) -> None:
        if x.delay:
            self._start_timeout(x)
        if wait := x.latency + x.delay:
            heapq.heappush(self._timers, (time.monotonic() + wait, next(_serials), x))
        else:
            self._deliver(x)

    def _deliver(self, x: Exchange) -> None:
        self.traffic.in_flight[x.group] -= 1
        if x.entry:
            self.traffic.in_flight_at[x.entry.node, x.group] -= 1
        reply, ident = x.reply, x.source.ident
        if x.hop0:
            kind = hca.LOCAL if reply and x.copies else hca.LOCAL_FAILED
            self._output.append(RECORD.pack(kind, ident, 0, x.qp, 0, 0, 0, 0, reply))
        elif reply and x.copies:
            if x.mgmt_class == SMP_DR and reply[3] & wire.RESPONSE:
                reply[6] = 1
            for _ in range(x.copies):
                self._output.append(RECORD.pack(hca.MAD, ident, x.lid, x.qp, x.remote_qp, 0, 0,
                                                x.ticket, reply))
                x.ticket = 0
        self._start_timeout(x)
