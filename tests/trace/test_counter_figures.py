# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The figures that are made of hardware counters, in each view, from dumps of round numbers."""

import json
import re

import pytest
from pytest import approx

from monitoring.exporter import Exporter
from monitoring.servers import promtool
from support.browser import Browser
from support.runs import amount, run, save

GPU = {"gpu": "mali0"}
G52 = {"model": "Mali-G52", "cores": 2, "slices": 2, "tile_side": 16, "arithmetic": "one-pipe"}
HOSTILE = "<b>\x1b[2J"


def counts(labels=None, estimate=False, **values):
    labels = {**GPU, **(labels or {})}
    return [dict(amount("hardware_counter_total", value, {**labels, "counter": name}),
                 estimate=estimate) for name, value in values.items()]


def counted(*series, gpu=G52, flips=600):
    """Ten seconds at 800 MHz."""
    return run(*series, amount("flips_total", flips, {"crtc": "0"}),
               amount("frequency_seconds_total", 10, {**GPU, "hertz": "800000000"}),
               context={"counted_gpus": {"mali0": gpu}})


def two_processes(game_tiles=3600, gpu=G52):
    """The game presents 30 frames a second, and the compositor flips 60 times."""
    game, shell = {"pid": "7", "comm": "game"}, {"pid": "8", "comm": HOSTILE}
    return counted(
        *counts(game, True, gpu_active=3 * 10 ** 9, tiles=game_tiles * 300, ext_read_bytes=3 << 30),
        *counts(shell, True, gpu_active=10 ** 9, tiles=3600 * 600),
        amount("hardware_exact_total", 2_592_000, {**GPU, "counter": "tiles"}),
        amount("app_frames_total", 300, game), gpu=gpu)


def figures(dump, name, **labels):
    return {series["labels"]["figure"]: series["value"] for series in dump.select(name, **labels)}


def test_each_figure_is_its_formula(gpu_top, tmp_path):
    dump = gpu_top.hist(save(tmp_path / "a.json", counted(*counts(
        gpu_active=4_000_000_000, fragment_queue_active=3_200_000_000,
        fragment_queue_blocked=200_000_000, vertex_queue_active=1_000_000_000,
        core_active=6_000_000_000, arith_instr=3_000_000_000, texture_cycles=1_200_000_000,
        ls_read_full=400_000_000, ls_atomic=200_000_000, ext_read_stall=800_000_000,
        ext_read_bytes=6000, tiles=4_320_000, tiles_killed=1_080_000, prims_visible=600,
        prims_culled_facing=1200, prims_culled_sample=600))))
    assert figures(dump, "hardware_use_ratio") == approx({
        "gpu_cycles": 0.5, "fragment_cycles": 0.75, "vertex_cycles": 0.25, "compute_cycles": 0,
        "shader_cycles": 0.75, "arithmetic_cycles": 0.5, "texture_cycles": 0.2,
        "load_store_cycles": 0.1, "read_stall_cycles": 0.1, "write_stall_cycles": 0,
        "tiles_killed": 0.25, "primitives_culled": 0.75})
    per_frame = figures(dump, "hardware_per_frame")
    assert [per_frame[name] for name in ("tiles", "read_bytes", "primitives")] == [7200, 10, 4]
    assert figures(dump, "hardware_per_second")["tiles"] == 432000
    assert not dump.select("hardware_exact_ratio") and not dump.select("process_hardware_per_frame")


@pytest.mark.parametrize("arithmetic, sfu, cycles", [
    ("parallel", 50, 1000), ("parallel", 300, 1200), ("serial", 50, 1250), ("twin-fma", 50, 625),
    ("two-slots", 50, 850), ("not-yet-known", 50, None)])
def test_arithmetic_goes_by_the_family(gpu_top, tmp_path, arithmetic, sfu, cycles):
    dump = gpu_top.hist(save(tmp_path / "a.json", counted(*counts(
        arith_fma=1000, arith_cvt=200, arith_sfu=sfu, arith_slot1=400),
        gpu={**G52, "arithmetic": arithmetic}, flips=1)))
    assert figures(dump, "hardware_per_frame").get("arithmetic_cycles") == cycles


def test_a_process_goes_by_its_own_frames_and_the_gpu_by_flips(gpu_top, tmp_path):
    path = save(tmp_path / "a.json", two_processes())
    for flags in [], ["--name", "game"], ["--by", "name"]:
        dump = gpu_top.hist(path, *flags)
        whole = dump.one("hardware_per_frame", figure="tiles")
        own = dump.one("process_hardware_per_frame", figure="tiles", comm="game")
        assert (whole["value"], whole.get("estimate")) == (5400, None)
        assert (own["value"], own["estimate"]) == (3600, True)
        assert figures(dump, "hardware_exact_ratio")["tiles"] == 0.8
    assert figures(dump, "process_hardware_per_frame", comm=HOSTILE)["tiles"] == 3600


def test_figures_follow_a_merge_and_need_the_gpus_shape(gpu_top, tmp_path):
    paths = []
    for name, cores, cycles in ("a", 2, 100), ("b", 4, 300):
        paths.append(tmp_path / f"{name}.json")
        source = save(tmp_path / "in.json", counted(*counts(gpu_active=cycles, core_active=cycles),
                                                    gpu={**G52, "cores": cores}))
        gpu_top("hist", "--from", source, "-o", paths[-1])
    gpu_top("merge", *paths, "-o", tmp_path / "both.json")
    dump = gpu_top.hist(tmp_path / "both.json")
    assert figures(dump, "hardware_per_second")["gpu_cycles"] == 20
    assert "shader_cycles" not in figures(dump, "hardware_use_ratio")


def test_hist_has_a_table_for_the_gpu_and_one_for_its_processes(gpu_top, tmp_path):
    text = gpu_top("hist", "--from", save(tmp_path / "a.json", two_processes())).stdout
    assert "Hardware counters of mali0, Mali-G52, 2 cores" in text and "\x1b" not in text
    assert re.search(r"\n  tiles +324 k +5400 +80.0%\n", text)
    assert re.search(r"\n  memory read +307 MiB +5.12 MiB", text)
    assert re.search(r"per frame +game \(7\) .*\n(.*\n)*  tiles +~3600 +~3600\n", text)
    assert "gpu_active" not in text and max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("rule, status", [
    ("process_hardware_per_frame{name=game,figure=tiles}>40%", 1),
    ("process_hardware_per_frame{name=game,figure=tiles}>60%", 0),
    ("hardware_per_frame{figure=tiles}>6.2k", 1), ("hardware_per_frame{figure=tiles}>6400", 0),
    ("hardware_per_second{figure=read_bytes}>300MiB", 1),
    ("hardware_use_ratio{figure=gpu_cycles}>0.6", 0),
    ("hardware_counter_total{name=game,counter=tiles}>40%", 1)])
def test_diff_compares_figures_and_rules_limit_them(gpu_top, tmp_path, rule, status):
    paths = [save(tmp_path / f"{tiles}.json", two_processes(tiles)) for tiles in (3600, 5400)]
    text = gpu_top("diff", *paths, "--fail-if", rule, status=status).stdout
    assert re.search(r"game, per frame .*\n  tiles +~3600 +~5400 +\+50.0%", text)


def test_the_exporter_has_the_whole_gpus_counts_and_figures(gpu_top, tmp_path):
    with Exporter(gpu_top, save(tmp_path / "a.json", two_processes())) as exporter:
        metrics, text = exporter.metrics(), exporter.get("/metrics").body
    assert metrics.total("hardware_counter_total", counter="tiles") == 3_240_000
    assert metrics.total("hardware_per_frame", figure="tiles") == 5400
    assert promtool("check", "metrics", text=text).count("\n") == 1


def test_a_dumps_timeline_has_the_figures(gpu_top, tmp_path):
    done = gpu_top("timeline", "--from", save(tmp_path / "a.json", two_processes()))
    assert [list(event["args"].values()) for event in json.loads(done.stdout)["traceEvents"]
            if event["name"] == "hardware_per_frame tiles"] == [[5400], [0]]


def test_the_reports_have_the_figures_and_warn_of_a_gpu_held_awake(gpu_top, tmp_path):
    paths = [save(tmp_path / f"{tiles}.json", two_processes(tiles, {**G52, "holds_awake": True}))
             for tiles in (3600, 5400)]
    gpu_top("hist", "--from", paths[0], "-o", tmp_path / "hist.html")
    gpu_top("diff", *paths, "-o", tmp_path / "diff.html")
    browser = Browser()
    try:
        browser.open(tmp_path / "hist.html")
        assert ["tiles", "324 k", "5,400", "", "80.0%"] in browser.rows("#hardware")
        assert "held mali0 awake" in browser.texts("main > p.worse")[0]
        assert not browser.all("#hardware summary b b")
        browser.open(tmp_path / "diff.html")
        assert ["tiles", "3,600", "5,400", "+50.0%"] in browser.rows("#hardware")
    finally:
        browser.close()
