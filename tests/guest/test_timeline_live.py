# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""`timeline` on a kernel, against the simulated GPU's own log."""

import json

import pytest
from pytest import approx

from support.timelines import Timeline
from support.truth import Truth

LOAD = ("gpusim load name=game job=3ms..5ms period=16ms count=30 fault=200us fault-every=10"
        " + name=indexer job=9ms period=50ms count=10 priority=low"
        " + name=camera slot=1 job=1ms period=7ms count=50")
WATCH = "gpu-top timeline -o /tmp/gpu.trace"
# It stops the reader while it fires more runs than the ring's 4 MiB hold, at 40 bytes each.
FLOOD = "sh -c 'kill -STOP $PPID; gpusim bench jobs events=230000; kill -CONT $PPID'"
RING_SPANS = (4 << 20) // 40


def written(guest):
    return Timeline(guest.run("cat /tmp/gpu.trace").stdout)


def runs_fired(done):
    return sum(entry["count"] for entry in json.loads(done.stdout)["runs"])


@pytest.mark.guest(icount=True)
@pytest.mark.parametrize("feed", ["bpf", "tracefs"])
def test_every_run_is_a_slice(guest, feed):
    guest.load("gpusim")
    guest.run(f"{WATCH} --feed {feed} -- {LOAD}")
    marks, truth = written(guest), Truth.read(guest)
    for comm in "game", "indexer", "camera":
        slices = [mark for mark in marks.select("run") if mark.args["pid"] == str(truth.pid(comm))]
        runs = truth.runs(comm=comm)
        assert [(mark.name, mark.row) for mark in slices] == [(comm, run.engine) for run in runs]
        assert [mark.seconds for mark in slices] == approx([run.seconds for run in runs], abs=3e-5)
        assert len(marks.select("wait", name=comm)) == len(truth.jobs(comm=comm))
    assert len(marks.select("preemption")) == len(truth.runs(how="soft-stop")) > 0
    assert [mark.args["pages"] for mark in marks.select("fault")] == [32] * 3
    assert len(marks.select("power-up")) == len(truth.select("power", how="on"))
    assert {value for _, value in marks.counters["frequency_hertz"]} == {0, 800e6}
    assert marks.about["dropped_events"] == 0 and marks.about["simulated"]


@pytest.mark.guest()
def test_ctrl_c_leaves_a_valid_file_with_the_job_in_flight(guest):
    guest.load("gpusim", "tick_ms=0")
    watch = guest.start(f"exec {WATCH}", terminal=(24, 80)).wait_for("Ctrl-C ends it")
    guest.run("gpusim load name=game job=1ms count=20")
    guest.start("gpusim load name=stuck hang")
    guest.run("until pgrep stuck; do sleep 0.1; done; sleep 0.3")
    watch.type(b"\x03")
    watch.wait()
    runs = written(guest).select("run")
    assert [(mark.name, mark.args.get("unfinished")) for mark in runs] == (
        [("game", None)] * 20 + [("stuck", True)])
    assert guest.run("ls /tmp").stdout.split() == ["gpu.trace"]


@pytest.mark.guest(icount=True, btf=True, exclude=["5.10", "6.1-armhf"])
def test_on_late_frame_keeps_the_stutter_and_its_cause(guest):
    guest.load("vkms")
    guest.load("gpusim")
    kms = guest.program("tools/kms/kmsflip")
    done = guest.run(f"cat {kms} >/dev/null; {WATCH} --on-late-frame --around 500ms -- "
                     f"{kms} name=game job=4ms frames=120 + hog=20ms + frames=120")
    marks = written(guest)
    (late,) = [mark for mark in marks.select("late-frame") if mark.group.startswith("Display")]
    (hog,) = marks.select("run", name="hog")
    assert late.name == "late frame: gpu, other-process (hog)"
    assert f"late frames: {len(marks.select('late-frame'))}" in done.stderr
    assert late.start_ns < hog.start_ns < hog.end_ns < late.end_ns
    assert len(marks.select("flip")) == approx(30 + 30 + 1, abs=1)
    assert len(marks.select("run", name="game")) == approx(30 + 30 + 1, abs=1)
    assert len({mark.row for mark in marks.select("stage")}) == 2
    assert len(marks.select("vblank")) == approx(30 + 30 + 2, abs=1)


@pytest.mark.guest(only=True)
def test_on_late_frame_without_a_display_says_so_at_once(guest):
    guest.load("gpusim")
    done = guest.run(f"{WATCH} --on-late-frame", check=False)
    assert done.returncode == 3 and "no flips to watch" in done.stderr
    assert guest.run("ls /tmp").stdout == ""


@pytest.mark.slow
@pytest.mark.guest(icount=True, only=True)
def test_what_is_written_and_what_is_dropped_add_up(guest):
    guest.load("gpusim_plain")
    done = guest.run(f"{WATCH} -- {FLOOD}; cp /tmp/gpu.trace $SCRATCH")
    marks = Timeline((guest.scratch / "gpu.trace").read_text())
    dropped = marks.about["dropped_events"]
    assert dropped and len(marks.select("run")) + dropped == runs_fired(done)
    assert f"{dropped} events were dropped" in done.stderr


@pytest.mark.guest(icount=True, only=True)
def test_on_late_frame_takes_nothing_from_the_kernel_while_it_waits(guest):
    """The flood would overrun a reader that followed it."""
    guest.load("vkms")
    guest.load("gpusim_plain")
    done = guest.run(f"{WATCH} --on-late-frame -- {FLOOD}")
    marks = written(guest)
    assert runs_fired(done) > RING_SPANS and (marks.marks, marks.about["dropped_events"]) == ([], 0)


@pytest.mark.slow
@pytest.mark.guest(icount=True, only=True)
def test_a_reader_that_cannot_keep_up_does_not_prolong_the_watch(guest):
    guest.load("gpusim_plain")
    # The load writes about 200 kB a second, and never ends. The reader takes 80.
    done = guest.run("gpu-top timeline -d 2 -- gpusim load job=500us depth=2 for=1000 |"
                     " while [ $(dd bs=8k count=1 status=none | tee -a /tmp/gpu.trace | wc -c)"
                     " != 0 ]; do sleep 0.1; done")
    marks = written(guest)
    assert 2 < marks.marks[-1].end_ns / 1e9 < 10 and done.stderr == ""
