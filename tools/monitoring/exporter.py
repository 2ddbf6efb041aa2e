# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""`gpu-top serve` on the host, where it only reads files, and the text that it serves."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from .service import Service, fetch

ESCAPES = {"n": "\n", "\\": "\\", '"': '"'}


def unescape(value: str) -> str:
    return re.sub(r"\\(.)", lambda escape: ESCAPES[escape[1]], value)


class Sample(NamedTuple):
    name: str
    labels: dict[str, str]
    value: float


class Metrics(list[Sample]):
    """Names are without the prefix, which every one must have."""

    @classmethod
    def parse(cls, text: str) -> "Metrics":
        metrics = cls()
        for line in text.split("\n"):
            if not line or line.startswith("#"):
                continue
            if not (parts := re.fullmatch(r"gputop_(\w+)(?:\{(.*)\})? (\S+)", line)):
                raise ValueError(f"not a sample: {line!r}")
            pairs = re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', parts[2] or "")
            labels = {key: unescape(value) for key, value in pairs}
            metrics.append(Sample(parts[1], labels, float(parts[3])))
        return metrics

    @classmethod
    def scrape(cls, port: int) -> "Metrics":
        return cls.parse(fetch(port, "/metrics").body.decode())

    def select(self, name: str, **labels: str) -> list[Sample]:
        return [sample for sample in self
                if sample.name == name and labels.items() <= sample.labels.items()]

    def total(self, name: str, **labels: str) -> float:
        return sum(sample.value for sample in self.select(name, **labels))

    def by(self, name: str, key: str) -> dict[str, float]:
        values = {sample.labels[key] for sample in self.select(name)}
        return {value: self.total(name, **{key: value}) for value in values}

    def fallen_since(self, earlier: "Metrics") -> list[Sample]:
        """The counters of an earlier scrape that are now lower, or gone."""
        now = {(name, *sorted(labels.items())): value for name, labels, value in self}
        return [sample for sample in earlier
                if sample.name.endswith(("_total", "_count", "_sum", "_bucket"))
                and now.get((sample.name, *sorted(sample.labels.items())), -1) < sample.value]


class Exporter(Service):
    def __init__(self, program: "os.PathLike[str]", source: object, *flags: object, port: int = 0,
                 first_input: bytes = b"", **options: Any) -> None:
        """With `first_input`, `source` is "-", and feed() sends more."""
        self._pipe = None
        if first_input:
            options["stdin"], end = os.pipe()
            self._pipe = open(end, "wb")
        super().__init__([os.fspath(program), "serve", "--from", source, "--listen",
                          f"127.0.0.1:{port}", *flags], **options)
        if first_input:
            os.close(options["stdin"])
            self.feed(first_input)
        self.port = int(self.wait_until(lambda: re.search(r"serving \S+:(\d+)/", self.log))[1])
        self.url = f"http://127.0.0.1:{self.port}"

    def feed(self, data: bytes) -> None:
        if self._pipe:
            self._pipe.write(data)
            self._pipe.flush()

    def end_input(self) -> None:
        if self._pipe:
            self._pipe.close()

    def metrics(self) -> Metrics:
        return Metrics.scrape(self.port)

    @property
    def network_pid(self) -> int:
        pid = self.process.pid
        return int(Path(f"/proc/{pid}/task/{pid}/children").read_text())

    def __exit__(self, *exception: object) -> None:
        ended_early = self.process.returncode is not None
        status = self.stop()
        self.end_input()
        if not ended_early and not exception[0] and (status or "Sanitizer" in self.log):
            raise ChildProcessError(f"status {status} from {self!r}")
