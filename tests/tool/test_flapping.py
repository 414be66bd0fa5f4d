# SPDX-License-Identifier: GPL-2.0
"""A cable is blamed for its own outages, and not for reboots and power cycles."""

import time

import pytest
from bench import fat_tree
from integration.prom import Metrics, assert_after
from replay import Replay

GPU = [f"leaf{i}:6" for i in range(4)]


class Story(Replay):
    """Events as the ABI page gives them, over the last ten hours. gpu has four links."""

    def __init__(self, planes=1):
        topology = fat_tree(leaves=4, hosts_per_leaf=3, radix=8)
        adapters = [topology.ca(f"gpu{i}", planes, description=f"gpu mlx5_{i}".encode())
                    for i in range(4 // planes)]
        ends = [port for adapter in adapters for port in adapter.ports.values()]
        for port, end in zip(GPU, ends):
            topology.link(port, end)
        super().__init__(topology)
        for end in ends:
            self.port(end).update(GUID=end.node[1].guid)
        self.fabric["NODE_GUID"] = topology["host0"].guid
        self.fabric["START_TIME_MS"] = self.now = int(time.time() - 10 * 3600) * 1000
        self.seq = 0

    def wait(self, minutes):
        self.now += int(minutes * 60_000)

    def tell(self, kind, **attributes):
        self.seq += 1
        self.events.append({"SEQ": self.seq, "TIME_MS": self.now, "TYPE": f"EVENT_{kind}",
                            **attributes})

    def node(self, kind, name):
        self.tell(kind, NODE_GUID=self.topology[name].guid)

    def count(self, name, outages, with_switch=False):
        port = self.topology.port(name)
        for end in map(self.port, (port, port.peer)):
            end["LINK_DOWN_COUNT"] = end.get("LINK_DOWN_COUNT", 0) + outages
            end["SWITCH_DOWN_COUNT"] = end.get("SWITCH_DOWN_COUNT", 0) + outages * with_switch

    def links(self, kind, *names, **attributes):
        for name in names:
            port = self.topology.port(name)
            self.count(name, attributes.get("FLAPS", kind == "LINK_DOWN"),
                       "SWITCH_LOST" in attributes)
            self.tell(kind, NODE_GUID=port.node.guid, PORT=port.number,
                      PEER_GUID=port.peer.node.guid, PEER_PORT=port.peer.number, **attributes)
            self.wait(0.1)

    def bounce(self, *names):
        self.links("LINK_DOWN", *names)
        self.wait(3)
        self.links("LINK_UP", *names)
        self.wait(30)

    def reboot_gpu(self):
        self.links("LINK_DOWN", *GPU)
        self.wait(3)
        self.links("LINK_UP", *GPU)
        self.links("LINK_FLAP", *GPU, FLAPS=2)
        self.wait(30)

    def reboot_spine(self):
        self.node("NODE_LOST", "spine0")
        self.links("LINK_DOWN", *(f"spine0:{n}" for n in range(1, 5)), SWITCH_LOST=True)
        self.wait(3)
        self.node("NODE_FOUND", "spine0")
        self.links("LINK_UP", *(f"spine0:{n}" for n in range(1, 5)))
        self.wait(30)

    def cycle_rack(self):
        """The hosts are shut down well before their switch, and boot after it."""
        hosts, uplinks = ["leaf1:1", "leaf1:2", "leaf1:3"], ["spine0:2", "spine1:2"]
        self.links("LINK_DOWN", *hosts)
        self.wait(20)
        self.node("NODE_LOST", "leaf1")
        self.links("LINK_DOWN", *uplinks, SWITCH_LOST=True)
        self.count("leaf1:6", 1, with_switch=True)
        self.wait(20)
        self.node("NODE_FOUND", "leaf1")
        self.links("LINK_UP", *uplinks, *hosts)
        self.wait(30)

    def cycle_own_rack(self):
        self.go_offline(20)
        self.bounce("leaf0:2", "leaf0:3")

    def go_offline(self, minutes):
        self.tell("OFFLINE")
        self.wait(minutes)
        self.tell("READY")

    def wrap(self):
        self.events.clear()
        self.tell("READY")

    def flapping(self):
        """The links in `check`, once the metrics agree."""
        series = Metrics(self.run("metrics", "--detail", "links").stdout).find("link_flapping")
        found = self.findings(int(bool(series))).get("link_flapping", [])
        assert [int(text.split(": ")[1].split()[0]) for text in found] == [n for _, n in series]
        return [text.split()[0] for text in found]

    def listed(self):
        return [link["outages_24h"] for link in self.ask("links", "--flapping")["links"]]


@pytest.fixture
def story():
    return Story()


@pytest.mark.parametrize("wrapped", [False, True])
@pytest.mark.parametrize("what", ["reboot_gpu", "reboot_spine", "cycle_rack"])
def test_reboots_blame_no_cable_and_hide_no_bad_one(story, what, wrapped):
    for _ in range(3):
        getattr(story, what)()
    for _ in range(3):
        story.bounce(GPU[2])
    if wrapped:
        story.wrap()
    assert (story.flapping(), story.listed()) == ([GPU[2]], [3])


def test_a_power_cycle_of_the_observers_rack(story):
    for _ in range(3):
        story.cycle_own_rack()
    assert (story.flapping(), story.listed()) == ([], [])


@pytest.mark.parametrize("minutes", [0.1, 2])
def test_the_observers_own_cable_is_blamed_and_hides_no_other(story, minutes):
    for _ in range(3):
        story.go_offline(minutes)
        story.links("LINK_FLAP", "leaf0:1", FLAPS=1)
        story.wait(1)
        story.bounce("leaf0:2")
    assert (story.flapping(), story.listed()) == (["leaf0:1", "leaf0:2"], [3, 3])


def test_no_switch_boots_in_a_moment(story):
    for _ in range(3):
        story.go_offline(0.1)
        story.wait(1)
        story.bounce("leaf0:2", "leaf0:3")
    assert story.flapping() == ["leaf0:2", "leaf0:3"]


def test_being_offline_alone_blames_no_cable(story):
    for _ in range(3):
        story.go_offline(2)
        story.wait(30)
    assert story.flapping() == []


def test_a_link_that_is_down_while_all_may_be_off_is_not_blamed(story):
    for _ in range(3):
        story.links("LINK_DOWN", "leaf2:1")
        story.wait(20)
        story.cycle_own_rack()
        story.links("LINK_UP", "leaf2:1")
        story.wait(20)
    assert story.flapping() == []


def test_some_links_of_a_host_falling_together_are_no_reboot(story):
    for _ in range(3):
        story.bounce(*GPU[:2])
    assert story.flapping() == GPU[:2]


def test_the_last_link_of_a_host_is_not_let_off_by_dead_ones(story):
    story.links("LINK_DOWN", *GPU[1:])
    story.wait(30)
    for _ in range(3):
        story.bounce(GPU[0])
    assert story.flapping() == GPU[:1]


def test_a_link_that_never_reached_active(story, tmp_path):
    story.link("leaf2:1", STATE="PORT_INIT")
    story.links("LINK_FLAP", "leaf2:1", FLAPS=40)
    assert story.findings(1)["link_flapping"][0].startswith("leaf2:1 <-> host6 mlx5_0:1: 40 ")
    assert story.listed() == [40]
    assert_after(tmp_path, [Metrics(story.run("metrics").stdout)] * 2,
                 'count by (name, port) (ALERTS{alertname="InfinibandLinkFlapping"})',
                 {'{name="leaf2",port="1"}': 1})


def test_a_link_whose_far_end_was_never_seen(story, tmp_path):
    leaf = story.topology["leaf2"]
    for port, peer in (7, {}), (8, {"PEER_GUID": 0x2c9030000dead, "PEER_PORT": 1}):
        story.port(leaf[port])["LINK_DOWN_COUNT"] = 40
        story.tell("LINK_FLAP", NODE_GUID=leaf.guid, PORT=port, FLAPS=40, **peer)
    # Port 8's were with a host that has been forgotten since.
    assert story.findings(1) == {"link_flapping": ["leaf2:7: 40 outages in 24 h, 40 in 12 h"]}
    assert story.listed() == [40]
    assert_after(tmp_path, [Metrics(story.run("metrics").stdout)] * 2,
                 'count by (name, port) (ALERTS{alertname="InfinibandLinkFlapping"})',
                 {'{name="leaf2",port="7"}': 1})


@pytest.mark.parametrize("wrapped", [False, True])
@pytest.mark.parametrize("adapters", [1, 2])
def test_the_planes_of_a_bad_cable_are_no_reboot_and_one_finding(adapters, wrapped):
    story = Story(planes=4 // adapters)
    for _ in range(3):
        story.bounce(*GPU[:4 // adapters])
        if adapters > 1:
            story.reboot_gpu()
    if wrapped:
        story.wrap()
    assert (story.flapping(), story.listed()) == (GPU[:1], [3])


def test_a_lid_seen_twice_while_all_changes_is_no_duplicate(story, monkeypatch):
    for host in "host1", "host2":
        story.port(host)["LID"] = 7
    assert list(story.findings(2)) == ["duplicate_lid"]
    monkeypatch.setenv("REPLAY_CHANGING", "1")
    assert list(story.findings(1)) == ["lids_changing"]
