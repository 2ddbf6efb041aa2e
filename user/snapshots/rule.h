/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The rules of --fail-if: METRIC{LABEL=PATTERN,...}.STATISTIC>LIMIT. See docs/tuning.md. */
#pragma once

#include "snapshots/compare.h"

#define RULE_MAX_LENGTH 255

enum limit_kind {
	LIMIT_PERCENT,	  /* 10%: of the change from A to B */
	LIMIT_DIFFERENCE, /* +2ms: of B less A */
	LIMIT_VALUE,	  /* 5ms: of B itself */
};

/* Late frames have a series for each cause. These add up those of one display or one app. */
enum rule_pooling {
	POOL_NONE,
	POOL_SUM,
	POOL_SHARE, /* of its frames */
};

/* Its labels point into itself, so it must stay where it was parsed. */
struct rule {
	const char *text;
	const struct metric *metric;
	struct labels patterns;
	struct statistic statistic;
	enum rule_pooling pooling;
	bool above, or_equal;
	enum limit_kind limit_kind;
	double limit; /* a share, or in the statistic's unit */
	char words[RULE_MAX_LENGTH + 1];
};

enum rule_outcome {
	RULE_UNCONCERNED,
	RULE_KEPT,
	RULE_BROKEN,
};

/* Returns NULL, or what was expected. It borrows `text`. A rule on one run knows no change. */
const char *rule_parse(struct rule *rule, const char *text, bool one_run);

/* The frames that a metric counts some of, or METRIC_NONE. */
enum metric_id rule_frames_of(const struct metric *metric);

/* A pooled rule is about the pairs of those frames. */
enum rule_outcome rule_check(const struct rule *rule, const struct comparison *comparison,
			     const struct pair *pair);
struct figure rule_figure(const struct rule *rule, const struct comparison *comparison,
			  const struct pair *pair);

struct rule_tally {
	size_t matched, broken;
};

/* Whether a rule takes for 0 what no run has, and their driver may be unable to tell. */
bool rule_assumes_zero(const struct rule *rule, const struct comparison *comparison);

/* A counter that stayed at 0 in both runs, and so has no series, is one match. */
struct rule_tally rule_tally(const struct rule *rule, const struct comparison *comparison);
