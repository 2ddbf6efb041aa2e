/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Writes marks as Chrome trace JSON, which Perfetto and chrome://tracing open. */
#pragma once

#include <stdio.h>

#include "views/timeline/mark.h"

/* Start from { .file = ... }. The caller checks the stream. */
struct chrome_trace {
	FILE *file;
	u64 events;
	u64 dropped;	/* marks that found no row */
	json_t *groups; /* by name: its number, and its tracks' rows */
	json_int_t row_count;
};

void chrome_write(struct chrome_trace *trace, const struct mark *mark);

/* Closes the JSON, with `about` as its metadata, and frees the rest. Takes the reference. */
void chrome_finish(struct chrome_trace *trace, json_t *about);
