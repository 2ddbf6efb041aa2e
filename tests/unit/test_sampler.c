// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Samples of counters keep the driver's times, also after one whose time cannot be right. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "drivers/counters/sampler.h"
#include "ledger/tables.h"
#include "util/clock.h"
#include "util/progress.h"

static int next_sample(struct reader *reader, struct sample *sample)
{
	sample->end_ns = mock_type(u64);
	return sample->end_ns != 0;
}

static void a_sample_from_before_the_start_does_not_move_the_rest(void **state)
{
	static const struct reader_ops ops = { .has_timer = true, .next = next_sample };
	static const struct family family;
	static struct sampler sampler = { { &ops, .capacity = 32, .family = &family },
					  .period_ns = NS_PER_MS };
	struct model m = { .tables = tables_create_local() };
	u64 start_ns = clock_read_ns(CLOCK_MONOTONIC_RAW) - 5 * NS_PER_S;

	sampler.last_end_ns = clock_monotonic_ns() - 5 * NS_PER_S;
	will_return(next_sample, start_ns - NS_PER_S / 2);
	will_return(next_sample, start_ns + NS_PER_S);
	will_return(next_sample, 0);
	assert_int_equal(
		sampler_poll(&sampler, &(struct driver_run){ .model = &m }, FOREVER_NS, false), 0);
	assert_int_equal(sampler.sample_count, 2);
	assert_in_range(sampler.covered_ns, NS_PER_S / 2, 3 * NS_PER_S / 2);
	m.tables->ops->destroy(m.tables);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sample_from_before_the_start_does_not_move_the_rest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
