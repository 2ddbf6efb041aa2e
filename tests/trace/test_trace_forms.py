# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""`--from` reads a trace in whatever form it was captured, saved and sent."""

import codecs
import gzip
import os
import shutil
import subprocess
import zlib

import pytest

from support.ftrace import HEADER, JOBS, STYLES, check_jobs, job_lines, line

PLAIN = (HEADER + "".join(job_lines())).encode()
CHATTER = b"* daemon started successfully\nroot@phone:/ # atrace gfx\ncapturing trace... done\n"
ATRACE_Z = b"capturing trace... done\nTRACE:\n" + zlib.compress(PLAIN, 0)
VIEWER = b"<script>" + b"x-1 [0] " * 40000 + b"\n// a-1 [000] 1.0: mali_pm_status: x\n</script>\n"
SYSTRACE = (b"<!DOCTYPE html>\n<html>\n" + VIEWER + b"<!-- BEGIN TRACE -->\n"
            b'  <script class="trace-data" type="application/text">\n'
            b"PROCESS DUMP\nUSER PID PPID\n  </script>\n"
            b'  <script class="trace-data" type="application/text">\n' + PLAIN + b"  </script>\n"
            b'  <script class="trace-data" type="application/text">\n'
            b'{"traceEvents": []}  </script>\n<!-- END TRACE -->\n</html>\n')
OLD_SYSTRACE = (b"<!DOCTYPE HTML>\n<html>\n" + VIEWER + b'<script>\n  var linuxPerfData = "\\\n'
                + PLAIN.replace(b"\n", b"\\n\\\n")[:-2] + b'";\n</script>\n</html>\n')
WINDOWS = PLAIN.replace(b"\n", b"\r\n")

FORMS = {
    "plain": PLAIN,
    "no header": "".join(job_lines()).encode(),
    "no final newline": PLAIN[:-1],
    "blank lines": PLAIN.replace(b"\n", b"\n\n"),
    "indentation lost": b"".join(text.lstrip() for text in PLAIN.splitlines(True)),
    "CRLF": WINDOWS,
    "CR CR LF": PLAIN.replace(b"\n", b"\r\r\n"),
    "CR": PLAIN.replace(b"\n", b"\r"),
    "BOM": codecs.BOM_UTF8 + PLAIN,
    "PowerShell": codecs.BOM_UTF16_LE + WINDOWS.decode().encode("utf-16-le"),
    "UTF-16 big-endian": codecs.BOM_UTF16_BE + PLAIN.decode().encode("utf-16-be"),
    "UTF-16 with no BOM": PLAIN.decode().encode("utf-16-le"),
    "chatter": CHATTER + b"TRACE:\n" + PLAIN,
    "atrace -z": ATRACE_Z,
    "atrace -z through a terminal": ATRACE_Z.replace(b"\n", b"\r\n"),
    "atrace -z through two": ATRACE_Z.replace(b"\n", b"\r\r\n"),
    "systrace": SYSTRACE,
    "old systrace": OLD_SYSTRACE,
    "gzip, then plain": gzip.compress(PLAIN[:999]) + PLAIN[999:],
    "gzip, then padding": gzip.compress(PLAIN) + bytes(512),
    "atrace -z, then a prompt": ATRACE_Z + b"\r\nphone:/ $ ",
    "gzip in two members": gzip.compress(PLAIN[:999]) + gzip.compress(PLAIN[999:]),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("way", ["file", "gzip", "pipe"])
def test_a_saved_form_reads_like_the_clean_one(gpu_top, tmp_path, form, way):
    content = gzip.compress(FORMS[form]) if way == "gzip" else FORMS[form]
    path = tmp_path / "misleading.json"
    path.write_bytes(content)
    done = gpu_top("hist", "--json", "--from", "-" if way == "pipe" else path, input=content)
    check_jobs(done.stdout)
    assert done.stderr == ""


@pytest.mark.parametrize("style", STYLES)
def test_the_columns_of_every_kernel_and_tool(gpu_top, style):
    done = gpu_top("hist", "--json", "--from", "-", input="".join(job_lines(style=style)))
    check_jobs(done.stdout)
    assert done.stderr == ""


@pytest.mark.parametrize("style", ["6.1", "3.4", "tgid", "trace-cmd"])
@pytest.mark.parametrize("name", ["Web Content", "a-1 b-2", "[gpu]-7 (8)", "x-1 [0] 1.0: e:",
                                  "#1", "{", "spiel\U0001f3aeé"])
def test_any_name_stays_a_name(gpu_top, style, name):
    text = "".join(job_lines(comm=name, style=style))
    check_jobs(gpu_top("hist", "--json", "--from", "-", input=text).stdout, comm=name)


def test_utf16_keeps_names_outside_the_basic_plane(gpu_top):
    name = "é中\U0001f3ae"
    text = "".join(job_lines(comm=name)).encode("utf-16")
    check_jobs(gpu_top("hist", "--json", "--from", "-", input=text).stdout, comm=name)


def test_an_event_that_we_do_not_know_still_names_a_process(gpu_top):
    text = line(99.0, "sched_waking: comm=x pid=1", comm="game", tid=437)
    text += "".join(job_lines(comm="<...>"))
    check_jobs(gpu_top("hist", "--json", "--from", "-", input=text).stdout)


def test_a_thread_does_not_name_its_process(gpu_top):
    dump = gpu_top.hist("-", input="".join(job_lines(comm="RenderThread", tid=438, style="tgid")))
    assert dump.one("job_run_seconds", pid="437")["labels"].get("comm") != "RenderThread"


@pytest.mark.parametrize("form", ["PowerShell", "CR", "atrace -z through two",
                                  "gzip in two members"])
def test_a_pipe_may_bring_a_few_bytes_at_a_time(gpu_top, form):
    with subprocess.Popen([gpu_top, "hist", "--json", "--from", "-"], bufsize=0,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        for at in range(0, len(FORMS[form]), 3):
            reader.stdin.write(FORMS[form][at:at + 3])
            os.sched_yield()
        reader.stdin.close()
        check_jobs(reader.stdout.read().decode())


def test_lines_across_many_buffers_and_more_names_than_are_remembered(gpu_top):
    noise = "".join(line(50.0, f"event_{number}: x", tid=number + 1000) for number in range(5000))
    dump = gpu_top.hist("-", input=noise + "".join(job_lines(count=300 * JOBS)))
    assert dump.count("job_run_seconds", comm="game") == 300 * JOBS


def test_trace_dat_gives_its_runs(gpu_top, shared, tmp_path):
    path = tmp_path / "-a b;$(c)"
    shutil.copy(shared / "traces/kbase/r51/mixed-ktrace-2.dat", path)
    for dump in gpu_top.hist(path), gpu_top.hist("-", input=path.read_bytes()):
        assert dump.count("job_run_seconds") == 154
        assert dump.total("job_preemptions_total") == 9
        assert set(dump.labels("job_run_seconds", "pid")) == {"756", "757", "758"}


@pytest.mark.parametrize("flags", [[], ["-l"], ["-t"], ["-R"]])
def test_so_does_its_report(gpu_top, shared, flags):
    report = subprocess.check_output(["trace-cmd", "report", *flags, "-i",
                                      shared / "traces/kbase/r51/mixed-ktrace-2.dat"])
    dump = gpu_top.hist("-", input=report)
    assert (dump.count("job_run_seconds"), dump.total("job_preemptions_total")) == (154, 9)
    assert not dump.select("anomalies_total", source="file")


def test_gzipped_trace_dat_gives_its_vblanks(gpu_top, shared):
    path = shared / "traces/drm/amdgpu-2017.dat.gz"
    dump = gpu_top.hist(path)
    # 98 and 146 vblanks in 1.62 s: a monitor and a headset.
    for crtc, hertz in (0, 60), (1, 89.5):
        assert dump.total("refresh_period_seconds", crtc=crtc) == pytest.approx(1 / hertz, rel=0.01)
    assert not dump.select("anomalies_total") and not dump.select("flips_total")
    done = gpu_top("hist", "--from", path)
    assert "60.0 Hz" in done.stdout
    assert "CPU 1 has no events in the first 19.8 s" in done.stderr


def test_the_exynos_excerpt_restarts_twice(gpu_top, shared):
    dump = gpu_top.hist(shared / "traces/excerpts/exynos.txt")
    assert dump.total("anomalies_total", anomaly="time-restart") == 2


@pytest.mark.parametrize("name", ["atrace-compressed-no-gpu.bin",
                                  "atrace-missing-tgids-no-gpu.txt"])
def test_the_atrace_excerpts_are_read_and_hold_no_gpu_event(gpu_top, shared, name):
    errors = gpu_top("hist", "--from", shared / "traces/excerpts" / name, status=3).stderr
    assert "no GPU events" in errors and "could not be read" not in errors


@pytest.mark.parametrize("name", ["excerpts/exynos.txt", "excerpts/i915.txt", "excerpts/mali.txt",
                                  "excerpts/msm.txt", "kgsl/adreno3xx-atrace.txt"])
def test_every_line_of_a_real_device_is_read(gpu_top, shared, name):
    dump = gpu_top.hist(shared / "traces" / name)
    assert not dump.select("anomalies_total", anomaly="unreadable-line")
    assert any(source["state"] == "active" for source in dump["sources"])
