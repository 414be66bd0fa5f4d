# SPDX-License-Identifier: GPL-2.0
"""What `keys load` makes of guid2mkey and neighbors."""

import shutil

import pytest
from bench import fat_tree, star, wait_for
from bench.keys import key_files, protect
from bench.subnet import Subnet
from tool.sanitized import ibfabric

KEYS = "0x0000000000000020 0xa1a2a3a4a5a6a7a8\n\n0x0000000000000010 0xb1b2b3b4b5b6b7b8\n\n"
CABLE = ("0x0000000000000020:12 0x0000000000000010:1\n\n"
         "0x0000000000000010:1 0x0000000000000020:12\n\n")


def load(directory, keys=None, neighbors=None, status=0):
    """The result, and what the module was given, if anything."""
    for name, text in ("guid2mkey", keys), ("neighbors", neighbors):
        if text is not None:
            (directory / name).write_bytes(text.encode())
    result = ibfabric("keys", "load", directory, status=status, replay=str(directory))
    assert "a1a2" not in result.stdout + result.stderr
    sent = directory / "keys"
    return result, sent.read_text().splitlines() if sent.exists() else None


def entries(*texts):
    return [line for text in texts for line in sorted(text.splitlines()) if line]


def test_the_bench_writes_what_opensm_does(tmp_path):
    topology = fat_tree()
    with Subnet(topology, sm=False) as subnet:
        sm = subnet.start_sm()
        wait_for(lambda: all((sm.directory / name).exists() and (sm.directory / name).stat().st_size
                             for name in ("guid2mkey", "neighbors")), "OpenSM's files")
        for name, text in key_files(topology).items():
            shutil.copy(sm.directory / name, tmp_path)
            assert sorted((tmp_path / name).read_text().split("\n\n")) == sorted(text.split("\n\n"))
    result, sent = load(tmp_path)
    assert (result.stderr, sent) == ("", entries(key_files(topology)["neighbors"]))


@pytest.mark.parametrize("save", [
    str, str.upper, str.rstrip, lambda text: text.replace("\n\n", "\n"),
    lambda text: "\ufeff# from sm1\r\n" + text.replace("\n", " \r\n").replace(" 0x", "\t0x"),
    lambda text: text + text.replace("a8", "00"),
])
def test_files_as_they_get_saved(tmp_path, save):
    assert load(tmp_path, save(KEYS), save(CABLE))[1] == entries(KEYS, CABLE)


def test_a_port_that_moved_leaves_an_old_entry(tmp_path):
    old = "0x0000000000000020:13 0x0000000000000010:1\n\n"
    assert load(tmp_path, KEYS, old + CABLE)[1] == entries(KEYS, old + CABLE)


def test_a_port_with_no_entry_is_told_of(tmp_path):
    result, sent = load(tmp_path, KEYS[:39], CABLE)
    assert "lacks 1 port" in result.stderr and sent == entries(KEYS[:39], CABLE)


@pytest.mark.parametrize("keys, neighbors, cause", [
    (None, CABLE, "guid2mkey: No such file"),
    (KEYS, None, "neighbors: No such file"),
    ("", CABLE, "guid2mkey: has no entries"),
    (KEYS, "\n", "neighbors: has no entries"),
    (KEYS + "\0" * 9, CABLE, "NUL bytes"),
    (CABLE, KEYS, "guid2mkey:1: expected"),
    ("0x10 0x0001 0x0001\n", CABLE, "guid2mkey:1: expected"),
    ("0x10 0000000000001234\n", CABLE, "guid2mkey:1: expected"),
    ("0x10 0xa1a2a3a4a5a6a7a8a\n", CABLE, "guid2mkey:1: expected"),
    ("0x0 0xa1a2\n", CABLE, "guid2mkey:1: expected"),
    (KEYS, CABLE.replace(":12", ":255"), "neighbors:1: expected"),
    *((KEYS[:n], CABLE, "cut short") for n in (40, 57, 58, 60, 75)),
    *((KEYS, CABLE[:n], "cut short") for n in (20, 42, 44, 64, 83, 85)),
])
def test_a_bad_file_gives_the_module_nothing(tmp_path, keys, neighbors, cause):
    result, sent = load(tmp_path, keys, neighbors, status=1)
    assert cause in result.stderr and sent is None


def test_the_limit(tmp_path):
    result, sent = load(tmp_path, "1 1\n" * (2**20 + 1), CABLE, status=1)
    assert "guid2mkey:1048577: more than the limit of 1048576" in result.stderr and sent is None


def test_the_directory_is_opensms(tmp_path, monkeypatch):
    protect(topology := star())
    for name, text in key_files(topology).items():
        (tmp_path / name).write_text(text)
    monkeypatch.setenv("OSM_CACHE_DIR", str(tmp_path))
    assert ibfabric("keys", "load", replay=str(tmp_path)).stdout == (
        f"Loaded 3 keys from {tmp_path}\n")
