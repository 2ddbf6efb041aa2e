# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""An app's frames and their causes: a scripted app on the real EGL, and kmsflip on vkms."""

import json
import re

import pytest
from pytest import approx

from support import ROOT, Dump

MS = 1e-3
ON_TIME = "+ frames=10"
VENDOR = ROOT / "build/tools/apps/libvendor.so"
# The app and its libraries are the host's.
HOSTED = {"icount": True, "exclude": ["6.1-arm64", "6.1-armhf"]}
WITH_COMMITS = {"icount": True, "btf": True, "exclude": ["5.10", "6.1-armhf"]}
# Any process that has EGL mapped, as on every desktop, has gpu-top probe it before the app starts.
DESKTOP = "LD_PRELOAD=libEGL.so.1:libEGL_mesa.so.0 sleep 1000 >/dev/null 2>&1 &"
STALLS = {"running": "running", "runnable": "runnable", "io": "io", "lock": "lock",
          "fence": "fence", "fence-poll": "fence", "sleep": "sleep"}


def watch(guest, script, flags="", before=DESKTOP):
    """Watches a shell script in which $app and $kms are the two clients."""
    done = guest.run(f"cp {guest.program('tools/apps/presenter')} /tmp/app;"
                     f" cp {guest.program('tools/kms/kmsflip')} /tmp/kms; export app=/tmp/app"
                     f" kms=/tmp/kms; $app frames=1 stall=lock for=1ms; {before}\n"
                     f"gpu-top hist --json {flags} -- sh -ec '{script}'")
    dump = Dump.parse(done.stdout)
    dump.said = done.stderr
    return dump


def records(dump, key="app_late_frames", comm=None):
    return sorted((frame for frame in dump.get(key, []) if comm in (None, frame["comm"])),
                  key=lambda frame: frame["at_seconds"])


def verdicts(frames):
    return [" ".join(filter(None, map(frame.get, ("cause", "reason", "blocker"))))
            for frame in frames]


def figures(dump, comm):
    (app,) = [app for app in dump["apps"] if app["labels"]["comm"] == comm]
    return app


def play_stalls(guest, flags):
    guest.load("gpusim")
    guest.load("vgem")
    guest.load("null_blk", "irqmode=2 completion_nsec=40000000")
    scenes = " ".join(f"+ stall={kind} {ON_TIME}" for kind in STALLS)
    dump = watch(guest, f"$app frames=12 {scenes}", flags)
    frames = records(dump)
    assert [frame["late_seconds"] for frame in frames] == approx([40 * MS] * 7, rel=0.1)
    assert [frame["held_seconds"] for frame in frames] == approx([40 * MS] * 7, rel=0.1)
    assert dump.total("app_late_frames_total", comm="presenter", cause="cpu") == 7
    assert dump.total("app_frame_cpu_seconds") == approx(dump.total("app_frame_interval_seconds"),
                                                         rel=0.01)
    return dump, verdicts(frames)


@pytest.mark.guest(btf=True, **HOSTED)
def test_the_threads_counters_split_each_frame(guest):
    dump, said = play_stalls(guest, "")
    assert said == ["cpu running", "cpu runnable"] + ["cpu blocked"] * 5
    assert dump.labels("app_frame_cpu_seconds", "state") == {"running", "runnable", "blocked"}
    assert dump.one("app_frame_cpu_seconds", state="running")["p50"] == approx(2 * MS, rel=0.1)
    assert dump.source("threads.cpu")["code"] == "not-asked"


@pytest.mark.guest(kernels=["6.1", "6.12"], btf=True, **HOSTED)
def test_cpu_detail_names_each_stall(guest):
    _, said = play_stalls(guest, "--cpu-detail")
    assert said == [f"cpu {state}" + " rival" * (state == "runnable") for state in STALLS.values()]


@pytest.mark.guest(btf="both", **HOSTED)
def test_each_way_to_swap_counts_once(guest):
    guest.load("gpusim")
    # The stub of a vendor's EGL is in front of its real library, and a container has its own copy.
    guest.run("mkdir -p /tmp/own /tmp/upper /tmp/work /tmp/merged; cd /tmp/own;"
              f" cp {VENDOR} libmali.so.1; cp {VENDOR} libgui.so;"
              " cp /usr/lib/x86_64-linux-gnu/libEGL.so.1 .")
    guest.load("overlay")
    late = "stall=sleep for=400ms period=3ms work=0"
    apps = {
        "plain": "period=3ms",
        "khr": "period=3ms lookup call=eglSwapBuffersWithDamageKHR",
        "ext": "period=3ms lookup call=eglSwapBuffersWithDamageEXT",
        "vendor": f"{late} library=/tmp/own/libmali.so.1 call=eglSwapBuffersWithDamageKHR",
        "android": f"{late} library=/tmp/own/libgui.so"
                   " call=_ZN7android7Surface11queueBufferEP19ANativeWindowBufferi",
        "copy": f"{late} library=/tmp/own/libEGL.so.1",
    }
    script = "; ".join(f"$app name={name} frames=20 {words}" for name, words in apps.items())
    dump = watch(guest, f"{script}; unshare -m sh -c \"mount -t overlay -o lowerdir=/tmp/own,"
                 "upperdir=/tmp/upper,workdir=/tmp/work none /tmp/merged &&"
                 f" $app name=contained frames=20 {late} library=/tmp/merged/libEGL.so.1\";"
                 " $app name=windows frames=10 windows=2 period=10ms")
    assert {app["labels"]["comm"]: app["frames"] for app in dump["apps"]} == dict.fromkeys(
        [*apps, "contained", "windows"], 20)
    assert figures(dump, "windows")["fps"] == approx(100, rel=0.01)
    assert bool(dump.select("app_frame_cpu_seconds")) == guest.btf
    assert guest.btf or "no CPU times" in dump.source("uprobes.apps")["why"]


@pytest.mark.guest(btf=True, **HOSTED)
def test_an_app_is_judged_and_costed_by_its_own_frames(guest):
    guest.load("gpusim")
    guest.load("vkms")
    dump = watch(guest, "$kms name=panel frames=120 & $app name=game log period=33333us job=4ms"
                 f" frames=20 + job=60ms {ON_TIME} + hog=55ms {ON_TIME} + stall=sleep for=600ms"
                 " + frames=3; wait")
    swaps = [int(ns) / 1e9 for ns in re.findall(r"swap at (\d+)", dump.said)]
    game = figures(dump, "game")
    assert game["frames"] == len(swaps) == 46
    assert game["fps"] == approx(45 / (swaps[-1] - swaps[0]), rel=1e-3)
    assert game["longest_seconds"] == approx(633 * MS, abs=2 * MS)
    assert game["low_fps"] == approx(1 / 0.633, rel=0.03)
    assert game["gpu_seconds_per_frame"] == approx((45 * 4 + 60) / 46 * MS, rel=0.01)
    assert verdicts(records(dump, comm="game")) == ["gpu own-work", "gpu other-process hog"]
    assert (game["late"], game["pauses"]) == (2, 1)
    assert figures(dump, "panel")["late"] == 0


@pytest.mark.guest(**HOSTED)
def test_code_that_cannot_be_stepped_is_not_probed(guest):
    guest.load("gpusim")
    # A process may map any file as code. This one is the vendor's library, marked as 32-bit Arm's.
    library = bytearray(VENDOR.read_bytes())
    library[18:20] = (40).to_bytes(2, "little")
    (guest.scratch / "libmali.so").write_bytes(library)
    mapper = ("import mmap, time; f = open('/tmp/libmali.so', 'rb');"
              " m = mmap.mmap(f.fileno(), 0, prot=mmap.PROT_READ | mmap.PROT_EXEC);"
              " print('mapped', flush=True); time.sleep(1000)")
    guest.run("cp $SCRATCH/libmali.so /tmp")
    guest.start(f'/usr/bin/python3 -SI -c "{mapper}"').wait_for("mapped")
    source = Dump.parse(guest.run("gpu-top hist --json -d 10ms").stdout).source("uprobes.apps")
    assert (source["state"], source["code"]) == ("missing", "cannot-probe")


@pytest.mark.guest(icount=True)
def test_without_uprobes_the_source_says_why(guest):
    guest.load("gpusim")
    done = guest.run("unshare -m sh -c 'mount -t tmpfs none /sys/bus/event_source/devices;"
                     " gpu-top hist --json -d 10ms'")
    source = Dump.parse(done.stdout).source("uprobes.apps")
    assert source["state"] == "missing" and "CONFIG_UPROBE_EVENTS" in source["remedy"]


@pytest.fixture
def display(guest):
    guest.load("vkms")
    guest.load("gpusim")
    return guest


@pytest.mark.guest(**WITH_COMMITS)
def test_a_pause_a_low_clock_and_a_compositors_client(display):
    clock = "/sys/module/gpusim/parameters/clock_mhz"
    dump = watch(display, "$kms name=frozen job=6ms frames=12 + sleep=2s + frames=12;"
                 f" $kms name=weston app-name=kiosk app=4ms job=4ms frames=12 + app=30ms {ON_TIME}"
                 f" + sleep=50ms {ON_TIME}; $kms name=slowed job=6ms frames=50 & sleep 0.5;"
                 f" echo 200 >{clock}; wait", before="")
    (pause,) = records(dump, "app_pauses")
    assert (pause["comm"], pause["state"]) == ("frozen", "blocked")
    assert pause["interval_seconds"] == approx(2, abs=20 * MS)
    assert dump.total("app_pauses_total", comm="frozen") == 1
    assert figures(dump, "frozen")["frames"] == 25 and figures(dump, "frozen")["late"] == 0
    assert dump.one("app_frame_gpu_seconds", comm="frozen")["p50"] == approx(6 * MS, rel=0.03)
    assert "estimate" not in dump.one("app_frame_latency_seconds", comm="frozen")

    drawn, idle = records(dump, "late_frames", "weston")
    assert verdicts([drawn, idle]) == ["gpu own-work", "no-commit"]
    assert drawn["client"]["comm"] == "kiosk"
    assert not dump.select("app_frames_total", comm="weston")

    for key in "late_frames", "app_late_frames":
        assert set(verdicts(records(dump, key, "slowed"))) == {"gpu clock"}

    (display.scratch / "dump.json").write_text(json.dumps(dump))
    text = display.run("gpu-top hist --from $SCRATCH/dump.json").stdout
    assert "frozen paused for 2.0" in text and "kiosk's own work" in text


@pytest.mark.guest(**WITH_COMMITS)
def test_a_steady_30_misses_a_target_of_60(display):
    dump = watch(display, "$kms name=heavy job=19ms frames=30; $kms name=light job=6ms frames=30",
                 "--target-fps 60", before="")
    assert figures(dump, "heavy")["fps"] == approx(30, rel=0.02)
    assert dump.total("app_late_frames_total", comm="heavy", cause="gpu", reason="own-work") == 29
    assert dump.total("app_late_frames_total") == 29
    assert dump.total("late_frames_total", cause="gpu", reason="own-work") in (29, 30)
    assert records(dump)[0]["target_seconds"] == approx(1 / 60)


@pytest.mark.guest(**WITH_COMMITS)
def test_a_pause_is_on_the_timeline(display):
    done = display.run(f"gpu-top timeline --on-late-frame --around 100ms -o /tmp/t.json --"
                       f" {display.program('tools/kms/kmsflip')} frames=40 + sleep=2s + frames=40;"
                       " cat /tmp/t.json")
    events = json.loads(done.stdout)["traceEvents"]
    (pause,) = [event for event in events if event.get("name") == "pause: blocked"]
    assert pause["dur"] == approx(2e6, rel=0.01)
    frames = [event for event in events if event.get("cat") == "app-frame" and event["ph"] == "X"]
    assert 10 <= len(frames) < 20
