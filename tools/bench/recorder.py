# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What an armed flight recorder adds to the agent, while nothing sets it off.

The agent's cost is all the instructions that the guest runs outside idle, above the same load
unwatched: probes, traps and user space. The loads are a kiosk, which draws 60 frames a second
beside a worker, and 2,000 jobs a second with no display, where the probes weigh most.
Each is counted in mid-run, since the start of a client varies by more than a recorder costs.
"""

import re

from bench import report
from bench.busy import STAMP, Cost, Meter
from bench.whole import AGENT, per_second, prepare

SECONDS = 30
LOADS = {"a kiosk": f"kmsflip job=2ms app=3ms frames={60 * (SECONDS + 10)}",
         "2,000 jobs a second": f"gpusim load job=400us period=500us for={SECONDS + 10}"}


def measure(meter: Meter, load: str, flags: str | None) -> tuple[Cost, float]:
    """A second's cost, and the megabytes of an agent with these flags."""
    cost = per_second(
        meter, f"/tmp/{load} & sleep 5; {STAMP}; sleep {SECONDS}; {STAMP}; wait $!\n"
        "for pid in $(pidof gpu-top); do cat /proc/$pid/smaps_rollup; done",
        "" if flags is None else AGENT.replace("gpu-top serve", f"gpu-top serve {flags}"))
    return cost, sum(map(int, re.findall(r"(?m)^Pss: +(\d+)", meter.output))) * 1024 / 1e6


def main() -> None:
    with Meter() as meter:
        prepare(meter)
        for name, load in LOADS.items():
            (bare, _), (plain, plain_megabytes), (armed, armed_megabytes) = (
                measure(meter, load, flags) for flags in (None, "", "--hitches /tmp/h"))
            meter.run('test -z "$(ls /tmp/h)"')
            agent, added = plain - bare, armed - plain
            meter.show(f"{name}: the agent, a second", agent)
            meter.show(f"{name}: an armed recorder adds", added, agent.instructions / 10)
            report(f"{name}: and to the PSS, its ring included", armed_megabytes - plain_megabytes,
                   "MB", at_most=2)
