/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Why a frame was late. The rules are in docs/frames.md. */
#pragma once

#include "frames/activity.h"
#include "model/frame.h"

struct verdict {
	const char *cause;
	const char *reason; /* NULL unless the cause is the GPU */
	u32 blocker;	    /* a process, or PROCESS_NONE */
	u64 held_ns;
	bool estimate;
};

/* `activity` covers the time between the two flips. `committer` is a process, or PROCESS_NONE. */
struct verdict verdict_reach(const struct late_flip *late, u32 committer,
			     const struct activity *activity);
