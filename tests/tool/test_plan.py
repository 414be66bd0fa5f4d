# SPDX-License-Identifier: GPL-2.0
"""What `diff` and `check --expect` find against a cabling plan."""

import random

import pytest
from bench import Topology, fat_tree, fat_tree3, star
from bench.designs import unplug
from plans import HEADER, QUANTUM, QUANTUM2, Site, cables, move, rotate
from replay import Replay
from sanitized import CASES, as_json, ibfabric


@pytest.fixture
def tree():
    """Hosts are on ports 1 to 4 of a leaf, and the spines on 5 and 6."""
    return fat_tree(leaves=4, hosts_per_leaf=4, radix=10)


@pytest.fixture
def site(tree, tmp_path):
    return Site(tree, tmp_path)


@pytest.fixture
def rails(tmp_path):
    topology = Topology()
    for rail in range(2):
        topology.switch(f"rail{rail}", 4)
        for host in "gpu1", "gpu2":
            topology.link(f"rail{rail}", topology.ca(f"{host}-{rail}"))
            topology[f"{host}-{rail}"].description = f"{host} mlx5_{rail}".encode()
    site = Site(topology, tmp_path)
    site.lines = [HEADER, *(f"rail{r},{h},gpu{h},mlx5_{r}" for h in (1, 2) for r in (0, 1))]
    return site


def test_a_fabric_that_is_as_planned(site):
    assert site.diff(status=0) == {"fabric": "file", "changes": [], "cables_not_compared": 0}
    assert ibfabric("check", "--expect", *site.files()).stdout.startswith("OK")


def test_a_swap_is_one_finding_that_says_what_to_move(tree, site):
    rotate(tree, "leaf0:2", "leaf1:1")
    a, b = site.row("leaf0,2"), site.row("leaf1,1")
    text = (f"rows {a}, {b}: swapped: move the cable of host1 mlx5_0:1 from leaf1:1 to leaf0:2, "
            "and that of host4 mlx5_0:1 from leaf0:2 to leaf1:1")
    assert ibfabric("diff", *site.files(), status=1).stdout == f"~ {text}\n"
    [finding] = as_json("check", "--expect", *site.files(), status=1)["findings"]
    assert (finding["kind"], [item["text"] for item in finding["items"]]) == ("unexpected", [text])


def moves(change):
    return {tuple(f"{m[end]['name']}:{m[end]['port']}" for end in ("from", "to"))
            for m in change["moves"]}


def test_crossed_rails_are_mended_at_the_host(rails):
    rotate(rails.topology, "rail0:2", "rail1:2")
    [change] = rails.diff()["changes"]
    assert change["rows"] == [4, 5]
    assert moves(change) == {("gpu2 mlx5_0:1", "gpu2 mlx5_1:1"), ("gpu2 mlx5_1:1", "gpu2 mlx5_0:1")}


def test_the_order_of_a_rows_ends_changes_no_advice(tree, site):
    rotate(tree, "leaf0:5", "leaf1:6")
    told = site.told()
    site.lines[1:] = ["{2},{3},{0},{1}".format(*line.split(",")) for line in site.lines[1:]]
    assert site.told() == told


def test_three_cables_in_each_others_ports_are_one_finding(tree, site):
    rotate(tree, "leaf0:1", "leaf0:2", "leaf0:5")
    [change] = site.diff()["changes"]
    assert moves(change) == {("leaf0:2", "leaf0:1"), ("leaf0:5", "leaf0:2"), ("leaf0:1", "leaf0:5")}


def test_missing_extra_and_misplaced_cables(tree, site):
    unplug(tree, "leaf0:5")
    move(tree, "leaf1:1", "leaf1:9")
    move(tree, "leaf2:5", "leaf2:9")
    move(tree, "spine0:3", "spine0:9")
    tree.link("leaf3:9", "spine1:9")
    tree.link("spine1:10", tree.ca("rogue"))
    assert site.told() == [
        ("link_missing", f"row {site.row('leaf0,5')}: missing cable spine0:1 <-> leaf0:5"),
        ("link_moved", f"row {site.row('leaf2,5')}: wrong port: move the cable of leaf2:9 from "
                       "spine0:9 to spine0:3, and its other end from leaf2:9 to leaf2:5"),
        ("link_moved", f"row {site.row('leaf1,1')}: wrong port: move the cable of host4 mlx5_0:1 "
                       "from leaf1:9 to leaf1:1"),
        ("link_new", "extra cable spine1:9 <-> leaf3:9"),
        ("link_new", "extra cable spine1:10 <-> rogue mlx5_0:1")]


def test_a_cable_in_the_port_of_a_missing_one(tree, site):
    unplug(tree, "leaf0:6")
    move(tree, "leaf0:5", "leaf0:6")
    missing, moved = site.diff()["changes"]
    assert (missing["change"], missing["rows"]) == ("link_missing", [site.row("leaf0,6")])
    assert moves(moved) == {("leaf0:6", "leaf0:5")}


def test_the_wrong_port_of_an_adapter(tree, site):
    tree.link("leaf0:9", tree.ca("dual", 2)[2])
    site.lines.append("leaf0,9,dual,mlx5_0/1")
    assert moves(*site.diff()["changes"]) == {("dual mlx5_0:2", "dual mlx5_0:1")}


@pytest.mark.parametrize("seed", range(12))
def test_exactly_the_swapped_cables_are_found(tmp_path, seed):
    rng = random.Random(seed)
    tree = fat_tree3(pods=3, radix=6) if seed % 2 else fat_tree(6, 3, 6, uplinks=2)
    site = Site(tree, tmp_path)
    picked = rng.sample(list(enumerate(cables(tree), 2)), 2 * rng.randint(1, 8))
    pairs = list(zip(picked[::2], picked[1::2]))
    for (_, one), (_, other) in pairs:
        rotate(tree, rng.choice(one), rng.choice(other))
    changes = site.diff()["changes"]
    assert {change["change"] for change in changes} == {"link_swapped"}
    assert [change["rows"] for change in changes] == sorted(sorted([a[0], b[0]]) for a, b in pairs)


@pytest.mark.parametrize("seed", range(12))
def test_doing_as_told_mends_any_muddle(tmp_path, seed):
    rng = random.Random(seed)
    tree = fat_tree(4, 2, 3, uplinks=2, radix=10)
    site, planned = Site(tree, tmp_path), {*cables(tree)}
    ports = [node[n] for node in tree if node.is_switch for n in range(1, 11)]
    for _ in range(rng.randint(5, 40)):
        a, b = rng.sample(ports, 2)
        if a.peer and b.peer and a.peer is not b:
            rotate(tree, a, b)
        elif a.peer and not b.peer and rng.random() < 0.7:
            move(tree, a, b)
        elif a.peer and a.peer.node.is_switch:
            unplug(tree, a)
        elif not a.peer and not b.peer:
            tree.link(a, b)

    def port(end):
        return tree[end["name"].split()[0]][end["port"]]

    to_plug = []
    for change in site.diff()["changes"]:
        if change["change"] == "link_new":
            unplug(tree, port(change["new"]["node"]))
        elif change["change"] == "link_missing":
            to_plug.append([port(end) for end in change["old"].values()])
        targets = {port(m["from"]): port(m["to"]) for m in change["moves"]}
        for plug in targets:
            if plug.peer:
                far = unplug(tree, plug)
                to_plug.append([targets[plug], targets.get(far, far)])
    for a, b in to_plug:
        tree.link(a, b)
    assert {*cables(tree)} == planned


@pytest.mark.parametrize("wanted, outside", [
    (lambda line: "leaf0" in line, 18),
    (lambda line: "leaf0" in line or "spine0" in line, 15),
    (lambda line: "host" in line, 8),
    (lambda line: "host" not in line, 16),
    (lambda line: "host0," in line or "host4," in line, 22),
], ids=["a rack", "a rack with a spine", "hosts", "switches", "a rack of rails"])
def test_a_plan_may_cover_a_part(site, wanted, outside):
    site.lines[1:] = filter(wanted, site.lines[1:])
    assert site.diff(status=0)["cables_not_compared"] == outside
    [note] = as_json("check", "--expect", *site.files())["findings"]
    assert (note["kind"], len(note["items"])) == ("plan_partial", outside)


def test_an_extra_host_in_the_planned_rack(tree, site):
    site.lines[1:] = [line for line in site.lines if "leaf0" in line]
    tree.link("leaf0:9", tree.ca("here"))
    tree.link("leaf1:9", tree.ca("there"))
    assert site.told() == [("link_new", "extra cable leaf0:9 <-> here mlx5_0:1")]


def test_a_port_that_is_to_stay_empty(tree, site):
    site.lines[1:] = ["leaf0,9,,", ",,leaf0,1"]
    assert site.told() == [("link_new", "row 3: extra cable leaf0:1 <-> host0 mlx5_0:1")]


def test_a_missing_switch_is_one_finding(tree, site):
    for port in list(tree["spine1"].cabled()):
        unplug(tree, port)
    del tree.nodes["spine1"]
    assert site.told() == [("node_missing",
                            "rows 6, 7, 8, 9: missing 'spine1': no device has this name")]


def test_names_and_ports_that_fit_nothing_or_too_much(rails):
    rails.topology["gpu2-1"].description = b"MT4129 ConnectX7 Mellanox Technologies"
    rails.lines[1:4] = ["rail0,1,gpu1,1", "rail1,77,gpu1,mlx5_1", "rail0,2,gpu,mlx5_0"]
    rails.lines.append("rail0,4,gpu1,mlx5_2")
    assert [text for _, text in rails.told()] == [
        "row 2: 'gpu1' is ambiguous: it fits gpu1 mlx5_0 and gpu1 mlx5_1; give the whole name",
        "row 4: unknown name 'gpu': rail0:2 leads to gpu2 mlx5_0:1",
        "row 5: unknown name 'gpu2 mlx5_1': rail1:2 leads to "
        "MT4129 ConnectX7 Mellanox Technologies:1",
        "row 3: rail1 has no port '77'",
        "row 6: missing 'gpu1 mlx5_2', planned on rail0:4: no device has this name"]


@pytest.mark.parametrize("description, device, port", [
    ("gpu1 mlx5_0", "GPU1", "MLX5_0"), ("gpu1 mlx5_0", "gpu1  mlx5_0", "Port 1"),
    ("gpu1 mlx5_0", "gpu1.example.org", "mlx5_0:1"), ("gpu1.example.org mlx5_0", "gpu1", "mlx5_0"),
    ("gpu1 mlx5_0", "gpu1", "HCA-1"), ("gpu1 HCA-1", "gpu1", "mlx5_0 port 1"),
    ("gpu1 ibp26s0", "gpu1", "ibp26s0"), ("gpu1 mlx5_0", "0xabc", ""),
])
def test_ways_to_name_an_adapter(rails, description, device, port):
    node = rails.topology["gpu1-0"]
    node.description, node.guid = description.encode(), 0xabc
    rails.lines[1] = f"rail0,1,{device},{port}"
    rails.diff(status=0)


def test_a_mapped_name_serves_as_well_as_the_description(tree, site, tmp_path):
    (tmp_path / "map").write_text(f'{tree["leaf0"].guid:#x} "rack1"\n')
    site.lines[site.row("leaf0,1") - 1] = "rack1,1,host0,1"
    site.diff("--node-name-map", str(tmp_path / "map"), status=0)
    assert site.told()[0][0] == "name_unknown"


def test_a_cable_may_be_listed_from_both_ends_but_a_port_has_one_use(site):
    site.lines.append("host0,1,leaf0,1")
    site.diff(status=0)
    site.lines[1:1] = ["leaf0,9,host1,1"]
    assert site.told() == [("plan_conflict", f"rows 2, {site.row('leaf0,2')}: "
                                             "the plan has two uses for host1 mlx5_0:1")]


@pytest.mark.parametrize("device_id, ports, labels, wrong", [
    (QUANTUM2, 65, {"1/1": 1, "10/1": 19, "1/10/2": 20, "IB1/11/1": 21, "Port 32/2": 64, "7": 7},
     ["33/1", "10/3", "0/1", "1/10", "2/10/1"]),
    (QUANTUM2, 129, {"10/1/1": 37, "1/10/1/2": 38, "10/2": 39, "32/2/2": 128, "1/2/1": 3,
                     "IB1/2/1": 5, "1/3/1": 9}, ["10/1/3", "33/1/1"]),
    (QUANTUM, 41, {"19": 19, "1/20": 20, "IB1/40": 40}, ["10/1", "1/41"]),
    (QUANTUM, 81, {"10/1": 19, "10/2": 20, "40/2": 80, "1/11/2": 22, "IB1/12": 23}, ["41/1"]),
    (0xd2f4, 145, {"19": 19}, ["10/1", "1/2"]),
])
def test_front_panel_labels(tmp_path, device_id, ports, labels, wrong):
    topology = Topology()
    switch = topology.switch("MF0;leaf:MQM/U1", ports)
    switch.device_id = device_id
    for number in labels.values():
        topology.link(switch[number], topology.ca(f"host{number}"))
    site = Site(topology, tmp_path)
    site.lines[1:] = [*(f"leaf,{label},," for label in wrong),
                      *(f"leaf,{label},host{number},1" for label, number in labels.items())]
    assert [(change["change"], change["rows"]) for change in site.diff()["changes"]] == [
        ("port_unknown", [row]) for row in range(2, 2 + len(wrong))]


@pytest.mark.parametrize("device_id, ports, panel", [
    (QUANTUM2, 65, " (panel 10/1)"), (QUANTUM2, 129, " (panel 5/2/1)"), (QUANTUM, 41, ""),
    (QUANTUM, 81, " (panel 10/1)")])
def test_findings_give_the_label(tmp_path, device_id, ports, panel):
    site = Site(star(1, ports), tmp_path)
    site.topology["switch0"].device_id = device_id
    site.lines[1] = "switch0,19,host0,1"
    assert site.told()[0][1].endswith(f" to switch0:19{panel}")


@pytest.mark.parametrize("width, speed, met, unmet", [
    ("4X", "NDR", ["NDR", "4xNDR", "400G", "400 Gb/s", "400000", "NDR 400Gbps", "", "n/a", "4X"],
     ["HDR", "2X NDR", "NDR200", "200", "1X"]),
    ("2X", "HDR", ["HDR100", "2X HDR", "100"], ["HDR", "EDR"]),
    ("4X", "FDR", ["56G", "FDR", "54.5"], ["FDR10", "40G"]),
    ("4X", "QDR", ["40", "32 Gbit/s", "IB QDR"], ["FDR10"]),
])
def test_a_rate_column(tmp_path, width, speed, met, unmet):
    site = Site(star(len(met + unmet), width=width, speed=speed), tmp_path)
    site.lines = [f"{line},{rate}" for line, rate in zip(site.lines, ["Speed", *unmet, *met])]
    changes = site.diff()["changes"]
    assert [(change["change"], change["rows"]) for change in changes] == [
        ("link_rate", [row]) for row in range(2, 2 + len(unmet))]
    assert f"is {width} {speed}, not 4X {unmet[0]}" in changes[0]["text"]


def test_plans_and_topologies_may_be_expected_together(site):
    plan = site.files()[0]
    healthy = CASES / "healthy.topo"
    found = as_json("check", "--from", healthy, "-e", healthy, "-e", plan, status=2)["findings"]
    assert found[0]["text"].endswith(f"differences from {plan}")


def test_live_what_the_module_saw_go_is_told_once(tree, site):
    plan, live = str(site.files()[0]), Replay(tree)
    assert live.ask("diff", plan)["changes"] == []
    live.link("leaf0:5", STATE="PORT_DOWN")
    live.link("host7", STATE="PORT_DOWN")
    live.nodes["host7"]["REACHABLE"] = None
    changes = live.ask("diff", plan, status=1)["changes"]
    assert [change["text"].split(": ", 1)[1] for change in changes] == [
        "missing 'host7', planned on leaf1:4: it is lost", "missing cable spine0:1 <-> leaf0:5"]
    findings = live.ask("check", "--expect", plan, status=1)["findings"]
    assert {finding["kind"] for finding in findings} == {"link_down", "node_lost"}


def test_live_a_replaced_adapter_is_no_difference(tree, site):
    plan = str(site.files()[0])
    unplug(tree, "host7")
    tree.link("leaf1:4", tree.ca("new"))
    tree["new"].description = tree["host7"].description
    live = Replay(tree)
    live.nodes["host7"]["REACHABLE"] = None
    assert live.run("diff", plan).stdout == ""


def test_live_an_offline_fabric_is_not_compared(tree, site):
    plan = str(site.files()[0])
    rotate(tree, "leaf0:1", "leaf0:2")
    live = Replay(tree)
    live.fabric["STATUS"] = "STATUS_OFFLINE"
    assert "offline" in live.run("diff", plan, status=2).stderr
    found = live.ask("check", "--expect", plan, status=3)
    assert [finding["kind"] for finding in found["findings"]] == ["offline"]
