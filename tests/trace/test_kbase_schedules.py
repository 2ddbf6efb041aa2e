# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Seeded random schedules from an independent model of the hardware, whole and damaged."""

import random
from collections import Counter

import pytest

from support.hardware import Hardware, union_seconds

SEEDS = range(20)
DAY_US = 86_400 * 10 ** 6


def seconds(amount_us):
    return pytest.approx(amount_us / 1e6, abs=1e-9)


def assert_runs(dump, runs):
    for (pid, engine), count in Counter((run.pid, run.engine) for run in runs).items():
        own = [run for run in runs if (run.pid, run.engine) == (pid, engine)]
        found = dump.one("job_run_seconds", pid=pid, engine=engine)
        assert found["count"] == count
        assert found["sum"] == seconds(sum(run.end - run.start for run in own))
        assert found["max"] == seconds(max(run.end - run.start for run in own))
        assert dump.total("engine_busy_seconds_total", pid=pid, engine=engine) == found["sum"]
        assert dump.total("job_preemptions_total", pid=pid,
                          engine=engine) == sum(run.preempted for run in own)


def assert_whole(dump, hardware):
    assert_runs(dump, hardware.runs)
    assert dump.count("job_run_seconds") == len(hardware.runs)
    assert dump.total("gpu_busy_seconds_total") == seconds(1e6 * union_seconds(hardware.runs))
    assert dump.total("power_ups_total") == hardware.power_ups
    assert dump.total("anomalies_total") == 0
    for pid in {run.pid for run in hardware.runs}:
        assert dump.total("process_busy_seconds_total", pid=pid) == seconds(
            1e6 * union_seconds([run for run in hardware.runs if run.pid == pid]))


@pytest.mark.parametrize("numbering", ["r25", "r30"])
def test_with_sysgraph_all_is_exact(gpu_top, numbering):
    for seed in SEEDS:
        hardware = Hardware(seed, sysgraph=numbering)
        dump = gpu_top.hist("-", input=hardware.text())
        assert_whole(dump, hardware)
        for pid in {job.pid for job in hardware.jobs}:
            jobs = [job for job in hardware.jobs if job.pid == pid]
            ran = sum(run.end - run.start for run in hardware.runs if run.pid == pid)
            assert dump.count("job_latency_seconds", pid=pid) == len(jobs)
            assert dump.total("job_wait_seconds", pid=pid) == seconds(
                sum(job.began - job.arrived for job in jobs))
            assert dump.total("job_latency_seconds", pid=pid) == seconds(
                sum(job.ended - job.arrived for job in jobs))
            assert dump.total("job_preempted_seconds_total", pid=pid) == seconds(
                sum(job.ended - job.began for job in jobs) - ran)


def test_without_sysgraph_or_evictions_all_is_exact(gpu_top):
    for seed in SEEDS:
        hardware = Hardware(seed, sysgraph=None, upsets=0)
        assert_whole(gpu_top.hist("-", input=hardware.text()), hardware)


def test_without_sysgraph_evictions_misplace_little(gpu_top):
    for seed in SEEDS:
        hardware = Hardware(seed, jobs=1000, sysgraph=None)
        dump = gpu_top.hist("-", input=hardware.text())
        true = Counter()
        for run in hardware.runs:
            true[run.pid, run.engine] += (run.end - run.start) / 1e6
        too_much = sum(max(0, dump.total("job_run_seconds", pid=pid, engine=engine) - ran)
                       for (pid, engine), ran in true.items())
        assert dump.count("job_run_seconds") == len(hardware.runs)
        assert too_much <= 0.02 * true.total()


@pytest.mark.parametrize("days", [100, 834, 3000])
def test_a_long_uptime_changes_nothing(gpu_top, days):
    """A busy clock keeps 56 bits of nanoseconds, which wrap on the 834th day."""
    start_us = 2 ** 56 // 1000 - 100_000 if days == 834 else days * DAY_US
    hardware = Hardware(1, start_us=start_us)
    assert_whole(gpu_top.hist("-", input=hardware.text()), hardware)


def drop(events, at):
    del events[at]


def double(events, at):
    events.insert(at, events[at])


def reorder(events, at):
    later = next((other for other in range(at + 1, len(events))
                  if "job_slots" in events[other][1]), at)
    events[at], events[later] = (events[at][0], events[later][1]), (events[later][0], events[at][1])


@pytest.mark.parametrize("sysgraph", ["r30", None])
@pytest.mark.parametrize("damage", [drop, double, reorder])
def test_damage_is_counted_and_ends_when_the_slots_drain(gpu_top, damage, sysgraph):
    for seed in SEEDS:
        chance = random.Random(seed)
        damaged = Hardware(seed, jobs=100, sysgraph=sysgraph)
        events = list(damaged.events)
        for _ in range(20):
            damage(events, chance.randrange(len(events)))
            damage(events, chance.choice([at for at, (_, event) in enumerate(events)
                                          if "job_slots" in event]))
        events.append((damaged.now, "mali_pm_status: gpu=0 event 256 = 15"))
        # Other processes follow, with no evictions, so that their runs can be known exactly.
        after = Hardware(seed + 100, jobs=100, sysgraph=sysgraph, start_us=damaged.now + 1,
                         upsets=0.1 if sysgraph else 0)
        text = damaged.text(events) + after.text().replace("id=50", "id=60")
        dump = gpu_top.hist("-", input=text)
        assert_runs(dump, [run._replace(pid=run.pid + 100) for run in after.runs])
        assert dump.total("gpu_busy_seconds_total") <= dump["duration_seconds"]
        assert dump.total("anomalies_total", source="kbase.jobs") > 0
