// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* kbase's vinstr: a ring of dumps in the hardware's own layout. */
#include <errno.h>
#include <stdint.h>
#include <string.h>

#include "drivers/counters/reader.h"

#define SET_UP 0x40148008
#define LEGACY_SET_UP 548
#define GET_LAYOUT 0x8004be00
#define GET_DUMP_SIZE 0x8004be01
#define DUMP 0x4004be10
#define SET_PERIOD 0x4004be30
/* Their short forms, which every driver takes. */
#define GET_BUFFER 0x8010be20
#define PUT_BUFFER 0x4010be21

#define LAYOUT_GROUPED 4
#define LAYOUT_FLAT 5
#define MOST_BUFFERS 32
#define FEWEST_BUFFERS 4
#define LARGEST_DUMP (1 << 20)

/* A bit enables four counters. */
static u32 mask_of(const struct reader *reader, enum block_type type)
{
	u32 mask = 0;

	for (u8 i = 0; i < reader->pick_counts[type]; i++)
		mask |= 1U << reader->picks[type][i].index / 4;
	return mask;
}

static int set_up(const struct reader *reader, int device, bool legacy)
{
	const u32 setup[] = { reader->capacity, mask_of(reader, BLOCK_FRONT_END),
			      mask_of(reader, BLOCK_CORE), mask_of(reader, BLOCK_TILER),
			      mask_of(reader, BLOCK_MEMORY) };
	u32 argument[8] = { 0 };

	if (!legacy)
		return reader_call(device, SET_UP, setup);
	memcpy(&argument[2], setup, sizeof(setup));
	return kbase_legacy_call(device, LEGACY_SET_UP, argument, sizeof(argument)) ?:
		       (int)argument[7];
}

static int request_sample(struct reader *reader)
{
	int error = reader_call(reader->fd, DUMP, NULL);

	/* Midgard's word for a full ring. */
	return error == -EPERM ? -EBUSY : error < 0 ? error : 0;
}

static int next_sample(struct reader *reader, struct sample *sample)
{
	struct {
		u64 end_ns;
		u32 event, index;
	} buffer = { 0 };
	int error = reader_call(reader->fd, GET_BUFFER, &buffer);

	if (error < 0)
		return error == -EAGAIN ? 0 : error;
	sample->end_ns = buffer.end_ns;
	if (buffer.index < reader->capacity)
		reader_add_dump(
			reader,
			(const u32 *)(reader->memory + (size_t)buffer.index * reader->item_size),
			sample);
	else
		sample->flags = SAMPLE_FAILED;
	error = reader_call(reader->fd, PUT_BUFFER, &buffer);
	return error < 0 ? error : 1;
}

static int learn_layout(struct reader *reader)
{
	u32 layout = 0;
	int error = reader_call(reader->fd, GET_LAYOUT, &layout);

	error = error < 0 ? error : reader_call(reader->fd, GET_DUMP_SIZE, &reader->item_size);
	if (error < 0)
		return error;
	reader->grouped = layout == LAYOUT_GROUPED;
	if ((!reader->grouped && layout != LAYOUT_FLAT) || reader->item_size % sizeof(u32) ||
	    reader->item_size < reader_dump_size(reader) || reader->item_size > LARGEST_DUMP)
		return -EPROTO;
	return 0;
}

int vinstr_open(struct reader *reader, int device, u32 period_ns, bool legacy)
{
	static const struct reader_ops ops = { "vinstr",       true,	       true,
					       request_sample, request_sample, next_sample };
	int error;

	if (reader->family->block_length > 64)
		return -ENOTSUP;
	reader->capacity = 2 * MOST_BUFFERS;
	do {
		reader->capacity /= 2;
		reader->fd = set_up(reader, device, legacy);
	} while (reader->fd == -ENOMEM && reader->capacity > FEWEST_BUFFERS);
	if (reader->fd < 0)
		return reader->fd;
	reader->ops = &ops;
	error = learn_layout(reader) ?:
			reader_map(reader, (size_t)reader->capacity * reader->item_size);
	if (!error && period_ns)
		// NOLINTNEXTLINE(performance-no-int-to-ptr): it goes by value
		error = reader_call(reader->fd, SET_PERIOD, (void *)(uintptr_t)period_ns);
	return error < 0 ? error : 0;
}
