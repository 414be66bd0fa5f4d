# SPDX-License-Identifier: GPL-2.0
"""Counters read back as they were set, and as perfquery reads them."""

import pytest

from bench import star, wire

# sysfs name: perfquery's name, and the bits that the counter has in PortCounters
ERRORS = {
    "symbol_error": ("SymbolErrorCounter", 16),
    "link_error_recovery": ("LinkErrorRecoveryCounter", 8),
    "link_downed": ("LinkDownedCounter", 8),
    "port_rcv_errors": ("PortRcvErrors", 16),
    "port_rcv_remote_physical_errors": ("PortRcvRemotePhysicalErrors", 16),
    "port_rcv_switch_relay_errors": ("PortRcvSwitchRelayErrors", 16),
    "port_xmit_discards": ("PortXmitDiscards", 16),
    "port_xmit_constraint_errors": ("PortXmitConstraintErrors", 8),
    "port_rcv_constraint_errors": ("PortRcvConstraintErrors", 8),
    "local_link_integrity_errors": ("LocalLinkIntegrityErrors", 4),
    "excessive_buffer_overrun_errors": ("ExcessiveBufferOverrunErrors", 4),
    "VL15_dropped": ("VL15Dropped", 16),
}
TRAFFIC = {
    "port_xmit_data": ("PortXmitData", 32),
    "port_rcv_data": ("PortRcvData", 32),
    "port_xmit_packets": ("PortXmitPkts", 32),
    "port_rcv_packets": ("PortRcvPkts", 32),
}
IETF = {
    "unicast_xmit_packets": ("PortUnicastXmitPkts", 0),
    "unicast_rcv_packets": ("PortUnicastRcvPkts", 0),
    "multicast_xmit_packets": ("PortMulticastXmitPkts", 0),
    "multicast_rcv_packets": ("PortMulticastRcvPkts", 0),
}
WAIT = {"port_xmit_wait": ("PortXmitWait", 32)}
QP1 = {"QP1_dropped": ("QP1Dropped", 16)}
ALL = ERRORS | TRAFFIC | IETF | WAIT | QP1

# The counters that each kind of PMA has in PortCounters only, and those with 64 bits
FLAVOURS = {
    "basic": (ERRORS | TRAFFIC, {}),
    "basic+wait": (ERRORS | TRAFFIC | WAIT | QP1, {}),
    "no-ietf": (ERRORS | WAIT, TRAFFIC),
    "extended": (ERRORS | WAIT, TRAFFIC | IETF),
    "additional": ({}, ALL),
}


def start_flavours(bench):
    topology = star(len(FLAVOURS), ports=len(FLAVOURS))
    ports = {topology[f"host{i}"][1]: flavour for i, flavour in enumerate(FLAVOURS)}
    for port, flavour in ports.items():
        port.node.pma = flavour
    topology["switch0"].pma = "additional"
    bench.start(topology)
    return ports | {topology["switch0"][2]: "additional", topology["switch0"][5]: "additional"}


def test_each_kind_of_pma_reads_back_exactly(bench):
    ports, expected = start_flavours(bench), {}
    for salt, (port, flavour) in enumerate(ports.items()):
        narrow, wide = FLAVOURS[flavour]
        values = {name: (1 << bits) - 2 - index for index, (name, (_, bits)) in
                  enumerate(narrow.items())}
        values |= {name: 0xfedcba9876543210 - (salt << 32) - i for i, name in enumerate(wide)}
        bench.subnet.set_counters(port, **values)
        expected[port] = values
    bench.load_idle()
    for port, values in expected.items():
        assert bench.counters(port) == values, ports[port]
        assert bench.guest.read(f"{bench.port_path(port)}/counters_saturated") == ""
    assert bench.read("counter_failures") == "0"
    assert bench.mads.device_sets() == []

    for port, flavour in list(ports.items())[3 if bench.kernel.debug else 0:-1]:
        for names, options in zip(FLAVOURS[flavour], ([], ["-x"])):
            read = bench.perfquery(port, *options) if names else {}
            for name, (theirs, _) in names.items():
                # Plain perfquery prints VL15Dropped under this name too.
                if options or name != "QP1_dropped":
                    assert read[theirs] == expected[port][name], (flavour, name)


def test_full_counters_are_named_as_saturated(bench):
    ports = start_flavours(bench)
    for port in ports:
        bench.subnet.set_counters(port, **dict.fromkeys(ALL, 1 << 40) | {"port_rcv_data": 1 << 64})
    bench.load_idle()
    for port, flavour in ports.items():
        narrow, wide = FLAVOURS[flavour]
        files = bench.port(port)
        assert set(files["counters_saturated"].split()) == {*narrow, "port_rcv_data"}, flavour
        for name, (_, bits) in narrow.items():
            assert int(files["counters"][name]) == (1 << bits) - 1
        assert int(files["counters"]["port_rcv_data"]) == (1 << (64 if wide else 32)) - 1


def test_counters_set_in_ibsim_read_back(bench):
    topology = star()
    for node in topology:
        node.pma = "ibsim"
    sim = bench.start(topology).sim
    for port, errors in (topology["host1"][1], 4321), (topology["switch0"][2], 1234):
        sim.command(f"PerformanceSet {sim.quote(port)} PortCounters.SymbolErrorCounter={errors}")
        sim.command(f"PerformanceSet {sim.quote(port)} "
                    f"PortCountersExtended.PortUnicastRcvPkts={errors << 16}")
    bench.load_idle()
    for port, errors in ("host1", 4321), ("switch0:2", 1234):
        counters = bench.counters(port)
        assert counters["symbol_error"] == errors == bench.perfquery(port)["SymbolErrorCounter"]
        assert counters["unicast_rcv_packets"] == errors << 16


def test_rounds_follow_the_counters_up_and_down(bench):
    subnet = bench.start(star())
    bench.load(sweep_interval_ms=0, counter_interval_ms=100)
    for value in 500, 7:
        subnet.set_counters("switch0:2", port_rcv_errors=value)
        bench.wait_passes(counters=True)
        assert bench.counters("switch0:2")["port_rcv_errors"] == value
    assert bench.counters("host1")["port_rcv_errors"] == 0


@pytest.mark.kernels("6.12")
@pytest.mark.parametrize("enhanced", [False, True])
def test_only_an_enhanced_port_0_has_counters(bench, enhanced):
    topology = star()
    topology["switch0"].enhanced_port0 = enhanced
    bench.start(topology).set_counters("switch0:0", VL15_dropped=9)
    bench.load_idle()
    assert bench.port("switch0:0").get("counters", {}).get("VL15_dropped") == (
        "9" if enhanced else None)


@pytest.mark.kernels("6.1", "6.12")
def test_reading_files_sends_no_mad(bench):
    bench.start(star())
    bench.load_idle()
    assert bench.snapshot().counters("host1")
    assert set(bench.guest.tree("/sys/kernel/debug/ib_fabric/fabric0")) >= {
        "ports", "mads", "failures", "local_ports"}
    assert bench.mads.count() == 0
    bench.rescan()
    assert bench.mads.count(wire.SMP) and bench.mads.count(wire.PMA)
