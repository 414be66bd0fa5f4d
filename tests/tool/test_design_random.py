# SPDX-License-Identifier: GPL-2.0
"""`check --design` on seeded fabrics. IB_FABRIC_SEEDS=N tries more than the usual few."""

import os
import random

import pytest
from bench import Topology, fat_tree, fat_tree3
from bench.designs import add_hosts, dragonfly, lab, swap, torus, unplug, with_rails
from sanitized import as_json, dump
from tool.replay import Replay

SEEDS = range(int(os.environ.get("IB_FABRIC_SEEDS", 8)))
TIERS = {"host": 0, "leaf": 1, "spin": 2, "core": 3}


def ask(topology, tmp_path, status):
    for lid, node in enumerate(topology, 1):
        node[0 if node.is_switch else 1].lid = lid
    return as_json("check", "--design", "--from", dump(topology, tmp_path / "f"), status=status)


def tier(node):
    return TIERS[node.name[:4]]


def ends(topology):
    return {frozenset((port.node.name, port.number) for port in link) for link in topology.links()}


def swap_some(tree, rng, count, rails):
    """Swaps that share no node or host, as two could undo each other. Returns the ports."""
    ports = [port for node in tree if node.is_switch for port in node.cabled()
             if rails > 1 or tier(port.peer.node)]  # with one rail, a host may be on any leaf
    used, swapped = set(), []
    while len(swapped) < count:
        a, b = rng.sample(ports, 2)
        nodes = [a.node, a.peer.node, b.node, b.peer.node]
        names = {node.name.split()[0] for node in nodes}
        if len(set(nodes)) == 4 and not names & used:
            used |= names
            swap(a, b)
            swapped.append((a, b))
    return swapped


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("shape, rails", [
    (lambda: fat_tree(16, 8, 8, 1), 1), (lambda: fat_tree(16, 8, 12, 2), 4),
    (lambda: fat_tree(24, 6, 12, 3), 8), (lambda: fat_tree3(6, 12), 3)])
def test_exactly_the_swapped_cables_are_found(tmp_path, shape, rails, seed):
    rng, tree = random.Random(seed), with_rails(shape(), rails)
    before = ends(tree)
    swap_some(tree, rng, rng.randint(1, 2), rails)
    wrong = ends(tree) - before
    answer = ask(tree, tmp_path, 1)

    items = [item for f in answer["findings"] if f["severity"] != "note" for item in f["items"]]
    assert {frozenset((i[end]["name"], i[end]["port"]) for end in ("node", "peer"))
            for i in items if i["peer"]} == wrong
    # One that lost an uplink to another is named without a port.
    assert {i["node"]["name"] for i in items} <= {name for cable in wrong for name, _ in cable}
    assert all(switch["tier"] == tier(tree[switch["name"]]) for switch in answer["switches"])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("rails", [2, 4])
def test_following_the_advice_restores_the_cabling(tmp_path, rails, seed):
    rng, tree = random.Random(seed), with_rails(fat_tree(16, 8, 12, 2), rails)
    before, leaves = ends(tree), rng.sample(range(16), 6)
    for i, ports in enumerate([range(1, 7), range(7, 13)]):
        swap(*(tree[f"leaf{leaf}"][port]
               for leaf, port in zip(leaves[2 * i:], rng.sample(ports, 2))))
    swap(*(tree[f"leaf{leaf}"][13 + 2 * spine + rng.randrange(2)].peer
           for leaf, spine in zip(leaves[4:], rng.sample(range(8), 2))))

    advice = {frozenset(item["text"].split(" is on ")[1].split(": swap that end with "))
              for finding in ask(tree, tmp_path, 1)["findings"] if finding["severity"] != "note"
              for item in finding["items"]}
    for pair in advice:
        swap(*map(tree.port, pair))
    assert ends(tree) == before


def uneven_torus(rng):
    topology = torus(*(rng.randint(3, 5) for _ in range(rng.randint(1, 3))),
                     wrap=rng.random() < 0.7)
    most = rng.choice([1, 12])
    for switch in list(topology):
        add_hosts(topology, switch, rng.randint(switch.name == "switch0", most))
    return topology


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("shape", [
    uneven_torus, lab, lambda rng: dragonfly(rng.randint(3, 7), rng.randint(2, 6)),
    lambda rng: dragonfly(rng.randint(2, 5), rng.randint(3, 6), plus=True)])
def test_where_there_is_no_pattern_nothing_is_reported(tmp_path, shape, seed):
    findings = ask(shape(random.Random(seed)), tmp_path, 0)["findings"]
    assert [finding["kind"] for finding in findings] == ["no_pattern"]


@pytest.mark.parametrize("seed", SEEDS)
def test_uplinks_that_are_dealt_round_the_spines_are_not_crossed(tmp_path, seed):
    rng, tree = random.Random(seed), Topology()
    spines = [tree.switch(f"spine{i}", 200) for i in range(rng.randint(2, 12))]
    uplinks = rng.randint(2, 18)
    step = rng.choice([1, uplinks])
    for leaf in range(rng.randint(4, 20)):
        add_hosts(tree, tree.switch(f"leaf{leaf}", 36), 4)
        for uplink in range(uplinks):
            tree.link(f"leaf{leaf}", spines[(leaf * step + uplink) % len(spines)])
    assert ask(tree, tmp_path, 0)["status"] == "ok"


def test_adapters_on_any_leaves_are_no_rails(tmp_path):
    rng, tree = random.Random(1), with_rails(fat_tree(32, 4, 4, 2), 4)
    for adapter in tree.of_kind("ca"):
        swap(adapter[1], rng.choice(tree.of_kind("ca"))[1])
    answer = ask(tree, tmp_path, 0)
    assert "no clear pattern" in answer["findings"][0]["items"][0]["text"]
    assert {switch["rail"] for switch in answer["switches"]} == {None}


@pytest.mark.parametrize("seed", SEEDS)
def test_in_any_muddle_each_host_stands_once_in_slurms_tree(seed):
    rng = random.Random(seed)
    tree = with_rails(rng.choice([fat_tree(8, 4, 6, 2), fat_tree3(3, 8)]), rng.choice([1, 2, 4]))
    ports = [port for node in tree.of_kind("switch") for port in node.ports.values() if port.number]
    for _ in range(rng.choice([3, 10, 50])):
        a, b = rng.sample(ports, 2)
        if a.peer and b.peer and a.peer is not b:
            swap(a, b)
        elif a.peer and not b.peer:
            tree.link(unplug(tree, a), b)
        elif a.peer and a.peer.node.is_switch:
            unplug(tree, a)
    live = Replay(tree)
    live.lose(rng.choice(tree.of_kind("ca")).name, *rng.sample(sorted(tree.nodes), 2))
    kinds = {node.kind for node in tree if not live.nodes[node.name]["REACHABLE"]}
    live.ask("check", "--design", status=2 if "switch" in kinds else 1)

    branches = live.ask("topology", "--slurm")["switches"]
    members = [name for branch in branches for name in branch["members"]]
    assert sorted(members) == sorted({*(node.name.split()[0] for node in tree.of_kind("ca")),
                                      *(branch["name"] for branch in branches[:-1])})
