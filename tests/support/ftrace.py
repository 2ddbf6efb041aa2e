# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Writes small ftrace texts whose results are plain arithmetic: jobs of 2 ms, one every 10 ms."""

import pytest

from .dumps import Dump

JOBS = 5
JOB_SECONDS = 0.002
START, STOP = 1 << 24, 2 << 24
HEADER = "# tracer: nop\n#\n# entries-in-buffer/entries-written: 10/10   #P:2\n#\n"

STYLES = {
    "6.1": "{comm}-{tid:<7} [{cpu:03}] d.h1. {time:12.6f}: {name}: {body}\n",
    "3.10": "{comm}-{tid:<5} [{cpu:03}] d.h1 {time:12.6f}: {name}: {body}\n",
    "3.4": "{comm}-{tid:<5} [{cpu:03}] {time:12.6f}: {name}: {body}\n",
    "tgid": "{comm}-{tid:<7} ({tgid:7}) [{cpu:03}] ..... {time:12.6f}: {name}: {body}\n",
    "unknown tgid": "{comm}-{tid:<5} (-----) [{cpu:03}] ...1 {time:12.6f}: {name}: {body}\n",
    "trace-cmd": "{comm}-{tid:<5} [{cpu:03}] {time:15.9f}: {name}:      {body}\n",
    "trace-cmd -l": "{comm}-{tid:<5} {cpu:3}d.h1. {time:12.6f}: {name}: {body}\n",
    "trace-cmd instance": "gpu: {comm}-{tid:<5} [{cpu:03}] {time:12.6f}: {name}: {body}\n",
}


def line(time, event, comm="game", tid=437, tgid=437, cpu=0, style="6.1"):
    name, body = event.split(": ", 1)
    comm = " " * (16 - len(comm.encode())) + comm
    return STYLES[style].format(comm=comm, tid=tid, tgid=tgid, cpu=cpu, time=time, name=name,
                                body=body)


def start_line(time, job=1, **columns):
    event = f"mali_job_slots_event: gpu=0 event={START} tgid=437 pid=437 job_id={job}"
    return line(time, event, **columns)


def stop_line(time, style="6.1", cpu=1):
    event = f"mali_job_slots_event: gpu=0 event={STOP} tgid=0 pid=0 job_id=0"
    return line(time, event, comm="<idle>", tid=0, tgid=0, cpu=cpu, style=style)


def job_lines(first=100.0, count=JOBS, style="6.1", **columns):
    lines = []
    for job in range(count):
        time = first + job * 0.01
        lines += [start_line(time, job % 200 + 1, style=style, **columns),
                  stop_line(time + JOB_SECONDS, style)]
    return lines


def check_jobs(text, count=JOBS, comm="game"):
    """Holds the output of `hist --json` against job_lines(), and gives the dump."""
    dump = Dump.parse(text)
    runs = dump.one("job_run_seconds")
    assert (runs["labels"]["pid"], runs["labels"]["comm"], runs["count"]) == ("437", comm, count)
    assert runs["sum"] == pytest.approx(count * JOB_SECONDS)
    return dump


def at_milliseconds(*events):
    """The text of (milliseconds, event) pairs, all in the task game-437."""
    return "".join(line(100 + time / 1000, event) for time, event in events)
