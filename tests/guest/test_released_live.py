# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What released versions told of a live kernel is still told, under the same names."""

import json
import re

import pytest

from monitoring.exporter import Metrics
from support import released
from support.released import fields, read

pytestmark = pytest.mark.guest(icount=True, only=True)

# Jobs that are preempted and that fault, and frames that are late for the app and for the GPU.
SCRIPT = """cp {gpusim} {kmsflip} "$(command -v gpu-top)" /tmp; cd /tmp; exec 3>&1 >/dev/null
    ./gpu-top serve --listen 127.0.0.1:24610 & agent=$!
    until /run/busybox wget -q -O - http://127.0.0.1:24610/healthz; do sleep 0.2; done
    ./gpusim load name=game job=6ms period=16ms for=9999 fault=200us fault-every=10 \
        + name=urgent job=500us period=7ms for=9999 priority=high \
        + name=hog job=40ms period=700ms for=9999 priority=high &
    ./kmsflip name=compositor job=1ms rounds=0 frames=20 + sleep=50ms frames=20 + job=40ms &
    ./gpu-top hist --json -d 3 --label release=1 >&3
    ./gpu-top doctor --json >&3
    /run/busybox wget -q -O - http://127.0.0.1:24610/metrics >&3
    kill $agent"""
# These labels are only on some series of a metric, such as late frames of one cause.
OCCASIONAL = {"blocker", "reason"}


def shapes(series):
    return {(name, *sorted(set(labels) - OCCASIONAL)) for name, labels in series}


def dump_shapes(dump):
    return shapes((f"{each['kind']} {each['name']}", each["labels"]) for each in dump["series"])


def exported(text):
    """Types, label sets and bucket bounds: a query can depend on each."""
    samples = Metrics.parse(text)
    return (set(re.findall(r"(?m)^# TYPE .*", text))
            | shapes((each.name, each.labels) for each in samples)
            | {(each.name, each.labels["le"]) for each in samples if "le" in each.labels})


def test_fields_and_metric_names_remain(guest):
    guest.load("gpusim")
    guest.load("vkms")
    script = SCRIPT.format(gpusim=guest.program("gpusim"), kmsflip=guest.program("kmsflip"))
    *documents, metrics = guest.run(script).stdout.split("\n", 2)
    dump, doctor = map(json.loads, documents)
    for folder in released.every_folder():
        old_dump, old_doctor = read(folder / "live.json"), read(folder / "doctor.json")
        assert fields(old_dump) - fields(dump) == set()
        assert dump_shapes(old_dump) - dump_shapes(dump) == set()
        assert fields(old_doctor) - fields(doctor) == set()
        for part in "checks", "sources":
            assert {each["name"] for each in old_doctor[part]} <= {
                each["name"] for each in doctor[part]}
        assert exported((folder / "metrics.prom").read_text()) - exported(metrics) == set()


def test_exit_statuses(guest):
    assert guest.run("gpu-top hist -d 0.1", check=False).returncode == 3
    guest.load("gpusim")
    done = guest.run("gpu-top hist --json -- false", check=False)
    assert done.returncode == 4 and json.loads(done.stdout)["format"] == "gpu-top/1"
