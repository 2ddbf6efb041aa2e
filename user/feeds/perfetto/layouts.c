// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "feeds/perfetto/layouts.h"

#include <stdlib.h>

#include "feeds/perfetto/tasks.h"

#define MARKER_TEXT 2 /* its column */
#define MAX_MARKER_LENGTH 255

/* The driver's fields that go by this name, as bits. */
static u32 fields_named(const struct event_def *def, struct wire name)
{
	struct named_field probe = { { (const char *)name.at, wire_length(name) }, { "1", 1 } };
	struct event event = { 0 };

	named_fields_read(def, &probe, 1, &event);
	return event.present;
}

/* Layouts of one event share their taps. Returns its kind, or 0 when there are too many. */
static u8 find_tap(struct layouts *layouts, const char *name, const struct trace_subscriber *wanted)
{
	const struct source_def *source = &wanted->run->driver->sources[wanted->def->source];
	struct tap *tap = layouts->taps;

	for (; tap < layouts->taps + layouts->tap_count; tap++)
		if (tap->subscriber.def == wanted->def && !strcmp(tap->name, name))
			return KIND_FIRST_TAP + (tap - layouts->taps);
	if (layouts->tap_count == ARRAY_SIZE(layouts->taps))
		return 0;
	tap->subscriber = *wanted;
	memcpy(tap->name, name, sizeof(tap->name));
	tap->age_field = __builtin_ffs((int)fields_named(wanted->def, wire_of("age_ns", 6)));
	tap->rank = source->outright ? source->rank : RANK_NONE;
	tap->claims = driver_event_claims(wanted->run->driver, wanted->def);
	tap->is_gpu = !source->auxiliary && !source->incidental;
	for (unsigned int i = 0; i < EVENT_FIELDS; i++) {
		tap->strings |= (wanted->def->fields[i].type >= FIELD_STRING) << i;
		tap->wants_fields |= !!wanted->def->fields[i].name;
	}
	return KIND_FIRST_TAP + layouts->tap_count++;
}

struct layout *layouts_add(struct layouts *layouts, u64 key, struct wire name)
{
	struct layout wanted = { 0 }, **place;
	const struct trace_subscriber *subscribers;
	size_t count;

	layouts->by_key.value_size = sizeof(struct layout *);
	place = map_put_within(&layouts->by_key, key, MAX_EVENT_TYPES);
	if (!place)
		return NULL;
	layouts->recent[key % RECENT_LAYOUTS].key = 0;
	layouts->count -= !!*place;
	free(*place);
	*place = NULL;
	wire_text(name, wanted.name, sizeof(wanted.name));
	wanted.names_tasks = tasks_are_named_by(wanted.name);
	wanted.is_marker = !strcmp(wanted.name, "tracing_mark_write");
	count = trace_events_subscribers(
		layouts->events, (struct slice){ wanted.name, strlen(wanted.name) }, &subscribers);
	for (size_t i = 0; i < count; i++) {
		u8 kind = subscribers[i].twin ? 0 : find_tap(layouts, wanted.name, &subscribers[i]);

		if (kind)
			wanted.taps[wanted.tap_count++].kind = kind;
	}
	if ((wanted.tap_count || wanted.names_tasks) && layouts->count < MAX_LAYOUTS &&
	    (*place = malloc(sizeof(wanted)))) {
		**place = wanted;
		layouts->count++;
	}
	return *place;
}

static void set_name(struct column_name *column, struct wire name)
{
	u8 head[2 + COLUMN_NAME_SIZE] = { 1 << 3 | WIRE_BYTES, wire_length(name) },
		    mask[sizeof(head)] = { 0 };

	column->length = wire_length(name);
	memcpy(column->text, name.at, column->length);
	memcpy(head + 2, name.at, column->length);
	memset(mask, 0xff, 2 + column->length);
	for (size_t i = 0; i < ARRAY_SIZE(column->head); i++) {
		column->head[i] = wire_word(head + i * sizeof(u64));
		column->mask[i] = wire_word(mask + i * sizeof(u64));
	}
}

void layouts_name_column(struct layouts *layouts, struct layout *layout, u32 column,
			 struct wire name)
{
	if (!column || column >= MAX_COLUMNS || !wire_length(name) ||
	    wire_length(name) >= COLUMN_NAME_SIZE)
		return;
	set_name(&layout->columns[column], name);
	for (unsigned int i = 0; i < layout->tap_count; i++) {
		const struct tap *tap = &layouts->taps[layout->taps[i].kind - KIND_FIRST_TAP];

		for (u32 bits = fields_named(tap->subscriber.def, name); bits; bits &= bits - 1) {
			layout->taps[i].columns[__builtin_ctz(bits)] = column;
			layout->taps[i].fields |= bits;
			layout->taps[i].needs |= 1ULL << column;
		}
		if (!tap->strings && !(layout->taps[i].fields & (layout->taps[i].fields + 1)))
			layout->taps[i].plain_count = __builtin_popcount(layout->taps[i].fields);
		else
			layout->taps[i].plain_count = 0;
	}
}

u32 layout_column(const struct layout *layout, struct wire name)
{
	for (u32 column = 1; wire_length(name) && column < MAX_COLUMNS; column++)
		if (column_is(&layout->columns[column], name))
			return column;
	return 0;
}

struct layout *layouts_typed(struct layouts *layouts, u64 key, const char *name, const char *fields)
{
	struct layout *layout;

	if (layouts_find(layouts, key, &layout))
		return layout;
	layout = layouts_add(layouts, key, wire_of(name, strlen(name)));
	for (u32 column = 1; layout && *fields; column++) {
		size_t length = strcspn(fields, " ");

		layouts_name_column(layouts, layout, column, wire_of(fields, length));
		fields += length + !!fields[length];
	}
	return layout;
}

static inline u8 *pack_values(struct record *record, const u64 *values, u32 present, u64 all_bits)
{
	u8 *out = record->body;

	record->flags = present | (all_bits >> 32 ? IS_WIDE : 0);
	for (; present; present &= present - 1) {
		u64 value = values[__builtin_ctz(present)];

		if (likely(!(all_bits >> 32))) {
			*(u32 *)out = (u32)value;
			out += sizeof(u32);
		} else {
			*(u64 *)out = value;
			out += sizeof(u64);
		}
	}
	return out;
}

static u8 *pack_string(struct record *record, u8 *out, unsigned int number, struct wire text)
{
	size_t length =
		wire_length(text) < EVENT_STRING_SIZE ? wire_length(text) : EVENT_STRING_SIZE - 1;

	if (number >= EVENT_STRINGS || !length)
		return out;
	record->flags |= HAS_STRING(number);
	*out++ = length;
	return mempcpy(out, text.at, length);
}

/* Each returns the end of the record's body, or NULL if the event is nothing to this driver. */
static u8 *pack_marker(struct record *record, const struct tap *tap, struct wire text)
{
	char line[MAX_MARKER_LENGTH + 1 + TRACE_FIELDS_PADDING];
	size_t length = strcspn(wire_text(text, line, MAX_MARKER_LENGTH + 1), "\n");
	struct event event = { 0 };
	u64 all_bits = 0;
	u8 *out;

	memset(line + length, '\n', 1 + TRACE_FIELDS_PADDING);
	if (!trace_fields_read(&tap->subscriber.fields, (struct slice){ line, length }, &event))
		return NULL;
	for (unsigned int i = 0; i < EVENT_FIELDS; i++) {
		all_bits |= event.value[i];
		event.present |= !!event.value[i] << i;
	}
	if (!event.present)
		return NULL;
	out = pack_values(record, event.value, event.present, all_bits);
	for (unsigned int i = 0; i < EVENT_STRINGS; i++)
		out = pack_string(record, out, i,
				  wire_of(event.string[i], strlen(event.string[i])));
	return out;
}

static inline u8 *pack_columns(struct record *record, const struct tap *tap,
			       const struct binding *binding, const struct columns *columns)
{
	u64 values[EVENT_FIELDS], all_bits = 0;
	unsigned int number = 0;
	u32 present = 0;
	u8 *out;

	if (likely(binding->plain_count && (columns->present & binding->needs) == binding->needs)) {
		u32 *narrow = (u32 *)record->body;

		for (u32 field = 0; field < binding->plain_count; field++) {
			all_bits |= columns->values[binding->columns[field]];
			narrow[field] = (u32)columns->values[binding->columns[field]];
		}
		record->flags = binding->fields;
		if (likely(!(all_bits >> 32)))
			return (u8 *)(narrow + binding->plain_count);
	}
	for (u32 bits = binding->fields; bits; bits &= bits - 1) {
		u32 field = __builtin_ctz(bits), column = binding->columns[field];

		if (likely(columns->present >> column & 1)) {
			present |= 1U << field;
			all_bits |= values[field] = columns->values[column];
		}
	}
	if (unlikely(!present && tap->wants_fields))
		return NULL;
	out = pack_values(record, values, present, all_bits);
	for (u32 bits = tap->strings; unlikely(bits); bits &= bits - 1)
		out = pack_string(
			record, out, number++,
			columns_get(columns, binding->columns[__builtin_ctz(bits)]).bytes);
	return out;
}

/* The observer would drop such an event too, but only after it had taken up room for long. */
static inline bool is_outranked(struct layouts *layouts, const struct tap *tap, u64 time_ns)
{
	struct claim *best = &layouts->claims[RANK_CONTEST(tap->rank)];

	if (unlikely(tap->rank > best->rank) && tap->claims)
		*best = (struct claim){ tap->rank, time_ns };
	return tap->rank < best->rank && time_ns > best->since_ns;
}

void layouts_record(struct layouts *layouts, const struct layout *layout,
		    const struct columns *columns, u64 time_ns, u32 tid)
{
	for (unsigned int i = 0; layout && i < layout->tap_count; i++) {
		const struct binding *binding = &layout->taps[i];
		const struct tap *tap = &layouts->taps[binding->kind - KIND_FIRST_TAP];
		struct record *record;
		u8 *end;

		if (tap->rank && is_outranked(layouts, tap, time_ns))
			continue;
		record = order_reserve(layouts->order, time_ns);
		end = layout->is_marker ?
			      pack_marker(record, tap, columns_get(columns, MARKER_TEXT).bytes) :
			      pack_columns(record, tap, binding, columns);
		if (unlikely(!end))
			continue;
		record->tid = tid;
		record->kind = binding->kind;
		order_commit(layouts->order, record, end - record->body);
		layouts->saw_gpu |= tap->is_gpu;
	}
}

void layouts_free(struct layouts *layouts)
{
	map_for_each(struct layout *, layout, &layouts->by_key)
		free(*layout);
	map_clear(&layouts->by_key);
}
