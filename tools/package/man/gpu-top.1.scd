gpu-top(1)

; SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0

# NAME

gpu-top - observe GPU scheduling and late frames

# SYNOPSIS

*gpu-top* [_COMMAND_] [_FLAGS_]

*gpu-top* *--help* | *--version*

# DESCRIPTION

gpu-top shows which process holds the GPU, how long jobs wait and run, what power
changes and page faults cost, and why a frame was late. It reads the driver's
tracepoints with BPF, or through tracefs on a kernel without BPF, or from a file,
such as a Perfetto trace. *--from adb:*[_SERIAL_] watches an Android phone without
root, through its own Perfetto.

It only watches: it changes no driver setting, and opens the GPU only to read its
hardware counters. While it is attached, the driver's module cannot be unloaded.

Watching a kernel takes root, or CAP_BPF and CAP_PERFMON for most sources;
*gpu-top doctor* names what is lacking. *--from* takes no privileges.

Durations read *10*, *1.5s*, *200ms* or *2m*. Results go to standard output or
*-o*, and all else to standard error.

# COMMANDS

*gpu-top-top*(1)
	The live view, and the default.

*gpu-top-hist*(1)
	Histograms over a time, a command's life, or until Ctrl-C.

*gpu-top-diff*(1)
	What changed between two dumps.

*gpu-top-merge*(1)
	One dump from many runs or devices.

*gpu-top-timeline*(1)
	A trace for Perfetto and chrome://tracing.

*gpu-top-record*(1)
	The GPU's events as ftrace text.

*gpu-top-serve*(1)
	Metrics for Prometheus.

*gpu-top-doctor*(1)
	What can be seen here, what cannot, and the remedy.

# OVERHEAD

BPF programs add up events in the kernel, so the cost is a short program for each
event and a read of their tables for each interval. *timeline*, *record* and the
tracefs feed copy every event to user space, and cost more.
_@DATADIR@/doc/gpu-top/performance.md_ has the measured figures.

# EXIT STATUS

*0*
	Done.

*1*
	A rule of *--fail-if* holds.

*2*
	Bad usage, or unreadable input.

*3*
	Nothing to observe, or no permission.

*4*
	The watched command failed. The result is still written.

# ENVIRONMENT

*GPU_TOP_BUFFER_KB*
	The size of the tracefs buffer for each CPU.

*GPU_TOP_DEBUG*
	If set, libbpf's messages are shown.

*GPU_TOP_ROOT*
	A folder under which /proc, /sys and /dev are read, as in a container with the
	host's mounted.

*NO_COLOR*
	If set, the live view has no colours.

*SSL_CERT_FILE*, *SSL_CERT_DIR*
	The authorities that an https URL is checked against.

# FILES

_@DATADIR@/doc/gpu-top_
	The manual: metrics, drivers, dumps, traces and fleets.
