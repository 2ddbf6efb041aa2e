/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A feed brings events to the model: in the kernel, from the trace buffer, or from a file. */
#pragma once

#include "model/types.h"

struct feed;

struct feed_ops {
	/*
	 * Brings events until the feed's clock reaches `until_ns`, and none that is later. Returns
	 * as watch_run() does.
	 */
	int (*run)(struct feed *feed, u64 until_ns, int wake_fd);

	/*
	 * The time up to which events have been brought, on their own clock. It never falls, and is
	 * never 0. Right after opening it is the start of the watch.
	 */
	u64 (*now_ns)(struct feed *feed);

	/* Optional. Takes up the drivers that have appeared in the kernel since the last look. */
	void (*rescan)(struct feed *feed);

	/* Optional. Brings the last events, after which time stands still. */
	void (*stop)(struct feed *feed);
	void (*close)(struct feed *feed);

	/* Optional. Before each snapshot: brings its anomalies and its context up to date. */
	void (*account)(struct feed *feed);
};

/*
 * A feed that opens calls observer_start() once it knows where the model lives, and then tells the
 * observer the state of each source. A live feed that cannot work at all returns an error without
 * a message, and says why in observer_obstacle().
 */
struct feed {
	const struct feed_ops *ops;
	const char *name; /* as sources name it */
	u64 heard_ns;	  /* if spans queue up behind its clock: when that queue was last empty */
};
