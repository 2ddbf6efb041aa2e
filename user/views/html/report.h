/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The HTML report of hist and of diff: one file that holds its data, style and script. */
#pragma once

#include <stdio.h>

#include "views/text/diff_view.h"

#define HEAT_COLUMNS 240

/* Distributions over time. When it is full, neighbours are joined. Start from zeros. */
struct heat {
	struct snapshot columns[HEAT_COLUMNS];
	size_t count;
	unsigned int joins; /* each column holds 2^joins intervals */
	size_t intervals;
};

int heat_add(struct heat *heat, const struct snapshot *interval);
void heat_clear(struct heat *heat);

int report_write_hist(FILE *file, const struct snapshot *snapshot, const struct findings *findings,
		      const struct heat *heat);
int report_write_diff(FILE *file, const struct diff_view *view);
