// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The parts of hist's page that are no distributions: busy time, counters, and what is unknown. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "snapshots/derived.h"
#include "views/text/hardware.h"
#include "views/text/hist.h"
#include "views/text/table.h"
#include "views/text/words.h"

#define ENGINE_COLUMNS 3

struct engines {
	const char *names[ENGINE_COLUMNS];
	size_t count;
};

static void add_rate(struct text_table *table, const struct snapshot *snapshot,
		     const struct metric *metric, u64 value, bool estimate)
{
	u64 observed_ns = snapshot_observed_ns(snapshot, metric->id);

	if (observed_ns)
		table_cell(table, "%s%s", estimate ? "~" : "",
			   words_rate(metric->unit, derived_rate(value, observed_ns)).text);
	else
		table_cell(table, "-");
}

static void add_amount(struct text_table *table, const struct series *series)
{
	table_cell(table, "%s%s", series->estimate ? "~" : "",
		   hardware_value(series, (double)series->value).text);
}

/* The engines get columns in the table of busy time if they are few, and each has its process. */
static struct engines engine_columns(const struct snapshot *snapshot)
{
	struct engines engines = { 0 };

	snapshot_for_metric(series, snapshot, METRIC_ENGINE_BUSY) {
		const char *name = series_label(series, "engine");
		struct labels process = series_labels(series);
		size_t i = 0;

		if (!series->value)
			continue;
		labels_set(&process, "engine", NULL);
		while (name && i < engines.count && strcmp(engines.names[i], name) != 0)
			i++;
		if (!name || i == ENGINE_COLUMNS ||
		    !snapshot_find(snapshot, METRIC_PROCESS_BUSY, &process))
			return (struct engines){ 0 };
		engines.names[i] = name;
		engines.count += i == engines.count;
	}
	return engines;
}

static void add_engine_share(struct text_table *table, const struct snapshot *snapshot,
			     const struct series *owner, const char *engine)
{
	struct labels labels = series_labels(owner);
	const struct series *own;
	bool estimate = false;
	u64 busy_ns = 0;

	labels_set(&labels, "engine", engine);
	own = snapshot_find(snapshot, METRIC_ENGINE_BUSY, &labels);
	if (owner->metric->per_process && own) {
		busy_ns = own->value;
		estimate = own->estimate;
	} else if (!owner->metric->per_process) {
		snapshot_for_metric(series, snapshot, METRIC_ENGINE_BUSY) {
			if (!series->value || !series_agree(series, owner, "gpu") ||
			    strcmp(series_label(series, "engine"), engine) != 0)
				continue;
			busy_ns += series->value;
			estimate |= series->estimate;
		}
	}
	if (busy_ns)
		add_rate(table, snapshot, &metrics[METRIC_ENGINE_BUSY], busy_ns, estimate);
	else
		table_cell(table, "%s", "");
}

static void add_busy_row(struct text_table *table, const struct snapshot *snapshot,
			 const struct series *series, const struct engines *engines, bool with_gpu)
{
	if (!table->row_count) {
		table_row(table, "%-30s", "Busy time");
		table_cell(table, "%7s", "total");
		table_cell(table, "%7s", "share");
		for (size_t i = 0; i < engines->count; i++)
			table_cell(table, "%s", engines->names[i]);
	}
	table_row(table, series->metric->per_process ? "    %s" : "  %s",
		  words_series(series, with_gpu).text);
	add_amount(table, series);
	add_rate(table, snapshot, series->metric, series->value, series->estimate);
	for (size_t i = 0; i < engines->count; i++)
		add_engine_share(table, snapshot, series, engines->names[i]);
}

int hist_text_write_busy(FILE *file, const struct hist_view *view)
{
	const struct snapshot *snapshot = view->snapshot;
	struct engines engines = engine_columns(snapshot);
	bool with_gpu = words_need_gpu(snapshot);
	struct text_table table = { .names = 1 };
	struct ranking rows;

	if (hist_text_rank(view, METRIC_PROCESS_BUSY, &rows))
		return -ENOMEM;
	snapshot_for_metric(gpu, snapshot, METRIC_GPU_BUSY) {
		add_busy_row(&table, snapshot, gpu, &engines, true);
		for (size_t i = 0; i < rows.count; i++) {
			if (!rows.series[i] || !series_agree(rows.series[i], gpu, "gpu"))
				continue;
			add_busy_row(&table, snapshot, rows.series[i], &engines, false);
			rows.series[i] = NULL;
		}
	}
	for (size_t i = 0; i < rows.count; i++)
		if (rows.series[i])
			add_busy_row(&table, snapshot, rows.series[i], &engines, with_gpu);
	if (rows.left_out)
		table_row(&table, "    and %zu more; --by name adds them up", rows.left_out);
	free(rows.series);
	return table_write(file, &table);
}

static bool is_listed(const struct hist_view *view, const struct metric *metric)
{
	if (metric->kind == KIND_HISTOGRAM || metric->id == METRIC_GPU_BUSY ||
	    metric->id == METRIC_PROCESS_BUSY)
		return false;
	if (metric->id == METRIC_ENGINE_BUSY)
		return !engine_columns(view->snapshot).count;
	if (metric->id == METRIC_APP_FRAMES || metric->id == METRIC_APP_FRAMES_DROPPED ||
	    metric->id == METRIC_APP_LATE_FRAMES || metric->id == METRIC_APP_PAUSES)
		return view->chosen;
	/* Displays have their own section, as apps do, and ages say nothing about the time that has passed. */
	return view->chosen || (metric->place != PLACE_DISPLAY && metric->id != METRIC_SOURCE_AGE);
}

static void start_counter_row(struct text_table *table, const char *title, const char *owner)
{
	if (!table->row_count) {
		table_row(table, "Counters");
		table_cell(table, "%s", "");
		table_cell(table, "%9s", "total");
		table_cell(table, "%7s", "rate");
	}
	table_row(table, "  %s", title);
	table_cell(table, "%s", owner);
}

static int add_counters(struct text_table *table, const struct hist_view *view,
			const struct metric *metric)
{
	bool with_gpu = words_need_gpu(view->snapshot);
	struct ranking rows;

	if (hist_text_rank(view, metric->id, &rows))
		return -ENOMEM;
	for (size_t i = 0; i < rows.count; i++) {
		const struct series *series = rows.series[i];

		start_counter_row(table, i ? "" : words_metric(metric),
				  words_series(series, with_gpu).text);
		add_amount(table, series);
		if (metric->kind == KIND_COUNTER)
			add_rate(table, view->snapshot, metric, series->value, series->estimate);
	}
	if (rows.left_out)
		table_row(table, "    and %zu more, which --metric %s lists", rows.left_out,
			  metric->name);
	if (!rows.count &&
	    (view->chosen || (metric->unit == UNIT_COUNT && !metric_may_be_split(metric->id))) &&
	    snapshot_has(view->snapshot, metric->id)) {
		start_counter_row(table, words_metric(metric), "");
		table_cell(table, "0");
	}
	free(rows.series);
	return 0;
}

int hist_text_write_counters(FILE *file, const struct hist_view *view)
{
	struct text_table table = { .names = 2 };

	for (int id = METRIC_NONE + 1; id < METRIC_COUNT; id++)
		if (is_listed(view, &metrics[id]) && add_counters(&table, view, &metrics[id]))
			table.failed = true;
	return table_write(file, &table);
}

static void write_dash(FILE *file, size_t *count, const char *what, const char *why)
{
	struct words lead = { "" };

	if (!(*count)++)
		fputs("Not known\n", file);
	words_add(&lead, "", "  %-16s  -  ", what);
	table_write_wrapped(file, lead.text, why);
}

static const char *why_unknown(const struct source *source)
{
	if (!source || source->absent)
		return "no source for it was found";
	if (*source->why)
		return source->why;
	return source->state == SOURCE_MISSING ? "its events are missing" : "none was seen";
}

void hist_text_write_unknown(FILE *file, const struct hist_view *view)
{
	/* What every GPU has, and so what a reader would miss. */
	static const struct {
		enum metric_id metric;
		const char *word;
	} topics[] = {
		{ METRIC_JOB_RUN, "jobs" },    { METRIC_POWER_STATE, "power" },
		{ METRIC_FREQUENCY, "clock" }, { METRIC_PAGE_FAULTS, "faults" },
		{ METRIC_FLIPS, "displays" },
	};
	const struct snapshot *snapshot = view->snapshot;
	struct words lacking = { "" }, untraced = { "" };
	size_t count = 0;

	for (int id = METRIC_NONE + 1; view->chosen && id < METRIC_COUNT; id++)
		if (view->chosen[id] && !snapshot_has(snapshot, id))
			write_dash(file, &count, words_metric(&metrics[id]),
				   why_unknown(snapshot_source_of(snapshot, id)));
	for (size_t i = 0; !view->chosen && i < snapshot->source_count; i++) {
		const struct source *source = &snapshot->sources[i];

		if (!source->absent && !strcmp(source->code, "not-traced"))
			words_add(&untraced, ", ", "%s", source->name);
		else if (!source->absent && (source->state != SOURCE_ACTIVE || *source->why))
			write_dash(file, &count, source->name, why_unknown(source));
	}
	if (*untraced.text)
		write_dash(file, &count, "root would add", untraced.text);
	for (size_t i = 0; !view->chosen && i < ARRAY_SIZE(topics); i++) {
		const struct source *source = snapshot_source_of(snapshot, topics[i].metric);

		if ((!source || source->absent) && !snapshot_has(snapshot, topics[i].metric))
			words_add(&lacking, ", ", "%s", topics[i].word);
	}
	if (*lacking.text)
		write_dash(file, &count, lacking.text, "no source was found");
	if (count)
		fputc('\n', file);
}
