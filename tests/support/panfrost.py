# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Holds a dump of the real Panfrost against what the model under it did."""

from pytest import approx

from .expect import allowance


def near(seconds, count):
    return approx(seconds, abs=allowance(seconds, count))


def expectation(truth, since_ns, never_ran=None):
    """The model's log from a moment on, as an .expect.json has it. `never_ran` is by name."""
    def select(kind, **fields):
        return [entry for entry in truth.select(kind, **fields) if entry.start_ns >= since_ns]

    grown, ups = select("fault", how="grow"), select("power", how="on")
    clients = {}
    for run in truth.runs():
        clients.setdefault((run.comm, run.pid, run.engine), []).append(run)
    return {
        "runs": len(truth.runs()), "preemptions": len(truth.runs(how="soft-stop")),
        "page_faults": len(grown), "page_fault_pages": sum(fault.value for fault in grown),
        "page_fault_seconds": sum(fault.seconds for fault in grown),
        "fatal_page_faults": len(select("fault", how="fatal")), "resets": len(select("reset")),
        "power_ups": len(ups), "power_up_seconds": sum(up.seconds for up in ups),
        "gpu_busy_seconds": truth.busy_seconds(),
        "clients": [{"comm": comm, "pids": [pid], "engine": engine, "runs": len(runs),
                     "seconds": sum(run.seconds for run in runs),
                     "longest": max(run.seconds for run in runs),
                     "failures": sum(run.how not in ("done", "soft-stop") for run in runs),
                     "never_ran": (never_ran or {}).get(comm, 0)}
                    for (comm, pid, engine), runs in clients.items()]}


def assert_meets(dump, expected):
    faults, ups = expected["page_faults"], expected["power_ups"]
    assert dump.count("job_run_seconds") == expected["runs"]
    assert dump.total("job_preemptions_total") == expected["preemptions"]
    assert dump.total("gpu_resets_total") == expected["resets"]
    assert dump.total("page_faults_total", fault="grow") == faults
    assert dump.total("page_faults_total", fault="fatal") == expected["fatal_page_faults"]
    assert dump.total("page_fault_pages_total") == expected["page_fault_pages"]
    assert dump.total("page_fault_seconds") == near(expected["page_fault_seconds"], faults)
    assert dump.total("power_ups_total") == dump.count("power_up_seconds") == ups
    assert dump.total("power_up_seconds") == near(expected["power_up_seconds"], ups)
    busy = dump.one("gpu_busy_seconds_total")
    assert busy["value"] == near(expected["gpu_busy_seconds"], expected["runs"])
    assert not busy.get("estimate")
    for metric, key in ("job_failures_total", "failures"), ("job_cancellations_total", "never_ran"):
        assert dump.total(metric) == sum(client[key] for client in expected["clients"])
    for client in expected["clients"]:
        labels = {"comm": client["comm"], "pid": client["pids"][0], "engine": client["engine"]}
        runs = dump.one("job_run_seconds", **labels)
        assert runs["count"] == client["runs"], client
        assert runs["sum"] == near(client["seconds"], client["runs"]), (client, runs["sum"])
        assert runs["max"] == near(client["longest"], 1), (client, runs["max"])
        assert dump.total("job_failures_total", **labels) == client["failures"], client
        assert dump.total("job_cancellations_total", **labels) == client["never_ran"], client
