// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The frame around every screen: its tabs, what the figures cover, and the keys. */
#include <string.h>

#include "views/top/charts.h"
#include "views/top/screens.h"

/* Below this height, the tabs and the status share a line. */
#define ROOMY_HEIGHT 16

static const struct {
	const char *name;
	int (*draw)(struct area area, const struct page *page);
} screens[SCREEN_COUNT] = {
	{ "Overview", overview_draw }, { "Latency", latency_draw },   { "Frames", frames_draw },
	{ "Sources", sources_draw },   { "Counters", counters_draw },
};

struct area page_scrolled(struct area area, const struct page *page)
{
	return (struct area){ area.grid,
			      area.y - clamp(page->view->scroll, 0, page->view->scroll_limit),
			      1 << 24 };
}

int page_scroll_limit(struct area area, struct area scrolled, const struct page *page)
{
	return clamp(scrolled.y - page_scrolled(area, page).y - area_room(&area), 0, 1 << 24);
}

/* Scrolled text may have run over it. */
static struct pen blank_line(struct grid *grid, int y, enum style style)
{
	struct pen pen = { grid, 0, y, grid->width };

	pen_repeat(&pen, style, " ", grid->width);
	pen.x = 0;
	return pen;
}

/* At the right end of the pen's room, which it shortens. */
static void draw_badge(struct pen *pen, enum style style, const char *text)
{
	struct pen badge = *pen;

	badge.x = clamp(pen->right - (int)strlen(text) - 2, pen->x, pen->right);
	pen->right = badge.x;
	pen_format(&badge, style, " %s ", text);
}

static const char *halt_name(const struct page *page)
{
	return page->scene->ended ? "ENDED" : page->view->paused ? "PAUSED" : NULL;
}

static void draw_tabs(struct pen pen, const struct page *page)
{
	const struct view *view = page->view;
	bool named;

	if (snapshot_is_simulated(page->snapshot))
		draw_badge(&pen, STYLE_BADGE, "SIMULATED GPU");
	named = pen_room(&pen) >= 56;
	if (pen_room(&pen) >= 65 || (!named && pen_room(&pen) >= 35))
		pen_text(&pen, STYLE_TITLE, " gpu-top ");
	for (int i = 0; i < SCREEN_COUNT; i++) {
		if (i == (int)view->screen && !view->help && !view->findings)
			pen_format(&pen, STYLE_TAB, "[%d %s]", i + 1, screens[i].name);
		else
			pen_format(&pen, STYLE_HEADER, " %d %s%s", i + 1,
				   named ? screens[i].name : "", named ? " " : "");
	}
}

static void draw_coverage(struct pen *pen, const struct page *page)
{
	const struct view *view = page->view;
	u64 duration_ns = page->snapshot->duration_ns;

	if (!duration_ns)
		pen_item(pen, "", STYLE_PLAIN, "measuring");
	else
		pen_item(pen, view->since_start ? "since start" : "last", STYLE_BOLD, "%s",
			 chart_span(duration_ns).text);
	if (*view->pid)
		pen_item(pen, "only pid", STYLE_WARNING, "%s", view->pid);
	if (*view->name)
		pen_item(pen, "only", STYLE_WARNING, "%.24s", view->name);
	if (*view->gpu)
		pen_item(pen, "only", STYLE_WARNING, "%s", view->gpu);
}

static void draw_status(struct pen pen, const struct page *page)
{
	const struct scene *scene = page->scene;
	const struct snapshot *interval = &scene->interval;
	const char *file = scene->from ? strrchr(scene->from, '/') : NULL;
	const char *host = snapshot_context(interval, "host");

	draw_coverage(&pen, page);
	pen_item(&pen, scene->recorded || page->view->plain ? "at" : "watching for", STYLE_PLAIN,
		 "%s", chart_span(interval->offset_ns + interval->duration_ns).text);
	if (scene->recorded && scene->from)
		pen_item(&pen, "replay of", STYLE_PLAIN, "%s",
			 file			       ? file + 1 :
			 strcmp(scene->from, "-") != 0 ? scene->from :
							 "standard input");
	else if (scene->from || host)
		pen_item(&pen, "live on", STYLE_PLAIN, "%s", host ? host : scene->from);
}

static void draw_key(struct pen *pen, const char *key, const char *meaning)
{
	if (grid_text_width(pen->grid, key) + (int)strlen(meaning) + 2 > pen_room(pen))
		return;
	pen->x++;
	pen_text(pen, STYLE_KEY, key);
	pen_format(pen, STYLE_PLAIN, " %s", meaning);
	pen->x++;
}

/* The most needed come first, since a narrow screen drops the rest. */
static void draw_keys(struct pen pen, const struct page *page)
{
	const struct view *view = page->view;
	const struct inventory *inventory = &page->scene->inventory;
	const char *up_down = grid_glyph(pen.grid, "↑↓", "j/k");
	const char *sideways = grid_glyph(pen.grid, "←→", "</>");

	draw_key(&pen, "q", "quit");
	draw_key(&pen, "?", view->help ? "back" : "help");
	if (view->findings && !view->help)
		draw_key(&pen, "f", "back");
	if (view->help || view->findings || view->screen == SCREEN_SOURCES) {
		draw_key(&pen, up_down, "scroll");
	} else if (view->screen == SCREEN_OVERVIEW) {
		draw_key(&pen, up_down, "select");
		draw_key(&pen, sideways, "sort");
		draw_key(&pen, "/", "filter");
	} else if (view->screen == SCREEN_COUNTERS) {
		draw_key(&pen, up_down, "scroll");
		draw_key(&pen, sideways, "measure");
	} else if (view->screen == SCREEN_LATENCY) {
		draw_key(&pen, up_down, "process");
		draw_key(&pen, sideways, "measure");
		draw_key(&pen, "e", "engine");
	} else {
		draw_key(&pen, up_down, "late frame");
		if (inventory->display_count > 1)
			draw_key(&pen, sideways, "display");
	}
	if (view->help)
		return;
	draw_key(&pen, "t", view->since_start ? "interval" : "since start");
	if (inventory->gpu_count > 1)
		draw_key(&pen, "g", "GPU");
	if (!page->scene->ended) {
		draw_key(&pen, "p", view->paused ? "go on" : "pause");
		draw_key(&pen, "r", "reset");
		draw_key(&pen, "+-", "interval");
	}
	draw_key(&pen, "s", "save");
}

static void draw_footer(struct pen pen, const struct page *page)
{
	const struct view *view = page->view;

	if (view->typing) {
		pen_text(&pen, STYLE_KEY, " Name or pid: ");
		pen_text(&pen, STYLE_BOLD, *view->name ? view->name : view->pid);
		pen_text(&pen, STYLE_SELECTED, "_");
		pen.x += 2;
		draw_key(&pen, "Enter", "keep");
		draw_key(&pen, "Esc", "clear");
	} else if (*view->message) {
		pen_format(&pen, STYLE_WARNING, " %s", view->message);
	} else {
		draw_keys(pen, page);
	}
}

static int draw_plain(struct grid *grid, const struct page *page)
{
	struct area area = { grid, 0, grid->height };
	struct pen pen = area_line(&area);

	pen.x = 0;
	pen_item(&pen, "", STYLE_PLAIN, "gpu-top");
	if (snapshot_is_simulated(page->snapshot))
		pen_item(&pen, "", STYLE_PLAIN, "SIMULATED GPU");
	draw_status(pen, page);
	return overview_draw(area, page);
}

static int draw_framed(struct grid *grid, const struct page *page)
{
	bool roomy = grid->height >= ROOMY_HEIGHT;
	struct area body = { grid, 1 + roomy, grid->height - 1 };
	int result = (page->view->help	   ? help_draw :
		      page->view->findings ? findings_draw :
					     screens[page->view->screen].draw)(body, page);
	struct pen status = blank_line(grid, roomy ? 1 : grid->height - 1, STYLE_PLAIN);

	if (halt_name(page))
		draw_badge(&status, STYLE_BADGE, halt_name(page));
	if (roomy) {
		status.x = 1;
		draw_status(status, page);
		draw_footer(blank_line(grid, grid->height - 1, STYLE_PLAIN), page);
	} else {
		if (page->view->since_start && !page->view->typing)
			draw_badge(&status, STYLE_BOLD, "since start");
		draw_footer(status, page);
	}
	draw_tabs(blank_line(grid, 0, STYLE_HEADER), page);
	return result;
}

int view_draw(struct grid *grid, const struct scene *scene, const struct view *view)
{
	struct table_options options = view_table_options(view);
	struct process_table table;
	struct findings findings = { 0 };
	struct page page = { scene, view, view_snapshot(view, scene), &table, &findings };
	int result = table_build(&table, page.snapshot, &scene->inventory, &options);

	if (!result && !view->plain)
		result = findings_make(&findings, findings_snapshot(&page), &options.filter);
	if (!result && grid->height > 0)
		result = view->plain ? draw_plain(grid, &page) : draw_framed(grid, &page);
	findings_clear(&findings);
	table_free(&table);
	return result;
}
