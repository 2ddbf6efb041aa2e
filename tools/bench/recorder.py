# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What an armed flight recorder adds to the agent, while nothing sets it off.

The agent's cost is all the instructions that the guest runs outside idle, above the same load
unwatched: probes, traps and user space. The loads are a kiosk, which draws 60 frames a second
beside a worker, and 2,000 jobs a second with no display, where the probes weigh most.
"""

import re

from bench import report
from bench.busy import busy_per_repeat
from vm import Guest

SECONDS = 10
LOADS = {"a kiosk": ("tools/kms/kmsflip", "job=2ms app=3ms frames=60 rounds={}"),
         "2,000 jobs a second": ("gpusim", "load job=400us period=500us for={}")}
# Runs the rest of its arguments beside an agent, and then tells the memory of both processes.
BESIDE = """cat >/tmp/beside <<'END'
flags=$1; shift; : >/tmp/said
gpu-top serve $flags 2>/tmp/said & agent=$!
until grep -q serving /tmp/said; do sleep 1; done
"$@"
cat /proc/$agent/smaps_rollup /proc/$(pgrep gpu-top-net)/smaps_rollup >/tmp/memory
kill $agent; wait $agent
END"""


def measure(guest: Guest, flags: str, program: str, load: str) -> tuple[float, float]:
    """Instructions a second, and megabytes."""
    busy = busy_per_repeat(guest, f"sh /tmp/beside '{flags}'", program, load, SECONDS)
    sizes = re.findall(r"(?m)^Pss: +(\d+)", guest.run("cat /tmp/memory").stdout)
    return busy, sum(map(int, sizes)) * 1024 / 1e6


def main() -> None:
    with Guest("6.1", icount=True) as guest:
        guest.load("vkms")
        guest.load("gpusim")
        guest.run(BESIDE)
        for name, (program, load) in LOADS.items():
            bare = busy_per_repeat(guest, "", program, load, SECONDS)
            plain, plain_megabytes = measure(guest, "", program, load)
            armed, armed_megabytes = measure(guest, "--hitches /tmp/h", program, load)
            guest.run('test -z "$(ls /tmp/h)"')
            report(f"{name}: the agent, a second", plain - bare, "instructions")
            report(f"{name}: an armed recorder adds", 100 * (armed - plain) / (plain - bare), "%",
                   at_most=10)
            report(f"{name}: and to the PSS, its ring included", armed_megabytes - plain_megabytes,
                   "MB", at_most=2)
