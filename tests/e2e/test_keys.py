# SPDX-License-Identifier: GPL-2.0
"""A different M_Key for each port, judged by the SMPs that reach the ports."""

import errno
import json

import pytest

from bench import fat_tree, star, wire
from bench.host import roles, wait_roles
from bench.keys import end_ports, key_files, protect, wrongly_keyed
from bench.truth import assert_true, marked, news
from tool.replay import ENUM

pytestmark = pytest.mark.kernels("6.12")

DIR = "/run/sm-cache"
DEFAULT = 0x1122334455667788
IDLE = {"sweep_interval_ms": 0, "counter_interval_ms": 0, "traps": False}
TRACING = "/sys/kernel/tracing"

# Sends each list of attributes as IB_FABRIC_CMD_SET_KEYS, and prints the errno and the echo.
CLIENT = """
import json, socket, struct, sys
sock = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, 16)

def ask(family, flags, command, attributes):
    body = bytes([command, 1, 0, 0]) + b"".join(
        struct.pack("HH", 4 + len(value), kind) + value + bytes(-len(value) % 4)
        for kind, value in attributes)
    if len(body) > 65536:
        sock.setsockopt(socket.SOL_SOCKET, 32, len(body))  # SO_SNDBUFFORCE
        sock.setsockopt(270, 10, 1)  # NETLINK_CAP_ACK: there is no room for an echo
    sock.send(struct.pack("IHHII", 16 + len(body), family, flags, 0, 0) + body)
    return sock.recv(8192)

reply = ask(16, 1, 3, [(2, b"ib_fabric\\0")])
[family] = struct.unpack_from("H", reply, reply.index(b"\\6\\0\\1\\0", 20) + 4)
for request in json.loads(sys.argv[2]):
    reply = ask(family, 5, int(sys.argv[1]),
                [(kind, bytes.fromhex(text) * n) for kind, text, n, m in request for _ in range(m)])
    print(-struct.unpack_from("i", reply, 16)[0], reply.hex())
"""


def write_files(bench, files=None):
    bench.guest.run(["mkdir", "-p", DIR])
    for name, text in (files or key_files(bench.topology)).items():
        bench.guest.write(f"{DIR}/{name}", text.encode())


def load_keys(bench):
    write_files(bench)
    result = bench.ibfabric("keys", "load", DIR)
    bench.wait_generation(1)
    bench.rescan()
    return result


def start_protected(bench, topology, **parameters):
    """Returns all that the guest will send, from its very first MAD."""
    protect(topology)
    bench.start(topology)
    seen = bench.mads.record()
    bench.load(wait=False, await_keys=True, **IDLE, **parameters)
    return seen


def test_no_smp_carries_a_wrong_key(bench):
    topology = fat_tree(radix=6)
    dual = topology.ca("dual", 2)
    topology.link("leaf0", dual[1])
    topology.link("leaf1", dual[2])
    seen = start_protected(bench, marked(topology), m_key=hex(DEFAULT))
    topology["host2"][1].m_key, topology["host2"].m_key = 0, DEFAULT
    assert "await_keys" in roles(bench)["mlx5_0:1"] and not seen

    assert load_keys(bench).stdout == f"Loaded 9 keys from {DIR}\n"
    assert_true(bench)
    assert not wrongly_keyed(seen)
    asked = [x for x in seen if x.group == "smp" and x.attribute == wire.NODE_INFO]
    assert asked[0].hop0
    for mgmt_class in wire.SMP_DR, wire.SMP_LID:
        assert {x.entry.key() for x in asked if x.mgmt_class == mgmt_class and x.entry} == {
            port.key() for port in end_ports(topology)}

    # The graph is now wrong about who is behind four ports, and the files are right.
    bench.subnet.swap("leaf0:2", "leaf1:2")
    bench.subnet.swap("leaf0:3", "leaf0:4")
    assert json.loads(bench.ibfabric("status", "--json").stdout)["fabrics"][0]["keys"] == 9
    write_files(bench)
    bench.guest.write("/run/m_key", hex(DEFAULT))
    del seen[:]
    assert "moved" in bench.ibfabric("pkeys", "--json", "--m-key-file", "/run/m_key",
                                     check=False).stdout
    load_keys(bench)
    assert_true(bench)
    assert not wrongly_keyed(seen)

    bench.events()
    del seen[:]
    protect(topology, "rotated")
    load_keys(bench)
    for command in ["pkeys"], ["sm"], ["tables", "spine1"], ["route", "host1", "host3"]:
        assert json.loads(bench.ibfabric(*command, "--json").stdout)["complete"]
    assert news(bench) == [] and not wrongly_keyed(seen)


def test_keys_change_only_whole_and_never_show(bench):
    topology, guest = marked(star(ports=2)), bench.guest
    seen = start_protected(bench, topology)
    guest.run(f"mountpoint -q {TRACING} || mount -t tracefs tracefs {TRACING}")
    guest.write(f"{TRACING}/events/ib_fabric/enable", 1)
    load_keys(bench)
    bench.events()
    good = key_files(topology)
    keys = [port.key() for port in end_ports(topology)]

    # The same files again cause no sweep.
    generation = bench.generation()
    said = [bench.ibfabric("keys", "load", DIR, "--json")]
    bench.rescan()
    assert bench.generation() == generation + 1

    for name, text in good.items():
        write_files(bench, good | {name: text[:-9]})
        said += [bench.ibfabric("keys", "load", DIR, check=False),
                 bench.ibfabric("sm", check=False)]
        assert [(r.returncode, "cut short" in r.stderr) for r in said[-2:]] == [
            (1, True), (2, True)]
    write_files(bench)
    denied = guest.run(["setpriv", "--bounding-set=-net_admin", "--inh-caps=-net_admin",
                        bench.machine.install("ibfabric"), "keys", "clear"], check=False)
    assert denied.returncode == 1 and "CAP_NET_ADMIN" in denied.stderr

    def send(*requests, prefix=()):
        lines = guest.run([*prefix, "python3", "-IS", "-c", CLIENT, ENUM["CMD_SET_KEYS"],
                           json.dumps(requests)]).stdout.splitlines()
        assert not any("5e" * 8 in line for line in lines)
        return [int(line.split()[0]) for line in lines]

    entry, kind = "01" * 8 + "5e" * 8, ENUM["A_KEYS"]
    assert send([], prefix=["setpriv", "--bounding-set=-net_admin"]) == [errno.EPERM]
    assert send([(kind, entry, 2, 1)], [(kind, entry + "00", 1, 1)], [(kind, "00" * 16, 1, 1)],
                [(ENUM["A_NEIGHBORS"], "01" * 24, 1, 1)], [(kind, entry, 2048, 513)]) == [
        *[errno.EINVAL] * 4, errno.E2BIG]
    assert news(bench) == [] and not wrongly_keyed(seen)

    trace = guest.read(f"{TRACING}/trace")
    guest.write(f"{TRACING}/events/ib_fabric/enable", 0)
    guest.write(f"{TRACING}/trace", "")
    assert "ib_fabric_mad_sent" in trace
    text = str([trace, bench.snapshot(), guest.tree("/sys/kernel/debug/ib_fabric"), guest.dmesg(),
                guest.tree("/sys/module/ib_fabric/parameters"), bench.uevents(),
                [r.stdout + r.stderr for r in said], bench.ibfabric("status", "--json").stdout])
    text = text.lower().replace(":", "")
    for key in keys:
        for spelling in f"{key >> 32:08x}", str(key), key.to_bytes(8, "little").hex():
            assert spelling not in text

    for node in topology:
        node.m_key_level = 0
    bench.set_parameter("m_key", hex(DEFAULT))
    bench.ibfabric("keys", "clear")
    bench.rescan()
    del seen[:]
    bench.rescan()
    assert {x.request[24:32] for x in seen if x.group == "smp"} == {DEFAULT.to_bytes(8, "big")}


def test_a_module_that_was_shut_out_takes_a_full_subnet_of_keys(bench):
    topology = marked(star(ports=2))
    protect(topology)
    bench.start(topology)
    bench.load(wait=False, **IDLE)
    wait_roles(bench, {"mlx5_0:1": "unused: refuses SMPs (restricted VF, firewall, m_key)"})

    # Others on both sides of ours, so that ours lie in the middle of the tables.
    files, directory = key_files(topology), bench.guest.shared / "sm-cache"
    pairs = [(n, n << 40 | 1 << 63) for n in range(1, 137_001)]
    files["guid2mkey"] += "".join(f"{a:#x} 0x1\n{b:#x} 0x2\n" for a, b in pairs[:25_000])
    files["neighbors"] += "".join(f"{a:#x}:1 {b:#x}:1\n{b:#x}:1 {a:#x}:1\n" for a, b in pairs)
    directory.mkdir(exist_ok=True)
    for name, text in files.items():
        (directory / name).write_text(text)
    assert "Loaded 50003 keys" in bench.ibfabric("keys", "load", directory).stdout
    bench.wait_generation(1)
    seen = bench.mads.record()
    bench.rescan()
    assert_true(bench)
    assert seen and not wrongly_keyed(seen)
