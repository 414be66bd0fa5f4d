# SPDX-License-Identifier: GPL-2.0
"""NVIDIA's register layouts by field name, from the .adb files of Debian's mstflint."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from xml.etree import ElementTree

PATH = "/usr/share/mstflint/prm_dbs/{}/ext/register_access_table.adb"

Value = int | str | bytes


def _bits(text: str) -> int:
    whole, _, bits = text.partition(".")
    return 8 * int(whole, 16) + int(bits or 0)


@dataclass(frozen=True)
class Field:
    """Bits count from the low end of a big-endian word. An array is taken as its bytes."""

    offset: int
    size: int
    enum: Mapping[str, int]

    def get(self, data: bytes) -> int:
        start = self.offset // 32 * 4
        word = int.from_bytes(data[start:start + 4], "big")
        return word >> self.offset % 32 & (1 << self.size) - 1

    def put(self, data: bytearray, value: Value) -> None:
        """A string is a name in the field's enum; a number may be negative."""
        start = self.offset // 32 * 4
        if isinstance(value, bytes):
            assert 8 * len(value) <= self.size and self.size % 32 == 0
            data[start:start + len(value)] = value
            return
        number = self.enum[value] if isinstance(value, str) else value
        assert self.size <= 32 and -(1 << self.size - 1) <= number < 1 << self.size
        mask, shift = (1 << self.size) - 1, self.offset % 32
        word = int.from_bytes(data[start:start + 4], "big") & ~(mask << shift)
        data[start:start + 4] = (word | (number & mask) << shift).to_bytes(4, "big")


class Layouts:
    def __init__(self, kind: str) -> None:
        root = ElementTree.parse(PATH.format(kind)).getroot()
        self._nodes = {node.attrib["name"]: node for node in root.iter("node")}
        self._fields: dict[tuple[str, str], dict[str, Field]] = {}
        self.ids = next(enum for field in root.iter("field")
                        if "PDDR" in (enum := self._enum(field)))

    @staticmethod
    def _enum(field: ElementTree.Element) -> dict[str, int]:
        """Some fields name their values only in their description."""
        pairs = (pair.partition("=") for pair in field.get("enum", "").split(",") if pair)
        told = re.findall(r"(?:^|;)(\d+): (\w+)", field.get("descr", ""))
        return {name: int(value, 0) for name, _, value in pairs} or {
            name: int(value) for value, name in told}

    def _walk(self, node: str, base: int, choice: str) -> Iterator[tuple[str, Field]]:
        for field in self._nodes[node].iter("field"):
            if field.get("selected_by", choice) not in (choice, "Monitor_opcodes"):
                continue
            offset = base + _bits(field.attrib["offset"])
            yield field.attrib["name"], Field(offset, _bits(field.attrib["size"]),
                                              self._enum(field))
            if "subnode" in field.attrib:
                yield from self._walk(field.attrib["subnode"], offset, choice)

    def fields(self, node: str, choice: str = "") -> dict[str, Field]:
        """With those of its parts; of a union, only the part that `choice` selects."""
        if (node, choice) not in self._fields:
            self._fields[node, choice] = dict(reversed(list(self._walk(node, 0, choice))))
        return self._fields[node, choice]

    def build(self, node: str, choice: str, values: Mapping[str, Value]) -> bytearray:
        """A number of 64 bits goes by its name without _high and _low."""
        data = bytearray(_bits(self._nodes[node].attrib["size"]) // 8)
        fields = self.fields(node, choice)
        for name, value in values.items():
            if name not in fields and isinstance(value, int):
                fields[f"{name}_high"].put(data, value >> 32)
                fields[f"{name}_low"].put(data, value & 0xffffffff)
            else:
                fields[name].put(data, value)
        return data


@cache
def layouts(kind: str) -> Layouts:
    """kind is "switch" or "hca"."""
    return Layouts(kind)
