/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Turns mali_job_slots_event into runs. START means "put in NEXT", an end names nobody, and an
 * atom that is evicted from NEXT gets no event at all. So a slot is a queue of two, whose head
 * runs from the later of its START and the end before it. Three things reveal an eviction: a third
 * START, a second START of one atom, and word that the slot is idle.
 */
#pragma once

#include "kbase/atoms.h"

#define KBASE_START 1
#define KBASE_STOP 2
#define KBASE_SOFT_STOPPED 3

/* Longer than this, a soft-stopped atom is taken to have been killed. */
#define KBASE_PREEMPTED_FOR_EVER_NS (60 * NS_PER_S)

MODEL_FN u64 kbase_head_start_ns(const struct kbase_slot *slot)
{
	return later_of(slot->jobs[0].submitted_ns, slot->ended_ns);
}

/* Nothing runs here. The queue stays, in case an end comes all the same. */
MODEL_FN void kbase_slot_pause(struct model *m, struct kbase_slot *slot)
{
	if (slot->running)
		run_retract(m, slot->engine);
	slot->running = false;
	slot->idle = true;
}

MODEL_FN void kbase_slot_clear(struct model *m, struct kbase_slot *slot)
{
	kbase_slot_pause(m, slot);
	slot->count = 0;
}

/* The head was evicted, so the atom behind it has been running since its own START. */
MODEL_FN void kbase_drop_head(struct model *m, struct kbase_slot *slot)
{
	kbase_slot_pause(m, slot);
	slot->jobs[0] = slot->jobs[1];
	slot->count--;
	slot->doubtful = false;
	if (slot->count) {
		run_begin_earlier(m, slot->engine, slot->jobs[0].owner, kbase_head_start_ns(slot));
		slot->running = true;
	}
}

/* Takes out of the queue what the START of `name` shows to be no longer there. */
MODEL_FN void kbase_make_room(struct model *m, struct kbase_slot *slot, u64 name)
{
	if (slot->idle)
		kbase_slot_clear(m, slot);
	else if (slot->count == 2 && slot->jobs[1].name == name)
		slot->count = 1;
	else
		kbase_drop_head(m, slot);
}

MODEL_FN void kbase_on_start(struct model *m, struct kbase_slot *slot, u32 tgid, u64 name,
			     u64 now_ns)
{
	struct kbase_job job = { name, owner_of(m, tgid), 0, now_ns };

	/* Two contexts of one thread can share a name, so sysgraph's word comes first. */
	if (slot->count && unlikely(slot->idle || slot->count == 2 ||
				    (slot->jobs[0].name == name && !slot->jobs[0].atom)))
		kbase_make_room(m, slot, name);
	slot->idle = false;
	if (slot->count) {
		slot->jobs[1] = job;
		slot->count = 2;
		return;
	}
	slot->jobs[0] = job;
	slot->count = 1;
	slot->running = true;
	slot->doubtful = false;
	run_begin(m, slot->engine, job.owner, now_ns);
}

/* If the run that ended began with a resumption, counts the time that it was held off. */
MODEL_FN void kbase_note_resumed(struct model *m, struct kbase_slot *slot, u64 start_ns)
{
	u64 held_ns = 0;
	u32 left = 0;

	for (u32 i = 0; i < KBASE_PREEMPTED; i++) {
		struct kbase_preempted *entry = &slot->preempted[i];
		u64 since_ns = entry->since_ns, elapsed_ns = start_ns - since_ns;

		if (entry->name == slot->ended.name && since_ns)
			held_ns = elapsed_ns;
		if (entry->name == slot->ended.name || elapsed_ns > KBASE_PREEMPTED_FOR_EVER_NS)
			since_ns = 0;
		entry->since_ns = since_ns;
		left |= !!since_ns;
	}
	slot->any_preempted = left;
	if (held_ns && held_ns <= KBASE_PREEMPTED_FOR_EVER_NS)
		job_count(m, METRIC_JOB_PREEMPTED, slot->engine, slot->ended.owner, held_ns);
}

MODEL_FN void kbase_note_preempted(struct model *m, struct kbase_slot *slot, u64 now_ns)
{
	slot->preempted[bounded(slot->preempted_next++, KBASE_PREEMPTED)] =
		(struct kbase_preempted){ slot->ended.name, now_ns };
	slot->any_preempted = true;
	job_count(m, METRIC_JOB_PREEMPTIONS, slot->engine, slot->ended.owner, 1);
}

/* A wait is counted when the first run ends: only then is it sure that the atom did run. */
MODEL_FN void kbase_note_wait(struct model *m, struct kbase_state *kbase, struct kbase_slot *slot,
			      u64 start_ns)
{
	struct kbase_atom *atom = kbase_atom_find(kbase, slot->ended.atom);

	if (!atom || atom->has_run || atom->arrived_ns > start_ns)
		return;
	atom->has_run = true;
	job_waited(m, slot->engine, slot->ended.owner, atom->arrived_ns, start_ns);
}

MODEL_FN void kbase_on_end(struct model *m, struct kbase_state *kbase, struct kbase_slot *slot,
			   bool soft, u64 now_ns)
{
	u64 start_ns;

	if (unlikely(!slot->running)) {
		if (!slot->count) {
			tally_anomaly(&kbase->tallies[KBASE_JOBS], ANOMALY_UNPAIRED);
			slot->ended = (struct kbase_job){ 0 };
			slot->ended_ns = now_ns;
			return;
		}
		run_begin_earlier(m, slot->engine, slot->jobs[0].owner, kbase_head_start_ns(slot));
	}
	start_ns = run_end(m, slot->engine, now_ns, soft ? SPAN_PREEMPTED : 0);
	slot->ended = slot->jobs[0];
	slot->ended_ns = now_ns;
	if (slot->ended.atom)
		kbase_note_wait(m, kbase, slot, start_ns);
	if (unlikely(slot->any_preempted))
		kbase_note_resumed(m, slot, start_ns);
	if (unlikely(soft))
		kbase_note_preempted(m, slot, now_ns);

	slot->running = false;
	if (!--slot->count)
		return;
	slot->jobs[0] = slot->jobs[1];
	slot->doubtful = soft;
	if (unlikely(slot->idle))
		return;
	slot->running = true;
	run_begin(m, slot->engine, slot->jobs[0].owner, now_ns);
}

MODEL_FN void kbase_slot_open(struct model *m, struct kbase_state *kbase, u32 index, u32 number)
{
	struct kbase_slot *slot =
		&kbase->gpus[bounded(index, KBASE_GPUS)].slots[bounded(number, KBASE_SLOTS)];

	if (kbase->any_slot_open && kbase->sysgraph_gpu != index)
		kbase->several_gpus = true;
	kbase->any_slot_open = true;
	kbase->sysgraph_gpu = index;
	slot->engine =
		engine_number(m, kbase_gpu_number(m, kbase, index),
			      kbase->names.engines[bounded(number, KBASE_SLOTS)], ENGINE_ONE_LOCK);
}

/* `what` has the type in bits 24 and up, and the slot in bits 16 to 23. */
MODEL_FN void kbase_on_job_slot(struct model *m, struct kbase_state *kbase, u32 index, u32 what,
				u32 tgid, u32 thread, u32 job)
{
	u64 now_ns = side_now(m), number = what >> 16 & 0xff, type = what >> 24;
	struct kbase_gpu *gpu = kbase_gpu_at(kbase, KBASE_JOBS, index);
	struct kbase_slot *slot;

	if (!gpu)
		return;
	opaque(number);
	if (unlikely(number >= KBASE_SLOTS))
		goto out_of_range;
	slot = &gpu->slots[number];
	if (unlikely(!slot->engine)) {
		kbase_slot_open(m, kbase, index, number);
		if (!slot->engine)
			goto out_of_range;
	}
	kbase->tallies[KBASE_JOBS].last_ns = now_ns;
	if (type == KBASE_START)
		kbase_on_start(m, slot, tgid, (u64)thread << 8 | (u8)job, now_ns);
	else if (type == KBASE_STOP || type == KBASE_SOFT_STOPPED)
		kbase_on_end(m, kbase, slot, type == KBASE_SOFT_STOPPED, now_ns);
	else
		goto out_of_range;
	return;
out_of_range:
	tally_anomaly(&kbase->tallies[KBASE_JOBS], ANOMALY_OUT_OF_RANGE);
}
