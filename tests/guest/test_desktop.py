# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Frames for each app under Debian's own compositors, against the clients' own figures."""

import re
import statistics

import pytest
from pytest import approx

from support import desktop
from support.desktop import MPV, app

MS = 1e-3
FEEDBACK = "weston-presenta"
VKCUBE = "vkcube-wayland --width 64 --height 64"
pytestmark = pytest.mark.guest(icount=True, btf=True, only=True)


def causes(dump, key, comm=None):
    return [" ".join(filter(None, map(frame.get, ("cause", "reason", "blocker"))))
            for frame in sorted(dump.get(key, []), key=lambda frame: frame["at_seconds"])
            if comm in (None, frame["comm"])]


@pytest.mark.parametrize("compositor", ["weston", pytest.param("sway", marks=pytest.mark.slow)])
def test_a_clients_stalls_are_its_own(guest, compositor):
    (alone, beside, idle), said = desktop.run(guest, compositor, """
        stdbuf -oL weston-presentation-shm -f >log & client=$!
        stop() { kill -STOP $1; nap $2; kill -CONT $1; nap 0.4; }
        await '[ -s log ]'; nap 0.5
        watch; nap 0.4; stop $client 0.1; stop $compositor 0.1; unwatch; cat log
        cp /usr/bin/weston-presentation-shm second; stdbuf -oL ./second -f >more & other=$!
        await '[ -s more ]'; watch; nap 0.3; stop $client 0.7; unwatch
        kill $client $other; nap 0.5; gpu-top hist --json -d 100ms""")
    assert idle.one("flips_total", card="card0", crtc=0)["value"] == 0
    assert idle.source("drm.flips")["code"] == "idle"

    to_screen_ms = [int(found[1]) for line in said if (found := re.search(r"c2p +(\d+) ms", line))]
    latency = alone.one("app_frame_latency_seconds", comm=FEEDBACK)
    assert latency["estimate"] and len(to_screen_ms) > 50
    assert latency["p50"] == approx(statistics.median(to_screen_ms) * MS, abs=2 * MS)
    # A compositor that was stopped may miss one more refresh as it finds its step.
    assert causes(alone, "app_late_frames")[:2] == ["cpu blocked", "compositor blocked"]
    assert causes(alone, "late_frames")[:2] == ["app", "compositor blocked"]
    gaps = sum(int(us) > 25_000 for us in re.findall(r"p2p +(\d+) us", "\n".join(said)))
    assert 2 <= alone.total("app_late_frames_total") <= gaps
    stalled = min(alone["late_frames"], key=lambda frame: frame["at_seconds"])
    assert (stalled["comm"], stalled["client"]["comm"]) == (compositor, FEEDBACK)
    assert alone.labels("app_frames_total", "comm") == {FEEDBACK}

    (pause,) = beside["app_pauses"]
    assert pause["comm"] == FEEDBACK and pause["interval_seconds"] == approx(0.7, abs=50 * MS)
    assert app(beside, "second")["fps"] == approx(60, abs=1)
    assert not beside.total("late_frames_total") and not beside.total("app_late_frames_total")


@pytest.mark.parametrize("compositor, fps, seconds", [
    ("weston", 25, 2),
    *[pytest.param(compositor, fps, 6, marks=pytest.mark.slow)
      for compositor, fps in [("weston", 24), ("weston", 25), ("weston", 30), ("sway", 25),
                              (None, 24), (None, 30)]]])
def test_a_flawless_film_has_every_frame_and_none_late(guest, compositor, fps, seconds):
    film = desktop.write_video(guest, fps, seconds)
    output = "--vo=wlshm" if compositor else "--vo=drm --drm-mode=640x480 --video-unscaled=yes"
    # The first showing reads the program's files, which makes the guest's clock leap.
    (dump,), _ = desktop.run(guest, compositor, f"""
        {MPV} {output} --frames=3 {film}; watch; {MPV} {output} {film}; unwatch""")
    assert app(dump, "mpv")["frames"] == fps * seconds
    assert app(dump, "mpv")["fps"] == approx(fps, rel=0.02)
    assert not dump.total("late_frames_total") and not dump.total("app_late_frames_total")


@pytest.mark.slow
def test_vulkan_is_counted_whichever_starts_first(guest):
    (first, second), _ = desktop.run(guest, "weston", f"""
        {VKCUBE} --c 2 2>/dev/null; watch; {VKCUBE} --c 60 2>/dev/null; unwatch
        WAYLAND_DEBUG=client {VKCUBE} 2>log & cube=$!
        commits() {{ grep -c 'wl_surface.*attach(wl_buffer' log; }}
        await '[ $(commits) -gt 3 ]'; kill -STOP $cube; before=$(commits)
        watch; kill -CONT $cube; nap 1; kill -STOP $cube; nap 0.1; unwatch
        echo $(($(commits) - before)) >seen""")
    assert app(first, "vkcube-wayland")["frames"] == 60
    seen = int(guest.run("cat /tmp/seen").stdout)
    assert seen > 10 and app(second, "vkcube-wayland")["frames"] == approx(seen, abs=1)


@pytest.mark.slow
def test_vulkan_on_x_is_counted_and_xwayland_is_not(guest):
    (cube, running), _ = desktop.run(guest, "weston", """
        await '[ -S /tmp/.X11-unix/X0 ]'; export DISPLAY=:0
        # gpu-top has milliseconds to probe the driver, in which it cannot also wait for the host.
        cube="vkcube --width 64 --height 64"; watch; $cube --c 2 2>/dev/null; unwatch >/dev/null
        cp /usr/bin/vkcube first; watch; ./first --width 64 --height 64 --c 60 2>/dev/null
        $cube --c 60 2>/dev/null; unwatch
        $cube 2>/dev/null & running=$!; nap 2; kill -STOP $running
        watch; kill -CONT $running; nap 0.2; unwatch; kill $running""", "--xwayland")
    frames = {each["labels"]["comm"]: each["frames"] for each in cube["apps"]}
    # The first user of a driver shows where its function is, and its first frame races the probe.
    assert frames in ({"first": 60, "vkcube": 60}, {"first": 59, "vkcube": 60})
    # No Wayland request of its own stands in here for the function that has no symbol.
    assert app(running, "vkcube")["frames"] > 0


@pytest.mark.slow
def test_swaps_that_are_never_shown_are_dropped(guest):
    (gears,), _ = desktop.run(guest, "weston", """
        await '[ -S /tmp/.X11-unix/X0 ]'; DISPLAY=:0 glxgears -geometry 64x64 >/dev/null & gears=$!
        gpu-top --csv -i 100ms -n 200 | grep -m2 glxgears >/dev/null; kill -STOP $gears
        watch; kill -CONT $gears; nap 0.4; unwatch""", "--xwayland")
    swaps, shown = app(gears, "glxgears")["frames"], gears.total("flips_total")
    assert swaps > 3 * shown > 0
    assert gears.total("app_frames_dropped_total") == approx(swaps - shown, rel=0.1)


@pytest.mark.slow
def test_a_hog_that_holds_up_the_compositor_is_named(guest):
    (dump,), _ = desktop.run(guest, "weston", f"""
        cp {guest.program('tools/apps/presenter')} app; ./app frames=1
        stdbuf -oL weston-simple-egl >log & await '[ -s log ]'
        watch --cpu-detail; nap 0.3
        chrt -f 1 ./app name=hog frames=0 stall=sleep for=300ms + frames=0 stall=running for=60ms
        nap 0.3; unwatch""")
    worst = dump["app_late_frames"][0]
    assert worst["comm"] == "weston-simple-e"
    assert (worst["reason"], worst["blocker"]) == ("runnable", "hog")


@pytest.mark.slow
def test_a_gl_app_on_kms_counts_once(guest):
    guest.load("virtio-gpu")
    (dump,), _ = desktop.run(guest, None, """
        watch; kmscube -D /dev/dri/card0 -v 640x480 -c 30 <&9 >/dev/null; unwatch""")
    assert app(dump, "kmscube")["frames"] == 31
    assert dump["context"]["driver"] == "virtio_gpu"


MOUSE = """import fcntl, os, struct, sys, time
fd = os.open("/dev/uinput", os.O_WRONLY)
# UI_SET_EVBIT for keys and motion, UI_SET_KEYBIT for the left button, UI_SET_RELBIT for x and y.
for request, value in (100, 1), (100, 2), (101, 0x110), (102, 0), (102, 1):
    fcntl.ioctl(fd, 0x40045500 + request, value)
os.write(fd, struct.pack("80s4HI1024x", b"mouse", 3, 1, 1, 1, 0))
fcntl.ioctl(fd, 0x5501)
time.sleep(0.3)
os.makedirs("/run/udev/data", exist_ok=True)
for minor in range(64, 72):
    event = f"/sys/class/input/event{minor - 64}/device/name"
    if os.path.exists(event) and open(event).read() == "mouse\\n":
        open(f"/run/udev/data/c13:{minor}", "w").write("I:1\\nE:ID_INPUT=1\\nE:ID_INPUT_MOUSE=1\\n")
print("made", flush=True)
while not os.path.exists("/tmp/move"):
    time.sleep(0.1)
for stroke in range(10):
    for step in range(30):
        os.write(fd, struct.pack("16xHHi16xHHi", 2, 0, 3 - 6 * (stroke % 2), 0, 0, 0))
        time.sleep(0.008)
    time.sleep(0.18)
open("/tmp/moved", "w")
time.sleep(1000)
"""


@pytest.mark.slow
@pytest.mark.parametrize("compositor", ["weston", "sway"])
def test_a_resting_hand_is_no_late_frame(guest, compositor):
    guest.load("evdev")
    guest.load("uinput")
    (guest.scratch / "mouse.py").write_text(MOUSE)
    guest.start("/usr/bin/python3 -SI $SCRATCH/mouse.py").wait_for("made")
    (dump,), _ = desktop.run(guest, compositor,
                             "nap 1; watch; : >move; await '[ -e moved ]'; unwatch")
    assert dump.total("flips_total") > 100 and not dump.total("late_frames_total")
