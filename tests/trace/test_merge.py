# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""`merge`: the parts equal the whole, in any order."""

import itertools
import json
import random
from decimal import Decimal

import pytest

from support import Dump
from support.runs import MS, amount, histogram, owner, run, save
from support.screens import Screen


def figures(dump):
    """All that adds up. An interval's maximum is only a bound, and so is left out."""
    return {(series["name"], *sorted(series["labels"].items())):
            [series.get(key) for key in ("value", "count", "sum", "buckets")]
            for series in dump["series"]
            if series["kind"] != "gauge" and (series.get("value") or series.get("count"))}


def check_intervals(gpu_top, tmp_path, trace, interval):
    lines = gpu_top("hist", "--json", "-i", interval, "--from", trace).stdout.splitlines()
    whole = gpu_top.hist(trace)
    assert len(lines) > 5
    paths = [save(tmp_path / f"{at}.json", Dump.parse(line)) for at, line in enumerate(lines)]
    merged = gpu_top("merge", *paths).stdout
    assert figures(Dump.parse(merged)) == figures(whole)
    for key in "duration_seconds", "sources", "late_frames":
        assert Dump.parse(merged).get(key) == whole.get(key)
    random.Random(1).shuffle(paths)
    assert gpu_top("merge", *paths).stdout == merged
    assert gpu_top("merge", "-", input="\n".join(lines)).stdout == merged


def test_intervals_add_up_to_the_whole(gpu_top, tmp_path):
    dice, screen = random.Random(2), Screen().flips([1] * 30 + [3] + [1] * 30)
    for job in range(100):
        screen.job(100 + job * 0.01, dice.uniform(0.1, 9) * MS, 7 + job % 3, f"p{job % 3}", job % 2)
    (tmp_path / "trace.txt").write_text(screen.text())
    check_intervals(gpu_top, tmp_path, tmp_path / "trace.txt", "73ms")


def test_intervals_of_a_recording_add_up_to_the_whole(gpu_top, shared, tmp_path):
    check_intervals(gpu_top, tmp_path, shared / "traces/kbase/r8/mixed-classic.txt", "50ms")


def device(number):
    return run(histogram([number * MS] * number), amount("job_preemptions_total", number),
               amount("frequency_hertz", 1000 - number, {"gpu": "mali0"}), seconds=number,
               start_time=f"2026-01-0{number}T00:00:00Z",
               context={"kernel": "6.1", "host": f"board{number}",
                        "labels": {"fleet": "lab", "rack": str(number)}})


def test_devices_add_up_alike_in_every_order(gpu_top, tmp_path):
    paths = [save(tmp_path / f"{number}.json", device(number)) for number in (1, 2, 3)]
    (text,) = {gpu_top("merge", *order).stdout for order in itertools.permutations(paths)}
    merged, whole = Dump.parse(text), histogram([MS, 2 * MS, 2 * MS, 3 * MS, 3 * MS, 3 * MS])
    assert {key: merged.one("job_run_seconds")[key] for key in whole} == whole
    assert merged.total("job_preemptions_total") == merged["duration_seconds"] == 6
    assert merged.source("kbase.jobs")["observed_seconds"] == 6
    assert merged.total("frequency_hertz") == 997, "the latest gauge"
    assert merged["context"] == {"kernel": "6.1", "labels": {"fleet": "lab"}}
    assert merged["start_time"] == "2026-01-01T00:00:00Z"


def test_a_merge_may_replace_one_of_its_parts(gpu_top, tmp_path):
    total = save(tmp_path / "total.json", device(1))
    for number in 2, 3:
        gpu_top("merge", "-o", total, total, save(tmp_path / "new.json", device(number)))
    assert Dump.parse(total.read_text()).count("job_run_seconds") == 6


def test_a_rate_divides_by_the_time_that_its_source_observed(gpu_top, tmp_path):
    blind = run(sources=[{"name": "kbase.jobs", "state": "missing"}], seconds=90)
    path = save(tmp_path / "both.jsonl", run(amount("job_preemptions_total", 50)), blind)
    (series,) = json.loads(gpu_top("diff", "--json", path, path).stdout)["series"]
    assert series["rate"]["a"] == 5


def busy_for(seconds):
    return json.dumps(run(amount("engine_busy_seconds_total", "?"))).replace('"?"', seconds)


def test_years_of_time_keep_their_nanoseconds(gpu_top):
    text = gpu_top("merge", "-", input=busy_for("3000000000.000000001") * 3).stdout
    (series,) = json.loads(text, parse_float=Decimal)["series"]
    assert series["value"] == Decimal("9000000000.000000003")


def test_a_sum_that_does_not_fit_is_refused(gpu_top):
    assert "merge fewer" in gpu_top("merge", "-", input=busy_for("1e10") * 2, status=2).stderr


def test_series_with_other_labels_stay_apart_and_an_estimate_stays_one(gpu_top, tmp_path):
    path = save(tmp_path / "two.jsonl", run(amount("job_preemptions_total", 1)),
                run({**amount("job_preemptions_total", 2), "estimate": True},
                    amount("job_preemptions_total", 4, owner(gpu="mali1"))))
    assert [(series["value"], series.get("estimate"))
            for series in gpu_top.dump("merge", path)["series"]] == [(3, True), (4, None)]


@pytest.mark.parametrize("offset, counts", [(10, {"game": 3}), (0, {None: 1, "game": 2})],
                         ids=["the next interval", "another run"])
def test_a_name_that_comes_late_reaches_back_within_one_watch(gpu_top, tmp_path, offset, counts):
    path = save(tmp_path / "two.jsonl", run(histogram([MS], labels=owner(None))),
                run(histogram([MS, MS]), offset_seconds=offset))
    for dump in gpu_top.dump("merge", path), gpu_top.hist(path):
        assert {each["labels"].get("comm"): each["count"] for each in dump["series"]} == counts


def test_by_keeps_the_sum_of_many_devices_small(gpu_top, tmp_path):
    paths = [save(tmp_path / f"{pid}.json",
                  run(histogram([MS] * pid, labels=owner(("ui", "game")[pid % 2], pid=str(pid)))))
             for pid in range(1, 7)]
    merged = Dump.parse(gpu_top("merge", "--by", "name", *paths).stdout)
    assert [(series["labels"], series["count"]) for series in merged["series"]] == [
        ({"comm": "game"}, 9), ({"comm": "ui"}, 12)]
    assert merged["duration_seconds"] == 60
