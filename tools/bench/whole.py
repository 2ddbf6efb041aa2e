# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What a device pays for everything: the agent with its defaults, beside ftrace and Perfetto.

A figure is what the guest runs outside idle in a second, above the same load unwatched. The peers
get the tracepoints that gpu-top attaches to. ftrace only buffers them, and Perfetto writes them to
memory. Neither can follow commits, so they get the fence waits that stand in for those. Nobody
scrapes.
"""

import json
import re

from android.programs import become_phone
from bench import report
from bench.busy import STAMP, Cost, Meter

# The programs that take the stamps are watched too, which costs about 0.25 million instructions.
SECONDS = 30
IDLE_SECONDS = 200
SETTLING = 8
TRACING = "/sys/kernel/tracing"
FOR = SETTLING + SECONDS + 1
LOAD = (f"/tmp/gpusim load name=game job=4ms period=16ms for={FOR}"
        f" + name=compute slot=1 job=1ms period=10ms for={FOR} &"
        f" /tmp/kmsflip job=1ms frames={60 * FOR} & client=$!")
LOADED = f"{LOAD}\nsleep {SETTLING}; {STAMP}; sleep {SECONDS}; {STAMP}; wait $client; sleep 1"
# Starting a program would wake the agent.
WAKES = ("for pid in $pids; do while read -r line; do case $line in voluntary*) echo $line;; esac;"
         " done </proc/$pid/status; done")
IDLE = (f"pids=$(pidof gpu-top gpu-top-net || true); sleep {SETTLING};"
        f" {WAKES}; {STAMP}; sleep {IDLE_SECONDS}; {STAMP}; {WAKES}")
AGENT = """watch() {
    : >/tmp/said; gpu-top serve 2>/tmp/said & agent=$!
    until grep -q serving /tmp/said; do sleep 1; done
    "$@"
    /run/busybox wget -q -O /tmp/dump.json http://127.0.0.1:24610/dump.json
    kill $agent; wait $agent
}; watch"""


def per_second(meter: Meter, script: str, watcher: str = "") -> Cost:
    return meter.stretches(script, watcher)[0] / meter.seconds


def typical(meter: Meter, watcher: str = "") -> Cost:
    """The kernel's own upkeep varies from run to run by several percent of what the agent costs."""
    return sorted((per_second(meter, LOADED, watcher) for _ in range(3)),
                  key=lambda cost: cost.instructions)[1]


def tracepoints(meter: Meter) -> list[str]:
    """As SYSTEM/EVENT."""
    targets = {program["target"]
               for program in json.loads(meter.run("gpu-top doctor --json").stdout)["programs"]}
    targets |= {"dma_fence_wait_start", "dma_fence_wait_end"}
    return [event.replace(":", "/")
            for event in meter.run(f"cat {TRACING}/available_events").stdout.split()
            if event.split(":")[1] in targets]


def ftrace(meter: Meter, events: list[str]) -> Cost:
    meter.run("; ".join(f"echo 1 >{TRACING}/events/{event}/enable" for event in events))
    cost = per_second(meter, LOADED)
    written = meter.run(f"cd {TRACING}; head trace; echo >set_event; echo >trace").stdout
    report("events a second", int(re.findall(r"written: \d+/(\d+)", written)[0]) / FOR)
    return cost


def perfetto(meter: Meter, events: list[str]) -> Cost:
    environment = become_phone(meter)
    listed = " ".join(f'ftrace_events: "{event}"' for event in events)
    config = ('buffers { size_kb: 32768 } data_sources { config { name: "linux.ftrace"'
              f" ftrace_config {{ {listed} }} }} }}")
    return per_second(meter, f"""{environment} kill $(cat /tmp/phone/adbd.pid); adb kill-server
        echo '{config}' | perfetto --txt -c - -o /tmp/trace.pftrace & recorder=$!
        {LOADED}
        kill $recorder; wait $recorder; test $(stat -c %s /tmp/trace.pftrace) -gt 1000000""")


def idle(meter: Meter) -> None:
    bare = per_second(meter, IDLE)
    meter.show("serve on an idle device, a second", per_second(meter, IDLE, AGENT) - bare, 50_000)
    counts = [int(count) for count in re.findall(r"switches:\s+(\d+)", meter.output)]
    report("its wake-ups a second, in both processes",
           (sum(counts[len(counts) // 2:]) - sum(counts[:len(counts) // 2])) / meter.seconds,
           at_most=0.5)


def loaded(meter: Meter) -> None:
    bare = typical(meter)
    ours = typical(meter, AGENT) - bare
    series = json.loads(meter.run("cat /tmp/dump.json").stdout)["series"]
    if sum(one["count"] for one in series if one["name"] == "frame_latency_seconds") < 60 * FOR:
        raise RuntimeError("gpu-top did not follow every commit")
    events = tracepoints(meter)
    peers = {"ftrace": (ftrace(meter, events) - bare, 3)}
    if meter.native:
        peers["Perfetto"] = perfetto(meter, events) - bare, 8
    meter.show("serve under load, a second", ours,
               min(cost.instructions / times for cost, times in peers.values()))
    for name, (cost, times) in peers.items():
        meter.show(f"{name} under that load, a second", cost)
        report(f"serve's share of {name}'s", 100 * ours.instructions / cost.instructions, "%",
               at_most=100 / times if meter.kernel.arch.name == "x86_64" else None)


def prepare(meter: Meter) -> None:
    meter.load("vkms")
    meter.load("gpusim")
    meter.run(f"cp {meter.program('tools/kms/kmsflip')} {meter.program('gpusim')} /tmp")


def main() -> None:
    for kernel in "6.1", "6.1-arm64":
        with Meter(kernel) as meter:
            prepare(meter)
            idle(meter)
            loaded(meter)
