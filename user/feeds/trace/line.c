// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Parses the columns that every kernel since 3.0, atrace and trace-cmd put before an event. */
#include <string.h>

#include "feeds/trace/line.h"

#define COMM_COLUMNS 16 /* the kernel pads a task's name to this */
#define MAX_TASK_COLUMNS 128
#define MAX_FLAG_COLUMNS 8
#define MAX_SECONDS 4000000000ULL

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

static inline enum line_kind parse_from_dash(const char *dash, const char *end,
					     struct trace_line *line)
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
	at = trace_line_seconds(time, &line->time_ns);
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

enum line_kind trace_line_parse(const char *text, const char *end, struct trace_line *line)
{
	const char *dash = text + COMM_COLUMNS;

	/* The kernel's own column first: a name that looks like a whole line cannot fool that. */
	if (likely(end - text > COMM_COLUMNS && *text == ' ' && *dash == '-' &&
		   parse_from_dash(dash, end, line) == LINE_EVENT)) {
		line->comm = (struct slice){ text, COMM_COLUMNS };
		return LINE_EVENT;
	}
	return parse_unaligned(text, end, line);
}

/* Returns what follows the first `marker`, or NULL. It is nearly always within a byte or two. */
static inline const char *find_marker(const char *at, const char *end, const char *marker)
{
	if (!*marker)
		return at;
	for (; at < end; at++) {
		size_t matched = 0;

		while (marker[matched] && at[matched] == marker[matched])
			matched++;
		if (!marker[matched])
			return at + matched <= end ? at + matched : NULL;
	}
	return NULL;
}

static inline const char *read_hex(const char *at, u64 *number)
{
	const char *first;
	u64 value = 0;

	if (at[0] == '0' && (at[1] | 0x20) == 'x')
		at += 2;
	for (first = at;; at++) {
		unsigned int letter = (unsigned char)(*at | 0x20) - 'a';

		if (!is_digit(*at) && letter >= 6)
			break;
		value = value << 4 | (is_digit(*at) ? (unsigned int)*at - '0' : letter + 10);
	}
	*number = value;
	return at == first || at - first > 16 ? NULL : at;
}

static inline const char *read_number(const char *at, u64 *number)
{
	bool negative = *at == '-';
	const char *first = at + negative;
	u64 value = 0;

	if (at[0] == '0' && (at[1] | 0x20) == 'x')
		return read_hex(at, number);
	for (at = first; is_digit(*at); at++)
		value = value * 10 + (*at - '0');
	*number = negative ? -value : value;
	return at == first || at - first > 20 ? NULL : at;
}

static const char *read_string(const char *at, const char *end, char *out)
{
	size_t length = 0;

	for (; at < end && *at != ',' && *at != ' '; at++)
		if (out && length < EVENT_STRING_SIZE - 1)
			out[length++] = *at;
	return at;
}

bool trace_line_fields(const struct event_def *def, struct slice body, struct event *event)
{
	const char *at = body.text, *end = at + body.length;
	unsigned int strings = 0;
	bool expected = false, found = false;

	for (unsigned int i = 0; i < EVENT_FIELDS; i++) {
		const struct event_field *field = &def->fields[i];
		char *string = NULL;
		const char *value;

		if (field->type == FIELD_STRING && strings < EVENT_STRINGS)
			string = event->string[strings++];
		if (!field->text)
			continue;
		expected = true;
		value = find_marker(at, end, field->text);
		if (!value)
			continue;
		found = true;
		if (field->type == FIELD_STRING) {
			at = read_string(value, end, string);
		} else {
			at = skip_blanks(value);
			/* A pointer that the kernel hides: (____ptrval____), (ptrval), (null). */
			if (field->type == FIELD_HEX && *at == '(')
				continue;
			at = field->type == FIELD_HEX ? read_hex(at, &event->value[i]) :
							read_number(at, &event->value[i]);
			if (!at)
				return false;
		}
		event->present |= 1U << i;
	}
	if (def->parse_text)
		return def->parse_text(body.text, body.length, event);
	return found || !expected;
}
