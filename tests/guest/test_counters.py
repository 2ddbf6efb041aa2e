# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Hardware counters on the simulated GPU: whole, split by process, and in each view."""

import json
import re

import pytest
from pytest import approx

from screen.tmux import Tmux
from support import ROOT, Dump

pytestmark = pytest.mark.guest(icount=True)

FRAMES = 60
# The compositor's job follows the app's at once, so every frame has a sample that holds both.
SCENE = (f"gpusim load name=game job=6ms tiles=3600 period=16666us count={FRAMES}"
         f" + name=compositor job=1.5ms tiles=3600 period=16666us count={FRAMES} delay=3ms")
ON_SCREEN = "kmsflip name=compositor job=1.5ms app=6ms app-name=game tiles=3600 frames=9999"
AS_USER = "setpriv --reuid 1000 --regid 1000 --clear-groups"
KINSTR, VINSTR = "core_mask=3", "core_mask=3 interface_minor=33"


def hist(guest, flags, command):
    done = guest.run(f"gpu-top hist --json --counters {flags} -- {command}")
    return Dump.parse(done.stdout)


def tiles(dump, **labels):
    return dump.total("hardware_counter_total", counter="tiles", **labels)


@pytest.mark.parametrize("interface, feed", [(KINSTR, "bpf"), (VINSTR, "tracefs")])
def test_each_process_gets_its_own_tiles(guest, interface, feed):
    guest.load("gpusim", interface)
    dump = hist(guest, f"--feed {feed}", SCENE)
    assert tiles(dump) == 7200 * FRAMES
    for name in "game", "compositor":
        assert tiles(dump, comm=name) == approx(3600 * FRAMES, rel=0.01)
        assert dump.one("hardware_counter_total", counter="tiles", comm=name)["estimate"]
    # One sample in eight or nine holds both, and it has more than its share of the tiles.
    assert 0.7 < dump.one("hardware_exact_ratio", figure="tiles")["value"] < 0.9
    assert dump.one("hardware_use_ratio", figure="tiles_killed")["value"] == approx(0.2)
    assert not dump.select("anomalies_total", source="kbase.counters")


def test_the_manuals_case_shows_its_tiles_for_each_frame(guest):
    guest.load("vkms")
    guest.load("gpusim")
    dump = hist(guest, "--delay 200ms -d 500ms", ON_SCREEN)
    whole = dump.one("hardware_per_frame", figure="tiles")
    assert (whole["value"], whole.get("estimate")) == (approx(7200, rel=0.04), None)
    for name in "game", "compositor":
        assert dump.one("process_hardware_per_frame", figure="tiles", comm=name)["value"] == approx(
            3600, rel=0.05)


def test_work_on_two_slots_at_once_is_exact_for_each_slots_own_counters(guest):
    guest.load("gpusim", "tick_ms=0")
    dump = hist(guest, "", "gpusim load name=game job=50ms tiles=999 + name=cl slot=1 job=80ms")
    own = dump.one("hardware_counter_total", counter="tiles", comm="game")
    assert (own["value"], own.get("estimate")) == (999, None)
    # At 800 MHz.
    assert dump.total("hardware_counter_total", counter="vertex_queue_active", comm="cl") == 64e6
    assert dump.one("hardware_counter_total", counter="ext_read_bytes", comm="game")["estimate"]
    assert dump.one("process_hardware_use_ratio", figure="fragment_cycles",
                    comm="game")["value"] == approx(1, abs=0.01)


@pytest.mark.parametrize("interface", [KINSTR, VINSTR])
def test_a_full_ring_loses_no_count_and_gives_a_long_sample_to_nobody(guest, interface):
    guest.load("gpusim", interface)
    dump = hist(guest, "", f"sh -c 'kill -STOP $PPID; {SCENE}; kill -CONT $PPID; sleep 0.1'")
    assert tiles(dump) == 7200 * FRAMES
    # The ring holds the first 32 ms.
    assert tiles(dump, pid="unknown") >= 7200 * (FRAMES - 2)
    assert dump.total("anomalies_total", anomaly="stretched-sample") >= 1


def test_csf_is_counted_as_a_whole(guest):
    guest.load("gpusim_csf")
    dump = hist(guest, "", "gpusim load job=2ms tiles=500 count=10")
    assert dump.one("hardware_counter_total", counter="tiles")["labels"] == {
        "gpu": "mali0", "counter": "tiles"}
    assert tiles(dump) == 5000
    assert dump.one("hardware_use_ratio", figure="tiles_killed")["value"] == approx(0.2)


def test_a_user_who_may_not_trace_gets_the_whole_gpus_counters(guest):
    guest.load("gpusim")
    done = guest.run(f"{AS_USER} gpu-top hist --json --counters -- gpusim load tiles=100 count=7")
    assert tiles(Dump.parse(done.stdout)) == 700
    assert "using the poll feed instead" in done.stderr
    for command in "hist -d 1", "top -n 1", "timeline -d 1", "serve":
        refused = guest.run(f"{AS_USER} gpu-top {command}", check=False)
        assert refused.returncode == 3 and "--feed poll" in refused.stderr


def test_an_old_driver_is_said_to_hold_the_gpu_awake(guest):
    guest.load("gpusim_old")
    done = guest.run("gpu-top hist --counters -o /tmp/a.json -- gpusim load period=5ms count=9;"
                     " gpu-top hist --from /tmp/a.json; cat /tmp/a.json")
    *text, saved = done.stdout.splitlines()
    assert "holds mali0 awake" in done.stderr
    assert "holds mali0 awake" in "\n".join(text).split("Busy time")[0]
    assert all(series["estimate"] for series in Dump.parse(saved).select("power_ups_total"))
    assert Dump.parse(saved).select("power_ups_total")


def test_the_timeline_has_rates_within_a_frame_and_each_process(guest):
    guest.load("gpusim")
    events = json.loads(guest.run(f"gpu-top timeline --counters -- {SCENE}").stdout)
    tracks = {}
    for event in events["traceEvents"]:
        if event["ph"] == "C":
            tracks.setdefault(event["name"], []).append((event["ts"], *event["args"].values()))
    steps = sorted(tracks["hardware_per_second tiles"])
    assert len(steps) > 2 * FRAMES
    assert sum(rate * (end - start) / 1e6 for (start, rate), (end, _) in zip(
        steps, steps[1:])) == approx(7200 * FRAMES, rel=0.01)
    (own,) = [steps for name, steps in tracks.items()
              if name.startswith("process_hardware_per_second tiles game")]
    assert own[0][1] == approx(3600 * 60, rel=0.05)


def readers(guest):
    return int(guest.run("ls -l /proc/$(pgrep -ox gpu-top)/fd | grep -c mali_counters",
                         check=False).stdout)


@pytest.mark.parametrize("launcher", ["", AS_USER])
def test_the_live_view_reads_them_while_their_screen_is_open(guest, launcher):
    guest.load("gpusim")
    guest.load("gpusim_thermal")
    load = "gpusim load name=game job=2ms tiles=1000 period=20ms for=9999"
    with Tmux(f"{load} & exec {launcher} gpu-top", ROOT, guest=guest) as terminal:
        assert "52.0 C" in terminal.wait_for("mali0")
        assert readers(guest) == 0
        terminal.press("5")
        screen = terminal.wait_for(lambda text: re.search(r"tiles +(49|50)\d\d\d ", text))
        assert ("game" in screen) == (not launcher) and readers(guest) == 1
        terminal.press("1")
        terminal.wait_for("[1 Overview]")
        assert readers(guest) == 0


@pytest.mark.parametrize("feed", ["bpf", "tracefs"])
def test_the_kernels_own_governor_throttles_the_gpu(guest, feed):
    guest.load("gpusim")
    guest.load("gpusim_thermal")
    heat = "/sys/module/gpusim_thermal/parameters/millidegrees"
    done = guest.run(
        f"gpu-top hist --json --feed {feed} -- sh -c 'for heat in 90000 61500; do"
        f" read now idle </proc/uptime; echo $heat >{heat}; echo at $now >&2; sleep 0.3; done'")
    dump = Dump.parse(done.stdout)
    hot, cool = map(float, re.findall(r"(?m)^at (.*)", done.stderr))
    # Shorter than a poll, so only its events can have told it. The governor looks every 50 ms.
    assert dump.total("throttled_seconds_total") == approx(cool - hot, abs=0.07)
    assert dump.one("temperature_celsius")["value"] == 61.5
