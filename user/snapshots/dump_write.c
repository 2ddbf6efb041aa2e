// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * Writes a dump. jansson spells all text, but its numbers are doubles, which lose nanoseconds
 * after some weeks of summed time: those are spelled here.
 */
#include <errno.h>
#include <string.h>

#include "snapshots/apps.h"
#include "snapshots/decimal.h"
#include "snapshots/dump.h"
#include "util/text.h"

/* ASCII only: a dump is often printed, and a name must not reach the terminal as it is. */
#define STYLE (JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15))

json_t *dump_source_json(const struct source *source)
{
	json_t *object = json_object();

	if (text_set_json(object, "name", source->name) ||
	    text_set_json(object, "state", source_state_name(source->state)) ||
	    (source->absent && json_object_set_new(object, "absent", json_true())) ||
	    text_set_json(object, "feed", source->feed) ||
	    text_set_json(object, "code", source->code) ||
	    text_set_json(object, "why", source->why) ||
	    text_set_json(object, "remedy", source->remedy) ||
	    ((source->observed_ns || source->state != SOURCE_MISSING) &&
	     json_object_set_new(object, "observed_seconds",
				 json_real((double)source->observed_ns / NS_PER_S)))) {
		json_decref(object);
		return NULL;
	}
	return object;
}

static void write_seconds(FILE *file, const char *key, u64 ns)
{
	fprintf(file, ", \"%s\": %s", key, decimal_seconds(ns).text);
}

static int write_source(FILE *file, const struct source *source)
{
	json_t *object = dump_source_json(source);
	bool observed = !json_object_del(object, "observed_seconds");

	if (!object)
		return -ENOMEM;
	fputc('{', file);
	json_dumpf(object, file, STYLE | JSON_EMBED);
	if (observed)
		write_seconds(file, "observed_seconds", source->observed_ns);
	fputc('}', file);
	json_decref(object);
	return 0;
}

/* By name, so that the order of a merge does not show. */
static const struct source *source_after(const struct snapshot *snapshot, const struct source *last)
{
	const struct source *next = NULL;

	for (size_t i = 0; i < snapshot->source_count; i++) {
		const struct source *source = &snapshot->sources[i];

		if ((!last || strcmp(source->name, last->name) > 0) &&
		    (!next || strcmp(source->name, next->name) < 0))
			next = source;
	}
	return next;
}

static void write_histogram(FILE *file, const struct histogram *histogram)
{
	const char *comma = "";

	fprintf(file, ", \"count\": %llu", histogram->count);
	write_seconds(file, "sum", histogram->sum_ns);
	if (histogram->count) {
		write_seconds(file, "max", histogram->max_ns);
		write_seconds(file, "p50", histogram_quantile_ns(histogram, 0.5));
		write_seconds(file, "p90", histogram_quantile_ns(histogram, 0.9));
		write_seconds(file, "p99", histogram_quantile_ns(histogram, 0.99));
	}
	fputs(", \"buckets\": [", file);
	for (int i = 0; i < histogram->length; i++) {
		if (!histogram->counts[i])
			continue;
		fprintf(file, "%s[%d, %llu]", comma, histogram->first + i, histogram->counts[i]);
		comma = ", ";
	}
	fputc(']', file);
}

static int write_series(FILE *file, const struct series *series)
{
	const struct metric *metric = series->metric;
	json_t *labels = series_labels_json(series);

	if (!labels)
		return -ENOMEM;
	fprintf(file, "{\"name\": \"%s\", \"kind\": \"%s\", \"labels\": ", metric->name,
		metric_kind_name(metric->kind));
	json_dumpf(labels, file, STYLE);
	json_decref(labels);
	if (series->estimate)
		fputs(", \"estimate\": true", file);
	if (metric->kind == KIND_HISTOGRAM)
		write_histogram(file, &series->histogram);
	else
		fprintf(file, ", \"value\": %s", decimal_value(metric->unit, series->value).text);
	fputc('}', file);
	return 0;
}

static int write_late_frames(FILE *file, const struct snapshot *snapshot, enum late_kind kind)
{
	size_t count = 0;

	late_list_for_each(frame, &snapshot->late_frames) {
		json_t *object;

		if (frame->kind != kind)
			continue;
		object = late_frame_to_json(frame);
		if (!object)
			return -ENOMEM;
		if (count++)
			fputs(", ", file);
		else
			fprintf(file, ", \"%s\": [", late_kind_key(kind));
		json_dumpf(object, file, STYLE | JSON_SORT_KEYS);
		json_decref(object);
	}
	if (count)
		fputc(']', file);
	return 0;
}

/* For scripts. They follow from the series, so a reader passes over them. */
static int write_apps(FILE *file, const struct snapshot *snapshot)
{
	json_t *apps = app_list_json(snapshot);

	if (json_array_size(apps)) {
		fputs(", \"apps\": ", file);
		json_dumpf(apps, file, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
	}
	json_decref(apps);
	return apps ? 0 : -ENOMEM;
}

static int write_dump(FILE *file, const struct snapshot *snapshot, bool with_offset,
		      const json_t *findings)
{
	int error = 0;

	fputs("{\"format\": \"" DUMP_FORMAT "\"", file);
	if (snapshot->start_unix_ns)
		fprintf(file, ", \"start_time\": \"%s\"",
			decimal_time(snapshot->start_unix_ns, with_offset).text);
	if (with_offset)
		write_seconds(file, "offset_seconds", snapshot->offset_ns);
	write_seconds(file, "duration_seconds", snapshot->duration_ns);
	if (findings) {
		fputs(", \"findings\": ", file);
		json_dumpf(findings, file, STYLE);
	}
	fputs(", \"context\": {", file);
	if (snapshot->context)
		json_dumpf(snapshot->context, file, STYLE | JSON_EMBED | JSON_SORT_KEYS);
	fputs("}, \"sources\": [", file);
	for (const struct source *source = source_after(snapshot, NULL); !error && source;) {
		error = write_source(file, source);
		source = source_after(snapshot, source);
		fputs(source ? ", " : "", file);
	}
	fputs("], \"series\": [", file);
	for (size_t i = 0; !error && i < snapshot->series_count; i++) {
		fputs(i ? ", " : "", file);
		error = write_series(file, snapshot->series[i]);
	}
	fputc(']', file);
	error = error ? error : write_apps(file, snapshot);
	for (enum late_kind kind = LATE_FLIP; kind < LATE_KINDS && !error; kind++)
		error = write_late_frames(file, snapshot, kind);
	fputs("}\n", file);
	return error;
}

int dump_write(FILE *file, const struct snapshot *snapshot)
{
	return write_dump(file, snapshot, snapshot->offset_ns, NULL);
}

int dump_write_interval(FILE *file, const struct snapshot *snapshot)
{
	return write_dump(file, snapshot, true, NULL);
}

int dump_write_findings(FILE *file, const struct snapshot *snapshot, bool is_interval,
			json_t *findings)
{
	int error = findings ? write_dump(file, snapshot, is_interval || snapshot->offset_ns,
					  findings) :
			       -ENOMEM;

	json_decref(findings);
	return error;
}
