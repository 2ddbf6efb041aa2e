// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Reads the figures of a row. What a driver cannot know stays unknown, and never becomes zero. */
#include "views/top/columns.h"

#include <stdio.h>
#include <string.h>

#include "snapshots/derived.h"

// clang-format off
const struct column fixed_columns[] = {
	{ "pid", "pid", "", "PID", COLUMN_PID, METRIC_NONE, 1, true },
	{ "name", "comm", "", "PROCESS", COLUMN_NAME, METRIC_NONE, 0, true },
	{ "gpu", "gpu", "", "GPU", COLUMN_GPU, METRIC_NONE, 3 },
	{ "busy", "busy_ratio", "busy", "%", COLUMN_SHARE, METRIC_PROCESS_BUSY, 2, true },
	{ "resident", "resident_ratio", "resident", "%", COLUMN_SHARE, METRIC_GROUP_RESIDENT, 4 },
	{ "uid-busy", "uid_busy_ratio", "uid busy", "%", COLUMN_UID_SHARE, METRIC_UID_BUSY, 7 },
	{ "fps", "fps", "frames", "fps", COLUMN_FPS, METRIC_APP_FRAMES, 3 },
	{ "low", "low_fps", "frames", "1%low", COLUMN_LOW_FPS, METRIC_APP_FRAMES, 10 },
	{ "late", "late_frames", "frames", "late", COLUMN_COUNT, METRIC_APP_LATE_FRAMES, 5 },
	{ "pauses", "pauses", "frames", "pause", COLUMN_COUNT, METRIC_APP_PAUSES, 14 },
	{ "dropped", "dropped_frames", "frames", "drop", COLUMN_COUNT, METRIC_APP_FRAMES_DROPPED, 17 },
	{ "frame-p50", "frame_p50_seconds", "frame ms", "p50", COLUMN_P50, METRIC_APP_FRAME_INTERVAL, 16 },
	{ "frame-p99", "frame_p99_seconds", "frame ms", "p99", COLUMN_P99, METRIC_APP_FRAME_INTERVAL, 16 },
	{ "longest", "longest_frame_seconds", "frame ms", "max", COLUMN_LONGEST, METRIC_APP_FRAME_INTERVAL, 11 },
	{ "to-screen", "to_screen_p50_seconds", "to screen", "ms", COLUMN_P50, METRIC_APP_FRAME_LATENCY, 17 },
	{ "jobs", "jobs_per_second", "jobs", "/s", COLUMN_JOBS, METRIC_JOB_RUN, 5, true },
	{ "run-p50", "run_p50_seconds", "run ms", "p50", COLUMN_P50, METRIC_JOB_RUN, 10, true },
	{ "run-p99", "run_p99_seconds", "run ms", "p99", COLUMN_P99, METRIC_JOB_RUN, 6, true },
	{ "wait-p50", "wait_p50_seconds", "wait ms", "p50", COLUMN_P50, METRIC_JOB_WAIT, 11, true },
	{ "wait-p99", "wait_p99_seconds", "wait ms", "p99", COLUMN_P99, METRIC_JOB_WAIT, 7, true },
	{ "latency-p50", "latency_p50_seconds", "latency ms", "p50", COLUMN_P50, METRIC_JOB_LATENCY, 17 },
	{ "latency-p99", "latency_p99_seconds", "latency ms", "p99", COLUMN_P99, METRIC_JOB_LATENCY, 16 },
	{ "slot-wait-p50", "slot_wait_p50_seconds", "slot wait ms", "p50", COLUMN_P50, METRIC_GROUP_WAIT, 11 },
	{ "slot-wait-p99", "slot_wait_p99_seconds", "slot wait ms", "p99", COLUMN_P99, METRIC_GROUP_WAIT, 7 },
	{ "frame", "gpu_seconds_per_frame", "GPU ms", "/frame", COLUMN_PER_FRAME, METRIC_PROCESS_BUSY, 8, true },
	{ "preemptions", "preemptions_per_second", "preempt", "/s", COLUMN_RATE, METRIC_JOB_PREEMPTIONS, 12, true },
	{ "faults", "faults_per_second", "faults", "/s", COLUMN_RATE, METRIC_PAGE_FAULTS, 13, true },
	{ "failures", "failed_jobs", "failed", "jobs", COLUMN_COUNT, METRIC_JOB_FAILURES, 15 },
	{ "memory", "memory_bytes", "memory", "MiB", COLUMN_BYTES, METRIC_PROCESS_MEMORY, 14 },
	{ "" },
};
// clang-format on

#define RANK_ENGINE 9
#define RANK_FURTHER_ENGINE 18

static bool gpu_has(const struct inventory_gpu *gpu, enum metric_id metric)
{
	return gpu->metrics & METRIC_BIT(metric);
}

bool table_knows(const struct process_table *table, const struct inventory_gpu *gpu,
		 enum metric_id metric)
{
	const struct source *source;

	if (gpu_has(gpu, metric))
		return true;
	/*
	 * Faults are rare, so a source that listens for them and hears none means zero. A trace
	 * does not tell whether anyone listened.
	 */
	source = metric == METRIC_PAGE_FAULTS ? snapshot_source_of(table->snapshot, metric) : NULL;
	return source && source->state != SOURCE_MISSING && strcmp(source->feed, "file") != 0;
}

static bool gpu_fills(const struct process_table *table, const struct inventory_gpu *gpu,
		      const struct column *column)
{
	if (column->kind == COLUMN_JOBS)
		return gpu_has(gpu, METRIC_JOB_RUN) || gpu_has(gpu, METRIC_JOB_LATENCY);
	if (column->kind == COLUMN_PER_FRAME && !table->inventory->display_count &&
	    !table->inventory->app_metrics)
		return false;
	/* It stands in for a process's own busy time, where that cannot be had. */
	if (column->kind == COLUMN_UID_SHARE && gpu_has(gpu, METRIC_PROCESS_BUSY))
		return false;
	return table_knows(table, gpu, column->metric);
}

static bool is_chosen(const struct inventory_gpu *gpu, const struct table_options *options)
{
	return !options->filter.gpu || !strcmp(options->filter.gpu, gpu->name);
}

static int find_column(const struct columns *columns, const char *key)
{
	for (int i = 0; i < columns->count; i++)
		if (!strcmp(columns->items[i].key, key))
			return i;
	return -1;
}

static void list_engines(struct columns *columns, const struct inventory *inventory,
			 const struct table_options *options)
{
	int first = columns->count;

	for (const struct inventory_gpu *gpu = inventory->gpus;
	     gpu < inventory->gpus + inventory->gpu_count; gpu++) {
		if (!is_chosen(gpu, options) || !gpu_has(gpu, METRIC_ENGINE_BUSY))
			continue;
		for (int i = 0; i < gpu->engine_count; i++) {
			int listed = columns->count - first;
			struct column column = {
				.group = "engine %",
				.label = gpu->engines[i],
				.kind = COLUMN_ENGINE,
				.metric = METRIC_ENGINE_BUSY,
				.rank = listed < 3 ? RANK_ENGINE : RANK_FURTHER_ENGINE,
				.known = true,
			};

			snprintf(column.key, sizeof(column.key), ENGINE_KEY_PREFIX "%s",
				 column.label);
			if (find_column(columns, column.key) < 0 &&
			    listed < MAX_COLUMNS - (int)ARRAY_SIZE(fixed_columns))
				columns->items[columns->count++] = column;
		}
	}
}

void columns_list(struct columns *columns, const struct process_table *table,
		  const struct table_options *options)
{
	const struct inventory *inventory = table->inventory;

	columns->count = 0;
	for (const struct column *fixed = fixed_columns; *fixed->key; fixed++) {
		struct column column = *fixed;

		if (column.kind == COLUMN_FPS)
			list_engines(columns, inventory, options);
		column.known = column.kind == COLUMN_GPU ?
				       inventory->gpu_count > 1 && !options->filter.gpu :
				       column_is_text(&column);
		for (int i = 0; i < inventory->gpu_count && !column_is_text(&column); i++)
			column.known |= is_chosen(&inventory->gpus[i], options) &&
					gpu_fills(table, &inventory->gpus[i], &column);
		if (column_is_of_apps(&column))
			column.known = inventory->app_metrics & METRIC_BIT(column.metric) ||
				       (inventory->app_metrics &&
					column.metric != METRIC_APP_FRAME_LATENCY &&
					column.metric != METRIC_APP_FRAMES_DROPPED);
		column.rank += column.known ? 0 : RANK_UNKNOWN;
		if (column.known || (column.usual && inventory->gpu_count) ||
		    !strcmp(column.key, options->sort))
			columns->items[columns->count++] = column;
	}
	columns->sorted = find_column(columns, options->sort);
	for (int i = 0; i < columns->count && columns->sorted < 0; i++)
		if (columns->items[i].known && !column_is_text(&columns->items[i]))
			columns->sorted = i;
	if (columns->sorted < 0)
		columns->sorted = 0;
}

const char *column_text(const struct column *column, const struct row *row)
{
	return column->kind == COLUMN_PID  ? row->pid :
	       column->kind == COLUMN_NAME ? row->comm :
					     row->gpu->name;
}

static struct reading reading_of(double figure)
{
	return isnan(figure) ? (struct reading){ 0 } : (struct reading){ true, false, figure };
}

struct reading table_rate(const struct process_table *table, enum metric_id metric, u64 count)
{
	return reading_of(derived_rate(count, table->observed_ns[metric]));
}

struct reading table_share(const struct process_table *table, enum metric_id metric, u64 ns)
{
	double share = derived_share(ns, table->observed_ns[metric]);

	/* Clocks and the interval's end are not read in the same instant. */
	return reading_of(share > 1 ? 1 : share);
}

static struct reading read_uid_share(const struct process_table *table, const struct row *row)
{
	const struct label user[] = { { "gpu", row->gpu->name }, { "uid", row->uid } };

	if (!*row->uid)
		return (struct reading){ 0 };
	return table_share(table, METRIC_UID_BUSY,
			   snapshot_total(table->snapshot, METRIC_UID_BUSY, LIST(user)));
}

static struct reading read_times(const struct column *column, const struct histogram *times)
{
	u64 ns = column->kind == COLUMN_LONGEST ?
			 times->max_ns :
			 histogram_quantile_ns(times, column->kind == COLUMN_P50 ? 0.5 : 0.99);

	return (struct reading){ times->count > 0, false, (double)ns / NS_PER_S };
}

/* An app that has presented before, and not in this time, runs at 0 fps. */
static struct reading read_app(const struct column *column, const struct row *row)
{
	const struct app_figures *app = row->figures;
	const struct series *series;
	struct reading reading;

	if (!app)
		return (struct reading){ row->kind == ROW_PROCESS && column->kind == COLUMN_FPS &&
					 row->present & METRIC_BIT(METRIC_APP_FRAMES) };
	if (column->metric == METRIC_APP_FRAMES)
		return reading_of(column->kind == COLUMN_FPS ? app->fps : app->low_fps);
	if (column->metric == METRIC_APP_LATE_FRAMES || column->metric == METRIC_APP_PAUSES)
		return reading_of(
			(double)(column->metric == METRIC_APP_PAUSES ? app->pauses : app->late));
	series = column->metric == METRIC_APP_FRAME_INTERVAL ? app->intervals :
		 column->metric == METRIC_APP_FRAME_LATENCY  ? app->latency :
							       app->dropped;
	if (!series)
		return (struct reading){ 0 };
	reading = column->kind == COLUMN_COUNT ? reading_of((double)series->value) :
						 read_times(column, &series->histogram);
	reading.estimate = series->estimate;
	return reading;
}

/* Against the row's own frames, or else the main display's. */
static struct reading read_per_frame(const struct process_table *table, const struct row *row,
				     enum metric_id metric)
{
	const struct series *frames = row->figures ? row->figures->frames : table->display;

	if (!frames)
		return (struct reading){ 0 };
	return reading_of(derived_per_frame(row->values[metric], table->observed_ns[metric],
					    frames->value, table->observed_ns[frames->metric->id]) /
			  NS_PER_S);
}

static struct reading read_number(const struct column *column, const struct process_table *table,
				  const struct row *row, enum metric_id metric)
{
	int engine;

	switch (column->kind) {
	case COLUMN_SHARE:
		return table_share(table, metric, row->values[metric]);
	case COLUMN_ENGINE:
		engine = inventory_engine(row->gpu, column->label);
		return engine < 0 ? (struct reading){ 0 } :
				    table_share(table, metric, row->engine_ns[engine]);
	case COLUMN_UID_SHARE:
		return read_uid_share(table, row);
	case COLUMN_JOBS:
		return table_rate(table, metric,
				  derived_jobs(row->times[MEASURE_RUN].count,
					       row->values[METRIC_JOB_PREEMPTIONS],
					       row->times[MEASURE_LATENCY].count));
	case COLUMN_P50:
	case COLUMN_P99:
		return read_times(column, &row->times[measure_of(metric)]);
	case COLUMN_PER_FRAME:
		return read_per_frame(table, row, metric);
	case COLUMN_RATE:
		return table_rate(table, metric, row->values[metric]);
	case COLUMN_BYTES:
		return (struct reading){ row->present & METRIC_BIT(metric), false,
					 (double)row->values[metric] };
	default:
		return (struct reading){ true, false, (double)row->values[metric] };
	}
}

struct reading column_read(const struct column *column, const struct process_table *table,
			   const struct row *row)
{
	enum metric_id metric = column->metric;
	bool is_union = metric == METRIC_PROCESS_BUSY || metric == METRIC_GROUP_RESIDENT;
	struct reading reading;

	if (column_is_of_apps(column))
		return read_app(column, row);
	if (row->kind == ROW_TOTAL && metric == METRIC_PROCESS_BUSY)
		metric = METRIC_GPU_BUSY;
	else if (row->kind == ROW_TOTAL && metric == METRIC_PROCESS_MEMORY &&
		 gpu_has(row->gpu, METRIC_GPU_MEMORY))
		metric = METRIC_GPU_MEMORY;
	else if (is_union && (row->members > 1 || row->kind == ROW_TOTAL))
		return (struct reading){ 0 };
	if (metric != column->metric ? !gpu_has(row->gpu, metric) :
				       !gpu_fills(table, row->gpu, column))
		return (struct reading){ 0 };
	/* Where the driver names no owner, a process's part of the whole is not known. */
	if (row->kind == ROW_PROCESS && metrics[metric].per_process && gpu_has(row->gpu, metric) &&
	    !(row->gpu->owned & METRIC_BIT(metric)))
		return (struct reading){ 0 };
	reading = read_number(column, table, row, metric);
	reading.estimate = column->kind != COLUMN_JOBS && (row->estimated & METRIC_BIT(metric));
	return reading;
}

struct quantity column_format(enum column_kind kind, struct reading reading)
{
	struct quantity out = { "-" };
	double value = reading.value;
	const char *suffix = "";
	int decimals;

	if (!reading.known)
		return out;
	if (kind == COLUMN_SHARE || kind == COLUMN_ENGINE || kind == COLUMN_UID_SHARE) {
		value *= 100;
		decimals = value < 99.95;
	} else if (kind == COLUMN_P50 || kind == COLUMN_P99 || kind == COLUMN_PER_FRAME ||
		   kind == COLUMN_LONGEST) {
		value *= 1000;
		decimals = value > 0 && value < 0.0095 && !reading.estimate ? 3 :
			   value < 9.995				    ? 2 :
									      value < 99.95;
	} else {
		value /= kind == COLUMN_BYTES ? 1 << 20 : 1;
		decimals = kind != COLUMN_COUNT && value > 0 && value < 99.95;
	}
	for (const char *const *next = (const char *const[]){ "k", "M", "G", "T", "P", "E", NULL };
	     value >= 9999.5 && *next; value /= 1000)
		suffix = *next++;
	out.text[0] = '~';
	stpcpy(units_put_decimal(out.text + reading.estimate, value, decimals), suffix);
	return out;
}
