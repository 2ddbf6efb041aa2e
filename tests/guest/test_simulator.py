# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The simulated GPU is only worth what it shares with the real drivers: formats and sequences."""

import json
import re

import pytest

from support import Dump
from support.truth import Truth

pytestmark = pytest.mark.guest(icount=True, only=True)

TRACING = "/sys/kernel/tracing"
SLOW = pytest.mark.slow


def described(text):
    """An event's fields, and its print format without the arguments."""
    # Whether a string is "signed" is the kernel's choice, not the driver's.
    fields = [" ".join(line.split()[:-1] if "char[]" in line else line.split())
              for line in text.splitlines() if "field:" in line]
    return fields, re.search(r'print fmt: (".*?")', text)[1]


def events_in(text):
    return re.findall(r"\d: (\w+): (.*)", text)


def traced(guest, command):
    """The ftrace text of a command, and of the power-down after it."""
    return guest.run(f"""cd {TRACING}; echo >trace; echo 4096 >buffer_size_kb
        echo 1 >events/mali/enable; {command} >/dev/null; sleep 0.01; cat trace""").stdout


def job_story(text):
    """Job and sysgraph events in order, with pids and contexts numbered as they appear."""
    seen, story = {"tgid": ["0"], "pid": ["0"], "proc_id": []}, []

    def renumber(found):
        key, value = found.groups()
        if value not in seen[key]:
            seen[key].append(value)
        return f"{key}={seen[key].index(value)}"

    for name, body in events_in(text):
        if name in ("mali_job_slots_event", "sysgraph_gpu"):
            story.append(re.sub(r"\b(tgid|pid|proc_id)=(\d+)", renumber, body))
        elif body.startswith(("msg=4", "msg=5")):
            story.append(body)
    return story


@pytest.mark.parametrize("module, real, systems, count", [
    ("gpusim", "kbase-r51", "mali power/gpu_*", 8),
    ("gpusim_plain", "pixel6-5.10", "mali", 4),
    ("gpusim_old", "kbase-r8", "mali", 8),
    ("gpusim_ktrace", "kbase-r51", "mali", 11),
    ("gpusim_csf", "kbase-r51-csf", "mali power/gpu_*", 33),
    ("gpusim_kgsl", "pixel2-4.4", "kgsl", 8),
])
def test_formats_are_the_real_drivers(guest, shared, module, real, systems, count):
    guest.load(module)
    listing = guest.run(f"""cd {TRACING}/events
        for file in $(find {systems} -name format); do echo "@@$file"; cat $file; done""").stdout
    formats = dict(part.split("\n", 1) for part in listing.split("@@")[1:])
    assert len(formats) == count
    for path, text in formats.items():
        assert described(text) == described((shared / "formats" / real / path).read_text()), path


LOW = "name=low priority=low depth=2 count=2 job=30ms"
HIGH = "name=high priority=high delay=10ms"


@pytest.mark.parametrize("module, case, load", [
    ("gpusim", "r51/case-next", "depth=3 count=3 job=2ms"),
    ("gpusim", "r51/case-softstop", f"{LOW} + {HIGH}"),
    ("gpusim", "r51/case-evict-only", f"{LOW} stubborn + {HIGH}"),
    ("gpusim", "r51/case-exit-while-running", "depth=2 count=2 job=1s quit=5ms"),
    ("gpusim", "r51/case-timeslice-alone", "job=250ms"),
    ("gpusim", "r51/case-pagefault", "slot=1 depth=2 count=2 fault=50us"),
    ("gpusim_old", "r8/case-softstop", f"{LOW} + {HIGH}"),
])
def test_job_events_come_in_the_real_order(guest, shared, module, case, load):
    guest.load(module)
    real = (shared / f"traces/kbase/{case}.txt").read_text()
    assert job_story(traced(guest, f"gpusim load {load}")) == job_story(real)


def test_power_up_comes_in_the_real_order(guest, shared):
    def until_first_job(text):
        bodies = [body for name, body in events_in(text.split("mali_job_slots_event")[0])
                  if name == "mali_pm_status"]
        assert len(bodies) > 10
        return bodies

    guest.load("gpusim")
    real = (shared / "traces/kbase/r51/case-next.txt").read_text()
    assert until_first_job(traced(guest, "gpusim load")) == until_first_job(real)


def test_a_csf_group_comes_and_goes_in_the_real_order(guest, shared):
    def story(text, slot):
        """The slot events of the group that took a slot, less what tells one group from another."""
        (context,) = re.findall(rf"CSG_SLOT_RUNNING: (kctx=\S+) group=0 slot={slot}", text)
        return [(name, re.search(r"slot=\S+", body)[0], "CLEANED" in name and body.split()[-1])
                for name, body in events_in(text)
                if body.startswith(context) and re.fullmatch("mali_CSG_SLOT_(?!IDLE).*", name)]

    guest.load("gpusim_csf")
    simulated = traced(guest, "gpusim load clients=3")
    real = (shared / "traces/kbase/csf/r51-ktrace.txt").read_text()
    for slot in range(3):
        assert story(simulated, slot) == story(real, slot)


def test_each_client_is_an_app_of_its_own(guest):
    guest.load("gpusim")
    # A command line can be read only while its process lives.
    dump = Dump.parse(guest.run("gpu-top hist --json -- gpusim load name=game linger=2"
                                " + name=compositor uid=1000 thread linger=2").stdout)
    assert dump.labels("job_run_seconds", "app") == {"game", "compositor"}


def test_log_tells_how_each_run_ended(guest):
    guest.load("gpusim", "hard_stop_ticks=3 tick_ms=10 power_up_us=3000 clock_mhz=400")
    guest.run("""gpusim load name=slow job=2ms fault=1ms + name=bad slot=1 fail-every=1
        gpusim load name=stubborn stubborn job=1s + name=hung slot=1 hang""")
    truth = Truth.read(guest)
    assert {run.comm: run.how for run in truth.runs()} == {
        "slow": "done", "bad": "fault", "stubborn": "hard-stop", "hung": "reset"}
    assert truth.seconds(comm="slow") == pytest.approx(0.005, abs=1e-4)
    assert truth.select("fault")[0].seconds == pytest.approx(0.001, abs=1e-4)
    assert truth.select("power", how="on")[0].seconds == pytest.approx(0.003, abs=1e-4)


@pytest.mark.parametrize("module, name", [("gpusim", "r51/case-softstop"),
                                          ("gpusim_old", "r8/case-softstop")])
def test_replay_keeps_events_and_timing(guest, shared, module, name):
    def times(text):
        stamps = [float(stamp) for stamp in re.findall(r"([\d.]+): mali_job_slots_event", text)]
        return [stamp - stamps[0] for stamp in stamps]

    path = shared / f"traces/kbase/{name}.txt"
    guest.load(module)
    replayed, real = traced(guest, f"gpusim replay {path}"), path.read_text()
    assert events_in(replayed) == [e for e in events_in(real) if e[0] != "gpu_work_period"]
    assert times(replayed) == pytest.approx(times(real), abs=10e-6)


def test_bench_fires_what_it_reports(guest):
    guest.load("gpusim_plain")
    text = traced(guest, "gpusim bench jobs events=600 irq >/tmp/result; :")
    result = json.loads(guest.run("cat /tmp/result").stdout)
    assert result["events"] == len(events_in(text)) == 600
    for row in result["runs"]:
        start = f"event={1 << 24 | row['slot'] << 16} tgid={row['pid']} "
        assert text.count(start) == row["count"]
    assert sum(row["count"] for row in result["runs"]) == 300


@pytest.mark.guest(icount=False, only=False)
@pytest.mark.parametrize("module", ["gpusim_debug", pytest.param("gpusim_old", marks=SLOW),
                                    pytest.param("gpusim_csf", marks=SLOW)])
def test_every_job_of_a_hostile_mix_finishes(guest, module):
    guest.load(module, "tick_ms=2 hard_stop_ticks=0 idle_us=50")
    guest.run("""gpusim load name=a clients=10 count=20 depth=3 job=50us..3ms priority=low \\
        + name=b count=100 job=10us..500us period=1ms priority=high fault=100us fault-every=3 \\
        + name=c rounds=10 count=3 depth=3 slot=1 job=5ms quit=1ms fault=300us \\
        + name=d count=100 depth=2 slot=1 fail-every=4 job=200us thread""")
    truth = Truth.read(guest)
    assert len(truth.runs(comm="a", how="done")) == 200
    assert len(truth.runs(comm="b", how="done")) == 100
    assert len(truth.runs(comm="d", how="fault")) == 25
    guest.unload(module)
    assert not re.search("WARNING|BUG|Oops", guest.run("dmesg").stdout)
