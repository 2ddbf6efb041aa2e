gpu-top-record(1)

; SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0

# NAME

gpu-top-record - save the GPU's events as ftrace text

# SYNOPSIS

@SYNOPSIS@

# DESCRIPTION

Turns on the events of every driver that it finds, in a tracefs instance of its
own, and appends them as they come. It needs root. The other commands read the
result with *--from*, on any machine. What gpu-top reads from sysfs and fdinfo is
not recorded.

With *--from adb:* it saves a Perfetto trace of an Android phone instead, and
needs no root. _COMMAND_ still runs on this machine.

A recording is what to attach to a bug report. It shows the host's name,
_COMMAND_, and the names of tasks that ran meanwhile.

# OPTIONS

@OPTIONS@

# EXAMPLES

@EXAMPLES@

# SEE ALSO

*gpu-top*(1), *gpu-top-doctor*(1), *gpu-top-hist*(1)
