// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The apps on the frames screen: each one's rate, where its frames' time goes, and its history. */
#include <math.h>
#include <string.h>

#include "views/top/charts.h"
#include "views/top/screens.h"

#define NAME_WIDTH 16
#define CELL_WIDTH 6
#define CHART_LEAST 10

/* In the order in which a narrow screen keeps them. Those with no key are states of the thread. */
static const struct cell_def {
	const char *key;
	const char *label;
	enum cpu_state state;
} cells[] = {
	{ "fps", "fps" },
	{ "low", "1%low" },
	{ "longest", "max" },
	{ "late", "late" },
	{ "pauses", "pause" },
	{ NULL, "run", CPU_RUNNING },
	{ NULL, "ready", CPU_RUNNABLE },
	{ NULL, "block", CPU_BLOCKED },
	{ "frame", "GPU" },
	{ "to-screen", "shown" },
	{ "dropped", "drop" },
	{ "frame-p50", "p50" },
	{ "frame-p99", "p99" },
};

static bool is_app(const struct row *row)
{
	return row->kind == ROW_PROCESS && row->present & METRIC_BIT(METRIC_APP_FRAMES);
}

/* The finer states are kinds of being blocked. */
static struct reading read_state(const struct app_figures *app, enum cpu_state state)
{
	double ns = app ? app->cpu_ns[state] : NAN;

	for (enum cpu_state finer = CPU_IO; app && state == CPU_BLOCKED && finer < CPU_STATES;
	     finer++)
		ns += fmax(app->cpu_ns[finer], 0);
	return (struct reading){ !isnan(ns), false, ns / NS_PER_S };
}

static void draw_cell(struct pen *pen, const struct page *page, const struct row *row,
		      const struct cell_def *cell)
{
	const struct column *column = fixed_columns;
	struct reading reading;

	while (cell->key && strcmp(column->key, cell->key) != 0)
		column++;
	reading = cell->key ? column_read(column, page->table, row) :
			      read_state(row->figures, cell->state);
	pen_right(pen,
		  !reading.known || reading.value <= 0 ? STYLE_DIM :
		  column->kind == COLUMN_COUNT && column->metric != METRIC_APP_FRAMES_DROPPED ?
							 STYLE_BAD :
							 STYLE_PLAIN,
		  CELL_WIDTH, column_format(cell->key ? column->kind : COLUMN_P50, reading).text);
}

static void draw_history(struct pen pen, const struct page *page, const struct row *row)
{
	const struct series *frames = row->figures ? row->figures->frames : NULL;
	int count = clamp(pen_room(&pen) - 3, 0, HISTORY_SAMPLES);
	float longest[HISTORY_SAMPLES];

	if (count < CHART_LEAST)
		return;
	history_read(&page->scene->history,
		     history_line(METRIC_APP_FRAME_INTERVAL, row->pid,
				  frames ? series_text(frames, "pid_generation") : ""),
		     longest, count);
	pen.x += 2;
	pen.right = pen.x + count;
	if (frames_chart_top(longest, count) > 0)
		chart_columns(pen, 1, STYLE_SERIES + 1, longest, frames_chart_top(longest, count));
}

int apps_count(const struct page *page)
{
	int count = 0;

	for (int i = 0; i < page->table->count; i++)
		count += is_app(page->table->rows[i]);
	return count;
}

void apps_draw(struct area area, const struct page *page)
{
	int fitting = clamp((area.grid->width - NAME_WIDTH - 2) / CELL_WIDTH, 0, ARRAY_SIZE(cells));
	int left = apps_count(page);
	struct pen pen = area_line(&area);
	char name[128];

	pen_restyle(&pen, STYLE_HEADER);
	pen_left(&pen, STYLE_HEADER, NAME_WIDTH, "app (times: ms)");
	for (int i = 0; i < fitting; i++)
		pen_right(&pen, STYLE_HEADER, CELL_WIDTH, cells[i].label);
	if (pen_room(&pen) - 3 >= CHART_LEAST)
		pen_text(&pen, STYLE_HEADER, "  max, lately");
	for (int i = 0; i < page->table->count && area_room(&area); i++) {
		const struct row *row = page->table->rows[i];

		if (!is_app(row))
			continue;
		pen = area_line(&area);
		if (!area_room(&area) && left > 1) {
			pen_format(&pen, STYLE_DIM, "and %d more, on the first screen", left);
			return;
		}
		left--;
		pen_left(&pen, row->exited ? STYLE_DIM : STYLE_BOLD, NAME_WIDTH,
			 row_name(name, sizeof(name), row));
		for (int at = 0; at < fitting; at++)
			draw_cell(&pen, page, row, &cells[at]);
		draw_history(pen, page, row);
	}
}
