/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The pace that a display's flips or an app's frames keep, which decides whether one is late. */
#pragma once

#include "model/types.h"

#define SHORTEST_CADENCE_NS (2 * NS_PER_MS)
#define LONGEST_CADENCE_NS (70 * NS_PER_MS)
#define IDLE_NS (500 * NS_PER_MS)

/* An interval becomes the cadence when so many of the recent flips kept it, and lapses below. */
#define RECENT_FLIPS 8
#define CADENCE_ADOPTED 4
#define CADENCE_HELD 2

/* Moves an average an eighth of the way to a sample. */
MODEL_FN u64 smoothed(u64 average, u64 sample)
{
	return average ? (7 * average + sample + 4) / 8 : sample;
}

struct cadence {
	u64 interval_ns; /* 0 while there is none */
	u64 recent_ns[RECENT_FLIPS];
	u32 next;
	u32 vblanks; /* in an interval that keeps the cadence */
};

/* Stands for the vblanks between two flips on a display that does not count them. */
#define VBLANKS_UNKNOWN 0xffffffffU

MODEL_FN void cadence_reset(struct cadence *cadence)
{
	__builtin_memset(cadence, 0, sizeof(*cadence));
}

/* Within half a refresh period; where none is known, within half of the interval itself. */
MODEL_FN u64 cadence_slack(u64 interval_ns, u64 period_ns)
{
	return (period_ns ? period_ns : interval_ns) / 2;
}

/* How many recent flips kept an interval. It has no branch, which spares the verifier 256 paths. */
MODEL_FN u64 cadence_support(const struct cadence *cadence, u64 interval_ns, u64 period_ns)
{
	u64 slack_ns = cadence_slack(interval_ns, period_ns), support = 0;

	for (u32 i = 0; i < RECENT_FLIPS; i++) {
		u64 both_negative = (interval_ns - slack_ns - cadence->recent_ns[i]) &
				    (cadence->recent_ns[i] - interval_ns - slack_ns) &
				    -cadence->recent_ns[i];

		opaque(both_negative);
		support += both_negative >> 63;
	}
	return support;
}

/* Takes in a flip that came `interval_ns` and `vblanks` after the last. Returns whether it is late. */
MODEL_FN bool cadence_flip(struct cadence *cadence, u64 interval_ns, u32 vblanks, u64 period_ns)
{
	u64 kept_ns = cadence->interval_ns, kept;

	cadence->recent_ns[bounded(cadence->next++, RECENT_FLIPS)] = interval_ns;
	if (likely(kept_ns && distance(interval_ns, kept_ns) < cadence_slack(kept_ns, period_ns))) {
		u64 exact_ns = vblanks * period_ns; /* free of the interrupt's jitter */

		cadence->interval_ns = distance(exact_ns, interval_ns) < period_ns / 4 ?
					       exact_ns :
					       smoothed(kept_ns, interval_ns);
		cadence->vblanks = vblanks;
		return false;
	}
	kept = cadence_support(cadence, kept_ns, period_ns);
	if (cadence_support(cadence, interval_ns, period_ns) >= CADENCE_ADOPTED &&
	    (interval_ns > kept_ns || kept < CADENCE_ADOPTED)) {
		bool paced =
			interval_ns >= SHORTEST_CADENCE_NS && interval_ns <= LONGEST_CADENCE_NS;

		cadence->interval_ns = paced ? interval_ns : 0;
		cadence->vblanks = vblanks;
		return false;
	}
	if (!kept_ns || kept < CADENCE_HELD) {
		cadence->interval_ns = 0;
		return false;
	}
	/* A longer interval of no more vblanks is a slower display, or a late interrupt. */
	return interval_ns > kept_ns && (vblanks == VBLANKS_UNKNOWN || vblanks > cadence->vblanks);
}
