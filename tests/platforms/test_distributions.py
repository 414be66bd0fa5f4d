# SPDX-License-Identifier: GPL-2.0
"""The manual's lines, typed into fresh Debian systems. Nothing there can load a module."""

import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest

from bench import REPO
from bench.kernels import ENTER, get_root
from integration.host import VERSION, copy_source, run

OLD_COMMIT, OLD_VERSION = "4d759ee", "0.1.0"
TIMER = "ibfabric-metrics.timer"
OLD_UNITS = [TIMER, "ibfabric-metrics.service"]
UNITS = [*OLD_UNITS, "ibfabric-keys.path", "ibfabric-keys.service", "ibfabric-cables.timer",
         "ibfabric-snapshot.timer", "ibfabric-drain-unmuted.timer"]
# Debian 11 stands in for Ubuntu 22.04: both have dh_dkms inside DKMS 2.8, and no systemd-dev.
SUITES = ["bullseye", "bookworm", "trixie"]


class System:
    """A system of that suite, with today's source in /source. files has what was changed."""

    def __init__(self, suite: str, layer: Path) -> None:
        self.suite = suite
        self.root, self.layer, self.files = get_root(suite), layer, layer / "files"
        self.files.mkdir()
        copy_source(self.files)
        [self.kernel] = (path.name for path in (self.root / "lib/modules").iterdir())

    def run(self, script: str, check: bool = True) -> subprocess.CompletedProcess[str]:
        return run(ENTER, self.root, self.layer, "sh", "-ec", script, check=check,
                   DEBIAN_FRONTEND="noninteractive",
                   DEB_BUILD_OPTIONS="parallel=2 noautodbgsym")

    def install(self, packages: Path) -> None:
        shutil.rmtree(self.files / "packages", ignore_errors=True)
        shutil.copytree(packages, self.files / "packages")
        self.run("apt-get update; apt-get install -y --no-install-recommends /packages/*.deb")

    def traces(self) -> set[str]:
        """Every file of ours, outside the package managers' records."""
        found = self.run(r"find /etc /lib/ /usr /var/lib -path /var/lib/dpkg -prune -o "
                         r"-regex '.*/[^/]*ib[-_]?fabric[^/]*' -print")
        return set(found.stdout.split())

    def assert_installed(self, version: str) -> None:
        assert self.run("ibfabric --version").stdout.split()[-1] == version
        [status] = self.run("dkms status").stdout.splitlines()
        assert re.match(rf"ib-fabric\W+{version}, {re.escape(self.kernel)}, .*: installed", status)
        plan = self.run(f"modprobe --show-depends -S {self.kernel} ib_fabric").stdout
        assert re.search(r"/ib_core\.ko.*/updates/dkms/ib_fabric\.ko", plan, re.DOTALL)
        assert self.run(f"modinfo -k {self.kernel} -F version ib_fabric").stdout.strip() == version
        self.run("id ibfabric")
        units = OLD_UNITS if version == OLD_VERSION else UNITS
        assert set(units) <= set(self.run("systemctl list-unit-files 'ibfabric*'").stdout.split())
        if self.suite != "bullseye":  # Its systemd verifies nothing without a cgroup tree.
            self.run(f"systemd-analyze verify --man=no {' '.join(units)}")
        self.run("! systemctl is-enabled ibfabric-cables.timer")
        assert "/90-ib-fabric.rules" in self.run("systemd-analyze cat-config udev/rules.d").stdout

    def assert_removed(self) -> None:
        assert self.run("dkms status").stdout == ""
        assert "ib_fabric" not in self.run(f"cat /lib/modules/{self.kernel}/modules.dep").stdout
        assert self.run("command -v ibfabric", check=False).stdout == ""

    def timer(self) -> str:
        return self.run(f"systemctl is-enabled {TIMER}", check=False).stdout.strip()

    def close(self) -> None:
        shutil.rmtree(self.layer)


Debs = Callable[[str], Path]


@pytest.fixture(scope="module")
def debs(tmp_path_factory: pytest.TempPathFactory) -> Debs:
    """For a suite, a directory with today's packages in new/, and the old release's in old/."""
    @cache
    def build(suite: str) -> Path:
        out = tmp_path_factory.mktemp("debs")
        with closing(System(suite, tmp_path_factory.mktemp("builder"))) as builder:
            builder.run("cd /source; apt-get update; apt-get build-dep -y ./; make deb")
            shutil.move(builder.files / "source/build/deb", out / "new")
            if suite != "bullseye":
                run("git", "-C", REPO, "archive", "--prefix=old/", "--output",
                    builder.files / "old.tar", OLD_COMMIT)
                builder.run("tar -xf /old.tar; make -C /old deb")
                shutil.move(builder.files / "old/build/deb", out / "old")
        return out

    return build


@pytest.fixture
def system(suite: str, tmp_path: Path) -> Iterator[System]:
    with closing(System(suite, tmp_path)) as fresh:
        yield fresh


@pytest.mark.parametrize("suite", SUITES)
def test_install_remove_and_purge(suite: str, system: System, debs: Debs) -> None:
    system.install(debs(suite) / "new")
    system.assert_installed(VERSION)
    assert system.timer() == "enabled"
    system.run("install -D /dev/null /var/lib/ibfabric/ibfabric.prom")

    system.run("apt-get remove -y ibfabric ib-fabric-dkms")
    system.assert_removed()
    assert "/var/lib/ibfabric/ibfabric.prom" in system.traces()
    system.run("dpkg --purge ibfabric ib-fabric-dkms")
    assert system.traces() == set()


@pytest.mark.parametrize("suite", SUITES[1:])
def test_upgrade(suite: str, system: System, debs: Debs) -> None:
    system.install(debs(suite) / "old")
    system.assert_installed(OLD_VERSION)
    system.run(f"systemctl disable {TIMER}")

    system.install(debs(suite) / "new")
    system.assert_installed(VERSION)
    assert system.timer() == "disabled"
    assert [name for name in system.traces() if OLD_VERSION in name] == []

    system.run("apt-get purge -y ibfabric ib-fabric-dkms")
    system.assert_removed()
    assert system.traces() == set()


@pytest.fixture(scope="module")
def rpms(tmp_path_factory: pytest.TempPathFactory) -> Path:
    source = copy_source(tmp_path_factory.mktemp("rpm"))
    run("make", "-C", source, "rpm")
    return source / "build/rpm"


def test_rpmlint_finds_nothing(rpms: Path) -> None:
    said = run("rpmlint", "--config", REPO / "rpm/rpmlint.toml", *rpms.iterdir()).stdout
    assert "3 packages and 0 specfiles checked; 0 errors, 0 warnings" in said, said
    files = run("rpm", "--query", "--list", "--package", *rpms.iterdir()).stdout.split()
    assert "/usr/share/man/man1/ibfabric.1.gz" in files


@pytest.mark.parametrize("suite", ["trixie"])
def test_rpms_install_and_go(system: System, rpms: Path) -> None:
    """Debian's archive has no RPM system, but the scripts need only rpm, DKMS and systemd."""
    shutil.copytree(rpms, system.files / "packages", ignore=shutil.ignore_patterns("*.src.rpm"))
    system.run("apt-get update; apt-get install -y --no-install-recommends rpm dkms libibmad5 "
               "libcsv3 libjson-c5 libmnl0 libsqlite3-0; rpm --install --nodeps /packages/*.rpm")
    system.assert_installed(VERSION)
    system.run(f"systemctl enable {TIMER}; install -D /dev/null /var/lib/ibfabric/ibfabric.prom")

    system.run("rpm --erase --nodeps ibfabric ib-fabric-dkms")
    system.assert_removed()
    assert system.traces() == set()


@pytest.mark.parametrize("suite", ["trixie"])
def test_the_demo_installs_what_it_needs(system: System) -> None:
    shutil.copytree(REPO / "tests", system.files / "source/tests")
    said = system.run("make -C /source demo").stdout
    assert "udev: link_down" in said and "udev: link_up" in said


@pytest.mark.parametrize("suite", ["trixie"])
def test_the_tests_install_what_they_need(system: System) -> None:
    """The guest's kernel is installed there too, so DKMS compresses what it builds."""
    shutil.copytree(REPO / "tests", system.files / "source/tests")
    said = system.run("cd /source; tests/run tests/e2e/test_packages.py -v").stdout
    assert "test_from_the_packages[6.12] PASSED" in said
    assert system.run("/source/tests/install-packages").stdout == ""


@pytest.mark.parametrize("suite", ["bullseye"])
@pytest.mark.parametrize("target", ["demo", "test"])
def test_an_old_system_is_refused_untouched(system: System, target: str) -> None:
    shutil.copytree(REPO / "tests", system.files / "source/tests")
    before = system.run("dpkg-query -W").stdout
    done = system.run(f"make -C /source {target}", check=False)
    assert done.returncode and "need Debian 12 or later" in done.stderr
    assert system.run("dpkg-query -W").stdout == before
