# SPDX-License-Identifier: GPL-2.0
"""The command's tables keep up with the UAPI. Runs the cases of tables.c too."""

import re
import subprocess
from pathlib import Path

import pytest
from bench import REPO

SOURCE = Path(__file__).with_name("tables.c")
COMMAND = REPO / "tools/ibfabric"
UAPI = (REPO / "include/uapi/rdma/ib_fabric.h").read_text()
UNITS = [COMMAND / f"{unit}.c" for unit in (
    "model/counter model/errors model/event model/fabric model/fields model/names model/values "
    "source/baseline source/decode source/walk util/textfile util/util").split()]


def gcc(directory, uapi, *arguments):
    (directory / "rdma").mkdir()
    (directory / "rdma/ib_fabric.h").write_text(uapi)
    return subprocess.run(["gcc", "-D_GNU_SOURCE", f"-I{COMMAND}", f"-I{directory}", *arguments],
                          capture_output=True, text=True, timeout=300)


def link(directory, source, uapi=UAPI):
    result = gcc(directory, uapi, "-Wall", "-Werror", "-fsanitize=address", "-ffunction-sections",
                 "-Wl,--gc-sections", "-o", directory / "program", source, *UNITS, "-lmnl",
                 "-ljson-c")
    assert result.returncode == 0, result.stderr
    return directory / "program"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return link(tmp_path_factory.mktemp("tables"), SOURCE)


@pytest.mark.parametrize("case", re.findall(r"CASE\((\w+)\),", SOURCE.read_text()))
def test_case(program, case):
    subprocess.run([program, case], check=True, timeout=60)


def test_counters_may_number_more_than_64(tmp_path):
    uapi = UAPI.replace("IB_FABRIC_COUNTER_XMIT_DATA,", "IB_FABRIC_COUNTER_XMIT_DATA = 100,")
    assert uapi != UAPI
    subprocess.run([link(tmp_path, SOURCE, uapi), "the_last_counter_is_decoded"], check=True,
                   timeout=60)


@pytest.mark.parametrize("prefix, unit", [
    ("COUNTER", "counter"), ("A", "fields"), ("NODE_A", "fields"), ("PORT_A", "fields"),
    ("EVENT_A", "fields"),
])
def test_an_appended_item_needs_a_row(tmp_path, prefix, unit):
    end = f"\t__IB_FABRIC_{prefix}_MAX,"
    result = gcc(tmp_path, UAPI.replace(end, f"\tAPPENDED,\n{end}"), "-fsyntax-only",
                 COMMAND / f"model/{unit}.c")
    assert result.returncode and "lacks its row" in result.stderr


def test_every_value_has_its_name(tmp_path):
    """These enums have no count for the build to check."""
    namers = {
        "status": "status_name(X)", "traps": "traps_name(X)", "node_type": "node_type_name(X)",
        "port_state": "state_name(X)", "width": "width_name(X)", "speed": "speed_name(X)",
        "pma_status": "pma_status_name(X)", "event_type": "event_kind(X)->name",
    }
    calls, expected = [], []
    for enum, namer in namers.items():
        body = re.search(rf"^enum ib_fabric_{enum} {{(.*?)^}}", UAPI, re.M | re.S)[1]
        for value, name in re.findall(r"^\t(IB_FABRIC_[A-Z]+_(\w+))", body, re.M):
            calls.append(f"puts({namer.replace('X', value)});")
            expected.append(name.lower())
    source = tmp_path / "names.c"
    source.write_text('#include "model/event.h"\n#include "model/names.h"\n'
                      f"int main(void) {{ {''.join(calls)} }}\n")
    printed = subprocess.check_output([link(tmp_path, source)], text=True, timeout=60)
    assert "peer_changed" in expected and printed.lower().split() == expected
