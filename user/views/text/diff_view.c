// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* What diff's formats share. */
#include "views/text/diff_view.h"

#include <math.h>
#include <string.h>

#include "views/text/hardware.h"

bool diff_view_shows(const struct diff_view *view, const struct pair *pair)
{
	const struct series *a = pair->sides.series[0], *b = pair->sides.series[1];
	const struct metric *metric = pair->series->metric;

	if (view->chosen)
		return view->chosen[metric->id];
	if (metric->id == METRIC_SOURCE_AGE || metric->id == METRIC_LAST_FLIP_AGE ||
	    metric->id == METRIC_JOB_OLDEST_RUNNING || metric->id == METRIC_HARDWARE_EXACT_SHARE ||
	    hardware_is_raw(pair->series))
		return false;
	return metric->kind == KIND_HISTOGRAM || (a && a->value) || (b && b->value);
}

struct quantity diff_view_value(const struct pair *pair, struct statistic statistic, double value)
{
	enum metric_unit unit = figure_unit(pair->series->metric, statistic);

	if (isnan(value))
		return (struct quantity){ "-" };
	if (unit == UNIT_AMOUNT)
		return hardware_value(pair->series, value);
	return statistic.kind == STAT_RATE ? words_rate(unit, value) : words_amount(unit, value);
}

struct quantity diff_view_change(const struct figure *figure)
{
	static const char marks[] = {
		[DOUBT_NONE] = ' ', [DOUBT_SAMPLES] = '?', [DOUBT_RESOLUTION] = '='
	};
	double percent = 100 * figure->change;
	char mark = marks[figure->doubt];
	struct quantity out = { "- " };

	if (isinf(percent))
		snprintf(out.text, sizeof(out.text), "from 0%c", mark);
	else if (percent >= 9999)
		snprintf(out.text, sizeof(out.text), "x%.3g%c", figure->change + 1, mark);
	else if (!isnan(percent))
		snprintf(out.text, sizeof(out.text), "%+.*f%%%c", fabs(percent) < 99.95,
			 fabs(percent) < 0.05 ? 0 : percent, mark);
	return out;
}

const char *diff_view_verdict(enum verdict verdict, enum doubt doubt)
{
	if (verdict != VERDICT_SAME)
		return verdict_name(verdict);
	return verdict_lacks_samples(verdict, doubt) ? "too few samples" : "within noise";
}

struct words diff_view_breach(const struct comparison *comparison, const struct rule *rule,
			      const struct pair *pair)
{
	struct figure figure = rule_figure(rule, comparison, pair);
	struct words words = words_series(pair->series, words_need_gpu(&comparison->runs[1]));
	struct quantity change = diff_view_change(&figure);
	int first = !comparison->names[0];

	for (int side = first; side < 2; side++) {
		const char *separator = side == first ? ": " : " -> ";

		if (rule->pooling == POOL_SHARE && !isnan(figure.values[side]))
			words_add(&words, separator, "%.3g%%", 100 * figure.values[side]);
		else
			words_add(&words, separator, "%s",
				  diff_view_value(pair, rule->statistic, figure.values[side]).text);
	}
	if (first || isnan(figure.change))
		return words;
	words_add(&words, ", ", "%.*s", (int)strlen(change.text) - 1, change.text);
	if (figure.doubt && rule->limit_kind != LIMIT_VALUE)
		words_add(&words, ", ", "%s",
			  figure.doubt == DOUBT_SAMPLES ? "which may be chance: record for longer" :
							  "which is within a bucket's width");
	return words;
}
