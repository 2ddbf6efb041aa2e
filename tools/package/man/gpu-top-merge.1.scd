gpu-top-merge(1)

; SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0

# NAME

gpu-top-merge - one dump from many runs, intervals or devices

# SYNOPSIS

@SYNOPSIS@

# DESCRIPTION

Adds up counters, buckets and durations without loss, so that a percentile of
the result is that of all jobs together. It keeps the latest value of each gauge,
and the context that all dumps share. Their order makes no difference. It needs
no privileges and no GPU.

Each device has pids of its own, so a sum of many grows with each. *--by name*
groups every file before it is added, and keeps the result small.

# OPTIONS

@OPTIONS@

# EXAMPLES

@EXAMPLES@

# SEE ALSO

*gpu-top*(1), *gpu-top-hist*(1), *gpu-top-diff*(1)
