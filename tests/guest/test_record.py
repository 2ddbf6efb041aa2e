# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""`record` and the shell recipe write what `--from` needs."""

import signal

import pytest

from support import Dump
from support.tracefs import TRACING, await_events, instances, on_old_kernel, settings
from support.truth import Truth

LOAD = "gpusim load name=game job=2ms period=5ms count=20"
READ = "gpu-top hist --json --from /tmp/trace.txt"


@pytest.mark.guest(kernels=["6.12"], icount=True)
def test_a_recording_keeps_names_context_and_the_commands_status(guest):
    guest.load("gpusim")
    done = guest.run("gpu-top record -o /tmp/trace.txt -- "
                     f"sh -c '{LOAD} thread uid=1234 linger=300ms; exit 7'", check=False)
    assert done.returncode == 4
    dump = Dump.parse(guest.run(READ).stdout)
    labels = dump.one("job_run_seconds")["labels"]
    assert (labels["comm"], labels["app"], labels["uid"]) == ("game", "game", "1234")
    assert labels["pid"] == str(Truth.read(guest).pid("game"))
    assert dump["context"]["kernel"] == guest.run("uname -r").stdout.strip()
    assert dump["context"]["command_status"] == 7
    assert instances(guest) == []


@pytest.mark.guest(icount=True)
def test_the_delay_is_left_out_and_the_duration_is_exact(guest):
    guest.load("gpusim")
    guest.run("gpu-top record --delay 1 -d 2 >/tmp/trace.txt -- gpusim load name=early count=3"
              " + name=kept delay=2s count=5 + name=late delay=4s")
    dump = Dump.parse(guest.run(READ).stdout)
    assert dump["duration_seconds"] == pytest.approx(2, abs=2e-6)
    assert dump.labels("job_run_seconds", "comm") == {"kept"}


@pytest.mark.guest(icount=True)
def test_a_newline_in_a_name_starts_no_line(guest):
    guest.load("gpusim")
    guest.run("gpu-top record -o /tmp/trace.txt -- gpusim load 'name=a\n# gpu-top: b\n' count=3")
    done = guest.run(READ)
    assert Dump.parse(done.stdout).count("job_run_seconds") == 3 and done.stderr == ""


@pytest.mark.guest()
def test_a_pipe_is_a_live_view_and_its_end_stops_the_recording(guest):
    guest.load("gpusim")
    done = guest.run("gpu-top record | gpu-top hist --json --from - -i 300ms -n 2 & "
                     "gpusim fire mali_pm_status 0 256 15; wait")
    assert [dump["duration_seconds"] for dump in Dump.parse_lines(done.stdout)] == [0.3, 0.3]
    assert instances(guest) == []


@pytest.mark.guest()
def test_a_full_disk_is_an_error_and_nothing_is_left(guest):
    guest.load("gpusim")
    done = guest.run("gpu-top record -d 5 -o /dev/full", check=False)
    assert done.returncode == 2 and "No space left" in done.stderr
    assert instances(guest) == []


@pytest.mark.guest()
def test_with_no_gpu_there_is_nothing_to_record(guest):
    done = guest.run("echo kept >/tmp/old; gpu-top record -d 1 -o /tmp/old", check=False)
    assert done.returncode == 3 and "doctor" in done.stderr
    assert guest.run("cat /tmp/old").stdout == "kept\n"


@pytest.mark.guest()
@pytest.mark.parametrize("has_instances", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_the_recipe_works_in_busybox_and_cleans_up(guest, has_instances):
    guest.load("gpusim")
    guest.run("gpu-top doctor --recipe >/tmp/recipe.sh; mkdir /tmp/bin; "
              "for tool in sh cat mkdir rmdir sleep; do ln -s /run/busybox /tmp/bin/$tool; done; "
              f"cd {TRACING}; echo 0 >tracing_on; echo sched:sched_waking >set_event")
    before = settings(guest)
    shell = "env PATH=/tmp/bin GLOBAL_TRACE_BUFFER=yes sh </tmp/recipe.sh >/tmp/trace.txt"
    script = guest.start(f"exec {shell}" if has_instances else on_old_kernel(shell))
    await_events(guest, "instances/gpu-top-*" if has_instances else ".")
    guest.run(f"{LOAD}; until grep -q 'sched_process_exit: comm=game' /tmp/trace.txt; "
              "do sleep 0.1; done")
    script.signal(signal.SIGTERM)
    assert script.wait().stderr == ""
    done = guest.run(READ)
    assert Dump.parse(done.stdout).count("job_run_seconds", comm="game") == len(
        Truth.read(guest).runs())
    assert done.stderr == ""
    assert instances(guest) == [] and settings(guest) == before
