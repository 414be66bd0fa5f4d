# SPDX-License-Identifier: GPL-2.0
"""A dump that was damaged on its way gives the clean result, or a refusal with its line."""

import html
import quopri
import re
import subprocess
import textwrap
from pathlib import Path

import pytest
from sanitized import CASES, NAME_MAP, SMALL, as_json, link

PORTS = """\
SW     1  4 0xe41d2d0300000100 4x SDR                                    'R&D's leaf'
SW     1  3 0xe41d2d0300000100 4x EDR - CA    14  1 0x0002c90300000c00 ( 'R&D's leaf' - 'gpu2' )
SW     1  2 0xe41d2d0300000100 1x FDR10 - CA     8  2 0x0002c90300000b02 ( 'R&D's leaf' - 'io "a"' )
SW     1  1 0xe41d2d0300000100 4x EDR - CA     4  1 0x0002c90300000b01 ( 'R&D's leaf' - 'io "a"' )
CA    14  1 0x0002c90300000c00 4x EDR - SW     1  3 0xe41d2d0300000100 ( 'gpu2' - 'R&D's leaf' )
CA     8  2 0x0002c90300000b02 1x FDR10 - SW     1  2 0xe41d2d0300000100 ( 'io "a"' - 'R&D's leaf' )
CA     4  1 0x0002c90300000b01 4x EDR - SW     1  1 0xe41d2d0300000100 ( 'io "a"' - 'R&D's leaf' )
"""
SELF_LINK = """\
[7]\t"S-e41d2d0300000100"[8]\t\t# "MF0;leaf1:SB7800/U1" lid 1 4xEDR
[8]\t"S-e41d2d0300000100"[7]\t\t# "MF0;leaf1:SB7800/U1" lid 1 4xEDR
"""
DUMPS = {
    "small": SMALL.replace("gpu1 mlx5_0", "R&D's <gpu1>"),
    "no header": SMALL[SMALL.index("vendid"):],
    "self link": SMALL.replace("lmc 0\n", "lmc 0\n" + SELF_LINK, 1),
    "ports": PORTS,
    **{name: (CASES / f"{name}.topo").read_text()
       for name in ("clean", "mapped-host", "no-sm", "timeout-at-top", "xdr-planes")},
}


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def curly(text):
    text = re.sub(r'(?<!\S)"', "“", text).replace('"', "”")
    return re.sub(r"(?<!\S)'", "‘", text).replace("'", "’")


REPAIRED = {
    "quoted": each_line(lambda line: "> " + line),
    "quoted twice": each_line(lambda line: ">> > " + line.expandtabs()),
    "in a mail": lambda text: f"Hi,\n\nSwitch 3 is “odd”, see:\n{text}\n-- \nOps <ops@example.org>",
    "between prompts": lambda text: f"[root@head ~]# ibnetdiscover\n{text}[root@head ~]# ",
    "from script": lambda text: ("\033]0;root@head\a\033[?2004h\033[31m$\033(B\033[m ibnetdiscover"
                                 f"\r\n\033[?2004l\033[H\033[2J{text}").replace("\n", "\r\n"),
    "coloured lines": each_line(lambda line: f"\033[32m{line}\033[0m"),
    "coloured by grep": lambda text: re.sub("leaf|4x|0002", "\033[01;31m\033[K\\g<0>\033[m\033[K",
                                            text),
    "no-break spaces": lambda text: text.expandtabs().replace(" ", "\xa0"),
    "zero-width spaces": lambda text: text.replace("0002", "00\u200b02"),
    "curly quotes": curly,
    "entities": html.escape,
    "numeric entities": lambda text: html.escape(text).replace("&quot;", "&#34;"),
    "a page": lambda text: f"<html><body>\n<pre>{html.escape(text.strip(), False)}</pre>\n</body>",
    "HTML mail": each_line(lambda line: "&gt; " + html.escape(line.expandtabs())
                           .replace(" ", "&nbsp;") + "<br>"),
    "fenced": lambda text: f"```text\n{text}```\n",
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
}
REFUSED = {
    "quoted-printable": lambda text: quopri.encodestring(text.encode()).decode(),
    "numbered": each_line(lambda line: "   17\t" + line),
    "from pdsh": each_line(lambda line: "head: " + line),
    "in a table": each_line(lambda line: f"<tr><td>{line}</td></tr>"),
}


def both_tabs(variants):
    return lambda text: [*variants(text), *variants(text.expandtabs())]


def per_width(change):
    return both_tabs(lambda text: [each_line(lambda line: change(line, width))(text)
                                   for width in range(56, 130)])


def per_record_line(change):
    def variants(text):
        lines = text.splitlines(keepends=True)
        return ["".join(lines[:i]) + changed + "".join(lines[i + 1:])
                for i, line in enumerate(lines) if re.match(r"\[|Switch|Ca|SW|CA", line)
                for changed in change(line)]
    return variants


DAMAGED = {
    "cut at any byte": lambda text: [text[:i] for i in range(len(text))],
    "cut, then saved": lambda text: [text[:i] + "\n$ \n" for i in range(len(text))],
    "wrapped": per_width(lambda line, width: textwrap.fill(line, width, expand_tabs=False)),
    "wrapped and quoted": per_width(lambda line, width: textwrap.indent(textwrap.fill(line, width),
                                                                        "> ")),
    "folded": per_width(lambda line, width: "\n".join(re.findall(f".{{1,{width}}}", line))),
    "chopped": per_width(lambda line, width: line[:width]),
    "a line lost": per_record_line(lambda line: [""]),
    "a line joined to the next": per_record_line(lambda line: [line[:-1] + " "]),
    "one line wrapped": per_record_line(lambda line: [
        line[:gap.start()] + "\n" + line[gap.end():] for gap in re.finditer("[ \t]+", line)]),
    "reflowed": lambda text: ["\n\n".join(textwrap.fill(part, width) for part in text.split("\n\n"))
                              for width in range(60, 400, 3)],
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    program = link(Path(__file__).with_name("readings.c"), tmp_path_factory.mktemp("readings"))

    def results(*texts):
        found = subprocess.run([program], input="".join(text + "\0" for text in texts).encode(),
                               stdout=subprocess.PIPE, check=True, timeout=120).stdout
        return found.decode().split("\0")[:-1]

    return results


@pytest.mark.parametrize("how", REPAIRED)
def test_what_can_be_undone_gives_the_clean_result(read, how):
    clean = read(*DUMPS.values())
    assert not any(result.startswith("input") for result in clean)
    assert read(*map(REPAIRED[how], DUMPS.values())) == clean


@pytest.mark.parametrize("how", REFUSED)
def test_the_rest_is_refused_with_its_line(read, how):
    for result in read(*map(REFUSED[how], DUMPS.values())):
        assert re.match(r"input:\d+: ", result)
        assert how != "quoted-printable" or how in result


@pytest.mark.parametrize("how", DAMAGED)
def test_nothing_is_lost_in_silence(read, how):
    refusals = 0
    for text in DUMPS.values():
        variants = DAMAGED[how](text)
        clean, *results = read(text, *variants)
        for variant, result in zip(variants, results, strict=True):
            refused = re.match(r"input(:\d+: |: no Switch|: this looks like a topology)", result)
            assert refused or result == clean, variant
            refusals += bool(refused)
    assert refusals


@pytest.mark.parametrize("name", [
    "a&amp;b &quot;<br>", "> a=3D", "“né” ‘x’", 'x" lid 9 1xSDR [2] "S-0000000000000001"[1] # "',
    "ibwarn: DR path slid 0",
])
def test_a_name_that_looks_like_damage_stays_as_it_is(tmp_path, name):
    (tmp_path / "dump").write_text(SMALL.replace("gpu1 mlx5_0", name))
    assert as_json("nodes", "4", "--from", tmp_path / "dump")["nodes"][0]["name"] == name


@pytest.mark.parametrize("how", ["quoted", "coloured lines", "no-break spaces", "curly quotes",
                                 "entities", "HTML mail"])
def test_a_name_map_is_repaired_too(tmp_path, how):
    (tmp_path / "dump").write_text(SMALL)
    (tmp_path / "map").write_text(REPAIRED[how](NAME_MAP))
    nodes = as_json("nodes", "--from", tmp_path / "dump", "--node-name-map", tmp_path / "map")
    assert {"rack #1 leaf", "login"} < {node["name"] for node in nodes["nodes"]}
