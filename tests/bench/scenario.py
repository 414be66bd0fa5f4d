# SPDX-License-Identifier: GPL-2.0
"""One test's view of the bench: a guest, a fabric, the bridge between them, and the module."""

import re
import uuid
import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from .bridge import Bridge, GuestLink
from .guest import Guest, Result
from .hca import Hca
from .kernels import build_command, get_kernel
from .subnet import Subnet
from .sysfs import COMPARED, Snapshot, differences
from .topofile import parse_topology
from .topology import NodeRef, PortRef, Topology
from .traffic import Traffic
from .util import PATIENCE, PATIENT_TOOL, BenchError, wait_for

CLASS = "/sys/class/infiniband_fabric"
PARAMETERS = "/sys/module/ib_fabric/parameters"
DEBUGFS = "/sys/kernel/debug/ib_fabric"
HISTORY = "/var/lib/ibfabric/history.db"

Event = dict[str, str]


class Machine:
    """A guest with what has been built for it. It serves one Bench after another."""

    def __init__(self, kernel: str, **options: int) -> None:
        build = get_kernel(kernel)
        try:
            self.guest = Guest(build, **options)
        except BenchError as error:
            # A boot under QEMU now and then hangs, long before the module is loaded.
            warnings.warn(f"booting {kernel} once more after: {error}")
            self.guest = Guest(build, **options | {"patience": 4})
        self.link = GuestLink(self.guest.mad_link)
        self._built: dict[str, str] = {}

    def install(self, name: str) -> str:
        """Build "ib_fabric", "kunit" or "ibfabric", once, and return its path in the guest."""
        if name not in self._built:
            guest = self.guest
            built = (build_command(guest.shared, guest.kernel.arm64) if name == "ibfabric"
                     else guest.kernel.build(name, guest.shared))
            guest.run(["cp", built, "/run/bin"])
            self._built[name] = f"/run/bin/{built.name}"
        return self._built[name]

    def close(self) -> None:
        self.guest.close()


class Bench:
    """Methods that take fabric mean /sys/class/infiniband_fabric/fabric<that number>."""

    topology: Topology
    subnet: Subnet
    bridge: Bridge
    mads: Traffic

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.guest = machine.guest
        self.kernel = machine.guest.kernel
        self.hcas: list[Hca] = []
        self._running = ExitStack()
        self._events_taken = 0

    # The fabric and the local devices

    def start(self, topology: Topology, at: PortRef | bool = True, sm: PortRef | bool = True,
              sm_options: Sequence[str] = ()) -> Subnet:
        """Run a fabric, with OpenSM at the port sm, and the HCA mlx5_0 at the port at.

        True is the topology's default port, and False leaves that part out.
        """
        self.topology = topology
        self.subnet = self._running.enter_context(Subnet(topology, sm, sm_options, split=True))
        self.bridge = Bridge(self.machine.link, self.subnet)
        self._running.callback(self.bridge.close)
        self.mads = self.bridge.traffic
        if at:
            self.add_hca(topology.default_port() if at is True else at)
        return self.subnet

    def add_hca(self, *at: PortRef | None, name: str | None = None, kind: str = "ib",
                pkeys: Sequence[int] | None = None) -> Hca:
        """Add a device, mlx5_N by default, of a kind in hca.KINDS.

        Given one place, the device is that node, with each port up to this one in its own place.
        Given several, they are its ports 1, 2, ...; None is a port that leads nowhere.
        """
        places = [None if ref is None else self.topology.port(ref) for ref in at] or [None]
        if len(places) == 1 and (last := places[0]):
            places = [last.node[n] if n == last.number or last.node[n].peer else None
                      for n in range(1, last.number + 1)]
        taken = {device.name for device in self.hcas}
        name = name or next(f"mlx5_{i}" for i in range(256) if f"mlx5_{i}" not in taken)
        self.hcas.append(self.bridge.add(name, kind, places, pkeys))
        return self.hcas[-1]

    def start_hca_removal(self, device: Hca) -> "Future[int]":
        self.hcas.remove(device)
        return self.bridge.start_removal(device)

    def remove_hca(self, device: Hca) -> None:
        """Tear a device out, and wait until all its clients have let go."""
        self.bridge.wait(self.start_hca_removal(device), f"removing {device.name}")

    def rename_hca(self, device: Hca, name: str) -> None:
        self.guest.run(["rdma", "dev", "set", device.name, "name", name])
        device.name = name

    def set_pkeys(self, device: Hca, pkeys: Sequence[int] | None) -> None:
        for port in device.ports:
            port.pkeys = pkeys
        self.bridge.sync()

    # The module

    def load(self, wait: bool = True, module: str | Path | None = None, **parameters: Any) -> None:
        """Load ib_fabric and, with wait, let fabric0 finish its first sweep."""
        self.guest.insmod(module or self.machine.install("ib_fabric"),
                          " ".join(f"{k}={_text(v)}" for k, v in parameters.items()))
        if wait:
            self.wait_generation(1)

    def load_idle(self, **parameters: Any) -> None:
        """Load with no timers and no traps, so that only rescan() and local events start passes.

        One rescan() is done, and the events and MAD counts up to then are forgotten.
        """
        idle: dict[str, Any] = {"sweep_interval_ms": 0, "counter_interval_ms": 0, "traps": False}
        self.load(**idle | parameters)
        self.rescan()
        self.events()
        self.mads.reset()

    def unload(self, timeout: float = PATIENCE) -> None:
        self.guest.rmmod("ib_fabric", timeout)

    @property
    def loaded(self) -> bool:
        return self.guest.exists("/sys/module/ib_fabric")

    def set_parameter(self, name: str, value: object) -> None:
        self.guest.write(f"{PARAMETERS}/{name}", _text(value))

    def parameter(self, name: str) -> str:
        return self.guest.read(f"{PARAMETERS}/{name}")

    def fabrics(self) -> list[int]:
        if not self.guest.exists(CLASS):
            return []
        return sorted(int(name.removeprefix("fabric")) for name in self.guest.tree(CLASS))

    def path(self, name: str = "", fabric: int = 0) -> str:
        return f"{CLASS}/fabric{fabric}/{name}"

    def node_path(self, ref: NodeRef, fabric: int = 0) -> str:
        return self.path(f"nodes/{self.topology.node(ref).guid:016x}", fabric)

    def port_path(self, ref: PortRef, fabric: int = 0) -> str:
        port = self.topology.port(ref)
        return f"{self.node_path(port.node, fabric)}/ports/{port.number}"

    def read(self, name: str, fabric: int = 0) -> str:
        return self.guest.read(self.path(name, fabric))

    def node(self, ref: NodeRef, fabric: int = 0) -> dict[str, Any]:
        """A node's own files."""
        return self.guest.tree(self.node_path(ref, fabric), skip=["ports"])

    def port(self, ref: PortRef, fabric: int = 0) -> dict[str, Any]:
        return self.guest.tree(self.port_path(ref, fabric))

    def counters(self, ref: PortRef, fabric: int = 0) -> dict[str, int]:
        files = self.guest.tree(f"{self.port_path(ref, fabric)}/counters")
        return {name: int(text) for name, text in files.items()}

    def snapshot(self, fabric: int = 0, skip: Iterable[str] = (),
                 only: Iterable[str] = ()) -> Snapshot:
        tree = self.guest.tree(self.path("", fabric), ["power", "subsystem", "uevent", *skip], only)
        return Snapshot(tree, self.topology)

    def debugfs(self, name: str, fabric: int = 0) -> str:
        return self.guest.read(f"{DEBUGFS}/fabric{fabric}/{name}")

    def rescan(self, fabric: int = 0, timeout: float = PATIENCE) -> None:
        self.guest.write(self.path("rescan", fabric), 1, timeout=timeout)

    def generation(self, fabric: int = 0, counters: bool = False) -> int:
        """0 while the fabric is not there."""
        try:
            return int(self.read("counter_generation" if counters else "generation", fabric))
        except FileNotFoundError:
            return 0

    def wait_generation(self, at_least: int, fabric: int = 0, counters: bool = False,
                        timeout: float = PATIENCE) -> None:
        wait_for(lambda: self.generation(fabric, counters) >= at_least,
                 f"generation {at_least} of fabric{fabric}", timeout)

    def wait_passes(self, count: int = 1, fabric: int = 0, counters: bool = False,
                    timeout: float = PATIENCE) -> None:
        """Wait for count sweeps, or counter rounds, that begin after this call."""
        self.wait_generation(self.generation(fabric, counters) + count + 1, fabric, counters,
                             timeout)

    def ibfabric(self, *arguments: str | int | Path, check: bool = True, root: bool = True,
                 timeout: float = PATIENCE) -> Result:
        user = [] if root else ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        result = self.guest.run([*user, self.machine.install("ibfabric"), *arguments], check,
                                timeout)
        if result.returncode > 128:
            raise BenchError(f"ibfabric {arguments} died of signal {result.returncode - 128}")
        return result

    # uevents

    def uevents(self) -> list[Event]:
        """All that udevd has handled for fabrics in this test, as its rules left it."""
        return list(self.guest.uevents)

    def _drain_udev(self) -> None:
        """udevd runs a device's events in order, so a made-up one marks the end of its queue."""
        for fabric in self.fabrics():
            mark = str(uuid.uuid4())
            try:
                self.guest.write(self.path("uevent", fabric), f"change {mark}")
            except OSError:
                continue  # the fabric has just been merged into another
            wait_for(lambda: any(e.get("SYNTH_UUID") == mark for e in self.uevents()), "udevd",
                     interval=0.005)

    def _new_events(self) -> list[Event]:
        return [event for event in self.uevents() if "IB_EVENT" in event][self._events_taken:]

    def events(self, at_least: int = 0) -> list[Event]:
        """The module's events since the last call, once udevd has run all that were sent.

        Only after a rescan is a commit known to have sent all of its own; else give their number.
        """
        wait_for(lambda: len(self._new_events()) >= at_least, f"{at_least} events", interval=0.005)
        self._drain_udev()
        new = self._new_events()
        self._events_taken += len(new)
        return new

    def wait_event(self, name: str, timeout: float = PATIENCE, **variables: str) -> Event:
        """Wait for such an event among those that events() has yet to return."""
        wanted = {"IB_EVENT": name, **variables}.items()

        def find() -> Event | None:
            return next((e for e in self._new_events() if wanted <= e.items()), None)

        return wait_for(find, f"the event {dict(wanted)}", timeout, 0.005)

    # Oracles

    def _umad(self, device: Hca | None) -> list[str]:
        device = device or next(d for d in self.hcas if d.kind in ("ib", "smi"))
        number = max(n for n, port in enumerate(device.ports, 1) if port.at)
        return ["-C", device.name, "-P", str(number)]

    def ibnetdiscover(self, *options: str, device: Hca | None = None) -> Topology:
        """The fabric as ibnetdiscover in the guest finds it."""
        result = self.guest.run(["ibnetdiscover", *self._umad(device), "-o", "8", *options],
                                timeout=900)
        return parse_topology(result.stdout)

    def perfquery(self, ref: PortRef, *options: str, device: Hca | None = None) -> dict[str, int]:
        """A port's counters by perfquery's names; "-x" asks for the extended ones."""
        port = self.topology.port(ref)
        text = self.guest.run(["perfquery", *PATIENT_TOOL, *self._umad(device), *options,
                               self.subnet.lid(port), port.number]).stdout
        return {name: int(value, 0) for name, value in re.findall(r"^(\w+):\.*(\w+)$", text, re.M)}

    def assert_matches_ibnetdiscover(self, *options: str, fabric: int = 0,
                                     device: Hca | None = None) -> Topology:
        """Every reachable node, link, width, speed and LID in sysfs is ibnetdiscover's."""
        expected = self.ibnetdiscover(*options, device=device)
        found = differences(self.snapshot(fabric, only=COMPARED), expected)
        if found:
            raise AssertionError(f"{len(found)} differences:\n" + "\n".join(found[:30]))
        return expected

    def close(self) -> None:
        """Leave the guest as it was found, and fail if its kernel or the bridge had trouble."""
        guest = self.guest
        with self._running:
            guest.kill_jobs()
            if self.loaded:
                self._drain_udev()
                self.unload()
            for device in list(self.hcas):
                self.remove_hca(device)
            if guest.tree("/etc/udev/rules.d"):
                guest.run("rm /etc/udev/rules.d/*")
                guest.reload_udev()
            if guest.exists(HISTORY):
                guest.run(f"rm {HISTORY}*")
            wait_for(lambda: not guest.exists("/run/udev/queue"), "udevd")
            guest.uevents.clear()
            guest.check_kernel()
            guest.clear_dmesg()
            if hasattr(self, "bridge") and self.bridge.error:
                raise self.bridge.error


def _text(value: object) -> str:
    return "NY"[value] if isinstance(value, bool) else str(value)
