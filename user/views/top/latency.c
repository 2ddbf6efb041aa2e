// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The latency screen: one process's percentiles, histograms, and their heat maps over time. */
#include <string.h>

#include "views/text/words.h"
#include "views/top/charts.h"
#include "views/top/screens.h"

#define AXIS_WIDTH 9
#define COUNT_WIDTH 6
#define PANEL_LEAST 11
#define PANEL_MOST 26

static const struct {
	const char *name;
	const char *meaning;
} words[MEASURE_COUNT] = {
	{ "run", "one stay of a job on an engine" },
	{ "wait", "from submission to first run" },
	{ "latency", "from submission to completion" },
	{ "slot wait", "for a firmware slot" },
	{ "page fault", "from interrupt to pages mapped" },
};

struct subject {
	const struct page *page;
	const struct row *row;
	const char *engine; /* NULL for all */
};

/* A histogram and its heat map share these lines. The last line holds the shortest times. */
struct scale {
	int first_bin;
	int bins_per_line;
	int lines;
};

int latency_measures(const struct inventory_gpu *gpu, const struct view *view,
		     enum measure measures[MEASURE_COUNT], int *chosen)
{
	int count = 0;

	*chosen = 0;
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
		if (!(gpu->metrics & METRIC_BIT(measure_metrics[measure])))
			continue;
		*chosen = measure == view->measure ? count : *chosen;
		measures[count++] = measure;
	}
	return count;
}

static const char *engine_of(const struct subject *subject, enum measure measure)
{
	return metrics[measure_metrics[measure]].place == PLACE_ENGINE ? subject->engine : NULL;
}

static int gather(struct histogram *times, const struct subject *subject, enum measure measure)
{
	const char *engine = engine_of(subject, measure);
	const struct row *row = subject->row;
	int error = 0;

	if (!engine)
		return histogram_merge(times, &row->times[measure]);
	snapshot_for_metric(series, subject->page->snapshot, measure_metrics[measure])
		if (!error && !strcmp(series_text(series, "engine"), engine) &&
		    row->id == (row->kind == ROW_TOTAL ?
					inventory_total_id(series_text(series, "gpu")) :
					inventory_process_id(series)))
			error = histogram_merge(times, &series->histogram);
	return error;
}

static void draw_title(struct pen pen, const struct subject *subject)
{
	const struct row *row = subject->row;
	char name[128];

	pen_text(&pen, STYLE_BOLD, row_name(name, sizeof(name), row));
	pen.x += 2;
	if (row->kind == ROW_PROCESS)
		pen_item(&pen, "pid", STYLE_PLAIN, "%s", row->pid);
	if (row->gpu->engine_count)
		pen_item(&pen, "engine", subject->engine ? STYLE_WARNING : STYLE_PLAIN, "%s",
			 subject->engine ? subject->engine : "all");
	if (*row->gpu->name)
		pen_item(&pen, "on", STYLE_PLAIN, "%s", row->gpu->name);
	if (*row->app && strcmp(row->app, row->comm) != 0)
		pen_item(&pen, "app", STYLE_PLAIN, "%s", row->app);
	if (*row->uid)
		pen_item(&pen, "uid", STYLE_PLAIN, "%s", row->uid);
}

/* The name, then five cells, of which a narrow screen leaves out the count and p90. */
static void draw_cells(struct pen *pen, enum style style, const char *name,
		       const struct quantity cells[5])
{
	bool narrow = pen->grid->width < 57;

	pen_left(pen, style, narrow ? 10 : 11, name);
	for (int i = 0; i < 5; i++)
		if (!narrow || (i != 0 && i != 2))
			pen_right(pen, style, 9, cells[i].text);
}

static void draw_percentiles(struct pen pen, const struct subject *subject, enum measure measure,
			     const struct histogram *times, bool chosen)
{
	bool estimate = subject->row->estimated & METRIC_BIT(measure_metrics[measure]);
	enum style style = chosen ? STYLE_SELECTED : STYLE_PLAIN;
	const struct quantity cells[] = {
		column_format(COLUMN_COUNT, (struct reading){ true, false, (double)times->count }),
		words_quantile(times, 0.5, estimate),
		words_quantile(times, 0.9, estimate),
		words_quantile(times, 0.99, estimate),
		words_quantile(times, 1, estimate),
	};

	if (chosen)
		pen_restyle(&pen, style);
	pen.x = 0;
	pen_text(&pen, style, chosen ? ">" : " ");
	draw_cells(&pen, style, words[measure].name, cells);
	pen.x += 3;
	if (pen_room(&pen) > 30)
		pen_text(&pen, chosen ? style : STYLE_DIM, words[measure].meaning);
}

static struct scale choose_scale(const u64 *any, int lines)
{
	int low = 0, high = BIN_COUNT - 1;
	struct scale scale = { .lines = lines };

	while (low < high && !any[low])
		low++;
	while (high > low && !any[high])
		high--;
	scale.bins_per_line = (high - low + lines) / lines;
	scale.first_bin = low - (lines * scale.bins_per_line - (high - low + 1)) / 2;
	scale.first_bin = clamp(scale.first_bin, 0, BIN_COUNT - lines * scale.bins_per_line);
	return scale;
}

static int line_of(const struct scale *scale, int bin)
{
	return clamp(scale->lines - 1 - (bin - scale->first_bin) / scale->bins_per_line, 0,
		     scale->lines - 1);
}

static void draw_histogram(struct area area, int width, const struct scale *scale,
			   const struct histogram *times, enum style style)
{
	int median = -1, tail = -1;
	u64 counts[PANEL_MOST] = { 0 }, most = 1;

	for (int i = 0; i < times->length; i++) {
		u64 *count = &counts[line_of(scale, bin_of_bucket(times->first + i))];

		*count += times->counts[i];
		most = later_of(most, *count);
	}
	if (times->count) {
		median = line_of(scale, bin_of_bucket(histogram_index_of(
						histogram_quantile_ns(times, 0.5))));
		tail = line_of(scale, bin_of_bucket(histogram_index_of(
					      histogram_quantile_ns(times, 0.99))));
	}
	for (int line = 0; line < scale->lines; line++) {
		int bin = scale->first_bin + (scale->lines - line) * scale->bins_per_line - 1;
		struct reading count = { true, false, (double)counts[line] };
		struct pen pen = area_line(&area);

		pen_right(&pen, STYLE_DIM, AXIS_WIDTH - 2,
			  units_time(bin_bound_ns(clamp(bin, 0, BIN_COUNT - 1))).text);
		pen_text(&pen, STYLE_DIM, grid_glyph(pen.grid, " │", " |"));
		chart_bar(pen_take(&pen, width - COUNT_WIDTH - 4), style,
			  count.value / (double)most, " ");
		pen_right(&pen, STYLE_PLAIN, COUNT_WIDTH,
			  counts[line] ? column_format(COLUMN_COUNT, count).text : "");
		pen_text(&pen, STYLE_BOLD, line == tail ? " p99" : line == median ? " p50" : "");
		pen.x = 1 + AXIS_WIDTH + width;
		pen_text(&pen, STYLE_DIM, grid_glyph(pen.grid, " │", " |"));
	}
}

/* Each column is shaded against its own fullest cell, so that a quiet interval shows too. */
static void draw_heat(struct area area, int columns, const struct scale *scale,
		      const struct subject *subject, enum measure measure, enum style style)
{
	for (int age = 0; age < columns; age++) {
		u64 counts[PANEL_MOST] = { 0 }, most = 1;
		struct heat_column heat;

		history_heat(&subject->page->scene->history, age, subject->row->id, measure,
			     engine_of(subject, measure), &heat);
		for (int bin = heat.first; bin < heat.end; bin++)
			if (heat.counts[bin])
				most = later_of(most,
						counts[line_of(scale, bin)] += heat.counts[bin]);
		for (int line = 0; line < scale->lines; line++) {
			struct pen pen = { area.grid, area.grid->width - 2 - age, area.y + line,
					   area.grid->width };

			if (counts[line])
				pen_repeat(
					&pen, style,
					chart_shade(area.grid, (double)counts[line] / (double)most),
					1);
		}
	}
}

static bool find_bins(u64 *any, int columns, const struct subject *subject, enum measure measure,
		      const struct histogram *times)
{
	bool found = times->count;

	for (int i = 0; i < times->length; i++)
		any[bin_of_bucket(times->first + i)] += times->counts[i];
	for (int age = 0; age < columns; age++) {
		struct heat_column heat;

		history_heat(&subject->page->scene->history, age, subject->row->id, measure,
			     engine_of(subject, measure), &heat);
		for (int bin = heat.first; bin < heat.end; bin++) {
			if (heat.counts[bin]) {
				any[bin] = 1;
				found = true;
			}
		}
	}
	return found;
}

static void draw_panel(struct area area, const struct subject *subject, enum measure measure,
		       const struct histogram *times)
{
	const struct top_history *history = &subject->page->scene->history;
	enum style style = STYLE_SERIES + measure % SERIES_STYLES;
	int width = clamp(area.grid->width * 3 / 10, 15, 44), heat_x = AXIS_WIDTH + width + 3;
	int columns = clamp(area.grid->width - 1 - heat_x, 0, history->count);
	bool framed = area_room(&area) >= 6;
	u64 any[BIN_COUNT] = { 0 };
	struct scale scale;
	struct pen pen;

	if (framed)
		chart_heading(area_line(&area), words[measure].name, words[measure].meaning);
	if (!find_bins(any, columns, subject, measure, times) || !area_room(&area)) {
		pen = area_line(&area);
		pen_text(&pen, STYLE_DIM, "none lately");
		return;
	}
	scale = choose_scale(any, clamp(area_room(&area) - framed, 1, PANEL_MOST));
	draw_histogram(area, width, &scale, times, style);
	draw_heat(area, columns, &scale, subject, measure, style);
	area.y += scale.lines;
	pen = area_line(&area);
	pen_right(&pen, STYLE_DIM, AXIS_WIDTH - 2, "up to");
	pen.x += 2;
	pen_left(&pen, STYLE_DIM, width + 1,
		 subject->page->view->since_start ? "since start" : "last interval");
	pen_text(&pen, STYLE_DIM, grid_glyph(pen.grid, "└", "+"));
	pen.right--;
	chart_time_axis(pen, columns, history_span_ns(history, columns));
}

static void draw_lack(struct area *area, const struct page *page, const char *what,
		      const char *otherwise)
{
	struct pen pen = area_line(area);

	pen_left(&pen, STYLE_PLAIN, 11, what);
	area_wrap(area, pen, STYLE_DIM, sources_reason(page, METRIC_JOB_RUN, otherwise).text);
}

static int draw_measures(struct area area, const struct subject *subject)
{
	static const struct quantity headings[] = {
		{ "count" }, { "p50" }, { "p90" }, { "p99" }, { "max" }
	};
	const struct page *page = subject->page;
	struct histogram times[MEASURE_COUNT] = { 0 };
	enum measure measures[MEASURE_COUNT];
	int chosen, count = latency_measures(subject->row->gpu, page->view, measures, &chosen);
	bool roomy = area_room(&area) >= count + 9;
	int error = 0, panels, first;
	struct pen pen = area_line(&area);

	pen_restyle(&pen, STYLE_HEADER);
	draw_cells(&pen, STYLE_HEADER, "", headings);
	for (int i = 0; i < count && !error; i++) {
		error = gather(&times[i], subject, measures[i]);
		if (roomy || i == chosen)
			draw_percentiles(area_line(&area), subject, measures[i], &times[i],
					 i == chosen);
	}
	for (enum measure measure = MEASURE_RUN; measure <= MEASURE_WAIT; measure++)
		if ((roomy || !count) &&
		    !(subject->row->gpu->metrics & METRIC_BIT(measure_metrics[measure])))
			draw_lack(&area, page, words[measure].name,
				  "this driver has not reported any");
	area.y += roomy;
	panels = clamp(area_room(&area) / PANEL_LEAST, count > 0, count);
	first = clamp(chosen - panels + 1, 0, count - panels);
	for (int i = first; i < first + panels && !error; i++)
		draw_panel(area_take(&area, area_room(&area) / (first + panels - i)), subject,
			   measures[i], &times[i]);
	for (int i = 0; i < count; i++)
		histogram_free(&times[i]);
	return error;
}

int latency_draw(struct area area, const struct page *page)
{
	int at = view_selected(page->view, page->table);
	struct subject subject = { page };

	area.y += area_room(&area) >= 28;
	if (at < 0) {
		draw_lack(&area, page, "no jobs", "no process has used a GPU yet");
		return 0;
	}
	subject.row = page->table->rows[at];
	if (inventory_engine(subject.row->gpu, page->view->engine) >= 0)
		subject.engine = page->view->engine;
	draw_title(area_line(&area), &subject);
	return draw_measures(area, &subject);
}
