# SPDX-License-Identifier: GPL-2.0
"""A different M_Key for each port, the files in which an SM keeps them, and who got which."""

import hashlib
from collections.abc import Iterable

from .topology import Port, Topology
from .traffic import Exchange


def end_ports(topology: Topology) -> list[Port]:
    return [port for node in topology
            for port in ([node[0]] if node.is_switch else node.ports.values())]


def guid_of(port: Port) -> int:
    return port.node.guid if port.node.is_switch else port.guid


def protect(topology: Topology, seed: str = "") -> None:
    """Level 2 everywhere. Another seed gives other keys."""
    for port in end_ports(topology):
        digest = hashlib.sha256(f"{seed}{guid_of(port)}".encode()).digest()
        port.m_key, port.node.m_key_level = int.from_bytes(digest[:8], "big"), 2


def key_files(topology: Topology) -> dict[str, str]:
    """By name. Ports with no key of their own are listed with 0."""
    return {
        "guid2mkey": "".join(f"{guid_of(port):#018x} {port.m_key:#018x}\n\n"
                             for port in reversed(end_ports(topology))),
        "neighbors": "".join(f"{guid_of(port):#018x}:{port.number} "
                             f"{guid_of(port.peer):#018x}:{port.peer.number}\n\n"
                             for node in topology for port in node.ports.values() if port.peer)}


def wrongly_keyed(exchanges: Iterable[Exchange]) -> list[Exchange]:
    """The SMPs that reached a port with another key than it has now."""
    return [x for x in exchanges if x.group == "smp" and x.entry
            and x.request[24:32] != x.entry.key().to_bytes(8, "big")]
