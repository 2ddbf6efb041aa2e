# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What the live view costs at a one-second refresh, on a 160x50 terminal, with 20 GPU clients.

It runs in a counting guest, whose core does one instruction a nanosecond. CPU is the process's time
on that core, system calls included, from /proc/PID/schedstat. The probes run in other tasks, and
have benchmarks of their own. Memory is read at the end, with the history full.
"""

import re

from bench import report
from bench.busy import STAMP, Cost, Meter
from bench.whole import per_second
from screen.tmux import Tmux
from vm import Guest
from vm.paths import ROOT

SECONDS = 10
IDLE_PROCESSES = 2000
HISTORY_INTERVALS = 240
LOAD = ("gpusim load clients=10 job=500us..3ms period=50ms for=10000"
        " + clients=9 slot=1 job=500us..3ms period=50ms for=10000 &"
        " kmsflip job=1ms rounds=0 &")
SCREENS = {"1": "overview", "2": "latency", "3": "frames", "4": "sources"}


def count(meter: Meter, pid: str) -> tuple[Cost, float]:
    """All that the guest runs in a second, and this process's percent of a core."""
    stat = f"cat /proc/{pid}/schedstat"
    cost = per_second(meter, f"{STAMP}; {stat}; sleep {SECONDS}; {stat}; {STAMP}")
    before, after = (int(ns) for ns in re.findall(r"(?m)^(\d+) \d+ \d+$", meter.output))
    return cost, (after - before) / (SECONDS * 1e7)


def show_share(meter: Meter, pid: str, unwatched: Cost, what: str) -> float:
    """A miss comes with a second's profile.

    That also has the probes, the terminal, and STAMP's own walk of every process's timer.
    """
    cost, share = count(meter, pid)
    if not report(what, share, "% of a core", at_most=0.5):
        print(meter.profile(cost - unwatched), flush=True)
    return share


def megabytes(guest: Guest, pid: str, field: str) -> float:
    return int(guest.run(f"grep {field} /proc/{pid}/status").stdout.split()[1]) * 1024 / 1e6


def main() -> None:
    with Meter() as guest:
        guest.load("vkms")
        guest.load("gpusim")
        guest.run(f"({LOAD}) >/dev/null 2>&1; sleep 2")
        bare, _ = count(guest, "1")
        with Tmux("exec gpu-top", ROOT, 160, 50, guest) as terminal:
            terminal.wait_for("whole GPU")
            for _ in range(HISTORY_INTERVALS // SECONDS):
                terminal.sleep(SECONDS)
            pid = terminal.flag("pane_pid")
            shares = {}
            for key, name in SCREENS.items():
                terminal.press(key)
                terminal.wait_for(f"[{key} ")
                shares[name] = show_share(guest, pid, bare, f"live view, 20 clients, {name}")
            terminal.press("1", "t")
            terminal.wait_for("t interval")
            show_share(guest, pid, bare, "live view, 20 clients, overview since the start")
            terminal.press("t")
            guest.run(f"gpusim load name=idle clients={IDLE_PROCESSES} count=0 linger=1000"
                      f" >/dev/null 2>&1 & until set -- /proc/[0-9]*; [ $# -gt {IDLE_PROCESSES} ];"
                      " do sleep 1; done; sleep 2", timeout=900)
            crowded = show_share(guest, pid, bare,
                                 f"overview, with {IDLE_PROCESSES:,} idle processes too")
            report("that, against none", crowded / shares["overview"], "times", at_most=1.05)
            report("live view, resident", megabytes(guest, pid, "VmRSS"), "MB", at_most=15)
            report("live view, peak resident", megabytes(guest, pid, "VmHWM"), "MB")
