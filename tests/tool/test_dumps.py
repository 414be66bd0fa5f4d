# SPDX-License-Identifier: GPL-2.0
"""What a dump says besides its cables, and the formats that sites keep."""

import re

import pytest
from bench import REAL_FABRICS, Subnet, fat_tree
from sanitized import CASES, as_json, ibfabric

HEALTHY = (CASES / "healthy.topo").read_text()
TIMEOUT = (CASES / "timeout-at-top.topo").read_text()


@pytest.fixture
def saved(tmp_path):
    def save(text, name="dump"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


def findings(path, *options, status):
    return {finding["kind"]: [item["text"] for item in finding["items"]]
            for finding in as_json("check", "--from", path, *options, status=status)["findings"]}


@pytest.mark.parametrize("name, status, kinds", [
    ("healthy.topo", 0, []), ("clean.topo", 1, ["link_slow"]), ("no-sm.topo", 2, ["no_sm"]),
    ("timeout-at-top.topo", 1, ["node_silent"]), ("ports-format.txt", 0, []),
])
def test_the_verdict(name, status, kinds):
    assert list(findings(CASES / name, status=status)) == kinds


@pytest.mark.parametrize("name, message", [
    ("wrapped-80.topo", ":10: the line ends early, as if wrapped"),
    ("cut-after-switch-line.topo", ":10: no cable to another node; is the file cut short?"),
    ("zero-guid.topo", ":13: a GUID is 0"),
    ("ibdiagnet.lst", ": this looks like a .lst file of ibdiagnet"),
    ("ibdiagnet.net_dump", ": this looks like a .net_dump file of ibdiagnet"),
])
def test_the_refusal(name, message):
    assert name + message in ibfabric("check", "--from", CASES / name, status=3).stderr


def test_a_dump_of_only_its_own_adapter_opens_but_is_not_ok(saved):
    alone = HEALTHY[:HEALTHY.index("vendid")] + 'Ca\t1 "H-0002c90300aa0010"\t\t# "alpha"\n'
    assert list(findings(saved(alone), status=1)) == ["dump_incomplete"]


@pytest.mark.parametrize("lid", [0, 65535])
def test_a_host_with_no_lid_is_not_active(saved, lid):
    assert findings(saved(HEALTHY.replace("lid 13 ", f"lid {lid} ")), status=1) == {
        "link_stuck": ["MF0;leaf-a:MQM8700/U1:2 <-> beta mlx5_0:1 is in INIT"]}


def test_ibnetdiscover_without_a_subnet_manager_gives_no_sm(saved):
    with Subnet(fat_tree(), sm=False) as subnet:
        for options in [], ["-g"], ["-p"]:
            path = saved(subnet.run("ibnetdiscover", *options).stdout)
            assert list(findings(path, status=2)) == ["no_sm"]


def test_a_handwritten_file_needs_no_lids_and_one_end_of_each_cable(saved):
    text = 'Switch 8 "S-10"\n[1] "H-20"[1] # 4xEDR\n[2] "H-30"[1] # 4xEDR\nCa 1 "H-20"\nCa 1 "H-30"'
    copy = ibfabric("topology", "--from", saved(text)).stdout
    for version in text, copy:
        assert ibfabric("check", "--from", saved(version)).stdout == (
            "OK: 1 switch, 2 CAs and 2 links\n")


def test_a_host_may_be_added_to_a_dump_by_hand(saved):
    text = HEALTHY.replace("[3]\t", '[4] "H-40"[1] # to come\n[3]\t', 1)
    path = saved(text + 'Ca 1 "H-40"\n[1] "S-0002c90300bb0001"[4]\n')
    changes = as_json("diff", CASES / "healthy.topo", path, status=1)["changes"]
    assert [change["change"] for change in changes] == ["node_new"]


def test_an_old_dump_with_no_rates_opens(saved):
    links = as_json("links", "--from", saved(HEALTHY.replace(" 4xHDR", "")))["links"]
    assert [link["peer"]["lid"] for link in links] == [12, 13, 14]


def test_an_unanswered_route_is_followed_to_its_port():
    assert findings(CASES / "timeout-at-top.topo", status=1) == {
        "node_silent": ["MF0;leaf-a:MQM8700/U1:7"]}


@pytest.mark.parametrize("warning", [
    "src/query_smp.c:195; umad (DR path slid 0; dlid 0; 0,1 Attr 0x15:9) bad status 110",
    "src/query_smp.c:195; umad (DR path slid 0; dlid 0; 0,1,9,9 Attr 0x11:0) bad status 110",
    "src/query_smp.c:201; mad (DR path slid 0; dlid 0; 0,1,2 Attr 0x11:0) bad status 0x1",
    "ibwarn: [4242] mad_rpc: _do_madrpc failed; dport (DR path slid 0; dlid 0; 0,1)",
    "ibfabric: fabric0 is partial, so nodes may be missing; see 'ibfabric check'",
])
def test_any_other_unanswered_query_is_quoted(saved, warning):
    assert findings(saved(f"{warning}\n{HEALTHY}"), status=1) == {
        "dump_incomplete": [f"line 1: {warning}"]}
    [status] = as_json("status", "--from", saved(f"{warning}\n{HEALTHY}"))["fabrics"]
    assert (status["status"], status["unseen"]["dump_incomplete"]) == ("partial", 1)


def test_a_warning_that_loses_nothing_is_no_finding(saved):
    assert not findings(saved(TIMEOUT.replace("0x11:0", "0xff90:1")), status=0)
    assert not findings(saved("ibwarn: [1] sim_connect: attached\n" + HEALTHY), status=0)


def test_a_name_from_ibnetdiscovers_map_is_kept(saved):
    path = CASES / "mapped-host.topo"
    for name in "gamma", "ConnectX6":
        [link] = as_json("links", name, "--from", path)["links"]
        assert (link["node"]["name"], link["peer"]["port"]) == ("gamma", 3)
    copy = ibfabric("topology", "--from", path).stdout
    assert sorted(copy.split("\n")[2:]) == sorted(path.read_text().split("\n")[2:])
    ours = ["--node-name-map", saved('0x2c90300aa0030 "delta"')]
    assert as_json("nodes", "14", "--from", path, *ours)["nodes"][0]["name"] == "delta"


def test_the_list_of_ports_is_the_same_fabric_as_the_plain_dump(saved):
    topology = fat_tree(uplinks=2, radix=12)
    topology.link("leaf0", "leaf0")
    topology.link("leaf1", topology.router("gateway"))
    dual = topology.ca("dual", 2)
    topology.link("leaf0", dual[1])
    topology.link("leaf1", dual[2])
    with Subnet(topology) as subnet:
        plain = saved(subnet.run("ibnetdiscover").stdout, "plain")
        listed = subnet.run("ibnetdiscover", "-p").stdout

    def cabled(text):
        return sorted(line for line in text.splitlines() if " - " in line)

    for text in listed, "\n".join(sorted(listed.splitlines())):
        ports = saved(text)
        assert cabled(ibfabric("topology", "-p", "--from", ports).stdout) == cabled(listed)
        assert len(as_json("nodes", "--from", ports)["nodes"]) == len(topology.nodes)
        for old, new in (plain, ports), (ports, plain), (ports, ports):
            assert ibfabric("diff", old, new).stdout == ""
            # Plain ibsim runs a router's link at SDR.
            assert not findings(new, "--expect", old, "--ignore", "link_slow", status=0)

    pulled = saved(re.sub(r"(?m)^(?=.*'dual)(?=.*'leaf0).*\n", "", listed), "pulled")
    for old in plain, ports:
        changes = as_json("diff", old, pulled, status=1)["changes"]
        assert [change["change"] for change in changes] == ["link_missing"]


@pytest.mark.parametrize("name, kinds", [
    ("dgx-ndr", []), ("avakas-qdr", ["link_slow"]), ("sx6036-fdr10", []), ("two-hosts", []),
    ("lab-self-links", ["node_silent", "link_slow"]), ("voltaire-lmc", ["link_slow"]),
])
def test_a_real_fabric_has_only_its_known_faults_in_each_format(real_fabric, saved, name, kinds):
    real_fabric(f"{name}.topo")
    path = REAL_FABRICS / f"{name}.topo"
    assert list(findings(path, status=1 if kinds else 0)) == kinds
    for option in "-g", "-p":
        copy = saved(ibfabric("topology", option, "--from", path).stdout)
        assert not findings(copy, "--expect", path, "--ignore", "link_slow", status=0)
