# SPDX-License-Identifier: GPL-2.0
"""The guest's virtual HCAs, and the records of tests/vhca/vhca.h that control them."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field

from . import wire
from .topology import Port

# type, port, remote LID, QP, remote QP, Q_Key, P_Key, ticket, payload
RECORD = struct.Struct("<BBHIIIHH256s")
MAD, LOCAL, LOCAL_FAILED, PORT, ADD, REMOVE, DONE, IS_SM, REFUSED, SENT = range(10)
KINDS = ("ib", "roce", "iwarp", "opa", "vf", "smi", "gsi")
PKEYS = 32

_STATE = struct.Struct(f"<QQIHHBBBB{PKEYS}H")


@dataclass(eq=False)
class LocalPort:
    """A port of a virtual HCA. at is its place in the fabric; without one it leads nowhere."""

    ident: int
    kind: str
    at: Port | None
    pkeys: Sequence[int] | None = None  # overrides the table that the SM has set
    sent: int = 0  # MADs, refused ones too
    private_qp: int = 0  # the UD QP that last sent, and so gets the Reports
    # OpenSM takes all of a port's UD QPs for one, since ibsim can reach only one. With this set,
    # it sees the others under their own numbers, and its Reports to them are lost.
    only_qp: int = 0
    told: bytes = b""

    def state(self, port_info: bytes, pkey_table: bytes, reregister: bool) -> bytes:
        """The vHCA's view of the port, from the attributes of its place."""
        pkeys = self.pkeys or struct.unpack_from(f">{PKEYS}H", pkey_table)
        prefix, lid, sm_lid, cap = struct.unpack_from(">QHHI", port_info, 8)
        return _STATE.pack(self.at.guid if self.at else 0x00ff0000_00000001 + (self.ident << 8),
                           prefix, cap, lid, sm_lid, port_info[32] & 15, port_info[33] >> 4,
                           port_info[34] & 7, reregister, *pkeys, *[0] * (PKEYS - len(pkeys)))

    def lone_state(self) -> bytes:
        """Without a place, InfiniBand ports are down and the other kinds active."""
        info = bytearray(64)
        info[8:10] = 0xfe, 0x80
        info[32:34] = (wire.DOWN, 0x20) if self.kind == "ib" else (wire.ACTIVE, 0x50)
        return self.state(bytes(info), b"\xff\xff".ljust(64, b"\0"), False)


@dataclass(eq=False)
class Hca:
    name: str
    kind: str
    ports: list[LocalPort] = field(default_factory=list)

    @property
    def sent(self) -> int:
        return sum(port.sent for port in self.ports)

    def order(self) -> bytes:
        guid = next((p.at.node.guid for p in self.ports if p.at),
                    0x00ff0000_00000000 + (self.ports[0].ident << 8))
        return struct.pack("<QBB63s", guid, KINDS.index(self.kind), len(self.ports),
                           self.name.encode())
