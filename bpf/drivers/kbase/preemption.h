/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Counts soft-stops, and the time until the atom that one stopped runs again. */
#pragma once

#include "kbase/state.h"

/* Longer than this, a soft-stopped atom is taken to have been killed. */
#define KBASE_PREEMPTED_FOR_EVER_NS (60 * NS_PER_S)
#define KBASE_SHORTEST_RUN_NS (25 * NS_PER_US)

MODEL_FN struct kbase_preempted *kbase_preempted_at(struct kbase_slot *slot, u32 place)
{
	return &slot->preempted[bounded(place, KBASE_PREEMPTED)];
}

/* If the head's run began with a resumption, counts the time that it was held off. */
MODEL_FN void kbase_note_resumed(struct model *m, struct kbase_slot *slot, u64 start_ns)
{
	const struct kbase_job *head = &slot->jobs[0];

	if (start_ns - kbase_preempted_at(slot, slot->preempted_next - 1)->since_ns >
	    KBASE_PREEMPTED_FOR_EVER_NS)
		slot->any_preempted = 0;
	for (u32 i = 0; i < KBASE_PREEMPTED; i++) {
		struct kbase_preempted *entry = &slot->preempted[i];

		if (entry->name != head->name)
			continue;
		entry->name = 0;
		slot->any_preempted &= ~(1 << i);
		if (start_ns - entry->since_ns <= KBASE_PREEMPTED_FOR_EVER_NS)
			job_count(m, METRIC_JOB_PREEMPTED, slot->engine, head->claim.owner,
				  start_ns - entry->since_ns);
		return;
	}
}

MODEL_FN void kbase_note_preempted(struct model *m, struct kbase_slot *slot, u64 now_ns)
{
	u32 place = slot->preempted_next++ % KBASE_PREEMPTED;

	*kbase_preempted_at(slot, place) = (struct kbase_preempted){ slot->jobs[0].name, now_ns };
	slot->any_preempted |= 1 << place;
	slot->stopped = slot->jobs[0].claim;
	slot->evicts = true;
	job_count(m, METRIC_JOB_PREEMPTIONS, slot->engine, slot->jobs[0].claim.owner, 1);
}

/*
 * One interrupt ended an atom and soft-stopped the one behind it, and the driver told the soft-stop
 * first. So it was not the atom before the head that was pre-empted, but the head.
 */
MODEL_FN void kbase_move_preemption(struct model *m, struct kbase_slot *slot)
{
	u32 last = slot->preempted_next - 1;

	kbase_preempted_at(slot, last)->name = slot->jobs[0].name;
	slot->any_preempted |= 1 << last % KBASE_PREEMPTED;
	job_count(m, METRIC_JOB_PREEMPTIONS, slot->engine, slot->stopped.owner, -1ULL);
	job_count(m, METRIC_JOB_PREEMPTIONS, slot->engine, slot->jobs[0].claim.owner, 1);
}

/* Without sysgraph, only this tells: no job runs and raises an interrupt of its own so soon. */
MODEL_FN bool kbase_stop_shares_interrupt(struct kbase_slot *slot, u64 now_ns)
{
	return !slot->jobs[0].claim.atom && slot->head == HEAD_DOUBTFUL &&
	       slot->jobs[0].submitted_ns < slot->ended_ns &&
	       now_ns - slot->ended_ns < KBASE_SHORTEST_RUN_NS;
}
