# SPDX-License-Identifier: GPL-2.0
"""Hearing of changes from the SA. No timer runs here, so every event is owed to a Report."""

import random
import time

import pytest

from bench import fat_tree, star, wait_for, wire
from bench.host import UNTIMED, assert_told, report, status, told, wait_roles, wait_traps

# The debug kernel takes five times as long, so most cases run there only with -m slow.
pytestmark = pytest.mark.kernels("6.12", pytest.param("debug", marks=pytest.mark.slow))
DEBUG = pytest.mark.kernels("debug")

TRAPS = {64, 65, 128, 144}
INFORM_INFO = {"mgmt_class": wire.SA, "attribute": wire.INFORM_INFO}
# The guest calibrates its clock at boot, perhaps on a busy host.
CLOCK_ERROR = 0.9


class Sa:
    """What passes between the module and the SA from now on."""

    def __init__(self, bench):
        self.bench = bench
        self.informs = bench.mads.record(**INFORM_INFO)
        self.reports = bench.mads.record(mgmt_class=wire.SA, method=wire.REPORT)

    def wait_accepted(self, subscribe=True, when=lambda x: True):
        """Wait until OpenSM has agreed to each trap, and forget the exchanges so far.

        It must happen before the module would renew its subscription anyway, after a minute.
        """
        wait_for(lambda: TRAPS == {
            int.from_bytes(x.request[82:84], "big") for x in list(self.informs)
            if x.request[79] == subscribe and x.reply[3:6] == b"\x81\0\0" and when(x)},
            f"InformInfo with Subscribe={subscribe:d} to be accepted", 55)
        self.last = self.informs[-1]
        self.informs.clear()

    def traps_reported(self):
        return {int.from_bytes(x.data[4:6], "big") for x in list(self.reports)}

    def inject(self, mad, from_lid=None):
        self.bench.bridge.inject(self.last.source, mad, self.last.qp, from_lid or self.last.lid)

    def wait_answered(self, *reports):
        tids = {bytes(mad[8:16]) for mad in reports}
        wait_for(lambda: tids <= {x.request[8:16] for x in self.bench.mads.report_responses},
                 "a ReportResp to each Report", interval=0.005)


def listen(bench, topology, sm=True, **parameters):
    bench.start(topology, sm=sm)
    sa = Sa(bench)
    bench.load(**UNTIMED | parameters)
    sa.wait_accepted()
    bench.wait_event("ready")
    bench.events()
    return sa


def assert_hears(bench, host):
    bench.subnet.pull(host)
    bench.wait_event("node_lost", IB_NODE_HOST=host)


def test_it_subscribes_answers_and_hears_a_cable_go_and_return(bench):
    sa = listen(bench, star(3, ports=3))
    assert sa.last.qp > 1 and sa.last.request[84:87] == sa.last.qp.to_bytes(3, "big")
    assert (sa.last.lid, sa.last.remote_qp) == (bench.subnet.lid("host0"), 1)

    assert_hears(bench, "host2")
    assert_told(bench, "link_down switch0:3", "node_lost host2")
    bench.subnet.plug("host2")
    assert_told(bench, "link_up switch0:3", "node_found host2")

    wait_for(lambda: {64, 65, 128} <= sa.traps_reported())
    sa.wait_answered(*(x.reply for x in sa.reports))
    wait_for(lambda: f"working, {len(sa.reports)} reports" in bench.ibfabric("status").stdout)
    assert bench.mads.device_sets() == []


def test_a_link_that_the_sm_is_slow_to_activate_is_heard_of(bench):
    sa = listen(bench, star(3, ports=3))
    assert_hears(bench, "host2")
    lid = bench.subnet.lid("switch0")
    bench.subnet.stop_sm()
    bench.subnet.plug("host2")
    sa.inject(report(128, lid))
    bench.wait_event("node_found")
    # No Report tells of the step to Active. The lock keeps the module from using up its looks.
    with bench.subnet.lock:
        assert "link_up switch0:3" not in told(bench.events())
        for state in "arm", "active":
            bench.subnet.run("ibportstate", "-D", "0,1", "3", state)
            bench.subnet.run("ibportstate", "-D", "0,1,3", "1", state)
    bench.wait_event("link_up")


def test_a_pulled_cable_costs_few_mads_and_goes_ahead_of_a_running_pass(bench):
    sa = listen(bench, fat_tree(leaves=10, spines=1, hosts_per_leaf=1, radix=32),
                sweep_interval_ms=86400000)
    assert bench.mads.count(wire.SMP, wire.PORT_INFO) > 300
    bench.mads.reset()
    assert_hears(bench, "host8")
    assert_told(bench, "link_down leaf8:1", "node_lost host8")
    assert bench.mads.count() < 100

    # One MAD at a time, the other leaves take 250, and leaf9 is the last. Only 100 get through.
    mads, others = bench.mads, {bench.topology[f"leaf{i}"] for i in range(1, 9)}
    bench.set_parameter("smp_window", 1)
    routine = mads.hook(lambda x: setattr(x, "latency", 0.005), when=lambda x: x.node in others)
    with mads.hold(when=lambda x: x.node in others and routine.hits > 100):
        with mads.hold(when=lambda x: x.node in others):
            rescan = bench.guest.start_write(bench.path("rescan"), 1)
            wait_for(lambda: routine.hits)
            sa.reports.clear()
            bench.subnet.pull("host9")
            wait_for(lambda: {65, 128} <= sa.traps_reported(), "the Reports")
            sa.wait_answered(*(x.reply for x in sa.reports))
        assert_told(bench, "link_down leaf9:1", "node_lost host9")
        assert rescan.running


@pytest.mark.parametrize("spine, only_from", [("spine0", None), ("spine0", "leaf2"),
                                              ("spine1", "leaf2")])
def test_a_dead_spine_is_one_cause_whichever_reports_come(bench, spine, only_from):
    sa = listen(bench, fat_tree(leaves=3, hosts_per_leaf=1, radix=3))
    if only_from:
        bench.mads.drop(method=wire.REPORT)
    bench.subnet.kill(spine)
    if only_from:
        sa.inject(report(128, bench.subnet.lid(only_from)))
    bench.wait_event("node_lost")
    bench.rescan()
    events = bench.events()
    assert told(events) == [*(f"link_down {spine}:{n}" for n in (1, 2, 3)), f"node_lost {spine}"]
    assert [e["IB_CAUSE"] for e in events if "IB_CAUSE" in e] == ["switch_lost"] * 3


def test_it_subscribes_again_when_the_sm_restarts_or_moves(bench):
    sa = listen(bench, star(5, ports=5), sm="host1")
    subnet = bench.subnet
    subnet.stop_sm()
    sa.informs.clear()
    subnet.start_sm("host1")
    sa.wait_accepted()
    assert_hears(bench, "host4")

    sa.informs.clear()
    subnet.restart_sm("host2")
    lid = subnet.lid("host2")
    sa.wait_accepted(when=lambda x: x.lid == lid)
    assert_hears(bench, "host3")
    assert_told(bench, "link_down switch0:4", "link_down switch0:5", "node_lost host3",
                "node_lost host4")


def test_it_subscribes_again_when_no_event_tells_of_a_restart(bench):
    sa = listen(bench, star(3, ports=3), sm="host1", refresh_interval_s=1)
    bench.subnet.stop_sm()
    wait_traps(bench, "silent")
    bench.subnet.on_change = lambda new_sm: None
    sa.informs.clear()
    bench.subnet.start_sm("host1")
    sa.wait_accepted()
    assert_hears(bench, "host2")


def test_the_standby_subscribes_when_it_takes_over(bench):
    sa = listen(bench, star(4, ports=4), sm="host2")
    standby = bench.add_hca("host1")
    wait_roles(bench, {"mlx5_1:1": "standby"})
    assert standby.sent == 1
    bench.remove_hca(bench.hcas[0])
    sa.wait_accepted(when=lambda x: x.source in standby.ports)
    assert_hears(bench, "host3")
    assert_told(bench, "link_down switch0:4", "node_lost host3")


@DEBUG
def test_it_unsubscribes_when_told_to_and_at_unload(bench):
    sa = listen(bench, star(4, ports=4))
    bench.set_parameter("traps", False)
    sa.wait_accepted(subscribe=False)
    wait_traps(bench, "off")
    bench.subnet.pull("host3")
    assert (sa.reports, bench.events()) == ([], [])

    bench.set_parameter("traps", True)
    sa.wait_accepted()
    assert_hears(bench, "host2")

    with bench.mads.drop(**INFORM_INFO, times=1):
        bench.unload()
    wait_for(lambda: len(sa.informs) > len(TRAPS), "another try")
    sa.wait_accepted(subscribe=False)
    sa.reports.clear()
    bench.subnet.pull("host1")
    assert sa.reports == []


def test_forged_and_mangled_reports_raise_no_event(bench):
    sa = listen(bench, star(3, ports=3))
    switch, host = bench.subnet.lid("switch0"), bench.subnet.lid("host1")
    bench.mads.reset()
    sa.inject(report(128, switch), from_lid=host)
    sa.inject(last := report(128, 0xbfff))
    sa.wait_answered(last)
    assert bench.mads.count() - bench.mads.count(**INFORM_INFO) == 1

    dice, guids = random.Random(1), [bench.topology.port(node).guid for node in bench.topology]
    lies = [*(report(128, lid) for lid in (0, switch, host, 0xffff)),
            *(report(trap, port_guid=guid) for trap in (64, 65, 66) for guid in (*guids, 0, 1)),
            *(report(128)[:56] + dice.randbytes(200) for _ in range(10))]
    for mad in *(dice.randbytes(256) for _ in range(10)), *lies:
        sa.inject(mad)
    sa.wait_answered(*lies)

    # More at once than the QP has room for
    sent = bench.mads.count(wire.SMP)
    for _ in range(500):
        sa.inject(report(128, switch))
    last, answered = report(128, 0xbfff), bench.mads.report_responses
    wait_for(lambda: sa.inject(last) or answered[-1].request[8:16] == last[8:16], interval=0.1)
    assert bench.mads.count(wire.SMP) - sent < 500
    assert bench.events() == []
    assert_hears(bench, "host2")


# The debug kernel cannot take Reports fast enough to reach the limit.
@pytest.mark.kernels("6.12")
def test_a_lasting_flood_is_not_followed_and_hides_nothing(bench):
    """Reports may cause 4,096 MADs, and 256 more a second. One about nobody is charged as 8."""
    topology = star(2, ports=44)
    *leaves, last, unnamed = (topology.switch(f"leaf{i}", 1) for i in range(42))
    for leaf in *leaves, last, unnamed:
        topology.link("switch0", leaf)
    sa, mads = listen(bench, topology), bench.mads
    lids = {leaf: bench.subnet.lid(leaf) for leaf in (*leaves, last)}
    asked = mads.record(mgmt_class=wire.SMP_DR, attribute=wire.PORT_INFO)

    def flood(*more):
        """As many Reports as the module has buffers for, with room to spare"""
        batch = [*(report(128, 0xbfff) for _ in range(50)), *more]
        with bench.subnet.lock:
            for mad in batch:
                sa.inject(mad)
        sa.wait_answered(*batch)

    def read():
        return {x.node for x in list(asked)}

    # Within the limit a Report is followed, and there is no whole sweep.
    for _ in range(9):
        flood()
    sa.inject(report(128, lids[last]))
    wait_for(lambda: last in read())
    assert unnamed not in read()

    # Past it there is one. While that cannot end, only Reports make the module read a leaf.
    with mads.hold(node=unnamed, attribute=wire.PORT_INFO) as sweep:
        for _ in range(10):
            flood()
        wait_for(lambda: sweep.hits and read() >= {*leaves, last}, "a whole sweep", 30)
        for _ in range(20):
            flood()
        asked.clear()
        for leaf in leaves:
            flood(report(128, lids[leaf]))
        wait_for(lambda: last in read() or sa.inject(report(128, lids[last])), interval=0.2)
        assert len(read() & set(leaves)) < len(leaves) / 4
        assert bench.events() == []
        bench.subnet.set_rate("host1", "1X")
        released = time.monotonic()

    # What no Report has named is found by the next whole sweep, which keeps its distance.
    assert_told(bench, "link_rate switch0:2")
    assert time.monotonic() - released > 5 * CLOCK_ERROR


@pytest.mark.parametrize("state, why", [("refused", "the subnet manager refused"),
                                        ("silent", "the subnet manager does not answer")])
def test_an_sa_that_does_not_help_leaves_polling_as_it_was(bench, state, why):
    subnet = bench.start(star(3, ports=3))
    deaf = bench.mads.drop(method=wire.REPORT)
    hook = (bench.mads.refuse(0x0200, **INFORM_INFO) if state == "refused"
            else bench.mads.drop(**INFORM_INFO))
    bench.load_idle(**UNTIMED | {"sweep_interval_ms": 300})
    times = []
    bench.mads.hook(lambda x: times.append(time.monotonic()), **INFORM_INFO)
    began = time.monotonic()
    bench.set_parameter("traps", True)
    wait_for(lambda: why in bench.ibfabric("status").stdout, why)
    # The pause starts at a quarter of a second, and doubles. A slow machine only adds to it.
    wait_for(lambda: len(times) > 4 * len(TRAPS), "a fifth try")
    assert times[4 * len(TRAPS)] - began > (0.25 + 0.5 + 1 + 2) * CLOCK_ERROR
    subnet.pull("host2")
    assert_told(bench, "link_down switch0:3", "node_lost host2")
    assert status(bench)["traps"] == state

    bench.set_parameter("sweep_interval_ms", 0)
    hook.remove()
    deaf.remove()
    subnet.restart_sm()
    wait_traps(bench)
    assert_hears(bench, "host1")


def test_it_subscribes_when_the_first_sm_comes(bench):
    subnet = bench.start(star(3, ports=3), sm=False)
    bench.load(**UNTIMED)
    wait_traps(bench, "no_sm")
    assert bench.mads.count(wire.SA) == 0
    subnet.start_sm("host1")
    wait_traps(bench)
    assert_hears(bench, "host2")


def test_while_traps_work_a_sweep_leaves_sound_links_to_their_counters(bench):
    topology = fat_tree(3, 2, 2, radix=6)
    listen(bench, topology, refresh_interval_s=604800, counter_interval_ms=100)
    bench.wait_passes(counters=True)
    bench.set_parameter("sweep_interval_ms", 100)
    bench.wait_passes()

    def ports_read():
        asked = bench.mads.record(mgmt_class=wire.SMP_DR, attribute=wire.PORT_INFO)
        bench.wait_passes(2)
        return {x.node[x.modifier & 0xff] for x in list(asked) if x.node.is_switch}

    # One end of the links that routes use.
    switches = [node for node in topology if node.is_switch]
    assert len(ports_read()) == len(switches) - 1

    bench.set_parameter("counter_interval_ms", 0)
    assert len(ports_read()) == sum(node.num_ports for node in switches)
