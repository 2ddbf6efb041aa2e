gpu-top-hist(1)

; SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0

# NAME

gpu-top-hist - what is wrong, and histograms of GPU jobs, power, faults and frames

# SYNOPSIS

@SYNOPSIS@

# DESCRIPTION

Watches for a time, for the life of _COMMAND_, or until Ctrl-C, and then writes
its findings: what is wrong, and what to try. Busy times, histograms and counters
follow. Counts and sums are exact, and a percentile is within 2.2%. With
*--fail-if* the exit status is 1 if a rule holds. Each app that presents frames gets
its frame rate, its 1% low, its pauses, and the cause of each late frame.

_COMMAND_ starts once the probes are attached, and filters nothing. With *-d*
the watch outlasts it. Its standard output goes to standard error unless *-o* is
given.

The JSON form is a _dump_, which *--from*, *gpu-top diff* and *gpu-top merge*
read. With *-i* there is one dump a line, each of its own interval, and they are
appended as they come. Any other result replaces its file whole or not at all.

# OPTIONS

@OPTIONS@

# EXAMPLES

@EXAMPLES@

# SEE ALSO

*gpu-top*(1), *gpu-top-diff*(1), *gpu-top-merge*(1), *gpu-top-timeline*(1)
