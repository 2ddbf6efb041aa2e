// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The model's side in the loader. */
#include <stdlib.h>

#include "ledger/tables.h"
#include "model/account.h"
#include "model/flight.h"
#include "model/pending.h"
#include "model/tables.h"

struct store *side_store(struct model *m)
{
	return m->tables->store;
}

u64 side_now(struct model *m)
{
	return *m->now_ns;
}

struct histogram_cell *side_histogram(struct model *m, u32 number)
{
	return number < MAX_HISTOGRAMS ? &m->tables->histograms[number] : NULL;
}

struct span *side_flight(struct model *m, u32 number)
{
	return m->tables->flight ? &m->tables->flight[number] : NULL;
}

u32 side_find(struct model *m, u64 key)
{
	return m->tables->ops->find(m->tables, key);
}

void side_unpublish(struct model *m, u64 key)
{
	m->tables->ops->unpublish(m->tables, key);
}

u32 side_claim(struct model *m, enum table table, u64 key)
{
	const struct tables_ops *ops = m->tables->ops;
	u32 number = side_find(m, key);

	if (number)
		return number;
	number = ops->pop(m->tables, table);
	if (!number) {
		atomic_add(&side_store(m)->refused, 1);
		return 0;
	}
	if (ops->publish(m->tables, key, number)) {
		ops->push(m->tables, table, number);
		return side_find(m, key);
	}
	table_entry_opened(m, table, number, key);
	return number;
}

u32 side_open_process(struct model *m, u32 pid)
{
	return process_open(m, pid);
}

void side_open_lane(struct model *m, u32 engine, u32 process)
{
	lane_open(m, engine, process);
}

/* Here names come from the task column, through ledger/task_names.c. */
// NOLINTNEXTLINE(readability-non-const-parameter): the kernel's side writes it
void side_leader_name(struct model *m, u32 pid, char comm[COMM_SIZE])
{
}

void side_emit(struct model *m, const void *record, u32 size)
{
	const struct span *span = record;

	if (size != sizeof(*span) || !KEY_METRIC(span->key) ||
	    !flight_keep(m, span->key, span->start_ns, span->end_ns, span->value))
		m->emit(m->emit_context, record, size);
}

#define PENDING_WAYS 16

/* Twice the kernel's room, in sets that each drop their least recently used entry. */
struct pending_table {
	u64 uses;
	struct pending_entry {
		struct pending_key key;
		u64 last_use; /* 0 while free */
		struct pending value;
	} sets[2 * MAX_PENDING / PENDING_WAYS][PENDING_WAYS];
};

/* The entry with this key, or else the one to replace. */
static struct pending_entry *pending_locate(struct pending_table *table, u64 a, u64 b, bool *found)
{
	u64 hash = (a * 0x9e3779b97f4a7c15ULL + b) * 0x9e3779b97f4a7c15ULL >> 40;
	struct pending_entry *set = table->sets[hash % ARRAY_SIZE(table->sets)], *oldest = set;

	for (struct pending_entry *entry = set; entry < set + PENDING_WAYS; entry++) {
		*found = entry->last_use && entry->key.a == a && entry->key.b == b;
		if (*found)
			return entry;
		if (entry->last_use < oldest->last_use)
			oldest = entry;
	}
	return oldest;
}

void *pending_find(struct model *m, u64 a, u64 b)
{
	bool found = false;
	struct pending_entry *entry = m->pending ? pending_locate(m->pending, a, b, &found) : NULL;

	if (!found)
		return NULL;
	entry->last_use = ++m->pending->uses;
	return &entry->value;
}

void *pending_put(struct model *m, u64 a, u64 b)
{
	struct pending_entry *entry;
	bool found;

	if (!m->pending)
		m->pending = calloc(1, sizeof(*m->pending));
	if (!m->pending)
		return NULL;
	entry = pending_locate(m->pending, a, b, &found);
	*entry = (struct pending_entry){ { a, b }, ++m->pending->uses };
	return &entry->value;
}

void pending_delete(struct model *m, u64 a, u64 b)
{
	bool found = false;
	struct pending_entry *entry = m->pending ? pending_locate(m->pending, a, b, &found) : NULL;

	if (found)
		entry->last_use = 0;
}

void model_drop_pending(struct model *m)
{
	free(m->pending);
	m->pending = NULL;
}
