# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The counters of the kernel's own Panfrost, over the model in tools/panfrost."""

import pytest
from pytest import approx

from support import Dump
from support.truth import Truth

pytestmark = pytest.mark.guest(kernels=["6.12"], icount=True, only=True)

SWITCH = "/sys/module/panfrost/parameters/unstable_ioctls"
LOAD = ("/tmp/gpusim load name=game job=6ms period=16ms count=20"
        " + name=shell job=1.5ms period=16ms count=20 delay=3ms"
        " + name=compute slot=1 job=3ms period=32ms count=10")


def test_they_are_read_only_once_the_user_has_turned_them_on(guest):
    guest.load("panfrost", "cores=0x5")
    guest.run(f"cp {guest.program('tools/sim/client/gpusim')} /tmp")
    done = guest.run("gpu-top hist --json --counters -d 10ms")
    source = Dump.parse(done.stdout).source("panfrost.counters")
    assert (source["state"], source["code"]) == ("missing", "switch-off") and SWITCH in done.stderr
    assert guest.run(f"cat {SWITCH}; echo 1 >{SWITCH}").stdout == "N\n"

    done = guest.run(f"gpu-top hist --json --counters -- {LOAD}")
    dump, truth = Dump.parse(done.stdout), Truth.read(guest)

    def count(counter, **labels):
        return dump.total("hardware_counter_total", counter=counter, **labels)

    assert count("gpu_active") == sum(entry.value for entry in truth.select("counters")) > 0
    assert (count("fragment_jobs"), count("vertex_jobs")) == (40, 10)
    # Word 18 of the blocks of cores 0 and 2, for each of 50 jobs.
    assert count("tiles") == 50 * (318 + 518)
    for name, counter, seconds in [("game", "fragment_queue_active", 0.12),
                                   ("shell", "fragment_queue_active", 0.03),
                                   ("compute", "vertex_queue_active", 0.03)]:
        assert count(counter, comm=name) == approx(seconds * 800e6, rel=0.05)
    assert "holds card0 awake" in done.stderr
    assert all(series["estimate"] for series in dump.select("power_state_seconds_total"))
    assert dump["context"]["counted_gpus"]["card0"]["cores"] == 2
    assert guest.run("sleep 0.2; cat /sys/class/drm/card0/device/power/runtime_status"
                     ).stdout == "suspended\n"
