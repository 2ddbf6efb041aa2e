// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The live view's table, for scripts and logs. */
#include "views/top/batch.h"

#include <errno.h>
#include <stdlib.h>

#include "snapshots/dump.h"
#include "util/text.h"
#include "views/text/csv.h"
#include "views/top/columns.h"

/* As many lines as all but the table's rows can take. */
static int other_lines(const struct scene *scene)
{
	return 8 + scene->inventory.gpu_count * (INVENTORY_ENGINES + 6) +
	       scene->inventory.display_count + 2 * (int)scene->interval.source_count;
}

int batch_write_text(FILE *file, const struct scene *scene, const struct view *view, int width)
{
	struct table_options options = view_table_options(view);
	struct view plain = *view;
	struct grid grid = { 0 };
	struct process_table table;
	int error = table_build(&table, view_snapshot(view, scene), &scene->inventory, &options);

	plain.plain = true;
	if (!error)
		error = grid_reset(&grid, width, table.count + other_lines(scene),
				   !text_locale_is_utf8());
	table_free(&table);
	error = error ? error : view_draw(&grid, scene, &plain);
	if (!error) {
		grid_write(file, &grid);
		fputc('\n', file);
	}
	grid_free(&grid);
	return error;
}

static void write_csv_names(FILE *file, bool of_apps)
{
	for (const struct column *column = fixed_columns; *column->key; column++)
		if (column_is_of_apps(column) == of_apps)
			fprintf(file, ",%s", column->csv);
}

/* The apps' columns come last, so that the others keep the places that scripts know. */
static void write_csv_heading(FILE *file)
{
	fputs("offset_seconds,duration_seconds", file);
	write_csv_names(file, false);
	fputs(",engine_busy_ratios,estimates", file);
	write_csv_names(file, true);
	fputc('\n', file);
}

/* Engines come and go, and a CSV's columns must not: "fragment=0.25 vertex-compute=0.1". */
static void write_csv_engines(FILE *file, const struct process_table *table, const struct row *row)
{
	char text[INVENTORY_ENGINES * (INVENTORY_NAME_SIZE + 16)] = "";
	struct column column = { .kind = COLUMN_ENGINE, .metric = METRIC_ENGINE_BUSY };
	size_t used = 0;

	for (int i = 0; i < row->gpu->engine_count; i++) {
		struct reading reading;

		column.label = row->gpu->engines[i];
		reading = column_read(&column, table, row);
		if (reading.known)
			used += snprintf(text + used, sizeof(text) - used, "%s%s=%.6f",
					 used ? " " : "", column.label, reading.value);
	}
	csv_write_text(file, text);
}

static void write_csv_cells(FILE *file, const struct process_table *table, const struct row *row,
			    bool of_apps)
{
	for (const struct column *column = fixed_columns; *column->key; column++) {
		struct reading reading;

		if (column_is_of_apps(column) != of_apps)
			continue;
		fputc(',', file);
		if (column_is_text(column)) {
			csv_write_text(file, column_text(column, row));
			continue;
		}
		reading = column_read(column, table, row);
		if (reading.known)
			fprintf(file, column->kind >= COLUMN_COUNT ? "%.0f" : "%.6g",
				reading.value);
	}
}

static void write_csv_row(FILE *file, const struct process_table *table, const struct row *row)
{
	const char *space = "";

	fprintf(file, "%.6f,%.6f", (double)table->snapshot->offset_ns / NS_PER_S,
		(double)table->snapshot->duration_ns / NS_PER_S);
	write_csv_cells(file, table, row, false);
	fputc(',', file);
	write_csv_engines(file, table, row);
	fputc(',', file);
	for (const struct column *column = fixed_columns; *column->key; column++) {
		if (!column_is_text(column) && column_read(column, table, row).estimate) {
			fprintf(file, "%s%s", space, column->csv);
			space = " ";
		}
	}
	if (row->estimated & METRIC_BIT(METRIC_ENGINE_BUSY))
		fprintf(file, "%sengine_busy_ratios", space);
	write_csv_cells(file, table, row, true);
	fputc('\n', file);
}

int batch_write_csv(FILE *file, const struct scene *scene, const struct view *view)
{
	struct table_options options = view_table_options(view);
	struct process_table table;
	int error = table_build(&table, &scene->interval, &scene->inventory, &options);

	if (scene->inventory.intervals == 1)
		write_csv_heading(file);
	for (int i = 0; i < table.count && !error; i++)
		write_csv_row(file, &table, table.rows[i]);
	table_free(&table);
	return error;
}

/* The table borrows the series' strings, so none is freed: the copy only lists fewer. */
static int write_shown(FILE *file, const struct process_table *table,
		       const struct table_options *options)
{
	struct snapshot shown = *table->snapshot;
	int error;

	shown.series = calloc(shown.series_count + 1, sizeof(struct series *));
	if (!shown.series)
		return -ENOMEM;
	shown.series_count = 0;
	snapshot_for_each(series, table->snapshot)
		if (filter_accepts(&options->filter, series) &&
		    (!options->limit || !series->metric->per_process ||
		     series->metric->place == PLACE_DISPLAY || table_shows(table, series)))
			shown.series[shown.series_count++] = series;
	error = dump_write_interval(file, &shown);
	free(shown.series);
	return error;
}

int batch_write_json(FILE *file, struct scene *scene, const struct view *view)
{
	struct table_options options = view_table_options(view);
	struct process_table table;
	int error;

	snapshot_sort(&scene->interval);
	error = table_build(&table, &scene->interval, &scene->inventory, &options);
	error = error ? error : write_shown(file, &table, &options);
	table_free(&table);
	return error;
}
