// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* One CPU's kernel events, in any of Perfetto's three encodings: typed, generic and dense. */
#include "feeds/perfetto/reader.h"
#include "feeds/perfetto/typed.h"
#include "feeds/trace/clock.h"

#define FIRST_DENSE 65536
#define CLOCK_ID_RAW 5

enum {
	BUNDLE_EVENT = 2,
	BUNDLE_AFTER_LOSS = 3,
	BUNDLE_CLOCK = 5,
	BUNDLE_OWN_TIME = 6,
	BUNDLE_BOOT_TIME = 7,
	BUNDLE_DESCRIPTOR = 11,
	FTRACE_CLOCK_RAW = 4,
};

enum {
	DESCRIPTOR_NUMBER = 1,
	DESCRIPTOR_MESSAGE = 2,
	MESSAGE_NAME = 1,
	MESSAGE_FIELD = 2,
	FIELD_NAME = 1,
	FIELD_COLUMN = 3,
	FIELD_UNSIGNED = 5, /* of a generic event; the one before is signed */
};

enum {
	EVENT_TIME = 1,
	EVENT_TID = 2,
	EVENT_GENERIC = 327,
};

struct bundle {
	u64 offset_ns; /* to the boot clock */
	u64 from_ns;   /* what is earlier was left in the kernel's buffer by someone else */
	bool after_loss;
	u64 earliest_ns, latest_ns;
};

static void read_descriptor(struct layouts *layouts, struct wire descriptor)
{
	struct wire message = wire_find(descriptor, DESCRIPTOR_MESSAGE).bytes;
	u32 number = wire_find(descriptor, DESCRIPTOR_NUMBER).value;
	struct wire_field field;
	struct layout *layout;

	if (number < FIRST_DENSE)
		return;
	layout = layouts_add(layouts, number, wire_find(message, MESSAGE_NAME).bytes);
	wire_for_each(field, message)
		if (layout && field.number == MESSAGE_FIELD)
			layouts_name_column(layouts, layout,
					    wire_find(field.bytes, FIELD_COLUMN).value,
					    wire_find(field.bytes, FIELD_NAME).bytes);
}

/* Any field of a generic event. A name that is new gets the next column. */
static __attribute__((noinline)) bool read_any_field(struct perfetto_reader *reader,
						     struct layout *layout, struct wire pair)
{
	struct wire_field field, value = { 0 };
	struct wire name = { 0 };
	u32 column;

	while (wire_next(&pair, &field)) {
		if (field.number == FIELD_NAME)
			name = field.bytes;
		else
			value = field;
	}
	if (pair.at != pair.end || !name.at)
		return false;
	column = layout_column(layout, name);
	if (!column) {
		while (++column < MAX_COLUMNS && layout->columns[column].length)
			;
		layouts_name_column(&reader->layouts, layout, column, name);
	}
	columns_put(&reader->columns, column, &value);
	return true;
}

/* The fields come in the same order each time, and nearly all are numbers. */
WIRE_FN bool read_usual_field(const struct column_name *name, struct wire pair, u64 *value)
{
	enum {
		COMPARED = sizeof(name->head) - 2
	};

	if (unlikely(((wire_word(pair.at) & name->mask[0]) ^ name->head[0]) |
		     ((wire_word(pair.at + 8) & name->mask[1]) ^ name->head[1])))
		return false;
	if (unlikely(name->length - 1U >= COMPARED) &&
	    (!name->length || wire_length(pair) < name->length + 2U ||
	     memcmp(pair.at + 2, name->text, name->length) != 0))
		return false;
	pair.at += 2 + name->length;
	if (unlikely((*pair.at++ | 8) != FIELD_UNSIGNED << 3))
		return false;
	*value = *pair.at;
	if (likely(pair.at + 1 == pair.end))
		return *value < 0x80;
	return wire_varint(&pair, value) && pair.at == pair.end;
}

WIRE_FN bool read_generic(struct perfetto_reader *reader, struct wire message,
			  struct layout **layout)
{
	struct columns *columns = &reader->columns;
	struct wire_field field;
	struct wire name, pair;
	u64 key, usual = 0;

	if (unlikely(!wire_take_bytes(&message, MESSAGE_NAME, &name)))
		name = wire_find(message, MESSAGE_NAME).bytes;
	key = key_of_name(wire_hash(name));
	if (unlikely(!layouts_find(&reader->layouts, key, layout)))
		*layout = layouts_add(&reader->layouts, key, name);
	if (!*layout)
		return true;
	columns->present = columns->are_bytes = 0;
	for (u32 column = 1;
	     column < MAX_COLUMNS && wire_take_bytes(&message, MESSAGE_FIELD, &pair); column++) {
		u64 value;

		if (likely(read_usual_field(&(*layout)->columns[column], pair, &value))) {
			columns->values[column] = value;
			usual |= 1ULL << column;
		} else if (!read_any_field(reader, *layout, pair)) {
			return false;
		}
	}
	columns->present |= usual;
	while (wire_next(&message, &field))
		if (field.number == MESSAGE_FIELD && !read_any_field(reader, *layout, field.bytes))
			return false;
	return message.at == message.end;
}

WIRE_FN bool read_numbered(struct perfetto_reader *reader, const struct wire_field *body,
			   struct layout **layout)
{
	if (unlikely(!layouts_find(&reader->layouts, body->number, layout))) {
		const struct typed_event *typed = typed_event_find(body->number);

		if (body->number >= FIRST_DENSE)
			return false;
		*layout = layouts_typed(&reader->layouts, body->number, typed ? typed->name : "",
					typed ? typed->fields : "");
		reader->has_gpu_frequency |= typed && !strcmp(typed->name, "gpu_frequency");
	}
	return !*layout || columns_read(&reader->columns, body->bytes);
}

static inline bool read_event(struct perfetto_reader *reader, struct bundle *bundle,
			      struct wire event)
{
	struct wire_field field, body = { 0 };
	struct layout *layout;
	u64 time_ns = 0, tid = 0;

	if (likely(wire_take_number(&event, EVENT_TIME, &time_ns) &&
		   wire_take_number(&event, EVENT_TID, &tid) && wire_next(&event, &field) &&
		   field.type == WIRE_BYTES))
		body = field;
	while (unlikely(wire_next(&event, &field))) {
		if (field.number == EVENT_TIME)
			time_ns = field.value;
		else if (field.number == EVENT_TID)
			tid = field.value;
		else if (field.type == WIRE_BYTES)
			body = field;
	}
	time_ns += bundle->offset_ns;
	if (unlikely(event.at != event.end || time_ns - 1 >= TRACE_MAX_CLOCK_NS))
		return false;
	if (unlikely(time_ns < bundle->from_ns || !body.number))
		return true;
	bundle->earliest_ns = time_ns < bundle->earliest_ns ? time_ns : bundle->earliest_ns;
	bundle->latest_ns = later_of(bundle->latest_ns, time_ns);
	if (unlikely(bundle->after_loss))
		reader_add_gap(reader, time_ns);
	bundle->after_loss = false;
	if (body.number == EVENT_GENERIC ? !read_generic(reader, body.bytes, &layout) :
					   !read_numbered(reader, &body, &layout))
		return false;
	if (!layout)
		return true;
	layouts_record(&reader->layouts, layout, &reader->columns, time_ns, tid);
	if (unlikely(layout->names_tasks))
		tasks_read_event(&reader->tasks, layout, &reader->columns, time_ns, tid);
	return true;
}

/* What explains a bundle's events may come behind them. false if it is damaged. */
static bool read_heading(struct perfetto_reader *reader, struct wire message, struct bundle *bundle)
{
	struct wire_field field;
	u64 clock = 0;

	for (;;) {
		while (wire_take_bytes(&message, BUNDLE_EVENT, &field.bytes))
			;
		if (!wire_next(&message, &field))
			break;
		if (field.number == BUNDLE_DESCRIPTOR)
			read_descriptor(&reader->layouts, field.bytes);
		else if (field.number == BUNDLE_CLOCK)
			clock = field.value;
		else if (field.number == BUNDLE_BOOT_TIME)
			bundle->offset_ns += field.value;
		else if (field.number == BUNDLE_OWN_TIME)
			bundle->offset_ns -= field.value;
		else if (field.number == BUNDLE_AFTER_LOSS && field.value)
			bundle->after_loss = ++reader->capture.gaps;
	}
	if (!clock)
		bundle->offset_ns = 0;
	else if (clock == FTRACE_CLOCK_RAW && !bundle->offset_ns)
		capture_boot_time(&reader->capture, CLOCK_ID_RAW, 0, &bundle->offset_ns);
	/* With nothing to tie it to the boot clock, a time says nothing of what came before the start. */
	if (!reader->capture.part.keeps_earlier && (!clock || bundle->offset_ns))
		bundle->from_ns = reader->capture.part.started_ns;
	return message.at == message.end;
}

void reader_take_bundle(struct perfetto_reader *reader, struct wire message, bool after_loss)
{
	struct bundle bundle = { .after_loss = after_loss, .earliest_ns = FOREVER_NS };
	struct wire_field field;

	reader->packets.unreadable += !read_heading(reader, message, &bundle);
	do {
		struct wire event;

		while (wire_take_bytes(&message, BUNDLE_EVENT, &event))
			if (unlikely(!read_event(reader, &bundle, event)))
				reader->unreadable_events++;
	} while (wire_next(&message, &field));
	if (bundle.latest_ns) {
		capture_saw_ready(&reader->capture, bundle.earliest_ns);
		capture_saw_data(&reader->capture, bundle.earliest_ns);
		capture_saw_data(&reader->capture, bundle.latest_ns);
	} else if (bundle.after_loss) {
		reader_add_gap(reader, reader->capture.part.latest_ns);
	}
}
