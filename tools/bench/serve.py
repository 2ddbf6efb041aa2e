# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What the exporter costs: the time of a scrape, its memory, and a device's series and bytes.

A scrape is timed on the host, from the request to the last byte, with 50 processes that each have
run, wait and latency histograms on two engines. There gpu-top reads a trace, so the totals stand
still. A live scrape also reads the kernel's tables: it is counted in guest instructions, with the
client and the kernel's TCP, while 50 processes work.

Memory is that of both processes. PSS counts a page that they share once, and RSS twice; both count
the BPF tables, which are mapped. It is read in a live guest, and over 100,000 scrapes on the host,
where every hundredth scrape follows new input, on a new connection.

A device, for the sizing of a fleet, is the demo's load and a display, watched live.
"""

import gzip
import re
import socket
import statistics
import tempfile
import time
from pathlib import Path

from bench import report
from monitoring.agent import PORT, Agent, megabytes
from monitoring.exporter import Exporter
from monitoring.service import eventually, fetch
from vm import BUILD, Guest

GPU_TOP = BUILD / "gpu-top"
PROCESSES = 50
SCRAPES = 100_000
PROTOBUF = "/metrics?format=protobuf"
WORK = "job=100us..3ms period=200ms"


def loads(settings: str) -> str:
    """A shell command for 50 processes with names of their own, on two engines."""
    return " ".join("gpusim load " + " + ".join(
        f"name=app{number} slot={slot} seed={number + 1} {settings}"
        for number in range(first, first + 10) for slot in (0, 1)) + " &"
        for first in range(0, PROCESSES, 10))


class Scraper:
    """One connection that is kept, as a Prometheus does. It parses no more than the length."""

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.buffer = bytearray(8 << 20)

    def milliseconds(self, path: str) -> float:
        start = time.perf_counter()
        self.socket.sendall(f"GET {path} HTTP/1.1\r\nHost: a\r\n\r\n".encode())
        got = self.socket.recv_into(self.buffer)
        head = re.match(rb"(?s)HTTP/1.1 200.*?Length: (\d+).*?\r\n\r\n", self.buffer[:512])
        if not head:
            raise ValueError(f"no scrape: {bytes(self.buffer[:200])!r}")
        while got < head.end() + int(head[1]):
            got += self.socket.recv_into(self.buffer) or 1 << 30
        return (time.perf_counter() - start) * 1000


def host_megabytes(exporter: Exporter) -> float:
    texts = [Path(f"/proc/{pid}/status").read_text()
             for pid in (exporter.process.pid, exporter.network_pid)]
    return sum(int(size) for size in re.findall(r"VmRSS:\s+(\d+)", "".join(texts))) * 1024 / 1e6


def live_scrapes(folder: Path) -> None:
    """Also leaves a trace of the 50 processes."""
    scrape = f"/run/busybox wget -q -O /tmp/scrape http://127.0.0.1:{PORT}"
    stamp = 'grep -E "^now at|idle_sleeptime" /proc/timer_list'
    with Guest("6.1", icount=True) as guest:
        guest.load("gpusim")
        guest.load("vkms")
        agent = guest.start("exec gpu-top serve --by name").wait_for("serving")
        guest.run(f"gpu-top record -o /tmp/trace.txt -- sh -c '{loads(WORK + ' count=100')} wait'")
        (folder / "trace.txt").write_text(guest.run("cat /tmp/trace.txt").stdout)
        # The load goes on through both rounds, so that it cancels out with starting the client.
        rounds = [f"for n in $(seq 20); do {scrape}{path}; done; {stamp}"
                  for path in ("/healthz", "/healthz", PROTOBUF.replace("?", r"\?"))]
        done = guest.run(f"{loads(WORK + ' for=10')} sleep 5; {'; '.join(rounds)};"
                         f" cat /proc/{agent.pid}/smaps_rollup"
                         f" /proc/$(pgrep gpu-top-net)/smaps_rollup; wait")
    numbers = [int(number) for number in re.findall(r"(\d+) nsecs", done.stdout)]
    busy = [now - idle for now, idle in zip(numbers[::2], numbers[1::2])]
    report("a live protobuf scrape, 50 processes, above /healthz",
           (busy[2] - 2 * busy[1] + busy[0]) / 20, "instructions")
    for field, limit in ("Pss", 15), ("Rss", None):
        sizes = re.findall(rf"(?m)^{field}: +(\d+)", done.stdout)
        report(f"the live agent, 50 processes: {field.upper()} of both processes",
               sum(map(int, sizes)) * 1024 / 1e6, "MB", at_most=limit)


def host_scrapes(folder: Path) -> None:
    with Exporter(GPU_TOP, folder / "trace.txt") as exporter:
        if len(exporter.metrics().select("job_latency_seconds_count")) != 2 * PROCESSES:
            raise ValueError("the trace does not hold 50 processes on two engines")
        scraper, dump = Scraper(exporter.port), exporter.get("/dump.json").body
        for name, path, limit in ("protobuf", PROTOBUF, 5), ("text", "/metrics", None):
            before = exporter.metrics().total("agent_cpu_seconds_total")
            times = [scraper.milliseconds(path) for _ in range(500)]
            spent = exporter.metrics().total("agent_cpu_seconds_total") - before
            report(f"a {name} scrape, 50 processes, median", statistics.median(times), "ms",
                   at_most=limit)
            report("its CPU time, in both processes", spent * 1000 / len(times), "ms")
    with Exporter(GPU_TOP, "-", first_input=dump) as exporter:
        scraper, sizes = Scraper(exporter.port), []
        for number in range(SCRAPES):
            if number % 100 == 0:
                exporter.feed(dump)
                sizes.append(host_megabytes(exporter))
                scraper = Scraper(exporter.port)
            scraper.milliseconds(PROTOBUF)
    tenth = len(sizes) // 10
    report("RSS of both processes over 100,000 scrapes, most", max(sizes), "MB", at_most=15)
    report("its growth from the second tenth to the last", statistics.median(sizes[-tenth:])
           - statistics.median(sizes[tenth:2 * tenth]), "MB", at_most=0.1)


def device(folder: Path) -> None:
    with Guest("6.1") as guest:
        guest.load("vkms")
        guest.load("gpusim")
        agent = Agent(guest, "--by name --label release=2.4")
        guest.run("kmsflip name=display job=300us frames=900 & gpusim demo for=20; wait")
        (folder / "device.json").write_bytes(fetch(agent.port, "/dump.json").body)
        metrics = agent.metrics()
        bodies = {"protobuf": fetch(agent.port, PROTOBUF, {"Accept-Encoding": "gzip"}).body,
                  "text": fetch(agent.port, "/metrics", {"Accept-Encoding": "gzip"}).body}
        report("a device: PSS of the agent", megabytes(guest, agent.job.pid, "Pss"), "MB",
               at_most=15)
    report("a device: apps", metrics.total("agent_apps"))
    report("a device: series with classic buckets", len(metrics))
    report("a device: series with native histograms",
           sum(not sample.name.endswith(("_bucket", "_sum")) for sample in metrics), at_most=250)
    for name, body in bodies.items():
        report(f"a device: a {name} scrape", len(gzip.decompress(body)), "bytes")
        report(f"a device: a {name} scrape with gzip", len(body), "bytes")
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"http://127.0.0.1:{mute.getsockname()[1]}"
        pushes: dict[str, list[str]] = {"no push": [], "an http push": ["--push", url],
                                        "an https push": ["--push", url.replace("http", "https")]}
        for name, flags in pushes.items():
            with Exporter(GPU_TOP, folder / "device.json", *flags) as pusher:
                time.sleep(1)
                report(f"a device: RSS of the network process, with {name}", pusher.metrics().total(
                    "agent_resident_memory_bytes", role="network") / 1e6, "MB")
        pushes = {"a classic": ["--push", url], "a native": ["--push", url, "--push-native"],
                  "an OTLP": ["--push-otlp", url]}
        for name, flags in pushes.items():
            with Exporter(GPU_TOP, folder / "device.json", "--label", "release=2.4",
                          *flags) as pusher:
                size = eventually(lambda: pusher.metrics().total("agent_push_queue_bytes"))
            report(f"a device: {name} push", size, "bytes")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        live_scrapes(Path(name))
        host_scrapes(Path(name))
        device(Path(name))
