/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * kbase's job slots, from events whose ends say whose job it was: ktrace's and Samsung's. Each slot
 * holds a job in HEAD and one in NEXT, and the device's hwaccess lock covers them all.
 */
#pragma once

#include "model/account.h"
#include "model/lone_gpu.h"

#define JOB_SLOTS 3

struct slot_job {
	u64 identity; /* whatever its end will name */
	u64 submit_ns;
	u32 owner;
	u32 atom; /* its name in sysgraph events, or 0 */
};

struct job_slot {
	struct slot_job head;
	struct slot_job next;
	u64 ended_ns;
	u32 engine_name;
	u32 engine;
	u32 depth;
	u32 flags; /* of its engine, beside ENGINE_ONE_LOCK */
};

struct job_slots {
	struct lone_gpu gpu;
	struct job_slot slots[JOB_SLOTS];
};

MODEL_FN bool slot_open(struct model *m, struct job_slots *slots, struct job_slot *slot)
{
	if (unlikely(!slot->engine))
		slot->engine = engine_number(m, lone_gpu_number(m, &slots->gpu), slot->engine_name,
					     ENGINE_ONE_LOCK | slot->flags);
	return slot->engine;
}

MODEL_FN void slot_promote(struct model *m, struct job_slot *slot)
{
	slot->head = slot->next;
	if (--slot->depth)
		run_begin_earlier(m, slot->engine, slot->head.owner,
				  later_of(slot->head.submit_ns, slot->ended_ns));
}

/* The slot that an event is about, or NULL if the event is to be left out. */
MODEL_FN struct job_slot *slots_enter(struct model *m, struct job_slots *slots,
				      struct source_health *health, u64 number)
{
	struct job_slot *slot = &slots->slots[bounded(number, JOB_SLOTS)];

	if (number >= JOB_SLOTS || !slot_open(m, slots, slot)) {
		note_anomaly(health, ANOMALY_OUT_OF_RANGE);
		return NULL;
	}
	return slot;
}

/* The job that seemed to be in HEAD had been taken out of NEXT without an event. */
MODEL_FN void slot_drop_head(struct model *m, struct job_slot *slot)
{
	run_retract(m, slot->engine);
	slot_promote(m, slot);
}

MODEL_FN void slot_drop_next(struct job_slot *slot, u64 identity)
{
	if (slot->depth == 2 && slot->next.identity == identity)
		slot->depth = 1;
}

MODEL_FN void slot_submit(struct model *m, struct job_slot *slot, struct source_health *health,
			  u32 pid, u64 identity)
{
	struct slot_job job = { identity, side_now(m), owner_of(m, pid) };

	health->last_ns = job.submit_ns;
	if (slot->depth == 2) {
		note_anomaly(health, ANOMALY_MISPAIRED);
		slot_drop_head(m, slot);
	}
	if (slot->depth++) {
		slot->next = job;
		return;
	}
	slot->head = job;
	run_begin(m, slot->engine, job.owner, job.submit_ns);
}

enum job_ending {
	JOB_DONE,
	JOB_PREEMPTED,
	JOB_FAILED,
};

/* Returns when the run began, with its job in `ended`, or 0 for a run that was not seen to. */
MODEL_FN u64 slot_end(struct model *m, struct job_slot *slot, struct source_health *health,
		      u64 identity, enum job_ending ending, struct slot_job *ended)
{
	u64 now_ns = side_now(m), start_ns;

	if (slot->depth == 2 && slot->head.identity != identity && slot->next.identity == identity)
		slot_drop_head(m, slot);
	if (!slot->depth || slot->head.identity != identity) {
		/* It began before we looked. What we took for HEAD was waiting behind it. */
		if (slot->ended_ns)
			note_anomaly(health, ANOMALY_UNPAIRED);
		if (slot->depth) {
			run_retract(m, slot->engine);
			run_begin(m, slot->engine, slot->head.owner, now_ns);
		}
		slot->ended_ns = now_ns;
		return 0;
	}
	health->last_ns = slot->ended_ns = now_ns;
	start_ns = run_end(m, slot->engine, now_ns, ending == JOB_PREEMPTED ? SPAN_PREEMPTED : 0);
	if (ending != JOB_DONE)
		job_count(m, ending == JOB_FAILED ? METRIC_JOB_FAILURES : METRIC_JOB_PREEMPTIONS,
			  slot->engine, slot->head.owner, 1);
	*ended = slot->head;
	slot_promote(m, slot);
	return start_ns;
}

/* Nothing is on the hardware, or we cannot know what is. */
MODEL_FN void slots_clear(struct model *m, struct job_slots *slots)
{
	for (u32 i = 0; i < JOB_SLOTS; i++) {
		struct job_slot *slot = &slots->slots[i];

		if (slot->depth)
			run_retract(m, slot->engine);
		slot->depth = 0;
		slot->ended_ns = 0;
	}
}
