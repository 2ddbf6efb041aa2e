# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The clock, power states and memory, on the kernel's own devfreq and runtime PM."""

import pytest
from pytest import approx

from support.mainline import FEEDS, FROM_6_1, MS, TYPED, slow, watch


def seconds_by_clock(truth, start_ns, end_ns):
    changes = truth.select("clock")
    seconds = {}
    for change, until_ns in zip(changes, [later.end_ns for later in changes[1:]] + [end_ns]):
        stay_ns = min(until_ns, end_ns) - max(change.end_ns, start_ns)
        if stay_ns > 0:
            hertz = str(change.value * 1000000)
            seconds[hertz] = seconds.get(hertz, 0) + stay_ns / 1e9
    return seconds


@pytest.mark.guest(kernels=["6.12"], **FROM_6_1)
@pytest.mark.parametrize("module, feed", [
    ("gpusim_sched", "bpf"), slow("gpusim_sched", "tracefs"), slow("gpusim_sched", "file"),
    slow("gpusim_msm", "bpf")])
def test_time_at_each_clock_is_the_gpus_alone(guest, module, feed):
    """A memory controller's clock changes all the while. The idle GPU rests at 200 MHz."""
    guest.load(module, "governed=1")
    dump, truth = watch(guest, "sleep 0.3; load job=2ms depth=2 for=0.5; sleep 0.3;"
                        " load job=3ms period=10ms for=0.6; sleep 0.3", feed)
    runs = truth.runs()
    expected = seconds_by_clock(truth, runs[0].submit_ns, runs[-1].end_ns + 300_000_000)
    assert set(expected) == {"200000000", "400000000", "800000000"}
    expected["200000000"] += dump["duration_seconds"] - sum(expected.values())
    assert {series["labels"]["hertz"]: series["value"]
            for series in dump.select("frequency_seconds_total")} == approx(expected, abs=MS)
    assert dump.one("frequency_hertz")["value"] == 200e6


@pytest.mark.guest(**FROM_6_1)
@pytest.mark.parametrize("feed", FEEDS)
def test_the_governors_load_stands_in_for_panthors_busy_time(guest, feed):
    guest.load("gpusim_sched", "driver=panthor")
    dump, truth = watch(guest, "load job=3ms period=10ms for=1; sleep 0.1", feed)
    busy = dump.one("gpu_busy_seconds_total")
    assert busy["estimate"] and busy["value"] == approx(truth.busy_seconds(), rel=0.1)


@pytest.mark.slow
@pytest.mark.guest(btf=False, icount=True)
@pytest.mark.parametrize("feed", FEEDS)
def test_a_clock_that_sends_no_event_comes_from_sysfs(guest, feed):
    guest.load("gpusim_sched", "governor_ms=0")
    dump, _ = watch(guest, "load job=5ms count=20", feed)
    assert dump.one("frequency_seconds_total", hertz=800000000)["value"] == approx(
        dump["duration_seconds"], abs=MS)
    assert dump.source("gpu.clock")["state"] == "active"


@pytest.mark.slow
@pytest.mark.guest(kernels=["6.12"], **TYPED)
def test_a_slow_governor_shows_in_the_frames_that_it_makes_late(guest):
    """A job of 6 ms takes 24 ms until the governor has looked again."""
    guest.load("vkms")
    guest.load("gpusim_sched", "governed=1 governor_ms=400")
    guest.run(f"cp {guest.program('tools/kms/kmsflip')} /tmp")
    dump, truth = watch(guest, "sleep 1; /tmp/kmsflip job=100us frames=20 + job=6ms + frames=10")
    (frame,) = dump["late_frames"]
    assert (frame["reason"], frame["frequency_hertz"]) == ("own-work", 200e6)
    assert frame["held_seconds"] == approx(24 * MS, abs=0.3 * MS)


@pytest.mark.slow
@pytest.mark.guest(icount=True, btf=False)
def test_kbase_tells_its_clock_and_when_it_stops(guest):
    guest.load("gpusim", "clock_mhz=400")
    dump, truth = watch(guest, "load job=5ms period=40ms count=10")
    ons, offs = (truth.select("power", how=how) for how in ("on", "off"))
    powered = sum(off.start_ns - on.end_ns for on, off in zip(ons, offs)) / 1e9
    assert dump.labels("frequency_seconds_total", "hertz", gpu="mali0") == {"0", "400000000"}
    assert dump.total("frequency_seconds_total", hertz=400000000) == approx(powered, abs=2 * MS)


def seconds_on(truth):
    changes = truth.select("power")
    assert [change.how for change in changes] == ["on", "off"] * (len(changes) // 2)
    return sum(off.end_ns - on.end_ns for on, off in zip(changes[::2], changes[1::2])) / 1e9


@pytest.mark.slow
@pytest.mark.guest(btf=False, icount=True)
def test_panthor_is_not_woken_for_its_power_event(guest):
    guest.load("gpusim_sched", "driver=panthor idle_ms=3000")
    dump, truth = watch(guest, "sleep 0.1")
    assert dump.source("panthor.power")["code"] == "gpu-asleep"
    assert not truth.select("power")
    dump, truth = watch(guest, "load job=1ms; sleep 4; load job=1ms; sleep 4")
    on, off = truth.select("power")[2:]
    for domain in "shader", "tiler", "l2":
        assert dump.total("power_ups_total", domain=domain) == 1
        assert dump.total("power_state_seconds_total", domain=domain, state="on") == approx(
            (off.end_ns - on.end_ns) / 1e9, abs=MS)


@pytest.mark.slow
@pytest.mark.guest(btf=False, icount=True)
@pytest.mark.parametrize("feed", FEEDS)
def test_msm_tells_its_memory_and_its_sleep(guest, feed):
    guest.load("gpusim_msm", "context_kib=3072")
    dump, truth = watch(guest, "load name=gone; sleep 0.2; load name=game linger=600 clients=2"
                        " >/dev/null 2>&1 & sleep 0.2", feed)
    assert [series["value"] for series in dump.select("process_memory_bytes", comm="game")] == [
        3 << 20] * 2
    assert not dump.total("process_memory_bytes", comm="gone")
    assert dump.total("gpu_memory_bytes") == 6 << 20
    assert dump.total("power_state_seconds_total", domain="core", state="on") == approx(
        seconds_on(truth), abs=MS)
