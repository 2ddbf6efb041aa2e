# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The rules and the dashboard on live servers, over devices that are scraped and that push."""

import json
import re
import time
from contextlib import ExitStack

import pytest
from pytest import approx

from monitoring.exporter import Exporter
from monitoring.servers import FLEET, Prometheus
from monitoring.service import eventually
from support import ROOT, apps

TABLE = re.findall(r'(?m)^X\(\w+, "(\w+)", (\w+), \w+, (\w+), (\w+),\s+\\?\s*"([^"]*)"',
                   (ROOT / "bpf/model/metrics.h").read_text())
PLACES = {"ENGINE": {"gpu": "mali0", "engine": "fragment"}, "GPU": {"gpu": "mali0"},
          "DISPLAY": {"crtc": "0"}, "NOWHERE": {}}


def second_of(app, count, seconds):
    """A dump with every metric, in which an app has so many of everything that long."""
    series = []
    for name, kind, place, owner, detail in TABLE:
        labels = {**PLACES[place], **({"pid": "1", "comm": app} if owner == "PROCESS" else {}),
                  **{key: "1" for key in re.findall(r"\w+", detail)}}
        histogram, _ = apps.runs(count, seconds)
        kind = {"CLOCK": "counter", "AGE": "gauge"}.get(kind, kind.lower())
        series.append({**(histogram if kind == "histogram" else {"kind": kind, "value": 1}),
                       "name": name, "labels": labels})
    return apps.dump(series)


def queries(instance):
    text = (FLEET / "dashboard.json").read_text()
    for name, value in ("__rate_interval", "5m"), ("release", ".*"), ("instance", instance):
        text = text.replace(f"${name}", value)
    # A week's mean, in steps that fit the seconds that this fleet lives.
    dashboard = json.loads(text.replace("[7d:1m]", "[1m:1s]"))
    return ([each["expr"] for panel in dashboard["panels"] for each in panel.get("targets", [])],
            [variable["query"] for variable in dashboard["templating"]["list"]
             if variable["type"] == "query"])


# By device: its way in, its release, and its app's jobs a second with their length.
FLEET_OF_SIX = {
    "fast": ("scrape", "1", "ui", 300, 0.002), "slow": ("push", "1", "ui", 100, 0.04),
    # Here the pusher's slow jobs are too few to matter, and the scraped device sets the p99.
    "many": ("scrape", "2", "ui", 5000, 0.0167), "few": ("push", "2", "ui", 1, 0.2),
    "alone": ("scrape", "2", "game", 100, 0.0101), "leaver": ("push", "2", "clock", 1, 0.002)}


@pytest.mark.parametrize("version", [2, 3])
def test_a_mixed_fleet_has_the_right_p99_and_answers_every_panel(gpu_top, tmp_path, version):
    with ExitStack() as stack:
        devices = {}

        def start(name, *flags):
            _, release, *load = FLEET_OF_SIX[name]
            devices[name] = stack.enter_context(Exporter(
                gpu_top, "-", "--label", f"release={release}", *flags,
                first_input=second_of(*load)))

        def working(probe):
            def step():
                for name, device in devices.items():
                    device.feed(second_of(*FLEET_OF_SIX[name][2:]))
                time.sleep(0.2)
                return probe()
            return eventually(step, store)

        def p99(rule, **labels):
            chosen = ",".join(f'{key}="{value}"' for key, value in labels.items())
            found = store.query(f"{rule}:p99_30m{{{chosen}}} > 0")
            return found[0][1] if len(found) == 1 else 0

        for name in "fast", "many", "alone":
            start(name)
        store = stack.enter_context(Prometheus(
            tmp_path / "store", [device.port for device in devices.values()], version=version))
        # A recorder needs single events, so a second agent on these devices has it.
        trace = apps.trace(tmp_path / "trace.txt", {"ui": [0.002]})
        instances = [f"127.0.0.1:{devices['fast'].port}", "slow"]
        for number, instance in enumerate(instances):
            stack.enter_context(Exporter(
                gpu_top, trace, "--hitches", tmp_path / str(number), "--push", store.write_url,
                "-i", "1s", "--label", f"instance={instance}", "--label", "job=recorder",
                "--label", "release=1"))
        for name in "slow", "few", "leaver":
            start(name, "--push", store.write_url, "-i", "1s", "--label", f"instance={name}")
        working(lambda: p99("release_app:gputop_job_latency_seconds", app="clock")
                and store.query("count(rate(gputop_flips_total[1m]) > 0) == 6"))
        assert devices.pop("leaver").stop() == 0
        # Its series end at once, and not after five minutes.
        assert working(lambda: store.query("instance:gputop_gone:seconds > 2"))[0][0][
            "instance"] == "leaver"

        for rule in ("release_app:gputop_job_latency_seconds",
                     "release_app:gputop_app_frame_interval_seconds"):
            # Within the classic bucket that holds it, or within a native one.
            assert 0.0356 < p99(rule, release="1", app="ui") < 0.0443
            assert 0.0156 < p99(rule, release="2", app="ui") < 0.0178
            assert p99(rule, app="game") == approx(0.0101, rel=0.045)
        assert 0.0356 < p99("app:gputop_job_latency_seconds", app="ui") < 0.0443

        for instance in instances:
            panels, variables = queries(instance)
            assert len(panels) > 50
            assert [query for query in panels
                    if not any(value == value for _, value in store.query(query))] == []
        for variable in variables:
            series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable).groups()
            assert store.api(f"label/{label}/values", **{"match[]": series})
        assert not [rule for group in store.api("rules")["groups"] for rule in group["rules"]
                    if rule.get("lastError")]
        assert b"## GpuTopAgentGone" in store.get("/user/runbook.md").body
