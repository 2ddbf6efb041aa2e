// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* A snapshot's series: which are the same, and their order. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "snapshots/snapshot.h"

/* In the order that is wanted. */
static const struct {
	enum metric_id metric;
	const char *gpu, *engine, *pid, *comm;
} rows[] = {
	{ METRIC_JOB_RUN, NULL, NULL, NULL, NULL },
	{ METRIC_JOB_RUN, "", NULL, NULL, NULL },
	{ METRIC_JOB_RUN, "mali2", NULL, "7", "a" },
	{ METRIC_JOB_RUN, "mali2", "ring2", NULL, "z" },
	{ METRIC_JOB_RUN, "mali2", "ring2", "0", "z" },
	{ METRIC_JOB_RUN, "mali2", "ring2", "9", "z" },
	{ METRIC_JOB_RUN, "mali2", "ring2", "10", "b2" },
	{ METRIC_JOB_RUN, "mali2", "ring2", "10", "b10" },
	{ METRIC_JOB_RUN, "mali2", "ring2", "4294967296", "a" },
	{ METRIC_JOB_RUN, "mali2", "ring2", "other", NULL },
	{ METRIC_JOB_RUN, "mali2", "ring2", "unknown", NULL },
	{ METRIC_JOB_RUN, "mali2", "ring10", "1", "a" },
	{ METRIC_JOB_RUN, "mali10", "ring0", "1", "a" },
	{ METRIC_JOB_WAIT, "mali0", "ring0", "1", "a" },
};

static void fill(struct snapshot *snapshot, size_t step)
{
	for (size_t n = 0; n < ARRAY_SIZE(rows); n++) {
		size_t i = (n + 1) * step % ARRAY_SIZE(rows);
		struct labels labels = { 0 };

		labels_set(&labels, "gpu", rows[i].gpu);
		labels_set(&labels, "engine", rows[i].engine);
		labels_set(&labels, "pid", rows[i].pid);
		labels_set(&labels, "comm", rows[i].comm);
		assert_int_equal(snapshot_add(snapshot, rows[i].metric, &labels, i), 0);
	}
}

static void series_come_by_metric_place_and_pid_with_numbers_in_order(void **state)
{
	static const size_t steps[] = { 1, 3, 5, 9, 11, 13 };

	for (size_t n = 0; n < ARRAY_SIZE(steps); n++) {
		struct snapshot snapshot = { 0 };

		fill(&snapshot, steps[n]);
		snapshot_sort(&snapshot);
		assert_int_equal(snapshot.series_count, ARRAY_SIZE(rows));
		for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
			assert_int_equal(snapshot.series[i]->value, i);
		snapshot_clear(&snapshot);
	}
}

static void a_merge_adds_up_only_series_with_the_same_keys_and_values(void **state)
{
	struct labels card = { 1, { { "card", "0" } } }, crtc = { 1, { { "crtc", "0" } } };
	struct snapshot sum = { 0 }, part = { 0 };

	fill(&sum, 3);
	fill(&part, 5);
	assert_int_equal(snapshot_add(&sum, METRIC_FLIPS, &card, 1), 0);
	assert_int_equal(snapshot_add(&part, METRIC_FLIPS, &crtc, 2), 0);
	assert_int_equal(snapshot_merge_series(&sum, &part), 0);
	snapshot_sort(&sum);
	assert_int_equal(sum.series_count, ARRAY_SIZE(rows) + 2);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		assert_int_equal(sum.series[i]->value, 2 * i);
	assert_int_equal(snapshot_find(&sum, METRIC_FLIPS, &card)->value, 1);
	assert_int_equal(snapshot_find(&sum, METRIC_FLIPS, &crtc)->value, 2);
	snapshot_clear(&sum);
	snapshot_clear(&part);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(series_come_by_metric_place_and_pid_with_numbers_in_order),
		cmocka_unit_test(a_merge_adds_up_only_series_with_the_same_keys_and_values),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
