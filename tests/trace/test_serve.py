# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What `serve` exports, how it groups it, and how it starts and ends."""

import gzip
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from pytest import approx

from monitoring.exporter import Exporter, Metrics
from monitoring.servers import promtool
from monitoring.service import Service, eventually, fetch
from support import ROOT, Dump, apps

PROTOBUF = ("application/vnd.google.protobuf;proto=io.prometheus.client.MetricFamily;"
            "encoding=delimited")
KINDS = {"CLOCK": "counter", "AGE": "gauge"}
RUNS = "job_run_seconds_count"


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    return apps.trace(tmp_path_factory.mktemp("serve") / "trace.txt",
                      {"game": [0.002] * 5 + [0.0167] * 3 + [0.0333], "ui": [0.0005] * 4})


@pytest.fixture(scope="module")
def exporter(gpu_top, trace):
    with Exporter(gpu_top, trace, "--label", "release=2.4") as running:
        yield running


def test_a_files_totals_are_served(exporter):
    metrics = exporter.metrics()
    assert metrics.by(RUNS, "app") == {"game": 9, "ui": 4}
    assert metrics.by("engine_busy_seconds_total", "app") == approx({"game": 0.0934, "ui": 0.002})
    assert metrics.total("job_run_seconds_sum", app="game") == approx(0.0934)
    assert all(labels["release"] == "2.4" and "pid" not in labels for _, labels, _ in metrics)


def test_classic_buckets_are_fine_around_frame_times(exporter):
    buckets = {float(labels["le"]): value for _, labels, value
               in exporter.metrics().select("job_run_seconds_bucket", app="game")}
    assert buckets == {bound: 5 * (bound > 0.002) + 3 * (bound > 0.0167) + (bound > 0.0333)
                       for bound in buckets}
    for hertz in 120, 90, 60, 30:
        below = max(bound for bound in buckets if bound < 1 / hertz)
        above = min(bound for bound in buckets if bound > 1 / hertz)
        assert above / below < 1.3 and below * 1.05 < 1 / hertz < above / 1.05


def test_it_describes_itself(exporter, gpu_top):
    metrics = exporter.metrics()
    version = gpu_top("--version").stdout.split()[1]
    assert metrics.total("build_info", version=version) == metrics.total("device_info") == 1
    assert metrics.total("source_state", source="kbase.jobs", state="active") == 1
    assert metrics.total("source_state", source="drm.flips", state="missing") == 1
    for role in "collector", "network":
        assert metrics.total("agent_cpu_seconds_total", role=role) > 0
        assert metrics.total("agent_resident_memory_bytes", role=role) > 1e6


@pytest.mark.parametrize("query, accept, protobuf", [
    ("", "*/*", False),
    ("", f"{PROTOBUF},application/openmetrics-text;version=1.0.0;q=0.8,text/plain;q=0.5", True),
    ("", "application/openmetrics-text;version=1.0.0,text/plain;version=0.0.4;q=0.5", False),
    ("", f"text/plain, {PROTOBUF}; q=0.5", False),
    ("", f"{PROTOBUF};q=0", False),
    ("", PROTOBUF.replace("delimited", "text"), False),
    ("?format=text", PROTOBUF, False),
    ("?format=protobuf", "text/plain", True)])
def test_the_format_is_negotiated(exporter, query, accept, protobuf):
    reply = exporter.get(f"/metrics{query}", {"Accept": accept})
    assert reply.headers["Content-Type"].replace(" ", "") == (
        PROTOBUF if protobuf else "text/plain;version=0.0.4;charset=utf-8")
    assert reply.body.startswith(b"# HELP") != protobuf


@pytest.mark.parametrize("accepted, packed", [
    ("gzip", True), ("br, GZIP;q=0.5", True), ("*", True), ("gzip;q=0, *", False), ("br", False)])
def test_gzip_is_negotiated(exporter, accepted, packed):
    reply = exporter.get("/metrics", {"Accept-Encoding": accepted})
    assert reply.headers["Content-Encoding"] == ("gzip" if packed else None)
    text = gzip.decompress(reply.body) if packed else reply.body
    assert Metrics.parse(text.decode()).total(RUNS) == 13


def test_the_other_paths(exporter, gpu_top, trace):
    assert exporter.get("/healthz")[::2] == (200, b"ok\n")
    dump = Dump.parse(exporter.get("/dump.json").body)
    assert dump["series"] == gpu_top.hist(trace)["series"]
    assert dump["context"]["labels"] == {"release": "2.4"}
    assert [exporter.get(path).status for path in ("/", "/x", "/metrics?format=x")] == [
        200, 404, 400]
    assert fetch(exporter.port, "/metrics", method="DELETE").status == 405


def test_promtool_reads_every_metric_and_hostile_names_stay_text(gpu_top, tmp_path):
    table = re.findall(r'X\(\w+, "(\w+)", (\w+),', (ROOT / "bpf/model/metrics.h").read_text())
    names = ['a"b', "a\nb} 1", "a\\", "\x1b[2J\x9b", "é" * 100, "other"]
    series = [each for pid, name in enumerate(names, 1)
              for each in apps.runs(pid, pid=pid, app=name)]
    for name, kind in table:
        like = apps.runs(1, 1, pid="unknown")[kind != "HISTOGRAM"]
        series.append(dict(like, name=name, kind=KINDS.get(kind, kind.lower())))
    (tmp_path / "all.json").write_bytes(apps.dump(series))
    with Exporter(gpu_top, tmp_path / "all.json") as exporter:
        text = exporter.get("/metrics").body
    # promtool dislikes one name, which dumps have fixed. No other finding may come.
    assert promtool("check", "metrics", text=text) == (
        "status 3: " + "".join(f"gputop_hardware_counter_{kind} metric name should not include type"
                               " 'counter'\n" for kind in ("mean", "total")))
    # The figures of hardware counters are worked out, and not read.
    assert len(table) > 30 and all(f"# TYPE gputop_{name} ".encode() in text for name, _ in table
                                   if not re.search(r"hardware_(per_|.*_ratio)", name))
    assert Metrics.parse(text.decode()).by(RUNS, "app") == {
        'a"b': 1, "a\nb} 1": 2, "a\\": 3, "\\x1b[2J\\x9b": 4, "é" * 64: 5,
        "other (a process)": 6, "unknown": 1}


@pytest.mark.parametrize("by, key, expected", [
    ("app", "app", {"chess.py": 3, "maps.py": 4, "ui": 8}),
    ("name", "app", {"python3": 7, "ui": 8}),
    ("cgroup", "cgroup", {"/a": 1, "/b": 6, "unknown": 8}),
    ("pid", "pid", {"1": 1, "2": 2, "3": 4, "4": 8})])
def test_processes_are_grouped(gpu_top, tmp_path, by, key, expected):
    (tmp_path / "a.json").write_bytes(apps.dump(
        apps.runs(1, pid=1, comm="python3", app="chess.py", cgroup="/a")
        + apps.runs(2, pid=2, comm="python3", app="chess.py", cgroup="/b")
        + apps.runs(4, pid=3, comm="python3", app="maps.py", cgroup="/b")
        + apps.runs(8, pid=4, comm="ui")))
    with Exporter(gpu_top, tmp_path / "a.json", "--by", by) as exporter:
        assert exporter.metrics().by(RUNS, key) == expected


def test_the_busiest_apps_get_the_places(gpu_top, tmp_path):
    trace = apps.trace(tmp_path / "trace.txt", {f"app{n}": [0.05] * n for n in range(1, 7)})
    with Exporter(gpu_top, trace, "--max-apps", 2) as exporter:
        assert exporter.metrics().by(RUNS, "app") == {"app6": 6, "app5": 5, "other": 10}


def test_counters_stay_exact_and_never_fall_while_clients_come_and_go(gpu_top):
    def second(number):
        """100 clients with names of their own, on the same 100 pids every time."""
        return apps.dump([series for pid in range(1, 101)
                          for series in apps.runs(1, pid=pid, comm=f"tool{number}-{pid}")])

    def scrape_at(count):
        return eventually(lambda: (now := exporter.metrics()).total(RUNS) == count and now)

    with Exporter(gpu_top, "-", first_input=second(0)) as exporter:
        before = scrape_at(100)
        for first in range(1, 100, 11):
            exporter.feed(b"".join(second(number) for number in range(first, first + 11)))
            now = scrape_at(100 * (first + 11))
            assert not now.fallen_since(before) and len(now) == len(before)
            assert now.total("engine_busy_seconds_total") == approx(0.002 * now.total(RUNS))
            before = now
        # One-off tools have left places free for an app that does real work.
        exporter.feed(apps.dump(apps.runs(500, pid=1, comm="game")))
        counts = scrape_at(10_500).by(RUNS, "app")
    assert (len(counts), counts["game"], counts["other"]) == (56 + 2, 500, 10_000 - 56)


def test_series_have_a_cap_whatever_the_labels(gpu_top, tmp_path):
    (tmp_path / "a.json").write_bytes(apps.dump([
        {"name": "frequency_seconds_total", "kind": "counter", "value": 1,
         "labels": {"gpu": "mali0", "hertz": str(hertz)}} for hertz in range(5000)]))
    with Exporter(gpu_top, tmp_path / "a.json") as exporter:
        seconds = exporter.metrics().select("frequency_seconds_total")
    assert (len(seconds), sum(sample.value for sample in seconds)) == (4096 + 1, 5000)


def test_the_textfile_is_always_whole_and_ends_with_the_last_totals(gpu_top, tmp_path):
    path = tmp_path / "gpu.prom"
    with Exporter(gpu_top, "-", "--textfile", path, "-i", "10ms",
                  first_input=apps.crowd(tmp_path / "a.json", 50).read_bytes()) as exporter:
        eventually(lambda: RUNS in path.read_text())
        seen = set()
        while len(seen) < 10:
            text = path.read_text()
            assert re.search(r'\ngputop_agent_requests_total{outcome="cut-off"} 0\n$', text)
            assert [found.name for found in tmp_path.glob("*.prom")] == ["gpu.prom"]
            seen.add(text)
        exporter.feed(apps.dump(apps.runs(7, pid=1, comm="late")))
        eventually(lambda: exporter.metrics().total(RUNS) == 57)
    assert Metrics.parse(path.read_text()).total(RUNS) == 57
    assert sorted(found.name for found in tmp_path.iterdir()) == ["a.json", "gpu.prom"]


def test_a_textfile_that_fails_is_reported_once_and_comes_back(gpu_top, trace, tmp_path):
    (tmp_path / "a").mkdir()
    with Exporter(gpu_top, trace, "--textfile", tmp_path / "a/gpu.prom", "-i", "10ms") as exporter:
        (tmp_path / "a").rename(tmp_path / "b")
        eventually(lambda: "cannot write" in exporter.log)
        assert all(exporter.metrics().total(RUNS) == 13 for _ in range(20))
        (tmp_path / "b").rename(tmp_path / "a")
        eventually(lambda: "being written again" in exporter.log)
        assert exporter.log.count("cannot write") == 1


def test_a_textfile_alone_opens_no_port(gpu_top, trace, tmp_path):
    with Service([gpu_top, "serve", "--from", trace, "--textfile", tmp_path / "a.prom"]) as alone:
        alone.wait_until(lambda: "writing" in alone.log)
        pid = alone.process.pid
        assert not Path(f"/proc/{pid}/task/{pid}/children").read_text()
        assert not [fd for fd in Path(f"/proc/{pid}/fd").iterdir() if "socket" in os.readlink(fd)]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_a_signal_leaves_no_process(gpu_top, trace, number):
    with Exporter(gpu_top, trace, start_new_session=True) as exporter:
        status = Path(f"/proc/{exporter.network_pid}/status")
        (os.kill if number == signal.SIGKILL else os.killpg)(exporter.process.pid, number)
        assert exporter.process.wait(60) == (-number if number == signal.SIGKILL else 0)
        eventually(lambda: not status.exists() or "zombie" in status.read_text())
        assert len(exporter.log.splitlines()) == 1


def test_it_ends_when_its_network_process_does(gpu_top, trace):
    with Exporter(gpu_top, trace) as exporter:
        os.kill(exporter.network_pid, signal.SIGKILL)
        assert exporter.process.wait(60) == 2
        assert "network process has ended" in exporter.log


@pytest.mark.parametrize("flags, message", [
    ("--listen 24610", "a numeric address and a port"),
    ("--listen 127.0.0.1:70000", "a numeric address and a port"),
    ("--label app=x", "the metrics use that name"),
    ("--label __name__=x", "the metrics use that name"),
    ("--label release=", "give it a value"),
    ("--by engine", "app, name, cgroup or pid"),
    ("--max-apps 1001", "1 to 1000"),
    ("--push-native", "needs --push"),
    ("-i 5", "needs --push or --textfile"),
    ("--textfile /nonexistent/a.prom", "create its folder"),
    ("--listen 127.0.0.1:0 --from no-such-file", "no-such-file")])
def test_bad_usage_is_refused(gpu_top, trace, flags, message):
    assert message in gpu_top("serve", "--from", trace, *flags.split(), status=2).stderr


def test_a_port_in_use_is_named(gpu_top, trace, exporter):
    address = f"127.0.0.1:{exporter.port}"
    errors = gpu_top("serve", "--from", trace, "--listen", address, status=2).stderr
    assert f"cannot listen on {address}" in errors and "another port" in errors


def test_tls_and_snappy_are_loaded_only_at_need(gpu_top, exporter):
    needed = subprocess.run(["readelf", "-d", gpu_top], capture_output=True, text=True).stdout
    mapped = Path(f"/proc/{exporter.process.pid}/maps").read_text()
    assert "libbpf" in needed and not re.search(r"libssl|libcrypto|libsnappy", needed + mapped)
