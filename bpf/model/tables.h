/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Where each table's entries are, for the two implementations of side_claim(). */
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

/* The last step of a claim. Writing the key is what shows the entry to the ledger. */
MODEL_FN void table_entry_opened(struct model *m, enum table table, u32 number, u64 key)
{
	u64 *stored = table_key_at(m, table, number);

	if (stored)
		*stored = key;
	atomic_add(&side_store(m)->opened, 1);
}
