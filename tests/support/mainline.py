# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Watches a load on tools/schedsim through any feed, and holds the result against its log."""

import shlex

import pytest
from pytest import approx

from .dumps import Dump
from .truth import Truth

MS = 1e-3
US = 1e-6
NO_MODULE_BTF = ["5.10", "6.1-armhf"]
TYPED = {"icount": True, "btf": True, "exclude": NO_MODULE_BTF}
# On Linux 5.10 tracefs cannot read a ring's name, and devfreq has no event for a change.
FROM_6_1 = {"icount": True, "btf": True, "exclude": ["5.10"]}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


FEEDS = ["bpf", slow("tracefs"), slow("file")]


def watch(guest, script, feed="bpf", flags=""):
    """Runs a shell script, with `load` for `gpusim load`. Gives the dump and the truth."""
    client = guest.program("tools/sim/client/gpusim")
    command = "sh -ec " + shlex.quote(f'load() {{ /tmp/gpusim load "$@"; }}; {script}')
    if feed == "file":
        watcher = (f"gpu-top record -o /tmp/trace -- {command} &&"
                   f" gpu-top hist --json {flags} --from /tmp/trace")
    else:
        watcher = f"gpu-top hist --json --feed {feed} {flags} -- {command}"
    done = guest.run(f"cp {client} /tmp/gpusim && {watcher}")
    return Dump.parse(done.stdout), Truth.read(guest)


def check_sum(dump, metric, values, slack, **labels):
    assert dump.count(metric, **labels) == len(values) > 0
    assert dump.total(metric, **labels) == approx(sum(values), abs=slack * len(values))


def check_jobs(dump, truth, comm, engine, slack=50 * US):
    """Runs, waits and latencies of one process. `slack` is for each job."""
    labels = {"comm": comm, "pid": truth.pid(comm), "engine": engine}
    check_sum(dump, "job_run_seconds", [run.seconds for run in truth.runs(comm=comm)], slack,
              **labels)
    check_sum(dump, "job_wait_seconds", truth.waits(comm=comm), slack, **labels)
    check_sum(dump, "job_latency_seconds", truth.latencies(comm=comm), slack, **labels)
