// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "snapshots/compare.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "snapshots/derived.h"
#include "snapshots/group.h"
#include "snapshots/hardware.h"

/* A time that is under this share of the run on both sides cannot matter, however it changed. */
#define NEGLIGIBLE_SHARE 0.001
/* Nor can a part of a frame that moved by less: it is 0.6% of a frame at 60 Hz. */
#define NEGLIGIBLE_IN_FRAME_NS (100 * NS_PER_US)

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { "worse", "better",	   "changed",
					     "same",  "only-in-a", "only-in-b" };

	return names[verdict];
}

const struct named_statistic *compare_statistics(const struct metric *metric)
{
	static const struct named_statistic by_kind[][8] = {
		[KIND_COUNTER] = { { "total", { STAT_TOTAL } }, { "rate", { STAT_RATE } } },
		[KIND_GAUGE] = { { "value", { STAT_TOTAL } } },
		[KIND_HISTOGRAM] = { { "count", { STAT_TOTAL } },
				     { "rate", { STAT_RATE } },
				     { "mean", { STAT_MEAN } },
				     { "p50", { STAT_QUANTILE, 0.5 } },
				     { "p90", { STAT_QUANTILE, 0.9 } },
				     { "p99", { STAT_QUANTILE, 0.99 } },
				     { "max", { STAT_MAX } } },
	};

	return by_kind[metric->kind];
}

bool compare_absence_is_zero(const struct snapshot *run, enum metric_id metric)
{
	const struct source *source = snapshot_source_of(run, metric);

	switch (metric) {
	case METRIC_LATE_FRAMES:
		return snapshot_has(run, METRIC_FLIPS);
	case METRIC_APP_LATE_FRAMES:
	case METRIC_APP_PAUSES:
		return snapshot_has(run, METRIC_APP_FRAMES);
	case METRIC_JOB_PREEMPTIONS:
	case METRIC_JOB_PREEMPTED:
	case METRIC_JOB_FAILURES:
	case METRIC_JOB_CANCELLATIONS:
	case METRIC_GPU_RESETS:
		return snapshot_has(run, METRIC_JOB_RUN);
	case METRIC_PAGE_FAULTS:
	case METRIC_PAGE_FAULT_PAGES:
		return source && source->state != SOURCE_MISSING;
	default:
		return metric == METRIC_ANOMALIES;
	}
}

/* No late frame in one run and five in the other is a change, and no series on one side only. */
static int add_zeros(struct snapshot *run, const struct snapshot *other)
{
	enum metric_id metric = METRIC_NONE;
	bool is_zero = false;

	snapshot_for_each(series, other) {
		struct labels labels = series_labels(series);
		bool of_jobs = series->metric->place == PLACE_ENGINE;

		if (series->metric->id != metric) {
			metric = series->metric->id;
			is_zero = compare_absence_is_zero(run, metric) ||
				  (metric == METRIC_FREQUENCY_TIME && snapshot_has(run, metric));
		}
		if (is_zero && series->value &&
		    (!of_jobs || snapshot_find(run, METRIC_JOB_RUN, &labels)) &&
		    !snapshot_series(run, metric, &labels))
			return -ENOMEM;
	}
	return 0;
}

/* 1 if more is worse, -1 if less is, 0 if it depends. */
static int direction_of(const struct series *series, struct statistic statistic)
{
	enum cpu_state state = late_state_find(series_text(series, "state"));
	const char *stage = series_label(series, "stage");

	/* A frame that needs less of anything else waits longer for its turn. */
	if (series->metric->id == METRIC_APP_FRAME_CPU &&
	    (state == CPU_BLOCKED || state == CPU_POLL || state == CPU_SLEEP))
		return 0;
	if (series->metric->kind == KIND_HISTOGRAM)
		return statistic.kind != STAT_RATE && !(stage && !strcmp(stage, "on-screen"));
	switch (series->metric->id) {
	case METRIC_HARDWARE_PER_FRAME:
	case METRIC_PROCESS_PER_FRAME:
		return hardware_is_cost(series);
	case METRIC_THROTTLED:
	case METRIC_JOB_PREEMPTIONS:
	case METRIC_JOB_PREEMPTED:
	case METRIC_JOB_FAILURES:
	case METRIC_JOB_CANCELLATIONS:
	case METRIC_GPU_RESETS:
	case METRIC_PAGE_FAULTS:
	case METRIC_LATE_FRAMES:
	case METRIC_APP_LATE_FRAMES:
	case METRIC_APP_PAUSES:
	case METRIC_APP_FRAMES_DROPPED:
		return 1;
	default:
		return -(series->metric->id == METRIC_FLIPS);
	}
}

static enum verdict verdict_of(const struct pair *pair, struct statistic statistic,
			       const struct figure *figure)
{
	double badness = direction_of(pair->series, statistic) * figure->change;

	if (figure->doubt)
		return VERDICT_SAME;
	if (pair->series->metric->kind == KIND_COUNTER &&
	    pair->series->metric->unit == UNIT_SECONDS &&
	    fmax(figure->values[0], figure->values[1]) < NEGLIGIBLE_SHARE * NS_PER_S)
		return VERDICT_SAME;
	if (pair->series->metric->id == METRIC_APP_FRAME_CPU && statistic.kind != STAT_RATE &&
	    fabs(figure->values[1] - figure->values[0]) < NEGLIGIBLE_IN_FRAME_NS)
		return VERDICT_SAME;
	return badness > 0 ? VERDICT_WORSE : badness < 0 ? VERDICT_BETTER : VERDICT_CHANGED;
}

/* Any statistic that got worse decides, before any that got better; then the largest change. */
static void judge(struct pair *pair)
{
	const struct metric *metric = pair->series->metric;

	pair->verdict = VERDICT_SAME;
	for (const struct named_statistic *named = compare_statistics(metric); named->name;
	     named++) {
		struct figure figure = figure_of(&pair->sides, named->statistic);
		enum verdict verdict = verdict_of(pair, named->statistic, &figure);

		if (named->statistic.kind == STAT_MAX || isnan(figure.change) ||
		    (named->statistic.kind == STAT_TOTAL && metric->kind != KIND_GAUGE))
			continue;
		if (!pair->leading || verdict < pair->verdict ||
		    (verdict == pair->verdict && fabs(figure.change) > fabs(pair->change))) {
			pair->verdict = verdict;
			pair->leading = named->name;
			pair->change = figure.change;
			pair->doubt = figure.doubt;
		}
	}
}

/* A preempted job has several short runs, so runs say little unless whole jobs agree with them. */
static void weigh_preemptions(const struct comparison *comparison, struct pair *pair)
{
	double share[2], job_ns[2];

	for (int side = 0; side < 2; side++) {
		const struct series *preemptions = snapshot_find_like(
			&comparison->runs[side], METRIC_JOB_PREEMPTIONS, pair->series);
		const struct histogram *runs = &pair->sides.series[side]->histogram;
		u64 cut = preemptions ? preemptions->value : 0;

		share[side] = (double)cut / (double)runs->count;
		job_ns[side] =
			(double)runs->sum_ns / fmax(1, (double)derived_jobs(runs->count, cut, 0));
	}
	if (pair->verdict == VERDICT_BETTER && share[1] > share[0] &&
	    (share[1] - share[0] > 0.01 || job_ns[1] > 0.95 * job_ns[0])) {
		pair->verdict = VERDICT_CHANGED;
		pair->note = "more preemptions cut runs short; judge by job_latency_seconds";
	} else if (pair->verdict == VERDICT_WORSE && share[1] < share[0] &&
		   job_ns[1] < 1.05 * job_ns[0]) {
		pair->verdict = VERDICT_CHANGED;
		pair->note = "fewer preemptions leave runs longer; a whole job takes no longer";
	}
}

/* A watch may hold more idle time before its first flip and after its last, at the same pace. */
static void weigh_idle_time(const struct comparison *comparison, struct pair *pair)
{
	struct sides intervals = {
		{ snapshot_find_like(&comparison->runs[0], METRIC_FLIP_INTERVAL, pair->series),
		  snapshot_find_like(&comparison->runs[1], METRIC_FLIP_INTERVAL, pair->series) }
	};

	if (pair->verdict < VERDICT_CHANGED &&
	    figure_of(&intervals, (struct statistic){ STAT_MEAN }).doubt == DOUBT_RESOLUTION) {
		pair->verdict = VERDICT_CHANGED;
		pair->note = "the pace is the same; one run was idle for longer at its ends";
	}
}

static bool is_empty(const struct series *series)
{
	return !series || (!series->value && !series->histogram.count);
}

static void add_pair(struct comparison *comparison, const struct series *a, const struct series *b)
{
	struct pair *pair = &comparison->pairs[comparison->pair_count];
	const struct series *series = a ? a : b;
	const struct metric *metric = series->metric;

	/* A histogram without values has no figures, and is as good as absent. */
	if (metric->kind == KIND_HISTOGRAM) {
		a = is_empty(a) ? NULL : a;
		b = is_empty(b) ? NULL : b;
	}
	if (!a && !b)
		return;
	*pair = (struct pair){
		.series = series,
		.sides = { { a, b },
			   { snapshot_observed_ns(&comparison->runs[0], metric->id),
			     snapshot_observed_ns(&comparison->runs[1], metric->id) } },
		.estimate = (a && a->estimate) || (b && b->estimate),
		.verdict = a ? VERDICT_ONLY_A : VERDICT_ONLY_B,
		.order = comparison->pair_count++,
	};
	if (a && b)
		judge(pair);
	if (a && b && metric->id == METRIC_JOB_RUN)
		weigh_preemptions(comparison, pair);
	if (a && b && metric->id == METRIC_FLIPS)
		weigh_idle_time(comparison, pair);
}

static int worst_first(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	if (a->verdict != b->verdict)
		return (int)a->verdict - (int)b->verdict;
	if (a->verdict < VERDICT_SAME && fabs(a->change) != fabs(b->change))
		return fabs(a->change) > fabs(b->change) ? -1 : 1;
	return a->order < b->order ? -1 : a->order > b->order;
}

static int pair_series(struct comparison *comparison)
{
	struct snapshot *runs = comparison->runs;

	if (add_zeros(&runs[0], &runs[1]) || add_zeros(&runs[1], &runs[0]))
		return -ENOMEM;
	comparison->pairs =
		calloc(runs[0].series_count + runs[1].series_count + 1, sizeof(struct pair));
	if (!comparison->pairs)
		return -ENOMEM;
	for (int side = 0; side < 2; side++) {
		snapshot_sort(&runs[side]);
		snapshot_for_each(series, &runs[side]) {
			const struct series *other =
				snapshot_find_like(&runs[!side], series->metric->id, series);

			if (!side)
				add_pair(comparison, series, other);
			else if (!other)
				add_pair(comparison, NULL, series);
		}
	}
	compare_felt(comparison);
	qsort(comparison->pairs, comparison->pair_count, sizeof(struct pair), worst_first);
	return 0;
}

int compare_runs(struct comparison *comparison, unsigned int keys)
{
	struct snapshot *runs = comparison->runs;
	int error = hardware_derive_gpus(&runs[0]) ?: hardware_derive_gpus(&runs[1]);

	error = error ? error : compare_regroup(comparison, keys);
	for (int side = 0; side < 2 && !error; side++)
		error = hardware_derive_processes(&runs[side]);
	error = error ? error : pair_series(comparison);
	return error ? error : compare_context(comparison);
}

int compare_alone(struct comparison *comparison, unsigned int keys)
{
	int error = snapshot_spread_names(&comparison->runs[1]);

	if (!error && keys)
		error = keys & GROUP_PROCESS ? group_by(&comparison->runs[1], keys) :
					       compare_regroup(comparison, keys);
	return error ? error : pair_series(comparison);
}

void compare_free(struct comparison *comparison)
{
	snapshot_clear(&comparison->runs[0]);
	snapshot_clear(&comparison->runs[1]);
	snapshot_clear(&comparison->aliases);
	free(comparison->pairs);
	json_decref(comparison->differences);
	*comparison = (struct comparison){ 0 };
}
