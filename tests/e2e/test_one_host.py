# SPDX-License-Identifier: GPL-2.0
"""One host's answers: from a part of the module's ports, and from a snapshot without it."""

import re
import shutil
import subprocess

import pytest
from bench import REPO, fat_tree, wait_for
from integration.systemd import Systemd

pytestmark = pytest.mark.kernels("6.12")


def answer(bench, *arguments):
    result = bench.ibfabric(*arguments, check=False, root=False)
    return result.returncode, re.sub(r'\([^()]* ago\)|_ms":\d+', "", result.stdout), result.stderr


def test_a_part_and_a_snapshot_answer_as_the_whole_does(bench):
    """A leaf's ports fill more than one buffer. With a comma, a name takes the whole dump."""
    subnet = bench.start(fat_tree(hosts_per_leaf=3, radix=128))
    bench.load_idle(sysfs_detail="nodes")
    subnet.pull("host4")
    subnet.set_rate("host5", "1X", "EDR")
    bench.rescan()
    questions = ("check", "host4"), ("check", "host5"), ("port", "leaf1", "--json")
    whole = [answer(bench, command, f"{name},", *more) for command, name, *more in questions]
    assert [found[0] for found in whole] == [2, 1, 0]
    assert whole[0][1].startswith("CRITICAL: 1 adapter lost: host4 mlx5_0 on leaf1:2\n")
    assert [answer(bench, *question) for question in questions] == whole

    bench.ibfabric("snapshot", "-o", "/tmp/fabric.json")
    bench.unload()
    assert [answer(bench, *question, "--from", "/tmp/fabric.json", "--max-age", "1d")
            for question in questions] == whole


def test_the_max_ports_that_check_names_fits(bench):
    topology = fat_tree(leaves=3, hosts_per_leaf=3)
    bench.start(topology)
    bench.load_idle(sysfs_detail="nodes", max_ports=14)
    assert bench.read("status") == "truncated"
    bench.set_parameter("max_ports", re.search(r"max_ports=(\d+)", answer(bench, "check")[1])[1])
    bench.rescan()
    assert [bench.read(name) for name in ("status", "ca_count")] == ["ok", "9"]


@pytest.mark.slow
def test_the_timer_writes_where_it_is_told(bench):
    tree = bench.guest.shared / "with-snapshot"
    subprocess.run(["make", "-s", "-C", REPO / "tools/integration", "install", f"DESTDIR={tree}"],
                   check=True, timeout=60)
    bench.machine.install("ibfabric")
    (tree / "usr/local/bin").mkdir(exist_ok=True)
    shutil.copy(bench.guest.shared / "ibfabric", tree / "usr/local/bin")
    bench.start(fat_tree())
    bench.load_idle(sysfs_detail="nodes")
    systemd = Systemd(bench.guest, tree)
    systemd.write("/etc/default/ibfabric-snapshot", "SNAPSHOT=/home/ib/fabric.json\n")
    systemd.run("mount -t tmpfs -o mode=755 tmpfs /home; install -d -o ibfabric /home/ib; "
                "systemctl start ibfabric-snapshot.timer")
    wait_for(lambda: bench.guest.exists(f"{systemd.root}/home/ib/fabric.json"), "a snapshot", 300)
    assert systemd.run("setpriv --reuid=65534 /usr/local/bin/ibfabric check host1 "
                       "--from /home/ib/fabric.json").stdout == "OK: 1 node and 1 link up\n"
