/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Turns mali_job_slots_event into runs. START means "put in NEXT", an end names nobody, and an
 * atom that is evicted from NEXT gets no event at all. So a slot is a queue of two, whose head
 * runs from the later of its START and the end before it. Three things reveal an eviction: a third
 * START, a second START of one atom, and word that the slot is idle.
 */
#pragma once

#include "kbase/atoms.h"
#include "kbase/preemption.h"

#define KBASE_START 1
#define KBASE_STOP 2
#define KBASE_SOFT_STOPPED 3

MODEL_FN u64 kbase_head_start_ns(const struct kbase_slot *slot)
{
	return later_of(slot->jobs[0].submitted_ns, slot->ended_ns);
}

/* Nothing runs here. The queue stays, in case an end comes all the same. */
MODEL_FN void kbase_slot_pause(struct model *m, struct kbase_slot *slot)
{
	slot->idle = true;
	if (likely(!slot->running))
		return;
	slot->running = false;
	ONCE(m, run_retract, slot->engine);
}

MODEL_FN void kbase_slot_clear(struct model *m, struct kbase_slot *slot)
{
	kbase_slot_pause(m, slot);
	slot->count = 0;
}

MODEL_FN void kbase_promote_next(struct kbase_slot *slot)
{
	slot->jobs[0].name = slot->jobs[1].name;
	slot->jobs[0].claim.both = slot->jobs[1].claim.both;
	slot->jobs[0].submitted_ns = slot->jobs[1].submitted_ns;
}

MODEL_FN void kbase_slot_resume(struct model *m, struct kbase_slot *slot)
{
	run_begin_earlier(m, slot->engine, slot->jobs[0].claim.owner, kbase_head_start_ns(slot));
	slot->running = true;
}

/*
 * Takes out of the queue what the START of `name` shows to be no longer there. Evictions come only
 * with an end, so with none since the head began, an event was doubled or lost.
 */
MODEL_COLD void kbase_make_room(struct model *m, struct kbase_state *kbase, struct kbase_slot *slot,
				u64 name)
{
	bool repeats = slot->jobs[slot->count == 2].name == name;

	if (slot->idle) {
		kbase_slot_clear(m, slot);
		return;
	}
	if (slot->head == HEAD_SURE)
		note_anomaly(&kbase->health[KBASE_JOBS],
			     repeats ? ANOMALY_DUPLICATE : ANOMALY_UNPAIRED);
	if (slot->count-- == 2 && repeats)
		return;
	/* The atom behind an evicted head has been running since its own START. */
	kbase_slot_pause(m, slot);
	kbase_promote_next(slot);
	slot->head = HEAD_PROMOTED;
	if (slot->count)
		kbase_slot_resume(m, slot);
	slot->idle = false;
}

/* false, with an anomaly, when the table of engines is full. */
MODEL_COLD bool kbase_slot_open(struct model *m, struct kbase_state *kbase, struct kbase_slot *slot,
				u32 index, u32 number)
{
	if (kbase->any_slot_open && kbase->sysgraph_gpu != index)
		kbase->several_gpus = true;
	kbase->any_slot_open = true;
	kbase->sysgraph_gpu = index;
	slot->engine =
		engine_number(m, kbase_gpu_number(m, kbase, index),
			      kbase->names.engines[bounded(number, KBASE_SLOTS)], ENGINE_ONE_LOCK);
	if (!slot->engine)
		note_anomaly(&kbase->health[KBASE_JOBS], ANOMALY_OUT_OF_RANGE);
	return slot->engine;
}

MODEL_FN u64 kbase_now(struct model *m, struct kbase_state *kbase)
{
	return kbase->health[KBASE_JOBS].last_ns = side_now(m);
}

/* The arguments of mali_job_slots_event after the GPU's index, each read only where needed. */
struct kbase_slot_event {
	u16 unused;
	u8 slot;
	u8 type;
	u32 unused_too;
	u64 tgid;
	u64 thread;
	u64 job;
};

MODEL_FN void kbase_on_start(struct model *m, struct kbase_state *kbase, struct kbase_slot *slot,
			     const u64 *index, const struct kbase_slot_event *event)
{
	u64 name = event->thread << 8 | event->job;
	struct kbase_job *head = &slot->jobs[0], *next = &slot->jobs[1];

	/* Two contexts of one thread can share a name, so sysgraph's word comes first. */
	if (slot->count &&
	    unlikely(slot->idle || slot->count == 2 || (head->name == name && !head->claim.atom)))
		kbase_make_room(m, kbase, slot, name);
	if (slot->count) {
		next->name = name;
		next->claim.both = owner_of(m, event->tgid);
		next->submitted_ns =
			slot->head == HEAD_SURE ? head->submitted_ns : kbase_now(m, kbase);
		slot->count = 2;
		return;
	}
	head->name = name;
	if (unlikely(!slot->engine) && !kbase_slot_open(m, kbase, slot, *index, event->slot))
		return;
	head->claim.both = owner_of(m, event->tgid);
	head->submitted_ns = kbase_now(m, kbase);
	slot->count = 1;
	slot->running = true;
	slot->idle = false;
	slot->head = HEAD_SURE;
	run_begin(m, slot->engine, head->claim.owner, head->submitted_ns);
}

/* A wait is counted when the first run ends: only then is it sure that the atom did run. */
MODEL_COLD void kbase_note_wait(struct model *m, struct kbase_state *kbase, struct kbase_slot *slot)
{
	const union kbase_claim *claim = &slot->jobs[0].claim;
	struct kbase_atom *atom = kbase_atom_find(kbase, claim->atom);
	u64 start_ns = engine_at(m, slot->engine)->since_ns;

	if (!atom || atom->has_run || atom->arrived_ns > start_ns)
		return;
	atom->has_run = true;
	job_waited(m, slot->engine, claim->owner, atom->arrived_ns, start_ns);
}

/* All of an end that is rare. false if no job was there to end. */
MODEL_COLD bool kbase_prepare_end(struct model *m, struct kbase_state *kbase,
				  struct kbase_slot *slot, bool soft, u64 now_ns)
{
	if (!slot->count) {
		note_anomaly(&kbase->health[KBASE_JOBS], ANOMALY_UNPAIRED);
		slot->ended.both = 0;
		slot->ended_ns = now_ns;
		return false;
	}
	if (!slot->running)
		kbase_slot_resume(m, slot);
	if (slot->any_preempted)
		kbase_note_resumed(m, slot, engine_at(m, slot->engine)->since_ns);
	if (soft)
		kbase_note_preempted(m, slot, now_ns);
	else if (kbase_stop_shares_interrupt(slot, now_ns))
		kbase_move_preemption(m, slot);
	return true;
}

MODEL_FN void kbase_on_end(struct model *m, struct kbase_state *kbase, struct kbase_slot *slot,
			   bool soft)
{
	u64 now_ns = kbase_now(m, kbase), how = soft ? SPAN_PREEMPTED : 0;

	if (unlikely(soft || (slot->running | slot->any_preempted << 8) != 1) &&
	    !kbase_prepare_end(m, kbase, slot, soft, now_ns))
		return;
	if (slot->jobs[0].claim.atom)
		kbase_note_wait(m, kbase, slot);
	slot->ended = slot->jobs[0].claim;
	slot->ended_ns = now_ns;
	if (slot->count == 2) {
		slot->count = 1;
		kbase_promote_next(slot);
		slot->head = soft ? HEAD_DOUBTFUL : HEAD_PROMOTED;
		if (likely(!slot->idle)) {
			run_hand_over(m, slot->engine, &slot->jobs[0].claim.owner, now_ns, how);
			return;
		}
	} else {
		slot->count = 0;
	}
	slot->running = false;
	run_end(m, slot->engine, now_ns, how);
}

MODEL_COLD void kbase_on_soft_stop(struct model *m, struct kbase_state *kbase,
				   struct kbase_slot *slot)
{
	kbase_on_end(m, kbase, slot, true);
}

MODEL_FN void kbase_on_job_slot(struct model *m, struct kbase_state *kbase, const u64 *index,
				const struct kbase_slot_event *event)
{
	u64 gpu = *index, number = event->slot, type = event->type;
	struct kbase_slot *slot;

	/* What the rare paths need of these two, they read again. */
	compiler_barrier();
	opaque(number);
	if (unlikely(gpu >= KBASE_GPUS || number >= KBASE_SLOTS))
		goto out_of_range;
	slot = in_register(&kbase->gpus[gpu].slots[number]);
	if (type == KBASE_STOP)
		kbase_on_end(m, kbase, slot, false);
	else if (likely(type == KBASE_START))
		kbase_on_start(m, kbase, slot, index, event);
	else if (in_register(type) == KBASE_SOFT_STOPPED)
		kbase_on_soft_stop(m, kbase, slot);
	else
		goto out_of_range;
	return;
out_of_range:
	note_anomaly(&kbase->health[KBASE_JOBS], ANOMALY_OUT_OF_RANGE);
}
