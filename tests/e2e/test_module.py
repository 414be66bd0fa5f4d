# SPDX-License-Identifier: GPL-2.0
"""Loading, unloading, parameters and waiting for passes."""

import errno

import pytest

from bench import fat_tree, star, wait_for, wire
from bench.host import ENDLESS
from bench.scenario import CLASS, PARAMETERS

STOCK = pytest.mark.kernels("6.1", "6.12")

DEFAULTS = {
    "sysfs_detail": "counters", "sweep_interval_ms": "10000", "counter_interval_ms": "10000",
    "refresh_interval_s": "300", "traps": "Y", "max_ports": "131072", "retain_s": "604800",
    "event_burst": "256", "smp_window": "8", "pma_window": "32", "timeout_ms": "250",
    "retries": "3", "min_timeout_ms": "0",
}
HOUR = 3_600_000

# name: values that are taken, values that are not
RANGES = {
    "sweep_interval_ms": ([0, 100, 24 * HOUR], [1, 99, 24 * HOUR + 1]),
    "counter_interval_ms": ([0, 100, 12 * HOUR], [1, 99, 12 * HOUR + 1]),
    "refresh_interval_s": ([60], []),
    "max_ports": ([1000], [0]),
    "retain_s": ([3600], []),
    "event_burst": ([1000], []),
    "smp_window": ([1, 16], [0, 100_000]),
    "pma_window": ([1, 64], [0, 100_000]),
    "timeout_ms": ([1000], [0]),
    "retries": ([0, 7], [100_000]),
    "min_timeout_ms": ([35, 0], []),
}


def refused(action, *arguments, **keywords):
    with pytest.raises(OSError) as caught:
        action(*arguments, **keywords)
    return caught.value.errno


def test_parameters_have_their_defaults_and_ranges(bench):
    bench.load(wait=False)
    assert bench.fabrics() == []
    assert bench.guest.tree(PARAMETERS).items() >= DEFAULTS.items()
    for name, (good, bad) in RANGES.items():
        for value in good:
            bench.set_parameter(name, value)
            assert bench.parameter(name) == str(value)
        for value in [*bad, -1, "many"]:
            assert refused(bench.set_parameter, name, value) == errno.EINVAL, (name, value)
        assert bench.parameter(name) == str(good[-1])
    for name, value in ("sysfs_detail", "nodes"), ("ports", "mlx5_0:1"):
        assert refused(bench.set_parameter, name, value) == errno.EACCES


@STOCK
def test_a_bad_parameter_stops_the_load(bench):
    for parameter in {"sweep_interval_ms": 99}, {"sysfs_detail": "all"}, {"ports": "mlx5_0:x"}:
        assert refused(bench.load, wait=False, **parameter) == errno.EINVAL, parameter
    assert not bench.guest.exists(CLASS)


@STOCK
def test_the_m_key_is_sent_and_cannot_be_read(bench):
    bench.start(star())
    smps = bench.mads.record(mgmt_class=wire.SMP)
    bench.load_idle(m_key="0x1122334455667788")
    assert {x.request[24:32].hex() for x in smps} == {"1122334455667788"}
    assert not bench.guest.tree(PARAMETERS).get("m_key")


@STOCK
@pytest.mark.parametrize("choice", ["mlx5_1:1", "0x0002c90320000201", "mlx5_7:1,mlx5_1:1"])
def test_ports_chooses_the_local_port(bench, choice):
    bench.start(star())
    bench.add_hca("host1")
    bench.load(ports=choice)
    assert (bench.fabrics(), bench.read("ibdev")) == ([0], "mlx5_1")
    assert bench.hcas[0].sent == 0


@pytest.mark.parametrize("detail", ["nodes", "ports"])
def test_sysfs_detail_leaves_out_files_but_no_events(bench, detail):
    subnet = bench.start(star(ports=2))
    bench.load_idle(sysfs_detail=detail)
    node = bench.snapshot().node("host1")
    assert node["node_desc"] == "host1 mlx5_0"
    if detail == "nodes":
        assert not node.get("ports")
    else:
        assert node["ports"]["1"]["state"] == "4: ACTIVE"
        assert "counters" not in node["ports"]["1"]
    subnet.flap("host1")
    bench.rescan()
    bench.rescan()
    assert [event["IB_EVENT"] for event in bench.events()] == ["link_flap"]


def test_poll_wakes_on_each_generation_and_not_before(bench):
    bench.start(star(ports=2))
    bench.load_idle(sysfs_detail="nodes")
    assert bench.guest.poll(bench.path("generation"), 0.3).wait().returncode == errno.ETIMEDOUT
    readers = [bench.guest.poll(bench.path(name), 120)
               for name in ("generation", "counter_generation")]
    assert all(reader.running for reader in readers)
    bench.rescan()
    for reader in readers:
        before, after = map(int, reader.finish().split())
        assert after > before


def test_writing_an_interval_rearms_its_timer(bench):
    bench.start(star(ports=2))
    bench.load_idle(sysfs_detail="nodes", sweep_interval_ms=24 * HOUR)
    rounds = bench.generation(counters=True)
    bench.set_parameter("sweep_interval_ms", 100)
    bench.wait_passes(2)
    assert bench.generation(counters=True) == rounds
    bench.set_parameter("counter_interval_ms", 100)
    bench.wait_passes(2, counters=True)


@STOCK
def test_only_root_rescans_and_reads_debugfs(bench):
    bench.start(star())
    bench.load_idle()
    nobody = "setpriv --reuid=65534 --regid=65534 --clear-groups"
    assert bench.guest.run(f"{nobody} cat {bench.path('status')}").stdout == "ok\n"
    denied = bench.guest.run(f"echo 1 | {nobody} tee {bench.path('rescan')}", check=False)
    assert "Permission denied" in denied.stderr
    assert refused(bench.guest.write, bench.path("rescan"), "please") == errno.EINVAL
    modes = bench.guest.run("stat -c %a /sys/kernel/debug/ib_fabric/fabric0/*").stdout
    assert set(modes.split()) == {"400"}
    assert f"{bench.topology['host1'].guid:016x}" in bench.debugfs("ports")
    assert "mlx5_0" in bench.debugfs("local_ports")


@pytest.mark.parametrize("phase", ["first sweep", "rescan", "counter round"])
def test_unloading_with_mads_in_flight_is_clean(bench, phase):
    bench.start(fat_tree(radix=4))
    patient = ENDLESS | {"sysfs_detail": "nodes"}
    if phase != "first sweep":
        bench.load_idle(**patient)
    hook = bench.mads.drop(node="leaf1",
                           mgmt_class=wire.PMA if phase == "counter round" else wire.SMP_DR)
    if phase == "first sweep":
        bench.load(wait=False, **patient)
    else:
        rescan = bench.guest.start_write(bench.path("rescan"), 1)
    wait_for(lambda: hook.hits, "a MAD to leaf1", interval=0.002)
    if phase == "first sweep":
        assert bench.read("status") == "starting"
    bench.unload()
    if phase != "first sweep":
        assert rescan.wait().returncode == errno.ENODEV
    assert not bench.guest.exists(CLASS)
    assert not bench.guest.exists("/sys/kernel/debug/ib_fabric")

    hook.remove()
    bench.load(sysfs_detail="nodes")
    assert (bench.read("status"), bench.read("link_count")) == ("ok", "8")
    assert bench.mads.device_sets() == []


@STOCK
def test_it_lives_beside_an_opensm_on_the_same_port(bench):
    bench.start(fat_tree(), sm=False)
    bench.load(sweep_interval_ms=100, counter_interval_ms=100)
    bench.guest.spawn("OSM_CACHE_DIR=/run OSM_TMP_DIR=/run opensm -f /run/opensm.log")
    wait_for(lambda: "counters" in bench.port("host3"), "OpenSM to bring the fabric up")
    wait_for(lambda: bench.port("host3")["state"] == "4: ACTIVE")
    bench.rescan()
    bench.assert_matches_ibnetdiscover()
    assert "SMINFO_MASTER" in bench.guest.run("sminfo -t 20000").stdout
