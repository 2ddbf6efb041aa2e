// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* A comparison for programs and spreadsheets: JSON and CSV. Times are in seconds. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "snapshots/apps.h"
#include "snapshots/decimal.h"
#include "util/text.h"
#include "views/text/csv.h"
#include "views/text/diff_view.h"
#include "views/text/hist_csv.h"

static const char *const doubts[] = {
	[DOUBT_SAMPLES] = "sample-size",
	[DOUBT_RESOLUTION] = "bucket-width",
};

/* What a statistic's values are divided by, to give the unit that the metric's name says. */
static double scale_of(const struct metric *metric, struct statistic statistic)
{
	return (double)unit_scale(figure_unit(metric, statistic));
}

/* NULL for what is not known, which json_pack()'s "o*" leaves out. */
static json_t *number(double value)
{
	if (!isfinite(value))
		return NULL;
	return value == floor(value) && fabs(value) < 0x1p53 ? json_integer((json_int_t)value) :
							       json_real(value);
}

static json_t *any_text(const char *bytes)
{
	return text_to_json(bytes, strlen(bytes));
}

static json_t *scaled_figure_json(struct figure figure, double scale)
{
	bool paired = !isnan(figure.change);

	return json_pack("{so* so* so* so* ss*}", "a", number(figure.values[0] / scale), "b",
			 number(figure.values[1] / scale), "change_percent",
			 number(100 * figure.change), "supported",
			 paired ? json_boolean(!figure.doubt) : NULL, "doubt",
			 paired ? doubts[figure.doubt] : NULL);
}

static json_t *figure_json(const struct pair *pair, struct statistic statistic)
{
	return scaled_figure_json(figure_of(&pair->sides, statistic),
				  scale_of(pair->series->metric, statistic));
}

static json_t *buckets_json(const struct series *series)
{
	json_t *buckets = series ? json_array() : NULL;

	for (int i = 0; series && i < series->histogram.length; i++)
		if (series->histogram.counts[i])
			json_array_append_new(
				buckets, json_pack("[io]", series->histogram.first + i,
						   number((double)series->histogram.counts[i])));
	return buckets;
}

static json_t *labels_json(const struct series *series)
{
	json_t *labels = series_labels_json(series);

	if (series_label(series, "app"))
		json_object_del(labels, "comm");
	return labels;
}

/* An app's labels say only `app`, so that runs agree on them whatever its processes were called. */
static json_t *with_comm(json_t *object, const struct series *series)
{
	if (series && series_label(series, "app") && series_label(series, "comm"))
		json_object_set_new(object, "comm", json_string(series_label(series, "comm")));
	return object;
}

static json_t *pair_json(const struct pair *pair)
{
	const struct metric *metric = pair->series->metric;
	json_t *object =
		json_pack("{ss ss so so* ss ss* ss*}", "name", metric->name, "kind",
			  metric_kind_name(metric->kind), "labels", labels_json(pair->series),
			  "estimate", pair->estimate ? json_true() : NULL, "verdict",
			  verdict_name(pair->verdict), "decided_by",
			  pair->verdict < VERDICT_SAME ? pair->leading : NULL, "note", pair->note);

	for (const struct named_statistic *named = compare_statistics(metric); named->name; named++)
		json_object_set_new(object, named->name, figure_json(pair, named->statistic));
	if (pair->verdict == VERDICT_SAME && pair->doubt)
		json_object_set_new(object, "doubt", json_string(doubts[pair->doubt]));
	if (metric->kind == KIND_HISTOGRAM)
		json_object_set_new(object, "buckets",
				    json_pack("{so* so*}", "a", buckets_json(pair->sides.series[0]),
					      "b", buckets_json(pair->sides.series[1])));
	return with_comm(object, pair->series);
}

static json_t *rule_json(const struct rule *rule, const struct comparison *comparison)
{
	struct rule_tally tally = rule_tally(rule, comparison);
	json_t *breaches = json_array();

	for (size_t i = 0; i < comparison->pair_count; i++) {
		const struct pair *pair = &comparison->pairs[i];
		json_t *breach;

		if (rule_check(rule, comparison, pair) != RULE_BROKEN)
			continue;
		breach = scaled_figure_json(rule_figure(rule, comparison, pair),
					    scale_of(rule->metric, rule->statistic));
		json_object_set_new(breach, "labels", labels_json(pair->series));
		json_array_append_new(breaches, with_comm(breach, pair->series));
	}
	return json_pack("{so ss sI sb so}", "rule", any_text(rule->text), "metric",
			 rule->metric->name, "matched", (json_int_t)tally.matched, "broken",
			 tally.broken > 0, "broken_by", breaches);
}

static json_t *run_json(const struct comparison *comparison, int side)
{
	const struct snapshot *run = &comparison->runs[side];

	return json_pack("{so ss* sf so so*}", "file", any_text(comparison->names[side]),
			 "start_time",
			 run->start_unix_ns ? decimal_time(run->start_unix_ns, false).text : NULL,
			 "duration_seconds", (double)run->duration_ns / NS_PER_S, "context",
			 run->context ? json_incref(run->context) : json_object(), "apps",
			 app_list_json(run));
}

static json_t *felt_json(const struct comparison *comparison)
{
	static const char *const names[] = { "late_frames", "pauses", "fps", "low_fps" };
	json_t *all = json_array();

	for (const struct felt *felt = comparison->felt;
	     felt < comparison->felt + comparison->felt_count; felt++) {
		json_t *object = json_pack("{ss ss so* s{so so} ss}", "name", names[felt->kind],
					   "title", diff_outcome_felt_name(felt->kind), "labels",
					   felt->series ? labels_json(felt->series) : NULL,
					   "frames", "a", number((double)felt->frames[0]), "b",
					   number((double)felt->frames[1]), "verdict",
					   verdict_name(felt->verdict));

		json_object_update_new(object, scaled_figure_json(felt->figure, 1));
		json_array_append_new(all, with_comm(object, felt->series));
	}
	return all;
}

static json_t *changes_json(const struct outcome *outcome)
{
	json_t *all = json_array();

	for (const struct finding_change *change = outcome->changes;
	     change < outcome->changes + outcome->change_count; change++) {
		json_t *object = finding_json(change->finding);

		json_object_update_new(
			object, json_pack("{ss ss ss ss*}", "change", fate_name(change->fate),
					  "run", change->side ? "b" : "a", "verdict",
					  verdict_name(change->verdict), "doubt",
					  change->lacks_samples ? doubts[DOUBT_SAMPLES] : NULL));
		json_array_append_new(all, object);
	}
	return all;
}

int diff_json_write(FILE *file, const struct diff_view *view)
{
	const struct comparison *comparison = view->comparison;
	json_t *series = json_array(), *rules = json_array(), *all;
	int failed = 0;

	for (size_t i = 0; i < comparison->pair_count; i++)
		if (diff_view_shows(view, &comparison->pairs[i]))
			failed |= json_array_append_new(series, pair_json(&comparison->pairs[i]));
	for (size_t i = 0; i < view->rule_count; i++)
		failed |= json_array_append_new(rules, rule_json(&view->rules[i], comparison));
	all = json_pack("{ss ss so so so so so sO so so}", "format", "gpu-top-diff/1", "verdict",
			outcome_name(view->outcome->kind), "summary",
			any_text(diff_outcome_sentence(view).text), "felt", felt_json(comparison),
			"findings", changes_json(view->outcome), "a", run_json(comparison, 0), "b",
			run_json(comparison, 1), "differences", comparison->differences, "series",
			series, "rules", rules);
	failed |= !all;
	if (!failed) {
		json_dumpf(all, file, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
		fputc('\n', file);
	}
	json_decref(all);
	return failed ? -ENOMEM : 0;
}

static void write_number(FILE *file, double value)
{
	fputc(',', file);
	if (isfinite(value))
		fprintf(file, "%.12g", value);
}

static void write_figure(FILE *file, const struct pair *pair, const struct named_statistic *named)
{
	struct figure figure = figure_of(&pair->sides, named->statistic);
	double scale = scale_of(pair->series->metric, named->statistic);
	bool paired = !isnan(figure.change);

	hist_csv_write_series(file, pair->series, pair->estimate);
	fprintf(file, ",%s,%s", verdict_name(pair->verdict), named->name);
	write_number(file, figure.values[0] / scale);
	write_number(file, figure.values[1] / scale);
	write_number(file, 100 * figure.change);
	fprintf(file, ",%s,%s,",
		!paired	     ? "" :
		figure.doubt ? "false" :
			       "true",
		paired && figure.doubt ? doubts[figure.doubt] : "");
	csv_write_text(file, pair->note);
	fputc('\n', file);
}

void diff_csv_write(FILE *file, const struct diff_view *view)
{
	fputs(CSV_SERIES_HEADING ",verdict,statistic,a,b,change_percent,supported,doubt,note\n",
	      file);
	for (size_t i = 0; i < view->comparison->pair_count; i++) {
		const struct pair *pair = &view->comparison->pairs[i];

		for (const struct named_statistic *named = compare_statistics(pair->series->metric);
		     named->name && diff_view_shows(view, pair); named++)
			write_figure(file, pair, named);
	}
}
