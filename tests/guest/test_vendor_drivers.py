# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""CSF, ktrace, Exynos, Utgard and kgsl on every feed, held against the simulator's own log."""

import json

import pytest
from pytest import approx

from support import Dump
from support.feeds import watch_three_ways
from support.truth import ENGINES, Truth

pytestmark = pytest.mark.guest(icount=True, btf=False)

MS = 1e-3
SLOW = pytest.mark.slow
NAMES = ("game", "compositor", "compute")
LOAD = ("gpusim load name=game uid=1000 job=3ms..5ms period=16ms count=20 thread fault=200us"
        " fault-every=5 + name=compositor job=500us period=7ms count=40 priority=high"
        " + name=compute uid=2000 slot={slot} job=1ms..9ms depth=2 count=20 fail-every=10")


def watch(guest, module, parameters="", load=LOAD.format(slot=1)):
    """The dumps of the BPF feed, the tracefs feed and a recording, and the truth."""
    guest.load(module, parameters)
    return watch_three_ways(guest, load), Truth.read(guest)


def close_to(seconds):
    """The sum of some durations, whose events fire a few microseconds off the model's edges."""
    return approx(sum(seconds), rel=0.005, abs=25e-6 * len(seconds))


def check_runs(dump, truth, engines):
    assert dump.count("job_run_seconds") == len(truth.runs())
    for name in NAMES:
        runs = truth.runs(comm=name)
        series = dump.one("job_run_seconds", pid=truth.pid(name), engine=engines[runs[0].slot])
        assert (series["labels"]["comm"], series["count"]) == (name, len(runs))
        assert series["sum"] == close_to([run.seconds for run in runs])
    assert dump.total("gpu_busy_seconds_total") == approx(truth.busy_seconds(), rel=0.01)
    assert not dump.anomalies()


def check_latencies(dump, truth, waits=True):
    for name in NAMES:
        assert dump.count("job_latency_seconds", comm=name) == len(truth.jobs(comm=name))
        assert dump.total("job_latency_seconds", comm=name) == close_to(truth.latencies(comm=name))
        if waits:
            assert dump.total("job_wait_seconds", comm=name) == close_to(truth.waits(comm=name))


def power_ups(truth):
    return len(truth.select("power", how="on"))


def counters(dump):
    return {series["labels"]["counter"]: series["value"]
            for series in dump.select("hardware_counter_total")}


@pytest.mark.parametrize("module", ["gpusim_csf", "gpusim_csf_r36"])
def test_csf_gives_residency_and_never_busy_time(guest, module):
    dumps, truth = watch(guest, module, "csg_slots=2 tick_ms=10 hard_stop_ticks=5",
                         LOAD.format(slot=1) + " + name=stuck delay=400ms job=1s")
    for dump in dumps:
        for name in NAMES:
            stays, waits = ([entry.seconds for entry in truth.select("group", comm=name, how=how)]
                            for how in ("resident", "waiting"))
            assert dump.total("group_resident_seconds_total", comm=name) == close_to(stays)
            # Before r38 no event says that a group lost its slot with work left.
            if module == "gpusim_csf":
                assert dump.count("group_wait_seconds", comm=name) == len(waits)
                assert dump.total("group_wait_seconds", comm=name) == close_to(waits)
            else:
                assert 0 < dump.count("group_wait_seconds", comm=name) <= len(waits)
        assert not dump.select("job_run_seconds") + dump.select("gpu_busy_seconds_total")
        assert dump.total("job_failures_total", comm="compute") == 2
        assert dump.total("job_failures_total", comm="stuck") == 1
        assert dump.total("page_faults_total", fault="grow") == len(truth.select("fault")) == 4
        assert not dump.anomalies()
        if module == "gpusim_csf":
            assert dump.total("power_ups_total", domain="mcu") == power_ups(truth)
            for uid in 0, 1000, 2000:
                assert dump.total("uid_busy_seconds_total", uid=uid, gpu="mali0") == approx(
                    truth.busy_seconds(uid=uid), rel=0.01)


def test_ktrace_stands_in_for_the_gator_events(guest):
    dumps, truth = watch(guest, "gpusim_ktrace")
    for dump in dumps:
        check_runs(dump, truth, ENGINES)
        check_latencies(dump, truth)
        assert dump.total("job_preemptions_total") == len(truth.runs(how="soft-stop")) > 0
        assert dump.total("job_failures_total", comm="compute") == 2
        assert dump.total("power_ups_total", domain="shader") == power_ups(truth)


def test_a_driver_with_every_event_counts_each_job_once(guest):
    dumps, truth = watch(guest, "gpusim_debug")
    for dump in dumps:
        check_runs(dump, truth, ENGINES)
        for name in ("ktrace.jobs", "ktrace.power", "samsung.jobs"):
            assert dump.source(name)["code"] == "superseded", name
        states = [dump.source(f"{name}.jobs")["state"] for name in ("kbase", "ktrace", "samsung")]
        assert states == ["active", "missing", "missing"]


def test_exynos_gives_jobs_and_counters(guest):
    (bpf, *others), truth = watch(
        guest, "gpusim_exynos", load=LOAD.format(slot=1) + "; gpusim fire mali_hwc_GPU_ACTIVE 700"
        " + mali_utilization_stats 40 20 50 + mali_utilization_stats 60 30 50")
    sampled = {"util": 100, "norm_util": 50, "norm_freq": 100, "util_samples": 2}
    for dump in bpf, *others:
        check_runs(dump, truth, ENGINES)
    assert [counters(dump) for dump in others] == [sampled | {"GPU_ACTIVE": 700}] * 2
    assert counters(bpf) == sampled
    assert bpf.source("mali.counters")["remedy"] == "use --feed tracefs"


@pytest.mark.parametrize("core_active", ["Y", pytest.param("N", marks=SLOW)])
def test_utgard_counts_each_job_once(guest, core_active):
    dumps, truth = watch(guest, "gpusim_utgard", f"core_active={core_active}")
    # The timeline event's text has no pid.
    for dump in dumps if core_active == "Y" else dumps[:2]:
        check_runs(dump, truth, ("pp0", "gp"))
    assert dumps[2].count("job_run_seconds") == len(truth.runs())
    assert counters(dumps[0]) == {"hw_009": 1000 * len(truth.runs())}
    assert not counters(dumps[1])
    assert dumps[1].source("mali.counters")["remedy"] == "use the BPF feed"


def test_kgsl_takes_runs_from_the_ticks(guest):
    dumps, truth = watch(guest, "gpusim_kgsl", load=LOAD.format(slot=0))
    for dump in dumps:
        check_runs(dump, truth, ("3d",))
        check_latencies(dump, truth)
        assert dump.total("job_failures_total", comm="compute") == 2
        assert dump.total("page_faults_total", comm="game", fault="fatal") == 4
        # Until its first event the GPU's state is not known.
        assert dump.total("power_ups_total") == power_ups(truth) - 1
        assert dump.total("frequency_hertz", gpu="kgsl-3d0") == 800e6


def test_kgsl_makes_up_no_runs_where_batches_retire_in_bursts(guest):
    dumps, truth = watch(guest, "gpusim_kgsl", "adreno_3xx=Y", LOAD.format(slot=0))
    for dump in dumps:
        assert not dump.select("job_run_seconds")
        assert [dump.count("job_latency_seconds", comm=name) for name in NAMES] == [20, 40, 20]
        busy = dump.one("gpu_busy_seconds_total")
        assert busy["estimate"] and busy["value"] == approx(truth.busy_seconds(), rel=0.01)


@pytest.mark.parametrize("module, driver, codes, words", [
    ("gpusim_csf", "kbase, Mali-G610", {"kbase.jobs": "never-fires", "csf.groups": "silent"},
     ["job-slot events will not come", "sends no counters"]),
    ("gpusim_csf_quiet", "kbase, Mali-G610",
     {"csf.groups": "compiled-out", "android.work": "silent"},
     ["CONFIG_MALI_SYSTEM_TRACE", "CONFIG_MALI_VALHALL_SYSTEM_TRACE", "EXPERT"]),
    ("gpusim_csf_r36", "kbase, Mali-G610", {"android.work": "compiled-out"},
     ["no MCU states", "CONFIG_MALI_TRACE_POWER_GPU_WORK_PERIOD"]),
    ("gpusim_utgard", "utgard", {"utgard.jobs": "silent", "kbase.jobs": "no-driver"}, []),
    ("gpusim_kgsl", "kgsl", {"kgsl.jobs": "silent", "mali.counters": "no-counters"}, []),
])
def test_doctor_names_the_driver_and_what_it_lacks(guest, module, driver, codes, words):
    guest.load(module)
    first, text = guest.run("gpu-top doctor -d 10ms --json --feed tracefs;"
                            " gpu-top doctor -d 10ms").stdout.split("\n", 1)
    found = {source["name"]: source.get("code") for source in json.loads(first)["sources"]}
    assert {name: found[name] for name in codes} == codes
    for phrase in f": {driver}", *words:
        assert phrase in " ".join(text.split())


@pytest.mark.parametrize("parameters", ["", pytest.param("work_period_r44=Y", marks=SLOW)])
def test_a_stutter_on_an_rk3588_shows_the_clock_and_the_busy_time(guest, parameters):
    guest.load("vkms")
    guest.load("gpusim_csf", f"clock_mhz=400 idle_us=100000 {parameters}")
    kms = guest.program("tools/kms/kmsflip")
    # At half the clock, jobs take twice as long.
    dump = Dump.parse(guest.run(f"""cp {kms} /tmp; /run/busybox unshare -m sh -c '
        mount -t tmpfs none /sys/bus/event_source/devices/kprobe/
        exec gpu-top hist --json -- /tmp/kmsflip name=game job=2ms frames=45 + job=12500us \\
            + frames=45'""").stdout)
    assert dump.source("csf.groups")["feed"] == "bpf"
    assert "no kprobes" in dump.source("drm.frames")["why"]
    assert "BTF" in dump.source("drm.frames")["why"]
    (frame,) = dump["late_frames"]
    assert frame["late_seconds"] == approx(1 / 60, abs=MS)
    assert frame["frequency_hertz"] == 400e6
    gpu = frame["gpu"]
    if parameters:
        assert gpu["busy_over_seconds"] == approx(0.5, abs=20 * MS)
        assert gpu["busy_share"] == approx((25 + 28 * 4) * MS / 0.5, abs=0.02)
    else:
        assert gpu["busy_share"] == approx(25 * MS * 30, abs=0.01)
    assert gpu["basis"] == "resident"
    assert [process["comm"] for process in gpu["processes"]] == ["game"]
