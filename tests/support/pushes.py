# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Reads what a receiver was sent, by the field numbers of each protocol's specification."""

import gzip
import re
import struct
import subprocess
from typing import NamedTuple

import snappy

from monitoring.programs import unpacked

STALE_MARKER = struct.pack("<Q", 0x7ff0000000000002)


def varint(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 0x7f) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def fields(data):
    """Of a protobuf message, as (number, value)."""
    at = 0
    while at < len(data):
        key, at = varint(data, at)
        value, at = (8, at) if key & 7 == 1 else varint(data, at)
        if key & 7:
            value, at = data[at:at + value], at + value
        yield key >> 3, value


def every(data, *path):
    """The values at the end of a path of field numbers."""
    found = [value for number, value in fields(data) if number == path[0]]
    return [inner for value in found for inner in every(value, *path[1:])] if path[1:] else found


def attributes(data, number):
    """OTLP's, with their strings and doubles."""
    values = {every(pair, 1)[0].decode(): dict(fields(every(pair, 2)[0]))
              for pair in every(data, number)}
    return {key: value[1].decode() if 1 in value else struct.unpack("<d", value[4])[0]
            for key, value in values.items()}


class Point(NamedTuple):
    labels: dict  # in their order, with __name__. An OTLP histogram is its _count
    value: float
    unix_ms: int
    ended: bool


def written(body):
    for series in every(snappy.uncompress(body), 1):
        labels = {every(pair, 1)[0].decode(): every(pair, 2)[0].decode()
                  for pair in every(series, 1)}
        (value,), (unix_ms,) = every(series, 2, 1), every(series, 2, 2)
        yield Point(labels, struct.unpack("<d", value)[0], unix_ms, value == STALE_MARKER)


def exported(body):
    for metric in every(gzip.decompress(body), 1, 2, 2):
        name = every(metric, 1)[0].decode()
        for kind, labels, flags, form in (5, 7, 8, "<d"), (7, 7, 8, "<d"), (10, 1, 10, "<Q"):
            for point in every(metric, kind, 1):
                yield Point({"__name__": name + "_count" * (kind == 10),
                             **attributes(point, labels)},
                            struct.unpack(form, every(point, 4)[0])[0],
                            struct.unpack("<Q", every(point, 3)[0])[0] // 10**6,
                            every(point, flags) == [1])


def points(request):
    return list((written if request.headers["Content-Encoding"] == "snappy" else exported)(
        request.body))


def stamp(request):
    return points(request)[0].unix_ms


def total(request, name):
    return sum(point.value for point in points(request)
               if point.labels["__name__"] == f"gputop_{name}" and not point.ended)


def jobs(request):
    return total(request, "job_run_seconds_count")


def outcomes(exporter):
    return exporter.metrics().by("agent_pushes_total", "outcome")


def by_the_schema(request):
    """An OTLP request as text, by OpenTelemetry's own .proto files, which must know every field."""
    signal = re.search(r"/v1/(\w+)", request.path)[1]
    text = subprocess.run(
        ["protoc", f"-I{unpacked(3)}/usr/include", "--decode",
         f"opentelemetry.proto.collector.{signal}.v1.Export{signal.title()}ServiceRequest",
         f"opentelemetry/proto/collector/{signal}/v1/{signal}_service.proto"],
        input=gzip.decompress(request.body), capture_output=True, check=True).stdout.decode()
    assert not re.search(r"(?m)^ *\d+[: ]", text)
    return " ".join(text.split())
