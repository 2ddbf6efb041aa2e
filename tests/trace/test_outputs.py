# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""No command writes over what it reads, or leaves a file half made."""

import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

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


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_amid_a_write_leaves_no_temporary_file(gpu_top, tmp_path, number):
    series = [{"name": "job_preemptions_total", "kind": "counter", "labels": {"pid": str(pid)},
               "value": 1} for pid in range(60000)]
    text = json.dumps({"format": "gpu-top/1", "duration_seconds": 1, "series": series})
    for _ in range(20):
        # A shell's background job, which these tests may be, ignores SIGINT.
        with subprocess.Popen(["env", "--default-signal", gpu_top, "merge", "-", "-o",
                               tmp_path / "sum.json"], stdin=subprocess.PIPE) as merge:
            merge.stdin.write(text.encode())
            merge.stdin.close()
            while merge.poll() is None and not any(tmp_path.iterdir()):
                time.sleep(0.001)
            merge.send_signal(number)
        if not (tmp_path / "sum.json").exists():
            break
        (tmp_path / "sum.json").unlink()
    assert merge.returncode == -number and not any(tmp_path.iterdir())


def little_memory(gpu_top, mib):
    if b"__asan_init" in Path(gpu_top).read_bytes():
        return {"env": {"ASAN_OPTIONS": "allocator_may_return_null=1:max_allocation_size_mb=20"}}
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (mib << 20,) * 2)}


def test_a_lack_of_memory_is_told_once(gpu_top):
    packet = b"\n\x80\x80\x80\x0f" + b"\x01" * (30 << 20)
    done = gpu_top("hist", "--from", "-", input=packet, status=2, **little_memory(gpu_top, 24))
    assert done.stderr.count("out of memory") == 1


def test_a_dump_that_does_not_fit_in_memory_is_not_called_damaged(gpu_top):
    limit = little_memory(gpu_top, 60)
    text = '{"format": "gpu-top/1", "context": {"a": [%s0]}}' % ("0," * 4000000)
    errors = gpu_top("merge", "-", input=text, status=2, **limit).stderr
    assert "out of memory" in errors and "JSON" not in errors
