# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What real kbase drivers were seen to do, on the simulator that was taught it."""

import json

import pytest
from pytest import approx

from support import Dump
from support.btf import Btf
from support.displays import late_frames, play, verdicts
from support.feeds import watch_three_ways
from support.truth import Truth

pytestmark = pytest.mark.guest(icount=True, btf=True, only=True)

CONTEXT_BYTES = 256 * 4096
FAULTY = ("gpusim load name=good job=1ms period=5ms count=30"
          " + name=bad job=2ms period=20ms count=8 fail-every=4 fatal-every=7")


def watch(guest, script, flags=""):
    return Dump.parse(guest.run(f"gpu-top hist --json {flags} -- sh -ec '{script}'").stdout)


def by_name(dump, metric, **labels):
    return {series["labels"].get("comm"): series["value"]
            for series in dump.select(metric, **labels) if series["value"]}


def test_csf_has_no_shader_or_tiler_states(guest):
    guest.load("gpusim_csf_g18", "csf_masks=Y")
    for dump in watch_three_ways(guest, "gpusim load job=2ms period=16ms count=5"):
        assert dump.labels("power_state_seconds_total", "domain") == {"l2", "mcu", "gpu"}


def test_cores_that_never_read_as_off_have_no_states(guest):
    guest.load("gpusim_old", "never_off=Y")
    for dump in watch_three_ways(guest, "gpusim load job=2ms period=16ms count=5"):
        assert not dump.select("power_state_seconds_total") + dump.select("power_ups_total")
        assert dump.source("kbase.power")["code"] == "never-off"


@pytest.mark.parametrize("goes_off", [True, False])
def test_the_power_up_that_a_watch_begins_with_counts_for_l2_too(guest, goes_off):
    guest.load("gpusim", f"l2_powers_off={int(goes_off)}")
    for dump in watch_three_ways(guest, "gpusim load job=2ms period=16ms count=5"):
        assert [dump.total("power_ups_total", domain=name) for name in ("shader", "tiler", "l2")
                ] == [5, 5 * goes_off, 5 * goes_off]
        assert dump.one("power_up_seconds", domain="shader")["p50"] == approx(40e-6, abs=15e-6)


@pytest.mark.parametrize("module", ["gpusim", "gpusim_debug", "gpusim_csf", "gpusim_csf_quiet"])
def test_failures_and_fatal_faults_are_counted_once_with_their_owners(guest, module):
    guest.load(module)
    dump = watch(guest, f"{FAULTY} + name=urgent priority=high job=100us period=3ms count=40")
    assert by_name(dump, "job_failures_total") == {"bad": len(Truth.read(guest).runs(how="fault"))}
    assert by_name(dump, "page_faults_total", fault="fatal") == {"bad": 1}


@pytest.mark.parametrize("module", ["gpusim_debug", "gpusim_csf"])
def test_tracepoints_alone_tell_failures_and_resets(guest, module):
    guest.load(module)
    for dump in watch_three_ways(guest, f"{FAULTY}; gpusim reset"):
        assert by_name(dump, "job_failures_total") == {"bad": 3}
        assert dump.total("gpu_resets_total") == 1


def test_a_hang_is_a_failure_and_a_reset(guest):
    guest.load("gpusim", "tick_ms=10 hard_stop_ticks=5")
    bpf, tracefs, _ = watch_three_ways(guest, "gpusim load name=stuck hang")
    assert by_name(bpf, "job_failures_total") == {"stuck": 1}
    assert bpf.total("gpu_resets_total") == 1
    assert "no failures" in tracefs.source("kbase.jobs")["why"]


@pytest.mark.parametrize("module", ["gpusim", "gpusim_plain"])
def test_a_soft_stop_that_is_told_before_the_stop_ahead_of_it(guest, module):
    guest.load(module, "stop_next_every=3")
    dumps = watch_three_ways(guest, "gpusim load name=one job=1ms count=30"
                             " + name=two job=2ms count=20 + name=three job=500us count=25")
    truth = Truth.read(guest)
    stopped = {name: len(truth.runs(comm=name, how="soft-stop"))
               for name in ("one", "two", "three")}
    assert len(set(stopped.values())) > 1
    for dump in dumps:
        assert {name: dump.total("job_preemptions_total", comm=name) for name in stopped} == stopped
        assert dump.count("job_run_seconds") == len(truth.runs())
        assert not dump.select("anomalies_total", source="kbase.jobs")
        assert not dump.select("job_failures_total")


@pytest.mark.parametrize("renames", [
    pytest.param([("kbase_device", "number", "id")], id="no-id"),
    pytest.param([("rb_node", "kbase_device"), ("timespec64", "kbase_context")], id="two-drivers")])
def test_faults_have_owners_in_old_and_doubled_types(guest, renames):
    guest.load("gpusim")
    btf = Btf(guest, "gpusim")
    for rename in renames:
        btf.rename(*rename)
    btf.save(guest.scratch / "btf")
    dump = watch(guest, "gpusim load name=game count=4 fault=200us", "--btf $SCRATCH/btf")
    assert by_name(dump, "page_faults_total") == {"game": 4}


def test_a_steady_app_has_its_memory_and_one_that_exited_its_peak(guest):
    guest.load("gpusim")
    dump = Dump.parse(guest.run(
        "gpusim load name=steady linger=3600 & sleep 0.2; gpu-top hist --json --"
        " gpusim load name=brief fault=100us fault-pages=100 linger=600ms; kill $!").stdout)
    assert by_name(dump, "process_memory_bytes") == {"steady": CONTEXT_BYTES}
    peaks = {"steady": CONTEXT_BYTES, "brief": CONTEXT_BYTES + 100 * 4096}
    assert by_name(dump, "process_memory_peak_bytes") == peaks
    assert dump.total("gpu_memory_peak_bytes") == sum(peaks.values())


def test_no_app_seems_to_free_its_memory_when_too_many_come(guest):
    guest.load("gpusim")
    idle = "gpusim load count=0 linger=12 >/dev/null name"
    dump = Dump.parse(guest.run(f"{idle}=early clients=20 & sleep 0.5; gpu-top hist --json --"
                                f" sh -c '{idle}=late clients=600 & sleep 4'; sleep 15").stdout)
    held = [one["value"] for one in dump.select("process_memory_bytes")]
    assert held == [CONTEXT_BYTES] * 512
    assert len(dump.select("process_memory_bytes", comm="early")) == 20


def made_up_root(guest, files):
    """The guest's own /proc and tracefs, beside these files and no other devices."""
    script = ["mkdir -p /tmp/root/sys/kernel; cd /tmp/root; ln -s /proc .;"
              " ln -s /sys/kernel/tracing /sys/kernel/btf sys/kernel"]
    for path, text in files.items():
        make = f"ln -s {text[3:]}" if text.startswith("-> ") else f"printf '{text}' >"
        script.append(f"mkdir -p $(dirname {path}); {make} {path}")
    guest.run("; ".join(script))
    return "GPU_TOP_ROOT=/tmp/root gpu-top"


def card(number, driver):
    device = f"sys/class/drm/card{number}/device"
    return {f"{device}/drm/renderD128": "", f"{device}/driver": f"-> ../{driver}"}


MALI = "sys/class/misc/mali0/device"
ARM_LISTING = {"sys/kernel/debug/mali0/gpu_memory": "mali0   900\\n  kctx-0x00ff  7\\n"}


@pytest.mark.parametrize("files", [
    {f"{MALI}/kprcs/1/total_gpu_mem": "28672"},
    {"sys/kernel/debug/mali0/ctx/1_4/mem_allocs": "Zone name: SAME_VA\\n: VA, VA size, Commit size,"
     " Flags, Mem type\\n 7f00, 10000, 4000, 1, Native\\n 7f10, 3000, 3000, 1, Native\\n"}],
    ids=["pixel", "arm"])
def test_memory_from_the_other_drivers_files(guest, files):
    guest.load("gpusim")
    program = made_up_root(guest, {f"{MALI}/gpuinfo": "Mali-G78"} | ARM_LISTING | files)
    dump = Dump.parse(guest.run(f"{program} hist --json -d 1200ms").stdout)
    assert dump.one("process_memory_bytes", pid=1)["value"] == 7 * 4096
    assert dump.total("gpu_memory_bytes") == 900 * 4096


def test_mediateks_clock_comes_from_its_own_governor(guest):
    guest.load("gpusim_nogator")
    devfreq = "sys/class/devfreq/13000000.mali"
    program = made_up_root(guest, {
        f"{MALI}/gpuinfo": "Mali-G57", f"{MALI}/devfreq/13000000.mali": "",
        f"{devfreq}/governor": "dummy", f"{devfreq}/target_freq": "1100000000",
        "sys/kernel/ged/hal/current_freqency": "31 390000\\n"})
    dump = Dump.parse(guest.run(f"{program} hist --json -d 100ms").stdout)
    assert dump.total("frequency_hertz") == dump["context"]["frequency_hertz"] == 390e6


def test_a_kbase_without_a_device_is_absent_and_a_display_is_no_gpu(guest):
    guest.load("gpusim_debug")
    program = made_up_root(guest, card(0, "msm_drm") | card(1, "panthor") | card(2, "meson"))
    doctor = json.loads(guest.run(f"{program} doctor --json -d 10ms", check=False).stdout)
    assert list(doctor["context"]["gpus"]) == ["card1"]
    codes = {source["name"]: source.get("code") for source in doctor["sources"]}
    assert {codes[name] for name in ("kbase.jobs", "ktrace.jobs", "android.work")} == {"no-driver"}


def test_beside_a_mali_an_unknown_card_is_no_gpu(guest):
    guest.load("gpusim")
    program = made_up_root(guest, {f"{MALI}/gpuinfo": "Mali-G52"} | card(0, "some-display"))
    assert list(json.loads(guest.run(f"{program} doctor --json -d 10ms").stdout)["context"]["gpus"]
                ) == ["mali0"]


@pytest.mark.parametrize("numbering", ["N", "Y"])
def test_sysgraph_alone_gives_jobs_as_estimates(guest, numbering):
    guest.load("gpusim_nogator", f"sysgraph_r25={numbering}")
    dumps = watch_three_ways(
        guest, "gpusim load name=game job=3ms..5ms period=16ms count=20 thread"
        " + name=compositor job=500us period=7ms count=40 priority=high"
        " + name=compute slot=1 job=1ms..9ms depth=2 count=20")
    truth = Truth.read(guest)
    assert truth.runs(how="soft-stop")
    for dump in dumps:
        assert dump.one("gpu_busy_seconds_total")["estimate"]
        for name in "game", "compositor", "compute":
            runs = dump.one("job_run_seconds", comm=name)
            assert runs["estimate"] and runs["count"] == len(truth.runs(comm=name))
            assert runs["sum"] == approx(truth.seconds(comm=name), rel=0.02, abs=25e-6 * 40)
            assert dump.total("job_latency_seconds", comm=name) == approx(
                sum(truth.latencies(comm=name)), rel=0.02)


TWO_OF_ONE_UID = ("gpusim load name=game uid=1000 job=6ms period=16ms count=120 linger=9"
                  " + name=shell uid=1000 slot=1 job=1ms..3ms period=7ms count=280 linger=9")


def test_csf_processes_get_their_own_time_from_calls_that_come_late(guest):
    guest.load("gpusim_csf")
    dump = watch(guest, f"{TWO_OF_ONE_UID} >/dev/null & sleep 2.1")
    truth = Truth.read(guest)
    for name in "game", "shell":
        busy = dump.one("process_busy_seconds_total", comm=name)
        assert busy["value"] == approx(truth.busy_seconds(comm=name), rel=0.01)
        assert "estimate" not in busy
    assert dump.total("gpu_busy_seconds_total") == approx(truth.busy_seconds(), rel=0.01)
    assert not dump.select("job_run_seconds")
    assert dump.source("csf-idle.jobs")["code"] == "superseded"


def test_a_csf_interval_has_its_share_whenever_the_calls_come(guest):
    guest.load("gpusim_csf")
    dumps = Dump.parse_lines(guest.run("gpusim load job=5ms period=10ms for=3 & gpu-top hist --json"
                                       " -i 200ms -d 2; wait").stdout)
    assert [dump.total("gpu_busy_seconds_total") for dump in dumps[4:9]] == approx([0.1] * 5,
                                                                                   rel=0.05)


def test_without_those_calls_idleness_gives_an_estimate(guest):
    guest.load("gpusim_csf_g18", "idle_us=100000")
    dumps = watch_three_ways(guest, "gpusim load name=game job=6ms period=16ms count=30"
                             " + name=shell slot=1 job=1ms period=7ms count=60")
    truth = Truth.read(guest)
    for dump in dumps:
        for name in "game", "shell":
            busy = dump.one("process_busy_seconds_total", comm=name)
            assert busy["estimate"]
            assert busy["value"] == approx(truth.busy_seconds(comm=name), rel=0.05)


@pytest.mark.parametrize("module", ["gpusim_csf", "gpusim_csf_g18"])
def test_the_hog_behind_a_late_frame_on_csf_is_named(guest, module):
    guest.load("vkms")
    guest.load(module)
    dump, _ = play(guest, "$kms name=game hog-name=thumbnailer job=6ms frames=60 + hog=35ms"
                   " + frames=100")
    assert verdicts(late_frames(dump)) == ["gpu other-process thumbnailer?"]
