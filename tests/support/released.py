# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What released versions wrote, a folder for each, and how today's output is held against it."""

import json

import pytest

from .places import ROOT, SHARED

OURS = ROOT / "tests/data/released"
# Sentences for people, which may be improved, and what rightly differs in a later version.
FREE = {"why", "remedy", "version"}


def folders(place):
    found = sorted(path for path in place.iterdir() if path.is_dir())
    assert found, f"{place} holds no release"
    return found


def every_folder():
    """For a test too long to run twice: ours, and those of ../shared where that is."""
    return folders(OURS) + (folders(SHARED / "released") if SHARED.is_dir() else [])


def read(path):
    return json.loads(path.read_text())


def losses(old, new, place=""):
    """Each value of `old` that `new` lacks or changes. Fields and named entries may be added."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [loss for key, value in old.items() for loss in (
            [f"{place}.{key} is gone"] if key not in new else
            [] if key in FREE else losses(value, new[key], f"{place}.{key}"))]
    if isinstance(old, list) and isinstance(new, list):
        if all(isinstance(each, dict) and ("name" in each or "key" in each) for each in old):
            return losses(by_name(old), by_name(new), place)
        if len(old) == len(new):
            return [loss for number, pair in enumerate(zip(old, new))
                    for loss in losses(*pair, f"{place}[{number}]")]
    same = new == (pytest.approx(old, rel=1e-9) if isinstance(old, float) else old)
    return [] if same else [f"{place} was {old!r:.200}, and is {new!r:.200}"]


def by_name(entries):
    return {f"{each.get('name') or each['key']}{sorted(each.get('labels', {}).items())}": each
            for each in entries}


def fields(node, place=""):
    """The path and the JSON type of every field."""
    if isinstance(node, dict):
        return {each for key, value in node.items() for each in fields(value, f"{place}.{key}")}
    if isinstance(node, list):
        return {each for value in node for each in fields(value, f"{place}[]")}
    return {(place, "number" if type(node) in (int, float) else type(node).__name__)}
