# SPDX-License-Identifier: GPL-2.0
"""`tables`, `route` and the unicast part of `check --routing`."""

import random
from functools import cache

import pytest

from bench import Topology, fat_tree, wire
from bench.tables import (ask, ibroute, ibtracert, join, misroute, multicast_tables,
                          patch_switch_info)

pytestmark = pytest.mark.kernels("6.12")

REAL = ["avakas-qdr", "dgx-ndr", "lab-self-links", "sx6036-fdr10", "two-hosts", "voltaire-lmc"]


def findings(bench, status):
    return {f["kind"]: f for f in ask(bench, "check", "--routing", status=status)["findings"]}


def unicast_table(bench, switch):
    return {entry["lid"]: entry["port"]
            for entry in ask(bench, "tables", "--unicast", switch)["unicast"]}


def as_ibtracert(route):
    def number(end):
        return end["port"] if end["type"] == "switch" else 1

    return [(number(hop["from"]), number(hop["to"]), hop["to"]["lid"]) for hop in route["hops"]]


@pytest.mark.parametrize("name", REAL)
def test_real_fabrics_agree_with_ibtracert_and_ibroute(bench, real_fabric, name):
    topology = real_fabric(f"{name}.topo")
    subnet = bench.start(topology)
    bench.load(sweep_interval_ms=0, counter_interval_ms=0, traps=False, sysfs_detail="nodes")
    table_of = cache(lambda lid: ibroute(subnet, lid))
    trace = cache(lambda source, lid: ibtracert(subnet, source, lid))
    ends = [p for p in topology.reachable(topology.default_port()) if not p.node.is_switch]
    ends += [switch[0] for switch in topology.of_kind("switch")]
    dice = random.Random(name)

    for source in dice.sample(ends, 2):
        others = dice.choices([end for end in ends if end is not source], k=50)
        lids = [subnet.lid(end) for end in (source, *others)]
        routes = ask(bench, "route", *lids)["routes"]
        assert [(r["from"]["lid"], r["lid"]) for r in routes] == [
            pair for lid in lids[1:] for pair in ((lids[0], lid), (lid, lids[0]))]
        for route in routes:
            assert route["result"] == "arrived"
            assert as_ibtracert(route) == trace(route["from"]["lid"], route["lid"])
            for end in (hop["from"] for hop in route["hops"] if hop["from"]["type"] == "switch"):
                # ibroute leaves out the top LID when that is a multiple of 64.
                if route["lid"] % 64 or route["lid"] in table_of(end["lid"]):
                    assert table_of(end["lid"])[route["lid"]] == end["port"]

    lid = subnet.lid(dice.choice(topology.of_kind("switch")))
    table = unicast_table(bench, lid)
    if max(table) % 64 == 0:
        del table[max(table)]
    assert table == table_of(lid)
    assert not bench.mads.sets


def test_a_route_shows_its_links_and_reads_little(bench):
    topology = fat_tree(2, 1)
    topology.port("host3").lid = 300
    subnet = bench.start(topology)
    subnet.set_rate("leaf1:3", "1X")
    subnet.set_counters("spine0:1", symbol_error=7)
    bench.load_idle()
    blocks = bench.mads.record(mgmt_class=wire.SMP_DR, attribute=wire.LFT)

    there, back = ask(bench, "route", "host1", "host3")["routes"]
    assert [(h["from"]["name"], h["from"]["port"]) for h in there["hops"]] == [
        ("host1 mlx5_0", 1), ("leaf0", 3), ("spine0", 2), ("leaf1", 2)]
    assert [h["degraded"] for h in there["hops"]] == ["none", "none", "width", "none"]
    assert [h["data_rate_bps"] for h in there["hops"]] == [100e9, 100e9, 25e9, 100e9]
    assert (there["narrowest_hop"], back["narrowest_hop"]) == (3, 2)
    assert there["hops"][1]["to"]["errors"] == {"symbol_error": 7}
    assert sorted((x.node.name, x.modifier) for x in blocks) == [
        (name, block) for name in ("leaf0", "leaf1", "spine0") for block in (0, 300 // 64)]

    text = bench.ibfabric("route", "host1", "host3").stdout
    assert "Narrowest: 1X EDR, 25 Gb/s of data, spine0:2 <-> leaf1:3" in text
    assert "symbol_error 0/7" in text and "one possible path" in text
    assert "host3 mlx5_0" in bench.ibfabric("tables", "leaf0").stdout

    for arguments, cause in [(("route", "host1", "0"), "not a unicast LID"),
                             (("route", "host1", "0xc000"), "not a unicast LID"),
                             (("route", "70000", "host1"), "not a unicast LID"),
                             (("route", "host1", "299"), "no port has LID 299"),
                             (("tables", "host1"), "not a switch"),
                             (("mcast", "0xbfff"), "not a multicast LID"),
                             (("mcast", "0xffff"), "not a multicast LID")]:
        result = bench.ibfabric(*arguments, check=False)
        assert result.returncode == 2 and cause in result.stderr


def test_where_a_broken_route_ends(bench):
    subnet = bench.start(fat_tree(2, 1))
    bench.load_idle()
    lid = subnet.lid("host3")
    assert not findings(bench, 0)

    def expect(result, node, port, hops, status=1, check_status=2):
        answer = ask(bench, "route", "host1", "host3", status=status)
        there = answer["routes"][0]
        assert (there["result"], len(there["hops"])) == (result, hops)
        assert (there["stop"]["name"], there["stop"]["port"]) == (node, port)
        assert answer["complete"] == (status == 1)
        found = findings(bench, check_status)
        assert list(found) == [f"route_{result}"]
        return found[f"route_{result}"]["items"]

    for switch, port, result, hops in [
            ("spine0", 255, "no_entry", 2), ("spine0", 99, "bad_port", 2),
            ("leaf1", 4, "port_down", 3), ("leaf1", 3, "loop", 4),
            ("leaf1", 1, "wrong_end", 4), ("leaf1", 0, "wrong_end", 3)]:
        with misroute(bench, switch, lid, port):
            (item,) = expect(result, switch, port % 255 or None, hops)
            assert item["text"].startswith(f"LID {lid} (host3 mlx5_0): ")
    with patch_switch_info(bench, "spine0", 6, lid - 1):
        expect("above_top", "spine0", None, 2)
    with patch_switch_info(bench, "spine0", 0, 0):
        expect("not_linear", "spine0", None, 2, status=2, check_status=3)
        assert "random forwarding tables are unsupported" in bench.ibfabric(
            "tables", "spine0", check=False).stdout
    with misroute(bench, "spine0", subnet.lid("leaf1"), 255):
        assert findings(bench, 1)["route_no_entry"]["severity"] == "warning"

    # Neither the SM nor the module has noticed this one.
    subnet.stop_sm()
    subnet.pull("host3")
    result = bench.ibfabric("route", "host1", "host3", check=False)
    assert result.returncode == 1 and "Broken: leaf1:2 is DOWN" in result.stdout


def test_a_link_that_came_back_since_the_sweep_is_not_called_down(bench):
    subnet = bench.start(fat_tree(2, 2))
    subnet.pull("leaf1:3")
    mlid = join(subnet, 1, "host0", "host3")
    bench.load_idle()
    subnet.plug("leaf1:3")
    routes = ask(bench, "route", "host3", "spine0", status=2)["routes"]
    assert [route["result"] for route in routes] == ["unknown_peer"] * 2
    assert (bench.topology["leaf1"].guid, 3) in multicast_tables(subnet)[mlid]
    assert list(findings(bench, 3)) == ["route_unknown_peer"]


def test_lmc_and_hosts_with_several_hcas(bench):
    topology = fat_tree(2, 2, lmc=1)
    for leaf, host in ("leaf0", "host1"), ("leaf1", "host3"):
        topology.link(leaf, topology.ca(f"{host}b", description=f"{host} mlx5_1"))
    subnet = bench.start(topology)
    bench.load_idle()

    rails = ask(bench, "route", "host1", "host3")["routes"][::2]
    assert [(r["from"]["name"], r["to"]["name"]) for r in rails] == [
        ("host1 mlx5_0", "host3 mlx5_0"), ("host1 mlx5_1", "host3 mlx5_1")]
    routes = ask(bench, "route", "--all", "host1", "host3")["routes"]
    assert len({(r["from"]["lid"], r["lid"]) for r in routes}) == 16
    for route in routes:
        assert as_ibtracert(route) == ibtracert(subnet, route["from"]["lid"], route["lid"])
    second = subnet.lid("host3") + 1
    assert ask(bench, "route", "host0", second)["routes"][0]["lid"] == second
    with misroute(bench, "leaf0", second, 255):
        assert list(findings(bench, 2)) == ["route_no_entry"]


@pytest.mark.parametrize("name, socket", [("host3 mlx5_2", "leaf1:2"), ("host3 mlx5_0", "leaf1:5")])
def test_a_replaced_hca_is_not_followed_but_a_lost_one_is(bench, name, socket):
    topology = fat_tree(radix=8)
    topology.link("leaf1:6", topology.ca("second", description="host3 mlx5_1"))
    topology.ca("new", description=name)
    subnet = bench.start(topology)
    bench.load_idle()
    subnet.pull("host3")
    bench.rescan()
    ask(bench, "route", "host1", "host3", status=1)

    subnet.plug(socket, "new")
    bench.rescan()
    routes = ask(bench, "route", "host1", "host3")["routes"][::2]
    assert sorted(int(route["to"]["guid"], 16) for route in routes) == sorted(
        topology[node].guid for node in ("second", "new"))


@pytest.mark.parametrize("top", [64, 0xbfff])
def test_the_top_lid_and_high_ports(bench, top):
    topology = Topology()
    switch = topology.switch("switch0", 254)
    for number in 1, 128, 254:
        topology.link(switch[number], topology.ca(f"host{number}"))
    topology.port("host254").lid = top
    subnet = bench.start(topology)
    assert subnet.lid("host254") == top
    bench.load_idle(sysfs_detail="nodes")

    there, back = ask(bench, "route", "host128", "host254")["routes"]
    assert (there["hops"][1]["from"]["port"], back["hops"][1]["from"]["port"]) == (254, 128)
    assert unicast_table(bench, "switch0") == {**ibroute(subnet, subnet.lid(switch)), top: 254}
