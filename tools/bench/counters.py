# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What a sample of a G52's counters costs at 1 ms, split among three processes.

It runs in a counting guest, whose core does one instruction a nanosecond. The cost is what
--counters adds to the process's time, from /proc/PID/schedstat. Ours is what is left without the
system calls, which a reader that looks at no sample makes too. Memory is read after one minute and
after ten.
"""

from bench import report
from vm import Guest

SECONDS = 5
LOAD = ("gpusim load name=game job=6ms period=16666us for=9999"
        " + name=compositor job=1.5ms period=16666us for=9999 delay=3ms"
        " + name=compute slot=1 job=4ms period=10ms for=9999")
WATCH = "gpu-top hist -i 1 --json"


def per_sample(guest: Guest, command: str) -> float:
    lines = guest.run(f"{command} >/dev/null & f=/proc/$!/schedstat; sleep 2; cat $f;"
                      f" sleep {SECONDS}; cat $f; kill $!; wait $!", check=False).stdout
    before, after = (int(line.split()[0]) for line in lines.splitlines())
    return (after - before) / (SECONDS * 1000)


def main() -> None:
    with Guest(icount=True) as guest:
        guest.load("gpusim", "core_mask=3")
        guest.start(LOAD)
        added = per_sample(guest, "gpu-top hist --counters") - per_sample(guest, "gpu-top hist")
        floor = per_sample(guest, str(guest.program("tools/bench/peers/samples")))
        report("a sample of a G52, split: with its system calls", added, "instructions")
        report("a sample of a G52, split: ours", added - floor, "instructions", at_most=5000)
        lines = guest.run(f"{WATCH} --counters >/dev/null & for wait in 60 540; do sleep $wait;"
                          " grep RssAnon /proc/$!/status; done; kill $!", timeout=3600).stdout
        first, last = (int(line.split()[1]) for line in lines.splitlines())
        report("counters at 1 ms, growth from one minute to ten", last - first, "kB", at_most=64)
