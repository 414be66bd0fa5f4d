# SPDX-License-Identifier: GPL-2.0
"""Random faults and changes on a small fabric, while the module's timers and traps run.

A step starts a fault, changes the fabric under it, and ends the fault. The module must then
show the truth within one refresh, with each event that is due and no other. The seed fixes
the steps, but not how they interleave with the module's passes.
"""

import os
import random
import signal
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing

from . import wire
from .drills import Drills
from .generators import fat_tree
from .recabling import Recabling
from .scenario import DEBUGFS, Bench, Event, Machine
from .topology import Node, Port, Redirect
from .traffic import Exchange, Hook
from .truth import in_reach, marked, misplaced, summary, untruths
from .util import PATIENCE, BenchError, wait_for

REFRESH_S = 2
# The passes that may follow a refresh: a node that changed its shape is lost, then found.
GRACE_PASSES = 3
STEPS_PER_DRILL = 5
PARAMETERS = {"sweep_interval_ms": 300, "counter_interval_ms": 500, "max_ports": 64,
              "refresh_interval_s": REFRESH_S, "event_burst": 65536}
# Enough tries that chance does not use them all up
PATIENT = {"timeout_ms": 250, "retries": 9}
HASTY = {"timeout_ms": 100, "retries": 1}


def _require(complaints: list[str], what: str) -> None:
    if complaints:
        raise AssertionError(f"{what}:\n  " + "\n  ".join(complaints[:30]))


class Chaos:
    """Faults and changes return a few words on what they did; a change may have nothing to do."""

    def __init__(self, bench: Bench, seed: int, say: Callable[[str], object] = print) -> None:
        self.bench, self.say = bench, say
        self.dice = random.Random(seed)
        self.steps = 0
        self.done: Counter[str] = Counter()
        self.events: Counter[str] = Counter()
        self.topology = fat_tree(3, 2, 1, radix=3)
        self.topology.ca("xdr", 2)
        marked(self.topology)
        for node in self.topology:
            node.pma = self.dice.choice(["basic", "no-ietf", "extended", "additional"])
        self.subnet = bench.start(self.topology)
        self.recabling = Recabling(self.subnet, self.dice)
        self.others = self.recabling.others
        self._fault = ExitStack()
        self._touched = self.recabling.touched  # changed since the module could last see them
        self._slandered: set[Port] = set()  # not seen since a device lied
        self._mute = self._lying = False
        self._faults = [self.calm, self.loss, self.disorder, self.busy, self.dead_pma,
                        self.redirect, self.silence, self.silent_route, self.slow_switch,
                        self.no_sm, self.lies]
        self._changes = [*self.recabling.changes, self.count, self.move_lids, self.rescan]
        self._decks: dict[str, list[Callable[[], str]]] = defaultdict(list)
        drills = Drills(bench, self.dice, self._converge)
        self.drills = [drills.bad_cable, drills.power_cycle, drills.lost_reports, drills.planes]
        bench.load(**PARAMETERS | PATIENT)  # type: ignore[arg-type]
        self._converge()
        _require([e for e in summary(bench.events()) if e != "ready"], "events at the start")

    # Faults

    def _hook(self, hook: Hook) -> None:
        self._fault.enter_context(hook)

    def _assign(self, node: Node, field: str, value: object) -> None:
        self._fault.callback(setattr, node, field, getattr(node, field))
        setattr(node, field, value)

    def _tune(self, parameters: dict[str, int]) -> None:
        for name, value in parameters.items():
            self.bench.set_parameter(name, value)

    def _expect_silence(self) -> None:
        """Nodes may be lost in this step; links still may not."""
        self._mute = True
        self._tune(HASTY)
        self._fault.callback(self._tune, PATIENT)

    def _seed(self) -> int:
        return self.dice.getrandbits(32)

    def calm(self) -> str:
        return ""

    def loss(self) -> str:
        self._hook(self.bench.mads.drop(chance=0.02, seed=self._seed()))
        return "2%"

    def disorder(self) -> str:
        dice, mads = random.Random(self._seed()), self.bench.mads
        self._hook(mads.hook(lambda x: setattr(x, "latency", dice.random() / 50), hop0=False))
        self._hook(mads.delay(0.3, chance=0.02, seed=self._seed(), hop0=False))
        self._hook(mads.duplicate(chance=0.3, seed=self._seed()))
        return ""

    def busy(self) -> str:
        self._hook(self.bench.mads.refuse(wire.BUSY, mgmt_class=(*wire.SMP, wire.PMA), chance=0.1,
                                          seed=self._seed(), hop0=False))
        return "10%"

    def dead_pma(self) -> str:
        self._assign(node := self.dice.choice(self.others), "pma", None)
        return node.name

    def redirect(self) -> str:
        node, loop = self.dice.choice(self.others), self.dice.random() < 0.5
        self._assign(node, "redirect", Redirect(loop=loop))
        return node.name + " in a loop" * loop

    def silence(self) -> str:
        self._expect_silence()
        nodes = self.dice.sample(self.others, self.dice.randint(1, 3))
        for node in nodes:
            self._assign(node, "silent", True)
        return " ".join(node.name for node in nodes)

    def silent_route(self) -> str:
        self._expect_silence()
        port = self.dice.choice([end for link in self.recabling.cables for end in link
                                 if end.node.is_switch])
        self._hook(self.bench.mads.drop(when=lambda x: x.entry is port))
        return f"into {port}"

    def slow_switch(self) -> str:
        node = self.dice.choice([node for node in self.others if node.is_switch])
        seconds = self.dice.uniform(0.15, 0.3)
        self._hook(self.bench.mads.slow_cpu(seconds, node=node))
        return f"{node} {seconds:.2f} s"

    def no_sm(self) -> str:
        self.subnet.stop_sm()
        self._fault.callback(lambda: self.subnet.sms or self.subnet.start_sm())
        return ""

    def lies(self) -> str:
        self._expect_silence()
        self._lying = True
        node, dice = self.dice.choice(self.others), random.Random(self._seed())

        def lie(x: Exchange) -> None:
            kind = dice.randrange(4)
            if kind == 0:
                x.data[:64] = dice.randbytes(64)
            elif kind == 1 and x.attribute == wire.NODE_INFO:
                x.data[12:20] = dice.choice(list(self.topology)).guid.to_bytes(8, "big")
            elif kind == 2 and x.attribute == wire.NODE_INFO:
                x.data[dice.choice([2, 3, 19, 36])] = dice.randrange(8)
            else:
                for _ in range(4):
                    x.reply[dice.choice([4, 5, 17, 23, *range(64, 128)])] = dice.randrange(256)

        self._hook(self.bench.mads.rewrite(lie, node=node, mgmt_class=(*wire.SMP, wire.PMA),
                                           chance=0.4, seed=self._seed()))
        return f"from {node}"

    # Changes

    def count(self) -> str:
        """Errors, up to saturation, or somebody's reset."""
        node, value = self.dice.choice(self.others), self.dice.choice([0, 0, 7, 0xffff])
        for port in node.ports.values():
            self.subnet.set_counters(port, symbol_error=value, **{} if value else
                                     {"link_downed": 0})
        return f"{node} {value}"

    def move_lids(self) -> str:
        # Less than the number of nodes, so that some take over the LIDs of others.
        self.subnet.move_lids(offset := self.dice.randint(1, 5))
        return f"by {offset}"

    def rescan(self) -> str:
        job = self.bench.guest.start_write(self.bench.path("rescan"), 1)
        self._fault.callback(job.wait, PATIENCE)
        return "and do not wait"

    # Checks

    def _converge(self) -> None:
        bench, began = self.bench, time.monotonic()
        last: list[int] = []
        while True:
            passes = [bench.generation(), bench.generation(counters=True)]
            if not last and time.monotonic() > began + REFRESH_S and \
                    bench.read("status") != "offline":
                last = [n + 1 + GRACE_PASSES for n in passes]
            late = last and all(n >= limit for n, limit in zip(passes, last))
            if not (wrong := untruths(bench)):
                break
            if late or time.monotonic() > began + PATIENCE:
                _require(wrong, "still wrong after a full refresh")
            time.sleep(0.2)
        # Flaps are told a pass after their counter was read.
        bench.rescan()

    def _ends(self, event: Event) -> set[Port]:
        ends = {(event.get(f"IB_{end}_GUID"), event.get(number))
                for end, number in (("NODE", "IB_PORT"), ("PEER", "IB_PEER_PORT"))}
        return {port for node in self.topology for port in node.ports.values()
                if (f"{node.guid:#018x}", str(port.number)) in ends}

    def _false_events(self, events: list[Event]) -> list[str]:
        safe = {f"{port.node.guid:#018x}" for port in in_reach(self.topology, self._touched)}

        def is_false(event: Event) -> bool:
            if event.get("IB_CAUSE") == "switch_lost" and not self._mute and all(
                    f"{port.node.guid:#018x}" in safe for port in self._ends(event)
                    if port.node.is_switch):
                return True
            if "IB_PORT" in event:
                return not self._ends(event) & self._touched
            if "IB_NODE_GUID" in event:
                return not self._mute and event["IB_NODE_GUID"] in safe
            return not self._mute or event["IB_EVENT"] == "overflow"

        return [f"{summary([e])[0]} {e.get('IB_PORT', '')}" for e in events if is_false(e)]

    def _missing_events(self, events: list[Event], before: dict[Port, Port | None]) -> list[str]:
        after, missing = in_reach(self.topology), []
        lost: set[int] = set()
        returned: set[int] = set()
        for node in self.topology:
            was, now = (any(port.node is node for port in ports) for ports in (before, after))
            told = [e["IB_EVENT"] for e in events
                    if e["IB_EVENT"] in ("node_lost", "node_found") and
                    int(e["IB_NODE_GUID"], 16) == node.guid]
            story = ["node_found", "node_lost"] * (len(told) + 1)
            if told != story[was:was + len(told)] or len(told) % 2 != (was != now):
                missing.append(f"{node}: reachable {was}, then {now}, with {told}")
            if "node_lost" in told:
                (returned if now else lost).add(node.guid)
        for port in after & before.keys():
            told = [e["IB_EVENT"] for e in events if "IB_PORT" in e and port in self._ends(e)]
            old = before[port]
            due = ("" if port.peer is old else "link_down" if not port.peer else
                   "link_up" if not old else "peer_changed")
            # Both ends were lost, and only this one is back: the other's node_lost has told all.
            if old and not port.peer and port.node.guid in returned and old.node.guid in lost:
                continue
            if due and due not in told:
                missing.append(f"{port}: to {old}, then to {port.peer}, with {told}")
        return missing

    def _play(self, name: str, cards: list[Callable[[], str]]) -> None:
        """Deal from a shuffled deck, so that even a short run meets many kinds."""
        deck = self._decks[name]
        deck += [] if deck else self.dice.sample(cards, len(cards))
        action = deck.pop()
        if (what := action()) or name == "fault":
            self.done[action.__name__] += 1
            self.say(f"step {self.steps}: {action.__name__} {what}")

    def step(self) -> None:
        bench = self.bench
        self.steps += 1
        self._mute = self._lying = False
        before = {port: port.peer for port in in_reach(self.topology)}
        with self._fault:
            self._play("fault", self._faults)
            generation = bench.generation()
            for _ in range(self.dice.randint(1, 3)):
                time.sleep(self.dice.random() * 0.3)
                self._play("change", self._changes)
            self.subnet.settle()
            bench.guest.tree(DEBUGFS)
            wait_for(lambda: bench.generation() >= generation + 3 or
                     bench.read("status") == "offline", "three sweeps", interval=0.2)
            if not self._lying:
                _require(misplaced(bench, self._slandered), "values in the wrong place")
        self._converge()

        events = bench.events()
        self.events.update(event["IB_EVENT"] for event in events)
        if self._lying:
            # Nobody can tell a plausible lie, and what is out of reach now may still hold one.
            self._slandered = {port for node in self.topology for port in node.ports.values()}
            self._touched |= self._slandered
        else:
            story = ", ".join(summary([event])[0] for event in events)
            _require(self._false_events(events), f"false events among {story}")
            _require(self._missing_events(events, before), f"missing events among {story}")
        self._touched -= (seen := in_reach(self.topology))
        self._slandered -= {port for port in seen if port.peer or not port.number}
        bench.guest.check_kernel()
        if not self.steps % STEPS_PER_DRILL:
            self._make_whole()
            self._play("drill", self.drills)

    def _make_whole(self) -> None:
        self.recabling.repair()
        self.subnet.settle()
        self._converge()
        self._touched.clear()

    def finish(self) -> None:
        self._make_whole()
        self.bench.assert_matches_ibnetdiscover()
        _require([str(x) for x in self.bench.mads.device_sets()], "Sets")


def soak(seed: int, minutes: float, kernel: str) -> None:
    print(f"Chaos with SEED={seed} for {minutes:g} minutes on the {kernel} kernel")
    with closing(Machine(kernel, lifetime=int(minutes * 60) + 3600)) as machine:
        with closing(Bench(machine)) as bench:
            chaos = Chaos(bench, seed)
            end = time.monotonic() + minutes * 60
            while time.monotonic() < end:
                chaos.step()
            chaos.finish()
            sweeps, mads = bench.generation(), bench.mads.count()
        if machine.guest.kernel.debug:
            machine.guest.check_leaks()
    for title, counts in ("Done", chaos.done), ("Events", chaos.events):
        print(f"{title}:", ", ".join(f"{n} {name}" for name, n in counts.most_common()))
    print(f"PASS: SEED={seed}, {chaos.steps} steps, {sweeps} sweeps, {mads} MADs")


def main() -> int:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        seed = int(os.environ.get("SEED") or random.randrange(1 << 31))
        minutes = float(os.environ.get("MINUTES") or 20)
        if not 0 < minutes <= 7 * 24 * 60:
            raise ValueError
    except ValueError:
        print("SEED must be a whole number, and MINUTES a number above 0, up to a week",
              file=sys.stderr)
        return 2
    try:
        soak(seed, minutes, "debug")
    except (AssertionError, BenchError) as error:
        print(f"{error}\nFAIL: SEED={seed}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
