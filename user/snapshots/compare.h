/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Two runs, series by series: what got worse, what got better, and what else differs. */
#pragma once

#include "snapshots/figure.h"

/* In the order in which they are shown. */
enum verdict {
	VERDICT_WORSE,
	VERDICT_BETTER,
	VERDICT_CHANGED, /* neither good nor bad in itself */
	VERDICT_SAME,	 /* no change is supported */
	VERDICT_ONLY_A,
	VERDICT_ONLY_B,
};

struct pair {
	const struct series *series; /* of either side, for its name and labels */
	struct sides sides;
	bool estimate;
	enum verdict verdict;
	const char *leading; /* the statistic that decided the verdict */
	double change;	     /* of that statistic */
	enum doubt doubt;    /* of that statistic */
	const char *note;    /* or NULL */
	size_t order;
};

/* What the user feels, in the order in which it is judged. */
enum felt_kind {
	FELT_LATE,
	FELT_PAUSES,
	FELT_FPS,
	FELT_LOW_FPS,
};

struct felt {
	enum felt_kind kind;
	const struct series *series; /* whose rate it is; NULL for a count, which is of all */
	u64 frames[2];
	struct figure figure; /* a count's change is that of its share of the frames */
	enum verdict verdict;
};

/* The rates of so many apps are compared, those with most frames. */
#define FELT_APPS 4

/* The caller fills `names` and `runs`, in a struct of zeros. */
struct comparison {
	const char *names[2];
	struct snapshot runs[2];
	struct pair *pairs; /* the largest regression first */
	size_t pair_count;
	struct felt felt[2 + 2 * FELT_APPS];
	size_t felt_count;
	struct snapshot aliases; /* an empty series for each `comm` of each `app` */
	json_t *differences;	 /* of context and sources: an array of {"key", "a", "b"} */
};

struct named_statistic {
	const char *name;
	struct statistic statistic;
};

/* What is shown of a metric, up to a NULL name. */
const struct named_statistic *compare_statistics(const struct metric *metric);

/* Regroups both runs, by enum group_key bits with processes taken by name, and pairs them. */
int compare_runs(struct comparison *comparison, unsigned int keys);
void compare_free(struct comparison *comparison);

/* For rules on one run, which the caller puts second: its series are paired with nothing. */
int compare_alone(struct comparison *comparison, unsigned int keys);

/* The first step of compare_runs(), and two that follow the pairing. */
int compare_regroup(struct comparison *comparison, unsigned int keys);
void compare_felt(struct comparison *comparison);
int compare_context(struct comparison *comparison);

/* Whether a counter that a run does not have would have been there, had it risen above 0. */
bool compare_absence_is_zero(const struct snapshot *run, enum metric_id metric);

const char *verdict_name(enum verdict verdict);

/* No change is supported, but more samples might show one. That is not the same as noise. */
static inline bool verdict_lacks_samples(enum verdict verdict, enum doubt doubt)
{
	return verdict == VERDICT_SAME && doubt == DOUBT_SAMPLES;
}
