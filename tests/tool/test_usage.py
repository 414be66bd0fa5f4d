# SPDX-License-Identifier: GPL-2.0
"""Help, the man page, completion and exit statuses."""

import os
import re
import subprocess

import pytest
from bench import REPO
from sanitized import SMALL, build, ibfabric

TOOL = REPO / "tools/ibfabric"


def commands():
    return re.findall(r"^  (\w+) ", ibfabric("--help").stdout.split("\nOptions")[0], re.M)


def test_help_has_each_command_under_one_job():
    declared = re.findall(r"struct command cmd_(\w+);", (TOOL / "cmd/command.h").read_text())
    assert sorted(commands()) == sorted(declared)
    assert re.search(r"^See what is wrong:\n  status .*\n  check ", ibfabric("--help").stdout, re.M)


def test_every_command_and_option_has_help_and_is_in_the_man_page():
    page = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=500n",
                           TOOL / "ibfabric.1"], capture_output=True, text=True, check=True)
    assert not page.stderr
    assert {"status", "links", "check"} < set(commands())
    for command in commands():
        text = ibfabric(command, "--help").stdout
        assert re.search(r"^Examples?:\n.*ibfabric", text, re.M), command
        assert re.search(rf"^ +{command}\b", page.stdout, re.M), command
        for option in re.findall(r"^  (?:-\w, |    )(--[\w-]+)", text, re.M):
            assert option in page.stdout, (command, option)


@pytest.mark.parametrize("arguments, status, message", [
    (["link"], 2, "'link' is not a command"),
    (["links", "--slow"], 2, "see 'ibfabric links --help'"),
    (["port"], 2, "too few arguments\nUsage: ibfabric port NODE"),
    (["tables", "gpu1", "mlx5_0"], 2, "put a name with spaces in quotes"),
    (["nodes", "--type", "hub"], 2, "--type is switch, ca or router"),
    (["top", "-n", "0"], 2, "--lines takes a number"),
    (["events", "--since", "10"], 2, "--since takes an age"),
    (["topology", "-p", "--dot"], 2, "choose one format"),
    (["sm", "--from", "x"], 2, "needs the live fabric"),
    (["top", "--from", "-"], 2, "needs the live fabric or a snapshot"),
    (["links", "--max-age", "5m"], 2, "--max-age goes with --from"),
    (["check", "--max-age", "5"], 3, "--max-age takes a time"),
    (["check", "gpu1", "--design"], 3, "take no NODES"),
    (["check", "--from", "a", "--from", "b"], 3, "--from reads one file"),
    (["check", "--bogus"], 3, "see 'ibfabric check --help'"),
    (["check", "--expect", "absent"], 3, "absent: No such file"),
])
def test_wrong_usage_is_explained(arguments, status, message):
    assert message in ibfabric(*arguments, status=status).stderr


def test_a_full_disk_is_an_error():
    with open("/dev/full", "w") as full:
        result = subprocess.run([build(), "topology", "--from", "-"], input=SMALL, stdout=full,
                                stderr=subprocess.PIPE, text=True, timeout=60,
                                env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
    assert result.returncode == 1 and "cannot write the output" in result.stderr


@pytest.mark.parametrize("words, expected", [
    (["li"], ["links"]),
    (["--json", "to"], ["top", "topology"]),
    (["keys", ""], ["load", "clear"]),
    (["links", "--d"], ["--down", "--degraded", "--db"]),
    (["nodes", "--type", "s"], ["switch"]),
    (["--from", "fabric", "port", ""], ["gpu14", "leaf1"]),
    (["check", "--expect", ""], []),
])
def test_completion(tmp_path, words, expected):
    (tmp_path / "fabric").write_text(SMALL.replace("gpu1 ", "$(touch${IFS}x) "))
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _ibfabric "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
    result = subprocess.run(["bash", "-c", script, TOOL / "ibfabric.bash", build(), *words],
                            cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (result.stdout.split(), result.stderr) == (expected, "")
    assert not (tmp_path / "x").exists()
