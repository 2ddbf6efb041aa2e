/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Takes a driver's fields out of an event's text, by the markers that precede them. */
#pragma once

#include "drivers/driver.h"
#include "input/trace_line.h"

/* Markers are compared a word at a time, so this much behind a line's end must be readable. */
#define TRACE_FIELDS_PADDING sizeof(u64)

struct trace_marker {
	u64 word; /* its first bytes */
	u64 mask;
	u8 length;
	u8 field;
	u8 type;
	u8 string; /* its place among the event's strings; EVENT_STRINGS for none */
};

struct trace_fields {
	const struct event_def *def;
	unsigned int count;
	u32 printed; /* a bit for each field that has a marker */
	u32 numbers; /* those of them that are plain numbers */
	struct trace_marker markers[EVENT_FIELDS];
};

void trace_fields_init(struct trace_fields *fields, const struct event_def *def);

/* Fills `value`, `string` and `present` of a zeroed event. false if the text does not fit. */
bool trace_fields_read(const struct trace_fields *fields, struct slice body, struct event *event);
