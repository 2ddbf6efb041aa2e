/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Turns the model's record of a late frame into a count, a span and the record of a dump. */
#pragma once

#include "drivers/driver.h"
#include "frames/activity.h"

#define MAX_BLOCKERS 32
#define MAX_WAITING_FRAMES 32

/* A frame whose GPU tells its busy time only in a later report. */
struct waiting_frame {
	json_t *frame;
	struct stretch stretch;
};

/* The driver's private state. */
struct late_frames {
	char blockers[MAX_BLOCKERS][3 * COMM_SIZE + 1];
	struct waiting_frame waiting[MAX_WAITING_FRAMES]; /* oldest first */
	size_t waiting_count;
};

/* A record shorter than a struct late_frame only asks for late_frames_settle(). */
void late_frames_on_record(struct driver_run *run, const void *record, size_t size);

/* Completes the frames whose reports must have come by now, and all at the end of the watch. */
void late_frames_settle(struct driver_run *run, u64 now_ns);
void late_frames_close(struct driver_run *run);
