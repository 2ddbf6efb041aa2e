# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""
A model of a Mali job manager that shares nothing with gpu-top's. It plays a seeded random load,
and gives the events that kbase would fire and what really ran. Times are whole microseconds.
"""

import heapq
import random
from collections import namedtuple
from dataclasses import dataclass

from . import ftrace
from .truth import ENGINES

START, STOP, SOFT_STOPPED = 1, 2, 3
ARRIVE, SUBMIT, COMPLETE, POST, ACTIVE, INACTIVE = range(6)
SHADER, IDLE_US, FIRST_PID = 256, 800, 500

Run = namedtuple("Run", "pid engine start end preempted")
Job = namedtuple("Job", "pid engine arrived began ended")


@dataclass
class Atom:
    client: int
    number: int
    slot: int
    left: int
    arrived: int
    began: int = 0
    since: int = 0


def union_seconds(runs):
    total = reached = 0
    for run in sorted(runs, key=lambda run: run.start):
        total += max(0, run.end - max(run.start, reached))
        reached = max(reached, run.end)
    return total / 1e6


class Hardware:
    """`upsets` is the chance that a run is soft-stopped, and that an end evicts the job in NEXT."""

    def __init__(self, seed, jobs=300, clients=4, sysgraph="r30", upsets=0.1, start_us=10 ** 8):
        self.random, self.sysgraph, self.upsets = random.Random(seed), sysgraph, upsets
        self.events, self.runs, self.jobs, self.power_ups = [], [], [], 0
        self.registers, self.waiting = ([[] for _ in ENGINES] for _ in range(2))
        self.now, self.powered, self.idle_since = start_us, False, 0
        self.timers, self.timers_made = [], 0
        self._power(False)
        numbers, delay = [0] * clients, 0
        for _ in range(jobs):
            client = self.random.randrange(clients)
            numbers[client] = numbers[client] % 255 + 1
            delay += int(self.random.expovariate(1 / self.random.choice([200, 200, 3000]))) + 1
            self._after(delay, self._arrive, client, numbers[client])
        while self.timers:
            self.now, _, action, arguments = heapq.heappop(self.timers)
            action(*arguments)

    def text(self, events=None):
        return "".join(ftrace.line(time / 1e6, event, comm="<idle>", tid=0)
                       for time, event in (self.events if events is None else events))

    def _after(self, delay, action, *arguments):
        self.timers_made += 1
        heapq.heappush(self.timers, (self.now + delay, self.timers_made, action, arguments))

    def _fire(self, event):
        self.events.append((self.now, event))

    def _slot_event(self, kind, slot, atom=None):
        pid, number = (FIRST_PID + atom.client, atom.number) if atom else (0, 0)
        self._fire(f"mali_job_slots_event: gpu=0 event={kind << 24 | slot << 16}"
                   f" tgid={pid} pid={pid} job_id={number}")

    def _tell(self, message, context, subject, slot=None):
        if self.sysgraph:
            message += self.sysgraph == "r25" and message != ARRIVE
            fields = f"msg={message} proc_id={context}, param1={subject}"
            self._fire(f"sysgraph: {fields}" if slot is None else
                       f"sysgraph_gpu: {fields}, param2={slot}")

    def _tell_slots(self):
        for slot, held in enumerate(self.registers):
            if not held or slot != 2:
                self._tell(ACTIVE if held else INACTIVE, 0, slot)

    def _power(self, on):
        self.power_ups += on
        self.powered = on
        self._fire(f"mali_pm_status: gpu=0 event {SHADER} = {15 if on else 0}")

    def _power_down(self, idle_since):
        if idle_since == self.idle_since and self.powered and not any(self.registers):
            self._power(False)

    def _arrive(self, client, number):
        atom = Atom(client, number, self.random.choice([0, 0, 1, 1, 2]),
                    int(self.random.lognormvariate(6, 1)) + 2, self.now)
        self._tell(ARRIVE, client, number)
        self.waiting[atom.slot].append(atom)
        self._fill(atom.slot)

    def _fill(self, slot):
        held = self.registers[slot]
        while self.waiting[slot] and len(held) < 2:
            if not self.powered:
                self._power(True)
            atom = self.waiting[slot].pop(0)
            held.append(atom)
            self._slot_event(START, slot, atom)
            self._tell(SUBMIT, atom.client, atom.number, slot)
            self._tell_slots()
            if len(held) == 1:
                self._begin(atom)

    def _begin(self, atom):
        atom.since, atom.began = self.now, atom.began or self.now
        soft = atom.left > 1 and self.random.random() < self.upsets
        self._after(self.random.randrange(1, atom.left) if soft else atom.left, self._end, atom)

    def _end(self, atom):
        slot, pid = atom.slot, FIRST_PID + atom.client
        held, waiting = self.registers[slot], self.waiting[slot]
        atom.left -= self.now - atom.since
        self.runs.append(Run(pid, ENGINES[slot], atom.since, self.now, atom.left > 0))
        held.pop(0)
        if held and self.random.random() < (0.5 if atom.left else self.upsets):
            waiting.insert(self.random.randint(0, len(waiting)), held.pop())
        if atom.left:
            self._slot_event(SOFT_STOPPED, slot)
            self._tell_slots()
            waiting.insert(self.random.randint(0, len(waiting)), atom)
        else:
            self._tell_slots()
            self._slot_event(STOP, slot)
            self._tell(COMPLETE, atom.client, atom.number, slot)
            self._tell(POST, atom.client, atom.number)
            self.jobs.append(Job(pid, ENGINES[slot], atom.arrived, atom.began, self.now))
        if held:
            self._begin(held[0])
        self._after(self.random.randint(1, 20), self._fill, slot)
        self.idle_since = self.now
        self._after(IDLE_US, self._power_down, self.now)
