# SPDX-License-Identifier: GPL-2.0
"""The check of includes finds each kind of fault."""

import shutil
import subprocess

import layers
import pytest

MODULE = "drivers/infiniband/fabric"
SOUND = {
    "main.c": ['"fabric.h"', '"export/sysfs.h"', '"discover/sweep.h"', "<linux/module.h>"],
    "fabric.h": [],
    "util/text.h": [],
    "wire/mad.h": ['"util/text.h"'],
    "model/view.h": ['"wire/mad.h"'],
    "model/node.h": ['"model/view.h"'],
    "discover/sweep.h": ['"model/node.h"'],
    "discover/sweep.c": ['"discover/sweep.h"', '"discover/visit.h"'],
    "discover/visit.h": [],
    "export/sysfs.h": ['"model/view.h"'],
}


@pytest.mark.parametrize("change, fault", [
    ({}, None),
    ({"io/mad.c": ['"model/node.h"']}, "io/mad.c: may not include model/node.h"),
    ({"io/mad.c": ["<model/node.h>"]}, "io/mad.c: may not include model/node.h"),
    ({"export/sysfs.c": ['"model/node.h"']}, "export/sysfs.c: may not include model/node.h"),
    ({"util/text.c": ['"wire/mad.h"']}, "util/text.c: may not include wire/mad.h"),
    ({"wire/mad.c": ['"fabric.h"']}, "wire/mad.c: may not include fabric.h"),
    ({"wire/mad.c": ['"../fabric.h"']}, "wire/mad.c: spell ../fabric.h from the root"),
    ({"model/node.c": ['"view.h"']}, "model/node.c: spell view.h from the root"),
    ({"misc/other.c": []}, "misc/: not in the table"),
    ({"discover/visit.c": ['"discover/sweep.h"']}, "discover/visit -> discover/sweep"),
])
def test_includes(tmp_path, change, fault):
    for name, headers in (SOUND | change).items():
        path = tmp_path / MODULE / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"#include {header}\n" for header in headers))
    (tmp_path / "tests").mkdir()
    script = shutil.copy(layers.__file__, tmp_path / "tests")
    result = subprocess.run([script, tmp_path / MODULE / "main.c"], capture_output=True,
                            text=True, timeout=60)
    assert (result.returncode, result.stdout.count("\n")) == ((1, 1) if fault else (0, 0))
    assert not fault or fault in result.stdout
