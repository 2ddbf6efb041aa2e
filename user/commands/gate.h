/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* --fail-if, for hist and diff. */
#pragma once

#include "commands/command.h"
#include "snapshots/rule.h"

struct gate {
	struct flag_list texts;
	struct rule rules[ARRAY_SIZE(((struct flag_list *)0)->items)];
};

/* These report what they refuse. A comparison of one run has no names. */
int gate_parse(struct gate *gate, bool one_run);
int gate_refuse_idle(const struct gate *gate, const struct comparison *comparison);

/* On stderr, so that a CI log has it wherever the result went. Returns whether any is broken. */
bool gate_tell(const struct gate *gate, const struct comparison *comparison);

/* The last two for one run, which it groups by `keys` and empties. Returns an enum status. */
int gate_run(const struct gate *gate, struct snapshot *run, unsigned int keys);
