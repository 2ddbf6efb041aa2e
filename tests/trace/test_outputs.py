# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""No command writes over what it reads, or leaves a file half made."""

import os

import pytest

from support.ftrace import job_lines

TRACE = "".join(job_lines())
WRITERS = [("hist", "-o"), ("hist", "-i", "100ms", "-o"), ("top", "-o"), ("timeline", "-o"),
           ("serve", "--textfile")]


@pytest.fixture
def trace(tmp_path):
    path = tmp_path / "trace.txt"
    path.write_text(TRACE)
    os.link(path, tmp_path / "hard")
    os.symlink(path, tmp_path / "soft")
    yield path
    assert {left.read_text() for left in tmp_path.iterdir()} == {TRACE}


@pytest.mark.parametrize("writer", WRITERS, ids=" ".join)
def test_the_input_is_refused_as_output_by_any_name(gpu_top, trace, writer):
    for name in "trace.txt", "./hard", "soft":
        done = gpu_top(*writer, name, "--from", trace, cwd=trace.parent, status=2, timeout=20)
        assert "would destroy it" in done.stderr
    with trace.open() as stdin:
        gpu_top(*writer, trace, "--from", "-", stdin=stdin, status=2, timeout=20)


def test_nor_may_standard_output_append_to_it(gpu_top, trace):
    with trace.open("a") as stdout:
        gpu_top("hist", "-i", "1ms", "--from", trace, stdout=stdout, status=2)


def test_diff_keeps_both_dumps_and_merge_may_replace_one(gpu_top, tmp_path):
    dumps = [tmp_path / "a.json", tmp_path / "b.json"]
    for path in dumps:
        gpu_top("hist", "--from", "-", "-o", path, input=TRACE)
    for path in dumps:
        assert "would destroy it" in gpu_top("diff", *dumps, "-o", path, status=2).stderr
    gpu_top("merge", *dumps, "-o", dumps[0])
    assert gpu_top.hist(dumps[0]).count("job_run_seconds") == 10
