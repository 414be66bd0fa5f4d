# SPDX-License-Identifier: GPL-2.0
"""A performance management agent in each flavour that devices have; ibsim has only one."""

import struct
import time

from . import wire
from .topology import Port

# name: (bit offset and bits in PortCounters, byte offset in PortCountersExtended)
COUNTERS = {
    "port_xmit_data": (192, 32, 8),
    "port_rcv_data": (224, 32, 16),
    "port_xmit_packets": (256, 32, 24),
    "port_rcv_packets": (288, 32, 32),
    "unicast_xmit_packets": (0, 0, 40),
    "unicast_rcv_packets": (0, 0, 48),
    "multicast_xmit_packets": (0, 0, 56),
    "multicast_rcv_packets": (0, 0, 64),
    "symbol_error": (32, 16, 72),
    "link_error_recovery": (48, 8, 80),
    "link_downed": (56, 8, 88),
    "port_rcv_errors": (64, 16, 96),
    "port_rcv_remote_physical_errors": (80, 16, 104),
    "port_rcv_switch_relay_errors": (96, 16, 112),
    "port_xmit_discards": (112, 16, 120),
    "port_xmit_constraint_errors": (128, 8, 128),
    "port_rcv_constraint_errors": (136, 8, 136),
    "local_link_integrity_errors": (152, 4, 144),
    "excessive_buffer_overrun_errors": (156, 4, 152),
    "VL15_dropped": (176, 16, 160),
    "port_xmit_wait": (320, 32, 168),
    "QP1_dropped": (160, 16, 176),
}

_EXTENDED, _NO_IETF, _XMIT_WAIT, _QP1_DROP = 1 << 9, 1 << 10, 1 << 12, 1 << 15

# name: (CapabilityMask, CapabilityMask2, where valid data ends in PortCountersExtended)
FLAVOURS = {
    "basic": (0, 0, 0),
    "basic+wait": (_XMIT_WAIT | _QP1_DROP, 0, 0),
    "no-ietf": (_NO_IETF | _XMIT_WAIT, 0, 40),
    "extended": (_EXTENDED | _XMIT_WAIT, 0, 72),
    "additional": (_EXTENDED | _XMIT_WAIT | _QP1_DROP | 1 << 2, 1 << 1, 184),
}

_JUNK = b"\xa5"  # fills the fields that a flavour does not offer


def checked(name: str) -> str:
    if name not in COUNTERS:
        raise LookupError(f"there is no counter {name}")
    return name


def current(port: Port) -> dict[str, int]:
    if not port.rates:
        return port.counters
    values, now = dict(port.counters), time.monotonic()
    for name, (rate, since) in port.rates.items():
        values[name] = values.get(name, 0) + int(rate * (now - since))
    return values


def _port_counters(values: dict[str, int], mask: int) -> bytearray:
    packed = 0
    for name, value in values.items():
        offset, bits, _ = COUNTERS[name]
        packed |= min(value, (1 << bits) - 1) << (352 - offset - bits)
    data = bytearray(packed.to_bytes(44, "big"))
    if not mask & _QP1_DROP:
        data[20:22] = _JUNK * 2
    if not mask & _XMIT_WAIT:
        data[40:44] = _JUNK * 4
    return data


def _extended_counters(values: dict[str, int], end: int) -> bytearray:
    data = bytearray(end) + _JUNK * (184 - end)
    for name, value in values.items():
        if (offset := COUNTERS[name][2]) < end:
            struct.pack_into(">Q", data, offset, min(value, (1 << 64) - 1))
    return data


def answer(request: bytes, attribute: int, entry: Port, lid: int, qp: int,
           qkey: int) -> bytearray | None:
    """What the PMA behind entry says to a request that came to this LID and QP."""
    node, redirect = entry.node, entry.node.redirect
    at_qp1 = (qp, qkey) == (1, wire.GSI_QKEY)
    if not node.pma or not (at_qp1 or redirect and (qp, qkey) == (redirect.qp, redirect.qkey)):
        return None
    mask, mask2, end = FLAVOURS[node.pma]
    reply = wire.empty_reply(request)
    port = node.ports.get(request[wire.DATA + 1])
    if redirect and (at_qp1 or redirect.loop):
        wire.set_status(reply, wire.REDIRECT)
        struct.pack_into(">BB26xHHII", reply, wire.DATA, 1, 1, lid, 0xffff, redirect.qp,
                         redirect.qkey)
    elif request[3] != wire.GET:
        wire.set_status(reply, wire.UNSUPPORTED)
    elif attribute == wire.CLASS_PORT_INFO:
        struct.pack_into(">BBHI", reply, wire.DATA, 1, 1, mask, mask2 << 5 | 18)
    elif attribute != wire.PORT_COUNTERS and not (attribute == wire.PORT_COUNTERS_EXT and end):
        wire.set_status(reply, wire.UNSUPPORTED)
    elif not port or not (node.is_switch or port.guid == entry.guid):
        wire.set_status(reply, wire.BAD_FIELD)
    else:
        data = (_port_counters(current(port), mask) if attribute == wire.PORT_COUNTERS
                else _extended_counters(current(port), end))
        data[1] = port.number
        reply[wire.DATA:wire.DATA + len(data)] = data
    return reply
