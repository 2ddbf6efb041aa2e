/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Matches an event and its fields to the drivers once, by name, however Perfetto encodes it. Each
 * event then waits for its turn as a record of just the values that one driver wants.
 */
#pragma once

#include <stdint.h>

#include "feeds/perfetto/order.h"
#include "feeds/perfetto/wire.h"
#include "feeds/trace/events.h"
#include "util/map.h"

#define MAX_COLUMNS 64
#define MAX_EVENT_TYPES 16384
#define MAX_LAYOUTS 1024 /* of those that a driver wants */
#define RECENT_LAYOUTS 1024
#define LAYOUT_NAME_SIZE 64
#define COLUMN_NAME_SIZE 40

/* A record's kind is one of these, or from KIND_FIRST_TAP on an event for one driver. */
enum record_kind {
	KIND_GAP,
	KIND_TASK,
	KIND_FIRST_TAP,
	KINDS = 256
};

/* A record's flags: a bit for each value that it holds, and then these. */
#define HAS_STRING(number) (1U << (EVENT_FIELDS + (number)))
#define IS_WIDE (1U << 15) /* its values have 64 bits, and not 32 */
#define VALUE_BITS ((1U << EVENT_FIELDS) - 1)
_Static_assert(EVENT_FIELDS + EVENT_STRINGS <= 15, "a record's flags have 16 bits");

/* An event's fields by their numbers. */
struct columns {
	u64 present;
	u64 are_bytes;
	u64 values[MAX_COLUMNS];
	struct wire bytes[MAX_COLUMNS];
};

/* One driver's interest in an event. */
struct tap {
	struct trace_subscriber subscriber;
	char name[LAYOUT_NAME_SIZE];
	u8 age_field; /* the field "age_ns", plus 1; with one, it takes events that come too late */
	bool wants_fields;
	bool is_gpu;
	bool claims;
	u8 rank;     /* of a source that wins or loses outright */
	u16 strings; /* a bit for each field that is one */
};

struct layout {
	char name[LAYOUT_NAME_SIZE];
	bool names_tasks;
	bool is_marker; /* its text is parsed as a line's would be */
	u8 tap_count;
	struct binding {
		u8 kind;
		u8 columns[EVENT_FIELDS]; /* of the driver's fields; 0 for none */
		u16 fields;		  /* a bit for each that has one */
		u8 plain_count;		  /* where those are just its first few, and all numbers */
		u64 needs;		  /* a bit for each of those columns */
	} taps[MAX_SUBSCRIBERS];
	struct column_name {
		u64 head[2], mask[2]; /* the start of a generic field that has this name */
		u8 length;
		char text[COLUMN_NAME_SIZE - 1];
	} columns[MAX_COLUMNS];
};

/* Start with `events` and `order` set, and the rest zero. */
struct layouts {
	struct trace_events *events;
	struct order *order;
	struct map by_key;
	struct recent_layout {
		u64 key;
		struct layout *layout;
	} recent[RECENT_LAYOUTS];
	struct claim {
		u8 rank;
		u64 since_ns;
	} claims[RANK_CONTEST(UINT8_MAX) + 1];
	bool saw_gpu; /* a record has been made that is worth observing */
	unsigned int count;
	unsigned int tap_count;
	struct tap taps[KINDS - KIND_FIRST_TAP];
};

/* Whether there is one under this key. It is NULL for an event that nobody wants. */
static inline bool layouts_find(struct layouts *layouts, u64 key, struct layout **layout)
{
	struct recent_layout *recent = &layouts->recent[key % RECENT_LAYOUTS];

	if (unlikely(recent->key != key)) {
		struct layout *const *found = map_find(&layouts->by_key, key);

		if (!found)
			return false;
		*recent = (struct recent_layout){ key, *found };
	}
	*layout = recent->layout;
	return true;
}

/* In place of any other under its key. */
struct layout *layouts_add(struct layouts *layouts, u64 key, struct wire name);

/* The same with fields as feeds/perfetto/typed.h has them, unless there is one already. */
struct layout *layouts_typed(struct layouts *layouts, u64 key, const char *name,
			     const char *fields);
void layouts_name_column(struct layouts *layouts, struct layout *layout, u32 column,
			 struct wire name);

static inline bool column_is(const struct column_name *column, struct wire name)
{
	return column->length == wire_length(name) &&
	       !memcmp(column->text, name.at, column->length);
}

/* 0 if it has none. */
u32 layout_column(const struct layout *layout, struct wire name);

static inline void columns_put(struct columns *columns, u32 column, const struct wire_field *field)
{
	if (likely(column < MAX_COLUMNS)) {
		columns->present |= 1ULL << column;
		columns->values[column] = field->value;
		if (unlikely(field->type == WIRE_BYTES)) {
			columns->are_bytes |= 1ULL << column;
			columns->bytes[column] = field->bytes;
		}
	}
}

static inline void columns_put_number(struct columns *columns, u32 column, u64 value)
{
	columns_put(columns, column, &(struct wire_field){ .value = value });
}

/* false if the message is damaged. */
static inline bool columns_read(struct columns *columns, struct wire message)
{
	struct wire_field field;
	u32 column = 1;

	while (column < 16 && message.at != message.end &&
	       wire_take_number(&message, column, &columns->values[column]))
		column++;
	columns->present = (1ULL << column) - 2;
	columns->are_bytes = 0;
	while (wire_next(&message, &field))
		columns_put(columns, field.number, &field);
	return message.at == message.end;
}

/* One that is absent reads as all zeros. */
static inline struct wire_field columns_get(const struct columns *columns, u32 column)
{
	if (!column || !(columns->present >> column & 1))
		return (struct wire_field){ 0 };
	return (struct wire_field){ .value = columns->values[column],
				    .bytes = columns->are_bytes >> column & 1 ?
						     columns->bytes[column] :
						     (struct wire){ 0 } };
}

/* Makes a record for each driver that wants the event. Takes a NULL layout too. */
void layouts_record(struct layouts *layouts, const struct layout *layout,
		    const struct columns *columns, u64 time_ns, u32 tid);

/* Fills the values and strings of a zeroed event. */
static inline void layouts_unpack(const struct record *record, struct event *event)
{
	const u8 *at = record->body;

	event->present = record->flags & VALUE_BITS;
	if (likely(!(record->flags & ~VALUE_BITS))) {
		for (u32 bits = event->present; bits; bits &= bits - 1, at += sizeof(u32))
			event->value[__builtin_ctz(bits)] = *(const u32 *)at;
		return;
	}
	for (u32 bits = event->present; bits; bits &= bits - 1) {
		bool wide = record->flags & IS_WIDE;

		event->value[__builtin_ctz(bits)] = wide ? *(const u64 *)at : *(const u32 *)at;
		at += wide ? sizeof(u64) : sizeof(u32);
	}
	for (unsigned int i = 0; i < EVENT_STRINGS; i++) {
		if (likely(!(record->flags & HAS_STRING(i))))
			continue;
		memcpy(event->string[i], at + 1, *at);
		at += 1 + *at;
	}
}

void layouts_free(struct layouts *layouts);
