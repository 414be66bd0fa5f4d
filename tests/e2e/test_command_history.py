# SPDX-License-Identifier: GPL-2.0
"""The history on the live module. tests/tool has the details, on a replayed one."""

import json

import pytest
from bench import fat_tree, wait_for

pytestmark = pytest.mark.kernels("6.12")


def ask(bench, *arguments, status=0):
    result = bench.ibfabric(*arguments, "--json", check=False, root=False)
    assert (result.returncode, result.stderr) == (status, ""), result.stdout
    return json.loads(result.stdout)


def findings(bench, status):
    return {finding["kind"]: [item["node"]["name"] for item in finding["items"]]
            for finding in ask(bench, "check", status=status)["findings"]}


def record(bench):
    bench.rescan()
    bench.ibfabric("record")


def reload(bench):
    bench.unload()
    bench.load_idle()


def test_faults_outlive_the_module_and_planned_work_is_quiet(bench):
    subnet = bench.start(fat_tree(leaves=3, spines=3))
    bench.load_idle()
    record(bench)
    subnet.kill("spine1")
    subnet.pull("spine2:3")
    subnet.set_counters("host2", port_rcv_errors=50000)
    record(bench)
    faults = {"switch_lost": ["spine1", "leaf0", "leaf1", "leaf2"], "link_down": ["spine2"],
              "errors": ["host2 mlx5_0"]}
    assert findings(bench, 2) == faults

    reload(bench)
    assert not bench.guest.exists(bench.node_path("spine1"))
    assert findings(bench, 2) == faults
    record(bench)
    assert 'kind="switch_lost"' in bench.ibfabric("metrics", root=False).stdout
    [status] = ask(bench, "status")["fabrics"]
    assert (status["switches"], status["nodes_lost"]) == (5, 1)
    report = ask(bench, "report", "host[2,4]", "--since", "1h")
    assert [e["kind"] for e in report["episodes"]] == ["switch_lost", "outage", "errors"]
    assert report["episodes"][2]["gained"] == {"port_rcv_errors": 50000}
    assert "unwatched" in [gap["kind"] for gap in report["gaps"]]

    subnet.revive("spine1")
    subnet.plug("spine2:3")
    bench.rescan()
    bench.ibfabric("ack", "host2")
    assert findings(bench, 0) == {}

    bench.ibfabric("mute", "host[1-3]", "leaf2", "--for", "1h")
    for _ in range(3):
        subnet.kill("host1", "host2", "host3", "leaf2")
        bench.rescan()
        assert list(findings(bench, 0)) == ["muted"]
        subnet.revive("host1", "host2", "host3", "leaf2")
        bench.rescan()
    subnet.kill("host3")
    bench.rescan()
    bench.ibfabric("unmute", "*")
    assert findings(bench, 1) == {"node_lost": ["host3 mlx5_0"]}


def test_only_root_can_make_the_module_forget(bench):
    subnet = bench.start(fat_tree())
    bench.load_idle()
    bench.guest.run("chown 65534 /var/lib/ibfabric")
    bench.ibfabric("record", root=False)
    subnet.pull("host3")
    subnet.pull("spine1:2")
    bench.rescan()

    refused = bench.ibfabric("forget", "host3", root=False, check=False)
    assert refused.returncode == 1 and "needs CAP_NET_ADMIN" in refused.stderr
    assert "is reachable" in bench.ibfabric("forget", "host2", check=False).stderr
    bench.rescan()
    assert bench.guest.exists(bench.node_path("host3"))
    assert list(findings(bench, 1)) == ["node_lost", "link_down"]

    bench.ibfabric("forget", "host3", "spine1:2")
    wait_for(lambda: not bench.guest.exists(bench.node_path("host3")), "host3 to leave sysfs")
    without_history = bench.ibfabric("check", "--db", "/run/none.db").stdout
    assert without_history == "OK: 4 switches, 3 CAs and 6 links\n"
    for step in record, reload:
        step(bench)
        assert findings(bench, 0) == {}
    assert {e["event"] for e in ask(bench, "events", "host3")["events"]} == {"link_down",
                                                                             "node_lost"}
    subnet.plug("host3")
    record(bench)
    subnet.pull("host3")
    reload(bench)
    assert list(findings(bench, 1)) == ["node_lost"]
