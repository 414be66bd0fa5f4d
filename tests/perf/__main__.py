# SPDX-License-Identifier: GPL-2.0
"""Measure ib_fabric in a guest. The exit status is 1 if a target was missed, 2 on a failure."""

import argparse
import sys
from pathlib import Path

from bench import REAL_FABRICS, BenchError, Topology, TopologyError, fat_tree, load_topology

from . import cabling, history, host, hosts, page, rig, scale, series
from .compare import ROWS, Comparison
from .report import Report

ON_HOST = "history", "cabling", "series", "hosts", "page"
OTHER_ROWS = "scale", *ON_HOST
FAT_TREE = "fat-tree"
DGX = REAL_FABRICS / "dgx-ndr.topo"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/benchmark", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW",
                        help=f"{', '.join(ROWS)} (by default all of these), "
                        f"{', '.join(OTHER_ROWS)}")
    parser.add_argument("--fabric", action="append", metavar="FILE",
                        help=f"an ibnetdiscover dump, or {FAT_TREE} for 648 hosts; may be "
                        f"repeated (default: {FAT_TREE} and {DGX.name})")
    parser.add_argument("--size", action="append", choices=scale.SIZES,
                        help="for scale (default: tenth, full); for history, in place of a month")
    parser.add_argument("--runs", type=int, choices=range(1, 10), default=3, metavar="N",
                        help="runs for each median, 1 to 9 (default: 3)")
    parser.add_argument("--kernel", choices=("6.1", "6.12"), default="6.12")
    arguments = parser.parse_args()
    for row in set(arguments.rows) - {*ROWS, *OTHER_ROWS}:
        parser.error(f"there is no row '{row}'; choose from {', '.join([*ROWS, *OTHER_ROWS])}")
    return arguments


def fabrics(names: list[str] | None) -> dict[str, Topology]:
    if not names and not DGX.exists():
        print(f"Skipped {DGX}: there is no such file.")
        names = [FAT_TREE]
    return {Path(name).name: fat_tree(36, 18, 18, radix=36) if name == FAT_TREE
            else load_topology(name) for name in names or [FAT_TREE, str(DGX)]}


def measure_history(arguments: argparse.Namespace, report: Report) -> None:
    host.build()
    for size in arguments.size or ():
        report.heading(f"The history of the {size} size, on the host")
        history.hour(scale.SIZES[size](), report)
    for name, topology in () if arguments.size else fabrics(arguments.fabric).items():
        report.heading(f"A month's history of {name}, on the host")
        history.month(topology, report)


def main() -> int:
    arguments = parse_arguments()
    report = Report(arguments.runs)
    rows = [row for name, row in ROWS.items() if name in (arguments.rows or ROWS)]
    if "history" in arguments.rows:
        measure_history(arguments, report)
    if "cabling" in arguments.rows:
        host.build()
        cabling.run(report)
    if "series" in arguments.rows or "scale" in arguments.rows and not arguments.size:
        host.build()
        series.run(report)
    if "hosts" in arguments.rows:
        host.build()
        hosts.run(report)
    if "page" in arguments.rows:
        host.build()
        page.run(report)
    if rows or "scale" in arguments.rows:
        print(f"Linux {arguments.kernel} under emulation, {rig.LATENCY * 1000:g} ms added to each "
              f"reply, medians of {report.runs}. A fabric takes some minutes.")

    for name, topology in fabrics(arguments.fabric).items() if rows else ():
        with rig.start(topology, arguments.kernel) as running:
            report.heading(f"{name}: {running.floors}")
            comparison = Comparison(running, report)
            for row in rows:
                row(comparison)

    results = {}
    for size in (arguments.size or ("tenth", "full")) if "scale" in arguments.rows else ():
        print(f"\nOpenSM is bringing up the {size} size.")
        with rig.start(scale.SIZES[size](), arguments.kernel, scale.MEMORY_MB,
                       scale.SM_OPTIONS) as running:
            report.heading(f"Scale, single runs: {running.floors}")
            if size == "subnet":
                scale.Scale(running, report).run_subnet()
            else:
                results[size] = scale.Scale(running, report).run()
    if len(results) == 2:
        scale.report_growth(report, results["tenth"], results["full"])

    print(f"\nTargets missed: {report.missed}")
    return int(report.missed > 0)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (BenchError, TopologyError, OSError) as error:
        print(f"benchmark: {error}", file=sys.stderr)
        sys.exit(2)
