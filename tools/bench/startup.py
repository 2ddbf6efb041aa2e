# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""
How soon gpu-top counts, and how much memory it takes, beside bpftrace on the same load.

Both start a command once their probes are attached, so the time from the start of the tool to the
start of that command is the time until an event can be counted. Each runs twice, and the second
run counts, when the guest has all its files cached. The time is taken twice: in seconds, in a guest
that runs in real time, and as the instructions that the tool itself ran, in a counting guest.

Memory is the peak resident set. gpu-top has two peaks: while it reads the kernel's BTF, before it
has maps, and afterwards, when its maps are added whole, mapped or not. The higher one counts.
bpftrace's maps are left out, in its favour.
"""

import json
import re

from bench import report
from bench.busy import STAMP, Cost, Meter
from vm import Guest

EVENTS = 1000
COMMAND = f"""
echo attached $(date +%s%N)
echo ran $(cat /proc/$PPID/schedstat)
gpusim bench jobs events={EVENTS} >/dev/null
sleep 0.3
grep VmHWM /proc/$PPID/status
awk '/^[0-9a-f]+-/ {{ map = /bpf-map/ }} map && /^Rss:/ {{ kb += $2 }}
    END {{ print "mapped", kb + 0 }}' /proc/$PPID/smaps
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


def start(numbers: dict[str, int], counting: bool) -> float:
    return numbers["ran"] / 1e6 if counting else (numbers["attached"] - numbers["began"]) / 1e9


def run_gpu_top(guest: Guest, command: str) -> tuple[dict[str, int], int]:
    """Also gives the size of its maps."""
    numbers = run(guest, command)
    dump = json.loads(guest.run("cat /tmp/dump.json").stdout)
    if sum(one["count"] for one in dump["series"]
           if one["name"] == "job_run_seconds") != EVENTS // 2:
        raise RuntimeError("gpu-top missed events")
    return numbers, dump["context"]["bpf_map_bytes"]


def memory(guest: Guest, what: str, peer_kb: int) -> None:
    kb, map_bytes = run_gpu_top(guest, TWO_PEAKS)
    with_maps_kb = kb["VmHWM"] - kb["mapped"] + map_bytes / 1024
    report(f"{what}: peak memory before its maps", kb["before"] / 1024, "MB")
    report(f"{what}: peak memory with its maps", with_maps_kb / 1024, "MB")
    report(f"{what}: share of bpftrace's memory", 100 * max(kb["before"], with_maps_kb) / peer_kb,
           "%", at_most=100 / 8)


def profile(meter: Meter) -> Cost:
    return meter.stretches(STAMP, f"{STAMP}; {GPU_TOP.removesuffix('/bin/sh /tmp/command')}")[0]


def measure(guest: Guest) -> None:
    counting = guest.icount
    unit = "M instructions" if counting else "s"
    guest.load("gpusim")
    guest.run(f"cat >/tmp/command <<'END'\n{COMMAND}\nEND")
    run(guest, BPFTRACE)
    peer = run(guest, BPFTRACE)
    if peer["runs"] != EVENTS // 2:
        raise RuntimeError(f"bpftrace missed events: {peer}")
    report("bpftrace: start to first event", start(peer, counting), unit)
    if counting:
        report("bpftrace: peak memory", peer["VmHWM"] / 1024, "MB")
    for what, display, times in ("gpu-top", False, 20), ("gpu-top with a display", True, 10):
        if display:
            guest.load("vkms")
        run(guest, GPU_TOP)
        ours = start(run_gpu_top(guest, GPU_TOP)[0], counting)
        report(f"{what}: start to first event", ours, unit)
        met = report(f"{what}: share of bpftrace's start", 100 * ours / start(peer, counting), "%",
                     at_most=100 / times if counting else None)
        if not met and isinstance(guest, Meter):
            print(guest.profile(profile(guest)))
        if counting:
            memory(guest, what, peer["VmHWM"])


def main() -> None:
    with Meter() as meter:
        measure(meter)
    with Guest("6.1") as guest:
        measure(guest)
