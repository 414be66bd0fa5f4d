# SPDX-License-Identifier: GPL-2.0
"""A Prometheus server with the shipped rules, which has scraped some minutes in as many seconds."""

import contextlib
import json
import re
import subprocess
import threading
import time
from collections.abc import Iterator
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from bench.util import DIE_WITH_PARENT, wait_for

from .prom import RULES, Metrics

# The last few scrapes are dated ahead, so that the data stay fresh while the queries run.
MINUTES_AHEAD = 3


def _dated(metrics: Metrics, seconds: int) -> bytes:
    text = re.sub(r"^(\w+_last_execution\S*) .*", rf"\1 {seconds}", metrics.text, flags=re.M)
    return re.sub(r"^\w.*", rf"\g<0> {seconds * 1000}", text, flags=re.M).encode()


class _Exporter(HTTPServer):
    """Each path gives one minute after another, and then nothing."""

    def __init__(self, minutes: list[Metrics], instances: tuple[str, ...]) -> None:
        start = int(time.time()) - 60 * (len(minutes) - 1 - MINUTES_AHEAD)
        pages = [_dated(metrics, start + 60 * i) for i, metrics in enumerate(minutes)]
        # That the last, empty page is asked for shows that the others are stored.
        self.pages = {f"/{instance}": [*pages, b""] for instance in instances}
        super().__init__(("127.0.0.1", 0), _Page)


class _Page(BaseHTTPRequestHandler):
    server: _Exporter

    def do_GET(self) -> None:
        pages = self.server.pages[self.path]
        self.send_response(200)
        self.send_header("Content-Type", "text/plain; version=0.0.4")
        self.end_headers()
        self.wfile.write(pages.pop(0) if pages else b"")

    def log_message(self, *_: Any) -> None:
        pass


class Prometheus:
    def __init__(self, address: str) -> None:
        self.address = address

    def query(self, query: str) -> list[tuple[dict[str, str], float]]:
        with contextlib.closing(HTTPConnection(self.address, timeout=60)) as connection:
            connection.request("GET", "/api/v1/query?" + urlencode({"query": query}))
            reply = json.load(connection.getresponse())
        assert reply["status"] == "success", reply
        return [(sample["metric"], float(sample["value"][1])) for sample in reply["data"]["result"]]


def _configure(directory: Path, exporter: _Exporter) -> Path:
    rules, config = directory / "rules.yml", directory / "prometheus.yml"
    # The rules of a group run in order, so the last one tells when all have.
    rules.write_text(RULES.read_text().replace("interval: 1m", "interval: 1s") +
                     "      - {record: evaluated, expr: time()}\n")
    config.write_text(json.dumps({"rule_files": [str(rules)], "scrape_configs": [
        {"job_name": path[1:], "metrics_path": path, "scrape_interval": "1s",
         "static_configs": [{"targets": [f"127.0.0.1:{exporter.server_port}"],
                             "labels": {"instance": path[1:]}}],
         "metric_relabel_configs": [{"action": "labeldrop", "regex": "job"}]}
        for path in exporter.pages]}))
    return config


@contextlib.contextmanager
def having_scraped(directory: Path, minutes: list[Metrics],
                   *instances: str) -> Iterator[Prometheus]:
    """One scrape a minute, from each instance."""
    log = directory / "prometheus.log"
    with contextlib.ExitStack() as stack:
        exporter = stack.enter_context(_Exporter(minutes, instances))
        threading.Thread(target=exporter.serve_forever, daemon=True).start()
        stack.callback(exporter.shutdown)
        process = stack.enter_context(subprocess.Popen(
            [*DIE_WITH_PARENT, "prometheus", f"--config.file={_configure(directory, exporter)}",
             f"--storage.tsdb.path={directory / 'data'}", "--web.listen-address=127.0.0.1:0"],
            stderr=stack.enter_context(log.open("w"))))
        stack.callback(process.kill)

        wait_for(lambda: not any(exporter.pages.values()), "the scrapes")
        server = Prometheus(re.findall(r'"Listening on" address=(\S+)', log.read_text())[0])
        scraped_at = time.time()
        wait_for(lambda: server.query(f"evaluated > {scraped_at}"), "the rules")
        yield server
