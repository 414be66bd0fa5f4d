# SPDX-License-Identifier: GPL-2.0
"""Earlier releases, built from git history and kept under build/."""

import fcntl
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench import REPO
from bench.kernels import BUILD, Kernel

from .host import run

# Today's build is held against each of these commits, but for the wrong results that are listed
# with it, as patterns of the lines that the test prints.
RELEASES = {
    "4d759ee": [
        # It counted links that were silent, in conflict or out of sight as down.
        r"today's command, .*: (faults|outage): status: \.fabrics\.links_down = \d+",
    ],
}


class Release:
    def __init__(self, commit: str) -> None:
        self.corrected = RELEASES[commit]
        self.source = BUILD / "releases" / commit
        if run("git", "-C", REPO, "cat-file", "-e", f"{commit}^{{commit}}", check=False).returncode:
            raise AssertionError(f"release {commit} is not in the git history of {REPO}: "
                                 "test in a full clone, or run git fetch --unshallow")
        with self._locked():
            if not self.source.exists():
                partial, archive = (self.source.with_suffix(end) for end in (".partial", ".tar"))
                run("git", "-C", REPO, "archive", "--output", archive, commit)
                shutil.unpack_archive(archive, partial)
                archive.unlink()
                partial.rename(self.source)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self.source.parent.mkdir(parents=True, exist_ok=True)
        with self.source.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def command(self) -> Path:
        with self._locked():
            run("make", "-s", "-j2", "-C", self.source, "tool", CFLAGS="-O0")
        return self.source / "tools/ibfabric/ibfabric"

    def module(self, kernel: Kernel) -> Path:
        kept = self.source / f"ib_fabric-{kernel.directory.name}.ko"
        with self._locked():
            if not kept.exists():
                run("make", "-s", "-j2", "-C", self.source, "module", f"KDIR={kernel.kdir}")
                next((self.source / "drivers").rglob("ib_fabric.ko")).rename(kept)
        return kept
