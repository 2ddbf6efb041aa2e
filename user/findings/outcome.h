/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Whether the second of two runs is better: by what the user feels, then by the findings. */
#pragma once

#include "findings/findings.h"
#include "snapshots/compare.h"

/* In the order in which they are shown. */
enum fate {
	FATE_NEW,
	FATE_GONE,
	FATE_STAYS,
	FATE_UNSEEN, /* the other run lacks the figures that would tell */
};

struct finding_change {
	const struct finding *finding; /* of B, unless only A has it */
	const struct finding *before;  /* of A, if both have it */
	int side;		       /* of `finding` */
	enum fate fate;
	enum verdict verdict;
	bool lacks_samples;
};

enum outcome_kind {
	OUTCOME_SAME,
	OUTCOME_WORSE,
	OUTCOME_BETTER,
	OUTCOME_MIXED,
	OUTCOME_UNCLEAR, /* there are too few samples */
};

/* What decided. */
enum outcome_basis {
	BY_FELT,
	BY_FINDINGS,
	BY_SERIES, /* there are no frames to compare */
};

/* Start from all zeros. */
struct outcome {
	enum outcome_kind kind;
	enum outcome_basis basis;
	struct findings findings[2];
	struct finding_change changes[2 * FINDINGS_KEPT];
	size_t change_count;
};

/* Includes compare_runs(), since findings need the runs as they were before it. */
int outcome_make(struct outcome *outcome, struct comparison *comparison, unsigned int keys);
void outcome_clear(struct outcome *outcome);

const char *outcome_name(enum outcome_kind kind);
const char *fate_name(enum fate fate);
