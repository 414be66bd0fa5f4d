# SPDX-License-Identifier: GPL-2.0
"""The store's file: kills, a full disk, other users and writers, damage, and old versions."""

import contextlib
import os
import random
import re
import shutil
import sqlite3
import subprocess

import pytest
from bench import fat_tree
from recorded import DAY, MINUTE, Recorded
from sanitized import CASES, ENVIRONMENT, build

SERVICE, READER = 61001, 61002
WRITES = "pwrite64,ftruncate,fsync,fdatasync"
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can be other users")


@pytest.fixture
def fresh():
    """Other users can reach its directory, and run the command from there."""
    fabric = Recorded(fat_tree())
    fabric.directory.chmod(0o755)
    shutil.copy(build("replay").with_name("replay"), fabric.directory)
    return fabric


@pytest.fixture
def fabric(fresh):
    """Only the store knows of spine0. The next record has a flap and errors to add."""
    fresh.record()
    fresh.kill("spine0")
    fresh.record()
    fresh.reload()
    fresh.flap("spine1:1")
    fresh.gain("spine1:2", RCV_ERRORS=5)
    fresh.wait(MINUTE)
    return fresh


def start(fabric, *arguments, under=(), env=None, **options):
    return subprocess.Popen([*under, fabric.directory / "replay", *arguments], text=True,
                            env=ENVIRONMENT | (env or fabric.write()), stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, **options)


def finish(process):
    try:
        output = process.communicate(timeout=120)[0]
    finally:
        process.kill()
    return process.returncode, output


def assert_remembers(fabric, **options):
    status, output = finish(start(fabric, "check", **options))
    assert status == 2 and "spine0 is lost" in output and "history" not in output, output


def under_faults(fabric, fault, step=5):
    """Records again and again, from the same store, with the fault at a later write."""
    state, saved, trace = fabric.db.parent, fabric.directory / "saved", fabric.directory / "trace"
    state.mkdir(exist_ok=True)
    shutil.copytree(state, saved)
    strace = ["strace", "-o", trace, "-e", f"trace={WRITES}"]
    assert finish(start(fabric, "record", under=strace)) == (0, "")
    whole = fabric.dump()
    calls = re.findall(r"^(\w+)\(", trace.read_text(), re.M)
    assert len(calls) > 20
    # A frame of the log is two writes, so an odd step meets both kinds.
    for index in sorted({*range(0, len(calls), step), *(i for i, call in enumerate(calls)
                                                        if call != "pwrite64")}):
        shutil.rmtree(state)
        shutil.copytree(saved, state)
        inject = f"inject={calls[index]}:{fault}:when={calls[:index + 1].count(calls[index])}+"
        yield finish(start(fabric, "record", under=[*strace, "-e", inject]))
        fabric.record(after=0)
        assert fabric.dump() == whole and fabric.sql("PRAGMA integrity_check") == [("ok",)]


def test_a_kill_at_any_write(fabric):
    for status, _ in under_faults(fabric, "signal=KILL"):
        assert status == -9
        assert_remembers(fabric, user=READER if os.geteuid() == 0 else None)


def test_a_kill_while_the_store_is_created(fresh):
    for status, _ in under_faults(fresh, "signal=KILL", step=19):
        assert status == -9
        assert fresh.findings(0) == {}


def test_a_full_disk_at_any_write(fabric):
    outcomes = set()
    for status, output in under_faults(fabric, "error=ENOSPC"):
        outcomes.add(status)
        assert not status or re.search("history.db cannot be written: .*(full|No space)", output)
        assert_remembers(fabric)
    # Once the log has the record, a failure to copy it into the file loses nothing.
    assert outcomes == {0, 1}


@pytest.mark.parametrize("which", ["fresh", "fabric"])
def test_writers_and_readers_at_once(request, which):
    fabric = request.getfixturevalue(which)
    env, user = fabric.write(), READER if os.geteuid() == 0 else None
    pairs = [(start(fabric, "record", env=env), start(fabric, "check", env=env, user=user))
             for _ in range(8)]
    for writer, reader in pairs:
        assert finish(writer) == (0, "")
        status, output = finish(reader)
        assert status == (0 if which == "fresh" else 2) and "history" not in output, output
    assert fabric.sql("SELECT count(*) FROM fabric") == [(1,)]
    assert fabric.sql("SELECT count(*) FROM event WHERE flaps") == [(which == "fabric",)]
    assert fabric.sql("SELECT count(*) FROM error") == [(which == "fabric",)]


def test_neither_waits_for_the_other(fabric):
    with contextlib.closing(sqlite3.connect(fabric.db, isolation_level=None)) as db:
        db.executescript("BEGIN EXCLUSIVE; DELETE FROM node")
        assert_remembers(fabric, user=READER if os.geteuid() == 0 else None)
        db.rollback()
        db.executescript("BEGIN; SELECT * FROM node")
        fabric.record()


@as_root
@pytest.mark.parametrize("directory_first", [True, False])
def test_root_may_write_before_the_service(fresh, directory_first):
    if directory_first:
        fresh.db.parent.mkdir()
        os.chown(fresh.db.parent, SERVICE, SERVICE)
    env = fresh.write()
    assert finish(start(fresh, "record", env=env, umask=0o077)) == (0, "")
    if not directory_first:     # what StateDirectory= does
        subprocess.run(["chown", "-R", str(SERVICE), fresh.db.parent], check=True)
    fresh.kill("spine0")
    assert finish(start(fresh, "record", user=SERVICE)) == (0, "")
    fresh.reload()
    assert_remembers(fresh, user=READER)
    status, output = finish(start(fresh, "record", user=READER))
    assert status == 1 and "Permission denied; try sudo" in output


@as_root
def test_a_copy_is_read_and_nothing_is_written_beside_it(fabric):
    copy = fabric.directory / "copies" / "last night?#%41.db"
    copy.parent.mkdir()
    shutil.copy(fabric.db, copy)
    for user in READER, None:
        status, output = finish(start(fabric, "check", "--db", copy.name, user=user,
                                      cwd=copy.parent))
        assert status == 2 and "history" not in output
    assert list(copy.parent.iterdir()) == [copy]


def test_no_temporary_file_is_needed(fabric):
    """The service may write only in its own directory, and SQLite sorts large results in /tmp."""
    fabric.sql("WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 20000) "
               "INSERT INTO event (fabric, clock_ms, time_ms, type, node_desc, peer_desc) "
               "SELECT id, clock_ms, last_ms, 0, hex(zeroblob(32)), hex(zeroblob(32)) "
               "FROM fabric, n")
    trace = fabric.directory / "trace"
    for command in "record", "metrics":
        assert not finish(start(fabric, command, under=["strace", "-o", trace, "-e", "openat"]))[0]
        created = re.findall(r'"(.*)", .*O_CREAT', trace.read_text())
        assert [name for name in created if not name.startswith(str(fabric.db))] == []


def overwrite(fabric, offset, data):
    with open(fabric.db, "r+b") as file:
        file.seek(offset)
        file.write(data)


def ruin_table(fabric, name):
    [(page,)] = fabric.sql(f"SELECT rootpage FROM sqlite_master WHERE name = '{name}'")
    overwrite(fabric, (page - 1) * 4096, b"\xff" * 4096)


def replace_by_another_database(fabric):
    fabric.db.unlink()
    fabric.sql("CREATE TABLE invoice (amount)")


DAMAGE = {
    "header": (lambda f: overwrite(f, 0, b"not a database!!"), "is damaged"),
    "cut": (lambda f: os.truncate(f.db, 20000), "is damaged"),
    "emptied": (lambda f: os.truncate(f.db, 0), "is damaged (it has been emptied)"),
    **{table: (lambda f, table=table: ruin_table(f, table), "is damaged")
       for table in ("error", "traffic", "gap", "cable")},
    "page": (lambda f: ruin_table(f, "port"), "is damaged"),
    "table": (lambda f: f.sql("DROP TABLE node"), "is damaged (no such table: node)"),
    "blob": (lambda f: f.sql("UPDATE reading SET data = substr(data, 1, 12)"), "is damaged"),
    "slot": (lambda f: f.sql("UPDATE port SET slot = 1000000"), "is damaged"),
    "slots": (lambda f: f.sql("UPDATE fabric SET slots = -1"), "is damaged"),
    "newer": (lambda f: f.sql("PRAGMA user_version = 2"), "has version 2, and this ibfabric knows"),
    "foreign": (replace_by_another_database, "is not a history of ibfabric"),
}


@pytest.mark.parametrize("damage, message", DAMAGE.values(), ids=DAMAGE)
def test_a_store_that_cannot_be_used_is_left_alone(fabric, damage, message):
    damage(fabric)
    content = fabric.db.read_bytes()
    assert f"{fabric.db} {message}" in fabric.run("record", status=1).stderr

    status, output = finish(start(fabric, "check"))
    assert status in (1, 2) and message in output and "[history_unreadable]" in output
    metrics = fabric.run("metrics")
    assert message in metrics.stderr and 'kind="history_unreadable"' in metrics.stdout
    assert "infiniband_switch_port_transmit_data_bytes_total{" in metrics.stdout
    assert message in fabric.run("report", "--since", "1h", status=1).stderr
    assert fabric.db.read_bytes() == content


def test_a_store_that_was_moved_away_without_its_log_starts_anew(fabric):
    fabric.db.unlink()
    fabric.record()
    assert fabric.sql("SELECT count(*) FROM fabric") == [(1,)]


@pytest.mark.parametrize("seed", range(8))
def test_nonsense_in_any_column_does_no_harm(fabric, seed):
    fabric.record()
    chance = random.Random(seed)
    columns = fabric.sql("SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
                         "WHERE t.type = 'table' AND NOT c.pk AND c.name NOT LIKE 'slot%'")
    for table, column in chance.sample(columns, 15):
        value = chance.choice(["NULL", "-1", "255", "9223372036854775807", "'text'",
                               f"x'{chance.randbytes(200).hex()}'"])
        fabric.sql(f"UPDATE OR IGNORE {table} SET {column} = {value}")
    for arguments in ["metrics"], ["events"], ["report", "--since", "1d"], ["record"]:
        status, output = finish(start(fabric, *arguments))
        assert status in (0, 1), output


def test_version_1_stays_readable(fresh):
    """The sample has a lost spine, three flaps, a burst of errors, a busy host and a mute."""
    fresh.kill("spine0")
    fresh.reload(away=2 * DAY + 60 * MINUTE)
    fresh.db.parent.mkdir()
    with contextlib.closing(sqlite3.connect(fresh.db)) as db:
        db.executescript((CASES / "history-v1.sql").read_text())
    for _ in range(2):
        found = fresh.findings(2)
        assert list(found) == ["switch_lost", "link_flapping", "errors", "muted"]
        assert found["muted"] == ["host3 mlx5_0 until 2026-05-31 02:00:00: firmware"]
        assert "3 outages in 24 h" in found["link_flapping"][0]
        assert "port_rcv_errors +50000 in 30 s" in found["errors"][0]
        for day in "2026-05-29", "2026-05-31":
            [flow, _] = fresh.ask("top", "host1", "--since", f"{day} 00:01",
                                  "--until", "00:02")["flows"]
            assert flow["bits_per_second"] == pytest.approx(32e9, rel=0.001)
        fresh.record()


def test_a_new_store_has_the_tables_of_an_upgraded_one(fresh):
    """So a change of the schema needs a step of its own."""
    sample = fresh.directory / "sample.db"
    with contextlib.closing(sqlite3.connect(sample)) as db:
        db.executescript((CASES / "history-v1.sql").read_text())
    fresh.record()
    fresh.record("--db", str(sample))
    query = "SELECT sql FROM sqlite_master ORDER BY name"
    with contextlib.closing(sqlite3.connect(sample)) as db:
        assert db.execute(query).fetchall() == fresh.sql(query)
