# SPDX-License-Identifier: GPL-2.0
"""The demo, as a newcomer sees it on a terminal."""

import os
import pty
import select
import subprocess
from types import SimpleNamespace
from unittest.mock import Mock

from bench import REPO, fat_tree, wait_for
from bench.demo import Demo


def test_the_demo_pulls_a_cable_and_leaves_a_shell():
    master, terminal = pty.openpty()
    seen = bytearray()

    def expect(text):
        def appeared():
            while select.select([master], [], [], 0)[0]:
                seen.extend(os.read(master, 4096))
            assert text in seen or demo.poll() is None, seen.decode()
            return text in seen

        wait_for(appeared, f"{text} from the demo", 600)
        del seen[:seen.index(text) + len(text)]

    demo = subprocess.Popen([REPO / "tests/demo"], env=os.environ | {"FABRIC": "", "TERM": "dumb"},
                            stdin=terminal, stdout=terminal, stderr=terminal)
    try:
        expect(b"ca_count:16")
        expect(b"cd by-name/host15_mlx5_0;")
        expect(b"rate:200 Gb/sec (4X HDR)")
        expect(b"udev: link_down leaf3 port 4 - host15_mlx5_0 port 1")
        expect(b"udev: link_up leaf3 port 4 - host15_mlx5_0 port 1")
        expect(b"loaded anew")
        expect(b"CRITICAL: switch spine1 is lost")
        expect(b"port_rcv_errors +50000 (too many")
        expect(b"; 1 node muted")
        expect(b"host4 mlx5_0: raw BER rose to 4e-6")
        expect(b"symbol BER 3e-12 in")
        expect(b"host4 mlx5_0: replaced by")
        expect(b"most have 20.39.1002: host9 mlx5_0")
        expect(b"guest# ")
        os.write(master, b"pull nobody; pull leaf2:5\n")
        expect(b"no nodes are called nobody")
        expect(b"udev: link_down spine0 port 3 - leaf2 port 5")
        os.write(master, b"exit\n")
        assert demo.wait(120) == 0
    finally:
        demo.kill()
        os.close(master)
        os.close(terminal)


def test_pull_takes_the_short_name_of_a_switch():
    topology, subnet = fat_tree(), Mock()
    topology["leaf1"].description = b"MF0;A09-IBLEAF-01:MQM9701/U1"
    demo = Demo(SimpleNamespace(topology=topology, subnet=subnet, guest=None))
    assert demo.answer("pull A09-IBLEAF-01:3") == "pulled"
    subnet.pull.assert_called_once_with(topology["leaf1"][3])


def test_a_file_that_cannot_be_loaded_gets_the_cause(tmp_path):
    (tmp_path / "cut.topo").write_text('Switch 4 "S-1"\n[1] "H-2"[1]\n')
    done = subprocess.run([REPO / "tests/demo"], env=os.environ | {"FABRIC": "cut.topo"},
                          cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stderr) == (
        1, "demo: cut.topo:2: the file does not describe H-2; is it cut short?\n")
