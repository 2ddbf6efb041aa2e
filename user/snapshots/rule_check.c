// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Holds series to a rule. */
#include <fnmatch.h>
#include <string.h>

#include "snapshots/derived.h"
#include "snapshots/rule.h"

static bool fits(const char *pattern, const char *value)
{
	return value && (!strcmp(pattern, value) || !fnmatch(pattern, value, 0));
}

static bool fits_name(const struct comparison *comparison, const char *pattern,
		      const struct series *series)
{
	const char *app = series_label(series, "app"), *comm = series_label(series, "comm");

	if (fits(pattern, app) || fits(pattern, comm))
		return true;
	/* Grouping has left an app of several names without any of them. */
	if (app && !comm)
		snapshot_for_each(alias, &comparison->aliases)
			if (!strcmp(series_label(alias, "app"), app) &&
			    fits(pattern, series_label(alias, "comm")))
				return true;
	return false;
}

static bool is_detail(const struct metric *metric, const char *key)
{
	size_t length = strlen(key);

	for (const char *at = metric->detail; *at; at += strcspn(at, ","), at += !!*at)
		if (!strncmp(at, key, length) && (!at[length] || at[length] == ','))
			return true;
	return false;
}

/* Without `details`, only by whose series it is and where: it may be of another metric. */
static bool concerns(const struct rule *rule, const struct comparison *comparison,
		     const struct series *series, bool details)
{
	for (unsigned int i = 0; i < rule->patterns.count; i++) {
		const char *key = rule->patterns.items[i].key;
		const char *pattern = rule->patterns.items[i].value;
		bool is_name = !strcmp(key, "name") || !strcmp(key, "app") || !strcmp(key, "comm");

		if (!details && is_detail(rule->metric, key))
			continue;
		if (is_name ? !fits_name(comparison, pattern, series) :
			      !fits(pattern, series_label(series, key)))
			return false;
	}
	return true;
}

static bool can_be(const char *key, const char *pattern)
{
	if (!strcmp(key, "fault"))
		return fits(pattern, "grow") || fits(pattern, "fatal");
	/* Any process may hold a frame, and any source may count an anomaly. */
	if (strcmp(key, "cause") != 0 && strcmp(key, "reason") != 0 && strcmp(key, "state") != 0)
		return true;
	for (const struct late_word *word = late_words; word->key; word++)
		if (fits(pattern, word->name) &&
		    (!strcmp(word->key, key) ||
		     (!strcmp(key, "reason") && !strcmp(word->key, "state"))))
			return true;
	return fits(pattern, "unknown");
}

/* What stayed at 0 has no series to vouch for its labels, but a misspelt word must not pass. */
static bool details_can_be(const struct rule *rule)
{
	for (const struct label *label = rule->patterns.items;
	     label < rule->patterns.items + rule->patterns.count; label++)
		if (is_detail(rule->metric, label->key) && !can_be(label->key, label->value))
			return false;
	return true;
}

static bool belongs_to(const struct series *series, const struct series *frames)
{
	struct labels labels = series_labels(series);

	for (unsigned int i = 0; i < series->label_count; i++)
		if (is_detail(series->metric, series->labels[i].key))
			labels_set(&labels, series->labels[i].key, NULL);
	return series_has_labels(frames, &labels);
}

struct figure rule_figure(const struct rule *rule, const struct comparison *comparison,
			  const struct pair *pair)
{
	struct series a = { rule->metric }, b = a, *sums[] = { &a, &b };
	struct sides sides = pair->sides;
	struct figure figure;

	if (!rule->pooling)
		return figure_of(&sides, rule->statistic);
	for (int side = 0; side < 2; side++) {
		const struct series *frames = pair->sides.series[side];

		sides.series[side] = frames ? sums[side] : NULL;
		if (frames && rule->pooling == POOL_SHARE)
			sides.observed_ns[side] = frames->value;
		snapshot_for_metric(series, &comparison->runs[side], rule->metric->id)
			if (belongs_to(series, pair->series) &&
			    concerns(rule, comparison, series, true))
				sums[side]->value += series->value;
	}
	if (rule->pooling == POOL_SUM)
		return figure_of(&sides, rule->statistic);
	figure = figure_of(&sides, (struct statistic){ STAT_RATE });
	for (int side = 0; side < 2; side++)
		if (sides.series[side])
			figure.values[side] =
				derived_share(sums[side]->value, sides.observed_ns[side]);
	return figure;
}

static enum rule_outcome outcome_of(const struct rule *rule, const struct figure *figure)
{
	double value = rule->limit_kind == LIMIT_PERCENT ? figure->change :
		       rule->limit_kind == LIMIT_VALUE	 ? figure->values[1] :
							   figure->values[1] - figure->values[0];

	if (isnan(value))
		return RULE_UNCONCERNED;
	if (fabs(value - rule->limit) <= 1e-12 * fabs(rule->limit))
		return rule->or_equal ? RULE_BROKEN : RULE_KEPT;
	return (value > rule->limit) == rule->above ? RULE_BROKEN : RULE_KEPT;
}

enum rule_outcome rule_check(const struct rule *rule, const struct comparison *comparison,
			     const struct pair *pair)
{
	enum metric_id metric = rule->pooling ? rule_frames_of(rule->metric) : rule->metric->id;
	struct figure figure;

	if (pair->series->metric->id != metric ||
	    !concerns(rule, comparison, pair->series, !rule->pooling) ||
	    (rule->pooling && !details_can_be(rule)))
		return RULE_UNCONCERNED;
	figure = rule_figure(rule, comparison, pair);
	return outcome_of(rule, &figure);
}

/* Whether the run would have a series for the rule, had that risen above 0. */
static bool stayed_zero(const struct rule *rule, const struct comparison *comparison, int side)
{
	const struct snapshot *run = &comparison->runs[side];
	enum metric_id id = rule->metric->id;
	bool is_mishap = metric_is_mishap(id);
	bool names_any = false;

	if (!compare_absence_is_zero(run, id))
		return false;
	for (unsigned int i = 0; i < rule->patterns.count; i++)
		names_any |= !is_detail(rule->metric, rule->patterns.items[i].key);
	snapshot_for_each(series, run)
		if ((!is_mishap || series->metric->id == METRIC_JOB_RUN) &&
		    concerns(rule, comparison, series, false))
			return true;
	return !is_mishap && !names_any;
}

bool rule_assumes_zero(const struct rule *rule, const struct comparison *comparison)
{
	enum metric_id id = rule->metric->id;

	return metric_is_mishap(id) && !snapshot_has(&comparison->runs[0], id) &&
	       !snapshot_has(&comparison->runs[1], id);
}

struct rule_tally rule_tally(const struct rule *rule, const struct comparison *comparison)
{
	struct rule_tally tally = { 0 };

	for (size_t i = 0; i < comparison->pair_count; i++) {
		enum rule_outcome outcome = rule_check(rule, comparison, &comparison->pairs[i]);

		tally.matched += outcome != RULE_UNCONCERNED;
		tally.broken += outcome == RULE_BROKEN;
	}
	if (tally.matched || rule->pooling || !details_can_be(rule) ||
	    !stayed_zero(rule, comparison, 1) ||
	    (rule->limit_kind != LIMIT_VALUE && !stayed_zero(rule, comparison, 0)))
		return tally;
	return (struct rule_tally){ 1, outcome_of(rule, &(struct figure){ .change = 0 }) ==
					       RULE_BROKEN };
}
