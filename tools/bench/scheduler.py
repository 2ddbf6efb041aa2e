# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What watching adds to a job of the DRM scheduler, in guest instructions.

A client runs jobs one at a time on tools/schedsim or the real Panfrost. The figure is the guest's
time outside idle, which under icount is instructions, less that of an unwatched run. It covers all
of a job's events: three of the scheduler's, and those of its fences and runtime PM, or msm's own.
"""

from bench.busy import Cost, Meter

JOBS = 2000


def per_job(meter: Meter, watcher: str) -> Cost:
    return meter.per_repeat(watcher, "tools/sim/client/gpusim", "load job=50us count={}", JOBS)


def measure(meter: Meter, driver: str, module: str) -> None:
    meter.load(module, "" if module == driver else f"driver={driver}")
    bare = per_job(meter, "")
    meter.show(f"a {driver} job, unwatched", bare)
    for hidden in False, True:
        meter.hide_btf(hidden)
        watched = per_job(meter, "gpu-top hist --feed bpf --json -o /tmp/dump.json --")
        meter.run("grep -q job_latency_seconds /tmp/dump.json")
        meter.show(f"added to a {driver} job, {'without' if hidden else 'with'} BTF",
                   watched - bare, None if hidden else 2500)
    meter.hide_btf(False)
    meter.unload(module)


def main() -> None:
    with Meter() as meter:
        measure(meter, "panthor", "gpusim_sched")
        measure(meter, "panfrost", "panfrost")
        measure(meter, "msm", "gpusim_msm")
