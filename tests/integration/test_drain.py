# SPDX-License-Identifier: GPL-2.0
"""The decisions of the Slurm example, against stand-ins for sinfo and scontrol."""

import os
import shutil
import time

import pytest

from bench import REPO
from integration.host import run

NODES = "gpu1 idle\ngpu1 idle\ngpu14 allocated\ngpu2 drained\ngpu3 down*\ngpu4 idle~\n010 idle\n"


@pytest.fixture
def drain(tmp_path):
    """Returns the script's output and scontrol's arguments."""
    for name, body in ("sinfo", f"printf '{NODES}'"), ("scontrol", 'echo "$@" >>"$0.log"'):
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    log = tmp_path / "scontrol.log"

    def call(host):
        log.write_text("")
        done = run(REPO / "tools/integration/slurm/drain-node", host, RUNTIME_DIRECTORY=tmp_path,
                   PATH=f"{tmp_path}:/usr/bin:/bin", MAX_HOSTS="3", WINDOW_MINUTES="10",
                   SETTLE_SECONDS="0")
        return done.stdout, log.read_text().split()[:3]

    return call


@pytest.mark.parametrize("host, node", [("gpu1", "gpu1"), ("gpu14.example.org", "gpu14")])
def test_a_lost_host_is_drained(drain, host, node):
    assert drain(host) == (f"Drained {node}\n", ["update", f"NodeName={node}", "State=DRAIN"])


@pytest.mark.parametrize("host, why", [
    ("ALL", "no such node"), ("gpu", "no such node"), ("10", "no such node"),
    ("gpu2", "drained"), ("gpu3", "down"), ("gpu4", "idle~")])
def test_other_nodes_are_left_alone(drain, host, why):
    output, arguments = drain(host)
    assert why in output and not arguments


def test_it_holds_back_while_many_hosts_vanish(drain, tmp_path):
    for host in "gpu2", "gpu3", "gpu4":
        drain(host)
    assert drain("gpu1") == ("Not draining gpu1: 4 hosts vanished within 10 minutes\n", [])
    os.utime(tmp_path / "gpu2.lost", (time.time() - 660,) * 2)
    assert drain("gpu1")[1]


@pytest.mark.parametrize("status, started", [(0, False), (1, True), (2, True)])
def test_only_an_adapter_that_is_known_to_be_muted_starts_no_unit(tmp_path, status, started):
    for name, body in ("ibfabric", f"exit {status}"), ("systemctl", ""):
        (tmp_path / "bin").mkdir(exist_ok=True)
        (tmp_path / "bin" / name).write_text(f'#!/bin/sh\necho "$@" >>{tmp_path}/log\n{body}\n')
        (tmp_path / "bin" / name).chmod(0o755)
    libexec = tmp_path / "libexec/ibfabric"
    libexec.mkdir(parents=True)
    script = shutil.copy(REPO / "tools/integration/slurm/drain-event", libexec)
    run(script, "16", PATH=tmp_path / "bin", IB_EVENT="node_lost", IB_NODE_TYPE="ca",
        IB_NODE_HOST="gpu1", IB_NODE_GUID="0002:c903:00a1:b2c3", IB_NODES_LOST="1")
    assert (tmp_path / "log").read_text().splitlines() == [
        "mute --test 0002:c903:00a1:b2c3",
        *["--no-block start ibfabric-drain@gpu1.service"] * started]
