# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Small Perfetto traces of known content."""

from android.traces import bundle, generic, packet, typed

MS = 1_000_000
START = 500_000 * MS
APP_DEADLINE, STUFFING, SF_CPU, DISPLAY_HAL = 64, 128, 16, 8
ON_TIME, LATE, DROPPED = 1, 2, 4


def slot_event(at_ns, kind, pid=0, make=generic):
    return make(at_ns, pid, "mali_job_slots_event",
                {"gpu_id": 0, "event_id": kind << 24, "tgid": pid, "pid": pid, "job_id": 1})


def job_events(count=10, start_ns=START, make=generic, pid=4100):
    """The starts and the stops of runs of 3 ms, one every 10 ms."""
    times = [start_ns + 10 * MS * job for job in range(count)]
    return ([slot_event(at_ns, 1, pid, make) for at_ns in times],
            [slot_event(at_ns + 3 * MS, 2, 0, make) for at_ns in times])


def jobs(count=10, start_ns=START, **options):
    """The CPU with the stops comes first."""
    starts, stops = job_events(count, start_ns, **options)
    return bundle(0, stops) + bundle(1, starts)


def config(events=(), more=None):
    source = {1: {1: "linux.ftrace", 100: {1: list(events)}}}
    return packet({33: {2: source, **(more or {})}}, sequence=1)


def mark(field, at_ns):
    """Field 2 says that tracing started, 1 that all its sources did, and 5 that it stopped."""
    return packet({69: {field: 1}}, at_ns, sequence=1)


def system(build="maker/phone/phone:13/T1/1:user/release-keys"):
    return packet({45: {1: {3: "5.10.1", 4: "aarch64"}, 2: build, 5: 33}}, sequence=1)


def marker(at_ns, tid, text):
    return typed(at_ns, tid, 3, None, text + "\n")


def frame(token, start_ns, work_ns=4 * MS, shown_ns=20 * MS, pid=4100, jank=1, present=ON_TIME,
          layer="TX - org.example.kite/Main#1", is_buffer=1, clock=None, display_jank=1):
    """An app's frame as planned and as it went, and the display's frame that shows it."""
    def part(kind, fields, at_ns):
        return packet({58: clock, 76: {kind: fields}}, at_ns, 5)

    plan, real, display = 3 * token, 3 * token + 1, 3 * token + 2
    ids = {2: token, 3: 10**6 + token, 4: pid, 5: layer}
    return b"".join([
        part(3, {1: plan, **ids}, start_ns), part(5, {1: plan}, start_ns + 16 * MS),
        part(4, {1: real, **ids, 6: present, 9: jank, 11: is_buffer}, start_ns),
        part(5, {1: real}, start_ns + work_ns),
        part(2, {1: display, 2: 10**6 + token, 3: 500, 4: LATE if display_jank > 1 else ON_TIME,
                 7: display_jank}, start_ns + shown_ns - 2 * MS),
        part(5, {1: display}, start_ns + shown_ns)])
