/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The figures of each app that presented frames. What cannot be known is NAN or NULL. */
#pragma once

#include "snapshots/snapshot.h"

/* It borrows from its snapshot. */
struct app_figures {
	const struct series *frames; /* its labels are the app's */
	const struct series *intervals, *latency, *dropped;
	double fps, low_fps;
	u64 late, pauses;
	double gpu_ns_per_frame;   /* its own busy time, on all GPUs */
	double cpu_ns[CPU_STATES]; /* of the mean frame */
};

struct app_list {
	struct app_figures *items; /* most frames first; the caller frees them */
	size_t count;
};

#define app_list_for_each(app, list)                                                              \
	for (struct app_figures *app = (list)->items; app && app < (list)->items + (list)->count; \
	     app++)

int app_list_make(struct app_list *list, const struct snapshot *snapshot);

/* The app that a series of the same snapshot, or of one grouped alike, belongs to. May be NULL. */
const struct app_figures *app_list_find(const struct app_list *list, const struct series *series);

/* What a series' cost is against: its process's frames, or else the main display's. May be NULL. */
const struct series *app_frames_or_flips(const struct snapshot *snapshot,
					 const struct series *series);

/* The `apps` of a dump. NULL if memory runs out. */
json_t *app_list_json(const struct snapshot *snapshot);

/* Whether another record in the list tells of the same stutter, and tells more. */
bool app_late_frame_is_echo(const struct late_list *list, const struct late_frame *frame);
