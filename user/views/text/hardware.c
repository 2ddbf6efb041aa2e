// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/text/hardware.h"

#include <string.h>

#include "util/text.h"
#include "views/text/table.h"

#define PROCESS_COLUMNS 4

struct quantity hardware_value(const struct series *series, double value)
{
	const char *figure = series_label(series, "figure");

	if (series->metric->unit == UNIT_AMOUNT && figure && strstr(figure, "_bytes"))
		return words_amount(UNIT_BYTES, value / (double)unit_scale(UNIT_AMOUNT));
	return words_amount(series->metric->unit, value);
}

struct quantity hardware_cell(const struct snapshot *snapshot, const struct series *owner,
			      enum metric_id metric, enum hardware_figure figure,
			      const char *unknown)
{
	const struct series *series = hardware_find(snapshot, owner, metric, figure);
	struct quantity cell;

	snprintf(cell.text, sizeof(cell.text), "%s%.20s", series && series->estimate ? "~" : "",
		 series ? hardware_value(series, (double)series->value).text : unknown);
	return cell;
}

struct words hardware_gpu_words(const struct snapshot *snapshot, const struct series *gpu)
{
	const json_t *description = hardware_description(snapshot, gpu);
	json_int_t cores = json_integer_value(json_object_get(description, "cores"));
	struct words words = { "" };

	words_add(&words, "", "%s", series_label(gpu, "gpu") ?: "all GPUs");
	words_add(&words, ", ", "%s",
		  json_string_value(json_object_get(description, "model")) ?: "");
	if (cores > 0)
		words_add(&words, ", ", "%lld core%s", cores, cores == 1 ? "" : "s");
	return words;
}

struct words hardware_warning(const struct snapshot *snapshot)
{
	const char *gpu = hardware_held_awake(snapshot);
	struct words words = { "" };

	if (gpu)
		words_add(
			&words, "",
			"Reading its counters holds %s awake: its power figures are not the usual.",
			gpu);
	return words;
}

/* Most GPUs have no compute queue of their own. */
static bool is_worth_a_row(const struct snapshot *snapshot, const struct series *gpu,
			   enum hardware_figure figure)
{
	const struct series *rate =
		hardware_find(snapshot, gpu, METRIC_HARDWARE_PER_SECOND, figure);

	return rate && (rate->value || figure != FIGURE_COMPUTE_CYCLES);
}

static int write_gpu(FILE *file, const struct snapshot *snapshot, const struct series *gpu,
		     bool split)
{
	static const char *const headings[] = { "per second", "per frame", "use", "exact" };
	struct text_table table = { .names = 1 };

	table_row(&table, "Hardware counters of %s", hardware_gpu_words(snapshot, gpu).text);
	table_row(&table, "%30s", "");
	for (size_t i = 0; i < ARRAY_SIZE(headings) - !split; i++)
		table_cell(&table, "%7s", headings[i]);
	for (enum hardware_figure figure = 0; figure < HARDWARE_FIGURES; figure++) {
		if (!is_worth_a_row(snapshot, gpu, figure))
			continue;
		table_row(&table, "  %s", hardware_figures[figure].title);
		for (size_t i = 0; i < ARRAY_SIZE(headings) - !split; i++)
			table_cell(&table, "%s",
				   hardware_cell(snapshot, gpu, METRIC_HARDWARE_PER_SECOND + i,
						 figure, i < 2 ? "-" : "")
					   .text);
	}
	return table_write(file, &table);
}

static int write_processes(FILE *file, const struct snapshot *snapshot, const struct series *gpu,
			   const struct series **processes, size_t count)
{
	bool per_frame = hardware_find(snapshot, gpu, METRIC_HARDWARE_PER_FRAME, FIGURE_GPU_CYCLES);
	enum metric_id metric = per_frame ? METRIC_HARDWARE_PER_FRAME : METRIC_HARDWARE_PER_SECOND;
	size_t shown = count < PROCESS_COLUMNS ? count : PROCESS_COLUMNS;
	struct text_table table = { .names = 1 };

	table_row(&table, "Each process, per %s", per_frame ? "frame" : "second");
	for (size_t i = 0; i < shown; i++) {
		struct words name = words_process(processes[i]);
		char printable[sizeof(name.text)], cut[sizeof(name.text)];
		int room = (PAGE_COLUMNS - 25) / (int)shown - 2;

		text_printable(printable, sizeof(printable), name.text, !text_locale_is_utf8());
		table_cell(&table, "%s",
			   text_width(printable) > room ?
				   text_fit(cut, sizeof(cut), printable, room) :
				   printable);
	}
	for (enum hardware_figure figure = 0; figure < HARDWARE_FIGURES; figure++) {
		if (!is_worth_a_row(snapshot, gpu, figure))
			continue;
		table_row(&table, "  %s", hardware_figures[figure].title);
		for (size_t i = 0; i < shown; i++)
			table_cell(&table, "%s",
				   hardware_cell(snapshot, processes[i], metric, figure, "-").text);
	}
	if (count > shown)
		table_row(&table, "  and %zu more, which --metric process_%s lists", count - shown,
			  metrics[metric].name);
	return table_write(file, &table);
}

int hardware_write_hist(FILE *file, const struct snapshot *snapshot)
{
	int error = 0;

	snapshot_for_each(gpu, snapshot) {
		const struct series *processes[PROCESS_COLUMNS];
		size_t count;

		if (error || !hardware_stands_for_gpu(gpu))
			continue;
		count = hardware_processes(snapshot, gpu, LIST(processes));
		error = write_gpu(file, snapshot, gpu, count);
		if (count && !error)
			error = write_processes(file, snapshot, gpu, processes, count);
	}
	return error;
}

static const struct pair *pair_of(const struct comparison *comparison, const struct series *series)
{
	for (size_t i = 0; series && i < comparison->pair_count; i++)
		if (comparison->pairs[i].sides.series[1] == series)
			return comparison->pairs[i].sides.series[0] ? &comparison->pairs[i] : NULL;
	return NULL;
}

/* All of a GPU's figures, and those of a process that have changed. */
static void add_owner(struct text_table *table, const struct diff_view *view,
		      const struct series *owner)
{
	const struct comparison *comparison = view->comparison;
	const struct snapshot *run = &comparison->runs[1];
	enum metric_id metric =
		pair_of(comparison, hardware_find(run, owner, METRIC_HARDWARE_PER_FRAME, 0)) ?
			METRIC_HARDWARE_PER_FRAME :
			METRIC_HARDWARE_PER_SECOND;
	bool is_process = series_has_owner(owner), headed = false;

	for (enum hardware_figure which = 0; which < HARDWARE_FIGURES; which++) {
		const struct pair *pair =
			pair_of(comparison, hardware_find(run, owner, metric, which));
		struct figure figure;

		if (!pair || (is_process && pair->verdict == VERDICT_SAME))
			continue;
		figure = figure_of(&pair->sides, (struct statistic){ STAT_TOTAL });
		if (!figure.values[0] && !figure.values[1])
			continue;
		if (!headed) {
			table_row(table, "%s%s, per %s", is_process ? "" : "Hardware counters of ",
				  is_process		     ? words_process(owner).text :
				  series_label(owner, "gpu") ?:
							       "all GPUs",
				  metric == METRIC_HARDWARE_PER_FRAME ? "frame" : "second");
			table_cell(table, "%8s", "A");
			table_cell(table, "%8s", "B");
			table_cell(table, "%8s", "change ");
		}
		headed = true;
		table_row(table, "  %s", hardware_figures[which].title);
		for (int side = 0; side < 2; side++)
			table_cell(table, "%s%s", pair->sides.series[side]->estimate ? "~" : "",
				   hardware_value(pair->series, figure.values[side]).text);
		table_cell(table, "%s", diff_view_change(&figure).text);
	}
}

int hardware_write_diff(FILE *file, const struct diff_view *view)
{
	const struct snapshot *run = &view->comparison->runs[1];
	struct text_table table = { .names = 1 };

	snapshot_for_each(gpu, run) {
		const struct series *processes[PROCESS_COLUMNS];
		size_t count;

		if (!hardware_stands_for_gpu(gpu))
			continue;
		add_owner(&table, view, gpu);
		count = hardware_processes(run, gpu, LIST(processes));
		for (size_t i = 0; i < count && i < PROCESS_COLUMNS; i++)
			add_owner(&table, view, processes[i]);
	}
	return table_write(file, &table);
}
