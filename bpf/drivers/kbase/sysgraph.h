/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * kbase's sysgraph events, from r25 on: they tell when an atom was submitted, which atom ended,
 * and whether a slot is idle. They name no GPU, so they are used only while there is one.
 */
#pragma once

#include "kbase/slots.h"

/* As numbered from r30 on. In r25 to r29 all but the first are one higher. */
enum kbase_message {
	SYSGRAPH_ARRIVE,
	SYSGRAPH_SUBMIT,
	SYSGRAPH_COMPLETE,
	SYSGRAPH_POST,
	SYSGRAPH_ACTIVE,
	SYSGRAPH_INACTIVE,
};

MODEL_FN struct kbase_slot *kbase_sysgraph_slot(struct kbase_state *kbase, u64 number)
{
	opaque(number);
	if (number >= KBASE_SLOTS || kbase->several_gpus)
		return NULL;
	return in_register(&kbase->gpus[bounded(kbase->sysgraph_gpu, KBASE_GPUS)].slots[number]);
}

/* Out of line, so that the other messages save no registers. */
MODEL_FN void kbase_on_arrive(struct model *m, struct kbase_state *kbase, u32 atom)
{
	kbase_atom_arrive(kbase, atom, side_now(m));
}
VERIFIED_ONCE_WITH(kbase_state, kbase_on_arrive, (u32 atom), atom)

/* sysgraph: `subject` is an atom's number, but for ACTIVE and INACTIVE a slot. */
MODEL_FN void kbase_on_sysgraph(struct model *m, struct kbase_state *kbase, u32 message,
				u32 context, u64 subject)
{
	u32 before_inactive = kbase->inactive_message - message;
	struct kbase_slot *slot;
	struct kbase_atom *atom;

	if (message == SYSGRAPH_ARRIVE) {
		if (!kbase->several_gpus)
			ONCE_WITH(m, kbase, kbase_on_arrive, kbase_atom_name(context, subject));
	} else if (before_inactive <= SYSGRAPH_INACTIVE - SYSGRAPH_ACTIVE) {
		slot = kbase_sysgraph_slot(kbase, subject);
		if (!slot || !slot->count)
			return;
		if (before_inactive) {
			if (slot->head == HEAD_DOUBTFUL)
				slot->head = HEAD_PROMOTED;
			return;
		}
		/* It comes just before a STOP, but just after a soft-stop. */
		slot->idle = true;
		if (slot->head == HEAD_DOUBTFUL)
			kbase_slot_pause(m, slot);
	} else if (before_inactive == SYSGRAPH_INACTIVE - SYSGRAPH_POST) {
		/* A software-only atom, or one that was cancelled, never reached a slot. */
		atom = kbase_atom_find(kbase, kbase_atom_name(context, subject));
		if (atom)
			*atom = (struct kbase_atom){ 0 };
	}
}

/*
 * The atom that ended is not the one that we took off the queue, so we attached with one more in
 * the slot than we knew of. Ours has only now begun.
 */
MODEL_FN void kbase_requeue_ended(struct model *m, struct kbase_state *kbase,
				  struct kbase_slot *slot)
{
	bool idle = slot->idle;

	note_anomaly(&kbase->health[KBASE_JOBS], ANOMALY_MISPAIRED);
	kbase_slot_pause(m, slot);
	slot->idle = idle;
	if (idle || slot->count)
		return;
	/* With nothing behind it, it is still the queue's first entry. */
	slot->head = HEAD_PROMOTED;
	slot->count = 1;
	slot->running = true;
	run_begin(m, slot->engine, slot->ended.owner, slot->ended_ns);
}

MODEL_COLD void kbase_on_complete(struct model *m, struct kbase_state *kbase,
				  struct kbase_slot *slot, u32 name)
{
	struct kbase_atom *atom = kbase_atom_find(kbase, name);

	if (unlikely(slot->ended.atom != name) && slot->stopped.atom == name && slot->ended.atom &&
	    !slot->count) {
		kbase_move_preemption(m, slot);
		slot->ended = slot->stopped;
		slot->stopped.atom = 0;
	}
	if (likely(slot->ended.atom == name)) {
		if (atom && atom->arrived_ns <= slot->ended_ns)
			job_completed(m, slot->engine, slot->ended.owner, atom->arrived_ns,
				      slot->ended_ns);
	} else if (slot->count && slot->jobs[0].claim.atom == name) {
		/* An end was lost, or an eviction went unseen: this one has left the slot too. */
		note_anomaly(&kbase->health[KBASE_JOBS], ANOMALY_MISPAIRED);
		kbase_slot_clear(m, slot);
	} else if (slot->ended.atom) {
		kbase_requeue_ended(m, kbase, slot);
	}
	slot->ended.atom = 0;
	if (atom)
		*atom = (struct kbase_atom){ 0 };
}

/*
 * The record looks the same in both numberings. 1 can only be the newer SUBMIT and 3 the older
 * COMPLETE. 2 is the older SUBMIT if it follows a START that no SUBMIT has followed yet.
 */
MODEL_FN void kbase_learn_numbering(struct kbase_state *kbase, const struct kbase_slot *slot,
				    u32 message)
{
	const struct kbase_job *newest = &slot->jobs[slot->count == 2];

	if (message == SYSGRAPH_SUBMIT)
		kbase->inactive_message = SYSGRAPH_INACTIVE;
	else if (message == SYSGRAPH_COMPLETE + 1 ||
		 (slot->count && newest->submitted_ns > slot->ended_ns))
		kbase->inactive_message = SYSGRAPH_INACTIVE + 1;
}

/* sysgraph_gpu: a SUBMIT follows each START, and a COMPLETE each STOP, under the same lock. */
MODEL_FN void kbase_on_sysgraph_gpu(struct model *m, struct kbase_state *kbase, u32 message,
				    u32 context, u32 number, u64 slot_number)
{
	struct kbase_slot *slot = kbase_sysgraph_slot(kbase, slot_number);
	u32 name = kbase_atom_name(context, number);

	if (!slot)
		return;
	if (message != SYSGRAPH_COMPLETE || unlikely(!kbase->inactive_message))
		kbase_learn_numbering(kbase, slot, message);
	message += SYSGRAPH_INACTIVE - kbase->inactive_message;
	if (message == SYSGRAPH_SUBMIT && slot->count)
		slot->jobs[slot->count == 2].claim.atom = name;
	else if (message == SYSGRAPH_COMPLETE)
		kbase_on_complete(m, kbase, slot, name);
}
