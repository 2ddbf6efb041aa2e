// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The counters screen: each GPU's figures, and beside them those of its busiest processes. */
#include <string.h>

#include "snapshots/filter.h"
#include "views/text/hardware.h"
#include "views/top/charts.h"
#include "views/top/screens.h"

#define TITLE_WIDTH 18
#define CELL_WIDTH 11
#define SHARE_WIDTH 7
#define MOST_PROCESSES 64

struct columns_of_gpu {
	const struct series *gpu;
	const struct series *processes[MOST_PROCESSES];
	size_t count;
	size_t shown;
	enum metric_id metric; /* of the processes */
	int process_width;
	bool has_frames;
};

/* Left and right go through these. */
static const struct {
	enum metric_id metric;
	const char *words;
} facets[COUNTER_FACETS] = {
	{ METRIC_HARDWARE_PER_FRAME, "per frame" },
	{ METRIC_HARDWARE_PER_SECOND, "per second" },
	{ METRIC_HARDWARE_USE, "use" },
};

static bool is_shown_gpu(const struct page *page, const struct series *series)
{
	return hardware_stands_for_gpu(series) &&
	       (!*page->view->gpu || !strcmp(series_text(series, "gpu"), page->view->gpu));
}

static void choose_columns(struct columns_of_gpu *columns, const struct page *page, int width)
{
	struct table_options options = view_table_options(page->view);
	size_t all = hardware_processes(page->snapshot, columns->gpu, LIST(columns->processes));
	int room = width - 2 - TITLE_WIDTH - 2 * CELL_WIDTH - 2 * SHARE_WIDTH;

	for (size_t i = 0; i < all && i < MOST_PROCESSES; i++)
		if (filter_accepts(&options.filter, columns->processes[i]))
			columns->processes[columns->count++] = columns->processes[i];
	columns->shown = (size_t)clamp(room / CELL_WIDTH, 0, (int)columns->count);
	columns->process_width =
		columns->shown ? clamp(room / (int)columns->shown, CELL_WIDTH, 18) : 0;
	columns->has_frames =
		hardware_find(page->snapshot, columns->gpu, METRIC_HARDWARE_PER_FRAME, 0);
	columns->metric = facets[page->view->facet ?: !columns->has_frames].metric;
}

static void draw_headings(struct area *area, const struct page *page,
			  const struct columns_of_gpu *columns)
{
	struct words note = { "" };
	struct pen pen;

	if (columns->shown)
		words_add(&note, "", "processes: %s",
			  facets[page->view->facet ?: !columns->has_frames].words);
	if (columns->count > columns->shown)
		words_add(&note, ", ", "%zu not shown", columns->count - columns->shown);
	chart_heading(area_line(area), hardware_gpu_words(page->snapshot, columns->gpu).text,
		      note.text);
	pen = area_line(area);
	pen_left(&pen, STYLE_HEADER, TITLE_WIDTH, "");
	pen_right(&pen, STYLE_HEADER, CELL_WIDTH, "per second");
	pen_right(&pen, STYLE_HEADER, CELL_WIDTH, "per frame");
	pen_right(&pen, STYLE_HEADER, SHARE_WIDTH, "use");
	pen_right(&pen, STYLE_HEADER, SHARE_WIDTH, columns->count ? "exact" : "");
	for (size_t i = 0; i < columns->shown; i++) {
		const char *name = series_label(columns->processes[i], "comm");

		pen.x++;
		pen_right(&pen, STYLE_HEADER, columns->process_width - 1,
			  name ?: words_process(columns->processes[i]).text);
	}
	pen_restyle(&pen, STYLE_HEADER);
}

static void draw_figure(struct pen pen, const struct page *page,
			const struct columns_of_gpu *columns, enum hardware_figure figure)
{
	const struct series *use =
		hardware_find(page->snapshot, columns->gpu, METRIC_HARDWARE_USE, figure);

	pen_left(&pen, STYLE_PLAIN, TITLE_WIDTH, hardware_figures[figure].title);
	for (int i = 0; i < 4; i++)
		pen_right(&pen, i < 3 ? STYLE_BOLD : STYLE_DIM, i < 2 ? CELL_WIDTH : SHARE_WIDTH,
			  hardware_cell(page->snapshot, columns->gpu,
					METRIC_HARDWARE_PER_SECOND + i, figure, i < 2 ? "-" : "")
				  .text);
	for (size_t i = 0; i < columns->shown; i++)
		pen_right(&pen, STYLE_PLAIN, columns->process_width,
			  hardware_cell(page->snapshot, columns->processes[i], columns->metric,
					figure, "")
				  .text);
	pen.x += 2;
	pen.right = clamp(pen.right - 1, pen.x, pen.x + 30);
	if (use && pen_room(&pen) >= 10)
		chart_bar(pen, STYLE_SERIES, series_in_units(use), " ");
}

static void draw_why_not(struct area *area, const struct page *page)
{
	const struct source *source = snapshot_source_of(page->snapshot, METRIC_HARDWARE_COUNTER);
	bool refused = source && !source->absent && source->state == SOURCE_MISSING;
	bool coming = false;

	for (size_t i = 0; i < page->snapshot->source_count; i++)
		coming |= !strcmp(page->snapshot->sources[i].code, "not-asked");
	if (refused) {
		area_wrap(area, area_line(area), STYLE_WARNING, source->why);
		area_wrap(area, area_line(area), STYLE_PLAIN, source->remedy);
	} else if (page->scene->from) {
		area_wrap(
			area, area_line(area), STYLE_DIM,
			"This input has no hardware counters. They are read live, with --counters.");
	} else {
		area_wrap(
			area, area_line(area), STYLE_DIM,
			coming || !page->scene->inventory.intervals || (source && !source->absent) ?
				"measuring" :
				"Only kbase and Panfrost give hardware counters, and neither is here.");
	}
}

int counters_draw(struct area area, const struct page *page)
{
	struct area text = page_scrolled(area, page);
	struct words warning = hardware_warning(page->snapshot);
	bool any = false;

	if (*warning.text)
		area_wrap(&text, area_line(&text), STYLE_WARNING, warning.text);
	snapshot_for_each(gpu, page->snapshot) {
		struct columns_of_gpu columns;

		if (!is_shown_gpu(page, gpu))
			continue;
		text.y += any;
		any = true;
		columns = (struct columns_of_gpu){ gpu };
		choose_columns(&columns, page, area.grid->width);
		draw_headings(&text, page, &columns);
		for (enum hardware_figure figure = 0; figure < HARDWARE_FIGURES; figure++)
			draw_figure(area_line(&text), page, &columns, figure);
	}
	if (!any)
		draw_why_not(&text, page);
	return page_scroll_limit(area, text, page);
}

void counters_draw_brief(struct area *area, const struct page *page)
{
	static const struct {
		const char *label;
		enum metric_id metric;
		enum hardware_figure figure;
	} items[] = {
		{ "shaders", METRIC_HARDWARE_USE, FIGURE_SHADER_CYCLES },
		{ "read/s", METRIC_HARDWARE_PER_SECOND, FIGURE_READ_BYTES },
		{ "written/s", METRIC_HARDWARE_PER_SECOND, FIGURE_WRITE_BYTES },
		{ "tiles/frame", METRIC_HARDWARE_PER_FRAME, FIGURE_TILES },
		{ "cycles/s", METRIC_HARDWARE_PER_SECOND, FIGURE_GPU_CYCLES },
	};

	snapshot_for_each(gpu, page->snapshot) {
		struct pen pen;

		if (!is_shown_gpu(page, gpu))
			continue;
		pen = area_line(area);
		pen_text(&pen, STYLE_BOLD,
			 page->scene->inventory.gpu_count > 1 ? series_text(gpu, "gpu") :
								"counters");
		pen.x += 2;
		if (json_is_true(json_object_get(hardware_description(page->snapshot, gpu),
						 "holds_awake")))
			pen_item(&pen, "", STYLE_WARNING, "! they hold the GPU awake");
		for (size_t i = 0; i < ARRAY_SIZE(items); i++)
			if (hardware_find(page->snapshot, gpu, items[i].metric, items[i].figure))
				pen_item(&pen, items[i].label, STYLE_PLAIN, "%s",
					 hardware_cell(page->snapshot, gpu, items[i].metric,
						       items[i].figure, "")
						 .text);
	}
}
