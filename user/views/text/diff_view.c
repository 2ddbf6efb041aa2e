// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* What diff's formats share. */
#include "views/text/diff_view.h"

#include <math.h>
#include <string.h>

bool diff_view_shows(const struct diff_view *view, const struct pair *pair)
{
	const struct series *a = pair->sides.series[0], *b = pair->sides.series[1];
	const struct metric *metric = pair->series->metric;

	if (view->chosen)
		return view->chosen[metric->id];
	if (metric->id == METRIC_SOURCE_AGE || metric->id == METRIC_LAST_FLIP_AGE ||
	    metric->id == METRIC_JOB_OLDEST_RUNNING)
		return false;
	return metric->kind == KIND_HISTOGRAM || (a && a->value) || (b && b->value);
}

struct quantity diff_view_value(const struct pair *pair, struct statistic statistic, double value)
{
	enum metric_unit unit = figure_unit(pair->series->metric, statistic);

	if (isnan(value))
		return (struct quantity){ "-" };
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

struct words diff_view_breach(const struct diff_view *view, const struct rule *rule,
			      const struct pair *pair)
{
	struct figure figure = figure_of(&pair->sides, rule->statistic);
	struct words words = words_series(pair->series, words_need_gpu(&view->comparison->runs[1]));
	struct quantity change = diff_view_change(&figure);

	words_add(&words, ": ", "%s -> %s",
		  diff_view_value(pair, rule->statistic, figure.values[0]).text,
		  diff_view_value(pair, rule->statistic, figure.values[1]).text);
	if (isnan(figure.change))
		return words;
	words_add(&words, ", ", "%.*s", (int)strlen(change.text) - 1, change.text);
	if (figure.doubt && rule->limit_kind != LIMIT_VALUE)
		words_add(&words, ", ", "%s",
			  figure.doubt == DOUBT_SAMPLES ? "which may be chance: record for longer" :
							  "which is within a bucket's width");
	return words;
}
