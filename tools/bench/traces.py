# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""How fast a large trace is read, beside grep, and in how much memory."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Iterable, Iterator, NamedTuple

from bench import report

GPU_TOP = Path(__file__).resolve().parents[2] / "build/gpu-top"
TRACE_BYTES = 250_000_000
JOBS_A_SECOND = 900
ROUNDS = 5


class Cost(NamedTuple):
    cpu_seconds: float
    peak_megabytes: float
    output: bytes


def one_second() -> bytes:
    """Kbase's mix: for each job, its slot events, sysgraph, and a triple of power states."""
    lines = []
    for job in range(JOBS_A_SECOND):
        client, slot, atom = job % 8, job % 2, job % 250 + 1
        pid = 700 + client
        task, idle = (f"client{client}", pid, "....."), ("<idle>", 0, "d.h1.")
        owner = f"proc_id={client}, param1={atom}"
        slot_event = "mali_job_slots_event: gpu=0 event={} tgid={} pid={} job_id={}".format
        events = [
            (0, task, f"sysgraph: msg=0 {owner}"),
            (20, task, slot_event(1 << 24 | slot << 16, pid, pid, atom)),
            (22, task, f"sysgraph_gpu: msg=1 {owner}, param2={slot}"),
            (24, task, f"sysgraph: msg=4 proc_id=0, param1={slot}"),
            (500 + job % 300, idle, slot_event(2 << 24 | slot << 16, 0, 0, 0)),
            (802, idle, f"sysgraph_gpu: msg=2 {owner}, param2={slot}"),
            (804, idle, f"sysgraph: msg=5 proc_id=0, param1={slot}"),
            (810, idle, "mali_pm_status: gpu=0 event 288 = 1"),
            (811, idle, "mali_pm_status: gpu=0 event 256 = 15"),
            (812, idle, "mali_pm_status: gpu=0 event 272 = 1"),
            (850, ("kworker/u9:0", 62, "....."), f"sysgraph: msg=3 {owner}"),
        ]
        lines += [f"{comm:>16}-{tid:<7} [{tid % 4:03}] {flags} @@@@@.{job * 1100 + us:06}: {text}\n"
                  for us, (comm, tid, flags), text in events]
    return "".join(lines).encode()


def trace(size: int) -> Iterator[bytes]:
    second = one_second()
    for number in range(size // len(second) + 1):
        yield second.replace(b"@@@@@", b"%5d" % (1000 + number))


def measure(command: list[str], chunks: Iterable[bytes] = ()) -> Cost:
    """GNU time starts the command, since a child of Python's would inherit its peak memory."""
    with tempfile.TemporaryFile() as output, tempfile.NamedTemporaryFile() as peak:
        child = subprocess.Popen(["/usr/bin/time", "-f", "%M", "-o", peak.name, *command],
                                 stdin=subprocess.PIPE, stdout=output,
                                 env={**os.environ, "LC_ALL": "C"})
        assert child.stdin
        with child.stdin as pipe:
            pipe.writelines(chunks)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        assert child.returncode == 0, command
        output.seek(0)
        return Cost(usage.ru_utime + usage.ru_stime, int(peak.read()) * 1024 / 1e6, output.read())


def check_runs(cost: Cost, size: int) -> None:
    runs = sum(series["count"] for series in json.loads(cost.output)["series"]
               if series["name"] == "job_run_seconds")
    assert runs == (size // len(one_second()) + 1) * JOBS_A_SECOND, runs


def main() -> None:
    hist = [str(GPU_TOP), "hist", "--json", "--from"]
    with tempfile.NamedTemporaryFile() as file:
        file.writelines(trace(TRACE_BYTES))
        file.flush()
        rounds = [(measure([*hist, file.name]),
                   measure(["grep", "-c", "mali_pm_status", file.name])) for _ in range(ROUNDS)]
    ours, grep = (min(costs) for costs in zip(*rounds))
    large = measure([*hist, "-"], trace(10 * TRACE_BYTES))
    check_runs(ours, TRACE_BYTES)
    check_runs(large, 10 * TRACE_BYTES)
    report("250 MB trace: grep -c, CPU time", grep.cpu_seconds, "s")
    report("250 MB trace: hist --from, CPU time", ours.cpu_seconds, "s")
    report("250 MB trace: hist --from over grep", ours.cpu_seconds / grep.cpu_seconds, "x",
           at_most=3)
    report("250 MB trace: peak memory", ours.peak_megabytes, "MB", at_most=20)
    report("2.5 GB trace: peak memory", large.peak_megabytes, "MB",
           at_most=min(20, ours.peak_megabytes + 1))
