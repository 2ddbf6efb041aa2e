# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Reads the simulated GPU's own log, /proc/gpusim. tools/sim/README.md describes it."""

from typing import NamedTuple

ENGINES = ("fragment", "vertex-compute", "compute-only")


class Entry(NamedTuple):
    kind: str
    how: str
    gpu: int
    slot: int
    pid: int
    uid: int
    context: int
    job: int
    value: int
    submit_ns: int
    start_ns: int
    end_ns: int
    comm: str

    @classmethod
    def parse(cls, line):
        kind, *pairs = line.split()
        assert kind != "lost", f"the simulator's log overflowed ({line}): raise log_entries"
        fields = dict(pair.split("=") for pair in pairs)
        how, comm = fields.pop("how"), bytes.fromhex(fields.pop("comm")).decode(errors="replace")
        return cls(kind, how, comm=comm, **{key: int(value) for key, value in fields.items()})

    @property
    def seconds(self):
        return (self.end_ns - self.start_ns) / 1e9

    @property
    def engine(self):
        return ENGINES[self.slot]


class Truth:
    """Every method picks entries by their fields: truth.seconds(comm="game", slot=0)."""

    def __init__(self, text):
        self.entries = [Entry.parse(line) for line in text.splitlines()]

    @classmethod
    def read(cls, guest):
        return cls(guest.run("cat /proc/gpusim").stdout)

    def select(self, kind, **fields):
        return [entry for entry in self.entries if entry.kind == kind
                and all(getattr(entry, key) == value for key, value in fields.items())]

    def runs(self, **fields):
        return self.select("run", **fields)

    def pid(self, comm):
        (pid,) = {run.pid for run in self.runs(comm=comm)}
        return pid

    def seconds(self, **fields):
        """The sum of the runs."""
        return sum(run.seconds for run in self.runs(**fields))

    def busy_seconds(self, **fields):
        """The time during which at least one of the runs went on."""
        busy_ns = reached_ns = 0
        for run in sorted(self.runs(**fields), key=lambda run: run.start_ns):
            busy_ns += max(0, run.end_ns - max(run.start_ns, reached_ns))
            reached_ns = max(reached_ns, run.end_ns)
        return busy_ns / 1e9

    def jobs(self, **fields):
        """The runs of each job, in order."""
        jobs = {}
        for run in self.runs(**fields):
            jobs.setdefault((run.gpu, run.context, run.job), []).append(run)
        return list(jobs.values())

    def waits(self, **fields):
        """Each job's seconds from submission to its first run."""
        return [(runs[0].start_ns - runs[0].submit_ns) / 1e9 for runs in self.jobs(**fields)]

    def latencies(self, **fields):
        """Each job's seconds from submission to the end of its last run."""
        return [(runs[-1].end_ns - runs[0].submit_ns) / 1e9 for runs in self.jobs(**fields)]
