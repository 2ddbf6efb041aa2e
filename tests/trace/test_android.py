# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Frames and counters on Android: FrameTimeline, markers, fences, and real phones' traces."""

import json

import pytest
from pytest import approx

from android.traces import bundle, clocks, packet, typed
from support import ftrace
from support.perfetto import (APP_DEADLINE, DISPLAY_HAL, DROPPED, LATE, MS, SF_CPU, START,
                              STUFFING, frame, marker, slot_event)

PHONES = ["pixel6a-startup.pftrace.gz", "pixel6a-startup-converted.txt.gz", "v56-simulator.pftrace",
          "pixel7pro-frametimeline.pftrace", "s21ultra-counters.pftrace",
          "exynos-atrace-markers.txt.gz", "systrace-2012.html.gz"]


def steady(count=10, **options):
    return b"".join(frame(n, START + 16 * MS * n, **options) for n in range(1, count + 1))


def then(**options):
    """Ten good frames, and this one."""
    return steady() + frame(11, START + 176 * MS, **options)


def queued(at_ns, tid, pid=4100):
    texts = [f"B|{pid}|queueBuffer", f"B|{pid}|queueBuffer", f"E|{pid}", f"E|{pid}"]
    return [marker(at_ns + step, tid, text) for step, text in enumerate(texts)]


def test_frametimeline_gives_frames_their_work_their_latency_and_flips(gpu_top):
    dump = gpu_top.hist("-", input=steady() + frame(99, START, pid=900, is_buffer=0))
    assert dump.one("app_frames_total")["labels"]["app"] == "org.example.kite"
    assert dump.total("app_frames_total") == 10 and dump.total("flips_total") == 11
    for name, seconds in ("work", 0.04), ("latency", 0.16), ("interval", 9 * 0.016):
        assert dump.total(f"app_frame_{name}_seconds") == approx(seconds)


@pytest.mark.parametrize("jank, name, cause", [
    (STUFFING, "buffer-stuffing", None), (APP_DEADLINE, "app-deadline", "unknown"),
    (APP_DEADLINE | STUFFING, "app-deadline+buffer-stuffing", "unknown"),
    (SF_CPU, "sf-cpu", "compositor"), (DISPLAY_HAL, "display-hal", "display")])
def test_stuffing_is_latency_and_other_jank_is_a_late_frame(gpu_top, jank, name, cause):
    dump = gpu_top.hist("-", input=then(jank=jank, present=LATE, work_ns=21 * MS, shown_ns=53 * MS))
    assert dump.total("app_janky_frames_total", jank=name) == 1
    assert dump.labels("app_late_frames_total", "cause") == ({cause} if cause else set())
    assert dump.one("app_frame_latency_seconds")["max"] == approx(0.032)
    lateness = [late["late_seconds"] for late in dump.get("app_late_frames", [])]
    assert lateness == [0.005] * bool(cause)


@pytest.mark.parametrize("fence_ms, hog, expected", [
    ((28, 29), False, {"cause": "cpu"}), ((2, 29), False, {"cause": "gpu", "reason": "own-work"}),
    ((2, 29), True, {"cause": "gpu", "reason": "other-process"})])
def test_fences_and_jobs_say_whose_fault_a_missed_deadline_is(gpu_top, fence_ms, hog, expected):
    begin, (made, done) = START + 176 * MS, [ms * MS for ms in fence_ms]
    runs = [(made, done - MS, 77), (done - MS, done, 4100)] if hog else [(made, done, 4100)]
    events = [typed(begin + made, 4100, 414, 7, "mali", 1, "mali.timeline")]
    for start, end, pid in runs:
        events += [slot_event(begin + start, 1, pid), slot_event(begin + end, 2)]
    events.append(typed(begin + done, 300, 416, 7, "mali", 1, "mali.timeline"))
    dump = gpu_top.hist("-", input=bundle(0, events) + then(
        jank=APP_DEADLINE, present=LATE, work_ns=30 * MS, shown_ns=50 * MS))
    assert dump.total("app_late_frames_total", **expected) == 1


def test_a_dropped_frame_and_a_late_display_frame_are_counted(gpu_top):
    dump = gpu_top.hist("-", input=then(present=DROPPED, display_jank=SF_CPU))
    assert dump.total("app_frames_dropped_total") == 1
    assert dump.count("app_frame_latency_seconds") == 10
    assert dump.total("late_frames_total", cause="compositor") == 1


def test_an_app_with_nothing_to_draw_has_not_paused(gpu_top):
    dump = gpu_top.hist("-", input=steady() + frame(11, START + 3000 * MS))
    assert dump.total("app_pauses_total") == dump.total("app_late_frames_total") == 0


def test_a_frame_counts_once_and_a_games_surface_counts_beside_it(gpu_top):
    """FrameTimeline is on the monotonic clock, as on Android 12."""
    boot = START + 60_000 * MS
    interface = [event for n in range(1, 11) for event in queued(boot + (16 * n + 3) * MS, 4120)]
    game = [event for n in range(1, 8) for event in queued(boot + (16 * n + 9) * MS, 4121)]
    dump = gpu_top.hist("-", input=clocks(boot, {3: START}) + bundle(0, interface) + bundle(1, game)
                        + steady(clock=3))
    assert dump.total("app_frames_total") == 17


@pytest.mark.parametrize("event", ["tracing_mark_write", "0", "print: tracing_mark_write"])
def test_markers_in_text_leave_out_surfaceflingers_copies(gpu_top, event):
    steps = [(4120, "B|4100|queueBuffer"), (520, "B|500|queueBuffer"), (520, "E"), (4120, "E"),
             (4150, "B|4100|waiting for GPU completion 9"), (4150, "B|4100|waitForever"),
             (4150, "E"), (4150, "E|4100"), (500, "B|500|postFramebuffer"), (500, "E"),
             (4120, "C|4100|queueBuffer|1"), (4120, "anything at all")]
    dump = gpu_top.hist("-", input="".join(
        ftrace.line(100 + 0.016 * n + 0.001 * step, f"{event}: {text}", "task", tid)
        for n in range(20) for step, (tid, text) in enumerate(steps)))
    assert dump.one("app_frames_total", pid=4100)["value"] == dump.total("app_frames_total") == 20
    assert dump.total("app_frame_gpu_seconds") == approx(20 * 0.003)
    assert dump.one("flips_total")["estimate"] and dump.total("flips_total") == 20
    assert dump.select("anomalies_total") == []


def test_other_markers_are_no_gpu_events(gpu_top):
    gpu_top("hist", "--from", "-", input=bundle(0, [marker(START, 1, "B|1|work")]), status=3)


def test_counters_keep_their_names_and_rates_are_weighted_by_time(gpu_top, tmp_path):
    long_name = "Texture Memory Read BW (Bytes/Second) \"µ\" of all the slices"
    specs = [{1: 1, 2: long_name, 7: 7, 8: 22}, {1: 2, 2: "Fragment jobs"}]
    trace = packet({52: {1: {1: specs}}}, 0) + b"".join(
        packet({52: {2: [{1: 1, 3: rate}, {1: 2, 2: 5}]}}, START + at * MS)
        for at, rate in ((0, 99.0), (1000, 2.0), (2000, 4.5), (4000, 1.0)))
    gpu_top("hist", "--from", "-", "--json", "-i", "2", "-o", tmp_path / "parts.jsonl", input=trace)
    for dump in gpu_top.hist("-", input=trace), gpu_top.hist(tmp_path / "parts.jsonl"):
        assert dump.total("hardware_counter_mean", counter=long_name) == approx(8.5 / 4)
        assert dump.total("hardware_counter_total", counter="Fragment jobs") == 20


def measured(dump, check):
    """What a dump says to a check, or None if it keeps no such figure."""
    if "metric" in check:
        chosen = dump.select(check["metric"], **check["labels"])
        return sum(found[check["field"]] for found in chosen)
    who = {"pid": check.get("pid")}
    janks = [(found["labels"]["jank"].split("+"), found["value"])
             for found in dump.select("app_janky_frames_total", **who)]
    return {
        "buffers queued": dump.total("app_frames_total", **who),
        "first to last, seconds": dump.total("app_frame_interval_seconds", **who),
        "compositions": dump.total("flips_total"),
        "actual display frames": dump.total("flips_total"),
        "presented late": sum(count for _, count in janks),
        "dropped": dump.total("app_frames_dropped_total", **who),
        "frames by jank bit": {kind: sum(count for kinds, count in janks if kind in kinds)
                               for kinds, _ in janks for kind in kinds},
        "GPU fences, init to signal: count": dump.count("app_frame_gpu_seconds", **who),
        "GPU fences, init to signal: seconds": dump.total("app_frame_gpu_seconds", **who),
        "sum of start-to-end, seconds": dump.total("app_frame_work_seconds", **who) or None,
        "counters sampled": len(dump.select("hardware_counter_mean")),
        "mean weighted by the time since the sample before": dump.total(
            "hardware_counter_mean", counter=check.get("counter")),
    }.get(check["what"].removesuffix(" (outermost queueBuffer slices)"))


@pytest.mark.parametrize("name", PHONES)
def test_real_phones_meet_their_values(gpu_top, shared, name):
    path = shared / "traces/android" / name
    dump = gpu_top.hist(path)
    checks = json.loads(path.with_name(name + ".expect.json").read_text())["checks"]
    pairs = [(check, value) for check in checks if (value := measured(dump, check)) is not None]
    assert len(pairs) >= 3
    assert [(check, value) for check, value in pairs
            if value != approx(check["value"], abs=check.get("tolerance", 1e-9))] == []


def test_the_pixel_7_pros_missed_deadlines_are_told_from_its_stuffing(gpu_top, shared):
    dump = gpu_top.hist(shared / "traces/android/pixel7pro-frametimeline.pftrace")
    assert {one["labels"]["pid"]: one["value"] for one in dump.select("app_frames_total")} == {
        "9305": 739, "4586": 67, "13407": 34}
    assert dump.total("app_late_frames_total", pid=9305, reason="app-deadline") == 16
    assert dump.total("app_late_frames_total") == 17 and dump.total("late_frames_total") == 0
    assert dump.total("app_janky_frames_total", pid=9305, jank="buffer-stuffing") == 45


def test_the_cases_of_markers_and_fences(gpu_top, shared):
    folder = shared / "traces/cases"
    rows = [row for row in json.loads((folder / "expect.json").read_text()) if "what" in row]
    assert len(rows) == 6
    for row in rows:
        dump = gpu_top.hist(folder / row["file"])
        if "count" in row:
            found = dump.one("app_frame_gpu_seconds", pid=row["pid"])
            assert (found["count"], found["sum"]) == (row["count"], approx(row["sum"]))
        else:
            name = "app_frames_total" if row["what"] == "frames" else "app_frame_interval_seconds"
            assert dump.total(name, pid=row["pid"]) == approx(row["value"])
    assert gpu_top.hist(folder / "atrace-frames.txt").total("app_late_frames_total") == 1
