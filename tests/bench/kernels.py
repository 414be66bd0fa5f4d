# SPDX-License-Identifier: GPL-2.0
"""The kernels that tests run on, and everything that is compiled for a guest."""

import fcntl
import os
import re
import shutil
import subprocess
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from .util import REPO, BenchError

KERNELS = ("6.1", "6.12", "debug")
BUILD = REPO / "build"
ENTER = REPO / "tests/kernel/enter.sh"

_BOOT_MODULES = ("virtio_pci", "virtio_console", "virtio_net", "9pnet_virtio", "9p", "overlay",
                 "ib_umad")
_NOT_OFFERED = 3  # as in tests/kernel/debian.sh
_CROSS_GCC = "aarch64-linux-gnu-gcc"
_MODULE_SOURCES = ("Kbuild", "Makefile", "drivers", "include", "scripts")
_UNPACKERS = {".gz": "gzip", ".xz": "xz", ".zst": "zstd"}
_PRODUCT = re.compile(r"^\.|\.(o|ko|mod|mod\.c|order|symvers|d|pyc)$")


@contextmanager
def _locked(name: str) -> Iterator[None]:
    BUILD.mkdir(exist_ok=True)
    with open(BUILD / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _compile(*command: str | Path) -> None:
    env = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MAKELEVEL", "MFLAGS")}
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          env=env, timeout=900)
    if done.returncode or re.search(r"warning:", done.stdout, re.IGNORECASE):
        raise BenchError(f"{' '.join(map(str, command))}:\n{done.stdout}")


def _provide(script: str, *arguments: str) -> Path:
    """The directory that a script in tests/kernel fills. Skips what the host's archive lacks."""
    done = subprocess.run([REPO / "tests/kernel" / script, *arguments], stdout=subprocess.PIPE,
                          text=True, timeout=3600)
    what = " ".join((script, *arguments))
    if done.returncode == _NOT_OFFERED:
        raise unittest.SkipTest(f"{what}: this host's apt does not offer it")
    if done.returncode:
        raise BenchError(f"{what} failed")
    return Path(done.stdout.strip())


@cache
def get_root(name: str) -> Path:
    """The root directory of a Debian system, by its suite, or of the arm64 guest."""
    return _provide("root.sh", name) / "root"


def _sync(names: tuple[str, ...], copy: Path) -> None:
    """Mirror sources into copy, touching only those that changed."""
    def sources(root: Path) -> set[Path]:
        found = (p for name in names for p in (root / name, *(root / name).rglob("*")))
        return {p.relative_to(root) for p in found if p.is_file() and not _PRODUCT.search(p.name)}

    wanted = sources(REPO)
    for name in sources(copy) - wanted:
        if name.suffix in (".c", ".h"):
            (copy / name).unlink()
    for name in wanted:
        source, target = REPO / name, copy / name
        if not target.exists() or target.read_bytes() != source.read_bytes():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, target)


def module_code(path: Path) -> bytes:
    """A module as the kernel takes it, however its packager compressed it."""
    if path.suffix == ".ko":
        return path.read_bytes()
    return subprocess.run([_UNPACKERS[path.suffix], "-dc", path], stdout=subprocess.PIPE,
                          check=True, timeout=120).stdout


def build_command(into: Path, arm64: bool = False) -> Path:
    """Build ibfabric and return a private copy of it."""
    where, cross = REPO / "tools/ibfabric", []
    if arm64:
        where, root = BUILD / "arm64/ibfabric", get_root("arm64")
        cross = [f"O={where}", f"CC={_CROSS_GCC} --sysroot={root}",
                 f"PKG_CONFIG=PKG_CONFIG_SYSROOT_DIR={root} "
                 f"PKG_CONFIG_LIBDIR={root}/usr/lib/aarch64-linux-gnu/pkgconfig pkg-config"]
    with _locked("ibfabric"):
        _compile("make", "-s", "-j2", "-C", REPO / "tools/ibfabric", *cross)
        return Path(shutil.copy(where / "ibfabric", into))


def _build_agent(into: Path, gcc: str) -> None:
    source, agent = Path(__file__).with_name("agent.c"), BUILD / f"agent-{gcc}"
    with _locked("agent"):
        if not agent.exists() or agent.stat().st_mtime < source.stat().st_mtime:
            _compile(gcc, "-O2", "-Wall", "-Wextra", "-static", "-s", "-o", agent, source)
        shutil.copy(agent, into / "agent")


class Kernel:
    """The debug kernel or one that stock.sh knows, fetched or built on first use.

    kdir is what KDIR should be, and userland what its guests have as their root.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.debug = name == "debug"
        self.arm64 = name == "arm64"
        self.directory = _provide("build.sh") if self.debug else _provide("stock.sh", name)
        self.kdir = self.directory / ("." if self.debug else "build")
        self.image = self.directory / ("arch/x86/boot/bzImage" if self.debug else "vmlinuz")
        self.userland = get_root("arm64") if self.arm64 else Path("/")

    def _make(self, tree: Path, *arguments: str | Path) -> None:
        # The build tools of that kernel need the compiler and the libraries of its own release.
        there = (ENTER, get_root("trixie"), tree / "layer") if self.name == "newest" else ()
        _compile(*there, "make", "-s", "-j2", "KCFLAGS=-Werror", *arguments)

    def build(self, module: str, into: Path) -> Path:
        """Build "ib_fabric", or a module under tests/, and return a private copy of it."""
        # Every boot needs the virtual HCA, so it does not queue behind the others.
        part = "vhca" if module == "vhca" else "module"
        tree = BUILD / self.name / self.directory.name / part
        with _locked(f"{self.name}-{part}"):
            if module == "ib_fabric":
                where = tree / "drivers/infiniband/fabric"
                _sync(_MODULE_SOURCES, tree)
                self._make(tree, "-C", tree, "module", f"KDIR={self.kdir}")
            else:
                where = tree / "tests" / module
                needs = _MODULE_SOURCES if module == "kunit" else ("scripts",)
                _sync((f"tests/{module}", *needs), tree)
                self._make(tree, "-C", self.kdir, f"M={where}", "modules")
            return Path(shutil.copy(max(where.glob("*.ko"), key=os.path.getmtime), into))

    def _boot_modules(self) -> Path:
        """A directory of the modules that a guest needs, named so as to sort in load order."""
        target = BUILD / self.name / self.directory.name / "boot"
        with _locked(f"{self.name}-boot"):
            if target.exists():
                return target
            files = {p.name.split(".")[0].replace("-", "_"): p
                     for p in (self.directory / "modules").rglob("*.ko*")}
            ordered: dict[str, bytes] = {}

            def add(name: str) -> None:
                if name in ordered or name not in files:
                    return
                code = module_code(files[name])
                for names in re.findall(rb"\0depends=([\w,-]+)\0", code):
                    for dependency in names.decode().replace("-", "_").split(","):
                        add(dependency)
                ordered[name] = code

            for name in _BOOT_MODULES:
                add(name)
            partial = target.with_suffix(".partial")
            partial.mkdir(parents=True, exist_ok=True)
            for index, (name, code) in enumerate(ordered.items()):
                (partial / f"{index:02}-{name}.ko").write_bytes(code)
            return partial.rename(target)

    def initramfs(self, directory: Path, shared: Path) -> Path:
        root = directory / "initramfs"
        (root / "bin").mkdir(parents=True)
        shutil.copy(self.userland / "bin/busybox", root / "bin")
        shutil.copy(Path(__file__).with_name("init.sh"), root / "init")
        (root / "init").chmod(0o755)
        (root / "shared.path").write_text(str(shared))
        shutil.copytree(self._boot_modules(), root / "modules")
        self.build("vhca", root)
        _build_agent(root, _CROSS_GCC if self.arm64 else "gcc")
        names = "\n".join(str(p.relative_to(root)) for p in sorted(root.rglob("*")))
        archive = directory / "initramfs.cpio"
        with archive.open("wb") as out:
            subprocess.run(["/bin/busybox", "cpio", "-o", "-H", "newc", "-R", "0:0"], cwd=root,
                           input=names.encode(), stdout=out, stderr=subprocess.PIPE, check=True)
        shutil.rmtree(root)
        return archive


@cache
def get_kernel(name: str) -> Kernel:
    return Kernel(name)
