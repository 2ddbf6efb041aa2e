/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A display's refresh period and the cadence of its flips, which decide whether a flip is late. */
#pragma once

#include "model/types.h"

#define SHORTEST_PERIOD_NS NS_PER_MS
#define SHORTEST_CADENCE_NS (2 * NS_PER_MS)
#define LONGEST_CADENCE_NS (70 * NS_PER_MS)
#define IDLE_NS (500 * NS_PER_MS)

/* An interval becomes the cadence when so many of the recent flips kept it, and lapses below. */
#define RECENT_FLIPS 8
#define CADENCE_ADOPTED 4
#define CADENCE_HELD 2

MODEL_FN u64 distance(u64 a, u64 b)
{
	return a > b ? a - b : b - a;
}

/* Moves an average an eighth of the way to a sample. */
MODEL_FN u64 smoothed(u64 average, u64 sample)
{
	return average ? (7 * average + sample + 4) / 8 : sample;
}

struct refresh {
	u64 period_ns; /* 0 until two samples agree */
	u64 rival_ns;  /* the last sample, if it disagreed */
	u64 vblank_ns;
	u32 sequence;
	u32 unused;
};

/* One odd sample, from a late interrupt or a mode set, changes nothing; two alike are a new rate. */
MODEL_FN void refresh_sample(struct refresh *refresh, u32 sequence, u64 vblank_ns)
{
	u32 count = sequence - refresh->sequence;
	u64 before_ns = refresh->vblank_ns, sample_ns;

	refresh->sequence = sequence;
	refresh->vblank_ns = vblank_ns;
	/* Over a longer gap the interrupt was off, and the count may be the kernel's guess. */
	if (!before_ns || !count || count > 4 || vblank_ns <= before_ns)
		return;
	sample_ns = (vblank_ns - before_ns) / count;
	if (sample_ns < SHORTEST_PERIOD_NS)
		return;
	if (distance(sample_ns, refresh->period_ns) < sample_ns / 8) {
		refresh->period_ns = smoothed(refresh->period_ns, sample_ns);
		refresh->rival_ns = 0;
	} else if (distance(sample_ns, refresh->rival_ns) < sample_ns / 32) {
		refresh->period_ns = (sample_ns + refresh->rival_ns) / 2;
		refresh->rival_ns = 0;
	} else {
		refresh->rival_ns = sample_ns;
	}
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
