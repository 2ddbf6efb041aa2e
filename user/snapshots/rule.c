// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Reads a rule. */
#include "snapshots/rule.h"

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

enum metric_id rule_frames_of(const struct metric *metric)
{
	if (metric->id == METRIC_APP_LATE_FRAMES || metric->id == METRIC_APP_FRAMES_DROPPED ||
	    metric->id == METRIC_APP_PAUSES)
		return METRIC_APP_FRAMES;
	return metric->id == METRIC_LATE_FRAMES ? METRIC_FLIPS : METRIC_NONE;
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
	if (rule_frames_of(rule->metric))
		rule->pooling = !strcmp(word, "share") ? POOL_SHARE :
				!strcmp(word, "sum")   ? POOL_SUM :
							 POOL_NONE;
	if (rule->metric->kind != KIND_HISTOGRAM)
		return !*word || rule->pooling || !strcmp(word, "value") ?
			       NULL :
			       "no statistic; for a counter .total or .rate; for late frames also .sum or .share";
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
		{ UNIT_BYTES, "B", 1 },		{ UNIT_BYTES, "KiB", 0x1p10 },
		{ UNIT_BYTES, "MiB", 0x1p20 },	{ UNIT_BYTES, "GiB", 0x1p30 },
		{ UNIT_HERTZ, "Hz", 1 },	{ UNIT_HERTZ, "kHz", 1e3 },
		{ UNIT_HERTZ, "MHz", 1e6 },	{ UNIT_HERTZ, "GHz", 1e9 },
		{ UNIT_AMOUNT, "k", 1e3 },	{ UNIT_AMOUNT, "M", 1e6 },
		{ UNIT_AMOUNT, "G", 1e9 },	{ UNIT_AMOUNT, "KiB", 0x1p10 },
		{ UNIT_AMOUNT, "MiB", 0x1p20 }, { UNIT_AMOUNT, "GiB", 0x1p30 },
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
			return suffixes[i].worth * (double)unit_scale(unit);
	return *suffix ? 0 : (double)unit_scale(unit);
}

static const char *parse_limit(struct rule *rule, char *text, bool one_run)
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
	if (one_run && !strcmp(suffix, "%") && rule_frames_of(rule->metric))
		rule->pooling = POOL_SHARE;
	if (rule->pooling == POOL_SHARE) {
		rule->limit_kind = has_sign ? LIMIT_DIFFERENCE : LIMIT_VALUE;
		rule->limit *= *text == '-' ? -worth : worth;
		return strcmp(suffix, "%") ? "a share of the frames, such as 0.5%" : NULL;
	}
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

const char *rule_parse(struct rule *rule, const char *text, bool one_run)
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
	expected = expected ?: parse_limit(rule, trimmed(limit + rule->or_equal, BLANKS), one_run);
	if (!expected && one_run && rule->limit_kind != LIMIT_VALUE)
		return "a limit on the run's own value, such as 5ms or 3: a change takes two runs and diff";
	return expected;
}
