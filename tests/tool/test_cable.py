# SPDX-License-Identifier: GPL-2.0
"""What `cable`, `cables` and `firmware` make of one reading."""

import csv
import io
import math
import re

import pytest
from bench import REAL_FABRICS, fat_tree
from bench.plant import Module
from cabled import Cabled
from recorded import MINUTE
from replay import ENUM

REAL = REAL_FABRICS.parent / "reference/real"


@pytest.fixture
def fabric():
    topology = fat_tree(speed="NDR", radix=8)
    for switch in topology.of_kind("switch"):
        switch.device_id = 0xd2f2
    return Cabled(topology)


def real(name):
    if not REAL.is_dir():
        pytest.skip(f"there are no real bytes in {REAL}")
    return (REAL / name).read_text()


def rows(fabric, *arguments, status=0):
    text = fabric.run("cables", "--csv", *arguments, status=status).stdout
    return list(csv.DictReader(io.StringIO(text), strict=True))


def test_a_ticket_has_both_ends(fabric):
    near = fabric.plant["leaf0:2"]
    near.module.serial, fabric.plant["host1"].module.serial = b"MT2401FT0A", b"MT2401FT0B"
    near.clear()
    near.ber, near.last_down = {"raw": 2e-7, "effective": 3e-12}, ("Local_phy", 2, 21)
    fabric.wait(60 * MINUTE)
    fabric.gain("host1", SYMBOL_ERROR=7)
    fabric.flap("host1")
    text = re.sub(" +", " ", fabric.run("cable", "leaf0:1/2").stdout)
    link, switch, host = re.split(r"^\S.*\n", text, flags=re.M)[1:]
    assert text.startswith("leaf0:2 (panel 1/2) <-> host1 mlx5_0:1\n")
    assert " FEC RS(544,514) + PLR\n outages 1\n" in link
    assert switch == """\
 cable NVIDIA MMS4X00-NS, revision A3
 serial MT2401FT0A
 type optical transceiver, OSFP, 1311 nm
 temperature 52.0 C (limits -10.0 to 80.0)
 Rx power 1.5 1.2 1.4 0.9 dBm (limits -9.9 to 7.0)
 Tx power 2.2 1.8 1.7 1.9 dBm (limits -6.9 to 7.0)
 BER raw 2e-7, effective 3e-12, symbol <7e-16, in the 1 h 0 min since the counters were cleared
 errors none
 last down high BER (code 2); at the far end, the peer began retraining (code 21); this end's \
receiver
"""
    assert " serial MT2401FT0B\n" in host and " errors symbol_error 7\n" in host


def test_the_raw_ber_is_what_real_firmware_made_of_the_same_counts(fabric):
    said = dict(line.split(": ") for line in real("mlxlink-cx7-osfp-excerpt.txt").splitlines())
    cage = fabric.plant["host1"]
    cage.clear()
    fabric.plant.run(60 * float(said["Time Since Last Clear [Min]"]))
    cage.errors["raw"] = sum(map(int, said["Raw Physical Errors Per Lane"].split(",")))
    assert f"raw {said['Raw Physical BER'].lower()}," in fabric.run("cable", "host1").stdout


def test_a_port_that_is_down_names_its_cable_and_the_cause(fabric):
    fabric.kill("host1")
    fabric.plant["leaf0:2"].module.rx = [-60] * 4
    fabric.plant["leaf0:2"].status = 57, b"Signal not detected"
    fabric.plant["leaf0:2"].last_down = "Remote_phy", 0, 23
    cable = fabric.cable("host1")
    assert cable["node"]["unread"] == "out of reach" and cable["state"] == "DOWN"
    end = cable["peer"]
    assert end["module"]["serial"] == fabric.plant["leaf0:2"].module.serial.decode()
    assert end["status"] == "no signal (code 57: Signal not detected)"
    assert end["last_down"] == "at the far end, cable unplugged (code 23); the far end's receiver"
    assert (end["rx_power_dbm"]["values"], end["findings"], end["ber"]) == ([-40] * 4, [], None)


def test_a_ticket_tells_of_counters_that_are_old(fabric):
    fabric.port("host1")["COUNTERS_AGE_MS"] = 600 * MINUTE
    assert re.search(r"errors +none; read 10 h", fabric.run("cable", "host1").stdout)


def test_an_empty_cage_is_listed_only_by_name_and_a_spare_cable_last(fabric):
    fabric.plant["leaf0:7"].module = Module(b"SPARE")
    assert "nothing plugged in" in fabric.run("cable", "leaf0:8").stdout
    listed = rows(fabric)
    assert len(listed) == len(fabric.topology.links()) + 1
    assert (listed[-1]["From serial"], listed[-1]["To device"]) == ("SPARE", "")


@pytest.mark.parametrize("module, kind, length", [
    (dict(cable_type="Passive_copper_cable", technology=0x0a, length=15), "passive copper", 1.5),
    (dict(cable_type="Active_cable", technology=0x0d, length=0x43), "active copper", 3),
    (dict(cable_type="Active_cable", identifier="QSFP28", technology=0x0f, length=100),
     "active optical cable", 100),
    (dict(length=0x8a), "optical transceiver", None)])
def test_types_and_lengths(fabric, module, kind, length):
    fabric.plant["host1"].module = Module(b"1", **module)
    end = fabric.cable("host1")["node"]
    assert (end["module"]["type"], end["module"]["length_m"]) == (kind, length)
    assert bool(end["rx_power_dbm"]) == ("optical" in kind)
    assert bool(end["temperature_c"]) == (kind != "passive copper")


def test_firmware_that_ignores_the_unit_or_counts_less(fabric):
    firmware = fabric.plant.firmware[fabric.topology["host1"]]
    firmware.takes_unit = firmware.counts_effective = False
    fabric.plant["host1"].module.rx = [-3, 0, 2, 6]
    fabric.plant["host1"].clear()
    fabric.plant["host1"].ber["effective"] = 4e-13
    fabric.wait(60 * MINUTE)
    end = fabric.cable("host1")["node"]
    assert end["rx_power_dbm"] == {"values": [-3, 0, 2, 6], "low": -10, "high": 7}
    assert end["ber"]["effective"] == 4e-13


@pytest.mark.parametrize("change, finding", [
    (dict(temperature=81), "temperature 81.0 C, above its limit of 80.0"),
    (dict(rx=[1, -12, -11, 1]), "Rx power -12.0 dBm on lane 2, below its limit of -9.9"),
    (dict(tx=[1, 1, 1, 7.5]), "Tx power 7.5 dBm on lane 4, above its limit of 7.0"),
    (dict(temperature=80, rx=[-9.9, 7, 0, 0]), None),
    # Not measured; a link that has just gone dark; lanes of another port; no limits.
    (dict(tx=[-99] * 4, temperature=0, temperature_limits=(5, 70)), None),
    (dict(rx=[-28] * 4), None),
    (dict(rx=[1] * 4 + [-99] * 4), None),
    (dict(temperature=90, temperature_limits=(0, 0), rx=[-20] * 4, rx_limits=(-99, -99)), None)])
def test_light_and_heat_are_held_against_the_modules_limits(fabric, change, finding):
    vars(fabric.plant["host1"].module).update(change)
    end = fabric.cable("host1", status=bool(finding))["node"]
    assert [found["text"] for found in end["findings"]] == [finding] * bool(finding)


@pytest.mark.parametrize("width, widest, rx, lanes, dead", [
    ("2X", "4X", [1, 1, 1, -30], 4, 4), ("1X", "4X", [1, 1, -30, 1], 4, 3),
    # A split port, with its neighbour's lanes; an NDR200 adapter, which may enable 4X.
    ("2X", "2X", [1, 1, 1, -30], 2, None), ("1X", "2X", [1, -30, -99, 1], 2, 2),
    ("2X", "4X", [1, 1, -99, -99], 2, None), ("1X", "4X", [1, -30, -99, -99], 2, 2)])
def test_a_narrow_link_has_the_light_of_its_own_lanes(fabric, width, widest, rx, lanes, dead):
    fabric.set_width("host1", width)
    for port, last in ("host1", "4X"), ("leaf0:2", widest):
        widths = sum(1 << code for code in range(ENUM["WIDTH_1X"], ENUM[f"WIDTH_{last}"] + 1))
        fabric.port(port).update(WIDTH_SUPPORTED=widths, WIDTH_ENABLED=widths)
    fabric.plant["host1"].module.rx = rx
    end = fabric.cable("host1", status=bool(dead))["node"]
    assert len(end["rx_power_dbm"]["values"]) == lanes
    assert [found["text"] for found in end["findings"]] == [
        f"Rx power -30.0 dBm on lane {dead}, below its limit of -9.9"] * bool(dead)


def test_a_degraded_link_comes_after_those_that_are_down(fabric):
    fabric.plant["host0"].ber["symbol"] = 1e-13
    fabric.wait(60 * MINUTE)
    fabric.set_width("host2", "1X")
    fabric.pull("host3")
    assert [row["To device"].split()[0] for row in rows(fabric)][:3] == ["host3", "host2", "host0"]


def test_without_registers_the_fec_mode_is_the_modules(fabric):
    fabric.link("host1", FEC_MODE=b"rs")
    for name, fec in ("host1", "RS(544,514) + PLR"), ("leaf0", "rs"):
        fabric.plant.firmware[fabric.topology[name]].registers = False
        assert fabric.cable("host1")["fec"] == fec


def old_device(fabric, name, eeprom):
    firmware = fabric.plant.firmware[fabric.topology.port(name).node]
    firmware.registers, firmware.cable_info = False, True
    fabric.plant[name].module.eeprom = bytes(eeprom)


@pytest.mark.parametrize("name, part, serial, length", [
    ("cmis-mcp1660-dac", "MCP1660-W00AE30", "MT2019VS04795", 0.5),
    ("sff8636-mcp1650-dac", "MCP1650-V001E30", "MT2010VS08329", 1),
    ("sff8436-fdr-dac", "670759-B23", "6C2212076X", 2)])
def test_real_copper_cables_on_an_older_switch(fabric, name, part, serial, length):
    old_device(fabric, "leaf0:2", bytes.fromhex(real(f"{name}.hex")))
    end = fabric.cable("leaf0:2")["node"]
    module = end["module"]
    assert (module["vendor"], module["part"], module["serial"], module["length_m"]) == (
        "Mellanox", part, serial, length)
    assert (module["type"], end["temperature_c"], end["ber"]) == ("passive copper", None, None)
    assert re.search(r"BER +not offered", fabric.run("cable", "leaf0:2").stdout)


def test_a_real_optical_module_on_an_older_switch(fabric):
    """The expected values are ethtool's."""
    eeprom = bytearray.fromhex(real("sff8636-mma1b00-optical.hex"))
    eeprom[50:58] = (10000).to_bytes(2, "big") * 4
    old_device(fabric, "leaf0:2", eeprom)
    end = fabric.cable("leaf0:2")["node"]
    assert (end["module"]["part"], end["module"]["serial"]) == ("MMA1B00-SS1", "MT1834FT03846")
    assert end["temperature_c"] == {"values": [39.47], "low": -10, "high": 80}
    assert end["tx_power_dbm"]["values"] == [0] * 4 and end["rx_power_dbm"] is None
    assert [end["tx_power_dbm"][side] for side in ("low", "high")] == pytest.approx(
        [10 * math.log10(0.0724), 10 * math.log10(3.4673)], abs=0.01)

    eeprom[2] |= 4
    old_device(fabric, "leaf0:2", eeprom[:256])
    assert fabric.cable("leaf0:2")["node"]["temperature_c"]["high"] is None
    eeprom[200] ^= 1
    old_device(fabric, "leaf0:2", eeprom)
    assert fabric.cable("leaf0:2", status=2)["node"]["unread"] == "its answer makes no sense"
    fabric.plant["leaf0:2"].module = None
    assert fabric.cable("leaf0:2")["node"]["module"]["type"] == "nothing plugged in"


def test_the_worst_comes_first(fabric):
    fabric.plant["host3"].module.temperature = 85
    fabric.plant["leaf0:1"].ber["symbol"] = 1e-13
    fabric.plant["host2"].ber["effective"] = 1e-11
    fabric.plant["spine1:2"].ber["raw"] = 1e-5
    fabric.wait(60 * MINUTE)
    fabric.pull("host1")
    order = ["host3", "host1", "host0", "host2", "leaf1"]
    assert [row["To device"].split()[0] for row in rows(fabric, status=1)][:5] == order
    table = fabric.run("cables", status=1).stdout.splitlines()
    assert all(name in line for name, line in zip(order, table[1:]))
    assert "host3 mlx5_0: temperature 85.0 C, above" in table[1] and " 5e-6 " in table[5]
    assert len(rows(fabric, "host[0-1]", "leaf0:1")) == 2


def test_a_devices_text_stays_text(fabric):
    fabric.plant["host1"].module = Module(b"=1+1", vendor=b"\x1b[2J\xff\n,@A", part=b'-"x";+y\0z')
    fabric.plant["host1"].status = 9999, b"\x1b]0;" + b"x" * 232
    fabric.nodes["host1"]["DESC"] = b"@SUM(1)"
    fabric.link("host1", DEGRADED=1)
    for command in ("cable", "leaf0:2"), ("cables",), ("cables", "--json"):
        text = fabric.run(*command).stdout
        assert "=1+1" in text and text.replace("\n", "").isprintable()
    [row] = rows(fabric, "leaf0:2")
    assert None not in row and (row["To serial"], row["From panel"]) == ("'=1+1", "'1/2")
    assert not [cell for cell in row.values() if re.search(r"(^|[,;] *)[=+@-]", cell)]


def test_firmware_by_psid(fabric):
    for name, node in fabric.nodes.items():
        node["BOARD_ID"], node["FW_VER"] = ((b"MT_0000000838", b"28.39.1002") if "host" in name
                                            else (b"MT_0000000579", b"31.2012.1024"))
    fabric.nodes["host2"]["FW_VER"] = b"28.40.1000"
    fabric.nodes["host3"].update(BOARD_ID=b"LNV\x1b1", FW_VER=b"28.9.1")
    fabric.nodes["spine1"].update(BOARD_ID=None, FW_VER=None, VENDOR_ID=0x1175)
    fabric.plant.firmware[fabric.topology["leaf1"]].lacks = "MTMP",
    assert re.sub(" +", " ", fabric.run("firmware").stdout) == """\
PSID TYPE VERSION NODES NOTE
LNV 1 ca 28.9.1 1
MT_0000000579 switch 31.2012.1024 3
MT_0000000838 ca 28.39.1002 2
MT_0000000838 ca 28.40.1000 1 most have 28.39.1002: host2 mlx5_0
not offered not offered 1

NAME PSID VERSION UPTIME TEMPERATURE
leaf0 MT_0000000579 31.2012.1024 67 d 4 h 47 C
leaf1 MT_0000000579 31.2012.1024 67 d 4 h not offered
spine0 MT_0000000579 31.2012.1024 67 d 4 h 47 C
spine1 not offered not offered not offered not offered
"""
    fabric.reachable = False
    answer = fabric.ask("firmware", status=2)
    assert [[node["name"] for node in group["nodes"]] for group in answer["versions"]
            if group["usual"]] == [["host2 mlx5_0"]]
    assert answer["switches"][0]["uptime_s"] is None and "umad" in answer["error"]
    assert fabric.ask("firmware", "host*")["complete"]


def test_firmware_of_some_nodes_is_held_against_all(fabric):
    def versions(*names):
        return [(group["fw_ver"], group["usual"], group["count"], group.get("reachable"))
                for group in fabric.ask("firmware", *names)["versions"]]

    for i in range(4):
        fabric.nodes[f"host{i}"].update(BOARD_ID=b"MT_1", FW_VER=b"28.40" if i == 1 else b"28.39")
    assert versions("host1") == [("28.40", "28.39", 1, True)]
    assert versions("host[1-2]") == [("28.39", None, 1, True), ("28.40", "28.39", 1, True)]
    fabric.kill("host1")
    assert versions("host1") == [("28.40", "28.39", 1, False)]
    assert "lost; most have 28.39: host1 mlx5_0" in fabric.run("firmware", "host1").stdout
    assert versions("host[0-3]") == [("28.39", None, 3, True), ("28.40", "28.39", 1, False)]
    assert "28.40" not in fabric.run("firmware").stdout
