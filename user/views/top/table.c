// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Builds the rows. Whatever is left out is added up in a row of its own, so that columns add up. */
#include "views/top/table.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"
#include "views/top/columns.h"

const enum metric_id measure_metrics[MEASURE_COUNT] = {
	METRIC_JOB_RUN,	   METRIC_JOB_WAIT,	   METRIC_JOB_LATENCY,
	METRIC_GROUP_WAIT, METRIC_PAGE_FAULT_TIME,
};

int measure_of(enum metric_id metric)
{
	for (int i = 0; i < MEASURE_COUNT; i++)
		if (measure_metrics[i] == metric)
			return i;
	return -1;
}

/* A merged dump can hold several programs under one pid. A NULL `comm` finds any of them. */
static struct row **find_slot(const struct process_table *table, u64 id, const char *comm)
{
	for (size_t at = (size_t)(id ^ id >> 32);; at++) {
		struct row **slot = &table->all[at & (table->slot_count - 1)];

		if (!*slot || ((*slot)->id == id && (!comm || !strcmp((*slot)->comm, comm))))
			return slot;
	}
}

static struct row *get_row(struct process_table *table, u64 id, const struct inventory_gpu *gpu,
			   enum row_kind kind, const char *pid, const char *comm)
{
	struct row **slot = find_slot(table, id, comm);

	if (!*slot && (*slot = malloc(sizeof(**slot))))
		**slot = (struct row){ kind, id, gpu, pid, comm, "", "" };
	return *slot;
}

static struct row *total_row(struct process_table *table, const struct inventory_gpu *gpu)
{
	return get_row(table, inventory_total_id(gpu->name), gpu, ROW_TOTAL, "all", "");
}

static int add_series(struct row *row, const struct series *series)
{
	enum metric_id metric = series->metric->id;
	int measure = measure_of(metric), engine;

	row->present |= METRIC_BIT(metric);
	row->estimated |= series->estimate ? METRIC_BIT(metric) : 0;
	row->values[metric] += series->value;
	if (metric == METRIC_ENGINE_BUSY &&
	    (engine = inventory_engine(row->gpu, series_text(series, "engine"))) >= 0)
		row->engine_ns[engine] += series->value;
	return measure < 0 ? 0 : histogram_merge(&row->times[measure], &series->histogram);
}

static int add_row(struct row *sum, const struct row *row)
{
	int error = 0;

	sum->members++;
	sum->present |= row->present;
	sum->estimated |= row->estimated;
	for (int i = 0; i < METRIC_COUNT; i++)
		sum->values[i] += row->values[i];
	for (int i = 0; i < INVENTORY_ENGINES; i++)
		sum->engine_ns[i] += row->engine_ns[i];
	for (int i = 0; i < MEASURE_COUNT && !error; i++)
		error = histogram_merge(&sum->times[i], &row->times[i]);
	return error;
}

static const struct inventory_gpu *chosen_gpu(const struct process_table *table,
					      const struct filter *filter, const char *name)
{
	return filter->gpu && strcmp(filter->gpu, name) != 0 ?
		       NULL :
		       inventory_gpu(table->inventory, name);
}

static u64 process_id_on(const struct inventory_gpu *gpu, const struct series *series)
{
	return inventory_id(series_label(series, "gpu") ?: gpu->name, series_text(series, "pid"),
			    series_text(series, "pid_generation"));
}

static struct row *process_row(struct process_table *table, const struct inventory_gpu *gpu,
			       const struct series *series, const struct filter *filter)
{
	const char *pid = series_text(series, "pid"), *comm = inventory_name(series);
	enum row_kind kind = !strcmp(pid, "other")			  ? ROW_OTHER :
			     !strcmp(pid, "unknown") || (!*pid && !*comm) ? ROW_UNKNOWN :
									    ROW_PROCESS;
	struct row *row = get_row(table, process_id_on(gpu, series), gpu, kind, pid, comm);

	if (row && !row->present) {
		row->app = series_text(series, "app");
		row->uid = series_text(series, "uid");
		row->exited = series->exited;
		row->shown = filter_accepts(filter, series);
	}
	return row;
}

static int gather(struct process_table *table, const struct filter *filter)
{
	snapshot_for_each(series, table->snapshot) {
		const struct metric *metric = series->metric;
		const struct inventory_gpu *gpu;
		struct row *row;

		if (metric->place != PLACE_GPU && metric->place != PLACE_ENGINE)
			continue;
		gpu = chosen_gpu(table, filter, series_text(series, "gpu"));
		if (!gpu)
			continue;
		row = metric->per_process ? process_row(table, gpu, series, filter) :
					    total_row(table, gpu);
		if (!row || add_series(row, series))
			return -ENOMEM;
	}
	return 0;
}

/* An app's frames are of no GPU. They go in its row on the first that it uses, or else the first. */
static const struct inventory_gpu *gpu_of_app(const struct process_table *table,
					      const struct series *frames)
{
	static const struct inventory_gpu none;
	const struct inventory *inventory = table->inventory;

	for (int i = 0; i < inventory->gpu_count; i++)
		if (*find_slot(table, process_id_on(&inventory->gpus[i], frames), NULL))
			return &inventory->gpus[i];
	return inventory->gpu_count ? inventory->gpus : &none;
}

static int gather_apps(struct process_table *table, const struct filter *filter)
{
	int error = app_list_make(&table->apps, table->snapshot);

	snapshot_for_metric(frames, table->snapshot, METRIC_APP_FRAMES) {
		const struct inventory_gpu *gpu = gpu_of_app(table, frames);
		struct row *row;

		if (error || (filter->gpu && strcmp(filter->gpu, gpu->name) != 0))
			continue;
		row = process_row(table, gpu, frames, filter);
		error = row ? add_series(row, frames) : -ENOMEM;
		if (row)
			row->figures = frames->value ? app_list_find(&table->apps, frames) : NULL;
	}
	return error;
}

/* A filter hides these: a name is all that is left of them. */
static int add_idle_processes(struct process_table *table, const struct filter *filter)
{
	for (int i = 0; i < INVENTORY_PROCESSES; i++) {
		const struct inventory_process *process = &table->inventory->processes[i];
		const struct inventory_gpu *gpu = chosen_gpu(table, filter, process->gpu);
		struct row *row;

		if (!process->id || !gpu || *find_slot(table, process->id, NULL) ||
		    !filter_accepts_process(filter, process->pid, process->comm))
			continue;
		row = get_row(table, process->id, gpu, ROW_PROCESS, process->pid, process->comm);
		if (!row)
			return -ENOMEM;
		row->exited = process->exited;
		row->shown = true;
	}
	return 0;
}

struct order {
	const struct column *column;
	bool reverse;
};

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
	const struct order *order = context;
	int result;

	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	/* A dash is below every number, in both directions. */
	if ((a->sort_value < 0) != (b->sort_value < 0))
		return a->sort_value < 0 ? 1 : -1;
	if (column_is_text(order->column))
		result = strverscmp(column_text(order->column, a), column_text(order->column, b));
	else
		result = (a->sort_value < b->sort_value) - (a->sort_value > b->sort_value);
	if (result)
		return order->reverse ? -result : result;
	result = strverscmp(a->pid, b->pid);
	result = result ? result : strverscmp(a->gpu->name, b->gpu->name);
	return result ? result : strcmp(a->comm, b->comm);
}

static void sort_rows(struct process_table *table, const struct table_options *options)
{
	struct columns columns;
	struct order order = { .reverse = options->reverse };

	columns_list(&columns, table, options);
	order.column = &columns.items[columns.sorted];
	for (int i = 0; i < table->count && !column_is_text(order.column); i++) {
		struct reading reading = column_read(order.column, table, table->rows[i]);

		table->rows[i]->sort_value = reading.known ? reading.value : -1;
	}
	qsort_r(table->rows, table->count, sizeof(*table->rows), compare_rows, &order);
}

/* Adds each row to its GPU's total, and moves those that are not shown into a row per GPU. */
static int fold_rows(struct process_table *table, unsigned int limit)
{
	int kept = 0;

	for (int i = 0; i < table->count; i++) {
		struct row *row = table->rows[i], *sum = total_row(table, row->gpu);

		if (!sum || add_row(sum, row))
			return -ENOMEM;
		row->shown &= !limit || (unsigned int)kept < limit;
		if (row->shown) {
			table->rows[kept++] = row;
			continue;
		}
		sum = get_row(table, inventory_id(row->gpu->name, "hidden", ""), row->gpu,
			      ROW_HIDDEN, "hidden", "");
		if (!sum || add_row(sum, row))
			return -ENOMEM;
	}
	table->count = kept;
	return 0;
}

static int append_sums(struct process_table *table, const struct filter *filter)
{
	const struct inventory *inventory = table->inventory;

	for (int i = 0; i < inventory->gpu_count; i++) {
		struct row *row =
			*find_slot(table, inventory_id(inventory->gpus[i].name, "hidden", ""), "");

		if (row && row->kind == ROW_HIDDEN)
			table->rows[table->count++] = row;
	}
	for (int i = 0; i < inventory->gpu_count; i++) {
		if (!chosen_gpu(table, filter, inventory->gpus[i].name))
			continue;
		table->rows[table->count] = total_row(table, &inventory->gpus[i]);
		if (!table->rows[table->count++])
			return -ENOMEM;
		table->total_count++;
	}
	return 0;
}

int table_build(struct process_table *table, const struct snapshot *snapshot,
		const struct inventory *inventory, const struct table_options *options)
{
	size_t most = snapshot->series_count + INVENTORY_PROCESSES + 2 * INVENTORY_GPUS, slots = 1;
	int error;

	while (slots <= most)
		slots *= 2;
	*table = (struct process_table){ snapshot, inventory, snapshot_main_display(snapshot) };
	table->rows = calloc(most ? most : 1, sizeof(*table->rows));
	table->all = calloc(slots, sizeof(*table->all));
	if (!table->rows || !table->all)
		return -ENOMEM;
	table->slot_count = slots;
	for (int i = METRIC_NONE + 1; i < METRIC_COUNT; i++)
		table->observed_ns[i] =
			i > METRIC_NONE + 1 && !strcmp(metrics[i].topic, metrics[i - 1].topic) ?
				table->observed_ns[i - 1] :
				snapshot_observed_ns(snapshot, i);
	error = gather(table, &options->filter);
	error = error ? error : add_idle_processes(table, &options->filter);
	error = error ? error : gather_apps(table, &options->filter);
	if (error)
		return error;
	for (size_t i = 0; i < slots; i++)
		if (table->all[i] && table->all[i]->kind != ROW_TOTAL)
			table->rows[table->count++] = table->all[i];
	sort_rows(table, options);
	error = fold_rows(table, options->limit);
	return error ? error : append_sums(table, &options->filter);
}

void table_free(struct process_table *table)
{
	for (size_t i = 0; i < table->slot_count; i++) {
		for (int measure = 0; table->all[i] && measure < MEASURE_COUNT; measure++)
			histogram_free(&table->all[i]->times[measure]);
		free(table->all[i]);
	}
	free(table->all);
	free(table->apps.items);
	free(table->rows);
	*table = (struct process_table){ 0 };
}

int table_find(const struct process_table *table, u64 id)
{
	for (int i = 0; i < table->count; i++)
		if (table->rows[i]->id == id)
			return i;
	return -1;
}

bool table_shows(const struct process_table *table, const struct series *series)
{
	const struct row *row = *find_slot(table, process_id_on(gpu_of_app(table, series), series),
					   inventory_name(series));

	return row && row->shown;
}

const char *row_name(char *out, size_t size, const struct row *row)
{
	static const char *const names[] = {
		[ROW_UNKNOWN] = "(no owner)",
		[ROW_OTHER] = "(exited, other)",
		[ROW_TOTAL] = "whole GPU",
	};

	if (row->kind == ROW_HIDDEN)
		snprintf(out, size, "(%u hidden)", row->members);
	else if (row->kind != ROW_PROCESS)
		snprintf(out, size, "%s", names[row->kind]);
	else if (row->exited || !*row->comm)
		snprintf(out, size, "%s%s", *row->comm ? row->comm : "(no name)",
			 row->exited ? " (exited)" : "");
	else
		text_copy(out, size, row->comm);
	return out;
}
