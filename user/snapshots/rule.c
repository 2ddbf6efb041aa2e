// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "snapshots/rule.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"
#include "util/units.h"

#define BLANKS " \t"

static char *trimmed(char *text, const char *around)
{
	size_t length = strlen(text += strspn(text, around));

	while (length && strchr(around, text[length - 1]))
		text[--length] = '\0';
	return text;
}

static const char *parse_patterns(struct rule *rule, char *text)
{
	for (char *item; (item = strsep(&text, ","));) {
		char *key = trimmed(strsep(&item, "="), BLANKS);

		if (!item || !*key || labels_set(&rule->patterns, key, trimmed(item, BLANKS "\"")))
			return "labels such as {name=game,engine=fragment}";
	}
	return NULL;
}

/* Digits with at most one point. Returns what follows them, or NULL. */
static char *parse_number(char *text, double *number)
{
	size_t length = strspn(text, "0123456789.");
	char after = text[length], *end;

	text[length] = '\0';
	*number = strtod(text, &end);
	text[length] = after;
	return length && end == text + length ? end : NULL;
}

static const char *parse_statistic(struct rule *rule, char *word)
{
	const char *end;
	double percent;

	for (const struct named_statistic *named = compare_statistics(rule->metric); named->name;
	     named++) {
		rule->statistic = named->statistic;
		if (!strcmp(word, named->name))
			return NULL;
	}
	rule->statistic = (struct statistic){ STAT_TOTAL };
	if (rule->metric->kind != KIND_HISTOGRAM)
		return !*word || !strcmp(word, "value") ?
			       NULL :
			       "no statistic, or for a counter .total or .rate";
	end = *word == 'p' ? parse_number(word + 1, &percent) : NULL;
	if (!end || *end || percent <= 0 || percent >= 100)
		return "a statistic behind the metric: .p50, .p99, .p99.9, .max, .mean, .count or .rate";
	rule->statistic = (struct statistic){ STAT_QUANTILE, percent / 100 };
	return NULL;
}

/* What one of `suffix` is worth in `unit`, or 0. */
static double worth_of(enum metric_unit unit, const char *suffix)
{
	static const struct {
		enum metric_unit unit;
		const char *suffix;
		double worth;
	} suffixes[] = {
		{ UNIT_BYTES, "B", 1 },	       { UNIT_BYTES, "KiB", 0x1p10 },
		{ UNIT_BYTES, "MiB", 0x1p20 }, { UNIT_BYTES, "GiB", 0x1p30 },
		{ UNIT_HERTZ, "Hz", 1 },       { UNIT_HERTZ, "kHz", 1e3 },
		{ UNIT_HERTZ, "MHz", 1e6 },    { UNIT_HERTZ, "GHz", 1e9 },
	};
	char one[16];
	u64 ns;

	if (unit == UNIT_SECONDS) {
		snprintf(one, sizeof(one), "1%.8s", suffix);
		return strpbrk(suffix, ".0123456789") || units_parse_duration(one, &ns) ?
			       0 :
			       (double)ns;
	}
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (suffixes[i].unit == unit && !strcmp(suffix, suffixes[i].suffix))
			return suffixes[i].worth;
	return *suffix ? 0 : (double)unit_scale(unit);
}

static const char *parse_limit(struct rule *rule, char *text)
{
	static const char expected[] = "a limit in the metric's unit: 10% or +2ms for a change, or "
				       "5ms, 3 or 2/s for the second run's own value";
	bool counts = rule->statistic.kind == STAT_TOTAL && rule->metric->kind != KIND_GAUGE;
	bool has_sign = *text == '+' || *text == '-';
	char *suffix = parse_number(text + has_sign, &rule->limit), *per_second;
	double worth = 0.01;

	if (!suffix)
		return expected;
	suffix = trimmed(suffix, BLANKS);
	per_second = strchr(suffix, '/');
	rule->limit_kind = !strcmp(suffix, "%") ? LIMIT_PERCENT :
			   has_sign		? LIMIT_DIFFERENCE :
						  LIMIT_VALUE;
	/* Runs differ in length, so a count changes by a percentage only as a rate. */
	if (counts && (per_second || rule->limit_kind == LIMIT_PERCENT))
		rule->statistic.kind = STAT_RATE;
	if (per_second && !strcmp(per_second, "/s") && rule->statistic.kind == STAT_RATE)
		*per_second = '\0';
	if (rule->limit_kind != LIMIT_PERCENT)
		worth = worth_of(figure_unit(rule->metric, rule->statistic), suffix);
	rule->limit *= *text == '-' ? -worth : worth;
	return worth > 0 ? NULL : expected;
}

const char *rule_parse(struct rule *rule, const char *text)
{
	static const char form[] = "a rule such as 'job_run_seconds.p99>10%', in quotes";
	char *head = rule->words, *limit, *patterns = NULL, *word;
	const char *expected;

	*rule = (struct rule){ .text = text };
	if (strlen(text) > RULE_MAX_LENGTH)
		return "a rule of at most 255 bytes";
	text_copy(rule->words, sizeof(rule->words), text);
	limit = strpbrk(strrchr(head, '}') ? strrchr(head, '}') : head, "<>");
	if (!limit)
		return form;
	rule->above = *limit == '>';
	*limit++ = '\0';
	rule->or_equal = *limit == '=';
	word = head + strcspn(head, "{.");
	if (*word == '{') {
		*word = '\0';
		patterns = word + 1;
		word = strrchr(patterns, '}');
		if (!word || (word[1] != '.' && word[1 + strspn(word + 1, BLANKS)]))
			return form;
		*word++ = '\0';
	}
	if (*word)
		*word++ = '\0';
	rule->metric = metric_find(trimmed(head, BLANKS));
	if (!rule->metric)
		return "a metric of docs/metrics.md first, as in 'job_run_seconds.p99>10%'";
	expected = parse_patterns(rule, patterns);
	expected = expected ? expected : parse_statistic(rule, trimmed(word, BLANKS));
	return expected ? expected : parse_limit(rule, trimmed(limit + rule->or_equal, BLANKS));
}

static bool fits(const char *pattern, const char *value)
{
	return value && (!strcmp(pattern, value) || !fnmatch(pattern, value, 0));
}

static bool concerns(const struct rule *rule, const struct series *series)
{
	for (unsigned int i = 0; i < rule->patterns.count; i++) {
		const char *key = rule->patterns.items[i].key;
		const char *pattern = rule->patterns.items[i].value;
		/* Grouping has left a process one name, under either key. */
		bool is_name = !strcmp(key, "name") || !strcmp(key, "app") || !strcmp(key, "comm");

		if (is_name ? !fits(pattern, series_label(series, "app")) &&
				      !fits(pattern, series_label(series, "comm")) :
			      !fits(pattern, series_label(series, key)))
			return false;
	}
	return true;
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

enum rule_outcome rule_check(const struct rule *rule, const struct pair *pair)
{
	struct figure figure;

	if (pair->series->metric != rule->metric || !concerns(rule, pair->series))
		return RULE_UNCONCERNED;
	figure = figure_of(&pair->sides, rule->statistic);
	return outcome_of(rule, &figure);
}

/* Where no series can vouch for a label, only the values that always exist are believed. */
static bool has_only_known_patterns(const struct rule *rule)
{
	for (unsigned int i = 0; i < rule->patterns.count; i++) {
		const char *key = rule->patterns.items[i].key,
			   *value = rule->patterns.items[i].value;
		bool is_fault = !strcmp(key, "fault") &&
				(!strcmp(value, "grow") || !strcmp(value, "fatal"));

		if (!(is_fault || late_word_find(key, value)) || !strstr(rule->metric->detail, key))
			return false;
	}
	return true;
}

struct rule_tally rule_tally(const struct rule *rule, const struct comparison *comparison)
{
	struct rule_tally tally = { 0 };

	for (size_t i = 0; i < comparison->pair_count; i++) {
		enum rule_outcome outcome = rule_check(rule, &comparison->pairs[i]);

		tally.matched += outcome != RULE_UNCONCERNED;
		tally.broken += outcome == RULE_BROKEN;
	}
	if (tally.matched || !has_only_known_patterns(rule) ||
	    !compare_absence_is_zero(&comparison->runs[1], rule->metric->id) ||
	    (rule->limit_kind != LIMIT_VALUE &&
	     !compare_absence_is_zero(&comparison->runs[0], rule->metric->id)))
		return tally;
	return (struct rule_tally){ 1, outcome_of(rule, &(struct figure){ .change = 0 }) ==
					       RULE_BROKEN };
}
