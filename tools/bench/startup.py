# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""
How soon gpu-top counts, and how much memory it takes, beside bpftrace on the same load.

Both start a command once their probes are attached, so the time from the start of the tool to the
start of that command is the time until an event can be counted. Each runs twice, and the second
run counts, when the guest has all its files cached.

Memory is the peak resident set. gpu-top has two peaks: while it reads the kernel's BTF, before it
has maps, and afterwards, when its maps are added whole, mapped or not. The higher one counts.
bpftrace's maps are left out, in its favour.
"""

import json
import re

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
TWO_PEAKS = f"""{GPU_TOP} &
until grep -q bpf-map /proc/$!/maps; do :; done
sed -n 's/VmHWM/before/p' /proc/$!/status
echo 5 >/proc/$!/clear_refs
wait"""
BPFTRACE = "bpftrace tools/bench/peers/jobs.bt -c '/bin/sh /tmp/command'"


def run(guest: Guest, tool: str) -> dict[str, int]:
    """The numbers that the tool and its command print, by name."""
    output = guest.run(f"exec 2>&1; echo began $(date +%s%N); {tool}", timeout=3000).stdout
    return {key: int(value) for key, value in re.findall(r"^@?(\w+):?\s+(\d+)", output, re.M)}


def start_ms(numbers: dict[str, int]) -> float:
    return (numbers["attached"] - numbers["began"]) / 1e6


def gpu_top(guest: Guest, what: str) -> tuple[float, float]:
    kb = run(guest, TWO_PEAKS)
    started_ms = start_ms(run(guest, GPU_TOP))
    dump = json.loads(guest.run("cat /tmp/dump.json").stdout)
    if sum(one["count"] for one in dump["series"]
           if one["name"] == "job_run_seconds") != EVENTS // 2:
        raise RuntimeError("gpu-top missed events")
    with_maps_kb = kb["VmHWM"] - kb["mapped"] + dump["context"]["bpf_map_bytes"] / 1024
    report(f"{what}: start to first event", started_ms, "M instructions")
    report(f"{what}: peak memory before its maps", kb["before"] / 1024, "MB")
    report(f"{what}: peak memory with its maps", with_maps_kb / 1024, "MB")
    return started_ms, max(kb["before"], with_maps_kb)


def main() -> None:
    with Guest("6.1", icount=True) as guest:
        guest.load("gpusim")
        guest.run(f"cat >/tmp/command <<'END'\n{COMMAND}\nEND")
        run(guest, BPFTRACE)
        peer = run(guest, BPFTRACE)
        if peer["runs"] != EVENTS // 2:
            raise RuntimeError(f"bpftrace missed events: {peer}")
        report("bpftrace: start to first event", start_ms(peer), "M instructions")
        report("bpftrace: peak memory", peer["VmHWM"] / 1024, "MB")
        for what in "gpu-top", "gpu-top with a display":
            if "display" in what:
                guest.load("vkms")
            started_ms, memory_kb = gpu_top(guest, what)
            report(f"{what}: share of bpftrace's start", 100 * started_ms / start_ms(peer), "%",
                   at_most=100 / 20)
            report(f"{what}: share of bpftrace's memory", 100 * memory_kb / peer["VmHWM"], "%",
                   at_most=100 / 8)
