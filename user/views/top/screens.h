/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The parts of the layout, for each other. */
#pragma once

#include "findings/findings.h"
#include "views/top/columns.h"
#include "views/top/view.h"

/* What every part draws from. */
struct page {
	const struct scene *scene;
	const struct view *view;
	const struct snapshot *snapshot;
	const struct process_table *table;
	const struct findings *findings; /* empty in plain text */
};

/* The screens. Each returns how far it can scroll, or an error. */
int overview_draw(struct area area, const struct page *page);
int latency_draw(struct area area, const struct page *page);
int frames_draw(struct area area, const struct page *page);
int sources_draw(struct area area, const struct page *page);
int counters_draw(struct area area, const struct page *page);
int help_draw(struct area area, const struct page *page);
int findings_draw(struct area area, const struct page *page);

/* What the findings of a page are drawn from. */
const struct snapshot *findings_snapshot(const struct page *page);

/* The first findings, in at most `lines`. */
void findings_draw_lead(struct area *area, const struct page *page, int lines);

/* One line on who and what made frames late, if any did. */
void findings_draw_tally(struct area *area, const struct page *page);

/* Each GPU's state and meters, in as much detail as `lines` allow. */
void devices_draw(struct area *area, const struct page *page, int lines);

/* A line for each GPU whose counters are being read. */
void counters_draw_brief(struct area *area, const struct page *page);

/* The heading and the rows. */
void processes_draw(struct area *area, const struct page *page);

/* One line on a display: its name, rate and late frames. */
void frames_draw_display(struct pen *pen, const struct page *page,
			 const struct inventory_display *display);

/* The apps among the table's rows, and a heading with a line for each. */
int apps_count(const struct page *page);
void apps_draw(struct area area, const struct page *page);

/* The top of a chart of intervals. A pause would flatten every stutter, so it is cut off. */
float frames_chart_top(const float *values, int count);

/* The worst late frames, under a heading; `selected` is -1 for none. Returns how many there are. */
int frames_draw_worst(struct area *area, const struct page *page, int selected);

/* Lists the measures that a GPU has, and finds the view's among them. Returns their number. */
int latency_measures(const struct inventory_gpu *gpu, const struct view *view,
		     enum measure measures[MEASURE_COUNT], int *chosen);

struct reason {
	char text[SOURCE_TEXT_SIZE + 40];
};

/* Why a metric has no data, in the words of its source, or else `otherwise`. */
struct reason sources_reason(const struct page *page, enum metric_id metric, const char *otherwise);

/* Moves an area up by the view's scroll, and lets it run past the screen's end. */
struct area page_scrolled(struct area area, const struct page *page);

/* How far the text drawn in `scrolled` can scroll within `area`. */
int page_scroll_limit(struct area area, struct area scrolled, const struct page *page);
