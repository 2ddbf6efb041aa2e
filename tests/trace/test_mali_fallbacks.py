# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Mali drivers without gator events, from text: ktrace, Samsung's jobs, Utgard and counters."""

import json
import re

import pytest
from pytest import approx

from support.expect import SECONDS_PER_RUN, assert_meets
from support.ftrace import START, STOP, at_milliseconds

MS = 1e-3
GATOR = re.compile(r".*: (mali_job_slots_event|mali_pm_status): .*\n")


def ktrace(name, pid, info=1):
    return f"mali_JM_{name}: kctx={pid}_6 jobslot=0 info={info:#x}"


def samsung(edge, pid, atom, kind="fragment"):
    return (f"mali_job_systrace_event_{edge}: tracing_mark_write: {'SF'[edge == 'stop']}|{pid}"
            f"|{kind}-job|{atom}|0|0|0|0|920d408|1")


def gator(kind, pid=0):
    return f"mali_job_slots_event: gpu=0 event={kind} tgid={pid} pid={pid} job_id=1"


def timeline(kind, channel):
    return f"mali_timeline_event: event={kind | channel << 16}"


def test_ktrace_alone_tells_what_the_gator_events_do(gpu_top, shared):
    path = shared / "traces/kbase/r51/mixed-ktrace.txt"
    expected = json.loads(path.with_suffix(".expect.json").read_text())
    both, alone = gpu_top.hist(path), gpu_top.hist("-", input=GATOR.sub("", path.read_text()))
    assert both.source("ktrace.jobs")["code"] == "superseded"
    assert alone.source("ktrace.jobs")["state"] == "active"
    for dump in both, alone:
        assert_meets(dump, expected, has_sysgraph=True)
        assert not dump.select("anomalies_total")
    for name in "job_wait_seconds", "job_latency_seconds":
        assert alone.count(name) == both.count(name) == expected["runs"] - expected["preemptions"]
        assert alone.total(name) == approx(both.total(name), rel=0.005)
    assert alone.total("power_ups_total") == both.total("power_ups_total") > 0
    assert alone.total("job_preempted_seconds_total") == approx(
        both.total("job_preempted_seconds_total"), abs=SECONDS_PER_RUN * expected["preemptions"])


def test_ktrace_tells_how_a_run_ended(gpu_top):
    dump = gpu_top.hist("-", input=at_milliseconds(
        (0, ktrace("SUBMIT", 437)), (1, ktrace("SUBMIT", 437)), (3, ktrace("JOB_DONE", 437, 3)),
        (3, ktrace("SUBMIT", 500)), (4, ktrace("SUBMIT", 437)), (8, ktrace("JOB_DONE", 500, 0x42)),
        (18, ktrace("BEGIN_RESET_WORKER", 0))))
    assert dump.total("job_run_seconds", pid=437) == approx((3 + 10) * MS)
    assert dump.total("job_run_seconds", pid=500) == approx(5 * MS)
    assert dump.one("job_preemptions_total")["labels"]["pid"] == "437"
    assert dump.labels("job_failures_total", "pid") == {"437", "500"}
    assert dump.source("ktrace.jobs")["code"] == "no-sysgraph"


def test_ktrace_before_r27_has_no_owner(gpu_top):
    dump = gpu_top.hist("-", input=at_milliseconds(
        (0, "mali_JM_SUBMIT: jobslot=1 info=15"), (2, "mali_JM_JOB_DONE: jobslot=1 info=1")))
    assert dump.total("job_run_seconds", pid="unknown", engine="vertex-compute") == approx(2 * MS)


@pytest.mark.parametrize("counted", ["kbase.jobs", "samsung.jobs"])
def test_a_job_that_several_events_tell_of_counts_once(gpu_top, counted):
    events = []
    for job in range(3):
        events += [(10 * job, ktrace("SUBMIT", 437)), (10 * job, samsung("start", 437, job)),
                   (10 * job, gator(START, 437)), (10 * job + 2, ktrace("JOB_DONE", 437)),
                   (10 * job + 2, samsung("stop", 437, job)), (10 * job + 2, gator(STOP))]
    text = at_milliseconds(*events)
    dump = gpu_top.hist("-", input=text if counted == "kbase.jobs" else GATOR.sub("", text))
    assert dump.count("job_run_seconds") == 3
    assert dump.total("job_run_seconds") == dump.total("gpu_busy_seconds_total") == approx(6 * MS)
    active = [source["name"] for source in dump["sources"] if source["state"] == "active"]
    assert active == [counted]
    assert not dump.select("anomalies_total")


def test_a_samsung_job_behind_another_starts_at_its_end(gpu_top):
    dump = gpu_top.hist("-", input=at_milliseconds(
        (0, samsung("start", 437, 1)), (1, samsung("start", 500, 1)),
        (1, samsung("start", 500, 2, "vertex")), (2, samsung("stop", 500, 2, "vertex")),
        (4, samsung("stop", 437, 1)), (6, samsung("stop", 500, 1))))
    assert dump.total("job_run_seconds", pid=437) == approx(4 * MS)
    assert dump.total("job_run_seconds", pid=500, engine="fragment") == approx(2 * MS)
    assert dump.total("job_run_seconds", pid=500, engine="vertex-compute") == approx(1 * MS)


def test_real_exynos_lines_give_jobs_and_every_counter(gpu_top, shared):
    path = shared / "traces/excerpts/mali.txt"
    dump, counts = gpu_top.hist(path), {}
    for name, value in re.findall(r"mali_hwc_(\w+): val=(\d+)", path.read_text()):
        counts[name] = counts.get(name, 0) + int(value)
    assert {"GPU_ACTIVE", "FRAG_NUM_TILES", "AXI_BEATS_READ"} < set(counts)
    assert {series["labels"]["counter"]: series["value"]
            for series in dump.select("hardware_counter_total")} == counts
    # 7541's fragment job was submitted behind 6962's, which ended at .970336.
    assert dump.total("job_run_seconds", pid=7541, engine="fragment") == approx(0.971688 - 0.970336)
    assert dump.count("job_run_seconds") == 4


def test_counters_add_up(gpu_top):
    sample = "mali_utilization_stats: util={} norm_util=10 norm_freq=50"
    dump = gpu_top.hist("-", input=at_milliseconds(
        (0, "mali_hwc_JS0_JOBS: val=3"), (1, "mali_hwc_JS0_JOBS: val=4"), (2, sample.format(20)),
        (3, sample.format(60)), (4, "mali_sw_counter: event 17 = 5"),
        (5, "mali_hw_counter: event 9 = 0"), (6, "mali_hw_counter: event 5000 = 1")))
    assert {series["labels"]["counter"]: series["value"]
            for series in dump.select("hardware_counter_total")} == {
        "JS0_JOBS": 7, "util": 80, "norm_util": 20, "norm_freq": 100, "util_samples": 2,
        "sw_017": 5}
    assert dump.total("anomalies_total", source="mali.counters") == 1


def test_utgard_counts_a_job_once_from_either_event(gpu_top):
    events = [(0, timeline(START, 1)), (0, "mali_core_active: S|437|GP0:1f|2"),
              (1, timeline(START, 6)), (1, "mali_core_active: S|500|PP1:1f|2"),
              (2, timeline(STOP, 1)), (2, "mali_core_active: F|437|GP0:1f|2"),
              (6, timeline(STOP, 6)), (6, "mali_core_active: F|500|PP1:1f|2")]
    swapped = [events[at ^ 1] for at in range(len(events))]
    for kept, owners in ((events, (437, 500)), (swapped, (437, 500)), (events[1::2], (437, 500)),
                         (events[::2], ("unknown", "unknown"))):
        dump = gpu_top.hist("-", input=at_milliseconds(*kept))
        assert dump.count("job_run_seconds") == 2
        assert dump.total("job_run_seconds", engine="gp", pid=owners[0]) == approx(2 * MS)
        assert dump.total("job_run_seconds", engine="pp1", pid=owners[1]) == approx(5 * MS)
        assert dump.total("gpu_busy_seconds_total") == approx(6 * MS)
        assert not dump.select("anomalies_total")
