// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * refresh() could do this, but it prices every way to move the cursor at every jump, which took
 * more CPU time than all the rest of the live view.
 */
#include "views/top/painter.h"

#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <term.h>
#include <unistd.h>

#define DEFAULT (-1)
/* Fewer unchanged cells than this are sent again, which costs less than a jump over them. */
#define SHORTEST_JUMP 24

/* tputs() takes no context, and there is one terminal. */
static struct {
	struct grid painted;
	char styles[STYLE_COUNT][64];
	int style;
	size_t used;
	char bytes[8192];
} painter;

/* Mid-tones, and the terminal's own background: they read on light and on dark. */
static const struct {
	short ink, paper;
	attr_t with_256;
	short ink_of_8, paper_of_8;
	attr_t with_8;
	attr_t with_none;
} palette[STYLE_COUNT] = {
	// clang-format off
	[STYLE_PLAIN] =      { DEFAULT, DEFAULT, 0,      DEFAULT, DEFAULT, 0, 0 },
	[STYLE_DIM] =        { 244, DEFAULT, 0,          DEFAULT, DEFAULT, 0, 0 },
	[STYLE_BOLD] =       { DEFAULT, DEFAULT, A_BOLD, DEFAULT, DEFAULT, A_BOLD, A_BOLD },
	[STYLE_TITLE] =      { 231, 24, A_BOLD,     COLOR_WHITE, COLOR_BLUE, A_BOLD, A_REVERSE | A_BOLD },
	[STYLE_TAB] =        { 16, 117, 0,          COLOR_BLACK, COLOR_CYAN, 0, A_BOLD },
	[STYLE_HEADER] =     { 255, 24, 0,          COLOR_WHITE, COLOR_BLUE, 0, A_REVERSE },
	[STYLE_SELECTED] =   { 16, 152, 0,          COLOR_BLACK, COLOR_CYAN, 0, A_REVERSE },
	[STYLE_KEY] =        { 32, DEFAULT, A_BOLD,  DEFAULT, DEFAULT, A_BOLD, A_BOLD },
	[STYLE_GOOD] =       { 34, DEFAULT, 0,       COLOR_GREEN, DEFAULT, 0, 0 },
	[STYLE_WARNING] =    { 166, DEFAULT, 0,      COLOR_MAGENTA, DEFAULT, 0, A_BOLD },
	[STYLE_BAD] =        { 197, DEFAULT, A_BOLD, COLOR_RED, DEFAULT, A_BOLD, A_BOLD },
	[STYLE_BADGE] =      { 16, 220, 0,           COLOR_BLACK, COLOR_YELLOW, 0, A_BOLD },
	[STYLE_SERIES] =     { 32, DEFAULT, 0,       COLOR_CYAN, DEFAULT, 0, 0 },
	[STYLE_SERIES + 1] = { 35, DEFAULT, 0,       COLOR_GREEN, DEFAULT, 0, 0 },
	[STYLE_SERIES + 2] = { 134, DEFAULT, 0,      COLOR_MAGENTA, DEFAULT, 0, 0 },
	[STYLE_SERIES + 3] = { 172, DEFAULT, 0,      COLOR_CYAN, DEFAULT, 0, 0 },
	// clang-format on
};

/* A terminal that has gone away is noticed at its keyboard, or by SIGHUP. */
static void flush(void)
{
	for (size_t sent = 0; sent < painter.used;) {
		ssize_t length = write(STDOUT_FILENO, painter.bytes + sent, painter.used - sent);

		if (length < 0 && errno == EAGAIN)
			poll(&(struct pollfd){ STDOUT_FILENO, POLLOUT }, 1, -1);
		else if (length < 0 && errno != EINTR)
			break;
		sent += length > 0 ? (size_t)length : 0;
	}
	painter.used = 0;
}

static int put_byte(int byte)
{
	if (painter.used == sizeof(painter.bytes))
		flush();
	/* Padding, for terminals that were slower than their line. */
	if (byte)
		painter.bytes[painter.used++] = (char)byte;
	return byte;
}

static void put_text(const char *text)
{
	while (*text)
		put_byte(*text++);
}

static void put_capability(const char *string)
{
	if (string)
		tputs(string, 1, put_byte);
}

static void spell_style(enum style style, attr_t attributes, int ink, int paper)
{
	put_capability(exit_attribute_mode);
	if (attributes & A_BOLD)
		put_capability(enter_bold_mode);
	if (attributes & A_REVERSE)
		put_capability(enter_reverse_mode);
	if (ink != DEFAULT)
		put_capability(tiparm(set_a_foreground, ink));
	if (paper != DEFAULT)
		put_capability(tiparm(set_a_background, paper));
	snprintf(painter.styles[style], sizeof(painter.styles[style]), "%.*s", (int)painter.used,
		 painter.bytes);
	painter.used = 0;
}

/* Asked before newterm(), which leaks when it fails. */
bool painter_can_use(const char *term)
{
	int status;
	bool usable = setupterm(term, fileno(stdout), &status) == OK && cursor_address;

	/* A printing terminal is refused, and yet made the current one. */
	if (cur_term)
		del_curterm(cur_term);
	return usable;
}

void painter_open(void)
{
	const char *no_colour = getenv("NO_COLOR");
	bool colour = !(no_colour && *no_colour) && max_colors >= 8 && set_a_foreground &&
		      set_a_background;

	for (enum style style = 0; style < STYLE_COUNT; style++) {
		/* A direct-colour terminal, which has more, reads these numbers as red, green and blue. */
		if (colour && max_colors == 256)
			spell_style(style, palette[style].with_256, palette[style].ink,
				    palette[style].paper);
		else if (colour)
			spell_style(style, palette[style].with_8, palette[style].ink_of_8,
				    palette[style].paper_of_8);
		else
			spell_style(style, palette[style].with_none, DEFAULT, DEFAULT);
	}
}

static void set_style(enum style style)
{
	if (painter.style != (int)style)
		put_text(painter.styles[style]);
	painter.style = style;
}

static void paint_line(const struct grid_cell *cells, const struct grid_cell *before, int y,
		       int width)
{
	int at = -SHORTEST_JUMP; /* the cursor's column */

	for (int x = 0; x < width; x++) {
		if (!cells[x].text[0] || !memcmp(&cells[x], &before[x], sizeof(*cells)))
			continue;
		/* Terminals disagree on which characters are wide, so jump after one. */
		if (x - at >= SHORTEST_JUMP || !cells[at].text[0]) {
			put_capability(tiparm(cursor_address, y, x));
			at = x;
		}
		for (; at <= x; at++) {
			set_style(cells[at].style);
			put_text(cells[at].text);
		}
	}
}

void painter_paint(const struct grid *grid)
{
	struct grid *painted = &painter.painted;

	if ((painted->width != grid->width || painted->height != grid->height) &&
	    grid_reset(painted, grid->width, grid->height, grid->ascii))
		return;
	for (int y = 0; y < grid->height; y++) {
		const struct grid_cell *cells = grid_cell(grid, 0, y);
		struct grid_cell *before = grid_cell(painted, 0, y);
		/* Some terminals scroll when their last cell is written. */
		bool scrolls = y == grid->height - 1 && auto_right_margin && !eat_newline_glitch;

		if (!memcmp(cells, before, grid->width * sizeof(*cells)))
			continue;
		paint_line(cells, before, y, grid->width - scrolls);
		memcpy(before, cells, grid->width * sizeof(*cells));
	}
	set_style(STYLE_PLAIN);
	flush();
}

void painter_forget(void)
{
	grid_free(&painter.painted);
}
