# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Writes and reads protobuf with no schema. A message is a dict from field numbers to values."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from typing import Union

# A list repeats its field, and None leaves it out. Bytes are taken as they are.
Value = Union[int, float, str, bytes, None, Mapping[int, "Value"], Sequence["Value"]]


def varint(number: int) -> bytes:
    number %= 1 << 64
    out = bytearray()
    while number > 0x7f:
        out.append(number & 0x7f | 0x80)
        number >>= 7
    return bytes([*out, number])


def field(number: int, value: Value) -> bytes:
    if value is None:
        return b""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, float):
        return varint(number << 3 | 1) + struct.pack("<d", value)
    if isinstance(value, str):
        value = value.encode()
    elif isinstance(value, Mapping):
        value = encode(value)
    if isinstance(value, bytes):
        return varint(number << 3 | 2) + varint(len(value)) + value
    return b"".join(field(number, item) for item in value)


def encode(message: Mapping[int, Value]) -> bytes:
    return b"".join(field(number, value) for number, value in message.items())


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    number = shift = 0
    while True:
        number |= (data[at] & 0x7f) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return number, at


def fields(data: bytes) -> Iterator[tuple[int, int | bytes]]:
    """Each field's number and value. One of a fixed size comes as bytes."""
    at = 0
    while at < len(data):
        tag, at = read_varint(data, at)
        value, at = ({1: 8, 5: 4}[tag & 7], at) if tag & 1 else read_varint(data, at)
        if tag & 7:
            assert at + value <= len(data), "a field is cut short"
            yield tag >> 3, data[at:at + value]
            at += value
        else:
            yield tag >> 3, value
