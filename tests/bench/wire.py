# SPDX-License-Identifier: GPL-2.0
"""Management classes, methods, attributes and statuses."""

SMP_LID, SA, PMA, SMP_DR = 0x01, 0x03, 0x04, 0x81
NVIDIA = 0x0a
SMP = (SMP_LID, SMP_DR)

GET, SET, TRAP, REPORT, TRAP_REPRESS, GET_RESP, REPORT_RESP = 1, 2, 5, 6, 7, 0x81, 0x86
RESPONSE = 0x80

CLASS_PORT_INFO, NOTICE, INFORM_INFO = 0x01, 0x02, 0x03
NODE_DESC, NODE_INFO, SWITCH_INFO, PORT_INFO, PKEY_TABLE = 0x10, 0x11, 0x12, 0x15, 0x16
LFT, MFT, SM_INFO, MLNX_EXT_PORT_INFO = 0x19, 0x1b, 0x20, 0xff90
PORT_INFO_EXT, GENERAL_INFO = 0x33, 0x17
PORT_COUNTERS, PORT_COUNTERS_EXT = 0x12, 0x1d
SAMPLES_CONTROL, RCV_DETAILS, DISCARD_DETAILS, SPEEDS_COUNTERS = 0x10, 0x15, 0x16, 0x1f

BUSY, REDIRECT, BAD_VERSION, BAD_METHOD, UNSUPPORTED, BAD_FIELD = 1, 2, 4, 8, 0x0c, 0x1c

DOWN, INIT, ARMED, ACTIVE = 1, 2, 3, 4

DATA = 64  # where SMP and PMA attributes start
PERMISSIVE = 0xffff
GSI_QKEY = 0x80010000


def smp(attribute: int, modifier: int = 0, path: bytes | None = b"") -> bytearray:
    """A Get along these exit ports, or LID-routed if path is None."""
    mad = bytearray(256)
    mad[:4] = 1, SMP_LID if path is None else SMP_DR, 1, GET
    mad[16:18] = attribute.to_bytes(2, "big")
    mad[20:24] = modifier.to_bytes(4, "big")
    if path is not None:
        mad[7] = len(path)
        mad[32:36] = b"\xff" * 4
        mad[129:129 + len(path)] = path
    return mad


def set_status(reply: bytearray, status: int) -> None:
    reply[4:6] = (status | (0x8000 if reply[1] == SMP_DR else 0)).to_bytes(2, "big")


def empty_reply(request: bytes, status: int = 0) -> bytearray:
    reply = bytearray(request)
    reply[3] = GET_RESP
    set_status(reply, status)
    end = 128 if request[1] == SMP_DR else 256
    reply[DATA:end] = bytes(end - DATA)
    return reply
