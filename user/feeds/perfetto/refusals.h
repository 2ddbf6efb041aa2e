/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Says why a source is silent, from what a trace asked for and what the kernel refused. */
#pragma once

#include "feeds/perfetto/wire.h"
#include "observer/observer.h"

/* All zeros is empty. */
struct refusals {
	json_t *events; /* by "system/name", or by name alone: what came of asking */
	bool is_user_build;
	bool explained;
	char atrace_error[128];
	char first[96]; /* event of a GPU's that was refused, or "" */
};

void refusals_note_asked(struct refusals *refusals, struct wire event);

/* Takes ftrace's statistics, and tells the observer of the sources that they explain. */
void refusals_read(struct refusals *refusals, struct observer *observer, struct wire stats);

void refusals_report(const struct refusals *refusals, const char *name);
