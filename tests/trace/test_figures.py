# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Every view gives the same derived figure, also where sources observed for different times."""

import csv
import json
import re

import pytest
from pytest import approx

from support.runs import MS, amount, histogram, owner, run, save

GAME = owner(engine=None)


@pytest.fixture
def uneven(tmp_path):
    """Jobs observed for 8 s of 10, and flips for 4: 25% busy, 100 jobs and 50 flips a second."""
    sources = [{"name": name, "state": "active", "feed": "bpf", "observed_seconds": seconds}
               for name, seconds in (("kbase.jobs", 8), ("drm.flips", 4))]
    return save(tmp_path / "uneven.json", run(
        histogram([2 * MS] * 1000), amount("job_preemptions_total", 200),
        amount("process_busy_seconds_total", 2, GAME),
        amount("gpu_busy_seconds_total", 2, {"gpu": "mali0"}),
        amount("flips_total", 200, {"crtc": "0"}), sources=sources))


def top_rows(gpu_top, path):
    return list(csv.DictReader(gpu_top("top", "--from", path, "--csv").stdout.splitlines()))


def test_top_and_hist_agree(gpu_top, uneven):
    (game,) = (row for row in top_rows(gpu_top, uneven) if row["comm"] == "game")
    assert [float(game[key]) for key in ("gpu_seconds_per_frame", "busy_ratio", "jobs_per_second")
            ] == approx([5 * MS, 0.25, 100])
    text = gpu_top("hist", "--from", uneven).stdout
    assert re.search(r"game \(437\) +5.00 ms +2.00", text)
    assert re.search(r"game \(437\) +2.00 s +25.0%", text)
    assert re.search(r"crtc 0 +200 +50.0 ", text)


def test_csv_diff_report_and_timeline_agree(gpu_top, uneven):
    rates = {"process_busy_seconds_total": 0.25, "flips_total": 50}
    table = csv.DictReader(gpu_top("hist", "--from", uneven, "--csv").stdout.splitlines())
    diff = json.loads(gpu_top("diff", uneven, uneven, "--json").stdout)["series"]
    page = gpu_top("hist", "--from", uneven, "--html").stdout
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.S)[1])
    events = json.loads(gpu_top("timeline", "--from", uneven).stdout)["traceEvents"]
    views = {
        "csv": {row["metric"]: float(row["per_second"]) for row in table},
        "diff": {series["name"]: series["rate"]["a"] for series in diff},
        "report": {series["name"]: figures["rate"]
                   for series, figures in zip(data["dump"]["series"], data["figures"])},
        "timeline": {event["name"].split("/s")[0]: max(event["args"].values())
                     for event in reversed(events) if event["ph"] == "C"},
    }
    for view, found in views.items():
        assert {name: found[name] for name in rates} == approx(rates), view


def test_merged_runs_of_which_one_lacks_flips(gpu_top, shared):
    path = shared / "traces/cases/one-run-lacks-flips.json"
    dump = json.loads(path.read_text())
    observed = {source["name"]: source.get("observed_seconds") for source in dump["sources"]}

    def most(name):
        return max(series["value"] for series in dump["series"] if series["name"] == name)

    cost = (most("process_busy_seconds_total") / dump["duration_seconds"]
            / (most("flips_total") / observed["drm.flips"]))
    assert max(float(row["gpu_seconds_per_frame"] or 0) for row in top_rows(gpu_top, path)
               if row["pid"].isdigit()) == approx(cost, rel=1e-3)
    assert f" {cost / MS:.2f} ms " in gpu_top("hist", "--from", path).stdout.split("Cost per")[1]
