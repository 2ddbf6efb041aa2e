# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What watching adds to an app's frame and to a context switch, in guest instructions."""

from bench.busy import Cost, Meter

SWAPS = 20_000
WAKES = 100_000
WATCH = "gpu-top hist --json -o /tmp/dump.json {} --"
LIBRARIES = "LD_PRELOAD=libEGL.so.1:libEGL_mesa.so.0 sleep 100000"


def per_swap(meter: Meter, watcher: str, words: str) -> Cost:
    return meter.per_repeat(watcher, "tools/apps/presenter",
                            "frames={} period=0 work=0 " + words, SWAPS)


def per_wake(meter: Meter, watcher: str) -> Cost:
    """Two system calls and two context switches. A timer's cost would vary with other timers."""
    return meter.per_repeat(watcher, "tools/apps/presenter",
                            "frames={} period=0 work=0 windows=0 stall=runnable for=0 always",
                            WAKES)


def main() -> None:
    with Meter() as meter:
        meter.load("gpusim")
        meter.start(LIBRARIES)
        bare = per_wake(meter, "")
        meter.show("a wake-up, with its two context switches, unwatched", bare)
        # The least that a probe adds is about 75 for each switch.
        meter.show("added to it", per_wake(meter, WATCH.format("")) - bare, at_most=30)
        meter.show("added to it by --cpu-detail",
                   per_wake(meter, WATCH.format("--cpu-detail")) - bare)
        meter.load("vkms")
        # Under a compositor a swap also reads that thread's counters. One flip a second is enough.
        meter.start(f"{meter.program('tools/kms/kmsflip')} name=weston hz=30 every=30 rounds=0")
        for name, words in (("eglSwapBuffers", ""),
                            ("Mesa's swap with damage", "lookup call=eglSwapBuffersWithDamageKHR")):
            added = per_swap(meter, WATCH.format(""), words) - per_swap(meter, "", words)
            meter.run(f"grep -q '\"frames\": {SWAPS + 1}' /tmp/dump.json")
            meter.show(f"added to {name}", added, at_most=3000)
        meter.run(f"cp {meter.program('tools/apps/libvendor.so')} /tmp/libwayland-client.so.0")
        meter.start("LD_PRELOAD=/tmp/libwayland-client.so.0 sleep 100000")
        words = "library=/tmp/libwayland-client.so.0 call=wl_proxy_marshal_array_flags"
        meter.show("added to a Wayland request that is no frame",
                   per_swap(meter, WATCH.format(""), words) - per_swap(meter, "", words))
