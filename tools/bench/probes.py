# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What an event of kbase costs under gpu-top and under its peers, in guest instructions."""

import json
import re
from typing import Any

from bench import report
from bench.busy import STAMP, Cost, Meter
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


class Firing:
    """Runs a load bare and under a watcher. The simulator times the firing, interrupts off."""

    def __init__(self, meter: Meter) -> None:
        self.guest = meter
        self.machine = meter.kernel.arch.name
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
        self.guest.show(what, Cost(value), at_most)
        return value

    def expect(self, pattern: str) -> None:
        if not re.search(pattern, self.output):
            raise RuntimeError(f"the peer missed events: no {pattern!r} in {self.output[-500:]}")

    def gpu_top_jobs(self, what: str, load: str = JOBS, events: int = EVENTS,
                     at_most: float | None = 220) -> float:
        cost = self.cost(GPU_TOP, load)
        series: list[Any] = json.loads(self.guest.run("cat /tmp/dump.json").stdout)["series"]
        runs = sum(one["count"] for one in series
                   if one["name"] == "job_run_seconds" and one["labels"]["pid"].isdigit())
        if runs != events // 2:
            raise RuntimeError(f"{runs} of {events // 2} runs were counted for their own process")
        places = self._profile(load).places if at_most and self.guest.native else {}
        self.guest.show(f"job-slot event, gpu-top, {what}", Cost(cost, places), at_most)
        return cost

    def _profile(self, load: str) -> Cost:
        before, _, jobs = load.rpartition(";")
        watched, bare = (self.guest.stretches(f"{before}\n{STAMP}; {jobs}; {STAMP}", watcher)[0]
                         for watcher in (GPU_TOP, ""))
        return (watched - bare) / EVENTS


def job_slots(firing: Firing) -> None:
    floor = firing.guest.program("tools/bench/peers/floor")
    for kind, what in (("empty", "an empty raw_tp"), ("clock", "a raw_tp that reads the clock")):
        firing.show(f"job-slot event, {what}",
                    firing.cost(f"{floor} {kind} mali_job_slots_event", JOBS))
    firing.show("job-slot event, ftrace", firing.cost(f"{TRACER} mali_job_slots_event", JOBS))
    firing.expect(rf"/{EVENTS}\b")
    firing.show("job-slot event, a hist trigger", firing.cost(f"{TRACER} hist", JOBS))
    firing.expect(rf"Hits: {EVENTS}\b")
    ours = firing.gpu_top_jobs("two deep")
    firing.gpu_top_jobs("one deep", f"{JOBS} shallow")
    if firing.guest.native:
        peer = firing.show("job-slot event, bpftrace", firing.cost(BPFTRACE, JOBS))
        firing.expect(rf"@runs: {EVENTS // 2}\b")
        report(f"{firing.machine}: gpu-top's share of bpftrace's cost", 100 * ours / peer, "%",
               at_most=10)
    # Each client's first job on each slot opens rows, so give each as many jobs as a second holds.
    many = firing.gpu_top_jobs("1,000 clients", "gpusim bench jobs events=600000 processes=1000",
                               600_000, None)
    report(f"{firing.machine}: 1,000 clients cost more than 8 by", 100 * (many / ours - 1), "%",
           at_most=15)


def with_display(firing: Firing) -> None:
    """From the first flip on, each run is also kept for the causes of late frames."""
    firing.guest.load("vkms")
    load = f"{firing.guest.program('tools/kms/kmsflip')} frames=5; {JOBS}"
    firing.gpu_top_jobs("two deep, with a display", load)
    firing.gpu_top_jobs("one deep, with a display", f"{load} shallow")


def stream(firing: Firing) -> None:
    if not STREAM.exists():
        print(f"skipped the recorded stream: there is no {STREAM}")
        return
    firing.guest.run(f"cp {STREAM} /tmp/stream.txt")
    load = "gpusim replay /tmp/stream.txt flat pid-offset=20000"
    peer = firing.show("recorded stream, ftrace, per event",
                       firing.cost(f"{TRACER} '{STREAM_EVENTS}'", load))
    ours = firing.show("recorded stream, gpu-top, per event", firing.cost(GPU_TOP, load))
    report(f"{firing.machine}: gpu-top's share of ftrace's cost", 100 * ours / peer, "%",
           at_most=100 / 3)


def main() -> None:
    for kernel in "6.1", "6.1-arm64":
        with Meter(kernel) as meter:
            meter.load("gpusim")
            firing = Firing(meter)
            job_slots(firing)
            firing.show("repeated mali_pm_status, gpu-top", firing.cost(GPU_TOP, STATUS), 110)
            stream(firing)
            with_display(firing)
