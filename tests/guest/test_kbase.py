# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""kbase through the BPF programs, held against recordings and against the simulator's own log."""

import json
import signal

import pytest

from support import Dump
from support.expect import allowance, assert_meets
from support.truth import ENGINES, Truth

pytestmark = pytest.mark.guest(icount=True)

HIST = "gpu-top hist --json --feed bpf"
PID_OFFSET = 20000
LOAD = ("gpusim load name=game job=3ms..5ms period=16ms count=30 thread fault=200us fault-every=5"
        " + name=game2 slot=1 job=1ms period=9ms count=40 priority=low"
        " + name=compositor job=500us period=7ms count=60 priority=high"
        " + name=compute slot=1 job=1ms..9ms depth=2 count=40")


def watch(guest, command, flags=""):
    return Dump.parse(guest.run(f"{HIST} {flags} -- {command}").stdout)


def near(seconds, events):
    return pytest.approx(seconds, abs=allowance(seconds, events))


def assert_runs(dump, truth, **gpu):
    named = {key: f"mali{value}" for key, value in gpu.items()}
    for pid, slot in {(run.pid, run.slot) for run in truth.runs(**gpu)}:
        runs = truth.runs(pid=pid, slot=slot, **gpu)
        found = dump.one("job_run_seconds", pid=pid, engine=ENGINES[slot], **named)
        assert (found["count"], found["labels"]["comm"]) == (len(runs), runs[0].comm)
        assert found["sum"] == near(truth.seconds(pid=pid, slot=slot, **gpu), len(runs))
        assert dump.total("process_busy_seconds_total", pid=pid, **named) == near(
            truth.busy_seconds(pid=pid, **gpu), len(runs))
    assert dump.total("gpu_busy_seconds_total", **named) == near(truth.busy_seconds(**gpu), 1)
    assert dump.total("job_preemptions_total", **named) == len(truth.runs(how="soft-stop", **gpu))


def counts(dump, pid_offset):
    found = {}
    for series in dump["series"]:
        name, pid = series["name"], series["labels"].get("pid", "")
        if name.startswith("job_") and pid.isdigit() and "_seconds_" not in name:
            key = name, int(pid) - pid_offset, series["labels"]["engine"]
            found[key] = series.get("count", series.get("value"))
    return found, [dump.total(name) for name in (
        "power_ups_total", "page_faults_total", "page_fault_pages_total")]


@pytest.mark.guest(kernels=["6.1", "6.12"], btf="both")
@pytest.mark.parametrize("module, names", [
    ("gpusim", ["r51/mixed-sysgraph", "r51/stress-sysgraph"]),
    ("gpusim_old", ["r8/mixed-classic", "r8/stress-classic"])])
def test_recordings_replayed_through_bpf(guest, gpu_top, shared, module, names):
    guest.load(module)
    for name in names:
        trace = shared / f"traces/kbase/{name}.txt"
        guest.run(f"cp {trace} /tmp/trace.txt")
        live = watch(guest, f"gpusim replay /tmp/trace.txt pid-offset={PID_OFFSET}")
        read = gpu_top.hist(trace)
        assert live.source("kbase.jobs")["feed"] == "bpf"
        assert counts(live, PID_OFFSET) == counts(read, 0)
        assert_meets(live, json.loads(trace.with_suffix(".expect.json").read_text()),
                     "sysgraph" in name, PID_OFFSET)
        for metric in "job_run_seconds", "job_wait_seconds", "job_latency_seconds":
            for series in read.select(metric):
                labels = series["labels"]
                assert live.total(metric, pid=int(labels["pid"]) + PID_OFFSET,
                                  engine=labels["engine"]) == near(series["sum"], series["count"])


@pytest.mark.guest(kernels=["6.1", "6.12"], btf="both")
def test_jobs_power_and_faults(guest):
    guest.load("gpusim")
    dump, truth = watch(guest, LOAD), Truth.read(guest)
    assert truth.runs(how="soft-stop")
    assert_runs(dump, truth)
    for pid in {run.pid for run in truth.runs()}:
        waits, latencies = truth.waits(pid=pid), truth.latencies(pid=pid)
        assert dump.count("job_latency_seconds", pid=pid) == len(latencies)
        assert dump.total("job_latency_seconds", pid=pid) == near(sum(latencies), len(latencies))
        assert dump.total("job_wait_seconds", pid=pid) == near(sum(waits), len(waits))
    assert dump.total("power_ups_total", domain="shader") == len(truth.select("power", how="on"))

    faults = truth.select("fault")
    has_module_btf = guest.btf and guest.kernel.name != "5.10"
    served = dump.one("page_fault_seconds", pid=truth.pid("game") if has_module_btf else "unknown")
    assert served["count"] == dump.total("page_faults_total") == len(faults) == 6
    assert served["sum"] == near(sum(fault.seconds for fault in faults), len(faults))
    assert dump.total("page_fault_pages_total") == sum(fault.value for fault in faults)
    # Now and then a job's interrupt lands inside the program of a submission.
    assert dump.labels("anomalies_total", "anomaly") <= {"skipped-by-kernel"}


def test_the_old_layout_has_transition_times(guest):
    guest.load("gpusim_old", "power_up_us=300")
    dump, truth = watch(guest, "gpusim load job=1ms period=5ms count=10"), Truth.read(guest)
    assert_runs(dump, truth)
    assert dump.total("power_ups_total", domain="shader") == 10
    assert dump.one("power_transition_seconds", domain="shader")["max"] == near(300e-6, 1)


def test_sysgraph_as_r25_numbers_it(guest):
    guest.load("gpusim", "sysgraph_r25=1")
    dump, truth = watch(guest, LOAD), Truth.read(guest)
    assert_runs(dump, truth)
    assert dump.total("job_latency_seconds") == near(sum(truth.latencies()), len(truth.jobs()))


def test_two_gpus_stay_apart(guest):
    guest.load("gpusim", "gpus=2")
    dump = watch(guest, "gpusim load name=left job=2ms depth=2 count=20"
                        " + name=right gpu=1 job=5ms period=7ms count=10 fault=100us")
    truth = Truth.read(guest)
    assert_runs(dump, truth, gpu=0)
    assert_runs(dump, truth, gpu=1)
    assert dump.labels("page_faults_total", "gpu") == {"mali1"}
    assert "sysgraph does not say which GPU" in dump.source("kbase.jobs")["why"]


def test_attaching_to_a_busy_gpu(guest):
    guest.load("gpusim")
    dump = Dump.parse(guest.run("gpusim load name=early job=2ms depth=2 for=1000 >/dev/null &"
                                f" sleep 0.1; {HIST} -d 0.5; kill $!").stdout)
    runs = dump.one("job_run_seconds", comm="early")
    assert runs["count"] == pytest.approx(250, abs=3)
    assert runs["p50"] == pytest.approx(0.002, rel=0.03)


def test_a_reused_pid_is_a_new_process(guest):
    """The simulator's client is the next task but one: its parent comes first."""
    guest.load("gpusim")
    as_pid = "echo 8999 >/proc/sys/kernel/ns_last_pid; gpusim load"
    dump = watch(guest, f"sh -c '{as_pid} name=first count=3; {as_pid} name=second count=5; :'")
    truth = Truth.read(guest)
    assert truth.pid("first") == truth.pid("second")
    assert {(one["labels"]["comm"], one["labels"].get("pid_generation"), one["count"])
            for one in dump.select("job_run_seconds", pid=truth.pid("first"))
            } == {("first", None, 3), ("second", "1", 5)}


def test_a_job_that_outlives_its_process(guest):
    guest.load("gpusim")
    dump = watch(guest, "sh -c 'gpusim load name=brief job=50ms quit=1ms; sleep 0.1'")
    assert_runs(dump, Truth.read(guest))


@pytest.mark.guest(only=True)
def test_a_full_table_spills_into_other(guest):
    guest.load("gpusim")
    done = guest.run(f"{HIST} -- gpusim bench jobs events=40000 processes=1500")
    dump, fired = Dump.parse(done.stdout), json.loads(done.stderr)
    assert dump.count("job_run_seconds", pid="other") > 0
    for slot, engine in enumerate(ENGINES):
        assert dump.count("job_run_seconds", engine=engine) == sum(
            run["count"] for run in fired["runs"] if run["slot"] == slot)
    true = {(str(run["pid"]), ENGINES[run["slot"]]): run["count"] for run in fired["runs"]}
    own = [one for one in dump.select("job_run_seconds") if one["labels"]["pid"] != "other"]
    assert len(own) >= 3000
    assert all(one["count"] == true[one["labels"]["pid"], one["labels"]["engine"]] for one in own)


@pytest.mark.guest(only=True)
def test_rows_are_recycled(guest):
    guest.load("gpusim")
    dump = watch(guest, "gpusim load name=brief job=1ms clients=4 rounds=400")
    assert dump.count("job_run_seconds", comm="brief") == 1600
    assert len(dump.labels("job_run_seconds", "pid")) == 1600


@pytest.mark.guest(icount=False)
def test_ctrl_c_prints_what_was_gathered(guest):
    guest.load("gpusim")
    hist = guest.start(f"exec {HIST} -- sh -c 'gpusim load count=7; echo ready; exec sleep 1000'")
    hist.wait_for("ready")
    hist.signal(signal.SIGINT)
    assert Dump.parse(hist.wait().stdout).count("job_run_seconds") == 7
