# SPDX-License-Identifier: GPL-2.0
"""What readers see changes in one step, and a stuck port holds up nobody else."""

import json
import re
from collections import Counter

import pytest

from bench import fat_tree, star, wait_for
from bench.host import UNTIMED, hca_fault, wait_roles

pytestmark = pytest.mark.kernels("6.12")

TRACING = "/sys/kernel/tracing"


def test_routes_start_at_the_device_that_is_shown(bench):
    bench.start(fat_tree(), sm="host1")
    standby = bench.add_hca("host3")
    bench.load_idle(**UNTIMED)
    wait_roles(bench, {"mlx5_1:1": "standby"})
    route = bench.node("host1")["dr_path"]

    with bench.mads.hold(node="host2") as hook:
        bench.remove_hca(bench.hcas[0])
        wait_for(lambda: hook.hits, "the standby's first sweep")
        assert (bench.read("ibdev"), bench.node("host1")["dr_path"]) == ("mlx5_0", route)
    wait_for(lambda: bench.read("ibdev") == standby.name, "the failover", 120)
    answer = bench.guest.run(["smpquery", "-C", standby.name, "-D", "nodedesc",
                              bench.node("host1")["dr_path"]])
    assert answer.stdout.strip().endswith(bench.topology["host1"].description.decode())


def test_a_stuck_port_does_not_hold_up_other_devices(bench):
    """Agents cannot be unregistered while their sends wait for credits."""
    def stuck():
        return "ib_unregister_mad_agent" in bench.guest.run("cat /proc/[0-9]*/stack",
                                                            check=False).stdout

    subnet = bench.start(star(3, ports=3), sm="host1")
    bench.load_idle(**UNTIMED | {"timeout_ms": 500, "retries": 1})
    with hca_fault(bench, "no_credits"):
        bench.rescan()
        subnet.pull("host0")
        wait_for(stuck, "the teardown of the observer's agents")
        other = bench.add_hca(kind="roce")
        bench.rename_hca(other, "roce0")
        bench.remove_hca(other)
        assert stuck()
    wait_for(lambda: bench.read("status") == "offline")


def test_a_query_that_never_left_is_not_a_refusal(bench):
    bench.start(star(ports=2))
    bench.load_idle(**UNTIMED | {"timeout_ms": 500, "retries": 1})
    with hca_fault(bench, "no_credits"):
        bench.rescan()
        found = json.loads(bench.ibfabric("check", "--json", check=False).stdout)
    assert "not sent from this host" in str(found)
    assert "refuse" not in str(found)


def test_a_stepped_clock_does_not_end_retention(bench):
    subnet = bench.start(star(3, ports=3))
    bench.load_idle(**UNTIMED, retain_s=3600)
    subnet.pull("host2")
    bench.rescan()
    bench.guest.run(["date", "-s", "+1 day"])
    try:
        bench.rescan()
    finally:
        bench.guest.run(["date", "-s", "-1 day"])
    assert bench.node("host2")["reachable"] == "0"


def test_tracepoints_tell_of_every_mad_and_commit(bench):
    bench.start(star(ports=2))
    bench.load_idle(**UNTIMED | {"timeout_ms": 1000})
    bench.guest.run(f"mountpoint -q {TRACING} || mount -t tracefs none {TRACING}")
    bench.guest.write(f"{TRACING}/events/ib_fabric/enable", 1)
    with bench.mads.drop(node="host1", times=1):
        bench.rescan()
    trace = bench.guest.read(f"{TRACING}/trace")
    bench.guest.write(f"{TRACING}/events/ib_fabric/enable", 0)

    seen = Counter(re.findall(r": ib_fabric_(\w+): ", trace))
    assert seen["mad_sent"] == bench.mads.count()
    assert seen["mad_timed_out"] >= 1
    assert seen["mad_completed"] == seen["mad_sent"] - seen["mad_timed_out"]
    assert f"kind=whole generation={bench.generation()} " in trace
