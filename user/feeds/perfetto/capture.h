/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What a trace says of its own recording: its clocks, its settings, and what it lost or was refused. */
#pragma once

#include "feeds/perfetto/refusals.h"
#include "util/map.h"

#define CLOCK_ID_BOOT 6

/* One run of Perfetto. A file has several if it was joined from several. */
struct capture_part {
	bool has_config;
	bool has_data;
	bool keeps_earlier; /* events from before the start were asked for */
	bool asks_for_frames;
	bool overwritten;
	bool all_started; /* its sources */
	u64 lag_ns;	  /* how late an event may be written; 0 if nothing is until the end */
	u64 snapshot_ns;  /* of the service's latest look at the clocks */
	u64 started_ns;
	u64 ready_ns; /* by when the kernel's events were on: all sources had started, or one came */
	u64 earliest_ns, latest_ns;
	u64 overruns; /* the kernel's count, from the first statistics on */
	bool has_overruns;
};

/* Start with `observer` and `name` set, and the rest zero. */
struct capture {
	struct observer *observer;
	const char *name;
	struct capture_part part;
	struct map clocks;    /* by id: what brings its time to the boot clock */
	struct map sequences; /* those that have been heard from */
	struct refusals refusals;
	u64 lost_events, gaps;	  /* in the kernel */
	u64 lost_chunks, dropped; /* in Perfetto's buffer */
	u64 unknown_clocks;	  /* packets that were left out */
};

/* Each of these two gives true, and takes nothing, if the packet begins another part. */
bool capture_read_clocks(struct capture *capture, struct wire snapshot, u32 sequence);
bool capture_read_config(struct capture *capture, struct wire config);

void capture_read_system(struct capture *capture, struct wire info);
void capture_read_mark(struct capture *capture, struct wire mark, u64 time_ns);
void capture_read_ftrace_stats(struct capture *capture, struct wire stats);
void capture_read_service_stats(struct capture *capture, struct wire stats);

/* false for a clock that no snapshot has shown. */
bool capture_boot_time(const struct capture *capture, u32 clock, u32 sequence, u64 *time_ns);

/* Whether earlier packets came on this sequence. It is asked of each, and remembers. */
bool capture_has_heard(struct capture *capture, u32 sequence);

static inline void capture_saw_data(struct capture *capture, u64 time_ns)
{
	struct capture_part *part = &capture->part;

	if (!part->has_data || time_ns < part->earliest_ns)
		part->earliest_ns = time_ns;
	part->latest_ns = later_of(part->latest_ns, time_ns);
	part->has_data = true;
}

static inline void capture_saw_ready(struct capture *capture, u64 time_ns)
{
	capture->part.ready_ns = earlier_of(capture->part.ready_ns ?: time_ns, time_ns);
}

void capture_begin_part(struct capture *capture);

/* Says what was lost. */
void capture_report(const struct capture *capture);
void capture_free(struct capture *capture);
