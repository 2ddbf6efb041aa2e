# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""A machine of plain files for the poll feed, with a kbase whose answers are a transcript's."""

import errno
import os
import shutil
import socket
import struct
import subprocess
import tempfile
import threading
from pathlib import Path

from .dumps import Dump
from .program import GpuTop
from .transcripts import GET_PROPERTIES, KINSTR_GET, VINSTR_GET, Line

KINSTR_COMMAND, VINSTR_DUMP, LEGACY_SET_UP = 0x4010bf00, 0x4004be10, 0xc0208224
USER = 65534 if os.getuid() == 0 else None


class Tools:
    """The program and the mock's library, where a user who is not root can reach them."""

    def __init__(self, gpu_top):
        self.folder = Path(tempfile.mkdtemp(prefix="gpu-top-"))
        self.folder.chmod(0o755)
        self.gpu_top = GpuTop(Path(shutil.copy(gpu_top.path, self.folder)))
        self.library = self.folder / "mock.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-o", self.library,
                        Path(__file__).with_suffix(".c")], check=True)


class Machine:
    """Runs gpu-top on its files, and not as root."""

    def __init__(self, tools):
        self.tools, self.root = tools, Path(tempfile.mkdtemp(dir=tools.folder))
        self.root.chmod(0o777)
        self.env, self.files = {"GPU_TOP_ROOT": str(self.root)}, []
        self.write("sys/kernel/uevent_seqnum", 1)

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / "new").write_text(f"{text}\n")
        (self.root / "new").chmod(0o666)
        (self.root / "new").rename(self.root / path)

    def link(self, path, target):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).symlink_to(target)

    def add_gpu(self, place, device):
        """Gives the folder of a GPU that sysfs lists as, say, misc/mali0."""
        self.write(f"sys/devices/{device}/uevent", "")
        self.link(f"sys/class/{place}/device", self.root / "sys/devices" / device)
        return f"sys/devices/{device}"

    def run(self, *arguments, **options):
        return self.tools.gpu_top(*arguments, "--feed", "poll", env=self.env, pass_fds=self.files,
                                  user=USER, **options)

    def start(self, *arguments):
        return subprocess.Popen([self.tools.gpu_top.path, *arguments, "--feed", "poll"],
                                env={**os.environ, **self.env}, pass_fds=self.files, text=True,
                                stderr=subprocess.PIPE, user=USER)

    def hist(self, *arguments):
        return Dump.parse(self.run("hist", "--json", "-d", "10ms", *arguments).stdout)

    def intervals(self, count, *arguments, every="10ms"):
        return Dump.parse_lines(self.run("hist", "--json", "-i", every, "-n", count,
                                         *arguments).stdout)


class Sample:
    def __init__(self, get, memory, expect):
        self.answer, self.offset = get.bytes("out"), int(memory["offset"])
        self.memory = bytearray(memory.bytes("bytes"))
        self.expected = {name: int(value) for name, value in expect.items()}


class Kbase(Machine):
    """Each request for a sample gets the next list of `script`, or fails with its errno."""

    def __init__(self, tools, lines):
        super().__init__(tools)
        self.calls = [line for line in lines if line.kind == "ioctl"]
        self.samples = [Sample(*lines[at - 1:at + 2]) for at, line in enumerate(lines)
                        if line.kind == "memory"]
        self.script, self.waiting, self.requests = [[each] for each in self.samples], [], 0
        self.failure = None
        self.write(self.add_gpu("misc/mali0", "fb000000.gpu") + "/gpuinfo", "Mali-X1 1 cores r0p0")
        self.write("dev/mali0", "")
        self.write("ring", "")
        os.truncate(self.root / "ring", 2 << 20)
        self.socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.files = [theirs.detach()]
        self.env.update(LD_PRELOAD=str(tools.library), MOCK_RING=str(self.root / "ring"),
                        MOCK_SOCKET=str(self.files[0]))
        threading.Thread(target=self.serve, daemon=True).start()

    def close(self):
        os.close(self.files[0])

    def serve(self):
        with self.socket:
            while call := self.socket.recv(2048):
                request = struct.unpack_from("Q", call)[0]
                line = self.answer(request, call[16:])
                result = -getattr(errno, line["errno"]) if "errno" in line else (
                    0 if line["ret"] == "reader" else int(line["ret"]))
                reader = 2 if request == LEGACY_SET_UP else line.get("ret") == "reader"
                pointed = line.bytes("pointed_out")
                out = line.bytes("out") if line.get("out") != line.get("in") or pointed else b""
                self.socket.send(struct.pack("4i1024s4096s", result, reader,
                                             int(line.get("pointer_at", -1)), len(pointed),
                                             out or call[16:], pointed))

    def request_sample(self):
        self.requests += 1
        step = self.script.pop(0) if self.script else []
        if isinstance(step, str):
            return Line(f"answer errno={step}")
        self.waiting += [each for each in step if not isinstance(each, str)]
        return Line(f"answer errno={step[-1]}" if step and isinstance(step[-1], str)
                    else "answer ret=0")

    def answer(self, request, argument):
        if self.failure:
            return Line(f"answer errno={self.failure}")
        if request == VINSTR_DUMP or (request == KINSTR_COMMAND and argument[0] == 3):
            line = self.request_sample()
            self.failure = "ENODEV" if line.get("errno") == "ENODEV" else None
            return line
        if request in (KINSTR_GET, VINSTR_GET) and self.waiting:
            sample = self.waiting.pop(0)
            with open(self.root / "ring", "r+b") as ring:
                os.pwrite(ring.fileno(), sample.memory, sample.offset)
            return Line(f"answer ret=0 out={sample.answer.hex()}")
        # The first answer to a GET is that of an empty ring.
        for line in self.calls:
            at = 0 if request == GET_PROPERTIES else 8
            if line.request == request and (line.words[1] == "reader" or request >> 8 & 0xff != 0x80
                                            or len(line["in"]) != 32 or (
                                                "pointer_at" in line) == any(argument[at:at + 8])):
                return line
        return Line("answer errno=ENOTTY")


def written_by_hand(product, value, core_mask=0b101):
    """A job manager with vinstr and two slices. `value(block, index)` is each block's count."""
    properties = struct.pack("<IQIIIBIQ", 55 << 2 | 3, product, 29 << 2 | 2, 8 << 24, 15 << 2, 2,
                             25 << 2 | 3, core_mask)
    blocks = ["fe", "tiler", "memory", "memory"] + [
        "core" if core_mask >> bit & 1 else "hole" for bit in range(core_mask.bit_length())]
    dump = b"".join(struct.pack("64I", *(value(block, index) for index in range(64)))
                    for block in blocks)
    return [Line(text) for text in (
        "ioctl device 0xc0048000 in=00000000 ret=0 out=0b001e00",
        "ioctl device 0x40048001 in=02000000 ret=0",
        f"ioctl device 0x40108003 in={'0' * 32} ret={len(properties)}",
        f"ioctl device 0x40108003 in={'0' * 32} pointer_at=0 ret={len(properties)}"
        f" pointed_out={properties.hex()}",
        "ioctl device 0x40148008 in=10 ret=reader",
        "ioctl reader 0x8004be00 ret=0 out=05000000",
        f"ioctl reader 0x8004be01 ret=0 out={struct.pack('I', len(dump)).hex()}",
        "ioctl reader 0x4004be30 ret=0",
        "ioctl reader 0x4010be21 ret=0",
        "ioctl reader 0x8010be20 errno=EAGAIN",
        f"ioctl reader 0x8010be20 ret=0 out={'0' * 32}",
        f"memory offset=0 bytes={dump.hex()}",
        "expect")]
