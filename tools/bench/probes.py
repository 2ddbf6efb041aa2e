# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What an event of kbase costs under gpu-top and under its peers, in guest instructions."""

import json
import re
from typing import Any

from bench import report
from vm import Guest
from vm.paths import ROOT

EVENTS = 60_000
JOBS = f"gpusim bench jobs events={EVENTS}"
STATUS = f"gpusim bench status events={EVENTS}"
STREAM = ROOT.parent / "shared/traces/kbase/r51/mixed-sysgraph.txt"
STREAM_EVENTS = ("mali_job_slots_event sysgraph sysgraph_gpu mali_pm_status"
                 " mali_page_fault_insert_pages mali_total_alloc_pages_change")
GPU_TOP = "gpu-top hist --feed bpf --json -o /tmp/dump.json --"
TRACER = "tools/bench/peers/tracer"
BPFTRACE = "bpftrace tools/bench/peers/jobs.bt -c"


class Meter:
    """Runs a load bare and under a watcher. The simulator times the firing, interrupts off."""

    def __init__(self, guest: Guest, machine: str) -> None:
        self.guest = guest
        self.machine = machine
        self.output = ""
        self._bare: dict[str, float] = {}

    def _per_event(self, watcher: str, load: str) -> float:
        self.output = self.guest.run(f"echo '{load}' >/tmp/load; {watcher} " + (
            "'/bin/sh /tmp/load'" if watcher == BPFTRACE else "sh /tmp/load"), timeout=3000).stdout
        result = json.loads(re.findall(r"^\{.*elapsed_ns.*", self.output, re.M)[-1])
        return float(result["elapsed_ns"] / result["events"])

    def cost(self, watcher: str, load: str) -> float:
        if load not in self._bare:
            self._bare[load] = self._per_event("", load)
        return self._per_event(watcher, load) - self._bare[load]

    def show(self, what: str, value: float, at_most: float | None = None) -> float:
        """The targets are set for x86-64."""
        report(f"{self.machine}: {what}", value, "instructions",
               at_most=at_most if self.machine == "x86-64" else None)
        return value

    def expect(self, pattern: str) -> None:
        if not re.search(pattern, self.output):
            raise RuntimeError(f"the peer missed events: no {pattern!r} in {self.output[-500:]}")

    def gpu_top_jobs(self, processes: int, events: int = EVENTS, before: str = "") -> float:
        cost = self.cost(GPU_TOP,
                         f"{before}gpusim bench jobs events={events} processes={processes}")
        series: list[Any] = json.loads(self.guest.run("cat /tmp/dump.json").stdout)["series"]
        runs = sum(one["count"] for one in series
                   if one["name"] == "job_run_seconds" and one["labels"]["pid"].isdigit())
        if runs != events // 2:
            raise RuntimeError(f"{runs} of {events // 2} runs were counted for their own process")
        return cost


def job_slots(meter: Meter) -> None:
    floor = meter.guest.program("tools/bench/peers/floor")
    for kind, what in (("empty", "an empty raw_tp"), ("clock", "a raw_tp that reads the clock")):
        meter.show(f"job-slot event, {what}",
                   meter.cost(f"{floor} {kind} mali_job_slots_event", JOBS))
    meter.show("job-slot event, ftrace", meter.cost(f"{TRACER} mali_job_slots_event", JOBS))
    meter.expect(rf"/{EVENTS}\b")
    meter.show("job-slot event, a hist trigger", meter.cost(f"{TRACER} hist", JOBS))
    meter.expect(rf"Hits: {EVENTS}\b")
    ours = meter.show("job-slot event, gpu-top", meter.gpu_top_jobs(8), at_most=240)
    if meter.guest.native:
        peer = meter.show("job-slot event, bpftrace", meter.cost(BPFTRACE, JOBS))
        meter.expect(rf"@runs: {EVENTS // 2}\b")
        report(f"{meter.machine}: gpu-top's share of bpftrace's cost", 100 * ours / peer, "%",
               at_most=10)
    # Each client's first job on each slot opens rows, so give each as many jobs as a second holds.
    many = meter.show("job-slot event, gpu-top, 1,000 clients", meter.gpu_top_jobs(1000, 600_000))
    report(f"{meter.machine}: 1,000 clients cost more than 8 by", 100 * (many / ours - 1), "%",
           at_most=15)


def with_display(meter: Meter) -> None:
    """From the first flip on, each run is also kept for the causes of late frames."""
    meter.guest.load("vkms")
    flip = f"{meter.guest.program('tools/kms/kmsflip')} frames=5; "
    meter.show("job-slot event, gpu-top, following frames too", meter.gpu_top_jobs(8, before=flip))
    meter.guest.unload("vkms")


def stream(meter: Meter) -> None:
    if not STREAM.exists():
        print(f"skipped the recorded stream: there is no {STREAM}")
        return
    meter.guest.run(f"cp {STREAM} /tmp/stream.txt")
    load = "gpusim replay /tmp/stream.txt flat pid-offset=20000"
    peer = meter.show("recorded stream, ftrace, per event",
                      meter.cost(f"{TRACER} '{STREAM_EVENTS}'", load))
    ours = meter.show("recorded stream, gpu-top, per event", meter.cost(GPU_TOP, load))
    report(f"{meter.machine}: gpu-top's share of ftrace's cost", 100 * ours / peer, "%",
           at_most=100 / 3)


def measure(kernel: str, machine: str) -> None:
    with Guest(kernel, icount=True) as guest:
        guest.load("gpusim")
        meter = Meter(guest, machine)
        job_slots(meter)
        meter.show("repeated mali_pm_status, gpu-top", meter.cost(GPU_TOP, STATUS), at_most=110)
        stream(meter)
        with_display(meter)


def main() -> None:
    measure("6.1", "x86-64")
    measure("6.1-arm64", "arm64")
