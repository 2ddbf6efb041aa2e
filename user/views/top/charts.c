// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Draws numbers as shapes. */
#include "views/top/charts.h"

#include <math.h>

/* In eighths of a cell. Whatever is above 0 gets at least one. */
static int eighths(double share, int cells)
{
	return share > 0 ? clamp((int)(fmin(share, 1) * cells * 8 + 0.5), 1, cells * 8) : 0;
}

void chart_bar(struct pen pen, enum style style, double share, const char *track)
{
	static const char *const ends[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	int length = eighths(share, pen_room(&pen)), rest = length % 8;

	pen_repeat(&pen, style, grid_glyph(pen.grid, "█", "#"), length / 8);
	if (rest)
		pen_repeat(&pen, style, grid_glyph(pen.grid, ends[rest], rest < 4 ? "|" : "#"), 1);
	pen_repeat(&pen, STYLE_DIM, track, pen_room(&pen));
}

void chart_columns(struct pen pen, int height, enum style style, const float *values, float most)
{
	static const char *const blocks[] = { "", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	static const char *const letters[] = { "", ".", ".", ":", ":", "|", "|", "#", "#" };
	const char *const *glyphs = pen.grid->ascii ? letters : blocks;

	for (int i = 0; i < pen_room(&pen); i++) {
		int length = eighths(most > 0 ? values[i] / most : 0, height);

		/* Charts of one line lie on top of each other: leave a gap. */
		if (height == 1 && length == 8)
			length = 7;
		for (int line = 0; line < height && (!line || length > line * 8); line++) {
			struct pen cell = { pen.grid, pen.x + i, pen.y + height - 1 - line,
					    pen.right };

			if (length)
				pen_repeat(&cell, style, glyphs[clamp(length - line * 8, 1, 8)], 1);
			else if (values[i] >= 0)
				pen_repeat(&cell, STYLE_DIM, "_", 1);
		}
	}
}

struct quantity chart_span(u64 ns)
{
	u64 seconds = (ns + NS_PER_S / 2) / NS_PER_S;
	struct quantity out;

	if (seconds < 10)
		return units_time(ns);
	if (seconds < 120)
		snprintf(out.text, sizeof(out.text), "%u s", (u32)seconds);
	else if (seconds < 3600)
		snprintf(out.text, sizeof(out.text), "%u min %02u s", (u32)seconds / 60,
			 (u32)seconds % 60);
	else
		snprintf(out.text, sizeof(out.text), "%u h %02u min", (u32)(seconds / 3600),
			 (u32)(seconds / 60 % 60));
	return out;
}

void chart_time_axis(struct pen pen, int used, u64 span_ns)
{
	const char *line = grid_glyph(pen.grid, "─", "-");
	int room = pen_room(&pen), width;
	char ago[40];

	width = snprintf(ago, sizeof(ago), "%s ago ", chart_span(span_ns).text);
	if (used >= width + 5 && room >= used) {
		pen_repeat(&pen, STYLE_DIM, line, room - used - 1);
		pen.x = pen.right - used;
		pen_text(&pen, STYLE_DIM, ago);
	}
	pen_repeat(&pen, STYLE_DIM, line, pen_room(&pen) - 4);
	pen_text(&pen, STYLE_DIM, " now");
}

const char *chart_shade(const struct grid *grid, double share)
{
	static const char *const shades[] = { " ", "░", "▒", "▓", "█" };
	static const char *const letters[] = { " ", ".", ":", "*", "#" };
	int step = share <= 0 ? 0 : share < 0.08 ? 1 : share < 0.25 ? 2 : share < 0.6 ? 3 : 4;

	return grid_glyph(grid, shades[step], letters[step]);
}

void chart_heading(struct pen pen, const char *title, const char *note)
{
	pen_text(&pen, STYLE_BOLD, title);
	if (*note && grid_text_width(pen.grid, note) + 2 <= pen_room(&pen))
		pen_format(&pen, STYLE_DIM, "  %s", note);
	pen.x++;
	pen_repeat(&pen, STYLE_DIM, grid_glyph(pen.grid, "─", "-"), pen_room(&pen) - 1);
}
