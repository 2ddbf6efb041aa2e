// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The model's table of buckets, held against the formula that it stands for. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "ledger/tables.h"
#include "model/series.h"

static void assert_bucket(struct model *m, u64 ns)
{
	long double index = ns ? ceill(16 * log2l((long double)ns / NS_PER_S)) : BUCKET_FIRST;

	assert_int_equal(bucket_of(m, ns),
			 (int)fminl(fmaxl(index - BUCKET_FIRST, 0), BUCKET_COUNT - 1));
}

static void every_edge_falls_as_the_formula_says(void **state)
{
	struct model m = { .tables = tables_create_local() };

	for (int index = BUCKET_FIRST - 32; index < BUCKET_FIRST + BUCKET_COUNT + 32; index++)
		for (int off = -1; off <= 1; off++)
			assert_bucket(&m, (u64)(exp2l(index / 16.0L) * NS_PER_S) + off);
	for (int range = 0; range < BUCKET_RANGES; range++) {
		for (u64 step = 1; step <= BUCKET_STEPS; step++) {
			assert_bucket(&m, (step << BUCKET_SHIFT(range)) - 1);
			assert_bucket(&m, step << BUCKET_SHIFT(range));
		}
	}
	assert_bucket(&m, 0);
	assert_bucket(&m, ~0ULL);
	m.tables->ops->destroy(m.tables);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_edge_falls_as_the_formula_says),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
