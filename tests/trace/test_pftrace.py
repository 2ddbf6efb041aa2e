# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Timelines in Perfetto's own format, and what the JSON shares with them."""

import json
import struct
from collections import defaultdict

from android import wire
from android.traces import bundle, packet, processes, typed
from support.perfetto import APP_DEADLINE, LATE, MS, START, frame, jobs, slot_event
from support.timelines import Timeline

BEGIN, END = 1, 2


def phone():
    """Each frame of a game has one job. Another process holds up the last."""
    trace = processes(START, (4100, "org.example.kite", 10201), (77, "/bin/hog", 0))
    for token in range(8):
        at, late = START + 20 * MS * token, token == 7
        runs = [(2, 27, 77), (27, 29, 4100)] if late else [(2, 3, 4100)]
        events = [typed(at + 2 * MS, 4100, 414, 7, "mali", token, "mali.timeline")]
        for start, end, pid in runs:
            events += [slot_event(at + start * MS, 1, pid), slot_event(at + end * MS, 2)]
        events.append(typed(at + end * MS, 300, 416, 7, "mali", token, "mali.timeline"))
        options = {"jank": APP_DEADLINE, "present": LATE} if late else {}
        trace += bundle(0, events)
        trace += frame(token + 1, at, (end + 1) * MS, (end + 12) * MS, **options)
    return trace


def written(gpu_top, tmp_path, trace):
    gpu_top("timeline", "--from", "-", "-o", tmp_path / "gpu.pftrace", input=trace)
    return (tmp_path / "gpu.pftrace").read_bytes()


def parse(data):
    """The tracks by id, and each event's time and list of fields."""
    tracks, events = {}, []
    for _, body in wire.fields(data):
        fields = dict(wire.fields(body))
        assert fields[10] > 1 << 16
        if 60 in fields:
            track = dict(wire.fields(fields[60]))
            tracks[track[1]] = track
        elif 11 in fields:
            assert dict(wire.fields(fields[11]))[11] in tracks
            events.append((fields[8], list(wire.fields(fields[11]))))
    return tracks, sorted(events, key=lambda event: event[0])


def test_runs_are_on_the_boot_clock_and_frames_under_their_real_pid(gpu_top, tmp_path):
    tracks, events = parse(written(gpu_top, tmp_path, phone()))
    named = {track.get(2): track for track in tracks.values()}
    engine = named[b"fragment"]
    assert tracks[engine[5]][2] == b"GPU mali0" and engine[12] == 0
    assert dict(wire.fields(tracks[named[b"frames"][5]][3])) == {1: 4100, 6: b"org.example.kite"}
    assert [(at - START, dict(fields)[9]) for at, fields in events
            if dict(fields)[11] == engine[1]][:4] == [
        (2 * MS, BEGIN), (3 * MS, END), (22 * MS, BEGIN), (23 * MS, END)]


def test_a_flow_leads_from_a_frame_through_its_job_to_the_flip(gpu_top, tmp_path):
    flows = defaultdict(list)
    for at, fields in parse(written(gpu_top, tmp_path, phone()))[1]:
        for number, value in fields:
            if number in (47, 48):
                flows[value].append((dict(fields)[22].decode(), (at - START) // MS))
    assert [("app-frame", 84), ("run", 102), ("flip", 115)] in flows.values()
    assert [("app-frame", 124), ("run", 167), ("flip", 181)] in flows.values()


def test_a_late_frame_has_its_cause_and_its_blocker_in_both_formats(gpu_top, tmp_path):
    (late,) = [fields for _, fields in parse(written(gpu_top, tmp_path, phone()))[1]
               if (22, b"late-frame") in fields]
    details = {dict(wire.fields(value))[10]: dict(wire.fields(value))
               for number, value in late if number == 4}
    assert dict(late)[23] == b"late frame: gpu, other-process (hog)"
    assert details[b"blocker"][6] == b"hog"
    assert struct.unpack("<d", details[b"late_seconds"][5]) == (0.014,)
    text = gpu_top("timeline", "--from", "-", input=phone()).stdout
    (same,) = Timeline(text).select("late-frame")
    assert set(same.args) == {name.decode() for name in details} and same.args["blocker"] == "hog"
    assert Timeline(text).about["time_origin_ns"] == START
    assert {"s", "f"} <= {event["ph"] for event in json.loads(text)["traceEvents"]}


def test_a_timeline_carries_its_dump_also_behind_a_trace_of_the_cpu(gpu_top, tmp_path):
    ours, expected = written(gpu_top, tmp_path, phone()), gpu_top.hist("-", input=phone())
    cpu = bundle(0, [typed(START, 1, 4, "idle", 0)]) + packet({2: {}})
    for trace in ours, cpu + ours, ours + cpu:
        assert gpu_top.hist("-", input=trace)["series"] == expected["series"]
    assert gpu_top.hist("-", input=ours + ours).count("job_run_seconds") == 18
    assert gpu_top.hist("-", input=jobs() + ours).count("job_run_seconds") == 10


def test_diff_takes_a_trace_and_a_timeline_as_they_are(gpu_top, tmp_path):
    written(gpu_top, tmp_path, jobs(20))
    (tmp_path / "before.pftrace").write_bytes(jobs(10))
    paths = [tmp_path / "before.pftrace", tmp_path / "gpu.pftrace"]
    assert gpu_top.dump("merge", *paths).count("job_run_seconds") == 30
    assert "job_run_seconds" in gpu_top("diff", "--json", *paths).stdout
