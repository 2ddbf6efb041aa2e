# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The answer that `diff` leads with, and rules on late frames and on one run."""

import json
import os

import pytest
from pytest import approx

from support.findings import PERIOD, app, display, late_flips, late_frames, process, work
from support.runs import MS, amount, histogram, owner, run, save, spread

SMOOTH, HALVED = [PERIOD] * 1000, [2 * PERIOD] * 500
HOG = {"reason": "other-process", "blocker": "thumbnailer"}


def game(*more, intervals=SMOOTH, gpu_ms=6):
    return run(*display(intervals), *app(intervals), *work(len(intervals), gpu_ms), *more,
               seconds=17, sources=[{"name": name, "state": "active", "observed_seconds": 17}
                                    for name in ("kbase.jobs", "kbase.faults")])


STUTTER = game(late_flips(4, "gpu", **HOG), late_flips(4, "gpu", reason="page-fault"))


@pytest.fixture
def diff(gpu_top, tmp_path):
    return lambda a, b, *flags, **options: gpu_top(
        "diff", save(tmp_path / "a.json", a), save(tmp_path / "b.json", b), *flags, **options)


@pytest.fixture
def judged(diff):
    return lambda a, b: json.loads(diff(a, b, "--json").stdout)


@pytest.fixture
def hist(gpu_top, tmp_path):
    return lambda dump, *flags, **options: gpu_top(
        "hist", "--from", save(tmp_path / "run.json", dump), *flags, **options)


def felt(result):
    return {row["name"]: row["verdict"] for row in result["felt"]}


def fates(result):
    return [(finding["code"], finding["change"], finding["verdict"])
            for finding in result["findings"]]


def test_a_mended_stutter_is_better_and_that_comes_first(gpu_top, shared):
    before, after = (shared / f"traces/cases/stutter-{word}.json" for word in ("before", "after"))
    text = gpu_top("diff", before, after).stdout
    assert text.startswith("B is better: late frames went from 8 of 1011 to 0 of 1011.\n")
    assert "game [kmsflip]" in text
    assert gpu_top("diff", after, before).stdout.startswith("B is worse")
    gpu_top("diff", after, after, "--fail-if", "late_frames_total{blocker=thumbnailer}>0",
            "--fail-if", "job_run_seconds{name=game}.p50>10%")


def test_late_frames_are_judged_in_total_and_their_findings_go(judged):
    result = judged(STUTTER, game())
    assert result["verdict"] == "better"
    assert felt(result) == {"late_frames": "better", "pauses": "same", "fps": "same",
                            "low_fps": "same"}
    assert sorted(fates(result)) == [("blocked-by-other-process", "gone", "better"),
                                     ("heap-growth", "gone", "better")]
    assert [series["verdict"] for series in result["series"]
            if series["name"] == "late_frames_total"] == ["better"] * 2
    assert {fate[1:] for fate in fates(judged(game(), STUTTER))} == {("new", "worse")}
    assert {fate[1:] for fate in fates(judged(STUTTER, STUTTER))} == {("stays", "same")}


def test_too_few_samples_is_not_within_noise(diff, judged):
    once = game(late_flips(1, "gpu", **HOG))
    result = judged(game(), once)
    assert (result["verdict"], result["felt"][0]["doubt"]) == ("unclear", "sample-size")
    assert diff(game(), once).stdout.startswith("Too few samples to tell: late frames")
    few = (run(histogram(spread(3 * MS * factor, 5 * MS * factor, 4))) for factor in (1, 1.2))
    text = diff(*few).stdout
    assert "fragment: too few samples" in text and "0 within noise, 1 too few" in text
    assert diff(game(), game()).stdout.startswith("B is the same")


def test_idle_time_and_microseconds_of_a_frame_are_no_regression(judged):
    a, b = (run(*display(SMOOTH), *app(SMOOTH, running=running_ms), seconds=seconds)
            for running_ms, seconds in ((0.03, 17), (0.06, 25)))
    assert "worse" not in [series["verdict"] for series in judged(a, b)["series"]]


def test_fewer_late_frames_at_half_the_rate_are_no_plain_gain(judged):
    result = judged(STUTTER, game(intervals=[2 * PERIOD] * 1000, gpu_ms=19))
    assert result["verdict"] == "mixed"
    assert felt(result) == {"late_frames": "better", "pauses": "same", "fps": "worse",
                            "low_fps": "worse"}
    assert [result["felt"][2][side] for side in "ab"] == approx([60, 30])


def test_a_pause_and_a_reset_are_worse_whatever_the_frames_did(judged):
    assert judged(game(), game(amount("app_pauses_total", 1, process(state="io"))))[
        "verdict"] == "worse"
    assert judged(STUTTER, game(amount("gpu_resets_total", 1, {"gpu": "mali0"})))[
        "verdict"] == "mixed"


def test_a_finding_is_not_gone_where_it_could_not_be_seen(judged):
    result = judged(STUTTER, run(*work(1000, 6), seconds=17))
    assert {fate[1:] for fate in fates(result)} == {("unseen", "same")}
    assert result["felt"] == [] and result["verdict"] == "same"


@pytest.mark.parametrize("broken, kept", [
    ("late_frames_total.share>0.7%", "late_frames_total.share>0.9%"),
    ("late_frames_total{blocker=thumb*}.share>=0.4%", "late_frames_total{cause=app}.share>0%"),
    ("late_frames_total.sum>7", "late_frames_total.sum>8"),
    ("app_late_frames_total{name=game}.share>0.1%", "app_late_frames_total.share>0.2%"),
    ("app_frame_interval_seconds.p99>16ms", "app_frame_interval_seconds.p99>17ms"),
])
def test_a_rule_on_frames_gates_one_run_and_two(diff, hist, broken, kept):
    dump = {**STUTTER, "series": [*STUTTER["series"], late_frames(2, "cpu")]}
    for gate in hist, lambda *words, **options: diff(game(), *words, **options):
        assert gate(dump, "--fail-if", kept).stderr == ""
        done = gate(dump, "--fail-if", kept, "--fail-if", broken, status=1)
        assert f"'{broken}' is broken" in done.stderr and kept not in done.stderr and done.stdout


def test_a_share_can_be_limited_in_its_change(diff):
    diff(STUTTER, STUTTER, "--fail-if", "late_frames_total.share>+0.5%")
    done = diff(game(), STUTTER, "--fail-if", "late_frames_total.share>+0.5%", status=1)
    assert "0% -> 0.8%" in done.stderr


def test_on_one_run_a_percentage_is_of_the_frames_and_a_change_is_refused(hist):
    assert "crtc 0: 0.8%\n" in hist(STUTTER, "--fail-if", "late_frames_total>0.5%", status=1).stderr
    for rule in "job_run_seconds.p99>10%", "job_run_seconds.p99>+1ms":
        done = hist(STUTTER, "--fail-if", rule, status=2)
        assert "two runs" in done.stderr and done.stdout == ""


def test_rules_see_the_whole_run_through_the_filter_and_past_metric(gpu_top, hist, tmp_path):
    rule = "--fail-if", "job_run_seconds.max>30ms"
    hogged = game(*work(4, 35, "thumbnailer", "9"))
    hist(hogged, *rule, "--metric", "flips", status=1)
    hist(hogged, *rule, "--name", "game")
    parts = save(tmp_path / "parts.jsonl", *({**STUTTER, "offset_seconds": 17 * n} for n in (0, 1)))
    gpu_top("hist", "--from", parts, "-i", "17", "--fail-if", "late_frames_total.sum>8", status=1)


def test_a_reader_that_leaves_does_not_hide_a_broken_rule(hist):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as pipe:
        hist(STUTTER, "--fail-if", "late_frames_total>0", stdout=pipe, status=1)


@pytest.mark.parametrize("rule, status", [
    ("late_frames_total{blocker=thumbnailer}>0", 0),
    ("late_frames_total{crtc=0,reason=page-*}>0", 0),
    ("app_late_frames_total{name=game,reason=runnable,blocker=x}>0", 0),
    ("app_pauses_total{name=game}>0", 0),
    ("job_failures_total{name=game}>0", 0),
    ("gpu_resets_total>0", 0),
    ("late_frames_total{crtc=7}>0", 2),
    ("late_frames_total{cause=gup}.share>1%", 2),
    ("app_pauses_total{name=gmae}>0", 2),
    ("job_failures_total{name=gmae}>0", 2),
])
def test_a_rule_on_what_never_happened_is_kept_unless_it_is_misspelt(diff, hist, rule, status):
    diff(game(), game(), "--fail-if", rule, status=status)
    hist(game(), "--fail-if", rule, status=status)


@pytest.mark.parametrize("state, verdict", [("lock", "worse"), ("io", "worse"),
                                            ("blocked", "changed"), ("poll", "changed")])
def test_a_longer_wait_is_worse_unless_it_may_be_for_the_next_turn(judged, state, verdict):
    result = judged(*(run(*app(SMOOTH, **{state: ms})) for ms in (2, 8)))
    assert [series["verdict"] for series in result["series"]
            if series["name"] == "app_frame_cpu_seconds"] == [verdict]


def test_a_rule_that_takes_unreported_failures_for_none_says_so(diff, hist):
    rule, note = ("--fail-if", "job_failures_total>1"), "not every driver reports them"
    assert note in hist(game(), *rule).stderr
    assert note in diff(game(), game(), *rule).stderr
    assert not hist(game(amount("job_failures_total", 1)), *rule).stderr
    assert not hist(game(), "--fail-if", "late_frames_total>0").stderr


def test_a_rule_on_frames_is_refused_where_none_were_seen(hist):
    for rule in "late_frames_total>0", "late_frames_total.share>1%":
        assert "matches nothing" in hist(run(*work(9, 6)), "--fail-if", rule, status=2).stderr


@pytest.mark.parametrize("name", ["game", "launcher", "worker", "pool"])
def test_a_process_answers_to_either_of_its_names(diff, hist, name):
    dump = run(histogram([MS], labels=owner("game", app="launcher")),
               histogram([MS], labels=owner("worker", app="pool", pid="1")),
               histogram([MS], labels=owner("helper", app="pool", pid="2")))
    rule = "--fail-if", f"job_run_seconds{{name={name}}}.count>0"
    assert "game [launcher]" in diff(dump, dump, *rule, status=1).stdout
    hist(dump, *rule, status=1)
