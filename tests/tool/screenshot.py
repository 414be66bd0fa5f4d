#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Make Documentation/report.png: the page of a generated fabric after a bad night.

Usage: PYTHONPATH=tests tests/tool/screenshot.py [FILE.png]
"""

import math
import random
import subprocess
import sys
from pathlib import Path

from bench import REPO, fat_tree
from bench.designs import with_rails
from tool.browser import Browser
from tool.recorded import MINUTE, Recorded

FULL = 400 * 10**9 // 32        # words a second on 4X NDR
QUANTUM2, POLLING = 0xd2f2, 2
RECORDS, EVERY = 72, 5 * MINUTE


def bad_night() -> Recorded:
    tree = with_rails(fat_tree(8, 4, 15, uplinks=4, radix=64, width="4X", speed="NDR"), 4)
    for node in tree:
        if node.is_switch:
            node.device_id = QUANTUM2
    fabric, chance = Recorded(tree), random.Random(1)
    appetite = {port: chance.uniform(0.1, 1) ** 2 * (0.6 if node.is_switch else 1)
                for node in tree for port in node.cabled()}
    sick = tree.port("host9 mlx5_2")
    assert sick.peer
    appetite |= {sick: 0.95, sick.peer: 0.7}
    for record in range(RECORDS):
        for port, share in appetite.items():
            share *= (0.75 + 0.2 * math.sin(record / 6)) * chance.uniform(0.85, 1.05)
            share *= 0.1 if 18 < record < 25 else 1
            rates = {"XMIT_DATA": int(FULL * share), "XMIT_WAIT": int(max(share - 0.6, 0) * 6e6)}
            fabric.rates[port] = rates
            fabric.port(port)["GAINS"] = {name: 10 * rate for name, rate in rates.items()}
        if record > 48:
            fabric.gain(sick, SYMBOL_ERROR=chance.randrange(record - 45) ** 2)
        if record == 40:
            fabric.pull(sick)
        if record == 43:
            fabric.plug(sick)
        if record == 60:
            fabric.set_width("host21 mlx5_1", "1X")
        if record == 66:
            fabric.pull("leaf6:30")
            fabric.link("leaf6:30", PHYS_STATE=POLLING)
        fabric.record(after=EVERY)
    return fabric


def main(target: Path) -> None:
    fabric, browser = bad_night(), Browser()
    page = fabric.directory / "page.html"
    try:
        fabric.run("report", "--html", "-o", str(page))
        browser.open(page, size=(1280, 936), now_ms=fabric.now)
        browser.search("host9 mlx5_2")
        browser.choose_link()
        browser.js("[document.getElementById('search').value = '', scrollTo(0, 0)]")
        browser.driver.save_screenshot(str(target))
    finally:
        browser.close()
    subprocess.run(["pngquant", "--nofs", "--force", "--output", target, target], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else REPO / "Documentation/report.png")
