/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What each figure is made of. */
#pragma once

#include "snapshots/hardware.h"

/* What is not known is NAN. */
struct hardware_shape {
	double cores;
	double slices;
	double tile_side;
	double clock_cycles; /* in the time observed, had the clock run throughout */
	enum hardware_arithmetic arithmetic;
};

/* From 0 to 1, or NAN for a figure that is no part of a whole. */
double hardware_use(enum hardware_figure figure, const double counts[HW_COUNTERS],
		    const struct hardware_shape *shape);
