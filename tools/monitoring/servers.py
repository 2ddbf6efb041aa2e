# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Prometheus, VictoriaMetrics and node_exporter, each with its data in a folder of the caller's."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import yaml  # type: ignore[import]

from vm import ROOT

from .programs import program
from .service import Service, free_port

FLEET = ROOT / "tools/fleet"
NEWEST = FLEET / "prometheus-3.8.yml"


def promtool(*arguments: object, text: bytes = b"", version: int = 2) -> str:
    """What it says if it finds a fault, and otherwise nothing."""
    done = subprocess.run([program("promtool", version), *map(str, arguments)], input=text,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return f"status {done.returncode}: {done.stdout.decode()}" if done.returncode else ""


class Store(Service):
    @property
    def write_url(self) -> str:
        return f"http://127.0.0.1:{self.port}/api/v1/write"

    def api(self, path: str, **fields: str) -> Any:
        answer = json.loads(self.get(f"/api/v1/{path}?{urlencode(fields)}").body)
        if answer["status"] != "success":
            raise ValueError(f"{fields}: {answer}")
        return answer["data"]

    def query(self, expression: str) -> list[tuple[dict[str, str], float]]:
        return [(found["metric"], float(found["value"][1]))
                for found in self.api("query", query=expression)["result"]]

    def value(self, expression: str) -> float:
        """Waits until the expression has a result, which must be a single one."""
        ((_, value),) = self.wait_until(lambda: self.query(expression))
        return value


class Prometheus(Store):
    """Runs the shipped configuration and rules, only faster, and takes pushes too."""

    def __init__(self, folder: Path, ports: Sequence[int] = (), native: bool = True,
                 interval: str = "1s",
                 more_jobs: Mapping[str, Sequence[int]] | None = None, version: int = 2,
                 port: int = 0) -> None:
        """Each of `more_jobs` asks for text."""
        config = yaml.safe_load((FLEET / "prometheus.yml").read_text())
        # From 3.9 on, the flag below does nothing.
        if native and version > 2 and not promtool("check", "config", NEWEST, version=version):
            config = yaml.safe_load(NEWEST.read_text())
        config["global"] = {"scrape_interval": interval, "evaluation_interval": "1s"}
        config["scrape_configs"] += [
            {"job_name": name, "params": {"format": ["text"]}, "static_configs": self.at(targets)}
            for name, targets in (more_jobs or {}).items()]
        folder.mkdir(exist_ok=True)
        (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
        (folder / "devices.yml").write_text(yaml.safe_dump(self.at(ports)))
        (folder / "rules.yml").write_text((FLEET / "rules.yml").read_text())
        self.port = port or free_port()
        super().__init__([program("prometheus", version), f"--config.file={folder}/prometheus.yml",
                          f"--web.user-assets={FLEET}",
                          f"--storage.tsdb.path={folder}/data",
                          "--web.enable-remote-write-receiver",
                          f"--web.listen-address=127.0.0.1:{self.port}",
                          *["--enable-feature=native-histograms"] * native])
        self.wait_until(lambda: self.get("/-/ready").status == 200)

    @staticmethod
    def at(ports: Sequence[int]) -> list[dict[str, list[str]]]:
        return [{"targets": [f"127.0.0.1:{port}" for port in ports]}]


class VictoriaMetrics(Store):
    """The newer one takes OTLP, which Debian leaves out of its Prometheus."""

    def __init__(self, folder: Path, version: int = 2, port: int = 0) -> None:
        self.port = port or free_port()
        self.otlp_url = f"http://127.0.0.1:{self.port}/opentelemetry"
        super().__init__([program("victoria-metrics", version), f"-storageDataPath={folder}",
                          *["-opentelemetry.usePrometheusNaming"] * (version > 2),
                          f"-httpListenAddr=127.0.0.1:{self.port}", "-search.latencyOffset=1s",
                          "-search.disableCache", "-memory.allowedBytes=256MB"])
        self.wait_until(lambda: self.get("/health").status == 200)

    def api(self, path: str, **fields: str) -> Any:
        self.get("/internal/force_flush")
        return super().api(path, **fields)


class NodeExporter(Service):
    def __init__(self, folder: Path) -> None:
        self.port = free_port()
        super().__init__([program("prometheus-node-exporter"), "--collector.disable-defaults",
                          "--collector.textfile", f"--collector.textfile.directory={folder}",
                          f"--web.listen-address=127.0.0.1:{self.port}"])
        self.wait_until(lambda: self.get("/metrics").status == 200)
