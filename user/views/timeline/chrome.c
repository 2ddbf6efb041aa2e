// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Chrome trace JSON, which Perfetto and chrome://tracing open. */
#include <math.h>

#include "views/timeline/details.h"
#include "views/timeline/writer.h"

#define OPENING "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n"

/* Fifteen digits keep microseconds exact to the nanosecond for eleven days. */
#define DIGITS 15
#define EVERY_DIGIT 17
#define JSON_STYLE(digits) (JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(digits))

/* A viewer takes groups for pids and rows for tids, so their numbers must not meet. */
#define ROW_TID(row) (MAX_ROWS + (int)(row)->number)

static void write_event(struct timeline_writer *writer, json_t *event, int digits)
{
	char line[8192];
	size_t length = event ? json_dumpb(event, line, sizeof(line), JSON_STYLE(digits)) : 0;

	if (length && length <= sizeof(line)) {
		fputs(writer->written++ ? ",\n" : OPENING, writer->file);
		fwrite(line, 1, length, writer->file);
	}
	json_decref(event);
}

static void write_metadata(struct timeline_writer *writer, const char *kind, u32 group, int tid,
			   const char *key, json_t *value)
{
	write_event(writer,
		    json_pack("{sssssisis{so}}", "ph", "M", "name", kind, "pid", group, "tid", tid,
			      "args", key, value),
		    DIGITS);
}

static void declare(struct timeline_writer *writer, const struct row *row, const struct mark *mark)
{
	char name[sizeof(mark->track) + 16];

	if (row->new_group)
		write_metadata(writer, "process_name", row->group, 0, "name",
			       json_string(mark->group));
	if (mark->shape == MARK_COUNTER)
		return;
	rows_title(row, mark, name, sizeof(name));
	write_metadata(writer, "thread_sort_index", row->group, ROW_TID(row), "sort_index",
		       json_integer(rows_rank(mark)));
	write_metadata(writer, "thread_name", row->group, ROW_TID(row), "name", json_string(name));
}

static double microseconds(u64 ns)
{
	return (double)ns / NS_PER_US;
}

/* Takes over `event`, and puts it where the mark starts. */
static void write_at(struct timeline_writer *writer, const struct row *row, const struct mark *mark,
		     json_t *event)
{
	double start_us = microseconds(mark->start_ns);
	/*
	 * Perfetto multiplies by 1,000 and cuts off, so 1.001 starts a nanosecond early: inside the
	 * slice before, which costs one of the two. The next double up does not.
	 */
	bool reads_early = (u64)(start_us * NS_PER_US) < mark->start_ns;

	json_object_set_new(event, "pid", json_integer(row->group));
	json_object_set_new(event, "tid", json_integer(ROW_TID(row)));
	json_object_set_new(event, "ts",
			    json_real(reads_early ? nextafter(start_us, INFINITY) : start_us));
	write_event(writer, event, reads_early ? EVERY_DIGIT : DIGITS);
}

static void write_flows(struct timeline_writer *writer, const struct row *row,
			const struct mark *mark, const char *phase)
{
	for (unsigned int i = 0; i < mark->flow_count; i++)
		write_at(writer, row, mark,
			 json_pack("{sssssssI}", "ph", phase, "name", "frame", "cat", "flow", "id",
				   (json_int_t)mark->flows[i]));
}

/* A flow's end takes the next slice of its row, and any other step the one that it lies in. */
static void write_on_row(struct timeline_writer *writer, const struct row *row,
			 const struct mark *mark)
{
	bool slice = mark->shape == MARK_SLICE;
	json_t *event = json_pack("{ssssssso}", "ph", slice ? "X" : "i", "name", mark->name, "cat",
				  mark->category, "args", mark_details(mark));

	if (slice)
		json_object_set_new(event, "dur",
				    json_real(microseconds(mark->end_ns - mark->start_ns)));
	else
		json_object_set_new(event, "s", json_string("t"));
	if (mark->step == FLOW_FLIP)
		write_flows(writer, row, mark, "f");
	write_at(writer, row, mark, event);
	if (mark->step == FLOW_FRAME || mark->step == FLOW_JOB)
		write_flows(writer, row, mark, mark->step == FLOW_FRAME ? "s" : "t");
}

static void chrome_write(struct timeline_writer *writer, const struct mark *mark)
{
	struct row row;

	if (!rows_place(&writer->rows, mark->group, mark, &row)) {
		writer->dropped++;
		return;
	}
	if (row.is_new)
		declare(writer, &row, mark);
	if (mark->shape != MARK_COUNTER)
		write_on_row(writer, &row, mark);
	else
		write_event(writer,
			    json_pack("{sssssisfs{sf}}", "ph", "C", "name", mark->track, "pid",
				      row.group, "ts", microseconds(mark->start_ns), "args",
				      "value", mark->value),
			    DIGITS);
}

static void chrome_finish(struct timeline_writer *writer, const json_t *about,
			  const struct snapshot *total)
{
	json_t *all = json_deep_copy(about);

	if (writer->origin_ns)
		json_object_set_new(all, "time_origin_ns",
				    json_integer((json_int_t)writer->origin_ns));
	fprintf(writer->file, "%s\n],\"otherData\":", writer->written ? "" : OPENING);
	if (json_dumpf(all, writer->file, JSON_STYLE(DIGITS)))
		fputs("{}", writer->file);
	fputs("}\n", writer->file);
	json_decref(all);
}

const struct timeline_format chrome_format = { chrome_write, chrome_finish };
