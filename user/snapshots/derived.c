// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The derived figures that take several series. */
#include "snapshots/derived.h"

#include <stdlib.h>
#include <string.h>

double derived_cost(const struct snapshot *snapshot, enum metric_id metric, u64 amount,
		    const struct series *frames)
{
	if (!frames)
		return NAN;
	return derived_per_frame(amount, snapshot_observed_ns(snapshot, metric), frames->value,
				 snapshot_observed_ns(snapshot, frames->metric->id));
}

struct derived_clock derived_clock(const struct snapshot *snapshot, const char *gpu)
{
	struct derived_clock clock = { NAN };
	double cycles = 0, running_ns = 0;

	snapshot_for_metric(series, snapshot, METRIC_FREQUENCY_TIME) {
		u64 hertz = strtoull(series_text(series, "hertz"), NULL, 10);

		if (!hertz || !series->value ||
		    (gpu && strcmp(series_text(series, "gpu"), gpu) != 0))
			continue;
		cycles += (double)hertz * (double)series->value;
		running_ns += (double)series->value;
		clock.top_hertz = later_of(clock.top_hertz, hertz);
	}
	if (running_ns > 0)
		clock.mean_hertz = cycles / running_ns;
	return clock;
}
