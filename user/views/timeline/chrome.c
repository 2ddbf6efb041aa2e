// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Chrome trace JSON, which Perfetto and chrome://tracing open. */
#include <math.h>
#include <string.h>

#include "views/timeline/writer.h"

#define MAX_ROWS 4096
#define OPENING "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n"

/* Fifteen digits keep microseconds exact to the nanosecond for eleven days. */
#define DIGITS 15
#define EVERY_DIGIT 17
#define JSON_STYLE(digits) (JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(digits))

/* A viewer takes these numbers for pids and tids. They are clear of 0, which it calls the kernel's. */
#define FIRST_GROUP 1
#define FIRST_ROW 1000

struct chrome_trace {
	struct timeline_writer *writer;
	u64 events;
	json_t *groups; /* by name: its number, and its tracks' rows */
	json_int_t row_count;
};

static void write_event(struct chrome_trace *trace, json_t *event, int digits)
{
	char line[2048];
	size_t length = event ? json_dumpb(event, line, sizeof(line), JSON_STYLE(digits)) : 0;

	if (length && length <= sizeof(line)) {
		fputs(trace->events++ ? ",\n" : OPENING, trace->writer->file);
		fwrite(line, 1, length, trace->writer->file);
	}
	json_decref(event);
}

static void write_metadata(struct chrome_trace *trace, const char *kind, json_int_t group,
			   json_int_t row, const char *key, json_t *value)
{
	write_event(trace,
		    json_pack("{sssssIsIs{so}}", "ph", "M", "name", kind, "pid", group, "tid", row,
			      "args", key, value),
		    DIGITS);
}

/* Rows are numbered as they first appear, so this is what keeps the engines on top. */
static json_int_t rank_of(const struct mark *mark)
{
	static const char *const order[] = { "run",  "busy",	   "resident", "work-period",
					     "wait", "preemption", "latency",  "late-frame",
					     "flip", "vblank",	   "stage",    "fault" };
	size_t rank = 0;

	while (rank < ARRAY_SIZE(order) && strcmp(order[rank], mark->category) != 0)
		rank++;
	return (json_int_t)rank;
}

static json_t *find_group(struct chrome_trace *trace, const char *name)
{
	json_t *group = json_object_get(trace->groups, name);
	json_int_t number = FIRST_GROUP + (json_int_t)json_object_size(trace->groups);

	if (group)
		return group;
	if (!trace->groups)
		trace->groups = json_object();
	group = json_pack("[I{}]", number);
	write_metadata(trace, "process_name", number, 0, "name", json_string(name));
	return json_object_set_new(trace->groups, name, group) ? NULL : group;
}

/*
 * Slices that overlap, as waits do, spread over further rows of their track. A row is [its number,
 * where its last slice ends]. Returns the number, or 0.
 */
static json_int_t find_row(struct chrome_trace *trace, json_t *group, const struct mark *mark)
{
	json_t *tracks = json_array_get(group, 1), *rows = json_object_get(tracks, mark->track),
	       *row;
	json_int_t number = FIRST_ROW + trace->row_count;
	json_int_t owner = json_integer_value(json_array_get(group, 0));
	size_t index;

	json_array_foreach(rows, index, row) {
		json_t *end = json_array_get(row, 1);

		if (mark->shape == MARK_SLICE &&
		    (json_int_t)mark->start_ns < json_integer_value(end))
			continue;
		if (mark->shape == MARK_SLICE)
			json_integer_set(end, (json_int_t)mark->end_ns);
		return json_integer_value(json_array_get(row, 0));
	}
	if (trace->row_count == MAX_ROWS ||
	    (!rows && json_object_set_new(tracks, mark->track, rows = json_array())))
		return 0;
	json_array_append_new(rows, json_pack("[II]", number, (json_int_t)mark->end_ns));
	trace->row_count++;
	write_metadata(trace, "thread_sort_index", owner, number, "sort_index",
		       json_integer(rank_of(mark)));
	write_metadata(trace, "thread_name", owner, number, "name",
		       index ? json_sprintf("%s (%zu)", mark->track, index + 1) :
			       json_string(mark->track));
	return number;
}

static json_t *arguments(const struct mark *mark)
{
	json_t *all = json_object();

	if (mark->pid[0])
		json_object_set_new(all, "pid", json_string(mark->pid));
	if (mark->value_name)
		json_object_set_new(all, mark->value_name, json_integer((json_int_t)mark->value));
	if (mark->estimate)
		json_object_set_new(all, "estimate", json_true());
	if (mark->preempted)
		json_object_set_new(all, "preempted", json_true());
	if (mark->unfinished)
		json_object_set_new(all, "unfinished", json_true());
	return all;
}

static double microseconds(u64 ns)
{
	return (double)ns / NS_PER_US;
}

static void write_on_row(struct chrome_trace *trace, json_t *group, const struct mark *mark)
{
	json_int_t row = find_row(trace, group, mark);
	double start_us = microseconds(mark->start_ns);
	/*
	 * Perfetto multiplies by 1,000 and cuts off, so 1.001 starts a nanosecond early: inside the
	 * slice before, which costs one of the two. The next double up does not.
	 */
	bool reads_early = (u64)(start_us * NS_PER_US) < mark->start_ns;
	json_t *event;

	if (!row) {
		trace->writer->dropped++;
		return;
	}
	event = json_pack("{sssssssOsIsfso}", "ph", mark->shape == MARK_SLICE ? "X" : "i", "name",
			  mark->name, "cat", mark->category, "pid", json_array_get(group, 0), "tid",
			  row, "ts", reads_early ? nextafter(start_us, INFINITY) : start_us, "args",
			  arguments(mark));
	if (mark->shape == MARK_SLICE)
		json_object_set_new(event, "dur",
				    json_real(microseconds(mark->end_ns - mark->start_ns)));
	else
		json_object_set_new(event, "s", json_string("t"));
	write_event(trace, event, reads_early ? EVERY_DIGIT : DIGITS);
}

static void write_preemption(struct chrome_trace *trace, json_t *group, const struct mark *run)
{
	struct mark mark = *run;
	size_t length = strnlen(run->track, sizeof(mark.track) - sizeof(" preemptions"));

	memcpy(mark.track + length, " preemptions", sizeof(" preemptions"));
	mark.shape = MARK_INSTANT;
	mark.category = "preemption";
	mark.start_ns = run->end_ns;
	write_on_row(trace, group, &mark);
}

static void chrome_write(struct timeline_writer *writer, const struct mark *mark)
{
	struct chrome_trace *trace = writer->state;
	json_t *group;

	trace->writer = writer;
	group = find_group(trace, mark->group);
	if (!group)
		trace->writer->dropped++;
	else if (mark->shape != MARK_COUNTER)
		write_on_row(trace, group, mark);
	else
		write_event(trace,
			    json_pack("{sssssOsfs{sf}}", "ph", "C", "name", mark->track, "pid",
				      json_array_get(group, 0), "ts", microseconds(mark->start_ns),
				      "args", "value", mark->value),
			    DIGITS);
	if (group && mark->preempted)
		write_preemption(trace, group, mark);
}

static void chrome_finish(struct timeline_writer *writer, const json_t *about)
{
	const struct chrome_trace *trace = writer->state;

	fprintf(writer->file, "%s\n],\"otherData\":", trace->events ? "" : OPENING);
	if (json_dumpf(about, writer->file, JSON_STYLE(DIGITS)))
		fputs("{}", writer->file);
	fputs("}\n", writer->file);
}

static void chrome_close(struct timeline_writer *writer)
{
	json_decref(((struct chrome_trace *)writer->state)->groups);
}

const struct timeline_format chrome_format = {
	".json", sizeof(struct chrome_trace), chrome_write, chrome_finish, chrome_close,
};
