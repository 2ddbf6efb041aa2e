# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The command line that hist, timeline and record share, on a kernel."""

import signal
from datetime import datetime

import pytest
from pytest import approx

from support import Dump
from support.truth import Truth

# None of this depends on the feed, and this one is quicker to start.
HIST = "gpu-top hist --json --feed tracefs"


@pytest.fixture
def gpu(guest):
    guest.load("gpusim")
    return guest


@pytest.mark.guest(icount=True)
def test_a_dump_explains_itself_and_leaves_out_the_delay(gpu):
    load = "name=early count=3 + name=kept delay=2s count=5 + name=late delay=6s"
    done = gpu.run("date +%s; gpu-top hist --json --delay 1 -d 2 --label fan=on -- "
                   f"gpusim load {load}")
    began, text = done.stdout.split("\n", 1)
    dump = Dump.parse(text)
    assert dump["duration_seconds"] == approx(2, abs=0.01)
    assert {series["labels"]["comm"]: series["count"]
            for series in dump.select("job_run_seconds") if series["count"]} == {"kept": 5}
    assert 1 <= datetime.fromisoformat(dump["start_time"]).timestamp() - int(began) < 30
    context = dump["context"]
    assert context["kernel"] == gpu.run("uname -r").stdout.strip()
    assert (context["driver"], context["labels"]) == ("kbase", {"fan": "on"})
    assert context["command"] == ["gpusim", "load", *load.split()] and "G52" in context["gpu"]
    assert dump.source("kbase.jobs")["observed_seconds"] == dump["duration_seconds"]
    assert "command_status" not in context, "a command that -d ended has not failed"


@pytest.mark.guest(icount=True)
def test_with_a_duration_the_watch_outlasts_the_command(gpu):
    dump = Dump.parse(gpu.run(
        f"{HIST} -d 2 -- sh -c 'gpusim load name=game delay=1s count=4 &'").stdout)
    assert dump["duration_seconds"] == approx(2, abs=0.01) and dump.count("job_run_seconds") == 4
    assert dump["context"]["command_status"] == 0


@pytest.mark.guest(icount=True)
@pytest.mark.parametrize("command, status", [("sh -c 'gpusim load; exit 7'", 7),
                                             ("sh -c 'kill -KILL $$'", 137), ("no-such", 127)])
def test_a_failed_command_exits_4_with_the_result_written(gpu, command, status):
    done = gpu.run(f"{HIST} -- {command}", check=False)
    dump = Dump.parse(done.stdout)
    assert (done.returncode, dump["context"]["command_status"]) == (4, status)
    assert f"status {status}" in done.stderr and dump.count("job_run_seconds") == (status == 7)


@pytest.mark.guest(icount=True)
def test_the_command_runs_as_the_user_and_keeps_clear_of_the_result(gpu):
    command = "--user nobody -- sh -c 'echo $(id -u) $(id -G) $USER'"
    done = gpu.run(f"{HIST} {command}")
    assert done.stderr == "65534 65534 nobody\n" and Dump.parse(done.stdout)
    assert gpu.run(f"{HIST} -o /tmp/a.json {command}").stdout == "65534 65534 nobody\n"
    done = gpu.run(f"{HIST} --user no-such -- touch /tmp/ran; echo $?; ls /tmp")
    assert done.stdout.split() == ["2", "a.json"] and "no such user" in done.stderr


@pytest.mark.guest(icount=True)
def test_intervals_count_filter_and_add_up(gpu):
    dumps = Dump.parse_lines(gpu.run(
        f"{HIST} -i 500ms -n 4 --name game -o /tmp/run.jsonl -- gpusim load name=game job=2ms"
        " period=10ms count=100 + name=other slot=1 period=10ms for=9; cat /tmp/run.jsonl").stdout)
    assert [dump["duration_seconds"] for dump in dumps] == approx([0.5] * 4, abs=0.02)
    merged = Dump.parse(gpu.run("gpu-top merge /tmp/run.jsonl").stdout)
    runs = merged.one("job_run_seconds")
    assert runs["count"] == 100 > max(dump.count("job_run_seconds") for dump in dumps)
    assert runs["sum"] == approx(Truth.read(gpu).seconds(comm="game"), rel=0.01)


@pytest.mark.guest()
def test_ctrl_c_writes_the_result_and_ends_the_command(gpu):
    watch = gpu.start(f"exec {HIST} -o /tmp/a.json -- sh -c 'gpusim load count=5; echo ready;"
                      " exec sleep 600'").wait_for("ready")
    assert watch.signal(signal.SIGINT).wait().stderr == ""
    assert Dump.parse(gpu.run("cat /tmp/a.json").stdout).count("job_run_seconds") == 5
    assert gpu.run("pgrep -x sleep", check=False).stdout == ""


@pytest.mark.guest(icount=True)
def test_a_full_disk_leaves_the_old_file_whole(gpu):
    done = gpu.run("unshare -m sh -c 'mkdir /tmp/small; mount -t tmpfs -o size=4k none /tmp/small;"
                   f" cd /tmp/small; echo old >a.json; {HIST} -o a.json -- gpusim load;"
                   " echo $?; ls; cat a.json'")
    assert done.stdout.split() == ["2", "a.json", "old"] and "No space left" in done.stderr


@pytest.mark.guest(icount=True)
def test_nothing_to_observe_exits_3_and_runs_nothing(guest):
    done = guest.run(f"{HIST} -o /tmp/a.json -- touch /tmp/ran; echo $?; ls /tmp")
    assert done.stdout == "3\n" and "doctor" in done.stderr


@pytest.mark.guest(icount=True)
def test_a_dump_names_the_governor_and_the_clock(guest):
    guest.load("gpusim_sched", "governor_ms=0")
    context = Dump.parse(guest.run(f"{HIST} -d 100ms").stdout)["context"]
    # The simulator has a memory controller's devfreq too, which must not be taken for the GPU's.
    known = [line.split() for line in guest.run(
        "for each in /sys/class/devfreq/*; do echo $(cat $each/governor $each/cur_freq); done"
    ).stdout.splitlines()]
    assert [context["governor"], "800000000"] in known and context["frequency_hertz"] == 800e6
