/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What `serve` exports: intervals added up under a bounded set of labels, so that nothing falls. */
#pragma once

#include "snapshots/snapshot.h"

#define TOTALS_DEFAULT_APPS 64
#define TOTALS_MAX_APPS 1000
/* Past this many, a metric's new series have "other" in every label. */
#define TOTALS_MAX_SERIES 4096
#define TOTALS_VALUE_SIZE 129

/* Bits: one of the first three, the last, or both. */
enum totals_by {
	TOTALS_BY_APP = 1 << 0,
	TOTALS_BY_NAME = 1 << 1,
	TOTALS_BY_PID = 1 << 2,
	TOTALS_BY_CGROUP = 1 << 3,
};

/* Set the first two members, and zero the rest. */
struct totals {
	unsigned int by;
	unsigned int max_apps;

	struct snapshot sum; /* sorted; its sources and context are the latest interval's */
	/* Objects, as sets of the values that have series of their own. */
	json_t *apps;
	json_t *blockers;
	json_t *uids;
};

int totals_add(struct totals *totals, const struct snapshot *interval);
void totals_clear(struct totals *totals);

/* Whether an exported series of a snapshot's metric can have this label. */
bool totals_uses_label(const char *key);
