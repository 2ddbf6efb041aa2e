/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A snapshot as text, for a terminal of 80 columns. */
#pragma once

#include <stdio.h>

#include "findings/findings.h"

struct hist_view {
	const struct snapshot *snapshot; /* sorted */
	const struct snapshot *frames;	 /* before grouping; NULL leaves the displays out */
	const struct findings *findings; /* or NULL */
	/* What --metric chose, by enum metric_id: those are shown in full. NULL for a summary. */
	const bool *chosen;
	bool is_interval;
	bool continues; /* an earlier interval has told the context, and what is not known */
};

int hist_text_write(FILE *file, const struct hist_view *view);

/* Its parts. */
int hist_text_write_busy(FILE *file, const struct hist_view *view);
int hist_text_write_counters(FILE *file, const struct hist_view *view);
void hist_text_write_unknown(FILE *file, const struct hist_view *view);

/* How many series of one metric a summary lists. */
#define HIST_SUMMARY_ROWS 12

struct ranking {
	const struct series **series;
	size_t count;
	size_t left_out;
};

/* A metric's series that are not 0, the largest first, as many as the view shows. Free `series`. */
int hist_text_rank(const struct hist_view *view, enum metric_id metric, struct ranking *ranking);
