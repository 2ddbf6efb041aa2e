# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Debian's monitoring programs. They are unpacked, since installing them would start services."""

from pathlib import Path

from vm.apt import STABLE, Archive
from vm.kernels import HOST
from vm.paths import CACHE, cached, digest, say

# By Prometheus's major version. The newer programs run on Debian 12 as they are.
SOURCES = {2: (STABLE, ["prometheus", "prometheus-node-exporter", "victoria-metrics"]),
           3: (("sid",), ["prometheus", "promtool", "victoria-metrics", "opentelemetry-proto"])}


def unpacked(version: int) -> Path:
    suites, packages = SOURCES[version]

    def fill(folder: Path) -> None:
        say(f"Downloading {', '.join(packages)} of {suites[0]} into {CACHE}")
        Archive(HOST.debian, suites).unpack(packages, folder)

    return cached(f"monitoring-{digest(*packages)}", fill)


def program(name: str, version: int = 2) -> Path:
    return unpacked(version) / "usr/bin" / name
