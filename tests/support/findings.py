# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Writes dumps of apps and displays from known frame times, and reads the manual's findings."""

import re

from .places import ROOT
from .runs import MS, amount, histogram, owner

PERIOD = 1 / 60
DISPLAY = {"card": "card0", "crtc": "0"}


def codes_in_the_manual():
    return re.findall(r"(?m)^\| `([a-z-]+)` \|", (ROOT / "docs/findings.md").read_text())[1:]


def process(comm="game", pid="437", **labels):
    return {"pid": pid, "comm": comm, **labels}


def display(intervals):
    return [amount("flips_total", len(intervals), DISPLAY),
            histogram(intervals, "flip_interval_seconds", DISPLAY),
            amount("refresh_period_seconds", round(PERIOD, 9), DISPLAY)]


def work(count, milliseconds, comm="game", pid="437", engine="fragment"):
    """So many jobs of one length."""
    seconds, labels = round(count * milliseconds * MS, 9), owner(comm, pid=pid, engine=engine)
    return [histogram([milliseconds * MS] * count, labels=labels),
            amount("engine_busy_seconds_total", seconds, labels),
            amount("process_busy_seconds_total", seconds, owner(comm, pid=pid, engine=None))]


def app(intervals, comm="game", pid="437", **states):
    """An app's frames, and the milliseconds of each that its thread spent in some states."""
    return [amount("app_frames_total", len(intervals), process(comm, pid)),
            histogram(intervals, "app_frame_interval_seconds", process(comm, pid)),
            *(histogram([milliseconds * MS] * len(intervals), "app_frame_cpu_seconds",
                        process(comm, pid, state=state)) for state, milliseconds in states.items())]


def late_flips(count, cause, **labels):
    return amount("late_frames_total", count, {**DISPLAY, "cause": cause, **labels})


def late_frames(count, cause, **labels):
    return amount("app_late_frames_total", count, process(cause=cause, **labels))
