# SPDX-License-Identifier: GPL-2.0
"""Readings in the history: ratios from differences, decay, repairs, findings and alerts."""

import contextlib
import os
import re
import sqlite3
import subprocess

import pytest
from bench import fat_tree
from bench.registers import CABLE_INFO
from cabled import Cabled
from integration.prom import assert_after, checked
from recorded import DAY, HOUR, MINUTE
from sanitized import CASES, ENVIRONMENT, build


def watched(speed="NDR"):
    fabric = Cabled(fat_tree(speed=speed))
    fabric.record()
    fabric.run("cables")
    return fabric


@pytest.fixture
def fabric():
    return watched()


def read(fabric, after=HOUR, status=0, symbol_errors=0):
    """Returns the kinds that `check` then finds of cables."""
    errors = fabric.plant["host1"].errors
    errors["symbol"] = errors.get("symbol", 0) + symbol_errors
    fabric.record(after=after)
    fabric.run("cables", status=status)
    return found(fabric)


def found(fabric):
    return re.findall(r'kind="(cable_(?:ber|light|heat|worsening))"',
                      fabric.run("metrics", "--detail", "links").stdout)


def test_differences_show_what_the_totals_hide(fabric):
    read(fabric, 1000 * HOUR)
    fabric.plant["host1"].ber["raw"] = 5e-8
    fabric.wait(HOUR)
    ber = fabric.cable("host1")["node"]["ber"]
    assert (ber["raw"], ber["span_ms"], ber["from_differences"]) == (5e-8, HOUR, True)
    assert "raw 1e-9, symbol <7e-19, in the 41 d" in fabric.run("cable", "host1").stdout


@pytest.mark.parametrize("speed, minutes, errors, alarm", [
    ("NDR", 60, 4, True), ("NDR", 60, 3, False), ("NDR", 10, 3, True), ("NDR", 1, 2, False),
    ("NDR", 600, 14, False), ("EDR", 60, 360, False), ("EDR", 60, 380, True),
    ("XDR", 60, 10**6, False)])
def test_the_published_limits(speed, minutes, errors, alarm):
    assert read(watched(speed), minutes * MINUTE, alarm, errors) == ["cable_ber"] * alarm


def test_errors_add_up_over_two_hours_and_stand_for_a_day(fabric):
    assert read(fabric, symbol_errors=2) == []
    assert read(fabric, status=1, symbol_errors=2) == ["cable_ber"]
    assert read(fabric, 1000, status=1) == read(fabric, DAY - HOUR, status=1) == ["cable_ber"]
    assert read(fabric) == []


def test_a_first_reading_is_not_judged():
    assert read(Cabled(fat_tree(speed="NDR")), symbol_errors=10**6) == []


@pytest.mark.parametrize("cause", [
    lambda f: f.flap("host1"), lambda f: f.plant["host1"].clear(),
    lambda f: f.plant["leaf0:2"].clear(), lambda f: f.run("mute", "host1", "--for", "5m"),
    lambda f: f.run("mute", "leaf0", "--for", "5m"), lambda f: f.run("ack", "host1")],
    ids=["flap", "cleared", "far end cleared", "mute", "far end muted", "ack"])
def test_errors_that_may_have_another_cause_are_not_judged(fabric, cause):
    fabric.wait(1000)
    cause(fabric)
    assert read(fabric, 30 * MINUTE, symbol_errors=500) == []
    assert not fabric.cable("host1")["node"]["ber"]["from_differences"]
    assert read(fabric, 3 * HOUR, status=1, symbol_errors=500) == ["cable_ber"]


def test_a_link_that_falls_while_it_is_read_is_not_judged(fabric):
    def reboot(request):
        if not fabric.events[1:]:
            fabric.flap("host1")
            fabric.write()

    fabric.hook = reboot
    fabric.plant["host1"].module.rx[0] = -20
    assert read(fabric, symbol_errors=500) == []


def test_the_count_of_bits_may_wrap(fabric):
    fabric.plant["host1"].bits = 2**64 - 1000
    fabric.plant["host1"].ms -= 1
    fabric.run("cables")
    read(fabric)
    assert fabric.cable("host1")["node"]["ber"]["raw"] == 1e-9


def test_a_cable_decays_is_named_and_is_replaced(fabric):
    cage = fabric.plant["host1"]
    fabric.plant["host2"].ber["raw"] = 8e-7
    fabric.plant["host2"].clear()
    for raw, kinds in (1e-9, []), (2e-8, []), (4e-7, ["cable_worsening"]):
        cage.ber["raw"] = raw
        assert read(fabric) == kinds
    assert "raw BER rose to 4e-7, from 1e-9 at" in fabric.findings(0)["cable_worsening"][0]
    assert "host1" in fabric.run("cables").stdout.splitlines()[1]
    assert read(fabric, status=1, symbol_errors=99) == ["cable_ber", "cable_worsening"]

    far = fabric.plant["leaf0:2"]
    module, old, far.module = far.module, far.module.serial.decode(), None
    assert f"last seen: {old}" in fabric.run("cable", "host1", status=1).stdout
    far.module, module.serial = module, b"NEW"
    assert read(fabric) == []
    end = fabric.cable("host1")["peer"]
    assert (end["old_serial"], end["replaced"]) == (old, fabric.now // 1000)
    assert f"it was {old}" in fabric.run("cables").stdout


@pytest.mark.parametrize("cause", [
    lambda f: f.flap("host1"), lambda f: f.plant["leaf0:2"].clear(),
    lambda f: f.run("mute", "host1", "--for", "5m"),
    lambda f: f.link("host1", SPEED="SPEED_HDR")], ids=["flap", "cleared", "mute", "slower"])
def test_only_a_clean_interval_ends_a_finding_of_errors(fabric, cause):
    read(fabric)
    fabric.plant["host1"].ber["raw"] = 1e-5
    assert read(fabric, status=1, symbol_errors=99) == ["cable_ber", "cable_worsening"]
    fabric.plant["host1"].ber["raw"] = 1e-9
    cause(fabric)
    assert read(fabric, DAY, status=1) == ["cable_ber", "cable_worsening"]
    findings = fabric.findings(1)
    assert "above the limit of 1e-15" in findings["cable_ber"][0]
    assert "raw BER rose to 1e-5, from 1e-9 at" in findings["cable_worsening"][0]
    assert read(fabric) == []


def test_a_cable_that_flaps_in_every_interval_is_ranked_by_the_last(fabric):
    fabric.plant["host2"].ber["raw"] = 5e-7
    read(fabric, 1000 * HOUR)
    fabric.plant["host1"].ber["raw"] = 1e-5
    for _ in range(3):
        fabric.wait(HOUR)
        fabric.flap("host1")
        first = fabric.ask("cables")["cables"][0]["peer"]
        assert (first["name"], first["ber"]["raw"]) == ("host1 mlx5_0", 1e-5)
        fabric.record()
    assert list(fabric.findings(1)) == ["link_flapping"]


def test_a_finding_stands_until_a_reading_or_an_ack_clears_it(fabric):
    fabric.plant["host1"].module.temperature = 90
    assert read(fabric, status=1) == ["cable_heat"]
    fabric.hook = lambda r: r.entry.node.name == "host1" and setattr(r, "reply", None)
    assert read(fabric, 2 * DAY, status=1) == ["cable_heat"]
    assert "; read 2 d" in fabric.findings(1)["cable_heat"][0]
    fabric.run("ack", "host1")
    assert found(fabric) == []
    fabric.hook = lambda request: None
    assert read(fabric, status=1) == ["cable_heat"]
    fabric.run("mute", "host1", "--for", "1m")
    assert read(fabric, 1000) == []
    fabric.plant["host1"].module.temperature = 60
    assert read(fabric) == []


@pytest.mark.parametrize("rx", [[1, 1, 1, -30], [1, 1, -30, -30]])
def test_dead_lanes_are_found_after_the_link_has_given_them_up(fabric, rx):
    fabric.plant["leaf0:2"].module.rx = rx
    assert read(fabric, status=1) == ["cable_light"]
    fabric.set_width("host1", "2X")
    assert read(fabric, status=1) == read(fabric, status=1) == ["cable_light"]
    assert fabric.cable("leaf0:2", status=1)["node"]["rx_power_dbm"]["values"] == rx


def test_an_hdr100_adapter_may_use_four_lanes_at_edr_and_two_at_hdr():
    fabric = watched("EDR")
    fabric.set_width("host1", "2X")
    fabric.link("host1", SPEED="SPEED_HDR")
    fabric.plant["host1"].module.rx = [1, 1, -99, -99]
    for _ in range(2):
        assert read(fabric) == []


@pytest.mark.parametrize("lacks, fresh, stale", [
    ("PDDR", "cable_worsening", ["cable_light", "cable_heat"]),
    ("PPCNT", "cable_heat", ["cable_worsening"])])
def test_each_finding_has_the_age_of_its_own_reading(fabric, lacks, fresh, stale):
    read(fabric)
    cage = fabric.plant["host1"]
    cage.ber["raw"], cage.module.temperature, cage.module.rx[0] = 1e-5, 90, -20
    read(fabric, status=1)
    fabric.plant.firmware[fabric.topology["host1"]].lacks = lacks,
    read(fabric, 5 * HOUR, status=1)
    findings = fabric.findings(1)
    assert findings[fresh][0].endswith("; read 0 ms ago")
    assert all("; read 5 h" in findings[kind][0] for kind in stale)
    assert [found["kind"] for found in fabric.cable("host1", status=1)["node"]["findings"]
            if "; read 5 h" in found["text"]] == stale


def test_a_link_that_is_down_clears_no_finding_of_light(fabric):
    fabric.plant["leaf0:2"].module.rx[3] = -30
    read(fabric, status=1)
    fabric.pull("host1")
    assert read(fabric, status=1) == []
    fabric.plug("host1")
    assert "on lane 4" in fabric.findings(1)["cable_light"][0]


def test_a_reading_that_is_discarded_clears_no_finding(fabric):
    fabric.plant["host1"].module.rx[0] = -20
    assert read(fabric, status=1) == ["cable_light"]
    fabric.hook = lambda request: fabric.events[1:] or (fabric.flap("host1"), fabric.write())
    assert read(fabric, status=1) == ["cable_light"]
    assert "; read 1 h" in fabric.findings(1)["cable_light"][0]


@pytest.mark.parametrize("part", [(0, 22), (3, 128)], ids=["monitors", "limits"])
def test_a_modules_memory_that_is_half_read_clears_no_finding(fabric, part):
    def fail(request):
        if request.attribute == CABLE_INFO and (request.mad[65], request.mad[67]) == part:
            request.reply = None

    eeprom = bytearray(640)
    eeprom[0] = eeprom[128] = eeprom[191] = 0x11
    eeprom[22], eeprom[3 * 128 + 128] = 90, 80
    vars(fabric.plant.firmware[fabric.topology["host1"]]).update(registers=False, cable_info=True)
    fabric.plant["host1"].module.eeprom = eeprom
    assert read(fabric, status=1) == ["cable_heat"]
    eeprom[22], fabric.hook = 50, fail
    assert read(fabric, status=1) == ["cable_heat"]
    fabric.hook = lambda request: None
    assert read(fabric) == []


def ratios(text):
    return {kind: float(value) for kind, value in re.findall(
        r'^infiniband_port_bit_error_ratio.*kind="(\w+)"} (.*)', text, re.M)}


@pytest.mark.parametrize("counted", [True, False])
def test_effective_errors_that_are_not_counted_have_no_series(fabric, counted):
    fabric.plant.firmware[fabric.topology["host1"]].counts_effective = counted
    fabric.plant["host1"].ber["effective"] = 1e-10
    fabric.plant["host1"].module.temperature = 90
    read(fabric, status=1)
    assert ratios(fabric.run("metrics").stdout) == pytest.approx(
        {"raw": 1e-9, "symbol": 0} | ({"effective": 1e-10} if counted else {}), rel=0.01, abs=0)


def test_a_snapshot_has_the_readings_of_every_cable(fabric, tmp_path):
    fabric.plant["host1"].module.temperature = 90
    fabric.plant["host2"].ber["raw"] = 7e-8
    read(fabric, status=1)
    fabric.run("snapshot", "-o", file := str(tmp_path / "snapshot.json"))
    page = fabric.run("report", "--html", "--from", file).stdout
    assert set(re.findall(r"MT2400FT\d+", page)) == {f"MT2400FT{i:05}" for i in range(16)}
    assert '"raw_ber":"7e-8"' in page
    assert fabric.run("metrics", "--from", file).stdout == fabric.run("metrics").stdout
    assert "temperature 90.0 C" in fabric.run("check", "host1", "--from", file, status=1).stdout


def test_each_finding_is_one_alert(fabric, tmp_path):
    fabric.plant["host2"].module.temperature = 90
    fabric.plant["host3"].module.rx[0] = -15
    read(fabric, status=1, symbol_errors=50)
    assert_after(tmp_path, [checked(fabric.run("metrics", "--detail", "links").stdout)] * 7,
                 'count by (alertname, name) (ALERTS{alertstate="firing"})',
                 {f'{{alertname="InfinibandCable{alert}",name="host{host} mlx5_0"}}': 1
                  for host, alert in enumerate(["BitErrors", "Heat", "Light"], 1)})


def test_only_cables_writes_and_that_leaves_no_stale_history():
    fabric = Cabled(fat_tree(speed="NDR"))
    fabric.plant["host1"].module.temperature = 90
    fabric.cable("host1", status=1)
    assert not fabric.db.exists()
    result = fabric.run("cables", "--db", str(fabric.directory / "no/such.db"), status=1)
    assert "the readings are not kept" in result.stderr and "host1" in result.stdout
    fabric.run("cables", status=1)
    fabric.wait(DAY)
    assert list(fabric.findings(1)) == ["cable_heat"]


def test_a_closed_pipe_loses_no_reading():
    fabric = Cabled(fat_tree(speed="NDR"))
    reader, writer = os.pipe()
    os.close(reader)
    with fabric.answering():
        subprocess.run([build("replay").with_name("replay"), "cables", "--json"], stdout=writer,
                       env=ENVIRONMENT | fabric.write(), timeout=120)
    os.close(writer)
    assert fabric.sql("SELECT count(*) FROM cable WHERE serial != ''") == [(16,)]


def test_a_cable_in_a_history_of_version_1():
    """It was read hourly, with a raw BER of 1e-9, for the first two hours."""
    fabric = Cabled(fat_tree(speed="NDR"))
    fabric.db.parent.mkdir()
    with contextlib.closing(sqlite3.connect(fabric.db)) as db:
        db.executescript((CASES / "history-v1.sql").read_text() + "DELETE FROM fabric")
    fabric.wait(2 * HOUR + 30_000)
    fabric.plant["spine0:1"].ber["raw"] = 4e-6
    fabric.wait(HOUR)
    [finding] = fabric.cable("spine0:1")["node"]["findings"]
    assert finding["text"] == "raw BER rose to 4e-6, from 1e-9 at 2026-05-29 01:00:31"
