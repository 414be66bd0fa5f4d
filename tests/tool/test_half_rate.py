# SPDX-License-Identifier: GPL-2.0
"""Adapters that advertise twice what they can run at."""

import pytest
from bench import Topology
from integration.prom import Metrics
from replay import Replay

NOTE, WARNING = "link_half_rate", "link_degraded"


def verdicts(best, rates, models=None, kind="ca"):
    """The kind of finding for each link of a switch. All ends enable 4X at the speed best."""
    topology = Topology()
    leaf = topology.switch("leaf")
    for i in range(len(rates)):
        node = getattr(topology, kind)(f"n{i}")
        node.device_id = models[i] if models else 1
        topology.link(leaf[i + 1], node, speed=best)
    module = Replay(topology)
    for i, (width, speed) in enumerate(map(str.split, rates), 1):
        module.link(f"leaf:{i}", WIDTH=f"WIDTH_{width}", SPEED=f"SPEED_{speed}",
                    DEGRADED=(width != "4X") + 2 * (speed != best))

    halves = len(Metrics(module.run("metrics").stdout).find("link_half_rate"))
    [status] = module.ask("status")["fabrics"]
    found = module.findings(status=1 if status["links_slow"] else 0)
    assert halves == status["links_half_rate"] == len(found.get(NOTE, []))
    return [next((name for name, items in found.items()
                  if any(item.startswith(f"leaf:{i + 1} ") for item in items)), None)
            for i in range(len(rates))]


@pytest.mark.parametrize("best, rates, expected", [
    ("HDR", ["2X HDR"] * 3, [NOTE] * 3),
    ("HDR", ["4X EDR"] * 2, [NOTE] * 2),
    ("NDR", ["2X NDR", "4X HDR"], [NOTE] * 2),
    ("HDR", ["2X HDR"], [WARNING]),
    ("HDR", ["2X HDR", "4X HDR", "4X HDR"], [WARNING, None, None]),
    ("HDR", ["2X HDR", "2X HDR", "4X HDR"], [WARNING, WARNING, None]),
    ("HDR", ["2X HDR", "2X HDR", "1X HDR"], [NOTE, NOTE, WARNING]),
    ("HDR", ["2X HDR", "1X HDR"], [WARNING] * 2),
    ("HDR", ["2X EDR"] * 2, [WARNING] * 2),
    ("NDR", ["4X EDR"] * 2, [WARNING] * 2),
    ("EDR", ["2X EDR"] * 2, [WARNING] * 2),
    ("QDR", ["4X DDR"] * 2, [WARNING] * 2),
])
def test_adapters_of_one_model(best, rates, expected):
    assert verdicts(best, rates) == expected


def test_another_model_neither_excuses_nor_accuses():
    assert verdicts("HDR", ["2X HDR"] * 2, [1, 2]) == [WARNING] * 2
    assert verdicts("HDR", ["2X HDR", "2X HDR", "4X HDR"], [1, 1, 2]) == [NOTE, NOTE, None]


def test_a_few_among_faster_ones_are_warnings():
    assert verdicts("HDR", ["2X HDR"] * 2 + ["4X HDR"] * 3, [1, 1, 2, 2, 2])[:2] == [WARNING] * 2


def test_links_between_switches_are_never_excused():
    assert verdicts("HDR", ["2X HDR"] * 2, kind="switch") == [WARNING] * 2
