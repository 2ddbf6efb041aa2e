# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""An app's figures in every view, from a dump of known frame times."""

import csv
import json
import re

import pytest
from pytest import approx

from monitoring.exporter import Exporter
from support.browser import Browser
from support.runs import MS, amount, histogram, run, save

GAME, OTHER = {"pid": "7", "comm": "game"}, {"pid": "8", "comm": "\x1b[2Jclock"}
DISPLAY = {"crtc": "0"}


def recording(frame_ms=20, late=2):
    """For 5 s of 10 a game runs, at 4 ms of GPU time a frame. A display flips 600 times."""
    times = [frame_ms * MS] * 240 + [100 * MS] * late
    hitch = {"at_seconds": 3, "late_seconds": 0.08, "interval_seconds": 0.1, **GAME,
             "cause": "cpu", "reason": "runnable", "blocker": "rival", "held_seconds": 0.08}
    flip = {"at_seconds": 3.02, "late_seconds": 0.08, "interval_seconds": 0.1, **DISPLAY,
            "pid": "1", "comm": "weston", "cause": "app", "client": GAME}
    pause = {"at_seconds": 9, "late_seconds": 1.9, "interval_seconds": 2, **OTHER, "cause": "cpu",
             "state": "lock"}
    why = {"cause": "cpu", "reason": "runnable", "blocker": "rival"}
    return run(amount("app_frames_total", len(times) + 1, GAME),
               histogram(times, "app_frame_interval_seconds", GAME),
               histogram([5 * MS] * len(times), "app_frame_cpu_seconds",
                         {**GAME, "state": "running"}),
               {**histogram([23 * MS] * 240, "app_frame_latency_seconds", GAME), "estimate": True},
               amount("app_late_frames_total", late, {**GAME, **why}),
               amount("process_busy_seconds_total", (len(times) + 1) * 4 * MS,
                      {**GAME, "gpu": "mali0"}),
               amount("app_frames_total", 2, OTHER),
               histogram([2], "app_frame_interval_seconds", OTHER),
               amount("app_pauses_total", 1, {**OTHER, "state": "lock"}),
               amount("flips_total", 600, DISPLAY),
               app_late_frames=[hitch] * bool(late), late_frames=[flip] * bool(late),
               app_pauses=[pause])


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    return save(tmp_path_factory.mktemp("apps") / "before.json", recording())


@pytest.fixture(scope="module")
def after(tmp_path_factory):
    return save(tmp_path_factory.mktemp("apps") / "after.json", recording(10, late=0))


def test_the_figures_are_of_the_apps_own_frames(gpu_top, before):
    game, other = gpu_top.hist(before)["apps"]
    assert game == {"labels": GAME, "frames": 243, "fps": approx(242 / 5), "late": 2, "pauses": 0,
                    "low_fps": approx(50, rel=0.023), "longest_seconds": approx(0.1),
                    "gpu_seconds_per_frame": approx(4 * MS)}
    assert (other["fps"], other["pauses"]) == (0.5, 1) and "gpu_seconds_per_frame" not in other


def test_hist_tells_each_stutter_once(gpu_top, before):
    text = gpu_top("hist", "--from", before).stdout
    assert re.search(r"game \(7\) +243 +48\.4 +\S+ +100 ms +2 +0 +-", text)
    assert re.search(r"game \(7\) +4\.00 ms.*of its own", text)
    assert "80.0 ms late: its thread was late, waiting for a CPU for 80.0 ms behind rival" in text
    assert "clock paused for 2.00 s, mostly waiting for a lock" in text
    assert "presented late" not in text and "\x1b" not in text


def test_a_filter_leaves_out_other_apps_records(gpu_top, before):
    dump = gpu_top.hist(before, "--name", "game")
    assert len(dump["apps"]) == len(dump["app_late_frames"]) == 1 and "app_pauses" not in dump


def test_a_merge_keeps_each_kind_of_record(gpu_top, before, tmp_path):
    pauses = [{"at_seconds": at, "late_seconds": at, **OTHER} for at in range(1, 41)]
    dump = gpu_top.dump("merge", before, save(tmp_path / "pauses.json", run(app_pauses=pauses)))
    assert len(dump["late_frames"]) == len(dump["app_late_frames"]) == 1
    assert len(dump["app_pauses"]) == 16


def test_top_has_the_apps_columns(gpu_top, before):
    rows = csv.DictReader(gpu_top("top", "--csv", "--from", before).stdout.splitlines())
    game = next(row for row in rows if row["comm"] == "game")
    assert [float(game[key]) for key in ("fps", "late_frames", "gpu_seconds_per_frame")] == approx(
        [48.4, 2, 4 * MS])
    assert game["estimates"] == "to_screen_p50_seconds" and not game["dropped_frames"]
    assert re.search(r"game .* 48\.4 ", gpu_top("top", "--from", before).stdout)


def test_diff_sets_the_two_runs_side_by_side(gpu_top, before, after):
    assert re.search(r"A  game +243 +48\.4 .*\n +B  game +241 +100\.0 ",
                     gpu_top("diff", before, after).stdout)
    diff = json.loads(gpu_top("diff", "--json", before, after).stdout)
    assert [diff[side]["apps"][0]["late"] for side in "ab"] == [2, 0]


def test_the_reports_have_a_table_of_apps(gpu_top, before, after, tmp_path):
    gpu_top("hist", "--from", before, "-o", tmp_path / "apps.html")
    gpu_top("diff", before, after, "-o", tmp_path / "apps-diff.html")
    browser = Browser()
    try:
        for page, wanted in ("apps.html", "48.4"), ("apps-diff.html", "100.0"):
            browser.open(tmp_path / page)
            assert wanted in browser.run("return document.querySelector('#apps').textContent")
    finally:
        browser.close()


def test_the_exporter_serves_them_by_app(gpu_top, before):
    with Exporter(gpu_top, before) as exporter:
        metrics = exporter.metrics()
    assert metrics.total("app_frames_total", app="game") == 243
    assert metrics.total("app_frame_interval_seconds_sum", app="game") == approx(5)
    assert metrics.total("app_late_frames_total", app="game", blocker="rival") == 2


@pytest.mark.parametrize("flags, complaint", [
    ("--target-fps 0", "from 1 to 1000"), ("--target-fps nan", "from 1 to 1000"),
    ("--target-fps 60", "judged already"), ("--cpu-detail", "about this kernel")])
def test_a_flag_that_cannot_apply_is_refused(gpu_top, before, flags, complaint):
    assert complaint in gpu_top("hist", "--from", before, *flags.split(), status=2).stderr
