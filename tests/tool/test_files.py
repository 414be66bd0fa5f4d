# SPDX-License-Identifier: GPL-2.0
"""Topologies, name maps and baselines as people keep them, and wrong ones."""

import gzip
import re

import pytest
from sanitized import BASELINE, NAME_MAP, SMALL, as_json, ibfabric

WARNING = "ibwarn: [4242] mad_rpc: _do_madrpc failed; dport (DR path slid 0; dlid 0; 0,1)\n"
HABITS = {
    "as it is": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: "\ufeff" + text,
    "spaces for tabs": lambda text: text.expandtabs(),
    "indented and padded": lambda text: text.replace("\n", " \t\n  "),
    "empty lines": lambda text: text.replace("\n", "\n\n"),
    "no empty lines or last newline": lambda text: text.replace("\n\n", "\n").rstrip(),
    "a warning above": lambda text: WARNING + text,
}
LINE_HABITS = {
    **HABITS,
    "warnings in between": lambda text: text.replace("\n", "\n" + WARNING),
    "comments in between": lambda text: text.replace("\n", '\n# Ca 1 "H-1" was here\n'),
    "upper-case GUIDs": lambda text: re.sub(r"(0x)?[0-9a-f]{12,}", lambda m: m[0].upper(), text),
}
TOPOLOGY_HABITS = {
    **LINE_HABITS,
    "other cases": lambda text: (text.replace("Switch", "SWITCH").replace("xEDR", "Xedr")
                                 .replace('"H-', '"h-').replace("vendid", "VendID")),
    "from -f": lambda text: text.replace("xEDR", "xEDR s=4 w=2 v=4"),
    "from -g": lambda text: (text.replace("\nvendid", "\nChassis 1 (guid 0x1)\nvendid", 1)
                             .replace("[1]\t", "[1][ext 7]\t")),
}


def write(tmp_path, text, name="file"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return tmp_path / name


def records(text):
    return sorted(text.strip().split("\n\n")[1:])


@pytest.mark.parametrize("habit", TOPOLOGY_HABITS)
def test_a_topology_reads_the_same_however_it_was_kept(tmp_path, habit):
    path = write(tmp_path, TOPOLOGY_HABITS[habit](SMALL))
    assert records(ibfabric("topology", "--from", path).stdout) == records(SMALL)


def test_a_topology_comes_from_standard_input():
    assert "1 switch, 2 CAs, 2 links" in ibfabric("--from", "-", stdin=SMALL).stdout


@pytest.mark.parametrize("text, message", [
    (SMALL.replace("[2]\t", "[9]\t", 1), ":12: port 2 of 0x0002c90300000b00 has another cable"),
    (SMALL.replace("Switch\t8", "Switch\t1"), ":12: port 2 of 0xe41d2d0300000100, which has only"),
    (SMALL.replace("Switch\t8", "Switch\t255"), ":10: a node has at most 254 ports"),
    (SMALL.replace("Switch\t8", "Swich\t8"), ":10: expected Switch, Ca, Rt or .port., but found"),
    (SMALL.replace('[1]\t"H-0002', '[1]\t"H-zz02'), r":11: expected \[port\]"),
    (SMALL.replace("4xEDR", "3xEDR", 1), ":11: '3xEDR' is not a width and speed"),
    (SMALL.replace("lid 4 ", "lid 65536 ", 1), ":11: expected a LID up to 65535"),
    (SMALL.replace("4xEDR", "4xED", 1), ":11: '4xED' is not a width and speed"),
    (SMALL.replace("devid=0xcb20", "devid=0xcbz0"), ":7: expected a hexadecimal number"),
    (SMALL[:SMALL.rindex("vendid")], ":12: node 0x0002c90300000b00 has no record.*cut short"),
    (SMALL + SMALL, ":41: node 0x0002c90300000a00 is also at line 17"),
    (SMALL[SMALL.index("[1]"):], ":1: a port with no Switch, Ca or Rt line"),
    ("", ": no Switch, Ca or Rt line"),
    ('Ca\t : 0x0002c90300000a00 ports 1 devid 0x1013 vendid 0x2c9 "a"', ": this looks like .* -l"),
    (BASELINE, ": this looks like JSON"),
    (gzip.compress(SMALL.encode()), ": has NUL bytes, so it is compressed"),
    (SMALL.encode("utf-16"), ": has NUL bytes.*UTF-16"),
], ids=lambda value: value[:30] if isinstance(value, str) and value[:1] == ":" else "")
def test_a_wrong_topology_gets_file_line_and_cause(tmp_path, text, message):
    path = write(tmp_path, text)
    result = ibfabric("diff", path, write(tmp_path, SMALL, "good"), status=2)
    assert re.match(f"ibfabric: {path}({message})", result.stderr), result.stderr
    assert not result.stdout


def test_files_that_cannot_be_read_are_named(tmp_path):
    with open(tmp_path / "huge", "wb") as huge:
        huge.truncate(129 << 20)
    for name, cause in [("absent", "No such file"), (".", "Is a directory"), ("huge", "128 MiB")]:
        assert cause in ibfabric("diff", tmp_path / name, status=2).stderr


def names(tmp_path, name_map):
    found = as_json("nodes", "--from", write(tmp_path, SMALL, "small"),
                    "--node-name-map", write(tmp_path, name_map))
    return [node["name"] for node in sorted(found["nodes"], key=lambda node: node["lid"])]


@pytest.mark.parametrize("habit", LINE_HABITS)
def test_a_name_map_reads_the_same_however_it_was_kept(tmp_path, habit):
    name_map = LINE_HABITS[habit](NAME_MAP)
    assert names(tmp_path, name_map) == ["rack #1 leaf", "login", 'gpu14 "a" #1']


@pytest.mark.parametrize("line, name", [
    ('0x2c90300000a00 "a b" # old', "a b"),
    ("0x2c90300000a00\ta b  # old", "a b"),
    ("0x2c90300000a00 # a b", "a b"),
    ('0002c90300000a00 "a"', "a"),
    ('0002:c903:0000:0a00 "a"', "a"),
    (f'{0x2c90300000a00} "a"', "a"),
    ('0x2c90300000a00 "first"\n0x2c90300000a00 "second"', "first"),
    ('0x2c90300000a00 "né\033[2J"', "né [2J"),
    ("0x2c90300000a00", "gpu1 mlx5_0"),
])
def test_the_forms_of_a_name_map_line(tmp_path, line, name):
    assert names(tmp_path, line)[1] == name


@pytest.mark.parametrize("line, cause", [
    ('leaf1 0xe41d2d0300000100', "'leaf1' is not a GUID"),
    ('0xe41d2d03000001000 "x"', "'0xe41d2d03000001000' is not a GUID"),
    ("0x1 " + "x" * 256, "the name is longer than 255 bytes"),
], ids=["swapped", "17 digits", "long"])
def test_a_wrong_name_map_gets_file_line_and_cause(tmp_path, line, cause):
    path = write(tmp_path, NAME_MAP + line)
    result = ibfabric("nodes", "--from", "-", "--node-name-map", path, stdin=SMALL, status=1)
    assert f"{path}:4: {cause}" in result.stderr


@pytest.mark.parametrize("habit", HABITS)
def test_a_baseline_opens_however_it_was_kept(tmp_path, habit):
    result = ibfabric("check", "--from", "-", "--since", write(tmp_path, HABITS[habit](BASELINE)),
                      "--ignore", "link_slow", stdin=SMALL)
    assert result.stdout.startswith("OK")


@pytest.mark.parametrize("text, message", [
    (BASELINE.replace('"version":1', '"version":2'), ":3: version 2 is from a newer ibfabric"),
    (BASELINE.replace("errors", "error-gains"), ":2: this is the output of 'errors --since'"),
    (BASELINE.replace('"link_downed":1', '"link_downed":-1'), ":6: link_downed is not a whole"),
    (BASELINE.replace('"port":2', '"port":255'), ':6: an entry lacks a valid "guid" or port'),
    (BASELINE[:200], ":6: the file is cut short"),
    (BASELINE + BASELINE, ":12: a second baseline starts here"),
    ('{"links": []}', ": not a baseline; save one with"),
    (SMALL, ": not a baseline; save one with"),
], ids=lambda value: value[:30] if value[0] == ":" else "")
def test_a_wrong_baseline_gets_file_line_and_cause(tmp_path, text, message):
    path = write(tmp_path, text)
    assert f"{path}{message}" in ibfabric("errors", "--since", path, status=1).stderr
