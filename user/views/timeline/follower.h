/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Follows the history of spans for a timeline: all of them, or those around each late frame. */
#pragma once

#include "ledger/history.h"
#include "views/timeline/writer.h"

/* Start from { .writer = ... } and the settings. */
struct span_follower {
	struct timeline_writer *writer;
	u64 from_ns; /* what is earlier is cut off */
	u64 to_ns;   /* and what is later, unless this is 0: a stalled reader delays the stop */
	bool on_late_frame;
	u64 around_ns;
	u64 slept_ns; /* the boot clock less the events': see span_follower_mind_sleep() */

	u64 held;	   /* the first span that a late frame may yet bring out */
	u64 open_until_ns; /* spans that start before this are written at once */
	u64 lost_until_ns;
	u64 late_frames;
	u64 cut_short; /* late frames whose lead-up had left the history */
};

/* For observer_options.on_span. */
void span_follower_take(void *context, struct ledger *ledger, u64 number);

/*
 * A live kernel's events are on a clock that stands still in suspend, and a timeline is on one that
 * does not. Call this at the start of such a watch, and now and then.
 */
void span_follower_mind_sleep(struct span_follower *follower);
