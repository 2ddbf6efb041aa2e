# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What watching adds to a flip on vkms, in guest instructions: traps, probes and user space."""

from bench import report
from bench.busy import Cost, Meter

ROUNDS = 500
# Ten flips a round, at a rate that leaves gpu-top's once-a-second work a small share.
STEADY = "hz=500 frames=9 + frames=1"
ONE_LATE = "hz=500 frames=9 + sleep=3ms"
WATCH = "gpu-top hist --json -o /tmp/dump.json --"


def per_round(meter: Meter, watcher: str, script: str) -> Cost:
    return meter.per_repeat(watcher, "tools/kms/kmsflip", "rounds={} " + script, ROUNDS)


def measure(meter: Meter) -> None:
    meter.load("vkms")
    bare, bare_late = (per_round(meter, "", script) for script in (STEADY, ONE_LATE))
    meter.show("a flip on vkms, unwatched", bare / 10)
    staged = per_round(meter, WATCH, STEADY) - bare
    meter.run("grep -q flip_stage_seconds /tmp/dump.json")
    meter.show("added to a flip with its stages", staged / 10, 8000)
    if meter.kernel.arch.name == "x86_64":
        report("the same, by the target for fentry, which is not used", staged.instructions / 10,
               "instructions", at_most=3000)
    meter.show("added by explaining a late frame",
               per_round(meter, WATCH, ONE_LATE) - bare_late - staged, 60_000)
    meter.run("grep -q late_frames_total /tmp/dump.json")
    meter.hide_btf()
    meter.show("added to a flip without BTF, and so without stages",
               (per_round(meter, WATCH, STEADY) - bare) / 10)
    meter.run("grep -q flips_total /tmp/dump.json")


def main() -> None:
    for kernel in "6.1", "6.1-arm64":
        with Meter(kernel) as meter:
            measure(meter)
