// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/text/apps.h"

#include <stdlib.h>

#include "snapshots/apps.h"
#include "util/units.h"
#include "views/text/table.h"
#include "views/text/words.h"

#define APP_ROWS 16

static struct quantity fps_text(double fps)
{
	struct quantity out = { "-" };

	if (fps < 1e12)
		units_put_decimal(out.text, fps, fps < 999.95);
	return out;
}

static struct quantity time_text(double ns)
{
	return ns < 0x1p64 ? units_time((u64)ns) : (struct quantity){ "-" };
}

static void add_heading(struct text_table *table, const char *title)
{
	static const char *const headings[] = { "frames",  "fps",  "1% low",
						"longest", "late", "pauses" };

	table_row(table, "%-22s", title);
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		table_cell(table, "%s", headings[i]);
}

static void add_figures(struct text_table *table, const struct app_figures *app)
{
	table_cell(table, "%llu", app->frames->value);
	table_cell(table, "%s", fps_text(app->fps).text);
	table_cell(table, "%s", fps_text(app->low_fps).text);
	table_cell(table, "%s",
		   app->intervals ? units_time(app->intervals->histogram.max_ns).text : "-");
	table_cell(table, "%llu", app->late);
	table_cell(table, "%llu", app->pauses);
}

static struct words name_of(const struct app_figures *app)
{
	struct words name = words_process(app->frames);

	if (!*name.text)
		words_add(&name, "", "all");
	return name;
}

int apps_text_write(FILE *file, const struct snapshot *snapshot)
{
	struct text_table table = { .names = 1 };
	struct app_list list;

	table.failed = app_list_make(&list, snapshot);
	if (list.count) {
		add_heading(&table, "Apps");
		table_cell(&table, "dropped");
	}
	for (size_t i = 0; i < list.count && i < APP_ROWS; i++) {
		const struct series *dropped = list.items[i].dropped;

		table_row(&table, "  %s", name_of(&list.items[i]).text);
		add_figures(&table, &list.items[i]);
		if (dropped)
			table_cell(&table, "%s%llu", dropped->estimate ? "~" : "", dropped->value);
		else
			table_cell(&table, "-");
	}
	if (list.count > APP_ROWS)
		table_row(&table, "  and %zu more, which --json lists", list.count - APP_ROWS);
	free(list.items);
	return table_write(file, &table);
}

static void add_side(struct text_table *table, int side, const struct app_figures *app)
{
	if (!app)
		return;
	table_row(table, "  %c  %s", "AB"[side], name_of(app).text);
	add_figures(table, app);
	table_cell(table, "%s", time_text(app->gpu_ns_per_frame).text);
}

int apps_text_write_diff(FILE *file, const struct snapshot runs[2])
{
	struct text_table table = { .names = 1 };
	struct app_list a = { 0 }, b = { 0 };

	table.failed = app_list_make(&a, &runs[0]) || app_list_make(&b, &runs[1]);
	if (a.count || b.count) {
		add_heading(&table, "Apps");
		table_cell(&table, "GPU/frame");
	}
	for (size_t i = 0; i < a.count && i < APP_ROWS; i++) {
		add_side(&table, 0, &a.items[i]);
		add_side(&table, 1, app_list_find(&b, a.items[i].frames));
	}
	for (size_t i = 0; i < b.count && i < APP_ROWS; i++)
		if (!app_list_find(&a, b.items[i].frames))
			add_side(&table, 1, &b.items[i]);
	if (a.count > APP_ROWS || b.count > APP_ROWS)
		table_row(&table, "  and more, which --json lists");
	free(a.items);
	free(b.items);
	return table_write(file, &table);
}
