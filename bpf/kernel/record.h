/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Reads a classic tracepoint's record by the offsets that the loader took from its format file. */
#pragma once

#include "kernel/side.h"

MODEL_FN u64 record_number(const void *at, u32 size, bool is_signed)
{
	u32 unused_bits = 64 - 8 * size;
	u64 value = 0;

	if (size > sizeof(value))
		return 0;
	/* Every kernel that we load into is little-endian. */
	bpf_probe_read_kernel(&value, size, at);
	return is_signed ? (u64)((s64)(value << unused_bits) >> unused_bits) : value;
}

MODEL_FN void record_string(const void *record, const struct field_layout *field, char *text)
{
	const void *at = record + field->offset;

	if (field->storage == STORED_DATA_LOC)
		at = record + record_number(at, 2, false);
	else if (field->storage == STORED_POINTER)
		at = (const void *)record_number(at, field->size, false);
	bpf_probe_read_kernel_str(text, EVENT_STRING_SIZE, at);
}

/* dev_name(), into a zeroed string, with no types: a struct device begins with its name's address. */
MODEL_FN void record_device_name(u64 device, char text[EVENT_STRING_SIZE])
{
	u64 name = record_number((const void *)device, config.word_size, false);

	bpf_probe_read_kernel_str(text, EVENT_STRING_SIZE, (const void *)name);
}

/* `number` is the event's place in the driver's list. */
MODEL_FN void record_read(const void *context, u32 number, struct event *event)
{
	u64 task = bpf_get_current_pid_tgid();
	const void *record;
	u32 strings = 0;

	/* The verifier allows no arithmetic on a context pointer, but any on a copy of its value. */
	bpf_probe_read_kernel(&record, sizeof(record), &context);
	*event = (struct event){ .tag = config.layouts[number].tag,
				 .tid = task,
				 .tgid = task >> 32 };
#pragma unroll
	for (u32 i = 0; i < EVENT_FIELDS; i++) {
		const volatile struct field_layout *stored = &config.layouts[number].fields[i];
		struct field_layout field = { stored->offset, stored->size, stored->storage };

		if (field.storage == STORED_NOWHERE)
			continue;
		event->present |= 1 << i;
		if (field.storage < STORED_ARRAY)
			event->value[i] = record_number(record + field.offset, field.size,
							field.storage == STORED_SIGNED);
		else
			record_string(record, &field,
				      event->string[bounded(strings++, EVENT_STRINGS)]);
	}
}

/*
 * A program that hands one event to the handler that the other feeds call too. It returns 1, so
 * that perf users of the same tracepoint still get their event.
 */
#define RECORD_PROGRAM(name, number, handler, state)  \
	SEC("tracepoint")                             \
	int name(void *context)                       \
	{                                             \
		struct event event;                   \
                                                      \
		if (store.stopped)                    \
			return 1;                     \
		record_read(context, number, &event); \
		handler(MODEL, state, &event);        \
		return 1;                             \
	}
