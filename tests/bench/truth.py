# SPDX-License-Identifier: GPL-2.0
"""Holds sysfs against the model. Unlike ibnetdiscover, that works while devices misbehave."""

from collections.abc import Collection, Iterable

from .guest import Tree
from .scenario import Bench, Event
from .sysfs import Snapshot, colon_guid
from .topology import Node, Port, Topology

MARK = "port_xmit_data"
_FILES = ("status", "link_count", "counter_failures", "reachable", "conflict", "node_desc",
          "num_ports", "state", "lid", "port_guid", "link_width_active", "link_speed_active",
          "counters/", MARK, "symbol_error")


def summary(events: Iterable[Event]) -> list[str]:
    """Each event as its name and the hosts, or switches, at its ends; sorted."""
    return sorted(" ".join(event[key] for key in ("IB_EVENT", "IB_NODE_HOST", "IB_PEER_HOST")
                           if key in event) for event in events)


def marked(topology: Topology) -> Topology:
    """Give each port a counter value of its own, by which a reading can be traced."""
    for index, node in enumerate(topology, 1):
        for port in node.ports.values():
            port.counters[MARK] = 1000 * index + port.number
    return topology


def _shown(tree: Snapshot, node: Node) -> Tree:
    return dict(tree["nodes"].get(f"{node.guid:016x}", {"ports": {}}))


def misplaced(bench: Bench, excused: Collection[Port] = ()) -> list[str]:
    """Descriptions and marks under the wrong node or port. Old or missing ones will do."""
    tree, found = bench.snapshot(only=["node_desc", "counters/", MARK]), []
    for node in bench.topology:
        files = _shown(tree, node)
        if files.get("node_desc") not in (None, "", node.description.decode()) and \
                bench.topology.port(node) not in excused:
            found.append(f"{node} is described as {files['node_desc']!r}")
        for number, port in node.ports.items():
            mark = files.get("ports", {}).get(str(number), {}).get("counters", {}).get(MARK)
            if mark and int(mark) != port.counters[MARK] and port not in excused:
                found.append(f"{port} has the mark {mark}")
    return found


def in_reach(topology: Topology, without: Collection[Port] = ()) -> set[Port]:
    """The ports that the observer can ask about, if it does not use the cables in without."""
    queue = [topology.default_port()]
    seen = set(queue)
    for port in queue:
        if (peer := port.peer) and peer not in seen and port not in without:
            new = list(peer.node.ports.values()) if peer.node.is_switch else [peer]
            queue += new
            seen.update(new)
    return seen


def untruths(bench: Bench) -> list[str]:
    """Where fabric0 differs from a marked model that is healthy and has an SM."""
    tree = bench.snapshot(only=_FILES)
    found: list[str] = []
    ports = in_reach(bench.topology)
    nodes = {port.node for port in ports}

    def compare(where: object, files: Tree, **wanted: object) -> None:
        found.extend(f"{where}: {name} is {files.get(name)!r}, not {str(value)!r}"
                     for name, value in wanted.items() if files.get(name) != str(value))

    compare("fabric", tree, status="ok", counter_failures=0,
            link_count=sum(bool(port.peer) for port in ports) // 2)
    guids = {f"{node.guid:016x}" for node in nodes}
    found += [f"{guid} ({files.get('node_desc')!r}) is reachable, but not there"
              for guid, files in tree["nodes"].items()
              if files.get("reachable") == "1" and guid not in guids]
    for node in filter(nodes.__contains__, bench.topology):
        shown = _shown(tree, node)
        compare(node, shown, reachable=1, conflict=0, num_ports=node.num_ports,
                node_desc=node.description.decode())
        lid = 0
        for port in filter(ports.__contains__, node.ports.values()):
            files = shown.get("ports", {}).get(str(port.number), {})
            lid = lid if node.is_switch and lid else bench.subnet.lid(port)
            compare(port, files, lid=hex(lid), port_guid=colon_guid(port.guid))
            if port.peer:
                compare(port, files, state="4: ACTIVE", link_width_active=port.width,
                        link_speed_active=port.speed)
                compare(port, files.get("counters", {}),
                        **{name: port.counters.get(name, 0) for name in (MARK, "symbol_error")})
                if not files or tree.peer(port) != (port.peer.node.guid, port.peer.number):
                    found.append(f"{port} leads to {port.peer}, not to {files.get('peer')}")
            elif port.number:
                compare(port, files, state="1: DOWN", link_width_active="none")
    return found


def news(bench: Bench, rescans: int = 1) -> list[str]:
    """The summary of the events up to the end of so many rescans."""
    for _ in range(rescans):
        bench.rescan()
    return summary(bench.events())


def assert_true(bench: Bench) -> None:
    if wrong := untruths(bench):
        raise AssertionError(f"{len(wrong)} differences:\n" + "\n".join(wrong[:30]))
