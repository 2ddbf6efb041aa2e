# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The time and memory that a large Perfetto trace takes, beside the same events as text."""

import json
import re
import tempfile
from collections.abc import Iterator

from android import traces, wire
from bench import report
from bench.traces import GPU_TOP, JOBS_A_SECOND, ROUNDS, TRACE_BYTES, Cost, measure, one_second
from bench.traces import trace as text_trace

FIELDS = {
    "mali_job_slots_event": ["gpu_id", "event_id", "tgid", "pid", "job_id"],
    "sysgraph": ["message", "proc_id", "atom_id"],
    "sysgraph_gpu": ["message", "proc_id", "atom_id", "js"],
    "mali_pm_status": ["gpu_id", "event_id", "value"],
}
DRAIN_NS = 100_000_000
# Every second has the same times, which its bundles' pair of clocks moves to their place.
BASE_NS = 1 << 47
OWN_TIME = wire.field(6, BASE_NS)


def second_of(encoding: str) -> bytes:
    """The text benchmark's events, in bundles as Perfetto drains them: CPU by CPU, every 100 ms."""
    dense = traces.Dense()
    make = dense.__call__ if encoding == "dense" else traces.generic
    bundles: dict[tuple[int, int], list[traces.Message]] = {}
    for tid, cpu, us, name, text in re.findall(r"-(\d+) +\[(\d+)\].*@\.(\d+): (\w+): (.*)",
                                               one_second().decode()):
        values = map(int, re.findall(r"[= ](\d+)", text))
        bundles.setdefault((int(us) * 1000 // DRAIN_NS, int(cpu)), []).append(
            make(BASE_NS + int(us) * 1000, int(tid), name, dict(zip(FIELDS[name], values))))
    first = traces.bundle(0, [], dense.descriptors())
    return first + b"".join(traces.bundle(cpu, events, {5: 2, 6: BASE_NS, 7: BASE_NS})
                            for (_, cpu), events in sorted(bundles.items()))


def trace(second: bytes, size: int) -> Iterator[bytes]:
    for number in range(size // len(second) + 1):
        yield second.replace(OWN_TIME + wire.field(7, BASE_NS),
                             OWN_TIME + wire.field(7, BASE_NS + number * 10**9))
    yield traces.processes(BASE_NS, *((700 + n, f"client{n}", 0) for n in range(8)))


def ns_per_event(cost: Cost, second: bytes, size: int) -> float:
    seconds = size // len(second) + 1
    runs = sum(series["count"] for series in json.loads(cost.output)["series"]
               if series["name"] == "job_run_seconds")
    assert runs == seconds * JOBS_A_SECOND, runs
    return cost.cpu_seconds * 1e9 / (seconds * one_second().count(b"\n"))


def main() -> None:
    hist = [str(GPU_TOP), "hist", "--json", "--from"]
    for encoding in "dense", "generic":
        second = second_of(encoding)
        with tempfile.NamedTemporaryFile() as file, tempfile.NamedTemporaryFile() as text:
            file.writelines(trace(second, TRACE_BYTES))
            text.writelines(text_trace(TRACE_BYTES))
            file.flush()
            text.flush()
            rounds = [(measure([*hist, file.name]), measure([*hist, text.name]))
                      for _ in range(ROUNDS)]
        ours, theirs = (min(costs) for costs in zip(*rounds))
        text_ns = ns_per_event(theirs, one_second(), TRACE_BYTES)
        large = measure([*hist, "-"], trace(second, 10 * TRACE_BYTES))
        ns_per_event(large, second, 10 * TRACE_BYTES)
        name = f"Perfetto trace, {encoding} events"
        report("250 MB text trace: CPU time per event", text_ns, "ns")
        report(f"250 MB {name}: CPU time per event", ns_per_event(ours, second, TRACE_BYTES), "ns",
               at_most=text_ns)
        report(f"250 MB {name}: peak memory", ours.peak_megabytes, "MB", at_most=64)
        report(f"2.5 GB {name}: peak memory", large.peak_megabytes, "MB",
               at_most=ours.peak_megabytes + 1)
