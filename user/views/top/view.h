/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What the person has chosen to see, how keys change it, and how it is laid out. */
#pragma once

#include "views/top/grid.h"
#include "views/top/scene.h"

enum top_screen {
	SCREEN_OVERVIEW,
	SCREEN_LATENCY,
	SCREEN_FRAMES,
	SCREEN_SOURCES,
	SCREEN_COUNTERS,
	SCREEN_COUNT,
};

#define VIEW_TEXT_SIZE 256
#define COUNTER_FACETS 3

/* Start from all zeros and an interval. */
struct view {
	enum top_screen screen;
	bool help;
	bool findings; /* all of them, over the screen as the help is */
	bool plain;    /* for a pipe: the overview alone, with no keys, selection or history */
	bool paused;
	bool since_start;
	bool keeps_counters; /* they are read also while their screen is not open */
	u64 interval_ns;

	char sort[COLUMN_KEY_SIZE];
	bool reverse;
	unsigned int limit;
	char pid[16];
	char name[VIEW_TEXT_SIZE];
	char gpu[INVENTORY_NAME_SIZE];
	bool typing; /* into the filter */

	u64 selected_id; /* a row's; 0 for whichever is first */
	enum measure measure;
	char engine[INVENTORY_NAME_SIZE]; /* on the latency screen; empty for all */
	int display;
	int facet;	  /* what the counters screen shows of each process */
	int scroll;	  /* a line of text, or a late frame */
	int scroll_limit; /* as view_draw() last gave it */
	char message[VIEW_TEXT_SIZE];
};

/* Besides these, a key is a byte of what was typed. */
enum press {
	PRESS_UP = 256,
	PRESS_DOWN,
	PRESS_LEFT,
	PRESS_RIGHT,
	PRESS_PAGE_UP,
	PRESS_PAGE_DOWN,
	PRESS_HOME,
	PRESS_END,
	PRESS_BACK_TAB,
	PRESS_HELP,
	PRESS_QUIT,
};

/* What a key asks of the caller. */
enum request {
	REQUEST_NOTHING,
	REQUEST_RESET,
	REQUEST_SAVE,
	REQUEST_QUIT,
};

/* Returns an enum request, or an error. */
int view_press(struct view *view, const struct scene *scene, int key);

/*
 * Fills a blank grid of any size, as a function of its arguments alone. Returns how far the screen
 * can scroll, or an error.
 */
int view_draw(struct grid *grid, const struct scene *scene, const struct view *view);

static inline const struct snapshot *view_snapshot(const struct view *view,
						   const struct scene *scene)
{
	return view->since_start ? &scene->total : &scene->interval;
}

/* It borrows from `view`. */
struct table_options view_table_options(const struct view *view);

/* The place of the selected row, or -1 in an empty table. */
int view_selected(const struct view *view, const struct process_table *table);
