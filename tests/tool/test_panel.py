# SPDX-License-Identifier: GPL-2.0
"""Front-panel labels, in and out. The expected ones follow mlxlink's arithmetic."""

import pytest
from bench import Topology, wire
from cabled import Cabled
from integration.prom import Metrics
from replay import ENUM


@pytest.fixture
def fabric():
    topology = Topology()
    switch = topology.switch("leaf", 65, device_id=0xd2f2, description="MF0;leaf:MQM9700/U1")
    for number in 19, 20:
        topology.link(switch[number], topology.ca(f"host{number}"))
    return Cabled(topology)


@pytest.mark.parametrize("name, ports", [
    ("leaf:10/1", [19]), ("leaf:1/10/2", [20]), ("leaf:IB1/10/2", [20]), ("leaf:10", [10]),
    ("MF0;leaf:MQM9700/U1:10/2", [20]), ("leaf:10/[1-2]", [19, 20])])
def test_a_label_names_a_port(fabric, name, ports):
    assert [port["port"] for port in fabric.ask("port", name)["ports"]] == ports


@pytest.mark.parametrize("name", ["leaf:33/1", "leaf:10/3", "host19:1/1"])
def test_a_label_that_is_not_on_the_panel_is_refused(fabric, name):
    assert f"has no port {name.split(':')[1]} here" in fabric.run("port", name, status=1).stderr


def test_a_port_is_printed_with_its_label(fabric):
    fabric.set_width("host19", "1X")
    fabric.gain("leaf:19", SYMBOL_ERROR=1)
    for command in "links", "errors":
        assert " 19 (10/1) " in fabric.run(command).stdout
    for *command, status in ("check", 1), ("events", 0), ("port", "host19", 0):
        assert "U1:19 (panel 10/1)" in fabric.run(*command, status=status).stdout
    [link] = fabric.ask("links", "leaf:19")["links"]
    assert [(end["port"], end["panel"], end["place"]) for end in (link["node"], link["peer"])] == [
        (19, "10/1", None), (1, None, None)]
    metrics = Metrics(fabric.run("metrics").stdout)
    assert metrics.labels("finding", kind="link_degraded", port=19)["panel"] == "10/1"
    assert metrics.labels("port_info", host="host20", port=1)["uplink_panel"] == "10/2"


def test_a_mute_and_a_ports_setting_are_told_with_the_label(fabric):
    fabric.link("host19", WIDTH="WIDTH_1X")
    fabric.port("leaf:19")["WIDTH_ENABLED"] = 1 << ENUM["WIDTH_1X"]
    assert " leaf:19 (panel 10/1) does not enable" in fabric.run("links").stdout
    fabric.record()
    assert "U1:19 (panel 10/1) until" in fabric.run("mute", "leaf:10/1", "--for", "1h").stdout
    assert " 19 (10/1) " in fabric.run("mute").stdout
    assert [mute["panel"] for mute in fabric.ask("mute")["mutes"]] == ["10/1"]


def test_an_event_has_the_label(fabric):
    fabric.flap("host20")
    event = fabric.ask("events")["events"][-1]
    assert (event["node"]["panel"], event["peer"]["panel"]) == ("10/2", None)


@pytest.mark.parametrize("node, peer, printed", [
    ("leaf", "host19", "IB_PANEL=10/1\n"), ("leaf", None, "IB_PANEL=10/1\n"),
    ("leaf", "leaf", "IB_PANEL=10/1\nIB_PEER_PANEL=1/1\n"), ("host19", None, "")])
def test_udev_is_told_the_labels_of_a_uevent(fabric, node, peer, printed):
    fabric.env |= {"IB_NODE_GUID": f"{fabric.topology[node].guid:#018x}", "IB_PORT": "19"}
    if peer:
        fabric.env |= {"IB_PEER_GUID": f"{fabric.topology[peer].guid:#018x}", "IB_PEER_PORT": "1"}
    assert fabric.run("events", "--panels").stdout == printed


def test_labels_need_a_uevent(fabric):
    assert "is for udev rules" in fabric.run("events", "--panels", status=1).stderr
    fabric.env["IB_PORT"] = "256"
    assert "IB_PORT=256 is not" in fabric.run("events", "--panels", status=1).stderr


def test_a_table_and_the_end_of_a_route_have_the_label(fabric):
    """The switch sends every LID to port 7, which is down."""
    def answer(request):
        if request.attribute != wire.NODE_INFO:
            request.reply = wire.empty_reply(request.mad)
        if request.attribute == wire.SWITCH_INFO:
            request.reply[wire.DATA + 1] = request.reply[wire.DATA + 7] = 63
        if request.attribute == 0x19:
            request.reply[wire.DATA:wire.DATA + 64] = [7] * 64

    fabric.hook = answer
    assert {entry["panel"] for entry in fabric.ask("tables", "leaf")["unicast"]} == {"4/1"}
    stop = fabric.ask("route", "host19", "host20", status=1)["routes"][0]["stop"]
    assert (stop["port"], stop["panel"]) == (7, "4/1")


def test_no_cell_of_a_table_has_a_switchs_whole_description(fabric):
    fabric.plant["leaf:19"].module.temperature = 90
    assert " leaf: temperature" in fabric.run("cables", status=1).stdout
    fabric.record()
    fabric.flap("host19")
    fabric.record()
    assert " leaf:19 (panel 10/1) <-> host19" in fabric.run("report", "--since", "1h").stdout
    fabric.kill("host19", "host20", "leaf")
    for command in ["links"], ["report", "--since", "1h"]:
        assert "MF0" not in fabric.run(*command).stdout


def test_a_multicast_tree_has_the_labels(fabric):
    """The switch has one group, of ports 19 and 20."""
    def answer(request):
        if request.attribute != wire.NODE_INFO:
            request.reply = wire.empty_reply(request.mad)
        if request.attribute == wire.SWITCH_INFO:
            request.reply[wire.DATA + 5] = 1
        if (request.attribute, request.modifier) == (0x1b, 1 << 28):
            request.reply[wire.DATA + 1] = 0x18

    fabric.hook = answer
    assert "- [19 (panel 10/1)] host19" in fabric.run("mcast", "0xc000").stdout
    assert 'label="20 (panel 10/2)"' in fabric.run("mcast", "0xc000", "--dot").stdout
    [root] = fabric.ask("mcast", "0xc000")["roots"]
    assert [(child["parent_panel"], child["panel"]) for child in root["children"]] == [
        ("10/1", None), ("10/2", None)]


def test_events_have_the_label_of_a_switch_that_only_the_history_knows(fabric):
    spine = fabric.topology.switch("spine", 65, device_id=0xd2f2)
    fabric.topology.link(spine[3], fabric.topology["leaf"][1])
    fabric = Cabled(fabric.topology)
    fabric.record()
    fabric.kill("spine")
    fabric.record()
    fabric.reload()
    assert " spine:3 (panel 2/1) " in fabric.run("events").stdout
