# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Captures of the real Panfrost, held against the log of the model that it ran on."""

import json
import re

import pytest
from pytest import approx

from support.panfrost import assert_meets

CAPTURES = ["6.1-wakeups", "6.12-faults", "6.12-hang", "6.12-mixed", "7.3-killed", "7.3-mixed"]


def capture(shared, name):
    folder = shared / "traces/panfrost"
    return ((folder / f"{name}.txt").read_text(),
            json.loads((folder / f"{name}.expect.json").read_text()))


def without(text, events):
    return re.sub(rf"^.* ({events}): .*\n", "", text, flags=re.M)


@pytest.mark.parametrize("name", CAPTURES)
def test_a_capture_meets_the_models_log(gpu_top, shared, name):
    text, expected = capture(shared, name)
    dump = gpu_top.hist("-", input=text)
    assert_meets(dump, expected)
    assert not dump.select("anomalies_total")


@pytest.mark.parametrize("name", CAPTURES[1:])
def test_the_calls_of_runtime_pm_tell_what_its_status_does(gpu_top, shared, name):
    text, expected = capture(shared, name)
    told, inferred = (gpu_top.hist("-", input=one) for one in (text, without(text, "rpm_status")))
    assert_meets(inferred, expected)
    for state in "on", "off":
        assert inferred.total("power_state_seconds_total", state=state) == approx(
            told.total("power_state_seconds_total", state=state), abs=50e-6)


def test_a_reset_shows_without_the_kernels_log(gpu_top, shared):
    text, _ = capture(shared, "6.12-hang")
    dump = gpu_top.hist("-", input=without(text, "console"))
    assert dump.total("gpu_resets_total") == 1
    assert dump.total("job_preemptions_total", comm="worker") == 1
    for metric in "job_failures_total", "job_cancellations_total":
        assert dump.total(metric) == dump.total(metric, comm="hanger") == 1


@pytest.mark.parametrize("name, owner", [("6.12-faults", "faulter"), ("6.12-mixed", "game"),
                                         ("7.3-mixed", "game")])
def test_faults_have_their_owners(gpu_top, shared, name, owner):
    dump = gpu_top.hist("-", input=capture(shared, name)[0])
    assert dump.labels("page_faults_total", "comm") == {owner}


def test_faults_without_their_ends_are_not_passed_off_as_none(gpu_top, shared):
    dump = gpu_top.hist("-", input=without(capture(shared, "6.12-mixed")[0], "dma_map_sg"))
    assert not dump.select("page_faults_total")
    assert "no event that tells their ends" in dump.source("panfrost.faults")["why"]


def test_a_hang_has_its_owner_where_the_slots_are_guessed(gpu_top, shared):
    dump = gpu_top.hist("-", input=without(capture(shared, "6.12-hang")[0], "dma_fence_init"))
    assert dump.total("gpu_resets_total") == 1
    assert dump.total("job_failures_total") == dump.total("job_failures_total", comm="hanger") == 1
