# SPDX-License-Identifier: GPL-2.0
"""ibfabric on the host, built with ASan and UBSan, and small files to give it."""

import functools
import json
import os
import subprocess
from pathlib import Path
from typing import Any

from bench import REPO, Topology

BUILD = REPO / "build/fuzz"
CASES = REPO / "tests/tool/cases"
SANITIZER_STATUS = 99
# A command that dies leaves its memory to the kernel; the fuzzers look for leaks.
ENVIRONMENT = {"LC_ALL": "C.UTF-8", "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
               "ASAN_OPTIONS": f"detect_leaks=0:exitcode={SANITIZER_STATUS}"}


@functools.cache
def build(target: str = "tool") -> Path:
    source = REPO / "tests/tool/fuzz"
    # Both workers build here, and one would link the program again while the other runs it.
    subprocess.run(["flock", source, "make", "-s", "-j2", "-C", source, target], check=True,
                   timeout=900)
    return BUILD / "ibfabric"


def ibfabric(*arguments: str | Path, status: int = 0, stdin: str | None = None, replay: str = "",
             env: dict[str, str] | None = None) -> "subprocess.CompletedProcess[str]":
    program = build("replay").with_name("replay") if replay else build()
    result = subprocess.run([program, *arguments], capture_output=True, text=True,
                            env={**os.environ, **ENVIRONMENT, "REPLAY": replay, **(env or {})},
                            input=stdin or "", timeout=120)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def link(source: Path, directory: Path) -> Path:
    """A test's own program, linked with all of the command but its main.c."""
    tool, program = REPO / "tools/ibfabric", directory / source.stem
    build()
    subprocess.run(["clang", "-g", "-Wall", "-Werror", "-fsanitize=address,undefined",
                    "-fno-sanitize-recover=all", "-D_GNU_SOURCE", f"-I{tool}",
                    f"-I{REPO}/include/uapi", "-o", program, source,
                    *(BUILD / c.relative_to(tool).with_suffix(".o") for c in tool.glob("*/*.c")),
                    *libraries()], check=True, timeout=300)
    return program


def libraries() -> list[str]:
    makefile = (REPO / "tools/ibfabric/Makefile").read_text()
    names = makefile.split("\nLIBS := ")[1].split("\n")[0].split()
    return subprocess.check_output(["pkg-config", "--libs", *names], text=True).split() + [
        "-lcsv", "-lm"]


def as_json(*arguments: str | Path, status: int = 0) -> Any:
    return json.loads(ibfabric(*arguments, "--json", status=status).stdout)


def dump(topology: Topology, path: Path) -> Path:
    """Write a model in ibnetdiscover's format. A port with no LID gets one."""
    kinds = {"switch": ("Switch", "S"), "ca": ("Ca", "H"), "router": ("Rt", "R")}
    lines = []
    for index, node in enumerate(topology, 1):
        keyword, letter = kinds[node.kind]
        lines += ["", f"vendid={node.vendor_id:#x}", f"devid={node.device_id:#x}",
                  f'{keyword}\t{node.num_ports} "{letter}-{node.guid:016x}"\t\t'
                  f'# "{node.description.decode("latin-1")}"']
        if node.is_switch:
            lines[-1] += f" base port 0 lid {node[0].lid or 100 * index % 49000} lmc 0"
        for port in node.cabled():
            assert port.peer
            peer, lid = port.peer.node, port.lid or 100 * index % 49000 + port.number
            own = ("", "") if node.is_switch else (f"({port.guid:x})", f"lid {lid} lmc {port.lmc}")
            lines.append(f'[{port.number}]{own[0]}\t"{kinds[peer.kind][1]}-{peer.guid:016x}"'
                         f'[{port.peer.number}]\t\t# {own[1]} '
                         f'"{peer.description.decode("latin-1")}" lid 0 '
                         f"{port.width.lower()}{port.speed}")
    path.write_bytes("\n".join([*lines, ""]).encode("latin-1"))
    return path


SMALL = """\
#
# Topology file: generated on Sat Jan 31 14:05:09 2026
#
# Initiated from node 0002c90300000a00 port 0002c90300000a01

vendid=0x2c9
devid=0xcb20
sysimgguid=0xe41d2d0300000100
switchguid=0xe41d2d0300000100(e41d2d0300000100)
Switch\t8 "S-e41d2d0300000100"\t\t# "MF0;leaf1:SB7800/U1" enhanced port 0 lid 1 lmc 0
[1]\t"H-0002c90300000a00"[1](2c90300000a01) \t\t# "gpu1 mlx5_0" lid 4 4xEDR
[2]\t"H-0002c90300000b00"[2](2c90300000b02) \t\t# "gpu14 "a" #1" lid 8 1xFDR10

vendid=0x2c9
devid=0x1013
caguid=0x2c90300000a00
Ca\t1 "H-0002c90300000a00"\t\t# "gpu1 mlx5_0"
[1](2c90300000a01) \t"S-e41d2d0300000100"[1]\t\t# lid 4 lmc 1 "MF0;leaf1:SB7800/U1" lid 1 4xEDR

vendid=0x2c9
devid=0x1013
caguid=0x2c90300000b00
Ca\t2 "H-0002c90300000b00"\t\t# "gpu14 "a" #1"
[2](2c90300000b02) \t"S-e41d2d0300000100"[2]\t\t# lid 8 lmc 0 "MF0;leaf1:SB7800/U1" lid 1 1xFDR10
"""

NAME_MAP = """\
# Rack 1
0xe41d2d0300000100 "rack #1 leaf"
0x0002c90300000a00 login
"""

# As release 0.1.0 wrote it: it must open for ever.
BASELINE = """\
{
 "format":"ibfabric-errors",
 "version":1,
 "time":1769868309,
 "ports":[
  {"guid":"0xe41d2d0300000100","name":"leaf1","type":"switch","port":2,"lid":1,"place":null,\
"peer":null,"counters":{"symbol_error":18446744073709551615,"link_downed":1},"saturated":[],\
"age_ms":12}
 ],
 "clean":[
  {"guid":"0x0002c90300000a00","ports":[1]}
 ]
}
"""
