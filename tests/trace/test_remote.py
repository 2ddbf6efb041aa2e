# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""--from URL, against `serve` and against a server that plays a script of totals."""

import gzip
import json
import signal

import pytest
from pytest import approx

from monitoring.exporter import Exporter
from monitoring.service import Service, eventually
from support import Dump, apps
from support.mocks import Mock, certificate
from support.timelines import Timeline


def total(seconds, series, run="a", exited=(), **fields):
    live = {"run": run, "exited": {f"{pid}.0": True for pid in exited}}
    return 200, {}, apps.dump(series, seconds, context={"host": "kiosk", "live": live}, **fields)


def intervals(gpu_top, script, count):
    with Mock(script) as device:
        done = gpu_top("hist", "--from", device.url, "--json", "-i", "200ms", "-n", count)
    assert {request.path for request in device.requests} == {"/dump.json"}
    return Dump.parse_lines(done.stdout), done.stderr


def counts(dump):
    return {series["labels"].get("comm", "other"): series["count"]
            for series in dump.select("job_run_seconds")}


def test_intervals_are_the_differences_of_totals(gpu_top):
    late = [{"at_seconds": at, "late_seconds": 0.02, "cause": "app"} for at in (90.0, 101.5)]
    (first, second), _ = intervals(gpu_top, [
        total(100, apps.runs(50, pid=1, comm="game"), late_frames=late[:1]),
        total(101, apps.runs(60, pid=1, comm="game") + apps.runs(2, 0.016, pid=2, comm="ui"),
              late_frames=late[:1]),
        total(103, apps.runs(60, pid=1, comm="game") + apps.runs(5, 0.016, pid=2, comm="ui"),
              late_frames=late)], 2)
    assert (counts(first), counts(second)) == ({"game": 10, "ui": 2}, {"ui": 3})
    assert (first["duration_seconds"], second["duration_seconds"]) == (1, 2)
    assert second.source("kbase.jobs")["observed_seconds"] == 2
    assert second.total("engine_busy_seconds_total") == approx(0.048)
    assert "late_frames" not in first
    assert [frame["at_seconds"] for frame in second["late_frames"]] == [1.5]
    assert first["context"] == {"host": "kiosk"}


def test_a_rename_or_a_move_into_other_counts_nothing_twice(gpu_top):
    (renamed, moved), _ = intervals(gpu_top, [
        total(1, apps.runs(50, pid=1, comm="zygote") + apps.runs(9, pid=2, comm="tool")),
        total(2, apps.runs(51, pid=1, comm="chess") + apps.runs(9, pid=2, comm="tool"), exited=[2]),
        total(3, apps.runs(53, pid="other") + apps.runs(9, pid=2, comm="tool"), exited=[2])], 2)
    assert (counts(renamed), counts(moved)) == ({"chess": 1}, {"other": 2})
    assert not renamed.select("engine_busy_seconds_total", comm="tool")


def test_an_outage_and_a_restart_are_told_and_outlasted(gpu_top):
    dumps, errors = intervals(gpu_top, [
        total(100, apps.runs(50, pid=1, comm="game")), (502, {}, b""),
        total(1, apps.runs(4, pid=1, comm="game"), run="b")], 1)
    assert [counts(dump) for dump in dumps] == [{"game": 4}]
    assert all(text in errors for text in ("status 502", "answers again", "has started again"))


def test_ctrl_c_takes_what_came_since_the_last_look(gpu_top, tmp_path):
    with Mock([total(1, apps.runs(1, pid=1, comm="game"))],
              total(2, apps.runs(3, pid=1, comm="game"))) as device, Service(
            [gpu_top, "hist", "--from", device.url, "-o", tmp_path / "a.json"]) as hist:
        eventually(lambda: len(device.requests) > 1)
        device.usual = total(3, apps.runs(8, pid=1, comm="game"))
        hist.process.send_signal(signal.SIGINT)
        assert hist.process.wait(60) == 0
    assert counts(Dump.parse((tmp_path / "a.json").read_text())) == {"game": 7}


@pytest.mark.slow
def test_a_device_that_stays_away_ends_the_watch_with_what_came(gpu_top):
    with Mock([total(1, []), total(3, apps.runs(3, pid=1, comm="game"))], (503, {}, b"")) as device:
        done = gpu_top("hist", "--from", device.url, "--json")
    assert counts(Dump.parse(done.stdout)) == {"game": 3} and "gave up" in done.stderr


def test_serve_relays_another_serve(gpu_top):
    def served(exporter):
        return exporter.metrics().by("job_run_seconds_count", "app")

    with Exporter(gpu_top, "-", first_input=apps.dump(apps.runs(3, pid=1, comm="game"))) as device:
        eventually(lambda: served(device))
        assert Dump.parse(device.get("/dump.json").body)["context"] == {}
        with Exporter(gpu_top, f"{device.url}/metrics") as relay:
            device.feed(apps.dump(apps.runs(4, pid=1, comm="game")))
            assert eventually(lambda: served(relay)) == {"game": 4}


def test_totals_that_do_not_grow_are_read_as_a_file(gpu_top, tmp_path):
    trace = apps.trace(tmp_path / "trace.txt", {"game": [0.002] * 5})
    with Exporter(gpu_top, trace) as device:
        assert gpu_top.hist(device.url)["series"] == gpu_top.hist(trace)["series"]
        assert "game" in gpu_top("top", "--from", device.url).stdout
    pem = certificate(tmp_path / "server.pem", "DNS:localhost")
    with Mock(usual=(200, {}, gzip.compress(trace.read_bytes())), certificate=pem) as site:
        dump = gpu_top.hist(f"https://localhost:{site.port}/trace.gz", env={"SSL_CERT_FILE": pem})
    assert counts(dump) == {"game": 5}


@pytest.mark.parametrize("answer, message", [
    (None, "no connection could be made"),
    ((404, {}, b""), "/dump.json with status 404"),
    ((200, {}, json.dumps({"a": 1}).encode()), "dump"),
    ((200, {}, b"<html>hello</html>\n"), "trace"),
    ((200, {"Content-Length": 1 << 30}, b""), "too large"),
    ((200, {"Content-Length": 100}, b"{"), "without a whole reply")])
def test_a_wrong_address_is_explained(gpu_top, answer, message):
    with Mock(usual=answer, listening=bool(answer)) as device:
        errors = gpu_top("hist", "--from", device.url, "-d", 1, status=2).stderr
    assert message in errors and str(device.port) in errors


def test_a_timeline_has_a_step_for_each_second(gpu_top):
    with Mock([total(at, apps.runs(count, pid=1, comm="game"))
               for at, count in ((1, 50), (2, 150))],
              total(3, apps.runs(400, pid=1, comm="game"))) as device:
        done = gpu_top("timeline", "--from", device.url, "-d", 2)
    (steps,) = Timeline(done.stdout).counters.values()
    assert steps == [(0, 0.2), (1, 0.5), (2, 0)] and "no single events" in done.stderr
