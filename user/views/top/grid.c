// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Puts text into cells, so that no name can leave its field or reach the terminal as a control. */
#include "views/top/grid.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

#define LINE_SIZE 1024

int grid_reset(struct grid *grid, int width, int height, bool ascii)
{
	size_t count = (size_t)width * height;
	struct grid_cell *cells = realloc(grid->cells, (count + 1) * sizeof(*cells));

	if (!cells)
		return -ENOMEM;
	*grid = (struct grid){ width, height, ascii, cells };
	cells[0] = (struct grid_cell){ " " };
	for (size_t blank = 1; blank < count; blank *= 2)
		memcpy(cells + blank, cells, earlier_of(blank, count - blank) * sizeof(*cells));
	return 0;
}

void grid_free(struct grid *grid)
{
	free(grid->cells);
	*grid = (struct grid){ 0 };
}

static int used_width(const struct grid *grid, int y)
{
	int width = grid->width;

	while (width && !strcmp(grid_cell(grid, width - 1, y)->text, " "))
		width--;
	return width;
}

void grid_write(FILE *file, const struct grid *grid)
{
	int height = grid->height;

	while (height && !used_width(grid, height - 1))
		height--;
	for (int y = 0; y < height; y++) {
		for (int x = 0, width = used_width(grid, y); x < width; x++)
			fputs_unlocked(grid_cell(grid, x, y)->text, file);
		fputc('\n', file);
	}
}

struct pen area_line(struct area *area)
{
	int y = area->y++;
	bool inside = y >= 0 && y < area->bottom && y < area->grid->height;

	return (struct pen){ area->grid, 1, y, inside ? area->grid->width : 0 };
}

struct area area_take(struct area *area, int lines)
{
	struct area taken = { area->grid, area->y, area->y + clamp(lines, 0, area_room(area)) };

	area->y = taken.bottom;
	return taken;
}

struct pen pen_take(struct pen *pen, int width)
{
	struct pen taken = { pen->grid, pen->x, pen->y, pen->x + clamp(width, 0, pen_room(pen)) };

	pen->x += width > 0 ? width : 0;
	return taken;
}

/* Nearly all text is, and needs no more care. */
static bool is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

int grid_text_width(const struct grid *grid, const char *text)
{
	char safe[LINE_SIZE];

	if (is_plain(text))
		return (int)strlen(text);
	return text_width(text_printable(safe, sizeof(safe), text, grid->ascii));
}

void pen_repeat(struct pen *pen, enum style style, const char *glyph, int count)
{
	struct grid_cell cell = { .style = style };

	for (size_t i = 0; glyph[i] && i + 1 < sizeof(cell.text); i++)
		cell.text[i] = glyph[i];
	for (; count > 0 && pen->x < pen->right; count--)
		*grid_cell(pen->grid, pen->x++, pen->y) = cell;
}

/* Writes printable text up to `right`, and stops before a wide character that would cross it. */
static void put_characters(struct pen *pen, enum style style, const char *text, int right)
{
	struct grid_cell *last = NULL;

	while (*text) {
		struct grid_cell cell = { { *text++ }, style };
		size_t length = 1;
		int width;

		while ((*text & 0xc0) == 0x80 && length < 4)
			cell.text[length++] = *text++;
		width = length == 1 ? 1 : text_width(cell.text);
		if (!width) {
			if (last && strlen(last->text) + length < sizeof(last->text))
				memcpy(last->text + strlen(last->text), cell.text, length);
			continue;
		}
		if (pen->x + width > right)
			return;
		last = grid_cell(pen->grid, pen->x, pen->y);
		last[0] = cell;
		if (width == 2)
			last[1] = (struct grid_cell){ "", style };
		pen->x += width;
	}
}

void pen_text(struct pen *pen, enum style style, const char *text)
{
	char safe[LINE_SIZE];
	bool cut;

	if (!pen_room(pen))
		return;
	if (is_plain(text)) {
		cut = strlen(text) > (size_t)pen_room(pen);
	} else {
		text = text_printable(safe, sizeof(safe), text, pen->grid->ascii);
		cut = text_width(text) > pen_room(pen);
	}
	put_characters(pen, style, text, pen->right - cut);
	if (cut) {
		pen_repeat(pen, style, grid_glyph(pen->grid, "…", "+"), 1);
		pen->x = pen->right;
	}
}

void pen_format(struct pen *pen, enum style style, const char *format, ...)
{
	char text[LINE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	pen_text(pen, style, text);
}

void pen_left(struct pen *pen, enum style style, int width, const char *text)
{
	struct pen field = pen_take(pen, width);

	pen_text(&field, style, text);
}

void pen_right(struct pen *pen, enum style style, int width, const char *text)
{
	struct pen field = pen_take(pen, width);

	field.x += clamp(pen_room(&field) - grid_text_width(pen->grid, text), 0, width);
	pen_text(&field, style, text);
}

void pen_item(struct pen *pen, const char *label, enum style style, const char *format, ...)
{
	int gap = pen->listing ? 3 : 0;
	char value[LINE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(value, sizeof(value), format, arguments);
	va_end(arguments);
	if (gap + grid_text_width(pen->grid, label) + !!*label + grid_text_width(pen->grid, value) >
	    pen_room(pen))
		return;
	pen->x += gap;
	pen->listing = true;
	pen_text(pen, STYLE_DIM, label);
	pen->x += !!*label;
	pen_text(pen, style, value);
}

void pen_restyle(const struct pen *pen, enum style style)
{
	for (int x = 0; pen->right > 0 && x < pen->grid->width; x++)
		grid_cell(pen->grid, x, pen->y)->style = style;
}

/* How many bytes of printable text go on a line: up to a space if there is one. At least one. */
static size_t line_length(const char *text, int columns)
{
	size_t at = 0, space = 0;

	for (int used = 0; text[at];) {
		char character[5] = { text[at] };
		size_t length = 1;

		for (; (text[at + length] & 0xc0) == 0x80 && length < 4; length++)
			character[length] = text[at + length];
		/* A number stays with its unit. */
		if (text[at] == ' ' && !(at && isdigit((u8)text[at - 1])))
			space = at;
		used += length == 1 ? 1 : text_width(character);
		if (used > columns && at)
			return space ? space : at;
		at += length;
	}
	return at;
}

void area_wrap(struct area *area, struct pen pen, enum style style, const char *text)
{
	char safe[LINE_SIZE], line[LINE_SIZE];
	int left = pen.x;

	text = text_printable(safe, sizeof(safe), text, area->grid->ascii);
	for (;;) {
		size_t length = line_length(text, area->grid->width - left);

		/* The last line takes the rest, so that an ellipsis tells of it. */
		text_copy(line, area_room(area) ? length + 1 : sizeof(line), text);
		pen_text(&pen, style, line);
		text += length + strspn(text + length, " ");
		if (!*text || !area_room(area))
			return;
		pen = area_line(area);
		pen.x = left;
	}
}
