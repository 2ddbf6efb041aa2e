// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* A comparison as text: the answer first, then the evidence. */
#include <string.h>

#include "snapshots/decimal.h"
#include "views/text/apps.h"
#include "views/text/bars.h"
#include "views/text/diff_view.h"
#include "views/text/hardware.h"
#include "views/text/table.h"

/* What a summary shows at most. */
#define HEADLINES 8
#define CHARTS 4
#define DISTRIBUTIONS 24
#define ROWS 40

struct page {
	FILE *file;
	const struct diff_view *view;
	const struct pair *pairs, *end;
	bool with_gpu;
};

static struct words title_of(const struct page *page, const struct pair *pair)
{
	struct words title = { "" };

	words_add(&title, "", "%s%s", words_series(pair->series, page->with_gpu).text,
		  pair->estimate ? " (estimate)" : "");
	return title;
}

static void write_runs(const struct page *page)
{
	const struct comparison *comparison = page->view->comparison;

	for (int side = 0; side < 2; side++) {
		const struct snapshot *run = &comparison->runs[side];
		struct words line = { "" };

		words_add(&line, "", "%s: %s", comparison->names[side],
			  units_time(run->duration_ns).text);
		if (run->start_unix_ns)
			words_add(&line, " ", "from %s",
				  decimal_time(run->start_unix_ns, false).text);
		if (snapshot_is_simulated(run))
			words_add(&line, ", ", "on a simulated GPU");
		table_write_wrapped(page->file, side ? "B  " : "A  ", line.text);
	}
	fputc('\n', page->file);
}

static int write_headlines(const struct page *page)
{
	struct text_table table = { .names = 4 };
	size_t counts[VERDICT_ONLY_B + 1] = { 0 }, unclear = 0;

	for (const struct pair *pair = page->pairs; pair < page->end; pair++) {
		if (!diff_view_shows(page->view, pair))
			continue;
		unclear += verdict_lacks_samples(pair->verdict, pair->doubt);
		if (++counts[pair->verdict] > HEADLINES || pair->verdict > VERDICT_BETTER)
			continue;
		table_row(&table, "  %s", verdict_name(pair->verdict));
		table_cell(&table, "%s", words_metric(pair->series->metric));
		table_cell(&table, "%s", title_of(page, pair).text);
		table_cell(&table, "%s", pair->leading);
		table_cell(&table, "%s",
			   diff_view_change(&(struct figure){ .change = pair->change }).text);
	}
	fprintf(page->file, "%zu worse, %zu better, %zu otherwise changed, %zu within noise",
		counts[VERDICT_WORSE], counts[VERDICT_BETTER], counts[VERDICT_CHANGED],
		counts[VERDICT_SAME] - unclear);
	if (unclear)
		fprintf(page->file, ", %zu too few to tell", unclear);
	fputs(table.row_count ? "\n" : "\n\n", page->file);
	return table_write(page->file, &table);
}

static void write_differences(const struct page *page)
{
	const json_t *differences = page->view->comparison->differences, *difference;
	size_t index;

	json_array_foreach(differences, index, difference) {
		const char *key = json_string_value(json_object_get(difference, "key"));
		struct words lead = { "" }, change = { "" };

		for (int side = 0; side < 2; side++) {
			const json_t *value = json_object_get(difference, side ? "b" : "a");

			words_add(&change, " -> ", "%.240s",
				  value ? words_context(key, value).text : "(none)");
		}
		words_add(&lead, "", "  %-16.40s  ", key);
		fputs(index ? "" : "What differs\n", page->file);
		table_write_wrapped(page->file, lead.text, change.text);
	}
	fputs(json_array_size(differences) ? "\n" : "", page->file);
}

/* Counters and gauges, or else the time at each clock. */
static int write_amounts(const struct page *page, bool clocks)
{
	struct text_table table = { .names = 2 };
	size_t count = 0;

	for (const struct pair *pair = page->pairs; pair < page->end; pair++) {
		const struct metric *metric = pair->series->metric;
		struct statistic statistic = { metric->kind == KIND_GAUGE ? STAT_TOTAL :
									    STAT_RATE };
		struct figure figure = figure_of(&pair->sides, statistic);

		if (metric->kind == KIND_HISTOGRAM || pair->verdict > VERDICT_SAME ||
		    (hardware_is_derived(metric->id) && !page->view->chosen) ||
		    clocks != (metric->id == METRIC_FREQUENCY_TIME) ||
		    !diff_view_shows(page->view, pair) || (++count > ROWS && !page->view->chosen))
			continue;
		if (count == 1) {
			table_row(&table, clocks ? "Time at each clock" : "Counters, as rates");
			table_cell(&table, "%s", "");
			table_cell(&table, "%8s", "A");
			table_cell(&table, "%8s", "B");
			table_cell(&table, "%8s", clocks ? "" : "change ");
		}
		table_row(&table, "  %s",
			  clocks ? title_of(page, pair).text : words_metric(metric));
		table_cell(&table, "%s", clocks ? "" : title_of(page, pair).text);
		for (int side = 0; side < 2; side++)
			table_cell(&table, "%s",
				   diff_view_value(pair, statistic, figure.values[side]).text);
		if (!clocks)
			table_cell(&table, "%s", diff_view_change(&figure).text);
	}
	if (count > ROWS && !page->view->chosen)
		table_row(&table, "  and %zu more, which --metric NAME lists", count - ROWS);
	return table_write(page->file, &table);
}

static void write_percentiles(const struct page *page, const struct pair *pair)
{
	static const char *const rows[] = { "", "A", "B", "change" };

	for (int row = 0; row < 4; row++) {
		fprintf(page->file, "    %-6s", rows[row]);
		for (const struct named_statistic *named = compare_statistics(pair->series->metric);
		     named->name; named++) {
			struct figure figure = figure_of(&pair->sides, named->statistic);
			struct quantity cell = diff_view_change(&figure);
			int length = (int)strlen(cell.text);

			if (row < 3)
				fprintf(page->file, "%9s%s",
					row ? diff_view_value(pair, named->statistic,
							      figure.values[row - 1])
							.text :
					      named->name,
					named[1].name ? " " : "");
			else if (named->statistic.kind == STAT_TOTAL)
				fprintf(page->file, "%10s", "");
			else
				fprintf(page->file, "%*s%.*s", length < 10 ? 10 - length : 0, "",
					length - (!named[1].name && !figure.doubt), cell.text);
		}
		fputc('\n', page->file);
	}
}

static void write_distributions(const struct page *page)
{
	size_t count = 0;

	for (const struct pair *pair = page->pairs; pair < page->end; pair++) {
		const struct series *const *sides = pair->sides.series;
		bool in_full = page->view->chosen;
		struct words title = { "" };

		if (pair->series->metric->kind != KIND_HISTOGRAM || pair->verdict > VERDICT_SAME ||
		    !diff_view_shows(page->view, pair) || (++count > DISTRIBUTIONS && !in_full))
			continue;
		words_add(&title, "", "%s: %s: %s", pair->series->metric->name,
			  title_of(page, pair).text, diff_view_verdict(pair->verdict, pair->doubt));
		table_write_wrapped(page->file, "", title.text);
		if (pair->note)
			table_write_wrapped(page->file, "    ", pair->note);
		write_percentiles(page, pair);
		fputc('\n', page->file);
		if (in_full || count == 1 || (count <= CHARTS && pair->verdict != VERDICT_SAME))
			bars_write(page->file, &sides[0]->histogram, &sides[1]->histogram,
				   in_full ? BARS_FULL : BARS_BRIEF);
	}
	if (count > DISTRIBUTIONS && !page->view->chosen)
		fprintf(page->file, "and %zu more distributions, which --metric NAME lists\n\n",
			count - DISTRIBUTIONS);
}

static int write_one_sided(const struct page *page, enum verdict verdict)
{
	struct text_table table = { .names = 2 };
	int side = verdict == VERDICT_ONLY_B;
	size_t count = 0;

	for (const struct pair *pair = page->pairs; pair < page->end; pair++) {
		enum metric_kind kind = pair->series->metric->kind;
		struct statistic statistic = { kind == KIND_HISTOGRAM ? STAT_QUANTILE :
					       kind == KIND_COUNTER   ? STAT_RATE :
									STAT_TOTAL,
					       0.5 };

		if (pair->verdict != verdict ||
		    (hardware_is_derived(pair->series->metric->id) && !page->view->chosen) ||
		    !diff_view_shows(page->view, pair) || (++count > ROWS && !page->view->chosen))
			continue;
		if (count == 1)
			table_row(&table, "Only in %c", "AB"[side]);
		table_row(&table, "  %s", words_metric(pair->series->metric));
		table_cell(&table, "%s", title_of(page, pair).text);
		table_cell(&table, "%s%s", kind == KIND_HISTOGRAM ? "p50 " : "",
			   diff_view_value(pair, statistic,
					   figure_of(&pair->sides, statistic).values[side])
				   .text);
	}
	if (count > ROWS && !page->view->chosen)
		table_row(&table, "  and %zu more, which --metric NAME lists", count - ROWS);
	return table_write(page->file, &table);
}

static void write_rules(const struct page *page)
{
	for (size_t i = 0; i < page->view->rule_count; i++) {
		const struct rule *rule = &page->view->rules[i];
		struct rule_tally tally = rule_tally(rule, page->view->comparison);
		struct words line = { "" };

		words_add(&line, "", "%s, by %zu of %zu series", rule->text,
			  tally.broken ? tally.broken : tally.matched, tally.matched);
		fputs(i ? "" : "\nRules\n", page->file);
		table_write_wrapped(page->file, tally.broken ? "  broken  " : "  kept    ",
				    line.text);
	}
}

int diff_text_write(FILE *file, const struct diff_view *view)
{
	const struct comparison *comparison = view->comparison;
	const struct page page = {
		file,
		view,
		comparison->pairs,
		comparison->pairs + comparison->pair_count,
		words_need_gpu(&comparison->runs[0]) || words_need_gpu(&comparison->runs[1]),
	};
	int error;

	table_write_wrapped(file, "", diff_outcome_sentence(view).text);
	fputc('\n', file);
	write_runs(&page);
	error = view->chosen ? 0 : diff_outcome_write(file, view);
	error = error ? error : write_headlines(&page);
	write_differences(&page);
	error = error ? error : apps_text_write_diff(file, comparison->runs);
	error = error ? error : write_amounts(&page, true);
	write_distributions(&page);
	if (!error && !view->chosen)
		error = hardware_write_diff(file, view);
	error = error ? error : write_amounts(&page, false);
	error = error ? error : write_one_sided(&page, VERDICT_ONLY_A);
	error = error ? error : write_one_sided(&page, VERDICT_ONLY_B);
	fputs("? too few samples to tell it from chance    = within a bucket's width (4.4%)\n",
	      file);
	write_rules(&page);
	return error;
}
