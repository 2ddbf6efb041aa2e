// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Reads the model's cells and histograms, with no lock and no system call. */
#include <stdlib.h>
#include <string.h>

#include "ledger/state.h"
#include "model/presenter.h"
#include "model/unions.h"

/* One load, also on a 32-bit CPU, and in the order written. */
#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)

static bool entry_open(struct ledger *ledger, u64 key, u32 number, bool histogram, u64 now_ns)
{
	struct tracked_process *tracked;
	struct entry *entry;

	if (KEY_METRIC(key) >= METRIC_COUNT || KEY_PROCESS(key) >= MAX_PROCESSES)
		return false;
	tracked = tracked_of(ledger, KEY_PROCESS(key), now_ns);
	entry = tracked ? calloc(1,
				 sizeof(*entry) +
					 (histogram ? CHECKPOINTS * sizeof(struct histogram) : 0)) :
			  NULL;
	if (!entry)
		return false;
	*entry = (struct entry){ tracked->entries, key, number };
	entry->histograms = histogram ? (struct histogram *)(entry + 1) : NULL;
	tracked->entries = entry;
	ledger->rows_used[histogram]++;
	return true;
}

void entries_discover(struct ledger *ledger, u64 now_ns)
{
	struct store *store = ledger->store;
	u32 opened = LOAD(store->opened);

	if (opened == ledger->opened)
		return;
	ledger->opened = opened;
	for (u32 number = PROCESS_FIRST; number < MAX_PROCESSES; number++)
		if (LOAD(store->processes[number].key))
			tracked_of(ledger, number, now_ns);
	for (u32 number = 1; number < MAX_CELLS; number++) {
		u64 key = ledger->cell_known[number] ? 0 : LOAD(store->cells[number].key);

		if (key)
			ledger->cell_known[number] = entry_open(ledger, key, number, false, now_ns);
	}
	for (u32 number = 1; number < MAX_HISTOGRAMS; number++) {
		const struct histogram_cell *cell = &ledger->model->tables->histograms[number];
		u64 key = ledger->histogram_known[number] ? 0 : LOAD(cell->key);

		if (key)
			ledger->histogram_known[number] =
				entry_open(ledger, key, number, true, now_ns);
	}
}

static void read_clock(struct entry *entry, u64 word, u64 now_ns)
{
	u64 reading =
		(word & ~(u64)CLOCK_INSIDE) + (word & CLOCK_INSIDE ? now_ns << CLOCK_SHIFT : 0);

	/* It may step back a little: a run was retracted, or began after we read the time. */
	entry->value[CHECKPOINT_NOW] += (u64)((s64)(reading - entry->clock_ns) >> CLOCK_SHIFT);
	entry->clock_ns = reading;
}

static u64 in_flight_ns(struct ledger *ledger, const struct entry *entry, u64 now_ns)
{
	struct engine *engine = &ledger->store->engines[KEY_PLACE(entry->key) % MAX_ENGINES];
	u64 since_ns = LOAD(engine->since_ns);

	if (!since_ns || since_ns > now_ns || LOAD(engine->run) != entry->number ||
	    LOAD(engine->since_ns) != since_ns)
		return 0;
	return now_ns - since_ns;
}

/* A union over rings counts a job when it ends. This is what it has yet to count. */
static u64 uncounted_ns(struct ledger *ledger, const struct entry *entry, u64 now_ns)
{
	u32 metric = KEY_METRIC(entry->key);
	u64 since_ns;

	if (metric != METRIC_GPU_BUSY && metric != METRIC_PROCESS_BUSY)
		return 0;
	since_ns = union_open_since_ns(ledger->model, entry->number, now_ns);
	return since_ns < now_ns ? now_ns - since_ns : 0;
}

static void read_new_buckets(struct histogram *total, const struct histogram_cell *cell, int first,
			     int end)
{
	static const u32 zeros[BUCKET_COUNT];

	if (!memcmp(&cell->buckets[first], zeros, (size_t)(end - first) * sizeof(*zeros)))
		return;
	for (int bucket = first; bucket < end; bucket++) {
		u32 count = __atomic_load_n(&cell->buckets[bucket], __ATOMIC_RELAXED);

		if (count)
			histogram_add_bucket(total, BUCKET_FIRST + bucket, count);
	}
}

static void read_buckets(struct histogram *total, const struct histogram_cell *cell)
{
	int first = total->length ? total->first - BUCKET_FIRST : 0, end = first + total->length;
	u64 *count = total->counts, all_gained = 0;

	for (int bucket = first; bucket < end; bucket++, count++) {
		u32 gained =
			__atomic_load_n(&cell->buckets[bucket], __ATOMIC_RELAXED) - (u32)*count;

		*count += gained;
		all_gained += gained;
	}
	total->count += all_gained;
	read_new_buckets(total, cell, 0, first);
	read_new_buckets(total, cell, end, BUCKET_COUNT);
}

static void read_histogram(struct ledger *ledger, struct entry *entry, u64 now_ns)
{
	const struct histogram_cell *cell = &ledger->model->tables->histograms[entry->number];
	struct histogram *total = &entry->histograms[CHECKPOINT_NOW];

	/* The sum comes before the job in flight: a run that ends between is missed, not doubled. */
	total->sum_ns = LOAD(cell->sum_ns);
	read_buckets(total, cell);
	total->max_ns = LOAD(cell->max_ns);
	if (KEY_METRIC(entry->key) == METRIC_JOB_RUN)
		entry->value[CHECKPOINT_NOW] = total->sum_ns + in_flight_ns(ledger, entry, now_ns);
}

static bool is_compositor(struct ledger *ledger, const struct tracked_process *tracked)
{
	u32 owner = ledger->store->processes[tracked->number].owner;
	const struct presenter *presenter = presenter_find(
		ledger->model, tracked->stage == TRACKED_LIVE ? owner : owner - OWNER_GENERATION);

	return tracked->stage != TRACKED_RETIRED && presenter && presenter->serves;
}

void entries_read(struct ledger *ledger, struct tracked_process *tracked, u64 now_ns)
{
	tracked->serves |= is_compositor(ledger, tracked);
	for (struct entry *entry = tracked->entries; entry; entry = entry->next) {
		u64 word;

		if (!entry->number)
			continue;
		if (entry->histograms) {
			read_histogram(ledger, entry, now_ns);
			continue;
		}
		word = LOAD(ledger->store->cells[entry->number].value);
		entry->peak = LOAD(ledger->store->cells[entry->number].peak);
		if (metrics[KEY_METRIC(entry->key)].storage == STORAGE_CLOCK)
			read_clock(entry,
				   word + (uncounted_ns(ledger, entry, now_ns) << CLOCK_SHIFT),
				   now_ns);
		else
			entry->value[CHECKPOINT_NOW] = word;
	}
}

void entries_free(struct tracked_process *tracked)
{
	while (tracked->entries) {
		struct entry *entry = tracked->entries;

		tracked->entries = entry->next;
		for (int checkpoint = 0; entry->histograms && checkpoint < CHECKPOINTS;
		     checkpoint++)
			histogram_free(&entry->histograms[checkpoint]);
		free(entry);
	}
}
