# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""`--from adb:` against a stand-in for adb. tests/guest/test_perfetto_live.py has the real one."""

import os
import signal
import subprocess
import time

import pytest

from android import wire
from android.traces import bundle, packet, processes, typed
from support import Dump
from support.perfetto import MS, START, config, frame, mark, system

# The phone's shell is this machine's, with the stand-ins before all else on its path.
PROGRAMS = {
    "adb": """[ "$1" = devices ] && exec printf 'List of devices attached\\n%b\\n' "$DEVICES"
              printf '%s\\n' "$2" >>serials; for script; do :; done; exec sh -c "$script" """,
    "getprop": """case $1 in *sdk) echo "$SDK" ;; *) printf '%s\\r\\n' "$MODEL" ;; esac""",
    "perfetto": """cat >config; [ -z "$REFUSAL" ] || { echo "$REFUSAL" >&2; exit 1; }
                   trap 'touch stopped; cat last; exit' TERM; cat first
                   while [ ! -e unplugged ]; do sleep 0.02; done""",
}
JOB_EVENT = "mali/mali_job_slots_event"


@pytest.fixture
def phone(tmp_path):
    """A retail phone that has drawn five frames, and tells of three more when it is stopped."""
    for name, script in PROGRAMS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    frames = [frame(token, START + 16 * MS * token) for token in range(1, 9)]
    (tmp_path / "first").write_bytes(b"".join([
        config([JOB_EVENT], {8: 1, 9: 250, 13: 250}), system(), mark(2, START),
        processes(START, (4100, "org.example.kite", 10201)), packet({34: {1: 2, 6: JOB_EVENT}}),
        bundle(0, [typed(START + 900 * MS, 1, 488, 0, 10201, MS, 801 * MS, 250 * MS)]),
        *frames[:5], mark(3, START + 2500 * MS)]))
    (tmp_path / "last").write_bytes(b"".join(
        frame(token, START + (2500 + 16 * token) * MS) for token in range(6, 9)))
    return {"cwd": tmp_path, "env": {"PATH": f"{tmp_path}:/usr/bin:/bin", "DEVICES": "P1\\tdevice",
                                     "SDK": "33", "MODEL": "Kite 7", "ANDROID_SERIAL": ""}}


def test_a_command_runs_here_and_the_phone_is_heard_to_the_end(gpu_top, phone):
    dump = gpu_top.hist("adb:", "--", "touch", "ran", **phone)
    assert dump.total("app_frames_total", app="org.example.kite") == 8
    assert dump.total("uid_busy_seconds_total", app="org.example.kite") == 0.25
    assert dump["context"]["host"] == "Kite 7" and (phone["cwd"] / "ran").exists()


def test_a_command_waits_until_the_phone_traces(gpu_top, phone):
    folder = phone["cwd"]
    (folder / "first").write_bytes(config([JOB_EVENT], {8: 1, 9: 250, 13: 250}) + mark(2, START))
    (folder / "ready").write_bytes(mark(1, START + 400 * MS))
    (folder / "perfetto").write_text((folder / "perfetto").read_text().replace(
        "cat first", "cat first; sleep 0.4; touch traces; cat ready"))
    assert gpu_top.hist("adb:", "--", "test", "-e", "traces",
                        **phone)["context"]["command_status"] == 0


def test_the_config_asks_for_all_and_for_no_list_of_packages(gpu_top, phone):
    assert gpu_top.hist("adb:", "-d", "1", **phone)["duration_seconds"] == 1
    asked = (phone["cwd"] / "config").read_bytes()
    assert dict(wire.fields(asked))[3] > 0 and (phone["cwd"] / "stopped").exists()
    for name in (JOB_EVENT, "kgsl/adreno_cmdbatch_retired", "power/gpu_work_period", "gfx",
                 "power/gpu_frequency", "gpu_mem/gpu_mem_total", "thermal/thermal_temperature",
                 "dma_fence/dma_fence_signaled", "android.surfaceflinger.frametimeline"):
        assert name.encode() in asked
    assert b"packages" not in asked and b"sched/sched_switch" not in asked


@pytest.mark.parametrize("source, changes, status, words", [
    ("adb:", {"PATH": "/nowhere"}, 3, "apt install adb"),
    ("adb:", {"DEVICES": ""}, 3, "finds no phone: plug one in"),
    ("adb:P2", {}, 3, "no phone 'P2'; it has P1"),
    ("adb:", {"DEVICES": "P1\\tdevice\\nP2\\toffline"}, 2, "(P1, P2): choose one"),
    ("adb:", {"DEVICES": "P1\\tunauthorized"}, 3, "allow USB debugging"),
    ("adb:", {"DEVICES": "P1\\tno permissions (udev)"}, 3, "plugdev"),
    ("adb:", {"DEVICES": "P1\\trecovery"}, 3, "not ready (recovery)"),
    ("adb:", {"SDK": "27"}, 3, "too old"),
    ("adb:", {"SDK": "29", "REFUSAL": "no socket"}, 3, "no socket; on Android 10"),
])
def test_each_obstacle_has_its_message(gpu_top, phone, source, changes, status, words):
    phone["env"].update(changes)
    for command in "hist", "record", "doctor":
        assert words in gpu_top(command, "--from", source, status=status, **phone).stderr


def test_a_serial_and_a_model_are_only_text(gpu_top, phone):
    serial = "$(touch hit);'`touch hit`"
    phone["env"].update(DEVICES=f"P1\\tdevice\\n{serial}\\tdevice", MODEL=f"\x1b[2J{serial}")
    done = gpu_top("doctor", "--from", f"adb:{serial}", **phone)
    assert set((phone["cwd"] / "serials").read_text().splitlines()) == {serial}
    assert not (phone["cwd"] / "hit").exists() and "\x1b" not in done.stdout
    assert "userdebug" in done.stdout
    assert "frametimeline.apps active" in " ".join(done.stdout.split())


def test_a_pulled_cable_keeps_what_was_gathered(gpu_top, phone):
    (phone["cwd"] / "unplugged").touch()
    done = gpu_top("hist", "--json", "--from", "adb:", **phone)
    assert Dump.parse(done.stdout).total("app_frames_total") == 5 and "has gone" in done.stderr


@pytest.mark.slow
def test_a_connection_that_hangs_is_given_up(gpu_top, phone):
    done = gpu_top("hist", "--json", "--from", "adb:", "-d", "1m", **phone)
    assert Dump.parse(done.stdout).total("app_frames_total") == 5 and "has gone" in done.stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_perfetto_ends_however_a_recording_does(gpu_top, phone, ending):
    folder, saved = phone["cwd"], phone["cwd"] / "phone.pftrace"

    def wait_for(condition):
        limit = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < limit
            time.sleep(0.02)

    with subprocess.Popen([gpu_top, "record", "--from", "adb:", "-o", saved], cwd=folder,
                          env={**os.environ, **phone["env"]}, start_new_session=True) as child:
        wait_for(lambda: saved.exists() and saved.stat().st_size)
        os.killpg(child.pid, ending)
    wait_for((folder / "stopped").exists)
    assert gpu_top.hist(saved).total("app_frames_total") == (8 if ending == signal.SIGINT else 5)


@pytest.mark.parametrize("rows", ["process", "name"])
def test_top_hears_a_phone_to_the_end_at_ctrl_c(gpu_top, phone, rows):
    with subprocess.Popen([gpu_top, "top", "--json", "--by", rows, "--from", "adb:"], text=True,
                          cwd=phone["cwd"], env={**os.environ, **phone["env"]},
                          stdout=subprocess.PIPE) as child:
        lines = [child.stdout.readline()]
        child.send_signal(signal.SIGINT)
        lines += child.stdout.readlines()
    assert sum(series["value"] for line in lines for series in Dump.parse(line)["series"]
               if series["name"] == "app_frames_total") == 8


def test_top_and_timeline_and_serve_take_a_phone(gpu_top, phone):
    assert "kite" in gpu_top("top", "--from", "adb:", "-n", "1", **phone).stdout
    assert '"app-frame"' in gpu_top("timeline", "--from", "adb:", "-d", "1", **phone).stdout
    metrics = phone["cwd"] / "metrics.prom"
    with subprocess.Popen([gpu_top, "serve", "--from", "adb:", "--textfile", metrics, "-i", "0.1"],
                          cwd=phone["cwd"], env={**os.environ, **phone["env"]}) as child:
        limit = time.monotonic() + 60
        while time.monotonic() < limit and not (metrics.exists() and "kite" in metrics.read_text()):
            time.sleep(0.02)
        child.terminate()
    assert "gputop_app_frames_total" in metrics.read_text()
