/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Cuts an input into lines, in constant memory, and shows how far a long read has come. */
#pragma once

#include "input/input.h"
#include "feeds/trace/fields.h"

#define TRACE_MAX_LINE_BYTES 65536
#define TRACE_BUFFER_BYTES (2 * TRACE_MAX_LINE_BYTES)

struct trace_reader {
	struct input *input;
	char *next; /* the start of what has not been given out */
	char *end;
	u64 line_number; /* of the line given out last */
	u64 read_bytes;
	u64 skipped_bytes; /* of a line that is too long, so far */
	u64 progress_due_ns;
	bool progress_shown;
	bool saw_lf;
	bool ended;
	bool unfinished; /* the input ended inside the line that is left */
	char buffer[TRACE_BUFFER_BYTES + 1 + TRACE_FIELDS_PADDING];
};

enum reader_result {
	READER_LINE,
	READER_LONG_LINE, /* one was skipped */
	READER_EMPTY,	  /* trace_reader_fill() may bring more */
	READER_ENDED,
};

void trace_reader_init(struct trace_reader *reader, struct input *input);

/* The line lacks its CRs and LF, one of which is still behind it. It lasts until the next fill. */
enum reader_result trace_reader_next(struct trace_reader *reader, struct slice *line);

/* Reads once. Without `wait` it may return -EAGAIN. */
int trace_reader_fill(struct trace_reader *reader, bool wait);

/* Call these around work that shows nothing else. */
void trace_reader_show_progress(struct trace_reader *reader);
void trace_reader_hide_progress(struct trace_reader *reader);
