# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The kernel's own Panfrost, held against the log of the model in tools/panfrost."""

import re

import pytest
from pytest import approx

from support import Dump
from support.feeds import watch_three_ways
from support.mainline import MS, US, check_jobs, slow, watch
from support.panfrost import assert_meets, expectation, near
from support.truth import Truth

BOTH = {"kernels": ["6.1", "6.12"], "icount": True, "only": True}
ON_6_12 = {**BOTH, "kernels": ["6.12"]}
DEVICE = "/sys/class/drm/card0/device"

# The GPU sleeps between the scenes. In the first, both slots are two deep.
MIXED = ("name=game slot=1 job=1ms..2ms period=16ms burst=2 depth=2 count=24 delay=5ms"
         " + name=shell job=3ms period=16ms burst=2 depth=2 count=24 delay=19ms"
         " + name=compute slot=1 job=3ms period=32ms count=6 delay=30ms")
# Faults come in pairs. On one CPU their thread would hold up the interrupt of a job that ended.
GROWING = ("name=tiler slot=1 job=1ms count=6 depth=2 fault=1 fault-every=2 fault-pages=1024"
           " + name=bystander job=50ms")
SLEEPY = "name=clock job=1ms period=150ms count=3"
FAULTY = ("name=faulter job=1ms count=2 fault=1 fault-every=2 fail-every=2 delay=5ms"
          " + name=neighbour slot=1 job=30ms + name=broken job=1ms count=4 fail-every=2 delay=20ms")
HANG = ("name=hanger hang depth=2 count=2 + name=victim job=2ms delay=5ms"
        " + name=worker slot=1 job=90ms depth=2 count=7")
TOO_LONG = "name=slow job=2s"


def load_model(guest, parameters=""):
    """Returns when the GPU has gone to sleep after its probe."""
    guest.load("panfrost", parameters)
    guest.run(f"cp {guest.program('tools/sim/client/gpusim')} /tmp; sleep 0.2")
    return Truth.read(guest).select("power", how="off")[-1].end_ns


def play(*scenes):
    return "; ".join(f"/tmp/gpusim load {scene}; sleep 0.1" for scene in scenes)


def seconds_on(truth, since_ns):
    changes = [change for change in truth.select("power") if change.start_ns > since_ns]
    return sum(off.end_ns - on.end_ns for on, off in zip(changes[::2], changes[1::2])) / 1e9


@pytest.fixture
def preemptible(guest):
    """Or the driver's interrupt thread waits for a watcher's system call, and a job ends late."""
    guest.run("echo full >/sys/kernel/debug/sched/preempt")
    yield
    guest.run("echo voluntary >/sys/kernel/debug/sched/preempt")


@pytest.mark.guest(**BOTH)
@pytest.mark.parametrize("swapped", [False, slow(True)])
def test_every_feed_meets_the_models_log(guest, preemptible, swapped):
    """One kernel has BTF, and the other has not."""
    guest.hide_btf((guest.kernel.name == "6.1") != swapped)
    since_ns = load_model(guest)
    dumps = watch_three_ways(guest, play(MIXED, GROWING, SLEEPY, FAULTY, HANG, TOO_LONG))
    truth = Truth.read(guest)
    expected = expectation(truth, since_ns, {"hanger": 1})
    assert [expected[key] for key in ("page_faults", "fatal_page_faults", "resets", "preemptions")
            ] == [6, 1, 2, 2]
    # The driver's soft-stop of a job that timed out is no preemption: that job is over.
    (stopped,) = (client for client in expected["clients"] if client["comm"] == "slow")
    stopped["failures"], expected["preemptions"] = 1, 1
    for dump in dumps:
        assert_meets(dump, expected)
        assert dump.labels("page_faults_total", "comm", fault="grow") == {"tiler"}
        assert not dump.one("page_faults_total", fault="fatal", comm="faulter").get("estimate")
        for comm in "game", "shell", "clock", "worker", "victim":
            waits = truth.waits(comm=comm)
            assert dump.total("job_wait_seconds", comm=comm) == approx(
                sum(waits), abs=100 * US * len(waits))
            assert dump.total("process_busy_seconds_total", comm=comm) == near(
                truth.busy_seconds(comm=comm), len(waits))
        first, second = next(runs for runs in truth.jobs(comm="worker") if len(runs) == 2)
        assert dump.total("job_preempted_seconds_total") == near(
            (second.start_ns - first.end_ns) / 1e9, 1)
        assert dump.total("power_state_seconds_total", state="on") == approx(
            seconds_on(truth, since_ns), abs=MS)
        assert dump.labels("job_oldest_running_seconds", "engine") == {"fragment", "vertex-compute"}
        assert not dump.anomalies()
        for name in "sched.jobs", "panfrost.faults", "runtime.power":
            assert "why" not in dump.source(name)


FLOWING = ("/tmp/gpusim load name=game job=2ms period=10ms burst=3 depth=3 for=9999"
           " + name=tiler slot=1 job=2ms period=10ms burst=2 depth=2 delay=3ms for=9999")


@pytest.mark.guest(btf=True, **BOTH)
def test_attaching_while_jobs_flow(guest):
    """The load repeats every 10 ms, so any half second of it is as good as another."""
    load_model(guest)
    done = guest.run(f"{FLOWING} >/dev/null 2>&1 & sleep 0.1; for feed in bpf tracefs; do"
                     " gpu-top hist --json --feed $feed -d 0.5; done; sleep 0.1; kill $!")
    truth = Truth.read(guest)
    for dump in Dump.parse_lines(done.stdout):
        assert dump.labels("job_oldest_running_seconds", "engine") == {"fragment", "vertex-compute"}
        for comm, engine, jobs in ("game", "fragment", 3), ("tiler", "vertex-compute", 2):
            # Jobs that were queued before the start have no owner, or no known beginning.
            runs = dump.one("job_run_seconds", comm=comm, engine=engine)
            assert 49 * jobs <= runs["count"] <= dump.count("job_run_seconds", engine=engine)
            assert dump.count("job_run_seconds", engine=engine) <= 50 * jobs
            each = truth.seconds(comm=comm) / len(truth.runs(comm=comm))
            assert runs["sum"] == near(each * runs["count"], runs["count"])
        periods = len(truth.runs(comm="game")) / 3
        assert dump.total("gpu_busy_seconds_total") == approx(
            50 * truth.busy_seconds() / periods, rel=0.02)
        assert not dump.anomalies()


@pytest.mark.slow
@pytest.mark.guest(btf=True, only=True)
def test_attaching_on_two_cpus_makes_no_extra_engine(guest):
    load_model(guest)
    guest.start("/tmp/gpusim load job=1ms depth=2 for=9999 + slot=1 job=1ms depth=2 for=9999")
    dump = Dump.parse(guest.run("gpu-top hist --json --feed bpf -d 0.3").stdout)
    assert dump.labels("job_oldest_running_seconds", "engine") == {"fragment", "vertex-compute"}


@pytest.mark.slow
@pytest.mark.guest(btf="both", only=True)
def test_two_cpus_lose_no_job(guest):
    guest.load("panfrost")
    dump, _ = watch(guest, "load name=a job=20us..200us depth=4 count=400 clients=2"
                    " + name=b job=20us..200us depth=4 count=400 slot=1")
    assert dump.count("job_run_seconds", comm="a", engine="fragment") == 800
    assert dump.count("job_run_seconds", comm="b", engine="vertex-compute") == 400
    assert dump.total("job_oldest_running_seconds") == 0
    assert not dump.anomalies()


@pytest.mark.guest(btf=True, icount=True, only=True)
def test_frames_held_by_a_heap_fault_and_by_a_reset_are_named_so(guest):
    load_model(guest)
    guest.load("vkms")
    guest.run(f"cp {guest.program('tools/kms/kmsflip')} /tmp")
    dump, truth = watch(guest, "/tmp/kmsflip name=game job=4ms frames=10 + fault=1 fault-pages=5120"
                        " + frames=10 + hog=2s + frames=10 + job=2s + frames=10 + job=25ms"
                        " + frames=10")
    frames = sorted(dump["late_frames"], key=lambda frame: frame["at_seconds"])
    assert [(frame["cause"], frame.get("reason")) for frame in frames] == [
        ("gpu", reason) for reason in ("page-fault", "reset", "reset", "own-work")], frames
    assert frames[0]["held_seconds"] == near(
        sum(fault.seconds for fault in truth.select("fault")), 10)
    for frame, hung in zip(frames[1:], truth.runs(how="soft-stop")):
        assert hung.seconds < frame["held_seconds"] < hung.seconds + 20 * MS
    assert {frame["frequency_hertz"] for frame in frames} == {800e6}


@pytest.mark.slow
@pytest.mark.guest(btf=True, **BOTH)
def test_a_power_up_makes_a_frame_late(guest):
    load_model(guest)
    guest.load("vkms")
    guest.run(f"cp {guest.program('tools/kms/kmsflip')} /tmp;"
              f" echo 1 >{DEVICE}/power/autosuspend_delay_ms")
    delay = "/sys/module/panfrost/parameters/power_up_us"
    dump, _ = watch(guest, f"(sleep 0.5; echo 18000 >{delay}; sleep 0.02; echo 0 >{delay}) &"
                    " /tmp/kmsflip job=2ms frames=60")
    assert dump.labels("late_frames_total", "reason") == {"power-up"}


@pytest.mark.slow
@pytest.mark.guest(btf=True, icount=True, only=True)
def test_a_process_that_quits_has_a_job_killed_and_one_cancelled(guest):
    since_ns = load_model(guest)
    dump, truth = watch(guest, play("name=quitter job=50ms depth=2 count=2 quit=10ms"))
    assert [run.how for run in truth.runs()] == ["hard-stop"]
    assert_meets(dump, expectation(truth, since_ns, {"quitter": 1}))


@pytest.mark.slow
@pytest.mark.guest(btf=True, icount=True, only=True)
@pytest.mark.parametrize("typed, engines, code", [
    (True, ("fragment", "vertex-compute"), None),
    (False, ("pan_js-a", "pan_js-b"), "slots-unnamed")])
def test_without_tracefs_the_slots_are_still_told_apart(guest, typed, engines, code):
    load_model(guest)
    guest.run("umount /sys/kernel/tracing; umount -R /sys/kernel/debug")
    if not typed:
        guest.run("mount --bind /dev/null /sys/kernel/btf/panfrost")
    try:
        dump, truth = watch(guest, "load name=game job=5ms depth=2 count=40"
                            " + name=tiler job=3ms slot=1 depth=2 count=30 delay=20ms")
    finally:
        guest.run("umount /sys/kernel/btf/panfrost", check=False)
    check_jobs(dump, truth, "game", engines[0])
    check_jobs(dump, truth, "tiler", engines[1])
    assert dump.source("sched.jobs").get("code") == code


@pytest.mark.slow
@pytest.mark.guest(btf=False, icount=True, only=True)
def test_an_end_that_interrupts_another_event_is_not_lost(guest):
    """The two slots drift against each other by 3 µs a job, and so meet in every way."""
    load_model(guest)
    dump, truth = watch(guest, "load name=game job=5ms depth=2 count=600"
                        " + name=tiler job=3003us slot=1 depth=2 count=1000")
    check_jobs(dump, truth, "game", "fragment")
    check_jobs(dump, truth, "tiler", "vertex-compute")


@pytest.mark.guest(btf=False, **ON_6_12)
def test_fdinfo_gives_memory_and_does_not_add_to_timed_jobs(guest):
    load_model(guest)
    text = guest.run("gpu-top doctor -d 0.1 --feed tracefs").stdout
    assert "GPU card0: panfrost" in text
    (line,) = re.findall(r"^ +(echo .*/profiling)$", text, re.M)
    guest.run(line.replace("sudo ", ""))
    dump, truth = watch(guest, "export PANFROST_MIB=16 PANFROST_PURGEABLE_MIB=8;"
                        " load name=gone job=5ms depth=2 count=20 linger=1.5;"
                        " load name=game job=5ms linger=600 >/dev/null 2>&1 & sleep 1.5", "tracefs")
    assert dump.total("engine_busy_seconds_total") == near(truth.seconds(), 21)
    held = approx(16 << 20, abs=64 << 10)
    assert dump.one("process_memory_bytes")["value"] == held
    assert dump.one("gpu_memory_bytes")["value"] == held


@pytest.mark.guest(btf=False, icount=True, only=True)
def test_a_panfrost_without_fdinfo_is_not_blamed_on_the_user(guest):
    load_model(guest)
    dump, _ = watch(guest, "load job=5ms linger=1.5", "tracefs")
    for name in "fdinfo.jobs", "fdinfo.memory":
        assert dump.source(name).get("code") in ("old-kernel", "superseded")
    assert "no usage statistics" in dump.source("fdinfo.memory")["why"]


@pytest.mark.slow
@pytest.mark.guest(btf=False, **ON_6_12)
def test_fdinfo_alone_owns_up_to_counting_the_wait_in_next(guest):
    load_model(guest)
    events = "/sys/kernel/tracing/events/gpu_scheduler"
    guest.run(f"echo 1 >{DEVICE}/profiling; mount -t tmpfs none {events}")
    try:
        done = guest.run("/tmp/gpusim load job=4ms period=40ms burst=2 depth=2 for=9999"
                         " >/dev/null 2>&1 & sleep 0.1; gpu-top hist --json --feed tracefs -d 1")
    finally:
        guest.run(f"umount {events}")
    dump = Dump.parse(done.stdout)
    busy = dump.one("gpu_busy_seconds_total")
    assert busy["estimate"] and busy["value"] == approx(25 * (4 + 8) * MS, rel=0.05)
    assert dump.source("fdinfo.jobs")["code"] == "counts-waits"
