// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* A reader of the spans' history takes none that a CPU has only half shown it, and misses none. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "ledger/history.h"
#include "ledger/tables.h"
#include "model/spans.h"

static void add_value(void *sum, const struct span *span)
{
	*(u64 *)sum += span->value;
}

static u64 sum_of_values(struct ledger *ledger)
{
	u64 sum = 0;

	ledger_history(ledger, 0, 1000, add_value, &sum);
	return sum;
}

static void a_span_whose_count_came_first_is_left_out(void **state)
{
	struct model m = { .tables = tables_create_local(), .now_ns = &(u64){ 1000 } };
	struct ledger *ledger = ledger_create(&m, &(struct ledger_options){ 0 }, 1);
	struct span_ring *ring = &side_store(&m)->engine_history[1];
	u64 key = series_key(METRIC_JOB_RUN, 1, PROCESS_UNKNOWN, 0);

	history_append(ring, key, 10, 20, 1);
	history_append(ring, key, 30, 40, 2);
	assert_int_equal(sum_of_values(ledger), 3);
	ring->spans[1].start_ns = 0;
	assert_int_equal(sum_of_values(ledger), 1);
	ledger_destroy(ledger);
	m.tables->ops->destroy(m.tables);
}

struct interrupted {
	struct store *store;
	u64 busy_ns;
};

/* The job in flight ends while the reader is at an earlier one. */
static void add_time_and_end_job(void *context, const struct span *span)
{
	struct interrupted *reader = context;
	struct engine *engine = &reader->store->engines[1];

	reader->busy_ns += span->end_ns - span->start_ns;
	if (engine->since_ns)
		history_append(&reader->store->engine_history[1], span->key, engine->since_ns, 101,
			       0);
	engine->since_ns = 0;
}

static void a_run_that_ends_during_the_search_is_found_once(void **state)
{
	struct model m = { .tables = tables_create_local() };
	struct ledger *ledger = ledger_create(&m, &(struct ledger_options){ 0 }, 1);
	struct interrupted reader = { side_store(&m) };

	history_append(&reader.store->engine_history[1],
		       series_key(METRIC_JOB_RUN, 1, PROCESS_UNKNOWN, 0), 10, 20, 0);
	reader.store->engines[1].since_ns = 30;
	assert_true(ledger_runs(ledger, 0, 100, add_time_and_end_job, &reader));
	assert_int_equal(reader.busy_ns, 10 + 70);
	ledger_destroy(ledger);
	m.tables->ops->destroy(m.tables);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_span_whose_count_came_first_is_left_out),
		cmocka_unit_test(a_run_that_ends_during_the_search_is_found_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
