/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Bars, meters and charts, in block characters or in ASCII. */
#pragma once

#include "util/units.h"
#include "views/top/grid.h"

/* Fills the pen's room from the left, by `share`, and the rest with `track`. Above 0 shows. */
void chart_bar(struct pen pen, enum style style, double share, const char *track);

/*
 * One column per value across the pen's room, `height` lines down from the pen's, where `most` is
 * full. A negative value is no sample.
 */
void chart_columns(struct pen pen, int height, enum style style, const float *values, float most);

/* "-40 s ... now" across the pen's room, of which the samples fill the last `used` columns. */
void chart_time_axis(struct pen pen, int used, u64 span_ns);

/* A shade for `share` of the most: five steps, of which the first is for 0 alone. */
const char *chart_shade(const struct grid *grid, double share);

/* A title with a line to the screen's edge. */
void chart_heading(struct pen pen, const char *title, const char *note);

/* "42 s", "3 min 10 s", "2 h 05 min": for a long time, where units_time() would count seconds. */
struct quantity chart_span(u64 ns);
