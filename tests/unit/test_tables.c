// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The model's tables hand out each entry once, and keep what is pending until it ages out. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "ledger/tables.h"
#include "model/account.h"
#include "model/pending.h"

#define ADDRESS(number) (0xffff888000000000ULL + 512ULL * (number))
#define UNFINISHED_JOBS 2048

static int create(void **state)
{
	static struct model m;

	m = (struct model){ .tables = tables_create_local() };
	*state = &m;
	return !m.tables;
}

static int destroy(void **state)
{
	struct model *m = *state;

	model_drop_pending(m);
	m->tables->ops->destroy(m->tables);
	return 0;
}

static void every_entry_is_handed_out_once_and_again_when_freed(void **state)
{
	struct table_range range = table_range(TABLE_CELLS);
	static bool taken[MAX_CELLS];
	struct model *m = *state;
	u32 number = 0;

	for (u64 key = range.first; key < range.end; key++) {
		number = table_claim(m, TABLE_CELLS, key);
		assert_in_range(number, range.first, range.end - 1);
		assert_false(taken[number]);
		taken[number] = true;
		assert_int_equal(table_claim(m, TABLE_CELLS, key), number);
	}
	assert_int_equal(table_claim(m, TABLE_CELLS, range.end), 0);
	side_unpublish(m, range.end - 1);
	tables_release(m->tables, TABLE_CELLS, number);
	assert_int_equal(table_claim(m, TABLE_CELLS, range.end), number);
}

static void a_key_that_shares_a_hint_keeps_its_own_cell(void **state)
{
	struct model *m = *state;

	for (int round = 0; round < 2; round++)
		for (u32 detail = 0; detail <= 1 << HINT_BITS; detail++)
			counter_add(m, series_key(METRIC_GPU_RESETS, 1, PROCESS_FIRST, detail),
				    detail);
	for (u32 detail = 0; detail <= 1 << HINT_BITS; detail++) {
		u32 number = side_find(m, series_key(METRIC_GPU_RESETS, 1, PROCESS_FIRST, detail));

		assert_int_equal(cell_at(m, number)->value, 2 * detail);
	}
}

static void as_many_jobs_as_the_manual_says_are_kept(void **state)
{
	struct model *m = *state;

	for (u64 job = 0; job < UNFINISHED_JOBS; job++)
		*(u64 *)pending_put(m, ADDRESS(job), 1) = job;
	for (u64 job = 0; job < UNFINISHED_JOBS; job++) {
		const u64 *found = pending_find(m, ADDRESS(job), 1);

		assert_non_null(found);
		assert_int_equal(*found, job);
		assert_null(pending_find(m, ADDRESS(job), 2));
		pending_delete(found);
		assert_null(pending_find(m, ADDRESS(job), 1));
	}
}

static void what_never_ends_makes_way_for_what_is_in_use(void **state)
{
	struct model *m = *state;

	*(u64 *)pending_put(m, 1, 1) = 7;
	for (u64 job = 0; job < 100ULL * UNFINISHED_JOBS; job++) {
		u64 *put = pending_put(m, ADDRESS(job), 1);

		assert_int_equal((*put)++, 0);
		assert_non_null(pending_find(m, 1, 1));
	}
	assert_int_equal(*(u64 *)pending_find(m, 1, 1), 7);
	assert_null(pending_find(m, ADDRESS(0), 1));
}

static void a_guess_at_a_place_never_finds_another_entry(void **state)
{
	struct model *m = *state;
	int first = pending_open(m, ADDRESS(1), 1), second = pending_open(m, ADDRESS(2), 1);

	assert_int_equal(pending_search_from(m, first, ADDRESS(1), 1), first);
	assert_int_equal(pending_search_from(m, first, ADDRESS(2), 1), second);
	assert_int_equal(pending_search_from(m, first, ADDRESS(1), 2), -1);
	pending_delete(pending_words(m, first));
	assert_int_equal(pending_search_from(m, first, ADDRESS(1), 1), -1);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, create, destroy)
	const struct CMUnitTest tests[] = {
		TEST(every_entry_is_handed_out_once_and_again_when_freed),
		TEST(a_key_that_shares_a_hint_keeps_its_own_cell),
		TEST(as_many_jobs_as_the_manual_says_are_kept),
		TEST(what_never_ends_makes_way_for_what_is_in_use),
		TEST(a_guess_at_a_place_never_finds_another_entry),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
