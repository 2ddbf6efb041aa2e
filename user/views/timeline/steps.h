/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Dumps on a timeline: a step for each counter and gauge, and the late frames. */
#pragma once

#include "views/timeline/writer.h"

/* Start from { .writer = ... }. */
struct steps {
	struct timeline_writer *writer;
	u64 end_ns; /* of the dumps so far, laid end to end */
	struct snapshot last;
};

int steps_add(struct steps *steps, const struct snapshot *part);

/* Beside a live watch's spans: only the figures of its hardware counters. It empties `interval`. */
int steps_add_figures(struct steps *steps, struct snapshot *interval);

/* Ends the last step, and frees the rest. */
void steps_finish(struct steps *steps);
