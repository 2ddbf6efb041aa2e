/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What the probes on apps' libraries and on the scheduler remember. */
#pragma once

#include "model/app.h"

#define WAYLAND_SLOTS 512
#define MAX_CPUS 64
#define RECENT_SLICES 8
#define MAX_SYSTEM_CALLS 512

enum apps_source {
	APPS_PRESENTS,
	APPS_THREADS,
	APPS_SOURCES
};

/* Sent under NEW_PRESENTER_TAG: a process has made a Vulkan device. */
struct vulkan_device {
	u64 tag;
	u64 pid;
	u64 table; /* of its functions, in that process */
};

/* A stay of some thread on a CPU. */
struct slice {
	u64 from_ns;
	u64 to_ns;
	char comm[THREAD_NAME_SIZE];
};

struct cpu {
	u64 since_ns; /* the last switch */
	u64 fence_ns; /* when it last signalled a fence */
	u64 next;
	struct slice slices[RECENT_SLICES];
};

struct apps_state {
	struct source_health health[APPS_SOURCES];
	u64 attached[WAYLAND_SLOTS]; /* surfaces that have a new buffer */
	u64 cursors[WAYLAND_SLOTS];
	u8 call_states[MAX_SYSTEM_CALLS]; /* an enum cpu_state for blocking in each, or 0 */
	struct cpu cpus[MAX_CPUS];
};
