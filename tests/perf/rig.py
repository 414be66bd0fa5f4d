# SPDX-License-Identifier: GPL-2.0
"""A guest on a fabric, and the instruments that the benchmarks share."""

import gc
import re
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench import Bench, BenchError, Machine, Topology, wait_for, wire
from bench.host import wait_traps
from bench.topology import Port

from .floors import Floors
from .report import Cost

LATENCY = 0.001
TIMEOUT = 1800
OUTPUT = "/run/output"


@dataclass
class Watch:
    """What `stopwatch watch` saw; times are in seconds."""

    reads: float = 0
    slept: float = 0
    worst_read: float = 0
    worst_sleep: float = 0
    worst_delay: float = 0


class Rig:
    def __init__(self, bench: Bench) -> None:
        self.bench, self.guest, self.mads = bench, bench.guest, bench.mads
        self.floors = Floors(bench.topology)
        self.observer = bench.topology.default_port()
        self.module = bench.machine.install("ib_fabric")
        self.ibfabric = bench.machine.install("ibfabric")
        shared = self.guest.shared
        subprocess.run(["gcc", "-O2", "-Wall", "-Wextra", "-static", "-pthread", "-o",
                        shared / "stopwatch", Path(__file__).with_name("stopwatch.c")],
                       check=True, timeout=300)
        self.guest.run(["cp", shared / "stopwatch", bench.kernel.build("perf/flood", shared),
                        "/run/bin"])

    def _stopwatch(self, *arguments: str) -> list[float]:
        self.mads.reset()
        result = self.guest.run(["stopwatch", *arguments], timeout=TIMEOUT)
        return [float(word) for word in result.stdout.split()]

    def run(self, *command: str, output: str = "/dev/null") -> tuple[Cost, float]:
        """A command's cost, and its peak memory in bytes."""
        seconds, memory = self._stopwatch("run", output, *command)
        return Cost(seconds, self.mads.count()), memory

    def load(self, **parameters: object) -> list[Cost]:
        """Load afresh. Returns the costs up to the first sweep and, if any, the first round."""
        self.unload()
        files = ["generation"]
        if parameters.get("counter_interval_ms") != 0:
            files.append("counter_generation")
        times = self._stopwatch("load", self.module,
                                " ".join(f"{k}={v}" for k, v in parameters.items()),
                                *map(self.bench.path, files))
        self.check_complete()
        return list(map(Cost, times, (self.mads.count((wire.SMP_DR, wire.SA)), self.mads.count())))

    def check_complete(self) -> None:
        """A pass that left something out would be fast for the wrong reason."""
        expected = {"status": "ok", "link_count": str(self.floors.links), "counter_failures": "0"}
        if (found := {name: self.bench.read(name) for name in expected}) != expected:
            raise BenchError(f"expected {expected}, found {found}")

    def unload(self) -> None:
        if self.bench.loaded:
            self.bench.unload(TIMEOUT)

    def wait_pass(self, generation: int, counters: bool) -> Cost:
        """Sleep until that sweep or round has ended. MADs count from the last reset."""
        name = "counter_generation" if counters else "generation"
        deadline = time.monotonic() + TIMEOUT
        while self.bench.generation(counters=counters) < generation:
            if time.monotonic() > deadline:
                raise BenchError(f"{name} does not reach {generation}")
            self.guest.poll(self.bench.path(name), 3).wait()
        took = self.bench.read("counter_duration_us" if counters else "sweep_duration_us")
        return Cost(int(took) / 1e6, self.mads.count((*wire.SMP, wire.PMA)))

    def rate(self, window: int, pma: bool, count: int = 4000) -> float:
        """MADs a second that the bench carries for a sender that does nothing else."""
        assert self.observer.peer
        lid = self.bench.subnet.lid(self.observer.peer) if pma else 0
        self.guest.insmod("/run/bin/flood.ko",
                          f"port={self.observer.number} lid={lid} window={window} count={count}")
        elapsed_us = int(self.guest.read("/sys/module/flood/parameters/elapsed_us"))
        self.guest.rmmod("flood")
        return count / elapsed_us * 1e6

    def kernel_memory(self) -> int:
        """Bytes of slab, vmalloc and per-CPU memory, once caches are empty and frees have ended."""
        def sample() -> int:
            self.guest.run("echo 2 >/proc/sys/vm/drop_caches; for cache in /sys/kernel/slab/:*; "
                           "do echo 1 >$cache/shrink; done; echo 2 >/proc/sys/vm/drop_caches")
            return 1024 * sum(map(int, re.findall(r"^(?:Slab|VmallocUsed|Percpu): *(\d+)",
                                                  self.guest.read("/proc/meminfo"), re.M)))

        last = sample()
        while (now := sample()) < last - 65536:
            last = now
        return now

    def far_hosts(self) -> list[Port]:
        """One host port on each switch, the farthest first; none on the observer's own switch."""
        assert self.observer.peer
        ports = {port.peer.node: port for port in self.bench.topology.reachable(self.observer)
                 if port.peer and not port.node.is_switch}
        del ports[self.observer.peer.node]
        return list(ports.values())[::-1]

    def pull(self, port: Port) -> Cost:
        """The time until udevd has handled link_down, and the MADs until the SM is done too."""
        wait_traps(self.bench)
        self.bench.events()
        log = self.bench.subnet.sms[0].log
        sweeps = log.read_bytes().count(b"SUBNET UP")
        self.mads.reset()
        start = time.monotonic()
        self.bench.subnet.pull(port, settle=False)
        self.bench.wait_event("link_down", IB_PEER_GUID=f"{port.node.guid:#018x}")
        seconds = time.monotonic() - start
        wait_for(lambda: log.read_bytes().count(b"SUBNET UP") > sweeps, "OpenSM", TIMEOUT, 0.2)
        time.sleep(1)  # for what the SM's last Report causes
        return Cost(seconds, self.mads.count())

    @contextmanager
    def watch(self, path: str) -> Iterator[Watch]:
        """Keep reading a file on every CPU. The result is filled in when the block ends."""
        job, seen = self.guest.spawn(["stopwatch", "watch", path]), Watch()
        wait_for(lambda: job.stdout, "the watcher")
        yield seen
        (seen.reads, seen.slept, seen.worst_read, seen.worst_sleep,
         seen.worst_delay) = map(float, job.kill(signal.SIGTERM).stdout.split())
        if not seen.reads:
            raise BenchError(f"{path} was never read")


@contextmanager
def start(topology: Topology, kernel: str, memory_mb: int = 1536,
          sm_options: Sequence[str] = ()) -> Iterator[Rig]:
    with closing(Machine(kernel, memory_mb=memory_mb)) as machine, closing(Bench(machine)) as bench:
        bench.start(topology, sm_options=sm_options)
        bench.mads.latency = LATENCY
        # A collection that walks a large model would stall the bridge.
        gc.freeze()
        yield Rig(bench)
