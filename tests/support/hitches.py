# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Reads what `serve --hitches` has written."""

import json

from .pushes import every


def slices(record, category=None):
    """The names of a Perfetto file's slices and instants, by Perfetto's field numbers."""
    return [name.decode() for event in every(record, 1, 11) for name in every(event, 23)
            if not category or every(event, 22) == [category.encode()]]


def summary(record):
    return json.loads(every(record, 1, 26481)[0])


def dump(record):
    return json.loads(every(record, 1, 26480)[0])


def listed(agent):
    """Oldest first."""
    return json.loads(agent.get("/hitches").body)["hitches"][::-1]
