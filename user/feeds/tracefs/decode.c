// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The tracefs feed's counterpart of kernel/record.h. Records are in this machine's byte order. */
#include "feeds/tracefs/decode.h"

#include <string.h>

#define TID_OFFSET 4

static bool read_number(const u8 *at, size_t size, bool is_signed, u64 *number)
{
	unsigned int unused_bits = 64 - 8 * size;
	union {
		u8 one;
		u16 two;
		u32 four;
		u64 eight;
	} bytes;

	if (size != 1 && size != 2 && size != 4 && size != 8)
		return false;
	memcpy(&bytes, at, size);
	*number = size == 1 ? bytes.one :
		  size == 2 ? bytes.two :
		  size == 4 ? bytes.four :
			      bytes.eight;
	if (is_signed)
		*number = (s64)(*number << unused_bits) >> unused_bits;
	return true;
}

u16 tracefs_record_id(const void *record)
{
	u16 id;

	memcpy(&id, record, sizeof(id));
	return id;
}

static bool read_string(const struct field_layout *field, const u8 *record, size_t size, char *out)
{
	size_t offset = field->offset, length = field->size;
	size_t room = field->storage == STORED_MESSAGE ? EVENT_MESSAGE_SIZE : EVENT_STRING_SIZE;

	if (field->storage != STORED_ARRAY) {
		u64 place;

		if (!read_number(record + offset, length, false, &place))
			return false;
		offset = place & 0xffff;
		length = place >> 16 & 0xffff;
	}
	if (offset > size)
		return false;
	/* An array of no size, and a location from before Linux 2.6.32, run to the record's end. */
	if (!length || length > size - offset)
		length = size - offset;
	if (length >= room)
		length = room - 1;
	memcpy(out, record + offset, strnlen((const char *)record + offset, length));
	return true;
}

bool tracefs_decode(const struct event_layout *layout, const void *record, size_t size,
		    struct event *event)
{
	const u8 *bytes = record;
	unsigned int strings = 0;

	if (size < RECORD_HEADER_SIZE)
		return false;
	*event = (struct event){ .tag = layout->tag };
	memcpy(&event->tid, bytes + TID_OFFSET, sizeof(event->tid));
	for (unsigned int i = 0; i < EVENT_FIELDS; i++) {
		const struct field_layout *field = &layout->fields[i];

		if (field->storage == STORED_NOWHERE)
			continue;
		if ((size_t)field->offset + field->size > size)
			return false;
		if (field->storage < STORED_ARRAY) {
			if (!read_number(bytes + field->offset, field->size,
					 field->storage == STORED_SIGNED, &event->value[i]))
				return false;
		} else if (field->storage == STORED_MESSAGE) {
			if (!read_string(field, bytes, size, event->message))
				return false;
		} else if (++strings > EVENT_STRINGS || field->storage == STORED_POINTER) {
			continue; /* only the kernel can follow a pointer */
		} else if (!read_string(field, bytes, size, event->string[strings - 1])) {
			return false;
		}
		event->present |= 1U << i;
	}
	return true;
}
