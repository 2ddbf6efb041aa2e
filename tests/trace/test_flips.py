# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""drm.flips on traces: what is a flip, the refresh period, and which flips are late."""

import pytest
from pytest import approx

from support.screens import Screen

STEADY = [1] * 20


@pytest.fixture
def watch(gpu_top):
    return lambda screen, *others: gpu_top.hist("-", input=screen.text(*others))


def test_vblank_waits_are_no_flips(gpu_top, shared):
    dump = gpu_top.hist(shared / "traces/drm/vkms-and-scheduler.txt")
    assert dump.one("flips_total", crtc=0)["value"] == 166
    assert dump.one("flip_interval_seconds")["p50"] == approx(1 / 60, rel=0.022)
    assert dump.total("refresh_period_seconds") == approx(0.0166656, rel=0.001)


def test_a_card_with_no_vblank_leaves_the_other_cards_pace_alone(gpu_top, shared):
    dump = gpu_top.hist(shared / "traces/drm/two-cards.txt")
    assert dump.total("flips_total") == 3321 - 57
    assert dump.count("flip_interval_seconds") == 3321 - 57 - 2
    assert dump.total("refresh_period_seconds") == approx(0.0166656, rel=0.001)
    assert "several cards say crtc=0" in dump.source("drm.flips")["why"]
    assert all("refresh_period_seconds" in frame for frame in dump.get("late_frames", []))


def test_waits_are_answered_at_their_vblank_or_at_once(watch):
    screen = Screen().flips(STEADY)
    for target in screen.sequence - 50, screen.sequence + 3:
        screen.event(screen.now, f"drm_vblank_event_queued: file=(____ptrval____), crtc=0,"
                     f" seq={target}")
        screen.flips([1, 1, 1] if target > screen.sequence else []).deliver()
    assert watch(screen.flips(STEADY)).total("flips_total") == 43


@pytest.mark.parametrize("hertz", [24, 60, 90, 144, 360])
def test_a_stall_is_one_late_frame_at_any_rate(watch, hertz):
    dump = watch(Screen(hertz).flips(STEADY + [3] + STEADY))
    assert dump.total("refresh_period_seconds") == approx(1 / hertz, rel=0.001)
    assert dump.one("late_frames_total")["labels"] == {"crtc": "0", "cause": "unknown"}
    (frame,) = dump["late_frames"]
    assert frame["late_seconds"] == approx(2 / hertz, abs=1e-5)
    assert frame["at_seconds"] == approx(22 / hertz, abs=1e-5)
    assert "gpu" not in frame and "stages" not in frame


@pytest.mark.parametrize("interrupt_stays_on", [True, False])
@pytest.mark.parametrize("gaps, late", [
    pytest.param([1] * 50, 0, id="steady"),
    pytest.param([2] * 50, 0, id="half-rate"),
    pytest.param([2, 3] * 25, 0, id="film"),
    pytest.param([3, 2] * 25, 0, id="film-other-phase"),
    pytest.param([2] * 20 + STEADY, 0, id="rise"),
    pytest.param(STEADY + [200] + STEADY, 0, id="pause"),
    pytest.param(STEADY + [200] + [2] * 20, 0, id="pause-then-half-rate"),
    pytest.param([9, 7, 12, 9, 9, 14, 9, 11, 20, 9, 6, 13] * 3, 0, id="typing"),
    pytest.param([30, 31, 30, 30, 32] * 3, 0, id="blinking"),
    pytest.param(STEADY + [2] * 30, 3, id="fall"),
    pytest.param([2] * 20 + [3] + [2] * 20, 1, id="stall-at-half-rate"),
    pytest.param(STEADY + [2, 1, 1, 1] * 10, 10, id="every-fourth"),
    pytest.param(STEADY + [25] + STEADY, 1, id="long-stall"),
])
def test_late_is_measured_against_the_cadence(watch, gaps, late, interrupt_stays_on):
    dump = watch(Screen().flips(gaps, interrupt_stays_on))
    assert dump.total("flips_total") == len(gaps)
    assert dump.total("late_frames_total") == late


@pytest.mark.parametrize("first, second", [
    ((60, 1), (120, 1)), ((120, 1), (60, 1)), ((60, 1), (120, 2)), ((120, 2), (60, 1)),
    ((60, 2), (120, 4)), ((90, 1), (60, 1))])
def test_a_change_of_rate_is_followed(watch, first, second):
    screen = Screen(first[0]).flips([first[1]] * 20)
    screen.hertz = second[0]
    dump = watch(screen.flips([second[1]] * 20))
    assert dump.total("refresh_period_seconds") == approx(1 / second[0], rel=0.001)
    assert dump.total("late_frames_total") == 0
    (frame,) = watch(screen.flips([second[1] + 1]))["late_frames"]
    assert frame["late_seconds"] == approx(1 / second[0], rel=0.02)


def test_a_mode_set_is_not_late(watch):
    screen = Screen().flips(STEADY)
    screen.now, screen.sequence = screen.now + 0.09, screen.sequence + 1
    assert watch(screen.flips(STEADY)).total("late_frames_total") == 0


def test_a_late_interrupt_is_no_late_frame(watch):
    dump = watch(Screen().flips(STEADY).vblank(flip=True, delay=0.012).flips(STEADY))
    assert dump.total("late_frames_total") == 0
    assert dump.total("refresh_period_seconds") == approx(1 / 60, rel=1e-4)


def test_the_sequence_may_wrap(watch):
    screen = Screen(sequence=2**32 - 30).flips(STEADY)
    screen.now, screen.sequence = screen.now + 14 / 60, 4
    screen.deliver().flips(STEADY)
    dump = watch(screen)
    assert dump.count("flip_interval_seconds") == 40
    assert dump["late_frames"][0]["late_seconds"] == approx(13 / 60, abs=1e-4)


def test_deliveries_alone_give_the_period(gpu_top):
    lines = Screen(90).flips(STEADY + [2] + STEADY).text().splitlines(keepends=True)
    dump = gpu_top.hist("-", input="".join(line for line in lines if "delivered" in line))
    assert dump.total("refresh_period_seconds") == approx(1 / 90, rel=0.001)
    assert dump.total("late_frames_total") == 1


def test_crtcs_and_cards_keep_their_own_pace(watch):
    dump = watch(Screen(60).flips([1] * 60),
                 Screen(75, sequence=90000).flips([1] * 30 + [2] + [1] * 30),
                 Screen(120, crtc=1).flips([1] * 100))
    assert dump.total("flips_total", crtc=0) == 60 + 61
    assert dump.total("flips_total", crtc=1) == 100
    assert dump.total("refresh_period_seconds", crtc=1) == approx(1 / 120, rel=0.001)
    (frame,) = dump["late_frames"]
    assert frame["refresh_period_seconds"] == approx(1 / 75, rel=0.001)


def test_a_display_with_no_vblank_is_judged_by_time(watch):
    screen = Screen(sequence=0)
    for interval in [0.02] * 20 + [0.07] + [0.02] * 20:
        screen.now += interval
        screen.deliver()
    dump = watch(screen)
    assert not dump.select("refresh_period_seconds")
    assert [frame["late_seconds"] for frame in dump["late_frames"]] == [approx(0.05, abs=1e-5)]


def test_late_frames_are_all_counted_and_the_worst_are_kept(watch):
    stalls = [20] + [2] * 200
    dump = watch(Screen().flips([gap for stall in stalls for gap in [1] * 8 + [stall]]))
    assert dump.total("late_frames_total") == len(stalls)
    assert len(dump["late_frames"]) <= 32
    assert dump["late_frames"][0]["late_seconds"] == approx(19 / 60, abs=1e-4)


def test_a_crtc_that_cannot_be_is_an_anomaly(watch):
    dump = watch(Screen().flips(STEADY), Screen(crtc=-1).flips([1]), Screen(crtc=99).flips([1]))
    assert dump.total("flips_total") == 20
    assert dump.total("anomalies_total", source="drm.flips", anomaly="out-of-range") == 4


def test_vblanks_without_flips_are_told_of(gpu_top):
    screen = Screen().flips([1, 60, 60])
    assert gpu_top.hist("-", input=screen.text()).source("drm.flips")["code"] == "no-flip-events"
    dump = gpu_top.hist("-", input=Screen().flips([1] * 60).text())
    assert dump.source("drm.flips")["code"] == "tracepoints-only"
    assert dump.one("flips_total")["estimate"]
