# SPDX-License-Identifier: GPL-2.0
"""The ibfabric command on the live module: what is there, and what it says when nothing is."""

import json
import time

import pytest
from bench import Topology, fat_tree, star, wait_for

pytestmark = pytest.mark.kernels("6.12")


def ask(bench, *arguments, status=0):
    result = bench.ibfabric(*arguments, "--json", check=False, root=False)
    assert result.returncode == status, result.stdout + result.stderr
    return json.loads(result.stdout)


def refusal(bench, *arguments, status=1):
    result = bench.ibfabric(*arguments, check=False, root=False)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


def test_it_says_what_is_wrong_when_it_has_no_answer(bench):
    assert "modprobe ib_fabric" in refusal(bench, "links")
    assert "not loaded" in refusal(bench, "check", status=3)
    bench.start(star(), at=False)
    bench.load(wait=False, traps=False)
    assert "no InfiniBand port" in refusal(bench, "status")

    with bench.mads.hold(node="switch0"):
        device = bench.add_hca("host0")
        wait_for(lambda: bench.fabrics() and bench.read("status") == "starting", "a first sweep")
        assert "first sweep" in refusal(bench, "links")
        assert "starting" in refusal(bench, "status")
        assert refusal(bench, "check", status=3).startswith("UNKNOWN")
    bench.wait_generation(1)
    assert "no node matches 'host7'" in refusal(bench, "port", "host7")
    assert "this host has fabric0 (mlx5_0:1)" in refusal(bench, "links", "--fabric", "3")
    assert "sudo ibfabric rescan" in refusal(bench, "rescan")

    bench.remove_hca(device)
    wait_for(lambda: bench.read("status") == "offline", "offline")
    assert "offline" in refusal(bench, "status")
    assert "offline" in refusal(bench, "topology")
    assert [f["kind"] for f in ask(bench, "check", status=3)["findings"]] == ["offline"]


def test_it_prints_the_lines_of_ibnetdiscover_and_sends_no_mad(bench):
    topology = fat_tree(uplinks=2, radix=12, speed="HDR", lmc=1)
    topology.link("leaf0", "leaf0", width="2X", speed="NDR")
    topology.link("leaf1", topology.router("gateway"), speed="FDR10")
    dual = topology.ca("dual", 3, description=b' odd "name"\t\xff\\ ')
    topology.link("leaf0", dual[1], speed="DDR")
    topology.link("leaf1", dual[3], width="1X")
    topology["spine0"].enhanced_port0 = True
    bench.start(topology)
    bench.load_idle()
    bench.rescan()  # rates need a second round
    bench.mads.reset()

    def lines(text):
        # A port with no link holds junk for a rate, and the module does not pass that on.
        return sorted(line[:30] + line[-20:] if line.startswith("SW") and " - " not in line
                      else line for line in text.split("\n") if "generated on" not in line)

    formats = [[], ["-p"], ["-l"]]
    ours = [bench.ibfabric("topology", *options, root=False).stdout for options in formats]
    for command in "status", "nodes", "links", "errors", "top", "events":
        assert ask(bench, command)
    assert bench.mads.count() == 0
    for options, text in zip(formats, ours):
        assert lines(text) == lines(bench.guest.run(["ibnetdiscover", *options]).stdout)

    [port] = ask(bench, "port", "leaf0:1")["ports"]
    assert (port["lid"], port["peer"]["lid"]) == tuple(map(bench.subnet.lid, ["leaf0", "host0"]))
    assert (port["data_rate_bps"], port["dr_path"]) == (200e9, "0,1")


def test_status_tells_whether_traps_work(bench):
    bench.start(fat_tree())
    bench.load_idle()
    assert "traps      not working (switched off" in bench.ibfabric().stdout
    bench.set_parameter("traps", True)
    bench.rescan()
    wait_for(lambda: ask(bench, "status")["fabrics"][0]["traps"] == "active", "a subscription")
    assert "traps      working" in bench.ibfabric().stdout

    bench.subnet.pull("leaf1:3")
    [status] = json.loads(bench.ibfabric("rescan", "--json").stdout)["fabrics"]
    assert [status[key] for key in ("switches", "cas", "links", "links_down")] == [4, 4, 7, 1]


def test_events_are_listed_and_followed(bench):
    subnet = bench.start(fat_tree())
    bench.load_idle()
    follower = bench.guest.spawn([bench.machine.install("ibfabric"), "events", "-f", "--json"])
    wait_for(lambda: "ready" in follower.stdout, "the first event")
    subnet.pull("host3")
    bench.rescan()
    subnet.plug("host3", speed="FDR")
    bench.rescan()

    udev = [(int(event["IB_SEQ"]), event["IB_EVENT"]) for event in bench.events()]
    assert {"link_down", "node_lost", "link_up", "node_found"} <= {name for _, name in udev}
    events = ask(bench, "events")["events"]
    assert [(event["seq"], event["event"]) for event in events[1:]] == udev
    wait_for(lambda: follower.stdout.count("\n") == len(events), "--follow to catch up")
    assert [json.loads(line) for line in follower.stdout.splitlines()] == events

    text = bench.ibfabric("events", "--since", "1h", "host3").stdout
    assert "leaf1:2 <-> host3 mlx5_0:1 (was 4X EDR, now 4X FDR" in text and "ready" not in text
    assert ask(bench, "events", "host2")["events"] == []
    assert ask(bench, "events", "--since", f"@{int(time.time()) + 86400}")["events"] == []
    bench.unload()
    assert "unloaded" in follower.wait().stderr


def test_two_fabrics(bench):
    topology = Topology()
    for rail in "a", "b":
        switch = topology.switch(f"switch-{rail}")
        for host in "me", "far":
            topology.link(switch, topology.ca(f"{host}-{rail}", description=f"{host} {rail}"))
    bench.start(topology, at="me-a")
    bench.load_idle()
    bench.add_hca("me-b")
    bench.wait_generation(1, fabric=1)

    assert [(link["fabric"], link["peer"]["name"]) for link in ask(bench, "links", "far")["links"]
            ] == [("fabric0", "switch-a"), ("fabric1", "switch-b")]
    assert "Choose one with --fabric" in refusal(bench, "topology")
    saved = bench.guest.shared / "b.topo"
    saved.write_text(bench.ibfabric("topology", "--fabric", "mlx5_1").stdout)
    assert json.loads(bench.ibfabric("diff", saved, "--json").stdout) == {
        "fabric": "fabric1", "changes": []}
    findings = ask(bench, "check", status=2)["findings"]
    assert [(finding["fabric"], finding["kind"]) for finding in findings] == [("fabric1", "no_sm")]
