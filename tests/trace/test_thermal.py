# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Temperature and throttling in traces."""

import json

import pytest
from pytest import approx

from support.ftrace import HEADER, line, start_line, stop_line


def trace(*events):
    """Each event comes with its second. A job makes the trace ten seconds long."""
    return HEADER + "".join(
        [start_line(100), *(line(100 + at, text) for at, text in events), stop_line(110)])


def zone(kind, thousandths):
    return f"thermal_temperature: thermal_zone={kind} id=3 temp_prev=1000 temp={thousandths}"


def cooler(kind, state):
    return f"cdev_update: type={kind} target={state}"


@pytest.mark.parametrize("kind", ["gpu-thermal", "gpu_thermal", "gpuss-0", "G3D", "mtktsgpu"])
def test_the_temperature_is_the_gpus_last(gpu_top, kind):
    dump = gpu_top.hist("-", input=trace(
        (1, zone(kind, 80000)), (2, zone(kind, 61250)), (3, zone("cpu-thermal", 95000))))
    assert dump.one("temperature_celsius", gpu="mali0")["value"] == 61.25
    assert not dump.select("throttled_seconds_total")


def test_the_hottest_working_zone_counts(gpu_top):
    dump = gpu_top.hist("-", input=trace(
        (1, zone("gpuss-0", 70000)), (2, zone("gpuss-1", 72000)), (3, zone("gpuss-1", 65000)),
        (4, zone("gpuss-0", -274000)), (5, zone("gpuss-2", 2147483647))))
    assert dump.one("temperature_celsius")["value"] == 70
    assert dump.total("anomalies_total", anomaly="out-of-range") == 2


@pytest.mark.parametrize("kind", [
    "devfreq-fb000000.gpu", "devfreq-3d00000.qcom,kgsl-3d0", "thermal-gpufreq-0"])
def test_a_cooling_state_above_zero_is_throttling(gpu_top, kind):
    dump = gpu_top.hist("-", input=trace(
        (1, cooler(kind, 1)), (2, cooler(kind, 3)), (3, cooler(kind, 0)),
        (4, cooler("cpufreq-cpu4", 2)), (5, cooler("devfreq-dmc", 2)),
        (6, cooler("devfreq-soc:qcom,gpubw", 2)), (9.5, cooler(kind, 1))))
    series = dump.one("throttled_seconds_total", gpu="mali0")
    assert (series["value"], series.get("estimate")) == (approx(2.5), None)


def test_a_nameless_cooler_is_an_estimate_and_gives_way(gpu_top):
    nameless = [(1, cooler("thermal-devfreq-0", 1)), (3, cooler("thermal-devfreq-0", 0))]
    series = gpu_top.hist("-", input=trace(*nameless)).one("throttled_seconds_total")
    assert (series["value"], series["estimate"]) == (approx(2), True)
    dump = gpu_top.hist("-", input=trace((0.5, cooler("thermal-gpufreq-0", 0)), *nameless))
    assert dump.one("throttled_seconds_total")["value"] == 0


def test_degrees_are_degrees_in_every_output(gpu_top, tmp_path):
    text = trace((1, zone("G3D", 61250)), (2, cooler("thermal-gpufreq-0", 1)))
    saved = tmp_path / "a.json"
    gpu_top("hist", "--from", "-", "-o", saved, input=text)
    assert gpu_top.hist(saved).one("temperature_celsius")["value"] == 61.25
    assert "61.2 C" in gpu_top("hist", "--from", saved).stdout
    gpu_top("diff", saved, saved, "--fail-if", "temperature_celsius>61", status=1)
    gpu_top("diff", saved, saved, "--fail-if", "temperature_celsius>62")
    gpu_top("timeline", "--from", "-", "-o", tmp_path / "t.json", input=text)
    events = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    assert [61.25] in [list(event["args"].values()) for event in events if event["ph"] == "C"]
    assert [event["dur"] for event in events if event.get("cat") == "throttled"] == [8e6]
