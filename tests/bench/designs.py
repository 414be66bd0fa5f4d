# SPDX-License-Identifier: GPL-2.0
"""Fabrics with rails, fabrics that are no trees, and an installer's mistakes."""

import itertools
import random

from .topology import Node, Port, PortRef, Topology


def with_rails(tree: Topology, rails: int) -> Topology:
    """Make each `rails` leaves a group. hostN then has mlx5_R in the same port of its leaf R."""
    leaves = [node for node in tree if node.name.startswith("leaf")]
    for number, leaf in enumerate(leaves):
        group, rail = divmod(number, rails)
        adapters = [p.peer.node for p in leaf.cabled() if p.peer and not p.peer.node.is_switch]
        for host, adapter in enumerate(adapters, group * len(adapters)):
            adapter.description = f"host{host} mlx5_{rail}".encode()
    tree.nodes = {node.description.decode(): node for node in tree}
    for name, node in tree.nodes.items():
        node.name = name
    return tree


def add_hosts(topology: Topology, switch: Node | str, count: int, stem: str = "host") -> None:
    for _ in range(count):
        topology.link(switch, topology.ca(f"{stem}{len(topology.nodes)}"))


def torus(*sides: int, wrap: bool = True) -> Topology:
    """Switches with no hosts yet. Without `wrap`, a mesh; with one side, a ring."""
    topology = Topology()
    at = {place: topology.switch(f"switch{i}", 36)
          for i, place in enumerate(itertools.product(*map(range, sides)))}
    for place, switch in at.items():
        for axis, side in enumerate(sides):
            if wrap or place[axis] + 1 < side:
                step = (*place[:axis], (place[axis] + 1) % side, *place[axis + 1:])
                topology.link(switch, at[step])
    return topology


def dragonfly(groups: int, size: int, plus: bool = False) -> Topology:
    """A cable joins each two groups: full meshes, or with `plus` `size` leaves and spines."""
    topology = Topology()
    for group in range(groups):
        tops = [topology.switch(f"top{group}-{i}", 36) for i in range(size)]
        leaves = [topology.switch(f"leaf{group}-{i}", 36) for i in range(size)] if plus else tops
        for leaf in leaves:
            add_hosts(topology, leaf, 4)
        for a, b in itertools.product(leaves, tops) if plus else itertools.combinations(tops, 2):
            topology.link(a, b)
    for one, other in itertools.combinations(range(groups), 2):
        topology.link(f"top{one}-{other % size}", f"top{other}-{one % size}")
    return topology


def lab(rng: random.Random) -> Topology:
    """Some switches and hosts, cabled as they came."""
    topology = Topology()
    switches: list[Node] = []
    for i in range(rng.randint(1, 7)):
        switches.append(topology.switch(f"switch{i}", 36))
        add_hosts(topology, switches[i], rng.randint(0 if i else 1, 6))
        if i:
            topology.link(switches[i], rng.choice(switches[:i]))
    for _ in range(rng.randint(0, 6)):
        topology.link(rng.choice(switches), rng.choice(switches))
    return topology


def unplug(topology: Topology, end: PortRef) -> Port:
    """Returns the port at the cable's other end."""
    port = topology.port(end)
    far = port.peer
    assert far
    port.peer = far.peer = None
    return far


def swap(a: Port, b: Port) -> None:
    """Exchange the plugs in two ports."""
    assert a.peer and b.peer
    a.peer, b.peer = b.peer, a.peer
    a.peer.peer, b.peer.peer = a, b
