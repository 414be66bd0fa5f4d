# SPDX-License-Identifier: GPL-2.0
"""The fewest MADs that could do each job, counted on the model of the fabric."""

from bench import Topology


class Floors:
    def __init__(self, topology: Topology) -> None:
        linked = topology.reachable(topology.default_port())
        nodes = {port.node for port in linked}
        switches = [node for node in nodes if node.is_switch]
        host_ports = sum(not port.node.is_switch for port in linked)

        self.switches = len(switches)
        self.hosts = len(nodes) - len(switches)
        self.links = len(linked) // 2
        self.lids = len(switches) + host_ports
        self.ports = sum(len(node.ports) for node in switches) + host_ports
        # An enhanced port 0 has counters too.
        self.counted_ports = len(linked) + sum(node.enhanced_port0 for node in switches)

        # NodeInfo here and through each cable, a description for each node, SwitchInfo, PortInfo.
        self.discovery = 1 + self.links + len(nodes) + len(switches) + self.ports
        # One end of each cable, and each free switch port. A reader that may Set could instead
        # clear and poll each switch's PortStateChange, but that bit belongs to the SM.
        self.sweep = self.links + sum(node.num_ports - len(node.cabled()) for node in switches)

    def __str__(self) -> str:
        return (f"{self.hosts:,} hosts, {self.switches:,} switches, {self.links:,} links, "
                f"{self.ports:,} ports")
