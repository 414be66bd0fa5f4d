# SPDX-License-Identifier: GPL-2.0
"""Each interface as a set of lines, so that keeping it means having all of a release's lines."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.scenario import CLASS, PARAMETERS, Bench, Event

from .host import run
from .prom import Metrics

HEADER = "include/uapi/rdma/ib_fabric.h"

# Of these only the form counts: prose, and what differs from one run to the next.
_UNSTEADY = re.compile(r"""text|summary|error | .*(generation|seq) | dr_path | activity |
    (.*_)?(time|age|duration|span)(_.*)? | (.*_)?last_(seen|change|execution) | .*timestamp.* |
    since | (.*_)?mads_.* | .*_per_second | load_percent""", re.X | re.I)
_STEADY = re.compile(r".*rate_bytes_per_second")


def _value(name: str, value: object) -> object:
    if _UNSTEADY.fullmatch(name) and not _STEADY.fullmatch(name):
        if isinstance(value, str):
            return "digits" if re.fullmatch(r"[\d,]+", value) else "text"
        return value if value is None else "number"
    return repr(value)


def of_header(tree: Path, scratch: Path) -> Iterator[str]:
    """The constants, as the compiler sees them. The limits may grow."""
    names = set(re.findall(r"^(?:\t|#define )(IB_FABRIC_\w+)", (tree / HEADER).read_text(), re.M))
    lines = [f'printf(_Generic({name}, char *: "{name} %s\\n", default: "{name} %d\\n"), {name});'
             for name in names if not name.endswith("_MAX")]
    run("gcc", "-include", "stdio.h", "-include", tree / HEADER, "-xc", "-o", scratch / "constants",
        "-", stdin=f"int main(void) {{ {' '.join(lines)} }}")
    yield from run(scratch / "constants").stdout.splitlines()


def of_options(command: Path, release: Path) -> Iterator[str]:
    """What a command's parser says to each subcommand and option that a release's help names."""
    listing = run(release, "--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    for name in (line.split()[0] for line in listing.splitlines()):
        # The long ones are given wrongly, so that getopt says what they are and nothing is run.
        probes = [["--help"]]
        for short, long, value in re.findall(r"^ +(?:(-\w), )?(--[\w-]+)( [A-Z]+\b)?",
                                             run(release, name, "--help").stdout, re.M):
            probes += [[long], [short]] if value else [[f"{long}=x"], [short, "--help"]]
        for words in filter(all, probes):
            done = run(command, name, *words, check=False, LC_ALL="C")
            yield " ".join([name, *words, f"status {done.returncode}",
                            *done.stderr.splitlines()[:1]])


def _modes(bench: Bench, directory: str) -> list[str]:
    return bench.guest.run(["find", "-H", directory, "-printf", r"%P %y %m %l\n"]
                           ).stdout.splitlines()


def _files(tree: dict[str, Any], path: str = "") -> Iterator[str]:
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from _files(value, f"{path}{name}/")
        else:
            yield f"{path}{name} = {_value(name, value)}"


def of_parameters(bench: Bench) -> Iterator[str]:
    yield from _modes(bench, PARAMETERS)
    yield from _files(bench.guest.tree(PARAMETERS))


def of_sysfs(bench: Bench) -> Iterator[str]:
    yield from _modes(bench, f"{CLASS}/fabric0")
    yield from _files(bench.snapshot())


def of_uevents(events: list[Event]) -> Iterator[str]:
    for event in events:
        for key, value in event.items():
            if key.startswith("IB_") or key in ("ACTION", "SUBSYSTEM", "DEVPATH"):
                yield f"{event['IB_EVENT']} {key} = {_value(key, value)}"


def of_json(value: object, path: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, member in value.items():
            yield from of_json(member, f"{path}.{name}")
    elif isinstance(value, list):
        yield f"{path} = list"
        for item in value:
            yield from of_json(item, path)
    else:
        yield f"{path} = {_value(path.rpartition('.')[2], value)}"


def of_metrics(text: str) -> Iterator[str]:
    metrics = Metrics(text)
    for name, samples in metrics.families.items():
        for labels, value in samples:
            yield f"{name} {metrics.types[name]} {sorted(labels.items())} = {_value(name, value)}"
