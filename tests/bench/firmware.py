# SPDX-License-Identifier: GPL-2.0
"""GeneralInfo of NVIDIA's vendor class, for the nodes that were given a firmware version."""

import struct

from . import wire
from .topology import Node

_DATA = 32  # after the header and the VS_Key
# vendstat takes the 32-bit version from these, and the 8-bit one from older devices.
_FIRST_WITH_WIDE_VERSION = 0x1003


def answers(node: Node, attribute: int) -> bool:
    return bool(node.fw_ver) and attribute in (wire.CLASS_PORT_INFO, wire.GENERAL_INFO)


def describe(info: bytearray, node: Node) -> bytearray:
    """Put the node's device ID, version and PSID into GeneralInfo."""
    version = [int(part) for part in (node.fw_ver or "0.0.0").split(".")]
    struct.pack_into(">H", info, 2, node.device_id)
    struct.pack_into("16s", info, 48, node.board_id)
    if node.device_id >= _FIRST_WITH_WIDE_VERSION:
        struct.pack_into(">3I", info, 68, *version)
    else:
        struct.pack_into("3B", info, 33, *version)
    return info


def answer(request: bytes, attribute: int, node: Node) -> bytearray:
    reply = wire.empty_reply(request, 0 if request[3] == wire.GET else wire.UNSUPPORTED)
    data = describe(bytearray(80), node) if attribute == wire.GENERAL_INFO else bytearray([1, 1])
    reply[_DATA:] = data.ljust(len(reply) - _DATA, b"\0")
    return reply
