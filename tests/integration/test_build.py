# SPDX-License-Identifier: GPL-2.0
"""The Makefile, the compile probes, and the choice of RDMA headers."""

import re

import pytest

from bench import REPO, get_kernel
from integration.host import VERSION, copy_source, files_under, release_of, run

MODULE = "drivers/infiniband/fabric/ib_fabric.ko"

# Stands in for the driver, to show in seconds what the build gave it.
WITNESS = """
#include <linux/module.h>
#include <rdma/ib_mad.h>
#include "compat.h"
void (*witness)(struct ib_mad_send_buf *) = ib_free_send_mad;
static inline u32 __maybe_unused reads(const void *p) { return get_unaligned_be32(p); }
#ifdef IBF_HAVE_LINUX_UNALIGNED_H
MODULE_INFO(probe, "unaligned");
#endif
#ifdef MOCK_OFED_HEADER
MODULE_INFO(headers, MOCK_OFED_COMPAT);
#endif
MODULE_DESCRIPTION("witness");
MODULE_LICENSE("GPL");
"""


@pytest.fixture
def source(tmp_path):
    tree = copy_source(tmp_path)
    (tree / MODULE).with_name("Makefile").write_text("obj-m := ib_fabric.o\n")
    [compat] = (tree / "drivers").rglob("compat.h")
    (tree / MODULE).with_suffix(".c").write_text(WITNESS.replace("compat.h", str(compat)))
    return tree


def put(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def mock_ofed(tree):
    """It differs as the real one does: in its headers, its compat layer and its symbol versions.

    Its wrapper exists on every kernel, and goes by a macro that OFED's configure sets.
    """
    put(tree / "Module.symvers", "0x0fed0fed\tib_free_send_mad\tofed/ib_core\tEXPORT_SYMBOL\t\n")
    put(tree / "include/linux/compat-2.6.h",
        '#if IS_ENABLED(CONFIG_MODULES)\n#define MOCK_OFED_COMPAT "ofed"\n#endif\n')
    put(tree / "include/rdma/ib_mad.h", "#define MOCK_OFED_HEADER\n#include_next <rdma/ib_mad.h>\n")
    put(tree / "include/linux/unaligned.h",
        "#ifdef HAVE_LINUX_UNALIGNED_H\n#include_next <linux/unaligned.h>\n"
        "#else\n#include <asm/unaligned.h>\n#endif\n")
    return tree


def modinfo(tree, field):
    return run("/sbin/modinfo", "-F", field, tree / MODULE).stdout.strip()


def symbol_version(tree):
    text = run("/sbin/modprobe", "--dump-modversions", tree / MODULE).stdout
    return re.search(r"(\w+)\s+ib_free_send_mad", text)[1]


def test_missing_headers_are_explained(source, tmp_path):
    done = run("make", "-C", source, "module", f"KDIR={tmp_path}/none", check=False)
    assert done.returncode
    assert f"no kernel headers in {tmp_path}/none" in done.stderr and "KDIR=" in done.stderr


def test_probe_install_and_clean(source, tmp_path):
    kdir, before, stage = get_kernel("6.12").kdir, files_under(source), tmp_path / "stage"
    run("make", "-C", source, "install-module", f"KDIR={kdir}", f"DESTDIR={stage}")
    assert (modinfo(source, "probe"), modinfo(source, "headers")) == ("unaligned", "")
    assert files_under(stage) == {f"lib/modules/{release_of(kdir)}/updates/ib_fabric.ko"}
    run("make", "-C", source, "clean")
    assert files_under(source) == before


def test_the_module_builds_for_the_oldest_kernel(tmp_path):
    """5.10 lacks and rejects what RHEL 8 and 9 do. A warning fails the build."""
    module = get_kernel("5.10").build("ib_fabric", tmp_path)
    assert run("/sbin/modinfo", "-F", "vermagic", module).stdout.startswith("5.10.")
    assert run("/sbin/modinfo", "-F", "version", module).stdout.strip() == VERSION


@pytest.mark.parametrize("prefix, udev, units_in, rules_in", [
    ("/usr/local", "252", "usr/local", "usr/local"),
    ("/usr/local", "239", "usr/local", "usr"),
    ("/usr/local", "", "usr/local", "usr"),
    ("/opt/ibfabric", "252", "usr", "usr"),
])
def test_rules_and_units_go_where_they_are_read(tmp_path, prefix, udev, units_in, rules_in):
    put(tmp_path / "bin/udevadm", f"#!/bin/sh\necho {udev}\n").chmod(0o755)
    stage, path = tmp_path / "stage", f"{tmp_path}/bin:/usr/bin:/bin"
    make = "make", "-C", REPO / "tools/integration", f"PREFIX={prefix}", f"DESTDIR={stage}"
    run(*make, "install", PATH=path)
    assert f'"{prefix}/libexec/' in (
        stage / rules_in / "lib/udev/rules.d/90-ib-fabric.rules").read_text()
    assert {f"{units_in}/lib/systemd/system/ibfabric-metrics.timer",
            f"{units_in}/lib/systemd/system/ibfabric-cables.timer",
            f"{units_in}/lib/systemd/system/ibfabric-snapshot.timer",
            f"{units_in}/lib/systemd/system/ibfabric-drain-unmuted.timer",
            f"{units_in}/lib/systemd/system/ibfabric-keys.path",
            f"{rules_in}/lib/udev/rules.d/90-ib-fabric-keys.rules",
            f"{units_in}/lib/sysusers.d/ibfabric.conf"} <= files_under(stage)
    run(*make, "uninstall", PATH=path)
    assert files_under(stage) == set()


def test_an_installation_says_what_is_left(source, tmp_path):
    make = "make", "-C", source, "install-dkms", f"DKMS_DIR={tmp_path}/src"
    assert f"\n  dkms install ib-fabric/{VERSION}\n" in run(*make).stdout
    assert "Left to do" not in run(*make, f"DESTDIR={tmp_path}/stage").stdout


def test_ofed_gives_headers_symbols_and_probes(source, tmp_path):
    kdir = get_kernel("5.10").kdir
    release, root = release_of(kdir), tmp_path / "root"
    build = "make", "-C", kdir, f"M={source}", "modules", f"SYSROOT={root}"
    put(root / f"lib/modules/{release}/updates/dkms/mlx_compat.ko")

    done = run(*build, check=False)
    assert done.returncode and "come from MLNX_OFED or DOCA" in done.stderr
    run("make", "-C", kdir, f"M={source}", "clean", f"SYSROOT={root}")

    mock_ofed(root / f"usr/src/ofa_kernel/x86_64/{release}")
    assert "warning" not in run(*build).stderr.lower()
    assert (modinfo(source, "probe"), modinfo(source, "headers")) == ("unaligned", "ofed")
    assert symbol_version(source) == "0x0fed0fed"

    run(*build, "OFED_DIR=none")
    assert (modinfo(source, "probe"), modinfo(source, "headers")) == ("", "")
    assert f"{symbol_version(source)}\tib_free_send_mad\t" in (kdir / "Module.symvers").read_text()


@pytest.mark.parametrize("module, trees, expected", [
    ("updates/dkms/mlx_compat.ko.xz", ["ofa_kernel/x86_64/K", "ofa_kernel/K"], 0),
    ("updates/dkms/mlx_compat.ko", ["ofa_kernel-dkms/x86_64/K"], 0),
    ("extra/mlnx-ofa_kernel/compat/mlx_compat.ko", ["ofa_kernel/default", "ofa_kernel/K"], 1),
    ("weak-updates/mlx_compat.ko", ["ofa_kernel/x86_64/older"], 0),
    ("kernel/drivers/infiniband/core/ib_core.ko", ["ofa_kernel/x86_64/K"], "none"),
    ("extra/mlx_compat.ko", ["ofa_kernel/default", "ofa_kernel/x86_64/older"], "error"),
])
def test_which_ofed_tree(tmp_path, module, trees, expected):
    path = put(tmp_path / "lib/modules/K" / module)
    if module.startswith("weak-updates"):
        path.unlink()
        path.symlink_to(put(tmp_path / "lib/modules/older/extra/mlx_compat.ko"))
    made = [mock_ofed(tmp_path / "usr/src" / tree) for tree in trees]
    done = run(REPO / "scripts/find-ofed", "K", "x86_64", check=False, SYSROOT=tmp_path)
    assert bool(done.returncode) == (expected == "error")
    assert done.stdout.strip() == (str(made[expected]) if isinstance(expected, int) else "")


@pytest.mark.parametrize("installed", ["", "mlnx-ofed-kernel", "mlnx-ofa_kernel"])
def test_dkms_waits_for_ofed_only_where_it_is(tmp_path, installed):
    (tmp_path / (installed or "zfs")).mkdir()
    done = run("bash", "-c", '. "$0"; echo "${BUILD_DEPENDS[@]}"', REPO / "dkms.conf",
               dkms_tree=tmp_path)
    assert done.stdout.strip() == installed
