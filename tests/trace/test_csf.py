# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""kbase on CSF, from text: slots held and waited for, power, failures, and busy time per uid."""

import json

from pytest import approx

from support.ftrace import at_milliseconds

MS = 1e-3


def group(name, pid, slot, info=0, handle=0):
    return f"mali_{name}: kctx={pid}_3 group={handle} slot={slot} prio=0 info={info:#x}"


def power(name):
    return f"mali_PM_{name}: kctx=0_0 info=0x0"


def period(uid, start_ms, end_ms, busy_ms):
    return (f"gpu_work_period: gpu_id=0 uid={uid} start_time_ns={start_ms}000000"
            f" end_time_ns={end_ms}000000 total_active_duration_ns={busy_ms}000000")


def test_the_real_driver_gives_residency_and_no_runs(gpu_top, shared):
    dump = gpu_top.hist(shared / "traces/kbase/csf/r51-ktrace.txt")
    # The stamps of each pid's first GROUP_SCHEDULE, CSG_SLOT_RUNNING and CSG_SLOT_STOPPED.
    stamps = {563: (55.853732, 55.853764, 56.175586), 564: (55.853348, 55.853471, 56.175962),
              565: (55.854036, 55.854071, 56.127418)}
    assert dump.labels("group_resident_seconds_total", "pid") == set(map(str, stamps))
    for pid, (kicked, running, stopped) in stamps.items():
        assert dump.total("group_resident_seconds_total", pid=pid) == approx(stopped - running)
        assert dump.total("group_wait_seconds", pid=pid) == approx(running - kicked)
    assert dump.total("power_state_seconds_total", domain="mcu", state="on") == approx(
        56.176012 - 55.853428)
    names = {series["name"] for series in dump["series"]}
    assert not [name for name in names if "busy" in name or name.startswith(("job_", "anomal"))]
    assert "job-slot events will not come" in dump.source("csf.groups")["why"]


def test_both_sets_of_names_give_the_same(gpu_top):
    for runnable, running, fault, timeout in (
            ("GROUP_RUNNABLE_INSERT", "CSG_SLOT_RUNNING", "CSI_INTERRUPT_FAULT",
             "CSG_INTERRUPT_PROGRESS_TIMER_EVENT"),
            ("GROUP_INSERT_RUNNABLE", "CSG_SLOT_STARTED", "CSI_FAULT_INTERRUPT",
             "CSG_PROGRESS_TIMER_INTERRUPT")):
        dump = gpu_top.hist("-", input=at_milliseconds(
            (0, group(runnable, 437, -1)), (3, group(running, 437, 2)), (4, group(fault, 437, 2)),
            (5, group(timeout, 437, 2)), (10, group("CSG_SLOT_STOPPED", 437, 2))))
        assert dump.total("group_wait_seconds", comm="game") == approx(3 * MS)
        assert dump.total("group_resident_seconds_total", comm="game") == approx(7 * MS)
        assert dump.total("job_failures_total", comm="game") == 2


def test_two_slots_of_one_process_count_once(gpu_top):
    dump = gpu_top.hist("-", input=at_milliseconds(
        (0, group("CSG_SLOT_RUNNING", 437, 0)), (2, group("CSG_SLOT_RUNNING", 437, 1, handle=1)),
        (5, group("CSG_SLOT_STOPPED", 437, 0)), (9, group("CSG_SLOT_STOPPED", 437, 1, handle=1))))
    assert dump.total("group_resident_seconds_total") == approx(9 * MS)


def test_a_stay_needs_neither_its_start_nor_its_stop(gpu_top):
    text = at_milliseconds(
        (0, group("GROUP_SCHEDULE", 437, 0)), (1, group("GROUP_SCHEDULE", 500, 1)),
        (4, group("CSG_SLOT_CLEANED", 500, -1, info=1)), (5, group("CSG_SLOT_RUNNING", 500, 99)),
        (20, group("GROUP_SCHEDULE", 437, 0)))
    dump = gpu_top.hist("-", input=text)
    assert dump.total("group_resident_seconds_total", pid=437) == approx(20 * MS)
    assert dump.total("group_resident_seconds_total", pid=500) == approx(3 * MS)
    assert not dump.select("group_wait_seconds")
    assert dump.total("anomalies_total", source="csf.groups", anomaly="out-of-range") == 1
    timeline = json.loads(gpu_top("timeline", "--from", "-", input=text).stdout)
    assert sorted(event["dur"] for event in timeline["traceEvents"]
                  if event.get("cat") == "resident") == [3000, 20000]


def test_a_suspended_group_waits_and_a_removed_one_does_not(gpu_top):
    dump = gpu_top.hist("-", input=at_milliseconds(
        (0, group("CSG_SLOT_STOPPED", 437, 0)), (0, group("CSF_GROUP_SUSPENDED", 437, 0)),
        (1, group("GROUP_SCHEDULE", 500, -1)), (2, group("GROUP_DESCHEDULE", 500, -1)),
        (3, group("GROUP_SCHEDULE", 437, -1)), (8, group("CSG_SLOT_RUNNING", 437, 0)),
        (9, group("CSG_SLOT_RUNNING", 500, 1))))
    assert dump.one("group_wait_seconds")["sum"] == approx(8 * MS)


def test_the_mcu_boots_sleeps_and_wakes(gpu_top):
    dump = gpu_top.hist("-", input=at_milliseconds(
        (0, power("MCU_OFF")), (10, power("MCU_PEND_ON_RELOAD")), (12, power("MCU_ON")),
        (20, power("MCU_ON_SLEEP_INITIATE")), (21, power("MCU_IN_SLEEP")), (50, power("GPU_ON")),
        (54, power("MCU_ON")), (60, power("MCU_ON"))))
    assert [dump.total("power_state_seconds_total", domain="mcu", state=state)
            for state in ("off", "on", "sleep")] == approx([12 * MS, 15 * MS, 33 * MS])
    assert dump.total("power_ups_total", domain="mcu") == 2
    assert dump.total("power_transition_seconds", domain="mcu") == approx((2 + 1 + 4) * MS)


def test_busy_time_is_per_uid_and_an_impossible_period_is_left_out(gpu_top):
    dump = gpu_top.hist("-", input=at_milliseconds(
        (0, period(1000, 10, 20, 7)), (10, period(1000, 20, 30, 2)), (10, period(0, 25, 30, 5)),
        (20, period(0, 40, 30, 1)), (20, period(0, 30, 40, 11))))
    assert dump.total("uid_busy_seconds_total", uid=1000) == approx(9 * MS)
    assert dump.total("uid_busy_seconds_total", uid=0) == approx(5 * MS)
    assert dump.total("anomalies_total", source="android.work") == 2
