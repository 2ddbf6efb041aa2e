/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Counts soft-stops, and the time until the atom that one stopped runs again. */
#pragma once

#include "kbase/state.h"

/* Longer than this, a soft-stopped atom is taken to have been killed. */
#define KBASE_PREEMPTED_FOR_EVER_NS (60 * NS_PER_S)

/* If the head's run began with a resumption, counts the time that it was held off. */
MODEL_FN void kbase_note_resumed(struct model *m, struct kbase_slot *slot, u64 start_ns)
{
	const struct kbase_job *head = &slot->jobs[0];
	u64 held_ns = 0;
	u32 left = 0;

	for (u32 i = 0; i < KBASE_PREEMPTED; i++) {
		struct kbase_preempted *entry = &slot->preempted[i];
		u64 since_ns = entry->since_ns, elapsed_ns = start_ns - since_ns;

		if (entry->name == head->name && since_ns)
			held_ns = elapsed_ns;
		if (entry->name == head->name || elapsed_ns > KBASE_PREEMPTED_FOR_EVER_NS)
			since_ns = 0;
		entry->since_ns = since_ns;
		left |= !!since_ns;
	}
	slot->any_preempted = left;
	if (held_ns && held_ns <= KBASE_PREEMPTED_FOR_EVER_NS)
		job_count(m, METRIC_JOB_PREEMPTED, slot->engine, head->claim.owner, held_ns);
}

MODEL_FN void kbase_note_preempted(struct model *m, struct kbase_slot *slot, u64 now_ns)
{
	slot->preempted[bounded(slot->preempted_next++, KBASE_PREEMPTED)] =
		(struct kbase_preempted){ slot->jobs[0].name, now_ns };
	slot->any_preempted = true;
	job_count(m, METRIC_JOB_PREEMPTIONS, slot->engine, slot->jobs[0].claim.owner, 1);
}
