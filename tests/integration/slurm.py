# SPDX-License-Identifier: GPL-2.0
"""Debian's slurmctld, in namespaces that have only a loopback device. It has no slurmd."""

import os
import socket
import subprocess
from collections.abc import Iterable
from pathlib import Path

import pytest

from bench import wait_for
from integration.host import run

PATH = "/usr/sbin:/usr/bin:/sbin:/bin"

_CONF = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
AuthType=auth/none
CredType=cred/none
MpiDefault=none
SlurmdTimeout=0
RebootProgram=/bin/true
StateSaveLocation={directory}
SlurmctldPidFile={directory}/pid
SlurmctldLogFile={directory}/log
{settings}
{nodes}
PartitionName=all Nodes=ALL
"""

# Slurm resolves with AI_ADDRCONFIG, which finds nothing while 127.0.0.1 is the only address.
_START = """
ip link set lo up
ip address add 127.0.0.2/8 dev lo
exec timeout 1200 slurmctld -D >/dev/null 2>&1
"""


class Slurm:
    def __init__(self, directory: Path, hosts: Iterable[str], settings: str = "") -> None:
        if os.geteuid():
            pytest.skip("slurmctld in a network namespace needs root")
        self.directory, conf = directory, directory / "slurm.conf"
        self._env: dict[str, str | Path] = {"SLURM_CONF": conf, "PATH": PATH}
        conf.write_text(_CONF.format(
            host=socket.gethostname().split(".")[0], directory=directory, settings=settings,
            nodes="\n".join(f"NodeName={host} NodeAddr=127.0.0.1" for host in hosts)))
        (directory / "log").touch()
        self._process = subprocess.Popen(
            ["unshare", "--net", "--pid", "--kill-child", "sh", "-ec", _START], cwd=directory,
            env=self._env)
        wait_for(lambda: "Running as primary" in self.log() or self._process.poll() is not None,
                 "slurmctld")
        assert self._process.poll() is None, self.log()

    def log(self) -> str:
        return (self.directory / "log").read_text().replace(str(self.directory), "")

    def run(self, *command: str | Path, check: bool = True,
            **variables: str | Path) -> subprocess.CompletedProcess[str]:
        """A command whose sinfo and scontrol reach this controller, and nothing else."""
        return run("nsenter", "--net", "--target", str(self._process.pid), *command, check=check,
                   stdin="", **self._env | variables)

    def update(self, nodes: str, *settings: str) -> None:
        self.run("scontrol", "update", f"NodeName={nodes}", *settings)

    def reasons(self) -> dict[str, str]:
        """Of the nodes that are out of service. In 24.11, an idle one may keep an old reason."""
        rows = self.run("sinfo", "--noheader", "--Node", "--format=%N %T %E").stdout.splitlines()
        return {name: why for name, state, why in (row.split(" ", 2) for row in rows)
                if state.rstrip("*") != "idle"}

    def close(self) -> None:
        self._process.kill()
        self._process.wait(60)
