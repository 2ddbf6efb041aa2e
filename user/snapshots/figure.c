// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "snapshots/figure.h"

#include "snapshots/derived.h"

/* Standard deviations that hold 95% of what chance gives. */
#define Z_95 1.96
/* A smaller change counts as none: one bucket's width. */
#define SMALLEST_CHANGE 0.0443
/* The place in a bucket that is equally far, in per cent, from both bounds. */
#define HARMONIC_MIDDLE 0.4892

struct range {
	double low, high;
};

static struct range bucket_range_ns(const struct histogram *histogram, int index)
{
	double max_ns = (double)histogram->max_ns;
	struct range range = { histogram_bound_seconds(index - 1) * NS_PER_S,
			       histogram_bound_seconds(index) * NS_PER_S };

	if (index == BUCKET_FIRST)
		range.low = 0;
	if (index == BUCKET_LAST || max_ns < range.high)
		range.high = max_ns;
	range.low = fmin(range.low, range.high);
	return range;
}

/* The bucket of the value with this rank, from 1, and how many values lie below that bucket. */
static int bucket_of_rank(const struct histogram *histogram, double rank, double *below)
{
	int i = 0;

	rank = fmax(1, fmin(rank, (double)histogram->count));
	for (*below = 0; i + 1 < histogram->length && *below + (double)histogram->counts[i] < rank;
	     i++)
		*below += (double)histogram->counts[i];
	return histogram->first + i;
}

/*
 * Where the values of a bucket lie on average, from 0 to 1 across it. What the middles leave of
 * the exact sum is shared out by least squares, so a bucket that holds all gets the exact mean.
 */
static double mean_position(const struct histogram *histogram, int index)
{
	double rest_ns = (double)histogram->sum_ns, own = 0, squares = 0;

	for (int i = 0; i < histogram->length; i++) {
		struct range range = bucket_range_ns(histogram, histogram->first + i);
		double count = (double)histogram->counts[i],
		       sway = count * (range.high - range.low);

		rest_ns -= count * (range.low + range.high) / 2;
		squares += sway * sway;
		own = histogram->first + i == index ? sway : own;
	}
	/* The sum says little of a bucket that has a small part in it. */
	return own * own > squares / 10 ? 0.5 + rest_ns * own / squares : HARMONIC_MIDDLE;
}

double figure_quantile_ns(const struct histogram *histogram, double q)
{
	double rank = fmax(1, ceil(q * (double)histogram->count - 1e-9)), below;
	int index = bucket_of_rank(histogram, rank, &below);
	struct range range = bucket_range_ns(histogram, index);
	double count = (double)histogram_bucket(histogram, index);
	double position = fmax(0, fmin(1, mean_position(histogram, index)));
	/* Between full buckets the values are spread evenly; between empty ones they are a spike. */
	double spread = fmin(1, ((double)histogram_bucket(histogram, index - 1) +
				 (double)histogram_bucket(histogram, index + 1)) /
					count);

	if (rank >= (double)histogram->count)
		return (double)histogram->max_ns;
	position +=
		spread * 2 * fmin(position, 1 - position) * ((rank - below - 0.5) / count - 0.5);
	return range.low + position * (range.high - range.low);
}

static double value_of(const struct series *series, u64 observed_ns, struct statistic statistic)
{
	if (!series)
		return NAN;
	if (statistic.kind == STAT_TOTAL)
		return (double)series_amount(series);
	if (statistic.kind == STAT_RATE)
		return derived_rate(series_amount(series), observed_ns);
	if (!series->histogram.count)
		return NAN;
	if (statistic.kind == STAT_MEAN)
		return derived_mean_ns(&series->histogram);
	return statistic.kind == STAT_MAX ? (double)series->histogram.max_ns :
					    figure_quantile_ns(&series->histogram, statistic.q);
}

/* The buckets between which the true quantile lies, whatever the distribution's shape. */
static struct range likely_buckets(const struct histogram *histogram, double q, double z)
{
	double n = (double)histogram->count, slack = z * sqrt(n * q * (1 - q)), below;

	return (struct range){ bucket_of_rank(histogram, ceil(n * q - slack - 1e-9), &below),
			       bucket_of_rank(histogram, ceil(n * q + slack - 1e-9), &below) };
}

static bool lie_apart(const struct histogram *a, const struct histogram *b, double q, double z)
{
	struct range in_a = likely_buckets(a, q, z), in_b = likely_buckets(b, q, z);

	return in_a.high < in_b.low || in_b.high < in_a.low;
}

static enum doubt doubt_quantile(const struct sides *sides, double q)
{
	const struct histogram *a = &sides->series[0]->histogram, *b = &sides->series[1]->histogram;
	double fewer = fmin((double)a->count, (double)b->count), below;
	int steps = bucket_of_rank(a, ceil(q * (double)a->count - 1e-9), &below) -
		    bucket_of_rank(b, ceil(q * (double)b->count - 1e-9), &below);

	/* Past the last bound there are no buckets to tell values apart. */
	if (!steps)
		return DOUBT_RESOLUTION;
	/* So few values may all lie on one side of the quantile: p99 takes 299, p50 takes 5. */
	if (pow(fmax(q, 1 - q), fewer) > 0.05 || !lie_apart(a, b, q, Z_95))
		return DOUBT_SAMPLES;
	return DOUBT_NONE;
}

static double variance_of_mean(const struct histogram *histogram)
{
	double n = (double)histogram->count, mean_ns = derived_mean_ns(histogram), squares = 0;

	for (int i = 0; i < histogram->length; i++) {
		struct range range = bucket_range_ns(histogram, histogram->first + i);

		squares += (double)histogram->counts[i] *
			   pow((range.low + range.high) / 2 - mean_ns, 2);
	}
	return n < 5 ? INFINITY : squares / (n - 1) / n;
}

/* Events are taken to come at random, which overstates the noise of a steady load. */
static double variance_of_rate(const struct series *series, u64 observed_ns)
{
	return fmax(1, (double)series_amount(series)) / pow((double)observed_ns / NS_PER_S, 2);
}

static enum doubt doubt_of(const struct sides *sides, struct statistic statistic,
			   const struct figure *figure)
{
	const struct series *a = sides->series[0], *b = sides->series[1];
	double variance = 0;

	if (fabs(figure->change) < SMALLEST_CHANGE)
		return DOUBT_RESOLUTION;
	if (statistic.kind == STAT_QUANTILE)
		return doubt_quantile(sides, statistic.q);
	if (statistic.kind == STAT_MAX) {
		/* It is one value, so it counts only if the tail below it moved the same way. */
		double tail = figure_quantile_ns(&b->histogram, 0.99) -
			      figure_quantile_ns(&a->histogram, 0.99);

		return tail * figure->change > 0 && !doubt_quantile(sides, 0.99) ? DOUBT_NONE :
										   DOUBT_SAMPLES;
	}
	if (statistic.kind == STAT_MEAN)
		variance = variance_of_mean(&a->histogram) + variance_of_mean(&b->histogram);
	else if (figure_unit(a->metric, statistic) != UNIT_COUNT)
		return DOUBT_NONE;
	else if (statistic.kind == STAT_RATE)
		variance = variance_of_rate(a, sides->observed_ns[0]) +
			   variance_of_rate(b, sides->observed_ns[1]);
	else
		variance = variance_of_rate(a, NS_PER_S) + variance_of_rate(b, NS_PER_S);
	return fabs(figure->values[1] - figure->values[0]) > Z_95 * sqrt(variance) ? DOUBT_NONE :
										     DOUBT_SAMPLES;
}

struct figure figure_of(const struct sides *sides, struct statistic statistic)
{
	double a = value_of(sides->series[0], sides->observed_ns[0], statistic);
	double b = value_of(sides->series[1], sides->observed_ns[1], statistic);
	struct figure figure = { { a, b }, NAN, DOUBT_SAMPLES };

	if (!sides->series[0] || !sides->series[1] || isnan(a) || isnan(b))
		return figure;
	figure.change = a > 0 ? (b - a) / a : b > 0 ? INFINITY : 0;
	figure.doubt = doubt_of(sides, statistic, &figure);
	return figure;
}

enum metric_unit figure_unit(const struct metric *metric, struct statistic statistic)
{
	bool counts = statistic.kind == STAT_TOTAL || statistic.kind == STAT_RATE;

	return metric->kind == KIND_HISTOGRAM && counts ? UNIT_COUNT : metric->unit;
}
