# SPDX-License-Identifier: GPL-2.0
"""Living with a site's OpenSM: late names, its record of subscriptions, and its partitions."""

import json
import struct
from contextlib import closing, contextmanager

import pytest

from bench import star, wait_for, wire
from bench.host import UNTIMED, assert_told, status, wait_roles, wait_traps
from bench.ibsim import PACKET

pytestmark = pytest.mark.kernels("6.12", pytest.param("debug", marks=pytest.mark.slow))

FACTORY = b"MT4123 ConnectX6 Mellanox Technologies"
TRAPS = [64, 65, 128, 144]


def ask(bench, *arguments):
    return json.loads(bench.ibfabric(*arguments, "--json", check=False).stdout)


def findings(bench):
    return {f["kind"]: [item["text"] for item in f["items"]]
            for f in ask(bench, "check")["findings"]}


def listen(bench, state="active", **parameters):
    bench.load(**UNTIMED | parameters)
    wait_traps(bench, state)
    bench.wait_event("ready")
    bench.events()


@contextmanager
def renamed(subnet, name, description):
    """The node tells the real OpenSM, with a Notice as its ib_types.h has it."""
    subnet.topology[name].description = description.encode()
    lid, mad = subnet.lid(name), wire.smp(wire.NOTICE, path=None)
    mad[3] = wire.TRAP
    struct.pack_into(">B2xBHH2x2xHxBIH", mad, wire.DATA, 0x84, 1, 144, lid, lid, 1, 0, 1)
    with closing(subnet.sim.connect(subnet.topology.port(name))) as client:
        client.socket.send(PACKET.pack(subnet.lid(subnet.sms[0].port), lid, 0, 0, 0, 256) + mad)
        yield


def test_trap_144_tells_of_a_new_name(bench):
    subnet = bench.start(star(3, ports=3), sm="host1")
    listen(bench)
    for name in "host2", "switch0", "host0":
        with renamed(subnet, name, f"new-{name} x"):
            event = bench.wait_event("node_renamed", IB_OLD_HOST=name)
        assert event["IB_NODE_DESC"] == f"new-{name}_x"
        assert_told(bench, f"node_renamed new-{name}")
    last = ask(bench, "events")["events"][-1]
    assert (last["description"], last["old_description"]) == ("new-host0 x", "host0 mlx5_0")
    assert ', was "host2 mlx5_0")' in bench.ibfabric("events").stdout


def test_a_booting_host_keeps_its_name_until_it_has_another(bench):
    subnet = bench.start(star(3, ports=3))
    listen(bench)
    host = bench.topology["host2"]
    subnet.pull("host2")
    assert_told(bench, "link_down switch0:3", "node_lost host2")
    host.description = FACTORY
    subnet.plug("host2")
    assert bench.wait_event("link_up")["IB_PEER_HOST"] == "host2"
    assert_told(bench, "link_up switch0:3", "node_found host2")
    assert bench.node("host2")["node_desc"] == FACTORY.decode()
    [node] = ask(bench, "nodes", "host2")["nodes"]
    assert (node["name"], node["description"]) == ("host2 mlx5_0", FACTORY.decode())

    # With no trap and no timer
    host.description = b"gpu2 mlx5_0"
    assert bench.wait_event("node_renamed")["IB_OLD_DESC"] == "host2_mlx5_0"
    assert_told(bench, "node_renamed gpu2")


def subscribed(bench, *hosts):
    wanted = sorted((bench.topology.port(host).guid, trap) for host in hosts for trap in TRAPS)
    wait_for(lambda: bench.subnet.sms[0].subscriptions() == wanted,
             f"OpenSM to have just the subscriptions of {hosts}")


@pytest.mark.kernels("6.12", "debug")
def test_no_subscription_is_left_behind(bench):
    subnet = bench.start(star(4, ports=4), sm="host2")
    listen(bench)
    first = bench.hcas[0]
    first.ports[0].only_qp = first.ports[0].private_qp
    subscribed(bench, "host0")

    # The same port comes back, and then has its P_Key at another index.
    subnet.pull("host0")
    bench.wait_event("offline")
    subnet.plug("host0")
    bench.wait_event("ready")
    wait_traps(bench)
    informs = bench.mads.record(attribute=wire.INFORM_INFO, when=lambda x: x.reply)
    bench.set_pkeys(first, [0x8001, 0xffff])
    wait_for(lambda: len(informs) >= len(TRAPS), "a new subscription")
    subscribed(bench, "host0")
    subnet.pull("host3")
    bench.wait_event("node_lost", IB_NODE_HOST="host3")

    # It comes back as a standby.
    bench.add_hca("host1")
    wait_roles(bench, {"mlx5_1:1": "standby"})
    subnet.pull("host0")
    subscribed(bench, "host0", "host1")
    subnet.plug("host0")
    subscribed(bench, "host1")

    # The SA is deaf when it is first told.
    subnet.silence("host2")
    told = bench.mads.record(attribute=wire.INFORM_INFO, when=lambda x: not x.request[79])
    bench.set_parameter("traps", False)
    wait_for(lambda: len(told) >= len(TRAPS), "a first try")
    subnet.silence("host2", False)
    subscribed(bench)

    bench.set_parameter("traps", True)
    wait_traps(bench)
    bench.unload()
    subscribed(bench)


def partition(bench, members):
    (bench.subnet.directory / "partitions.conf").write_text(f"Default=0x7fff : {members} ;\n")
    bench.subnet.settle()


def test_a_limited_member_asks_only_full_ones_and_says_so(bench):
    subnet = bench.start(star(4, ports=4), sm="host1")
    full = f"{bench.topology.port('host2').guid:#x}=full"
    partition(bench, f"ALL=limited, SELF=full, {full}")
    asked = bench.mads.record(mgmt_class=wire.PMA)
    listen(bench, "limited", counter_interval_ms=100, refresh_interval_s=86400)
    bench.rescan()
    assert {x.node.name for x in asked} == {"host1", "host2"}
    assert findings(bench) == {"counters_limited": [
        "switch0:1 and 3 more ports", "host0 mlx5_0:1", "host3 mlx5_0:1"]}
    assert "limited member" in bench.ibfabric("status").stdout

    # The tables are cached, and a change is found by the refresh.
    bench.mads.reset()
    bench.wait_passes(3, counters=True)
    assert bench.mads.count(wire.SMP, wire.PKEY_TABLE) == 0
    partition(bench, f"ALL=limited, ALL_SWITCHES=full, SELF=full, {full}")
    bench.rescan()
    assert {x.node.name for x in asked} == {"host1", "host2", "switch0"}

    partition(bench, "ALL=full")
    wait_traps(bench)
    wait_for(lambda: findings(bench) == {}, "all counters")

    # While it runs. A query that was under way may still be repeated.
    partition(bench, "ALL=limited, SELF=full")
    wait_traps(bench, "limited")
    bench.wait_passes(2, counters=True)
    asked.clear()
    bench.wait_passes(2, counters=True)
    assert {x.node.name for x in asked} == {"host1"}
    reports = status(bench)["trap_reports"]
    subnet.pull("host3")
    assert status(bench)["trap_reports"] == reports


def test_the_smp_firewall_is_named(bench):
    bench.start(star())
    bench.mads.drop(mgmt_class=wire.SMP, hop0=False)
    bench.load_idle(retries=0)
    [item] = findings(bench)["node_silent"]
    assert item.startswith("host0 mlx5_0:1") and "SMP firewall" in item
