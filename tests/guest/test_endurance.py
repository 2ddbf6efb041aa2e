# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What the BPF feed does when the GPU, the kernel or its own life goes wrong."""

import json
import signal
import time
from collections import Counter

import pytest

from support import Dump
from support.truth import ENGINES, Truth
from vm import Guest

HIST = "gpu-top hist --json --feed bpf"
SHARES = ("engine_busy_seconds_total", "process_busy_seconds_total", "gpu_busy_seconds_total")
SUSPEND = "/sleep 0.6; echo mem >/sys/power/state; /sleep 0.6"
COPY_PROGRAMS = """
mkdir /tmp/root && cd /tmp/root && mkdir dev proc sys
cp $(which gpu-top gpusim sh sleep cat) .
cp --parents $(ldd gpu-top gpusim sh sleep cat | grep -o '/[^ ]*' | sort -u) .
for folder in dev proc sys; do mount --rbind /$folder $folder; done
"""
START, STOP = 1 << 24, 2 << 24


def watch(guest, command, flags=""):
    return Dump.parse_lines(guest.run(f"{HIST} {flags} -- {command}", timeout=1500).stdout)


def assert_sane(interval):
    """A counter that fell would show as a gain of less than nothing, or of nearly 2^64."""
    for series in interval["series"]:
        assert 0 <= series.get("value", series.get("count")) < 2 ** 40, series
        if series["name"] in SHARES:
            assert series["value"] <= interval["duration_seconds"], series


@pytest.fixture
def racing_guest():
    with Guest("6.1", parallel=True) as guest:
        yield guest


@pytest.mark.parametrize("events", [1_000_000, pytest.param(10_000_000, marks=pytest.mark.slow)])
def test_a_flood_from_two_cpus_is_counted_exactly(racing_guest, events):
    guest = racing_guest
    guest.load("gpusim", "gpus=2")
    floods = "; ".join(f"gpusim bench jobs events={events // 2} cpus=2 {settings} >>/tmp/fired"
                       for settings in ("gpus=2 irq", "gpus=1"))
    intervals = watch(guest, f"sh -c '{floods}'", "-i 10ms")
    true, seen = Counter(), Counter()
    for line in guest.run("cat /tmp/fired").stdout.splitlines():
        for run in json.loads(line)["runs"]:
            true[f"mali{run['gpu']}", ENGINES[run["slot"]], str(run["pid"])] += run["count"]
    for interval in intervals:
        assert_sane(interval)
        for series in interval.select("job_run_seconds"):
            seen[tuple(map(series["labels"].get, ("gpu", "engine", "pid")))] += series["count"]
    assert sum(bool(interval.count("job_run_seconds")) for interval in intervals) > 10
    assert seen == true and true.total() == events // 2
    assert not any(interval.anomalies() for interval in intervals)
    assert sum(one.total("engine_busy_seconds_total") for one in intervals) == pytest.approx(
        sum(one.total("job_run_seconds") for one in intervals), abs=1e-6)


@pytest.mark.guest(kernels=["6.12"], icount=True, only=True)
def test_programs_that_the_kernel_skips_are_anomalies(guest):
    """Submissions fire sysgraph with interrupts on, and the job interrupt fires it again."""
    guest.load("gpusim")
    (dump,) = watch(guest, "sh -c 'gpusim load job=5us..40us depth=8 count=20000;"
                           " bpftool --json prog show >/tmp/programs'")
    misses = sum(program.get("recursion_misses", 0)
                 for program in json.loads(guest.run("cat /tmp/programs").stdout))
    assert dump.total("anomalies_total", anomaly="skipped-by-kernel") == misses > 0
    assert dump.count("job_run_seconds") == 20000


@pytest.mark.guest(icount=True)
def test_a_job_that_never_ends_is_busy_now(guest):
    guest.load("gpusim", "tick_ms=0")
    intervals = watch(guest, "sh -c 'gpusim load name=stuck hang quit=1.5'", "-i 200ms")
    last = intervals[6]
    assert not any(interval.count("job_run_seconds") for interval in intervals[:7])
    for name in SHARES:
        assert last.total(name) == pytest.approx(last["duration_seconds"], abs=1e-6)
    assert last.labels("engine_busy_seconds_total", "comm") == {"stuck"}
    assert last.total("job_oldest_running_seconds", engine="fragment") > 1


@pytest.mark.guest(icount=True)
def test_a_reset_ends_the_jobs_on_the_gpu(guest):
    guest.load("gpusim", "tick_ms=0")
    (dump,) = watch(guest, "sh -c '(sleep 0.3; gpusim reset) & gpusim load name=stuck hang;"
                           " wait; gpusim load name=after job=2ms depth=2 count=10'")
    truth = Truth.read(guest)
    assert truth.runs(how="reset", comm="stuck")
    for comm in "stuck", "after":
        assert dump.count("job_run_seconds", comm=comm) == len(truth.runs(comm=comm))
        assert dump.total("job_run_seconds", comm=comm) == pytest.approx(
            truth.seconds(comm=comm), rel=0.02)
    assert dump.total("job_oldest_running_seconds") == 0


def await_true(guest, condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, guest.qemu.console.read_text()[-2000:]
        time.sleep(0.1)


def test_counting_goes_on_after_a_suspend():
    """Neither the host's files nor the agent survive a suspend. So this guest is its own, runs
    copies of the programs, and answers on its console."""
    with Guest("6.1") as guest:
        guest.load("gpusim")
        guest.run(COPY_PROGRAMS)
        load = "/gpusim load job=2ms period=5ms count=10"
        guest.start(f"dmesg -n 1; chroot /tmp/root /sh -c \"/{HIST} -i 500ms -o /out --"
                    f" /sh -c '{load}; {SUSPEND}; {load}'; /cat /out; echo done\""
                    " >/dev/console 2>&1")
        await_true(guest, lambda: guest.qemu.control("query-status")["status"] == "suspended")
        time.sleep(1)
        guest.qemu.control("system_wakeup")
        await_true(guest, lambda: "done" in guest.qemu.console.read_text().split())
        console = guest.qemu.console.read_text()
    intervals = [Dump.parse(line) for line in console.splitlines() if line.startswith("{")]
    for interval in intervals:
        assert_sane(interval)
        assert interval.labels("anomalies_total", "anomaly") <= {"skipped-by-kernel"}
    assert sum(interval.count("job_run_seconds") for interval in intervals) == 20


@pytest.mark.guest(kernels=["6.1", "6.12"], icount=True)
def test_numbers_out_of_range_are_anomalies(guest):
    guest.load("gpusim")
    job = "mali_job_slots_event"
    odd = [f"{job} 0 {START | 3 << 16} 1 1 1", f"{job} 0 {STOP | 255 << 16} 0 0 0",
           f"{job} 4 {START} 1 1 1", f"{job} {2 ** 32 - 1} {STOP} 0 0 0",
           f"{job} 0 {9 << 24} 1 1 1", "mali_pm_status 77 256 15",
           "mali_page_fault_insert_pages 0 -1 32",
           "mali_page_fault_insert_pages 9 0 32", "mali_total_alloc_pages_change 200 1"]
    harmless = ["sysgraph 5 0 99", "sysgraph 77 1 1", "sysgraph_gpu 2 1 1 99",
                "mali_pm_status 0 3584 1"]
    (dump,) = watch(guest, f"sh -c 'gpusim fire {' + '.join(odd + harmless)};"
                           " gpusim load job=1ms depth=2 count=10'")
    assert dump.total("anomalies_total", anomaly="out-of-range") == len(odd)
    assert dump.one("job_run_seconds")["count"] == 10
    assert dump.total("page_faults_total") == 0


@pytest.mark.guest(icount=True)
def test_two_at_once_see_the_same(guest):
    guest.load("gpusim")
    (outer,) = watch(guest, f"{HIST} -o /tmp/inner.json -- gpusim load job=1ms depth=2 count=50")
    inner = Dump.parse(guest.run("cat /tmp/inner.json").stdout)
    assert outer.count("job_run_seconds") == inner.count("job_run_seconds") == 50
    assert outer.total("job_run_seconds") == pytest.approx(inner.total("job_run_seconds"), rel=0.01)


@pytest.mark.guest(exclude=["6.1-arm64"])
def test_sigkill_leaves_nothing_behind(guest):
    """Not even while the command that it started lives on."""
    guest.load("gpusim")
    objects = "bpftool prog show; bpftool link show; bpftool map show | grep gputop"
    hist = guest.start(f"exec {HIST} -- sh -c 'echo ready; exec sleep 1000 >&- 2>&-'")
    hist.wait_for("ready")
    assert "job_slot" in guest.run(objects).stdout
    hist.signal(signal.SIGKILL)
    hist.wait(check=False)
    guest.run(f"for _ in $(seq 100); do ({objects}) | grep -q . || exit 0; sleep 0.1; done; false")
    guest.unload("gpusim")


@pytest.mark.guest(kernels=["6.1", "5.10"], icount=True, exclude=["6.1-arm64"])
def test_a_low_memlock_limit(guest):
    """Maps count as locked memory only before Linux 5.11."""
    guest.load("gpusim")
    load = "-- gpusim load count=3"
    assert Dump.parse(guest.run(f"ulimit -l 8; {HIST} {load}").stdout).count("job_run_seconds") == 3
    stuck = guest.run(f"ulimit -l 8; setpriv --bounding-set -sys_resource,-ipc_lock {HIST} {load}",
                      check=False)
    if guest.kernel.name == "5.10":
        assert stuck.returncode == 3 and "ulimit -l" in stuck.stderr
    else:
        assert Dump.parse(stuck.stdout).count("job_run_seconds") == 3
