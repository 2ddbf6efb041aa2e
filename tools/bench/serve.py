# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What the exporter costs: the time of a scrape, its memory, and a device's series and bytes.

A scrape is timed on the host, from the request to the last byte, with 50 processes that each have
run, wait and latency histograms on two engines. There gpu-top reads a trace, so the totals stand
still. A live scrape also reads the kernel's tables: it is counted in guest instructions, with the
client and the kernel's TCP, while 50 processes work.

Memory is that of both processes. In a live guest it is their PSS, with the BPF maps counted whole:
the most of seven looks, each just after a scrape. On the host it is their RSS over 100,000 scrapes,
where every hundredth follows new input, on a new connection.

In a flood of short-lived clients, the scheduler's own figures for the collector tell its work from
its wait for the CPU. In a counting guest both are instructions.

A device, for the sizing of a fleet, is the demo's load and a display, watched live.
"""

import gzip
import json
import re
import socket
import statistics
import tempfile
import time
from pathlib import Path

from bench import report
from bench.busy import STAMP, Meter
from monitoring.agent import PORT, Agent, megabytes_by_kind, smaps_command
from monitoring.exporter import Exporter
from monitoring.service import eventually, fetch
from vm import BUILD, Guest

GPU_TOP = BUILD / "gpu-top"
PROCESSES = 50
SCRAPES = 100_000
PROTOBUF = "/metrics?format=protobuf"
SCRAPE = f"/run/busybox wget -q -O /tmp/scrape http://127.0.0.1:{PORT}"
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
    with Meter() as guest:
        guest.load("gpusim")
        guest.load("vkms")
        guest.start("exec gpu-top serve --by name").wait_for("serving")
        guest.run(f"gpu-top record -o /tmp/trace.txt -- sh -c '{loads(WORK + ' count=100')} wait'")
        (folder / "trace.txt").write_text(guest.run("cat /tmp/trace.txt").stdout)
        # The load goes on through both rounds, so that it cancels out with starting the client.
        rounds = [f"for n in $(seq 20); do {SCRAPE}'{path}'; done; {STAMP}"
                  for path in ("/healthz", "/healthz", PROTOBUF)]
        empty, full = guest.stretches(
            f"{loads(WORK + ' for=10')} sleep 5; {'; '.join(rounds)}; wait")
        guest.show("a live protobuf scrape, 50 processes, above /healthz", (full - empty) / 20)


def live_memory(what: str, load: str) -> None:
    """`load` has {} for its seconds."""
    with Guest("6.1", icount=True) as guest:
        guest.load("gpusim")
        guest.load("vkms")
        guest.run(f"cp {guest.program('tools/kms/kmsflip')} {guest.program('gpusim')} /tmp")
        agent = guest.start("exec gpu-top serve --by name").wait_for("serving")
        scrape = f"{SCRAPE}'{PROTOBUF}' --header 'Accept-Encoding: gzip'"
        looks = guest.run(
            f"PATH=/tmp:$PATH; ({load.format(22)} kmsflip name=display job=300us frames=1320; wait)"
            f" >/dev/null & {scrape}; sleep 6; for n in 1 2 3 4 5 6 7; do sleep 2; {scrape};"
            f" sleep 0.05; {smaps_command(agent.pid)} >/tmp/look$n; done; wait; {SCRAPE}/dump.json;"
            " for n in 1 2 3 4 5 6 7; do cat /tmp/look$n; echo LOOK; done").stdout.split("LOOK")
        dump = json.loads(guest.run("cat /tmp/scrape").stdout)
    most = max((megabytes_by_kind(look, dump["context"]["bpf_map_bytes"]) for look in looks),
               key=lambda sizes: sum(sizes.values()))
    report(f"{what} and a display: the agent's memory", sum(most.values()), "MB", at_most=12)
    for kind, size in most.items():
        report(f"  {kind}", size, "MB")


def flood(clients: int = 10_000) -> None:
    """Ten clients at a time start, run one job and exit, as fast as the CPU allows."""
    tools = " + ".join(f"name=tool$ten{one} job=50us rounds={clients // 100}" for one in range(10))
    with Guest("6.1", icount=True) as guest:
        guest.load("gpusim", "tick_ms=0")
        guest.run("echo 500 >/proc/sys/kernel/pid_max")
        agent = guest.start("exec gpu-top serve --by name --max-apps 32").wait_for("serving")
        guest.run(f"{SCRAPE}/metrics; gpusim load count=1")
        stamp = f"read ran waited _ </proc/{agent.pid}/schedstat; echo $ran $waited"
        # The scraper stands for one on another machine, so it does not wait for this CPU.
        lines = guest.run(
            f"(for ten in 0 1 2 3 4 5 6 7 8 9; do gpusim load {tools}; done; : >/tmp/over)"
            f" >/dev/null & renice -n -20 $$ >/dev/null; {stamp}; until [ -e /tmp/over ];"
            f" do sleep 1; {stamp}; {SCRAPE}/metrics; {stamp}; done", timeout=3000).stdout
    stamps = [[int(number) for number in line.split()] for line in lines.splitlines()]
    scrapes = [(after[0] - before[0], after[1] - before[1])
               for before, after in zip(stamps[1::2], stamps[2::2])]
    ran, waited = max(scrapes, key=sum)
    report(f"a flood of {clients:,} clients: the collector, for each",
           (stamps[-1][0] - stamps[0][0]) / clients, "instructions")
    report("its slowest scrape: the collector's own work", ran / 1e6, "M instructions")
    report("its slowest scrape: others' work, while it waited", waited / 1e6, "M instructions")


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
    report("RSS of both processes over 100,000 scrapes, most", max(sizes), "MB", at_most=12)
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
        live_memory("the demo's load", "gpusim demo for={} &")
        live_memory("50 processes", loads(WORK + " for={0}"))
        flood()
        host_scrapes(Path(name))
        device(Path(name))
