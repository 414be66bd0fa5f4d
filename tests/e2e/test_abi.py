# SPDX-License-Identifier: GPL-2.0
"""Documentation/ABI describes all that the module shows, and nothing else."""

import re

import pytest

from bench import REPO, pma, star, wait_for
from bench.scenario import CLASS, PARAMETERS

pytestmark = pytest.mark.kernels("6.12")

ABI = REPO / "Documentation/ABI/testing/sysfs-class-infiniband_fabric"


def entries():
    """Each documented path, with * for a placeholder, and its description."""
    found = {}
    for heads, body in re.findall(r"((?:^What:.*\n)+)((?:(?!What:).*\n)*)", ABI.read_text(), re.M):
        description = body.partition("Description:")[2]
        assert description.strip(), heads
        for path in re.findall(r"What:\s*(\S+)", heads):
            found[re.sub(r"(fabric)?<[^>]*>", "*", path)] = description
    return found


def files(tree, path):
    for name, value in tree.items():
        if name == "by-name":
            yield from (f"{path}/{name}/*" for _ in value)
        elif isinstance(value, dict):
            yield from files(value, f"{path}/{'*' if re.fullmatch('[0-9a-f]+', name) else name}")
        else:
            yield f"{path}/{name}"


def test_files_and_parameters(bench):
    topology = star()
    topology["host1"].pma = "additional"
    topology.offer_physical_layer()
    topology["host1"][1].fec_mode = 1
    topology["host1"][1].counters = dict.fromkeys(pma.NAMES, 1)
    bench.start(topology)
    bench.load_idle()
    wait_for(lambda: all(bench.node(node)["fw_ver"] for node in topology))
    shown = {f"{CLASS}/*/uevent", *files(bench.snapshot(), f"{CLASS}/*"),
             *files(bench.guest.tree(PARAMETERS), PARAMETERS)}
    assert shown == {path for path in entries() if not path.endswith("/")}


def test_events_and_their_variables(bench):
    subnet = bench.start(star(4), sm="switch0")
    bench.load(sweep_interval_ms=0, counter_interval_ms=0, traps=False)
    for change in (lambda: None, lambda: subnet.flap("host1"), lambda: subnet.pull("host1"),
                   lambda: subnet.plug("host1", width="1X"), lambda: subnet.swap("host2", "host3"),
                   lambda: setattr(subnet.topology["host1"], "description", b"gpu1 mlx5_0"),
                   lambda: (bench.set_parameter("event_burst", 1),
                            subnet.kill("host1", "host2", "host3"))):
        change()
        bench.rescan()
    subnet.pull("host0")
    bench.wait_event("offline")
    events = bench.events()

    header = (REPO / "include/uapi/rdma/ib_fabric.h").read_text()
    enum = re.search(r"enum ib_fabric_event\w* \{[^}]*IB_FABRIC_EVENT_LINK_DOWN[^}]*", header)[0]
    names = {name.lower() for name in re.findall(r"\tIB_FABRIC_EVENT_(\w+)", enum)}
    raised = {event["IB_EVENT"] for event in events}
    assert raised == names

    text = entries()[f"{CLASS}/*/uevent"]
    assert raised <= set(re.findall(r"\w+", text))
    assert {key for event in events for key in event if key.startswith("IB_")} == set(
        re.findall(r"\bIB_[A-Z_]+", text))
