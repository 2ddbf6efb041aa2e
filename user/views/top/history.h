/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The last intervals, in bounded memory: what the charts, the heat map and the late frames need. */
#pragma once

#include "views/top/table.h"

#define HISTORY_SAMPLES 240

/* A heat map's bin is a quarter of a doubling: four buckets. */
#define BIN_BUCKETS 4
#define BIN_COUNT ((BUCKET_COUNT + BIN_BUCKETS - 2) / BIN_BUCKETS + 1)

static inline int bin_of_bucket(int index)
{
	return (index - BUCKET_FIRST + BIN_BUCKETS - 1) / BIN_BUCKETS;
}

/* The longest time that a bin holds. */
static inline u64 bin_bound_ns(int bin)
{
	return histogram_bound_ns(BUCKET_FIRST + bin * BIN_BUCKETS);
}

struct sample {
	u64 duration_ns;
	struct point *points;
	size_t point_count;
	u8 *heat;
	size_t heat_size;
};

/* All zeros is a valid empty history. */
struct top_history {
	struct sample samples[HISTORY_SAMPLES];
	int count;
	int next;
	struct late_list late_frames; /* worst first */
};

/* Among more processes than it has room for, `kept_id` keeps its heat map. */
int history_add(struct top_history *history, const struct snapshot *interval, u64 kept_id);

/* Makes way for a longer version of the last interval. */
void history_drop_last(struct top_history *history);
void history_clear(struct top_history *history);

/*
 * Names a line of a chart. `place` is a GPU, a card or a pid, and `part` an engine, a uid, a CRTC,
 * a pid's generation or "". Busy times are kept as shares, flips and late frames as counts, and
 * intervals of flips and frames as the longest, in nanoseconds.
 */
u64 history_line(enum metric_id metric, const char *place, const char *part);

/* Fills `values`, oldest first, up to the last interval; -1 for those before the history. */
void history_read(const struct top_history *history, u64 line, float *values, int count);

/* The time that the last `count` intervals cover. */
u64 history_span_ns(const struct top_history *history, int count);

/* Only the bins from `first` up to `end` have counts. */
struct heat_column {
	int first;
	int end;
	u32 counts[BIN_COUNT];
};

/* The counts of the interval `age` before the last one, for a row's id. A NULL engine means all. */
void history_heat(const struct top_history *history, int age, u64 id, enum measure measure,
		  const char *engine, struct heat_column *column);
