# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Holds a dump against what a GPU really ran, as an .expect.json gives it."""

RELATIVE = 0.02
SECONDS_PER_RUN = 25e-6
MISPLACED_WITHOUT_SYSGRAPH = 0.02


def allowance(seconds, runs):
    """Events fire a few microseconds off the hardware's edges."""
    return RELATIVE * seconds + SECONDS_PER_RUN * runs


def assert_meets(dump, expected, has_sysgraph, pid_offset=0):
    clients = expected["clients"]
    busy = sum(client["seconds"] for client in clients)
    assert dump.count("job_run_seconds") == expected["runs"]
    assert dump.total("job_preemptions_total") == expected["preemptions"]
    assert dump.total("page_faults_total") == expected["page_faults"]
    assert dump.total("page_fault_pages_total") == expected["page_fault_pages"]
    for name in "job_run_seconds", "engine_busy_seconds_total":
        assert abs(dump.total(name) - busy) <= allowance(busy, expected["runs"])

    too_much = too_little = 0
    for client in clients:
        series = [found for pid in client["pids"] for found in dump.select(
            "job_run_seconds", pid=pid + pid_offset, engine=client["engine"])]
        error = sum(found["sum"] for found in series) - client["seconds"]
        allowed = allowance(client["seconds"], client["runs"])
        too_much += max(0, error - allowed)
        too_little += max(0, -error - allowed)
        if has_sysgraph:
            assert sum(found["count"] for found in series) == client["runs"], client
            longest = max(found["max"] for found in series)
            assert abs(longest - client["longest"]) <= allowance(client["longest"], 1), client
    assert max(too_much, too_little) <= (0 if has_sysgraph else MISPLACED_WITHOUT_SYSGRAPH * busy)
