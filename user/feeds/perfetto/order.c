// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "feeds/perfetto/order.h"

#include <stdlib.h>
#include <string.h>

/* A run's place in the heap, with the room that the heap keeps spare, and the allocator's own. */
#define RUN_OVERHEAD_BYTES (2 * sizeof(struct order_entry) + 32)

static inline bool is_before(const struct order_entry *a, const struct order_entry *b)
{
	return a->time_ns < b->time_ns || (a->time_ns == b->time_ns && a->serial < b->serial);
}

static bool grow(struct order *order)
{
	size_t room = 2 * order->room + 64;
	struct order_entry *heap = reallocarray(order->heap, room, sizeof(*heap));

	if (heap) {
		order->heap = heap;
		order->room = room;
	}
	return heap;
}

void order_seal(struct order *order)
{
	struct order_entry entry = { order->open[0], order->serials };
	size_t size = order->open_bytes, at = order->count;

	order->open_bytes = order->open_ns = 0;
	if (!size)
		return;
	if (order->held_bytes < ORDER_MAX_BYTES && (at < order->room || grow(order)))
		entry.run = malloc(sizeof(*entry.run) + size);
	if (!entry.run) {
		order->failed = true;
		return;
	}
	*entry.run = (struct order_run){ .size = size };
	memcpy(entry.run->records, order->open, size);
	for (; at && is_before(&entry, &order->heap[(at - 1) / 2]); at = (at - 1) / 2)
		order->heap[at] = order->heap[(at - 1) / 2];
	order->heap[at] = entry;
	order->count++;
	order->serials++;
	order->held_bytes += size + RUN_OVERHEAD_BYTES;
}

void order_pop(struct order *order)
{
	struct order_entry *heap = order->heap, entry = heap[0];
	struct order_run *run = entry.run;
	size_t at = 0;

	run->at += order_first(order)->words * 8;
	if (likely(run->at < run->size)) {
		entry.time_ns = order_first(order)->time_ns;
		/* What was read ahead has long left the cache. */
		__builtin_prefetch((const u8 *)order_first(order) + 256);
	} else {
		order->held_bytes -= run->size + RUN_OVERHEAD_BYTES;
		entry = heap[--order->count];
		free(run);
	}
	for (size_t child = 1; child < order->count; at = child, child = 2 * at + 1) {
		child += child + 1 < order->count && is_before(&heap[child + 1], &heap[child]);
		if (!is_before(&heap[child], &entry))
			break;
		heap[at] = heap[child];
	}
	heap[at] = entry;
}

void order_free(struct order *order)
{
	while (order->count)
		free(order->heap[--order->count].run);
	free(order->heap);
}
