// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Checks one parsed dump field by field, and makes a snapshot of it. */
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "snapshots/decimal.h"
#include "snapshots/dump.h"
#include "snapshots/dump_stream.h"
#include "snapshots/hardware.h"
#include "util/text.h"

#define MAX_SOURCES 1024
#define MAX_LATE_FRAMES 256
/* Indexes past our own ends count in those ends. One this far out can only be damage. */
#define MAX_BUCKET_INDEX 1024
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

struct reader {
	struct dump_stream *stream;
	struct snapshot *snapshot;
	const char *list; /* the place, for messages: an entry of this array, or the top */
	size_t index;
	const char *entry;
};

static PRINTF_LIKE(2) int damaged(const struct reader *reader, const char *format, ...)
{
	char line[40] = "", place[128] = "", fault[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(fault, sizeof(fault), format, arguments);
	va_end(arguments);
	if (reader->stream->dumps)
		snprintf(line, sizeof(line), " from line %zu", reader->stream->first_line + 1);
	if (reader->list)
		snprintf(place, sizeof(place), "%s[%zu]%s%.64s: ", reader->list, reader->index,
			 reader->entry ? ", " : "", reader->entry ? reader->entry : "");
	return log_error(-EINVAL, "%s is damaged%s: %s%s; mend it, or record it again",
			 reader->stream->name, line, place, fault);
}

/* NULL for what is no string, or has a NUL inside. */
static const char *text_of(const json_t *value)
{
	const char *text = json_string_value(value);

	return text && strlen(text) == json_string_length(value) ? text : NULL;
}

static int number_of(const json_t *value, enum metric_unit unit, u64 *number)
{
	int scale = unit_decimals(unit);
	double real = json_number_value(value);
	char digits[32];

	if (json_string_length(value) && !*json_string_value(value))
		return decimal_parse(json_string_value(value) + 1, scale, number);
	if (!json_is_number(value) || real < 0 || (unit == UNIT_COUNT && real != floor(real)))
		return -EINVAL;
	if (real < 1e6) {
		*number = (u64)llround(real * (double)unit_scale(unit));
		return 0;
	}
	snprintf(digits, sizeof(digits), "%.15g", real);
	return decimal_parse(digits, scale, number);
}

static int read_number(const struct reader *reader, const json_t *object, const char *key,
		       enum metric_unit unit, u64 *number)
{
	const json_t *value = json_object_get(object, key);
	int error = number_of(value, unit, number);

	if (!value)
		return damaged(reader, "\"%s\" is missing", key);
	if (error == -ERANGE)
		return damaged(reader, "\"%s\" is too large", key);
	return error ? damaged(reader, "\"%s\" must be a %snumber, 0 or more", key,
			       unit == UNIT_COUNT ? "whole " : "") :
		       0;
}

/* An optional field that is null counts as absent. */
static json_t *optional(const json_t *object, const char *key)
{
	json_t *value = json_object_get(object, key);

	return json_is_null(value) ? NULL : value;
}

static int read_optional_seconds(const struct reader *reader, const json_t *object, const char *key,
				 u64 *ns)
{
	return optional(object, key) ? read_number(reader, object, key, UNIT_SECONDS, ns) : 0;
}

static int read_optional_text(const struct reader *reader, const json_t *object, const char *key,
			      char *out, size_t size)
{
	const json_t *value = optional(object, key);

	if (value && !text_of(value))
		return damaged(reader, "\"%s\" must be a string", key);
	text_to_utf8(out, size, value ? text_of(value) : "", json_string_length(value));
	return 0;
}

static int read_optional_flag(const struct reader *reader, const json_t *object, const char *key,
			      bool *flag)
{
	const json_t *value = optional(object, key);

	*flag = json_is_true(value);
	return !value || json_is_boolean(value) ?
		       0 :
		       damaged(reader, "\"%s\" must be true or false", key);
}

static int read_source(struct reader *reader, json_t *object)
{
	const char *state = text_of(json_object_get(object, "state"));
	size_t count = reader->snapshot->source_count;
	struct source read = { 0 }, *source;

	while (!state || strcmp(state, source_state_name(read.state)) != 0)
		if (read.state++ == SOURCE_ACTIVE)
			return damaged(reader, "\"state\" must be active, silent or missing");
	if (read_optional_text(reader, object, "name", read.name, sizeof(read.name)) ||
	    read_optional_text(reader, object, "feed", read.feed, sizeof(read.feed)) ||
	    read_optional_text(reader, object, "code", read.code, sizeof(read.code)) ||
	    read_optional_text(reader, object, "why", read.why, sizeof(read.why)) ||
	    read_optional_text(reader, object, "remedy", read.remedy, sizeof(read.remedy)) ||
	    read_optional_flag(reader, object, "absent", &read.absent) ||
	    read_optional_seconds(reader, object, "observed_seconds", &read.observed_ns))
		return -EINVAL;
	if (!*read.name)
		return damaged(reader, "\"name\" is missing");
	if (count == MAX_SOURCES)
		return damaged(reader, "there are more than %d sources", MAX_SOURCES);
	source = snapshot_source(reader->snapshot, read.name);
	if (!source)
		return -ENOMEM;
	if (reader->snapshot->source_count == count)
		return damaged(reader, "an earlier source has the same name");
	*source = read;
	return 0;
}

static int read_buckets(const struct reader *reader, const json_t *buckets,
			struct histogram *histogram)
{
	/* From both ends inwards, so that the histogram grows once. */
	for (size_t step = 0, size = json_array_size(buckets); step < size; step++) {
		size_t at = (step + size - 1) % size;
		const json_t *pair = json_array_get(buckets, at), *first = json_array_get(pair, 0);
		double index = json_number_value(first);
		u64 count;

		if (!json_is_number(first) || index != floor(index) ||
		    fabs(index) > MAX_BUCKET_INDEX ||
		    number_of(json_array_get(pair, 1), UNIT_COUNT, &count) ||
		    histogram->count + count < count)
			return damaged(reader, "buckets[%zu] is not a bucket's index and its count",
				       at);
		if (histogram_add_bucket(histogram, (int)index, count))
			return -ENOMEM;
	}
	return 0;
}

static int read_histogram(const struct reader *reader, const json_t *object,
			  struct histogram *histogram)
{
	const json_t *buckets = json_object_get(object, "buckets");
	int error, top;
	u64 count = 0;

	if (!json_is_array(buckets))
		return damaged(reader, "\"buckets\" must be an array");
	if (read_number(reader, object, "count", UNIT_COUNT, &count) ||
	    read_number(reader, object, "sum", UNIT_SECONDS, &histogram->sum_ns) ||
	    read_optional_seconds(reader, object, "max", &histogram->max_ns))
		return -EINVAL;
	error = read_buckets(reader, buckets, histogram);
	if (error)
		return error;
	if (count != histogram->count)
		return damaged(reader, "\"count\" is %llu, but the buckets hold %llu", count,
			       histogram->count);
	/* A live read can see a value in its bucket before it has raised the maximum. */
	top = histogram->first + histogram->length - 1;
	if (!count)
		histogram->max_ns = 0;
	else if (!optional(object, "max") || histogram_index_of(histogram->max_ns) < top - 1)
		histogram->max_ns = histogram_bound_ns(top);
	return 0;
}

static int read_labels(const struct reader *reader, json_t *object, struct labels *labels)
{
	const char *key;
	json_t *value;

	if (object && !json_is_object(object))
		return damaged(reader, "\"labels\" must be an object");
	json_object_foreach(object, key, value) {
		if (!text_of(value))
			return damaged(reader, "the label \"%.64s\" must be a string", key);
		if (labels_set(labels, key, text_of(value)))
			return damaged(reader, "it has more than %d labels", MAX_LABELS);
	}
	return 0;
}

static int read_series(struct reader *reader, json_t *object)
{
	const char *kind = text_of(json_object_get(object, "kind"));
	size_t count = reader->snapshot->series_count;
	struct labels labels = { 0 };
	const struct metric *metric;
	struct series *series;

	if (!reader->entry)
		return damaged(reader, "\"name\" must be a string");
	/* A later release may add metrics, but none with such a name. */
	if (!*reader->entry || reader->entry[strspn(reader->entry, NAME_CHARACTERS)])
		return damaged(reader, "\"name\" must be of small letters, digits and _");
	metric = metric_find(reader->entry);
	if (!metric) {
		reader->stream->unknown_series++;
		return 0;
	}
	if (hardware_is_derived(metric->id))
		return 0;
	if (!kind || strcmp(kind, metric_kind_name(metric->kind)) != 0)
		return damaged(reader, "\"kind\" must be \"%s\"", metric_kind_name(metric->kind));
	if (read_labels(reader, optional(object, "labels"), &labels))
		return -EINVAL;
	series = snapshot_series(reader->snapshot, metric->id, &labels);
	if (!series)
		return -ENOMEM;
	if (reader->snapshot->series_count == count)
		return damaged(reader, "an earlier series has the same name and labels");
	if (read_optional_flag(reader, object, "estimate", &series->estimate))
		return -EINVAL;
	if (metric->kind == KIND_HISTOGRAM)
		return read_histogram(reader, object, &series->histogram);
	return read_number(reader, object, "value", metric->unit, &series->value);
}

static int read_late_frame(struct reader *reader, json_t *object)
{
	struct late_frame frame;

	/* They come worst first. */
	if (reader->index >= MAX_LATE_FRAMES)
		return 0;
	late_frame_from_json(&frame, object);
	while (strcmp(reader->list, late_kind_key(frame.kind)) != 0)
		frame.kind++;
	return snapshot_add_late_frame(reader->snapshot, &frame);
}

static int read_list(struct reader top, const json_t *dump, const char *key,
		     int (*read_entry)(struct reader *reader, json_t *entry))
{
	const json_t *list = optional(dump, key);
	size_t at, batched = read_entry == read_series ? top.stream->batched_series : 0;
	json_t *entry;

	if (list && !json_is_array(list))
		return damaged(&top, "\"%s\" must be an array", key);
	top.list = key;
	json_array_foreach(list, at, entry) {
		int error;

		if (batched && !at)
			continue;
		top.index = batched ? batched + at - 1 : at;
		top.entry = text_of(json_object_get(entry, "name"));
		error = json_is_object(entry) ? read_entry(&top, entry) :
						damaged(&top, "it must be an object");
		if (error)
			return error;
	}
	return 0;
}

/* jansson takes 8 and 8.0 for different values, and so would diff and merge. */
static void drop_zero_fractions(json_t *context)
{
	const char *key;
	json_t *value;

	json_object_foreach(context, key, value) {
		double real = json_real_value(value);

		if (json_is_real(value) && real == floor(real) && fabs(real) < 0x1p53)
			json_object_iter_set_new(context, json_object_key_to_iter(key),
						 json_integer((json_int_t)real));
	}
}

static int check_format(const struct reader *reader, const json_t *dump)
{
	const char *format = text_of(json_object_get(dump, "format")), *name = reader->stream->name;

	if (!format)
		return log_error(
			-EINVAL,
			"%s is JSON, but not a gpu-top dump: it has no \"format\"; gpu-top "
			"hist --json writes one",
			name);
	if (!strcmp(format, DUMP_FORMAT))
		return 0;
	if (!strncmp(format, "gpu-top/", 8) && format[8] >= '1' && format[8] <= '9')
		return log_error(-EINVAL,
				 "%s has the format %.32s, newer than the " DUMP_FORMAT
				 " that this gpu-top reads; upgrade gpu-top",
				 name, format);
	return log_error(-EINVAL,
			 "%s is not a gpu-top dump: its format is \"%.32s\", not " DUMP_FORMAT
			 "; gpu-top hist --json writes one",
			 name, format);
}

int dump_read_batch(struct dump_stream *stream, json_t *dump, struct snapshot *snapshot)
{
	struct reader top = { stream, snapshot };

	return check_format(&top, dump) ?: read_list(top, dump, "series", read_series);
}

int dump_read(struct dump_stream *stream, json_t *dump, struct snapshot *snapshot)
{
	const json_t *start = optional(dump, "start_time");
	struct reader top = { stream, snapshot };
	int error;

	if (check_format(&top, dump) ||
	    read_number(&top, dump, "duration_seconds", UNIT_SECONDS, &snapshot->duration_ns) ||
	    read_optional_seconds(&top, dump, "offset_seconds", &snapshot->offset_ns))
		return -EINVAL;
	if (start &&
	    (!text_of(start) || decimal_parse_time(text_of(start), &snapshot->start_unix_ns)))
		return damaged(&top, "\"start_time\" must be a time such as 2026-01-31T09:30:00Z");
	snapshot->context = json_incref(optional(dump, "context"));
	if (snapshot->context && !json_is_object(snapshot->context))
		return damaged(&top, "\"context\" must be an object");
	drop_zero_fractions(snapshot->context);
	if (!optional(dump, "series"))
		return damaged(&top, "\"series\" is missing");
	error = read_list(top, dump, "sources", read_source);
	error = error ? error : read_list(top, dump, "series", read_series);
	for (enum late_kind kind = LATE_FLIP; kind < LATE_KINDS && !error; kind++)
		error = read_list(top, dump, late_kind_key(kind), read_late_frame);
	return error;
}
