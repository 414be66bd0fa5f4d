# SPDX-License-Identifier: GPL-2.0
"""Firmware, FEC, the tick and the details of errors read as infiniband-diags reads them."""

import json
import re

import pytest

from bench import star, wait_for, wire
from bench.util import PATIENT_TOOL

pytestmark = pytest.mark.kernels("6.12")

# sysfs name: perfquery's
FRAMING = {"sync_header_errors": "SyncHeaderErrorCounter", "unknown_blocks": "UnknownBlockCounter"}
RS = {"fec_corrected_blocks": "PortFECCorrectableBlockCtr",
      "fec_uncorrectable_blocks": "PortFECUncorrectableBlockCtr",
      "fec_corrected_symbols": "PortFECCorrectedSymbolCtr"}
BY_LANE = {"detected_errors": "ErrorDetectionCounterLane",
           "fec_corrected_blocks": "FECCorrectableBlockCtrLane",
           "fec_uncorrectable_blocks": "FECUncorrectableBlockCtrLane"}
DETAILS = {"port_local_physical_errors": "PortLocalPhysicalErrors",
           "port_malformed_packet_errors": "PortMalformedPktErrors",
           "port_buffer_overrun_errors": "PortBufferOverrunErrors",
           "port_dlid_mapping_errors": "PortDLIDMappingErrors",
           "port_vl_mapping_errors": "PortVLMappingErrors",
           "port_looping_errors": "PortLoopingErrors",
           "port_inactive_discards": "PortInactiveDiscards",
           "port_neighbor_mtu_discards": "PortNeighborMTUDiscards",
           "port_sw_lifetime_discards": "PortSwLifetimeLimitDiscards",
           "port_hoq_lifetime_discards": "PortSwHOQLifetimeLimitDiscards"}
NEW = {*FRAMING, *RS, *BY_LANE, *DETAILS}


def fabric():
    topology = star(4, ports=4)
    switch = topology["switch0"]
    switch.device_id, switch.fw_ver, switch.board_id = 0xd2f0, "27.2010.4102", b"MT_0000000063"
    switch.tick, switch.options = 31, 0xffc0
    old = topology["host1"]
    old.device_id, old.fw_ver, old.board_id = 0x634, "2.9.200", b"030_2617_00X_SX1"
    topology["host2"].vendor_id, topology["host2"].fw_ver = 0x1175, "1.2.3"
    for number, mode in enumerate((2, 1, 0), 1):
        port = switch[number]
        port.fec_mode = mode
        port.counters = {name: 1000 * number + i for i, name in enumerate([*FRAMING, *RS])}
        port.lanes = {name: [10**i * number + lane for lane in range(4)]
                      for i, name in enumerate([*BY_LANE, "fec_corrected_symbols"], 1)}
    switch[1].counters |= {name: 100 + i for i, name in enumerate(DETAILS)}
    switch[1].counters |= {"port_rcv_errors": 5, "port_xmit_discards": 6}
    return topology


def tool(bench, *words):
    text = bench.guest.run([words[0], *PATIENT_TOOL, *words[1:]]).stdout
    return dict(re.findall(r"^(\w+):[. ]*(.*)$", text, re.M))


def numbers(text):
    return [int(word) for word in re.findall(r"\d+", text)]


def shown(bench, port):
    return {name: value for name, value in bench.counters(port).items() if name in NEW}


def lanes(read, prefix, count=12):
    return [read[f"{prefix}{lane}"] for lane in range(count)]


def test_the_values_are_those_of_the_reference_tools(bench):
    subnet = bench.start(fabric())
    seen = bench.mads.record()
    bench.load_idle()
    wait_for(lambda: bench.node("host1")["fw_ver"] and bench.node("switch0")["fw_ver"])
    assert {x.node.name for x in seen if x.mgmt_class == wire.NVIDIA} == {"switch0", "host1"}
    assert {x.node.name for x in seen if x.attribute == wire.PORT_INFO_EXT} == {"switch0"}
    assert bench.mads.device_sets() == []

    for name in "switch0", "host1":
        theirs, ours = tool(bench, "vendstat", "-N", subnet.lid(name)), bench.node(name)
        assert numbers(ours["fw_ver"]) == numbers(theirs["fw_version"])
        assert f"'{ours['board_id']}'" == theirs["fw_psid"]
    assert bench.node("host2")["fw_ver"] == bench.node("host2")["board_id"] == ""

    files = [bench.port(f"switch0:{number}") for number in (1, 2, 3, 4)]
    assert [port["fec_mode"] for port in files] == ["rs", "firecode", "none", "unknown"]
    assert [int(tool(bench, "smpquery", "pie", subnet.lid("switch0"), number)["FECModeActive"], 0)
            for number in (1, 2, 3)] == [2, 1, 0]

    rs, fire, off = (bench.perfquery(f"switch0:{number}", "-T") for number in (1, 2, 3))
    rs |= bench.perfquery("switch0:1", "-E") | bench.perfquery("switch0:1", "-D")
    assert shown(bench, "switch0:1") == {k: rs[v] for k, v in (FRAMING | RS | DETAILS).items()}
    assert shown(bench, "switch0:2") == {k: fire[v] for k, v in FRAMING.items()} | {
        k: sum(lanes(fire, v)) for k, v in BY_LANE.items()}
    assert shown(bench, "switch0:3") == {k: off[v] for k, v in FRAMING.items()} | {
        "detected_errors": sum(lanes(off, BY_LANE["detected_errors"]))}
    assert shown(bench, "switch0:4") == {}
    by_lane = [lanes(rs, "FECCorrectableSymbolCtrLane", 4),
               lanes(fire, BY_LANE["fec_corrected_blocks"], 4),
               lanes(off, BY_LANE["detected_errors"], 4), []]
    assert [numbers(port["lane_errors"]) for port in files] == by_lane
    tick = bench.perfquery("switch0:1", "-c")["Tick"] + 1
    assert int(files[0]["xmit_wait_tick"]) == tick == 32

    port = json.loads(bench.ibfabric("port", "switch0:1", "--json").stdout)["ports"][0]
    assert (port["fec_mode"], port["xmit_wait_tick"], port["lane_errors"]) == (
        "rs", tick, by_lane[0])
    assert shown(bench, "switch0:1").items() <= port["counters"].items()
    node = json.loads(bench.ibfabric("nodes", "switch0", "--json").stdout)["nodes"][0]
    assert (node["fw_ver"], node["board_id"]) == ("27.2010.4102", "MT_0000000063")


def test_a_device_that_is_silent_or_refuses_fails_nothing_and_is_left_alone(bench):
    subnet = bench.start(fabric())
    bench.load_idle(refresh_interval_s=1, timeout_ms=50)
    wait_for(lambda: shown(bench, "switch0:3"))
    silent = bench.mads.drop(mgmt_class=wire.NVIDIA, node="host1")
    refusing = bench.mads.refuse(wire.UNSUPPORTED, attribute=wire.SPEEDS_COUNTERS)
    subnet.set_counters("switch0:1", port_xmit_discards=7, port_inactive_discards=0)
    bench.set_parameter("counter_interval_ms", 500)
    # By name alone: a file that is going may be listed, and then not be read.
    wait_for(lambda: silent.hits and not NEW & bench.port("switch0:3")["counters"].keys())
    bench.wait_passes(3, counters=True)

    assert silent.hits <= 4 and refusing.hits == 1
    assert set(shown(bench, "switch0:1")) == set(DETAILS) - {"port_inactive_discards"}
    assert [bench.read(name) for name in ("status", "counter_failures")] == ["ok", "0"]
    assert bench.node("host1")["fw_ver"] == "2.9.0200" and bench.events() == []
