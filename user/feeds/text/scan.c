// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* All that a trace file holds besides events: headers, markers, chatter and systrace's HTML. */
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "feeds/text/notes.h"
#include "feeds/text/scan.h"

#define MIB (1024ULL * 1024)
#define MAX_CHATTER_BYTES (4 * MIB)
#define MAX_MARKUP_BYTES (64 * MIB) /* systrace puts its whole viewer first */
#define MAX_LOST_AT_ONCE 0xffffffffULL

static bool begins(struct slice line, const char *prefix)
{
	return line.length >= strlen(prefix) && !strncasecmp(line.text, prefix, strlen(prefix));
}

static const char *find(struct slice line, const char *text)
{
	return memmem(line.text, line.length, text, strlen(text));
}

static struct slice behind(struct slice line, size_t count)
{
	return (struct slice){ line.text + count, line.length - count };
}

static struct slice trim(struct slice line)
{
	/* A BOM comes in the middle too, where files were joined. */
	if (begins(line, "\xef\xbb\xbf"))
		line = behind(line, 3);
	while (line.length && isspace((u8)*line.text))
		line = behind(line, 1);
	return line;
}

void trace_scan_reject(struct trace_scan *scan)
{
	if (scan->reader.unfinished) {
		scan->cut = true;
		observer_anomaly(scan->observer, "cut-line", 1);
		return;
	}
	if (!scan->unreadable_lines++)
		scan->first_unreadable_line = scan->reader.line_number;
	observer_anomaly(scan->observer, "unreadable-line", 1);
}

static void enter_trace(struct trace_scan *scan)
{
	scan->in_trace = scan->saw_trace = true;
	scan->understood_bytes = scan->reader.read_bytes;
}

/* The count is the first number from `at` on, if there is one. */
static void count_loss(struct trace_scan *scan, const char *at)
{
	u64 count = 0;

	while (*at != '\n' && !isdigit((u8)*at))
		at++;
	for (; isdigit((u8)*at) && count < MAX_LOST_AT_ONCE; at++)
		count = count * 10 + (*at - '0');
	scan->lost_events += count ?: 1;
	scan->clock->lost = true;
	observer_anomaly(scan->observer, "lost", count ?: 1);
}

/*
 * "CPU:1 [LOST 12 EVENTS]" from the kernel, "CPU:1 [12 EVENTS DROPPED]" from trace-cmd, and
 * "...: PERF_RECORD_LOST lost 12" from perf.
 */
static bool read_loss(struct trace_scan *scan, struct slice line)
{
	const char *at = find(line, " PERF_RECORD_LOST");

	if (!at && find(line, "CPU:") && (find(line, "[LOST ") || find(line, "EVENTS DROPPED]")))
		at = find(line, " [");
	if (at)
		count_loss(scan, at);
	return at;
}

/* Returns true if it is a note of the time. */
static bool read_comment(struct trace_scan *scan, struct slice line)
{
	if (begins(line, NOTE_PREFIX)) {
		u64 time_ns;
		enum note_kind kind = trace_note_read(scan->observer,
						      behind(line, strlen(NOTE_PREFIX)), &time_ns);

		enter_trace(scan);
		if (kind == NOTE_UNREADABLE)
			trace_scan_reject(scan);
		if (kind != NOTE_TIME)
			return false;
		scan->line =
			(struct trace_line){ .comm.text = "", .time_ns = time_ns, .cpu = CPU_NONE };
		scan->keeps_time = true;
		return true;
	}
	if (begins(line, "# tracer:") || begins(line, "# captured on")) {
		enter_trace(scan);
		scan->clock->new_part = true;
	} else if (begins(line, "# entries-in-buffer")) {
		scan->is_snapshot = true;
	} else if (begins(line, "##### CPU") && find(line, "buffer started")) {
		scan->late_cpu = true;
	}
	return false;
}

/* "ffffffff8100 do_idle+0x1c ([kernel.kallsyms])", under an event of `perf record -g`. */
static bool is_stack_frame(struct slice line)
{
	size_t digits = 0;

	while (digits < line.length && isxdigit((u8)line.text[digits]))
		digits++;
	return digits && line.text[digits] == ' ' && line.text[line.length - 1] == ')' &&
	       find(line, " (") && !find(line, ": ");
}

/* systrace adds this line, out of order and with no time, to tie its own clock to the kernel's. */
static bool is_clock_sync(const struct trace_line *line)
{
	return !line->time_ns && begins(line->body, "trace_event_clock_sync");
}

/* What tools print around and between events. */
static bool is_filler(struct slice line)
{
	return !line.length || begins(line, "=> ") || is_stack_frame(line) ||
	       find(line, " PERF_RECORD_") || begins(line, "cpus=") || begins(line, "TRACE:") ||
	       begins(line, "capturing trace") || (begins(line, "CPU ") && find(line, " is empty"));
}

/* Returns true if the line, as it is left, is trace text. */
static bool unwrap_html(struct trace_scan *scan, struct slice *line)
{
	const char *close;

	switch (scan->html) {
	case HTML_MARKUP:
		scan->in_trace = false;
		if (find(*line, "<script class=\"trace-data\""))
			scan->html = HTML_DATA;
		else if (find(*line, "var linuxPerfData = \""))
			scan->html = HTML_STRING_DATA;
		return false;
	case HTML_STRING_DATA:
		if (!line->length || line->text[line->length - 1] != '\\')
			scan->html = HTML_MARKUP;
		close = memrchr(line->text, '\\', line->length ? line->length - 1 : 0);
		if (close && close[1] != 'n')
			close = NULL;
		if (!close && scan->html == HTML_MARKUP)
			return false;
		break;
	default:
		close = begins(trim(*line), "</script>") ? line->text : NULL;
		if (close)
			scan->html = HTML_MARKUP;
	}
	if (close) {
		line->length = close - line->text;
		scan->reader.buffer[close - scan->reader.buffer] = '\n';
	}
	return true;
}

/* Returns true if the line turns out to carry a time. */
static bool read_other(struct trace_scan *scan, struct slice line)
{
	line = trim(line);
	if (begins(line, "#"))
		return read_comment(scan, line);
	if (begins(line, "cpus="))
		scan->by_trace_cmd = scan->clock->new_part = true;
	if (read_loss(scan, line) || is_filler(line) || scan->in_message)
		return false;
	if (scan->in_trace)
		trace_scan_reject(scan);
	else if (!scan->html && (begins(line, "<!DOCTYPE html") || begins(line, "<html")))
		scan->html = HTML_MARKUP;
	else if (!scan->html && !scan->dump_line && find(line, "\"format\": \"gpu-top/"))
		scan->dump_line = scan->reader.line_number;
	return false;
}

static int refuse_clock(const struct trace_scan *scan)
{
	return log_error(
		-EINVAL,
		"%s, line %llu: the trace's clock counts ticks, not seconds (counter, uptime or x86-tsc): capture again after `echo mono > trace_clock` in tracefs (`local` on an old kernel), or with `trace-cmd record -C mono`",
		input_name(scan->reader.input), scan->reader.line_number);
}

int trace_scan_next(struct trace_scan *scan)
{
	for (;;) {
		struct slice text;
		enum line_kind kind;

		switch (trace_reader_next(&scan->reader, &text)) {
		case READER_LINE:
			break;
		case READER_LONG_LINE:
			if (scan->in_trace)
				trace_scan_reject(scan);
			continue;
		case READER_EMPTY:
			return SCAN_EMPTY;
		case READER_ENDED:
			return SCAN_ENDED;
		}
		if (unlikely(scan->html) && !unwrap_html(scan, &text))
			continue;
		kind = trace_line_parse(text.text, text.text + text.length, &scan->line);
		if (likely(kind == LINE_EVENT)) {
			enter_trace(scan);
			scan->in_message =
				scan->line.name.length == 7 && begins(scan->line.name, "console");
			if (unlikely(is_clock_sync(&scan->line)))
				continue;
			return SCAN_EVENT;
		}
		if (kind == LINE_FOREIGN_CLOCK && !scan->saw_time)
			return refuse_clock(scan);
		if (read_other(scan, text))
			return SCAN_EVENT;
	}
}

int trace_scan_refuse(const struct trace_scan *scan)
{
	const char *name = input_name(scan->reader.input);

	if (!scan->reader.read_bytes)
		return log_error(-EINVAL, "%s is empty: `gpu-top record -o FILE` writes a trace",
				 name);
	if (scan->dump_line)
		return log_error(
			-EINVAL,
			"%s has a dump at line %llu, behind other text: remove all that is not the dump. `-o FILE` keeps messages out of it",
			name, scan->dump_line);
	if (scan->html)
		return log_error(
			-EINVAL,
			"%s is an HTML page with no ftrace text in it: give systrace's own page, a trace, or a dump from `hist --json`",
			name);
	return log_error(
		-EINVAL,
		"%s is not a trace or a dump: no line reads like `NAME-PID [CPU] SECONDS: EVENT: ...`. Give ftrace or atrace text, trace.dat, `perf script`, systrace HTML or JSON, or the output of `gpu-top record` or `hist --json`",
		name);
}

int trace_scan_fill(struct trace_scan *scan, bool wait)
{
	u64 limit = scan->html ? MAX_MARKUP_BYTES : MAX_CHATTER_BYTES;

	if (scan->reader.read_bytes - scan->understood_bytes <= limit)
		return trace_reader_fill(&scan->reader, wait);
	trace_reader_hide_progress(&scan->reader);
	if (!scan->saw_trace)
		return trace_scan_refuse(scan);
	/* What came before is still worth having. */
	log_note("%s, line %llu: no event in %llu MiB of text; the rest is left unread",
		 input_name(scan->reader.input), scan->reader.line_number + 1, limit / MIB);
	observer_anomaly(scan->observer, "unread-rest", 1);
	scan->reader.ended = true;
	return 0;
}
