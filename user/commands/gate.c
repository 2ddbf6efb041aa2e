// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "commands/gate.h"

#include <errno.h>

#include "views/text/diff_view.h"

#define BREACHES_TOLD 10

int gate_parse(struct gate *gate, bool one_run)
{
	for (unsigned int i = 0; i < gate->texts.count; i++) {
		const char *expected = rule_parse(&gate->rules[i], gate->texts.items[i], one_run);

		if (expected)
			return log_error(-EINVAL, "--fail-if '%s': expected %s",
					 gate->texts.items[i], expected);
	}
	return 0;
}

int gate_refuse_idle(const struct gate *gate, const struct comparison *comparison)
{
	bool one_run = !comparison->names[0];

	for (size_t i = 0; i < gate->texts.count; i++) {
		const struct rule *rule = &gate->rules[i];
		const char *where =
			rule->limit_kind == LIMIT_VALUE ? "the second dump" : "both dumps";

		if (!rule_tally(rule, comparison).matched)
			return log_error(-EINVAL,
					 "--fail-if '%s' matches nothing: no such series is in %s; "
					 "%s --metric %s lists those that there are",
					 rule->text, one_run ? "this run" : where,
					 one_run ? "hist" : "diff", rule->metric->name);
	}
	return 0;
}

static bool tell_rule(const struct rule *rule, const struct comparison *comparison)
{
	size_t broken = rule_tally(rule, comparison).broken, told = 0;

	for (size_t i = 0; i < comparison->pair_count && told < BREACHES_TOLD; i++) {
		if (rule_check(rule, comparison, &comparison->pairs[i]) != RULE_BROKEN)
			continue;
		log_note("'%s' is broken by %s", rule->text,
			 diff_view_breach(comparison, rule, &comparison->pairs[i]).text);
		told++;
	}
	if (told < broken)
		log_note("'%s' is broken by %zu series in all", rule->text, broken);
	/* A snapshot cannot tell a driver that saw none from one that never says. */
	if (rule_assumes_zero(rule, comparison))
		log_note(
			"'%s': no %s were reported, which counts as 0, but not every driver reports them; see docs/drivers.md",
			rule->text, words_metric(rule->metric));
	return broken;
}

bool gate_tell(const struct gate *gate, const struct comparison *comparison)
{
	bool any = false;

	for (size_t i = 0; i < gate->texts.count; i++)
		any |= tell_rule(&gate->rules[i], comparison);
	return any;
}

int gate_run(const struct gate *gate, struct snapshot *run, unsigned int keys)
{
	struct comparison comparison = { .runs[1] = *run };
	int error = compare_alone(&comparison, keys) ?: gate_refuse_idle(gate, &comparison);
	bool broken = !error && gate_tell(gate, &comparison);

	*run = (struct snapshot){ 0 };
	compare_free(&comparison);
	return broken ? STATUS_RULE_BROKEN : command_status(error);
}
