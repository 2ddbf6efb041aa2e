# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Many exporters, Debian's Prometheus and VictoriaMetrics, and the files in tools/fleet."""

import contextlib
import json
import random
import re

import pytest
import yaml
from pytest import approx

from monitoring.exporter import Exporter
from monitoring.servers import FLEET, NEWEST, NodeExporter, Prometheus, VictoriaMetrics, promtool
from support import ROOT, apps

DEVICES = 100
RUNS = "gputop_job_run_seconds"
VERSIONS = pytest.mark.parametrize("version", [2, 3])


@VERSIONS
def test_the_shipped_configuration_and_rules_pass_promtool(version):
    assert promtool("check", "config", FLEET / "prometheus.yml", version=version) == ""
    assert promtool("test", "rules", *FLEET.glob("*_test.yml"), version=version) == ""


def test_the_newer_configuration_differs_by_one_key():
    older, newer = (yaml.safe_load(path.read_text()) for path in (FLEET / "prometheus.yml", NEWEST))
    assert newer["scrape_configs"][0].pop("scrape_native_histograms") is True and older == newer
    assert "scrape_native_histograms" in (ROOT / "docs/fleet.md").read_text()


def test_every_alert_is_tested_and_has_its_runbook():
    alerts = {rule["alert"]: rule["annotations"]["runbook_url"].split("#")[1]
              for group in yaml.safe_load((FLEET / "rules.yml").read_text())["groups"]
              for rule in group["rules"] if "alert" in rule}
    assert all(anchor == name.lower() for name, anchor in alerts.items())
    assert set(re.findall(r"(?m)^## (.*)", (FLEET / "runbook.md").read_text())) == set(alerts)
    assert {name for path in FLEET.glob("*_test.yml")
            for name in re.findall(r"- alertname: (\w+)", path.read_text())} == set(alerts)


def check_fleet(gpu_top, folder, traces):
    """Holds one Prometheus over an exporter for each trace against `merge` on their dumps."""
    with contextlib.ExitStack() as stack:
        fleet = [stack.enter_context(Exporter(gpu_top, trace)) for trace in traces]
        prometheus = stack.enter_context(
            Prometheus(folder / "prometheus", [device.port for device in fleet], interval="3s"))
        for number, device in enumerate(fleet):
            (folder / f"{number}.json").write_bytes(device.get("/dump.json").body)
        merged = gpu_top.hist("-", "--by", "none",
                              input=gpu_top("merge", *folder.glob("*.json")).stdout)
        assert prometheus.value(f"count(gputop_build_info) == {DEVICES}")
        compared = set()
        for series in merged["series"]:
            name, value = f"gputop_{series['name']}", prometheus.value
            if series["kind"] == "histogram" and len(merged.select(series["name"])) == 1:
                assert value(f"histogram_count(sum({name}))") == series["count"]
                assert value(f"histogram_sum(sum({name}))") == approx(series["sum"])
                assert value(f"histogram_quantile(0.99, sum({name}))") == approx(series["p99"],
                                                                                 rel=0.05)
            elif series["kind"] == "counter" and series["name"] != "process_busy_seconds_total":
                assert value(f"sum({name})") == approx(merged.total(series["name"]), rel=1e-12)
            else:
                continue
            compared.add(series["name"])
        assert compared >= {"job_run_seconds", "engine_busy_seconds_total"}
        return merged, prometheus.value(f"histogram_quantile(0.99, sum({RUNS}))")


def test_a_hundred_devices_add_up_as_merge_adds_them(gpu_top, tmp_path):
    chance = random.Random(1)
    loads = [{name: [round(chance.lognormvariate(-6 + device / 50, 0.5), 6) for _ in range(count)]
              for name, count in (("game", 50 + device), (f"app{device % 7}", 11))}
             for device in range(DEVICES)]
    merged, p99 = check_fleet(gpu_top, tmp_path, [apps.trace(tmp_path / f"{number}.txt", load)
                                                  for number, load in enumerate(loads)])
    truth = [seconds for load in loads for app in load.values() for seconds in app]
    assert merged.count("job_run_seconds") == len(truth)
    assert p99 == approx(apps.quantile(truth, 0.99), rel=0.05)


def test_a_hundred_devices_on_recorded_traces(gpu_top, shared, tmp_path):
    traces = sorted([*shared.glob("traces/kbase/r*/*.txt"), *shared.glob("traces/drm/*.txt")])
    merged, _ = check_fleet(gpu_top, tmp_path, [traces[n % len(traces)] for n in range(DEVICES)])
    assert merged.count("job_run_seconds") > 10_000 and merged.total("flips_total") > 100


JOBS = [0.002] * 90 + [0.0167] * 10
CLASSIC_P99 = f"histogram_quantile(0.99, sum by (le) ({RUNS}_bucket))"


@pytest.fixture
def trace(tmp_path):
    return apps.trace(tmp_path / "trace.txt", {'ga"me': JOBS})


def check_classic(store, labels=""):
    assert store.value(rf'{RUNS}_count{{app="ga\"me",release="2.4"{labels}}}') == len(JOBS)
    assert store.value(f"{RUNS}_sum") == approx(sum(JOBS))
    assert store.value(CLASSIC_P99) == approx(0.0167, rel=0.07)


@pytest.mark.parametrize("kind", [Prometheus, VictoriaMetrics])
def test_a_push_arrives(gpu_top, trace, tmp_path, kind):
    with kind(tmp_path / "store") as store, Exporter(
            gpu_top, trace, "--push", store.write_url, "-i", "200ms", "--label", "release=2.4",
            "--label", "instance=kiosk-7") as device:
        check_classic(store, ',instance="kiosk-7",job="gpu-top"')
        outcomes = device.metrics().by("agent_pushes_total", "outcome")
        assert outcomes.pop("sent") and not any(outcomes.values()), device


def test_a_native_push_arrives(gpu_top, trace, tmp_path):
    with Prometheus(tmp_path / "store") as store, Exporter(
            gpu_top, trace, "--push", store.write_url, "--push-native"):
        assert store.value(f"histogram_count({RUNS})") == len(JOBS)
        assert store.value(f"histogram_sum({RUNS})") == approx(sum(JOBS))
        for share, seconds in (0.5, 0.002), (0.99, 0.0167):
            assert store.value(f"histogram_quantile({share}, {RUNS})") == approx(seconds, rel=0.05)


def test_otlp_gives_the_series_and_percentiles_of_a_scrape(gpu_top, trace, tmp_path):
    with VictoriaMetrics(tmp_path / "store", version=3) as store, Exporter(
            gpu_top, trace, "--push-otlp", store.otlp_url, "--label", "release=2.4") as device:
        assert store.value(f"{RUNS}_count") == len(JOBS)
        for name, labels, value in device.metrics():
            if not name.startswith("agent_") and "le" not in labels:
                chosen = ",".join(f"{key}={json.dumps(text)}" for key, text in labels.items())
                assert store.value(f"gputop_{name}{{{chosen}}}") == approx(value)
        for share, seconds in (0.5, 0.002), (0.99, 0.0167):
            assert store.value(f"histogram_quantile({share}, {RUNS}_bucket)") == approx(seconds,
                                                                                        rel=0.045)


def test_node_exporter_carries_the_textfile(gpu_top, trace, tmp_path):
    with Exporter(gpu_top, trace, "--textfile", tmp_path / "gpu.prom", "--label", "release=2.4"), \
            NodeExporter(tmp_path) as node, \
            Prometheus(tmp_path / "store", [node.port], native=False) as store:
        check_classic(store)
        assert store.value("node_textfile_scrape_error") == 0
