# SPDX-License-Identifier: GPL-2.0
"""`report --html` of 4,000 HCAs on 700 switches, and Chromium opening it; with no guest."""

import time
from pathlib import Path
from statistics import median

from bench import BenchError, Topology
from tool.browser import Browser
from tool.recorded import DAY, MINUTE

from .history import Busy
from .host import MB, typical
from .report import Report, duration

PODS, POD_LEAVES, LEAF_HOSTS, RAILS, SPINE_CORES = 25, 10, 16, 5, 20
MAX_SECONDS, MAX_MB = 3, 15
# Ten records of 30 s for each of five minutes: as the timer leaves them, in a tenth of the time.
SPLIT = """WITH RECURSIVE part(ms) AS (SELECT 0 UNION SELECT ms + 30000 FROM part WHERE ms < 270000)
           INSERT INTO traffic SELECT NULL, fabric, clock_ms, from_ms + ms, from_ms + ms + 30000,
           coarse, data FROM traffic CROSS JOIN part"""
DRAWN = "requestAnimationFrame(() => setTimeout(arguments[0]))"


def large() -> Topology:
    """250 leaves, 250 spines and 200 cores, with 14,000 links."""
    tree = Topology(width="4X", speed="NDR")
    cores = [tree.switch(f"core{i}", 64) for i in range(POD_LEAVES * SPINE_CORES)]
    for first in range(0, PODS * POD_LEAVES, POD_LEAVES):
        spines = [tree.switch(f"spine{first + i}", 64) for i in range(POD_LEAVES)]
        for i, spine in enumerate(spines):
            leaf = tree.switch(f"leaf{first + i}", 64)
            group, rail = divmod(first + i, RAILS)
            for host in range(group * LEAF_HOSTS, (group + 1) * LEAF_HOSTS):
                adapter = tree.ca(f"gpu{host}-{rail}")
                adapter.description = f"gpu{host} mlx5_{rail}".encode()
                tree.link(leaf, adapter)
            for upper in 2 * spines:
                tree.link(leaf, upper)
            for core in cores[i * SPINE_CORES:(i + 1) * SPINE_CORES]:
                tree.link(spine, core)
    return tree


def opening(page: Path) -> tuple[float, float]:
    """The CPU time of the page's process, and the time in all, until it has been painted."""
    browser = Browser()
    try:
        browser.driver.execute_cdp_cmd("Performance.enable", {})
        start = time.monotonic()
        browser.open(page)
        browser.driver.execute_async_script(DRAWN)
        wall = time.monotonic() - start
        metrics = browser.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        browser.search("gpu799")
        browser.choose_link()
        drawn = [len(browser.each(what, "0")) for what in (".tile", ".tile .cell", ".plot")]
        if drawn != [700, 4000, 3] or browser.complaints():
            raise BenchError(f"the page is not whole: {drawn} tiles, cells and plots")
        return next(m["value"] for m in metrics if m["name"] == "ProcessTime"), wall
    finally:
        browser.close()


def run(report: Report) -> None:
    report.heading("The page of 4,000 HCAs on 700 switches, with a day's history, on the host")
    fabric = Busy(large())
    page = fabric.directory / "page.html"
    fabric.live(DAY, every=5 * MINUTE)
    fabric.sql(SPLIT)
    fabric.sql("DELETE FROM traffic WHERE to_ms - from_ms > 30000")
    records = fabric.sql("SELECT count(*) FROM traffic")[0][0]
    for command in ["report", "--since", "1d"], ["report", "--html", "-o", str(page)]:
        usage = typical([fabric.measure(*command) for _ in range(report.runs)])
        report.figure(f"`{' '.join(command[:2])}`", usage, f"{records:,} records")
    size = page.stat().st_size
    report.target("The file", f"{size / MB:.1f} MB", f"{MAX_MB} MB", size <= MAX_MB * MB)
    runs = [opening(page) for _ in range(report.runs)]
    cpu, wall = median(run[0] for run in runs), median(run[1] for run in runs)
    report.target("Chromium opens it", f"{duration(cpu)} of CPU", f"{MAX_SECONDS} s",
                  cpu < MAX_SECONDS, f"{duration(wall)} in all")
