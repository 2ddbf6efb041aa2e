# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The DRM scheduler and msm in traces: recorded ones, and texts whose results are arithmetic."""

import re

import pytest
from pytest import approx

from support.ftrace import HEADER, line

MS = 1e-3
GAME, SHELL = ("game", 437), ("shell", 500)
WORKER, IDLE = ("kworker/u4:1", 30), ("<idle>", 0)
HIDDEN = "(____ptrval____)"


class Trace:
    """Times are milliseconds. `names` is "old", "new", or "hidden": old, with no pointers."""

    def __init__(self, names="old"):
        self.names, self.lines, self.ids = names, [], {}

    def event(self, ms, text, task=IDLE):
        self.lines.append((ms, line(100 + ms * MS, text, comm=task[0], tid=task[1])))
        return self

    def job(self, queued, handed, done, task=GAME, ring="pp", in_flight=1, slot=0, timeline=False,
            fence=None, device="fb000000.gpu"):
        """An event whose time is None is left out."""
        number = self.ids[ring, slot] = self.ids.get((ring, slot), 0) + 1
        if self.names == "new":
            names = "drm_sched_job_queue", "drm_sched_job_run", "drm_sched_job_done"
            fence = f"{task[1] + slot}:{len(self.lines) + 1}"
            head, tail = f"dev={device}, fence={fence}", ", client_id:7"
        else:
            names = "drm_sched_job", "drm_run_job", "drm_sched_process_job"
            entity, fence = f"{task[1] * 16 + slot:016x}", f"{fence or len(self.lines) + 1:016x}"
            if self.names == "hidden":
                entity = fence = HIDDEN
            head, tail = f"entity={entity}, id={number}, fence={fence}", ""
        body = f"{head}, ring={ring}, job count:0, hw job count:"
        for ms, text, by in ((queued, f"{names[0]}: {body}0{tail}", task),
                             (handed, f"{names[1]}: {body}{in_flight}{tail}", WORKER),
                             (done, f"{names[2]}: fence={fence} signaled", IDLE)):
            if ms is not None:
                self.event(ms, text, by)
        if timeline:
            self.event(handed, f"dma_fence_init: driver=panfrost timeline=panfrost-js-{slot}"
                       f" context={slot + 1} seqno={number}", WORKER)
        return self

    def read(self, gpu_top):
        lines = sorted(self.lines, key=lambda entry: entry[0])
        return gpu_top.hist("-", input=HEADER + "".join(text for _, text in lines))


def milliseconds(dump, metric, **labels):
    """A histogram's count and sum."""
    return dump.count(metric, **labels), round(dump.total(metric, **labels) / MS, 3)


def anomalies(dump):
    return {series["labels"]["anomaly"]: series["value"]
            for series in dump.select("anomalies_total")}


def test_the_vkms_trace_has_40_jobs_of_5_ms(gpu_top, shared):
    dump = gpu_top.hist(shared / "traces/drm/vkms-and-scheduler.txt")
    runs = dump.one("job_run_seconds", engine="fake_ring", pid=1)
    assert runs["count"] == dump.count("job_latency_seconds") == 40
    assert [runs["p50"], runs["sum"] / 40] == approx([5 * MS] * 2, rel=0.05)


def test_the_msm_excerpt_runs_for_its_elapsed_values(gpu_top, shared):
    trace = shared / "traces/excerpts/msm.txt"
    elapsed = [int(ns) for ns in re.findall(r"elapsed=(\d+) ns", trace.read_text())]
    runs = gpu_top.hist(trace).one("job_run_seconds", pid=20764, engine="ring0")
    assert (runs["count"], round(runs["sum"] * 1e9), round(runs["max"] * 1e9)) == (
        len(elapsed), sum(elapsed), max(elapsed))


@pytest.mark.parametrize("names", ["old", "new", "hidden"])
def test_a_job_runs_from_the_end_of_the_one_before(gpu_top, names):
    dump = (Trace(names).job(0, 1, 6).job(2, 3, 9, SHELL, in_flight=2).job(4, 7, 14, in_flight=2)
            .job(20, 21, 23, SHELL).read(gpu_top))
    for metric, game, shell in (("run", 5 + 5, 3 + 2), ("wait", 1 + 5, 4 + 1),
                                ("latency", 6 + 10, 7 + 3)):
        assert milliseconds(dump, f"job_{metric}_seconds", pid=437, engine="pp") == (2, game)
        assert milliseconds(dump, f"job_{metric}_seconds", pid=500, engine="pp") == (2, shell)
    assert dump.total("gpu_busy_seconds_total") == approx(15 * MS)
    assert not anomalies(dump)


def test_hidden_pointers_on_two_rings_are_owned_up_to(gpu_top):
    dump = Trace("hidden").job(0, 1, 6).job(0, 2, 8, ring="gp").read(gpu_top)
    assert dump.source("sched.jobs")["code"] == "pointers-hidden"


def test_a_killed_jobs_fence_address_is_the_next_jobs(gpu_top):
    dump = (Trace().job(0, None, None, SHELL, fence=0xf0).job(10, 11, 16, fence=0xf0)
            .job(20, 21, 26, fence=0xf0).read(gpu_top))
    assert dump.labels("job_latency_seconds", "pid") == {"437"}
    assert milliseconds(dump, "job_latency_seconds") == (2, 12)


def test_a_job_behind_one_from_before_the_trace_has_no_run_time(gpu_top):
    dump = (Trace().job(None, None, 3).job(0, 1, 8, in_flight=2).job(None, 4, 13, in_flight=2)
            .read(gpu_top))
    assert milliseconds(dump, "job_latency_seconds") == (1, 8)
    assert dump.labels("job_run_seconds", "pid") == {"unknown"}
    assert milliseconds(dump, "job_run_seconds") == (1, 5)
    assert not anomalies(dump)


def test_a_lost_end_costs_only_its_own_job(gpu_top):
    dump = Trace().job(0, 1, 6).job(10, 11, None).job(20, 21, 26).job(30, 31, 36).read(gpu_top)
    assert milliseconds(dump, "job_run_seconds") == (3, 15)
    assert anomalies(dump) == {"unpaired": 1}


def two_slots(trace, **settings):
    for start in 0, 20, 40:
        trace.job(start, start + 1, start + 4, ring="pan_js", slot=1, **settings)
        trace.job(start + 0.5, start + 2, start + 10, ring="pan_js", slot=0, **settings)
    return trace


@pytest.mark.parametrize("names", ["old", "new"])
def test_panfrosts_slots_are_named_by_their_fences(gpu_top, names):
    dump = two_slots(Trace(names), timeline=True).read(gpu_top)
    assert milliseconds(dump, "job_run_seconds", engine="fragment") == (3, 24)
    assert milliseconds(dump, "job_run_seconds", engine="vertex-compute") == (3, 9)


def test_without_fences_the_slots_are_a_guess_that_says_so(gpu_top):
    dump = two_slots(Trace()).read(gpu_top)
    assert milliseconds(dump, "job_run_seconds", engine="pan_js-a") == (3, 9)
    assert milliseconds(dump, "job_run_seconds", engine="pan_js-b") == (3, 24)
    assert all(series["estimate"] for series in dump.select("job_run_seconds"))
    assert dump.source("sched.jobs")["code"] == "slots-guessed"


def test_new_events_without_fences_give_latency_alone(gpu_top):
    dump = two_slots(Trace("new")).read(gpu_top)
    assert not dump.select("job_run_seconds")
    assert milliseconds(dump, "job_latency_seconds") == (6, 3 * 4 + 3 * 9.5)
    assert "dma_fence_init" in dump.source("sched.jobs")["remedy"]


def test_a_panfrost_that_names_its_rings_has_kbases_engines(gpu_top):
    dump = (Trace("new").job(0, 1, 6, ring="fragment").job(0, 1, 4, ring="vertex-tiler")
            .read(gpu_top))
    assert dump.labels("job_run_seconds", "engine") == {"fragment", "vertex-compute"}


@pytest.mark.parametrize("rings, engine", [
    (["panthor-queue"] * 2, "panthor-queue"),
    (["panthor-queue-7-1-0", "panthor-queue-123456789-12-2"], "panthor-queue"),
    (["panthor-vm-bind"] * 2, "panthor-vm-bind"), (["rcs4", "rcs17"], "rcs")])
def test_where_firmware_picks_only_latency_is_known(gpu_top, rings, engine):
    dump = (Trace("new").job(0, 1, 12, ring=rings[0]).job(2, 3, 5, SHELL, ring=rings[1])
            .read(gpu_top))
    assert milliseconds(dump, "job_latency_seconds", engine=engine) == (2, 15)
    for metric in "job_run_seconds", "job_wait_seconds", "gpu_busy_seconds_total":
        assert not dump.select(metric)
    assert not anomalies(dump)


def test_two_gpus_with_one_ring_name_stay_apart(gpu_top):
    dump = (Trace("new").job(0, 1, 6, ring="gfx", device="0000:03:00.0")
            .job(0, 2, 9, SHELL, ring="gfx", device="0000:0c:00.0").read(gpu_top))
    assert milliseconds(dump, "job_run_seconds", gpu="0000:03:00.0") == (1, 5)
    assert milliseconds(dump, "job_run_seconds", gpu="0000:0c:00.0") == (1, 7)


def test_rings_past_the_limit_share_one_engine(gpu_top):
    trace = Trace()
    for ring in range(40):
        trace.job(10 * ring, 10 * ring + 1, 10 * ring + 3, ring=f"comp_{ring}")
    dump = trace.read(gpu_top)
    assert milliseconds(dump, "job_run_seconds") == (24, 48)
    assert milliseconds(dump, "job_latency_seconds", engine="other") == (16, 48)


def msm_job(trace, number, start, elapsed_ns):
    """It is flushed 1 ms after `start`, begins 1 ms later by the GPU's ticks, and retires late."""
    head, ticks = f"id={number} pid=437 ring=0", 5_000_000_000 + 19200 * (start + 1)
    trace.event(start, f"msm_gpu_submit: {head} bos=3 cmds=1", GAME)
    trace.job(start, start + 0.9, start + 8, ring="ring0")
    if elapsed_ns:
        trace.event(start + 1, f"msm_gpu_submit_flush: {head}:{number} ticks={ticks}", WORKER)
    first = ticks + 19200 if elapsed_ns else 0
    trace.event(start + 9, f"msm_gpu_submit_retired: {head}:{number} elapsed={elapsed_ns} ns"
                f" mhz=0 start={first} end={first + elapsed_ns * 12 // 625}", WORKER)


@pytest.mark.parametrize("names", ["old", "new"])
@pytest.mark.parametrize("elapsed_ns, run, wait", [(2_500_000, 2.5, 2), (0, 7.1, 0.9)])
def test_msm_and_the_scheduler_count_a_job_once(gpu_top, names, elapsed_ns, run, wait):
    trace = Trace(names)
    for number in range(3):
        msm_job(trace, number, 20 * number, elapsed_ns)
    dump = trace.read(gpu_top)
    for metric, each in ("run", run), ("wait", wait), ("latency", run + wait):
        assert milliseconds(dump, f"job_{metric}_seconds", pid=437) == (3, approx(3 * each))
    assert dump.total("gpu_busy_seconds_total") == approx(3 * run * MS)
    assert not anomalies(dump)


def test_msm_values_that_cannot_be_are_anomalies(gpu_top):
    trace = Trace().event(0, "msm_gpu_submit_flush: id=9 pid=437 ring=7:1 ticks=5", GAME)
    trace.event(1, "msm_gpu_submit_retired: id=1 pid=437 ring=0:1 elapsed=-4 ns mhz=0"
                " start=9 end=1")
    dump = trace.read(gpu_top)
    assert anomalies(dump) == {"out-of-range": 2}
    assert not dump.select("job_run_seconds")


def test_the_busy_time_of_rings_is_their_union(gpu_top):
    """Two short jobs lie within a long one, and a third outlasts it."""
    dump = (Trace().job(0, 0, 10).job(1, 1, 2, ring="gp").job(4, 4, 6, SHELL, ring="gp")
            .job(9, 9, 13, SHELL, ring="gp").job(20, 20, 21, ring="gp").read(gpu_top))
    assert dump.total("gpu_busy_seconds_total") == approx(14 * MS)
    assert dump.total("process_busy_seconds_total", pid=437) == approx(11 * MS)
    assert dump.total("process_busy_seconds_total", pid=500) == approx(6 * MS)
    assert not any(series.get("estimate") for series in dump["series"])


def test_a_job_whose_hand_over_was_lost_gives_its_time_to_nobody(gpu_top):
    dump = Trace().job(0, 1, 2).job(10, None, 14, SHELL).job(11, 12, 19, in_flight=2).read(gpu_top)
    assert milliseconds(dump, "job_run_seconds") == (2, 1 + 5)


def test_an_npu_is_no_gpu_and_leaves_it_the_clock(gpu_top):
    trace = Trace("new")
    for core in "fdab0000.npu", "fdac0000.npu":
        trace.job(0, 1, 9, SHELL, ring=core, device=core)
    trace.job(10, 11, 14).event(12, "devfreq_frequency: dev_name=fb000000.gpu freq=300000000"
                                " prev_freq=200000000 load=50")
    dump = trace.read(gpu_top)
    assert {series["labels"].get("gpu") for series in dump["series"]} == {"fb000000.gpu", None}
    assert dump.total("frequency_hertz") == 300e6
    assert milliseconds(dump, "job_latency_seconds") == (1, 4)
    assert not anomalies(dump)


def test_a_job_starts_once_its_gpu_is_awake(gpu_top):
    trace = Trace().job(0, 1, 9, ring="pan_js", timeline=True)
    trace.event(1, "rpm_status: ff9a0000.gpu status=RPM_RESUMING", WORKER)
    dump = trace.event(4, "rpm_status: ff9a0000.gpu status=RPM_ACTIVE", WORKER).read(gpu_top)
    assert milliseconds(dump, "job_run_seconds") == (1, 5)
    assert milliseconds(dump, "job_wait_seconds") == (1, 4)
    assert milliseconds(dump, "power_up_seconds") == (1, 3)


def test_a_buffer_that_a_client_or_a_disk_maps_does_not_end_a_fault(gpu_top):
    thread = ("irq/31-panfrost", 179)
    trace = Trace().job(0, 1, 9, ring="pan_js", slot=1, timeline=True)
    trace.event(2, "irq_handler_entry: irq=31 name=panfrost-mmu")
    for ms, device, task in ((2.5, "ff9a0000.gpu", GAME), (3, "fe330000.mmc", ("kworker/0:1H", 9)),
                             (4, "ff9a0000.gpu", thread), (5, "ff9a0000.gpu", GAME)):
        trace.event(ms, f"dma_map_sg: {device} dir=BIDIRECTIONAL", task)
    dump = trace.read(gpu_top)
    assert milliseconds(dump, "page_fault_seconds", pid=437) == (1, 2)


def test_other_drivers_interrupts_and_messages_bring_no_source(gpu_top):
    dump = (Trace().event(0, "irq_handler_entry: irq=9 name=mali").event(1, "console: usb 1-1: new")
            .event(2, "gpu_frequency: state=300000 gpu_id=0").read(gpu_top))
    for name in "sched.jobs", "panfrost.faults":
        assert dump.source(name)["state"] == "missing"


def test_an_autosuspend_that_only_sets_its_timer_is_no_power_down(gpu_top):
    trace = Trace().job(0, 0, 0.5)
    for ms, call, flags, result in ((1, "resume", 4, 1), (2, "suspend", 0xd, 0),
                                    (30, "suspend", 0xa, 0), (52, "suspend", 9, 0),
                                    (53, "suspend", 0xa, 0), (60, "resume", 5, 0),
                                    (61, "resume", 2, 0), (70, "resume", 4, 1)):
        trace.event(ms, f"rpm_{call}: ff9a0000.gpu flags-{flags:x} cnt-0  dep-0  auto-1", WORKER)
        trace.event(ms + 0.5, f"rpm_return_int: rpm_{call}+0x1e8/0x730:ff9a0000.gpu ret={result}",
                    WORKER)
    dump = trace.read(gpu_top)
    assert dump.total("power_state_seconds_total", state="off") == approx(8 * MS)
    assert milliseconds(dump, "power_up_seconds") == (1, 0.5)


def test_a_timeout_fails_one_job_cancels_the_next_and_preempts_the_other_slots(gpu_top):
    reset = ("kworker/u4:2", 31)
    trace = Trace().job(0, 1, 2, ring="pan_js", timeline=True)
    trace.job(10, 11, None, ring="pan_js", timeline=True, fence=0xa0)
    trace.job(10, 12, None, ring="pan_js", timeline=True, fence=0xb0, in_flight=2)
    trace.job(500, 505, 530, SHELL, ring="pan_js", timeline=True, slot=1)
    for ms, text in ((515, "console: panfrost ff9a0000.gpu: gpu sched timeout, js=0, config=0x0"),
                     (525, "console: panfrost ff9a0000.gpu: Soft-stop failed"),
                     (526, "dma_fence_init: driver=panfrost timeline=panfrost-js-1 context=2"),
                     (527, "drm_sched_process_job: fence=00000000000000a0 signaled"),
                     (527, "drm_sched_process_job: fence=00000000000000b0 signaled")):
        trace.event(ms, text, reset)
    dump = trace.read(gpu_top)
    assert milliseconds(dump, "job_run_seconds", pid=437) == (2, 1 + 514)
    assert milliseconds(dump, "job_run_seconds", pid=500) == (2, 10 + 4)
    assert milliseconds(dump, "job_wait_seconds", pid=500) == (1, 5)
    assert dump.total("gpu_resets_total") == 1
    for metric, pid in ("failures", 437), ("cancellations", 437), ("preemptions", 500):
        assert dump.total(f"job_{metric}_total") == dump.total(f"job_{metric}_total", pid=pid) == 1
