# SPDX-License-Identifier: GPL-2.0
"""`events --follow` prints each event once, and reads the ring only when it must."""

import json
import re

import pytest
from bench import Topology, fat_tree, wait_for

pytestmark = pytest.mark.kernels("6.12")

# The generic netlink header of a request for the ring: IB_FABRIC_CMD_GET_EVENT, version 1.
# Newer versions of strace decode it.
GET_EVENT = re.compile(r'^sendto.*("\\x04\\x01\\x00\\x00|\{cmd=0x4, version=1\})')


class Follower:
    def __init__(self, bench):
        self.bench = bench
        # With -D the job is ibfabric itself, and strace its grandchild.
        self.job = bench.guest.spawn(["strace", "-D", "-xx", "-e", "trace=sendto,recvfrom",
                                      bench.machine.install("ibfabric"), "events", "-f", "--json"])
        self.catch_up()

    def catch_up(self):
        ring = json.loads(self.bench.ibfabric("events", "--json").stdout)["events"]
        wait_for(lambda: self.job.stdout.count("\n") >= len(ring), "--follow to catch up")
        assert [json.loads(line) for line in self.job.stdout.splitlines()] == ring
        return ring

    def end(self):
        """Its system calls."""
        self.bench.unload()
        calls = self.job.wait().stderr
        assert "unloaded" in calls
        return calls.splitlines()


def dumps(calls):
    return sum(bool(GET_EVENT.match(call)) for call in calls)


def test_the_ring_is_read_once(bench):
    subnet = bench.start(fat_tree())
    bench.load_idle()
    follower = Follower(bench)
    for change in [subnet.pull, subnet.plug] * 2:
        change("host3")
        bench.rescan()
        ring = follower.catch_up()
    assert [event["event"] for event in ring].count("link_up") == 2
    assert dumps(follower.end()) == 1


def test_a_switch_that_comes_later_has_its_labels(bench):
    topology = fat_tree()
    topology["leaf1"].device_id = 0xd2f2
    subnet = bench.start(topology)
    subnet.kill("leaf1")
    bench.load_idle()
    follower = Follower(bench)
    subnet.revive("leaf1")
    bench.rescan()
    subnet.pull("host3")
    bench.rescan()
    assert [event["node"]["panel"] for event in follower.catch_up()
            if event["event"] == "link_down"] == ["1/2"]
    follower.end()


def test_what_overran_the_socket_comes_from_the_ring(bench):
    subnet = bench.start(fat_tree(leaves=2, spines=1, hosts_per_leaf=30))
    bench.load_idle()
    setting = "/proc/sys/net/core/rmem_default"
    usual = bench.guest.read(setting)
    bench.guest.write(setting, "16384")
    try:
        follower = Follower(bench)
    finally:
        bench.guest.write(setting, usual)

    bench.guest.run(f"kill -STOP {follower.job.pid}")
    wait_for(lambda: b"stopped by SIGSTOP" in follower.job.err, "the follower to stop")
    subnet.kill("leaf1")
    bench.rescan()
    bench.guest.run(f"kill -CONT {follower.job.pid}")
    assert [event["event"] for event in follower.catch_up()].count("node_lost") == 31

    subnet.pull("host3")
    bench.rescan()
    follower.catch_up()
    calls = follower.end()
    assert any("ENOBUFS" in call for call in calls)
    assert dumps(calls) == 2


def test_a_fabric_that_appears_is_followed_too(bench):
    topology = Topology()
    for rail in "a", "b":
        switch = topology.switch(f"switch-{rail}")
        for host in "me", "far":
            topology.link(switch, topology.ca(f"{host}-{rail}"))
    bench.start(topology, at="me-a")
    bench.load_idle()
    follower = Follower(bench)
    bench.add_hca("me-b")
    bench.wait_generation(1, fabric=1)
    wait_for(lambda: "fabric1" in follower.job.stdout, "the new fabric's first event")
    assert ("fabric1", "ready") in [(event["fabric"], event["event"])
                                    for event in follower.catch_up()]
