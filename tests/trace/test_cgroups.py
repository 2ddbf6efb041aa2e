# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Containers: serve, top and hist group processes by cgroup."""

import csv

import pytest

from monitoring.exporter import Exporter
from support import apps

RUNS = "job_run_seconds_count"


@pytest.fixture
def pods(tmp_path):
    path = tmp_path / "pods.json"
    path.write_bytes(apps.dump(apps.runs(3, pid=1, comm="game", cgroup="/pod-a")
                               + apps.runs(4, pid=2, comm="ui", cgroup="/pod-a")
                               + apps.runs(5, pid=3, comm="game", cgroup="/pod-b")
                               + apps.runs(6, pid=4, comm="brief")))
    return path


def test_serve_keeps_both_labels_within_one_cap(gpu_top, pods):
    def counts(*flags):
        with Exporter(gpu_top, pods, *flags) as agent:
            return {(labels.get("app"), labels["cgroup"]): value
                    for _, labels, value in agent.metrics().select(RUNS)}

    assert counts("--by", "app,cgroup") == {("game", "/pod-a"): 3, ("ui", "/pod-a"): 4,
                                            ("game", "/pod-b"): 5, ("brief", "unknown"): 6}
    assert counts("--by", "cgroup,app", "--max-apps", 2) == {
        ("game", "/pod-b"): 5, ("brief", "unknown"): 6, ("other", "other"): 7}
    assert counts("--by", "cgroup") == {(None, "/pod-a"): 7, (None, "/pod-b"): 5,
                                        (None, "unknown"): 6}
    assert "only one of" in gpu_top("serve", "--by", "app,name", status=2).stderr


def test_top_has_a_row_for_each(gpu_top, pods):
    def rows(*flags):
        table = csv.DictReader(gpu_top("top", "--from", pods, "--csv", *flags).stdout.splitlines())
        return {row["comm"]: float(row["jobs_per_second"]) for row in table if row["comm"]}

    assert rows("--by", "cgroup").items() >= {"/pod-a": 7, "/pod-b": 5}.items()
    assert rows("--by", "cgroup", "--name", "pod-b") == {"/pod-b": 5}
    assert rows("--by", "name") == {"game": 8, "ui": 4, "brief": 6}
    assert "no pid" in gpu_top("top", "--by", "cgroup", "-p", 1, status=2).stderr


def test_hist_names_them(gpu_top, pods):
    assert gpu_top.hist(pods, "--by", "cgroup").count("job_run_seconds", cgroup="/pod-a") == 7
    assert "game in /pod-b" in gpu_top("hist", "--from", pods, "--by", "name,cgroup").stdout
