# SPDX-License-Identifier: GPL-2.0
"""Devices and the module going at the worst moment, and memory running out.

The bench fails a test on any complaint of KASAN or lockdep, and the run on any leak.
"""

import errno
import signal
from contextlib import ExitStack, contextmanager, suppress

import pytest

from bench import star, wait_for, wire
from bench.host import (ENDLESS, UNTIMED, Failslab, report, roles, told, wait_rescan_asleep,
                        wait_roles, wait_traps)
from bench.scenario import CLASS, DEBUGFS

# The debug kernel takes five times as long, so some cases run there only with -m slow.
pytestmark = pytest.mark.kernels("6.12", pytest.param("debug", marks=pytest.mark.slow))
DEBUG = pytest.mark.kernels("debug")

# Each phase, and the MADs that keep the module in it while they go unanswered
PHASES = {
    "first sweep": {"node": "host1"},
    "probe": None,
    "subscription": {"attribute": wire.INFORM_INFO},
    "sweep": {"node": "host1", "mgmt_class": wire.SMP_DR},
    "counter round": {"mgmt_class": wire.PMA},
    "following a Report": {"node": "switch0"},
    "failover": {"node": "host1"},
}
EARLY = ("probe", "first sweep", "subscription")
# Prints the result and errno of one write(), which Python's own would repeat after a signal.
WRITER = """
import ctypes, os, signal, sys
signal.signal(signal.SIGUSR1, lambda *_: None)
write = ctypes.CDLL(None, use_errno=True).write
print(write(os.open(sys.argv[1], os.O_WRONLY), b"1", 1), ctypes.get_errno())
"""


class Readers:
    """Read sysfs, debugfs and netlink over and over. Each turn prints 0 if it read something."""

    def __init__(self, bench):
        def each(*patterns):
            return (f'got=; for f in {" ".join(patterns)}; do read -r _ <"$f" && got=1; '
                    'done 2>/dev/null; [ "$got" ]')

        command = bench.machine.install("ibfabric")
        self.jobs = [bench.guest.spawn(f"while :; do {job}; echo $?; done") for job in (
            each(f"{CLASS}/*/status {CLASS}/*/ibdev {CLASS}/*/nodes/*/dr_path",
                 f"{CLASS}/*/nodes/*/ports/1/state {CLASS}/*/nodes/*/ports/1/counters/sym*"),
            each(f"{DEBUGFS}/local_ports {DEBUGFS}/*/*"),
            f"{command} links >/dev/null")]
        wait_for(lambda: all(job.out for job in self.jobs), "the readers")
        self.send(signal.SIGSTOP)

    def send(self, number):
        for job in self.jobs:
            job.guest.request("k", str(job.pid), number=number).finish()

    @contextmanager
    def running(self):
        """They take all of the guest's time, so they run only when it matters."""
        self.send(signal.SIGCONT)
        yield
        self.send(signal.SIGSTOP)

    def finish(self):
        """On a healthy fabric each must read again, and none may have crashed in any turn."""
        def reads(job, since):
            assert job.running, job.wait()
            assert set(job.stdout.split()) <= {"0", "1"}, job.err.decode()
            return "0" in job.stdout[since:].split()[1:]

        turns = [(job, len(job.stdout)) for job in self.jobs]
        with self.running():
            wait_for(lambda: all([reads(*turn) for turn in turns]), "each reader to read")
        for job in self.jobs:
            job.kill()


def start_rescan(bench):
    return bench.guest.start_write(bench.path("rescan"), 1)


def enter(bench, phase, hooks):
    """Add a device, and bring the module into the phase. Returns it and a waiting rescan."""
    def hold():
        return hooks.enter_context(bench.mads.drop(**PHASES[phase]) if PHASES[phase] else
                                   bench.mads.hold(when=lambda x: x.hop0))

    if phase in EARLY:
        hook = hold()
        device = bench.add_hca("host0")
        wait_for(lambda: hook.hits, phase, interval=0.002)
        if phase != "first sweep":
            return device, None
    else:
        informs = hooks.enter_context(bench.mads.hook(id, attribute=wire.INFORM_INFO))
        device = bench.add_hca("host0")
        wait_for(lambda: informs.hits and bench.read("status") == "ok", "the fabric")
        hook = hold()
    if phase == "failover":
        first, device = device, bench.add_hca("host2")
        wait_roles(bench, {f"{device.name}:1": "standby"})
        bench.remove_hca(first)
    elif phase == "following a Report":
        bench.bridge.inject(device.ports[0], report(128, bench.subnet.lid("switch0")),
                            device.ports[0].private_qp, bench.subnet.lid("host0"))
    if phase in ("failover", "following a Report"):
        wait_for(lambda: hook.hits, phase)

    rescan = start_rescan(bench)
    wait_for(lambda: hook.hits, phase)
    wait_rescan_asleep(bench)
    return device, rescan


def unload(bench, begun):
    """Calls begun() once the module is on its way out."""
    def going():
        with suppress(OSError):
            return bench.guest.read("/sys/module/ib_fabric/initstate") == "going"

    def unloaded():
        rmmod = bench.guest.start_rmmod("ib_fabric")
        if wait_for(lambda: going() or not rmmod.running) and rmmod.running:
            begun()
        # An open debugfs file or a running dump holds the module.
        assert rmmod.wait().returncode in (0, errno.EAGAIN)
        return not rmmod.status

    wait_for(unloaded, "rmmod")


def remove(bench, device, begun):
    """Calls begun() once ib_core has taken the device off its list."""
    removal = bench.start_hca_removal(device)
    wait_for(lambda: removal.done() or device.name not in bench.guest.run("rdma dev").stdout)
    begun()
    bench.bridge.wait(removal, "the removal")


def go_in_every_phase(bench, what):
    bench.start(star(3, ports=3), at=False)
    readers = Readers(bench)
    for phase in PHASES:
        if not bench.loaded:
            bench.load(wait=False, **UNTIMED | ENDLESS | {"sysfs_detail": "counters"})
        with ExitStack() as hooks:
            device, rescan = enter(bench, phase, hooks)
            # Nothing can cancel a probe, which is a call into the HCA's driver.
            begun = hooks.close if phase == "probe" else lambda: None
            with readers.running():
                unload(bench, begun) if what == "module" else remove(bench, device, begun)
        if rescan:
            assert rescan.wait().returncode == (
                errno.ENODEV if what == "module" else errno.ENETDOWN), phase
        if what == "module":
            assert not bench.guest.exists(CLASS) and not bench.guest.exists(DEBUGFS), phase
            bench.remove_hca(device)
        else:
            wait_for(lambda: all(bench.read("status", n) == "offline" for n in bench.fabrics()))
            assert roles(bench) == {}, phase

    if what == "module":
        bench.load(wait=False, **UNTIMED)
    bench.add_hca("host0")
    wait_for(lambda: bench.fabrics() == [0] and bench.read("status") == "ok")
    bench.rescan()
    assert bench.read("link_count") == "3"
    readers.finish()
    assert set(told(bench.events())) <= {"ready", "offline"}


@DEBUG
def test_the_device_goes_in_every_phase_under_readers(bench):
    go_in_every_phase(bench, "device")


def test_the_module_goes_in_every_phase_under_readers(bench):
    go_in_every_phase(bench, "module")


def test_the_device_and_the_module_go_at_once(bench):
    bench.start(star(ports=2), at=False)
    for _ in range(3):
        device = bench.add_hca("host0")
        bench.load(**UNTIMED | ENDLESS)
        with bench.mads.drop(node="host1") as hook:
            rescan = start_rescan(bench)
            wait_for(lambda: hook.hits)
            removal = bench.start_hca_removal(device)
            bench.unload()
            bench.bridge.wait(removal, "the removal")
        assert rescan.wait().returncode in (errno.ENODEV, errno.ENETDOWN)


def test_a_signal_ends_a_waiting_rescan(bench):
    """The writer catches it, which ends an interruptible wait but not a killable one."""
    bench.start(star(ports=2))
    bench.load_idle(**UNTIMED)
    generation = bench.generation()
    with bench.mads.hold(node="host1") as hook:
        writer = bench.guest.spawn(["python3", "-ISc", WRITER, bench.path("rescan")])
        wait_for(lambda: hook.hits and writer.pid)
        wait_rescan_asleep(bench, writer.pid)
        assert writer.kill(signal.SIGUSR1).stdout == f"-1 {errno.EINTR}\n"
        assert bench.generation() == generation
    bench.wait_generation(generation + 1)


def test_loading_and_unloading_200_times(bench):
    """Unload at once, or after so many MADs: anywhere up to the first counter round."""
    bench.start(star(ports=2))
    for n in range(200):
        enough = bench.mads.count() + n * 7 % 30
        bench.load(wait=False, sweep_interval_ms=100, counter_interval_ms=100)
        wait_for(lambda: bench.mads.count() >= enough, interval=0.001)
        bench.unload()
    bench.load(sysfs_detail="nodes")
    assert (bench.read("status"), bench.read("link_count")) == ("ok", "2")
    assert set(told(bench.events(1))) == {"ready"}


@pytest.fixture
def failslab(bench):
    failslab = Failslab(bench)
    yield failslab
    failslab.stop()


def files(tree, path=""):
    return {name for key, value in tree.items() for name in (
        files(value, f"{path}{key}/") if isinstance(value, dict) else [path + key])}


@DEBUG
@pytest.mark.slow
def test_a_load_short_of_memory_fails_cleanly_or_recovers(bench, failslab):
    bench.start(star(ports=2))
    parameters = UNTIMED | {"sysfs_detail": "counters"}
    bench.load_idle(**parameters)
    whole = files(bench.snapshot())
    bench.unload()

    outcomes = set()
    for after_bytes, every in (0, 1), (4000, 1), (12000, 3), (12000, 23), (60000, 7):
        logged = len(bench.guest.dmesg())
        # The slab allocator itself warns, and leaks a name, when it cannot make a cache.
        failslab.spare("__kmem_cache_create_args")
        failslab.start(every, 8, after_bytes)
        try:
            bench.load(wait=False, **parameters)
        except OSError as error:
            outcomes.add(error.errno)
            assert not bench.guest.exists(CLASS)
            continue
        outcomes.add(0)
        failslab.spare()
        if any("not using this device" in line for line in bench.guest.dmesg()[logged:]):
            bench.unload()
            continue
        bench.wait_generation(1)
        bench.rescan()
        assert failslab.failed
        failslab.stop()
        bench.rescan()
        wait_for(lambda: files(bench.snapshot()) == whole, f"every file, after 1 in {every} failed")
        assert (bench.fabrics(), bench.read("status")) == ([0], "ok")
        bench.unload()
    assert outcomes == {0, errno.ENOMEM}
    assert set(told(bench.events())) <= {"ready", "overflow"}


@DEBUG
@pytest.mark.parametrize("every", [1, 7])
def test_a_lack_of_memory_is_not_taken_for_a_fault_of_the_fabric(bench, failslab, every):
    topology = star(3, ports=4)
    topology.ca("new")
    subnet = bench.start(topology, sm="host1")
    bench.add_hca("host2")
    bench.load(**UNTIMED | {"sysfs_detail": "counters"})
    wait_roles(bench, {"mlx5_1:1": "standby"})
    bench.rescan()
    bench.events()

    failslab.start(every)
    subnet.plug("switch0:4", "new")
    rescan = start_rescan(bench)
    wait_for(lambda: failslab.failed > 10)
    failed = failslab.failed
    bench.remove_hca(bench.hcas[0])
    wait_for(lambda: failslab.failed > failed)
    failslab.stop()
    assert rescan.wait().returncode in (0, errno.ENETDOWN)

    wait_roles(bench, {"mlx5_1:1": "observer fabric0"})
    wait_traps(bench)
    bench.rescan()
    assert bench.port("new")["counters"]
    # overflow tells of an event that there was no memory for.
    assert set(told(bench.events())) <= {"node_found new", "link_up switch0:4", "offline", "ready",
                                         "overflow"}
    bench.assert_matches_ibnetdiscover()
