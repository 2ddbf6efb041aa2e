// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "ledger/flight.h"

#include <errno.h>
#include <stdlib.h>

#include "ledger/state.h"

int flight_arm(struct ledger *ledger)
{
	struct tables *tables = ledger->model->tables;

	if (!tables->in_kernel)
		tables->flight = calloc(FLIGHT_SPANS + 1, sizeof(struct span));
	span_history_stream(ledger);
	return tables->flight ? 0 : -ENOMEM;
}

u64 flight_written(const struct ledger *ledger)
{
	return __atomic_load_n(&side_flight(ledger->model, FLIGHT_SPANS)->key, __ATOMIC_ACQUIRE);
}

bool flight_span(const struct ledger *ledger, u64 number, struct span *span)
{
	*span = *side_flight(ledger->model, number % FLIGHT_SPANS);
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return flight_written(ledger) - number <= FLIGHT_SPANS && span_history_rebase(ledger, span);
}

struct visitor {
	const struct ledger *ledger;
	history_visit_fn *visit;
	void *context;
};

static void visit_open_span(void *context, const struct span *open)
{
	const struct visitor *visitor = context;
	struct span span = *open;

	if (span_history_rebase(visitor->ledger, &span))
		visitor->visit(visitor->context, &span);
}

void flight_open_spans(struct ledger *ledger, u64 now_ns, history_visit_fn *visit, void *context)
{
	span_history_open_spans(ledger, ledger->start_ns + now_ns, visit_open_span,
				&(struct visitor){ ledger, visit, context });
}

u64 flight_count(struct ledger *ledger, enum metric_id metric)
{
	u64 count = 0;

	entries_discover(ledger, side_now(ledger->model));
	for (const struct tracked_process *tracked = ledger->processes; tracked;
	     tracked = tracked->next)
		for (const struct entry *entry = tracked->entries; entry; entry = entry->next)
			if (KEY_METRIC(entry->key) == metric)
				count +=
					(entry->number ? ledger->store->cells[entry->number].value :
							 entry->value[CHECKPOINT_NOW]) -
					entry->value[CHECKPOINT_RESET];
	snapshot_for_metric(series, &ledger->notes, metric)
		count += series->value;
	snapshot_for_metric(series, &ledger->settled[CHECKPOINT_RESET], metric)
		count += series->value;
	return count;
}

bool flight_running(const struct ledger *ledger, u32 number, u64 now_ns, struct span *run)
{
	const struct engine *engine = &ledger->store->engines[number];

	*run = (struct span){ series_key(METRIC_JOB_RUN, number, engine->process, 0),
			      __atomic_load_n(&engine->since_ns, __ATOMIC_RELAXED),
			      ledger->start_ns + now_ns };
	return run->start_ns && span_history_rebase(ledger, run);
}
