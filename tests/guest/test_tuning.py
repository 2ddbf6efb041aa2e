# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Change something, record again, and diff: on the simulated GPU."""

import json

import pytest
from pytest import approx

from support import Dump
from support.runs import exact_percentile, save
from support.truth import Truth

GAME = "name=game job=3ms..5ms period=8ms"
RULE = ["--fail-if", "job_run_seconds.p99>10%"]


def record(guest, path, load, flags=""):
    return save(path, Dump.parse(
        guest.run(f"gpu-top hist --json {flags} -- gpusim load {load}").stdout))


def changes(done):
    return {(series["name"], series["labels"].get("app")): series
            for series in json.loads(done.stdout)["series"]}


@pytest.mark.guest(icount=True)
def test_a_load_made_a_fifth_slower_reads_as_that_and_fails_the_rule(guest, gpu_top, tmp_path):
    guest.load("gpusim", "clock_mhz=600")
    first = record(guest, tmp_path / "first.json", f"{GAME} count=400 seed=1")
    exact = [run.seconds for run in Truth.read(guest).runs()]
    again = record(guest, tmp_path / "again.json", f"{GAME} count=600 seed=2")
    guest.run("echo 500 >/sys/module/gpusim/parameters/clock_mhz")
    slower = record(guest, tmp_path / "slower.json", f"{GAME} count=400 seed=1")

    same = changes(gpu_top("diff", "--json", first, again, *RULE))
    assert same["job_run_seconds", "game"]["verdict"] == "same"
    done = gpu_top("diff", "--json", first, slower, *RULE, status=1)
    runs = changes(done)["job_run_seconds", "game"]
    for name in "mean", "p50", "p90", "p99", "max":
        assert runs[name]["change_percent"] == approx(20, abs=3) and runs[name]["supported"]
    for percent in 50, 90, 99:
        shown = runs[f"p{percent}"]["a"], gpu_top.hist(first).one("job_run_seconds")[f"p{percent}"]
        assert shown == approx([exact_percentile(exact, percent)] * 2, rel=0.022)
    assert "game, fragment" in done.stderr
    clocks = gpu_top("diff", first, slower).stdout.split("Time at each clock")[1].split("\n\n")[0]
    assert "600 MHz" in clocks and "500 MHz" in clocks


@pytest.mark.slow
@pytest.mark.guest(icount=True)
def test_the_manuals_example_a_lower_priority_helps_the_game(guest, gpu_top, tmp_path):
    guest.load("gpusim")
    load = ("name=game job=3ms..5ms period=16ms for=3"
            " + name=indexer job=8ms..12ms period=37ms for=3 priority=")
    before, after = (record(guest, tmp_path / f"{level}.json", load + level, "--feed tracefs")
                     for level in ("medium", "low"))
    found = changes(gpu_top("diff", "--json", before, after))
    assert found["job_wait_seconds", "game"]["verdict"] == "better"
    assert found["job_latency_seconds", "indexer"]["verdict"] == "worse"
    cut = found["job_run_seconds", "indexer"]
    assert cut["p50"]["change_percent"] < -20 and cut["verdict"] == "changed"
