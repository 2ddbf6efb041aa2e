# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""hist's views and flags on files, and how any result is written."""

import csv
import io
import random
import re
import resource
import signal
import subprocess

import pytest
from pytest import approx

from support import Dump, ftrace
from support.runs import MS, exact_percentile, histogram, owner, run, save
from support.screens import Screen


@pytest.fixture
def trace(tmp_path):
    """For a second, every 100 ms: two games with 2 ms each, and 10 ms of blur on another engine."""
    screen = Screen()
    for tenth in range(10):
        at = 100 + tenth / 10
        screen.job(at, 2 * MS, 7, "game").job(at + 0.01, 2 * MS, 8, "game")
        screen.job(at + 0.02, 10 * MS, 9, "blur", slot=1)
    screen.event(101, "sched_waking: comm=x pid=1 prio=120 target_cpu=000")
    (tmp_path / "trace.txt").write_text(screen.text())
    return tmp_path / "trace.txt"


def trace_of(values):
    screen, at = Screen(), 100
    for seconds in values:
        screen.job(at, seconds, 437, "game")
        at += seconds + MS
    return screen.text()


@pytest.mark.parametrize("draw", [
    lambda dice: dice.uniform(1, 5), lambda dice: 0.01 + dice.expovariate(1),
    lambda dice: dice.lognormvariate(1, 1), lambda dice: dice.choice([16.7, 16.7, 20])],
    ids=["uniform", "exponential", "log-normal", "two modes"])
def test_percentiles_are_within_2_2_percent(gpu_top, draw):
    dice = random.Random(1)
    values = [round(draw(dice) * MS, 6) for _ in range(2000)]
    series = gpu_top.hist("-", input=trace_of(values)).one("job_run_seconds")
    for percent in 50, 90, 99:
        assert series[f"p{percent}"] == approx(exact_percentile(values, percent), rel=0.022)
    assert (series["sum"], series["max"]) == approx((sum(values), max(values)), abs=1e-9)


@pytest.mark.parametrize("outliers", [[], [0.05 * MS, 900 * MS]])
def test_modes_at_16_7_and_20_ms_show_apart(gpu_top, outliers):
    text = trace_of([16.7 * MS] * 300 + [20 * MS] * 200 + outliers)
    chart = gpu_top("hist", "--from", "-", input=text).stdout
    rows = [(float(low), float(high), int(count)) for low, high, count in re.findall(
        r"([\d.]+) ms - ([\d.]+) ms +(\d+)", chart) if 15 < float(high) < 22]
    assert [count for _, _, count in rows] == [300, 0, 200], chart
    assert rows[0][0] < 16.7 < rows[0][1] and rows[2][0] < 20 < rows[2][1]


@pytest.mark.parametrize("flags, counts", [
    (["--by", "process"], {"game 7": 10, "game 8": 10, "blur 9": 10}),
    (["--by", "name"], {"game": 20, "blur": 10}),
    (["--by", "engine"], {"fragment": 20, "vertex-compute": 10}),
    (["--by", "gpu"], {"mali0": 30}),
    (["--by", "name,engine"], {"game fragment": 20, "blur vertex-compute": 10}),
    (["--by", "none"], {"": 30}),
    (["--by", "process", "-p", "8"], {"game 8": 10}),
    (["--by", "name", "--name", "GAM"], {"game": 20}),
    (["--by", "name", "--name", "b*r"], {"blur": 10}),
    (["--by", "name", "--gpu", "mali1"], {}),
], ids=lambda value: " ".join(value))
def test_groups_and_filters_work_alike_on_a_trace_and_its_dump(gpu_top, trace, flags, counts):
    dump = save(trace.with_name("dump.json"), gpu_top.hist(trace))
    for source in trace, dump:
        runs = gpu_top.hist(source, *flags).select("job_run_seconds")
        assert {" ".join(series["labels"].values()): series["count"] for series in runs} == counts


def test_a_filter_that_fits_nothing_says_so(gpu_top, trace):
    assert "nothing that was seen fits" in gpu_top("hist", "--from", trace, "-p", "1").stderr


def test_metric_selects(gpu_top, trace):
    dump = gpu_top.hist(trace, "--metric", "job_run", "--metric", "gpu_busy*")
    assert {series["name"] for series in dump["series"]} == {"job_run_seconds",
                                                             "gpu_busy_seconds_total"}


def test_labels_add_to_those_of_a_dump(gpu_top, trace):
    first = gpu_top("hist", "--json", "--from", trace, "--label", "a=1", "--label", "b=x=y").stdout
    assert gpu_top.hist("-", "--label", "a=2", input=first)["context"]["labels"] == {
        "a": "2", "b": "x=y"}


def test_the_delay_and_the_duration_choose_a_stretch(gpu_top, trace):
    dump = gpu_top.hist(trace, "--delay", "250ms", "-d", "0.3")
    assert (dump["offset_seconds"], dump["duration_seconds"]) == (0.25, 0.3)
    assert dump.count("job_run_seconds", comm="blur") == 3
    assert "shorter --delay" in gpu_top("hist", "--from", trace, "--delay", "2m").stderr


def test_each_interval_covers_only_itself(gpu_top, trace):
    def intervals(source, *flags):
        return [(dump["offset_seconds"], dump["duration_seconds"], dump.count("job_run_seconds"))
                for dump in Dump.parse_lines(
                    gpu_top("hist", "--json", "--from", source, *flags).stdout)]

    assert intervals(trace, "-i", "400ms") == [(0, 0.4, 12), (0.4, 0.4, 12), (0.8, 0.2, 6)]
    assert intervals(trace, "-i", "200ms", "-n", "2") == [(0, 0.2, 6), (0.2, 0.2, 6)]
    assert intervals(trace, "-i", "200ms", "-d", "300ms") == [(0, 0.2, 6), (0.2, 0.1, 3)]
    fine = trace.with_name("fine.jsonl")
    gpu_top("hist", "--from", trace, "-i", "100ms", "-o", fine)
    assert intervals(fine, "-i", "500ms") == [(0, 0.5, 15), (0.5, 0.5, 15)]
    assert gpu_top.hist(fine, "--delay", "300ms").count("job_run_seconds") == 21


def test_csv_is_one_table_of_plain_numbers(gpu_top, trace):
    text = gpu_top("hist", "--csv", "-i", "500ms", "--from", trace).stdout
    rows = list(csv.DictReader(io.StringIO(text), strict=True))
    assert not any(None in row or None in row.values() for row in rows)
    assert [[float(row[key]) for key in ("offset_seconds", "count", "per_second", "sum_seconds")]
            for row in rows if (row["metric"], row["comm"]) == ("job_run_seconds", "blur")] == [
        [0, 5, 10, 0.05], [0.5, 5, 10, 0.05]]


@pytest.mark.parametrize("name, cell", [
    ("=1+1", "'=1+1"), ("+1", "'+1"), ("-1", "'-1"), ("@SUM(A1)", "'@SUM(A1)"), (" =1", "' =1"),
    ('a,"b";=1', 'a,"b";=1'), ("ゲーム", "ゲーム")])
def test_a_name_stays_text_in_a_spreadsheet(gpu_top, tmp_path, name, cell):
    path = save(tmp_path / "a.json", run(histogram([MS], labels=owner(name))))
    (row,) = csv.DictReader(io.StringIO(gpu_top("hist", "--csv", "--from", path).stdout))
    assert (row["comm"], row["count"]) == (cell, "1")


@pytest.mark.parametrize("view", [[], ["--csv"], ["--json"]])
def test_a_name_cannot_steer_the_terminal(gpu_top, tmp_path, view):
    path = save(tmp_path / "a.json", run(histogram([MS], labels=owner("\t=\x1b[2J\r\x9b\u202e"))))
    assert not set("\t\x1b\r\x9b\u202e") & set(gpu_top("hist", *view, "--from", path).stdout)


@pytest.mark.parametrize("flags, words", [
    (["-d", "soon"], "a duration such as"), (["-d", "0"], "above 0"), (["-d"], "needs a value"),
    (["--delay", "-1"], "a duration such as"), (["-i", "10us"], "1ms or more"),
    (["-n", "0"], "above 0"), (["-p", "game"], "--name takes a name"),
    (["--by", "colour"], "process, name, engine"), (["--metric", "speed"], "a metric"),
    (["--label", "novalue"], "KEY=VALUE"), (["--json", "--csv"], "choose one"),
    (["--frobnicate"], "no flag --frobnicate"), (["--user", "nobody"], "needs a command"),
    (["--", "true"], "cannot run under --from"), (["--feed", "bpf"], "leave out one"),
    (["-o", "/no/such/folder/a.json"], "create its folder"),
], ids=lambda value: " ".join(value) if isinstance(value, list) else "")
def test_bad_usage_exits_2_with_the_remedy(gpu_top, trace, flags, words):
    done = gpu_top("hist", "--from", trace, *flags, status=2)
    assert words in done.stderr and done.stdout == ""


@pytest.mark.parametrize("name, start", [("a.json", '{"format"'), ("a.csv", "offset_seconds,"),
                                         ("a.html", "<!DOCTYPE html>"), ("a.txt", "1.00 s")])
def test_the_name_of_the_output_chooses_its_format(gpu_top, trace, name, start):
    done = gpu_top("hist", "--from", trace, "-o", trace.with_name(name))
    assert trace.with_name(name).read_text().startswith(start) and done.stdout == ""


def test_an_old_file_keeps_its_mode_and_its_link(gpu_top, trace):
    real, link = trace.with_name("real.json"), trace.with_name("link.json")
    real.touch(0o600)
    link.symlink_to(real)
    gpu_top("hist", "--from", trace, "-o", link)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600
    assert Dump.parse(real.read_text()).count("job_run_seconds") == 30


WRITERS = {"hist": ["hist", "--from", "trace.txt"], "merge": ["merge", "dump.json"],
           "report": ["hist", "--html", "--from", "dump.json"],
           "diff": ["diff", "dump.json", "dump.json"],
           "timeline": ["timeline", "--from", "trace.txt"]}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_failed_write_leaves_the_old_file_whole(gpu_top, trace, writer):
    folder = trace.parent
    save(folder / "dump.json", gpu_top.hist(trace))
    (folder / "old").write_text("old\n")
    before = set(folder.iterdir())
    done = gpu_top(*WRITERS[writer], "-o", "old", cwd=folder, status=2,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)))
    assert "cannot write old" in done.stderr and "free some space" in done.stderr
    assert (folder / "old").read_text() == "old\n" and set(folder.iterdir()) == before
    with open("/dev/full", "w") as full:
        assert "No space" in gpu_top(*WRITERS[writer], cwd=folder, stdout=full, status=2).stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_intervals_are_written_as_they_come(gpu_top, ending):
    with subprocess.Popen([gpu_top, "hist", "--json", "-i", "20ms", "--from", "-"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        child.stdin.write("".join(ftrace.job_lines(count=5)))
        child.stdin.flush()
        first = Dump.parse(child.stdout.readline())
        child.send_signal(ending)
        rest = Dump.parse_lines(child.stdout.read())
        assert child.wait(60) == (-ending if ending == signal.SIGKILL else 0)
    assert first.count("job_run_seconds") == 2 and len(rest) <= 2
