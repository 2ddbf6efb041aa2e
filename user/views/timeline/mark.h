/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* One thing to draw on a timeline, in the words that every format uses. */
#pragma once

#include "model/store.h"
#include "snapshots/snapshot.h"

enum mark_shape {
	MARK_SLICE,
	MARK_INSTANT,
	MARK_COUNTER,
};

enum flow_step {
	FLOW_FRAME,	/* an app's frame starts a flow */
	FLOW_JOB,	/* a job of a frame that has been written */
	FLOW_EARLY_JOB, /* one of a frame that is yet to come, and may never */
	FLOW_FLIP,	/* a flip ends those of all the frames that it shows */
};

#define MARK_FLOWS 8

struct mark {
	enum mark_shape shape;
	bool estimate;
	bool preempted;
	bool unfinished;
	const char *category;
	const char *value_name; /* what `value` is, or NULL */
	char group[48];		/* a GPU or a display */
	char track[96];
	char name[64];
	char pid[12];
	u64 start_ns;
	u64 end_ns;
	double value;

	bool of_process;	       /* it belongs beside the threads of `pid` */
	char process[64];	       /* that process's fullest name, or "" */
	const struct late_frame *late; /* a late frame's record, or NULL */

	/* What flows.c makes of it. */
	enum flow_step step;
	unsigned int flow_count;
	u64 flows[MARK_FLOWS];
};

/* false for a span that a timeline does not show. */
bool mark_from_span(const struct span *span, const struct labels *labels, struct mark *mark);

/* A dump holds no single events. What it can show is a step for each counter and gauge. */
bool mark_from_series(const struct series *series, const struct snapshot *part, u64 start_ns,
		      struct mark *mark);

/* One of the late frames of `part`, which lies at `start_ns` on the timeline. */
bool mark_from_late_frame(const struct late_frame *frame, const struct snapshot *part, u64 start_ns,
			  struct mark *mark);
