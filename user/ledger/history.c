// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Reads back the spans that the model keeps for late frames, and those still open. */
#include "ledger/state.h"
#include "model/account.h"

typedef void visit_fn(void *context, const struct span *span);

static void visit_runs_in_flight(struct ledger *ledger, u64 now_ns, visit_fn *visit, void *context)
{
	for (u32 number = 1; number < MAX_ENGINES; number++) {
		const struct engine *engine = &ledger->store->engines[number];
		u64 since_ns = __atomic_load_n(&engine->since_ns, __ATOMIC_ACQUIRE);

		if (since_ns && since_ns < now_ns)
			visit(context, &(struct span){ run_key(engine, number, engine->process),
						       since_ns, now_ns, SPAN_UNFINISHED });
	}
}

static void visit_resident_groups(struct ledger *ledger, u64 now_ns, visit_fn *visit, void *context)
{
	for (u32 number = 1; number < MAX_CELLS; number++) {
		const struct cell *cell = &ledger->store->cells[number];

		if (KEY_METRIC(cell->key) == METRIC_GROUP_RESIDENT && cell->value & CLOCK_INSIDE &&
		    cell->stamp_ns < now_ns)
			visit(context, &(struct span){ cell->key, cell->stamp_ns, now_ns });
	}
}

void ledger_open_spans(struct ledger *ledger, u64 now_ns, visit_fn *visit, void *context)
{
	visit_runs_in_flight(ledger, now_ns, visit, context);
	for (u32 number = 1; number < RESERVED_CELLS; number++) {
		const struct cell *cell = &ledger->store->cells[number];
		u32 metric = KEY_METRIC(cell->key);

		if ((metric == METRIC_POWER_STATE || metric == METRIC_FREQUENCY_TIME) &&
		    cell->value & CLOCK_INSIDE)
			visit(context, &(struct span){ cell->key, cell->stamp_ns, now_ns });
	}
}

/* Copies the span that was written as number `at`. false if it has been overwritten. */
static bool history_read(const struct history *history, u64 at, struct span *span)
{
	*span = history->spans[at % HISTORY_LENGTH];
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return __atomic_load_n(&history->written, __ATOMIC_RELAXED) - at < HISTORY_LENGTH &&
	       KEY_METRIC(span->key) && KEY_METRIC(span->key) < METRIC_COUNT;
}

/* Spans are written as they end, so the search back stops at the first that ended too early. */
static bool visit_history(const struct history *history, u64 from_ns, u64 to_ns, visit_fn *visit,
			  void *context)
{
	for (u64 at = __atomic_load_n(&history->written, __ATOMIC_ACQUIRE); at--;) {
		struct span span;

		if (!history_read(history, at, &span))
			return false;
		if (span.end_ns < from_ns)
			break;
		if (span.start_ns <= to_ns)
			visit(context, &span);
	}
	return true;
}

bool ledger_history(struct ledger *ledger, u64 from_ns, u64 to_ns, visit_fn *visit, void *context)
{
	const struct store *store = ledger->store;
	bool whole = true;

	for (u32 engine = 1; engine < MAX_ENGINES; engine++)
		whole &= visit_history(&store->engine_history[engine], from_ns, to_ns, visit,
				       context);
	for (u32 gpu = 0; gpu < MAX_GPUS; gpu++)
		for (u32 kind = 0; kind < GPU_HISTORIES; kind++)
			whole &= visit_history(&store->gpu_history[gpu][kind], from_ns, to_ns,
					       visit, context);
	visit_runs_in_flight(ledger, to_ns, visit, context);
	visit_resident_groups(ledger, to_ns, visit, context);
	return whole;
}

/* The last running clock at or before a moment: a GPU that idles reports 0 between frames. */
static u64 frequency_at(struct ledger *ledger, u32 gpu, u64 at_ns)
{
	const struct history *history = &ledger->store->gpu_history[gpu][HISTORY_CLOCK];
	u32 gauge;

	for (u64 at = __atomic_load_n(&history->written, __ATOMIC_ACQUIRE); at--;) {
		struct span span;

		if (!history_read(history, at, &span))
			return 0;
		if (span.start_ns <= at_ns && span.value)
			return span.value;
	}
	/* It has not changed since history began. */
	if (history->written || (gpu != GPU_DEFAULT && !ledger->store->gpus[gpu].key))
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
