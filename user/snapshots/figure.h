/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* One statistic of a series in two runs, and whether its change is more than noise. */
#pragma once

#include "snapshots/snapshot.h"

enum statistic_kind {
	STAT_TOTAL, /* a histogram's count, or a counter's or a gauge's value */
	STAT_RATE,  /* the total for each second observed */
	STAT_MEAN,
	STAT_QUANTILE,
	STAT_MAX,
};

struct statistic {
	enum statistic_kind kind;
	double q; /* of a quantile, between 0 and 1 */
};

/* Why a change is not supported. */
enum doubt {
	DOUBT_NONE,
	DOUBT_SAMPLES,	  /* chance alone could give it */
	DOUBT_RESOLUTION, /* it is within a bucket's width */
};

/* One series in the runs A and B. Either may be NULL. */
struct sides {
	const struct series *series[2];
	u64 observed_ns[2];
};

/* Times are in nanoseconds. What is not known is NAN. */
struct figure {
	double values[2];
	double change; /* 0.2 for 20% more; INFINITY for a rise from 0 */
	enum doubt doubt;
};

struct figure figure_of(const struct sides *sides, struct statistic statistic);

/* The unit of a statistic's values; a rate's is per second. */
enum metric_unit figure_unit(const struct metric *metric, struct statistic statistic);

/*
 * A quantile, placed inside its bucket by the neighbouring buckets, the sum and the maximum. The
 * middles of two buckets would turn a rise of 20% into 19% or 24%, as the bounds happen to fall.
 */
double figure_quantile_ns(const struct histogram *histogram, double q);
