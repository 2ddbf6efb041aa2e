/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What was observed over one stretch of time. Views know this, and nothing of drivers or BPF. */
#pragma once

#include <jansson.h>

#include "snapshots/histogram.h"
#include "snapshots/labels.h"
#include "snapshots/late_frame.h"
#include "snapshots/metrics.h"
#include "snapshots/source.h"

struct series {
	const struct metric *metric;
	bool estimate;
	bool exited;	 /* its process is over; only a live watch or a trace can tell */
	u64 value;	 /* of a counter or a gauge */
	u64 gauge_at_ns; /* when a merged gauge was read; 0 for the snapshot's own end */
	u64 weight_ns;	 /* of a mean; 0 for the snapshot's whole time */
	struct histogram histogram;
	u64 hash;
	u64 place_hash; /* for sorting, like the next; 0 until then */
	u32 pid_rank;
	unsigned int label_count;
	struct label labels[]; /* sorted by key */
};

/* How many of the worst late frames, and of the latest, a snapshot keeps. */
#define LATE_FRAMES_KEPT 16

/* All zeros is a valid empty snapshot. */
struct snapshot {
	u64 start_unix_ns; /* 0 for a trace */
	u64 offset_ns;	   /* of its start, from the start of the watch */
	u64 duration_ns;
	json_t *context;	      /* an object, or NULL */
	struct late_list late_frames; /* worst first */
	struct source *sources;
	size_t source_count;
	struct series **series;
	size_t series_count;

	size_t parts;	       /* how many snapshots were merged into it */
	u64 last_end_ns;       /* the latest of their ends, as an offset */
	size_t dated_count;    /* so many first series have their `gauge_at_ns` and `weight_ns` */
	struct series **slots; /* a hash table over `series` */
	size_t slot_count;
};

#define snapshot_for_each(item, snapshot)                                              \
	for (struct series **item##_at = (snapshot)->series, *item;                    \
	     item##_at && item##_at < (snapshot)->series + (snapshot)->series_count && \
	     (item = *item##_at);                                                      \
	     item##_at++)

#define snapshot_for_metric(item, snapshot, wanted) \
	snapshot_for_each(item, snapshot)           \
		if (item->metric->id != (wanted)) { \
		} else

/* Frees all that it holds and leaves it empty. */
void snapshot_clear(struct snapshot *snapshot);
/* Replaces `into`, and leaves `from` empty. */
void snapshot_move(struct snapshot *into, struct snapshot *from);

struct series *snapshot_find(const struct snapshot *snapshot, enum metric_id metric,
			     const struct labels *labels);

/* The series of this metric that has the labels of `like`, which may be of another snapshot. */
struct series *snapshot_find_like(const struct snapshot *snapshot, enum metric_id metric,
				  const struct series *like);
/* Whether the metric has any series, be it at 0. */
bool snapshot_has(const struct snapshot *snapshot, enum metric_id metric);
/* Adds up series_amount() of a metric's series that have these labels, whatever their others. */
u64 snapshot_total(const struct snapshot *snapshot, enum metric_id metric,
		   const struct label *labels, size_t count);

/* Finds a series or adds an empty one, copying the labels. NULL when memory runs out. */
struct series *snapshot_series(struct snapshot *snapshot, enum metric_id metric,
			       const struct labels *labels);

/* The same, by the metric and the labels of a series of another snapshot. */
struct series *snapshot_twin(struct snapshot *snapshot, const struct series *of);

/* Adds to a counter, or to a gauge: gauges of several owners under one set of labels add up. */
int snapshot_add(struct snapshot *snapshot, enum metric_id metric, const struct labels *labels,
		 u64 value);

/* Adds a series of the same stretch of time under new labels, as grouping does. */
int snapshot_add_series(struct snapshot *snapshot, const struct series *from,
			const struct labels *labels);

/* The same under its own labels. */
int snapshot_copy_series(struct snapshot *snapshot, const struct series *from);
/* Keeps only the series that `keep` accepts; none if it is NULL. */
void snapshot_retain(struct snapshot *snapshot, bool (*keep)(const struct series *, const void *),
		     const void *context);

/* By the metric table's order, then by labels with numbers in their order. */
void snapshot_sort(struct snapshot *snapshot);

/* Keeps the worst and the latest LATE_FRAMES_KEPT. */
int snapshot_add_late_frame(struct snapshot *snapshot, const struct late_frame *frame);

/* Takes the reference. */
int snapshot_set_context(struct snapshot *snapshot, const char *key, json_t *value);

/* Adds those of --label, an object or NULL, to the context's `labels`. */
int snapshot_add_labels(struct snapshot *snapshot, json_t *labels);

/* The context's value for `key` if it is a string, or NULL. */
const char *snapshot_context(const struct snapshot *snapshot, const char *key);
bool snapshot_is_simulated(const struct snapshot *snapshot);

/*
 * Adds another stretch of time, or another device: counters, buckets and durations add up, the
 * latest gauge stays, and so does the context that all parts share. The order does not matter.
 */
int snapshot_merge(struct snapshot *into, const struct snapshot *from);

/* The same, but it leaves `from` empty, and so need not copy the first part. */
int snapshot_absorb(struct snapshot *into, struct snapshot *from);

/* The same for series and late frames alone. */
int snapshot_merge_series(struct snapshot *into, const struct snapshot *from);

/* After the last merge of a watch's intervals: a name that came late goes to all of its process. */
int snapshot_spread_names(struct snapshot *sum);

/* Copies all but the series and the late frames into an empty snapshot. */
int snapshot_copy_header(struct snapshot *into, const struct snapshot *from);

/* Finds a source or adds a missing one. The pointer holds until the next is added. */
struct source *snapshot_source(struct snapshot *snapshot, const char *name);

/* The source that says most about a metric: to tell why it has no data. May be NULL. */
const struct source *snapshot_source_of(const struct snapshot *snapshot, enum metric_id metric);

/* What a rate of this metric divides by. */
u64 snapshot_observed_ns(const struct snapshot *snapshot, enum metric_id metric);

/* The flips_total series of the display with most flips, which "per frame" is against, or NULL. */
const struct series *snapshot_main_display(const struct snapshot *snapshot);

/* For a gauge of UNIT_MEAN. */
void series_add_mean(struct series *series, double mean, u64 weight_ns);

/* Whether it is a process's. A hardware counter is only where it was split. */
bool series_has_owner(const struct series *series);

/* NULL when it has no such label. */
const char *series_label(const struct series *series, const char *key);
/* The same, with "" for none. */
const char *series_text(const struct series *series, const char *key);
struct labels series_labels(const struct series *series);
/* A new object, or NULL when memory runs out. */
json_t *series_labels_json(const struct series *series);

/* Whether these are all of its labels. */
bool series_has_labels(const struct series *series, const struct labels *labels);
/* Whether both have the same value under this key, or neither has one. */
bool series_agree(const struct series *a, const struct series *b, const char *key);

/* A counter's or a gauge's value, or how many values a histogram holds. */
static inline u64 series_amount(const struct series *series)
{
	return series->value + series->histogram.count;
}

/* A counter's or a gauge's value, in the unit that its name says. */
static inline double series_in_units(const struct series *series)
{
	return (double)series->value / (double)unit_scale(series->metric->unit);
}
