// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The answer that a diff leads with. */
#include "views/text/diff_view.h"
#include "views/text/findings.h"
#include "views/text/table.h"

#define CHANGES_SHOWN 8
/* How many reasons the first sentence gives. */
#define REASONS 3

const char *diff_outcome_felt_name(enum felt_kind kind)
{
	static const char *const names[] = { "late frames", "pauses", "fps", "1% low" };

	return names[kind];
}

static struct words felt_value(const struct felt *felt, int side)
{
	struct words words = { "" };

	words_add(&words, "", "%.*f", felt->kind >= FELT_FPS, felt->figure.values[side]);
	if (felt->kind == FELT_LATE)
		words_add(&words, " ", "of %llu", felt->frames[side]);
	return words;
}

/* Two counts, and two rates for each. */
static bool has_several_owners(const struct comparison *comparison)
{
	return comparison->felt_count > 4;
}

static struct words felt_owner(const struct comparison *comparison, const struct felt *felt)
{
	if (!felt->series)
		return (struct words){ "" };
	if (!felt->series->metric->per_process && !has_several_owners(comparison))
		return (struct words){ "the screen" };
	return words_series(felt->series, false);
}

static void add_felt(struct words *why, const struct diff_view *view)
{
	const struct comparison *comparison = view->comparison;
	bool is_unclear = view->outcome->kind == OUTCOME_UNCLEAR;
	int said = 0;

	for (const struct felt *felt = comparison->felt;
	     felt < comparison->felt + comparison->felt_count && said < REASONS; felt++) {
		if (is_unclear ? !verdict_lacks_samples(felt->verdict, felt->figure.doubt) :
				 felt->verdict == VERDICT_SAME)
			continue;
		said++;
		words_add(why, "; ", "%s", diff_outcome_felt_name(felt->kind));
		if (has_several_owners(comparison))
			words_add(why, " of ", "%.48s", felt_owner(comparison, felt).text);
		words_add(why, " ", "went from %s to %s", felt_value(felt, 0).text,
			  felt_value(felt, 1).text);
	}
}

static void add_findings(struct words *why, const struct outcome *outcome)
{
	for (size_t i = 0, said = 0; i < outcome->change_count && said < REASONS; i++) {
		const struct finding_change *change = &outcome->changes[i];

		if (change->verdict == VERDICT_SAME || change->finding->severity == SEVERITY_LOW)
			continue;
		said++;
		words_add(why, "; ", "%s is %s", finding_kinds[change->finding->code].code,
			  fate_name(change->fate));
	}
}

struct words diff_outcome_sentence(const struct diff_view *view)
{
	static const char *const leads[] = {
		[OUTCOME_SAME] = "B is the same",
		[OUTCOME_WORSE] = "B is worse",
		[OUTCOME_BETTER] = "B is better",
		[OUTCOME_MIXED] = "B gains and loses",
		[OUTCOME_UNCLEAR] = "Too few samples to tell",
	};
	const struct outcome *outcome = view->outcome;
	struct words why = { "" }, sentence = { "" };

	if (outcome->basis == BY_FELT)
		add_felt(&why, view);
	if (outcome->basis == BY_FINDINGS ||
	    (outcome->basis == BY_FELT && outcome->kind == OUTCOME_MIXED))
		add_findings(&why, outcome);
	if (outcome->basis == BY_SERIES)
		words_add(&sentence, "",
			  "%s, by the figures below: there are no frames to compare.",
			  leads[outcome->kind]);
	else
		words_add(&sentence, "", "%s: %s.", leads[outcome->kind],
			  *why.text ? why.text : "nothing changed that a user would feel");
	if (outcome->kind == OUTCOME_UNCLEAR)
		words_add(&sentence, " ", "Record for longer.");
	return sentence;
}

static int write_felt(FILE *file, const struct comparison *comparison)
{
	struct text_table table = { .names = 2 };

	for (const struct felt *felt = comparison->felt;
	     felt < comparison->felt + comparison->felt_count; felt++) {
		if (felt == comparison->felt) {
			table_row(&table, "What the user feels");
			table_cell(&table, "%s", "");
			table_cell(&table, "A");
			table_cell(&table, "B");
			table_cell(&table, "verdict");
		}
		table_row(&table, "  %s", diff_outcome_felt_name(felt->kind));
		table_cell(&table, "%s", felt_owner(comparison, felt).text);
		table_cell(&table, "%s", felt_value(felt, 0).text);
		table_cell(&table, "%s", felt_value(felt, 1).text);
		table_cell(&table, "%s", diff_view_verdict(felt->verdict, felt->figure.doubt));
	}
	return table_write(file, &table);
}

static void write_change(FILE *file, const struct finding_change *change)
{
	struct words lead = { "" }, text = findings_text_sentence(change->finding);

	words_add(&lead, "", "  %-7s%-8s", fate_name(change->fate),
		  severity_name(change->finding->severity));
	if (change->before && change->before->severity != change->finding->severity)
		words_add(&text, " ", "(%s in A)", severity_name(change->before->severity));
	if (change->lacks_samples)
		words_add(&text, " ", "(too few to tell from chance)");
	if (change->fate == FATE_UNSEEN)
		words_add(&text, " ", "(in %c; %c lacks the figures to tell)", "AB"[change->side],
			  "BA"[change->side]);
	table_write_wrapped(file, lead.text, text.text);
	if (change->side)
		table_write_wrapped(file, "         try     ", change->finding->advice);
}

int diff_outcome_write(FILE *file, const struct diff_view *view)
{
	const struct outcome *outcome = view->outcome;
	int error = write_felt(file, view->comparison);

	if (!outcome->change_count)
		return error;
	fputs("Findings\n", file);
	for (size_t i = 0; i < outcome->change_count && i < CHANGES_SHOWN; i++)
		write_change(file, &outcome->changes[i]);
	if (outcome->change_count > CHANGES_SHOWN)
		fprintf(file, "  and %zu more, which --json lists\n",
			outcome->change_count - CHANGES_SHOWN);
	fputc('\n', file);
	return error;
}
