# SPDX-License-Identifier: GPL-2.0
"""`ibfabric snapshot`, and the commands that read one with no module."""

import json
import os
import re
import subprocess

import pytest
from bench import fat_tree
from sanitized import CASES, build, ibfabric
from tool.recorded import HOUR, MINUTE, Recorded

SAMPLE = CASES / "snapshot-v1.json"
FOR_EVER = "--max-age", "200y"


def troubled():
    fabric = Recorded(fat_tree(3, 2, 3))
    fabric.nodes["host8"]["DESC"] = b"caf\xe9 50%25 \x1b[2J\"\\"
    fabric.nodes["host7"]["DESC"] = "host7 größe".encode()
    fabric.record()
    fabric.kill("host1", "host6")
    fabric.record()
    fabric.reload(10 * MINUTE)
    fabric.run("mute", "host6", "--for", "2h", "--reason", "new riser")
    for _ in range(3):
        fabric.wait(20 * MINUTE)
        fabric.flap("host2")
    fabric.set_width("host3", "1X")
    fabric.record()
    fabric.gain("host4", SYMBOL_ERROR=500)
    fabric.port("host5").update(ROUTE=bytearray([1, 4, 2, 3]), ENTRY_PORT=1, FEC_MODE=b"rs",
                                GAINS={"XMIT_DATA": 10**9}, SATURATED={"XMIT_WAIT": True},
                                LANE_ERRORS=bytearray([0, 0, 0, 0, 7, 0, 0, 0, 0, 0, 0, 0]))
    fabric.gain("host5", XMIT_DATA=2**64 - 2, RCV_DATA=2**53 + 1)
    fabric.record()
    fabric.sql(f"INSERT INTO cable VALUES ({fabric.topology['host7'].guid}, 1, 1, {fabric.now}, "
               "'MT1', '', '', 'temperature 81.0 C, above its limit of 75.0', zeroblob(34))")
    return fabric


@pytest.fixture(scope="module")
def fabric():
    return troubled()


@pytest.fixture(scope="module")
def saved(fabric, tmp_path_factory):
    path = tmp_path_factory.mktemp("snapshot") / "fabric.json"
    assert not fabric.run("snapshot", "-o", str(path)).stdout
    return path


def elsewhere(path, *arguments, status=0):
    """The command as it ships, which finds no module here."""
    return ibfabric(*arguments, "--from", path, *FOR_EVER, status=status, env={"TZ": "UTC"})


@pytest.mark.parametrize("command, status", [
    ("status --json", 0), ("nodes --json", 0), ("links", 0), ("links --flapping --json", 0),
    ("port * --json", 0), ("port host5", 0), ("errors --json", 0), ("errors --since 1h", 0),
    ("top --json", 0), ("events --json", 0), ("events host1", 0), ("topology", 0),
    ("check --all", 1), ("check --design --json", 1), ("check host1", 2), ("check host4", 1),
    ("metrics", 0), ("metrics --detail summary", 0), ("chassis", 0), ("mute", 0),
    ("mute --test host6", 0),
])
def test_a_snapshot_answers_as_the_module_did(fabric, saved, command, status):
    live = fabric.run(*command.split(), status=status)
    assert elsewhere(saved, *command.split(), status=status).stdout == live.stdout


@pytest.mark.parametrize("which", ["today's", "sample"])
def test_it_has_the_faults_and_the_mutes(saved, which):
    """The sample is of version 1, which must open for ever. Never write it anew."""
    path = SAMPLE if which == "sample" else saved
    expected = {"node_lost": ["host1"], "link_flapping": ["host2"], "link_degraded": ["host3"],
                "errors": ["host4"], "wait_saturated": ["host5"], "muted": ["host6"],
                "cable_heat": ["host7"]}
    judged = json.loads(elsewhere(path, "check", "--json", status=1).stdout)
    for document in judged, json.loads(path.read_text()):
        assert {f["kind"]: [re.search(r"host\d", item["text"])[0] for item in f["items"]]
                for f in document["findings"]} == expected
    assert "new riser" in json.dumps(judged)
    [port] = json.loads(elsewhere(path, "port", "host5", "--json").stdout)["ports"]
    assert port["counters"]["port_xmit_data"] == 2**64 - 2 and port["lane_errors"] == [0, 7, 0]
    assert port["counters"]["port_rcv_data"] == 2**53 + 1 and port["dr_path"] == "0,1,4,2,3"


def test_it_is_no_plan(saved):
    assert "is a snapshot" in elsewhere(saved, "diff", saved, status=2).stderr


def test_firmware_asks_no_switch(saved):
    assert not elsewhere(saved, "firmware").stderr


def test_no_column_of_version_1_is_ever_renamed(saved):
    today = json.loads(saved.read_text())["columns"]
    for table, columns in json.loads(SAMPLE.read_text())["columns"].items():
        assert set(columns) <= set(today[table])


def test_the_writers_names_hold_unless_the_reader_has_its_own(fabric, tmp_path):
    guids = [fabric.topology[name].guid for name in ("host0", "host2")]
    (tmp_path / "there").write_text(f'{guids[0]:#x} "login"\n{guids[1]:#x} "spare"\n')
    (tmp_path / "here").write_text(f'{guids[1]:#x} "mine"\n')
    fabric.run("snapshot", "-o", f"{tmp_path}/s", "--node-name-map", f"{tmp_path}/there")
    text = elsewhere(tmp_path / "s", "nodes", "login", "mine", "--node-name-map", tmp_path / "here")
    assert re.findall("login|mine|spare", text.stdout) == ["login", "mine"]


def test_a_period_says_what_a_snapshot_lacks(saved):
    assert "before the oldest record" in elsewhere(saved, "errors", "--since", "3d").stderr
    assert "host4" not in elsewhere(saved, "errors", "--until", "5m").stdout
    assert "the day's sum" in elsewhere(saved, "errors", "--since", "10s").stderr
    report = elsewhere(saved, "report", "--since", "1h").stdout
    assert "host4" in report and "host2" in report and "no traffic is kept" in report
    assert "last round" in elsewhere(saved, "top", "--since", "1h", status=1).stderr


def with_more(document):
    document["later"] = {"x": [1.5, "]"]}
    document["columns"]["nodes"].insert(0, "later")
    for row in document["fabrics"][0]["nodes"]:
        row.insert(0, {})
    document["fabrics"][0]["later"] = document["columns"]["later"] = []
    return document


@pytest.mark.parametrize("change", [
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: json.dumps(json.loads(text), indent=2, sort_keys=True),
    lambda text: json.dumps(with_more(json.loads(text))),
], ids=["windows", "sorted", "additions"])
def test_it_may_be_saved_in_another_way(saved, change):
    for command in ["port", "host5"], ["nodes"]:
        assert ibfabric(*command, "--from", "-", *FOR_EVER, stdin=change(saved.read_text()),
                        env={"TZ": "UTC"}).stdout == elsewhere(saved, *command).stdout


@pytest.mark.parametrize("change, cause", [
    (lambda text: text[:len(text) // 2], "the file is cut short"),
    (lambda text: text[:-3], "the file is cut short"),
    (lambda text: text[:12], "the file is cut short"),
    (lambda text: "", "is empty"),
    (lambda text: text.replace('"version":1', '"version":2'), ":3: version 2 is from a newer"),
    (lambda text: text[:-4000] + "\0" * 100 + text[-3900:], "NUL bytes"),
    (lambda text: text + text, "a second snapshot"),
    (lambda text: text.replace('"excuses":[\n', '"excuses":[#\n'), "unexpected character"),
    (lambda text: re.sub(r'("nodes":\[\n).*\n', r"\1", text), "not one for each node"),
    (lambda text: re.sub(r'("nodes":\[\n *\[)', r"\g<1>1,", text), "does not fit its columns"),
    (lambda text: re.sub(r'("nodes":\[\n *\["0x)', r"\1z", text), '"guid" is wrong in a row'),
])
def test_a_bad_file_is_refused_with_its_cause(saved, change, cause):
    result = ibfabric("check", "host0", "--from", "-", *FOR_EVER, stdin=change(saved.read_text()),
                      status=3)
    assert cause in result.stderr and not result.stdout


def test_a_file_past_the_limit_is_not_read(tmp_path):
    (tmp_path / "s").write_text(SAMPLE.read_text())
    os.truncate(tmp_path / "s", 513 << 20)
    assert "limit of 512 MiB" in elsewhere(tmp_path / "s", "nodes", status=1).stderr


@pytest.mark.parametrize("age, options, status, message", [
    (4 * MINUTE, ["host0", "--max-age", "5m"], 0, ""),
    (6 * MINUTE, ["host1", "--max-age", "5m"], 3, "6 min ago; --max-age is 5 min"),
    (-HOUR, ["host1", "--max-age", "5m"], 3, "ahead of this clock"),
    (14 * MINUTE, ["host1"], 2, ""),
    (16 * MINUTE, ["host1"], 3, "--max-age is 15 min"),
    (HOUR, [], 1, "all is told as of then"),
])
def test_its_age_is_bounded(fabric, saved, age, options, status, message):
    result = ibfabric("check", "--from", saved, *options, status=status, replay="/nonexistent",
                      env={"REPLAY_NOW_MS": str(fabric.now + age)})
    assert message in result.stderr and bool(message) == bool(result.stderr)


def test_a_failed_write_leaves_the_old_file(fabric, tmp_path):
    (tmp_path / "s").write_text("old")
    result = subprocess.run(["prlimit", "--fsize=4096", build("replay").with_name("replay"),
                             "snapshot", "-o", tmp_path / "s", "--db", tmp_path / "none"],
                            env={**os.environ, **fabric.write(), "ASAN_OPTIONS": "detect_leaks=0"},
                            capture_output=True, text=True, timeout=60)
    assert result.returncode == 1 and "File too large" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("command", ["ack host0", "record", "events --follow", "snapshot",
                                     "mute host0 --for 1h"])
def test_what_needs_the_module_refuses_it(saved, command):
    assert re.search("live fabric|cannot be changed",
                     elsewhere(saved, *command.split(), status=2).stderr)
