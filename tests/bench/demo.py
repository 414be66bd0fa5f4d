# SPDX-License-Identifier: GPL-2.0
"""`make demo`: the module in a guest, on a simulated fabric, with a cable pulled."""

import os
import re
import select
import shlex
import sys
import termios
import threading
import time
import tty
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from . import tables
from .generators import fat_tree
from .kernels import get_kernel
from .plant import Cage, Module
from .registers import Registers
from .scenario import Bench, Machine
from .topofile import TopologyError, load_topology
from .topology import Node, Port, Topology
from .util import BenchError, wait_for

RULE = """\
SUBSYSTEM=="infiniband_fabric", ENV{IB_PORT}=="?*", \\
    IMPORT{program}="/run/bin/ibfabric events --fabric %k --panels"
SUBSYSTEM=="infiniband_fabric", ENV{IB_EVENT}=="link_*", RUN+="/run/bin/log-link"
"""
LOG_LINK = """\
#!/bin/sh
echo "udev: $IB_EVENT $IB_NODE_DESC port $IB_PORT${IB_PANEL:+ (panel $IB_PANEL)}" \\
    "- $IB_PEER_DESC port $IB_PEER_PORT${IB_PEER_PANEL:+ (panel $IB_PEER_PANEL)}" >>/run/links
"""
# Installed as pull and plug. Cables are the host's, so it asks there.
CABLE_COMMAND = """\
#!/bin/sh
echo "${0##*/} $*" >/run/request
cat /run/answer
"""
SHELL_HELP = """
You are root in the guest, in /sys/class/infiniband_fabric/fabric0. Try:
  pull {0}    plug {0}    (a host, or SWITCH:PORT)
  ibfabric --help    ibfabric top    ibfabric report --since 5m    ibfabric cable {0}
  ibnetdiscover    ls by-name
exit ends the demo.
"""


def demo_fabric() -> Topology:
    return fat_tree(leaves=4, spines=2, hosts_per_leaf=4, radix=8, speed="HDR")


@contextmanager
def step(title: str) -> Iterator[None]:
    """Show a dot a second while something long is done."""
    done, began = threading.Event(), time.monotonic()

    def tick() -> None:
        while not done.wait(1):
            print(".", end="", flush=True)

    print(title, end=" ", flush=True)
    threading.Thread(target=tick, daemon=True).start()
    try:
        yield
    finally:
        done.set()
        print(f" {time.monotonic() - began:.0f} s")


def guid(node: Node) -> str:
    return f"{node.guid:#018x}"


class Demo:
    def __init__(self, bench: Bench) -> None:
        self.bench, self.guest, self.topology = bench, bench.guest, bench.topology
        self.home = self.topology.default_port()
        self.plant = Registers(self.topology).plant
        self.hosts = [port for port in self.topology.reachable(self.home)
                      if port.node.kind == "ca" and port.node is not self.home.node
                      and b"Aggregation Node" not in port.node.description]

    def name(self, node: Node) -> str:
        """The host name, if that is plain and names only this node; else the GUID."""
        word = node.short_name
        alike = sum(other.short_name == word for other in self.topology)
        return word.decode() if alike == 1 and re.fullmatch(rb"[a-z][\w.-]*", word) else guid(node)

    def show(self, command: str, lines: int = 24) -> None:
        print(f"\n$ {command}")
        result = self.guest.run(f"cd {self.bench.path()}; {command}", check=False, timeout=600)
        output = (result.raw.decode(errors="replace") + result.stderr).splitlines()
        print(*output[:lines], sep="\n")
        if len(output) > lines:
            print(f"... and {len(output) - lines} more lines")

    def move_cable(self, verb: str, port: Port) -> None:
        if verb == "pull":
            self.bench.subnet.pull(port)
        else:
            self.bench.subnet.plug(port)

    def liven_up(self) -> None:
        """Give a generated fabric traffic, one slow link, some errors and a multicast group."""
        subnet = self.bench.subnet
        for index, link in enumerate(self.topology.links()):
            for port in link:
                words = 2e8 * (1 + index * 7 % 24)
                subnet.set_counter_rates(port, port_xmit_data=words, port_rcv_data=words,
                                         port_xmit_packets=words / 1e3,
                                         port_rcv_packets=words / 1e3)
        subnet.set_rate("host6", speed="EDR")
        subnet.set_counter_rates("host6", port_xmit_data=1e8, port_rcv_data=1e8)
        subnet.set_counter_rates("leaf1:3", port_xmit_data=1e8, port_rcv_data=1e8)
        subnet.set_counters("leaf1:3", symbol_error=212)
        self.topology.offer_physical_layer()
        self.topology["host9"].fw_ver = "20.36.1010"
        subnet.set_counter_rates("leaf1:3", fec_corrected_blocks=900, fec_corrected_symbols=1000)

    def tour(self, generated: bool) -> None:
        victim = self.hosts[-1] if self.hosts else self.home
        links = self.guest.tree(self.bench.path("by-name"))
        files = "by-name/" + next(name for name, target in links.items()
                                  if target.endswith(f"{victim.node.guid:016x}"))
        self.show("grep . status switch_count ca_count link_count")
        self.show(f"cd {files}; grep . node_desc ports/{victim.number}/state "
                  f"ports/{victim.number}/rate ports/{victim.number}/counters/port_xmit_data")
        self.show("ibfabric status")
        self.show("ibfabric links", 10)
        if victim is self.home:
            return
        self.show(f"ibfabric route {self.name(self.home.node)} {self.name(victim.node)}")
        self.show("ibfabric sm")
        self.show("ibfabric pkeys", 6)
        self.show("ibfabric chassis", 12)
        if generated:
            mlid = tables.join(self.bench.subnet, 1, "host1", "host2", "host9", "host13")
            self.show(f"ibfabric mcast {mlid:#x}")

        self.show("cat /etc/udev/rules.d/90-demo.rules /run/bin/log-link")
        print(f"\n== Pulling the cable of {self.name(victim.node)}")
        self.move_cable("pull", victim)
        wait_for(lambda: "link_down" in self.guest.read("/run/links"), "the udev rule", 300)
        self.show("cat /run/links")
        self.show("ibfabric links --down")
        self.show("ibfabric check")
        print("\n== Plugging it in again")
        self.move_cable("plug", victim)
        wait_for(lambda: "link_up" in self.guest.read("/run/links"), "the udev rule", 300)
        self.show("cat /run/links")
        self.show("ibfabric metrics | grep -v '^#'", 12)

    def load(self) -> None:
        self.bench.load(sweep_interval_ms=2000, counter_interval_ms=2000)
        self.bench.rescan()

    def record(self) -> None:
        self.bench.rescan()
        self.show("ibfabric record")

    def remember(self) -> None:
        """The history, on the generated fabric."""
        subnet = self.bench.subnet
        print("\n== The history. On a real host, a timer records it every 30 seconds")
        self.record()
        print("\n== A spine dies, a port gains errors, and the module is loaded anew")
        subnet.kill("spine1")
        subnet.set_counters("host9", port_rcv_errors=50000)
        self.record()
        self.bench.unload()
        self.load()
        self.show("ibfabric check")
        self.show("ibfabric report 'host[8-9,12]' --since 10m")
        print("\n== The spine is being worked on, and that port's cable was replaced")
        self.show("ibfabric mute spine1 --for 2h --reason 'power supply'")
        self.show("ibfabric ack host9")
        self.show("ibfabric check")
        print("\n== The spine is back")
        subnet.revive("spine1")
        self.bench.rescan()
        self.show("ibfabric unmute spine1")

    def decay(self) -> None:
        """Only the devices' clocks are put forward."""
        cage = self.plant["host4"]
        assert cage.module
        print("\n== Cables. On a real host, a timer can read them every hour")
        self.show("ibfabric cables", 3)
        self.plant.run(3600)
        self.bench.ibfabric("cables")
        print("\n== Hours pass, and a lane of host4's cable grows dim. FEC still hides it")
        cage.ber, cage.module.rx[1] = {"raw": 4e-6, "effective": 2e-11}, -8.7
        self.plant.run(3600)
        self.show("ibfabric cables", 3)
        print("\n== An hour later, errors get through")
        cage.ber, cage.module.rx[1] = {"raw": 9e-5, "effective": 6e-9, "symbol": 3e-12}, -11.2
        self.plant.run(3600)
        self.bench.ibfabric("cables", check=False)
        self.show("ibfabric check | grep -A1 '\\[cable_'")
        self.show("ibfabric cable host4", 32)
        print("\n== Its transceiver is replaced")
        self.plant.cages[self.topology.port("host4")] = Cage(Module(b"MT2433FT07211"))
        self.plant.run(3600)
        self.show("ibfabric cables host4")
        self.show("ibfabric firmware")

    def answer(self, request: str) -> str:
        verb, _, text = request.partition(" ")
        name, _, number = text.rpartition(":") if re.search(r":\d+$", text) else (text, "", "")
        if not name:
            return f"usage: {verb} HOST | SWITCH:PORT, by name or GUID"
        try:
            node = next((n for n in self.topology if name in (guid(n), guid(n)[2:])), None)
            node = node or self.topology.node(name)
            if node.is_switch and not number:
                return f"{name} is a switch: say which port, as in {name}:1"
            self.move_cable(verb, self.topology.port(f"{node.name}:{number}" if number else node))
        except (LookupError, ValueError) as error:
            return f"{verb}: {error}"
        return "pulled" if verb == "pull" else "plugged in"

    def shell(self) -> None:
        guest, terminal = self.guest, self.guest.terminal
        for verb in "pull", "plug":
            guest.write(f"/run/bin/{verb}", CABLE_COMMAND, 0o755)
        guest.run("mkfifo /run/request /run/answer")
        requests, answered = guest.spawn("cat <>/run/request"), 0
        guest.spawn("tail -n0 -f /run/links >/dev/ttyS1")
        guest.spawn("while :; do ibfabric record; sleep 30; done")
        print(SHELL_HELP.format(self.name((self.hosts or [self.home])[-1].node)))
        columns, rows = os.get_terminal_size()
        shell = guest.spawn(
            f"cd {self.bench.path()}; exec <>/dev/ttyS1 >&0 2>&0; stty rows {rows} cols {columns}; "
            f"TERM={shlex.quote(os.environ.get('TERM', 'vt100'))} PS1='guest# ' "
            "setsid -wc bash --norc")
        saved = termios.tcgetattr(0)
        tty.setraw(0)
        try:
            while shell.running:
                ready = select.select([0, terminal.fileno()], [], [], 0.05)[0]
                if 0 in ready:
                    terminal.sendall(os.read(0, 4096) or b"\x04")
                if terminal.fileno() in ready:
                    os.write(1, terminal.recv(4096))
                for request in requests.stdout.split("\n")[answered:-1]:
                    answered += 1
                    guest.start_write("/run/answer", os.fsencode(self.answer(request) + "\n"))
        finally:
            termios.tcsetattr(0, termios.TCSADRAIN, saved)


def run(path: str) -> None:
    topology = load_topology(os.path.expanduser(path)) if path else demo_fabric()
    try:
        topology.default_port()
    except ValueError as error:
        raise TopologyError(f"{path}: {error}") from None
    print("The fabric is simulated, and the module runs in a virtual machine only.")
    get_kernel("6.12")
    with ExitStack() as stack:
        with step("Booting the distribution's kernel in QEMU"):
            memory = 1536 + sum(node.num_ports for node in topology) // 64
            machine = stack.enter_context(closing(Machine("6.12", memory_mb=memory)))
        with step("Building the module and the command"):
            machine.install("ib_fabric")
            machine.install("ibfabric")
        bench = stack.enter_context(closing(Bench(machine)))
        with step(f"Starting ibsim and OpenSM with {len(topology.nodes)} nodes"):
            bench.start(topology)
        demo = Demo(bench)
        if not path:
            demo.liven_up()
        bench.guest.write("/run/links", b"")
        bench.guest.write("/run/bin/log-link", LOG_LINK, 0o755)
        bench.guest.add_udev_rules("90-demo.rules", RULE)
        with step("Loading ib_fabric"):
            demo.load()
        demo.tour(not path)
        if not path:
            demo.remember()
            demo.decay()
        if sys.stdin.isatty() and sys.stdout.isatty():
            demo.shell()


if __name__ == "__main__":
    try:
        run(os.environ.get("FABRIC", ""))
    except (BenchError, TopologyError) as failure:
        sys.exit(f"demo: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
