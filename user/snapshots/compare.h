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
	const char *note;    /* or NULL */
	size_t order;
};

/* The caller fills `names` and `runs`, in a struct of zeros. */
struct comparison {
	const char *names[2];
	struct snapshot runs[2];
	struct pair *pairs; /* the largest regression first */
	size_t pair_count;
	json_t *differences; /* of context and sources: an array of {"key", "a", "b"} */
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

/* Its first step. */
int compare_regroup(struct snapshot runs[2], unsigned int keys);

/* Whether a counter that a run does not have would have been there, had it risen above 0. */
bool compare_absence_is_zero(const struct snapshot *run, enum metric_id metric);

const char *verdict_name(enum verdict verdict);
