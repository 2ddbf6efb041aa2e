/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* From a key to its entry in a table, which is taken from the free ones at its first use. */
#pragma once

#include "model/side.h"

MODEL_FN u64 *table_key_at(struct model *m, enum table table, u32 number)
{
	struct store *store = side_store(m);

	switch (table) {
	case TABLE_NAMES:
		return &store->names[bounded(number, MAX_NAMES)].key;
	case TABLE_GPUS:
		return &store->gpus[bounded(number, MAX_GPUS)].key;
	case TABLE_ENGINES:
		return &store->engines[bounded(number, MAX_ENGINES)].key;
	case TABLE_DISPLAYS:
		return &store->displays[bounded(number, MAX_DISPLAYS)].key;
	case TABLE_PROCESSES:
		return &store->processes[bounded(number, MAX_PROCESSES)].key;
	case TABLE_CELLS:
	case TABLE_RESERVED_CELLS:
		return &store->cells[bounded(number, MAX_CELLS)].key;
	default:
		return (u64 *)side_histogram(m, number);
	}
}

MODEL_FN int table_open(struct model *m, u32 table, u64 key)
{
	u32 run, number = side_find(m, key);
	u64 *stored;

	if (number)
		return (int)number;
	run = side_take_free(m, table);
	number = (u16)run;
	if (!number) {
		atomic_add(&side_store(m)->refused, 1);
		return 0;
	}
	if (!side_publish(m, key, number)) {
		/* Another CPU was first. */
		side_give_free(m, table, run);
		return (int)side_find(m, key);
	}
	if (run >> 16)
		side_give_free(m, table, FREE_RUN(number + 1, (run >> 16) - 1));
	/* Writing the key is what shows the entry to the ledger. */
	stored = table_key_at(m, table, number);
	if (stored)
		*stored = key;
	atomic_add(&side_store(m)->opened, 1);
	return (int)number;
}
VERIFIED_ONCE(table_open, (u32 table, u64 key), table, key)

/* The number of the entry with this key, or 0 when the table is full. This is a hash search. */
MODEL_FN u32 table_claim(struct model *m, enum table table, u64 key)
{
	return (u32)ONCE(m, table_open, table, key);
}

/* Spares that search, where the entry keeps its key for as long as the key can be asked for. */
MODEL_FN u16 *table_hint(struct model *m, u64 key)
{
	return in_register(&STORE_TABLE(m, hints)[key * HASH_FACTOR >> (64 - HINT_BITS)]);
}
