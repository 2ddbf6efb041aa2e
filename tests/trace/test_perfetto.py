# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Perfetto's protobuf as a feed: its encodings, its order, its losses and its limits."""

import gzip
import json
import subprocess
import zlib

import pytest
from pytest import approx

from android import wire
from android.traces import Dense, bundle, clocks, generic, packet, processes, typed
from support import Dump
from support.perfetto import MS, START, config, frame, job_events, jobs, mark, slot_event, system


def zstd_stored(data):
    """One frame of one raw block."""
    return b"\x28\xb5\x2f\xfd\x00\x58" + (len(data) << 3 | 1).to_bytes(3, "little") + data


def zstd_zeros(blocks):
    """Each block repeats one byte for 128 KiB."""
    return b"\x28\xb5\x2f\xfd\x00\x58" + b"".join(
        (131072 << 3 | 2 | (left == 1)).to_bytes(3, "little") + b"\0"
        for left in range(blocks, 0, -1))


def deflated(data):
    return wire.field(1, {50: zlib.compress(data)})


def dense_jobs():
    dense = Dense()
    starts, stops = job_events(make=dense)
    return bundle(0, stops, dense.descriptors()) + bundle(1, starts)


def padded(data):
    """As Perfetto writes lengths that it did not know in advance."""
    return b"".join(b"\n" + bytes([len(body) & 127 | 128, len(body) >> 7 | 128, 128, 0]) + body
                    for _, body in wire.fields(data))


def reordered(at_ns, tid, name, fields):
    pairs = [{5: value, 1: key} for key, value in sorted(fields.items(), reverse=bool(tid))]
    return {327: {2: pairs, 1: name}, 2: tid, 1: at_ns}


def assert_jobs(dump, count=10):
    runs = dump.one("job_run_seconds", pid=4100)
    assert (runs["count"], runs["sum"]) == (count, approx(count * 0.003))


def read(gpu_top, trace, status=0):
    done = gpu_top("hist", "--json", "--from", "-", input=trace, status=status)
    return (None if status else Dump.parse(done.stdout)), done.stderr


FORMS = {
    "generic": jobs(), "dense": dense_jobs(), "padded": padded(jobs()),
    "fields in any order": jobs(make=reordered), "zlib": deflated(jobs()),
    "zlib in zlib": deflated(deflated(jobs())), "zstd": wire.field(1, {133: zstd_stored(jobs())}),
    "gzip": gzip.compress(jobs()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_jobs(gpu_top, form):
    dump, errors = read(gpu_top, FORMS[form])
    assert_jobs(dump)
    assert (errors, dump.select("anomalies_total")) == ("", [])
    assert dump.source("kbase.jobs")["feed"] == "perfetto"


@pytest.mark.parametrize("encoding", ["typed", "generic", "dense"])
def test_an_event_with_a_number_is_known_by_its_name_too(gpu_top, encoding):
    dense = Dense()
    make = {"typed": lambda at_ns, tid, name, fields: typed(at_ns, tid, 509, *fields.values()),
            "generic": generic, "dense": dense}[encoding]
    events = [make(START + at * MS, 7, "gpu_frequency", {"gpu_freq": khz, "gpu_id": 0})
              for at, khz in ((0, 585000), (40, 257000))]
    dump, _ = read(gpu_top, bundle(0, events, dense.descriptors()))
    assert dump.total("frequency_seconds_total", hertz=585_000_000) == approx(0.04)


def test_threads_and_names_that_come_last_reach_the_first_event(gpu_top):
    fence = [typed(START + at * MS, tid, number, 7, "mali", 1, "mali.timeline")
             for at, tid, number in ((0, 4133, 414), (5, 300, 416))]
    dump, _ = read(gpu_top, jobs() + bundle(2, fence) + processes(
        START + 9000 * MS, (4100, "org.example.kitefly:game", 10201), threads={4133: 4100}))
    labels = dump.one("app_frame_gpu_seconds")["labels"]
    assert labels == {"pid": "4100", "uid": "10201", "app": "org.example.kitefly",
                      "comm": "le.kitefly:game"}
    assert dump["duration_seconds"] == approx(0.093)


def test_a_pid_that_is_used_again_keeps_both_names(gpu_top):
    again = START + 200 * MS
    dump, _ = read(gpu_top, processes(START, (4100, "/bin/first", 0)) + jobs() + bundle(2, [
        typed(again, 1, 235, 4100, "sh", 0), typed(again + 1, 4100, 236, 4100, "sh", "second")])
        + jobs(4, again + MS))
    assert (dump.count("job_run_seconds", comm="first"),
            dump.count("job_run_seconds", comm="second")) == (10, 4)


def test_a_bundle_on_another_clock_is_moved_to_the_boot_clock(gpu_top):
    starts, _ = job_events()
    _, stops = job_events(start_ns=START - 40_000 * MS)
    pair = {5: 2, 6: 1000 * MS, 7: 41_000 * MS}
    assert_jobs(read(gpu_top, bundle(0, starts) + bundle(1, stops, pair))[0])
    raw = clocks(START, {5: START - 40_000 * MS})
    assert_jobs(read(gpu_top, raw + bundle(0, starts) + bundle(1, stops, {5: 4}))[0])


@pytest.mark.parametrize("step_ns", [0, -60_000 * MS, 3_600_000 * MS])
def test_joined_traces_are_read_one_after_another(gpu_top, step_ns):
    parts = [clocks(at) + config() + mark(2, at) + jobs(10, at) + mark(5, at + 1000 * MS)
             for at in (START, START + step_ns)]
    dump, errors = read(gpu_top, b"".join(parts))
    assert_jobs(dump, 20)
    assert dump["duration_seconds"] == approx(2) and "one after another" in errors


def test_what_lay_in_the_buffer_before_the_start_is_left_out(gpu_top):
    dump, _ = read(gpu_top, config() + mark(2, START) + jobs(3, START - 9000 * MS) + jobs())
    assert_jobs(dump)
    assert dump["duration_seconds"] == approx(0.093)


@pytest.mark.parametrize("ready_ms, dark_ms", [(80, 80), (150, 100), (None, 0)])
def test_the_time_that_perfetto_takes_to_start_is_not_idle(gpu_top, ready_ms, dark_ms):
    ready = mark(1, START + ready_ms * MS) if ready_ms else b""
    dump, _ = read(gpu_top, config() + mark(2, START) + ready + jobs(10, START + 100 * MS)
                   + frame(1, START + MS) + mark(5, START + 200 * MS))
    assert_jobs(dump)
    assert dump.source("kbase.jobs")["observed_seconds"] == approx((200 - dark_ms) / 1000)
    assert dump.source("frametimeline.apps")["observed_seconds"] == approx(0.2)


def test_a_ring_buffer_starts_where_its_events_do(gpu_top):
    dump, errors = read(gpu_top, config() + mark(2, START - 9000 * MS) + jobs()
                        + packet({35: {1: {3: 12}}}, sequence=1))
    assert dump["duration_seconds"] == approx(0.093) and "buffer was full" in errors


def test_nothing_pairs_across_lost_events_and_the_kernels_count_is_told(gpu_top):
    stats = [packet({34: {1: phase, 2: {1: 0, 3: lost}}}) for phase, lost in ((1, 5), (2, 47))]
    dump, errors = read(gpu_top, b"".join([
        jobs(), bundle(0, [slot_event(START + 100 * MS, 1, 4100)]),
        bundle(0, [slot_event(START + 900 * MS, 2)], {3: 1}), *stats]))
    assert_jobs(dump)
    assert dump.total("anomalies_total", anomaly="lost") == 42 and "lost 42 or more" in errors


def test_refused_events_explain_their_sources(gpu_top):
    asked = ["mali/mali_job_slots_event", "power/gpu_work_period", "gpu_mem/gpu_mem_total"]
    start = config(asked) + system() + packet({34: {1: 2, 7: asked[0]}})
    dump, _ = read(gpu_top, start + bundle(0, [typed(START, 1, 340, 0, 0, 4096)]))
    refused = dump.source("kbase.jobs")
    assert refused["state"] == "missing" and asked[0] in refused["why"]
    assert "userdebug" in refused["remedy"] and dump.source("android.work")["state"] == "silent"
    assert (dump["context"]["kernel"], dump["context"]["machine"]) == ("5.10.1", "aarch64")
    assert f"refused {asked[0]}" in read(gpu_top, start, status=3)[1]


@pytest.mark.parametrize("refusal_first", [True, False])
def test_a_refused_source_is_missing_though_its_driver_tells_other_things(gpu_top, refusal_first):
    asked = ["mali/mali_page_fault_insert_pages", "thermal/thermal_temperature",
             "mali/mali_job_slots_event"]
    parts = [packet({34: {1: 2, 6: asked[:2]}}),
             jobs() + packet({7: {15: {1: "thermal_zone3", 2: 61, 3: "G3D"}}}, START)]
    dump, _ = read(gpu_top, config(asked) + b"".join(parts if refusal_first else parts[::-1]))
    faults = dump.source("kbase.faults")
    assert faults["state"] == "missing" and asked[0] in faults["why"]
    assert "events exist" not in faults["why"] and "holds none" not in faults["why"]
    assert dump.source("gpu.thermal")["state"] == dump.source("kbase.jobs")["state"] == "active"


def test_only_packages_that_used_the_gpu_are_named(gpu_top, tmp_path):
    trace = bundle(0, [typed(START, 1, 488, 0, 10201, 100 * MS, 600 * MS, 150 * MS)]) + packet(
        {47: {1: [{1: "org.example.kitefly", 2: 10201}, {1: "org.example.diary", 2: 10202}]}})
    dump, _ = read(gpu_top, trace)
    assert dump.total("uid_busy_seconds_total", app="org.example.kitefly") == approx(0.15)
    gpu_top("timeline", "--from", "-", "-o", tmp_path / "gpu.pftrace", input=trace)
    assert "diary" not in json.dumps(dump)
    assert b"diary" not in (tmp_path / "gpu.pftrace").read_bytes()


def test_polled_values_are_taken_as_events(gpu_top):
    dump, _ = read(gpu_top, packet({7: {15: {1: "thermal_zone3", 2: 61, 3: "G3D"}, 17: 585}}, START)
                   + packet({71: {1: 0, 2: 4100, 3: 8192}}, START + MS))
    assert [dump.total(name) for name in ("temperature_celsius", "frequency_hertz",
                                          "process_memory_bytes")] == [61, 585e6, 8192]


@pytest.mark.parametrize("tail, words", [
    (jobs(10, START + 200 * MS)[:50], "cut short"), (b"\0" * 64, "damaged at byte"),
    (wire.field(1, b"\x0a\x7f"), "1 packet could not"),
    (wire.field(1, {50: b"no zlib"}), "1 packet could not"),
    (bundle(0, [typed(START, 1, 70000, 1)]), "1 events could not")], ids=range(5))
def test_a_damaged_end_leaves_the_rest_with_a_warning(gpu_top, tail, words):
    dump, errors = read(gpu_top, jobs() + tail)
    assert_jobs(dump)
    assert words in errors


LIMITS = {
    "larger than the limit of 32 MiB": lambda: b"\n" + wire.varint(1 << 40) + b"\0",
    "nested deeper than the limit of 2": lambda: deflated(deflated(deflated(jobs()))),
    "unpacks to more than the limit of 32 MiB": lambda: wire.field(1, {133: zstd_zeros(80_000)}),
    "200 times its size": lambda: wire.field(1, {133: zstd_zeros(240)}) * 1000,
}


@pytest.mark.parametrize("words", LIMITS)
def test_what_is_past_a_limit_is_refused(gpu_top, words):
    assert words in read(gpu_top, jobs() + LIMITS[words](), status=2)[1]


def test_a_stream_gives_intervals_before_it_ends_and_leaves_out_what_is_too_late(gpu_top):
    start = config(more={8: 1, 9: 250, 13: 250}) + mark(2, START)
    with subprocess.Popen([gpu_top, "hist", "--json", "-i", "1", "--from", "-"], text=False,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as child:
        child.stdin.write(start + jobs() + mark(3, START + 2100 * MS))
        child.stdin.flush()
        assert_jobs(Dump.parse(child.stdout.readline().decode()))
        rest, errors = child.communicate(jobs(1, START + 500 * MS) + jobs(10, START + 1500 * MS))
    assert_jobs(Dump.parse_lines(rest.decode())[0])
    assert b"2 events came too long after their time" in errors


def test_the_cases_meet_their_rows(gpu_top, shared):
    folder = shared / "traces/cases"
    rows = [row for row in json.loads((folder / "expect.json").read_text())
            if row["file"].endswith(".pftrace")]
    assert len(rows) == 15
    for row in rows:
        found = gpu_top.hist(folder / row["file"]).select(row["metric"], **row["labels"])
        assert sum(series[row["field"]] for series in found) == approx(
            row["value"], abs=row["tolerance"]), row
