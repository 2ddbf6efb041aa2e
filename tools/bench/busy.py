# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Counts the instructions that an icount guest runs outside idle."""

import re

from vm import Guest


def busy_per_repeat(guest: Guest, watcher: str, program: str, arguments: str,
                    repeats: int) -> float:
    """`arguments` has {} for the count. Two counts are run, so that starting up cancels out."""
    stamp = "grep -E \"^now at|idle_sleeptime\" /proc/timer_list"
    runs = [f"/tmp/client {arguments.format(count)}; {stamp}" for count in (1, 1, 1 + repeats)]
    done = guest.run(f"cp {guest.program(program)} /tmp/client;"
                     f" {watcher} sh -ec '{stamp}; {'; '.join(runs)}'")
    numbers = [int(number) for number in re.findall(r"(\d+) nsecs", done.stdout)]
    busy = [now - idle for now, idle in zip(numbers[::2], numbers[1::2])]
    return (busy[3] - 2 * busy[2] + busy[1]) / repeats
