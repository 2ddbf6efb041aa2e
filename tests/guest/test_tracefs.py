# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The tracefs feed: right, chosen by itself, and a good neighbour."""

import signal

import pytest

from support import Dump
from support.feeds import watch_three_ways
from support.tracefs import TRACING, await_events, instances, on_old_kernel, settings
from support.truth import Truth

LOAD = ("gpusim load name=game job=3ms..5ms period=16ms count=30 thread fault=200us fault-every=5"
        " + name=compositor job=500us period=7ms count=60 priority=high"
        " + name=compute slot=1 job=1ms..9ms depth=2 count=40")
SMALL_LOAD = "gpusim load name=game job=2ms period=5ms count=20"
HIST = "gpu-top hist --json --feed tracefs"
COUNTED = ("job_preemptions_total", "power_ups_total", "page_faults_total",
           "page_fault_pages_total", "flips_total")
TIMED = ("job_run_seconds", "job_wait_seconds", "job_latency_seconds", "flip_interval_seconds",
         "engine_busy_seconds_total", "process_busy_seconds_total", "gpu_busy_seconds_total")
ASLEEP = "sh -c 'echo ready >&2; exec sleep 1000'"


def figures(dump, names, key):
    """By process and engine. A fault's owner is known to BPF alone."""
    found = {}
    for series in dump["series"]:
        if series["name"] in names and key in series:
            owner = () if "fault" in series["name"] else ("pid", "comm")
            labels = map(series["labels"].get, ("engine", "domain", "fault", *owner))
            place = (series["name"], *labels)
            found[place] = found.get(place, 0) + series[key]
    return found


def counts(dump):
    return figures(dump, COUNTED, "value") | figures(dump, TIMED, "count")


def times(dump):
    return figures(dump, TIMED, "value") | figures(dump, TIMED, "sum")


@pytest.mark.guest(icount=True)
@pytest.mark.parametrize("module", ["gpusim", "gpusim_old"])
def test_bpf_tracefs_and_a_recording_agree(guest, module):
    guest.load(module)
    guest.load("vkms")
    flips = guest.program("tools/kms/kmsflip")
    guest.run(f"cp {flips} {guest.program('tools/sim/client/gpusim')} /tmp")
    bpf, *others = watch_three_ways(guest, f"/tmp/{LOAD}; /tmp/kmsflip frames=10")
    truth = Truth.read(guest)
    assert bpf.count("job_run_seconds") == len(truth.runs())
    assert bpf.total("flips_total") >= 10
    for other in others:
        assert counts(other) == counts(bpf)
        assert times(other) == pytest.approx(times(bpf), rel=0.02)


@pytest.mark.guest()
def test_events_from_two_cpus_are_merged_in_order(guest):
    guest.load("gpusim")
    bpf, *others = watch_three_ways(guest, "gpusim bench jobs events=6000 cpus=2")
    assert bpf.count("job_run_seconds") > 2000
    for other in others:
        assert other.labels("anomalies_total", "anomaly") <= bpf.labels(
            "anomalies_total", "anomaly")
        assert figures(other, ["job_run_seconds"], "count") == figures(
            bpf, ["job_run_seconds"], "count")


@pytest.mark.guest(exclude=["6.1-arm64"])
def test_it_is_chosen_when_bpf_is_denied_and_says_so(guest):
    guest.load("gpusim")
    done = guest.run("setpriv --bounding-set=-bpf,-sys_admin,-perfmon "
                     f"gpu-top hist --json -- {SMALL_LOAD}")
    dump = Dump.parse(done.stdout)
    assert "using the tracefs feed" in done.stderr
    assert dump.source("kbase.jobs")["feed"] == "tracefs"
    assert dump.count("job_run_seconds", comm="game") == len(Truth.read(guest).runs())


@pytest.mark.guest(kernels=["6.12"], btf=True)
@pytest.mark.parametrize("killed, restart", [("hist --feed tracefs", "hist --feed tracefs"),
                                             ("record -o /tmp/trace.txt", "hist --feed bpf")])
def test_no_instance_is_left_after_sigkill_and_a_restart(guest, killed, restart):
    guest.load("gpusim")
    guest.run(f"mkdir {TRACING}/instances/neighbour")
    victim = guest.start(f"exec gpu-top {killed}")
    await_events(guest)
    (held,) = set(instances(guest)) - {"neighbour"}
    guest.run(f"gpu-top {restart} -d 10ms")
    assert sorted(instances(guest)) == [held, "neighbour"]
    victim.signal(signal.SIGKILL)
    assert victim.wait(check=False).returncode == 128 + signal.SIGKILL
    assert held in instances(guest)
    guest.run(f"gpu-top {restart} -d 10ms")
    assert instances(guest) == ["neighbour"]


@pytest.mark.guest()
def test_another_tracer_loses_nothing(guest):
    guest.load("gpusim")
    guest.run(f"echo mali:mali_job_slots_event >{TRACING}/set_event")
    before = settings(guest)
    guest.run(SMALL_LOAD)
    dump = Dump.parse(guest.run(f"{HIST} -- gpu-top record -o /tmp/t -- {SMALL_LOAD}").stdout)
    guest.run(SMALL_LOAD)
    theirs = guest.run(f"cat {TRACING}/trace").stdout
    assert settings(guest) == before
    assert theirs.count("mali_job_slots_event") == 2 * len(Truth.read(guest).runs())
    assert theirs.count("game-") > 0 and dump.count("job_run_seconds") >= 20


@pytest.mark.guest(icount=True, btf=True)
@pytest.mark.parametrize("watch", [HIST, "gpu-top record -o /tmp/trace.txt"])
def test_an_overrun_is_counted_and_pairing_recovers(guest, watch):
    guest.load("gpusim")
    flood = "kill -STOP $PPID; gpusim bench jobs events=20000 >/dev/null; kill -CONT $PPID"
    done = guest.run(f"GPU_TOP_BUFFER_KB=64 {watch} -- sh -c '{flood}; sleep 0.3; {SMALL_LOAD}'")
    assert "overran" in done.stderr
    dump = Dump.parse(done.stdout or guest.run("gpu-top hist --json --from /tmp/trace.txt").stdout)
    kept = 2 * (dump.count("job_run_seconds") - 20)
    assert kept + dump.total("anomalies_total", anomaly="lost") == pytest.approx(20000, abs=40)
    assert kept < 10000
    runs = dump.one("job_run_seconds", comm="game")
    assert runs["count"] == 20
    assert runs["sum"] == pytest.approx(Truth.read(guest).seconds(comm="game"), rel=0.02)


@pytest.mark.slow
@pytest.mark.guest()
def test_a_driver_that_loads_later_is_taken_up(guest):
    guest.load("vkms")
    guest.module("gpusim")
    watcher = guest.start(f"exec {HIST} -- {ASLEEP}")
    watcher.wait_for("ready")
    guest.load("gpusim")
    await_events(guest)
    guest.run(f"until grep -q sysgraph_gpu {TRACING}/instances/*/set_event; do sleep 0.1; done")
    guest.run(SMALL_LOAD)
    watcher.signal(signal.SIGINT)
    dump = Dump.parse(watcher.wait().stdout)
    assert dump.count("job_run_seconds", comm="game") == len(Truth.read(guest).runs())


@pytest.fixture
def stopped_tracer(guest):
    guest.load("gpusim")
    guest.run(f"cd {TRACING}; echo 0 >tracing_on; echo sched:sched_waking >set_event; "
              "echo 1000 >buffer_size_kb")
    return settings(guest)


@pytest.mark.guest()
def test_the_global_buffer_needs_the_flag_and_must_be_free(guest, stopped_tracer):
    done = guest.run(on_old_kernel(f"{HIST} -d 1"), check=False)
    assert done.returncode == 3 and "--global-trace-buffer" in done.stderr
    assert settings(guest) == stopped_tracer
    guest.run(f"echo 1 >{TRACING}/tracing_on")
    done = guest.run(on_old_kernel(f"{HIST} --global-trace-buffer -d 1"), check=False)
    assert done.returncode == 3 and "another tracer" in done.stderr


@pytest.mark.guest(icount=True)
@pytest.mark.parametrize("mono", [True, False])
@pytest.mark.parametrize("watch", [HIST, "gpu-top record -o /tmp/trace.txt"])
def test_an_old_kernel_is_read_and_its_settings_are_put_back(guest, stopped_tracer, watch, mono):
    done = guest.run(on_old_kernel(f"{watch} --global-trace-buffer -- {SMALL_LOAD}", mono))
    dump = Dump.parse(done.stdout or guest.run("gpu-top hist --json --from /tmp/trace.txt").stdout)
    runs = dump.one("job_run_seconds", comm="game")
    assert runs["count"] == 20
    assert runs["sum"] == pytest.approx(Truth.read(guest).seconds(), rel=0.02)
    assert settings(guest) == stopped_tracer


@pytest.mark.guest()
def test_settings_are_put_back_after_sigkill_too(guest, stopped_tracer):
    victim = guest.start(on_old_kernel(f"{HIST} --global-trace-buffer"))
    await_events(guest, ".")
    victim.signal(signal.SIGKILL)
    assert victim.wait(check=False).returncode == 128 + signal.SIGKILL
    guest.run("while grep -qs '(tracefs-undo) [^Z]' /proc/*/stat; do sleep 0.1; done")
    assert settings(guest) == stopped_tracer
