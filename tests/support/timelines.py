# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Reads a timeline as Perfetto does, and checks what must hold of every one."""

import json
from collections import Counter, defaultdict
from typing import NamedTuple


class Mark(NamedTuple):
    group: str
    row: str
    name: str
    category: str
    start_ns: int
    end_ns: int
    args: dict

    @property
    def seconds(self):
        return (self.end_ns - self.start_ns) / 1e9


class Timeline:
    def __init__(self, text):
        trace = json.loads(text)
        self.about, events = trace["otherData"], trace["traceEvents"]
        names = {(event["pid"], event["tid"]): event["args"]["name"] for event in events
                 if event["ph"] == "M" and "name" in event["args"]}
        self.marks, self.counters = [], defaultdict(list)
        for event in events:
            if event["ph"] == "C":
                self.counters[event["name"]].append((event["ts"] / 1e6, event["args"]["value"]))
            elif event["ph"] in "Xi":
                # Perfetto cuts off, and does not round.
                start_ns = int(event["ts"] * 1000)
                assert start_ns == round(event["ts"] * 1000) and event.get("dur", 0) >= 0, event
                self.marks.append(Mark(
                    names[event["pid"], 0], names[event["pid"], event["tid"]], event["name"],
                    event["cat"], start_ns, start_ns + round(event.get("dur", 0) * 1000),
                    event["args"]))
        self.marks.sort(key=lambda mark: (mark.start_ns, mark.end_ns))
        reached = Counter()
        for mark in self.marks:
            assert mark.start_ns >= reached[mark[:2]] or not mark.seconds, f"{mark} overlaps"
            reached[mark[:2]] = max(reached[mark[:2]], mark.end_ns)

    def select(self, category, **fields):
        return [mark for mark in self.marks if mark.category == category
                and all(getattr(mark, key) == value for key, value in fields.items())]

    def sums(self, *categories):
        """Seconds by GPU, engine and pid."""
        seconds = Counter()
        for mark in self.marks:
            if mark.category in categories:
                seconds[mark.group.removeprefix("GPU "), mark.row.split()[0],
                        mark.args["pid"]] += mark.seconds
        return +seconds


def sums_of(dump, name):
    """The same from a dump."""
    seconds = Counter()
    for series in dump.select(name):
        key = tuple(map(series["labels"].get, ("gpu", "engine", "pid")))
        seconds[key] += series.get("sum", series.get("value"))
    return +seconds
