// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Boils each interval down to a few points and bins. */
#include "views/top/history.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_POINTS 256
/* Processes' bins in one interval. Totals and the kept process have as many again. */
#define MAX_HEAT 1024
#define MAX_LATE_FRAMES 64
/* Frames are late by whole periods and some jitter. Among equals, the newest comes first. */
#define JITTER_SECONDS 0.001

struct point {
	u64 line;
	float value;
};

struct heat {
	u32 owner;
	u16 engine;
	u8 measure;
	u8 bin;
	u32 count;
};

u64 history_line(enum metric_id metric, const char *place, const char *part)
{
	return roster_id(metrics[metric].name, place, part);
}

static u16 engine_code(const char *engine)
{
	return (u16)(roster_id(engine, "", "") >> 24);
}

static void add_point(struct sample *sample, u64 line, double value)
{
	size_t at = 0;

	while (at < sample->point_count && sample->points[at].line != line)
		at++;
	if (at == MAX_POINTS)
		return;
	if (at == sample->point_count)
		sample->points[sample->point_count++] = (struct point){ line };
	sample->points[at].value += (float)value;
}

static void add_points(struct sample *sample, const struct snapshot *interval)
{
	u64 observed_ns[METRIC_COUNT] = { 0 };

	snapshot_for_each(series, interval) {
		enum metric_id metric = series->metric->id;
		const char *place = "card", *part = "crtc";
		double value = (double)series->value;

		if (metric == METRIC_GPU_BUSY || metric == METRIC_ENGINE_BUSY ||
		    metric == METRIC_UID_BUSY) {
			if (!observed_ns[metric])
				observed_ns[metric] =
					later_of(snapshot_observed_ns(interval, metric), 1);
			value /= (double)observed_ns[metric];
			place = "gpu";
			part = metric == METRIC_UID_BUSY ? "uid" : "engine";
		} else if (metric == METRIC_FLIP_INTERVAL) {
			value = (double)series->histogram.max_ns;
		} else if (metric != METRIC_FLIPS && metric != METRIC_LATE_FRAMES) {
			continue;
		}
		add_point(sample,
			  history_line(metric, roster_label(series, place),
				       roster_label(series, part)),
			  value);
	}
}

/* Adds to the entries from `first` on, while there are fewer than `most`. */
static void add_heat(struct sample *sample, size_t first, size_t most, struct heat entry)
{
	for (struct heat *heat = sample->heat + first; heat < sample->heat + sample->heat_count;
	     heat++) {
		if (!memcmp(heat, &entry, offsetof(struct heat, count))) {
			heat->count += entry.count;
			return;
		}
	}
	if (sample->heat_count < most)
		sample->heat[sample->heat_count++] = entry;
}

static void add_bins(struct sample *sample, size_t first, size_t most, u64 id,
		     const struct series *series)
{
	const struct histogram *histogram = &series->histogram;
	struct heat entry = { (u32)id, engine_code(roster_label(series, "engine")),
			      measure_of(series->metric->id) };

	for (int i = 0; i < histogram->length; i++) {
		entry.bin = bin_of_bucket(histogram->first + i);
		entry.count += (u32)histogram->counts[i];
		if (entry.count && (i + 1 == histogram->length ||
				    bin_of_bucket(histogram->first + i + 1) != entry.bin)) {
			add_heat(sample, first, most, entry);
			entry.count = 0;
		}
	}
}

static void add_heat_maps(struct sample *sample, const struct snapshot *interval, u64 kept_id)
{
	size_t most;

	snapshot_for_each(series, interval)
		if (measure_of(series->metric->id) >= 0)
			add_bins(sample, 0, MAX_HEAT / 2,
				 roster_total_id(roster_label(series, "gpu")), series);
	most = sample->heat_count + MAX_HEAT;
	snapshot_for_each(series, interval) {
		u64 id;

		if (measure_of(series->metric->id) < 0)
			continue;
		id = roster_process_id(series);
		if (id == kept_id || sample->heat_count < most)
			add_bins(sample, sample->heat_count, 2 * MAX_HEAT, id, series);
	}
}

static double frame_number(const json_t *frame, const char *key)
{
	return json_number_value(json_object_get(frame, key));
}

static bool is_listed(const json_t *list, const json_t *frame)
{
	for (size_t at = 0; at < json_array_size(list); at++)
		if (json_equal(json_array_get(list, at), frame))
			return true;
	return false;
}

/* A frame leaves with its interval, or when the list is full and it is the least late. */
static int add_late_frames(struct top_history *history, const struct snapshot *interval)
{
	double oldest = ((double)(interval->offset_ns + interval->duration_ns) -
			 (double)history_span_ns(history, HISTORY_SAMPLES)) /
			NS_PER_S;
	json_t *list = history->late_frames, *frame;
	size_t number;

	if (!list && !(list = history->late_frames = json_array()))
		return -ENOMEM;
	for (size_t at = json_array_size(list); at-- && history->count == HISTORY_SAMPLES;)
		if (frame_number(json_array_get(list, at), "at_seconds") < oldest)
			json_array_remove(list, at);
	json_array_foreach(interval->late_frames, number, frame) {
		size_t at = 0;

		while (at < json_array_size(list) &&
		       frame_number(json_array_get(list, at), "late_seconds") >
			       frame_number(frame, "late_seconds") + JITTER_SECONDS)
			at++;
		if (is_listed(list, frame))
			continue;
		if (json_array_insert(list, at, frame))
			return -ENOMEM;
		json_array_remove(list, MAX_LATE_FRAMES);
	}
	return 0;
}

static void free_sample(struct sample *sample)
{
	free(sample->points);
	free(sample->heat);
	*sample = (struct sample){ 0 };
}

static void *duplicate(const void *items, size_t size)
{
	void *copy = malloc(size + 1);

	return copy ? memcpy(copy, items, size) : NULL;
}

int history_add(struct top_history *history, const struct snapshot *interval, u64 kept_id)
{
	struct point points[MAX_POINTS];
	struct heat heat[2 * MAX_HEAT];
	struct sample sample = { interval->duration_ns, points, 0, heat, 0 };

	add_points(&sample, interval);
	add_heat_maps(&sample, interval, kept_id);
	sample.points = duplicate(points, sample.point_count * sizeof(*points));
	sample.heat = duplicate(heat, sample.heat_count * sizeof(*heat));
	if (!sample.points || !sample.heat) {
		free_sample(&sample);
		return -ENOMEM;
	}
	free_sample(&history->samples[history->next]);
	history->samples[history->next] = sample;
	history->next = (history->next + 1) % HISTORY_SAMPLES;
	history->count += history->count < HISTORY_SAMPLES;
	return add_late_frames(history, interval);
}

void history_drop_last(struct top_history *history)
{
	if (!history->count)
		return;
	history->count--;
	history->next = (history->next + HISTORY_SAMPLES - 1) % HISTORY_SAMPLES;
}

void history_clear(struct top_history *history)
{
	for (int i = 0; i < HISTORY_SAMPLES; i++)
		free_sample(&history->samples[i]);
	json_decref(history->late_frames);
	*history = (struct top_history){ 0 };
}

static const struct sample *sample_at(const struct top_history *history, int age)
{
	if (age >= history->count)
		return NULL;
	return &history->samples[(history->next + HISTORY_SAMPLES - 1 - age) % HISTORY_SAMPLES];
}

void history_read(const struct top_history *history, u64 line, float *values, int count)
{
	for (int i = 0; i < count; i++) {
		const struct sample *sample = sample_at(history, count - 1 - i);

		values[i] = sample ? 0 : -1;
		for (size_t at = 0; sample && at < sample->point_count; at++)
			if (sample->points[at].line == line)
				values[i] = sample->points[at].value;
	}
}

u64 history_span_ns(const struct top_history *history, int count)
{
	u64 span_ns = 0;

	for (int age = 0; age < count && age < history->count; age++)
		span_ns += sample_at(history, age)->duration_ns;
	return span_ns;
}

void history_heat(const struct top_history *history, int age, u64 id, enum measure measure,
		  const char *engine, u32 counts[BIN_COUNT])
{
	const struct sample *sample = sample_at(history, age);
	u16 code = engine ? engine_code(engine) : 0;

	memset(counts, 0, BIN_COUNT * sizeof(*counts));
	for (size_t i = 0; sample && i < sample->heat_count; i++) {
		const struct heat *heat = &sample->heat[i];

		if (heat->owner == (u32)id && heat->measure == measure &&
		    (!engine || heat->engine == code))
			counts[heat->bin] += heat->count;
	}
}
