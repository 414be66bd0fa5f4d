# SPDX-License-Identifier: GPL-2.0
"""The drain example and the health check as they are installed, against the real slurmctld."""

import os
import shutil
import time
from contextlib import closing

import pytest
from bench import REPO, fat_tree, wait_for
from integration.host import run
from integration.slurm import PATH, Slurm
from recorded import HOUR, MINUTE, SECOND, Recorded
from sanitized import ENVIRONMENT, build

DROPPED = "dropped off the InfiniBand fabric"
LOST = "CRITICAL: 1 adapter lost: host2 mlx5_0 on leaf1:1"
OURS = f"ibfabric: {LOST}"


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


class Node:
    """host2 runs the health check, and the monitor writes the snapshot."""

    def __init__(self, libexec, slurm, fabric, directory):
        self.program, self.slurm, self.fabric = libexec / "health-check", slurm, fabric
        self.directory, self.snapshot = directory, directory / "shared fs.json"
        stand_in(directory / "logger", 'shift 3; echo "$@"')

    def publish(self):
        self.fabric.record()
        self.fabric.run("snapshot", "-o", str(self.snapshot))

    def check(self, *settings):
        """What it logs, and host2's reason afterwards."""
        config = self.directory / "config"
        config.write_text("\n".join([f"SNAPSHOT='{self.snapshot}'", f"RUN_DIR={self.directory}/run",
                                     "FABRIC_HOST=host2.example.org", "BOOT_SECONDS=0", *settings]))
        done = self.slurm.run(self.program, IBFABRIC_HEALTH_CONFIG=config, SLURMD_NODENAME="host2",
                              PATH=f"{self.directory}:{PATH}", **self.fabric.env, **ENVIRONMENT,
                              REPLAY=self.directory / "no module")
        reasons = self.slurm.reasons()
        assert set(reasons) <= {"host2"}
        return done.stdout.removeprefix("host2: ").strip(), reasons.get("host2")

    def judge(self, *settings):
        self.publish()
        return self.check(*settings)


@pytest.fixture
def node(libexec, slurm, fabric, tmp_path):
    return Node(libexec, slurm, fabric, tmp_path)


def test_the_health_check_drains_while_the_node_is_broken(node, fabric):
    fabric.kill("host3", "spine0")
    assert node.judge() == ("", None)
    fabric.kill("host2")
    assert node.judge("BOOT_SECONDS=999999999") == (
        f"not drained so soon after booting: {LOST}", None)
    assert node.check() == (f"drained: {LOST}", OURS)
    assert node.check() == ("", OURS)

    fabric.run("mute", "host2", "--for", "1h")
    assert node.judge() == ("", OURS), "a mute repairs nothing"
    fabric.run("unmute", "host2")
    fabric.revive("host2")
    fabric.set_width("host2", "1X")
    assert node.judge() == ("", OURS), "nor is a slow link whole"
    assert node.check("DRAIN_ON=warning")[1].startswith("ibfabric: WARNING: 1 link below")
    fabric.set_width("host2", "4X")
    logged, reason = node.judge()
    assert logged.startswith("resumed: OK") and not reason

    fabric.set_width("host2", "1X")
    assert node.judge() == ("", None)
    fabric.run("mute", "host2", "--for", "1h")
    fabric.kill("host2")
    assert node.judge() == ("", None)
    fabric.wait(HOUR)
    assert node.judge()[1] == OURS


def test_a_host_that_is_called_by_a_number_is_not_taken_for_a_lid(node, fabric):
    fabric.nodes["host2"]["DESC"] = b"12 mlx5_0"
    fabric.port("host3")["LID"] = 12
    fabric.kill("host3")
    assert node.judge("FABRIC_HOST=12") == ("", None)
    fabric.kill("host2")
    assert node.judge("FABRIC_HOST=12")[1].endswith("lost: 12 mlx5_0 on leaf1:1")


def test_it_leaves_an_admins_word_alone(node, fabric, slurm):
    for state in "DRAIN", "DOWN":
        fabric.kill("host2")
        assert node.judge()[1] == OURS
        slurm.update("host2", f"State={state}", "Reason=bad DIMM, says ibfabric: no")
        assert node.check() == ("", "bad DIMM, says ibfabric: no")
        fabric.revive("host2")
        assert node.judge() == ("", "bad DIMM, says ibfabric: no")
        slurm.update("host2", "State=RESUME")

    # This keeps our reason, but the drain is now the reboot's.
    fabric.kill("host2")
    node.judge()
    slurm.run("scontrol", "reboot", "ASAP", "host2")
    fabric.revive("host2")
    logged, reason = node.judge()
    assert not logged and reason


@pytest.mark.parametrize("drained", [False, True])
def test_what_it_cannot_tell_changes_nothing(node, fabric, drained):
    def is_ignored(cause, *settings):
        logged, reason = node.check(*settings)
        assert logged.startswith("not checked: ") and cause in logged
        assert reason == (OURS if drained else None)

    fabric.kill("host2")
    if drained:
        node.judge()
        fabric.revive("host2")
    node.publish()
    whole = node.snapshot.read_bytes()
    is_ignored("no node matches", "FABRIC_HOST=ost2")
    is_ignored("sets no SNAPSHOT", "SNAPSHOT=")
    is_ignored("--max-age", "MAX_AGE=soon")
    is_ignored("DRAIN_ON", "DRAIN_ON=always")
    fabric.wait(6 * MINUTE)
    is_ignored("6 min ago")
    for content in whole[:len(whole) // 2], b"":
        node.snapshot.write_bytes(content)
        is_ignored(node.snapshot.name, "MAX_AGE=1h")
    node.snapshot.unlink()
    is_ignored("No such file")
    os.mkfifo(node.snapshot)
    is_ignored("not read within 1 s", "TIMEOUT_SECONDS=1")


def test_a_reader_that_cannot_be_killed_holds_up_nothing_and_stays_alone(node, libexec, tmp_path):
    """The stand-in escapes the signal, as a process does that hangs in a file system."""
    node.program = shutil.copytree(libexec, tmp_path / "libexec/ibfabric") / "health-check"
    (tmp_path / "bin").mkdir()
    os.mkfifo(node.snapshot)
    stand_in(tmp_path / "bin/ibfabric", 'echo CRITICAL; setsid -fw timeout 300 cat "$4"; exit 2')
    try:
        assert node.check("TIMEOUT_SECONDS=1")[0].endswith("not read within 1 s")
        wait_for(lambda: node.check("TIMEOUT_SECONDS=1") == (
            "not checked: an earlier check is still running", None), "a reader to hang")
    finally:
        os.close(os.open(node.snapshot, os.O_RDWR))
