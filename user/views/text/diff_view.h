/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A comparison of two runs as text, JSON or CSV. */
#pragma once

#include <stdio.h>

#include "findings/outcome.h"
#include "snapshots/rule.h"
#include "views/text/words.h"

struct diff_view {
	const struct comparison *comparison;
	const struct outcome *outcome;
	/* What --metric chose, by enum metric_id: those are shown in full. NULL for a summary. */
	const bool *chosen;
	const struct rule *rules;
	size_t rule_count;
};

/* Unless it was chosen, a gauge of one instant is left out, and so is a 0 on both sides. */
bool diff_view_shows(const struct diff_view *view, const struct pair *pair);

/* "4.80 ms", "60/s", or a dash. */
struct quantity diff_view_value(const struct pair *pair, struct statistic statistic, double value);

/* "+20.0%", and behind it "?" or "=" for its doubt, or else a blank. */
struct quantity diff_view_change(const struct figure *figure);

/* "game, fragment: 4.00 ms -> 4.80 ms, +20.0%". */
struct words diff_view_breach(const struct comparison *comparison, const struct rule *rule,
			      const struct pair *pair);

/* A verdict in words, which tell too few samples from noise. */
const char *diff_view_verdict(enum verdict verdict, enum doubt doubt);

/* The answer: one sentence; then what the user feels, and the findings that came or went. */
struct words diff_outcome_sentence(const struct diff_view *view);
int diff_outcome_write(FILE *file, const struct diff_view *view);
const char *diff_outcome_felt_name(enum felt_kind kind);

int diff_text_write(FILE *file, const struct diff_view *view);
int diff_json_write(FILE *file, const struct diff_view *view);
void diff_csv_write(FILE *file, const struct diff_view *view);
