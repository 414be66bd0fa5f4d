# SPDX-License-Identifier: GPL-2.0
"""Repairs and retirements: ack, forget, and adapters that were replaced."""

import pytest
from bench import fat_tree
from recorded import HOUR, MINUTE, SECOND, Recorded

FACTORY = "MT4129 ConnectX7   Mellanox Technologies"


@pytest.fixture
def fabric():
    """Leaf N has hosts 2N and 2N + 1 on ports 1 and 2, and the spines on 3 and 4."""
    fabric = Recorded(fat_tree())
    fabric.record()
    return fabric


def flap(fabric, port, times=3):
    for _ in range(times):
        fabric.wait(SECOND)
        fabric.flap(port)
    fabric.wait(SECOND)


def told_the_module(fabric):
    file = fabric.directory / "forgotten"
    names = {f"{node.guid:#018x}": node.name for node in fabric.topology}
    lines = file.read_text().split() if file.exists() else []
    return [names[line[:18]] + line[18:] for line in lines]


@pytest.mark.parametrize("end", ["leaf1:1", "host2"])
def test_an_acked_link_is_judged_anew_and_no_other(fabric, end):
    for host in "host2", "host3":
        flap(fabric, host)
    [link] = fabric.ask("ack", end)["links"]
    assert {link["node"]["name"], link["peer"]["name"]} == {"leaf1", "host2 mlx5_0"}
    fabric.reload()
    flap(fabric, "host2", 2)
    assert [text.split()[2] for text in fabric.findings(1)["link_flapping"]] == ["host3"]
    flap(fabric, "host2", 1)
    assert len(fabric.findings(1)["link_flapping"]) == 2


def test_errors_count_from_the_ack_and_stay_in_the_history(fabric):
    for port in "host2", "leaf1:1":
        fabric.gain(port, SYMBOL_ERROR=5000)
    fabric.wait(MINUTE)
    assert len(fabric.findings(1)["errors"]) == 2
    fabric.run("ack", "host2")
    fabric.record()
    assert fabric.findings(0) == {}
    assert "up to 2026-05-29 00:01:30)" in fabric.run("report", "host2", "--since", "1h").stdout
    assert len(fabric.ask("check", "--since", "1h", "--until", "40s", status=1)["findings"]) == 1

    fabric.gain("host2", SYMBOL_ERROR=200)
    fabric.record()
    [text] = fabric.findings(1)["errors"]
    assert "symbol_error +200 " in text


def test_an_ack_covers_outages_that_the_ring_lost_before_it(fabric):
    flap(fabric, "host2", 9)
    del fabric.events[:-1]
    assert "link_flapping" in fabric.findings(1)
    fabric.run("ack", "host2")
    assert "link_flapping" not in fabric.findings(0)


def test_an_ack_hides_nothing_that_is_still_wrong(fabric):
    fabric.pull("leaf1:3")
    fabric.set_width("host2", "1X")
    fabric.run("ack", "leaf1:[1,3]")
    assert set(fabric.findings(1)) == {"link_down", "link_degraded"}


@pytest.mark.parametrize("reload_first", [False, True])
def test_a_forgotten_host_is_gone_until_it_returns(fabric, reload_first):
    flap(fabric, "host2")
    fabric.kill("host2", "host3")
    fabric.record()
    if reload_first:
        fabric.reload()
    assert [node["name"] for node in fabric.ask("forget", "host2")["nodes"]] == ["host2 mlx5_0"]
    assert told_the_module(fabric) == ["host2:0"]
    for step in fabric.record, fabric.reload, fabric.record:
        step()
        [(kind, [item])] = fabric.findings(1).items()
        assert kind == "node_lost" and item.startswith("host3")
        assert "host2" not in fabric.run("metrics").stdout + fabric.run("links").stdout
    assert "node_lost" in [event["event"] for event in fabric.ask("events", "host2")["events"]]

    fabric.revive("host2", "host3")
    fabric.record()
    assert fabric.findings(0) == {}
    fabric.kill("host2")
    assert set(fabric.findings(1)) == {"node_lost"}


def test_one_that_returns_and_goes_between_two_records_is_lost_anew(fabric):
    fabric.kill("host2")
    fabric.run("forget", "host2")
    fabric.revive("host2")
    fabric.wait(SECOND)
    fabric.kill("host2")
    fabric.record()
    fabric.reload()
    assert set(fabric.findings(1)) == {"node_lost"}


def test_a_forgotten_cable_is_gone_until_it_returns(fabric):
    fabric.pull("leaf1:3")
    assert fabric.run("forget", "spine0:2").stdout == "Forgot the cable spine0:2 <-> leaf1:3.\n"
    assert told_the_module(fabric) == ["spine0:2"]
    for step in fabric.record, fabric.reload, fabric.record:
        step()
        assert fabric.findings(0) == {} and not fabric.ask("links", "--down")["links"]
    fabric.plug("leaf1:3")
    fabric.wait(SECOND)
    fabric.pull("leaf1:3")
    fabric.record()
    fabric.reload()
    assert set(fabric.findings(1)) == {"link_down"}


def test_a_switch_goes_only_with_what_it_would_orphan(fabric):
    fabric.lose("leaf1", "host2", "host3")
    assert "host3 mlx5_0 is lost too" in fabric.run("forget", "leaf1", "host2", status=1).stderr
    assert "switch_lost" in fabric.findings(2) and not told_the_module(fabric)
    fabric.run("forget", "leaf1", "host[2-3]")
    assert fabric.findings(0) == {}


@pytest.mark.parametrize("arguments, message", [
    (["forget", "host2", "host3"], "host3 mlx5_0 (0x"), (["forget", "host"], "matches 4 nodes"),
    (["forget", "leaf1:3"], "is up"), (["forget", "leaf1:1"], "left with no cable"),
    (["forget", "leaf1:5"], "no cable is known"), (["ack", "leaf1:5"], "no cable is known"),
    (["ack", "leaf1"], "name the ports"),
])
def test_a_slip_changes_nothing(fabric, arguments, message):
    fabric.kill("host2")
    assert message in fabric.run(*arguments, status=1).stderr
    assert set(fabric.findings(1)) == {"node_lost"} and not told_the_module(fabric)
    assert fabric.sql("SELECT * FROM excuse") == []


def test_nothing_is_forgotten_while_nothing_is_seen(fabric):
    fabric.lose(*fabric.nodes)
    fabric.fabric["STATUS"] = "STATUS_OFFLINE"
    assert "is not known" in fabric.run("forget", "host2", status=1).stderr


@pytest.mark.parametrize("description, left", [("host2 mlx5_0", 0), ("host9 mlx5_0", 1)])
def test_a_replaced_adapter_goes_by_itself_if_its_name_lives_on(fabric, description, left):
    flap(fabric, "host2")
    fabric.replace("host2", description)
    for step in fabric.record, fabric.reload:
        step()
        assert len(fabric.ask("nodes", "--lost")["nodes"]) == left
        assert set(fabric.findings(left)) == ({"node_replaced", "link_flapping"} if left else set())


def test_a_mute_passes_to_the_new_adapter(fabric):
    fabric.run("mute", "host2", "--for", "1h")
    fabric.replace("host2", FACTORY)
    flap(fabric, "new")
    assert set(fabric.findings(0)) == {"muted"}
    fabric.nodes["new"]["DESC"] = b"host2 mlx5_0"
    fabric.record()
    fabric.set_width("new", "1X")
    [mute] = fabric.ask("mute")["mutes"]
    assert int(mute["node"]["guid"], 16) == fabric.topology["new"].guid
    assert set(fabric.findings(0)) == {"muted"}
    fabric.record(after=HOUR)
    assert set(fabric.findings(1)) == {"link_degraded"}


def test_a_mute_does_not_pass_to_another_host_on_its_port(fabric):
    fabric.run("mute", "host2", "--for", "1h")
    fabric.replace("host2", "host9 mlx5_0")
    fabric.set_width("new", "1X")
    assert "link_degraded" in fabric.findings(1)


@pytest.mark.parametrize("nameless", [False, True])
def test_an_adapter_whose_cable_a_known_one_takes_stays_lost(nameless):
    topology = fat_tree()
    for host in ("host2", "host3") * nameless:
        topology[host].description = FACTORY.encode()
    fabric = Recorded(topology)
    fabric.record()
    fabric.kill("host2")
    fabric.record()
    fabric.recable("host3", "leaf1:1")
    for step in fabric.record, fabric.reload, fabric.record:
        step()
        [lost] = fabric.ask("nodes", "--lost")["nodes"]
        assert int(lost["guid"], 16) == topology["host2"].guid
        assert set(fabric.findings(1)) == {"node_lost"}
    fabric.run("forget", lost["guid"])
    assert fabric.findings(0) == {}


def test_a_newcomer_replaces_a_nameless_adapter():
    topology = fat_tree()
    topology["host2"].description = FACTORY.encode()
    fabric = Recorded(topology)
    fabric.record()
    fabric.replace("host2", FACTORY)
    fabric.record()
    assert fabric.findings(0) == {} and not fabric.ask("nodes", "--lost")["nodes"]


def test_an_adapter_that_was_replaced_before_the_first_record_is_not_lost(fabric):
    fabric.replace("host2", "host2 ibp12s0")
    for file in fabric.db.parent.iterdir():
        file.unlink()
    for step in lambda: None, fabric.record, fabric.reload:
        step()
        assert set(fabric.findings(0)) == {"node_replaced"}
