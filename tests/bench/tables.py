# SPDX-License-Identifier: GPL-2.0
"""Forwarding tables: real multicast joins, wrong entries, and the reference tools' readings."""

import json
import re
import struct
from typing import Any

from . import wire
from .ibsim import PACKET, Client
from .scenario import Bench
from .subnet import Subnet
from .topology import NodeRef, PortRef
from .traffic import Exchange, Hook
from .util import BenchError

_MC_MEMBER_RECORD = 0x38
_JOIN_COMPONENTS = 0x130c7


def _ask(client: Client, lid: int, qp: int, mad: bytearray) -> bytes:
    client.socket.settimeout(60)
    client.socket.send(PACKET.pack(lid, 0 if qp else lid, qp, qp, 0, 256) + mad)
    return client.socket.recv(512)[PACKET.size:]


def join(subnet: Subnet, group: int, *members: PortRef, settle: bool = True) -> int:
    """Join ports to a group at OpenSM's SA, and return its MLID.

    The first member sets the group's rate, so a switch's port 0 must come first.
    """
    mlid = 0
    for member in members:
        client = subnet.sim.connect(subnet.topology.port(member))
        try:
            guid = _ask(client, wire.PERMISSIVE, 0, wire.smp(wire.NODE_INFO))[84:92]
            mad = bytearray(256)
            mad[:4] = 1, wire.SA, 2, wire.SET
            struct.pack_into(">QH", mad, 8, 1, _MC_MEMBER_RECORD)
            # The component mask; then MGID, the port's GID and Q_Key; P_Key; a full member
            struct.pack_into(">QQQQ8sI", mad, 48, _JOIN_COMPONENTS, 0xff12601b_ffff0000, group,
                             0xfe80 << 48, guid, 0xb1b)
            mad[96:98] = b"\xff\xff"
            mad[104] = 1
            reply = _ask(client, subnet.lid(subnet.sms[0].port), 1, mad)
        finally:
            client.close()
        if reply[3:6] != bytes([wire.GET_RESP, 0, 0]):
            raise BenchError(f"the SA did not let {member} join: {reply[3:6].hex()}")
        mlid = int.from_bytes(reply[92:94], "big")
    if settle:
        subnet.settle()
    return mlid


def misroute(bench: Bench, switch: NodeRef, lid: int, port: int) -> Hook:
    """The guest reads this port in the switch's entry for the LID."""
    def change(x: Exchange) -> None:
        x.data[lid % 64] = port

    return bench.mads.rewrite(change, node=switch, mgmt_class=wire.SMP, attribute=wire.LFT,
                              when=lambda x: x.modifier == lid // 64)


def flip_branch(bench: Bench, ref: PortRef, mlid: int) -> Hook:
    """The guest reads the opposite of this port's bit in its switch's mask for the MLID."""
    port = bench.topology.port(ref)
    modifier = port.number // 16 << 28 | (mlid - 0xc000) // 32

    def change(x: Exchange) -> None:
        x.data[mlid % 32 * 2 + (port.number % 16 < 8)] ^= 1 << port.number % 8

    return bench.mads.rewrite(change, node=port.node, mgmt_class=wire.SMP, attribute=wire.MFT,
                              when=lambda x: x.modifier == modifier)


def patch_switch_info(bench: Bench, switch: NodeRef, offset: int, value: int) -> Hook:
    """The guest reads this in a 16-bit field of SwitchInfo."""
    return bench.mads.rewrite(lambda x: struct.pack_into(">H", x.data, offset, value),
                              node=switch, mgmt_class=wire.SMP, attribute=wire.SWITCH_INFO)


def ask(bench: Bench, *arguments: str | int, status: int = 0) -> Any:
    """The JSON answer of ibfabric, which must exit with this status."""
    result = bench.ibfabric(*arguments, "--json", check=False)
    if result.returncode != status:
        raise AssertionError(f"status {result.returncode}:\n{result.stdout}{result.stderr}")
    return json.loads(result.stdout)


def ibtracert(subnet: Subnet, source: int, destination: int) -> list[tuple[int, int, int]]:
    """Each link's exit port, entry port and the base LID behind it. A CA's port reads 1."""
    text = subnet.run("ibtracert", str(source), str(destination)).stdout
    hops = re.findall(r"^\[(\d+)\] -> .*?\}\[(\d+)\] lid (\d+)", text, re.M)
    return [(int(out), int(entry), int(lid)) for out, entry, lid in hops]


def ibroute(subnet: Subnet, switch_lid: int) -> dict[int, int]:
    text = subnet.run("ibroute", "-n", str(switch_lid)).stdout
    return {int(lid, 16): int(port) for lid, port in re.findall(r"^0x(\w{4}) (\d{3})", text, re.M)}


def multicast_tables(subnet: Subnet) -> dict[int, set[tuple[int, int]]]:
    """By MLID, the switch GUIDs and ports that `dump_fts -M` marks."""
    groups: dict[int, set[tuple[int, int]]] = {}
    guid = first = 0
    for line in subnet.run("dump_fts", "-M").stdout.splitlines():
        if match := re.match(r"Multicast mlids .* guid (0x\w+)", line):
            guid = int(match[1], 16)
        elif "Ports:" in line:
            first = line.index("0")
        elif line.startswith("0x"):
            groups.setdefault(int(line[:6], 16), set()).update(
                (guid, (i - first) // 2) for i in range(6, len(line)) if line[i] == "x")
    return groups
