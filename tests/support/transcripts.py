# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Transcripts of kbase's counter interfaces. As a program, it replays one against /dev/mali0."""

import ctypes
import errno
import mmap
import os
import select
import struct
import sys
from pathlib import Path

GET_PROPERTIES, KINSTR_SET_UP = 0x40108003, 0xc0108039
KINSTR_GET, VINSTR_GET = 0x8010bf01, 0x8010be20


class Line(dict):
    """Its KEY=VALUE fields, with the others in `words`."""

    def __init__(self, text):
        super().__init__(word.split("=", 1) for word in text.split() if "=" in word)
        self.words = [word for word in text.split() if "=" not in word]
        self.kind = self.words[0]
        self.request = int(self.words[2], 16) if self.kind == "ioctl" else None

    def bytes(self, key):
        return bytes.fromhex(self.get(key, ""))


def read(path):
    return [Line(text) for text in Path(path).read_text().splitlines() if text[0] != "#"]


def counts_in(sample, offset, kinstr):
    """Each block's kind, place and counts, without what tells the time."""
    if not kinstr:
        return [sample[at + 16:at + 256] for at in range(0, len(sample), 256)]
    blocks = []
    for kind, name, place in struct.iter_unpack("H6xH6xI28x", sample[:len(sample) // 48 * 48]):
        if not kind:
            return blocks
        values = sample[place - offset + 32:place - offset + 512]
        blocks.append((name, place, values) if kind == 0x2002 else kind)


class Replay:
    def __init__(self):
        self.libc = ctypes.CDLL(None, use_errno=True)
        self.files, self.ring, self.kinstr, self.samples = {}, None, False, 0

    def ioctl(self, line):
        argument = ctypes.create_string_buffer(line.bytes("in"), len(line.bytes("in")))
        pointed = line.bytes("pointed_in") or bytes(len(line.bytes("pointed_out")))
        pointed = ctypes.create_string_buffer(pointed, len(pointed))
        if "pointer_at" in line:
            struct.pack_into("Q", argument, int(line["pointer_at"]), ctypes.addressof(pointed))
        passed = ctypes.c_ulong(int(line["value"])) if "value" in line else argument
        result = self.libc.ioctl(self.files[line.words[1]], ctypes.c_ulong(line.request), passed)
        assert (errno.errorcode[ctypes.get_errno()] if result < 0 else None) == line.get("errno")
        if "pointer_at" in line:
            struct.pack_into("8s", argument, int(line["pointer_at"]), b"\xaa" * 8)
        if line["ret"] == "reader":
            self.files["reader"], self.kinstr = result, line.request == KINSTR_SET_UP
        # The simulator lists fewer properties, and its clock is its own.
        start = 8 if line.request == VINSTR_GET else 0
        assert argument.raw[start:] == line.bytes("out")[start:], argument.raw.hex()
        if "pointed_out" in line and line.request != GET_PROPERTIES:
            assert pointed.raw == line.bytes("pointed_out"), pointed.raw.hex()

    def open(self, line):
        self.files["device"] = os.open(line.words[1], os.O_RDWR)

    def close(self, line):
        os.close(self.files[line.words[1]])

    def mmap(self, line):
        self.ring = mmap.mmap(self.files["reader"], int(line["length"]), mmap.MAP_PRIVATE,
                              mmap.PROT_READ)

    def poll(self, line):
        ready = select.select([self.files["reader"]], [], [], int(line["timeout_ms"]) / 1000)[0]
        assert len(ready) == int(line["ret"])

    def injected(self, line):
        Path(sys.argv[2]).write_text(line["base"])

    def memory(self, line):
        offset, real = int(line["offset"]), line.bytes("bytes")
        assert counts_in(self.ring[offset:offset + len(real)], offset, self.kinstr) == counts_in(
            real, offset, self.kinstr)
        self.samples += 1


def main():
    """Arguments: the transcript, the file that injects counts, and the samples to leave out."""
    replay = Replay()
    for line in read(sys.argv[1]):
        if line.kind == "memory" and str(replay.samples + 1) in sys.argv[3:]:
            replay.samples += 1
        elif hasattr(replay, line.kind):
            print(*line.words, file=sys.stderr)
            getattr(replay, line.kind)(line)
    print(replay.samples)


if __name__ == "__main__":
    main()
