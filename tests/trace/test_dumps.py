# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The dump format: its schema, what readers accept and refuse, and a dump that must always open."""

import codecs
import gzip
import json

import jsonschema
import pytest

from support import ROOT, Dump, schema
from support.runs import MS, amount, histogram, run, save

# Written by release 0.1.0 on the simulated GPU. Never write it again: add another beside it.
KEPT = ROOT / "tests/data/gpu-top-1.json"
GOOD = run(histogram([MS, 2 * MS]), amount("job_preemptions_total", 1))
TEXT = json.dumps(GOOD)
READERS = [["hist", "--from"], ["merge"], ["diff", KEPT], ["timeline", "--from"], ["top", "--from"]]


def test_the_schema_is_one_and_allows_what_a_later_release_may_add():
    published = json.loads(schema.SCHEMA.read_text())
    jsonschema.Draft7Validator.check_schema(published)
    jsonschema.validate(json.loads(KEPT.read_text()), published)
    jsonschema.validate(with_news(), published)


@pytest.mark.parametrize("old, new", [
    ('"count": 2', '"count": 3'), ('"count": 2', '"count": "2"'), ('"value": 1', '"value": -1'),
    ('"pid": "437"', '"pid": 437'), ('"active"', '"awake"'), ('"buckets"', '"undocumented"'),
    ('"feed"', '"undocumented"')])
def test_the_check_of_every_dump_can_fail(old, new):
    schema.check_output(f"{TEXT}\n".encode())
    with pytest.raises(AssertionError):
        schema.check_output(f"noise\n{TEXT.replace(old, new)}\n".encode())


def test_the_kept_dump_reads_back_as_it_is(gpu_top):
    kept = json.loads(KEPT.read_text())
    for again in gpu_top.hist(KEPT), gpu_top.dump("merge", KEPT):
        assert len(again["series"]) == len(kept["series"]) > 30
        for series in kept["series"]:
            found = again.select(series["name"], **series["labels"])
            assert any(series.items() <= each.items() for each in found), series
        for key in "start_time", "duration_seconds", "context", "sources", "late_frames":
            assert again[key] == kept[key]


@pytest.mark.parametrize("view", [
    *READERS, ["hist", "--csv", "--from"], ["hist", "--html", "--from"], ["diff", "--html", KEPT]],
    ids=lambda view: " ".join(map(str, view[:-1] or view)))
def test_every_view_opens_the_kept_dump(gpu_top, view):
    assert "indexer" in gpu_top(*view, KEPT).stdout


def with_news():
    later = {"name": "warp_stalls_total", "kind": "counter", "value": 1}
    return {**GOOD, "news": {"a": [1]}, "sources": [{**GOOD["sources"][0], "news": None}],
            "series": [{**series, "news": "}"} for series in GOOD["series"]] + [later]}


FORMS = {
    "bom": codecs.BOM_UTF8 + TEXT.encode(),
    "pretty": json.dumps(GOOD, indent=4).encode(),
    "crlf": json.dumps(GOOD, indent="\t").replace("\n", "\r\n").encode() + b"\r\n",
    "sorted": json.dumps(GOOD, sort_keys=True, separators=(",", ":")).encode(),
    "blank lines": f"\n\n{TEXT}\n\n".encode(),
    "utf-16": TEXT.encode("utf-16"),
    "gzip": gzip.compress(TEXT.encode()),
    "other numbers": TEXT.replace("0.003", "3E-3").replace('"count": 2', '"count": 2.0').encode(),
    "unknown fields": json.dumps(with_news()).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_the_file_changes_nothing(gpu_top, form):
    plain = gpu_top.hist("-", input=TEXT)
    assert plain.total("job_run_seconds") == 0.003
    assert gpu_top.hist("-", input=FORMS[form]) == plain


@pytest.mark.parametrize("reader", READERS[:2], ids=lambda reader: reader[0])
def test_metrics_of_a_later_release_are_left_out_with_a_word(gpu_top, reader):
    assert "left out 1 series" in gpu_top(*reader, "-", input=FORMS["unknown fields"]).stderr


def test_the_spelling_of_a_time_or_a_number_is_no_difference(gpu_top, tmp_path):
    a, b = (save(tmp_path / name, run(start_time=time, context={"frequency_hertz": hertz}))
            for name, time, hertz in (("a", "2026-01-31T09:30:00Z", 800), (
                "b", "2026-01-31 10:30:00+01:00", 800.0)))
    found = json.loads(gpu_top("diff", "--json", a, b).stdout)
    assert found["differences"] == [] and found["a"]["start_time"] == found["b"]["start_time"]


FAULTS = {
    "cut short": TEXT[:-20],
    "not a gpu-top dump": '{"traceEvents": []}',
    'its format is "perf/1"': TEXT.replace("gpu-top/1", "perf/1"),
    "upgrade gpu-top": TEXT.replace("gpu-top/1", "gpu-top/2"),
    "not valid JSON": TEXT.replace(", ", " ", 1),
    "duplicate": TEXT.replace('"value": 1', '"value": 1, "value": 2'),
    '"series" is missing': TEXT.replace('"series"', '"serie"'),
    '"duration_seconds" must be a number': TEXT.replace(": 10", ': "10"', 1),
    '"count" is 5, but the buckets hold 2': TEXT.replace('"count": 2', '"count": 5'),
    '"value" must be a whole number': TEXT.replace('"value": 1', '"value": -1'),
    '"value" is too large': TEXT.replace('"value": 1', '"value": 1e30'),
    '"kind" must be "counter"': TEXT.replace('"counter"', '"gauge"'),
    'label "pid" must be a string': TEXT.replace('"437"', "437"),
    '"name" must be of small letters': TEXT.replace("job_run_", "job run "),
    "buckets[0]": TEXT.replace("[[-", "[[0.5], [-"),
    "same name and labels": json.dumps(run(*GOOD["series"] * 2)),
    '"start_time"': json.dumps({**GOOD, "start_time": "31/01/2026"}),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_with_its_file(gpu_top, tmp_path, fault):
    path = tmp_path / "bad.json"
    path.write_text(FAULTS[fault])
    done = gpu_top("hist", "--from", path, status=2)
    assert str(path) in done.stderr and fault in done.stderr and done.stdout == ""


@pytest.mark.parametrize("reader", READERS, ids=lambda reader: reader[0])
@pytest.mark.parametrize("content", [None, b"", TEXT[:-1].encode(), b"\x89PNG\r\n\x1a\n\0\0"],
                         ids=["missing", "empty", "cut", "foreign"])
def test_no_reader_touches_its_output_after_a_fault(gpu_top, tmp_path, reader, content):
    path, output = tmp_path / "bad.json", save(tmp_path / "old.json", GOOD)
    if content is not None:
        path.write_bytes(content)
    message = gpu_top(*reader, path, "-o", output, status=2).stderr
    assert str(path) in message and (content != b"" or "is empty" in message)
    assert Dump.parse(output.read_text()) == GOOD
    assert set(tmp_path.iterdir()) <= {path, output}


@pytest.mark.parametrize("reader", READERS, ids=lambda reader: reader[0])
def test_the_whole_lines_before_a_cut_one_are_read(gpu_top, tmp_path, reader):
    path = tmp_path / "full-disk.jsonl"
    path.write_text(f"{TEXT}\n{TEXT}\n{TEXT[:50]}")
    assert "cut short in line 3" in gpu_top(*reader, path).stderr
    assert gpu_top.hist(path)["duration_seconds"] == 2 * GOOD["duration_seconds"]


def many_series(count=3000):
    return [{"name": "job_preemptions_total", "kind": "counter", "value": pid,
             "labels": {"pid": str(pid), "comm": "}]"}} for pid in range(1, count + 1)]


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("order", [1, -1])
def test_a_long_dump_is_read_whole(gpu_top, order, indent):
    dump = dict(list({**GOOD, "series": many_series(), "offset_seconds": 5}.items())[::order])
    text = json.dumps(dump, indent=indent)
    read = Dump.parse(gpu_top("merge", "-", input=text + text).stdout)
    assert [series["value"] for series in read["series"]] == list(range(2, 6002, 2))
    assert read["offset_seconds"] == 5


def test_a_fault_far_into_a_long_dump_has_its_place(gpu_top):
    text = json.dumps({**GOOD, "series": many_series()}, indent=1)
    line = text[:text.index('"value": 2500')].count("\n") + 1
    for damage, message in (("-1", "series[2499]"), ("?", f"line {line} is not valid JSON")):
        damaged = text.replace('"value": 2500', f'"value": {damage}')
        assert message in gpu_top("merge", "-", input=damaged, status=2).stderr
    twice = json.dumps({**GOOD, "series": many_series() + many_series(1)})
    assert "same name and labels" in gpu_top("merge", "-", input=twice, status=2).stderr
