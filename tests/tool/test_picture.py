# SPDX-License-Identifier: GPL-2.0
"""`topology --dot`, as Graphviz lays it out."""

import itertools
import json
import subprocess

from bench import REAL_FABRICS, chain, fat_tree, fat_tree3, star
from sanitized import dump, ibfabric


class Picture:
    def __init__(self, path, *options):
        source = ibfabric("topology", "--dot", "--from", path, *options).stdout
        result = subprocess.run(["dot", "-Tjson"], input=source, capture_output=True, text=True,
                                check=True, timeout=120)
        assert not result.stderr
        graph = json.loads(result.stdout)
        boxes = {box["_gvid"]: box for box in graph["objects"] if "pos" in box}
        self.boxes = {self.text(box): box for box in boxes.values()}
        self.all = list(boxes.values())
        self.edges = {(self.text(boxes[edge["tail"]]), self.text(boxes[edge["head"]])): edge
                      for edge in graph["edges"]}
        self.size = [float(value) for value in graph["bb"].split(",")[2:]]

    @staticmethod
    def text(item):
        return "\n".join(op["text"] for op in item.get("_ldraw_", []) if op["op"] == "T")

    def columns(self):
        """The labels in each column, from the left, and each from the top."""
        placed = sorted((float(x), -float(y), text) for text, box in self.boxes.items()
                        for x, y in [box["pos"].split(",")])
        return [[text for *_, text in column]
                for _, column in itertools.groupby(placed, lambda box: box[0])]

    def overlaps(self):
        def span(box, axis, size):
            middle, half = float(box["pos"].split(",")[axis]), 36 * float(box[size])
            return middle - half, middle + half

        return [(a["name"], b["name"]) for a, b in itertools.combinations(self.all, 2)
                if all(span(a, *side)[0] < span(b, *side)[1]
                       and span(b, *side)[0] < span(a, *side)[1]
                       for side in [(0, "width"), (1, "height")])]


def test_parallel_links_are_bundled_and_a_slow_one_is_coloured(tmp_path):
    tree = fat_tree(uplinks=3)
    tree["leaf1"][4].width = "1X"
    picture = Picture(dump(tree, tmp_path / "f"))
    assert len(picture.edges) == 4 + 4
    slow = picture.edges.pop(("spine0", "leaf1"))
    assert picture.text(slow) == "1 of 3 at 1X EDR"
    assert slow["color"] not in {edge["color"] for edge in picture.edges.values()}
    assert picture.text(picture.edges["spine1", "leaf1"]) == "3 x 4X EDR"


def test_many_hosts_are_folded_but_a_sick_one_is_not(tmp_path):
    tree = fat_tree(leaves=3, hosts_per_leaf=15)
    tree.port("host20").speed = "QDR"
    tree.link("spine0", tree.ca("manager"))
    empty = tree.switch("leaf10")
    tree.link(empty, "spine0")
    tree.link(empty, "spine1")
    picture = Picture(dump(tree, tmp_path / "f"))
    assert picture.columns() == [
        ["spine0", "spine1"], ["leaf0", "leaf1", "leaf2", "leaf10"],
        ["15 hosts: host0 to host14", "14 hosts: host15 to host29", "host20 mlx5_0",
         "15 hosts: host30 to host44", "1 host: manager"]]
    assert len(Picture(tmp_path / "f", "--hosts", "all").boxes) == len(tree.nodes)


def test_three_levels_make_three_tiers(tmp_path):
    picture = Picture(dump(fat_tree3(pods=4), tmp_path / "f"), "--hosts", "folded")
    assert [{text[:4] for text in column} for column in picture.columns()] == [
        {"core"}, {"spin"}, {"leaf"}, {"2 ho"}]


def test_a_fabric_with_no_tiers_is_drawn_too(tmp_path):
    picture = Picture(dump(chain(6), tmp_path / "f"), "--hosts", "folded")
    assert len(picture.edges) == 7 and not picture.overlaps()


def test_a_description_stays_text(tmp_path):
    topology = star()
    topology["host1"].description = rb'"]; x -> y [label="\N &lt; <b>' + b"\\"
    assert topology["host1"].description.decode() in Picture(dump(topology, tmp_path / "f")).boxes


def test_the_dgx_fabric_fits_a_screen(real_fabric):
    real_fabric("dgx-ndr.topo")
    picture = Picture(REAL_FABRICS / "dgx-ndr.topo")
    spines, leaves, _ = picture.columns()
    assert len(spines) == 9 and all("SPINE" in name for name in spines)
    assert len(leaves) == 31 and leaves == sorted(leaves)
    assert not picture.overlaps()
    assert max(picture.size) < 1400
