# SPDX-License-Identifier: GPL-2.0
"""An operator's daily questions, each answered by one command."""

import json
import subprocess

import pytest
from bench import fat_tree, star, wait_for

pytestmark = pytest.mark.kernels("6.12")


def ask(bench, *arguments, status=0):
    result = bench.ibfabric(*arguments, "--json", check=False)
    assert result.returncode == status, result.stdout + result.stderr
    return json.loads(result.stdout)


def save(bench, name, *arguments):
    (path := bench.guest.shared / name).write_text(bench.ibfabric(*arguments).stdout)
    return path


def end(port):
    return f"{port['name'].split()[0]}:{port['port']}"


def findings(bench, *arguments, status):
    return {finding["kind"]: [item["text"] for item in finding["items"]]
            for finding in ask(bench, "check", *arguments, status=status)["findings"]}


def guest_time(bench):
    return int(bench.guest.run("date +%s").stdout)


def test_a_dead_host_s_port_and_since_when(bench):
    subnet = bench.start(fat_tree())
    bench.load_idle()
    before = guest_time(bench)
    subnet.kill("host3")
    bench.rescan()

    [link] = ask(bench, "links", "host3")["links"]
    assert (end(link["peer"]), link["state"]) == ("leaf1:2", "DOWN")
    assert before - 1 <= link["last_change"] <= guest_time(bench)
    [link] = ask(bench, "links", "--down")["links"]
    assert (end(link["node"]), end(link["peer"])) == ("leaf1:2", "host3:1")
    text = bench.ibfabric("port", "host3").stdout
    assert "last peer    leaf1:2" in text and "DOWN" in text and "last rate    4X EDR" in text

    subnet.plug("leaf0:5", "host3")
    bench.rescan()
    assert ask(bench, "links", "--down")["links"] == []
    assert findings(bench, status=0) == {}


def test_slow_links_and_their_causes(bench):
    tree = fat_tree(hosts_per_leaf=4)
    tree.port("host2").speeds_enabled = ("SDR", "DDR", "QDR")
    tree.port("host5").build_for("4X", "FDR")
    subnet = bench.start(tree)
    subnet.set_rate("leaf0:5", width="1X")
    subnet.set_rate("host2", speed="QDR")
    subnet.set_rate("host5", speed="FDR")
    bench.load_idle()

    links = ask(bench, "links", "--degraded")["links"]
    assert {end(link["peer"]): link["slow"]["cause"] for link in links} == {
        "leaf0:5": "degraded", "host2:1": "configured", "host5:1": "siblings"}
    assert {(link["slow"]["expected_width"], link["slow"]["expected_speed"])
            for link in links} == {("4X", "EDR")}
    assert "host2 mlx5_0:1 does not enable 4X EDR" in bench.ibfabric("links", "host2").stdout
    assert {kind: len(items) for kind, items in findings(bench, status=1).items()} == {
        "link_degraded": 1, "link_slow": 2}


def test_the_slow_host_of_a_real_fabric(bench, real_fabric):
    bench.start(real_fabric("avakas-qdr.topo"))
    bench.load(sysfs_detail="nodes", sweep_interval_ms=0, counter_interval_ms=0)
    [link] = ask(bench, "links", "--degraded")["links"]
    assert (end(link["peer"]), link["speed"]) == ("node008:1", "DDR")


def test_flapping_links_worst_first(bench):
    subnet = bench.start(fat_tree())
    bench.load_idle()
    subnet.pull("host1")
    subnet.pull("leaf1:3")
    bench.rescan()
    subnet.plug("leaf1:3")
    bench.rescan()
    for _ in range(3):
        subnet.flap("host3")
        bench.rescan()

    links = ask(bench, "links", "--flapping")["links"]
    assert [(end(link["peer"]), link["outages_24h"], link["link_down_count"])
            for link in links] == [("host3:1", 3, 3), ("leaf1:3", 1, 1)]
    [flapping] = findings(bench, status=1)["link_flapping"]
    assert flapping.startswith("leaf1:2 <-> host3 mlx5_0:1: 3 outages")


def test_errors_gained_since_a_baseline(bench):
    tree = star(4)
    tree["host3"].pma = "additional"
    tree.ca("late")
    subnet = bench.start(tree)
    subnet.set_counters("switch0:2", symbol_error=100, port_rcv_errors=7, port_xmit_wait=99)
    subnet.set_counters("host1", symbol_error=500)
    subnet.set_counters("host3", symbol_error=2**63 + 1)
    bench.load_idle()
    baseline = save(bench, "baseline", "errors", "--json")
    saved = json.loads(baseline.read_text())["ports"]
    assert [(end(port), port["counters"]) for port in saved] == [
        ("host3:1", {"symbol_error": 2**63 + 1}), ("host1:1", {"symbol_error": 500}),
        ("switch0:2", {"symbol_error": 100, "port_rcv_errors": 7})]
    assert ask(bench, "errors", "--since", baseline)["ports"] == []
    assert len(findings(bench, status=1)["errors"]) == 2
    assert findings(bench, "--since", baseline, status=0) == {}

    subnet.set_counters("switch0:2", symbol_error=130)
    subnet.set_counters("host1", symbol_error=4)
    subnet.set_counters("host2", link_error_recovery=255)
    subnet.set_counters("host3", symbol_error=2**63 + 3)
    subnet.set_counters("late", port_xmit_discards=1)
    subnet.plug("switch0", "late")
    bench.rescan()
    assert [(end(port), port["gained"], port["reset"], port["saturated"], port["in_baseline"])
            for port in ask(bench, "errors", "--since", baseline)["ports"]] == [
        ("host2:1", {"link_error_recovery": 255}, [], ["link_error_recovery"], True),
        ("switch0:2", {"symbol_error": 30}, [], [], True),
        ("host1:1", {"symbol_error": 4}, ["symbol_error"], [], True),
        ("host3:1", {"symbol_error": 2}, [], [], True),
        ("late:1", {"port_xmit_discards": 1}, [], [], False)]
    text = bench.ibfabric("errors", "--since", baseline, "host1").stdout
    assert "symbol_error +4 (after a reset)" in text and "+30" in text and "host2" not in text


def test_the_busiest_and_most_congested_links(bench):
    tree = star(4)
    subnet = bench.start(tree)
    subnet.set_rate("host2", speed="QDR")
    bench.load_idle()
    subnet.set_counters("host1", port_xmit_data=2 * 10**7)
    subnet.set_counters("host2", port_xmit_data=10**7)
    subnet.set_counters("switch0:4", port_xmit_wait=10**6)
    bench.rescan()

    # 4X QDR carries 32 Gb/s and 4X EDR 100, so the link with fewer words is the busier.
    first, second, third = ask(bench, "top", "--lines", "3")["flows"]
    for flow, sender, words, capacity in [(first, "host2:1", 1e7, 32e9),
                                          (second, "host1:1", 2e7, 100e9)]:
        bits = 32 * words / (flow["span_us"] / 1e6)
        assert (end(flow["from"]), flow["bits_per_second"]) == (sender, pytest.approx(bits))
        assert flow["load_percent"] == pytest.approx(100 * bits / capacity, abs=0.001)
    assert third["load_percent"] == 0
    assert end(ask(bench, "top", "--sort", "wait")["flows"][0]["from"]) == "switch0:4"

    keys = bench.guest.run("mktemp -u").stdout.strip()
    live = bench.guest.spawn(f"mkfifo {keys}; TERM=xterm script -qec "
                             f"'{bench.machine.install('ibfabric')} top -n 1' /dev/null <>{keys}")
    wait_for(lambda: "host2" in live.stdout, "the first screen")
    subnet.set_counters("host3", port_xmit_data=10**7)
    bench.rescan()
    wait_for(lambda: "host3" in live.stdout.split("\033[H")[-1], "the next screen")
    bench.guest.run(f"printf q > {keys}")
    assert live.wait().returncode == 0


def test_what_changed_over_a_maintenance_window(bench):
    subnet = bench.start(fat_tree(leaves=3))
    bench.load_idle()
    before = bench.guest.shared / "before"
    before.write_text(bench.guest.run("ibnetdiscover").stdout)
    subnet.move_lids()
    bench.rescan()
    assert ask(bench, "diff", before)["changes"] == []
    assert findings(bench, "--expect", before, status=0) == {}

    subnet.swap("leaf0:2", "leaf1:1")
    subnet.kill("host5")
    subnet.set_rate("leaf1:3", speed="FDR")
    bench.rescan()
    result = bench.ibfabric("diff", before, check=False)
    assert (result.returncode, result.stdout.splitlines()) == (1, [
        f"- missing ca host5 mlx5_0 ({bench.topology['host5'].guid:#018x}) on leaf2:2",
        "~ moved host1 mlx5_0:1 from leaf0:2 to leaf1:1",
        "~ moved host2 mlx5_0:1 from leaf1:1 to leaf0:2",
        "~ rate of spine0:2 <-> leaf1:3 was 4X EDR, now 4X FDR"])
    found = findings(bench, "--expect", before, status=1)
    assert (len(found["node_lost"]), len(found["unexpected"])) == (1, 3)


def test_a_dead_switch_is_one_finding_and_red_in_the_picture(bench):
    subnet = bench.start(fat_tree(leaves=4, uplinks=2))
    bench.load_idle()
    assert bench.ibfabric("check").stdout == "OK: 6 switches, 8 CAs and 24 links\n"
    subnet.kill("spine1")
    bench.rescan()
    [finding] = ask(bench, "check", status=2)["findings"]
    assert finding["text"].startswith("switch spine1 is lost;") and len(finding["items"]) == 1 + 8

    graph = json.loads(subprocess.run(["dot", "-Tjson"], capture_output=True, text=True, check=True,
                                      input=bench.ibfabric("topology", "--dot").stdout).stdout)
    [lost] = [box for box in graph["objects"] if box.get("label") == r"spine1\nlost"]
    red = [edge for edge in graph["edges"] if edge["color"] == lost["color"]]
    assert [edge["tail"] for edge in red] == [lost["_gvid"]] * 4

    subnet.revive("spine1")
    subnet.kill("leaf2")
    bench.rescan()
    [finding] = ask(bench, "check", status=2)["findings"]
    assert finding["text"].startswith("switch leaf2 is lost, and 2 nodes with it")


def test_check_finds_each_kind_of_trouble_worst_first(bench):
    tree = fat_tree(hosts_per_leaf=3, radix=10)
    for name in "mute", "twin", "waiting":
        tree.ca(name)
    subnet = bench.start(tree)
    bench.load_idle(timeout_ms=100, retries=2)
    subnet.silence("mute")
    tree["twin"].guid = tree["host1"].guid
    tree["host4"].pma = None
    with subnet.change():
        subnet.plug("leaf1:8", "mute")
        subnet.plug("leaf1:9", "twin")
        subnet.pull("leaf1:4")
    subnet.stop_sm()
    subnet.plug("leaf0:8", "waiting")
    subnet.set_lid("host5", subnet.lid("host3"))
    subnet.set_counters("leaf0:2", local_link_integrity_errors=1, symbol_error=120)
    subnet.set_counters("leaf0:3", VL15_dropped=65535)
    bench.rescan()

    report = ask(bench, "check", status=2)
    assert [f["severity"] for f in report["findings"]][:3] == ["critical", "critical", "warning"]
    found = {f["kind"]: [item["text"] for item in f["items"]] for f in report["findings"]}
    assert any(text.startswith("host4") for text in found.pop("counters_unreadable"))
    expected = {
        "duplicate_guid": "the device on leaf1:9 has the GUID of host1",
        "duplicate_lid": "host3 mlx5_0:1 and host5 mlx5_0:1",
        "link_down": "spine0:2 <-> leaf1:4",
        "node_silent": "leaf1:8",
        "link_stuck": "leaf0:8 <-> waiting mlx5_0:1 is in INIT",
        "errors": "leaf0:2 <-> host1 mlx5_0:1: local_link_integrity_errors +1",
        "saturated": "leaf0:3: VL15_dropped",
    }
    assert found.keys() == expected.keys()
    for kind, [text] in found.items():
        assert expected[kind] in text


def test_check_notices_stale_data(bench):
    bench.start(star())
    bench.load_idle()
    now = guest_time(bench)
    bench.guest.run(f"date -s @{now + 3600}")
    try:
        assert list(findings(bench, status=1)) == ["stale"]
    finally:
        bench.guest.run(f"date -s @{guest_time(bench) - 3600}")
