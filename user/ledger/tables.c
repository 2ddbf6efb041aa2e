// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* What both kinds of tables share, and the kind that lives in this process. */
#include "ledger/tables.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "model/process.h"
#include "snapshots/histogram.h"
#include "util/map.h"

#define FIRST_RUNS 64

_Static_assert(sizeof(struct engine) == 32 && sizeof(struct cell) == 32 &&
		       sizeof(struct process) == 40 + 8 * MAX_ENGINES &&
		       offsetof(struct store, cells) % 8 == 0 &&
		       sizeof(struct histogram_cell) == 1568,
	       "a 32-bit loader must see the layout that the BPF programs see");
_Static_assert(offsetof(struct store, processes) + PROCESS_INDEXES * sizeof(struct process) <=
		       sizeof(struct store),
	       "the verifier takes process_at() only if all that it can give is in the store");

struct table_range table_range(enum table table)
{
	static const struct table_range ranges[TABLE_COUNT] = {
		[TABLE_NAMES] = { 1, MAX_NAMES },
		[TABLE_GPUS] = { 1, MAX_GPUS },
		[TABLE_ENGINES] = { 1, MAX_ENGINES },
		[TABLE_DISPLAYS] = { 1, MAX_DISPLAYS },
		[TABLE_PROCESSES] = { PROCESS_FIRST, MAX_PROCESSES },
		[TABLE_RESERVED_CELLS] = { 1, RESERVED_CELLS },
		[TABLE_CELLS] = { RESERVED_CELLS, MAX_CELLS },
		[TABLE_RESERVED_HISTOGRAMS] = { 1, RESERVED_HISTOGRAMS },
		[TABLE_HISTOGRAMS] = { RESERVED_HISTOGRAMS, MAX_HISTOGRAMS },
	};

	return ranges[table];
}

static void fill_bucket_steps(u32 *steps, int shift)
{
	u64 last = (1ULL << shift) - 1;
	int bucket = 0;

	for (u64 step = 0; step < BUCKET_STEPS; step++) {
		u64 start_ns = step << shift, room_ns = last;

		while (bucket < BUCKET_COUNT - 1 &&
		       start_ns > histogram_bound_ns(BUCKET_FIRST + bucket))
			bucket++;
		if (bucket < BUCKET_COUNT - 1)
			room_ns = histogram_bound_ns(BUCKET_FIRST + bucket) - start_ns;
		steps[step] = (u32)(((u64)bucket << shift) + (room_ns < last ? last - room_ns : 0) -
				    start_ns);
	}
}

/*
 * A push is a system call, so a large table starts as runs of entries. Whoever takes an entry holds
 * its run for a moment, so there are more runs than can be held at once.
 */
static void fill_queue(struct tables *tables, enum table table)
{
	struct table_range range = table_range(table);
	u32 length = (range.end - range.first) / FIRST_RUNS + 1;

	for (u32 first = range.first; first < range.end; first += length)
		tables->ops->push(tables, table,
				  FREE_RUN(first, MIN(length, range.end - first) - 1));
}

void tables_prepare(struct tables *tables)
{
	for (int range = 0; range < BUCKET_RANGES; range++)
		fill_bucket_steps(tables->store->bucket_steps[range], BUCKET_SHIFT(range));
	for (u32 number = 0; number < MAX_PROCESSES; number++)
		tables->store->processes[number] =
			(struct process){ .live_pid = PID_NONE, .owner = number };
	/* An empty slot of the pid cache leads here, and must not take a stray PID_NONE. */
	for (u32 slot = 0; slot < PID_CACHE_SIZE; slot++)
		tables->store->pid_cache[slot] = PROCESS_UNKNOWN;
	for (enum table table = TABLE_NAMES; table < TABLE_COUNT; table++)
		fill_queue(tables, table);
}

void tables_release(struct tables *tables, enum table table, u32 number)
{
	struct process *process = &tables->store->processes[number % MAX_PROCESSES];

	if (table == TABLE_PROCESSES)
		*process = (struct process){ .live_pid = PID_NONE, .owner = process->owner };
	else if (table == TABLE_CELLS)
		tables->store->cells[number] = (struct cell){ 0 };
	else
		memset(&tables->histograms[number], 0, sizeof(struct histogram_cell));
	tables->ops->push(tables, table, number);
}

struct local_tables {
	struct tables tables;
	struct map numbers;
	struct queue {
		u32 taken;
		u32 added;
		u32 runs[MAX_CELLS];
	} queues[TABLE_COUNT];
};

static struct local_tables *local(struct tables *tables)
{
	return (struct local_tables *)tables;
}

static u32 local_find(struct tables *tables, u64 key)
{
	const u32 *number = map_find(&local(tables)->numbers, key);

	return number ? *number : 0;
}

static int local_publish(struct tables *tables, u64 key, u32 number)
{
	u32 *stored = map_put(&local(tables)->numbers, key);

	if (!stored || *stored)
		return stored ? -EEXIST : -ENOMEM;
	*stored = number;
	return 0;
}

static void local_unpublish(struct tables *tables, u64 key)
{
	map_delete(&local(tables)->numbers, key);
}

static u32 local_pop(struct tables *tables, enum table table)
{
	struct queue *queue = &local(tables)->queues[table];

	return queue->taken == queue->added ? 0 : queue->runs[queue->taken++ % MAX_CELLS];
}

static void local_push(struct tables *tables, enum table table, u32 run)
{
	struct queue *queue = &local(tables)->queues[table];

	queue->runs[queue->added++ % MAX_CELLS] = run;
}

static void local_destroy(struct tables *tables)
{
	map_clear(&local(tables)->numbers);
	free(tables->store);
	free(tables->histograms);
	free(tables->flight);
	free(tables);
}

struct tables *tables_create_local(void)
{
	static const struct tables_ops ops = { local_find, local_publish, local_unpublish,
					       local_pop,  local_push,	  local_destroy };
	struct local_tables *made = calloc(1, sizeof(*made));

	if (!made)
		return NULL;
	made->numbers.value_size = sizeof(u32);
	made->tables = (struct tables){ &ops, calloc(1, sizeof(struct store)),
					calloc(MAX_HISTOGRAMS, sizeof(struct histogram_cell)) };
	if (!made->tables.store || !made->tables.histograms) {
		local_destroy(&made->tables);
		return NULL;
	}
	tables_prepare(&made->tables);
	return &made->tables;
}
