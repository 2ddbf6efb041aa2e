/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Counters, gauges, clocks and histograms, by key. A lookup takes a call, so a hot path keeps
 * the number that it got. It may keep one of a real process only while that process cannot be
 * recycled, which is while one of its clocks or runs is going.
 */
#pragma once

#include "model/tables.h"

MODEL_FN u64 key_with_process(u64 key, u16 process)
{
	return (key & ~0xffff0000ULL) | (u64)process << 16;
}

/* Looks in `table`, and then in its `reserve` under the process "other". */
MODEL_FN u32 series_claim(struct model *m, enum table table, enum table reserve, u64 key)
{
	u32 number;

	if (KEY_PROCESS(key) >= PROCESS_FIRST) {
		number = table_claim(m, table, key);
		if (number)
			return number;
		key = key_with_process(key, PROCESS_OTHER);
	}
	return table_claim(m, reserve, key);
}

MODEL_FN struct cell *cell_at(struct model *m, u32 number)
{
	return in_register(&STORE_TABLE(m, cells)[bounded(number, MAX_CELLS)]);
}

MODEL_FN int cell_find(struct model *m, u64 key)
{
	u32 number = *table_hint(m, key);

	if (unlikely(cell_at(m, number)->key != key))
		*table_hint(m, key) = number =
			series_claim(m, TABLE_CELLS, TABLE_RESERVED_CELLS, key);
	return (int)number;
}
VERIFIED_ONCE(cell_find, (u64 key), key)

MODEL_FN u32 cell_number(struct model *m, u64 key)
{
	return (u32)ONCE(m, cell_find, key);
}

MODEL_FN int histogram_find(struct model *m, u64 key)
{
	u32 number = *table_hint(m, key);
	const struct histogram_cell *hinted = side_histogram(m, number);

	if (unlikely(!hinted || hinted->key != key))
		*table_hint(m, key) = number =
			series_claim(m, TABLE_HISTOGRAMS, TABLE_RESERVED_HISTOGRAMS, key);
	return (int)number;
}
VERIFIED_ONCE(histogram_find, (u64 key), key)

MODEL_FN u32 histogram_number(struct model *m, u64 key)
{
	return (u32)ONCE(m, histogram_find, key);
}

/* The number that a hot path keeps. The key is worked out only while that is 0. */
#define histogram_kept(m, kept, key) \
	(likely(*(kept)) ? *(kept) : (*(kept) = histogram_number(m, key)))

/* The same for a cell, whose key may change, and seldom does. */
MODEL_FN u32 cell_recent(struct model *m, u16 *recent, u64 key)
{
	u32 number = *recent;

	if (unlikely(cell_at(m, number)->key != key))
		*recent = number = cell_number(m, key);
	return number;
}

/* Needs no lock. Adding 0 makes the series known. */
MODEL_FN void counter_add(struct model *m, u64 key, u64 amount)
{
	/* Clang makes an atomic OR, which needs Linux 5.12, of adding a constant 0. */
	atomic_add(&cell_at(m, cell_number(m, key))->value, in_register(amount));
}

/* For an AGE metric the value is a timestamp. */
MODEL_FN void gauge_set(struct model *m, u64 key, u64 value)
{
	cell_at(m, cell_number(m, key))->value = value;
}

/*
 * A clock runs while at least one thing is inside it. It is one word, so that a reader needs no
 * lock: the low bits count what is inside, and the rest is the total, less the start while it
 * runs. The time wraps after two years, which differences survive.
 */
#define CLOCK_SHIFT 8
#define CLOCK_INSIDE ((1 << CLOCK_SHIFT) - 1)

/* A load of the low byte is one instruction, where a copy and a mask are two. */
MODEL_FN u8 clock_inside(const struct cell *clock)
{
	return *(const volatile u8 *)&clock->value;
}

/* Enter and leave come in pairs, under one lock of the driver. */
MODEL_FN void clock_enter(struct cell *clock, u64 now_ns)
{
	u64 word = clock->value;

	if (!clock_inside(clock)) {
		word -= now_ns << CLOCK_SHIFT;
		opaque(word);
	}
	clock->value = word + 1;
}

MODEL_FN void clock_leave(struct cell *clock, u64 now_ns)
{
	u64 word = clock->value - 1;

	if (clock_inside(clock) == 1) {
		word += now_ns << CLOCK_SHIFT;
		opaque(word);
	}
	clock->value = word;
	clock->stamp_ns = now_ns;
}

/* For time that is known only afterwards, on a clock that nobody enters. Needs no lock. */
MODEL_FN void clock_add(struct model *m, u64 key, u64 elapsed_ns)
{
	counter_add(m, key, elapsed_ns << CLOCK_SHIFT);
}

#define BUCKET_LIMIT(range) ((u64)BUCKET_STEPS << BUCKET_SHIFT(range))

MODEL_FN u64 bucket_in(const u32 *steps, u32 range, u64 ns)
{
	/* If clang keeps `ns` on the stack, the verifier forgets that it was compared. */
	u32 carried = (u32)ns + steps[bounded(ns >> BUCKET_SHIFT(range), BUCKET_STEPS)];

	return in_register(carried >> BUCKET_SHIFT(range));
}

MODEL_FN u64 bucket_of(struct model *m, u64 ns)
{
	u64 bucket = BUCKET_COUNT - 1;

	if (ns < BUCKET_LIMIT(1))
		bucket = ns < BUCKET_LIMIT(0) ? bucket_in(STORE_TABLE(m, bucket_steps[0]), 0, ns) :
						bucket_in(STORE_TABLE(m, bucket_steps[1]), 1, ns);
	else if (ns < BUCKET_LIMIT(2))
		bucket = bucket_in(STORE_TABLE(m, bucket_steps[2]), 2, ns);
	else if (ns < BUCKET_LIMIT(3))
		bucket = bucket_in(STORE_TABLE(m, bucket_steps[3]), 3, ns);
	return bounded(bucket, BUCKET_COUNT);
}

/* `locked` says that one lock of the driver covers every writer, which saves the atomics. */
MODEL_FN void histogram_count(struct model *m, u32 number, u64 ns, bool locked)
{
	struct histogram_cell *histogram = side_histogram(m, number);
	u32 *bucket;

	if (!histogram)
		return;
	bucket = &histogram->buckets[bucket_of(m, ns)];
	if (ns > histogram->max_ns)
		histogram->max_ns = ns;
	if (locked) {
		*bucket += 1;
		histogram->sum_ns += ns;
	} else {
		atomic_add(bucket, 1);
		atomic_add(&histogram->sum_ns, in_register(ns)); /* as in counter_add() */
	}
}

MODEL_FN int histogram_count_shared(struct model *m, u32 number, u64 ns)
{
	histogram_count(m, number, ns, false);
	return (int)number;
}
VERIFIED_ONCE(histogram_count_shared, (u32 number, u64 ns), number, ns)

/* Needs no lock. */
MODEL_FN void histogram_observe(struct model *m, u64 key, u64 ns)
{
	ONCE(m, histogram_count_shared, histogram_number(m, key), ns);
}
