/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Why a frame was late. The rules are in docs/frames.md. */
#pragma once

#include "frames/activity.h"
#include "model/frame.h"

struct verdict {
	const char *cause;
	const char *reason; /* or NULL */
	u32 blocker;	    /* a process, or PROCESS_NONE */
	u64 held_ns;
	bool estimate;
	u32 whose;		     /* the process whose work it was, if not the committer's */
	const struct holder *holder; /* of the CPU; or NULL */
};

/* A frame that was waiting for the GPU. */
struct gpu_wait {
	struct stretch stretch;
	u64 missed_by_ns; /* with so much less, it would have been on time */
	u32 process;	  /* or PROCESS_NONE */
	bool estimate;
};

/* blame.c */
struct verdict verdict_blame_gpu(const struct activity *activity, struct gpu_wait wait);

/* verdict.c. `activity` covers the two flips. `committer` is a process, or PROCESS_NONE. */
struct verdict verdict_of_flip(const struct late_flip *late, u32 committer,
			       const struct activity *activity);

/* app_verdict.c. `activity` covers the frame. */
struct verdict verdict_of_present(struct model *m, const struct late_present *late,
				  const struct activity *activity);

/* What a thread mostly did in a pause. */
const char *verdict_pause_state(const struct late_present *late);
