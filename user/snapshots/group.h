/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Regroups series under fewer labels, as --by asks. */
#pragma once

#include "snapshots/snapshot.h"

/* What keeps series apart. Labels of any other kind, such as `stage`, always do. */
enum group_key {
	GROUP_PROCESS = 1 << 0,
	GROUP_NAME = 1 << 1, /* `app`, or else `comm` */
	GROUP_ENGINE = 1 << 2,
	GROUP_GPU = 1 << 3,
	GROUP_NOTHING = 1 << 4, /* alone, it adds up all processes, engines and GPUs */
	GROUP_CGROUP = 1 << 5,
};

/* Reads "name,engine" into enum group_key bits. -EINVAL, silently. */
int group_parse(const char *text, unsigned int *keys);

/*
 * Replaces each series by one under the labels that `relabel` leaves, or drops it where that
 * returns false, and adds up those that meet. Busy times of processes are unions, so their sum is
 * only an upper bound: it is marked as an estimate, and cut to the GPU's own busy time.
 */
int group_relabel(struct snapshot *snapshot,
		  bool (*relabel)(const struct series *series, struct labels *labels,
				  const void *context),
		  const void *context);

/* Groups by enum group_key bits; 0 changes nothing. A device's own series stay as they are. */
int group_by(struct snapshot *snapshot, unsigned int keys);

/* The same into an empty snapshot, with `from` left as it is. */
int group_copy(struct snapshot *into, const struct snapshot *from, unsigned int keys);
