# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""
How soon gpu-top counts, and how much memory it takes, beside bpftrace on the same load.

Both start a command once their probes are attached, so the time from the start of the tool to the
start of that command is the time until an event can be counted. Each runs twice, and the second
run counts, when the guest has all its files cached. Memory is the peak resident set, to which
gpu-top's maps are added whole; bpftrace's are left out, in its favour.
"""

import json
import re
from typing import NamedTuple

from bench import report
from vm import Guest

EVENTS = 1000
COMMAND = f"""
echo attached $(date +%s%N)
gpusim bench jobs events={EVENTS} >/dev/null
sleep 0.3
grep VmHWM /proc/$PPID/status
awk '/^[0-9a-f]+-/ {{ map = /bpf-map/ }} map && /^Rss:/ {{ kb += $2 }} END {{ print "mapped", kb + 0 }}' \\
    /proc/$PPID/smaps
"""
GPU_TOP = "gpu-top hist --feed bpf -o /tmp/dump.json -- /bin/sh /tmp/command"
BPFTRACE = "bpftrace tools/bench/peers/jobs.bt -c '/bin/sh /tmp/command'"


class Cost(NamedTuple):
    seconds: float
    resident_mb: float
    mapped_mb: float
    output: str


def run(guest: Guest, tool: str) -> Cost:
    for _ in range(2):
        output = guest.run(f"echo began $(date +%s%N); {tool} 2>&1", timeout=3000).stdout
    numbers = {key: int(value) for key, value in re.findall(r"^(\w+):?\s+(\d+)", output, re.M)}
    return Cost((numbers["attached"] - numbers["began"]) / 1e9, numbers["VmHWM"] / 1024,
                numbers["mapped"] / 1024, output)


def gpu_top(guest: Guest, what: str) -> tuple[float, float]:
    cost = run(guest, GPU_TOP)
    dump = json.loads(guest.run("cat /tmp/dump.json").stdout)
    if sum(one["count"] for one in dump["series"]
           if one["name"] == "job_run_seconds") != EVENTS // 2:
        raise RuntimeError("gpu-top missed events")
    memory_mb = cost.resident_mb - cost.mapped_mb + dump["context"]["bpf_map_bytes"] / 2 ** 20
    report(f"{what}: start to first event", cost.seconds * 1000, "M instructions")
    report(f"{what}: peak memory with maps", memory_mb, "MB")
    return cost.seconds, memory_mb


def main() -> None:
    with Guest("6.1", icount=True) as guest:
        guest.load("gpusim")
        guest.run(f"cat >/tmp/command <<'END'\n{COMMAND}\nEND")
        peer = run(guest, BPFTRACE)
        if f"@runs: {EVENTS // 2}" not in peer.output:
            raise RuntimeError(f"bpftrace missed events: {peer.output[-500:]}")
        report("bpftrace: start to first event", peer.seconds * 1000, "M instructions")
        report("bpftrace: peak memory", peer.resident_mb, "MB")
        for what in "gpu-top", "gpu-top with a display":
            seconds, memory_mb = gpu_top(guest, what)
            report(f"{what}: share of bpftrace's start", 100 * seconds / peer.seconds, "%",
                   at_most=100 / 20)
            report(f"{what}: share of bpftrace's memory", 100 * memory_mb / peer.resident_mb, "%",
                   at_most=100 / 8)
            guest.load("vkms")
