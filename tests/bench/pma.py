# SPDX-License-Identifier: GPL-2.0
"""A performance management agent in each flavour that devices have; ibsim has only one."""

import struct
import time
from collections.abc import Iterable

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

# Each attribute's counters, in their order on the wire, and the OptionMask bit of the first
DETAILS = {
    wire.RCV_DETAILS: (6, ("port_local_physical_errors", "port_malformed_packet_errors",
                           "port_buffer_overrun_errors", "port_dlid_mapping_errors",
                           "port_vl_mapping_errors", "port_looping_errors")),
    wire.DISCARD_DETAILS: (12, ("port_inactive_discards", "port_neighbor_mtu_discards",
                                "port_sw_lifetime_discards", "port_hoq_lifetime_discards")),
}
_FRAMING = ("sync_header_errors", "unknown_blocks")
_RS = ("fec_corrected_blocks", "fec_uncorrectable_blocks", "fec_corrected_symbols")
NAMES = {*COUNTERS, *_FRAMING, *_RS, *(name for _, names in DETAILS.values() for name in names)}

_EXTENDED, _NO_IETF, _XMIT_WAIT, _QP1_DROP = 1 << 9, 1 << 10, 1 << 12, 1 << 15
_RS_FEC = 1 << 14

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
    if name not in NAMES:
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
        offset, bits, _ = COUNTERS.get(name, (0, 0, 0))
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
        if name in COUNTERS and (offset := COUNTERS[name][2]) < end:
            struct.pack_into(">Q", data, offset, min(value, (1 << 64) - 1))
    return data


def _counts(bits: int, counts: Iterable[int]) -> bytes:
    return b"".join(min(count, (1 << bits) - 1).to_bytes(bits // 8, "big") for count in counts)


def _speeds_counters(port: Port) -> bytes:
    values = current(port)

    def by_lane(bits: int, name: str) -> bytes:
        return _counts(bits, port.lanes.get(name, [])).ljust(12 * bits // 8, b"\0")

    head = bytes(16) + _counts(16, (values.get(name, 0) for name in _FRAMING))
    if port.fec_mode in (None, 0, 1):
        return head + by_lane(16, "detected_errors") + by_lane(32, _RS[0]) + by_lane(32, _RS[1])
    return (head + _JUNK * 24 + by_lane(32, _RS[2]) + _JUNK * 48
            + _counts(32, (values.get(name, 0) for name in _RS)))


def _details(port: Port, attribute: int) -> bytes | None:
    (first, names), values = DETAILS[attribute], current(port)
    offered = [port.node.options >> bit & 1 for bit in range(first, first + len(names))]
    return bytes(4) + b"".join(_counts(16, [values.get(name, 0)]) if has else _JUNK * 2
                               for name, has in zip(names, offered)) if any(offered) else None


def _data(port: Port, attribute: int, mask: int, end: int) -> bytes | None:
    """None for an attribute that the agent lacks."""
    if attribute == wire.PORT_COUNTERS:
        return _port_counters(current(port), mask)
    if attribute == wire.PORT_COUNTERS_EXT and end:
        return _extended_counters(current(port), end)
    if attribute == wire.SAMPLES_CONTROL:
        return struct.pack(">2xB9xQ", port.node.tick, port.node.options)
    if attribute == wire.SPEEDS_COUNTERS and port.node.tells_fec:
        return _speeds_counters(port)
    return _details(port, attribute) if attribute in DETAILS else None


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
        mask |= _RS_FEC if node.tells_fec else 0
        struct.pack_into(">BBHI", reply, wire.DATA, 1, 1, mask, mask2 << 5 | 18)
    elif (data := _data(port or entry, attribute, mask, end)) is None:
        wire.set_status(reply, wire.UNSUPPORTED)
    elif not port or not (node.is_switch or port.guid == entry.guid):
        wire.set_status(reply, wire.BAD_FIELD)
    else:
        reply[wire.DATA:wire.DATA + len(data)] = data
        reply[wire.DATA + 1] = port.number
    return reply
