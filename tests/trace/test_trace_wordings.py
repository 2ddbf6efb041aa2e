# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""An event is read by its name and its fields, however a tool words it."""

import gzip
import json
import re

import pytest

from support.ftrace import HEADER, at_milliseconds, check_jobs, job_lines, line

KERNEL = HEADER + "".join(job_lines())
FIELDS = r"gpu=0 event=(\d+) tgid=(\d+) pid=(\d+) job_id=(\d+)"


def reworded(words):
    return re.sub(FIELDS, lambda found: words.format(*map(int, found.groups())), KERNEL)


def as_perf(columns, behind=""):
    return re.sub(r" *(\S+)-(\d+) +\[(\d+)\] \S+ +(\S+): (.*)\n",
                  lambda found: columns.format(*found.groups()) + "\n" + behind,
                  "".join(job_lines()).replace("<idle>", "swapper"))


def as_json(text=KERNEL, **options):
    decoy = {"name": 'a "}', "args": {"systemTraceEvents": "not this\n"}}
    return json.dumps({"traceEvents": [decoy] * 3000, "systemTraceEvents": text,
                       "metadata": {"note": "systemTraceEvents"}}, **options)


WORDINGS = {
    "Perfetto": reworded("gpu_id=0 event_id={} tgid={} pid={} job_id={}"),
    "sorted by name": reworded("event_id={0} gpu_id=0 job_id={3} pid={2} tgid={1}"),
    "behind its system": reworded("event_id={} tgid={} pid={} job_id={}").replace(
        "mali_job", "mali_mali_job"),
    "the fields option": reworded("gpu_id=0x0 (0) event_id={0:#x} ({0}) tgid={1:#x} ({1}) "
                                  "pid={2:#x} ({2}) job_id=({3})").replace("=(", "=0x1 ("),
    "unparsed": reworded("[FAILED TO PARSE] gpu_id=0 event_id={} tgid={} pid={} job_id={}"),
    "perf script": as_perf("{:>16} {:>5} [{}] {:>12}: mali:{}"),
    "perf with pids": as_perf("{0:>16} {1:>5}/{1:<5} [{2}] {3}000:     mali:{4}"),
    "perf with a period and no CPU": as_perf("{0} {1} {3}:          1 mali:{4}"),
    "perf with stacks": as_perf("{} {} [{}] {}: mali:{}",
                                "\tffffffff81 kbase_job_done+0x1c ([mali_kbase])\n\n"),
    "Chrome's JSON": as_json(),
    "indented and sorted JSON": as_json(indent=4, sort_keys=True),
    "JSON with no last newline": as_json(KERNEL[:-1]),
    "systrace's line of no time": KERNEL + "dummy-0000  [000] 0.0: 0: trace_event_clock_sync: x\n",
}


@pytest.mark.parametrize("wording", WORDINGS)
def test_jobs_read_alike(gpu_top, wording):
    text = WORDINGS[wording]
    for content in text, gzip.compress(text.replace("\n", "\r\n").encode("utf-16")):
        done = gpu_top("hist", "--json", "--from", "-", input=content)
        assert check_jobs(done.stdout)["duration_seconds"] == pytest.approx(0.042)
        assert done.stderr == ""


@pytest.mark.parametrize("name", ['é"\\\U0001f3ae', "a 1 b-2"])
def test_names_come_through_json_and_perf(gpu_top, name):
    for text in (as_json("".join(job_lines(comm=name))),
                 WORDINGS["perf script"].replace("game", name)):
        check_jobs(gpu_top("hist", "--json", "--from", "-", input=text).stdout, comm=name)


@pytest.mark.parametrize("placeholder", ["<unknown>", ":437"])
def test_a_placeholder_is_no_name(gpu_top, placeholder):
    text = line(99.0, "sched_waking: pid=1") + "".join(job_lines(comm=placeholder))
    check_jobs(gpu_top("hist", "--json", "--from", "-", input=text).stdout)


def test_perf_tells_of_lost_events(gpu_top):
    text = WORDINGS["perf script"] + "game 437 [001] 100.050000: PERF_RECORD_LOST lost 12\n"
    assert gpu_top.hist("-", input=text).total("anomalies_total", anomaly="lost") == 12


def test_fields_in_another_order_keep_their_meaning(gpu_top):
    text = KERNEL + at_milliseconds((50, "gpu_frequency: gpu_id=0 state=800000"),
                                    (80, "gpu_frequency: gpu_id=0 state=400000"))
    dump = gpu_top.hist("-", input=text)
    assert dump.total("frequency_seconds_total", hertz=800000000) == pytest.approx(0.03)
    assert dump.total("frequency_hertz") == 400e6


@pytest.mark.parametrize("fence", [18446612686358421504, 3221225472])
def test_a_pointer_in_decimal_pairs(gpu_top, fence):
    job = f"entity=77 fence={fence} hw_job_count=1 id=5 job_count=0 name=gfx"
    dump = gpu_top.hist("-", input=at_milliseconds(
        (0, f"drm_sched_job: {job}"), (1, f"drm_run_job: {job}"),
        (4, f"drm_sched_process_job: fence={fence}")))
    assert dump.total("job_run_seconds", pid=437, engine="gfx") == pytest.approx(0.003)


@pytest.mark.parametrize("damaged", ["event=oops tgid=437 pid=437 job_id=9",
                                     "gpu_id=0 event_id=oops tgid=437 pid=437 job_id=9"])
def test_a_damaged_line_is_not_rescued_by_its_other_fields(gpu_top, damaged):
    dump = gpu_top.hist("-", input=KERNEL + line(100.05, f"mali_job_slots_event: {damaged}"))
    assert dump.total("anomalies_total", anomaly="unreadable-line") == 1
