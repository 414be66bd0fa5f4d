# SPDX-License-Identifier: GPL-2.0
"""`ibfabric metrics` on a live fabric, as promtool, node_exporter and the rules see it."""

import re

import pytest

from bench import REPO, fat_tree, star, wait_for, wire
from integration.prom import Metrics, assert_after, checked

pytestmark = pytest.mark.kernels("6.12")

COUNTERS = {
    "port_xmit_data": "transmit_data_bytes",
    "port_rcv_data": "receive_data_bytes",
    "port_xmit_packets": "transmit_packets",
    "port_rcv_packets": "receive_packets",
    "unicast_xmit_packets": "unicast_transmit_packets",
    "unicast_rcv_packets": "unicast_receive_packets",
    "multicast_xmit_packets": "multicast_transmit_packets",
    "multicast_rcv_packets": "multicast_receive_packets",
    "symbol_error": "symbol_error",
    "link_error_recovery": "link_error_recovery",
    "link_downed": "link_downed",
    "port_rcv_errors": "receive_errors",
    "port_rcv_remote_physical_errors": "receive_remote_physical_errors",
    "port_rcv_switch_relay_errors": "receive_switch_relay_errors",
    "port_xmit_discards": "transmit_discards",
    "port_xmit_constraint_errors": "transmit_constraint_errors",
    "port_rcv_constraint_errors": "receive_constraint_errors",
    "local_link_integrity_errors": "local_link_integrity_errors",
    "excessive_buffer_overrun_errors": "excessive_buffer_overrun_errors",
    "VL15_dropped": "vl15_dropped",
    "port_xmit_wait": "transmit_wait",
    "QP1_dropped": "qp1_dropped",
}
EVER_FIRED = 'count by (alertname, name) (max_over_time(ALERTS{alertstate="firing"}[1h]))'


def scrape(bench, *options):
    return checked(bench.ibfabric("metrics", *options, root=False).stdout)


def at(bench, ref):
    port = bench.topology.port(ref)
    return {"guid": port.guid, "port": port.number}


def test_values_and_labels(bench):
    topology = star(3)
    topology["switch0"].pma = topology["host1"].pma = "additional"
    topology["host2"].pma = "basic"
    subnet = bench.start(topology)
    values = {name: 1000 + i for i, name in enumerate(COUNTERS)}
    values.update(port_xmit_data=2**64 - 2, port_rcv_data=2)
    for ref in "switch0:2", "host1":
        subnet.set_counters(ref, **values)
    subnet.set_counters("host2", symbol_error=0xffff)
    subnet.set_rate("host2", "1X")
    before = int(bench.guest.run("date +%s").stdout)
    bench.load_idle()

    metrics = scrape(bench)
    assert bench.mads.count() == 0
    # Prometheus reads floats, but the text has every digit.
    assert metrics.text.count(f" {4 * (2**64 - 2)}\n") == 2
    for kind, ref in ("switch", "switch0:2"), ("hca", "host1"):
        assert {name: metrics.value(f"{kind}_port_{metric}_total", **at(bench, ref))
                for name, metric in COUNTERS.items()} == {
            **values, "port_xmit_data": 2.0**66, "port_rcv_data": 8}
    assert metrics.labels("switch_uplink_info", port=2) == {
        "guid": f"{topology['switch0'].guid:#018x}", "port": "2", "switch": "switch0",
        "uplink": "host1 mlx5_0", "uplink_guid": f"{topology['host1'][1].guid:#018x}",
        "uplink_type": "CA", "uplink_port": "1", "uplink_lid": str(subnet.lid("host1"))}
    assert metrics.labels("switch_info")["lid"] == str(subnet.lid("switch0"))
    assert metrics.value("switch_port_rate_bytes_per_second", port=2) == 1.25e10
    assert metrics.value("switch_port_raw_rate_bytes_per_second", port=2) == 1.2890625e10
    assert [metrics.value(name, port=3) for name in ("link_width_lanes", "link_degraded")] == [1, 1]
    assert metrics.labels("port_saturated", **at(bench, "host2"))["counter"] == "symbol_error"
    assert not metrics.find("hca_port_transmit_wait_total", **at(bench, "host2"))
    assert not metrics.find("port_state", **at(bench, "switch0:4"))
    assert metrics.value("fabric_status", status="ok") == 1
    assert metrics.value("fabric_nodes", type="ca") == 3
    assert before <= metrics.value("exporter_last_execution", collector="hca-runonce") <= int(
        bench.guest.run("date +%s").stdout)

    manual = (REPO / "Documentation/prometheus.md").read_text()
    assert [name for name in metrics.families if f"`{name}`" not in manual and
            f"`{re.sub(r'^(switch|hca)_port_|_total$', '', name)}`" not in manual] == []

    # The manual's series per port count half of a link's four.
    compact, links = (scrape(bench, "--detail", level) for level in ("compact", "links"))
    for level, found in ("`full` (default)", metrics), ("`compact`", compact), ("`links`", links):
        count = sum(len(found.find(name, **at(bench, "switch0:2"))) for name in found.families
                    if name != "finding")
        assert f"| {level} | {count - 2} |" in manual


def test_node_exporter_serves_hostile_descriptions(bench):
    names = {
        b'say "hi" \\ and \\n': 'say "hi" \\ and \\n',
        b'a\ninfiniband_forged{a="b"} 1\n': 'a infiniband_forged{a="b"} 1',
        b"bad \xff\xc0\x80 \xed\xa0\x80 end": "bad ??? ??? end",
        b"x" * 63 + b"\xc3": "x" * 63 + "?",
        b"\\" * 64: "\\" * 64,
        "  n\u0153ud\t1  ".encode(): "n\u0153ud 1",
    }
    topology = star(len(names))
    for node, description in zip(topology.of_kind("ca"), names):
        node.description = description
    bench.start(topology)
    bench.load_idle()
    guest = bench.guest
    guest.run("install -d -m 777 /run/textfile")
    guest.spawn(["prometheus-node-exporter", "--web.listen-address=127.0.0.1:9100",
                 "--collector.disable-defaults", "--collector.textfile",
                 "--collector.textfile.directory=/run/textfile"])
    bench.ibfabric("metrics", "--output", "/run/textfile/ib.prom", root=False)
    written = guest.read("/run/textfile/ib.prom") + "\n"

    fetch = "busybox wget -qO- http://127.0.0.1:9100/metrics"
    served = wait_for(lambda: guest.run(fetch, check=False).stdout, "node_exporter", interval=0.3)
    assert Metrics(served, "node_").value("textfile_scrape_error") == 0
    metrics = Metrics(served)
    assert len(metrics.series) == len(checked(written).series)
    assert [metrics.labels("hca_info", guid=node[1].guid)["hca"]
            for node in topology.of_kind("ca")] == list(names.values())

    bench.unload()
    failed = bench.ibfabric("metrics", "-o", "/run/textfile/ib.prom", root=False, check=False)
    assert failed.returncode == 1 and "modprobe" in failed.stderr
    assert guest.run("cat /run/textfile/*").stdout == written


def test_faults_keep_their_series_and_raise_one_alert_each(bench, tmp_path):
    subnet = bench.start(fat_tree(leaves=3))
    bench.load_idle()
    healthy = scrape(bench)

    def fault_fires(alert, name=None):
        bench.rescan()
        metrics = scrape(bench)
        labels = f'alertname="Infiniband{alert}"' + (f',name="{name}"' if name else "")
        assert_after(tmp_path, [healthy] * 2 + [metrics] * 10, EVER_FIRED, {f"{{{labels}}}": 1})
        for family in "switch_uplink_info", "hca_uplink_info":
            assert metrics.find(family) == healthy.find(family)
        return metrics

    subnet.kill("spine1")
    metrics = fault_fires("SwitchLost", "spine1")
    assert sorted(value for _, value in metrics.find("link_state")) == [1] * 3 + [4] * 9
    subnet.revive("spine1")
    bench.rescan()
    healthy = scrape(bench)

    subnet.kill("leaf2")
    fault_fires("SwitchLost", "leaf2")
    subnet.revive("leaf2")
    bench.rescan()
    healthy = scrape(bench)

    subnet.pull("host3")
    metrics = fault_fires("NodeLost", "host3 mlx5_0")
    assert metrics.value("node_reachable", name="host3 mlx5_0") == 0
    assert metrics.value("link_down_total", **at(bench, "leaf1:2")) == 1

    # A cable that has moved leaves no link behind to be down.
    subnet.plug("host3", "leaf1:5")
    bench.rescan()
    assert {value for _, value in scrape(bench).find("link_state")} == {4}

    bench.remove_hca(bench.hcas[0])
    wait_for(lambda: bench.read("status") == "offline", "offline")
    assert_after(tmp_path, [scrape(bench)] * 10, EVER_FIRED,
                 {'{alertname="InfinibandFabricOffline"}': 1})


@pytest.mark.parametrize("attribute, how, kind", [
    (wire.PORT_INFO, "drop", "ports_unread"), (wire.PORT_INFO, "busy", "ports_unread"),
    (wire.NODE_INFO, "busy", "node_silent"), (wire.NODE_DESC, "busy", "partial")])
def test_a_leaf_that_answers_in_part_is_not_ok(bench, tmp_path, attribute, how, kind):
    bench.start(fat_tree())
    match = {"node": "leaf1", "attribute": attribute, "mgmt_class": wire.SMP_DR}
    with bench.mads.drop(**match) if how == "drop" else bench.mads.refuse(wire.BUSY, **match):
        bench.load_idle(timeout_ms=100, retries=1)
        check = bench.ibfabric("check", check=False)
        status = bench.ibfabric("status").stdout
        metrics = scrape(bench)
    assert check.returncode == 1
    assert re.findall(r"^warning.*\[(\w+)\]$", check.stdout, re.M) == [kind]
    assert "not seen" in status and "all " not in status
    # Nothing shows that the silent ends of two spines' cables are one switch.
    alert, count = ("NodeSilent", 2) if kind == "node_silent" else ("QueriesFailing", 1)
    assert_after(tmp_path, [metrics] * 7, 'count by (alertname) (ALERTS{alertstate="firing"})',
                 {f'{{alertname="Infiniband{alert}"}}': count})

    bench.rescan()
    assert bench.ibfabric("check").stdout == "OK: 4 switches, 4 CAs and 8 links\n"


def test_hdr100_adapters_are_a_note_until_one_is_faster(bench, tmp_path):
    topology = star(3, speed="HDR")
    for host, width, speed in [("host0", "2X", "HDR"), ("host1", "2X", "HDR"),
                               ("host2", "4X", "EDR")]:
        for end in topology.port(host), topology.port(host).peer:
            end.widths_supported = end.widths_enabled = ("1X", "2X", "4X")
            end.width, end.speed = width, speed
    subnet = bench.start(topology)
    bench.load_idle()
    firing = 'count by (severity) (ALERTS{alertstate="firing"})'
    assert "note: 3 links at half rate" in bench.ibfabric("check").stdout
    assert_after(tmp_path, [scrape(bench)] * 7, firing, {'{severity="info"}': 1})

    subnet.set_rate("host1", width="4X")
    bench.rescan()
    assert bench.ibfabric("check", check=False).stdout.startswith("WARNING: 2 links below")
    assert_after(tmp_path, [scrape(bench)] * 7, firing, {'{severity="warning"}': 2})


def test_stale_counters_are_dropped(bench):
    topology = star(2)
    bench.start(topology)
    bench.load_idle(timeout_ms=100, retries=1)
    host, counter = at(bench, "host1"), "hca_port_symbol_error_total"
    assert scrape(bench).find(counter, **host)

    topology["host1"].pma = None

    def dropped():
        bench.rescan()
        metrics = scrape(bench)
        return not metrics.find(counter, **host) and metrics

    metrics = wait_for(dropped, "the counters to go", interval=1)
    assert metrics.value("port_counters_age_seconds", **host) > 5
    assert metrics.value("hca_collect_timeout", guid=host["guid"]) == 1
    assert metrics.value("exporter_collect_timeouts", collector="hca-runonce") == 1
    assert metrics.find(counter, **at(bench, "host0"))


def test_a_node_in_two_fabrics_has_one_series(bench):
    subnet = bench.start(fat_tree(spines=1))
    bench.add_hca("host2")
    bench.load_idle()
    subnet.pull("leaf1:3")
    bench.rescan()
    bench.wait_generation(1, fabric=1)
    for fabric in bench.fabrics():
        bench.rescan(fabric)

    metrics = scrape(bench)
    assert len(metrics.find("fabric_info")) == 2
    assert [value for _, value in metrics.find("node_reachable")] == [1] * 7
    assert metrics.value("port_state", **at(bench, "host3")) == 4
    assert len(scrape(bench, "--fabric", "1").find("node_reachable")) == 3
