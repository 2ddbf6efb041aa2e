gpu-top-doctor(1)

; SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0

# NAME

gpu-top-doctor - what gpu-top can see here, what it cannot, and the remedy

# SYNOPSIS

@SYNOPSIS@

# DESCRIPTION

Looks at the kernel, the drivers and its own privileges, attaches, and listens
for a moment. Then it gives the state of each source: _active_, _silent_
(attached, with no event yet) or _missing_, with the reason and the remedy.

With *--from adb:* it does the same for an Android phone.

The exit status is 3 if there is nothing to observe, or no permission.

# OPTIONS

@OPTIONS@

# EXAMPLES

@EXAMPLES@

# SEE ALSO

*gpu-top*(1), *gpu-top-record*(1)
