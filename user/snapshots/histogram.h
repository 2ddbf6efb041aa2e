/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A distribution of times, in Prometheus's schema 4. All zeros is a valid empty histogram. */
#pragma once

#include "model/store.h"

#define BUCKET_LAST (BUCKET_FIRST + BUCKET_COUNT - 1)

struct histogram {
	u64 count;
	u64 sum_ns;
	u64 max_ns;
	int first; /* the bucket index of counts[0] */
	int length;
	u64 *counts; /* some may be 0 */
};

void histogram_free(struct histogram *histogram);

/* Bucket `index` holds (2^((index-1)/16), 2^(index/16)] seconds; the two ends catch the rest. */
double histogram_bound_seconds(int index);
u64 histogram_bound_ns(int index);
int histogram_index_of(u64 ns);

u64 histogram_bucket(const struct histogram *histogram, int index);

/* Adds to one bucket and to `count`. An index past either end counts in that end. */
int histogram_add_bucket(struct histogram *histogram, int index, u64 count);
int histogram_add_value(struct histogram *histogram, u64 ns);
int histogram_merge(struct histogram *into, const struct histogram *from);

/* Adds to `into` what `now` has gained since `before`. */
int histogram_merge_gain(struct histogram *into, const struct histogram *now,
			 const struct histogram *before);

/* The value that a share `q` of the samples do not exceed, within 2.2%. 0 when empty. */
u64 histogram_quantile_ns(const struct histogram *histogram, double q);
