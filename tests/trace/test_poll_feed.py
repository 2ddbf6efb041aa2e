# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The poll feed, for a user who is not root, on machines of plain files."""

import re
import threading

import pytest
from pytest import approx


def busy_share(dump):
    series = dump.one("gpu_busy_seconds_total")
    assert series["estimate"]
    return series["value"] / dump["duration_seconds"]


def add_thermal(machine, **kinds):
    for name, (kind, files) in kinds.items():
        for file, text in {"type": kind, **files}.items():
            machine.write(f"sys/class/thermal/{name}/{file}", text)


@pytest.fixture
def rockchip(machine):
    device = machine.add_gpu("misc/mali0", "fb000000.gpu")
    machine.write(f"{device}/devfreq/fb000000.gpu/cur_freq", 600000000)
    machine.write(f"{device}/devfreq/fb000000.gpu/available_frequencies", "3000 6000 8000")
    machine.write(f"{device}/devfreq/fb000000.gpu/load", "37@600000000Hz")
    machine.link("sys/class/devfreq/fb000000.gpu", machine.root / device / "devfreq/fb000000.gpu")
    return machine


def test_a_board_shows_its_load_and_clock_and_what_root_would_add(rockchip):
    dump = rockchip.hist("-d", "300ms")
    assert busy_share(dump) == approx(0.37, rel=0.1)
    assert dump.one("frequency_hertz", gpu="mali0")["value"] == 600e6
    jobs = dump.source("kbase.jobs")
    assert (jobs["state"], jobs["code"]) == ("missing", "not-traced") and "root" in jobs["remedy"]
    assert re.search(r"root would add +- .*kbase.jobs", rockchip.run("hist", "-d", "1ms").stdout)


def test_a_suspended_gpu_has_no_load_whatever_its_governor_last_saw(rockchip):
    rockchip.write("sys/devices/fb000000.gpu/power/runtime_status", "suspended")
    assert busy_share(rockchip.hist()) == 0


@pytest.mark.parametrize("text, share", [(" 250000 1000000", 0.25), ("      0       0", 0)])
def test_an_adreno_shows_its_load_memory_and_heat(machine, text, share):
    machine.add_gpu("kgsl/kgsl-3d0", "3d00000.qcom,kgsl-3d0")
    for file, value in {"kgsl-3d0/gpubusy": text, "kgsl-3d0/gpuclk": 585000000,
                        "kgsl-3d0/temp": 48500, "kgsl-3d0/thermal_pwrlevel": 2,
                        "kgsl/page_alloc": 4096000}.items():
        machine.write(f"sys/class/kgsl/{file}", value)
    dump = machine.hist("-d", "300ms")
    assert busy_share(dump) == approx(share, rel=0.1)
    assert [dump.one(name, gpu="kgsl-3d0")["value"] for name in (
        "frequency_hertz", "temperature_celsius", "gpu_memory_bytes")] == [585e6, 48.5, 4096000]
    assert dump.total("throttled_seconds_total") == approx(dump["duration_seconds"], rel=0.1)


def test_the_hottest_of_the_gpus_zones_counts(rockchip):
    add_thermal(rockchip, thermal_zone0=("soc-thermal", {"temp": 99000}),
                thermal_zone3=("gpuss-0", {"temp": 61000}),
                thermal_zone4=("gpuss-1", {"temp": 63500}),
                thermal_zone5=("gpuss-2", {"temp": -274000}), thermal_zone6=("gpuss-3", {}))
    dump = rockchip.hist()
    assert dump.one("temperature_celsius")["value"] == 63.5
    assert not dump.select("throttled_seconds_total")


@pytest.mark.parametrize("kind, estimate", [
    ("devfreq-fb000000.gpu", None), ("devfreq-fb000000.gp", None), ("thermal-devfreq-1", True)])
@pytest.mark.parametrize("state", [0, 2])
def test_only_the_gpus_cooling_device_throttles_it(rockchip, kind, estimate, state):
    add_thermal(rockchip, cooling_device0=("cpufreq-cpu0", {"cur_state": 3, "max_state": 2}),
                cooling_device1=("thermal-devfreq-0", {"cur_state": 1, "max_state": 5}),
                cooling_device2=(kind, {"cur_state": state, "max_state": 2}))
    series = rockchip.hist().one("throttled_seconds_total")
    assert (series["value"] > 0, series.get("estimate")) == (state > 0, estimate)


def test_the_users_own_clients_are_found_also_when_they_come_later(machine):
    device = machine.add_gpu("drm/card1", "fde60000.gpu")
    machine.link(f"{device}/driver", "../drivers/panfrost")
    machine.link("sys/class/drm/renderD128/device", machine.root / device)
    for node in "card1", "renderD128":
        machine.write(f"{device}/drm/{node}/dev", "")

    def start_client(pid, name, kilobytes):
        machine.write(f"proc/{pid}/comm", name)
        machine.write(f"proc/{pid}/stat", f"{pid} ({name}) S" + " 1" * 49)
        machine.write(f"proc/{pid}/status", f"Name:\t{name}\nTgid:\t{pid}\nUid:\t1000")
        machine.write(f"proc/{pid}/fdinfo/5", f"drm-driver:\tpanfrost\ndrm-client-id:\t{pid}\n"
                      f"drm-resident-memory:\t{kilobytes} KiB")
        machine.link(f"proc/{pid}/fd/5", "/dev/dri/renderD128")

    start_client(70, "game", 8)
    later = threading.Timer(0.5, start_client, [80, "viewer", 4])
    later.start()
    dump = machine.hist("-d", "3")
    later.join()
    assert {series["labels"]["comm"]: series["value"]
            for series in dump.select("process_memory_bytes")} == {"game": 8192, "viewer": 4096}


def test_a_machine_without_a_gpu_has_nothing_to_observe(machine):
    assert "no supported GPU" in machine.run("hist", status=3).stderr


def test_doctor_tries_it_too(rockchip):
    assert "poll-feed" in rockchip.run("doctor", "-d", "10ms").stdout


def test_what_cannot_go_together_is_refused(gpu_top, machine):
    assert "no events to record" in machine.run("record", status=2).stderr
    assert "--from does not" in gpu_top("hist", "--counters", "--from", "-", status=2).stderr
