# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""drm.frames on traces: stages, the causes of late frames, and cost per frame."""

import json
import re

import pytest
from pytest import approx

from support.screens import Screen

MS = 1e-3
PERIOD = 1 / 60
OLD_STATES = ("wait_kds", "wait_apply", "wait_flip", "flipped")
NEW_STATES = ("wait_kds", "rendered", "prepared", "flipped")


def stage(dump, name):
    """Its count, and its sum and maximum in microseconds."""
    series = dump.one("flip_stage_seconds", stage=name)
    return series["count"], round(series["sum"] * 1e6), round(series["max"] * 1e6)


def exynos_frame(screen, commit=1 * MS, fence=4 * MS, apply=0.1 * MS, states=OLD_STATES, job=None):
    """A frame whose stages take these times, shown at the first vblank after them."""
    times = [screen.now + commit, screen.now + commit + fence, screen.now + commit + fence + apply]
    screen.framebuffer = 51 - getattr(screen, "framebuffer", 25)
    if job:
        screen.job(times[1] - job, job, 50, "X")
    while screen.now < times[-1]:
        screen.vblank()
    for at, state in zip(times + [screen.now], states):
        if state:
            screen.event(at, f"exynos_page_flip_state: pipe=0, fb={screen.framebuffer},"
                         f" state={state}", "X-50")
    return screen


def steady_exynos(**settings):
    screen = Screen()
    for _ in range(12):
        exynos_frame(screen, **settings)
    return screen


def only_late_frame(gpu_top, screen):
    dump = gpu_top.hist("-", input=screen.text())
    (frame,) = dump["late_frames"]
    series = dump.one("late_frames_total")
    assert series["value"] == 1
    assert series["labels"] == {key: frame[key] for key in ("crtc", "cause", "reason", "blocker")
                                if key in frame}
    assert series.get("estimate") == frame.get("estimate")
    return frame


def test_overlapping_flips_keep_their_own_stage_times(gpu_top, shared):
    lines = (shared / "traces/excerpts/exynos.txt").read_text().splitlines(keepends=True)
    dump = gpu_top.hist("-", input="".join(lines[-12:]))
    # In microseconds, from the lines: fb 26 takes 2, 1, 2, 3 and then 5; fb 25 takes 3, 3, 1 and 1.
    assert stage(dump, "wait-fence") == (4, 2 + 5 + 3 + 1, 5)
    assert stage(dump, "wait-apply") == (2, 1 + 3, 3)
    assert stage(dump, "wait-flip") == (2, 2 + 1, 2)
    assert stage(dump, "on-screen") == (1, 3, 3)
    assert dump.total("frame_latency_seconds") == approx((5 + 7) * 1e-6)


def test_time_that_restarts_pairs_nothing_across_it(gpu_top, shared):
    dump = gpu_top.hist(shared / "traces/excerpts/exynos.txt")
    assert dump.total("flips_total") == 4
    assert stage(dump, "wait-fence") == (6, 1 + 1 + 11, 5)
    assert stage(dump, "on-screen") == (2, 4 + 3, 4)


def test_an_i915_flip_has_a_latency_and_no_stages(gpu_top, shared):
    lines = (shared / "traces/excerpts/i915.txt").read_text().splitlines(keepends=True)
    dump = gpu_top.hist("-", input="".join(lines))
    assert dump.total("flips_total", crtc=0) == 1
    assert dump.total("frame_latency_seconds", pid=964) == approx(2784.788644 - 2784.774864)
    assert not dump.select("flip_stage_seconds")


@pytest.mark.parametrize("states", [OLD_STATES, NEW_STATES])
def test_both_vocabularies_give_the_same_stages(gpu_top, states):
    dump = gpu_top.hist("-", input=steady_exynos(states=states).text())
    assert stage(dump, "wait-fence") == approx((12, 12 * 4000, 4000), abs=12)
    assert stage(dump, "wait-apply") == approx((12, 12 * 100, 100), abs=12)
    assert stage(dump, "wait-flip") == approx((12, 12 * 11567, 11567), abs=12)
    assert stage(dump, "on-screen") == approx((11, 11 * 16667, 16667), abs=12)
    assert dump.count("frame_latency_seconds", comm="X") == 12


def test_a_buffer_that_skips_the_fence_has_no_such_stage(gpu_top):
    dump = gpu_top.hist("-", input=steady_exynos(states=(None, *NEW_STATES[1:])).text())
    assert dump.labels("flip_stage_seconds", "stage") == {"wait-apply", "wait-flip", "on-screen"}
    assert dump.count("frame_latency_seconds") == 11


def test_a_flip_that_three_events_tell_counts_once(gpu_top):
    screen = Screen().flips([1])
    screen.event(screen.now, "exynos_flip_complete: pipe=0")
    for _ in range(10):
        screen.event(screen.now + 0.9 * MS, "exynos_flip_request: pipe=0", "X-50")
        exynos_frame(screen).deliver().event(screen.now, "exynos_flip_complete: pipe=0")
    dump = gpu_top.hist("-", input=screen.text())
    assert dump.total("flips_total") == 11
    assert dump.count("frame_latency_seconds") == 10


def test_i915_flips_pair_by_plane_and_object(gpu_top):
    screen = Screen()
    for at, event, plane, address in [(0, "request", 0, "a000"), (1, "request", 1, "a000"),
                                      (2, "request", 0, "b000"), (10, "complete", 0, "a000"),
                                      (14, "complete", 1, "a000"), (27, "complete", 0, "b000")]:
        screen.event(100 + at * MS, f"i915_flip_{event}: plane={plane}, obj=ffff88013f0b{address}")
    dump = gpu_top.hist("-", input=screen.text())
    assert dump.total("frame_latency_seconds", crtc=0) == approx((10 + 25) * MS)
    assert dump.total("frame_latency_seconds", crtc=1) == approx(13 * MS)
    assert stage(dump, "on-screen") == (1, 17000, 17000)


def test_exynos_pairs_that_overlap_are_counted_and_not_timed(gpu_top):
    screen = Screen()
    for at, event in [(0, "flip_request"), (5, "flip_request"), (16, "flip_complete"),
                      (32, "flip_complete"), (40, "flip_request"), (49, "fake_flip_complete")]:
        screen.event(100 + at * MS, f"exynos_{event}: pipe=0")
    dump = gpu_top.hist("-", input=screen.text())
    assert dump.total("flips_total") == 3
    assert dump.count("frame_latency_seconds") == 1
    assert dump.total("frame_latency_seconds") == approx(9 * MS)


@pytest.mark.parametrize("times, cause", [
    ({"commit": 50 * MS}, "app"),
    ({"commit": 14 * MS}, "app"),  # the GPU crosses the deadline, in its usual time
    ({"fence": 25 * MS}, "gpu"),
    ({"commit": 5 * MS, "fence": 13 * MS}, "gpu"),
    ({"apply": 20 * MS}, "display"),
])
def test_the_stage_that_overran_most_is_the_cause(gpu_top, times, cause):
    frame = only_late_frame(gpu_top, exynos_frame(steady_exynos(), **times))
    assert (frame["cause"], frame["comm"], frame["framebuffer"]) == (cause, "X", 26)
    assert frame.get("reason") == ("unknown" if cause == "gpu" else None)
    assert sum(frame["stages"].values()) == approx(frame["interval_seconds"])
    assert frame["stages"]["wait-fence"] == approx(times.get("fence", 4 * MS), abs=2e-6)


@pytest.mark.parametrize("own, other, slot, reason", [
    (25, 0, 0, "own-work"),
    (4, 20, 0, "other-process"),
    (12, 6, 0, "other-process"),  # without the other it would have been on time
    (15, 2, 0, "own-work"),
    (25, 7, 0, "own-work"),
    (25, 24, 1, "own-work"),  # the other was on another engine
])
def test_what_held_the_gpu_is_named(gpu_top, own, other, slot, reason):
    screen = steady_exynos(job=3.9 * MS)
    if other:
        screen.job(screen.now + 1 * MS, other * MS - 1e-5, 60, "hog", slot)
    fence = own + (0 if slot else other)
    frame = only_late_frame(gpu_top, exynos_frame(screen, fence=fence * MS, job=own * MS))
    assert (frame["cause"], frame["reason"]) == ("gpu", reason)
    assert frame.get("blocker") == ("hog" if reason == "other-process" else None)
    assert frame["held_seconds"] == approx((own if reason == "own-work" else other) * MS, rel=0.01)
    assert frame["gpu"]["busy_share"] == approx(fence * MS / (2 * PERIOD), abs=0.002)


@pytest.mark.parametrize("from_ms, to_ms, other, reason", [
    (-50, 500, 0, "throttled"), (10, 20, 0, "throttled"), (-50, -20, 0, "own-work"),
    (40, 500, 0, "own-work"), (-50, 500, 21, "other-process")])
def test_a_frame_that_was_late_under_a_cap_is_throttled(gpu_top, from_ms, to_ms, other, reason):
    screen = steady_exynos(job=3.9 * MS)
    for at, state in (from_ms, 2), (to_ms, 0):
        screen.event(screen.now + at * MS, f"cdev_update: type=devfreq-11800000.gpu target={state}")
    if other:
        screen.job(screen.now + 1 * MS, other * MS - 1e-5, 60, "hog")
    frame = only_late_frame(gpu_top, exynos_frame(screen, fence=25 * MS, job=(25 - other) * MS))
    assert (frame["cause"], frame["reason"]) == ("gpu", reason)


def test_a_client_that_waits_for_the_gpu_before_it_commits(gpu_top):
    screen = steady_exynos(commit=5 * MS, fence=1e-5)
    screen.job(screen.now + 1 * MS, 25 * MS, 50, "X")
    frame = only_late_frame(gpu_top, exynos_frame(screen, commit=26.1 * MS, fence=1e-5))
    assert (frame["cause"], frame["reason"], frame["estimate"]) == ("gpu", "own-work", True)


def test_overwritten_history_blames_nobody(gpu_top):
    screen = steady_exynos(job=3.9 * MS)
    for number in range(400):
        screen.job(screen.now + 1 * MS + number * 50e-6, 40e-6, 60, "hog")
    frame = only_late_frame(gpu_top, exynos_frame(screen, fence=25 * MS, job=4 * MS))
    assert (frame["cause"], frame["reason"]) == ("gpu", "unknown")
    assert frame["gpu"]["incomplete"] and "busy_share" not in frame["gpu"]


def test_blockers_are_bounded(gpu_top):
    screen = Screen()
    for number in range(40):
        for _ in range(8):
            exynos_frame(screen, job=3.9 * MS)
        screen.job(screen.now + 1 * MS, 19.9 * MS, 100 + number, f"hog{number}")
        exynos_frame(screen, fence=24 * MS, job=4 * MS)
    dump = gpu_top.hist("-", input=screen.text())
    assert len(dump.select("late_frames_total")) == 33
    assert dump.total("late_frames_total", blocker="other") == 8


def stall_with_a_busy_gpu(comm="game"):
    screen = Screen().flips([1] * 12)
    return screen.job(screen.now + 1 * MS, 25 * MS, 70, comm)


def test_from_flips_alone_the_gpu_is_described_and_not_blamed(gpu_top):
    frame = only_late_frame(gpu_top, stall_with_a_busy_gpu().flips([2]))
    assert frame["cause"] == "unknown"
    assert frame["gpu"]["busy_share"] == approx(0.75, abs=0.002)
    assert frame["gpu"]["processes"] == [
        {"pid": "70", "comm": "game", "seconds": approx(25 * MS, abs=2e-6)}]


@pytest.mark.parametrize("start, end, cause", [(1, 26.1, "gpu"), (1, 9, "unknown"),
                                               (22, 26.1, "unknown")])
def test_a_fence_wait_across_the_deadline_is_an_estimate(gpu_top, start, end, cause):
    screen = stall_with_a_busy_gpu()
    for at, edge in (start, "start"), (end, "end"):
        screen.event(screen.now + at * MS, f"dma_fence_wait_{edge}: driver=mali timeline=0-1"
                     " context=5 seqno=9", "kworker/u8:1-30")
    frame = only_late_frame(gpu_top, screen.flips([2]))
    assert (frame["cause"], frame.get("estimate", False)) == (cause, cause == "gpu")


@pytest.mark.parametrize("frames_after", [25, 9000])
def test_busy_time_that_is_reported_later_reaches_the_frame(gpu_top, frames_after):
    screen = Screen().flips([1] * 12 + [3] + [1] * frames_after)
    for number in range(int((screen.now - 100) / 0.5)):
        start = round((100 + number / 2) * 1e9)
        screen.event(100.5 + number / 2, f"gpu_work_period: gpu_id=0 uid=1000 start_time_ns={start}"
                     f" end_time_ns={start + 500_000_000}"
                     f" total_active_duration_ns={50_000_000 if number else 400_000_000}")
    gpu = only_late_frame(gpu_top, screen)["gpu"]
    assert gpu == {"busy_share": 0.8, "busy_over_seconds": approx(0.5, abs=0.001),
                   "uids": [{"uid": "1000", "busy_share": 0.8}]}


def test_a_frame_waits_for_kgsls_slower_report(gpu_top):
    screen = Screen().flips([1] * 8 + [3] + [1] * 90)
    screen.event(100.9, "gpu_work_period: gpu_id=1 uid=1000 start_time_ns=100000000000"
                 " end_time_ns=100900000000 total_active_duration_ns=450000000")
    assert only_late_frame(gpu_top, screen)["gpu"]["busy_share"] == 0.5


def composited(screen, frames=60):
    for _ in range(frames):
        screen.job(screen.now + 1 * MS, 1 * MS, 70, "game", slot=1)
        screen.job(screen.now + 3 * MS, 3 * MS, 70, "game")
        screen.job(screen.now + 7 * MS, 4 * MS, 80, "compositor").flips([1])
    return screen


def test_a_compositor_that_doubles_the_work_is_plain(gpu_top):
    slower = Screen(30, crtc=1).flips([1] * 30)
    text = gpu_top("hist", "--from", "-", input=composited(Screen()).text(slower)).stdout
    assert "Cost per frame, against the flips of crtc 0" in text
    assert re.search(r"game \(70\) +4.00 ms +2.00", text)
    assert re.search(r"compositor \(80\) +4.00 ms +1.00", text)
    assert re.search(r"all processes +8.00 ms +3.00 .* 2.0 times the work of", text)


def test_with_no_display_cost_is_per_second(gpu_top):
    screen = Screen()
    for number in range(11):
        screen.job(100 + number * 0.099, 10 * MS, 70, "game")
    text = gpu_top("hist", "--from", "-", input=screen.text()).stdout
    assert re.search(r"Cost per second.*\n.*\n +game \(70\) +110 ms +11.00", text)


def test_a_damaged_or_hostile_record_stays_text(gpu_top):
    dump = gpu_top.hist("-", input=stall_with_a_busy_gpu().flips([2]).text())
    dump["late_frames"][0].update(cause="gpu", reason="other-process", blocker="\x1b[2J%s%n",
                                  pid=[], stages=7, held_seconds=-1e300, frequency_hertz=1e300,
                                  gpu={"processes": [None, {"comm": "\x07" * 9000, "pid": "1"}]})
    text = gpu_top("hist", "--from", "-", input=json.dumps(dump)).stdout
    assert r"held by \x1b[2J%s%n" in text
    assert "\x1b" not in text and "\x07" not in text


def test_every_field_of_a_record_survives_a_read_and_a_write(gpu_top):
    gpu = {"busy_share": 0.0, "busy_over_seconds": 0.5, "basis": "in-flight", "incomplete": True,
           "processes": [{"pid": str(n), "comm": "\ufffd" * 15, "seconds": n} for n in (3, 2, 1)],
           "uids": [{"uid": "10001", "busy_share": 0.123}, {"uid": "0", "busy_share": 0.0}],
           "power_ups": 2, "power_up_seconds": 0.001, "page_faults": 3, "page_fault_seconds": 1e-9}
    frame = {"at_seconds": 86400.123456789, "late_seconds": 0.02, "interval_seconds": 0.03,
             "cadence_seconds": 0.01, "refresh_period_seconds": 0.005, "crtc": "1", "card": "card0",
             "cause": "of-a-later-release", "reason": "other-process", "blocker": "hog",
             "held_seconds": 0.015, "estimate": True, "pid": "7", "comm": "game", "framebuffer": 42,
             "stages": {"before-commit": 0.001, "wait-fence": 0.0, "wait-apply": 0.002,
                        "wait-flip": 0.027}, "frequency_hertz": 800000000, "gpu": gpu}
    frames = [frame, {"at_seconds": 0.0, "late_seconds": 0.01}]
    dump = {"format": "gpu-top/1", "duration_seconds": 1, "series": [], "late_frames": frames}
    assert gpu_top.hist("-", input=json.dumps(dump))["late_frames"] == frames
