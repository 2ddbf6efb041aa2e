// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Compares what the user feels: late frames in total, pauses, fps and the 1% low. */
#include "snapshots/compare.h"
#include "snapshots/derived.h"

/* Fewer intervals make no rate worth the name. */
#define FEWEST_INTERVALS 10

static enum verdict verdict_of(const struct figure *figure, bool more_is_worse)
{
	if (figure->doubt)
		return VERDICT_SAME;
	return (figure->change > 0) == more_is_worse ? VERDICT_WORSE : VERDICT_BETTER;
}

/* False if either run has no such frames. */
static bool count_felt(struct felt *felt, const struct comparison *comparison,
		       enum metric_id counted, enum metric_id frames)
{
	struct series a = { &metrics[counted] }, b = a;
	struct sides sides = { { &a, &b } };

	*felt = (struct felt){ counted == METRIC_APP_PAUSES ? FELT_PAUSES : FELT_LATE };
	a.value = snapshot_total(&comparison->runs[0], counted, NULL, 0);
	b.value = snapshot_total(&comparison->runs[1], counted, NULL, 0);
	for (int side = 0; side < 2; side++)
		sides.observed_ns[side] = felt->frames[side] =
			snapshot_total(&comparison->runs[side], frames, NULL, 0);
	felt->figure = figure_of(&sides, (struct statistic){ STAT_RATE });
	felt->figure.values[0] = (double)a.value;
	felt->figure.values[1] = (double)b.value;
	felt->verdict = verdict_of(&felt->figure, true);
	return felt->frames[0] && felt->frames[1];
}

/* Each cause may be too rare to test alone. One that moved as the total did is part of its change. */
static void support_causes(struct comparison *comparison, enum metric_id metric,
			   const struct felt *total)
{
	for (struct pair *pair = comparison->pairs;
	     pair < comparison->pairs + comparison->pair_count; pair++) {
		if (pair->series->metric->id != metric || total->verdict == VERDICT_SAME ||
		    !verdict_lacks_samples(pair->verdict, pair->doubt) ||
		    (pair->change > 0) != (total->figure.change > 0))
			continue;
		pair->verdict = total->verdict;
		pair->note = "too few to tell alone, but all late frames together changed so";
	}
}

static double sum_of(const struct felt *felt)
{
	return felt->figure.values[0] + felt->figure.values[1];
}

/* A stutter can be both a late flip and an app's late frame, so the two are never added. */
static void add_counts(struct comparison *comparison)
{
	struct felt flips, apps, pauses;
	bool has_flips = count_felt(&flips, comparison, METRIC_LATE_FRAMES, METRIC_FLIPS);
	bool has_apps = count_felt(&apps, comparison, METRIC_APP_LATE_FRAMES, METRIC_APP_FRAMES);

	if (has_flips)
		support_causes(comparison, METRIC_LATE_FRAMES, &flips);
	if (has_apps)
		support_causes(comparison, METRIC_APP_LATE_FRAMES, &apps);
	if (has_flips || has_apps)
		comparison->felt[comparison->felt_count++] =
			has_apps && (!has_flips || sum_of(&apps) >= sum_of(&flips)) ? apps : flips;
	if (count_felt(&pauses, comparison, METRIC_APP_PAUSES, METRIC_APP_FRAMES))
		comparison->felt[comparison->felt_count++] = pauses;
}

/* A rate is as certain as the time that it is the inverse of. */
static void add_rate(struct comparison *comparison, const struct pair *pair, enum felt_kind kind)
{
	struct felt *felt = &comparison->felt[comparison->felt_count++];
	struct figure *figure = &felt->figure;

	*felt = (struct felt){ kind, pair->series };
	*figure =
		figure_of(&pair->sides,
			  (struct statistic){ kind == FELT_FPS ? STAT_MEAN : STAT_QUANTILE, 0.99 });
	for (int side = 0; side < 2; side++) {
		const struct histogram *intervals = &pair->sides.series[side]->histogram;

		felt->frames[side] = intervals->count;
		figure->values[side] = kind == FELT_FPS ? derived_fps(intervals, intervals->count) :
							  derived_low_fps(intervals);
	}
	figure->change = figure->values[1] / figure->values[0] - 1;
	if (!figure->doubt && !(fabs(figure->change) > 0))
		figure->doubt = DOUBT_RESOLUTION;
	felt->verdict = verdict_of(figure, false);
}

static u64 intervals_of(const struct pair *pair)
{
	const struct series *a = pair->sides.series[0], *b = pair->sides.series[1];

	return a && b ? earlier_of(a->histogram.count, b->histogram.count) : 0;
}

static bool comes_before(const struct pair *a, const struct pair *b)
{
	return intervals_of(a) != intervals_of(b) ? intervals_of(a) > intervals_of(b) : a < b;
}

/* Returns whether there were any. */
static bool add_rates(struct comparison *comparison, enum metric_id metric)
{
	const struct pair *last = NULL;

	for (int i = 0; i < FELT_APPS; i++) {
		const struct pair *next = NULL;

		for (const struct pair *pair = comparison->pairs;
		     pair < comparison->pairs + comparison->pair_count; pair++)
			if (pair->series->metric->id == metric &&
			    intervals_of(pair) >= FEWEST_INTERVALS &&
			    (!last || comes_before(last, pair)) &&
			    (!next || comes_before(pair, next)))
				next = pair;
		if (!next)
			break;
		add_rate(comparison, next, FELT_FPS);
		add_rate(comparison, next, FELT_LOW_FPS);
		last = next;
	}
	return last;
}

void compare_felt(struct comparison *comparison)
{
	add_counts(comparison);
	if (!add_rates(comparison, METRIC_APP_FRAME_INTERVAL))
		add_rates(comparison, METRIC_FLIP_INTERVAL);
}
