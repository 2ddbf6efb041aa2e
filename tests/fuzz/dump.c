// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Any bytes as a dump: what is accepted is written back without loss, and every view can show it. */
#include <stdlib.h>
#include <string.h>

#include "snapshots/dump.h"
#include "snapshots/dump_stream.h"
#include "views/text/hist_csv.h"
#include "views/text/hist.h"
#include "views/html/report.h"
#include "views/timeline/steps.h"

/* Replaces `snapshot` with the dump in `text`; several in a row read as their merge. */
static int dump_parse(const char *text, size_t length, const char *name, struct snapshot *snapshot)
{
	struct dump_stream stream = { .name = name };
	struct snapshot part = { 0 };
	int error = 0;

	snapshot_clear(snapshot);
	for (size_t at = 0, merged = 0; at < length && !error; merged = stream.dumps) {
		ssize_t taken = dump_stream_push(&stream, text + at, length - at, &part);

		if (taken < 0)
			error = (int)taken;
		else if (stream.dumps > merged)
			error = dump_merge(name, snapshot, &part);
		at += (size_t)taken;
	}
	error = error ? error : dump_stream_end(&stream);
	if (error)
		snapshot_clear(snapshot);
	snapshot_clear(&part);
	dump_stream_free(&stream);
	return error;
}

static char *written(struct snapshot *snapshot)
{
	char *text = NULL;
	size_t length;
	FILE *file = open_memstream(&text, &length);

	snapshot_sort(snapshot);
	if (dump_write(file, snapshot) || fclose(file))
		abort();
	return text;
}

static void check_round_trip(struct snapshot *snapshot)
{
	struct snapshot again = { 0 };
	char *text = written(snapshot);

	if (dump_parse(text, strlen(text), "written", &again) ||
	    again.series_count != snapshot->series_count ||
	    again.duration_ns != snapshot->duration_ns)
		abort();
	snapshot_for_each(series, snapshot) {
		struct labels labels = series_labels(series);
		const struct series *copy = snapshot_find(&again, series->metric->id, &labels);

		if (!copy || copy->value != series->value ||
		    copy->histogram.count != series->histogram.count ||
		    copy->histogram.sum_ns != series->histogram.sum_ns)
			abort();
	}
	snapshot_clear(&again);
	free(text);
}

static void show_timeline(const struct snapshot *snapshot, const char *name)
{
	struct timeline_writer writer;
	struct steps steps = { &writer };
	json_t *about = json_object();

	timeline_writer_open(&writer, stdout, name);
	steps_add(&steps, snapshot);
	steps_finish(&steps);
	timeline_finish(&writer, about, snapshot);
	timeline_writer_close(&writer);
	json_decref(about);
}

static void show(const struct snapshot *snapshot)
{
	static struct heat heat;
	struct findings findings = { 0 };

	findings_make(&findings, snapshot, NULL);
	hist_text_write(stdout, &(struct hist_view){ snapshot, snapshot, &findings });
	hist_csv_write(stdout, snapshot);
	heat_add(&heat, snapshot);
	report_write_hist(stdout, snapshot, &findings, &heat);
	heat_clear(&heat);
	findings_clear(&findings);
	show_timeline(snapshot, "gpu.json");
	show_timeline(snapshot, "gpu.pftrace");
}

static void show_difference(struct comparison *comparison)
{
	struct outcome outcome = { 0 };
	const struct diff_view view = { comparison, &outcome };

	if (outcome_make(&outcome, comparison, 0))
		abort();
	diff_text_write(stdout, &view);
	diff_json_write(stdout, &view);
	diff_csv_write(stdout, &view);
	outcome_clear(&outcome);
}

/* The first line is one side of a diff, and the whole is the other. */
int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct comparison comparison = { .names = { "first", "whole" } };
	const u8 *newline = memchr(data, '\n', size);

	if (!dump_parse((const char *)data, size, "whole", &comparison.runs[1])) {
		check_round_trip(&comparison.runs[1]);
		show(&comparison.runs[1]);
		dump_parse((const char *)data, newline ? (size_t)(newline - data) : size, "first",
			   &comparison.runs[0]);
		show_difference(&comparison);
	}
	compare_free(&comparison);
	return 0;
}
