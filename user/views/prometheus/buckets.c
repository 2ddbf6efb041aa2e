// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/prometheus/buckets.h"

#include <stdio.h>
#include <stdlib.h>

/*
 * Stored series depend on these. A frame at 120, 90, 60 or 30 Hz lies well inside a narrow bucket,
 * so that jitter does not carry it over a bound.
 */
// clang-format off
static const int indexes[CLASSIC_BUCKETS] = {
	-224, -192, -176, -160, -144, -128,	/* 61 us to 3.9 ms */
	-120, -112, -108, -102, -96, -93,	/* 5.5, 7.8, 9.3, 12.0, 15.6, 17.8 ms */
	-88, -84, -80, -77, -72, -68,		/* 22.1, 26.3, 31.3, 35.6, 44.2, 52.6 ms */
	-64, -56, -48, -32, -16, 0, 32,		/* 62.5 ms to 4 s */
};
// clang-format on

const struct classic_bound *buckets_classic_bounds(void)
{
	static struct classic_bound bounds[CLASSIC_BUCKETS];

	if (bounds[0].text[0])
		return bounds;
	/* Rounded, so that `le` is the same on every device whatever its libm. */
	for (size_t i = 0; i < CLASSIC_BUCKETS; i++) {
		snprintf(bounds[i].text, sizeof(bounds[i].text), "%.10g",
			 histogram_bound_seconds(indexes[i]));
		bounds[i].seconds = strtod(bounds[i].text, NULL);
	}
	return bounds;
}

void buckets_classic(const struct histogram *histogram, u64 counts[CLASSIC_BUCKETS])
{
	u64 below = 0;
	int at = 0;

	for (size_t i = 0; i < CLASSIC_BUCKETS; i++) {
		while (at < histogram->length && histogram->first + at <= indexes[i])
			below += histogram->counts[at++];
		counts[i] = below;
	}
}
