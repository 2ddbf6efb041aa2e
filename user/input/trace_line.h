/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* One line of ftrace text, taken apart in place. Nothing here needs a NUL at the end. */
#pragma once

#include "model/types.h"

struct slice {
	const char *text;
	size_t length;
};

#define CPU_UNKNOWN (~1U)

/* COMM-TID (TGID) [CPU] FLAGS SECONDS: NAME: BODY, or as `perf script` has it. */
struct trace_line {
	struct slice comm;
	struct slice name; /* empty for a line of another tracer, such as a function's */
	struct slice body;
	u64 time_ns;
	u32 tid;
	u32 tgid; /* 0 where it is not given */
	u32 cpu;
};

enum line_kind {
	LINE_EVENT,
	LINE_FOREIGN_CLOCK, /* an event whose time is a count, not seconds */
	LINE_OTHER,
};

static inline bool is_digit(char c)
{
	return (unsigned char)(c - '0') < 10;
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline const char *skip_blanks(const char *at)
{
	while (is_blank(*at))
		at++;
	return at;
}

/* `end` points at the line's CR or LF, which must be readable: it stops every scan. */
enum line_kind trace_line_parse(const char *text, const char *end, struct trace_line *line);

/* Reads "12.345678". Returns what follows, or NULL. */
const char *trace_line_seconds(const char *text, u64 *ns);
