/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Panfrost's timeouts. The driver logs one, soft-stops every slot, and resets the GPU. Then, in the
 * same task, it makes a new fence for each job that may go on, and ends the rest. Jobs may still
 * come and go after the message, so the slots are taken to have stopped only at that second step.
 */
#pragma once

#include "sched/state.h"

#define PANFROST_TIMEOUT_NS (500 * NS_PER_MS)
#define PANFROST_STOP_WAIT_NS (10 * NS_PER_MS)

MODEL_FN void reset_begin(struct model *m, struct sched_state *state, u32 slot, u32 task)
{
	u32 gpu = panfrost_gpu(m, state), engine = panfrost_slot(state, slot)->engine;

	state->reset = (struct panfrost_reset){ side_now(m), .task = task, .slot = slot };
	state->health[SCHED_JOBS].last_ns = state->reset.timeout_ns;
	counter_add(m, series_key(METRIC_GPU_RESETS, gpu, PROCESS_NONE, 0), 1);
	/* Where no fence names the slots, the job that hung is the first that the reset ends. */
	if (!state->saw_timeline && (state->saw_unnamed_slot || state->guesses.guessing_slots)) {
		state->failing_task = task;
		return;
	}
	if (!engine)
		engine = engine_number(m, gpu, state->slot_names[bounded(slot, 4)], ENGINE_RING);
	if (engine)
		job_count(m, METRIC_JOB_FAILURES, engine, panfrost_slot_owner(m, state, slot), 1);
}

VERIFIED_ONCE_WITH(sched, reset_begin, (u32 slot, u32 task), slot, task)

MODEL_FN void reset_stop_slot(struct model *m, struct sched_state *state, u32 number, u64 stop_ns,
			      u64 how)
{
	struct panfrost_slot *slot = panfrost_slot(state, number);
	struct ring *ring = sched_ring(state, slot->engine);
	u64 start_ns = panfrost_slot_since_ns(m, state, number);

	ring->last_done_ns = state->reset.done_ns;
	if (!start_ns || !slot->began_ns || slot->ticket != ring->finished)
		slot->began_ns = start_ns;
	slot->ticket = ring->finished;
	slot->stopped_ns = start_ns ? later_of(start_ns, stop_ns) : 0;
	if (!start_ns)
		return;
	run_hide(m, slot->engine);
	run_record_united(m, slot->engine, ring_head_owner(ring), start_ns, slot->stopped_ns, how);
}

VERIFIED_ONCE_WITH(sched, reset_stop_slot, (u32 number, u64 stop_ns, u64 how), number, stop_ns, how)

/* The slot that hung goes last, since its run ends last. */
MODEL_FN void reset_stop_slots(struct model *m, struct sched_state *state)
{
	struct panfrost_reset *reset = &state->reset;
	u64 stop_ns = reset->stuck_ns ? reset->stuck_ns - PANFROST_STOP_WAIT_NS : reset->timeout_ns;
	u32 hung = bounded(reset->slot, PANFROST_SLOTS);

	reset->done_ns = side_now(m);
	span_of_gpu(m, HISTORY_POWER,
		    series_key(METRIC_GPU_RESETS, panfrost_gpu(m, state), PROCESS_NONE, 0),
		    panfrost_slot_since_ns(m, state, hung) ?: reset->timeout_ns, reset->done_ns, 0);
	for (u32 number = 0; number < PANFROST_SLOTS; number++)
		if (number != hung)
			ONCE_WITH(m, state, reset_stop_slot, number, stop_ns, SPAN_PREEMPTED);
	ONCE_WITH(m, state, reset_stop_slot, hung, reset->stuck_ns ?: stop_ns, 0);
	reset->timeout_ns = 0;
}

/* A task has done what only a reset does. Without the log, a job that is overdue is the proof. */
MODEL_FN void reset_notice(struct model *m, struct sched_state *state, u32 task, u64 now_ns)
{
	for (u32 number = 0; number < PANFROST_SLOTS && !state->reset.timeout_ns; number++) {
		u64 since_ns = panfrost_slot_since_ns(m, state, number);

		if (since_ns && since_ns + PANFROST_TIMEOUT_NS <= now_ns)
			ONCE_WITH(m, state, reset_begin, number, task);
	}
	if (!state->reset.timeout_ns)
		return;
	state->reset.task = task;
	reset_stop_slots(m, state);
}

VERIFIED_ONCE_WITH(sched, reset_notice, (u32 task, u64 now_ns), task, now_ns)

/* A hardware fence with no hand-over before it. The first on a slot is for the job that stopped. */
MODEL_FN void reset_on_resubmit(struct model *m, struct sched_state *state, u32 number, u64 now_ns)
{
	struct panfrost_slot *slot = panfrost_slot(state, number);
	struct ring *ring = sched_ring(state, slot->engine);
	u32 owner;

	if (!slot->stopped_ns || number == state->reset.slot || !ring_is_next(ring, slot->ticket))
		return;
	owner = ring_head_owner(ring);
	job_count(m, METRIC_JOB_PREEMPTIONS, slot->engine, owner, 1);
	job_count(m, METRIC_JOB_PREEMPTED, slot->engine, owner, now_ns - slot->stopped_ns);
	slot->stopped_ns = 0;
	ring->last_done_ns = now_ns;
	run_show(m, slot->engine, owner, now_ns);
}

VERIFIED_ONCE_WITH(sched, reset_on_resubmit, (u32 number, u64 now_ns), number, now_ns)

/* Whether it is the reset that ends this job, which then has had all its time. */
MODEL_FN bool reset_ends(const struct sched_state *state, const struct sched_job *job, u32 task)
{
	return job->fenced && task == state->reset.task && job->handed_ns < state->reset.done_ns;
}

/* When a job first ran, if a reset has stopped it since; else 0. */
MODEL_FN u64 reset_take_beginning(struct sched_state *state, const struct sched_job *job)
{
	struct panfrost_slot *slot = panfrost_slot(state, job->fenced - 1);
	u64 began_ns = slot->began_ns;

	if (likely(!began_ns) || !job->fenced || slot->ticket != job->ticket)
		return 0;
	slot->began_ns = slot->stopped_ns = 0;
	return began_ns;
}
