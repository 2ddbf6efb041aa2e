// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Boils each interval down to a few points and bins. */
#include "views/top/history.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "snapshots/derived.h"

#define MAX_POINTS 256
/* Processes' bins in one interval. Totals and the kept process have as much again. */
#define MAX_HEAT_BYTES 6144
#define MAX_LATE_FRAMES 64
/* Frames are late by whole periods and some jitter. Among equals, the newest comes first. */
#define JITTER_NS NS_PER_MS

struct point {
	u64 line;
	float value;
};

/* In a sample's bytes, each of these is followed by its `length` packed counts. */
struct heat {
	u32 owner;
	u16 engine;
	u8 measure;
	u8 first_bin;
	u8 length;
} __attribute__((packed));

u64 history_line(enum metric_id metric, const char *place, const char *part)
{
	return inventory_id(metrics[metric].name, place, part);
}

static u16 engine_code(const char *engine)
{
	return (u16)(inventory_id(engine, "", "") >> 24);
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
			value = derived_share(series->value, observed_ns[metric]);
			place = "gpu";
			part = metric == METRIC_UID_BUSY ? "uid" : "engine";
		} else if (metric == METRIC_FLIP_INTERVAL) {
			value = (double)series->histogram.max_ns;
		} else if (metric == METRIC_APP_FRAME_INTERVAL) {
			value = (double)series->histogram.max_ns;
			place = "pid";
			part = "pid_generation";
		} else if (metric != METRIC_FLIPS && metric != METRIC_LATE_FRAMES) {
			continue;
		}
		add_point(
			sample,
			history_line(metric, series_text(series, place), series_text(series, part)),
			value);
	}
}

/* A count in a byte: exact below 16, and within a sixteenth above. */
static u8 pack_count(u64 count)
{
	int shift = count < 16 ? 0 : 60 - __builtin_clzll(count);

	return shift > 24 ? 24 * 8 + 15 : (u8)(shift * 8 + ((count + (1U << shift >> 1)) >> shift));
}

static u32 unpack_count(u8 code)
{
	return code < 16 ? code : (8U + code % 8) << (code / 8 - 1);
}

/* Appends a series' bins, if they end within `most` bytes. */
static void add_heat(struct sample *sample, size_t most, u64 id, const struct series *series,
		     const struct histogram *times)
{
	int first = bin_of_bucket(times->first);
	struct heat heat = { (u32)id, engine_code(series_text(series, "engine")),
			     measure_of(series->metric->id), first,
			     bin_of_bucket(times->first + times->length - 1) - first + 1 };
	u8 *codes = sample->heat + sample->heat_size + sizeof(heat);

	if (!times->length || sample->heat_size + sizeof(heat) + heat.length > most)
		return;
	memcpy(sample->heat + sample->heat_size, &heat, sizeof(heat));
	sample->heat_size += sizeof(heat) + heat.length;
	for (int bin = first, at = 0; at < times->length; bin++) {
		u64 count = 0;

		for (; at < times->length && times->first + at <= BUCKET_FIRST + bin * BIN_BUCKETS;
		     at++)
			count += times->counts[at];
		*codes++ = pack_count(count);
	}
}

static bool same_total(const struct series *a, const struct series *b)
{
	return a->metric == b->metric && series_agree(a, b, "gpu") && series_agree(a, b, "engine");
}

/* In a sorted snapshot, an engine's series are neighbours. In any other, its sums come in parts. */
static int add_total_heat(struct sample *sample, const struct snapshot *interval)
{
	struct histogram sum = { 0 };
	int error = 0;

	for (size_t i = 0; i < interval->series_count && !error; i++) {
		const struct series *series = interval->series[i];

		if (measure_of(series->metric->id) < 0)
			continue;
		error = histogram_merge(&sum, &series->histogram);
		if (i + 1 < interval->series_count && same_total(series, interval->series[i + 1]))
			continue;
		add_heat(sample, MAX_HEAT_BYTES / 2, inventory_total_id(series_text(series, "gpu")),
			 series, &sum);
		histogram_free(&sum);
	}
	histogram_free(&sum);
	return error;
}

static void add_process_heat(struct sample *sample, const struct snapshot *interval, u64 kept_id)
{
	size_t most = sample->heat_size + MAX_HEAT_BYTES;

	snapshot_for_each(series, interval) {
		u64 id;

		if (measure_of(series->metric->id) < 0)
			continue;
		id = inventory_process_id(series);
		add_heat(sample, id == kept_id ? 2 * MAX_HEAT_BYTES : most, id, series,
			 &series->histogram);
	}
}

/* A frame leaves with its interval, or when the list is full and it is the least late. */
static int add_late_frames(struct top_history *history, const struct snapshot *interval)
{
	u64 end_ns = interval->offset_ns + interval->duration_ns;
	u64 span_ns = history_span_ns(history, HISTORY_SAMPLES);
	struct late_list *list = &history->late_frames;

	for (size_t at = list->count; at-- && history->count == HISTORY_SAMPLES;)
		if (list->items[at].at_ns + span_ns < end_ns)
			late_list_remove(list, at);
	late_list_for_each(frame, &interval->late_frames) {
		size_t at = 0;

		while (at < list->count && list->items[at].late_ns > frame->late_ns + JITTER_NS)
			at++;
		if (!late_list_has(list, frame) && late_list_insert(list, at, frame))
			return -ENOMEM;
		if (list->count > MAX_LATE_FRAMES)
			late_list_remove(list, MAX_LATE_FRAMES);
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
	u8 heat[2 * MAX_HEAT_BYTES];
	struct sample sample = { interval->duration_ns, points, 0, heat, 0 };

	if (add_total_heat(&sample, interval))
		return -ENOMEM;
	add_process_heat(&sample, interval, kept_id);
	add_points(&sample, interval);
	sample.points = duplicate(points, sample.point_count * sizeof(*points));
	sample.heat = duplicate(heat, sample.heat_size);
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
	late_list_clear(&history->late_frames);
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
		  const char *engine, struct heat_column *column)
{
	const struct sample *sample = sample_at(history, age);
	u16 code = engine ? engine_code(engine) : 0;
	struct heat heat;

	*column = (struct heat_column){ .first = BIN_COUNT };
	for (size_t at = 0; sample && at < sample->heat_size; at += sizeof(heat) + heat.length) {
		memcpy(&heat, sample->heat + at, sizeof(heat));
		if (heat.owner != (u32)id || heat.measure != measure ||
		    (engine && heat.engine != code))
			continue;
		for (int i = 0; i < heat.length; i++)
			column->counts[heat.first_bin + i] +=
				unpack_count(sample->heat[at + sizeof(heat) + i]);
		if (heat.first_bin < column->first)
			column->first = heat.first_bin;
		if (heat.first_bin + heat.length > column->end)
			column->end = heat.first_bin + heat.length;
	}
}
