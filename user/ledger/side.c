// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The model's side in the loader. */
#include <stdlib.h>

#include "ledger/tables.h"
#include "model/pending.h"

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

bool side_publish(struct model *m, u64 key, u32 number)
{
	return !m->tables->ops->publish(m->tables, key, number);
}

u32 side_take_free(struct model *m, enum table table)
{
	return m->tables->ops->pop(m->tables, table);
}

void side_give_free(struct model *m, enum table table, u32 run)
{
	m->tables->ops->push(m->tables, table, run);
}

/* Here names come from the task column, through ledger/task_names.c. */
// NOLINTNEXTLINE(readability-non-const-parameter): the kernel's side writes it
void side_leader_name(struct model *m, u32 pid, char comm[COMM_SIZE])
{
}

void side_emit(struct model *m, const void *record, u32 size)
{
	m->emit(m->emit_context, record, size);
}

struct pending_set *side_pending(struct model *m, u32 number, bool create)
{
	if (!m->pending && create)
		m->pending = calloc(PENDING_SETS, sizeof(*m->pending));
	return m->pending ? &m->pending[number] : NULL;
}

void model_drop_pending(struct model *m)
{
	free(m->pending);
	m->pending = NULL;
}
