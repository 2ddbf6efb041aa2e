// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* A snapshot's header: its context, its sources and its late frames. */
#include "snapshots/snapshot.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

#define SOURCES_AT_A_TIME 8

void snapshot_clear(struct snapshot *snapshot)
{
	snapshot_retain(snapshot, NULL, NULL);
	free(snapshot->series);
	free(snapshot->slots);
	free(snapshot->sources);
	json_decref(snapshot->context);
	late_list_clear(&snapshot->late_frames);
	*snapshot = (struct snapshot){ 0 };
}

void snapshot_move(struct snapshot *into, struct snapshot *from)
{
	snapshot_clear(into);
	*into = *from;
	*from = (struct snapshot){ 0 };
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

bool snapshot_is_simulated(const struct snapshot *snapshot)
{
	return json_is_true(json_object_get(snapshot->context, "simulated"));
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
	struct source *sources = snapshot->sources, added = { 0 };

	text_copy(added.name, sizeof(added.name), name);
	for (size_t i = 0; i < snapshot->source_count; i++)
		if (*snapshot->sources[i].name == *added.name &&
		    !strcmp(snapshot->sources[i].name, added.name))
			return &snapshot->sources[i];
	if (snapshot->source_count % SOURCES_AT_A_TIME == 0)
		sources = reallocarray(sources, snapshot->source_count + SOURCES_AT_A_TIME,
				       sizeof(*sources));
	if (!sources)
		return NULL;
	snapshot->sources = sources;
	sources[snapshot->source_count] = added;
	return &sources[snapshot->source_count++];
}

static int source_rank(const struct source *source)
{
	/* Where none is there, it is the DRM core whose absence explains a missing display. */
	if (source->absent)
		return strncmp(source->name, "drm.", 4) ? -2 : -1;
	return (int)source->state;
}

const struct source *snapshot_source_of(const struct snapshot *snapshot, enum metric_id metric)
{
	const char *topic = metrics[metric].topic;
	const struct source *best = NULL;

	for (size_t i = 0; i < snapshot->source_count; i++) {
		const struct source *source = &snapshot->sources[i];
		const char *dot = strrchr(source->name, '.');

		if (!dot || dot[1] != *topic || strcmp(dot + 1, topic) != 0)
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

/* Ties go by the whole record, so that the order of a merge cannot matter. */
static bool is_worse(const struct late_frame *a, const struct late_frame *b)
{
	return a->late_ns != b->late_ns ? a->late_ns > b->late_ns : late_frame_compare(a, b) < 0;
}

/* Whether it is among the worst or the latest of its kind. */
static bool is_kept(const struct late_list *list, const struct late_frame *frame)
{
	size_t worse = 0, later = 0;

	late_list_for_each(other, list) {
		if (other->kind != frame->kind)
			continue;
		worse += other < frame;
		later += other->at_ns > frame->at_ns ||
			 (other->at_ns == frame->at_ns && other < frame);
	}
	return worse < LATE_FRAMES_KEPT || later < LATE_FRAMES_KEPT;
}

int snapshot_add_late_frame(struct snapshot *snapshot, const struct late_frame *frame)
{
	struct late_list *list = &snapshot->late_frames;
	size_t at = list->count;

	while (at && is_worse(frame, &list->items[at - 1]))
		at--;
	if (late_list_insert(list, at, frame))
		return -ENOMEM;
	for (size_t i = list->count; i-- > LATE_FRAMES_KEPT;)
		if (!is_kept(list, &list->items[i]))
			late_list_remove(list, i);
	return 0;
}
