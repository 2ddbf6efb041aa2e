// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "snapshots/histogram.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void histogram_free(struct histogram *histogram)
{
	free(histogram->counts);
	*histogram = (struct histogram){ 0 };
}

double histogram_bound_seconds(int index)
{
	return exp2(index / 16.0);
}

u64 histogram_bound_ns(int index)
{
	return (u64)(histogram_bound_seconds(index) * (double)NS_PER_S);
}

static int clamp_index(int index)
{
	return index < BUCKET_FIRST ? BUCKET_FIRST : index > BUCKET_LAST ? BUCKET_LAST : index;
}

int histogram_index_of(u64 ns)
{
	/* The logarithm can be off by one at a bound, so the whole nanoseconds decide. */
	int index = clamp_index((int)floor(16 * log2(((double)ns + 1) / (double)NS_PER_S)) - 1);

	while (index < BUCKET_LAST && ns > histogram_bound_ns(index))
		index++;
	return index;
}

u64 histogram_bucket(const struct histogram *histogram, int index)
{
	index -= histogram->first;
	return index >= 0 && index < histogram->length ? histogram->counts[index] : 0;
}

/* Makes room for the buckets `first` to `last`. */
static int histogram_cover(struct histogram *histogram, int first, int last)
{
	int old_last = histogram->first + histogram->length - 1;
	u64 *counts;

	if (histogram->length) {
		if (first >= histogram->first && last <= old_last)
			return 0;
		first = first < histogram->first ? first : histogram->first;
		last = last > old_last ? last : old_last;
	}
	counts = calloc((size_t)last - (size_t)first + 1, sizeof(*counts));
	if (!counts)
		return -ENOMEM;
	if (histogram->length)
		memcpy(counts + (histogram->first - first), histogram->counts,
		       (size_t)histogram->length * sizeof(*counts));
	free(histogram->counts);
	histogram->counts = counts;
	histogram->first = first;
	histogram->length = last - first + 1;
	return 0;
}

int histogram_add_bucket(struct histogram *histogram, int index, u64 count)
{
	index = clamp_index(index);
	if (!count)
		return 0;
	if (histogram_cover(histogram, index, index))
		return -ENOMEM;
	histogram->counts[index - histogram->first] += count;
	histogram->count += count;
	return 0;
}

static void histogram_raise_max(struct histogram *histogram, u64 ns)
{
	if (ns > histogram->max_ns)
		histogram->max_ns = ns;
}

int histogram_add_value(struct histogram *histogram, u64 ns)
{
	histogram->sum_ns += ns;
	histogram_raise_max(histogram, ns);
	return histogram_add_bucket(histogram, histogram_index_of(ns), 1);
}

static int add_counts(struct histogram *into, const struct histogram *from)
{
	size_t size = (size_t)from->length * sizeof(*from->counts);

	if (!into->length) {
		into->counts = malloc(size);
		if (!into->counts)
			return -ENOMEM;
		memcpy(into->counts, from->counts, size);
		into->first = from->first;
		into->length = from->length;
		return 0;
	}
	if (histogram_cover(into, from->first, from->first + from->length - 1))
		return -ENOMEM;
	for (int i = 0, length = from->length, at = from->first - into->first; i < length; i++)
		into->counts[at + i] += from->counts[i];
	return 0;
}

int histogram_merge(struct histogram *into, const struct histogram *from)
{
	if (from->length && add_counts(into, from))
		return -ENOMEM;
	into->count += from->count;
	into->sum_ns += from->sum_ns;
	histogram_raise_max(into, from->max_ns);
	return 0;
}

int histogram_merge_gain(struct histogram *into, const struct histogram *now,
			 const struct histogram *before)
{
	int low = now->first, top = now->first + now->length - 1;

	if (now->count && !before->count && !before->sum_ns)
		return histogram_merge(into, now);
	if (now->sum_ns > before->sum_ns)
		into->sum_ns += now->sum_ns - before->sum_ns;
	while (low <= top && histogram_bucket(now, low) <= histogram_bucket(before, low))
		low++;
	while (low <= top && histogram_bucket(now, top) <= histogram_bucket(before, top))
		top--;
	if (low > top)
		return 0;
	if (histogram_cover(into, low, top))
		return -ENOMEM;
	for (int index = low; index <= top; index++) {
		u64 count = histogram_bucket(now, index), earlier = histogram_bucket(before, index);

		if (count > earlier) {
			into->counts[index - into->first] += count - earlier;
			into->count += count - earlier;
		}
	}
	/* The largest value may be an earlier one, but none is above its bucket. */
	if (top < BUCKET_LAST && histogram_bound_ns(top) < now->max_ns)
		histogram_raise_max(into, histogram_bound_ns(top));
	else
		histogram_raise_max(into, now->max_ns);
	return 0;
}

u64 histogram_quantile_ns(const struct histogram *histogram, double q)
{
	double rank = fmax(1, ceil(q * (double)histogram->count - 1e-9));
	u64 wanted = rank < (double)histogram->count ? (u64)rank : later_of(histogram->count, 1),
	    seen = 0;

	for (int i = 0; i < histogram->length; i++) {
		int index = histogram->first + i;
		double low, high;
		u64 ns;

		seen += histogram->counts[i];
		if (seen < wanted)
			continue;
		/* The harmonic mean of the bounds is equally far, in per cent, from both. */
		low = histogram_bound_seconds(index - 1);
		high = histogram_bound_seconds(index);
		ns = (u64)(2 * low * high / (low + high) * (double)NS_PER_S + 0.5);
		/* The last bucket has no upper bound, and the last value is known exactly. */
		if (index == BUCKET_LAST && rank == (double)histogram->count && histogram->max_ns)
			return histogram->max_ns;
		return ns > histogram->max_ns && (histogram->max_ns || !histogram->sum_ns) ?
			       histogram->max_ns :
			       ns;
	}
	return 0;
}
