// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "ledger/history.h"

#include "ledger/state.h"
#include "model/account.h"

/* It starts at 0 if the engine is idle. */
static struct span run_in_flight(const struct ledger *ledger, u32 number, u64 now_ns)
{
	const struct engine *engine = &ledger->store->engines[number];
	u64 since_ns = __atomic_load_n(&engine->since_ns, __ATOMIC_ACQUIRE);

	if (!since_ns || since_ns >= now_ns)
		return (struct span){ 0 };
	return (struct span){ run_key(engine, number, engine->process), since_ns, now_ns,
			      SPAN_UNFINISHED };
}

static void visit_runs_in_flight(struct ledger *ledger, u64 now_ns, history_visit_fn *visit,
				 void *context)
{
	for (u32 number = 1; number < MAX_ENGINES; number++) {
		struct span run = run_in_flight(ledger, number, now_ns);

		if (run.start_ns)
			visit(context, &run);
	}
}

static void visit_resident_groups(struct ledger *ledger, u64 now_ns, history_visit_fn *visit,
				  void *context)
{
	entries_discover(ledger, side_now(ledger->model));
	for (struct tracked_process *tracked = ledger->processes; tracked;
	     tracked = tracked->next) {
		for (const struct entry *entry = tracked->entries; entry; entry = entry->next) {
			const struct cell *cell = &ledger->store->cells[entry->number];

			if (KEY_METRIC(entry->key) == METRIC_GROUP_RESIDENT && entry->number &&
			    cell->value & CLOCK_INSIDE && cell->stamp_ns < now_ns)
				visit(context,
				      &(struct span){ entry->key, cell->stamp_ns, now_ns });
		}
	}
}

void span_history_open_spans(struct ledger *ledger, u64 now_ns, history_visit_fn *visit,
			     void *context)
{
	visit_runs_in_flight(ledger, now_ns, visit, context);
	for (u32 number = 1; number < RESERVED_CELLS; number++) {
		const struct cell *cell = &ledger->store->cells[number];
		u32 metric = KEY_METRIC(cell->key);

		if ((metric == METRIC_POWER_STATE || metric == METRIC_FREQUENCY_TIME ||
		     metric == METRIC_THROTTLED) &&
		    cell->value & CLOCK_INSIDE)
			visit(context, &(struct span){ cell->key, cell->stamp_ns, now_ns });
	}
}

/* How many spans have wholly arrived. One that is still on its way ended nanoseconds ago. */
static u64 ring_count(const struct span_ring *ring)
{
	u64 count = __atomic_load_n(&ring->written, __ATOMIC_ACQUIRE);
	const struct span *last = &ring->spans[(count - 1) % SPAN_RING_LENGTH];

	return count - (count && ring->seal != span_seal(last->key, last->start_ns, last->end_ns,
							 last->value));
}

/* Copies the span that was written as number `at`. false if it has been overwritten. */
static bool ring_copy(const struct span_ring *ring, u64 at, struct span *span)
{
	*span = ring->spans[at % SPAN_RING_LENGTH];
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return __atomic_load_n(&ring->written, __ATOMIC_RELAXED) - at < SPAN_RING_LENGTH &&
	       KEY_METRIC(span->key) && KEY_METRIC(span->key) < METRIC_COUNT;
}

/* Spans are written as they end, so the search back stops at the first that ended too early. */
static bool visit_ring(const struct span_ring *ring, u64 count, u64 from_ns, u64 to_ns,
		       history_visit_fn *visit, void *context)
{
	for (u64 at = count; at--;) {
		struct span span;

		if (!ring_copy(ring, at, &span))
			return false;
		if (span.end_ns < from_ns)
			break;
		if (span.start_ns <= to_ns)
			visit(context, &span);
	}
	return true;
}

bool ledger_runs(struct ledger *ledger, u64 from_ns, u64 to_ns, history_visit_fn *visit,
		 void *context)
{
	bool whole = true;

	for (u32 engine = 1; engine < MAX_ENGINES; engine++) {
		const struct span_ring *ring = &ledger->store->engine_history[engine];
		struct span run;
		u64 count;

		/* Both are of one moment, or a run that ends meanwhile would be in neither. */
		do {
			count = ring_count(ring);
			run = run_in_flight(ledger, engine, to_ns);
			__atomic_thread_fence(__ATOMIC_ACQUIRE);
		} while (count != ring_count(ring));
		whole &= visit_ring(ring, count, from_ns, to_ns, visit, context);
		if (run.start_ns)
			visit(context, &run);
	}
	return whole;
}

bool ledger_history(struct ledger *ledger, u64 from_ns, u64 to_ns, history_visit_fn *visit,
		    void *context)
{
	const struct store *store = ledger->store;
	bool whole = ledger_runs(ledger, from_ns, to_ns, visit, context);

	for (u32 gpu = 0; gpu < MAX_GPUS; gpu++)
		for (u32 kind = 0; kind < GPU_HISTORIES; kind++) {
			const struct span_ring *ring = &store->gpu_history[gpu][kind];

			whole &= visit_ring(ring, ring_count(ring), from_ns, to_ns, visit, context);
		}
	visit_resident_groups(ledger, to_ns, visit, context);
	return whole;
}

/* The last running clock at or before a moment: a GPU that idles reports 0 between frames. */
static u64 frequency_at(struct ledger *ledger, u32 gpu, u64 at_ns)
{
	const struct span_ring *ring = &ledger->store->gpu_history[gpu][HISTORY_CLOCK];
	u32 gauge;

	for (u64 at = ring_count(ring); at--;) {
		struct span span;

		if (!ring_copy(ring, at, &span))
			return 0;
		if (span.start_ns <= at_ns && span.value)
			return span.value;
	}
	/* It has not changed since history began. */
	if (ring->written || (gpu != GPU_DEFAULT && !ledger->store->gpus[gpu].key))
		return 0;
	gauge = side_find(ledger->model, series_key(METRIC_FREQUENCY, gpu, PROCESS_NONE, 0));
	return gauge ? ledger->store->cells[gauge].value : 0;
}

u64 ledger_frequency_at(struct ledger *ledger, u64 at_ns)
{
	u64 hertz = 0;

	for (u32 gpu = 0; gpu < MAX_GPUS && !hertz; gpu++)
		hertz = frequency_at(ledger, gpu, at_ns);
	return hertz;
}

double ledger_clock_share_at(struct ledger *ledger, u64 at_ns)
{
	u64 hertz = 0, best_hertz;
	u32 gpu;

	for (gpu = 0; gpu < MAX_GPUS; gpu++)
		if ((hertz = frequency_at(ledger, gpu, at_ns)))
			break;
	best_hertz = hertz;
	for (u32 number = 1; hertz && number < RESERVED_CELLS; number++) {
		u64 key = ledger->store->cells[number].key;

		if (KEY_METRIC(key) == METRIC_FREQUENCY_TIME &&
		    gpu_meant(KEY_PLACE(key)) == gpu_meant(gpu))
			best_hertz = later_of(best_hertz, KEY_DETAIL(key) * 1000ULL);
	}
	return hertz ? (double)hertz / (double)best_hertz : 1;
}

/* A cap lasts far longer than a frame waits for its verdict, so the latest one is enough. */
bool ledger_was_throttled(struct ledger *ledger, u64 from_ns, u64 to_ns, bool *guessed)
{
	for (u32 number = 1; number < RESERVED_CELLS; number++) {
		const struct cell *cell = &ledger->store->cells[number];

		*guessed = cell->key & METRIC_ESTIMATE;
		if (KEY_METRIC(cell->key) == METRIC_THROTTLED &&
		    (cell->value & CLOCK_INSIDE ? cell->stamp_ns < to_ns :
						  cell->stamp_ns > from_ns))
			return true;
	}
	return false;
}

void span_history_stream(struct ledger *ledger)
{
	ledger->store->span_outputs |= SPANS_TO_STREAM;
}

bool span_history_rebase(const struct ledger *ledger, struct span *span)
{
	if (span->end_ns < later_of(ledger->start_ns, span->start_ns))
		return false;
	span->start_ns = later_of(span->start_ns, ledger->start_ns) - ledger->start_ns;
	span->end_ns -= ledger->start_ns;
	return KEY_METRIC(span->key) && KEY_METRIC(span->key) < METRIC_COUNT;
}

void span_history_labels(struct ledger *ledger, const struct span *span, struct labels *labels,
			 struct label_text *text)
{
	u32 number = KEY_PROCESS(span->key);
	u64 end_ns = ledger->start_ns + span->end_ns;
	const struct tracked_process *tracked = ledger->processes;

	if (number >= MAX_PROCESSES || ledger->freed_ns[number] <= end_ns)
		tracked = tracked_of_key(ledger, span->key);
	else
		while (tracked && (tracked->number != number || tracked->stage != TRACKED_RETIRED ||
				   tracked->stage_ns <= end_ns))
			tracked = tracked->next;
	tracked_labels(ledger, tracked, span->key, labels, text);
}
