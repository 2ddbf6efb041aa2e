# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Every source loads and gets events, on every kernel. This fills the matrix's table."""

import pytest

from support import matrix
from support.doctor import Findings
from vm.modules import PANFROST_KERNELS

pytestmark = [pytest.mark.slow, pytest.mark.guest(icount=True)]

LOAD = "gpusim load job=4ms period=16ms for=9999"
FAULTS = "gpusim load job=1ms period=50ms for=9999 fault=200us"
CHURN = "gpusim load job=4ms linger=100ms rounds=99999"
COUNTERS = "while sleep 0.1; do gpusim fire mali_utilization_stats 40 20 50; done"
# gpu-top attaches to Panthor's power event only while the GPU is awake.
AWAKE_AT_FIRST = ("cd /sys/class/drm/card0/device; echo 2 >profiling; echo on >power/control; "
                  "(sleep 2; echo auto >power/control)")
KBASE = "kbase.jobs kbase.power kbase.faults kbase.memory"
# The modules, what runs beside the load, and the sources that must become active.
SHAPES = {
    "kbase": (["gpusim", "vkms"], f"{FAULTS} >&2 & kmsflip job=1ms rounds=0",
              f"{KBASE} gpu.clock drm.flips drm.frames"),
    "kbase-old": (["gpusim_old"], f"{FAULTS} >&2 & {CHURN}", f"{KBASE} kernel.tasks"),
    "kbase-hot": (["gpusim", "gpusim_thermal"], "", "gpu.thermal kbase.counters"),
    "ktrace": (["gpusim_ktrace"], "", "ktrace.jobs ktrace.power"),
    "exynos": (["gpusim_exynos"], COUNTERS, "samsung.jobs mali.counters"),
    "sysgraph": (["gpusim_nogator"], "", "sysgraph.jobs kbase-files.memory"),
    "csf": (["gpusim_csf gpu_metrics_tp_emit_interval_ns=50000000"], f"{LOAD} fail-every=2",
            "csf.groups csf.power android.work csf.jobs csf.errors"),
    "csf-g18": (["gpusim_csf_g18"], "", "csf-idle.jobs"),
    "governed": (["gpusim_sched driver=panthor"], "", "gpu.load"),
    "utgard": (["gpusim_utgard"], "", "utgard.jobs"),
    "kgsl": (["gpusim_kgsl"], FAULTS, "kgsl.jobs kgsl.power kgsl.faults"),
    "panthor": (["gpusim_sched driver=panthor idle_ms=2"], AWAKE_AT_FIRST,
                "sched.jobs fdinfo.jobs fdinfo.memory runtime.power panthor.power"),
    "panfrost": (["panfrost"], FAULTS, "sched.jobs panfrost.faults runtime.power"),
    "panfrost-counted": (["panfrost unstable_ioctls=1"], "", "panfrost.counters"),
    "msm": (["gpusim_msm idle_ms=2"], CHURN, "msm.jobs msm.power gpu.memory"),
}
# These have no program, or need a desktop, and have tests of their own.
ELSEWHERE = ("sysfs.jobs sysfs.memory android.flips fence.flips fences.apps frametimeline.apps"
             " markers.apps perfetto.counters switch.jobs threads.cpu uprobes.apps").split()
# On Arm the simulator cannot take the real drivers' names, so the programs attach to those, idle.
REAL = {"panthor": (["gpu-sched"], "", "sched.jobs"), "msm": (["msm"], "", "msm.jobs msm.power")}


def is_out_of_reach(guest, source):
    # Debian's drm is a module, and modules have BTF from Linux 5.11 on.
    return source in ("drm.frames", "csf.jobs", "csf.errors") and (
        not guest.btf or guest.kernel.name == "5.10")


@pytest.mark.parametrize("shape", SHAPES)
def test_its_sources_become_active(guest, shape, record_property):
    if shape.startswith("panfrost") and guest.kernel.name not in PANFROST_KERNELS:
        pytest.skip("the model of its GPU does not build for this kernel")
    if shape == "governed" and not guest.native:
        pytest.skip("on Arm the simulator cannot take Panthor's name")
    idle = shape in REAL and not guest.native
    modules, beside, names = (REAL if idle else SHAPES)[shape]
    cells = dict.fromkeys(names.split(), "FAILED")
    record_property(matrix.PROPERTY, {"kernel": guest.kernel.name, "btf": guest.btf,
                                      "release": guest.kernel.release, "cells": cells})
    for module in modules:
        guest.load(*module.split(maxsplit=1))
    seconds = 3 if shape == "panthor" else 0.5
    flags = "--counters" if "counters" in names else ""
    found = Findings(guest.run(f"{LOAD} >&2 & {beside or 'true'} >&2 &\n"
                               f"gpu-top doctor --json --feed bpf -d {seconds} {flags}",
                               check=False).stdout)
    for name in cells:
        source = found.sources[name]
        if is_out_of_reach(guest, name):
            cells[name] = "-" if source.get("code") == "no-btf" else "FAILED"
        elif idle and source["state"] == "silent":
            cells[name] = f"({max(found.verified_instructions(name)):,})"
        elif source["state"] == "active":
            cells[name] = max(found.verified_instructions(name), default="yes")
    failed = [source for name, source in found.sources.items()
              if cells.get(name) == "FAILED" or source.get("code") == "refused"]
    assert not failed, "\n".join(map(str, failed))


@pytest.mark.guest(only=True)
def test_no_source_is_left_out_of_the_table(guest):
    known = Findings(guest.run("gpu-top doctor --json -d 1ms", check=False).stdout).sources
    assert set(known) - set(ELSEWHERE) == {
        name for *_, names in SHAPES.values() for name in names.split()}
