# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Adreno's kgsl, from text, with and without the GPU's own ticks."""

import pytest
from pytest import approx

from support import Dump
from support.ftrace import at_milliseconds

MS = 1e-3
TICKS_PER_MS = 19200


def ticks(milliseconds):
    return 10**12 + round(milliseconds * TICKS_PER_MS)


def queued(stamp, flags="none"):
    return f"adreno_cmdbatch_queued: ctx=3 ctx_prio=8 ts={stamp} queued=1 flags={flags}"


def submitted(stamp, inflight, at_ms=None):
    timing = "" if at_ms is None else f" flags=none ticks={ticks(at_ms)} time=1.2"
    return f"adreno_cmdbatch_submitted: ctx=3 ts={stamp} inflight={inflight}{timing}"


def retired(stamp, inflight, run_ms=None, more=""):
    timing = f" flags=none start={ticks(run_ms[0])} retire={ticks(run_ms[1])}" if run_ms else ""
    return (f"adreno_cmdbatch_retired: ctx=3 ts={stamp} inflight={inflight} recovery=none"
            f"{timing}{more}")


def state(name, verb="set"):
    return f"kgsl_pwr_{verb}_state: d_name=kgsl-3d0 state={name}"


def test_a_real_adreno_3xx_gives_its_batches_and_no_run_times(gpu_top, shared):
    dump = gpu_top.hist(shared / "traces/kgsl/adreno3xx-atrace.txt")
    for name in "job_wait_seconds", "job_latency_seconds":
        assert {series["labels"]["pid"]: series["count"] for series in dump.select(name)} == {
            "1601": 389, "241": 18}
    assert not dump.select("job_run_seconds")
    assert dump.one("gpu_busy_seconds_total")["estimate"]
    assert dump.total("gpu_busy_seconds_total") < dump.total("power_state_seconds_total",
                                                             state="active")
    assert dump.select("frequency_seconds_total")
    assert not dump.select("anomalies_total", source="kgsl.jobs")
    together = gpu_top.hist(shared / "traces/kgsl/adreno3xx-atrace.txt", "--by", "engine")
    assert together.one("job_wait_seconds")["p50"] == approx(6.699 * MS, rel=0.022)


def test_a_burst_gives_busy_time_and_no_runs(gpu_top):
    dump = gpu_top.hist("-", input=at_milliseconds(
        (0, queued(0, "SYNC")), (0, queued(1)), (1, queued(2, "CTX_SWITCH|EOF")),
        (2, submitted(1, 1)), (4, submitted(2, 2)), (10, retired(1, 1)), (10, retired(2, 0))))
    assert not dump.select("job_run_seconds")
    assert dump.count("job_latency_seconds", comm="game") == 2
    assert dump.total("job_latency_seconds") == approx((10 + 9) * MS)
    assert dump.total("job_wait_seconds") == approx((2 + 3) * MS)
    busy = dump.one("engine_busy_seconds_total")
    assert busy["estimate"] and busy["value"] == approx(8 * MS)
    assert dump.source("kgsl.jobs")["code"] == "no-ticks"


def test_ticks_give_the_run_and_active_leaves_preemption_out(gpu_top):
    dump = gpu_top.hist("-", input=at_milliseconds(
        (0, queued(1)), (0, queued(2)), (1, submitted(1, 1, 1)), (1, submitted(2, 2, 1)),
        (6, retired(1, 1, (2, 5))),
        (20, retired(2, 0, (5, 19), f" q_inflight=0 active={4 * TICKS_PER_MS}"))))
    runs = dump.one("job_run_seconds")
    assert (runs["count"], runs["sum"], runs["max"]) == approx((2, 7 * MS, 4 * MS))
    assert dump.total("job_wait_seconds") == approx((2 + 5) * MS)
    assert dump.total("engine_busy_seconds_total") == approx(7 * MS)


def test_a_marker_and_stale_ticks_make_no_run(gpu_top):
    dump = gpu_top.hist("-", input=at_milliseconds(
        (0, queued(1, "MARKER")), (1, retired(1, -1)), (2, queued(2)), (3, submitted(2, 1, 3)),
        (5, retired(2, 0, (-500, 5)))))
    assert not dump.select("job_run_seconds")
    assert dump.count("job_latency_seconds") == 1
    assert dump.one("anomalies_total")["labels"]["anomaly"] == "out-of-range"


def test_a_batch_that_hangs_is_busy_until_the_gpu_stops(gpu_top):
    text = at_milliseconds(
        (0, submitted(1, 1, 0)), (1, retired(1, 0, (0, 1))), (50, queued(2)),
        (50, submitted(2, 1, 50)), (250, "adreno_cmdbatch_fault: ctx=3 ts=2 type=timeout"),
        (250, state("SLUMBER")), (310, state("SLUMBER")))
    _, hung, stopped, _ = Dump.parse_lines(
        gpu_top("hist", "--json", "-i", "100ms", "--from", "-", input=text).stdout)
    assert hung.total("engine_busy_seconds_total", comm="game") == approx(100 * MS)
    assert hung.total("job_oldest_running_seconds") == approx(150 * MS)
    assert stopped.total("job_oldest_running_seconds") == 0
    assert stopped.total("job_failures_total", comm="game") == 1


def test_a_batch_is_still_paired_after_lost_events(gpu_top):
    dump = gpu_top.hist("-", input=at_milliseconds((0, queued(1))) + "CPU:1 [LOST 12 EVENTS]\n"
                        + at_milliseconds((2, submitted(1, 1)), (5, retired(1, 0))))
    assert dump.total("job_latency_seconds", comm="game") == approx(5 * MS)


def test_a_nap_is_no_power_up_and_a_fault_names_its_process(gpu_top):
    dump = gpu_top.hist("-", input=at_milliseconds(
        (0, state("SLUMBER")), (10, state("ACTIVE", "request")), (13, state("ACTIVE")),
        (20, state("NAP")), (25, state("ACTIVE", "request")), (26, state("ACTIVE")),
        (30, "kgsl_mmu_pagefault: d_name=kgsl-3d0 page=0x00007000 pt=500 op=read")))
    assert [dump.total("power_state_seconds_total", state=name)
            for name in ("slumber", "active", "nap")] == approx([13 * MS, 11 * MS, 6 * MS])
    assert dump.total("power_ups_total") == 1
    assert dump.total("power_transition_seconds") == approx(3 * MS)
    assert dump.total("page_faults_total", fault="fatal", pid=500) == 1


@pytest.mark.parametrize("inflight", [(1, 2), (-1, -1)])
def test_a_stuck_batch_is_seen_where_firmware_schedules(gpu_top, inflight):
    dump = gpu_top.hist("-", input=at_milliseconds(
        (0, queued(1)), (0, queued(2)), (0, submitted(1, inflight[0], 0)),
        (1, submitted(2, inflight[1], 1)), (6, retired(1, 0, (0, 6))), (2006, queued(0, "SYNC"))))
    assert dump.total("job_oldest_running_seconds") == approx(2)
    assert dump.total("gpu_busy_seconds_total") == approx(2.006)


def test_a_lost_retirement_is_no_stuck_batch_where_the_driver_counts(gpu_top):
    dump = gpu_top.hist("-", input=at_milliseconds(
        *((0, submitted(stamp, stamp, 0)) for stamp in (1, 2, 3)), (1, retired(1, 2, (0, 1))),
        (3, retired(3, 0, (2, 3))), (2000, queued(0, "SYNC"))))
    assert dump.total("job_oldest_running_seconds") == 0


@pytest.mark.parametrize("submissions, pid", [(False, "unknown"), (True, "437")])
def test_a_trace_without_the_earlier_events_still_gives_runs(gpu_top, submissions, pid):
    events = [(0, state("ACTIVE"))]
    for stamp in 1, 2, 3:
        events += [(10 * stamp, submitted(stamp, 1, 10 * stamp))] * submissions
        events += [(10 * stamp + 5, retired(stamp, 0, (10 * stamp, 10 * stamp + 4)))]
    dump = gpu_top.hist("-", input=at_milliseconds(*events))
    runs = dump.one("job_run_seconds", pid=pid)
    assert (runs["count"], runs["sum"]) == approx((3, 12 * MS))
    assert runs.get("estimate", False) == submissions
    assert not dump.select("anomalies_total")
    assert dump.source("kgsl.jobs")["code"] == "no-owners"
