# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Traces that lack the usual events: flips from fences, jobs from slot switches, a clock alone."""

import pytest

from support.ftrace import at_milliseconds, check_jobs, job_lines, line

FLIPS = [10 * flip + 30 * (flip >= 20) for flip in range(30)]
SIGNAL = "dma_fence_signaled: driver={} timeline={} context=4 seqno=1".format
CRTC = SIGNAL("plum", "CRTC:71-crtc-0")
DPU = "dpu_crtc_complete_flip: id=88"
CORE = "drm_vblank_event_delivered: file=0, crtc=0, seq={}"
# Each flip's events, and by how many milliseconds they follow it.
SIGNS = {
    "a CRTC's fence": [(0, CRTC), (3, SIGNAL("mali", "mali.timeline"))],
    "an old kernel's": [(0, CRTC.removeprefix("dma_"))],
    "by names": [(0, "dma_fence_signaled: context=3 driver=a seqno=1 timeline=CRTC:1-crtc-0")],
    "two at once": [(0, CRTC), (0.01, CRTC)],
    "Qualcomm's pair": [(-4, SIGNAL("sde_fence:crtc97:7", "crtc97")),
                        (0, SIGNAL("sde_fence:conn31:7", "conn31"))],
    "the DPU's event": [(0, DPU)],
    "the DPU's and a fence": [(-0.01, DPU), (0, CRTC)],
    "the core's, then a fence": [(0, CORE), (0.01, CRTC)],
    "the DPU's, then the core's": [(-0.01, DPU), (0, CORE)],
}


def flips(signs, times=FLIPS):
    return [(at + after, event.format(100 + at // 10)) for at in times for after, event in signs]


def read(gpu_top, events):
    return gpu_top.hist("-", input=at_milliseconds(*sorted(events)))


@pytest.mark.parametrize("signs", SIGNS)
def test_each_flip_counts_once_and_the_late_one_is_found(gpu_top, signs):
    dump = read(gpu_top, flips(SIGNS[signs]))
    assert dump.one("flips_total")["value"] == 30
    assert dump.total("flip_interval_seconds") == pytest.approx(0.32)
    assert dump.total("late_frames_total") == 1
    assert dump.source("fence.flips")["code"] == ("superseded" if "core" in signs else "flips-only")


def test_fences_add_the_flips_that_bypass_the_core(gpu_top):
    events = flips([(0, CRTC)]) + flips([(-0.01, CORE)], [50, 120])
    assert read(gpu_top, events).one("flips_total")["value"] == 30


def test_two_displays_may_flip_together(gpu_top):
    dump = read(gpu_top, flips([(0, CRTC), (0.1, SIGNAL("plum", "CRTC:90-crtc-1"))]))
    assert [series["value"] for series in dump.select("flips_total")] == [30, 30]


def test_no_interval_spans_lost_events(gpu_top):
    parts = [at_milliseconds(*flips([(0, CRTC)], times)) for times in (FLIPS[:20], FLIPS[20:])]
    dump = gpu_top.hist("-", input="CPU:0 [LOST 9 EVENTS]\n".join(parts))
    assert (dump.total("flips_total"), dump.count("flip_interval_seconds")) == (30, 28)
    assert not dump.total("late_frames_total")


def switch(time, context, slot="job_slot_1"):
    return line(time, f"gpu_sched_switch: gpu_name={slot} ts={time} next_ctx_id={context} "
                "next_prio=0 next_job_id=0", comm="<idle>", tid=0)


def test_slot_switches_are_runs_of_whoever_enqueued(gpu_top):
    dump = gpu_top.hist("-", input=(
        line(1.0, "gpu_job_enqueue: ctx_id=3 job_id=0 type=Vertex/Geometry Shader Job")
        + switch(1.001, 3) + switch(1.003, 3) + switch(1.006, 9) + switch(1.007, 3, "TA")
        + switch(1.010, 0) + switch(1.020, 0)))
    assert {runs["labels"]["pid"]: (runs["labels"]["engine"], runs["count"], runs["sum"])
            for runs in dump.select("job_run_seconds")} == {
        "437": ("vertex-compute", 2, 0.005), "unknown": ("vertex-compute", 1, 0.004)}


def test_slot_switches_give_way_to_the_drivers_own_events(gpu_top):
    lines = job_lines()
    text = "".join(switch(100 + at // 2 * 0.01 + at % 2 * 0.002, 3 * (1 - at % 2), "job_slot_0")
                   + event for at, event in enumerate(lines))
    dump = check_jobs(gpu_top("hist", "--json", "--from", "-", input=text).stdout)
    assert dump.source("switch.jobs")["code"] == "superseded"


@pytest.mark.parametrize("event", ["gpu_frequency: state={} gpu_id=0",
                                   "clock_set_rate: gpu0 state={} cpu_id=2"])
def test_a_clock_alone_is_worth_reading(gpu_top, event):
    dump = read(gpu_top, [(0, event.format(800000)), (30, event.format(400000))])
    assert dump.total("frequency_seconds_total", hertz=800000000) == pytest.approx(0.03)
    assert dump.total("frequency_hertz") == 400e6


def test_another_devices_clock_is_not(gpu_top):
    gpu_top("hist", "--from", "-", status=3, input=at_milliseconds(
        (0, "clock_set_rate: bus state=5 cpu_id=2"),
        (1, "devfreq_frequency: dev_name=dmc freq=1560000000 prev_freq=1 load=5")))


def test_a_process_that_outlives_its_main_thread_stays_one(gpu_top):
    lines = job_lines(count=900, comm="worker", tid=438)
    lines.insert(2, line(100.005, "sched_process_exit: comm=game pid=437 prio=120"))
    check_jobs(gpu_top("hist", "--json", "--from", "-", input="".join(lines)).stdout, 900)
