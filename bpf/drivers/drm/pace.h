/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A display's refresh period, measured from its vblanks. */
#pragma once

#include "model/cadence.h"

#define SHORTEST_PERIOD_NS NS_PER_MS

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
