/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Reads a classic tracepoint's record by the offsets that the loader took from its format file. */
#pragma once

#include "kernel/structs.h"

/* Most fields lie this early, and one read takes them all. The kernel's buffer is far longer. */
struct record_start {
	u64 words[8];
};

/* The verifier allows no arithmetic on a context pointer, but any on a copy of its value. */
MODEL_FN const void *record_at(const void *context, u64 offset)
{
	const void *record;

	bpf_probe_read_kernel(&record, sizeof(record), &context);
	return record + offset;
}

/* The verifier knows a field's layout, and keeps only the way that fits it. */
MODEL_FN u64 record_number(const struct record_start *start, const void *context, u64 offset,
			   u32 size)
{
	const volatile void *copy = (const char *)start + offset;
	u64 value = 0;

	if (size == 4 && !(offset & ~(sizeof(*start) - 4)))
		return *(const volatile u32 *)copy;
	if (size == 8 && !(offset & ~(sizeof(*start) - 8)))
		return *(const volatile u64 *)copy;
	/* Every kernel that we load into is little-endian. */
	if (size <= sizeof(value))
		bpf_probe_read_kernel(&value, size, record_at(context, offset));
	return value;
}

MODEL_FN u64 sign_extended(u64 value, u32 size)
{
	return (u64)((s64)(value << (64 - 8 * size)) >> (64 - 8 * size));
}

/* `value` is what the field holds as a number. */
MODEL_FN const void *record_string(const void *context, u8 storage, u64 offset, u64 value)
{
	if (storage == STORED_POINTER)
		return (const void *)value;
	return record_at(context, storage == STORED_DATA_LOC ? (u16)value : offset);
}

/* dev_name(), into a zeroed string, with no types: a struct device begins with its name's address. */
MODEL_FN void record_device_name(u64 device, char text[EVENT_STRING_SIZE])
{
	bpf_probe_read_kernel_str(text, EVENT_STRING_SIZE, pointer_at((const void *)device));
}

/* `number` is the event's place in the driver's list. */
MODEL_FN void record_read(const void *context, u32 number, struct event *event)
{
	u64 task = bpf_get_current_pid_tgid();
	struct record_start start;
	u32 strings = 0;

	bpf_probe_read_kernel(&start, sizeof(start), context);
	*event = (struct event){ .tag = config.layouts[number].tag,
				 .tid = task,
				 .tgid = task >> 32 };
#pragma unroll
	for (u32 i = 0; i < EVENT_FIELDS; i++) {
		const volatile struct field_layout *field = &config.layouts[number].fields[i];
		u8 storage = field->storage;
		u64 value;

		if (storage == STORED_NOWHERE)
			continue;
		event->present |= 1 << i;
		value = record_number(&start, context, field->offset, field->size);
		if (storage == STORED_UNSIGNED)
			event->value[i] = value;
		else if (storage == STORED_SIGNED)
			event->value[i] = sign_extended(value, field->size);
		else
			bpf_probe_read_kernel_str(
				event->string[bounded(strings++, EVENT_STRINGS)], EVENT_STRING_SIZE,
				record_string(context, storage, field->offset, value));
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
