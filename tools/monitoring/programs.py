# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Debian's monitoring programs. They are unpacked, since installing them would start services."""

from pathlib import Path

from vm.apt import Archive
from vm.kernels import HOST
from vm.paths import CACHE, cached, digest, say

PACKAGES = ["prometheus", "prometheus-node-exporter", "victoria-metrics"]


def program(name: str) -> Path:
    def fill(folder: Path) -> None:
        say(f"Downloading {', '.join(PACKAGES)} into {CACHE}")
        Archive(HOST.debian).unpack(PACKAGES, folder)

    return cached(f"monitoring-{digest(*PACKAGES)}", fill) / "usr/bin" / name
