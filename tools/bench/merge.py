# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""How long 1,000 dumps take to merge, and whether memory grows with their number.

Each dump is a busy device's: 20 processes on 2 engines, each with 3 histograms of 60 buckets and
3 counters. The time is the merge's CPU time, the best of three; the memory is its peak RSS.

A fleet's dumps are smaller, and each has pids of its own, so their merge grows with each one. Then
the time must stay in proportion, and so must the memory that it takes to read the result.
"""

import json
import random
import tempfile
from pathlib import Path

from bench import report
from bench.traces import GPU_TOP, Cost, measure

DUMPS = 1000
PROCESSES = 20
ENGINES = ("fragment", "vertex-compute")
HISTOGRAMS = ("job_run_seconds", "job_wait_seconds", "job_latency_seconds")
COUNTERS = ("job_preemptions_total", "job_preempted_seconds_total", "engine_busy_seconds_total")


def dump(dice: random.Random, pids: range = range(700, 700 + PROCESSES), span: int = 60) -> str:
    series: list[dict[str, object]] = []
    for pid in pids:
        for engine in ENGINES:
            labels = {"gpu": "mali0", "engine": engine, "pid": str(pid),
                      "comm": f"client{pid % PROCESSES}"}
            for name in HISTOGRAMS:
                first = dice.randrange(-200, -150)
                buckets = [(first + step, dice.randrange(1, 500)) for step in range(span)]
                series.append({"name": name, "kind": "histogram", "labels": labels,
                               "count": sum(count for _, count in buckets), "buckets": buckets,
                               "sum": round(sum(n * 2 ** (i / 16) for i, n in buckets), 9)})
            series += [{"name": name, "kind": "counter", "labels": labels, "value": 7}
                       for name in COUNTERS]
    return json.dumps({"format": "gpu-top/1", "duration_seconds": 60, "series": series})


def merge(paths: list[str]) -> Cost:
    cost = min(measure([str(GPU_TOP), "merge", *paths]) for _ in range(3))
    values = {series["value"] for series in json.loads(cost.output)["series"] if "value" in series}
    assert values == {7 * len(paths)}, values
    return cost


def fleet(folder: Path) -> None:
    dice = random.Random(2)
    paths = [str(folder / f"{number}.json") for number in range(10 * DUMPS)]
    for number, path in enumerate(paths):
        Path(path).write_text(dump(dice, range(4 * number + 1, 4 * number + 5), span=16))
    few, many = (min(measure([str(GPU_TOP), "merge", *some]) for _ in range(3))
                 for some in (paths[:DUMPS], paths))
    assert many.output.count(b'"name"') == 10 * few.output.count(b'"name"')
    report(f"merge of 10,000 dumps of {Path(paths[0]).stat().st_size // 1000} kB, own pids: "
           "CPU time", many.cpu_seconds, "s")
    report("the same, over that of 1,000", many.cpu_seconds / few.cpu_seconds, "times", at_most=12)
    report("the same with --by name: peak memory",
           measure([str(GPU_TOP), "merge", "--by", "name", *paths]).peak_megabytes, "MB")
    whole = folder / "whole"
    whole.write_bytes(many.output)
    megabytes = len(many.output) / 1e6
    for files, command in ((1, ["hist", "--json", "--from"]), (1, ["hist", "--by=name", "--from"]),
                           (2, ["diff", str(whole)])):
        peak = measure([str(GPU_TOP), *command, str(whole)]).peak_megabytes
        report(f"{command[0]} {command[1] if files == 1 else 'of two'}, {megabytes:.0f} MB a dump: "
               "memory over size", peak / megabytes / files, "times", at_most=3)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        fleet(Path(folder))
    dice = random.Random(1)
    texts = [dump(dice) for _ in range(100)]
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{number}.json" for number in range(DUMPS)]
        for number, path in enumerate(paths):
            Path(path).write_text(texts[number % len(texts)])
        few, many = merge(paths[:DUMPS // 10]), merge(paths)
    report(f"merge of 1,000 dumps of {len(texts[0]) // 1000} kB: CPU time", many.cpu_seconds, "s",
           at_most=10)
    report("merge of 100 dumps: peak memory", few.peak_megabytes, "MB")
    report("merge of 1,000 dumps: peak memory", many.peak_megabytes, "MB",
           at_most=few.peak_megabytes + 1)
