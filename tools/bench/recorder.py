# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What an armed flight recorder adds to the agent, while nothing sets it off.

The agent's cost is all the instructions that the guest runs outside idle, above the same load
unwatched: probes, traps and user space. The loads are a kiosk, which draws 60 frames a second
beside a worker, and 2,000 jobs a second with no display, where the probes weigh most.
Each is counted in mid-run, since the start of a client varies by more than a recorder costs.
"""

import re

from bench import report
from bench.busy import STAMP
from vm import Guest

SECONDS = 30
LOADS = {"a kiosk": f"kmsflip job=2ms app=3ms frames={60 * (SECONDS + 10)}",
         "2,000 jobs a second": f"gpusim load job=400us period=500us for={SECONDS + 10}"}


def measure(guest: Guest, load: str, flags: str | None) -> tuple[float, float]:
    """Instructions a second, and the megabytes of an agent with these flags."""
    script = f"/tmp/{load} & sleep 5; {STAMP}; sleep {SECONDS}; {STAMP}; wait $!"
    if flags is not None:
        script = f""": >/tmp/said; gpu-top serve {flags} 2>/tmp/said & agent=$!
            until grep -q serving /tmp/said; do sleep 1; done
            {script}
            cat /proc/$agent/smaps_rollup /proc/$(pgrep gpu-top-net)/smaps_rollup
            kill $agent; wait $agent"""
    text = guest.run(script, timeout=900).stdout
    start, idle_at_start, end, idle_at_end = map(int, re.findall(r"(\d+) nsecs", text))
    return (1e9 * (1 - (idle_at_end - idle_at_start) / (end - start)),
            sum(map(int, re.findall(r"(?m)^Pss: +(\d+)", text))) * 1024 / 1e6)


def main() -> None:
    with Guest("6.1", icount=True) as guest:
        guest.load("vkms")
        guest.load("gpusim")
        guest.run(f"cp {guest.program('tools/kms/kmsflip')} {guest.program('gpusim')} /tmp;"
                  f" {STAMP}; sleep 1")
        for name, load in LOADS.items():
            (bare, _), (plain, plain_megabytes), (armed, armed_megabytes) = (
                measure(guest, load, flags) for flags in (None, "", "--hitches /tmp/h"))
            guest.run('test -z "$(ls /tmp/h)"')
            report(f"{name}: the agent, a second", plain - bare, "instructions")
            report(f"{name}: an armed recorder adds", 100 * (armed - plain) / (plain - bare), "%",
                   at_most=10)
            report(f"{name}: and to the PSS, its ring included", armed_megabytes - plain_megabytes,
                   "MB", at_most=2)
