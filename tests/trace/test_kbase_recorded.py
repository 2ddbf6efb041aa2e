# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The real kbase driver's recorded events, held against the log of the GPU under it."""

import json
import re

import pytest

from support.expect import assert_meets

SYSGRAPH = re.compile(r"^.*: sysgraph(_gpu)?: .*\n", re.M)


def expectations(shared):
    found = sorted((shared / "traces/kbase").rglob("*.expect.json"))
    assert len(found) >= 18
    for path in found:
        trace = path.with_name(path.name.replace(".expect.json", ".txt"))
        yield trace, trace.read_text(), json.loads(path.read_text())


def test_every_expectation_is_met(gpu_top, shared):
    for trace, text, expected in expectations(shared):
        print(trace)
        dump = gpu_top.hist(trace)
        assert_meets(dump, expected, has_sysgraph=bool(SYSGRAPH.search(text)))
        for client in expected["clients"]:
            for pid in client["pids"]:
                # A trace names a process only if its leader ran during some event.
                named = f"{client['comm']}-{pid} " in text
                assert dump.labels("job_run_seconds", "comm", pid=pid) <= {
                    client["comm"] if named else None}


def test_the_same_captures_without_sysgraph(gpu_top, shared):
    for trace, text, expected in expectations(shared):
        print(trace)
        dump = gpu_top.hist("-", input=SYSGRAPH.sub("", text))
        assert_meets(dump, expected, has_sysgraph=False)
        assert not dump.select("job_wait_seconds")


def test_the_numbering_of_r25_gives_the_same(gpu_top, shared):
    text = (shared / "traces/kbase/r51/stress-sysgraph.txt").read_text()
    older = re.sub(r"(sysgraph\w*: msg=)([1-5])", lambda at: f"{at[1]}{int(at[2]) + 1}", text)
    assert older != text
    assert gpu_top.hist("-", input=older)["series"] == gpu_top.hist("-", input=text)["series"]


def test_each_completed_job_has_a_wait_and_a_latency(gpu_top, shared):
    trace = shared / "traces/kbase/r51/mixed-sysgraph.txt"
    completed = trace.read_text().count("sysgraph_gpu: msg=2")
    dump = gpu_top.hist(trace)
    assert dump.count("job_wait_seconds") == dump.count("job_latency_seconds") == completed
    parts = sum(dump.total(name) for name in (
        "job_wait_seconds", "job_run_seconds", "job_preempted_seconds_total"))
    assert dump.total("job_latency_seconds") == pytest.approx(parts, rel=0.001)


@pytest.mark.parametrize("name", ["r51/mixed-classic", "r51/l2-powers-off"])
def test_power_counts_changes_and_not_events(gpu_top, shared, name):
    trace = shared / f"traces/kbase/{name}.txt"
    dump = gpu_top.hist(trace)
    for domain, number in ("shader", 256), ("tiler", 272), ("l2", 288):
        reports = [(float(time), mask != "0") for time, mask in re.findall(
            rf"([\d.]+): mali_pm_status: gpu=0 event {number} = (\d+)", trace.read_text())]
        pairs = list(zip(reports, reports[1:]))
        ups = sum(now[1] and not before[1] for before, now in pairs)
        # Each trace begins with a wake-up, in which a domain that ever goes off came on.
        ups += reports[0][1] and not all(on for _, on in reports)
        on = sum(now[0] - before[0] for before, now in pairs if before[1])
        assert dump.total("power_ups_total", domain=domain) == ups
        assert dump.total("power_state_seconds_total", domain=domain,
                          state="on") == pytest.approx(on, abs=0.05 if reports[-1][1] else 1e-6)


def test_the_old_layout_has_transition_times(gpu_top, shared):
    dump = gpu_top.hist(shared / "traces/kbase/r8/case-softstop.txt")
    shader = dump.one("power_transition_seconds", domain="shader")
    assert (shader["count"], dump.total("power_ups_total", domain="shader")) == (4, 2)
    assert shader["sum"] == pytest.approx((25 + 47 + 26 + 48) / 1e6)
    assert not gpu_top.hist(shared / "traces/kbase/r51/case-softstop.txt").select(
        "power_transition_seconds")


def attach_points(lines):
    return [at for at, line in enumerate(lines) if "mali_job_slots_event" in line]


@pytest.mark.parametrize("step", [7, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", ["r51/stress-sysgraph", "r8/stress-classic"])
def test_attaching_at_any_job_event_recovers(gpu_top, shared, name, step):
    """Once the shaders have gone off, each later run is what it is in the whole trace."""
    lines = (shared / f"traces/kbase/{name}.txt").read_text().splitlines(keepends=True)
    drains = [at + 1 for at, line in enumerate(lines) if line.endswith("event 256 = 0\n")]

    def runs(first, end):
        dump = gpu_top.hist("-", input="".join(lines[first:end]))
        return {(one["labels"]["pid"], one["labels"]["engine"]): (one["count"], one["sum"])
                for one in dump.select("job_run_seconds")}

    def gained(first, drain, end):
        before, after = runs(first, drain), runs(first, end)
        return {key: (count - before.get(key, (0, 0))[0],
                      round(seconds - before.get(key, (0, 0))[1], 7))
                for key, (count, seconds) in after.items() if (count, seconds) != before.get(key)}

    whole, compared = {}, 0
    for first in attach_points(lines)[::step]:
        drain = next((at for at in drains if at > first), len(lines))
        end = drain + 400
        if drain not in whole:
            whole[drain] = gained(0, drain, end)
        assert gained(first, drain, end) == whole[drain], f"attached at line {first + 1}"
        compared += bool(whole[drain])
    assert compared > 100 / step
