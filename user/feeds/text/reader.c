// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The line buffer of the file feed. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "feeds/text/reader.h"
#include "util/clock.h"
#include "util/units.h"

#define PROGRESS_AFTER_NS (500 * NS_PER_MS)
#define PROGRESS_EVERY_NS (200 * NS_PER_MS)

void trace_reader_init(struct trace_reader *reader, struct input *input)
{
	reader->input = input;
	reader->next = reader->end = reader->buffer;
}

enum reader_result trace_reader_next(struct trace_reader *reader, struct slice *line)
{
	char *start = reader->next;
	char *end = memchr(start, '\n', reader->end - start);

	if (unlikely(!end))
		return reader->ended ? READER_ENDED : READER_EMPTY;
	reader->next = end + 1;
	reader->line_number++;
	if (unlikely(reader->skipped_bytes || end - start > TRACE_MAX_LINE_BYTES)) {
		reader->skipped_bytes = 0;
		return READER_LONG_LINE;
	}
	while (end > start && end[-1] == '\r')
		end--;
	*line = (struct slice){ start, end - start };
	return READER_LINE;
}

/* An editor may have saved lines that end in CR alone. A last CR may still get its LF. */
static void end_lines_at_cr(struct trace_reader *reader, const char *fresh)
{
	reader->saw_lf = memchr(fresh, '\n', reader->end - fresh);
	for (char *at = reader->next; !reader->saw_lf && at + 1 < reader->end; at++)
		if (at[0] == '\r' && at[1] != '\r')
			*at = '\n';
}

int trace_reader_fill(struct trace_reader *reader, bool wait)
{
	size_t kept = reader->end - reader->next;
	ssize_t got;

	if (kept > TRACE_MAX_LINE_BYTES) {
		reader->skipped_bytes += kept;
		kept = 0;
	}
	memmove(reader->buffer, reader->next, kept);
	reader->next = reader->buffer;
	reader->end = reader->buffer + kept;
	got = (wait ? input_read : input_read_now)(reader->input, reader->end,
						   TRACE_BUFFER_BYTES - kept);
	if (got < 0)
		return (int)got;
	reader->end += got;
	reader->read_bytes += got;
	reader->ended = !got;
	if (!reader->saw_lf)
		end_lines_at_cr(reader, reader->end - got);
	if (!got && (kept || reader->skipped_bytes)) {
		reader->unfinished = !kept || reader->end[-1] != '\r';
		*reader->end++ = '\n';
	}
	return 0;
}

void trace_reader_show_progress(struct trace_reader *reader)
{
	int percent = input_percent(reader->input);
	u64 now_ns = clock_monotonic_ns();

	if (!reader->progress_due_ns)
		reader->progress_due_ns = now_ns + PROGRESS_AFTER_NS;
	if (now_ns < reader->progress_due_ns)
		return;
	reader->progress_due_ns = now_ns + PROGRESS_EVERY_NS;
	if (!isatty(STDERR_FILENO))
		return;
	fprintf(stderr, "\rgpu-top: read %s", units_bytes(reader->read_bytes).text);
	if (percent >= 0)
		fprintf(stderr, ", %d%%", percent);
	fputs("\033[K", stderr);
	reader->progress_shown = true;
}

void trace_reader_hide_progress(struct trace_reader *reader)
{
	if (reader->progress_shown)
		fputs("\r\033[K", stderr);
	reader->progress_shown = false;
	reader->progress_due_ns = 0;
}
