# SPDX-License-Identifier: GPL-2.0
"""Plans as people and spreadsheets save them, and `topology --csv`."""

import csv
import io
import re
import subprocess

import pytest
from bench import REAL_FABRICS, star
from plans import HEADER, Site, cables, rotate
from sanitized import as_json, dump, ibfabric

ROWS = [["switch0", "1", "host0", "1"], ["switch0", "2", "host1", "1"]]
PLAIN = "".join(f"{line}\n" for line in [HEADER, *map(",".join, ROWS)])


@pytest.fixture
def diff(tmp_path):
    """The two cables are swapped, so only a plan that is read whole gives one swap."""
    topology = star(2)
    rotate(topology, "switch0:1", "switch0:2")
    fabric = dump(topology, tmp_path / "fabric")

    def run(text, *options, status=1):
        (tmp_path / "plan.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return ibfabric("diff", tmp_path / "plan.csv", "--from", fabric, *options, status=status)

    return run


def swap(rows="2, 3"):
    return (f"~ rows {rows}: swapped: move the cable of host0 mlx5_0:1 from switch0:2 to "
            "switch0:1, and that of host1 mlx5_0:1 from switch0:1 to switch0:2\n")


@pytest.mark.parametrize("text, rows", [
    (PLAIN.replace(",", ";"), "2, 3"), (PLAIN.replace(",", "\t"), "2, 3"),
    ("\ufeff" + PLAIN.replace("\n", "\r\n"), "2, 3"), (PLAIN.replace("\n", "\r"), "2, 3"),
    (PLAIN.upper().rstrip(), "2, 3"), (PLAIN.replace(",", "\xa0, "), "2, 3"),
    (re.sub(r"[^,\n]+", r'"\g<0>"', PLAIN), "2, 3"), (PLAIN.replace(",1", ",1.0"), "2, 3"),
    ('Rack 7; 19" wide,,,\r\n\r\n' + PLAIN.replace("\n", "\r\n,,,\r\n"), "5, 7"),
    (PLAIN.replace("1\n", f"1\nRack 8\n{HEADER}\n", 1), "2, 5"),
    (PLAIN.replace("1\n", '1,"a note, of\ntwo lines"\n'), "2, 3"),
    (b"Geb\xe4ude 1\n" + PLAIN.encode(), "3, 4"),
])
def test_the_way_of_saving_changes_nothing(diff, text, rows):
    assert diff(text).stdout == swap(rows)


@pytest.mark.parametrize("header, row, options", [
    ("rack #,U height,#Fields:StartDevice,StartPort,StartDeviceLocation,EndDevice,EndPort,"
     "EndDeviceLocation,LinkType,Speed,State", ",,{0},Port {1},A7,{2},Port {3},B2,IB,,Active", []),
    ("#StartDevice,StartPort,EndDevice,EndPort", "{0},{1},{2},{3}", []),
    ("Source,Destination,Destination Port,Source Port", "{0},{2},{3},{1}", []),
    ("Cable,A-End Device,A-End Port,Z-End Device,Z-End Port", "7,{0},{1},{2},{3}", []),
    ("device_a,port_a,device_b,port_b", "{0},{1},{2},{3}", []),
    ("Device,Port,Device,Port", "{0},{1},{2},{3}", []),
    ("Switch,Port,Hostname,HCA", "{0},{1},{2},mlx5_0", []),
    ("Switch port,Switch,Host,HCA,Port,Width,Speed", "{1},{0},{2},mlx5_0,{3},4,EDR", []),
    ("Von,Buchse,Nach,Buchse", "{0},{1},{2},{3}", ["--columns", "von,buchse,nach,buchse"]),
    ("x,Von,Nach,Buchse,Buchse", "x,{0},{2},{1},{3}", ["--columns", "2,4,3,5"]),
    ("", "{0};{1};{2};{3};EDR", ["--columns", "1,2,3,4,5"]),
])
def test_headings(diff, header, row, options):
    text = "\n".join([header, *(row.format(*cells) for cells in ROWS)])
    assert diff(text, *options).stdout == swap()


@pytest.mark.parametrize("date", ["10-Jan", "1-Oct", "Oct-01", "01. Okt", "2026-10-01", "10/1/2026",
                                  "01/10/01", "01.10.2026", "46296", "10月1日", "2026/10/01 00:00"])
def test_a_label_that_became_a_date_is_refused(diff, date):
    result = diff(PLAIN.replace(",2,", f",{date},"), status=2)
    assert f"plan.csv:3: the port '{date}' is a date" in result.stderr and not result.stdout


@pytest.mark.parametrize("text, options, cause", [
    (PLAIN.replace("To port", "Buchse"), [], "plan.csv: no row has headings"),
    (PLAIN, ["--columns", "a,b,c,d"], "no row has the columns a,b,c,d"),
    (PLAIN, ["--columns", "a,b,c"], "--columns takes"),
    ("Host,Port,Leaf,Port,Spine,Port\n", [], "plan.csv:1: the headings do not tell"),
    (HEADER, [], "plan.csv:1: no cable follows"),
    (PLAIN.replace("switch0,2", ",2"), [], "plan.csv:3: the port '2' has no device"),
    (PLAIN.replace("1\n", '1,"note\n', 1), [], "plan.csv:2: a quote is not closed"),
    (f"{HEADER},Rate\na,1,b,1,fast", [], "plan.csv:2: 'fast' is not a rate"),
    (PLAIN.replace("host1", "x" * 256), [], "plan.csv:3: a name or port is longer"),
    (PLAIN.encode("utf-16"), [], "UTF-16"),
])
def test_a_wrong_plan_is_refused_with_its_cause(diff, text, options, cause):
    assert cause in diff(text, *options, status=2).stderr


def test_a_cable_that_reads_like_headings_is_a_cable(diff):
    assert "row 4: missing 'leaf1'" in diff(PLAIN + "leaf1,Port 1,node2,Port 2").stdout


def test_a_plan_is_known_by_its_content(tmp_path):
    assert ibfabric("diff", "-", dump(star(2), tmp_path / "fabric"), stdin=PLAIN).stdout == ""


def resaved(plan):
    """What Gnumeric makes of it."""
    saved = plan.with_name("saved.csv")
    subprocess.run(["ssconvert", plan, saved], check=True, capture_output=True, timeout=120,
                   env={"LC_ALL": "C.UTF-8", "HOME": str(plan.parent), "PATH": "/usr/bin"})
    return saved


@pytest.mark.parametrize("name", ["avakas-qdr", "dgx-ndr", "lab-self-links", "sx6036-fdr10",
                                  "two-hosts", "voltaire-lmc"])
def test_a_real_fabric_reads_back(tmp_path, real_fabric, name):
    topology, fabric = real_fabric(f"{name}.topo"), REAL_FABRICS / f"{name}.topo"
    plan = tmp_path / "plan.csv"
    plan.write_text(ibfabric("topology", "--csv", "--from", fabric).stdout)
    rows = list(csv.reader(plan.open()))[1:]
    assert len(rows) == sum(b"Aggregation" not in a.node.description + b.node.description
                            for a, b in cables(topology))
    names = [node.description for node in topology if b"Aggregation" not in node.description]
    assert len({cell for row in rows for cell in row if cell.startswith("0x")}) == sum(
        names.count(name) > 1 for name in names)
    for file in plan, resaved(plan):
        found = as_json("diff", file, fabric)
        assert (found["changes"], found["cables_not_compared"]) == ([], 0)


@pytest.mark.parametrize("node, name", [
    ("switch0", b"Technologies Aggregation Node"), ("host0", b"technologies aggregation node")])
def test_a_name_like_an_aggregation_nodes_reads_back(tmp_path, node, name):
    site = Site(star(2), tmp_path)
    site.topology[node].description = name
    plan, _, fabric = site.files()
    plan.write_text(ibfabric("topology", "--csv", "--from", fabric).stdout)
    assert plan.read_text().count("\n") == 3
    found = as_json("diff", plan, fabric)
    assert (found["changes"], found["cables_not_compared"]) == ([], 0)


def test_no_name_becomes_a_formula_a_number_or_a_date(tmp_path):
    names = ["=1+1", "+1", "-2+3", "@SUM(A1)", " =2*3", "a;=1+2", 'b,"=1+3', "c; -4", "'quoted",
             "007", "1e5", "10/1", "dec-01", "TRUE", "0x5", "tab\t=5", "twin", "TWIN", ""]
    site = Site(star(len(names)), tmp_path)
    for i, name in enumerate(names):
        site.topology[f"host{i}"].description = name.encode()
    plan, _, fabric = site.files()
    text = ibfabric("topology", "--csv", "--from", fabric).stdout
    for separator in ",;\t":
        for row in csv.reader(io.StringIO(text), delimiter=separator):
            assert not any(cell.lstrip(' "').startswith(tuple("=+-@")) for cell in row), row
    assert len(re.findall(r"0x\w{16}", text)) == 3
    plan.write_text(text)
    for file in plan, resaved(plan):
        assert as_json("diff", file, fabric)["changes"] == []
