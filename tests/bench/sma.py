# SPDX-License-Identifier: GPL-2.0
"""What the model adds to ibsim's answers to SMPs. States, LIDs and tables stay ibsim's."""

import struct
from functools import cache

from . import wire
from .topology import MELLANOX, Port

_TYPES = {"ca": 1, "switch": 2, "router": 3}
_WIDTHS = {"1X": 1, "4X": 2, "8X": 4, "12X": 8, "2X": 16}
_BASIC = {"SDR": 1, "DDR": 2, "QDR": 4}
_EXTENDED = {"FDR": 1, "EDR": 2, "HDR": 4, "NDR": 8}
_CAP2 = {"2X": 1 << 4, "HDR": 1 << 5, "NDR": 1 << 10, "XDR": 1 << 11 | 1 << 12}
_CAP_EXTENDED_SPEEDS, _CAP_HAS_CAP2 = 1 << 14, 1 << 15
_CAP2_PORT_INFO_EXT = 1 << 1
_BULL = 0x119f


def _mask(codes: dict[str, int], names: tuple[str, ...]) -> int:
    return sum(codes.get(name, 0) for name in set(names))


@cache
def _link_fields(width: str, widths: tuple[str, ...], widths_on: tuple[str, ...], speed: str,
                 speeds: tuple[str, ...], speeds_on: tuple[str, ...]) -> tuple[int, ...]:
    """PortInfo's bytes 29, 30, 31, the top of 32, 35, 56, 62 and 63."""
    extended = _mask(_EXTENDED, speeds)
    return (_mask(_WIDTHS, widths_on), _mask(_WIDTHS, widths), _WIDTHS[width],
            _mask(_BASIC, speeds) << 4, _BASIC.get(speed, 4) << 4 | _mask(_BASIC, speeds_on),
            (speed == "XDR") << 5 | ("XDR" in speeds) << 3 | ("XDR" in speeds_on),
            _EXTENDED.get(speed, 0) << 4 | extended,
            _mask(_EXTENDED, speeds_on) or (30 if extended else 0))


def _capabilities(port: Port) -> tuple[int, int]:
    names: set[str] = set()
    for p in port.node.ports.values() if port.node.is_switch else [port]:
        names.update(p.speeds_supported, p.widths_supported, (p.speed, p.width))
    cap2 = _mask(_CAP2, tuple(names)) | (_CAP2_PORT_INFO_EXT if port.node.tells_fec else 0)
    return ((_CAP_EXTENDED_SPEEDS if names & {*_EXTENDED, "XDR"} else 0)
            | (_CAP_HAS_CAP2 if cap2 else 0)), cap2


def node_info(reply: bytearray, entry: Port) -> None:
    node = entry.node
    struct.pack_into(">BBQQQ", reply, 66, _TYPES[node.kind], node.num_ports, node.sys_image_guid,
                     node.guid, node.guid if node.is_switch else entry.guid)
    struct.pack_into(">H", reply, 94, node.device_id)
    struct.pack_into(">I", reply, 100, entry.number << 24 | node.vendor_id)


def port_info(reply: bytearray, entry: Port, port: Port, key: bytes) -> None:
    node = port.node
    reply[92] = entry.number
    (reply[93], reply[94], reply[95], supported, reply[99], reply[120], reply[126],
     reply[127]) = _link_fields(port.width, port.widths_supported, port.widths_enabled,
                                port.speed, port.speeds_supported, port.speeds_enabled)
    reply[96] = supported | reply[96] & 15
    if node.is_switch and port.number:
        reply[84:88] = bytes(4)
        reply[124:126] = bytes(2)
        return
    cap, cap2 = _capabilities(port)
    reply[85] = reply[85] & ~0x10 | bool(node.fw_ver) << 4  # IsVendorClassSupported
    reply[86] = reply[86] & 0x3f | cap >> 8
    struct.pack_into(">H", reply, 124, cap2)
    if port.key():
        own = port.key().to_bytes(8, "big")
        reply[64:72] = own if key == own or not node.m_key_level else bytes(8)
        reply[98] = reply[98] & 0x3f | node.m_key_level << 6
        struct.pack_into(">H", reply, 108, min(node.m_key_violations, 0xffff))


def mlnx_ext_port_info(request: bytes, port: Port) -> bytearray:
    if port.node.vendor_id not in (MELLANOX, _BULL):
        return wire.empty_reply(request, wire.UNSUPPORTED)
    reply = wire.empty_reply(request)
    reply[71] = "FDR10" in port.speeds_supported
    reply[75] = "FDR10" in port.speeds_enabled
    reply[79] = port.speed == "FDR10"
    return reply


def port_info_extended(request: bytes, port: Port) -> bytearray:
    reply = wire.empty_reply(request, 0 if port.node.tells_fec else wire.UNSUPPORTED)
    struct.pack_into(">IH", reply, wire.DATA, port.fec_mode is not None, port.fec_mode or 0)
    return reply


def refuses_key(entry: Port, request: bytes) -> bool:
    node = entry.node
    if request[24:32] == entry.key().to_bytes(8, "big") or \
            (node.m_key_level < 2 and request[3] == wire.GET):
        return False
    node.m_key_violations += 1
    return True


def keep_link_settings(request: bytearray) -> None:
    """Turn the enabled masks of a Set(PortInfo), which are the model's, into "no change"."""
    request[93] = request[127] = 0
    request[99] &= 0xf0
