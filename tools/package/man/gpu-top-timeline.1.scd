gpu-top-timeline(1)

; SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0

# NAME

gpu-top-timeline - a trace of GPU jobs and frames for a trace viewer

# SYNOPSIS

@SYNOPSIS@

# DESCRIPTION

Writes each job, power change, page fault and frame as Chrome trace JSON, which
Perfetto and chrome://tracing open. A name that ends in _.pftrace_ gets Perfetto's
own format, which *cat* can join to a system trace of the same time.

Every event crosses to user space, so this costs more than the other commands,
and the file grows with the load. To wait for a rare stutter, use
*--on-late-frame*: events then stay in the kernel until a trigger, as with
*gpu-top serve --hitches*.

# OPTIONS

@OPTIONS@

# EXAMPLES

@EXAMPLES@

# SEE ALSO

*gpu-top*(1), *gpu-top-hist*(1), *gpu-top-record*(1)
