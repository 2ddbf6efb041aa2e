# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Looks at a guest's tracefs, and makes it pass for an old kernel's."""

import shlex

TRACING = "/sys/kernel/tracing"
SETTINGS = ("set_event tracing_on trace_clock buffer_size_kb trace_options current_tracer")

# In a mount namespace of its own: only under debugfs, with no instances and no monotonic clock.
OLD_KERNEL = f"""
mkdir -p /tmp/real && mount -t tracefs tracefs /tmp/real
mount -t tmpfs none {TRACING}; mount -t tmpfs none /sys/kernel/debug
mkdir /sys/kernel/debug/tracing; ln -s /tmp/real/* /sys/kernel/debug/tracing
rm /sys/kernel/debug/tracing/instances
"""
NO_MONO = """
rm /sys/kernel/debug/tracing/trace_clock
echo '[local] global counter' >/sys/kernel/debug/tracing/trace_clock
"""


def on_old_kernel(command, mono=True):
    script = OLD_KERNEL + ("" if mono else NO_MONO) + "exec " + command
    return f"exec /run/busybox unshare -m sh -c {shlex.quote(script)}"


def instances(guest):
    return guest.run(f"ls {TRACING}/instances").stdout.split()


def settings(guest):
    return guest.run(f"cd {TRACING}; cat {SETTINGS}").stdout


def await_events(guest, folder="instances/gpu-top-*"):
    """Waits until a buffer is recording job events."""
    guest.run(f"cd {TRACING}; until grep -qs mali_job_slots {folder}/set_event && "
              f"grep -qs 1 {folder}/tracing_on; do sleep 0.1; done")
