# SPDX-License-Identifier: GPL-2.0
"""The bench's changes to cables, held against ibnetdiscover on plain ibsim."""

import random
from collections import Counter

from bench import Subnet, fat_tree, parse_topology, star
from bench.recabling import Recabling


def assert_ibsim_agrees(subnet):
    def ends(topology):
        return {(port.node.guid, port.number, port.peer.node.guid, port.peer.number)
                for port in topology.reachable(topology.default_port())}

    assert ends(parse_topology(subnet.run("ibnetdiscover").stdout)) == ends(subnet.topology)


def test_a_cable_from_a_switch_to_itself_is_pulled_once():
    topology = star()
    one, other = topology.link("switch0", "switch0")
    with Subnet(topology, sm=False) as subnet:
        subnet.swap(one, other)
        assert (one.peer, one.counters["link_downed"]) == (other, 1)
        assert len(subnet.kill("switch0")) == 6
        assert (one.peer, one.counters["link_downed"]) == (None, 2)
        subnet.revive("switch0")
        assert one.peer is other
        assert_ibsim_agrees(subnet)


def test_every_change_of_the_soak_copes_with_what_the_others_leave():
    topology, dice, on_loops = fat_tree(3, 2, 1, radix=3), random.Random(1), Counter()

    def peers():
        return {port: port.peer for node in topology for port in node.ports.values()}

    with Subnet(topology, sm=False) as subnet:
        recabling = Recabling(subnet, dice)
        for step in range(3000):
            before, change = peers(), dice.choice([*recabling.changes, *[recabling.swap] * 4])
            recabling.touched.clear()
            change()
            assert {port for port, peer in peers().items() if peer is not before[port]
                    } <= recabling.touched
            on_loops[change.__name__] += any(before[port] and before[port].node is port.node
                                             for port in recabling.touched)
            if step % 300 == 0:
                assert_ibsim_agrees(subnet)
    assert {name for name, count in on_loops.items() if not count} == {"plug"}
