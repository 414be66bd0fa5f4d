# SPDX-License-Identifier: GPL-2.0
"""A QEMU guest that runs the host's programs, driven through agent.c."""

import itertools
import os
import re
import shlex
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .kernels import Kernel
from .util import DIE_WITH_PARENT, BenchError

Tree = dict[str, Any]
Command = str | Sequence[str | int | Path]

_HEADER = struct.Struct("<IIiI")
_TROUBLE = re.compile(
    r"WARNING:|BUG[: ]|KASAN:|UBSAN:|Oops|Kernel panic|general protection|Call Trace:|"
    r"INFO: (task|rcu|trying to register|possible)|soft lockup|detected stall|ODEBUG:|"
    r"refcount_t:|kmemleak: \d+ new|turning off the locking")
_KERNEL_OPTIONS = ("loglevel=5 panic=-1 log_buf_len=4M mitigations=off nokaslr "
                   "cryptomgr.notests ipv6.disable=1")
# ACPI is needed for a good clock. Its interrupt routing and hot-plug take minutes under KASAN.
# QEMU 7.2's cmpxchg16b can leave an earlier operand in EFLAGS, which crashes the slab allocator.
_X86 = ("qemu-system-x86_64", "-machine", "pc,i8042=off", "-cpu", "qemu64,cx16=off",
        "-global", "PIIX4_PM.acpi-root-pci-hotplug=off",
        "-global", "PIIX4_PM.acpi-pci-hotplug-with-bridge-support=off",
        "-append", f"console=ttyS0 pci=noacpi tsc=reliable no_timer_check {_KERNEL_OPTIONS}")
_ARM64 = ("qemu-system-aarch64", "-machine", "virt", "-cpu", "cortex-a57",
          "-append", f"console=ttyAMA0 {_KERNEL_OPTIONS}")


@dataclass
class Result:
    returncode: int
    stdout: str
    stderr: str
    raw: bytes


class Job:
    """A request to the agent, such as a command that runs in the background."""

    def __init__(self, guest: "Guest", what: str) -> None:
        self.guest = guest
        self.what = what
        self.pid = 0
        self.status: int | None = None
        self.out = bytearray()
        self.err = bytearray()
        self.started = threading.Event()
        self.ended = threading.Event()

    @property
    def running(self) -> bool:
        return not self.ended.is_set()

    @property
    def stdout(self) -> str:
        """The output so far."""
        return bytes(self.out).decode(errors="surrogateescape")

    def wait(self, timeout: float = 120) -> Result:
        if not self.ended.wait(timeout):
            raise BenchError(f"waited {timeout:g} s for: {self.what}\n{self.guest.console()}")
        if self.status is None:
            raise BenchError(f"the guest died during: {self.what}\n{self.guest.console()}")
        return Result(self.status, self.stdout, self.err.decode(errors="replace"), bytes(self.out))

    def finish(self, timeout: float = 120) -> bytes:
        """Wait for a request whose status is an errno, and raise that as an OSError."""
        result = self.wait(timeout)
        if result.returncode:
            raise OSError(result.returncode, os.strerror(result.returncode), self.what)
        return result.raw

    def kill(self, number: int = signal.SIGKILL) -> Result:
        """Signal the command's process group and wait for its end."""
        self.started.wait(60)
        if self.running and self.pid:
            self.guest.request("k", str(self.pid), number=number).wait()
        return self.wait()


class Guest:
    """Sees the host's files as they were when first read, and shared as it is now.

    Its writes outside shared vanish with it. It is stopped after lifetime seconds.
    """

    def __init__(self, kernel: Kernel, memory_mb: int = 1536, cpus: int = 2,
                 lifetime: int = 7200, patience: float = 1) -> None:
        self.kernel = kernel
        self.directory = Path(tempfile.mkdtemp(prefix="ib_fabric-"))
        self.shared = self.directory / "shared"
        self.shared.mkdir()
        self.uevents: list[dict[str, str]] = []  # of fabrics, each after udevd ran its rules
        self._log: list[str] = []
        self._ids = itertools.count(1)
        self._send_lock = threading.Lock()
        self._jobs = {0: (boot := Job(self, "booting"))}
        self._dead = False
        self._agent, agent = socket.socketpair()
        self.mad_link, mads = socket.socketpair()
        self.terminal, terminal = socket.socketpair()
        self._qemu: subprocess.Popen[bytes] | None = None
        try:
            with agent, mads, terminal:
                self._start(memory_mb, cpus, lifetime, agent.fileno(), mads.fileno(),
                            terminal.fileno())
            threading.Thread(target=self._read_answers, daemon=True).start()
            boot.wait(patience * (150 if kernel.debug else 60))
        except BaseException:
            self.close()
            raise

    def _start(self, memory_mb: int, cpus: int, lifetime: int, agent: int, mads: int,
               terminal: int) -> None:
        share = "local,security_model=none,multidevs=remap"
        command = [
            *DIE_WITH_PARENT, "timeout", "-k", "5", str(lifetime),
            *(_ARM64 if self.kernel.arm64 else _X86), "-smp", f"{cpus},sockets={cpus}",
            "-accel", "tcg", "-m", str(memory_mb), "-nodefaults",
            "-display", "none", "-no-reboot", "-kernel", str(self.kernel.image),
            "-initrd", str(self.kernel.initramfs(self.directory, self.shared)),
            "-chardev", f"file,id=console,append=on,path={self.directory}/console",
            "-serial", "chardev:console",
            "-chardev", f"socket,id=terminal,fd={terminal}", "-serial", "chardev:terminal",
            "-chardev", f"socket,id=agent,fd={agent}",
            "-device", "virtio-serial-pci,max_ports=2", "-device", "virtserialport,chardev=agent",
            "-netdev", f"socket,id=mads,fd={mads}",
            "-device", "virtio-net-pci,netdev=mads,romfile=",
            "-virtfs", f"{share},path={self.kernel.userland},mount_tag=host,readonly=on",
            "-virtfs", f"{share},path={self.shared},mount_tag=shared"]
        with open(self.directory / "console", "ab") as log:
            self._qemu = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log,
                                          stderr=log, pass_fds=(agent, mads, terminal))

    def close(self) -> None:
        if self._qemu:
            self._qemu.terminate()
            self._qemu.wait(30)
        for link in self._agent, self.mad_link, self.terminal:
            link.close()
        shutil.rmtree(self.directory, ignore_errors=True)

    @property
    def alive(self) -> bool:
        return not self._dead

    def console(self) -> str:
        """The end of the serial console, which has the kernel's last words."""
        return (self.directory / "console").read_text(errors="replace")[-12000:]

    def _read_answers(self) -> None:
        try:
            with self._agent.makefile("rb") as stream:
                while len(header := stream.read(_HEADER.size)) == _HEADER.size:
                    ident, kind, number, length = _HEADER.unpack(header)
                    data = stream.read(length)
                    if kind == ord("u"):
                        items = data.decode(errors="surrogateescape").split("\0")
                        self.uevents.append(dict(i.split("=", 1) for i in items if i))
                        continue
                    job = self._jobs[ident]
                    if kind == ord("p"):
                        job.pid = number
                        job.started.set()
                    elif kind == ord("x"):
                        del self._jobs[ident]
                        job.status = number
                        job.started.set()
                        job.ended.set()
                    else:
                        (job.out if kind == ord("o") else job.err).extend(data)
        except ConnectionError:
            pass
        finally:
            self._dead = True
            for job in list(self._jobs.values()):
                job.started.set()
                job.ended.set()

    def request(self, kind: str, text: str | Path = "", data: bytes = b"", number: int = 0) -> Job:
        job, payload = Job(self, str(text)), os.fsencode(text) + b"\0" + data
        with self._send_lock:
            self._jobs[ident := next(self._ids)] = job
            if self._dead:
                raise BenchError(f"the guest is dead\n{self.console()}")
            self._agent.sendall(_HEADER.pack(ident, ord(kind), number, len(payload)) + payload)
        return job

    def spawn(self, command: Command) -> Job:
        """Start a shell command, or a list of arguments, as root."""
        if not isinstance(command, str):
            command = "exec " + shlex.join(map(str, command))
        return self.request("x", command)

    def run(self, command: Command, check: bool = True, timeout: float = 120) -> Result:
        result = self.spawn(command).wait(timeout)
        if check and result.returncode:
            raise BenchError(f"{command}: status {result.returncode}\n"
                             f"{result.stdout[-2000:]}{result.stderr[-2000:]}")
        return result

    def kill_jobs(self) -> None:
        for job in list(self._jobs.values()):
            if job.pid:
                job.kill()

    def read(self, path: str | Path) -> str:
        """A file's text without the last newline. Failures are OSErrors, as on the host."""
        return self.request("r", path).finish().decode(errors="surrogateescape").removesuffix("\n")

    def start_write(self, path: str | Path, data: object, mode: int = 0o644) -> Job:
        return self.request("w", path, data if isinstance(data, bytes) else str(data).encode(),
                            mode)

    def write(self, path: str | Path, data: object, mode: int = 0o644,
              timeout: float = 120) -> None:
        self.start_write(path, data, mode).finish(timeout)

    def exists(self, path: str | Path) -> bool:
        return self.request("r", path).wait().returncode != 2

    def poll(self, path: str | Path, timeout: float = 60) -> Job:
        """Return once a reader is in poll(); its output is the value before and after."""
        job = self.request("p", path, number=int(timeout * 1000))
        job.started.wait(60)
        return job

    def tree(self, path: str | Path, skip: Iterable[str] = (), only: Iterable[str] = (),
             timeout: float = 600) -> Tree:
        """A directory as nested dicts. A link is its target, an unreadable file None.

        skip leaves out files and directories by name. only names the files to read,
        and leaves out counters/ unless it is named too: "counters" is all of
        it, and "counters/" the files named.
        """
        wanted = list(only)
        names = "/" + "/".join(wanted or skip) + "/"
        data = self.request("t", path, names.encode(), bool(wanted)).finish(timeout)
        fields = iter(data.decode(errors="surrogateescape").split("\0"))
        stack: list[Tree] = [{}]
        for entry, value in zip(fields, fields):
            kind, name = entry[0], entry[1:]
            if kind == "d":
                stack.append(stack[-1].setdefault(name, {}))
            elif kind == "u":
                stack.pop()
            else:
                stack[-1][name] = None if kind == "!" else value.removesuffix("\n")
        return stack[0]

    def insmod(self, path: str | Path, options: str = "", timeout: float = 300) -> None:
        self.request("i", path, options.encode()).finish(timeout)

    def start_rmmod(self, name: str) -> Job:
        return self.request("d", name)

    def rmmod(self, name: str, timeout: float = 120) -> None:
        self.start_rmmod(name).finish(timeout)

    def add_udev_rules(self, name: str, text: str) -> None:
        """Install a rules file until the end of the test."""
        self.write(f"/etc/udev/rules.d/{name}", text)
        self.reload_udev()

    def reload_udev(self) -> None:
        """A udevd that made its own socket now and then ignores "udevadm control --reload",
        which comes before it has asked for credentials. It takes signals before pings."""
        self.run("pkill -HUP --parent 1 --exact systemd-udevd && udevadm control --ping")

    def dmesg(self) -> list[str]:
        """The kernel's messages since clear_dmesg()."""
        records = self.request("m").finish(60).decode(errors="replace").splitlines()
        self._log += [line.partition(";")[2] for line in records if not line.startswith(" ")]
        return list(self._log)

    def clear_dmesg(self) -> None:
        self._log.clear()

    def check_kernel(self) -> None:
        """Fail if the kernel has complained since clear_dmesg()."""
        lines = self.dmesg()
        for index, line in enumerate(lines):
            if _TROUBLE.search(line):
                raise BenchError("the kernel complained:\n" + "\n".join(lines[index:index + 150]))

    def check_leaks(self) -> None:
        """Fail if kmemleak finds something. Only the debug kernel has it."""
        control = "/sys/kernel/debug/kmemleak"
        # It reports what is 5 s old and was unchanged between two scans.
        old_enough = time.monotonic() + 5
        self.write(control, "scan", timeout=300)
        time.sleep(max(0, old_enough - time.monotonic()))
        self.write(control, "scan", timeout=300)
        if leaks := self.read(control):
            self.write(control, "clear")
            raise BenchError(f"kmemleak:\n{leaks[:12000]}")
