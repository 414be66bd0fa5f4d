# SPDX-License-Identifier: GPL-2.0
"""Today's build keeps all that each earlier release offered, and works with either half of it."""

import json
import re
import shutil
from collections import defaultdict
from contextlib import closing

import pytest

from bench import REPO, Bench, fat_tree, parse_topology, wire
from bench.directors import DIRECTORS
from bench.host import UNTIMED
from bench.kernels import build_command
from bench.tables import flip_branch, join, misroute
from integration import facts
from integration.release import RELEASES, Release

CACHED = ["status", "nodes", "links --all", "port leaf0", "port host1", "errors", "events",
          "topology", "check", "chassis --ports", "metrics"]
LIVE = ["sm", "pkeys", "pkeys host1", "tables leaf0", "route host1 host3", "mcast"]
SAVED = {"baseline": "errors --json", "plain": "topology", "grouped": "topology --grouping"}
SINCE = ["errors --since baseline", "diff plain", "diff grouped",
         "check --since baseline --expect plain"]


@pytest.fixture(params=RELEASES)
def release(request):
    return Release(request.param)


def assert_kept(release, old, new):
    assert old
    gone = sorted(fact for fact in set(old) - set(new)
                  if not any(re.fullmatch(pattern, fact) for pattern in release.corrected))
    assert not gone, f"{len(gone)} of the release's facts are gone:\n" + "\n".join(gone[:60])


def in_sources(release, pattern):
    found = {name for path in (release.source / "tools").rglob("*.[ch]")
             for name in re.findall(pattern, path.read_text())}
    assert found, pattern
    return found


def test_the_netlink_numbers_are_kept(release, tmp_path):
    old, new = (set(facts.of_header(tree, tmp_path)) for tree in (release.source, REPO))
    assert_kept(release, old, new)


def test_the_subcommands_and_options_are_kept(release, tmp_path):
    command = release.command()
    old = set(facts.of_options(command, command))
    assert in_sources(release, r'"([\w-]+)", \w+_argument') == set(
        re.findall(r"option '--([\w-]+)'", "\n".join(old)))
    assert_kept(release, old, facts.of_options(build_command(tmp_path), command))


def fabric():
    topology = fat_tree(2, 1, 4, uplinks=2, radix=10)
    topology.link("leaf1", topology.router("gateway"))
    topology.link(DIRECTORS["is5300"](topology)[0], "spine0")
    topology["leaf0"].enhanced_port0 = True
    topology["leaf0"].pma = topology["host1"].pma = "additional"
    topology["host2"].pma = "basic"
    for name in "twin", "mute", "new", "waiting":
        topology.ca(name)
    for lid, node in enumerate(topology, 1):
        topology.port(node).lid = lid
    return topology


class Story:
    """One module through health, faults and an outage, with each command asked along the way.

    The facts are kept by who showed them: "module", or the name of a command.
    """

    def __init__(self, bench, module, commands):
        self.bench, self.commands, self.facts = bench, commands, defaultdict(set)
        bench.load(wait=False, module=module)
        self.note("module", "parameter", facts.of_parameters(bench))
        bench.unload()
        self.subnet, self.module = bench.start(fabric()), module
        for chapter in self.health, self.changes, self.faults, self.outage:
            self.chapter = chapter.__name__
            chapter()

    def note(self, who, what, lines):
        self.facts[who].update(f"{what}: {line}" for line in lines)

    def run(self, who, question):
        return self.bench.guest.run(f"cd /run; {self.commands[who]} {question}", check=False)

    def ask(self, *questions):
        for question in questions:
            for who in self.commands:
                metrics = question.startswith("metrics")
                done = self.run(who, question + " --json" * (not metrics))
                self.note(who, f"{self.chapter}: {question}", [
                    f"status {done.returncode}",
                    *(facts.of_metrics(done.stdout) if metrics else
                      facts.of_json(json.loads(done.stdout or "null")))])

    def look(self):
        self.note("module", f"{self.chapter}: sysfs", facts.of_sysfs(self.bench))
        self.note("module", f"{self.chapter}: uevent", facts.of_uevents(self.bench.events()))

    def health(self):
        bench, subnet = self.bench, self.subnet
        mlid = join(subnet, 1, "leaf0", "host1", "host5")
        subnet.set_counters("host1", symbol_error=7, port_rcv_errors=2**40)
        subnet.set_counters("leaf0:3", link_error_recovery=1)
        bench.load(module=self.module, **UNTIMED | {"sysfs_detail": "counters"}, traps=False,
                   timeout_ms=50, retries=1, refresh_interval_s=604800)
        bench.rescan()
        self.ask("rescan")
        self.look()
        self.ask(*CACHED, *LIVE, f"mcast {mlid}", "top", "metrics --detail compact",
                 "metrics --detail links")
        with misroute(bench, "leaf0", subnet.lid("host3"), 255), \
                flip_branch(bench, "leaf0:9", mlid):
            self.ask("route host2 host3", f"mcast {mlid}", "check --routing")
        with bench.mads.refuse(wire.BAD_FIELD, node="host0", attribute=wire.SM_INFO):
            self.ask("check --routing --all")
        with bench.mads.refuse(wire.BAD_FIELD, node="leaf1", attribute=wire.LFT):
            self.ask("route host1 host5")

        for name, question in SAVED.items():
            bench.guest.write(f"/run/{name}", self.run("release", question).stdout)
        assert json.loads(self.run("today", "errors --since baseline --json").stdout)["ports"] == []
        for name in "plain", "grouped":
            read = parse_topology(self.run("today", f"topology --from {name}").stdout)
            assert cables(read) == cables(bench.topology)

    def changes(self):
        bench, subnet = self.bench, self.subnet
        subnet.set_counters("host1", symbol_error=3, port_rcv_errors=2**40 + 1)
        subnet.set_counters("host2", VL15_dropped=0xffff)
        subnet.set_rate("host3", "1X", "QDR")
        for _ in range(3):
            subnet.flap("host4")
        with subnet.change():
            subnet.swap("host5", "host6")
            subnet.pull("host7")
            subnet.pull("leaf1:5")
            subnet.plug("leaf1:9", "new")
        bench.rescan()
        self.look()
        self.ask(*CACHED, *SINCE, "links --flapping", "links --degraded", "links --down")

    def faults(self):
        bench, subnet, topology = self.bench, self.subnet, self.bench.topology
        topology["twin"].guid = topology["host1"].guid
        topology["host2"].pma = None
        subnet.silence("mute")
        with subnet.change():
            subnet.plug("leaf1:8", "twin")
            subnet.plug("leaf1:10", "mute")
            subnet.kill(topology["spine0"][5].peer.node)
        subnet.stop_sm()
        subnet.plug("leaf0:8", "waiting")
        subnet.set_lid("host5", subnet.lid("host4"))
        bench.rescan()
        self.look()
        self.ask(*CACHED, *SINCE, "port leaf1", "sm")

    def outage(self):
        bench = self.bench
        bench.set_parameter("event_burst", 1)
        self.subnet.kill("leaf1")
        bench.rescan()
        # Whether one of them gets through depends on the time since the last.
        self.note("module", "uevent", facts.of_uevents(
            [{**event, "IB_DROPPED": "some"} for event in bench.events()
             if event["IB_EVENT"] == "overflow"]))
        bench.remove_hca(bench.hcas[0])
        bench.wait_event("offline")
        self.look()
        self.ask("status", "check", "metrics")
        for who in self.commands:
            events = json.loads(self.run(who, "events --json").stdout)["events"]
            self.note(who, "events", facts.of_json(
                [{**event, "dropped": bool(event["dropped"])} if "dropped" in event else event
                 for event in events if not event["node"]]))


def cables(topology):
    return {frozenset((port.node.guid, port.node.description, port.number, port.width, port.speed)
                      for port in link) for link in topology.links()}


def assert_brings_out_everything(story, release):
    """What the story does not bring out could go unnoticed."""
    module, command = ("\n".join(story.facts[who]) for who in ("module", "release"))
    kinds = re.findall(r"\tIB_FABRIC_EVENT_(?!A_)(\w+)",
                       (release.source / facts.HEADER).read_text())
    assert set(re.findall(r"uevent: (\w+)", module)) == set(map(str.lower, kinds))
    abi = next((release.source / "Documentation/ABI").rglob("sysfs-*")).read_text()
    documented = re.findall(r"^What:.*/(\w+)$", abi, re.M) + re.findall(r"\bIB_[A-Z_]+", abi)
    assert set(documented) - set(re.findall(r"\w+", module)) == set()
    assert in_sources(release, r'jadd\w*\([^,]*, "(\w+)"') - set(
        re.findall(r"\.(\w+)", command)) == set()
    assert in_sources(release, r'family\("(\w+)"') - set(re.findall(r": (\w+) ", command)) == set()


@pytest.mark.kernels("6.12")
def test_either_module_works_with_either_command_as_the_release_did(release, bench):
    """A package upgrade leaves the old module loaded, and a rollback the new one."""
    shared = bench.guest.shared
    commands = {"release": shutil.copy(release.command(), shared / "ibfabric-release"),
                "today": bench.machine.install("ibfabric")}
    module = shutil.copy(release.module(bench.kernel), shared / "ib_fabric-release.ko")
    with closing(Bench(bench.machine)) as other:
        old = Story(other, module, commands)
    assert_brings_out_everything(old, release)
    new = Story(bench, None, commands)

    pairs = {"today's module": ("module", new.facts["module"]),
             "today's command, today's module": ("release", new.facts["today"]),
             "today's command, old module": ("release", old.facts["today"]),
             "old command, today's module": ("release", new.facts["release"])}
    assert_kept(release,
                {f"{name}: {fact}" for name, (who, _) in pairs.items() for fact in old.facts[who]},
                {f"{name}: {fact}" for name, (_, found) in pairs.items() for fact in found})
