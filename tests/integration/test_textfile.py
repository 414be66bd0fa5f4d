# SPDX-License-Identifier: GPL-2.0
"""What `ibfabric metrics` does without the module: names, rates and the output file."""

import os

import pytest

from bench import REAL_FABRICS, load_topology
from bench.kernels import build_command
from integration.host import run
from integration.prom import checked


@pytest.fixture(scope="module")
def ibfabric(tmp_path_factory):
    return build_command(tmp_path_factory.mktemp("bin"))


def one_link(directory, rate="4xEDR", port_guid="21"):
    path = directory / "fabric.topo"
    path.write_text(
        'switchguid=0x10(10)\n'
        'Switch\t8 "S-0000000000000010"\t\t# "leaf" base port 0 lid 1 lmc 0\n'
        f'[3]\t"H-0000000000000020"[1]({port_guid}) \t\t# "gpu1" lid 2 {rate}\n\n'
        'caguid=0x20\n'
        'Ca\t1 "H-0000000000000020"\t\t# "gpu1"\n'
        f'[1]({port_guid}) \t"S-0000000000000010"[3]\t\t# lid 2 lmc 0 "leaf" lid 1 {rate}\n')
    return path


@pytest.mark.parametrize("rate, data_gbps, raw_gbps", [
    ("1xSDR", 2, 2.5), ("4xDDR", 16, 20), ("12xQDR", 96, 120), ("4xFDR10", 40, 41.25),
    ("4xFDR", 56.25 * 64 / 66, 56.25), ("4xEDR", 100, 103.125), ("2xHDR", 100, 106.25),
    ("4xNDR", 400, 425), ("8xXDR", 1600, 1700)])
def test_rates(ibfabric, tmp_path, rate, data_gbps, raw_gbps):
    metrics = checked(run(ibfabric, "metrics", "--from", one_link(tmp_path, rate)).stdout)
    for prefix in "switch_port", "hca":
        found = [metrics.value(f"{prefix}_{name}_bytes_per_second") * 8e-9
                 for name in ("rate", "raw_rate")]
        assert found == pytest.approx([data_gbps, raw_gbps], rel=1e-4)


def test_the_longest_mapped_name_is_escaped_whole(ibfabric, tmp_path):
    name = "\\" * 253 + "é"
    (tmp_path / "map").write_text(f'0x10 "{name}"\n0x20 "{name}"\n')
    metrics = checked(run(ibfabric, "metrics", "--from", one_link(tmp_path),
                          "--node-name-map", tmp_path / "map").stdout)
    assert metrics.find("hca_uplink_info", hca=name, uplink=name)


@pytest.mark.parametrize("name", ["dgx-ndr.topo", "lab-self-links.topo", "two-hosts.topo"])
def test_each_cable_of_a_real_fabric_is_one_link_and_two_uplinks(ibfabric, name):
    if not REAL_FABRICS.is_dir():
        pytest.skip(f"there are no real fabrics in {REAL_FABRICS}")
    links = load_topology(REAL_FABRICS / name).links()
    metrics = checked(run(ibfabric, "metrics", "--from", REAL_FABRICS / name).stdout)
    uplinks = metrics.find("switch_uplink_info") + metrics.find("hca_uplink_info")
    assert len(metrics.find("link_state")) == len(links)
    assert sorted((int(s["guid"], 16), int(s["port"]), int(s["uplink_guid"], 16),
                   int(s["uplink_port"])) for s, _ in uplinks) == sorted(
        (a.guid, a.number, b.guid, b.number) for link in links for a, b in (link, link[::-1]))


def test_a_host_that_claims_a_switchs_guid_doubles_no_series(ibfabric, tmp_path):
    metrics = checked(run(ibfabric, "metrics", "--from", one_link(tmp_path, port_guid="10")).stdout)
    assert len(metrics.find("node_reachable", guid=0x10)) == 1


def test_the_file_is_replaced_through_a_link_and_keeps_its_mode(ibfabric, tmp_path):
    command = ibfabric, "metrics", "--from", one_link(tmp_path)
    real, link = tmp_path / "real.prom", tmp_path / "link.prom"
    run("sh", "-c", 'umask 022; exec "$@"', "sh", *command, "--output", real)
    assert real.stat().st_mode & 0o777 == 0o644
    real.write_text("old\n")
    real.chmod(0o640)
    link.symlink_to(real)
    with real.open() as reader:
        run(*command, "-o", link)
        assert reader.read() == "old\n"
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert real.read_text() == run(*command).stdout


@pytest.mark.parametrize("fault, message", [("full", "File too large"), ("input", "missing.topo")])
def test_a_failed_run_leaves_the_old_file_whole(ibfabric, tmp_path, fault, message):
    source = one_link(tmp_path) if fault == "full" else tmp_path / "missing.topo"
    (tmp_path / "out").mkdir()
    old = tmp_path / "out/ib.prom"
    old.write_text("old\n")
    done = run("prlimit", "--fsize=1000", ibfabric, "metrics", "--from", source, "-o", old,
               check=False)
    assert done.returncode == 1 and message in done.stderr
    assert os.listdir(old.parent) == ["ib.prom"] and old.read_text() == "old\n"


@pytest.mark.parametrize("arguments, message", [
    ("-o {}/pipe", "not a regular file"), ("-o {}", "not a regular file"),
    ("-o {}/no/ib.prom", "No such file"), ("--output=", "needs a file name"),
    ("--detail most", "compact, links or summary"), ("--json", "Prometheus text")])
def test_bad_arguments(ibfabric, tmp_path, arguments, message):
    os.mkfifo(tmp_path / "pipe")
    done = run(ibfabric, "metrics", "--from", one_link(tmp_path),
               *arguments.format(tmp_path).split(), check=False)
    assert done.returncode in (1, 2) and message in done.stderr and not done.stdout
