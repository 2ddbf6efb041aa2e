# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What watching adds to a flip on vkms, in guest instructions: traps, probes and user space."""

from bench import report
from bench.busy import busy_per_repeat
from vm import Guest

ROUNDS = 100
# Ten flips a round, at a rate that leaves gpu-top's once-a-second work a small share.
STEADY = "hz=500 frames=9 + frames=1"
ONE_LATE = "hz=500 frames=9 + sleep=3ms"


def busy_per_round(guest: Guest, watcher: str, script: str) -> float:
    return busy_per_repeat(guest, watcher, "tools/kms/kmsflip", "rounds={} " + script, ROUNDS)


def main() -> None:
    with Guest("6.1", icount=True) as guest:
        guest.load("vkms")
        watch = "gpu-top hist --json -o /tmp/dump.json --"
        bare, bare_late = (busy_per_round(guest, "", script) for script in (STEADY, ONE_LATE))
        report("a flip on vkms, unwatched", bare / 10, "instructions")
        staged = busy_per_round(guest, watch, STEADY) - bare
        guest.run("grep -q flip_stage_seconds /tmp/dump.json")
        report("added to a flip by drm.flips and drm.frames", staged / 10, "instructions")
        report("added by explaining a late frame",
               busy_per_round(guest, watch, ONE_LATE) - bare_late - staged, "instructions")
        guest.run("grep -q late_frames_total /tmp/dump.json")
        guest.hide_btf()
        report("added to a flip by drm.flips alone, without BTF",
               (busy_per_round(guest, watch, STEADY) - bare) / 10, "instructions")
        guest.run("grep -q flips_total /tmp/dump.json")
