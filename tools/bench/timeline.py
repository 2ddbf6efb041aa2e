# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Whether `timeline --on-late-frame` waits in bounded memory, and how fast a timeline is written.

The input is the trace benchmark's, 900 jobs a second with no late frame, on a pipe.
"""

import json

from bench import report
from bench.traces import GPU_TOP, measure, one_second, trace


def main() -> None:
    timeline = [str(GPU_TOP), "timeline", "--from", "-"]
    second_bytes = len(one_second())
    short, long = (measure([*timeline, "--on-late-frame"], trace(minutes * 60 * second_bytes))
                   for minutes in (1, 30))
    report("timeline --on-late-frame, 1 minute: peak memory", short.peak_megabytes, "MB")
    report("timeline --on-late-frame, 30 minutes: peak memory", long.peak_megabytes, "MB",
           at_most=short.peak_megabytes + 1)
    whole = measure(timeline, trace(60 * second_bytes))
    events = len(json.loads(whole.output)["traceEvents"])
    report("timeline of a trace: events written per CPU second", events / whole.cpu_seconds)
