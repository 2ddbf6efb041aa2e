// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Finds where each dump ends, which jansson cannot do on a pipe without blocking. */
#include "snapshots/dump_stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "snapshots/dump.h"

/* A double holds any 15 digits. */
#define EXACT_DIGITS 15
/* Parsed, JSON takes ten times the memory of its text. */
#define BATCH_BYTES (64 << 10)
#define LONG_NUMBER_MARK "\"\\u0000"

static int make_room(struct dump_stream *stream)
{
	size_t room = stream->room ? 2 * stream->room : 4096;
	char *text;

	if (stream->length + stream->batched_bytes + 2 * sizeof(LONG_NUMBER_MARK) > DUMP_MAX_BYTES)
		return log_error(-EINVAL,
				 "%s: a dump of more than %d MiB is too large; record with -i, or "
				 "with --by name",
				 stream->name, DUMP_MAX_BYTES >> 20);
	if (stream->length + 2 * sizeof(LONG_NUMBER_MARK) <= stream->room)
		return 0;
	text = realloc(stream->text, room);
	if (!text)
		return -ENOMEM;
	stream->text = text;
	stream->room = room;
	return 0;
}

/* Hides a long number from jansson, which would round it or refuse it. */
static void end_number(struct dump_stream *stream)
{
	size_t digits = stream->length - stream->token, mark = sizeof(LONG_NUMBER_MARK) - 1;
	char *number = stream->text + stream->token;

	stream->in_number = false;
	if (digits <= EXACT_DIGITS || stream->verbatim)
		return;
	memmove(number + mark, number, digits);
	memcpy(number, LONG_NUMBER_MARK, mark);
	stream->length += mark;
	stream->text[stream->length++] = '"';
}

static bool last_token_is(const struct dump_stream *stream, const char *text)
{
	return stream->length - stream->token >= strlen(text) &&
	       !memcmp(stream->text + stream->token, text, strlen(text));
}

/* Follows strings, numbers and brackets. Returns whether the dump ends with this byte. */
static bool follow(struct dump_stream *stream, char byte)
{
	bool starts_number = (byte >= '0' && byte <= '9') || byte == '-';

	if (stream->in_string) {
		stream->in_string = stream->escaped || byte != '"';
		stream->escaped = !stream->escaped && byte == '\\';
		return byte == '\n'; /* a cut line: do not read on into the next */
	}
	if (stream->in_number) {
		if (starts_number || byte == '.' || byte == 'e' || byte == 'E' || byte == '+')
			return false;
		end_number(stream);
	}
	if (byte == '"' || starts_number) {
		stream->token = stream->length;
		stream->in_string = !starts_number;
		stream->in_number = starts_number;
	} else if (byte == '{' || byte == '[') {
		if (stream->depth == 1 && byte == '[' && last_token_is(stream, "\"series\""))
			stream->batch = stream->length + 1;
		if (++stream->depth == 2)
			stream->verbatim = last_token_is(stream, "\"context\"") ||
					   last_token_is(stream, "\"late_frames\"") ||
					   last_token_is(stream, "\"app_late_frames\"") ||
					   last_token_is(stream, "\"app_pauses\"");
	} else if (byte == '}' || byte == ']') {
		stream->verbatim &= stream->depth > 2;
		if (stream->depth == 2)
			stream->batch = 0;
		return !--stream->depth;
	}
	return false;
}

static int syntax_fault(const struct dump_stream *stream, const json_error_t *error, bool at_end)
{
	size_t line = stream->first_line + stream->batched_lines +
		      (size_t)(error->line > 0 ? error->line : 1);

	/* jansson takes most allocations that fail for faults of the text. */
	if (errno == ENOMEM || json_error_code(error) == json_error_out_of_memory)
		return -ENOMEM;
	if (!at_end || (size_t)error->position < stream->length)
		return log_error(-EINVAL,
				 "%s: line %zu is not valid JSON: %s; mend it, or copy "
				 "the file again",
				 stream->name, line, error->text);
	if (!stream->dumps)
		return log_error(
			-EINVAL,
			"%s is cut short: it ends inside its JSON; copy or record it again",
			stream->name);
	log_note(
		"%s is cut short in line %zu, as by a full disk; only the whole dumps before it were read",
		stream->name, line);
	return 0;
}

static json_t *load(const struct dump_stream *stream, size_t length, json_error_t *fault)
{
	errno = 0;
	return json_loadb(stream->text, length, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, fault);
}

static int parse_text(struct dump_stream *stream, struct snapshot *snapshot)
{
	json_error_t fault;
	json_t *dump = load(stream, stream->length, &fault);
	int error;

	if (!dump) {
		error = syntax_fault(stream, &fault, !snapshot);
	} else if (snapshot) {
		snapshot_move(snapshot, &stream->early);
		error = dump_read(stream, dump, snapshot);
		stream->dumps += !error;
	} else {
		error = log_error(-EINVAL, "%s is cut short; copy it again", stream->name);
	}
	json_decref(dump);
	stream->length = stream->token = stream->batch = 0;
	stream->batched_series = stream->batched_bytes = stream->batched_lines = 0;
	return error;
}

/* What comes before the list is parsed with each batch, so a batch is at least as long as that. */
static bool batch_is_due(const struct dump_stream *stream)
{
	return stream->batch && stream->depth == 2 && !stream->in_string &&
	       stream->length > 2 * stream->batch + BATCH_BYTES;
}

/* Behind a series: reads those that the text holds, and drops them from it. */
static int parse_batch(struct dump_stream *stream)
{
	json_error_t fault;
	json_t *dump;
	int error = 0;

	stream->text[stream->length] = ']';
	stream->text[stream->length + 1] = '}';
	dump = load(stream, stream->length + 2, &fault);
	if (!dump)
		return syntax_fault(stream, &fault, false);
	if (json_object_get(dump, "format")) {
		error = dump_read_batch(stream, dump, &stream->early);
		stream->batched_series +=
			json_array_size(json_object_get(dump, "series")) - !!stream->batched_series;
		stream->batched_bytes += stream->length - stream->batch - 1;
		while (stream->length > stream->batch)
			stream->batched_lines += stream->text[--stream->length] == '\n';
		stream->token = stream->length;
		stream->text[stream->length++] = '0';
	} else {
		stream->batch = 0; /* what the series mean is not known yet */
	}
	json_decref(dump);
	return error;
}

/* Byte order marks are there when files that have one were joined. */
static bool may_lie_between_dumps(char byte)
{
	return byte && strchr(" \t\r\n\xef\xbb\xbf", byte);
}

ssize_t dump_stream_push(struct dump_stream *stream, const char *bytes, size_t length,
			 struct snapshot *snapshot)
{
	for (size_t i = 0; i < length; i++) {
		bool ends;
		int error;

		stream->lines += bytes[i] == '\n';
		if (!stream->length) {
			if (may_lie_between_dumps(bytes[i]))
				continue;
			if (bytes[i] != '{')
				return log_error(-EINVAL,
						 "%s: line %zu is not a gpu-top dump, which starts "
						 "with {; gpu-top hist --json writes one",
						 stream->name, stream->lines + 1);
			stream->first_line = stream->lines;
		}
		error = make_room(stream);
		if (error)
			return error;
		ends = follow(stream, bytes[i]);
		stream->text[stream->length++] = bytes[i];
		if (ends) {
			error = parse_text(stream, snapshot);
			return error ? error : (ssize_t)i + 1;
		}
		error = bytes[i] == '}' && batch_is_due(stream) ? parse_batch(stream) : 0;
		if (error)
			return error;
	}
	return (ssize_t)length;
}

int dump_stream_end(struct dump_stream *stream)
{
	if (stream->length)
		return parse_text(stream, NULL);
	if (!stream->dumps)
		return log_error(-EINVAL, "%s is empty; gpu-top hist --json writes a dump",
				 stream->name);
	return 0;
}

void dump_stream_free(struct dump_stream *stream)
{
	free(stream->text);
	snapshot_clear(&stream->early);
	*stream = (struct dump_stream){ 0 };
}

static bool sum_overflows(u64 a, u64 b)
{
	return a + b < a;
}

static bool series_overflows(const struct snapshot *into, const struct series *from)
{
	const struct series *sum = snapshot_find_like(into, from->metric->id, from);

	return sum && from->metric->kind != KIND_GAUGE &&
	       (sum_overflows(sum->value, from->value) ||
		sum_overflows(sum->histogram.count, from->histogram.count) ||
		sum_overflows(sum->histogram.sum_ns, from->histogram.sum_ns));
}

int dump_merge(const char *name, struct snapshot *into, struct snapshot *from)
{
	const char *full = sum_overflows(into->duration_ns, from->duration_ns) ? "the time" : NULL;

	snapshot_for_each(series, from)
		if (series_overflows(into, series))
			full = series->metric->name;
	if (full)
		return log_error(-EINVAL,
				 "%s: with this dump %s adds up to more than 2^64, or 584 years; "
				 "merge fewer",
				 name, full);
	return snapshot_absorb(into, from);
}
