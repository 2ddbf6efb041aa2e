// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Parses the columns that every kernel since 3.0, atrace, trace-cmd and perf put before an event. */
#include <endian.h>
#include <stddef.h>
#include <string.h>

#include "input/trace_line.h"

#define COMM_COLUMNS 16 /* the kernel pads a task's name to this */
#define MAX_TASK_COLUMNS 128
#define MAX_FLAG_COLUMNS 8
#define MAX_SECONDS 4000000000ULL

/* NULL without a digit, or with more than nine. */
static inline const char *read_small(const char *at, u32 *number)
{
	const char *first = at;
	u32 value = 0;

	for (; is_digit(*at); at++)
		value = value * 10 + (*at - '0');
	*number = value;
	return at == first || at - first > 9 ? NULL : at;
}

const char *trace_line_seconds(const char *at, u64 *ns)
{
	static const u32 scale[] = { 0,	    100000000, 10000000, 1000000, 100000,
				     10000, 1000,      100,	 10,	  1 };
	const char *first = at;
	u64 seconds = 0;
	u32 fraction;

	for (; is_digit(*at); at++)
		seconds = seconds * 10 + (*at - '0');
	if (*at != '.' || at == first || at - first > 10 || seconds > MAX_SECONDS)
		return NULL;
	first = at + 1;
	at = read_small(first, &fraction);
	if (at)
		*ns = seconds * NS_PER_S + (u64)fraction * scale[at - first];
	return at;
}

/* The same for what nearly every trace has: six decimals and a colon, read as one word. */
static inline const char *read_usual_time(const char *at, const char *end, u64 *ns)
{
	u32 seconds;
	u64 word;

	at = read_small(at, &seconds);
	if (!at || end - at < (ptrdiff_t)sizeof(word))
		return NULL;
	memcpy(&word, at, sizeof(word));
	word = le64toh(word) ^ 0x3a3030303030302eULL; /* ".000000:" */
	if ((word | (word + 0x0006060606060600ULL)) & 0xfff0f0f0f0f0f0ffULL)
		return NULL;
	/* Joins the digits in pairs, in fours, and all. */
	word <<= 8;
	word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ffULL;
	word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffffULL;
	*ns = seconds * NS_PER_S + (u32)(word * 10000 + (word >> 32)) * NS_PER_US;
	return at + sizeof(word) - 1;
}

/* "( 1601)", or "(-----)" where the kernel did not know. */
static inline const char *read_tgid(const char *at, u32 *tgid)
{
	for (at++; *at == ' ' || *at == '-'; at++)
		;
	if (is_digit(*at))
		at = read_small(at, tgid);
	return at && *at == ')' ? skip_blanks(at + 1) : NULL;
}

/* "[001] d.h2." with or without the flags, or "1d.h2." in the latency format. */
static inline const char *read_cpu_and_flags(const char *at, u32 *cpu)
{
	bool bracket = *at == '[';
	const char *flags;

	at = read_small(at + bracket, cpu);
	if (!at || (bracket ? *at != ']' : is_blank(*at)))
		return NULL;
	if (bracket)
		at = skip_blanks(at + 1);
	if (is_digit(*at))
		return at;
	for (flags = at; *at > ' '; at++)
		;
	return at - flags <= MAX_FLAG_COLUMNS ? skip_blanks(at) : NULL;
}

static bool is_count(const char *at)
{
	const char *first = at;

	while (is_digit(*at))
		at++;
	return at > first && *at == ':';
}

static inline void read_event(const char *at, const char *end, struct trace_line *line)
{
	const char *colon = memchr(at, ':', end - at);
	const char *body = colon ? skip_blanks(colon + 1) : end;

	line->name = (struct slice){ at, colon ? colon - at : 0 };
	line->body = (struct slice){ body, body < end ? end - body : 0 };
}

static inline __attribute__((always_inline)) enum line_kind
parse_from_dash(const char *dash, const char *end, struct trace_line *line)
{
	const char *at = read_small(dash + 1, &line->tid);
	const char *time;

	if (!at || !is_blank(*at))
		return LINE_OTHER;
	at = skip_blanks(at);
	line->tgid = 0;
	if (*at == '(')
		at = read_tgid(at, &line->tgid);
	time = at ? read_cpu_and_flags(at, &line->cpu) : NULL;
	if (!time)
		return LINE_OTHER;
	at = read_usual_time(time, end, &line->time_ns) ?: trace_line_seconds(time, &line->time_ns);
	if (!at || *at != ':')
		return is_count(time) ? LINE_FOREIGN_CLOCK : LINE_OTHER;
	read_event(skip_blanks(at + 1), end, line);
	return LINE_EVENT;
}

/* A name may hold dashes, digits and brackets, so any dash may be the one before the pid. */
static enum line_kind parse_unaligned(const char *text, const char *end, struct trace_line *line)
{
	const char *limit = end - text > MAX_TASK_COLUMNS ? text + MAX_TASK_COLUMNS : end;

	for (const char *dash = text; (dash = memchr(dash, '-', limit - dash)); dash++) {
		enum line_kind kind = parse_from_dash(dash, end, line);
		const char *instance_end;

		if (kind == LINE_OTHER)
			continue;
		text = skip_blanks(text);
		if (*text == '#')
			return LINE_OTHER;
		/* trace-cmd puts "INSTANCE: " before the events of an instance. */
		instance_end = memmem(text, dash - text, ": ", 2);
		if (instance_end && dash - text >= COMM_COLUMNS)
			text = skip_blanks(instance_end + 1);
		line->comm = (struct slice){ text, dash - text };
		return kind;
	}
	return LINE_OTHER;
}

/* perf gives -1 for a task that has all but ended. */
static const char *read_perf_id(const char *at, u32 *id)
{
	*id = 0;
	return at[0] == '-' && at[1] == '1' ? at + 2 : read_small(at, id);
}

/* "TID [CPU] SECONDS: SYSTEM:NAME: ", perhaps with "PID/" in front, no CPU, or a period. */
static bool parse_perf_from_id(const char *at, const char *end, struct trace_line *line)
{
	const char *name;
	u32 period;

	line->tgid = 0;
	line->cpu = CPU_UNKNOWN;
	at = read_perf_id(at, &line->tid);
	if (at && *at == '/') {
		line->tgid = line->tid;
		at = read_perf_id(at + 1, &line->tid);
	}
	if (!at || !is_blank(*at))
		return false;
	at = skip_blanks(at);
	if (*at == '[')
		at = read_cpu_and_flags(at, &line->cpu);
	at = at ? trace_line_seconds(at, &line->time_ns) : NULL;
	if (!at || *at != ':')
		return false;
	at = skip_blanks(at + 1);
	name = read_small(at, &period);
	if (name && is_blank(*name))
		at = skip_blanks(name);
	for (name = at; at < end && !is_blank(*at); at++)
		if (*at == ':' && at[1] > ' ')
			name = at + 1;
	if (at == name || at[-1] != ':')
		return false;
	read_event(name, end, line);
	return true;
}

static enum line_kind parse_perf(const char *text, const char *end, struct trace_line *line)
{
	const char *limit = end - text > MAX_TASK_COLUMNS ? text + MAX_TASK_COLUMNS : end;

	text = skip_blanks(text);
	for (const char *at = text; at < limit && *text != '#'; at++) {
		if (!is_blank(*at) || is_blank(at[-1]))
			continue;
		if (parse_perf_from_id(skip_blanks(at), end, line)) {
			line->comm = (struct slice){ text, at - text };
			return LINE_EVENT;
		}
	}
	return LINE_OTHER;
}

enum line_kind trace_line_parse(const char *text, const char *end, struct trace_line *line)
{
	const char *dash = text + COMM_COLUMNS;
	enum line_kind kind;

	/* The kernel's own column first: a name that looks like a whole line cannot fool that. */
	if (likely(end - text > COMM_COLUMNS && *text == ' ' && *dash == '-' &&
		   parse_from_dash(dash, end, line) == LINE_EVENT)) {
		line->comm = (struct slice){ text, COMM_COLUMNS };
		return LINE_EVENT;
	}
	kind = parse_unaligned(text, end, line);
	return kind == LINE_OTHER ? parse_perf(text, end, line) : kind;
}
