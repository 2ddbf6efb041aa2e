# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""`diff` and its rules, on dumps written from known values."""

import csv
import io
import json
import os
import random

import pytest
from pytest import approx

from support.runs import MS, amount, histogram, owner, run, save, spread

JOBS = spread(3 * MS, 5 * MS)


def times(factor, values=JOBS):
    return [factor * value for value in values]


@pytest.fixture
def diff(gpu_top, tmp_path):
    """Runs diff on two dumps."""
    def call(a, b, *flags, **options):
        return gpu_top("diff", save(tmp_path / "a.json", a), save(tmp_path / "b.json", b), *flags,
                       **options)
    return call


def listed(done):
    return json.loads(done.stdout)["series"]


def test_a_fifth_slower_is_reported_as_that(diff):
    a, b = run(histogram(JOBS)), run(histogram(times(1.2), labels=owner(pid="9001")))
    (series,) = listed(diff(a, b, "--json"))
    assert (series["verdict"], series["count"]["a"], series["count"]["b"]) == ("worse", 1000, 1000)
    for name, exact in ("mean", 4), ("p50", 4), ("p90", 4.8), ("p99", 4.98), ("max", 5):
        assert series[name]["a"] == approx(exact * MS, rel=0.022)
        assert series[name]["change_percent"] == approx(20, abs=3) and series[name]["supported"]
    text = diff(a, b).stdout
    assert "1 worse, 0 better" in text and "job_run_seconds: game, fragment: worse" in text
    assert ["A", "B"] in map(str.split, text.splitlines()), "both distributions, side by side"
    assert listed(diff(b, a, "--json"))[0]["verdict"] == "better"


def test_runs_of_one_distribution_are_seldom_called_different(diff):
    dice = random.Random(1)
    a, b = (run(*(histogram([dice.lognormvariate(-5.5, 0.5) for _ in range(400)],
                            labels=owner(f"p{n}")) for n in range(100))) for _ in "ab")
    verdicts = [series["verdict"] for series in listed(diff(a, b, "--json"))]
    assert len(verdicts) == 100 and verdicts.count("same") >= 90


def test_the_largest_regression_comes_first(diff):
    factors = {"same": 1, "faster": 0.5, "slower": 1.2, "slowest": 2}
    a = run(*(histogram(JOBS, labels=owner(name)) for name in factors))
    b = run(*(histogram(times(factor), labels=owner(name)) for name, factor in factors.items()))
    assert [(series["labels"]["comm"], series["verdict"]) for series in listed(
        diff(a, b, "--json"))] == [("slowest", "worse"), ("slower", "worse"), ("faster", "better"),
                                   ("same", "same")]


def test_processes_meet_by_app_or_else_by_name(diff):
    a = run(histogram(JOBS, labels=owner("python3", app="train.py", pid="1")),
            histogram(JOBS, labels=owner("python3", app="train.py", pid="2")),
            histogram(JOBS, labels=owner("python3", app="plot.py", pid="3")),
            histogram(JOBS, labels=owner("game", app="com.example.game", pid="4")))
    b = run(histogram(JOBS, labels=owner("pt_main", app="train.py", pid="5")),
            histogram(JOBS, labels=owner("game", pid="6")),
            histogram(JOBS, labels=owner("new", pid="7")))
    assert {series["labels"].get("app") or series["labels"]["comm"]:
            (series["count"].get("a"), series["count"].get("b"))
            for series in listed(diff(a, b, "--json"))} == {
        "train.py": (2000, 1000), "game": (1000, 1000), "plot.py": (1000, None),
        "new": (None, 1000)}
    only_a, only_b = diff(a, b).stdout.split("Only in A")[1].split("Only in B")
    assert "plot.py" in only_a and "new" in only_b


def test_counters_compare_as_rates(diff):
    def faults(count, seconds):
        return run(amount("page_faults_total", count), seconds=seconds)

    (series,) = listed(diff(faults(1000, 10), faults(3000, 30), "--json"))
    assert (series["verdict"], series["rate"]["a"], series["rate"]["b"]) == ("same", 100, 100)
    (series,) = listed(diff(faults(1000, 10), faults(1000, 5), "--json"))
    assert (series["verdict"], series["rate"]["change_percent"]) == ("worse", 100)
    diff(faults(1000, 10), faults(3000, 30), "--fail-if", "page_faults_total>10%")


@pytest.mark.parametrize("a, b, doubt, mark", [
    (JOBS[::250], times(1.2, JOBS[::250]), "sample-size", "%?"),
    (JOBS, times(1.02), "bucket-width", "%=")])
def test_a_change_that_is_not_supported_is_marked(diff, a, b, doubt, mark):
    a, b = run(histogram(a)), run(histogram(b))
    (series,) = listed(diff(a, b, "--json"))
    assert series["verdict"] == "same"
    assert (series["p50"]["supported"], series["p50"]["doubt"]) == (False, doubt)
    assert mark in diff(a, b).stdout


def test_runs_that_preemptions_cut_short_are_no_improvement(diff):
    a, b = run(histogram(JOBS)), run(histogram(times(0.5) * 2))
    assert listed(diff(a, b, "--json"))[0]["verdict"] == "better"
    b["series"].append(amount("job_preemptions_total", 1000))
    preemptions, runs = listed(diff(a, b, "--json"))
    assert (preemptions["verdict"], runs["verdict"]) == ("worse", "changed")
    text = diff(a, b).stdout
    assert "0 better" in text and "more preemptions cut runs short" in text


def test_it_says_what_differs_in_the_context_and_the_clock(diff):
    def clocks(governor, **seconds):
        return run(*(amount("frequency_seconds_total", time, {"gpu": "mali0", "hertz": hertz[1:]})
                     for hertz, time in seconds.items()),
                   context={"kernel": "6.1", "governor": governor, "labels": {"fan": governor[0]}})

    a, b = clocks("performance", _800000000=10), clocks("ondemand", _800000000=2.5, _200000000=7.5)
    assert json.loads(diff(a, b, "--json").stdout)["differences"] == [
        {"key": "governor", "a": "performance", "b": "ondemand"},
        {"key": "labels.fan", "a": "p", "b": "o"}]
    lines = list(map(str.split, diff(a, b).stdout.splitlines()))
    assert ["governor", "performance", "->", "ondemand"] in lines
    assert ["200", "MHz", "0.0%", "75.0%"] in lines and ["800", "MHz", "100.0%", "25.0%"] in lines


def test_by_and_metric_narrow_it(diff):
    a = run(histogram(JOBS), histogram(JOBS, labels=owner("blur", pid="2")),
            histogram(JOBS, "job_wait_seconds"))
    (series,) = listed(diff(a, a, "--json", "--by", "engine", "--metric", "job_run_seconds"))
    assert (series["labels"], series["count"]["b"]) == ({"engine": "fragment"}, 2000)


def test_csv_has_a_row_for_each_statistic_and_names_stay_text(diff):
    a, b = (run(histogram(values, labels=owner("=1+1"))) for values in (JOBS, times(1.2)))
    table = csv.DictReader(io.StringIO(diff(a, b, "--csv").stdout))
    rows = {row["statistic"]: row for row in table}
    assert list(rows) == ["count", "rate", "mean", "p50", "p90", "p99", "max"]
    assert {row["comm"] for row in rows.values()} == {"'=1+1"}
    assert [float(rows["mean"][key]) for key in ("a", "b", "change_percent")] == approx(
        [4 * MS, 4.8 * MS, 20])


def test_a_name_cannot_steer_the_terminal(diff):
    a, b = (run(histogram(values, labels=owner("\x1b[2J\u202e\n")),
                context={"host": f"\x1b]0;{values[0]}"}) for values in (JOBS, times(2)))
    done = diff(a, b, "--fail-if", "job_run_seconds.p50>1%", status=1)
    assert not set("\x1b\u202e") & set(done.stdout + done.stderr)


BEFORE = run(histogram(JOBS), histogram(JOBS, labels=owner("blur", pid="2")),
             amount("flips_total", 600, {"crtc": "0"}),
             amount("gpu_memory_bytes", 100 << 20, {"gpu": "mali0"}))
AFTER = run(histogram(times(1.2)), histogram(JOBS, labels=owner("blur", pid="3")),
            amount("flips_total", 600, {"crtc": "0"}),
            amount("late_frames_total", 4, {"crtc": "0", "cause": "gpu"}),
            amount("gpu_memory_bytes", 150 << 20, {"gpu": "mali0"}), seconds=20)


@pytest.mark.parametrize("broken, kept", [
    ("job_run_seconds.p99>10%", "job_run_seconds.p99>25%"),
    ("job_run_seconds.p99.9 > 5.5ms", "job_run_seconds.p99.9 > 6.5ms"),
    ("job_run_seconds.mean>+0.7ms", "job_run_seconds.mean>+0.9ms"),
    ("job_run_seconds{name=g*}.max>10%", "job_run_seconds{name=blur,engine=fragment}.max>10%"),
    ("job_run_seconds.count<=1000", "job_run_seconds.count<1000"),
    ("flips_total<-40%", "flips_total<-60%"),
    ("flips_total<31/s", "flips_total<29/s"),
    ("late_frames_total>3", "late_frames_total>4"),
    ("late_frames_total{cause=gpu}>10%", "late_frames_total{cause=app}>0"),
    ("gpu_memory_bytes>149MiB", "gpu_memory_bytes>+51MiB"),
])
def test_a_rule_breaks_on_one_side_of_its_limit(diff, broken, kept):
    assert diff(BEFORE, AFTER, "--fail-if", kept).stderr == ""
    done = diff(BEFORE, AFTER, "--fail-if", kept, "--fail-if", broken, "--json", status=1)
    assert [rule["broken"] for rule in json.loads(done.stdout)["rules"]] == [False, True]
    assert f"'{broken}' is broken" in done.stderr


@pytest.mark.parametrize("rule, words", [
    ("job_wait_seconds.p99>10%", "matches nothing"),
    ("job_run_seconds{name=gmae}.p99>10%", "matches nothing"),
    ("late_frames_total{cause=gup}>0", "matches nothing"),
    ("job_run_second.p99>10%", "a metric"),
    ("job_run_seconds>10%", "a statistic"),
    ("job_run_seconds.p100>10%", "a statistic"),
    ("job_run_seconds.p99", "in quotes"),
    ("job_run_seconds.p99>10MiB", "unit"),
    ("job_run_seconds{name}.p99>10%", "labels"),
])
def test_a_rule_that_cannot_be_checked_is_an_error(diff, rule, words):
    done = diff(BEFORE, AFTER, "--fail-if", rule, status=2)
    assert rule in done.stderr and words in done.stderr and done.stdout == ""


def test_a_reader_that_leaves_does_not_hide_a_broken_rule(diff):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as pipe:
        done = diff(BEFORE, AFTER, "--fail-if", "job_run_seconds.p99>10%", stdout=pipe, status=1)
    assert "game, fragment" in done.stderr


def test_it_takes_two_dumps(gpu_top, tmp_path):
    path = save(tmp_path / "a.json", BEFORE)
    assert "two dumps" in gpu_top("diff", path, status=2).stderr
    assert "standard input" in gpu_top("diff", "-", "-", status=2).stderr
    assert "0 worse, 0 better" in gpu_top("diff", path, "-", input=path.read_text()).stdout
