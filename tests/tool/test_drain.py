# SPDX-License-Identifier: GPL-2.0
"""The drain example as it is installed, against the real slurmctld."""

import os
import time
from contextlib import closing

import pytest
from bench import REPO, fat_tree
from integration.host import run
from integration.slurm import PATH, Slurm
from recorded import HOUR, MINUTE, SECOND, Recorded
from sanitized import ENVIRONMENT, build

DROPPED = "dropped off the InfiniBand fabric"


@pytest.fixture(scope="module")
def libexec(tmp_path_factory):
    """Its ibfabric is the one that replays a module."""
    tree = tmp_path_factory.mktemp("installed")
    run("make", "-C", REPO / "tools/integration", "install", f"DESTDIR={tree}", "PREFIX=/usr")
    (tree / "usr/bin").mkdir()
    (tree / "usr/bin/ibfabric").symlink_to(build("replay").with_name("replay"))
    return tree / "usr/libexec/ibfabric"


@pytest.fixture
def slurm(tmp_path_factory):
    with closing(Slurm(tmp_path_factory.mktemp("slurm"), ["host[0-5,14]", "010"])) as slurm:
        # With no slurmd, this is the way from UNKNOWN to IDLE.
        slurm.update("ALL", "State=DOWN", "Reason=new")
        slurm.update("ALL", "State=RESUME")
        yield slurm


@pytest.fixture
def fabric():
    """Leaf N has hosts 2N and 2N + 1."""
    fabric = Recorded(fat_tree(leaves=3))
    observer = fabric.topology.port("host0")
    fabric.fabric.update(NODE_GUID=observer.node.guid, PORT_GUID=observer.guid)
    fabric.record()
    return fabric


def stand_in(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def test_only_the_very_node_is_drained_and_only_if_it_is_in_service(libexec, slurm, tmp_path):
    def drain(host):
        return slurm.run(libexec / "drain-node", host, RUNTIME_DIRECTORY=tmp_path, MAX_HOSTS="99",
                         SETTLE_SECONDS="0").stdout

    slurm.update("host2", "State=DRAIN", "Reason=bad DIMM")
    slurm.update("host3", "State=DOWN", "Reason=no power")
    slurm.update("host4", "State=FAIL", "Reason=dying")
    slurm.run("scontrol", "reboot", "ASAP", "reason=kernel", "host5")
    theirs = slurm.reasons()
    assert len(theirs) == 4
    for host in theirs:
        assert drain(host).startswith(f"Not draining {host}: it is ")
    for host in "ALL", "all", "host", "10":
        assert drain(host) == f"Not draining {host}: Slurm has no such node\n"
    assert drain("host1.example.org") == "Drained host1\n"
    assert slurm.reasons() == {**theirs, "host1": DROPPED}


def test_it_holds_back_while_many_hosts_vanish(libexec, slurm, tmp_path):
    def drain(*hosts):
        return slurm.run(libexec / "drain-node", *hosts, RUNTIME_DIRECTORY=tmp_path,
                         SETTLE_SECONDS="0").stdout

    assert drain("host1", "host2", "host3", "host4").count("4 hosts vanished within 10 min") == 4
    assert drain("host1") == "Not draining host1: 4 hosts vanished within 10 minutes\n"
    assert slurm.reasons() == {}
    os.utime(tmp_path / "host2.lost", (time.time() - 660,) * 2)
    drain("host1")
    assert slurm.reasons() == {"host1": DROPPED}


@pytest.mark.parametrize("muted, damaged, started", [
    (True, False, False), (False, False, True), (True, True, True)])
def test_only_an_adapter_that_is_known_to_be_muted_starts_no_unit(libexec, fabric, tmp_path, muted,
                                                                  damaged, started):
    stand_in(tmp_path / "systemctl", 'echo "$@"')
    fabric.run("mute", "host2" if muted else "host3", "--for", "1h")
    if damaged:
        fabric.db.write_text("rubbish")
    done = run(libexec / "drain-event", "16", PATH=tmp_path, IB_EVENT="node_lost",
               IB_NODE_TYPE="ca", IB_NODE_HOST="host2", IB_NODES_LOST="1",
               IB_NODE_GUID=f"{fabric.topology['host2'].guid:#018x}", **fabric.write())
    assert done.stdout == "--no-block start ibfabric-drain@host2.service\n" * started


def test_what_a_mute_leaves_broken_is_drained_once(libexec, slurm, fabric, tmp_path):
    def look(after=MINUTE, check=True):
        fabric.record(after=after)
        stand_in(tmp_path / "date", f'[ "$1" = -r ] && exec /bin/date "$@"; '
                                    f"echo {fabric.now // SECOND}")
        return slurm.run(libexec / "drain-unmuted", check=check, STATE_DIRECTORY=tmp_path,
                         RUNTIME_DIRECTORY=tmp_path, SETTLE_SECONDS="0", PATH=f"{tmp_path}:{PATH}",
                         **fabric.write(), **ENVIRONMENT)

    fabric.nodes["host5"]["DESC"] = b"x/y;z mlx5_0"
    look()
    fabric.run("mute", "host[1-2]", "x/y;z", "--for", "1h")
    fabric.run("mute", "host3", "--for", "1d")
    fabric.kill("host1", "host2", "host3", "host5")
    assert not look().stdout
    fabric.reload()
    fabric.revive("host2")

    # The end falls into a time when nothing can be told.
    fabric.fabric["STATUS"] = "STATUS_OFFLINE"
    assert look(HOUR, check=False).returncode and slurm.reasons() == {}
    fabric.fabric["STATUS"] = "STATUS_OK"
    assert look().stdout == "Drained host1\n" and slurm.reasons() == {"host1": DROPPED}

    slurm.update("host1", "State=RESUME")
    fabric.wait(SECOND)
    fabric.run("unmute", "host3")
    assert look().stdout == "Drained host3\n" and slurm.reasons() == {"host3": DROPPED}


def test_the_hosts_that_a_mute_has_left_broken(fabric):
    def ended(since="1h"):
        fabric.wait(SECOND)
        hosts = fabric.ask("mute", "--ended", since)["hosts"]
        assert fabric.run("mute", "--ended", since).stdout.split() == hosts
        return hosts

    fabric.kill("host1")
    fabric.run("mute", "leaf1", "leaf2:1", "--for", "10m")
    fabric.kill("host2", "host4")
    fabric.run("mute", "leaf2:1", "--for", "20m")
    assert ended() == [], "one was never muted, and one mute was renewed"
    fabric.record(after=11 * MINUTE)
    assert (ended(), ended("30s")) == (["host2"], [])
    fabric.record(after=10 * MINUTE)
    assert ended() == ["host2", "host4"]
    fabric.run("forget", "host2")
    fabric.record(after=240 * HOUR)
    assert ended("11d") == ["host4"]

    socket = fabric.topology.port("host4").peer
    socket.peer.peer = socket.peer = None
    fabric.topology.link(socket, fabric.topology.ca("new", description="host4 mlx5_0"))
    fabric.add("new")
    assert ended("11d") == []
    for arguments in ["soon"], ["1h", "host1"], ["1h", "--for", "1h"]:
        assert "--ended" in fabric.run("mute", "--ended", *arguments, status=2).stderr
