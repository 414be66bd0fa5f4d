# SPDX-License-Identifier: GPL-2.0
"""What is sent to the devices, and what becomes of replies that are late, short or nonsense."""

import os
import pty
import random
import re
import struct
import subprocess
import time
from collections import Counter

import pytest
from bench import fat_tree, star, wire
from bench.adb import layouts
from bench.registers import (ACCESS_REGISTER, CABLE_INFO, GENERAL_INFO, LAYOUTS, REGISTER,
                             SMP_GENERAL_INFO, VENDOR_CLASS)
from cabled import Cabled
from sanitized import ENVIRONMENT, build

KEY = 0x1badc0de5ec12e70

# The whole list: a register, and all of its fields that are not 0 but for the port's number.
ALLOWED = [
    ("PDDR", {"page_select": "Operational_info_page"}),
    ("PDDR", {"page_select": "Troubleshooting_info_page"}),
    ("PDDR", {"page_select": "Module_info_page", "module_info_ext": "uW"}),
    ("PDDR", {"page_select": "link_down_info"}),
    ("PPCNT", {"grp": "Physical_Layer_Statistical_Counters"}),
    ("PLIB", {}),
    ("MTMP", {}),
]
# Page, address and length. The latched flags are bytes 3 to 21.
ALLOWED_EEPROM = [(0, 0, 3), (0, 22, 36), (0, 128, 48), (0, 176, 48), (3, 128, 4), (3, 176, 20)]


def entry_in_list(request):
    """Fails unless every byte of the request is as the list has it."""
    mad, adb = request.mad, layouts("switch")
    kind, data = (mad[1], request.attribute), mad[32:] if mad[1] == VENDOR_CLASS else mad[64:128]
    assert (mad[0], mad[2], mad[3]) == (1, 1, wire.GET)
    if kind == (wire.SMP_DR, CABLE_INFO):
        [part] = [part for part in ALLOWED_EEPROM
                  if data == struct.pack(">BBH2xH56x", 0x50, *part)]
        return part
    if kind != (VENDOR_CLASS, ACCESS_REGISTER):
        assert not any(data) and (*kind, request.modifier) in [
            (wire.SMP_DR, wire.NODE_INFO, 0), (wire.SMP_LID, wire.NODE_INFO, 0),
            (VENDOR_CLASS, GENERAL_INFO, 0), (wire.SMP_DR, SMP_GENERAL_INFO, 4)]
        return kind
    for index, (name, fields) in enumerate(ALLOWED):
        port = {key: field.get(mad[REGISTER:]) for key, field in adb.fields(LAYOUTS[name]).items()
                if key in ("local_port", "pnat")}
        wanted = adb.build(LAYOUTS[name], "", fields | port).ljust(220, b"\0")[:220]
        if request.modifier == adb.ids[name] and data == bytes(4) + wanted:
            return index
    raise AssertionError(f"not in the list: {mad.hex()}")


def optical_eeprom():
    eeprom = bytearray(640)
    eeprom[0] = eeprom[128] = eeprom[191] = 0x11
    return bytes(eeprom)


@pytest.fixture
def fabric():
    return Cabled(fat_tree(speed="NDR"))


def firmware(fabric, name):
    return fabric.plant.firmware[fabric.topology[name]]


def asked(fabric, name):
    return [request for request in fabric.requests if request.entry.node.name == name]


def test_only_the_listed_gets_are_sent_and_one_at_a_time_to_a_node(fabric):
    firmware(fabric, "leaf1").takes_ib_numbers = False
    vars(firmware(fabric, "host2")).update(registers=False, cable_info=True)
    fabric.plant["host2"].module.eeprom = optical_eeprom()
    fabric.nodes["host3"]["VENDOR_ID"] = 0x1175
    fabric.pull("host1")
    for command in ("cables",), ("cable", "leaf0", "host2", "--raw"), ("firmware",):
        fabric.run(*command)
    assert len({entry_in_list(request) for request in fabric.requests}) == (
        len(ALLOWED) + len(ALLOWED_EEPROM) + 4)
    assert (fabric.most_at_a_node, asked(fabric, "host3")) == (1, [])
    assert fabric.most_in_flight > 3


def test_the_list_catches_a_clear_bit(fabric):
    fabric.run("cable", "host1")
    request = next(r for r in fabric.requests if r.modifier == layouts("switch").ids["PPCNT"])
    register = bytearray(request.mad[REGISTER:])
    layouts("switch").fields(LAYOUTS["PPCNT"])["clr"].put(register, 1)
    request.mad = request.mad[:REGISTER] + register
    with pytest.raises(AssertionError, match="not in the list"):
        entry_in_list(request)


def test_a_real_fabric_takes_at_most_five_mads_a_port(real_fabric):
    fabric = Cabled(real_fabric("dgx-ndr.topo"))
    ends = [cable[end] for cable in fabric.ask("cables")["cables"] for end in ("node", "peer")]
    assert len(ends) == 2 * (1114 - 40)  # each switch has a link to its aggregation node
    assert all(end["module"]["serial"] and end["ber"] and end["last_down"] for end in ends)
    print(f"{len(fabric.requests) / len(ends):.2f} MADs a port")
    assert len(fabric.requests) <= 5 * len(ends)
    assert (fabric.most_in_flight, fabric.most_at_a_node) == (8, 1)


def test_a_switch_that_takes_only_its_own_port_numbers(fabric):
    firmware(fabric, "leaf0").takes_ib_numbers = False
    cables = fabric.ask("cable", "leaf0")["cables"]
    assert {cable["node"]["port"]: cable["node"]["module"]["serial"].encode() for cable in cables
            if cable["node"]["ber"]} == {port.number: fabric.plant[port].module.serial
                                         for port in fabric.topology["leaf0"].cabled()}


def test_what_is_not_offered_is_asked_for_once_and_is_no_failure(fabric):
    firmware(fabric, "leaf0").lacks = "PPCNT",
    firmware(fabric, "host1").registers = False
    fabric.run("cables")
    assert Counter(r.modifier for r in asked(fabric, "leaf0"))[layouts("switch").ids["PPCNT"]] == 1
    assert not {r.attribute for r in asked(fabric, "host1")} & {ACCESS_REGISTER, CABLE_INFO}
    text = fabric.run("cable", "host1").stdout
    assert re.findall(r"^  (\w+).* not offered$", text, re.M) == ["cable", "BER", "last", "BER"]


def silence(request):
    request.reply = None


def cut(request):
    del request.reply[100:]


def busy(request):
    wire.set_status(request.reply, wire.BUSY)


def other_page(request):
    request.reply[REGISTER + 3] = request.reply[REGISTER + 7] = 9


def all_ones(request):
    request.reply[REGISTER + 8:] = b"\xff" * 212


@pytest.mark.parametrize("fault, reason", [(silence, "silent"), (cut, "nonsense"),
                                           (busy, "refused"), (other_page, "nonsense"),
                                           (all_ones, "nonsense")])
def test_a_bad_reply_is_not_read_and_not_taken_for_an_answer(fabric, fault, reason):
    fabric.hook = lambda r: (r.entry.node.name, r.attribute) == ("leaf0", ACCESS_REGISTER) and \
        fault(r)
    answer = fabric.ask("cables", status=2)
    assert [(node["name"], node["reason"]) for node in answer["unread"]] == [("leaf0", reason)]
    for end in (cable[side] for cable in answer["cables"] for side in ("node", "peer")):
        assert [bool(end[key]) for key in ("module", "ber")] == [end["name"] != "leaf0"] * 2
    assert fault is not silence or len(asked(fabric, "leaf0")) == 3
    assert "not offered" not in fabric.run("cable", "host1", status=2).stdout


def test_a_late_reply_is_not_taken_for_the_next(fabric):
    expected = fabric.ask("cable", "leaf0")

    def repeat_the_last(request):
        earlier = asked(fabric, request.entry.node.name)[-2:-1]
        request.before = bytes(earlier[0].reply) if earlier else b""

    fabric.requests.clear()
    fabric.hook = repeat_the_last
    assert fabric.ask("cable", "leaf0") == expected


def test_a_lid_that_leads_elsewhere_is_asked_for_no_register(fabric):
    fabric.by_lid[fabric.port("host1")["LID"]] = fabric.topology.port("host2")
    answer = fabric.ask("cable", "host1", status=2)
    assert answer["unread"][0]["reason"] == "moved" and not answer["cables"][0]["node"]["module"]
    assert [request.attribute for request in asked(fabric, "host2")] == [wire.NODE_INFO]


def test_devices_that_demand_a_vendor_key_are_soon_left_alone():
    fabric = Cabled(star(60))
    fabric.hook = lambda request: request.mad[1] == VENDOR_CLASS and silence(request)
    assert len(fabric.ask("cables", status=2)["unread"]) == 61
    assert 16 <= sum(request.mad[1] == VENDOR_CLASS for request in fabric.requests) < 16 + 8


@pytest.mark.parametrize("seed", range(4))
def test_random_replies_are_survived_and_raise_no_alarm(fabric, seed):
    dice = random.Random(seed)

    def scramble(request):
        if request.attribute in (ACCESS_REGISTER, CABLE_INFO):
            start = REGISTER + 8 if request.attribute == ACCESS_REGISTER else wire.DATA
            request.reply[start:] = dice.randbytes(256 - start)

    vars(firmware(fabric, "leaf1")).update(registers=False, cable_info=True)
    fabric.pull("host1")
    fabric.hook = scramble
    fabric.ask("cables", status=2)
    for command in ("cables",), ("cables", "--csv"), ("cable", "leaf*"):
        assert fabric.run(*command, status=2).stdout.replace("\n", "").isprintable()


def test_raw_shows_every_mad_and_no_key(fabric, tmp_path):
    (tmp_path / "key").write_text(f"{KEY:#x}\n")
    text = fabric.run("cable", "host1", "--raw", "--m-key-file", str(tmp_path / "key")).stdout
    shown = [bytes.fromhex(re.sub(r"\w+:", "", block)).ljust(256, b"\0")
             for block in re.findall(r"(?:^  \w0: .*\n)+", text, re.M)]
    on_the_wire = [bytes(mad) for r in fabric.requests for mad in (r.mad, r.reply)]
    assert {(mad[1], mad[24:32]) for mad in on_the_wire} == {
        (wire.SMP_LID, KEY.to_bytes(8, "big")), (VENDOR_CLASS, bytes(8))}
    assert sorted(shown) == sorted(mad[:24] + bytes(8) + mad[32:] for mad in on_the_wire)


def test_without_umad_nothing_passes_for_not_offered(fabric):
    fabric.reachable = False
    result = fabric.run("cables", status=2)
    assert "cannot use the umad device" in result.stderr and not fabric.db.exists()
    assert "not read" in result.stdout and "not offered" not in result.stdout


def test_a_long_run_shows_its_progress_on_a_terminal(fabric):
    fabric.env = {}
    fabric.hook = lambda request: len(fabric.requests) == 20 and time.sleep(1.1)
    master, terminal = pty.openpty()
    with fabric.answering():
        subprocess.run([build("replay").with_name("replay"), "cables"], stderr=terminal, check=True,
                       stdout=subprocess.DEVNULL, env=ENVIRONMENT | fabric.write(), timeout=120)
    os.close(terminal)
    assert re.search(rb"\r\[[# ]{30}\] Reading [\w ]+: \d+ of \d+", os.read(master, 4096))
    os.close(master)
