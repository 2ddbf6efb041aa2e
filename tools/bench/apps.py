# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What watching adds to an app's frame and to a context switch, in guest instructions."""

from bench import report
from bench.busy import busy_per_repeat
from vm import Guest

SWAPS = 20_000
WAKES = 100_000
WATCH = "gpu-top hist --json -o /tmp/dump.json {} --"
LIBRARIES = "LD_PRELOAD=libEGL.so.1:libEGL_mesa.so.0 sleep 100000"


def per_swap(guest: Guest, watcher: str, words: str) -> float:
    return busy_per_repeat(guest, watcher, "tools/apps/presenter",
                           "frames={} period=0 work=0 " + words, SWAPS)


def per_wake(guest: Guest, watcher: str) -> float:
    """Two system calls and two context switches. A timer's cost would vary with other timers."""
    return busy_per_repeat(guest, watcher, "tools/apps/presenter",
                           "frames={} period=0 work=0 windows=0 stall=runnable for=0 always", WAKES)


def main() -> None:
    with Guest("6.1", icount=True) as guest:
        guest.load("gpusim")
        guest.start(LIBRARIES)
        bare = per_wake(guest, "")
        report("a wake-up, with its two context switches, unwatched", bare, "instructions")
        # The least that a probe adds is about 75 for each switch.
        report("added to it", per_wake(guest, WATCH.format("")) - bare, "instructions", at_most=30)
        report("added to it by --cpu-detail", per_wake(guest, WATCH.format("--cpu-detail")) - bare,
               "instructions")
        guest.load("vkms")
        # Under a compositor a swap also reads that thread's counters. One flip a second is enough.
        guest.start(f"{guest.program('tools/kms/kmsflip')} name=weston hz=30 every=30 rounds=0")
        for name, words in (("eglSwapBuffers", ""),
                            ("Mesa's swap with damage", "lookup call=eglSwapBuffersWithDamageKHR")):
            added = per_swap(guest, WATCH.format(""), words) - per_swap(guest, "", words)
            guest.run(f"grep -q '\"frames\": {SWAPS + 1}' /tmp/dump.json")
            report(f"added to {name}", added, "instructions", at_most=3000)
        guest.run(f"cp {guest.program('tools/apps/libvendor.so')} /tmp/libwayland-client.so.0")
        guest.start("LD_PRELOAD=/tmp/libwayland-client.so.0 sleep 100000")
        words = "library=/tmp/libwayland-client.so.0 call=wl_proxy_marshal_array_flags"
        report("added to a Wayland request that is no frame",
               per_swap(guest, WATCH.format(""), words) - per_swap(guest, "", words),
               "instructions")
