// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* A snapshot's header: its context, its sources and its late frames. */
#include "snapshots/snapshot.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

void snapshot_clear(struct snapshot *snapshot)
{
	snapshot_retain(snapshot, NULL, NULL);
	free(snapshot->series);
	free(snapshot->slots);
	free(snapshot->sources);
	json_decref(snapshot->context);
	json_decref(snapshot->late_frames);
	*snapshot = (struct snapshot){ 0 };
}

int snapshot_set_context(struct snapshot *snapshot, const char *key, json_t *value)
{
	if (!snapshot->context)
		snapshot->context = json_object();
	return json_object_set_new(snapshot->context, key, value) ? -ENOMEM : 0;
}

int snapshot_add_labels(struct snapshot *snapshot, json_t *labels)
{
	json_t *earlier = json_object_get(snapshot->context, "labels");

	if (!labels)
		return 0;
	if (json_is_object(earlier))
		return json_object_update(earlier, labels) ? -ENOMEM : 0;
	return snapshot_set_context(snapshot, "labels", json_deep_copy(labels));
}

const char *snapshot_context(const struct snapshot *snapshot, const char *key)
{
	return json_string_value(json_object_get(snapshot->context, key));
}

int snapshot_copy_header(struct snapshot *into, const struct snapshot *from)
{
	into->start_unix_ns = from->start_unix_ns;
	into->offset_ns = from->offset_ns;
	into->duration_ns = from->duration_ns;
	into->parts = from->parts;
	into->last_end_ns = from->last_end_ns;
	json_decref(into->context);
	into->context = json_deep_copy(from->context);
	for (size_t i = 0; i < from->source_count; i++) {
		struct source *source = snapshot_source(into, from->sources[i].name);

		if (!source)
			return -ENOMEM;
		*source = from->sources[i];
	}
	return from->context && !into->context ? -ENOMEM : 0;
}

struct source *snapshot_source(struct snapshot *snapshot, const char *name)
{
	struct source *sources, added = { 0 };

	text_copy(added.name, sizeof(added.name), name);
	for (size_t i = 0; i < snapshot->source_count; i++)
		if (!strcmp(snapshot->sources[i].name, added.name))
			return &snapshot->sources[i];
	sources = reallocarray(snapshot->sources, snapshot->source_count + 1, sizeof(*sources));
	if (!sources)
		return NULL;
	snapshot->sources = sources;
	sources[snapshot->source_count] = added;
	return &sources[snapshot->source_count++];
}

static int source_rank(const struct source *source)
{
	return source->absent ? -1 : (int)source->state;
}

const struct source *snapshot_source_of(const struct snapshot *snapshot, enum metric_id metric)
{
	const struct source *best = NULL;

	for (size_t i = 0; i < snapshot->source_count; i++) {
		const struct source *source = &snapshot->sources[i];
		const char *dot = strrchr(source->name, '.');

		if (!dot || strcmp(dot + 1, metrics[metric].topic) != 0)
			continue;
		if (!best || source_rank(source) > source_rank(best) ||
		    (source_rank(source) == source_rank(best) &&
		     source->observed_ns > best->observed_ns))
			best = source;
	}
	return best;
}

u64 snapshot_observed_ns(const struct snapshot *snapshot, enum metric_id metric)
{
	const struct source *source = snapshot_source_of(snapshot, metric);

	/* A source may feed a metric outside its topic, as kbase.faults feeds memory. */
	return source && source->observed_ns ? source->observed_ns : snapshot->duration_ns;
}

const struct series *snapshot_main_display(const struct snapshot *snapshot)
{
	const struct series *most = NULL;

	snapshot_for_each(series, snapshot)
		if (series->metric->id == METRIC_FLIPS && series->value > (most ? most->value : 0))
			most = series;
	return most;
}

/* Larger first. Ties go by the whole text, so that the order of a merge cannot matter. */
static int compare_frames(const json_t *a, const json_t *b, const char *field)
{
	double in_a = json_number_value(json_object_get(a, field));
	double in_b = json_number_value(json_object_get(b, field));
	char *text_a, *text_b;
	int order;

	if (in_a != in_b)
		return in_a > in_b ? -1 : 1;
	text_a = json_dumps(a, JSON_SORT_KEYS | JSON_ENCODE_ANY);
	text_b = json_dumps(b, JSON_SORT_KEYS | JSON_ENCODE_ANY);
	order = text_a && text_b ? strcmp(text_a, text_b) : 0;
	free(text_a);
	free(text_b);
	return order;
}

static bool is_among_latest(const json_t *frames, size_t index)
{
	const json_t *frame = json_array_get(frames, index);
	size_t later = 0;

	for (size_t i = 0; i < json_array_size(frames) && later < LATE_FRAMES_KEPT; i++) {
		int order = i == index ?
				    0 :
				    compare_frames(json_array_get(frames, i), frame, "at_seconds");

		later += order < 0 || (!order && i < index);
	}
	return later < LATE_FRAMES_KEPT;
}

int snapshot_add_late_frame(struct snapshot *snapshot, json_t *frame)
{
	json_t *frames = snapshot->late_frames ? snapshot->late_frames : json_array();
	size_t at = json_array_size(frames);

	snapshot->late_frames = frames;
	while (at && compare_frames(frame, json_array_get(frames, at - 1), "late_seconds") < 0)
		at--;
	if (json_array_insert_new(frames, at, frame))
		return -ENOMEM;
	for (size_t i = json_array_size(frames); i-- > LATE_FRAMES_KEPT;)
		if (!is_among_latest(frames, i))
			json_array_remove(frames, i);
	return 0;
}
