# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Writes dumps from lists of values, by the format's own definition and without gpu-top."""

import json
import math
from collections import Counter

MS = 1e-3


def bucket(seconds):
    return math.ceil(16 * math.log2(seconds))


def spread(low, high, count=1000):
    return [low + (high - low) * (at + 0.5) / count for at in range(count)]


def exact_percentile(values, percent):
    return sorted(values)[max(0, math.ceil(len(values) * percent / 100) - 1)]


def owner(comm="game", **labels):
    """The labels of a process on an engine. None leaves one out."""
    labels = {"gpu": "mali0", "engine": "fragment", "pid": "437", "comm": comm, **labels}
    return {key: value for key, value in labels.items() if value is not None}


def histogram(values, name="job_run_seconds", labels=None):
    return {"name": name, "kind": "histogram", "labels": owner() if labels is None else labels,
            "count": len(values), "sum": round(math.fsum(values), 9), "max": round(max(values), 9),
            "buckets": sorted(map(list, Counter(map(bucket, values)).items()))}


def amount(name, value, labels=None):
    return {"name": name, "kind": "counter" if name.endswith("_total") else "gauge",
            "labels": owner() if labels is None else labels, "value": value}


def run(*series, seconds=10, **fields):
    source = {"name": "kbase.jobs", "state": "active", "feed": "bpf", "observed_seconds": seconds}
    return {"format": "gpu-top/1", "duration_seconds": seconds, "context": {}, "sources": [source],
            "series": list(series), **fields}


def save(path, *dumps):
    path.write_text("".join(json.dumps(dump) + "\n" for dump in dumps))
    return path
