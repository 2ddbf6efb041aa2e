/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* -p, --name and --gpu: which series a view shows. */
#pragma once

#include "snapshots/snapshot.h"

/* A NULL member selects everything. */
struct filter {
	const char *pid;
	const char *name; /* a shell pattern, or else a part of `comm` or `app` */
	const char *gpu;
};

/* Series that are about no process, or no GPU, pass that part of the filter. */
bool filter_accepts(const struct filter *filter, const struct series *series);
/* For a process of which only these are known. */
bool filter_accepts_process(const struct filter *filter, const char *pid, const char *comm);
bool filter_accepts_late_frame(const struct filter *filter, const struct late_frame *frame);
void filter_apply(const struct filter *filter, struct snapshot *snapshot);
