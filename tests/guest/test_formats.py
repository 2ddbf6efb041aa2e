# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The tracefs feed on other devices' layouts: 32 and 64 bits, shifted fields, absent events."""

import pytest

from support import Dump
from support.formats import header_page, watch_device

pytestmark = pytest.mark.guest(icount=True, only=True)

JOBS, MS, PID = 7, 1_000_000, 437
TICKS_A_MS = 19200  # Adreno's always-on counter


def kbase(job):
    event = "mali/mali_job_slots_event"
    return [(1, event, {"event_id": 1 << 24, "tgid": PID, "pid": PID, "job_id": job}),
            (3, event, {"event_id": 2 << 24})]


def kgsl(job):
    batch = {"id": 3, "timestamp": job, "common_pid": PID}
    start = (10 * job + 1) * TICKS_A_MS
    return [(0, "kgsl/adreno_cmdbatch_queued", batch),
            (1, "kgsl/adreno_cmdbatch_submitted", {**batch, "inflight": 1, "ticks": start}),
            (3, "kgsl/adreno_cmdbatch_retired", {**batch, "start": start,
                                                 "retire": start + 2 * TICKS_A_MS})]


def scheduler(job):
    fields = {"name": "gfx", "dev": "0000:03:00.0", "fence_context": 9, "fence_seqno": job,
              "client_id": 1, "common_pid": PID}
    return [(ms, f"gpu_scheduler/drm_sched_job_{step}", fields)
            for ms, step in ((0, "queue"), (1, "run"), (3, "done"))]


def check_jobs(guest, formats, steps, work):
    """Each job runs for 2 ms. The Nexus 5 tells only the 3 ms from queued to retired."""
    metric, seconds = (("job_latency_seconds", 0.003) if formats.name == "nexus5-3.4" else
                       ("job_run_seconds", 0.002))
    events = [((10 * job + ms) * MS, event, values) for job in range(1, JOBS + 1)
              for ms, event, values in steps(job)]
    dump = Dump.parse(watch_device(guest, formats, events, work))
    runs = dump.one(metric)
    assert (runs["labels"]["pid"], runs["count"]) == (str(PID), JOBS)
    assert runs["sum"] == pytest.approx(JOBS * seconds, rel=1e-3)
    assert not dump.anomalies()
    return dump


KBASE = "kbase.jobs kbase.power kbase.faults kbase.memory"
KGSL = "kgsl.jobs kgsl.power kgsl.faults"
# The jobs to play, the sources that its events serve, and those whose events it lacks.
DEVICES = [
    ("kbase-r8", kbase, KBASE, "kgsl.jobs sched.jobs android.work"),
    ("kbase-r51", kbase, f"{KBASE} android.work", "kgsl.jobs csf.groups"),
    ("kbase-r51-csf", kbase, f"{KBASE} csf.groups android.work", "kgsl.jobs"),
    ("pixel6-5.10", kbase, f"{KBASE} gpu.memory", "ktrace.jobs csf.groups android.work"),
    ("nexus5-3.4", kgsl, KGSL, "kbase.jobs sched.jobs"),
    ("adreno3xx-3.10", kgsl, KGSL, "kbase.jobs sched.jobs"),
    ("pixel2-4.4", kgsl, KGSL, "kbase.jobs sched.jobs"),
    ("perfetto-mixed", kgsl, "kgsl.jobs gpu.memory", "kgsl.power kgsl.faults kbase.jobs"),
    ("perfetto-mixed", scheduler, "sched.jobs android.work", "msm.jobs"),
]


@pytest.mark.slow
@pytest.mark.parametrize("name, steps, served, lacking", DEVICES,
                         ids=[f"{name}-{steps.__name__}" for name, steps, *_ in DEVICES])
def test_a_real_devices_formats(guest, shared, tmp_path, name, steps, served, lacking):
    assert {path.name for path in (shared / "formats").iterdir()} == {row[0] for row in DEVICES}
    dump = check_jobs(guest, shared / "formats" / name, steps, tmp_path)
    assert {source: dump.source(source)["state"] != "missing"
            for source in f"{served} {lacking}".split()} == {
        **dict.fromkeys(served.split(), True), **dict.fromkeys(lacking.split(), False)}


def test_a_32_bit_kernel_with_shifted_fields_and_one_event(guest, tmp_path):
    fields = [("unsigned short", "common_type", 0, 2), ("int", "common_pid", 4, 4),
              ("int", "common_padding", 8, 4), None, ("u8", "job_id", 12, 1),
              ("u16", "pid", 14, 2), ("u32", "event_id", 20, 4), ("u32", "tgid", 24, 4)]
    event = tmp_path / "formats/mali/mali_job_slots_event"
    event.mkdir(parents=True)
    (event / "format").write_text("name: mali_job_slots_event\nID: 300\nformat:\n" + "".join(
        "\tfield:{} {};\toffset:{};\tsize:{};\tsigned:0;\n".format(*field) if field else "\n"
        for field in fields) + '\nprint fmt: "%s", vendor_only(REC->pid)\n')
    (tmp_path / "formats/header_page").write_text(header_page(4))
    dump = check_jobs(guest, tmp_path / "formats", kbase, tmp_path)
    assert dump.source("kbase.power")["code"] == "compiled-out"
