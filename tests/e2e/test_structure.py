# SPDX-License-Identifier: GPL-2.0
"""Chassis, subnet managers and partitions; and how live reads deal with what goes wrong."""

import json
import re
import signal

import pytest

from bench import fat_tree, star, wire
from bench.directors import DIRECTORS, directors, grouped_listing
from bench.tables import ask

pytestmark = pytest.mark.kernels("6.12")

KEY = 0x1badc0de5ec12e70


def unread(bench, *arguments):
    answer = ask(bench, *arguments, "--timeout", 100, status=2)
    assert answer["complete"] is False
    return {node["name"]: node["reason"] for node in answer["unread"]}


def test_directors(bench):
    subnet = bench.start(directors(*DIRECTORS, every_port=False))
    bench.load(sweep_interval_ms=0, counter_interval_ms=0, traps=False, sysfs_detail="nodes")
    expected = bench.guest.run(["ibnetdiscover", "-g", "-o", "8"], timeout=600).stdout
    assert grouped_listing(bench.ibfabric("topology", "-g").stdout) == grouped_listing(expected)

    # A board that died is still in its slot.
    subnet.kill("v5a32-L1-2", "core1-L07-1")
    bench.rescan()
    lost = [(c["model"], b["slot"], b["chip"]) for c in ask(bench, "chassis")["chassis"]
            for b in c["boards"] if not b["reachable"]]
    assert sorted(lost) == [("IS5300", 7, 1), ("ISR9288", 1, 2)]
    assert "(chassis core1 slot L07) is lost" in bench.ibfabric("check", check=False).stdout


def test_subnet_managers(bench):
    subnet = bench.start(star(4), sm="host1", sm_options=["-p", "9", "-k", hex(KEY)])
    bench.load_idle()
    standby = subnet.start_sm("host2", "-p", "3", "-k", hex(KEY))

    def summary(status):
        answer = ask(bench, "sm", status=status)
        return ([(sm["name"].split()[0], sm["state"], sm["priority"])
                 for sm in answer["subnet_managers"]], [f["kind"] for f in answer["faults"]])

    def activity():
        return int(re.search(r"activity count (\d+)", subnet.run("sminfo").stdout)[1])

    assert summary(0) == ([("host1", "master", 9), ("host2", "standby", 3)], [])
    before = activity()
    assert before <= ask(bench, "sm")["subnet_managers"][0]["activity"] <= activity()

    def smuggle_key(x):
        x.data[8:16] = KEY.to_bytes(8, "big")

    with bench.mads.rewrite(smuggle_key, attribute=wire.SM_INFO) as hook:
        shown = bench.ibfabric("sm").stdout + bench.ibfabric("sm", "--json").stdout
    assert hook.hits == 4 and f"{KEY:x}" not in shown and str(KEY) not in shown

    def usurp(x):
        x.data[20] |= 3

    with bench.mads.rewrite(usurp, node="host2", attribute=wire.SM_INFO):
        assert summary(1)[1] == ["sm_several_masters"]
    subnet.stop_sm(standby)

    subnet.sms[0].process.send_signal(signal.SIGSTOP)
    assert summary(1) == ([("host1", "silent", None)], ["sm_master_silent"])
    subnet.stop_sm()
    assert summary(1) == ([], ["sm_no_master"])
    assert "the last one was on host1" in bench.ibfabric("sm", check=False).stdout
    found = ask(bench, "check", "--routing", status=2)["findings"]
    assert [finding["kind"] for finding in found] == ["sm_no_master"]


def test_partitions(bench):
    topology = star(4)
    subnet = bench.start(topology)
    one, two, three = (hex(topology.port(f"host{i}").guid) for i in (1, 2, 3))
    (subnet.directory / "partitions.conf").write_text(
        f"Default=0x7fff : ALL=limited, SELF=full ;\nstorage=0x12 : {one}=full, {two}=limited ;\n"
        + "".join(f"p{key}={key} : {three}=full ;\n" for key in range(0x100, 0x128)))
    subnet.settle()
    bench.load_idle()

    partitions = {p["partition"]: [[port["name"].split()[0] for port in p[kind]]
                                   for kind in ("full", "limited")]
                  for p in ask(bench, "pkeys")["partitions"]}
    assert partitions == {0x12: [["host1"], ["host2"]],
                          0x7fff: [["host0"], ["host1", "host2", "host3", "switch0"]],
                          **{key: [["host3"], []] for key in range(0x100, 0x128)}}

    for name, number in ("host3", []), ("switch0", ["0"]), ("switch0", ["3"]):
        text = subnet.run("smpquery", "pkeys", str(subnet.lid(name)), *number).stdout
        keys = [int(key, 16) for key in re.findall(r"0x(\w{4})", text)]
        (port,) = ask(bench, "pkeys", ":".join([name, *number]))["ports"]
        assert {e["index"]: e["pkey"] for e in port["pkeys"]} == {
            index: key for index, key in enumerate(keys) if key & 0x7fff}
        assert port["capacity"] == len(keys)

    text = bench.ibfabric("pkeys", "--pkey", "0x8012").stdout
    assert text.startswith("Partition 0x0012: 1 full, 1 limited\n") and "host3" not in text
    assert re.search(r"0x0012 +0x0012 +limited", bench.ibfabric("pkeys", "host2").stdout)
    assert not bench.mads.sets


def test_what_cannot_be_read_is_said(bench):
    subnet = bench.start(fat_tree(3, 1))
    bench.load_idle()

    for command in ["sm"], ["pkeys"], ["mcast"], ["tables", "leaf0"], ["route", "host0", "host3"]:
        result = bench.ibfabric(*command, "--json", root=False, check=False)
        assert result.returncode == 2 and json.loads(result.stdout)["complete"] is False
        assert "umad device of mlx5_0 port 1: Permission denied; run this as root" in result.stderr
    result = bench.ibfabric("check", "--routing", root=False, check=False)
    assert result.returncode == 3 and "routing was not checked" in result.stdout

    with bench.mads.drop(node="leaf1", attribute=wire.LFT):
        assert unread(bench, "route", "host0", "host3") == {"leaf1": "silent"}
        found = ask(bench, "check", "--routing", "--timeout", 100, status=3)["findings"]
        assert [finding["kind"] for finding in found] == ["routing_incomplete"]
    with bench.mads.refuse(wire.BAD_FIELD, node="leaf1", attribute=wire.LFT):
        assert "Incomplete: 1 device could not be read.\n  leaf1: it refused" in bench.ibfabric(
            "tables", "leaf1", check=False).stdout

    def another_block(x):
        x.reply[23] ^= 1

    with bench.mads.rewrite(another_block, attribute=wire.LFT):
        assert unread(bench, "tables", "leaf1") == {"leaf1": "refused"}

    whole = ask(bench, "tables", "leaf1")
    with bench.mads.drop(attribute=wire.LFT, times=1), bench.mads.duplicate(), \
            bench.mads.refuse(wire.BUSY, attribute=wire.SWITCH_INFO, times=2):
        assert ask(bench, "tables", "leaf1") == whole

    with bench.mads.hook(lambda x: setattr(x, "latency", 1.2), attribute=wire.LFT):
        on_terminal = bench.guest.run(["script", "-qec", bench.machine.install("ibfabric")
                                       + " check --routing", "/dev/null"]).stdout
    assert re.search(r"Reading unicast tables: \d of 4", on_terminal)

    # The cached route to each of these now ends at the other.
    subnet.swap("spine0:2", "spine0:3")
    tables = bench.mads.record(attribute=(wire.LFT, wire.MFT, wire.SWITCH_INFO))
    assert unread(bench, "tables", "leaf1") == {"leaf1": "moved"}
    assert not tables and not bench.mads.sets


def test_m_key(bench):
    topology = star(60)
    bench.start(topology)
    bench.load_idle(sysfs_detail="nodes")
    for node in topology:
        node.m_key, node.m_key_level = KEY, 0 if node.name == "host0" else 2

    reasons = list(unread(bench, "pkeys").values())
    assert len(reasons) == 60 and reasons.count("silent") < 30 and "skipped" in reasons

    path = "/run/m_key"
    for text in (f"{KEY:#x}\n", f"\ufeff# ours\r\n\r\n  {KEY:#X} \r\n", str(KEY),
                 f"guid 0x0\nm_key {KEY:#018x}\nm_key_lease_period 0\nsm_key 0x01\nlog_prefix\n"):
        bench.guest.write(path, text.encode())
        assert ask(bench, "tables", "switch0", "--m-key-file", path)["complete"]
    piped = bench.guest.run(f"{bench.machine.install('ibfabric')} sm --m-key-file - <{path}")
    assert "master" in piped.stdout

    for text, cause in [(f"{KEY:x}", ":1: not a key"), ("0000000000001234", ":1: this may or"),
                        (f"{KEY:#x}\n0x2\n", ":2: a second key"), ("\n", "has no M_Key")]:
        bench.guest.write(path, text.encode())
        result = bench.ibfabric("sm", "--m-key-file", path, check=False)
        assert result.returncode == 2 and cause in result.stderr
        assert f"{KEY:x}" not in result.stderr
