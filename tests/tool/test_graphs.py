# SPDX-License-Identifier: GPL-2.0
"""Runs the cases of graphs.c, under AddressSanitizer and UBSan."""

import re
import subprocess
from pathlib import Path

import pytest

from bench import REPO

SOURCE = Path(__file__).with_name("graphs.c")
COMMAND = REPO / "tools/ibfabric"
UNITS = ("model/board model/chassis model/fabric model/namemap model/names model/panel "
         "model/place live/sm routing/credit routing/fdb routing/mtree routing/trace util/paste "
         "util/textfile util/util").split()


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("graphs") / "graphs"
    # What sends queries is left out, so pure logic that called it would not link.
    subprocess.run(["gcc", "-g", "-Wall", "-Wextra", "-Werror", "-fsanitize=address,undefined",
                    "-fno-sanitize-recover", "-ffunction-sections", "-Wl,--gc-sections",
                    "-D_GNU_SOURCE", f"-I{COMMAND}", f"-I{REPO}/include/uapi", "-o", path, SOURCE,
                    *(COMMAND / f"{unit}.c" for unit in UNITS), "-libmad"], check=True, timeout=300)
    return path


@pytest.mark.parametrize("case", re.findall(r"CASE\((\w+)\),", SOURCE.read_text()))
def test_case(program, case):
    subprocess.run([program, case], check=True, timeout=60)
