# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Flips, stages and late frames, live: vkms and virtio-gpu, with the simulated GPU's fences."""

import json
import re

import pytest
from pytest import approx

from support import Dump
from support.btf import Btf
from support.displays import late_frames, play, verdicts
from support.truth import Truth

MS = 1e-3
ON_TIME = "+ frames=10"
BOTH = ["6.1", "6.12"]
# There drm is a module without BTF, or the kernel has none at all.
WITH_STAGES = {"icount": True, "btf": True, "exclude": ["5.10", "6.1-armhf"]}


@pytest.fixture
def display(guest):
    guest.load("vkms")
    guest.load("gpusim")
    return guest


@pytest.mark.guest(kernels=BOTH, **WITH_STAGES)
def test_each_cause_is_named(display):
    dump, log = play(display, f"$kms name=game log job=4ms frames=10 + job=25ms {ON_TIME}"
                     f" + job=25ms blocking {ON_TIME} + hog=20ms {ON_TIME} + fault=20ms {ON_TIME}"
                     f" + sleep=50ms {ON_TIME} + job=25ms legacy {ON_TIME}")
    frames = late_frames(dump)
    assert verdicts(frames) == ["gpu own-work", "gpu own-work", "gpu other-process hog",
                                "gpu page-fault", "app", "gpu own-work?"]
    held = [(line["fence_ns"] - line["commit_ns"]) / 1e9 for line in log]
    for frame, seconds in zip(frames, [seconds for seconds in held if seconds > 20 * MS]):
        assert frame["stages"]["wait-fence"] == approx(seconds, abs=0.2 * MS)
    assert [frame["stages"]["wait-fence"] for frame in frames[:2]] == approx([25 * MS] * 2, abs=MS)
    assert dump.one("flip_stage_seconds", stage="wait-fence")["max"] == approx(25 * MS, abs=MS)
    assert [frame["held_seconds"] for frame in frames[:4]] == approx(
        [25 * MS, 25 * MS, 20 * MS, 20 * MS], abs=0.3 * MS)
    assert frames[4]["stages"]["before-commit"] == approx(50 * MS, abs=MS)
    assert frames[0]["framebuffer"] == log[10]["framebuffer"]
    assert {(frame["comm"], frame["card"]) for frame in frames} == {("game", "card0")}
    assert dump.total("frame_latency_seconds", comm="game") == approx(
        sum(line["flip_ns"] - line["commit_ns"] for line in log) / 1e9, rel=0.01)
    assert not dump.select("anomalies_total", source="drm.frames")


@pytest.mark.guest(**WITH_STAGES)
def test_a_power_up_is_named(display):
    # The cores stay up between frames, and go down while the client sleeps.
    parameters = "/sys/module/gpusim/parameters"
    display.run(f"echo 14000 >{parameters}/idle_us; echo 20000 >{parameters}/power_up_us")
    dump, _ = play(display, f"$kms job=4ms frames=10 + sleep=3ms {ON_TIME}")
    (frame,) = late_frames(dump)
    assert verdicts([frame]) == ["gpu power-up"]
    power_up = Truth.read(display).select("power", how="on")[-1]
    assert frame["held_seconds"] == approx(power_up.seconds, abs=0.3 * MS)
    assert frame["gpu"]["power_ups"] == 1


@pytest.mark.guest(icount=True, btf="both")
def test_only_a_stall_and_a_fall_are_late(display):
    dump, log = play(display, "$kms log job=4ms frames=40 + sleep=3 frames=10"
                     " + hz=120 frames=12 + frames=12 + hz=0 + every=2 frames=12"
                     f" + frames=12 + sleep=50ms {ON_TIME} + every=2 frames=12")
    frames = late_frames(dump)
    assert [frame["late_seconds"] for frame in frames] == approx([3 / 60] + [1 / 60] * 3, abs=MS)
    # The stall is the 23rd frame from the end, and the fall begins with the 12th.
    assert [frame["at_seconds"] - frames[0]["at_seconds"] for frame in frames[1:]] == approx(
        [(line["flip_ns"] - log[-23]["flip_ns"]) / 1e9 for line in log[-12:-9]], abs=MS)
    assert dump.one("flip_interval_seconds")["p50"] == approx(1 / 60, rel=0.022)
    assert dump.total("refresh_period_seconds") == approx(1 / 60, rel=0.001)
    followed = dump.source("drm.frames")["state"] == "active"
    assert followed == (display.btf and display.kernel.name not in WITH_STAGES["exclude"])
    assert verdicts(frames) == ["app" if followed else "unknown"] * 4


@pytest.mark.guest(icount=True, btf=False)
@pytest.mark.parametrize("feed", ["bpf", "tracefs"])
def test_without_stages_a_late_frame_shows_the_gpu(display, feed):
    dump, log = play(display, f"$kms log job=4ms frames=10 + every=2 frames=0 + hog=20ms {ON_TIME}"
                     f" + sleep=50ms {ON_TIME}", f"--feed {feed}")
    source = dump.source("drm.frames")
    assert source["state"] == "missing" and "flips alone" in source["why"] and source["remedy"]
    assert not dump.select("flip_stage_seconds")
    hogged, slept = frames = late_frames(dump)
    assert verdicts(frames) == ["gpu other-process hog?", "unknown"]
    assert hogged["gpu"]["busy_share"] == approx(24 * MS * 30, abs=0.01)
    assert hogged["gpu"]["processes"][0]["comm"] == "hog"
    assert slept["gpu"]["busy_share"] == approx(4 * MS * 15, abs=0.01)
    assert slept["gpu"]["power_ups"] == 1


@pytest.mark.guest(icount=True, btf="both", only=True)
def test_either_commits_or_fence_waits_are_probed(display):
    targets = {program["target"]
               for program in json.loads(display.run("gpu-top doctor --json").stdout)["programs"]}
    assert ("drm_atomic_helper_swap_state" in targets) != ("dma_fence_wait_start" in targets)


@pytest.mark.guest(icount=True)
def test_cost_per_frame(display):
    dump, _ = play(display, "$kms name=compositor app=4ms job=2ms frames=120")
    (display.scratch / "dump.json").write_text(json.dumps(dump))
    text = display.run("gpu-top hist --from $SCRATCH/dump.json").stdout
    for name, milliseconds in ("game", 4), ("compositor", 2):
        row = re.search(rf"Cost per frame.*?{name} \(\d+\) +([\d.]+) ms +([\d.]+)", text, re.S)
        assert list(map(float, row.groups())) == approx([milliseconds, 1], rel=0.05)
    assert "1.5 times the work of game" in text


@pytest.mark.guest(**WITH_STAGES)
def test_every_kind_of_commit_counts_once_for_each_plane(display):
    dump, log = play(display, "$kms log planes=2 job=4ms frames=10 + blocking frames=10"
                     " + refused frames=10 + legacy frames=10 + hz=0 + sleep=1 hz=0")
    assert dump.count("frame_latency_seconds", comm="kmsflip") == len(log) == 40
    # The legacy ioctl flips one plane, and its client has already waited.
    for name in "wait-fence", "wait-apply", "wait-flip":
        assert dump.count("flip_stage_seconds", stage=name) == 2 * 30 + 10
    assert dump.total("flip_stage_seconds", stage="wait-fence") == approx(2 * 30 * 4 * MS, rel=0.05)
    # A stay ends when the CRTC goes off: the longest is the cursor's during the legacy flips.
    assert dump.one("flip_stage_seconds", stage="on-screen")["max"] == approx(10 / 60, abs=20 * MS)
    assert not dump.select("late_frames_total")


@pytest.mark.guest(**WITH_STAGES)
def test_cards_and_crtcs_stay_apart(display):
    display.load("virtio-gpu")
    dump, _ = play(display, "$kms name=wall driver=virtio_gpu crtcs=2 job=10ms slot=1 frames=30 &"
                   " $kms name=panel job=4ms frames=20; wait")
    assert dump.count("frame_latency_seconds", card="card0", crtc=0, comm="panel") == 20
    assert dump.one("flip_interval_seconds", card="card0")["p50"] == approx(1 / 60, rel=0.022)
    assert dump.one("flip_stage_seconds", card="card0", stage="wait-fence")["p50"] == approx(
        4 * MS, rel=0.05)
    for crtc in 0, 1:
        assert dump.count("frame_latency_seconds", card="card1", crtc=crtc, comm="wall") == 30
        assert dump.one("flip_stage_seconds", card="card1", crtc=crtc,
                        stage="wait-fence")["p50"] == approx(10 * MS, rel=0.05)
    assert dump.labels("flips_total", "card") == {"card0", "card1"}
    if display.kernel.name in BOTH:
        assert dump.labels("refresh_period_seconds", "card") == {"card0"}
        assert not dump.select("flip_stage_seconds", card="card1", stage="wait-flip")


@pytest.mark.guest(**WITH_STAGES)
@pytest.mark.parametrize("hide, undo", [
    pytest.param("mount -t tmpfs none /sys/bus/event_source/devices",
                 "umount /sys/bus/event_source/devices", id="absent"),
    pytest.param("mountpoint -q /sys/kernel/debug || mount -t debugfs none /sys/kernel/debug;"
                 " echo 0 >/sys/kernel/debug/kprobes/enabled",
                 "echo 1 >/sys/kernel/debug/kprobes/enabled", id="off", marks=pytest.mark.slow)])
def test_without_kprobes_a_stall_is_still_late(display, hide, undo):
    display.run(hide)
    try:
        dump, _ = play(display, f"$kms job=4ms frames=10 + sleep=50ms {ON_TIME}")
    finally:
        display.run(undo)
    source = dump.source("drm.frames")
    assert source["state"] != "active" and "kprobes" in source["why"] and source["remedy"]
    assert verdicts(late_frames(dump)) == ["unknown"]


@pytest.mark.guest(icount=True, btf=True, only=True)
def test_a_btf_file_with_the_state_named_as_from_linux_7_2(display):
    btf = Btf(display, "drm")
    btf.rename("drm_atomic_state", "drm_atomic_commit")
    btf.save(display.scratch / "btf")
    display.hide_btf()
    dump, _ = play(display, "$kms job=4ms frames=10 + job=25ms", "--btf $SCRATCH/btf")
    (frame,) = late_frames(dump)
    assert frame["stages"]["wait-fence"] == approx(25 * MS, abs=MS)


@pytest.mark.guest(icount=True, btf="both")
def test_a_display_that_is_already_flipping_is_one_display(display):
    # At this rate, vblanks fall between the attaching of one probe and the next.
    dump = Dump.parse(display.run(
        f"{display.program('tools/kms/kmsflip')} hz=500 rounds=0 & sleep 0.2;"
        " gpu-top hist --json -d 200ms; kill $!").stdout)
    assert dump.one("flips_total")["value"] == approx(500 * dump["duration_seconds"], abs=2)
    assert dump.one("refresh_period_seconds")["value"] == approx(1 / 500, rel=0.001)
    assert not dump.select("anomalies_total", source="drm.frames")
