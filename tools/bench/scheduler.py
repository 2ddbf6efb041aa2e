# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What watching adds to a job of the DRM scheduler, in guest instructions.

A client runs jobs one at a time on tools/schedsim or the real Panfrost. The figure is the guest's
time outside idle, which under icount is instructions, less that of an unwatched run. It covers all
of a job's events: three of the scheduler's, and those of its fences and runtime PM, or msm's own.
"""

from bench import report
from bench.busy import busy_per_repeat
from vm import Guest

JOBS = 2000


def busy_per_job(guest: Guest, watcher: str) -> float:
    return busy_per_repeat(guest, watcher, "tools/sim/client/gpusim",
                           "load job=50us count={}", JOBS)


def main() -> None:
    with Guest("6.1", icount=True) as guest:
        for driver, module in (("panthor", "gpusim_sched"), ("panfrost", "panfrost"),
                               ("msm", "gpusim_msm")):
            guest.load(module, "" if module == driver else f"driver={driver}")
            bare = busy_per_job(guest, "")
            report(f"a {driver} job, unwatched", bare, "instructions")
            for hidden in False, True:
                guest.hide_btf(hidden)
                watched = busy_per_job(guest, "gpu-top hist --feed bpf --json -o /tmp/dump.json --")
                guest.run("grep -q job_latency_seconds /tmp/dump.json")
                report(f"added to a {driver} job, {'without' if hidden else 'with'} BTF",
                       watched - bare, "instructions")
            guest.unload(module)
