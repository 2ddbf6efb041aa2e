gpu-top-diff(1)

; SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0

# NAME

gpu-top-diff - what changed between two dumps

# SYNOPSIS

@SYNOPSIS@

# DESCRIPTION

Compares two dumps from *gpu-top hist*, or two Perfetto traces, and says first
whether the second is better: by late frames, pauses, fps and the 1% low, and then
by the findings that came or went. Of each further change it says whether it is
more than noise. Counters are compared as rates, so the runs may differ in length.
It needs no privileges and no GPU.

With *--fail-if* it is a gate for continuous integration: the exit status is 1
if a rule holds. Quote a rule, since it has characters that the shell reads.

# OPTIONS

@OPTIONS@

# EXAMPLES

@EXAMPLES@

# SEE ALSO

*gpu-top*(1), *gpu-top-hist*(1), *gpu-top-merge*(1)
