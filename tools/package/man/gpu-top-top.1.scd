gpu-top-top(1)

; SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0

# NAME

gpu-top-top - live view of the GPU and the processes that use it

# SYNOPSIS

@SYNOPSIS@

# DESCRIPTION

Shows each GPU and display, and each process's share of the GPU, its job times
and its late frames. This is what *gpu-top* runs when it is given no command.
When standard output is no terminal, it prints a table for each interval.

A dash is a figure that cannot be measured here, which is not zero: the Sources
screen says why. A tilde marks an estimate. With *--from*, a trace or a dump is
replayed at its own pace, and a URL shows another device that runs
*gpu-top serve*.

# OPTIONS

@OPTIONS@

# KEYS

*1* to *5*, *Tab*
	Choose a screen.

*f*
	Show all findings, with what to try.

*Up*, *Down*, *j*, *k*; *Enter*
	Select a process or a late frame; show that process's latency.

*Left*, *Right*, *<*, *>*; *i*
	Sort by another column; invert the order.

*/*
	Filter by name or pid. *Esc* clears the filter.

*g*, *e*
	Choose a GPU, or an engine.

*t*, *r*
	Show the last interval or all since the start; forget what has been gathered.

*p*, *Space*; *+*, *-*
	Pause; lengthen or shorten the interval.

*s*
	Save a dump of the time shown.

*?*, *q*
	Explain the keys and every figure; quit.

# EXAMPLES

@EXAMPLES@

# SEE ALSO

*gpu-top*(1), *gpu-top-hist*(1), *gpu-top-doctor*(1)
