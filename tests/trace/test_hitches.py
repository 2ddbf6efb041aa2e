# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The flight recorder, on traces: its triggers, its caps, and the ways out for a record."""

import calendar
import gzip
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from pytest import approx

from monitoring.exporter import Exporter
from monitoring.service import eventually
from support import apps, hitches
from support.hitches import listed, slices
from support.mocks import Mock
from support.pushes import attributes, by_the_schema, every
from support.screens import Screen
from support.timelines import Timeline

QUIET = [1] * 400


def stutters(path, gaps, between=QUIET):
    """Steady flips with these gaps, in vblanks, among them; and a job of 2 ms every 20 ms."""
    screen = Screen().flips([*between, *[each for gap in gaps for each in (gap, *between)]])
    for job in range(int((screen.now - 100) * 50)):
        screen.job(100 + job * 0.02, 0.002, 437, "game")
    path.write_text(screen.text())
    return path


def late_vblanks(agent):
    return [round(record["seconds"] * 60) for record in listed(agent)]


def skipped(agent):
    return agent.metrics().total("hitches_skipped_total", reason="rate-limit")


def test_a_record_has_the_seconds_around_and_reads_as_a_dump(gpu_top, tmp_path):
    with Exporter(gpu_top, stutters(tmp_path / "trace.txt", [4]), "--hitches", tmp_path / "h",
                  "--label", "release=2.4") as agent:
        (entry,), (path,) = listed(agent), (tmp_path / "h").iterdir()
        record = agent.get(f"/hitches/{entry['id']}").body
        assert record == path.read_bytes() and entry["bytes"] == len(record)
        assert agent.metrics().by("hitches_total", "trigger")["late-frame"] == 1
        remote = gpu_top.hist(f"{agent.url}/hitches/{entry['id']}")
    assert (entry["trigger"], entry["seconds"]) == ("late-frame", approx(3 / 60, abs=1e-4))
    assert abs(calendar.timegm(time.strptime(entry["time"][:19], "%Y-%m-%dT%H:%M:%S"))
               - time.time()) < 600
    assert slices(record).count("game") == approx((4 + 4 / 60) * 50, abs=1.5)
    assert sum(name.startswith("late frame") for name in slices(record)) == 1
    dump = gpu_top.hist(path)
    assert dump.total("late_frames_total") == 1 and 4 < dump["duration_seconds"] < 6
    assert dump["series"] == remote["series"] and dump["context"]["labels"] == {"release": "2.4"}
    assert dump["context"]["hitch"]["summary"] == entry["summary"]
    assert entry["summary"] in " ".join(gpu_top("hist", "--from", path).stdout.split())


@pytest.mark.parametrize("flags, expected", [
    ([], ["late-frame", "late-frame", "stuck-job"]),
    (["--late-by", "40ms"], ["late-frame", "stuck-job"]),
    (["--stuck-after", "4s"], ["late-frame", "late-frame"]),
    (["--triggers", "reset,stuck-job"], ["stuck-job"])])
def test_serve_and_timeline_have_the_same_thresholds(gpu_top, tmp_path, flags, expected):
    screen = Screen().flips([*QUIET, 2, *QUIET, 4, *QUIET, *QUIET, *QUIET])
    (tmp_path / "trace.txt").write_text(screen.job(123, 3, 9, "miner").text())
    with Exporter(gpu_top, tmp_path / "trace.txt", "--hitches", tmp_path / "h", *flags) as agent:
        records = listed(agent)
    assert [record["trigger"] for record in records] == expected
    assert all(record["comm"] == "miner" for record in records if record["trigger"] == "stuck-job")
    marks = Timeline(gpu_top("timeline", "--from", tmp_path / "trace.txt", "--on-late-frame",
                             *flags).stdout)
    assert ["late-frame"] * len(marks.select("late-frame")) + [
        mark.name for mark in marks.select("trigger")] == expected


def test_a_failed_job_outranks_the_late_frame_that_it_causes(gpu_top, tmp_path):
    screen = Screen().flips([*QUIET, 6, *QUIET])
    for at, event in [(106.6, "submitted: ctx=3 ts=2 inflight=1"),
                      (106.8, "fault: ctx=3 ts=2 type=x")]:
        screen.event(at, f"adreno_cmdbatch_{event}", "game-7")
    screen.event(106.81, "kgsl_pwr_set_state: d_name=kgsl-3d0 state=SLUMBER")
    (tmp_path / "trace.txt").write_text(screen.text())
    with Exporter(gpu_top, tmp_path / "trace.txt", "--hitches", tmp_path / "h") as agent:
        assert [(record["trigger"], record["incidents"]) for record in listed(agent)] == [
            ("failed-job", 2)]


def test_the_rate_limit_counts_what_it_skips_and_has_room_for_worse(gpu_top, tmp_path):
    trace = stutters(tmp_path / "trace.txt", [3] * 9 + [10, 11, 25, 26])
    with Exporter(gpu_top, trace, "--hitches", tmp_path / "h", "--hitches-per-hour", 8) as agent:
        assert late_vblanks(agent) == [2] * 6 + [9, 24] and skipped(agent) == 5


def test_the_rate_limit_passes_with_the_hour(gpu_top, tmp_path):
    screens = [Screen(now=at).flips([*QUIET, 3, *QUIET]) for at in (100, 1400, 2700, 4000)]
    (tmp_path / "trace.txt").write_text(screens[0].text(*screens[1:]))
    with Exporter(gpu_top, tmp_path / "trace.txt", "--hitches", tmp_path / "h",
                  "--hitches-per-hour", 1) as agent:
        assert (len(listed(agent)), skipped(agent)) == (2, 2)


def test_the_folder_keeps_the_worst_and_the_latest_across_a_restart(gpu_top, tmp_path):
    folder = tmp_path / "h"
    with Exporter(gpu_top, stutters(tmp_path / "a.txt", [3]), "--hitches", tmp_path / "sample",
                  "--around", "200ms") as agent:
        cap = 7 * (listed(agent)[0]["bytes"] + 4096)
    flags = "--hitches", folder, "--hitches-size", cap, "--around", "200ms"
    with Exporter(gpu_top, stutters(tmp_path / "a.txt", [2, 20, 2, 15] + [2] * 8), *flags):
        (folder / "notes.txt").write_text("someone else's")
        (folder / ".gpu-top-unfinished").write_text("what a power cut left")
    with Exporter(gpu_top, stutters(tmp_path / "b.txt", [2] * 8 + [4, 3]), *flags) as agent:
        kept, records = late_vblanks(agent), listed(agent)
    assert kept[:2] == [19, 14] and kept[-2:] == [3, 2] and len(kept) < 12
    assert [record["id"] for record in records[-2:]] == [21, 22]
    assert sum(path.stat().st_blocks * 512 for path in folder.glob("*.pftrace")) <= cap
    assert [path.name for path in folder.iterdir() if path.suffix != ".pftrace"] == ["notes.txt"]


def test_an_endless_storm_is_cut_into_bounded_records(gpu_top, tmp_path):
    trace = stutters(tmp_path / "trace.txt", [3] * 400, between=[1] * 12)
    with Exporter(gpu_top, trace, "--hitches", tmp_path / "h", "--hitches-per-hour", 4,
                  "--hitches-size", "400K") as agent:
        records = listed(agent)
        assert len(records) == 3 and skipped(agent) > 5
        assert agent.metrics().total("late_frames_total") == 400
        for record in records:
            assert record["bytes"] < 150 << 10 and record["incidents"] > 10
            assert any("late frame" in name
                       for name in slices(agent.get(f"/hitches/{record['id']}").body))


def test_an_id_is_never_a_path(gpu_top, tmp_path):
    folder = tmp_path / "h"
    folder.mkdir(mode=0o700)
    (tmp_path / "secret").write_text("s3cret")
    (folder / "hitch-000009.pftrace").symlink_to(tmp_path / "secret")
    (folder / "hitch-000002.pftrace").write_bytes(b"\x0a\xff\x01damaged")
    with Exporter(gpu_top, stutters(tmp_path / "trace.txt", [3] * 3), "--hitches", folder) as agent:
        for bad in ("9", "0", "77", "-1", "3x", "3/", "../secret", "..%2fsecret", "%33",
                    "/etc/passwd", "hitch-000003.pftrace", str(2**64 + 3)):
            assert agent.get(f"/hitches/{bad}").status == 404, bad
        ids = [record["id"] for record in listed(agent)] * 5
        with ThreadPoolExecutor(8) as clients:
            bodies = clients.map(lambda number: agent.get(f"/hitches/{number}").body, ids)
        assert [hitches.summary(body)["id"] for body in bodies] == ids == [3, 4, 5] * 5
    with Exporter(gpu_top, tmp_path / "trace.txt") as agent:
        assert agent.get("/hitches").status == agent.get("/hitches/3").status == 404


def test_sigusr1_asks_for_a_record(gpu_top, tmp_path):
    trace = apps.trace(tmp_path / "trace.txt", {"game": [0.002] * 5})
    with Exporter(gpu_top, trace, "--hitches", tmp_path / "h") as agent:
        assert listed(agent) == []
        for pid in agent.network_pid, agent.process.pid:
            os.kill(pid, signal.SIGUSR1)
        (record,) = eventually(lambda: listed(agent))
        assert slices(agent.get("/hitches/1").body) == [record["trigger"]] + ["game"] * 5


def test_a_summary_goes_out_as_a_log_record_after_an_outage_too(gpu_top, tmp_path):
    with Mock(listening=False) as receiver:
        flags = ("--push-otlp", receiver.url, "--spool", tmp_path, "--hitches", tmp_path / "h",
                 "--label", "release=2.4")
        with Exporter(gpu_top, stutters(tmp_path / "a.txt", [4]), *flags) as agent:
            (record,) = listed(agent)
        receiver.listen()
        with Exporter(gpu_top, stutters(tmp_path / "b.txt", []), *flags):
            (request,) = eventually(lambda: [request for request in receiver.requests
                                             if request.path == "/v1/logs"])
    text = by_the_schema(request)
    assert f'body {{ string_value: "{record["summary"]}" }}' in text
    assert "SEVERITY_NUMBER_WARN" in text and 'event_name: "gpu-top.hitch"' in text
    (log,) = every(gzip.decompress(request.body), 1, 2, 2)
    assert attributes(log, 6).items() >= {"release": "2.4", "trigger": "late-frame", "id": 1,
                                          "time": record["time"]}.items()


@pytest.mark.parametrize("flags, message", [
    ("--late-by 5ms", "need --hitches"), ("--hitches {}/h --triggers late", "expected late-frame"),
    ("--hitches {}/h --hitches-per-hour 9999", "at most 3600"),
    ("--hitches {}/no/such", "create the folder above it"),
    ("--hitches {}/h", "has only totals")])
def test_bad_settings_are_refused(gpu_top, tmp_path, flags, message):
    assert message in gpu_top("serve", "--from", apps.crowd(tmp_path / "a.json", 1), "--textfile",
                              tmp_path / "a.prom", *flags.format(tmp_path).split(), status=2).stderr
