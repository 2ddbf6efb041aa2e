# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Inputs for `serve`, whose totals are plain arithmetic."""

import json
import math

from . import ftrace


def jobs(name, pid, seconds, first=100.0):
    """ftrace text of one process's jobs, of these lengths, with a millisecond between two."""
    lines = []
    for length in seconds:
        start = f"mali_job_slots_event: gpu=0 event={ftrace.START} tgid={pid} pid={pid} job_id=1"
        lines += [ftrace.line(first, start, comm=name, tid=pid, tgid=pid),
                  ftrace.stop_line(first + length)]
        first += length + 0.001
    return "".join(lines)


def trace(path, apps):
    """Writes a trace in which the apps, {name: job lengths}, run one after another."""
    text, first = ftrace.HEADER, 100.0
    for number, (name, seconds) in enumerate(apps.items()):
        text += jobs(name, 1000 + number, seconds, first)
        first += sum(seconds) + 0.001 * len(seconds)
    path.write_text(text)
    return path


def runs(count, seconds=0.002, **labels):
    """The series of a process that ran `count` jobs of one length."""
    labels = {"gpu": "mali0", "engine": "fragment", **{k: str(v) for k, v in labels.items()}}
    return [{"name": "job_run_seconds", "kind": "histogram", "labels": labels, "count": count,
             "sum": round(count * seconds, 9), "max": seconds,
             "buckets": [[math.ceil(16 * math.log2(seconds)), count]]},
            {"name": "engine_busy_seconds_total", "kind": "counter", "labels": labels,
             "value": round(count * seconds, 9)}]


def dump(series, seconds=1.0, **fields):
    """One line of a file of dumps."""
    source = {"name": "kbase.jobs", "state": "active", "feed": "bpf", "observed_seconds": seconds}
    return json.dumps({"format": "gpu-top/1", "duration_seconds": seconds, "context": {},
                       "sources": [source], "series": series, **fields}).encode() + b"\n"


def crowd(path, count, name_length=8):
    """Writes a dump of many apps, with a job each."""
    path.write_bytes(dump([series for pid in range(1, count + 1) for series in runs(
        1, pid=pid, comm=f"app{pid}".ljust(name_length, "x"))]))
    return path


def quantile(values, share):
    """By nearest rank."""
    return sorted(values)[math.ceil(share * len(values)) - 1]
