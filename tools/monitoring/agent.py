# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""`gpu-top serve` in a guest, with its port forwarded to the host's loopback."""

import json
import re
import signal

from vm import Guest
from vm.guest import ADDRESS

from .exporter import Metrics
from .service import fetch

PORT = 24610


class Agent:
    def __init__(self, guest: Guest, flags: str = "", launcher: str = "") -> None:
        self.guest = guest
        self.port = guest.forward(PORT)
        self.url = f"http://127.0.0.1:{self.port}"
        self.job = guest.start(f"exec {launcher} gpu-top serve --listen {ADDRESS}:{PORT} {flags}")
        self.job.wait_for("serving")

    def metrics(self) -> Metrics:
        return Metrics.scrape(self.port)

    def megabytes(self) -> float:
        """Of both processes and the BPF maps."""
        context = json.loads(fetch(self.port, "/dump.json").body)["context"]
        self.metrics()
        return sum(megabytes_by_kind(self.guest.run(smaps_command(self.job.pid)).stdout,
                                     context["bpf_map_bytes"]).values())

    def stop(self) -> None:
        self.job.signal(signal.SIGTERM).wait()


def statuses(guest: Guest, pid: int) -> list[dict[str, str]]:
    """/proc/PID/status of a collector, and of its network process."""
    texts = guest.run(f"for pid in {pid} $(cat /proc/{pid}/task/{pid}/children);"
                      " do cat /proc/$pid/status; done").stdout
    return [dict(re.findall(r"(?m)^(\w+):[ \t]*(.*?)\s*$", f"Name:{text}"))
            for text in texts.split("Name:")[1:]]


def smaps_command(pid: int) -> str:
    return f"cat /proc/{pid}/smaps /proc/$(tr -d ' ' </proc/{pid}/task/{pid}/children)/smaps"


def megabytes_by_kind(smaps: str, map_bytes: int) -> dict[str, float]:
    """The BPF maps count whole, mapped or not. A page that is shared counts once, as in PSS."""
    sizes = {"BPF maps": map_bytes / 1e6, "heap": 0.0, "other data": 0.0, "code and constants": 0.0}
    for mode, name, pss, written in re.findall(
            r"(?ms)^\w+-\w+ (\S+)([^\n]*).*?^Pss: +(\d+).*?^Anonymous: +(\d+)", smaps):
        if "bpf-map" not in name:
            kind = ("heap" if "[heap]" in name else
                    "other data" if "w" in mode or int(written) else "code and constants")
            sizes[kind] += int(pss) * 1024 / 1e6
    return sizes
