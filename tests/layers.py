#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Check that includes go one way: between folders as TREES says, and in no circle within one.

Usage: layers.py [FILE...]; each tree that holds one of the files is checked whole.
"""

import graphlib
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

Layers = Mapping[str, Sequence[str]]

# What each folder may include besides itself and util/: folders, or single headers.
# Files at the top may include anything, and no folder may include theirs.
TREES: Mapping[str, Layers] = {
    "drivers/infiniband/fabric": {
        "util": [],
        "wire": [],
        "model": ["wire"],
        "discover": ["wire", "model"],
        "io": ["wire"],
        "export": ["wire", "model/view.h", "model/event.h"],
    },
    "tools/ibfabric": {
        "util": [],
        "model": [],
        "routing": ["model"],
        "store": ["model"],
        "source": ["model", "store"],
        "live": ["model", "routing"],
        "check": ["model", "routing", "live"],
        "out": ["model", "routing", "live", "check"],
        "cmd": ["model", "routing", "store", "source", "live", "check", "out"],
    },
}

INCLUDE = re.compile(r'^\s*#\s*include\s*(?:"([^"]+)"|<([^>]+)>)', re.M)


def folder_of(name: str) -> str:
    return name.split("/")[0] if "/" in name else ""


def unit_of(name: str) -> str:
    """A source file and its header count as one."""
    return name.rsplit(".", 1)[0]


def may_include(layers: Layers, name: str, header: str) -> bool:
    folder = folder_of(name)
    allowed = {folder, "util", *layers.get(folder, [])}
    return not folder or folder_of(header) in allowed or header in allowed


def faults(root: Path, layers: Layers) -> Iterator[str]:
    names = sorted(str(path.relative_to(root)) for path in root.rglob("*.[ch]")
                   if not path.name.endswith(".mod.c"))
    for folder in sorted({folder_of(name) for name in names} - {"", *layers}):
        yield f"{folder}/: not in the table of layers"

    needs: dict[str, set[str]] = {unit_of(name): set() for name in names}
    for name in names:
        for quoted, bracketed in INCLUDE.findall((root / name).read_text()):
            header = quoted or bracketed
            if header not in names:
                # The build writes the headers that are nowhere in the tree.
                if quoted and any(Path(other).name == Path(header).name for other in names):
                    yield f"{name}: spell {header} from the root of the tree"
            elif not may_include(layers, name, header):
                yield f"{name}: may not include {header}"
            elif unit_of(header) != unit_of(name):
                needs[unit_of(name)].add(unit_of(header))
    try:
        graphlib.TopologicalSorter({unit: sorted(needs[unit]) for unit in needs}).prepare()
    except graphlib.CycleError as error:
        circle = error.args[1][::-1]
        yield f"{circle[0]}: a circle of includes: {' -> '.join(circle)}"


def main(files: Sequence[str]) -> int:
    repo = Path(__file__).resolve().parent.parent
    paths = [Path(file).resolve() for file in files]
    found = [f"{tree}/{fault}" for tree, layers in TREES.items()
             if not paths or any(path.is_relative_to(repo / tree) for path in paths)
             for fault in faults(repo / tree, layers)]
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
