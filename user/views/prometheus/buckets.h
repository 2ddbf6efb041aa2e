/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The classic buckets: the few of our bounds that formats without native histograms carry. */
#pragma once

#include "snapshots/histogram.h"

#define CLASSIC_BUCKETS 25

struct classic_bound {
	char text[20]; /* the `le` label */
	double seconds;
};

const struct classic_bound *buckets_classic_bounds(void);

/* How many values are at most each bound. */
void buckets_classic(const struct histogram *histogram, u64 counts[CLASSIC_BUCKETS]);
