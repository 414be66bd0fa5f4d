# SPDX-License-Identifier: GPL-2.0
"""A running fabric: ibsim, OpenSM, and what can happen to cables and devices."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from . import pma
from .ibsim import Ibsim
from .topology import NodeRef, Port, PortRef, Topology
from .util import DIE_WITH_PARENT, PATIENCE, PATIENT_TOOL, BenchError, wait_for


class OpenSM:
    """One OpenSM on the host, attached at a port of the simulated fabric."""

    def __init__(self, subnet: "Subnet", port: Port, options: Sequence[str]) -> None:
        self.port = port
        self.directory = Path(tempfile.mkdtemp(prefix="opensm-", dir=subnet.directory))
        self.log = self.directory / "opensm.log"
        self.log.touch()
        self._sim = subnet.sim
        # A lost MAD is reported at once by ibsim, so long timeouts only guard a busy machine.
        (self.directory / "opensm.conf").write_text(
            f"force_log_flush TRUE\nlog_file {self.log}\ndump_files_dir {self.directory}\n"
            f"lmc {subnet.topology.lmc}\nsweep_interval 0\ntransaction_timeout 2000\n"
            "fsync_high_avail_files FALSE\nfdr10 0\nforce_link_speed 0\nforce_link_speed_ext 0\n"
            f"force_link_width 0\npartition_config_file {subnet.directory}/partitions.conf\n"
            "sa_db_dump TRUE\n")
        env = {**subnet.environment(port), "OSM_TMP_DIR": str(self.directory),
               "OSM_CACHE_DIR": str(self.directory)}
        self.process = subprocess.Popen(
            [*DIE_WITH_PARENT, "ibsim-run", "opensm", "-F", "opensm.conf", *options], env=env,
            cwd=self.directory, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL)

    def _count(self) -> int:
        text = self.log.read_text(errors="replace")
        if self.process.poll() is not None:
            raise BenchError(f"OpenSM stopped:\n{text[-2000:]}")
        return len(re.findall("SUBNET UP|Entering STANDBY|SM port is down", text))

    def wait_until_up(self) -> None:
        ports = len(self._sim.place)
        wait_for(self._count, "OpenSM to bring the subnet up", 900 + ports / 50, 0.01 + ports / 1e5)

    def sweep(self, timeout: float = 300) -> None:
        """Have it sweep, and wait for the end of a sweep. A standby never does."""
        states = re.findall(r"Entering (\w+) state", self.log.read_text(errors="replace"))
        if states[-1:] == ["STANDBY"] or not (self.port.peer or self.port.node.is_switch):
            return
        before, deadline = self._count(), time.monotonic() + timeout
        again = 0.0
        while self._count() == before:
            if time.monotonic() > deadline:
                raise BenchError(f"OpenSM does not end a sweep:\n{self.log.read_text()[-2000:]}")
            # OpenSM misses a signal that comes while it handles the last one.
            if time.monotonic() > again:
                self.process.send_signal(signal.SIGHUP)
                again = time.monotonic() + 0.5 + len(self._sim.place) / 1000
            time.sleep(0.005)

    def subscriptions(self) -> list[tuple[int, int]]:
        """The port GUID and the trap of each, from its own dump after a sweep."""
        dump = self.directory / "opensm-sa.dump"
        # The dump follows the line that tells of the sweep's end.
        self.sweep()
        self.sweep()
        found = re.findall(r"subscriber_gid=\w+:(\w+) .* trap_num=(\w+)", dump.read_text())
        return sorted((int(guid, 16), int(trap, 16)) for guid, trap in found)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait(30)
        for client in re.findall(rf"Client (\d+): pid {self.process.pid} ",
                                 self._sim.command("Attached")):
            self._sim.command(f"X {client}")


class Subnet:
    """ibsim with a topology and, unless sm is False, OpenSM at that port or the default one.

    A change returns when OpenSM has dealt with it and the local ports know of it.
    On its own, without a guest, this is plain ibsim, for programs started by run().
    """

    def __init__(self, topology: Topology, sm: PortRef | bool = True,
                 sm_options: Sequence[str] = (), split: bool = False) -> None:
        self.topology = topology
        self.directory = Path(tempfile.mkdtemp(prefix="ib_fabric-"))
        self.sms: list[OpenSM] = []
        self.lock = threading.RLock()  # the bridge holds it while it handles MADs
        self.on_change: Callable[[bool], None] = lambda new_sm: None
        self._depth = 0
        try:
            self.sim = Ibsim(topology, self.directory, split)
        except BaseException:
            shutil.rmtree(self.directory)
            raise
        try:
            if sm:
                self.start_sm(None if sm is True else sm, *sm_options)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Subnet":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for sm in self.sms:
            sm.process.kill()
            sm.process.wait(30)
        self.sim.close()
        shutil.rmtree(self.directory, ignore_errors=True)

    def _port(self, ref: PortRef | None) -> Port:
        return self.topology.default_port() if ref is None else self.topology.port(ref)

    def environment(self, at: PortRef | None = None) -> dict[str, str]:
        """For a program under ibsim-run."""
        return {**os.environ, "IBSIM_SOCKNAME": self.sim.name,
                "PATH": os.environ["PATH"] + ":/usr/sbin",
                "SIM_HOST": self.sim.place[self._port(at)][0]}

    def run(self, tool: str, *arguments: str | Path, at: PortRef | None = None, check: bool = True,
            timeout: float = PATIENCE) -> "subprocess.CompletedProcess[str]":
        """Run one of infiniband-diags on the host, attached to ibsim and not to the bridge."""
        return subprocess.run(["ibsim-run", tool, *PATIENT_TOOL, *arguments], check=check,
                              env=self.environment(at), cwd=self.directory, capture_output=True,
                              text=True, timeout=timeout)

    def start_sm(self, at: PortRef | None = None, *options: str) -> OpenSM:
        """Start an OpenSM with these options; "-r" makes it assign all LIDs anew."""
        sm = OpenSM(self, self._port(at), options)
        self.sms.append(sm)
        sm.wait_until_up()
        self.on_change(True)
        return sm

    def stop_sm(self, sm: OpenSM | None = None) -> None:
        """Kill this OpenSM, or all."""
        for victim in [sm] if sm else list(self.sms):
            self.sms.remove(victim)
            victim.stop()

    def restart_sm(self, at: PortRef | None = None, *options: str) -> OpenSM:
        at = at or (self.sms[0].port if self.sms else None)
        self.stop_sm()
        return self.start_sm(at, *options)

    def settle(self) -> None:
        # The first sweep to end may have begun before the change.
        for sm in self.sms * 2:
            sm.sweep()
        self.on_change(False)

    @contextmanager
    def change(self, settle: bool = True) -> Iterator[None]:
        """Make several changes at once: the guest's MADs wait until the block ends.

        Without settle, the guest goes on at once and may see ports on their way to Active.
        """
        with self.lock:
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1
        if settle and not self._depth:
            self.settle()

    def _console(self, line: str) -> None:
        if complaint := self.sim.command(line).strip():
            raise BenchError(f"ibsim: {line}: {complaint}")

    def pull(self, ref: PortRef, settle: bool = True) -> tuple[Port, Port]:
        """Pull the cable at this port; link_downed rises at both ends, which are returned."""
        port = self.topology.port(ref)
        if not (peer := port.peer):
            raise ValueError(f"{port} has no cable")
        with self.change(settle):
            self._console(f"Unlink {self.sim.quote(port)}")
            for end in port, peer:
                end.peer, end.last_peer = None, end.peer
                end.counters["link_downed"] = end.counters.get("link_downed", 0) + 1
        return port, peer

    def plug(self, ref: PortRef, to: PortRef | None = None, width: str | None = None,
             speed: str | None = None, settle: bool = True) -> tuple[Port, Port]:
        """Put a pulled cable back or, with to, cable two free ports."""
        if to is None:
            port = self.topology.free_port(self.topology.port(ref))
            if not port.last_peer:
                raise ValueError(f"no cable was pulled from {port}")
            peer = self.topology.free_port(port.last_peer)
        else:
            port = self.topology.free_port(ref)
            peer = self.topology.free_port(to, besides=port)
        with self.change(settle):
            self._console(f"Link {self.sim.quote(port)} {self.sim.quote(peer)}")
            if to is None:
                port.peer, peer.peer = peer, port
                self.set_rate(port, width, speed)
            else:
                self.topology.link(port, peer, width, speed)
        return port, peer

    def flap(self, ref: PortRef) -> None:
        """Take a link down and up to Active again, unseen by the guest's MADs."""
        with self.lock:
            self.plug(self.pull(ref, settle=False)[0], settle=False)
            for sm in self.sms * 2:
                sm.sweep()
        self.on_change(False)

    def swap(self, a: PortRef, b: PortRef) -> None:
        """Exchange the cables in two ports. With the two ends of one cable, that is a flap."""
        with self.change():
            if self.topology.port(a).peer is self.topology.port(b):
                self.plug(self.pull(a)[0])
                return
            (one, one_peer), (other, other_peer) = self.pull(a), self.pull(b)
            self.plug(one, other_peer, one.width, one.speed)
            self.plug(other, one_peer, other.width, other.speed)

    def kill(self, *nodes: NodeRef, settle: bool = True) -> list[Port]:
        """Switch nodes off: all their links go down. Returns both ends of each."""
        with self.change(settle):
            # Pulling one end of a cable between these ports frees the other.
            return [end for node in nodes for port in self.topology.node(node).ports.values()
                    if port.peer for end in self.pull(port)]

    def revive(self, *nodes: NodeRef, settle: bool = True) -> None:
        with self.change(settle):
            for node in nodes:
                for port in self.topology.node(node).ports.values():
                    if not port.peer and port.last_peer and not port.last_peer.peer:
                        self.plug(port)

    def silence(self, node: NodeRef, silent: bool = True) -> None:
        """The node's links stay up, but it answers the guest no more."""
        self.topology.node(node).silent = silent

    def set_rate(self, ref: PortRef, width: str | None = None, speed: str | None = None) -> None:
        """Change what a link runs at, but not what its ends support and enable."""
        port = self.topology.port(ref)
        with self.lock:
            for end in port, port.peer or port:
                end.width, end.speed = width or end.width, speed or end.speed

    def set_counters(self, ref: PortRef, **values: int) -> None:
        """Set counters by their sysfs names. Each attribute shows as much as its field holds."""
        port = self.topology.port(ref)
        with self.lock:
            for name, value in values.items():
                port.counters[pma.checked(name)] = value
                if name in port.rates:
                    port.rates[name] = port.rates[name][0], time.monotonic()

    def set_counter_rates(self, ref: PortRef, **per_second: float) -> None:
        """Let counters rise steadily from now on."""
        port = self.topology.port(ref)
        with self.lock:
            port.counters.update(pma.current(port))
            now = time.monotonic()
            port.rates = {name: (rate, now) for name, (rate, _) in port.rates.items()}
            port.rates.update({pma.checked(name): (rate, now) for name, rate in per_second.items()})

    def lid(self, ref: PortRef) -> int:
        """The base LID that a port, or its switch, has now."""
        dump = self.sim.command(f'Dump "{self.sim.place[port := self.topology.port(ref)][0]}"')
        number = 0 if port.node.is_switch else self.sim.place[port][1]
        match = re.search(rf"^\w+\t\[{number}\]\t.*\t lid (\d+)", dump, re.M)
        assert match, dump
        return int(match[1])

    def set_lid(self, ref: PortRef, lid: int) -> None:
        """Change a LID behind the SM's back; routes stay as they are until settle()."""
        self._console(f"Baselid {self.sim.quote(self.topology.port(ref))} {lid}")
        self.on_change(False)

    def move_lids(self, offset: int = 100) -> OpenSM:
        """Replace the SM by one that finds, and keeps, every LID raised by offset."""
        at = self.sms[0].port if self.sms else None
        with self.lock:
            self.stop_sm()
            for node in self.topology:
                for port in [node[0]] if node.is_switch else node.cabled():
                    if lid := self.lid(port):
                        self._console(f"Baselid {self.sim.quote(port)} {lid + offset}")
        return self.start_sm(at)
