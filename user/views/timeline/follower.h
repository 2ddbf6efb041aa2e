/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Puts spans on a timeline. */
#pragma once

#include "ledger/history.h"
#include "views/timeline/writer.h"

/* Start from { .writer = ... } and the settings. */
struct span_follower {
	struct timeline_writer *writer;
	u64 from_ns;  /* what is earlier is cut off */
	u64 to_ns;    /* and what is later, unless this is 0: a stalled reader delays the stop */
	u64 slept_ns; /* the boot clock less the events': see span_follower_mind_sleep() */
};

/* For observer_options.on_span. */
void span_follower_take(void *context, struct ledger *ledger, const struct span *span);

/*
 * A live kernel's events are on a clock that stands still in suspend, and a timeline is on one that
 * does not. Call this at the start of such a watch, and now and then.
 */
void span_follower_mind_sleep(struct span_follower *follower);
