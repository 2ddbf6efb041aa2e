# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The kernel's own DRM scheduler, over a simulated Lima, Panthor and msm."""

import json
import re

import pytest
from pytest import approx

from support import Dump
from support.mainline import (FEEDS, FROM_6_1, MS, NO_MODULE_BTF, TYPED, US, check_jobs, check_sum,
                              slow, watch)

THREE = ("load name=game job=5ms depth=2 count=40 thread + name=shell job=5ms depth=2 count=20"
         " + name=tiler job=3ms slot=1 depth=2 count=30 fail-every=10")


def check_three(dump, truth, engines=("pp", "gp")):
    for comm, engine, seconds in (("game", 0, 5 * MS), ("shell", 0, 5 * MS), ("tiler", 1, 3 * MS)):
        check_jobs(dump, truth, comm, engines[engine])
        runs = dump.one("job_run_seconds", comm=comm)
        assert [runs["p50"], runs["p99"], runs["max"]] == approx([seconds] * 3, rel=0.05)
    assert dump.total("gpu_busy_seconds_total") == approx(truth.busy_seconds(), rel=0.01)
    assert dump.labels("job_run_seconds", "comm") == {"game", "shell", "tiler"}
    assert not dump.anomalies()


@pytest.mark.guest(kernels=["6.1", "newest"], btf="both", icount=True)
def test_5_ms_jobs_read_as_5_ms(guest):
    guest.load("gpusim_sched", "driver=lima")
    dump, truth = watch(guest, THREE)
    check_three(dump, truth)
    assert dump.labels("job_run_seconds", "gpu") == {"card0"}
    events = guest.run("ls /sys/kernel/tracing/events/gpu_scheduler").stdout.split()
    assert ("drm_sched_job_run" if guest.kernel.name == "newest" else "drm_run_job") in events
    if guest.btf and guest.kernel.name not in NO_MODULE_BTF:
        assert dump.one("job_failures_total", comm="tiler")["value"] == 3
        assert "why" not in dump.source("sched.jobs")
    else:
        assert not dump.select("job_failures_total")
        assert "no job failures" in dump.source("sched.jobs")["why"]


@pytest.mark.guest(kernels=["newest"], **FROM_6_1)
@pytest.mark.parametrize("feed", ["tracefs", "file"])
def test_the_other_feeds_read_the_same(guest, feed):
    guest.load("gpusim_sched", "driver=lima")
    dump, truth = watch(guest, THREE, feed)
    check_three(dump, truth)
    assert dump.source("sched.jobs")["feed"] == feed


@pytest.mark.slow
@pytest.mark.guest(btf=False, icount=True)
def test_an_empty_job_overtakes_without_shifting_the_others(guest):
    guest.load("gpusim_msm", "adreno_3xx=1")
    dump, truth = watch(guest, "load name=game job=5ms count=20"
                        " + name=empty job=0 period=3ms count=30")
    check_jobs(dump, truth, "game", "ring0")
    assert dump.count("job_latency_seconds", comm="empty") == 30
    assert dump.total("job_run_seconds", comm="empty") == 0
    assert not dump.anomalies()


@pytest.mark.slow
@pytest.mark.guest(btf=False, icount=True)
def test_a_job_in_flight_is_busy_time(guest):
    guest.load("gpusim_sched", "driver=lima")
    dump, _ = watch(guest, "load name=long job=1s count=2 depth=2 >/dev/null 2>&1 & sleep 1.5")
    assert dump.count("job_run_seconds", comm="long") == 1
    assert dump.total("job_oldest_running_seconds") == approx(0.5, abs=0.05)
    for metric in "engine", "process", "gpu":
        assert dump.total(f"{metric}_busy_seconds_total") == approx(1.5, abs=0.05)


@pytest.mark.guest(kernels=["6.12"], btf=True, icount=True)
def test_jobs_of_killed_processes_age_out(guest):
    """They leave more jobs behind than the table of queued jobs has room for."""
    guest.load("gpusim_sched", "driver=lima")
    dump, truth = watch(guest, "for round in $(seq 12); do"
                        " /tmp/gpusim load name=victim job=20ms depth=250 count=250 & sleep 0.05;"
                        " kill -9 $!; sleep 0.1; done; load name=game job=5ms depth=2 count=40")
    assert len({run.pid for run in truth.runs(comm="victim")}) == 12
    assert len(truth.runs(comm="victim")) < 12 * 250 - 2048
    assert dump.total("engine_busy_seconds_total", comm="victim") == approx(
        truth.seconds(comm="victim"), rel=0.01)
    check_jobs(dump, truth, "game", "pp")
    assert dump.total("job_oldest_running_seconds") == 0


@pytest.mark.guest(kernels=["6.12", "newest"], **FROM_6_1)
@pytest.mark.parametrize("feed", FEEDS)
def test_panthor_gives_latency_and_no_run_time(guest, feed):
    guest.load("gpusim_sched", "driver=panthor")
    guest.run("echo 2 >/sys/class/drm/card0/device/profiling")
    dump, truth = watch(guest, "load name=game job=6ms period=16ms count=120 linger=300ms"
                        " + name=shell job=2ms period=10ms count=50 delay=0.5 linger=300ms", feed)
    assert not dump.select("job_run_seconds") and not dump.select("job_wait_seconds")
    for comm in "game", "shell":
        check_sum(dump, "job_latency_seconds", truth.latencies(comm=comm), 50 * US, comm=comm,
                  engine="panthor-queue")
    if feed == "file":
        assert not dump.select("engine_busy_seconds_total")
        assert dump.source("fdinfo.jobs")["state"] == "missing"
        return
    for comm in "game", "shell":
        busy = dump.one("engine_busy_seconds_total", comm=comm, engine="panthor-queue")
        assert busy["value"] == approx(truth.seconds(comm=comm), abs=US) and busy["estimate"]
    assert dump.total("gpu_busy_seconds_total") == approx(truth.busy_seconds(), rel=0.01)


@pytest.mark.slow
@pytest.mark.guest(btf=False, icount=True)
def test_fdinfo_counts_from_the_start_of_the_watch(guest):
    guest.load("gpusim_sched", "driver=panthor context_kib=6144")
    guest.run("echo 2 >/sys/class/drm/card0/device/profiling")
    client = guest.program("tools/sim/client/gpusim")
    done = guest.run(f"{client} load name=game job=4ms period=16ms for=600 >/dev/null 2>&1 &"
                     f" {client} load name=idle linger=600 >/dev/null 2>&1 &"
                     " sleep 2; gpu-top hist --json -i 1 -n 3")
    for dump in Dump.parse_lines(done.stdout):
        assert dump.total("process_busy_seconds_total", comm="game") == approx(0.25, abs=0.01)
        assert not dump.total("process_busy_seconds_total", comm="idle")
        for comm in "game", "idle":
            assert dump.one("process_memory_bytes", comm=comm)["value"] == 6 << 20


@pytest.mark.slow
@pytest.mark.guest(btf=False, icount=True)
def test_doctor_gives_the_line_that_turns_profiling_on(guest):
    guest.load("gpusim_sched", "driver=panthor")
    text = guest.run("gpu-top doctor -d 0.1 --feed tracefs").stdout
    assert "GPU card0: panthor" in text
    (line,) = re.findall(r"^ +(echo .*/profiling)$", text, re.M)
    guest.run(line.replace("sudo ", ""))
    assert "profiling" not in guest.run("gpu-top doctor -d 0.1 --feed tracefs").stdout


@pytest.mark.guest(kernels=["6.12", "newest"], **FROM_6_1)
@pytest.mark.parametrize("feed", FEEDS)
def test_msm_jobs_are_timed_by_the_gpu_and_counted_once(guest, feed):
    guest.load("gpusim_msm")
    dump, truth = watch(guest, "load name=game job=1ms..5ms depth=4 count=40 thread"
                        " + name=shell job=2ms depth=2 count=20", feed)
    for comm in "game", "shell":
        check_jobs(dump, truth, comm, "ring0")
        # One tick of the GPU's counter is 52 ns.
        assert dump.total("job_run_seconds", comm=comm) == approx(truth.seconds(comm=comm),
                                                                  abs=40 * 53e-9)
    assert dump.total("gpu_busy_seconds_total") == approx(truth.busy_seconds(), abs=10 * US)
    assert dump["context"]["driver"] == "msm"
    assert dump.total("frequency_hertz") == 800e6
    assert not dump.anomalies()


@pytest.mark.slow
@pytest.mark.guest(btf=False, icount=True)
def test_an_msm_without_times_is_left_to_the_scheduler(guest):
    guest.load("gpusim_msm", "adreno_3xx=1")
    dump, truth = watch(guest, "load name=game job=5ms depth=2 count=40")
    check_jobs(dump, truth, "game", "ring0")


@pytest.mark.guest(**FROM_6_1)
@pytest.mark.parametrize("feed, early", [
    ("bpf", ""), slow("bpf", "gpu-sched"), slow("tracefs", "")])
def test_a_driver_that_loads_later_is_picked_up(guest, feed, early):
    """With `early` the scheduler is there from the start, and only the GPU comes late."""
    guest.load("vkms")
    if early:
        guest.load(early)
    guest.run(f"cp {guest.module('gpusim_sched')} /tmp")
    dump, truth = watch(guest, "sleep 1; modprobe gpu-sched; insmod /tmp/gpusim_sched.ko; sleep 5;"
                        " load name=game job=5ms depth=2 count=40", feed)
    check_jobs(dump, truth, "game", "pp")
    for metric in "job_run_seconds", "frequency_hertz":
        assert dump.labels(metric, "gpu") == {"card1"}
    assert dump["context"]["driver"] == "lima"


@pytest.mark.guest(kernels=["6.12"], **TYPED)
@pytest.mark.parametrize("module, parameters, inferred", [
    slow("gpusim_sched", "driver=lima", False), ("gpusim_sched", "driver=panthor", True),
    slow("gpusim_msm", "", False)])
def test_late_frames_get_their_causes_and_the_clock(guest, module, parameters, inferred):
    guest.load("vkms")
    guest.load(module, parameters)
    flipper = guest.program("tools/kms/kmsflip")
    guest.run(f"cp {flipper} /tmp")
    dump, _ = watch(guest, "/tmp/kmsflip name=game job=4ms frames=10 + job=25ms + frames=10"
                    " + hog=20ms + frames=10 + sleep=50ms + frames=10")
    own, blocked, slept = sorted(dump["late_frames"], key=lambda frame: frame["at_seconds"])
    assert (own["cause"], own["reason"]) == ("gpu", "own-work"), json.dumps(own)
    assert (blocked["reason"], blocked["blocker"]) == ("other-process", "hog"), json.dumps(blocked)
    assert blocked.get("estimate", False) == inferred
    assert [own["held_seconds"], blocked["held_seconds"]] == approx(
        [25 * MS, 20 * MS], abs=0.3 * MS)
    assert slept["cause"] == "app"
    assert {frame["frequency_hertz"] for frame in (own, blocked, slept)} == {800e6}
