/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * The flight ring: the latest spans of every kind, overwritten in place, for a recorder that reads
 * them only after a hitch. One more entry lies behind them, whose key counts those written.
 */
#pragma once

#include "model/side.h"

#define FLIGHT_SPANS 32768
#define FLIGHT_TRIES 3

/* false if no recorder is armed. */
MODEL_FN bool flight_keep(struct model *m, u64 key, u64 start_ns, u64 end_ns, u64 value)
{
	struct span *count = side_flight(m, FLIGHT_SPANS), *span;

	if (!count)
		return false;
	/*
	 * With no fetching atomic: a number is ours if the count rose by only one around our addition.
	 * A place that is given up keeps its span of the round before.
	 */
	for (int tries = 0; tries < FLIGHT_TRIES; tries++) {
		u64 number = *(volatile u64 *)&count->key;

		atomic_add(&count->key, 1);
		if (*(volatile u64 *)&count->key != number + 1)
			continue;
		span = side_flight(m, number % FLIGHT_SPANS);
		if (span)
			*span = (struct span){ key, start_ns, end_ns, value };
		return true;
	}
	atomic_add(&side_store(m)->dropped_records, 1);
	return true;
}
