# SPDX-License-Identifier: GPL-2.0
"""What `make deb` and DKMS give, away from the checkout, does the main job in a guest."""

import re
import shutil
import tempfile

import pytest

from bench import REPO, fat_tree
from bench.kernels import module_code
from integration.host import VERSION, copy_source, files_under, release_of, run
from integration.prom import checked


@pytest.fixture(scope="session")
def debs(tmp_path_factory):
    source = copy_source(tmp_path_factory.mktemp("deb"))
    run("make", "-C", source, "deb", DEB_BUILD_OPTIONS="parallel=2 noautodbgsym")
    names = f"ib-fabric-dkms_{VERSION}_all.deb", f"ibfabric_{VERSION}_amd64.deb"
    return [source / "build/deb" / name for name in names]


def dkms_build(root, kernel):
    """Build root/usr/src/ib-fabric-* in a private DKMS tree, with a private signing key."""
    tree, release = root / "dkms", release_of(kernel.kdir)
    tree.mkdir()
    run("/usr/sbin/dkms", "build", f"ib-fabric/{VERSION}", "-k", release, "--no-depmod",
        "--kernelsourcedir", kernel.kdir, "--dkmstree", tree, "--sourcetree", root / "usr/src",
        "--installtree", root / "lib/modules", mok_signing_key=root / "mok.key",
        mok_certificate=root / "mok.pub", sign_file=kernel.kdir / "scripts/sign-file")
    # DKMS compresses it if the host has that kernel installed, with compressed modules.
    [built] = (tree / f"ib-fabric/{VERSION}/{release}/x86_64/module").glob("ib_fabric.ko*")
    module = root / "ib_fabric.ko"
    module.write_bytes(module_code(built))
    assert (root / "mok.key").exists()
    assert run("/sbin/modinfo", "-F", "signer", module).stdout == "DKMS module signing key\n"
    return module


def main_job(bench, subnet, ibfabric):
    bench.wait_generation(1)
    bench.assert_matches_ibnetdiscover()
    subnet.pull("host3")
    bench.wait_event("link_down", IB_PEER_HOST="host3")
    assert "host3" in bench.guest.run([ibfabric, "links", "--down"]).stdout
    metrics = checked(bench.guest.run([ibfabric, "metrics"]).stdout)
    assert metrics.value("link_state", guid=bench.topology["leaf1"].guid, port=2) == 1


def load_and_work(bench, module, command):
    there = tempfile.mkdtemp(dir=bench.guest.shared)
    subnet = bench.start(fat_tree())
    bench.load(module=shutil.copy(module, there), sweep_interval_ms=500)
    main_job(bench, subnet, shutil.copy(command, there))


def test_lintian_finds_no_error(debs):
    run("lintian", "--fail-on", "error", *debs)


def test_nothing_in_the_packages_loads_the_module(debs, tmp_path):
    for deb in debs:
        run("dpkg-deb", "--raw-extract", deb, tmp_path / deb.name)
    names = files_under(tmp_path)
    assert [n for n in names if re.search("modules-load|modprobe|rules.d/.*drain", n)] == []
    scripts = [n for n in names if re.search(r"/DEBIAN/(pre|post)|\.rules$|\.service$", n)]
    assert scripts
    assert [n for n in scripts if re.search("modprobe|insmod", (tmp_path / n).read_text())] == []


@pytest.mark.kernels("6.12", pytest.param("6.1", marks=pytest.mark.slow))
def test_from_the_packages(debs, tmp_path, bench):
    for deb in debs:
        run("dpkg-deb", "--extract", deb, tmp_path)
    load_and_work(bench, dkms_build(tmp_path, bench.kernel), tmp_path / "usr/bin/ibfabric")


@pytest.mark.slow
@pytest.mark.kernels("6.1", "6.12")
def test_from_a_git_url(tmp_path, bench):
    clone, root = tmp_path / "clone", tmp_path / "root"
    run("git", "clone", REPO.as_uri(), clone)
    make = "make", "-j2", "-C", clone, f"KDIR={bench.kernel.kdir}"
    run(*make, "install", f"DESTDIR={tmp_path}/plain")
    assert any(name.endswith("/ib_fabric.ko") for name in files_under(tmp_path / "plain"))
    run(*make, "uninstall", f"DESTDIR={tmp_path}/plain")
    assert files_under(tmp_path / "plain") == set()

    run(*make, "install-dkms", "install-tool", f"DESTDIR={root}")
    shutil.rmtree(clone)
    load_and_work(bench, dkms_build(root, bench.kernel), root / "usr/local/bin/ibfabric")
