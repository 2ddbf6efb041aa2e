// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Buckets and percentiles, against the values themselves. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "snapshots/figure.h"

#define SAMPLES 5000
#define MS ((double)NS_PER_MS)

/* Each is the inverse of a distribution function, so rising shares give sorted values. */
static double constant(double share)
{
	return 4 * MS;
}

static double uniform(double share)
{
	return (1 + 4 * share) * MS;
}

static double narrow(double share)
{
	return (4 + 0.1 * share) * MS;
}

static double exponential(double share)
{
	return (0.01 - log(1 - share)) * MS;
}

static double pareto(double share)
{
	return 0.1 * MS / pow(1 - share, 1 / 1.5);
}

static double log_logistic(double share)
{
	return 2 * MS * pow(share / (1 - share), 0.25);
}

static double two_modes(double share)
{
	return (share < 0.7 ? 16.7 : 20) * MS;
}

static double rare_stutter(double share)
{
	return (share < 0.6 ? 2 : share < 0.985 ? 16.667 : 50) * MS;
}

static double (*const shapes[])(double) = { constant, uniform,	    narrow,    exponential,
					    pareto,   log_logistic, two_modes, rare_stutter };
static const double shares[] = { 0.01, 0.25, 0.5, 0.9, 0.99, 0.999 };

static u64 value_of_rank(double (*shape)(double), double scale, double rank)
{
	return (u64)(scale * shape((rank - 0.5) / SAMPLES));
}

static struct histogram sampled(double (*shape)(double), double scale)
{
	struct histogram histogram = { 0 };

	for (int rank = 1; rank <= SAMPLES; rank++)
		assert_int_equal(histogram_add_value(&histogram, value_of_rank(shape, scale, rank)),
				 0);
	return histogram;
}

static double as_hist_shows_it(const struct histogram *histogram, double q)
{
	return (double)histogram_quantile_ns(histogram, q);
}

/* Each shape is slid across a whole bucket, since the error depends on where the bounds fall. */
static void check_percentiles(double (*quantile)(const struct histogram *, double),
			      const double *first)
{
	for (size_t shape = 0; shape < ARRAY_SIZE(shapes); shape++) {
		for (int step = 0; step < 20; step++) {
			double scale = exp2(step / 20.0 / 16);
			struct histogram histogram = sampled(shapes[shape], scale);

			for (const double *q = first; q < shares + ARRAY_SIZE(shares); q++) {
				u64 exact =
					value_of_rank(shapes[shape], scale, round(*q * SAMPLES));
				double error = quantile(&histogram, *q) / (double)exact - 1;

				if (fabs(error) > 0.022)
					fail_msg("shape %zu, step %d, q %g: %+.2f%%", shape, step,
						 *q, 100 * error);
			}
			histogram_free(&histogram);
		}
	}
}

static void percentiles_are_within_2_2_percent(void **state)
{
	check_percentiles(as_hist_shows_it, shares);
}

static void so_are_those_of_diff_from_p25_up(void **state)
{
	check_percentiles(figure_quantile_ns, shares + 1);
}

static void a_fifth_more_reads_as_that_wherever_the_bounds_fall(void **state)
{
	for (size_t shape = 0; shape < ARRAY_SIZE(shapes); shape++) {
		for (int step = 0; step < 20; step++) {
			double scale = exp2(step / 20.0 / 16);
			struct histogram a = sampled(shapes[shape], scale);
			struct histogram b = sampled(shapes[shape], 1.2 * scale);

			for (const double *q = shares + 2; *q < 0.999; q++) {
				double rise =
					figure_quantile_ns(&b, *q) / figure_quantile_ns(&a, *q);
				/* Nothing tells where in its bucket a spike lies that adds little to the sum. */
				bool hidden = shapes[shape] == rare_stutter && *q == 0.5;

				if (fabs(rise - 1.2) > (hidden ? 1.2 * 0.0443 : 0.03))
					fail_msg("shape %zu, step %d, q %g: x%.3f", shape, step, *q,
						 rise);
			}
			histogram_free(&a);
			histogram_free(&b);
		}
	}
}

static void a_bucket_holds_its_upper_bound(void **state)
{
	assert_int_equal(histogram_index_of(NS_PER_S), 0);
	assert_int_equal(histogram_index_of(NS_PER_S + 1), 1);
	assert_int_equal(histogram_index_of(NS_PER_S / 512), -9 * 16);
	for (int index = BUCKET_FIRST; index < BUCKET_LAST; index++) {
		u64 bound_ns = (u64)(powl(2, index / 16.0L) * NS_PER_S);

		assert_int_equal(histogram_index_of(bound_ns), index);
		assert_int_equal(histogram_index_of(bound_ns + 1), index + 1);
	}
}

static void the_ends_catch_the_rest_and_sums_stay_exact(void **state)
{
	struct histogram histogram = { 0 };

	assert_int_equal(histogram_quantile_ns(&histogram, 0.5), 0);
	histogram_add_value(&histogram, 0);
	assert_int_equal(histogram_quantile_ns(&histogram, 0.5), 0);
	histogram_add_value(&histogram, 3);
	histogram_add_value(&histogram, 3600 * NS_PER_S);
	assert_int_equal(histogram_bucket(&histogram, BUCKET_FIRST), 2);
	assert_int_equal(histogram_bucket(&histogram, BUCKET_LAST), 1);
	assert_int_equal(histogram.sum_ns, 3600 * NS_PER_S + 3);
	assert_int_equal(histogram_quantile_ns(&histogram, 0.99), 3600 * NS_PER_S);
	histogram_free(&histogram);
}

static void assert_same_counts(const struct histogram *a, const struct histogram *b)
{
	assert_int_equal(a->count, b->count);
	assert_int_equal(a->sum_ns, b->sum_ns);
	for (int index = BUCKET_FIRST; index <= BUCKET_LAST; index++)
		assert_int_equal(histogram_bucket(a, index), histogram_bucket(b, index));
}

static void a_merge_is_the_whole_and_a_gain_undoes_it(void **state)
{
	struct histogram wide = sampled(pareto, 1), modes = sampled(two_modes, 1);
	struct histogram whole = sampled(pareto, 1), merged = { 0 }, gain = { 0 };

	for (int rank = 1; rank <= SAMPLES; rank++)
		histogram_add_value(&whole, value_of_rank(two_modes, 1, rank));
	histogram_merge(&merged, &modes);
	histogram_merge(&merged, &wide);
	assert_same_counts(&merged, &whole);
	assert_int_equal(merged.max_ns, whole.max_ns);

	histogram_merge_gain(&gain, &whole, &wide);
	assert_same_counts(&gain, &modes);
	/* The lifetime maximum is an earlier value, so the top bucket's bound stands in. */
	assert_in_range(gain.max_ns, 20 * NS_PER_MS, 20.9 * NS_PER_MS);

	histogram_free(&wide);
	histogram_free(&modes);
	histogram_free(&whole);
	histogram_free(&merged);
	histogram_free(&gain);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_are_within_2_2_percent),
		cmocka_unit_test(so_are_those_of_diff_from_p25_up),
		cmocka_unit_test(a_fifth_more_reads_as_that_wherever_the_bounds_fall),
		cmocka_unit_test(a_bucket_holds_its_upper_bound),
		cmocka_unit_test(the_ends_catch_the_rest_and_sums_stay_exact),
		cmocka_unit_test(a_merge_is_the_whole_and_a_gain_undoes_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
