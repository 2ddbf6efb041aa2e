# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Displays that behave as phones' and desktops' do, and vkms by itself does not."""

import pytest
from pytest import approx

from support import Dump
from support.displays import late_frames, play, verdicts

MS = 1e-3
STALL = "frames=40 + sleep=100ms + frames=19"
TYPED = {"icount": True, "btf": True, "only": True}
# The console's mode goes and comes back, and the client sets its own.
MODE_SETS = 3


def play_on(guest, quirk, script, flags=""):
    guest.load("vkms")
    if quirk:
        guest.load("vkms_quirks", f"quirk={quirk}")
    return play(guest, f"$kms log {script}", flags)


def check_stall(dump, log, estimate):
    flips = dump.one("flips_total")
    assert len(log) <= flips["value"] <= len(log) + MODE_SETS
    assert flips.get("estimate", False) == estimate
    (frame,) = late_frames(dump)
    assert frame["interval_seconds"] == approx(7 / 60, abs=17 * MS)
    return frame


@pytest.mark.guest(**TYPED)
def test_commits_without_an_event_are_flips_at_the_next_vblank(guest):
    dump, log = play_on(guest, "eventless", f"eventless {STALL}")
    assert verdicts([check_stall(dump, log, estimate=True)]) == ["app"]
    assert dump.source("drm.flips")["code"] == dump.source("drm.frames")["code"] == "eventless"


@pytest.mark.guest(icount=True, btf=False, only=True)
@pytest.mark.parametrize("quirk, script, feed", [
    ("eventless", f"eventless {STALL}", "bpf"), ("own-send", STALL, "tracefs")])
def test_flips_that_cannot_be_seen_are_told_of(guest, quirk, script, feed):
    dump, _ = play_on(guest, quirk, script, f"--feed {feed}")
    assert dump.total("flips_total") <= MODE_SETS
    assert dump.source("drm.flips")["code"] == "no-flip-events"


@pytest.mark.guest(icount=True, btf="both", only=True)
def test_events_that_the_driver_sends_itself_are_flips(guest):
    check_stall(*play_on(guest, "own-send", STALL), estimate=not guest.btf)


@pytest.mark.guest(icount=True, btf=False, only=True)
@pytest.mark.parametrize("feed", ["bpf", "tracefs"])
def test_xorgs_waits_are_no_flips_or_the_count_is_an_estimate(guest, feed):
    dump, _ = play_on(guest, None, "waits frames=60", f"--feed {feed}")
    flips = dump.one("flips_total")
    if feed == "bpf":
        assert flips["value"] <= MODE_SETS and "estimate" not in flips
        assert not late_frames(dump)
    else:
        assert flips["estimate"] and "Xorg" in dump.source("drm.flips")["why"]


@pytest.mark.guest(**TYPED)
def test_self_refresh_hides_no_stall(guest):
    dump, log = play_on(guest, "self-refresh", STALL)
    assert verdicts([check_stall(dump, log, estimate=False)]) == ["app"]
    assert dump.count("frame_latency_seconds", comm="kmsflip") == len(log)


@pytest.mark.guest(**TYPED)
def test_moving_the_pointer_is_no_frame(guest):
    dump, _ = play_on(guest, None, "planes=2 frames=1 + pointer frames=30"
                      " + pointer sleep=60ms frames=30")
    assert dump.total("flips_total") <= 1 + MODE_SETS
    assert dump.count("frame_latency_seconds", comm="kmsflip") == 1
    assert not late_frames(dump)


@pytest.mark.guest(**TYPED)
def test_requests_that_go_unseen_are_told_of(guest):
    dump, log = play_on(guest, "inlined", STALL)
    check_stall(dump, log, estimate=False)
    assert dump.source("drm.frames")["code"] == "request-unseen"


@pytest.mark.guest(**TYPED)
@pytest.mark.parametrize("cards", [1, 2])
def test_flips_whose_kprobe_was_skipped_stay_on_their_display(guest, cards):
    switch = "/sys/kernel/debug/kprobes/enabled"
    guest.run("mountpoint -q /sys/kernel/debug || mount -t debugfs none /sys/kernel/debug")
    guest.load("vkms")
    if cards == 2:
        guest.load("virtio-gpu")
    try:
        dump, log = play(guest, "$kms log every=4 frames=30 & sleep 0.7;"
                         f" echo 0 >{switch}; sleep 0.4; echo 1 >{switch}; wait")
    finally:
        guest.run(f"echo 1 >{switch}")
    assert dump.total("anomalies_total", source="drm.frames") > 0
    assert dump.one("flips_total")["labels"]["card"] == "card0"
    assert dump.total("flips_total") == approx(len(log) + 1, abs=2)


@pytest.mark.guest(kernels=["6.1", "6.1-arm64"], **TYPED)
def test_a_32_bit_personality_leaves_the_registers_as_they_are(guest):
    guest.load("vkms")
    kms = guest.program("tools/kms/kmsflip")
    dump = Dump.parse(guest.run(f"cat {kms} >/dev/null; /run/busybox linux32 gpu-top hist --json"
                                f" -- {kms} name=game frames=20").stdout)
    assert dump["context"]["machine"] in ("i686", "armv8l")
    assert dump.count("frame_latency_seconds", comm="game") == 20
