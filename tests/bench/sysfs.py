# SPDX-License-Identifier: GPL-2.0
"""A fabric's sysfs tree, read in one go, and its comparison with ibnetdiscover's view."""

from .guest import Tree
from .topology import Node, NodeRef, Port, PortRef, Topology

# What differences() looks at
COMPARED = ("reachable", "node_type", "node_desc", "node_guid", "sys_image_guid", "vendor_id",
            "device_id", "num_ports", "state", "port_guid", "lid", "lid_mask_count",
            "link_width_active", "link_speed_active", "switch_count", "ca_count", "router_count",
            "link_count")

_TYPES = {"ca": "1: CA", "switch": "2: switch", "router": "3: router"}


def colon_guid(guid: int) -> str:
    return ":".join(f"{guid >> shift & 0xffff:04x}" for shift in (48, 32, 16, 0))


class Snapshot(Tree):
    """fabricN/ as nested dicts of text, with look-ups by the model's names."""

    def __init__(self, tree: Tree, topology: Topology) -> None:
        super().__init__(tree)
        self.topology = topology

    def node(self, ref: NodeRef) -> Tree:
        return dict(self["nodes"][f"{self.topology.node(ref).guid:016x}"])

    def port(self, ref: PortRef) -> Tree:
        port = self.topology.port(ref)
        return dict(self.node(port.node)["ports"][str(port.number)])

    def peer(self, ref: PortRef) -> tuple[int, int] | None:
        """The node GUID and port number that a port's peer link leads to."""
        port = self.topology.port(ref)
        return _peer(port.node.guid, self.port(port))

    def counters(self, ref: PortRef) -> dict[str, int]:
        return {name: int(text) for name, text in self.port(ref)["counters"].items()}


def _peer(guid: int, files: Tree) -> tuple[int, int] | None:
    if "peer" not in files:
        return None
    parts = files["peer"].split("/")
    return int(parts[-3], 16) if "ports" in parts else guid, int(parts[-1])


def _node_files(node: Node) -> Tree:
    return {"node_type": _TYPES[node.kind], "node_guid": colon_guid(node.guid),
            "sys_image_guid": colon_guid(node.sys_image_guid), "num_ports": str(node.num_ports),
            "vendor_id": f"{node.vendor_id:#08x}", "device_id": f"{node.device_id:#06x}",
            "node_desc": node.description.decode()}


def _port_files(port: Port) -> Tree:
    addressed = port.node[0] if port.node.is_switch else port
    files = {"lid": hex(addressed.lid), "lid_mask_count": str(addressed.lmc),
             "port_guid": colon_guid(addressed.guid)}
    if port.peer:
        files.update(link_width_active=port.width, link_speed_active=port.speed)
    return files


def differences(tree: Tree, expected: Topology) -> list[str]:
    """Where the reachable part of tree is not the fabric that ibnetdiscover printed."""
    found: list[str] = []

    def compare(where: object, files: Tree, wanted: Tree) -> None:
        found.extend(f"{where}: {name} is {files.get(name)!r}, not {value!r}"
                     for name, value in wanted.items() if files.get(name) != value)

    compare("fabric", tree, {"link_count": str(len(expected.links())), **{
        f"{kind}_count": str(len(expected.of_kind(kind))) for kind in _TYPES}})
    nodes = {int(name, 16): files for name, files in tree["nodes"].items()
             if files["reachable"] == "1"}
    for node in expected:
        if not (files := nodes.pop(node.guid, None)):
            found.append(f"{node} ({node.description!r}) is missing")
            continue
        # ibnetdiscover prints a space for every byte that is not printable ASCII.
        text = files["node_desc"].encode(errors="surrogateescape")
        shown = "".join(chr(byte) if 32 <= byte < 127 else " " for byte in text)
        compare(node, {**files, "node_desc": shown}, _node_files(node))
        for number, port in node.ports.items():
            port_files = files["ports"].get(str(number))
            if port_files is None:
                if port.peer or node.is_switch:
                    found.append(f"{port} is missing")
                continue
            if port.peer or node.is_switch:
                compare(port, port_files, _port_files(port))
            up = port_files["state"][0] in "234"
            peer = _peer(node.guid, port_files) if up else None
            if peer != (port.peer and (port.peer.node.guid, port.peer.number)):
                found.append(f"{port} is {port_files['state']} with peer "
                             f"{port_files.get('peer')}, but leads to {port.peer}")
    return found + [f"{guid:016x} is reachable, but not there" for guid in nodes]
