# SPDX-License-Identifier: GPL-2.0
"""A short, seeded run of each libFuzzer target."""

import re
import shutil
import subprocess

import pytest
from bench import fat_tree
from sanitized import BASELINE, BUILD, CASES, NAME_MAP, SMALL, build, dump

# Of the fabric in planfile.c.
PLAN = """\
Device,Port,Device,Port,Rate
a,1/1,h,mlx5_0,400G
a,2,h,HCA-2/1,2X NDR
a,3,b,2,HDR
a,4,b,1,
a,5,,,
"""
SNAPSHOT = (CASES / "snapshot-v1.json").read_text()


@pytest.mark.parametrize("target, seed, runs", [
    ("topofile", SMALL, 10000), ("namemap", NAME_MAP, 30000), ("baseline", BASELINE, 20000),
    ("planfile", PLAN, 5000), ("snapshot", SNAPSHOT, 600),
], ids=["topofile", "namemap", "baseline", "planfile", "snapshot"])
def test_a_parser_survives_fuzzing(tmp_path, target, seed, runs):
    build("all")
    (tmp_path / "seed").write_text(seed)
    if target == "topofile":
        dump(fat_tree(hosts_per_leaf=1), tmp_path / "tree")
        for case in "ports-format.txt", "timeout-at-top.topo":
            shutil.copy(CASES / case, tmp_path)
    result = subprocess.run([BUILD / f"fuzz-{target}", "-seed=1", f"-runs={runs}",
                             f"-max_len={max(2048, 2 * len(seed))}", "-close_fd_mask=1", "."],
                            cwd=tmp_path, capture_output=True, text=True, errors="replace",
                            timeout=600)
    assert result.returncode == 0, result.stderr[-4000:]
    first, *_, last = map(int, re.findall(r"cov: (\d+)", result.stderr))
    assert last > first, "the fuzzer found no path that the seed had not"
