# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""kbase's counters through the program, by a user who is not root, from a mock of the device."""

import csv
import struct
import time

import pytest

from monitoring.exporter import Metrics
from support import transcripts
from support.kbase_mock import written_by_hand

TRANSCRIPTS = ["t860-r18p0-vinstr", "t720-r18p0-legacy-vinstr", "g52-g18p0-vinstr",
               "g52-r51p0-kinstr", "g610-g18p0-vinstr", "g610-g18p0-kinstr", "g715-r51p0-kinstr"]
G52 = 0x74021000
BLOCKS = {"fe": 1000, "tiler": 2000, "memory": 3000, "core": 4000, "hole": 5000}


def by_place(block, index):
    return BLOCKS[block] + index


def counts(dump):
    return {series["labels"]["counter"]: series["value"]
            for series in dump.select("hardware_counter_total", gpu="mali0")}


@pytest.fixture
def recorded(kbase, shared):
    return lambda name: kbase(transcripts.read(shared / f"counters/{name}.txt"))


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_each_sample_decodes_to_what_was_injected(recorded, name):
    device = recorded(name)
    dumps = device.intervals(len(device.samples), "--counters")
    assert [counts(dump) for dump in dumps] == [each.expected for each in device.samples]
    gpu = dumps[0]["context"]["counted_gpus"]["mali0"]
    assert gpu["model"].lower() == "mali-" + name.split("-")[0]
    assert gpu["interface"].startswith(name.split("-")[-1])
    assert gpu["holds_awake"] == name.startswith("t")
    assert dumps[0].source("kbase.counters")["state"] == "active"
    # The second sample passes 32 bits.
    saturated = name.endswith("vinstr")
    assert [dump.total("anomalies_total", anomaly="saturated-sample")
            for dump in dumps[:3]] == [0, saturated, 0]
    assert [dump.one("hardware_counter_total", counter="tiles").get("estimate", False)
            for dump in dumps[:3]] == [False, saturated, False]


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_the_gpu_is_as_its_properties_say(recorded, shared, name):
    (real,) = [line for line in transcripts.read(shared / f"counters/{name}.txt")
               if line.kind == "expect_gpu"]
    gpu = recorded(name).hist("--counters")["context"]["counted_gpus"]["mali0"]
    keys = "cores", "slices", "bytes_per_beat"
    assert [gpu[key] for key in keys] == [int(real[key]) for key in keys]


def with_product(lines, product):
    """The G715's transcript with another GPU_ID, of 64 bits."""
    for line in lines:
        if line.request == transcripts.GET_PROPERTIES:
            line["ret"] = str(int(line["ret"]) + 12)
        if line.request == transcripts.GET_PROPERTIES and "pointed_out" in line:
            own = next(each for each in (struct.pack("<II", 55 << 2 | 2, 0xb8520000),
                                         struct.pack("<IQ", 55 << 2 | 3, 0xb8520000))
                       if each.hex() in line["pointed_out"])
            line["pointed_out"] = line["pointed_out"].replace(
                own.hex(), struct.pack("<IQ", 55 << 2 | 3, product).hex())
    return lines


def test_every_product_has_each_counter_in_its_place(kbase, shared):
    with open(shared / "counters/counters.tsv") as file:
        rows = list(csv.DictReader((line for line in file if line[0] != "#"), delimiter="\t"))
    products = {int(key, 16) for row in rows for key in row["product_ids"].split(",")}
    assert len(products) > 30
    # The first sample: 10,000,000, and 1,000,000 a type, 1,000 a position and 1 an index.
    positions = {"fe": [0], "tiler": [0], "memory": range(4), "core": [0, 2, 4, 6, 16, 20, 24]}
    for key in products:
        product = key >> 12 << 56 | (key & 0xff) << 32 | 0xf << 28 if key >= 0xe000 else key << 16
        lines = with_product(transcripts.read(shared / "counters/g715-r51p0-kinstr.txt"), product)
        assert counts(kbase(lines).hist("--counters")) == {
            row["counter"]: int(row["scale"].replace("bus", "32")) * sum(
                10_000_000 + 1_000_000 * list(positions).index(row["block"]) + 1000 * position
                + int(row["index"]) for position in positions[row["block"]])
            for row in rows if f"{key:04x}" in row["product_ids"].split(",")}, f"{key:04x}"


def test_blocks_are_summed_and_scaled_and_holes_left_out(kbase):
    found = counts(kbase(written_by_hand(G52, by_place)).hist("--counters"))
    assert (found["gpu_active"], found["prims_visible"], found["tiles"]) == (1006, 2011, 2 * 4018)
    assert (found["pixels"], found["ext_read_bytes"]) == (1009 * 1024, 2 * 3032 * 32)


def test_an_unknown_gpu_is_refused_by_name(kbase):
    device = kbase(written_by_hand(0x70090000, by_place))
    done = device.run("hist", "--counters", "-d", "10ms", status=3)
    assert "Mali-X1" in done.stderr and "product 7009" in done.stderr and not done.stdout


def test_a_device_that_this_user_may_not_open_is_named(kbase):
    device = kbase(written_by_hand(G52, by_place))
    (device.root / "dev/mali0").chmod(0)
    assert "/dev/mali0: Permission denied" in device.run("hist", "--counters", status=3).stderr


def test_the_device_serves_where_sysfs_is_hidden(kbase):
    device = kbase(written_by_hand(G52, by_place))
    (device.root / "sys/class").rename(device.root / "hidden")
    assert counts(device.hist("--counters"))["gpu_active"] == 1006


def test_nothing_is_asked_of_the_device_without_the_flag(kbase):
    device = kbase(written_by_hand(G52, by_place))
    device.failure = "EIO"
    device.write("sys/devices/fb000000.gpu/utilization", 10)
    done = device.run("doctor", "-d", "10ms")
    assert "add --counters" in done.stdout and not done.stderr


@pytest.mark.parametrize("refusal", ["EBUSY", "EPERM"])
def test_a_full_ring_loses_nothing(kbase, refusal):
    device = kbase(written_by_hand(G52, by_place))
    device.script = [device.samples * 32 + [refusal], device.samples]
    dumps = device.intervals(2, "--counters")
    assert [counts(dump)["gpu_active"] for dump in dumps] == [32 * 1006, 1006]


@pytest.mark.parametrize("flags, anomaly, kept", [
    (1, "stretched-sample", 1), (1 << 30, "failed-sample", 0)])
def test_a_stretched_sample_counts_and_a_failed_one_does_not(recorded, flags, anomaly, kept):
    device = recorded("g52-r51p0-kinstr")
    first, second = device.samples[:2]
    struct.pack_into("I", second.memory, 40, flags)
    device.script = [[first, second]]
    dump = device.hist("--counters")
    assert counts(dump)["tiles"] == first.expected["tiles"] + kept * second.expected["tiles"]
    assert dump.total("anomalies_total", source="kbase.counters", anomaly=anomaly) == 1


@pytest.mark.parametrize("offset", [0x7ffffff8, 94208 - 8, 3])
def test_a_block_outside_the_ring_fails_its_sample(recorded, offset):
    device = recorded("g52-r51p0-kinstr")
    struct.pack_into("I", device.samples[0].memory, 2 * 48 + 16, offset)
    dump = device.hist("--counters")
    assert not counts(dump) and dump.total("anomalies_total", anomaly="failed-sample") == 1


def test_a_device_that_goes_away_keeps_its_counts_and_says_so(kbase):
    device = kbase(written_by_hand(G52, by_place))
    device.script = [device.samples, "ENODEV"]
    first, second, third = device.intervals(3, "--counters")
    assert counts(first)["gpu_active"] == 1006
    for dump in second, third:
        source = dump.source("kbase.counters")
        assert (source["state"], source["code"]) == ("missing", "gone")
        assert not dump.select("hardware_per_second")


def test_serve_takes_one_sample_for_each_scrape(recorded):
    device = recorded("g52-r51p0-kinstr")
    with device.start("serve", "--counters", "--listen", "127.0.0.1:0") as server:
        try:
            port = int(server.stderr.readline().split(":")[-1].split("/")[0])
            # It takes an interval every two seconds, scraped or not.
            time.sleep(2.3)
            assert device.requests == 0
            first, second = Metrics.scrape(port), Metrics.scrape(port)
            assert device.requests == 2
        finally:
            server.terminate()
    tiles = [each.expected["tiles"] for each in device.samples]
    (sample,) = second.select("hardware_counter_total", counter="tiles")
    assert (sample.value, sample.labels) == (sum(tiles[:2]), {"gpu": "mali0", "counter": "tiles"})
    assert 0 < first.total("hardware_per_second", figure="tiles") < tiles[0] / 2.3
