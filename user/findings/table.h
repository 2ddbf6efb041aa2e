/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Every kind of finding. docs/findings.md is made from this table. */
#pragma once

#include "model/metrics.h"

enum finding_code {
	FINDING_NONE,
	FINDING_BLOCKED,
	FINDING_GPU_SPIKES,
	FINDING_CPU_SPIKES,
	FINDING_APP_STALLS,
	FINDING_COMPOSITOR_LATE,
	FINDING_DISPLAY_LATE,
	FINDING_UNEXPLAINED,
	FINDING_PAUSES,
	FINDING_UNEVEN,
	FINDING_LIMIT_DISPLAY,
	FINDING_LIMIT_ITSELF,
	FINDING_LIMIT_CPU,
	FINDING_WAITS_FOR_CPU,
	FINDING_LIMIT_FRAGMENT,
	FINDING_LIMIT_VERTEX,
	FINDING_LIMIT_BANDWIDTH,
	FINDING_LIMIT_GPU,
	FINDING_TAKING_TURNS,
	FINDING_QUEUED,
	FINDING_REDRAWN,
	FINDING_GOVERNOR,
	FINDING_THROTTLED,
	FINDING_POWER_UPS,
	FINDING_HEAP,
	FINDING_MEMORY,
	FINDING_FAILURES,
	FINDING_RESETS,
	FINDING_EVENTS_LOST,
	FINDING_SOURCE_MISSING,
	FINDING_CODES
};

struct inquiry;

/*
 * In a sentence, {name} stands for a word or a figure of the finding, and {name:noun} for a count
 * of that noun. A part in [brackets] is left out if it lacks one; a finding that lacks any other
 * is not made.
 */
struct finding_kind {
	const char *code;
	void (*test)(struct inquiry *inquiry, enum finding_code code);
	const char *summary;
	const char *advice;
	const char *rule;     /* for the manual: its thresholds, and why they lie there */
	enum metric_id needs; /* a run without it cannot show that the finding is gone */
};

/* The first entry is empty. */
extern const struct finding_kind finding_kinds[FINDING_CODES];
