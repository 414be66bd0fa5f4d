# SPDX-License-Identifier: GPL-2.0
"""Fabrics of common shapes. Hosts are host0, host1, ...; options go to Topology."""

from typing import Any

from .topology import Topology


def fat_tree(leaves: int = 2, spines: int = 2, hosts_per_leaf: int = 2, uplinks: int = 1,
             radix: int | None = None, **options: Any) -> Topology:
    """Two levels. A leaf has its hosts from port 1, then `uplinks` cables to each spine.

    By default two ports of the fullest switch stay free. 648 hosts: fat_tree(36, 18, 18, radix=36).
    """
    radix = radix or max(hosts_per_leaf + spines * uplinks, leaves * uplinks) + 2
    topology = Topology(**options)
    tops = [topology.switch(f"spine{i}", radix) for i in range(spines)]
    for i in range(leaves):
        leaf = topology.switch(f"leaf{i}", radix)
        for j in range(hosts_per_leaf):
            topology.link(leaf, topology.ca(f"host{i * hosts_per_leaf + j}"))
        for spine in tops:
            for _ in range(uplinks):
                topology.link(leaf, spine)
    return topology


def fat_tree3(pods: int = 2, radix: int = 4, **options: Any) -> Topology:
    """Three levels, not oversubscribed: a pod has radix/2 leaves, and as many spines.

    fat_tree3(16, 64) has 16,384 hosts and 1,280 switches.
    """
    half = radix // 2
    group = -(-pods * half // radix)
    topology = Topology(**options)
    cores = [topology.switch(f"core{i}", radix) for i in range(half * group)]
    for pod in range(pods):
        spines = [topology.switch(f"spine{pod * half + i}", radix) for i in range(half)]
        for i in range(pod * half, (pod + 1) * half):
            leaf = topology.switch(f"leaf{i}", radix)
            for j in range(half):
                topology.link(leaf, topology.ca(f"host{i * half + j}"))
            for spine in spines:
                topology.link(leaf, spine)
        for i, spine in enumerate(spines):
            for j in range(half):
                topology.link(spine, cores[i * group + (pod * half + j) % group])
    return topology


def chain(switches: int, **options: Any) -> Topology:
    """host0, switch0 ... switchN-1, host1 in a row. ibsim routes LIDs for 16 hops only."""
    topology = Topology(**options)
    last = topology.ca("host0")
    for i in range(switches):
        last = topology.link(last, topology.switch(f"switch{i}", 4))[1].node
    topology.link(last, topology.ca("host1"))
    return topology


def star(hosts: int = 2, ports: int | None = None, **options: Any) -> Topology:
    """One switch, switch0, with hostN on port N + 1."""
    topology = Topology(**options)
    switch = topology.switch("switch0", ports or hosts + 2)
    for i in range(hosts):
        topology.link(switch, topology.ca(f"host{i}"))
    return topology
