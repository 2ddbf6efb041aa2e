// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Any text is a rule or an error, and a rule can be held against two runs and reported. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "views/text/diff_view.h"

/* One series of each metric, which is twice as large in the second run. */
static const struct comparison *two_runs(void)
{
	static struct comparison comparison = { .names = { "a", "b" } };
	struct labels labels = { 0 };

	if (comparison.pairs)
		return &comparison;
	labels_set(&labels, "comm", "game");
	labels_set(&labels, "engine", "fragment");
	for (int side = 0; side < 2; side++) {
		comparison.runs[side].duration_ns = NS_PER_S;
		for (int id = METRIC_NONE + 1; id < METRIC_COUNT; id++) {
			struct series *series =
				snapshot_series(&comparison.runs[side], id, &labels);

			if (metrics[id].kind != KIND_HISTOGRAM)
				series->value = 1000ULL << side;
			for (u64 ms = 1; metrics[id].kind == KIND_HISTOGRAM && ms <= 20; ms++)
				histogram_add_value(&series->histogram, ms * NS_PER_MS << side);
		}
	}
	if (compare_runs(&comparison, 0))
		abort();
	return &comparison;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct rule rule;
	const struct comparison *runs = two_runs();

	if (!rule_parse(&rule, text, size % 2)) {
		struct rule_tally tally = rule_tally(&rule, runs), opposite;

		if (isnan(rule.limit) || tally.matched > 1)
			abort();
		for (size_t i = 0; i < runs->pair_count; i++)
			if (rule_check(&rule, runs, &runs->pairs[i]) == RULE_BROKEN)
				puts(diff_view_breach(runs, &rule, &runs->pairs[i]).text);
		/* Of a rule and its negation, exactly one is broken. */
		rule.above = !rule.above;
		rule.or_equal = !rule.or_equal;
		opposite = rule_tally(&rule, runs);
		if (tally.broken + opposite.broken != tally.matched)
			abort();
	}
	free(text);
	return 0;
}
