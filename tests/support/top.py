# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""A trace for the live view to replay, and the rows of its table."""

import re

from .screens import Screen

PERIOD = 1 / 60
ROW = re.compile(r"(?m)^[ >] *(?:(?P<pid>\d+) )?(?P<name>whole GPU|\(no name\)|(?<=\d )\S+)"
                 r"(?: \(exited\))? +(?P<figures>[-\d. █-▏#|]+)$")


def three_clients(seconds, names=("game", "blur", "shell")):
    """At 60 frames a second: pid 70 at 40% and 90 at 10% on fragment, and 80 at 20% beside them."""
    screen = Screen().flips([1])
    for _ in range(round(seconds / PERIOD)):
        screen.job(screen.now + 0.05 * PERIOD, 0.4 * PERIOD, 70, names[0])
        screen.job(screen.now + 0.25 * PERIOD, 0.2 * PERIOD, 80, names[1], slot=1)
        screen.job(screen.now + 0.50 * PERIOD, 0.1 * PERIOD, 90, names[2]).flips([1])
    return screen


def rows(text, key="name"):
    """The figures of each process, by "name" or "pid", from the top down. A dash is None."""
    return {row[key]: [None if word == "-" else float(word)
                       for word in re.findall(r"[\d.]+|-", row["figures"])]
            for row in ROW.finditer(text)}
