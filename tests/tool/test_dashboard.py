# SPDX-License-Identifier: GPL-2.0
"""Each query of the Grafana dashboard, on a Prometheus server, against a model of the traffic."""

import itertools
import json
import re
from collections import Counter

import pytest
from bench import REPO, fat_tree
from bench.designs import with_rails
from cabled import Cabled
from integration.prom import Metrics, assert_cases, query_test, scraped
from integration.prom_server import MINUTES_AHEAD, having_scraped
from recorded import HOUR, MINUTE

DASHBOARD = json.loads((REPO / "tools/integration/grafana/ibfabric.json").read_text())
PANELS = {panel["title"]: panel for panel in DASHBOARD["panels"] if panel["type"] != "row"}
VARIABLES = {variable["name"]: variable for variable in DASHBOARD["templating"]["list"]}
MANUAL = (REPO / "Documentation/alerts.md").read_text()

MINUTES = 6 + MINUTES_AHEAD
CAPACITY = 400e9 / 8
NAMES = "name", "port", "panel", "uplink", "uplink_port", "uplink_panel"
M = {"instance": "m"}


def host_of(port):
    if port.node.is_switch:
        return None
    return port.node.name.split()[0] if b"mlx5" in port.node.description else guid(port.node)


def guid(owner):
    return f"{owner.guid:#018x}"


def names(port):
    found = {"guid": guid(port), "host": host_of(port) or host_of(port.peer)}
    for end, keys in (port, NAMES[:3]), (port.peer, NAMES[3:]):
        cage, half = divmod(end.number + 1, 2)
        found |= zip(keys, [end.node.description.decode(), end.number,
                            f"{cage}/{half + 1}" if end.node.is_switch else None])
    return found


def place(switch):
    leaf = switch.name.startswith("leaf")
    return {"guid": guid(switch), "name": switch.name, "tier": 1 if leaf else 2,
            "rail": int(switch.name[4:]) % 2 + 1 if leaf else None}


def selector(labels):
    return "{%s}" % ",".join(f'{k}="{v}"' for k, v in sorted(labels.items()) if v is not None)


def total(samples):
    sums = Counter()
    for labels, value in samples:
        sums[selector(labels)] += value
    return dict(sums)


def top(sums):
    return dict(Counter({k: v for k, v in sums.items() if v}).most_common(10))


def only(sums, text):
    return {k: v for k, v in sums.items() if text in k}


class Site:
    """Two rails of Quantum-2, and two unnamed adapters. No two ports have the same rates."""

    def __init__(self):
        tree = with_rails(fat_tree(4, 2, 3, radix=8, speed="NDR"), 2)
        for number in range(2):
            tree.link("leaf0", tree.ca(f"new{number}", description="MT4129 Mellanox Technologies"))
        for switch in tree.of_kind("switch"):
            switch.device_id = 0xd2f2
        self.tree, self.fabric = tree, Cabled(tree)
        self.ports = [port for node in tree for port in node.cabled()]
        self.sent = {p: 4 * 10**6 * (i + 1)**2 for i, p in enumerate(self.ports)}
        self.wait = {p: 10**5 * (i * 17 % 47) for i, p in enumerate(self.ports)}
        self.tick = {p: 4 + p.number for p in self.ports}
        self.fec = {p: 1000 * (i * 5 % 47) for i, p in enumerate(self.ports)}
        self.errors = {(tree.port("host1 mlx5_0"), "symbol_error"): 3,
                       (tree.port("host1 mlx5_1"), "receive_errors"): 2,
                       (tree.port("leaf1:1"), "transmit_discards"): 7,
                       (tree.port("leaf1:4"), "symbol_error"): 5}
        self._decay()
        self._set_rates()
        self.scrapes = {"full": [], "summary": []}
        for _ in range(MINUTES + 1):
            self.fabric.record(after=MINUTE)
            for detail, scrapes in self.scrapes.items():
                scrapes.append(Metrics(self.fabric.run("metrics", "--detail", detail).stdout))

    def _decay(self):
        fabric = self.fabric
        fabric.record()
        fabric.run("cables")
        fabric.plant["leaf1:2"].ber = {"raw": 3e-7, "effective": 2e-11, "symbol": 1e-12}
        fabric.record(after=HOUR)
        fabric.run("cables", status=1)

    def _set_rates(self):
        fabric = self.fabric
        fabric.fabric.update(SWITCH_COUNT=6, CA_COUNT=14, LINK_COUNT=22)
        for port in self.ports:
            rates = {"XMIT_DATA": self.sent[port] // 4, "RCV_DATA": self.sent[port.peer] // 4,
                     "XMIT_WAIT": self.wait[port], "FEC_CORRECTED_SYMBOLS": self.fec[port],
                     "SYMBOL_ERROR": self.errors.get((port, "symbol_error"), 0),
                     "RCV_ERRORS": self.errors.get((port, "receive_errors"), 0),
                     "XMIT_DISCARDS": self.errors.get((port, "transmit_discards"), 0)}
            fabric.rates[port] = rates
            fabric.port(port).update(GAINS={k: 10 * v for k, v in rates.items()},
                                     XMIT_WAIT_TICK=self.tick[port], COUNTERS_AGE_MS=0)

    def by_host(self, value):
        return total((M | {"host": host_of(p)}, value(p)) for p in self.ports if host_of(p))

    def by_switch(self, value):
        return total((M | place(p.node), value(p)) for p in self.ports if p.node.is_switch)

    def by_port(self, value, keys=NAMES):
        return total((M | {k: v for k, v in names(p).items() if k in ("guid", "port", *keys)},
                      value(p)) for p in self.ports)

    def port_errors(self, port):
        return sum(rate for (at, _), rate in self.errors.items() if at is port)

    def findings(self):
        for port, kind, cause in ("host1 mlx5_0", "errors", "physical"), (
                "leaf1:4", "errors", "physical"), ("leaf1:2", "cable_ber", None):
            yield M | names(self.tree.port(port)) | {
                "fabric": "fabric0", "severity": "warning", "kind": kind, "cause": cause}, 1

    def of_all_details(self):
        """For each panel, the samples of each of its queries."""
        sent, wait, errors = self.sent.get, self.wait.get, self.port_errors
        switch_ports = [p for p in self.ports if p.node.is_switch]
        findings, leaf = total(self.findings()), self.tree["leaf1"]
        expected = {
            "Verdict": [{"{}": 1}],
            "Age of the data": [{selector(M): pytest.approx(30, abs=30)}],
            "Reachable nodes": [total(({"type": kind}, len(self.tree.of_kind(kind)))
                                      for kind in ("switch", "ca", "router"))],
            "Links": [{"{}": len(self.ports) / 2}],
            "Findings": [findings],
            "Findings over time": [{'{kind="errors"}': 2, '{kind="cable_ber"}': 1}],
            "Sent by each tier": [total(({"tier": place(p.node)["tier"]}, sent(p))
                                        for p in switch_ports)],
            "Sent by the leaves of each rail": [only(total(
                ({"rail": place(p.node)["rail"]}, sent(p)) for p in switch_ports), "rail")],
            "Busiest hosts": [top(self.by_host(lambda p: sent(p) + sent(p.peer)))],
            "Most congested switches": [top(self.by_switch(wait))],
            "Hosts and switches with errors": [top(self.by_host(errors)),
                                               top(self.by_switch(errors))],
            "BER of cables with a finding": [total(
                (M | names(leaf[2]) | {"kind": kind}, ratio)
                for kind, ratio in self.fabric.plant[leaf[2]].ber.items())],
            "Findings of the host": [only(findings, '"host1"')],
            "Findings of the switch": [only(findings, '"leaf1"')],
        }
        for kind, by, chosen in (("Host", self.by_host, "host1"),
                                 ("Switch", self.by_switch, "leaf1")):
            expected |= {f"{kind} traffic": [only(by(sent), chosen),
                                             only(by(lambda p: sent(p.peer)), chosen)],
                         f"{kind} wait": [only(by(wait), chosen)],
                         f"{kind} errors": [only(by(errors), chosen)]}
        return expected

    def of_ports(self):
        def load(port):
            return self.sent[port] / CAPACITY

        loads = self.by_port(load, ("name", "panel", "uplink"))
        return {
            "Busiest links": [top(self.by_port(load))],
            "Most congested links": [top(self.by_port(self.wait.get))],
            "Most blocked switch ports": [top(self.by_port(
                lambda p: p.node.is_switch * self.wait[p] * self.tick[p] / CAPACITY))],
            "Ports with errors": [total((M | names(port) | {"host": None, "counter": counter}, rate)
                                        for (port, counter), rate in self.errors.items())],
            "Symbol BER": [top(self.by_port(
                lambda p: self.errors.get((p, "symbol_error"), 0) / 8 / CAPACITY))],
            "Raw BER, estimated from FEC": [top(self.by_port(
                lambda p: self.fec[p] / 8 / CAPACITY))],
            "Load of the host's links": [only(loads, "host1 ")],
            "Load of the switch's links": [only(loads, 'name="leaf1"')],
        }

    def fill_in(self, query):
        # An hour of scrapes would take too long; the rates are steady.
        for name, value in {"$instance": "m", "$host": "host1", "[1h]": "[5m]",
                            "$switch": guid(self.tree["leaf1"])}.items():
            query = query.replace(name, value)
        return query


@pytest.fixture(scope="module")
def site():
    return Site()


@pytest.mark.parametrize("detail", ["full", "summary"])
def test_each_panel_shows_what_the_model_has(site, detail, tmp_path):
    expected = site.of_all_details()
    for title, queries in site.of_ports().items():
        assert "Needs --detail" in PANELS[title]["description"]
        expected[title] = queries if detail == "full" else [{}]
    assert set(expected) == set(PANELS)
    tests = [(site.fill_in(target["expr"]), samples) for title, panel in PANELS.items()
             for target, samples in zip(panel["targets"], expected[title], strict=True)]

    into_hosts = site.by_host(lambda port: site.sent[port.peer])
    tests.append((re.search(r"# Bytes a second into each host.*\n(.*)", MANUAL)[1],
                  {k.replace(',instance="m"', ""): v for k, v in into_hosts.items()}))
    for name, choices in (("instance", ['{instance="m"}', '{instance="other"}']),
                          ("host", into_hosts), ("switch", site.by_switch(site.sent.get))):
        query = re.fullmatch(r"\w+\((.*?)(, \w+)?\)", VARIABLES[name]["query"])[1]
        tests.append((f"0 * {site.fill_in(query)}", dict.fromkeys(choices, 0)))
    with having_scraped(tmp_path, site.scrapes[detail], "m", "other") as server:
        for query, samples in tests:
            found = total((labels | {"__name__": None}, value)
                          for labels, value in server.query(query))
            assert found == {labels: pytest.approx(value) if isinstance(value, (int, float))
                             else value for labels, value in samples.items()}, query


def test_old_or_missing_metrics_are_not_ok(tmp_path):
    healthy = Metrics(Cabled(fat_tree()).run("metrics", "--detail", "summary").stdout)
    query = PANELS["Verdict"]["targets"][0]["expr"]
    assert_cases(tmp_path, scraped([healthy] * 17, "m", stale=True) | {"promql_expr_test": [
        query_test(query.replace("$instance", instance), minute, {"{}": status})
        for instance, minute, status in (("m", 15, 0), ("m", 16, 3), ("gone", 0, 3))]})


def test_tables_and_legends_use_labels_that_their_queries_give(site):
    for title, queries in (site.of_all_details() | site.of_ports()).items():
        panel = json.dumps(PANELS[title])
        used = set(re.findall(r"{{(\w+)}}", panel))
        for step in PANELS[title].get("transformations", [])[:1]:
            used |= set(step["options"]["include"]["names"]) - {"Value"}
        given = set(re.findall(r'(\w+)="', "".join(itertools.chain(*queries))))
        assert used - given <= {"uplink_panel"}, title


def test_no_panel_covers_another():
    cells = Counter(cell for at in (panel["gridPos"] for panel in DASHBOARD["panels"])
                    for cell in itertools.product(range(at["x"], at["x"] + at["w"]),
                                                  range(at["y"], at["y"] + at["h"])))
    assert set(cells.values()) == {1} and max(cells)[0] == 23
