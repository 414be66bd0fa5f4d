# SPDX-License-Identifier: GPL-2.0
"""What the command says of hosts that are booting, and of partitions."""

from bench import fat_tree
from integration.prom import Metrics
from replay import Replay

FACTORY = "MT4123 ConnectX6 Mellanox Technologies"


def test_a_kept_name_serves_for_output_and_look_ups():
    module = Replay(fat_tree())
    module.nodes["host3"].update(DESC=FACTORY.encode(), KEPT_DESC=b"gpu3\x1b mlx5_0")
    [node] = module.ask("nodes", "gpu3")["nodes"]
    assert (node["name"].split(), node["description"]) == (["gpu3", "mlx5_0"], FACTORY)
    assert FACTORY in module.run("port", "gpu3").stdout
    for command in "links", "metrics":
        text = module.run(command).stdout
        assert "gpu3" in text and "MT4123" not in text and "\x1b" not in text


def test_a_limited_port_is_unseen_and_not_to_blame():
    module = Replay(fat_tree())
    module.port("host3").update(PMA_STATUS="PMA_LIMITED", COUNTERS=None)
    assert module.findings(1) == {"counters_limited": ["host3 mlx5_0:1"]}
    metrics = Metrics(module.run("metrics").stdout)
    assert [labels["kind"] for labels, _ in metrics.find("fabric_unseen")] == ["counters_limited"]
    assert {count for _, count in metrics.find("exporter_collect_errors")} == {0}
