# SPDX-License-Identifier: GPL-2.0
"""Running the project's build as a user would, outside the checkout."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from bench import REPO

VERSION = re.findall(r'PACKAGE_VERSION="(.*)"', (REPO / "dkms.conf").read_text())[0]

_OUTPUTS = shutil.ignore_patterns(".*", "build", "tests", "*.o", "*.d", "*.ko", "*.mod*")


def run(*command: str | Path, check: bool = True, stdin: str = "",
        **variables: str | Path) -> subprocess.CompletedProcess[str]:
    """Run a command with these additions to its environment."""
    env = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MAKELEVEL", "KDIR")}
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=900,
                          env={**env, **{k: str(v) for k, v in variables.items()}})
    if check and done.returncode:
        raise AssertionError(f"{command}: status {done.returncode}\n"
                             f"{done.stdout[-4000:]}{done.stderr[-4000:]}")
    return done


def copy_source(into: Path) -> Path:
    """The source tree, with nothing built."""
    tree = Path(shutil.copytree(REPO, into / "source", ignore=_OUTPUTS))
    (tree / "tools/ibfabric/ibfabric").unlink(missing_ok=True)
    return tree


def release_of(kdir: Path) -> str:
    """Debian names the headers of a kernel after its release."""
    return kdir.resolve().name.removeprefix("linux-headers-")


def files_under(root: Path) -> set[str]:
    return {str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()}
