# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Counts the instructions that an icount guest runs outside idle, and says where they went."""

import re
import struct
import tempfile
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from bench import report
from vm import Guest
from vm.paths import cached, digest, tool

# Reading the command line is the plugin's mark.
STAMP = 'read -r line </proc/cmdline; grep -E "^now at|idle_sleeptime" /proc/timer_list'
MARK = "cmdline_proc_show"
KERNEL_SPACE = 1 << 63
PROFILE_LINES = 8

Symbols = list[tuple[int, str]]


@dataclass
class Cost:
    """`places` has the kernel's functions by name, and user space by address."""

    instructions: float
    places: dict[str | int, float] = field(default_factory=dict)

    def __sub__(self, other: "Cost") -> "Cost":
        return Cost(self.instructions - other.instructions,
                    {place: self.places.get(place, 0) - other.places.get(place, 0)
                     for place in {*self.places, *other.places}})

    def __truediv__(self, count: float) -> "Cost":
        return Cost(self.instructions / count,
                    {place: amount / count for place, amount in self.places.items()})


def plugin() -> Path:
    source = Path(__file__).with_name("plugin.c")
    major = int(re.findall(r"\d+", tool("qemu-system-arm", "--version"))[0])

    def fill(folder: Path) -> None:
        tool("cc", "-O2", "-shared", "-fPIC", f"-DINTERFACE_VERSION={1 if major < 9 else 2}",
             "-o", folder / "plugin.so", source)

    return cached(f"plugin-{digest(source.read_bytes(), str(major))}", fill) / "plugin.so"


def name_at(symbols: Symbols, address: int) -> str:
    return symbols[max(bisect_right(symbols, (address, "~")) - 1, 0)][1]


@cache
def functions_of(path: str) -> Symbols:
    return sorted((int(address, 16), name) for address, name in re.findall(
        r"(?m)^(\w+) [tT] (\S+)", tool("nm", "--quiet", path)))


class Meter(Guest):
    """A counting guest. A script has STAMP around what is to be counted."""

    def __init__(self, kernel: str = "6.1") -> None:
        self._exchange = tempfile.TemporaryDirectory()
        folder = Path(self._exchange.name)
        self._counts = folder / "counts"
        self._counts.touch()
        (folder / "mark").write_bytes(b"\xff" * 8)
        super().__init__(kernel, icount=True, plugin=f"{plugin()},folder={folder}")
        self.output = ""
        self.seconds = 0.0  # from the last script's first STAMP to its last
        self._mappings: list[tuple[range, int, str]] = []
        self._kernel = self._symbols(self.run("grep -i ' t ' /proc/kallsyms").stdout)
        with open(folder / "mark", "r+b") as mark:
            mark.write(struct.pack("<Q", next(at for at, name in self._kernel if name == MARK)))
        self.run(f"{STAMP}; sleep 1")

    def close(self) -> None:
        super().close()
        self._exchange.cleanup()

    @staticmethod
    def _symbols(text: str) -> Symbols:
        return sorted((int(address, 16), re.sub(r"^bpf_prog_\w{16}_", "BPF:", name))
                      for address, name in re.findall(r"(?m)^(ffff\w{12}) [tT] (\S+)", text))

    def stretches(self, script: str, watcher: str = "") -> list[Cost]:
        """From each STAMP to the next. `watcher` is a command that the script is to follow."""
        self._counts.write_bytes(b"")
        self.run(f"cat >/tmp/script <<'END'\nset -e\n{script}\n"
                 "grep -F [ /proc/kallsyms >/tmp/names\n"
                 "for pid in $(pidof gpu-top); do cat /proc/$pid/maps; done >>/tmp/names\nEND")
        self.output = self.run(f"{watcher} sh /tmp/script", timeout=3000).stdout
        names = self.run("cat /tmp/names").stdout
        symbols = sorted({*self._kernel, *self._symbols(names)})
        self._mappings = [
            (range(int(start, 16), int(end, 16)), int(offset, 16), path)
            for start, end, offset, path
            in re.findall(r"(?m)^(\w+)-(\w+) r-xp (\w+) \S+ \d+ +(\S+)", names)] or self._mappings
        profiles: list[Counter[str | int]] = [Counter()]
        for address, count in struct.iter_unpack("<QQ", self._counts.read_bytes()):
            if count:
                profiles[-1][name_at(symbols, address) if address >= KERNEL_SPACE
                             else address] += count
            else:
                profiles.append(Counter())
        numbers = [int(number) for number in re.findall(r"(\d+) nsecs", self.output)]
        self.seconds = (numbers[-2] - numbers[0]) / 1e9
        busy = [now - idle for now, idle in zip(numbers[::2], numbers[1::2])]
        return [Cost(end - start, dict(profile))
                for start, end, profile in zip(busy, busy[1:], profiles[-len(busy):])]

    def per_repeat(self, watcher: str, program: str, arguments: str, repeats: int) -> Cost:
        """`arguments` has {} for the count. Two counts are run, so that starting up cancels out."""
        self.run(f"cp {self.program(program)} /tmp/client")
        _, few, many = self.stretches("; ".join(
            [STAMP, *(f"/tmp/client {arguments.format(count)}; {STAMP}"
                      for count in (1, 1, 1 + repeats))]), watcher)
        return (many - few) / repeats

    def _name(self, place: str | int) -> tuple[str, str]:
        """Its part and its function. Other programs lie at the same addresses, and cancel out."""
        if isinstance(place, str):
            return ("BPF", place[4:]) if place.startswith("BPF:") else ("kernel", place)
        for span, offset, path in self._mappings:
            if place in span:
                functions = functions_of(path) if Path(path).is_file() else []
                return (Path(path).name.split(".")[0],
                        name_at(functions, place - span.start + offset) if functions else "")
        return "other", ""

    def profile(self, cost: Cost, lines: int = PROFILE_LINES) -> str:
        parts: dict[str, Counter[str]] = {}
        for place, amount in cost.places.items():
            part, function = self._name(place)
            parts.setdefault(part, Counter())[function] += round(amount * 1000)
        return "\n".join(
            f"    {part} {counts.total() / 1000:,.0f}: " .removesuffix("" if any(counts) else ": ")
            + ", ".join(f"{name} {amount / 1000:,.0f}"
                        for name, amount in counts.most_common(lines) if name and amount > 0)
            for part, counts in sorted(parts.items(), key=lambda item: -item[1].total())
            if counts.total() > 10 * cost.instructions)

    def show(self, what: str, cost: Cost, at_most: float | None = None) -> None:
        """The targets are set for x86-64. A miss comes with its profile."""
        machine = self.kernel.arch.name
        if not report(f"{machine}: {what}", cost.instructions, "instructions",
                      at_most=at_most if machine == "x86_64" else None):
            print(self.profile(cost), flush=True)
