# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The clock, memory and mainline power states in traces."""

import re

import pytest
from pytest import approx

from support.ftrace import HEADER, line, start_line, stop_line
from support.screens import Screen


def read(gpu_top, *events):
    """Each event comes with its second. A job makes the trace ten seconds long."""
    lines = [start_line(100), *(line(100 + at, text) for at, text in events), stop_line(110)]
    return gpu_top.hist("-", input=HEADER + "".join(lines))


def by_megahertz(dump):
    return {int(series["labels"]["hertz"]) / 1e6: series["value"]
            for series in dump.select("frequency_seconds_total") if series["value"]}


def devfreq(mhz, device="fb000000.gpu"):
    return (f"devfreq_frequency: dev_name={device:<30} freq={mhz * 1000000:<12}"
            f" prev_freq={123000000:<12} load=7 ")


TELLERS = {
    "devfreq": devfreq,
    "devfreq, mali": lambda mhz: devfreq(mhz, "13000000.mali"),
    "devfreq_monitor": lambda mhz: (f"devfreq_monitor: dev_name={'ff9a0000.gpu':<30}"
                                    f" freq={mhz * 1000000:<12} polling_ms=50  load=0 "),
    "power": lambda mhz: f"gpu_frequency: state={mhz * 1000} gpu_id=0",
    "kgsl": lambda mhz: f"gpu_frequency: gpu_freq={mhz * 1000}Khz gpu_id=0",
    "kgsl, renamed": lambda mhz: f"kgsl_gpu_frequency: gpu_freq={mhz * 1000}Khz gpu_id=0",
    "pwrlevel": lambda mhz: (f"kgsl_pwrlevel: d_name=kgsl-3d0 pwrlevel=1 freq={mhz * 1000000}"
                             " prev_pwrlevel=2 prev_freq=123000000"),
    "devfreq, bifrost": lambda mhz: devfreq(mhz, "ffa10000.bifrost"),
    "ged": lambda mhz: f"GPU_DVFS__Frequency: virtual_stack=1, real_stack={mhz}, real_top=2",
    "clock_set_rate": lambda mhz: f"clock_set_rate: gpu0 state={mhz * 1000} cpu_id=2",
    "exynos": lambda mhz: f"mali_dvfs_set_clock: frequency={mhz}",
    "msm": lambda mhz: f"msm_gpu_freq_change: new_freq={mhz}",
}


@pytest.mark.parametrize("teller", TELLERS)
def test_each_event_tells_the_time_at_each_clock(gpu_top, teller):
    tell = TELLERS[teller]
    dump = read(gpu_top, (1, tell(300)), (3, tell(800)), (4, tell(300)), (9.5, tell(600)))
    assert by_megahertz(dump) == approx({300: 7.5, 800: 1, 600: 0.5})
    assert dump.one("frequency_hertz", gpu="mali0")["value"] == 600e6


@pytest.mark.parametrize("device", [
    "dmc", "fdab0000.npu", "soc:qcom,gpubw", "soc:qcom,kgsl-busmon"])
def test_other_devfreq_devices_are_left_out(gpu_top, device):
    dump = read(gpu_top, (1, devfreq(528, device)), (2, devfreq(300)), (3, devfreq(2112, device)))
    assert by_megahertz(dump) == approx({300: 8})


def test_of_two_tellers_the_one_that_sees_the_clock_stop_is_heard(gpu_top):
    power = TELLERS["power"]
    dump = read(gpu_top, (1, devfreq(300)), (2, power(297)), (3, power(0)), (4, devfreq(600)),
                (5, power(594)), (6, "gpu_frequency: state=100000 gpu_id=1"))
    assert by_megahertz(dump) == approx({300: 1, 297: 1, 0: 2, 594: 5})


def test_mediateks_thermal_cap_is_not_its_clock(gpu_top):
    cap = [(at, devfreq(mhz, "13000000.mali")) for at, mhz in ((1, 1100), (2, 900), (5, 1100))]
    dump = read(gpu_top, *cap[:2], (3, TELLERS["ged"](390)), cap[2])
    assert by_megahertz(dump) == approx({390: 7})
    assert dump.labels("frequency_seconds_total", "hertz") == {"390000000"}
    text = (HEADER + '# gpu-top: context {"governor": "dummy"}\n' + start_line(100)
            + line(104, cap[0][1]) + stop_line(110))
    dump = gpu_top.hist("-", input=text)
    assert not dump.select("frequency_hertz")
    assert "thermal cap" in dump.source("gpu.clock")["why"]


def pixel_clocks(at, top, shaders):
    return [(at, f"gpu_frequency: state={mhz * 1000} gpu_id={index}")
            for index, mhz in enumerate((top, shaders))]


def test_a_pixels_clock_is_its_shaders_once_they_change_their_rate(gpu_top):
    start = [(1, "gpu_power_state: from=0 to=2 ns=700000"), *pixel_clocks(1, 302, 151)]
    dump = read(gpu_top, *start, *pixel_clocks(4, 302, 251))
    assert by_megahertz(dump) == approx({151: 3, 251: 6})
    assert dump.one("frequency_hertz")["value"] == 251e6
    steady = read(gpu_top, *start)
    assert by_megahertz(steady) == approx({302: 9})
    assert "151 MHz" in steady.source("gpu.clock")["why"]
    assert by_megahertz(read(gpu_top, *start[1:], *pixel_clocks(4, 302, 251))) == approx({302: 9})


def monitor(load, device="fb000000.gpu"):
    return f"devfreq_monitor: dev_name={device:<30} freq=600000000    polling_ms=50  load={load}"


@pytest.mark.parametrize("tell", [
    monitor, lambda load: f"GPU_DVFS__Loading: active={load}, tiler=1, frag=2, comp=3, iter=4"])
def test_a_governors_load_is_an_estimate_of_busy_time_that_no_sleep_stretches(gpu_top, tell):
    polls = [line(100 + at / 20, tell(73)) + line(100 + at / 20, monitor(9, "dmc"))
             for at in (*range(21), 200)]
    dump = gpu_top.hist("-", input=HEADER + "".join(polls))
    busy = dump.one("gpu_busy_seconds_total")
    assert busy["estimate"] and busy["value"] == approx(0.73 * 1.05)
    assert dump.source("gpu.load")["code"] == "load-only"
    assert "Little to judge" in gpu_top("hist", "--from", "-", input=HEADER + "".join(polls)).stdout


def test_jobs_replace_all_of_the_load(gpu_top):
    polls = [line(100 + at / 20, monitor(73)) for at in range(21)]
    dump = gpu_top.hist("-", input=HEADER + "".join(polls) + start_line(102) + stop_line(102.25))
    busy = dump.one("gpu_busy_seconds_total")
    assert "estimate" not in busy and busy["value"] == approx(0.25)
    assert dump.source("gpu.load")["code"] == "superseded"


def test_kgsl_tells_its_load_in_microseconds(gpu_top):
    dump = gpu_top.hist("-", input=HEADER + "".join(
        line(100 + at, f"kgsl_gpubusy: d_name=kgsl-3d0 busy={busy} elapsed=1000000")
        for at, busy in enumerate((999000, 250000, 400000))))
    assert dump.total("gpu_busy_seconds_total", gpu="kgsl-3d0") == approx(0.65)


def test_a_line_without_its_clock_does_not_stop_it(gpu_top):
    dump = read(gpu_top, (1, devfreq(300)), (2, "devfreq_frequency: dev_name=fb000000.gpu"),
                (3, "gpu_frequency: state=4000000000 gpu_id=0"))
    assert by_megahertz(dump) == approx({300: 9})
    assert dump.labels("anomalies_total", "anomaly") == {"unreadable-line", "out-of-range"}


def test_a_recording_starts_at_the_clock_that_it_noted(gpu_top):
    text = (HEADER + '# gpu-top: context {"frequency_hertz": 200000000}\n' + start_line(100)
            + line(104, devfreq(800)) + stop_line(110))
    assert by_megahertz(gpu_top.hist("-", input=text)) == approx({200: 4, 800: 6})


def test_a_late_frame_has_the_clock_of_its_moment(gpu_top):
    screen = Screen().flips([1] * 5)
    screen.event(screen.now, devfreq(200)).flips([1] * 10 + [3] + [1] * 3)
    screen.event(screen.now, devfreq(800)).flips([1] * 10 + [2] + [1] * 3)
    frames = gpu_top.hist("-", input=screen.text())["late_frames"]
    assert [frame["frequency_hertz"] for frame in frames] == [200e6, 800e6]


def test_the_msm_excerpts_clock(gpu_top, shared):
    trace = shared / "traces/excerpts/msm.txt"
    changes = re.findall(r"([\d.]+): msm_gpu_freq_change: new_freq=(\d+)", trace.read_text())
    expected = {}
    for (start, mhz), (end, _) in zip(changes, changes[1:]):
        expected[int(mhz)] = expected.get(int(mhz), 0) + float(end) - float(start)
    assert by_megahertz(gpu_top.hist(trace)) == approx(expected, abs=1e-6)


def test_memory_is_a_total_for_each_process_and_for_the_gpu(gpu_top):
    dump = read(gpu_top, *((1, f"gpu_mem_total: gpu_id=0 pid={pid} size={size}") for pid, size in (
        (437, 4096), (500, 5 << 30), (437, 8192), (0, 6 << 30))))
    assert {series["labels"]["pid"]: series["value"]
            for series in dump.select("process_memory_bytes")} == {"437": 8192, "500": 5 << 30}
    assert dump.one("gpu_memory_bytes")["value"] == 6 << 30


def test_kbases_own_total_is_not_added_to_gpu_mem_total(gpu_top):
    dump = read(gpu_top, (1, "gpu_mem_total: gpu_id=0 pid=0 size=40960"),
                (1, "mali_total_alloc_pages_change: gpu=0 event=10"))
    assert dump.one("gpu_memory_bytes")["value"] == 40960


def test_runtime_power_follows_the_gpu_alone(gpu_top):
    dump = read(gpu_top, *((at, f"rpm_status: {name} status=RPM_{state}") for at, name, state in (
        (1, "fb000000.gpu", "SUSPENDED"), (2, "fe2c0000.mmc", "ACTIVE"),
        (3, "fb000000.gpu", "RESUMING"), (3.5, "fb000000.gpu", "ACTIVE"),
        (6, "fb000000.gpu", "SUSPENDING"), (7, "fb000000.gpu", "ACTIVE"))))
    assert dump.one("power_state_seconds_total", state="off")["value"] == approx(2.5)
    assert dump.one("power_state_seconds_total", state="on")["value"] == approx(6.5)
    assert dump.total("power_ups_total", domain="device") == 1
    for name in "power_transition_seconds", "power_up_seconds":
        assert dump.one(name)["sum"] == approx(0.5)


def test_panthors_blocks_have_a_state_each(gpu_top):
    dump = read(gpu_top, *(
        (at, f"gpu_power_status: fb000000.gpu: shader_bitmap={shader:#x} tiler_bitmap=0x0"
         " l2_bitmap=0x1") for at, shader in ((1, 0), (2, 0x5), (3, 0x50005), (6, 0))))
    assert {(series["labels"]["domain"], series["labels"]["state"]): series["value"]
            for series in dump.select("power_state_seconds_total")} == approx(
        {("shader", "on"): 4, ("shader", "off"): 5, ("tiler", "off"): 9, ("l2", "on"): 9})
    assert dump.total("power_ups_total") == 1
