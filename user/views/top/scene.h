/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* All that the live view knows of what it observes. */
#pragma once

#include "views/top/history.h"

/* What gpu-top itself costs. */
struct cost {
	bool known;
	double cpu_share; /* of one core */
	u64 resident_bytes;
};

/* All zeros is a valid empty scene. */
struct scene {
	struct snapshot interval;
	struct snapshot total;	   /* current only while it is shown */
	struct snapshot anomalies; /* since the start, which spares the sources screen a total */
	/* The last 15 to 30 s, for findings, and the part of them that will take their place. */
	struct snapshot recent, next_recent;
	struct inventory inventory;
	struct top_history history;
	struct cost cost;
	const char *from; /* NULL for this kernel */
	unsigned int by;  /* what a row is: an enum group_key, or 0 for a process */
	bool recorded;
	bool ended;
};

/* Adds up the processes of an interval or a total, as `by` asks. */
int scene_group(const struct scene *scene, struct snapshot *snapshot);
/* Makes `interval` the latest, and leaves it empty. `selected_id` keeps its row and its history. */
int scene_add(struct scene *scene, struct snapshot *interval, u64 selected_id);

/* Makes the latest interval longer. */
int scene_extend(struct scene *scene, const struct snapshot *rest, u64 selected_id);

/* Forgets the figures, and keeps what it has learned of GPUs, displays and sources. */
int scene_reset(struct scene *scene);
void scene_free(struct scene *scene);
