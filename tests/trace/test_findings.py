# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Findings, on dumps written from known values."""

import json
import subprocess

import pytest
from pytest import approx

from support import ROOT
from support.findings import PERIOD, app, display, late_flips, late_frames, process, work
from support.runs import MS, amount, histogram, owner, run, save
from support.screens import Screen

SMOOTH, HALVED = [PERIOD] * 600, [2 * PERIOD] * 300
GPU = {"gpu": "mali0"}
HOG = {"reason": "other-process", "blocker": "hog"}


@pytest.fixture
def found(gpu_top, tmp_path):
    """The findings of a dump with these series."""
    def call(*series, flags=(), **fields):
        return gpu_top.hist(save(tmp_path / "run.json", run(*series, **fields)), *flags)["findings"]
    return call


@pytest.fixture
def text(gpu_top, tmp_path):
    return lambda *series: gpu_top(
        "hist", "--from", save(tmp_path / "run.json", run(*series))).stdout


def brief(findings):
    return [(finding["code"], finding["severity"]) for finding in findings]


def wrong(findings):
    return [pair for pair in brief(findings) if pair[1] != "info"]


def evidence(finding):
    return {figure["name"]: figure["value"] for figure in finding["evidence"]}


def clocks(**seconds):
    return [amount("frequency_seconds_total", time, {**GPU, "hertz": f"{name[1:]}000000"})
            for name, time in seconds.items()]


def test_a_stutter_is_explained_in_the_first_ten_lines(gpu_top, shared):
    path = shared / "traces/cases/stutter-before.json"
    lead = " ".join(gpu_top("hist", "--from", path).stdout.splitlines()[:10])
    assert "thumbnailer" in lead and "page faults" in lead
    blocked, heap, _ = gpu_top.hist(path)["findings"]
    assert (blocked["code"], blocked["severity"], blocked["estimate"]) == (
        "blocked-by-other-process", "high", False)
    assert {"comm": "game", "blocker": "thumbnailer"}.items() <= blocked["labels"].items()
    assert blocked["evidence"][0] == {"name": "late_frames_total", "value": 4}
    assert (blocked["at_stake_seconds"], heap["at_stake_seconds"]) == approx(
        (4 * 2 * PERIOD, 4 * PERIOD), rel=0.01)


def test_a_healthy_run_says_so_in_one_line(text):
    lines = text(*display(SMOOTH), *app(SMOOTH, running=3), *work(600, 6)).splitlines()
    assert lines[1:4] == ["", "Nothing is wrong: game runs at the display's rate, 60.0 fps.", ""]
    assert "game runs at the display's rate, 60.0 fps. (estimate)" in text(
        *display(SMOOTH), *work(600, 6))
    assert "No frames were seen" in text(*work(600, 6))
    assert "Nothing to judge" in text()


@pytest.mark.parametrize("code, gpu_ms, engine, states", [
    ("limited-by-fragment", 19, "fragment", {"running": 3}),
    ("limited-by-vertex-compute", 19, "vertex-compute", {"running": 3}),
    ("limited-by-gpu", 19, "ring0", {"running": 3}),
    ("limited-by-cpu", 4, "fragment", {"running": 19, "runnable": 1}),
    ("limited-by-cpu", 18, "fragment", {"running": 25}),
    ("waiting-for-cpu", 4, "fragment", {"running": 9, "runnable": 11}),
    ("cpu-gpu-take-turns", 10, "fragment", {"running": 9}),
    ("limited-by-itself", 6, "fragment", {"running": 3}),
])
def test_what_holds_an_app_to_half_the_displays_rate(found, code, gpu_ms, engine, states):
    (finding,) = found(*display(HALVED), *app(HALVED, **states), *work(300, gpu_ms, engine=engine))
    assert (finding["code"], finding["labels"]["comm"]) == (code, "game")
    assert finding["severity"] == ("info" if code == "limited-by-itself" else "high")
    assert finding["estimate"] == (code == "cpu-gpu-take-turns")
    assert evidence(finding)["fps"] == approx(30)
    assert [evidence(finding)[name] for name in ("gpu_seconds", "running_seconds")] == approx(
        [gpu_ms * MS, states["running"] * MS])


def test_a_rate_that_meets_its_target_is_no_fault(found):
    heavy = *display(HALVED), *app(HALVED, running=3), *work(300, 19)
    assert brief(found(*heavy, context={"target_fps": 30})) == [("limited-by-fragment", "info")]


def test_frames_that_are_all_late_by_their_own_work_are_a_limit_and_no_spikes(found):
    assert brief(found(*display(HALVED), *app(HALVED, running=3), *work(300, 19),
                       late_frames(300, "gpu", reason="own-work"))) == [
        ("limited-by-fragment", "high")]


def test_no_finding_rests_on_a_figure_that_is_absent(found):
    assert found(*display(HALVED), *app(HALVED), *work(300, 6)) == []
    assert found(*display(HALVED), *app(HALVED, running=3)) == []


def test_an_estimate_says_so(found, text):
    busy = [{**series, "estimate": True} for series in work(300, 19)]
    assert found(*display(HALVED), *app(HALVED), *busy)[0]["estimate"]
    assert "(estimate)" in text(*display(HALVED), *app(HALVED), *busy).split("try")[0]


def test_the_flag_that_would_decide_is_named(found):
    assert "--counters" in found(*display(HALVED), *app(HALVED), *work(300, 19))[0]["advice"]
    for state, named in ("blocked", True), ("lock", False):
        stalls = found(*app(SMOOTH), late_frames(5, "cpu", reason=state))[0]
        assert (stalls["code"], "--cpu-detail" in stalls["advice"]) == ("app-stalls", named)


def test_a_low_clock_is_the_governors_unless_it_was_capped(found):
    slow = *display(HALVED), *app(HALVED), *work(300, 19), *clocks(_800=1, _200=9)
    assert brief(found(*slow)) == [("governor-too-slow", "high")]
    (hot,) = found(*slow, amount("throttled_seconds_total", 9, GPU),
                   amount("temperature_celsius", 91, GPU))
    assert brief([hot]) == [("throttled", "high")] and "90% of the time, at 91 C" in hot["summary"]


@pytest.mark.parametrize("late, frames, severity", [
    (3, 1400, "high"), (3, 1600, "medium"), (2, 100, "medium"), (1, 4000, "medium"),
    (1, 6000, "low")])
def test_late_frames_weigh_by_their_share(found, late, frames, severity):
    assert wrong(found(*display([PERIOD] * frames), late_flips(late, "gpu", **HOG))) == [
        ("blocked-by-other-process", severity)]


def test_the_greater_loss_of_time_comes_first(found):
    record = {"at_seconds": 1, "card": "card0", "crtc": "0", "cause": "gpu"}
    series = *display(SMOOTH), late_flips(4, "gpu", reason="own-work"), late_flips(3, "gpu", **HOG)
    for seconds, first in (0.017, "gpu-spikes"), (0.1, "blocked-by-other-process"):
        records = [{**record, **HOG, "late_seconds": seconds}]
        assert found(*series, late_frames=records)[0]["code"] == first


@pytest.mark.parametrize("flips, frames, code", [
    (late_flips(5, "gpu", **HOG), late_frames(5, "gpu", **HOG), "blocked-by-other-process"),
    (late_flips(5, "app"), late_frames(5, "cpu", reason="running"), "cpu-spikes"),
    (late_flips(5, "gpu", **HOG), late_frames(5, "unknown"), "blocked-by-other-process")])
def test_a_stutter_that_the_app_and_the_display_both_saw_is_told_once(found, flips, frames, code):
    findings = found(*display(SMOOTH), *app(SMOOTH), *work(600, 6), flips, frames)
    assert wrong(findings) == [(code, "high")] and evidence(findings[0])["late_frames_total"] == 5


@pytest.mark.parametrize("pattern, expected", [
    ([1, 2], [("uneven-pacing", "medium")]), ([2, 3], []), ([1, 1, 1, 12], [])])
def test_pacing_is_uneven_but_not_for_film_or_an_idle_screen(found, pattern, expected):
    assert wrong(found(*display([PERIOD * gap for gap in pattern] * 100))) == expected


@pytest.mark.parametrize("state, severity", [
    ("io", "high"), ("blocked", "medium"), ("poll", "low")])
def test_a_pause_weighs_by_what_the_thread_did(found, state, severity):
    assert wrong(found(*app(SMOOTH), amount("app_pauses_total", 1, process(state=state)))) == [
        ("pauses", severity)]


def test_a_compositor_has_to_draw_for_two_apps_and_not_for_one(found):
    one = *display(SMOOTH), *app(SMOOTH), *work(600, 4), *work(600, 3, "weston", "9")
    assert wrong(found(*one)) == [("compositor-redraws", "medium")]
    assert wrong(found(*one, *app(SMOOTH, "clock", "5"))) == []


@pytest.mark.parametrize("ill, well, code", [
    ([amount("gpu_resets_total", 1, GPU)], [amount("gpu_resets_total", 0, GPU)], "gpu-resets"),
    ([amount("job_failures_total", 1)], [amount("job_cancellations_total", 1)], "job-failures"),
    ([amount("page_faults_total", 1, owner(engine=None, fault="fatal"))],
     [amount("page_faults_total", 1, owner(engine=None, fault="grow"))], "job-failures"),
    ([amount("page_faults_total", 200, owner(engine=None, fault="grow"))],
     [amount("page_faults_total", 40, owner(engine=None, fault="grow"))], "heap-growth"),
    ([histogram([MS] * 1800, "power_up_seconds", {**GPU, "domain": "shader"})],
     [histogram([MS] * 600, "power_up_seconds", {**GPU, "domain": "shader"})], "power-ups"),
    ([amount("anomalies_total", 1, {"source": "file", "anomaly": "lost"})],
     [amount("anomalies_total", 5, {"source": "kbase.jobs", "anomaly": "unpaired"})],
     "events-lost"),
])
def test_a_fault_of_the_device_and_its_harmless_twin(found, ill, well, code):
    assert found(*display(SMOOTH), *work(600, 6), *ill)[0]["code"] == code
    assert wrong(found(*display(SMOOTH), *work(600, 6), *well)) == []


@pytest.mark.parametrize("pid, labels", [(70, {"comm": "game"}), (0, {})])
@pytest.mark.parametrize("mebibytes, leaks", [
    (range(100, 120), True), ([20, 60, 90] + [100] * 17, False), ([100, 140] * 10, False),
    ([*range(100, 119), 50], False)], ids=["leak", "loading", "churn", "freed"])
def test_memory_that_only_rises(gpu_top, tmp_path, pid, labels, mebibytes, leaks):
    screen = Screen()
    for second, size in enumerate(mebibytes):
        screen.job(100 + second, MS, 70, "game").event(
            100.5 + second, f"gpu_mem_total: gpu_id=0 pid={pid} size={size << 20}", "game-70")
    (tmp_path / "trace.txt").write_text(screen.text())
    findings = gpu_top.hist(tmp_path / "trace.txt")["findings"]
    assert brief(findings) == [("memory-only-rises", "medium")] * leaks
    for finding in findings:
        assert finding["labels"].get("comm") == labels.get("comm")
        assert evidence(finding)["peak_bytes"] == 119 << 20


def test_a_missing_source_is_named_with_its_remedy(found):
    source = {"name": "kbase.jobs", "state": "missing", "why": "it is compiled out",
              "remedy": "rebuild the driver"}
    first = found(*display(SMOOTH), sources=[source])[0]
    assert first["code"] == "source-missing" and "compiled out" in first["summary"]
    assert "rebuild the driver" in first["advice"]


def test_a_filter_chooses_whom_findings_are_about_and_hides_no_evidence(found):
    series = (*app(SMOOTH), *work(600, 6), *work(4, 35, "hog", "9"), late_frames(4, "gpu", **HOG),
              amount("job_failures_total", 1, owner("hog", pid="9")))
    (blocked,) = found(*series, flags=("--name", "game", "--by", "none"))
    assert evidence(blocked)["blocker_busy_share"] == approx(0.014)
    assert brief(found(*series, flags=("--name", "hog"))) == [("job-failures", "medium")]


@pytest.mark.parametrize("name", ["\x1b[2J\u202e", "{fps}[x]%s", "é" * 200])
def test_a_name_stays_text(found, text, name):
    series = *display(SMOOTH), late_flips(5, "gpu", reason="other-process", blocker=name)
    summary = found(*series)[0]["summary"]
    assert summary.startswith(name[:24]) and summary.endswith("late.")
    assert not set("\x1b\u202e") & set(text(*series))


def test_findings_in_a_dump_are_worked_out_anew(gpu_top, tmp_path):
    stale = run(*display(SMOOTH), *work(600, 6), findings=[{"code": "gpu-resets"}])
    path = save(tmp_path / "run.json", stale)
    assert brief(gpu_top.hist(path)["findings"]) == [("limited-by-display", "info")]
    assert "findings" not in json.loads(gpu_top("merge", path).stdout)


def test_the_manuals_page_is_made_from_the_table():
    made = subprocess.run([ROOT / "build/tools/manual/findings"], capture_output=True, text=True)
    assert made.stdout.count("\n") > 20
    assert made.stdout in (ROOT / "docs/findings.md").read_text(), "run make manual"
