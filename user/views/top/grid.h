/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A screen as cells, and a pen that writes on one line of it. Nothing here knows a terminal. */
#pragma once

#include <stdio.h>

#include "model/types.h"
#include "util/log.h"

/* What a cell means. The painter chooses colours, and none of them carries meaning alone. */
enum style {
	STYLE_PLAIN,
	STYLE_DIM,
	STYLE_BOLD,
	STYLE_TITLE,
	STYLE_TAB, /* the current screen, and the sorted column */
	STYLE_HEADER,
	STYLE_SELECTED,
	STYLE_KEY,
	STYLE_GOOD,
	STYLE_WARNING,
	STYLE_BAD,
	STYLE_BADGE,
	STYLE_SERIES, /* the first of SERIES_STYLES */
	STYLE_COUNT = STYLE_SERIES + 4,
};

#define SERIES_STYLES (STYLE_COUNT - STYLE_SERIES)

struct grid_cell {
	char text[7]; /* a character and its accents; empty behind a wide character */
	u8 style;
};

/* All zeros is a valid empty grid. */
struct grid {
	int width;
	int height;
	bool ascii;
	struct grid_cell *cells;
};

/* Makes it blank, at this size. */
int grid_reset(struct grid *grid, int width, int height, bool ascii);
void grid_free(struct grid *grid);

static inline struct grid_cell *grid_cell(const struct grid *grid, int x, int y)
{
	return &grid->cells[y * grid->width + x];
}

/* As plain text, without the blanks at the ends of lines and at the bottom. */
void grid_write(FILE *file, const struct grid *grid);

static inline const char *grid_glyph(const struct grid *grid, const char *utf8, const char *ascii)
{
	return grid->ascii ? ascii : utf8;
}

/* Lines `y` to `bottom`, the latter left out. Drawing moves `y` down. */
struct area {
	struct grid *grid;
	int y;
	int bottom;
};

/* It writes from `x` up to `right`, and drops what falls outside. */
struct pen {
	struct grid *grid;
	int x;
	int y;
	int right;
	bool listing; /* pen_item() has written an item */
};

static inline int area_room(const struct area *area)
{
	return area->bottom > area->y ? area->bottom - area->y : 0;
}

/* Takes the next line, behind a margin of one column. Outside the area, the pen writes nothing. */
struct pen area_line(struct area *area);

/* Takes the next `lines`, or as many as are left. */
struct area area_take(struct area *area, int lines);

/* Breaks text into lines at spaces: on `pen`'s line, and then on the area's next ones below it. */
void area_wrap(struct area *area, struct pen pen, enum style style, const char *text);

static inline int pen_room(const struct pen *pen)
{
	return pen->right > pen->x ? pen->right - pen->x : 0;
}

/* Takes the next `width` columns, or as many as are left. */
struct pen pen_take(struct pen *pen, int width);

/* Text may be hostile. What does not fit ends in an ellipsis. */
void pen_text(struct pen *pen, enum style style, const char *text);
void pen_format(struct pen *pen, enum style style, const char *format, ...) PRINTF_LIKE(3);

/* In a field of `width` columns. */
void pen_left(struct pen *pen, enum style style, int width, const char *text);
void pen_right(struct pen *pen, enum style style, int width, const char *text);

/* "label value", parted from the item before, whole or not at all. */
void pen_item(struct pen *pen, const char *label, enum style style, const char *format, ...)
	PRINTF_LIKE(4);

/* One of our own characters, one column wide, `count` times. */
void pen_repeat(struct pen *pen, enum style style, const char *glyph, int count);

/* Gives the pen's whole line one style. */
void pen_restyle(const struct pen *pen, enum style style);

/* The columns that pen_text() would take. */
int grid_text_width(const struct grid *grid, const char *text);

static inline int clamp(int value, int least, int most)
{
	return value > most ? (most > least ? most : least) : value < least ? least : value;
}
