/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Jobs from the two events that Samsung adds to kbase. A start is a write to NEXT, as in Arm's. */
#pragma once

#include "ktrace/slots.h"

struct samsung_state {
	struct source_health health;
	struct job_slots jobs;
};

/* `kind` is the first letter of "fragment-job", or of "vertex-job" and the like. */
MODEL_FN void samsung_job(struct model *m, struct samsung_state *state, bool started, char kind,
			  u32 tgid, u8 atom)
{
	struct job_slot *slot = slots_enter(m, &state->jobs, &state->health, kind != 'f');
	u64 identity = (u64)tgid << 8 | atom;
	struct slot_job ended;

	if (!slot)
		return;
	if (!started) {
		slot_end(m, slot, &state->health, identity, JOB_DONE, &ended);
		return;
	}
	/* A job that starts twice was evicted in between. */
	slot_drop_next(slot, identity);
	if (slot->depth && slot->head.identity == identity)
		slot_drop_head(m, slot);
	slot_submit(m, slot, &state->health, tgid, identity);
}
