# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""`timeline` from traces and dumps. Reading one checks that no slices on a row overlap."""

import signal
import subprocess

import pytest
from pytest import approx

from support import ftrace
from support.runs import MS, amount, owner, run, save
from support.screens import Screen
from support.timelines import Timeline, sums_of

RECORDED = ["kbase/r51/mixed-classic.txt", "kbase/r51/mixed-sysgraph.txt",
            "kbase/r51/mixed-ktrace.txt", "kbase/r51/stress-sysgraph.txt",
            "kbase/r51/case-evict-only.txt", "kbase/r51/case-hardstop.txt",
            "kbase/r8/stress-classic.txt", "drm/vkms-and-scheduler.txt",
            "kgsl/adreno3xx-atrace.txt"]


def timeline(gpu_top, text, *flags):
    return Timeline(gpu_top("timeline", "--from", "-", *flags, input=text).stdout)


def stuttering(gaps):
    """A display with these gaps between its flips, and a job of 2 ms every 10 ms."""
    screen = Screen().flips(gaps)
    for job in range(int((screen.now - 100) * 100)):
        screen.job(100 + job * 0.01, 2 * MS, 437, "game")
    return screen.text()


@pytest.mark.parametrize("name", RECORDED)
def test_slices_add_up_to_the_totals_of_hist(gpu_top, shared, name):
    trace = shared / "traces" / name
    marks, dump = Timeline(gpu_top("timeline", "--from", trace).stdout), gpu_top.hist(trace)
    busy = sums_of(dump, "engine_busy_seconds_total")
    assert busy and marks.sums("run", "busy") == approx(busy, abs=1e-9)
    assert marks.sums("wait") == approx(sums_of(dump, "job_wait_seconds"), abs=1e-9)
    assert len(marks.select("preemption")) == dump.total("job_preemptions_total")
    assert len(marks.select("fault")) == dump.total("page_faults_total")
    assert len(marks.select("flip")) == dump.total("flips_total")
    assert len(marks.select("late-frame")) == dump.total("late_frames_total")
    for series in dump.select("power_state_seconds_total"):
        labels = series["labels"]
        stays = marks.select("power", row=f"power: {labels['domain']}", name=labels["state"])
        assert sum(stay.seconds for stay in stays) == approx(series["value"], abs=1e-9)
    assert marks.about["dropped_events"] == 0


def test_each_engine_has_a_track_of_slices_named_by_process(gpu_top):
    screen = Screen().job(100, 2 * MS, 7, "game").job(100.001, 4 * MS, 8, '"</x>\\', slot=1)
    text = screen.job(100.003, 1 * MS, 8, '"</x>\\').text()
    marks = timeline(gpu_top, text)
    assert [mark[:3] + mark[4:6] for mark in marks.select("run")] == [
        ("GPU mali0", "fragment", "game", 0, 2_000_000),
        ("GPU mali0", "vertex-compute", '"</x>\\', 1_000_000, 5_000_000),
        ("GPU mali0", "fragment", '"</x>\\', 3_000_000, 4_000_000)]
    assert marks.sums("run") == approx(
        sums_of(gpu_top.hist("-", input=text), "engine_busy_seconds_total"))


def test_slices_that_touch_do_not_overlap_in_perfettos_arithmetic(gpu_top):
    starts = range(0, 1001 * 400, 1001)
    lines = [ftrace.line(100 + at / 1e9, f"mali_pm_status: gpu=0 event 256 = {number % 2 * 15}",
                         style="trace-cmd") for number, at in enumerate(starts)]
    assert any(int(at / 1000 * 1000) < at for at in starts)
    stays = timeline(gpu_top, "".join(lines)).select("power")
    assert [stay.start_ns for stay in stays if stay.seconds] == list(starts[:-1])


def test_a_job_in_flight_at_the_end_is_shown_as_unfinished(gpu_top):
    text = "".join([*ftrace.job_lines(), ftrace.start_line(100.05, 9),
                    ftrace.line(100.08, "sched_waking: comm=x pid=1 prio=120 target_cpu=000")])
    last = timeline(gpu_top, text).select("run")[-1]
    assert last.args["unfinished"] and last.seconds == approx(0.03)


def test_the_delay_and_the_duration_cut_slices_where_hist_does(gpu_top):
    text, flags = "".join(ftrace.job_lines()), ["--delay", "11ms", "-d", "19.5ms"]
    marks = timeline(gpu_top, text, *flags)
    assert [mark.seconds for mark in marks.select("run")] == approx([1 * MS, 2 * MS, 0.5 * MS])
    assert gpu_top.hist("-", *flags, input=text).total("engine_busy_seconds_total") == approx(
        3.5 * MS)


def test_overlapping_flips_have_a_row_for_each_framebuffer(gpu_top):
    screen = Screen()
    for frame in range(4):
        for at, state in (0, "wait_kds"), (20, "wait_apply"), (21, "wait_flip"), (25, "flipped"):
            screen.event(100 + (16 * frame + at) * MS,
                         f"exynos_page_flip_state: pipe=0, fb={25 + frame % 3}, state={state}")
    waits = timeline(gpu_top, screen.text()).select("stage", name="wait-fence")
    assert [(wait.row, wait.start_ns, wait.end_ns) for wait in waits] == [
        (f"framebuffer {25 + frame % 3}", frame * 16_000_000, (frame * 16 + 20) * 1_000_000)
        for frame in range(4)]


def test_vblanks_flips_and_late_frames_are_marked(gpu_top):
    marks = timeline(gpu_top, Screen().flips([1] * 12 + [3] + [1] * 5).text())
    assert [mark.args["sequence"] for mark in marks.select("vblank")] == list(range(1001, 1021))
    assert len(marks.select("flip", group="Display crtc 0")) == 18
    (late,) = marks.select("late-frame")
    assert (late.start_ns / 1e9, late.seconds) == approx((11 / 60, 3 / 60), abs=2e-6)


def test_on_late_frame_keeps_only_the_time_around_each(gpu_top):
    text = stuttering([1] * 300 + [4] + [1] * 300 + [4] + [1] * 300)
    whole = timeline(gpu_top, text)
    kept = timeline(gpu_top, text, "--on-late-frame", "--around", "1s")
    late = whole.select("late-frame")
    assert len(late) == 2 and kept.select("late-frame") == late
    assert kept.select("run") == [job for job in whole.select("run") if any(
        job.end_ns >= frame.start_ns - 1e9 and job.start_ns < frame.end_ns + 1e9 for frame in late)]
    assert len(kept.select("run")) == approx(2 * 207, abs=2)


def test_on_late_frame_without_one_writes_a_valid_empty_file(gpu_top):
    done = gpu_top("timeline", "--from", "-", "--on-late-frame", input=stuttering([1] * 50))
    assert Timeline(done.stdout).marks == [] and "late frames: 0" in done.stderr


def test_a_lead_up_past_the_memory_keeps_its_end_and_says_so(gpu_top):
    screen = Screen().flips([1] * 100 + [4] + [1] * 2)
    for job in range(40_000):
        screen.job(100 + job * 40e-6, 20e-6, 437, "game")
    done = gpu_top("timeline", "--from", "-", "--on-late-frame", input=screen.text())
    runs = Timeline(done.stdout).select("run")
    assert 32_000 < len(runs) <= 32_768 and runs[-1].start_ns == 39_999 * 40_000
    assert "cut short" in done.stderr and "--around" in done.stderr


def test_lost_events_are_counted(gpu_top):
    lines = ftrace.job_lines()
    lines.insert(4, "CPU:1 [LOST 12 EVENTS]\n")
    done = gpu_top("timeline", "--from", "-", input="".join(lines))
    assert Timeline(done.stdout).about["dropped_events"] == 12 and "gaps" in done.stderr


def test_ctrl_c_on_a_pipe_leaves_a_valid_file(gpu_top, tmp_path):
    path = tmp_path / "gpu.json"
    with subprocess.Popen([gpu_top, "timeline", "--from", "-", "-o", path],
                          stdin=subprocess.PIPE) as child:
        # More than a pipe holds, so the reading has begun.
        child.stdin.write("".join(ftrace.job_lines(count=10_000)).encode())
        child.stdin.flush()
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == 0
    assert Timeline(path.read_text()).select("run")
    assert list(tmp_path.iterdir()) == [path]


def test_a_dump_gives_steps_that_end_and_its_late_frames(gpu_top, tmp_path):
    def busy(seconds, comm):
        return amount("engine_busy_seconds_total", seconds, owner(comm))

    frame = {"at_seconds": 3.5, "late_seconds": 0.02, "crtc": "0", "cause": "app"}
    path = save(tmp_path / "run.jsonl", run(busy(1, "game"), busy(0.5, "blur"), seconds=2),
                run(busy(2, "game"), seconds=2, offset_seconds=2, late_frames=[frame]))
    done = gpu_top("timeline", "--from", path)
    marks = Timeline(done.stdout)
    assert marks.counters == {
        "engine_busy_seconds_total/s fragment game 437": [(0, 0.5), (2, 1), (4, 0)],
        "engine_busy_seconds_total/s fragment blur 437": [(0, 0.25), (2, 0)]}
    assert [(mark.name, mark.start_ns) for mark in marks.marks] == [("late frame: app", 3.5e9)]
    assert "gpu-top record" in done.stderr
    later = Timeline(gpu_top("timeline", "--from", path, "--delay", "2").stdout)
    assert list(later.counters.values()) == [[(2, 1), (4, 0)]]
    assert "single events" in gpu_top("timeline", "--from", path, "--on-late-frame",
                                      status=2).stderr


def test_a_held_span_keeps_its_process_after_its_rows_went_to_another(gpu_top):
    screen = Screen().flips([1] * 400 + [4] + [1] * 2)
    screen.job(100.5, 0.002, 437, "early").job(106, 0.002, 438, "later")
    lines = screen.text().splitlines(keepends=True)
    at = next(n for n, line in enumerate(lines) if " 101.0" in line)
    lines.insert(at, ftrace.line(101, "sched_process_exit: comm=early pid=437 prio=120", "early"))
    kept = timeline(gpu_top, "".join(lines), "--on-late-frame", "--around", "10s")
    assert [(job.name, job.args["pid"]) for job in kept.select("run")] == [
        ("early", "437"), ("later", "438")]
