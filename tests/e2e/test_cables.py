# SPDX-License-Identifier: GPL-2.0
"""NVIDIA's registers through the real umad. tests/tool/test_cable*.py have the rest."""

import json

import pytest

from bench import fat_tree
from bench.registers import VENDOR_CLASS, Registers

pytestmark = pytest.mark.kernels("6.12")


def test_cables_are_read_judged_and_kept(bench):
    topology = fat_tree(speed="NDR")
    plant = Registers(topology).plant
    vars(plant.firmware[topology["host2"]]).update(registers=False, cable_info=True)
    plant["host2"].module = None
    subnet = bench.start(topology)
    bench.load_idle()
    subnet.pull("host3")
    bench.rescan()

    def ask(*arguments, status, **how):
        result = bench.ibfabric(*arguments, "--json", "--db", "/run/cables.db", check=False, **how)
        assert result.returncode == status, result.stdout + result.stderr
        return json.loads(result.stdout)

    bench.mads.reset()
    ends = {(end["name"].split()[0], end["port"]): end
            for cable in ask("cables", status=0)["cables"]
            for end in (cable["node"], cable["peer"])}
    assert ends.pop(("host2", 1))["module"]["type"] == "nothing plugged in"
    assert ends.pop(("host3", 1))["unread"] == "out of reach"
    assert ends["leaf1", 2]["status"] == "no signal (code 57)" and len(ends) == 14
    for (name, number), end in ends.items():
        assert end["module"]["serial"].encode() == plant[f"{name}:{number}"].module.serial
    assert not bench.mads.sets

    plant["host1"].ber["symbol"] = 3e-12
    plant.run(3600)
    with bench.mads.drop(node="spine1", mgmt_class=VENDOR_CLASS):
        answer = ask("cables", "--timeout", 100, status=1)
    assert answer["cables"][0]["peer"]["ber"]["symbol"] == 3e-12
    assert [(node["name"], node["reason"]) for node in answer["unread"]] == [("spine1", "silent")]
    assert "cable_ber" in [f["kind"] for f in ask("check", status=1, root=False)["findings"]]
    assert {switch["temperature_c"] for switch in ask("firmware", status=0)["switches"]} == {47}
    assert "run this as root" in ask("cable", "host1", status=1, root=False)["error"]
