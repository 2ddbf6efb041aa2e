// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* kbase's kinstr_prfcnt: a ring of samples that describe themselves, with counts of 64 bits. */
#include <errno.h>
#include <stdint.h>

#include "drivers/counters/reader.h"

#define ENUMERATE 0xc0108038
#define SET_UP 0xc0108039
#define COMMAND 0x4010bf00
#define GET_SAMPLE 0x8010bf01
#define PUT_SAMPLE 0x4010bf10

#define COMMAND_START 1
#define COMMAND_STOP 2
#define COMMAND_SAMPLE 3
#define REQUEST_MODE 0x1000
#define REQUEST_ENABLE 0x1001
#define ITEM_SAMPLE 0x2000
#define ITEM_BLOCK 0x2002
#define FLAG_STRETCHED 1
#define FLAG_ERROR (1 << 30)

#define RING_SAMPLES 31
#define MAX_OFFERS 256

/* The two sizes change places between ENUMERATE and SET_UP. */
struct list {
	u32 first, second;
	u64 items;
};

struct offer {
	u16 type; /* 0 for a block */
	u16 unused[3];
	u8 block, set;
	u16 padding, instances, values;
	u64 rest[2];
};

struct request {
	u64 type;
	u8 subject; /* 1 for the periodic mode, or a block's type */
	u8 set;
	u8 unused[6];
	u64 values[2]; /* the period, or a mask of counters */
};

struct item {
	u16 type;
	u16 unused[3];
	union {
		struct {
			u64 start_ns, end_ns, sequence, user_data;
			u32 flags;
		} sample;
		struct {
			u8 type, index, set, unused;
			u32 state; /* it says "unavailable" of cores that did count */
			u32 offset;
		} block;
	};
};

/* Whether each block has the family's counters. A kernel may be built for another set of them. */
static int check_offers(const struct reader *reader, int device)
{
	struct offer offers[MAX_OFFERS];
	struct list list = { 0 };
	unsigned int found = 0;
	int error = reader_call(device, ENUMERATE, &list);

	if (error < 0)
		return error;
	if (list.first != sizeof(*offers) || list.second > MAX_OFFERS)
		return -EPROTO;
	list.items = (uintptr_t)offers;
	error = reader_call(device, ENUMERATE, &list);
	for (u32 i = 0; error >= 0 && i < list.second && i < MAX_OFFERS; i++)
		if (!offers[i].type && offers[i].block < BLOCK_TYPES && !offers[i].set &&
		    offers[i].values >= reader->family->block_length)
			found |= 1U << offers[i].block;
	return error < 0 ? error : found == (1U << BLOCK_TYPES) - 1 ? 0 : -ENOTSUP;
}

static int command(struct reader *reader, u16 code)
{
	int error = reader_call(reader->fd, COMMAND, (u64[2]){ code });

	return error < 0 ? error : 0;
}

static int request_sample(struct reader *reader)
{
	return command(reader, COMMAND_SAMPLE);
}

static int stop(struct reader *reader)
{
	return command(reader, COMMAND_STOP);
}

static bool is_inside(const struct reader *reader, u64 offset, size_t size)
{
	return offset % sizeof(u64) == 0 && size <= reader->memory_size &&
	       offset <= reader->memory_size - size;
}

static bool add_block(const struct reader *reader, const struct item *item, struct sample *sample)
{
	u8 type = item->block.type;
	u32 offset = item->block.offset;
	const u64 *values;

	if (type >= BLOCK_TYPES)
		return true;
	if (!is_inside(reader, offset, reader->family->block_length * sizeof(u64)))
		return false;
	values = (const u64 *)(reader->memory + offset);
	for (const struct pick *pick = reader->picks[type], *end = pick + reader->pick_counts[type];
	     pick < end; pick++)
		sample->counts[pick->counter] += values[pick->index];
	return true;
}

/* false if the list leads out of the ring. */
static bool add_items(const struct reader *reader, u64 offset, struct sample *sample)
{
	for (; is_inside(reader, offset, sizeof(struct item)); offset += reader->item_size) {
		const struct item *item = (const struct item *)(reader->memory + offset);

		if (!item->type)
			return true;
		if (item->type == ITEM_BLOCK && !add_block(reader, item, sample))
			return false;
		if (item->type != ITEM_SAMPLE)
			continue;
		sample->end_ns = item->sample.end_ns;
		sample->flags = (item->sample.flags & FLAG_STRETCHED ? SAMPLE_STRETCHED : 0) |
				(item->sample.flags & FLAG_ERROR ? SAMPLE_FAILED : 0);
	}
	return false;
}

static int next_sample(struct reader *reader, struct sample *sample)
{
	struct {
		u64 sequence, offset;
	} access = { 0 };
	int error = reader_call(reader->fd, GET_SAMPLE, &access);

	/* This is what an empty ring says. */
	if (error < 0)
		return error == -EINVAL ? 0 : error;
	if (!add_items(reader, access.offset, sample))
		sample->flags |= SAMPLE_FAILED;
	error = reader_call(reader->fd, PUT_SAMPLE, &access);
	return error < 0 ? error : 1;
}

int kinstr_open(struct reader *reader, int device, u32 period_ns)
{
	static const struct reader_ops ops = { "kinstr_prfcnt", false, true,
					       request_sample,	stop,  next_sample };
	/* One of zeros ends the list. */
	struct request requests[BLOCK_TYPES + 2] = { { REQUEST_MODE, period_ns > 0,
						       .values = { period_ns } } };
	struct list list = { ARRAY_SIZE(requests), sizeof(*requests), (uintptr_t)requests };
	int error = check_offers(reader, device);

	for (unsigned int type = 0; type < BLOCK_TYPES; type++) {
		requests[1 + type] = (struct request){ REQUEST_ENABLE, type };
		for (u8 i = 0; i < reader->pick_counts[type]; i++)
			requests[1 + type].values[reader->picks[type][i].index / 64] |=
				1ULL << reader->picks[type][i].index % 64;
	}
	reader->fd = error ?: reader_call(device, SET_UP, &list);
	if (reader->fd < 0)
		return reader->fd;
	reader->ops = &ops;
	reader->capacity = RING_SAMPLES;
	reader->item_size = list.first;
	if (reader->item_size < sizeof(struct item))
		return -EPROTO;
	return reader_map(reader, list.second) ?: command(reader, COMMAND_START);
}
