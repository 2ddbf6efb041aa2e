/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The feed's state, and its reading ahead: until no earlier event can be still to come. */
#pragma once

#include "feeds/perfetto/reader.h"
#include "feeds/trace/clock.h"

#define KEEP_GOING (PROGRESS_ENDED + 1)

struct perfetto_feed {
	struct feed feed;
	struct trace_clock clock;
	struct wire next_part; /* its first packet, which waits until this part is through */
	bool part_is_read;
	bool has_begun;	 /* this part */
	u64 horizon_ns;	 /* on the trace's clock: nothing earlier is still to come */
	u64 late_events; /* left out */
	u64 part_offset; /* in the file */
	u64 part_start_ns;
	u64 heard_ns; /* on this machine's clock */
	u64 taken;
	u64 noted_unreadable;
	bool finished;
	int outcome;
	struct perfetto_reader reader;
};

/* Reads until something can be taken, or time can pass. Gives KEEP_GOING, or what a run would. */
int ahead_gather(struct perfetto_feed *trace, int wake_fd);
