# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What is wrong with a trace is counted and said, and what is no trace is refused with a remedy."""

import gzip
import json
import lzma
import os
import pty
import random
import select
import signal
import subprocess

import pytest

from support.ftrace import HEADER, JOBS, check_jobs, job_lines, line, start_line, stop_line

TEXT = HEADER + "".join(job_lines())
# As version 0.1.0 writes it. Every later one must read it.
RECORDING = """\
# tracer: nop
#
# gpu-top: recording {"format": "gpu-top-recording/1", "version": "0.1.0"}
# gpu-top: context {"kernel": "4.4.0", "governor": "performance"}
# gpu-top: time 99.000000000
# gpu-top: task 438 437
# gpu-top: process {"pid": 437, "comm": "game", "app": "chess", "uid": 1000}
%s# gpu-top: context {"governor": "powersave"}
# gpu-top: time 101.000000000
""" % "".join(job_lines(comm="render", tid=438, style="3.10"))


def read(gpu_top, content, *arguments, **options):
    return gpu_top("hist", "--json", "--from", "-", *arguments, input=content, **options)


def anomalies(dump):
    return {series["labels"]["anomaly"]: series["value"]
            for series in dump.select("anomalies_total", source="file")}


def test_unreadable_lines_are_counted_with_the_first_ones_number(gpu_top):
    lines = job_lines()
    lines[2:2] = ["what is this\n", "x" * 300000 + "\n",
                  line(100.005, "mali_job_slots_event: gpu=0 event=oops")]
    done = read(gpu_top, HEADER + "".join(lines))
    assert anomalies(check_jobs(done.stdout)) == {"unreadable-line": 3}
    assert "3 lines could not be read; the first is line 7" in done.stderr


@pytest.mark.parametrize("kept", [14, 40, 60, 82, 98])
def test_a_cut_last_line_is_left_out(gpu_top, kept):
    done = read(gpu_top, TEXT + start_line(200.0)[:kept])
    assert check_jobs(done.stdout)["duration_seconds"] == pytest.approx(0.042)
    assert "the last line, 15, is cut" in done.stderr


def test_a_cut_gzip_gives_what_it_holds(gpu_top):
    packed = gzip.compress((TEXT + "#" * 100).encode(), 0)
    done = read(gpu_top, packed[:-50])
    check_jobs(done.stdout)
    assert "cut short" in done.stderr


@pytest.mark.parametrize("marker, count", [("CPU:1 [LOST 12 EVENTS]", 12),
                                           ("CPU:1 [LOST EVENTS]", 1),
                                           ("CPU:1 [34 EVENTS DROPPED]", 34)])
def test_no_run_spans_lost_events(gpu_top, marker, count):
    done = read(gpu_top, TEXT + start_line(101.0) + marker + "\n" + stop_line(105.0)
                + "".join(job_lines(106.0)))
    dump = check_jobs(done.stdout, 2 * JOBS)
    assert dump.total("engine_busy_seconds_total") == pytest.approx(0.02)
    assert anomalies(dump) == {"lost": count}
    assert f"lost {count} " in done.stderr


def test_a_cpu_whose_buffer_starts_seconds_later(gpu_top):
    """Its STOPs were overwritten, so the STARTs before must not pair with its first."""
    text = (HEADER + start_line(90.0, 7) + start_line(95.0, 8)
            + "##### CPU 1 buffer started ####\n" + stop_line(99.0) + "".join(job_lines()))
    done = read(gpu_top, text)
    check_jobs(done.stdout)
    assert "--delay 9000000us" in done.stderr
    dump = check_jobs(read(gpu_top, text, "--delay", "9000000us").stdout)
    assert dump.total("engine_busy_seconds_total") == pytest.approx(0.01)


@pytest.mark.parametrize("first, suspected", [(90.0, True), (99.5, False)])
def test_trace_cmd_marks_no_late_buffer_so_one_is_suspected(gpu_top, first, suspected):
    text = ("cpus=4\n" + line(first, "irq_handler_entry: irq=3", comm="other", tid=9, cpu=2)
            + "".join(job_lines(count=100, style="trace-cmd")))
    done = read(gpu_top, text)
    check_jobs(done.stdout, 100)
    assert ("--delay 10002000us" in done.stderr) if suspected else done.stderr == ""


@pytest.mark.parametrize("again", [0.0, 3.0, 100.0])
def test_time_that_restarts_goes_on_from_where_it_was(gpu_top, again):
    done = read(gpu_top, TEXT + HEADER + "".join(job_lines(again)))
    dump = check_jobs(done.stdout, 2 * JOBS)
    assert dump["duration_seconds"] == pytest.approx(2 * 0.042)
    assert anomalies(dump) == {"time-restart": 1}
    assert "first at line 19" in done.stderr


@pytest.mark.parametrize("header, later", [(HEADER, 5), ("cpus=2\n", 5), ("", 40), ("", 3600)])
def test_nothing_pairs_across_joined_captures(gpu_top, header, later):
    done = read(gpu_top, TEXT + start_line(100.05) + header + stop_line(100.05 + later)
                + "".join(job_lines(100.06 + later)))
    dump = check_jobs(done.stdout, 2 * JOBS)
    assert dump["duration_seconds"] == pytest.approx(0.05 + 0.052)
    assert anomalies(dump) == {"time-gap": 1} and "were skipped" in done.stderr


def test_an_idle_quarter_of_an_hour_is_time_like_any_other(gpu_top):
    done = read(gpu_top, TEXT + "".join(job_lines(1000.0)))
    assert check_jobs(done.stdout, 2 * JOBS)["duration_seconds"] == pytest.approx(900.042)
    assert done.stderr == ""


@pytest.mark.parametrize("command", [("top", "-i", "100ms", "--json"),
                                     ("hist", "-i", "1", "--html")])
def test_a_clock_that_is_set_years_ahead_makes_no_empty_intervals(gpu_top, command):
    done = gpu_top(*command, "--from", "-", input=TEXT + "".join(job_lines(1.8e9)), timeout=20)
    assert len(done.stdout) < 200000 and "were skipped" in done.stderr


def test_cpus_that_disagree_a_little_are_no_restart(gpu_top):
    lines = job_lines()
    lines.insert(1, line(99.99999, "irq_handler_entry: irq=3", comm="other", tid=9, cpu=2))
    assert anomalies(check_jobs(read(gpu_top, "".join(lines)).stdout)) == {}


@pytest.mark.parametrize("first", [0.0, 100 * 86400.0, 1.8e9])
def test_a_trace_may_start_at_any_time(gpu_top, first):
    check_jobs(read(gpu_top, "".join(job_lines(first))).stdout)


@pytest.mark.parametrize("fraction", ["5", "123", "98765", "987654", "9876543", "098765432"])
def test_a_time_may_have_any_number_of_decimals(gpu_top, fraction):
    text = start_line(7.0) + stop_line(7.0).replace("7.000000", f"7.{fraction}")
    assert gpu_top.hist("-", input=text).total("job_run_seconds") == float(f"0.{fraction}")


def nested(depth):
    return gzip.compress(nested(depth - 1)) if depth else TEXT.encode()


def test_four_layers_are_read(gpu_top):
    check_jobs(read(gpu_top, nested(4)).stdout)


REFUSED = {
    "empty": (b"", "is empty"),
    "prose": (b"Dear reader,\nthis is no trace.\n", "is not a trace"),
    "chatter above a dump": (b'Welcome\n{"format": "gpu-top/1"}\n', "a dump at line 2"),
    "noise": (random.Random(1).randbytes(100000), "is not a trace"),
    "web page": (b"<!DOCTYPE html>\n<p>404</p>\n", "HTML page with no ftrace text"),
    "xz": (lzma.compress(TEXT.encode()), "xzcat"),
    "five layers": (nested(5), "more than 4 layers"),
    "damaged gzip": (nested(1)[:30] + b"\xff" * 200, "damaged"),
    "counter clock": (TEXT.replace("100.0", "1000").encode(), "echo mono > trace_clock"),
    "another tracer": (b"# tracer: function_graph\n 0)  1.2 us |  f();\n", "nop tracer"),
    "damaged trace.dat": (b"\x17\x08Dtracing6\0" + bytes(50), "trace-cmd cannot read it"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_what_is_no_trace_is_refused_with_a_remedy(gpu_top, kind):
    content, message = REFUSED[kind]
    done = read(gpu_top, content, status=2)
    assert message in done.stderr and done.stdout == ""


@pytest.mark.parametrize("path, message", [("/dev/zero", "is not a trace"), ("/", "is a folder"),
                                           ("no-such-file", "No such file")])
def test_paths_that_hold_no_trace(gpu_top, path, message):
    assert message in gpu_top("hist", "--from", path, status=2).stderr


def test_junk_behind_a_trace_is_given_up_on(gpu_top):
    done = read(gpu_top, gzip.compress(TEXT.encode() + bytes(20 << 20)))
    check_jobs(done.stdout)
    assert "the rest is left unread" in done.stderr


def test_trace_dat_without_trace_cmd_says_what_to_install(gpu_top, tmp_path):
    done = read(gpu_top, REFUSED["damaged trace.dat"][0], status=2, env={"PATH": str(tmp_path)})
    assert "apt install trace-cmd" in done.stderr


@pytest.mark.parametrize("events", ["", line(1.0, "sched_waking: comm=a pid=3"),
                                    line(1.0, "task_newtask: pid=3 comm=a clone_flags=0")])
def test_a_trace_with_no_gpu_events_exits_3(gpu_top, events):
    assert "no GPU events" in read(gpu_top, HEADER + events, status=3).stderr


def test_only_drivers_with_events_in_the_trace_are_there(gpu_top):
    dump = check_jobs(read(gpu_top, TEXT).stdout)
    assert [dump.source(name)["state"] for name in ("kbase.jobs", "kbase.power", "drm.flips")] == [
        "active", "silent", "missing"]


@pytest.fixture
def live(gpu_top):
    with subprocess.Popen([gpu_top, "hist", "--json", "-i", "1", "--from", "-"], text=True,
                          bufsize=1, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        yield reader
        reader.kill()


def test_an_open_pipe_gives_intervals_as_they_pass_and_stops_on_a_signal(live):
    live.stdin.write("".join(job_lines()) + "# gpu-top: time 101.5\n")
    check_jobs(live.stdout.readline())
    live.send_signal(signal.SIGINT)
    assert json.loads(live.stdout.readline())["duration_seconds"] <= 0.5
    assert live.wait(60) == 0


def test_time_goes_on_while_a_bare_pipe_is_quiet(live):
    live.stdin.write("".join(job_lines()))
    check_jobs(live.stdout.readline())
    live.stdin.write("".join(job_lines(100.5)))
    live.stdin.close()
    runs = [series["count"] for text in live.stdout for series in json.loads(text)["series"]
            if series["name"] == "job_run_seconds"]
    assert sum(runs) == JOBS


def test_notes_that_a_later_version_adds_are_skipped(gpu_top):
    done = read(gpu_top, '# gpu-top: weather {"sky": "blue"}\n' + TEXT)
    assert anomalies(check_jobs(done.stdout)) == {}


def test_the_first_recording_format_is_read(gpu_top):
    dump = check_jobs(read(gpu_top, RECORDING).stdout)
    labels = dump.one("job_run_seconds")["labels"]
    assert (labels["app"], labels["uid"], dump["duration_seconds"]) == ("chess", "1000", 2)
    assert (dump["context"]["kernel"], dump["context"]["governor"]) == ("4.4.0", "powersave")


def test_a_long_read_shows_progress_on_a_terminal_and_wipes_it(gpu_top):
    ours, theirs = pty.openpty()
    with subprocess.Popen([gpu_top, "hist", "--json", "--from", "-"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=theirs, text=True, bufsize=1) as reader:
        reader.stdin.write(TEXT)
        for _ in range(1200):
            if select.select([ours], [], [], 0.05)[0]:
                break
            reader.stdin.write("#\n")
        check_jobs(reader.communicate()[0])
    os.close(theirs)
    shown = os.read(ours, 65536)
    os.close(ours)
    assert shown.startswith(b"\rgpu-top: read ") and shown.endswith(b"\r\x1b[K")
