# SPDX-License-Identifier: GPL-2.0
"""Modular switches of each vendor, and a way to compare `ibnetdiscover -g` listings.

Each builder adds one chassis to a topology, and returns the chip ports that face outward.
"""

import re
from collections.abc import Callable
from functools import partial

from .topology import Node, Port, Topology

VOLTAIRE, CISCO, SILVERSTORM, XSIGO = 0x8f1, 0x5ad, 0x66a, 0x1397

Builder = Callable[[Topology], list[Port]]
# For line chip and spine chip, each (slot, chip): the ports of a link, (on the line, on the spine).
Wiring = Callable[[int, int, int, int], tuple[int, int]]


def _isr9096(slot: int, chip: int, spine_slot: int, _: int) -> tuple[int, int]:
    return 3 * spine_slot - 1, 6 * (slot - 1) + 3 * chip - 1


def _isr9288(slot: int, chip: int, spine_slot: int, spine_chip: int) -> tuple[int, int]:
    return 3 * (spine_slot - 1) + spine_chip, 2 * (slot - 1) + chip


def _isr4700(slot: int, _: int, spine_slot: int, __: int) -> tuple[int, int]:
    return 2 * spine_slot, 2 * slot - 1


def _isr4700_double(slot: int, _: int, spine_slot: int, spine_chip: int) -> tuple[int, int]:
    return 2 * spine_slot + 1 - spine_chip, slot


def _isr4200(slot: int, _: int, spine_slot: int, __: int) -> tuple[int, int]:
    return (4, 7, 14, 15)[spine_slot - 1], 4 * slot


def voltaire(spine_id: int, line_id: int, wiring: Wiring, spine_chips: int,
             topology: Topology, routers: str = "switch") -> list[Port]:
    """Spines in slots 2 and 4, lines in 1 and 4 and, where the model takes one, routers in 3."""
    large = line_id == 0x5a5b
    tag = f"v{spine_id:x}"

    def chip(name: str, device_id: int, low_bits: int = 0) -> Node:
        return topology.switch(f"{tag}-{name}", 36 if large else 24, vendor_id=VOLTAIRE,
                               device_id=device_id,
                               guid=0x0008f104_00000000 + (len(topology.nodes) << 8) + low_bits)

    spines = {(s, c): chip(f"S{s}-{c}", spine_id, c)
              for s in (4, 2) for c in range(1, spine_chips + 1)}
    outward = []
    for slot in 4, 1:
        for number in (1,) if large else (1, 2):
            line = chip(f"L{slot}-{number}", line_id)
            outward += [line[p] for p in (range(19, 37) if large else range(13, 25))]
            for place, spine in spines.items():
                near, far = wiring(slot, number, *place)
                topology.link(line[near], spine[far])
    if spine_id == 0x5a5d:
        outward += [spines[2, c][p] for c in (1, 2) for p in range(19, 37)]
    for module in () if large else (1, 2, 3):
        at = spines[4, module][5] if spine_chips == 3 else spines[4, 1][12 + module]
        # One port only: ibnetdiscover crashes on a router switch that has an uncabled one.
        topology.link(topology.add(routers, f"{tag}-R3-{module}", 1, vendor_id=VOLTAIRE,
                                   device_id=0x5a00 + module % 2), at)
    return outward


def _two_levels(topology: Topology, spines: list[Node], lines: list[Node]) -> list[Port]:
    """The lower half of a line's ports faces outward."""
    for line in lines:
        for i, spine in enumerate(spines):
            topology.link(line[line.num_ports - i], spine)
    return [line[p] for line in lines for p in (1, 7, line.num_ports // 2)]


def slot_byte(vendor: int, descriptions: list[str], topology: Topology) -> list[Port]:
    """Cisco and SilverStorm: one spine and two lines, with the slot in the system image GUID."""
    chips = [topology.switch(f"c{vendor:x}-{slot}", 24, vendor_id=vendor, description=text,
                             sys_image_guid=vendor << 40 | 3 << 32 | slot << 24 | 0x1f7)
             for slot, text in enumerate(descriptions, 1)]
    return _two_levels(topology, chips[:1], chips[1:])


def xsigo(topology: Topology) -> list[Port]:
    def guid(kind: int, slot: int, serial: int = 0x400) -> int:
        return XSIGO << 40 | kind << 32 | slot << 24 | serial

    core, front, back = (topology.switch(f"xsigo{i}", 24, vendor_id=XSIGO, guid=guid(1, i))
                         for i in (0, 1, 2))
    topology.link(back[1], topology.ca("xsigo-scp", vendor_id=XSIGO, guid=guid(2, 0, 0x500),
                                       description="io-director"))
    for slot in 4, 9:
        topology.link(back[slot], topology.ca(f"xsigo-io{slot}", vendor_id=XSIGO,
                                              guid=guid(3, 0, slot << 8)))
    return _two_levels(topology, [core], [front, back])[:3]


def mellanox(host: str, model: str, device_id: int, places: list[str],
             topology: Topology) -> list[Port]:
    image = 0x0002c903_30000000 + (len(topology.nodes) << 8)
    chips = [topology.switch(f"{host}-{place[:3]}-{place[-1]}", 36, device_id=device_id,
                             sys_image_guid=image, description=f"MF0;{host}:{model}/{place}")
             for place in places]
    return _two_levels(topology, chips[:2], chips[2:])


DIRECTORS: dict[str, Builder] = {
    "isr9096": partial(voltaire, 0x5a0b, 0x5a09, _isr9096, 1),
    "isr9096-ddr": partial(voltaire, 0x5a33, 0x5a0d, _isr9096, 1),
    "isr2004": partial(voltaire, 0x5a40, 0x5a42, _isr9096, 1),
    "isr9288": partial(voltaire, 0x5a08, 0x5a0d, _isr9288, 3),
    "isr9288-ddr": partial(voltaire, 0x5a32, 0x5a34, _isr9288, 3),
    "isr2012": partial(voltaire, 0x5a37, 0x5a38, _isr9288, 3),
    "isr4700": partial(voltaire, 0x5a5c, 0x5a5b, _isr4700, 1),
    "isr4700-double": partial(voltaire, 0x5a5d, 0x5a5b, _isr4700_double, 2),
    "isr4200": partial(voltaire, 0x5a60, 0x5a5b, _isr4200, 1),
    "cisco": partial(slot_byte, CISCO, ["SFS-7008 core", "SFS-7008 node", "SFS-7008 node"]),
    "silverstorm": partial(slot_byte, SILVERSTORM, [
        f"SilverStorm 9120 GUID=0x00066a00020001f7 {place}"
        for place in ("Spine 1, Chip B", "Leaf 2, Chip A", "Leaf 11, Chip A")]),
    "xsigo": xsigo,
    "is5300": partial(mellanox, "core1", "IS5300", 0xbd36,
                      ["S02/U1", "S01/U1", "L12:board/U1", "L07/U1"]),
    "cs7500": partial(mellanox, "core2", "CS7500", 0xcf08,
                      ["S01/U1", "S02/U1", "L17/U1", "L17/U2"]),
}


def directors(*names: str, every_port: bool = True) -> Topology:
    """These chassis, each cabled to one plain switch by its first outward port.

    The others have hosts, named after the chip and its port; without every_port, only the second.
    """
    topology = Topology(speed="QDR")
    edge = topology.switch("edge", 36)
    topology.link(edge, topology.ca("host0"))
    for name in names:
        uplink, *others = DIRECTORS[name](topology)
        topology.link(uplink, edge)
        for port in others if every_port else others[:1]:
            topology.link(port, topology.ca(f"at-{port.node.name}-{port.number}"))
    return topology


def grouped_listing(text: str) -> dict[tuple[str, str], list[str]]:
    """Records by chassis and heading, without what depends on the order of discovery.

    That is the chassis's numbers, and the order of all nodes but spines and lines.
    """
    sections: dict[tuple[str, str], list[str]] = {}
    chassis = heading = number = ""
    # No empty line follows a last heading with nothing under it.
    text = re.sub(r"\n+(?=Chassis \d|Non-Chassis)", "\n\n", text)
    for block in text.split("\n\n")[1:]:
        lines = block.strip("\n").split("\n")
        if match := re.fullmatch(r"Chassis (\d+) (.*)|Non-Chassis Nodes", lines[0]):
            number, chassis, heading = match[1], "\n".join([match[2] or "", *lines[1:]]), ""
            continue
        while lines and lines[0].startswith("# "):
            heading = lines.pop(0)
            sections[chassis, heading] = []
        if lines:
            record = re.sub(rf"# Chassis {number}\b", "# Chassis N", "\n".join(lines))
            sections.setdefault((chassis, heading), []).append(record)
    return {key: records if key[1] in ("# Spine Nodes", "# Line Nodes") else sorted(records)
            for key, records in sections.items()}
