# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The two promises: what a release stored still opens whole, and what scripts use is still there.

What only a live kernel gives is in tests/guest/test_released_live.py.
"""

import json
import re

import pytest

from monitoring.exporter import Exporter, Metrics
from monitoring.service import eventually, fetch
from support import Dump
from support.released import OURS, folders, losses, read


@pytest.fixture(params=["ours", "shared"])
def releases(request):
    ours = request.param == "ours"
    return folders(OURS if ours else request.getfixturevalue("shared") / "released")


@pytest.mark.parametrize("command", [["hist", "--json", "--from"], ["top", "--json", "--from"]])
def test_dumps_read_whole(gpu_top, releases, command):
    for path in (folder / name for folder in releases for name in ("live.json", "recording.json")):
        assert losses(read(path), gpu_top.dump(*command, path)) == [], path


def test_intervals_read_whole_and_add_up(gpu_top, releases):
    for path in (folder / "intervals.jsonl" for folder in releases):
        old = Dump.parse_lines(path.read_text())
        new = gpu_top("hist", "--json", "--from", path, "-i", round(old[0]["duration_seconds"], 1))
        assert losses(old, Dump.parse_lines(new.stdout)) == []
        whole = gpu_top.hist(path)
        for name in {series["name"] for series in old[0]["series"] if series["kind"] != "gauge"}:
            assert whole.total(name) == pytest.approx(sum(each.total(name) for each in old)), name


def test_a_recording_gives_what_its_release_read(gpu_top, releases):
    for folder in releases:
        new = gpu_top.hist(folder / "recording.txt.gz")
        assert losses(read(folder / "recording.json"), new) == [], folder


def test_a_comparison_has_the_same_fields_and_values(gpu_top, releases):
    for folder in releases:
        old = read(folder / "diff.json")
        new = gpu_top("diff", "--json", old["a"]["file"], old["b"]["file"], cwd=folder)
        assert losses(old, json.loads(new.stdout)) == [], folder


def test_dumps_still_merge(gpu_top, releases):
    for folder in releases:
        paths = folder / "live.json", folder / "recording.json"
        assert gpu_top.dump("merge", *paths).count("job_run_seconds") == sum(
            Dump(read(path)).count("job_run_seconds") for path in paths) > 0


def test_every_flag_is_still_offered(gpu_top, releases):
    for folder in releases:
        for command, *flags in map(str.split, (folder / "flags.txt").read_text().splitlines()):
            offered = re.findall(r"(?m)^  (?:(-\w),|   ) (--[a-z-]+)",
                                 gpu_top(command, "--help").stdout)
            assert set(flags) <= {flag for pair in offered for flag in pair}, command


def test_every_csv_column_keeps_its_place(gpu_top, releases):
    commands = {"csv-heading.txt": "hist --csv --from live.json",
                "top-csv-heading.txt": "top --csv --from live.json",
                "diff-csv-heading.txt": "diff --csv live.json live.json"}
    for folder in releases:
        for path in {folder / "csv-heading.txt", *folder.glob("*-csv-heading.txt")}:
            old = path.read_text().strip().split(",")
            heading = gpu_top(*commands[path.name].split(), cwd=folder).stdout.splitlines()[0]
            assert heading.split(",")[:len(old)] == old


@pytest.mark.parametrize("status, command", [
    (0, "diff live.json live.json --fail-if job_run_seconds.p99>10%"),
    (1, "diff live.json live.json --fail-if job_run_seconds.p99>1us"),
    (2, "hist --no-such-flag"), (2, "hist --from no-such-file"), (2, "diff live.json flags.txt")])
def test_exit_statuses(gpu_top, status, command):
    gpu_top(*command.split(), status=status, cwd=min(OURS.iterdir()))


def test_routes(gpu_top, releases):
    for folder in releases:
        jobs = Dump(read(folder / "recording.json")).count("job_run_seconds")
        with Exporter(gpu_top, folder / "recording.txt.gz") as agent:
            eventually(lambda: agent.metrics().total("job_run_seconds_count") == jobs)
            for path, status in {"/": 200, "/healthz": 200, "/no-such": 404}.items():
                assert fetch(agent.port, path).status == status, path
            text = fetch(agent.port, "/metrics?format=text").body.decode()
            assert Metrics.parse(text).total("job_run_seconds_count") == jobs
            binary = fetch(agent.port, "/metrics?format=protobuf")
            assert "protobuf" in binary.headers["Content-Type"]
            dump = Dump.parse(fetch(agent.port, "/dump.json").body.decode())
            assert dump.count("job_run_seconds") == jobs
