# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The real Perfetto, adb and adbd, in a guest that is both the phone and the computer."""

import pytest
from pytest import approx

from android.programs import become_phone
from support import ROOT, Dump
from support.truth import Truth
from support.viewer import Viewer

LOAD = ("gpusim load name=game uid=10201 job=3ms..5ms period=16ms count=60"
        " + name=indexer job=9ms period=50ms count=20 priority=low"
        " + name=camera slot=1 job=1ms period=7ms count=100")
SYSTEM_CONFIG = """
buffers { size_kb: 16384 }
data_sources { config { name: "linux.ftrace" ftrace_config {
  ftrace_events: "sched/sched_switch" ftrace_events: "task/task_rename"
  ftrace_events: "mali/mali_job_slots_event" ftrace_events: "mali/sysgraph"
  ftrace_events: "mali/sysgraph_gpu" ftrace_events: "task/task_newtask"
  denser_generic_event_encoding: false } } }
data_sources { config { name: "linux.process_stats" } }
compression_type: COMPRESSION_TYPE_DEFLATE
"""
NOTHING_LEFT = ("sleep 1; ! pgrep -fa 'lib/[p]erfetto|[t]racer=' && "
                "perfetto --query | grep -q '^Tracing sessions: 0 (started: 0)'")


def beside_perfetto(command):
    return (f"echo '{SYSTEM_CONFIG}' >/tmp/config; "
            "tracer=$(perfetto --background-wait --txt -c /tmp/config -o /tmp/system.pftrace); "
            f"{command}; kill $tracer; while pgrep -f 'lib/[p]erfetto' >&2; do sleep 0.1; done")


def assert_same_jobs(ours, theirs):
    assert theirs.labels("job_run_seconds", "comm") == {"game", "indexer", "camera"}
    for metric in "job_run_seconds", "job_wait_seconds":
        for series in theirs.select(metric):
            same = ours.one(metric, **{key: series["labels"][key]
                                       for key in ("pid", "comm", "engine")})
            assert same["count"] == series["count"]
            assert same["sum"] == approx(series["sum"], abs=10e-6 * series["count"])
    assert ours.total("job_preemptions_total") == theirs.total("job_preemptions_total") > 0
    assert ours.total("gpu_busy_seconds_total") == approx(theirs.total("gpu_busy_seconds_total"),
                                                          rel=0.005)


@pytest.mark.guest(icount=True, exclude=["6.1-arm64", "6.1-armhf"])
def test_a_phone_through_adb(guest):
    """One test, since the services take long to start."""
    guest.load("gpusim")
    phone = become_phone(guest)

    watches = ("gpu-top hist --feed bpf -o /tmp/bpf.json -- "
               "gpu-top record --from adb: -o /tmp/record.pftrace -- "
               f"gpu-top hist --from adb:127.0.0.1:15555 -o /tmp/live.json -- {LOAD}")
    bpf, live, recorded, system = Dump.parse_lines(guest.run(
        f"{phone} {beside_perfetto(watches)}; cat /tmp/bpf.json /tmp/live.json; "
        "for name in record system; do gpu-top hist --json --from /tmp/$name.pftrace; done").stdout)
    for dump in live, recorded, system:
        assert_same_jobs(dump, bpf)
        assert dump.source("kbase.jobs")["feed"] == "perfetto"
    assert live.count("job_run_seconds") == len(Truth.read(guest).runs())
    assert live.total("uid_busy_seconds_total", uid=10201) == approx(
        bpf.total("uid_busy_seconds_total", uid=10201))
    assert live.labels("frequency_seconds_total", "hertz") == {"0", "800000000"}
    assert live.source("kgsl.jobs")["code"] == "compiled-out"

    first = Dump.parse(guest.run(f"{phone} gpusim load job=1ms period=2ms for=4 & sleep 1;"
                                 " gpu-top hist --from adb: --json -d 500ms; wait $!").stdout)
    assert first.total("gpu_busy_seconds_total") == approx(
        first.source("kbase.jobs")["observed_seconds"] / 2, abs=0.002)

    # Each interval is stamped as it comes out, on the clock that the job's own log has.
    stamped = guest.run(
        f"{phone} gpu-top hist --from adb: --json -i 100ms -d 4 -- "
        "gpusim load name=once delay=1.5s job=1ms count=1 | while read -r line; do "
        "read -r now idle </proc/uptime; case $line in *'\"once\"'*job_run*|*job_run*'\"once\"'*) "
        "echo $now;; esac; done").stdout.split()
    (run,) = Truth.read(guest).runs(comm="once")
    assert 0 < float(stamped[0]) - run.end_ns / 1e9 < 2

    guest.run(f"{phone} timeout -s KILL 3 gpu-top hist --from adb:; {NOTHING_LEFT}")

    pulled = guest.run(f"{phone} gpu-top hist --json --from adb: -d 1m -- sh -c "
                       f"'gpusim load name=last job=2ms count=9; sleep 1; adb disconnect >&2' && "
                       f"{{ {NOTHING_LEFT}; }} >&2")
    assert Dump.parse(pulled.stdout).count("job_run_seconds", comm="last") == 9
    assert "what was gathered is kept" in pulled.stderr
    assert "no phone" in guest.run(f"{phone} gpu-top doctor --from adb:", check=False).stderr


@pytest.mark.slow
@pytest.mark.guest(icount=True, btf=True, exclude=["5.10", "6.1-arm64", "6.1-armhf"])
def test_a_timeline_opens_in_perfetto_alone_and_beside_the_cpus_threads(guest):
    guest.load("vkms")
    guest.load("gpusim")
    kms = guest.program("tools/kms/kmsflip")
    watches = ("gpu-top timeline -o /tmp/gpu.json -- gpu-top timeline -o /tmp/gpu.pftrace -- "
               f"{kms} name=game job=4ms frames=14 + hog=20ms + frames=6")
    guest.run(f"{become_phone(guest)} cat {kms} >/dev/null; {beside_perfetto(watches)}; "
              "cp /tmp/gpu.* /tmp/system.pftrace $SCRATCH")
    ours, chrome, system = ((guest.scratch / name).read_bytes()
                            for name in ("gpu.pftrace", "gpu.json", "system.pftrace"))
    truth = Truth.read(guest)
    with Viewer() as viewer:
        for trace, prefix in (chrome, "args"), (ours, "debug"), (system + ours, "debug"):
            viewer.open(trace)
            assert viewer.import_errors() == []
            assert viewer.query("select count(*) from slice where category = 'run'") == [
                [str(len(truth.runs()))]]
            links = dict(viewer.query(
                "select a.category || ' ' || b.category, count(*) from flow "
                "join slice a on a.id = slice_out join slice b on b.id = slice_in group by 1"))
            assert min(int(links["app-frame run"]), int(links["run flip"])) >= 20
            assert viewer.query(f"select distinct extract_arg(arg_set_id, '{prefix}.blocker') "
                                "from slice where category = 'late-frame'") == [["hog"]]
        # Each job was submitted while a thread of its own process had the CPU.
        submitters = viewer.query(
            "select distinct thread.upid = process_track.upid from slice "
            "join process_track on track_id = process_track.id join sched "
            "on slice.ts between sched.ts and sched.ts + sched.dur join thread using (utid) "
            "where category = 'wait'")
        assert submitters == [["1"]]
        held = truth.runs()[truth.runs().index(truth.runs(comm="hog")[0]) + 1]
        middle = (held.start_ns + held.end_ns) / 2e9
        viewer.photograph(ROOT / "build/screenshots/timeline.png",
                          ["kmsflip", "Screen", "GPU mali0"],
                          (middle - 0.055, middle + 0.055), "fragment")
