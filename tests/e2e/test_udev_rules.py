# SPDX-License-Identifier: GPL-2.0
"""The shipped rules and units, as `make install` leaves them, under the real systemd."""

import shutil

import pytest

from bench import REPO, fat_tree, wait_for
from bench.keys import key_files, protect, wrongly_keyed
from bench.scenario import HISTORY
from integration.host import run
from integration.prom import checked
from integration.systemd import Systemd

pytestmark = pytest.mark.kernels("6.12")

COMMAND = "/usr/local/bin/ibfabric"
PROM = "/var/lib/ibfabric/ibfabric.prom"


def test_timer_journal_and_drain(bench):
    """One test, since starting systemd is most of its time."""
    tree = bench.guest.shared / "installed"
    run("make", "-C", REPO / "tools/integration", "install", f"DESTDIR={tree}")
    (tree / "usr/local/bin").mkdir()
    bench.machine.install("ibfabric")
    shutil.copy(bench.guest.shared / "ibfabric", tree / "usr/local/bin")

    topology = fat_tree(leaves=2, hosts_per_leaf=4, radix=22)
    for i in range(8, 21):
        topology.link("leaf1", topology.ca(f"host{i}"))
    topology["host1"].description = b"$(reboot)\nPRIORITY=0"
    for quantum2 in "spine1", "leaf1":
        topology[quantum2].device_id = 0xd2f2
    subnet = bench.start(topology)
    systemd = Systemd(bench.guest, tree)
    bench.load_idle()

    the_timer_writes_metrics(bench, systemd)
    events_are_logged(bench, subnet, systemd)
    the_log_catches_up(bench, subnet, systemd)
    hosts_are_drained(bench, subnet, systemd)
    keys_follow_their_files(bench, systemd)


def the_timer_writes_metrics(bench, systemd):
    systemd.write("/etc/default/ibfabric-metrics", 'OPTIONS="--detail links"\n')
    systemd.run(f"umask 077; {COMMAND} mute host5 --for 1h; cp {HISTORY} /run/muted.db; "
                "systemctl start ibfabric-metrics.timer")
    wait_for(lambda: bench.guest.exists(systemd.root + PROM), "the metrics file", interval=0.2)
    done = systemd.run("systemctl stop ibfabric-metrics.timer; "
                       f"stat -c %U {PROM} >&2; setpriv --reuid=65534 cat {PROM}")
    assert done.stderr == "ibfabric\n"
    metrics = checked(done.stdout)
    assert len(metrics.find("link_state")) == len(bench.topology.links())
    assert not metrics.find("hca_port_symbol_error_total")
    assert metrics.value("finding", kind="muted") == 1
    # Root made the history; the service has added to it, and anybody can read that.
    assert not systemd.journal("-t", "ibfabric")
    assert systemd.run(f"cmp -s {HISTORY} /run/muted.db", check=False).returncode == 1
    systemd.run(f"setpriv --reuid=65534 {COMMAND} mute --test host5")


def events_are_logged(bench, subnet, systemd):
    bench.guest.write(bench.path("uevent"), "change")  # as udevadm trigger does
    subnet.pull("host1")
    bench.rescan()
    subnet.kill("spine1")
    bench.rescan()
    entries = systemd.wait_messages("ib_fabric", 6)

    lost = "fabric0: link down: spine1{} - {} (switch lost)"
    assert sorted((e["PRIORITY"], e["MESSAGE"]) for e in entries) == [
        ("3", "fabric0: switch lost: spine1 (1 in this sweep)"),
        ("4", "fabric0: ca lost: __reboot__PRIORITY_0 (1 in this sweep)"),
        ("4", "fabric0: link down: leaf0[2] - __reboot__PRIORITY_0[1]"),
        ("6", lost.format("[1] (panel 1/1)", "leaf0[6]")),
        ("6", lost.format("[2] (panel 1/2)", "leaf1[6] (panel 3/2)")), ("6", "fabric0: ready")]
    assert [e["IB_PORT"] for e in entries if e.get("IB_NODE_HOST") == "leaf0"] == ["2"]
    assert [e["IB_PANEL"] for e in entries if e.get("IB_PEER_PANEL") == "3/2"] == ["1/2"]


def the_log_catches_up(bench, subnet, systemd):
    bench.set_parameter("event_burst", 1)
    subnet.pull("host4")
    bench.rescan()
    entries = systemd.wait_messages("ib_fabric", 9)[6:]
    overflow, *told = sorted(e["MESSAGE"] for e in entries)
    assert overflow.endswith(" events held back; they follow")
    assert told == [
        "fabric0: ca lost: host4_mlx5_0 (1 in this sweep)",
        "fabric0: link down: leaf1[1] (panel 1/1) - host4_mlx5_0[1]"]
    assert [e["IB_CAUSE"] for e in entries if e.get("IB_PEER_HOST") == "host4"] == ["link"]


def hosts_are_drained(bench, subnet, systemd):
    assert not bench.guest.exists(f"{systemd.root}/run/ibfabric-drain"), "it ships switched off"
    systemd.write("/usr/local/bin/sinfo", "#!/bin/sh\nseq -f 'host%g idle none' 0 19\n", 0o755)
    systemd.write("/usr/local/bin/scontrol", '#!/bin/sh\necho "$USER: $1 $2 $3"\n', 0o755)
    systemd.write("/etc/default/ibfabric-drain", "SETTLE_SECONDS=0\nMAX_HOSTS=1\n")
    systemd.run("cp /usr/local/share/ibfabric/slurm/*.rules /etc/udev/rules.d; "
                "ln -s /dev/null /etc/udev/rules.d/90-ib-fabric.rules; udevadm control --reload")

    # A muted host, and a leaf with its hosts, start no unit, or the next would not be the only one.
    bench.set_parameter("event_burst", 1000)
    subnet.pull("host5")
    bench.rescan()
    subnet.plug("host5")
    bench.rescan()
    bench.set_parameter("event_burst", 1)
    subnet.kill("leaf1")
    bench.rescan()
    for host, count, burst in ("host2", 2, 1), ("host3", 3, 1000):
        bench.set_parameter("event_burst", burst)
        subnet.pull(host)
        bench.rescan()
        entries = systemd.wait_messages("ibfabric-drain", count)
    assert [e["MESSAGE"] for e in entries] == [
        "slurm: update NodeName=host2 State=DRAIN", "Drained host2",
        "Not draining host3: 2 hosts vanished within 10 minutes"]

    # host5 went with its leaf, and is still away when its mute is lifted.
    systemd.run("rm /run/ibfabric-drain/*; systemctl start ibfabric-drain-unmuted.service; "
                f"{COMMAND} unmute host5; systemctl start ibfabric-drain-unmuted.timer")
    assert systemd.wait_messages("ibfabric-drain", 5)[4]["MESSAGE"] == "Drained host5"
    systemd.run("systemctl stop ibfabric-drain-unmuted.timer")


def keys_follow_their_files(bench, systemd):
    def write_keys(seed):
        protect(bench.topology, seed)
        for name, text in key_files(bench.topology).items():
            systemd.write(f"/run/{name}", text, 0o600)
        systemd.run("mkdir -p /var/cache/opensm; cd /var/cache/opensm; for name in neighbors "
                    "guid2mkey; do cp /run/$name $name.tmp; mv $name.tmp $name; done")

    def wait_for_keys(since):
        """New keys start a rescan, and only the right ones get as far as the spine."""
        wait_for(lambda: any(x.node.name == "spine0" and not wrongly_keyed([x])
                             for x in seen[since:] if x.node and x.group == "smp"), "the keys")
        bench.rescan()

    seen = bench.mads.record()
    write_keys("there before")
    systemd.run("systemctl start ibfabric-keys.path")
    wait_for_keys(0)

    since = len(seen)
    write_keys("changed")
    wait_for_keys(since)

    wait_for(lambda: systemd.run("systemctl is-active ibfabric-keys.service",
                                 check=False).stdout == "inactive\n", "the service", interval=0.2)
    bench.unload()
    since = len(seen)
    bench.load(await_keys=True, sweep_interval_ms=0, counter_interval_ms=0, traps=False)
    assert bench.read("status") == "ok" and not wrongly_keyed(seen[since:])
