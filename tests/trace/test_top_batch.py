# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""top in a pipe: text, JSON and CSV, with the sort, the filter and the row limit as flags."""

import csv
import os
import re

import pytest
from pytest import approx

from support import Dump
from support.top import rows, three_clients

TRACE = three_clients(4).text()


@pytest.fixture
def top(gpu_top):
    return lambda *flags, input=TRACE, **options: gpu_top(
        "top", "--from", "-", *flags, input=input, **options)


def test_text_has_one_table_per_interval(top):
    tables = top("-n", 3).stdout.split("\n\n")[:-1]
    assert len(tables) == 3
    for table in tables:
        assert "\x1b" not in table
        assert float(re.search(r"(\S+) flips/s", table)[1]) == approx(60, abs=1)
        # Busy, fragment, vertex-compute, jobs per second.
        assert {name: figures[:4] for name, figures in rows(table).items()} == {
            "game": [40, 40, 0, 60], "blur": [20, 0, 20, 60], "shell": [10, 10, 0, 60],
            "whole GPU": [50, 50, 20, 180]}


@pytest.mark.parametrize("flags, names", [
    ("", "game blur shell"),
    ("--reverse", "shell blur game"),
    ("--sort name", "blur game shell"),
    ("--sort engine:vertex-compute", "blur game shell"),
    ("--sort run-p99 --reverse --limit 2", "shell blur"),
    ("--name L", "blur shell"),
    ("-p 80", "blur"),
    ("--gpu mali0 --limit 1", "game"),
])
def test_flags_choose_the_same_rows_in_every_form(top, flags, names):
    flags, names = ["-n", 1, *flags.split()], names.split()
    assert list(rows(top(*flags).stdout)) == [*names, "whole GPU"]
    records = list(csv.DictReader(top("--csv", *flags).stdout.splitlines()))
    assert [record["comm"] for record in records if record["pid"].isdigit()] == names
    dump = Dump.parse(top("--json", *flags).stdout)
    assert dump.labels("process_busy_seconds_total", "comm") == set(names)


def test_json_lines_add_up_to_the_whole(top):
    dumps = Dump.parse_lines(top("--json", "-i", "300ms").stdout)
    assert sum(dump.total("flips_total") for dump in dumps) == 241
    assert sum(dump.total("process_busy_seconds_total", pid=70) for dump in dumps) == approx(
        0.4 * 4, rel=0.001)


def test_csv_is_in_base_units_and_leaves_the_unknown_empty(top):
    records = list(csv.DictReader(top("--csv", "-n", 2).stdout.splitlines()))
    assert [record["pid"] for record in records] == ["70", "80", "90", "all"] * 2
    game = records[4]
    assert float(game["offset_seconds"]) == 1
    assert float(game["busy_ratio"]) == approx(0.4, abs=0.001)
    assert float(game["gpu_seconds_per_frame"]) == approx(0.4 / 60, rel=0.02)
    assert game["wait_p99_seconds"] == game["memory_bytes"] == game["faults_per_second"] == ""


@pytest.mark.parametrize("form", [[], ["--csv"], ["--json"]])
def test_a_hostile_name_stays_text(top, form):
    text = top("-n", 1, *form, input=three_clients(1, ('\x1b[2J,"', "=1+1", "x")).text()).stdout
    assert "[2J" in text and "\x1b" not in text and ",=1+1" not in text


@pytest.mark.parametrize("form", [[], ["--csv"], ["--json"]])
def test_a_closed_pipe_ends_it_quietly(top, form):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert top(*form, stdout=pipe).stderr == ""


def test_output_goes_to_a_file(top, tmp_path):
    assert top("-n", 2, "--csv", "-o", tmp_path / "log.csv").stdout == ""
    assert (tmp_path / "log.csv").read_text() == top("-n", 2, "--csv").stdout


@pytest.mark.parametrize("flags, complaint", [
    ("--sort colour", "wait-p99"),
    ("--json --csv", "one of --json and --csv"),
    ("-i 10us", "1ms or more"),
    ("-o /dev/full", "free some space"),
])
def test_bad_flags_say_what_would_do(top, flags, complaint):
    assert complaint in top(*flags.split(), status=2).stderr


@pytest.mark.parametrize("flags, note", [
    ("--gpu mali7", "no GPU is called 'mali7'; the first is mali0"),
    ("--sort engine:fargment", "no engine is called 'fargment'; the first is fragment"),
])
def test_a_name_that_matches_nothing_is_noted(top, flags, note):
    assert note in top("-n", 1, *flags.split()).stderr
