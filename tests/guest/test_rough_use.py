# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""A process stays one, with its name, when it, the driver or gpu-top is handled roughly."""

import pytest

from support import Dump
from support.timelines import Timeline

pytestmark = pytest.mark.guest(icount=True, only=True)


def hist(guest, command):
    return Dump.parse(guest.run(f"gpu-top hist --json {command}").stdout)


@pytest.mark.parametrize("feed, how", [("bpf", "exit"), ("bpf", "exec"), ("tracefs", "exit")])
def test_a_process_outlives_its_main_thread(guest, feed, how):
    guest.load("gpusim")
    guest.run(f"cp {guest.program('tools/sim/outlive')} /tmp")
    runs = hist(guest, f"--feed {feed} -- /tmp/outlive {how}").one("job_run_seconds")
    assert (runs["count"], runs["labels"]["comm"], runs["labels"]["app"]) == (
        350, "outlive", "outlive")


def test_events_that_are_read_after_their_process_has_gone(guest):
    guest.load("gpusim")
    load = "gpusim load name=game job=1ms period=20ms count=400"
    dump = hist(guest, f"--feed tracefs -- sh -c 'kill -STOP $PPID; {load}; kill -CONT $PPID'")
    runs = dump.one("job_run_seconds")
    assert (runs["count"], runs["labels"]["comm"]) == (400, "game")


@pytest.mark.parametrize("feed", ["bpf", "tracefs"])
def test_a_timeline_into_a_stalled_pipe_keeps_its_names_and_its_length(guest, feed):
    guest.load("gpusim")
    load = ("gpusim load name=brief job=200us count=2 clients=10 rounds=30; "
            "exec gpusim load name=steady job=100us period=10ms for=20")
    guest.run(f"gpu-top timeline --feed {feed} -d 3 -- sh -c '{load}' | (sleep 7; cat >/tmp/out)")
    runs = Timeline(guest.run("cat /tmp/out").stdout).select("run")
    assert {mark.name for mark in runs} == {"brief", "steady"}
    assert sum(mark.name == "brief" for mark in runs) == 600
    assert 2e9 < runs[-1].start_ns - runs[0].start_ns < 3e9


def test_a_fault_whose_start_was_missed_is_an_anomaly(guest):
    guest.load("gpusim")
    dump = hist(guest, "--feed bpf -- sh -c 'gpusim load name=game fault=200us count=3; "
                "gpusim fire mali_page_fault_insert_pages 0 5 32'")
    assert dump.total("page_faults_total", comm="game") == 3
    assert dump.total("page_faults_total", pid="unknown") == 1
    assert dump.total("anomalies_total", source="kbase.faults", anomaly="unpaired") == 1


def test_a_driver_that_is_loaded_again_is_missing_and_then_counted_again(guest):
    guest.load("gpusim")
    steps = ("gpusim load job=1ms count=50; sleep 1; rmmod gpusim; sleep 3; "
             f"insmod {guest.module('gpusim')}; sleep 0.3; gpusim load job=1ms count=70; sleep 0.3")
    guest.run("gpu-top hist --feed tracefs -i 1 -o /tmp/live.json -- "
              f"gpu-top record -o /tmp/trace.txt -- sh -c '{steps}'")
    intervals = Dump.parse_lines(guest.run("cat /tmp/live.json").stdout)
    states = [interval.source("kbase.jobs")["state"] for interval in intervals]
    assert "missing" in states and states[-1] == "active"
    assert sum(interval.count("job_run_seconds") for interval in intervals) == 120
    assert hist(guest, "--from /tmp/trace.txt").count("job_run_seconds") == 120
