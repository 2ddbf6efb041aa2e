/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Turns the model's record of a late flip into a count, a span and a late frame. */
#pragma once

#include "frames/activity.h"
#include "model/frame.h"

#define MAX_BLOCKERS 32
#define MAX_WAITING_FRAMES 32

/* A frame whose GPU tells its busy time only in a later report. */
struct waiting_frame {
	struct late_frame frame;
	struct stretch stretch;
};

/* All zeros to begin with. */
struct late_frames {
	char blockers[MAX_BLOCKERS][3 * COMM_SIZE + 1];
	struct waiting_frame waiting[MAX_WAITING_FRAMES]; /* oldest first */
	size_t waiting_count;
};

void late_frames_add(struct late_frames *frames, struct ledger *ledger, struct model *m,
		     const struct late_flip *late);

/* Completes the frames whose reports must have come by now. Returns when the next is due, or 0. */
u64 late_frames_settle(struct late_frames *frames, struct ledger *ledger, u64 now_ns);
