/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Puts records in the order of their times. A trace has each CPU's events in order, so it keeps the
 * runs in which they came and merges those.
 */
#pragma once

#include "model/types.h"

#define RECORD_MAX_BYTES (255 * 8)

/* Records are taken once this much is held. One packet may add more, up to the second figure. */
#define ORDER_FULL_BYTES (36 << 20)
#define ORDER_MAX_BYTES (2 * ORDER_FULL_BYTES)

struct record {
	u64 time_ns;
	u32 tid;
	u8 kind;
	u8 words; /* its whole size, in units of 8 bytes */
	u16 flags;
	u8 body[];
};

struct order_run {
	u32 at, size; /* in bytes */
	u64 records[];
};

struct order_entry {
	u64 time_ns; /* of the run's next record */
	u64 serial;  /* equal times stay in the order in which they came */
	struct order_run *run;
};

/* All zeros is empty. */
struct order {
	struct order_entry *heap;
	size_t count, room;
	size_t held_bytes;
	u64 serials;
	u64 open_ns; /* the latest time in the run that is being added to */
	size_t open_bytes;
	bool failed; /* there was no room, and records were lost */
	u64 open[8192];
};

/* Records can be taken only after this. */
void order_seal(struct order *order);

/* Room for a record of up to RECORD_MAX_BYTES, which order_commit() adds. */
static inline struct record *order_reserve(struct order *order, u64 time_ns)
{
	struct record *record;

	if (unlikely(time_ns < order->open_ns ||
		     order->open_bytes > sizeof(order->open) - RECORD_MAX_BYTES))
		order_seal(order);
	record = (struct record *)((u8 *)order->open + order->open_bytes);
	record->time_ns = order->open_ns = time_ns;
	return record;
}

static inline void order_commit(struct order *order, struct record *record, size_t body_bytes)
{
	record->words = (sizeof(*record) + body_bytes + 7) / 8;
	order->open_bytes += (size_t)record->words * 8;
}

/* The earliest, or NULL. It lasts until order_pop(). */
static inline const struct record *order_first(const struct order *order)
{
	const struct order_run *run = order->count ? order->heap->run : NULL;

	return run ? (const struct record *)((const u8 *)run->records + run->at) : NULL;
}

void order_pop(struct order *order);
void order_free(struct order *order);
