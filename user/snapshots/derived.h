/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The figures that views show and no series holds. What cannot be known is NAN. */
#pragma once

#include <math.h>

#include "snapshots/snapshot.h"

/* For each second. `observed_ns` is from snapshot_observed_ns(), here and below. */
static inline double derived_rate(u64 amount, u64 observed_ns)
{
	return observed_ns ? (double)amount * NS_PER_S / (double)observed_ns : NAN;
}

static inline double derived_share(u64 ns, u64 observed_ns)
{
	return observed_ns ? (double)ns / (double)observed_ns : NAN;
}

/* In the unit of a dump: a share for a counter of time, and otherwise events for each second. */
static inline double derived_series_rate(const struct snapshot *snapshot,
					 const struct series *series)
{
	u64 observed_ns = snapshot_observed_ns(snapshot, series->metric->id);

	if (series->metric->kind == KIND_GAUGE)
		return NAN;
	if (series->metric->kind == KIND_COUNTER && series->metric->unit == UNIT_SECONDS)
		return derived_share(series->value, observed_ns);
	return derived_rate(series_amount(series), observed_ns);
}

/* The ratio of two rates: frames may have been observed for longer than the work, or for less. */
static inline double derived_per_frame(u64 amount, u64 observed_ns, u64 frames,
				       u64 frames_observed_ns)
{
	double coverage = observed_ns && frames_observed_ns ?
				  derived_share(frames_observed_ns, observed_ns) :
				  1;

	return frames ? (double)amount * coverage / (double)frames : NAN;
}

/* The same for an amount of a metric, against a series of flips or of an app's frames, or NULL. */
double derived_cost(const struct snapshot *snapshot, enum metric_id metric, u64 amount,
		    const struct series *frames);

struct derived_clock {
	double mean_hertz; /* while it ran: a GPU that sleeps between frames is at 0 Hz then */
	u64 top_hertz;	   /* 0 if it never ran */
};

/* Of one GPU, or with NULL of all. */
struct derived_clock derived_clock(const struct snapshot *snapshot, const char *gpu);

/* A preempted job runs more than once, and some drivers time only its whole life. */
static inline u64 derived_jobs(u64 runs, u64 preemptions, u64 latencies)
{
	return runs > preemptions + latencies ? runs - preemptions : latencies;
}

static inline double derived_mean_ns(const struct histogram *histogram)
{
	return histogram->count ? (double)histogram->sum_ns / (double)histogram->count : NAN;
}

/* From an app's first frame to its last, so that its start-up is no part of it. */
static inline double derived_fps(const struct histogram *intervals, u64 frames)
{
	return intervals->count || frames ? derived_rate(intervals->count, intervals->sum_ns) : 0;
}

/* The 1% low: the rate at which the slowest frame in a hundred would run. */
static inline double derived_low_fps(const struct histogram *intervals)
{
	return derived_rate(1, histogram_quantile_ns(intervals, 0.99));
}
