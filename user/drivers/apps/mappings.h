/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The files that processes map: those of now from /proc, and new ones from the kernel's records. */
#pragma once

#include <limits.h>

#include "model/types.h"

struct mapping {
	u32 pid; /* in our namespace */
	u64 start, end, offset;
	bool executable, writable;
	const char *path; /* as that process knows it; hostile; empty for anonymous memory */
};

typedef void mapping_fn(void *context, const struct mapping *mapping);

/* Every mapping of one process, and the executable ones of all. */
void mappings_of(u32 pid, mapping_fn *visit, void *context);
void mappings_of_all(mapping_fn *visit, void *context);

/* The last part of its path. */
const char *mapping_name(const struct mapping *mapping);

/* Its file, or one of this name in the same folder. Only a regular file is opened; -1 if none. */
int mapping_open(const struct mapping *mapping, const char *neighbour);

struct mapping_watch {
	struct perf_buffer *buffer;
	int map_fd;
	mapping_fn *visit;
	void *context;
	bool lost; /* some went untold */
};

/* Returns a descriptor that is readable when there are new executable mappings, or an error. */
int mapping_watch_open(struct mapping_watch *watch, mapping_fn *visit, void *context);
void mapping_watch_read(struct mapping_watch *watch);
void mapping_watch_close(struct mapping_watch *watch);
