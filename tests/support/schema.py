# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Holds dumps against the published schema. The fixtures pass every dump that a test makes here."""

import functools
import json
import re

import fastjsonschema

from .places import ROOT

SCHEMA = ROOT / "docs/gpu-top-1.schema.json"
WHOLE_DUMP = re.compile(rb'(?m)^\{"format": "gpu-top/1", .*\}(?=\r?\n)')


def closed(node):
    """Readers allow unknown fields, but gpu-top may write none that the schema lacks."""
    if node.get("type") == "object" and "properties" in node:
        node.setdefault("additionalProperties", False)
    return node


@functools.cache
def validator():
    return fastjsonschema.compile(json.loads(SCHEMA.read_text(), object_hook=closed))


@functools.lru_cache(maxsize=16)
def check(text):
    """One dump: the schema, and what its descriptions promise."""
    dump = json.loads(text)
    try:
        validator()(dump)
    except fastjsonschema.JsonSchemaValueException as fault:
        raise AssertionError(f"against {SCHEMA.name}, {fault}: {fault.value!r:.300}") from None
    keys = {(series["name"], *sorted(series["labels"].items())) for series in dump["series"]}
    assert len(keys) == len(dump["series"]), "two series have the same name and labels"
    for series in dump["series"]:
        assert series.get("count", 0) == sum(n for _, n in series.get("buckets", [])), series


def check_output(output):
    """Every dump among these bytes."""
    for text in WHOLE_DUMP.findall(output):
        check(text.decode())


def check_guest(guest):
    """The dumps that a guest's commands printed, or left in its folders."""
    if any(".json" in job.command for job in guest.jobs):
        guest.run("cat /tmp/*.json* $SCRATCH/*.json* | grep -a '^{.format.: .gpu-top/1'",
                  check=False)
    for job in guest.jobs:
        check_output(bytes(job.output))
