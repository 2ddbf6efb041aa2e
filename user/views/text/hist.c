// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The page's order, its heading, and its distributions. */
#include "views/text/hist.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "snapshots/decimal.h"
#include "views/text/apps.h"
#include "views/text/bars.h"
#include "views/text/findings.h"
#include "views/text/frames.h"
#include "views/text/hardware.h"
#include "views/text/table.h"
#include "views/text/words.h"

static void write_heading(FILE *file, const struct hist_view *view)
{
	const struct snapshot *snapshot = view->snapshot;
	struct words line = { "" };
	const char *key;
	json_t *value;

	if (view->is_interval)
		words_add(&line, "", "--- at %.3f s:", (double)snapshot->offset_ns / NS_PER_S);
	words_add(&line, " ", "%s", units_time(snapshot->duration_ns).text);
	if (snapshot->start_unix_ns)
		words_add(&line, " ", "from %s", decimal_time(snapshot->start_unix_ns, false).text);
	else
		words_add(&line, " ", "of a trace");
	if (snapshot_is_simulated(snapshot))
		words_add(&line, ", ", "on a simulated GPU");
	fprintf(file, "%s\n", line.text);
	if (view->findings) {
		fputc('\n', file);
		findings_text_write(file, view->findings);
	}
	line.text[0] = '\0';
	json_object_foreach(view->continues ? NULL : snapshot->context, key, value)
		if (strcmp(key, "simulated") != 0 && strcmp(key, "bpf_map_bytes") != 0 &&
		    strcmp(key, HARDWARE_CONTEXT) != 0)
			words_add(&line, "; ", "%s %s",
				  strcmp(key, "frequency_hertz") ? key : "clock",
				  words_context(key, value).text);
	if (*line.text)
		table_write_wrapped(file, "", line.text);
	if (*line.text || !view->findings)
		fputc('\n', file);
	line = hardware_warning(snapshot);
	if (*line.text && !view->continues) {
		table_write_wrapped(file, "", line.text);
		fputc('\n', file);
	}
}

static u64 weight_of(const struct series *series)
{
	return series->value + series->histogram.sum_ns;
}

static int by_weight_falling(const void *left, const void *right)
{
	const struct series *const *a = left, *const *b = right;

	if (weight_of(*a) != weight_of(*b))
		return weight_of(*a) > weight_of(*b) ? -1 : 1;
	return strcmp(words_series(*a, true).text, words_series(*b, true).text);
}

int hist_text_rank(const struct hist_view *view, enum metric_id metric, struct ranking *ranking)
{
	*ranking = (struct ranking){ calloc(view->snapshot->series_count + 1,
					    sizeof(*ranking->series)) };
	if (!ranking->series)
		return -ENOMEM;
	snapshot_for_metric(series, view->snapshot, metric)
		if ((series->value || series->histogram.count) &&
		    (view->chosen || !hardware_is_detail(series)))
			ranking->series[ranking->count++] = series;
	/* Domains, clocks and stages are few, and read best in their own order. */
	if (!metrics[metric].per_process && ranking->count <= HIST_SUMMARY_ROWS)
		return 0;
	qsort(ranking->series, ranking->count, sizeof(*ranking->series), by_weight_falling);
	if (!view->chosen && ranking->count > HIST_SUMMARY_ROWS) {
		ranking->left_out = ranking->count - HIST_SUMMARY_ROWS;
		ranking->count = HIST_SUMMARY_ROWS;
	}
	return 0;
}

static void add_percentiles(struct text_table *table, const struct series *series)
{
	static const double shares[] = { 0.5, 0.9, 0.99, 1 };

	table_cell(table, "%7llu", series->histogram.count);
	for (size_t i = 0; i < ARRAY_SIZE(shares); i++)
		table_cell(table, "%s",
			   words_quantile(&series->histogram, shares[i], series->estimate).text);
}

/* Lists under one heading the processes that share the place of `rows[0]`, and crosses them off. */
static void add_place(struct text_table *table, const struct series **rows, size_t count,
		      bool with_gpu)
{
	struct words place = words_place(rows[0], with_gpu);

	if (!*words_process(rows[0]).text || !*place.text) {
		table_row(table, "  %s", words_series(rows[0], with_gpu).text);
		add_percentiles(table, rows[0]);
		return;
	}
	table_row(table, "  %s", place.text);
	for (size_t i = 0; i < count; i++) {
		if (!rows[i] || strcmp(words_place(rows[i], with_gpu).text, place.text) != 0)
			continue;
		table_row(table, "    %s", words_process(rows[i]).text);
		add_percentiles(table, rows[i]);
		rows[i] = NULL;
	}
}

/* A summary draws the distributions that say most, for the series with most time. */
static size_t charts_in_summary(enum metric_id metric)
{
	if (metric == METRIC_JOB_RUN)
		return 3;
	return metric == METRIC_JOB_LATENCY || metric == METRIC_GROUP_WAIT ||
	       metric == METRIC_FLIP_INTERVAL || metric == METRIC_APP_FRAME_INTERVAL;
}

static int write_percentiles(FILE *file, const struct hist_view *view, const struct metric *metric)
{
	static const char *const headings[] = { "count", "p50", "p90", "p99", "max" };
	bool with_gpu = words_need_gpu(view->snapshot);
	const char *title = words_metric(metric);
	struct text_table table = { .names = 1 };
	struct ranking rows;

	if (hist_text_rank(view, metric->id, &rows))
		return -ENOMEM;
	if (rows.count) {
		table_row(&table, "%c%-29s", toupper(*title), title + 1);
		for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
			table_cell(&table, "%7s", headings[i]);
	}
	for (size_t i = 0; i < rows.count; i++)
		if (rows.series[i])
			add_place(&table, rows.series + i, rows.count - i, with_gpu);
	if (rows.left_out)
		table_row(&table, "  and %zu more, which --metric %s lists", rows.left_out,
			  metric->name);
	free(rows.series);
	return table_write(file, &table);
}

static int write_charts(FILE *file, const struct hist_view *view, const struct metric *metric)
{
	bool with_gpu = words_need_gpu(view->snapshot);
	struct ranking rows;

	if (hist_text_rank(view, metric->id, &rows))
		return -ENOMEM;
	for (size_t i = 0; i < rows.count && (view->chosen || i < charts_in_summary(metric->id));
	     i++) {
		struct words title = { "" };

		words_add(&title, "", "%s: %s", metric->name,
			  words_series(rows.series[i], with_gpu).text);
		table_write_wrapped(file, "  ", title.text);
		bars_write(file, &rows.series[i]->histogram, NULL,
			   view->chosen ? BARS_FULL : BARS_BRIEF);
	}
	free(rows.series);
	return 0;
}

static void write_footnotes(FILE *file, const struct hist_view *view)
{
	bool estimates = false, distributions = false;

	snapshot_for_each(series, view->snapshot) {
		estimates |= series->estimate;
		distributions |= series->histogram.count > 0;
	}
	if (estimates)
		fputs("~ marks an estimate.\n", file);
	if (distributions && !view->chosen)
		fputs("--metric NAME draws every histogram of a metric in full.\n", file);
	if (view->is_interval && (estimates || (distributions && !view->chosen)))
		fputc('\n', file);
}

int hist_text_write(FILE *file, const struct hist_view *view)
{
	int error;

	write_heading(file, view);
	error = view->chosen ? 0 : apps_text_write(file, view->snapshot);
	error = error ? error : hist_text_write_busy(file, view);
	if (!error && !view->chosen)
		error = hardware_write_hist(file, view->snapshot);
	for (int id = METRIC_NONE + 1; id < METRIC_COUNT && !error; id++) {
		if (metrics[id].kind != KIND_HISTOGRAM)
			continue;
		error = write_percentiles(file, view, &metrics[id]);
		error = error ? error : write_charts(file, view, &metrics[id]);
	}
	error = error ? error : hist_text_write_counters(file, view);
	if (view->frames)
		frames_text_write(file, view->frames);
	if (!view->continues) {
		hist_text_write_unknown(file, view);
		write_footnotes(file, view);
	}
	return error;
}
