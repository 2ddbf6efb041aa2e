# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Traces as other tools and devices write them meet the values that come with them."""

import json

import pytest

from support import Dump


def misses(dump, rows):
    found = []
    for row in rows:
        value = sum(series[row["field"]] for series in dump.select(row["metric"], **row["labels"]))
        if abs(value - row["value"]) > row["tolerance"] + 1e-12:
            found.append(f"{row['metric']} {row['labels']} {row['field']}: {value}, "
                         f"not {row['value']}")
    return found + [f"{series['value']} unreadable lines"
                    for series in dump.select("anomalies_total", anomaly="unreadable-line")]


def test_every_text_case_meets_its_rows(gpu_top, shared):
    folder = shared / "traces/cases"
    rows = [row for row in json.loads((folder / "expect.json").read_text())
            if "metric" in row and not row["file"].endswith(".pftrace")]
    wrong = {}
    for name in sorted({row["file"] for row in rows}):
        done = gpu_top("hist", "--json", "--from", folder / name, status=None)
        ours = [row for row in rows if row["file"] == name]
        wrong[name] = [done.stderr] if done.returncode else misses(Dump.parse(done.stdout), ours)
    assert len(wrong) >= 17
    assert {name: found for name, found in wrong.items() if found} == {}


def test_a_pixels_converted_trace_gives_its_runs_its_clock_and_its_flips(gpu_top, shared):
    path = shared / "traces/android/pixel6a-startup-converted.txt.gz"
    checks = json.loads(path.with_name(path.name + ".expect.json").read_text())["checks"]
    dump = gpu_top.hist(path)
    assert misses(dump, [check for check in checks if "metric" in check]) == []
    assert (dump.count("job_run_seconds"), dump.total("flips_total")) == (20, 10)


def test_the_line_that_systrace_adds_restarts_no_time(gpu_top, shared):
    done = gpu_top("hist", "--from", shared / "traces/android/systrace-2012.html.gz", status=None)
    assert "restarts" not in done.stderr and "could not be read" not in done.stderr


def test_joined_recordings_are_two_parts(gpu_top, shared):
    paths = [shared / f"traces/cases/recording-{part}.txt.gz" for part in (1, 2)]
    dump = gpu_top.hist("-", input=b"".join(path.read_bytes() for path in paths))
    assert dump["duration_seconds"] == pytest.approx(2)
    assert max(runs["max"] for runs in dump.select("job_run_seconds")) == pytest.approx(0.043, 0.03)
    for name in "job_run_seconds", "gpu_busy_seconds_total":
        assert dump.total(name) == pytest.approx(sum(gpu_top.hist(path).total(name)
                                                     for path in paths), rel=0.03)
