# SPDX-License-Identifier: GPL-2.0
"""What the netlink header promises to a program other than ours."""

import errno
import json

import pytest

from bench import fat_tree

pytestmark = pytest.mark.kernels("6.12")

# Dumps the ports, with a rescan after the first buffer; then asks for some, and badly.
CLIENT = """
import json, socket, struct
sock = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, 16)

def attributes(data):
    while data:
        size, kind = struct.unpack_from("HH", data)
        yield kind, data[4:size]
        data = data[size + 3 & ~3:]

def ask(family, flags, command, kind=None, value=b"", meanwhile=lambda: None, more=b""):
    body = bytes([command, 1, 0, 0]) + more
    if kind:
        body += struct.pack("HH", 4 + len(value), kind) + value + bytes(-len(value) % 4)
    sock.send(struct.pack("IHHII", 16 + len(body), family, flags, 0, 0) + body)
    found, interrupted = [], False
    while True:
        data = sock.recv(8192)
        while data:
            size, kind, flags = struct.unpack_from("IHH", data)
            interrupted |= bool(flags & 0x10)
            if kind in (2, 3):
                return found, interrupted, -struct.unpack_from("i", data, 16)[0]
            found.append(dict(attributes(data[20:size])))
            data = data[size:]
        meanwhile()
        meanwhile = lambda: None

def rescan():
    with open("/sys/class/infiniband_fabric/fabric0/rescan", "w") as file:
        file.write("1")

[family] = struct.unpack("H", ask(16, 5, 3, 2, b"ib_fabric\\0")[0][0][1])
ports, interrupted, error = ask(family, 0x301, 3, 1, struct.pack("I", 0), rescan)

def ids(ports):
    return [[struct.unpack("Q", port[2])[0], port[3][0]] for port in ports]

def some(value):
    return ask(family, 0x301, 8, value and 47, value, more=struct.pack("HHI", 8, 1, 0))

first, second = sorted({guid for guid, _ in ids(ports)})[:2]
wanted = (second, 3), (1, 0), (first, 0), (second, 200), (second, 1)
print(json.dumps({
    "ports": ids(ports),
    "some": ids(some(b"".join(struct.pack("QB7x", *port) for port in wanted))[0]),
    "bad lists": [some(b"")[2], some(bytes(17))[2]],
    "interrupted": interrupted,
    "errors": [error, ask(family, 0x301, 3, 1, struct.pack("I", 7))[2], ask(family, 0x301, 3)[2]],
}))
"""


def test_a_dump_is_flagged_only_when_the_topology_changed_under_it(bench):
    subnet = bench.start(fat_tree(radix=24))
    bench.load_idle(sysfs_detail="nodes")
    ports = sorted([node.guid, number] for node in bench.topology for number in node.ports)

    def dump():
        return json.loads(bench.guest.run(["python3", "-IS", "-c", CLIENT]).stdout)

    quiet = {"ports": ports, "interrupted": False, "errors": [0, errno.ENODEV, errno.EINVAL]}
    first, second = (bench.topology[name].guid for name in ("spine0", "spine1"))
    quiet |= {"some": [[second, 3], *([first, number] for number in range(25)), [second, 1]],
              "bad lists": [errno.EINVAL] * 2}
    assert dump() == quiet
    for change in (lambda: subnet.pull("host3"), lambda: subnet.set_rate("host2", "1X", "SDR"),
                   subnet.move_lids):
        change()
        assert dump() == quiet | {"interrupted": True}


def test_another_network_namespace_has_no_family(bench):
    bench.start(fat_tree())
    bench.load_idle(sysfs_detail="nodes")
    result = bench.guest.run(["unshare", "--net", bench.machine.install("ibfabric"), "links"],
                             check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "network namespace" in result.stderr
