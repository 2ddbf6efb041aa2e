# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""`gpu-top serve` in a guest, with its port forwarded to the host's loopback."""

import re
import signal

from vm import Guest
from vm.guest import ADDRESS

from .exporter import Metrics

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

    def stop(self) -> None:
        self.job.signal(signal.SIGTERM).wait()


def statuses(guest: Guest, pid: int) -> list[dict[str, str]]:
    """/proc/PID/status of a collector, and of its network process."""
    texts = guest.run(f"for pid in {pid} $(cat /proc/{pid}/task/{pid}/children);"
                      " do cat /proc/$pid/status /proc/$pid/smaps_rollup; done").stdout
    return [dict(re.findall(r"(?m)^(\w+):[ \t]*(.*?)\s*$", f"Name:{text}"))
            for text in texts.split("Name:")[1:]]


def megabytes(guest: Guest, pid: int, field: str) -> float:
    """A field of those, such as Rss or Pss, for both processes together."""
    return sum(int(status[field].split()[0]) for status in statuses(guest, pid)) * 1024 / 1e6
