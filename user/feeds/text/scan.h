/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Tells what each line of a trace file is: an event, a marker, a note, chatter, or unreadable. */
#pragma once

#include "feeds/text/reader.h"
#include "feeds/trace/clock.h"

enum scan_result {
	SCAN_EVENT, /* in `line`; a note of the time is an event with no name and no CPU */
	SCAN_EMPTY, /* trace_scan_fill() may bring more */
	SCAN_ENDED,
};

#define CPU_NONE (~0U)

enum html_place {
	HTML_NONE,
	HTML_MARKUP,
	HTML_DATA,	  /* in <script class="trace-data"> */
	HTML_STRING_DATA, /* in the JavaScript string of an old systrace */
};

struct trace_scan {
	struct observer *observer;
	struct trace_clock *clock; /* is told of lost events, and of the start of another capture */
	struct trace_line line;
	enum html_place html;
	bool in_trace;	      /* past the chatter */
	bool saw_trace;	      /* a header or an event, anywhere */
	bool saw_time;	      /* the feed has started its clock */
	bool is_snapshot;     /* of a buffer, and so not live */
	bool by_trace_cmd;    /* which does not mark a buffer that starts late */
	bool keeps_time;      /* it has notes of the time */
	bool late_cpu;	      /* a CPU's buffer begins with `line`; the feed clears this */
	bool in_message;      /* of the kernel's log, which may go on for some lines */
	bool cut;	      /* the last line */
	u64 understood_bytes; /* how much had been read at the last line that made sense */
	u64 lost_events;
	u64 unreadable_lines;
	u64 first_unreadable_line;
	u64 dump_line; /* where a dump starts amid the chatter; or 0 */
	struct trace_reader reader;
};

/* Returns an enum scan_result, or an error that it has reported. */
int trace_scan_next(struct trace_scan *scan);

/* As trace_reader_fill(), but refuses an input that has made no sense for too long. */
int trace_scan_fill(struct trace_scan *scan, bool wait);

/* Counts the current line as unreadable, or as cut if the input ends inside it. */
void trace_scan_reject(struct trace_scan *scan);

/* Says that this is no trace. */
int trace_scan_refuse(const struct trace_scan *scan);
