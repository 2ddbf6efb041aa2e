// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Adds snapshots of different times or devices, with the same result in any order. */
#include <errno.h>
#include <string.h>

#include "snapshots/snapshot.h"

static u64 end_ns(const struct snapshot *snapshot)
{
	return (snapshot->start_unix_ns ? snapshot->start_unix_ns : snapshot->offset_ns) +
	       snapshot->duration_ns;
}

static u64 last_end_ns(const struct snapshot *snapshot)
{
	return snapshot->parts ? snapshot->last_end_ns :
				 snapshot->offset_ns + snapshot->duration_ns;
}

static void merge_gauge(struct series *into, const struct series *from, u64 at_ns)
{
	if (into->metric->id == METRIC_GPU_MEMORY_PEAK ||
	    into->metric->id == METRIC_PROCESS_MEMORY_PEAK)
		at_ns = into->gauge_at_ns;
	if (at_ns > into->gauge_at_ns ||
	    (at_ns == into->gauge_at_ns && from->value > into->value)) {
		into->value = from->value;
		into->estimate = from->estimate;
		into->gauge_at_ns = at_ns;
	}
}

void series_add_mean(struct series *series, double mean, u64 weight_ns)
{
	double before = (double)series->weight_ns, added = (double)later_of(weight_ns, 1);

	mean = ((double)series->value * before + mean * added) / (before + added) + 0.5;
	series->value = mean < 0x1p64 ? (u64)mean : ~0ULL;
	series->weight_ns += later_of(weight_ns, 1);
}

int snapshot_merge_series(struct snapshot *into, const struct snapshot *from)
{
	snapshot_for_each(series, from) {
		struct series *gauge;

		if (series->metric->kind != KIND_GAUGE) {
			if (snapshot_copy_series(into, series))
				return -ENOMEM;
			continue;
		}
		gauge = snapshot_twin(into, series);
		if (!gauge)
			return -ENOMEM;
		if (series->metric->unit == UNIT_MEAN)
			series_add_mean(gauge, (double)series->value,
					series->weight_ns ?: from->duration_ns);
		else
			merge_gauge(gauge, series,
				    series->gauge_at_ns ? series->gauge_at_ns : end_ns(from));
	}
	late_list_for_each(frame, &from->late_frames)
		if (snapshot_add_late_frame(into, frame))
			return -ENOMEM;
	return 0;
}

/* What says most comes first, and ties go by the text. */
static int compare_sources(const struct source *a, const struct source *b)
{
	int order = (int)b->state - (int)a->state;

	order = order ? order : a->absent - b->absent;
	order = order ? order : strcmp(a->feed, b->feed);
	order = order ? order : strcmp(b->why, a->why);
	return order ? order : strcmp(b->remedy, a->remedy);
}

static int merge_source(struct snapshot *into, const struct source *from)
{
	size_t count = into->source_count;
	struct source *source = snapshot_source(into, from->name);
	u64 observed_ns;

	if (!source)
		return -ENOMEM;
	observed_ns = source->observed_ns + from->observed_ns;
	if (into->source_count > count || compare_sources(from, source) < 0)
		*source = *from;
	source->observed_ns = observed_ns;
	return 0;
}

/* Leaves in `ours` what `theirs` has too, one level down as well: labels are an object. */
static void keep_shared(json_t *ours, const json_t *theirs, bool nested)
{
	const char *key;
	json_t *value;
	void *next;

	json_object_foreach_safe(ours, next, key, value)
	{
		const json_t *other = json_object_get(theirs, key);

		if (json_equal(value, other))
			continue;
		if (!nested && json_is_object(value) && json_is_object(other)) {
			keep_shared(value, other, true);
			if (json_object_size(value))
				continue;
		}
		json_object_del(ours, key);
	}
}

static bool is_empty(const struct snapshot *snapshot)
{
	return !snapshot->parts && !snapshot->duration_ns && !snapshot->series_count &&
	       !snapshot->source_count;
}

/* Each series is visited once, however many parts follow. */
static void date_gauges(struct snapshot *snapshot)
{
	for (; snapshot->dated_count < snapshot->series_count; snapshot->dated_count++) {
		struct series *series = snapshot->series[snapshot->dated_count];

		if (series->metric->kind == KIND_GAUGE && !series->gauge_at_ns)
			series->gauge_at_ns = end_ns(snapshot);
		series->weight_ns = series->weight_ns ?: snapshot->duration_ns;
	}
}

int snapshot_merge(struct snapshot *into, const struct snapshot *from)
{
	int error = 0;

	if (is_empty(into)) {
		error = snapshot_copy_header(into, from);
		into->parts = from->parts ? from->parts : 1;
		into->last_end_ns = last_end_ns(from);
		return error ? error : snapshot_merge_series(into, from);
	}
	date_gauges(into);
	if (from->start_unix_ns &&
	    (!into->start_unix_ns || from->start_unix_ns < into->start_unix_ns))
		into->start_unix_ns = from->start_unix_ns;
	into->last_end_ns = later_of(last_end_ns(into), last_end_ns(from));
	if (from->offset_ns < into->offset_ns)
		into->offset_ns = from->offset_ns;
	into->duration_ns += from->duration_ns;
	into->parts = (into->parts ? into->parts : 1) + (from->parts ? from->parts : 1);
	keep_shared(into->context, from->context, false);
	for (size_t i = 0; !error && i < from->source_count; i++)
		error = merge_source(into, &from->sources[i]);
	return error ? error : snapshot_merge_series(into, from);
}

int snapshot_absorb(struct snapshot *into, struct snapshot *from)
{
	int error = 0;

	if (is_empty(into)) {
		snapshot_move(into, from);
		into->last_end_ns = last_end_ns(into);
		into->parts = into->parts ?: 1;
		date_gauges(into);
	} else {
		error = snapshot_merge(into, from);
		snapshot_clear(from);
	}
	return error;
}
