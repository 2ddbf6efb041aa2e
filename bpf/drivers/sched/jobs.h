/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Pairs the DRM scheduler's events. Its `run` is only the hand-over to the driver.
 *
 * The three events of one job come from the queueing task, the scheduler's worker and an interrupt,
 * but each fires before the step that lets the next happen. So a job's entry needs no lock.
 */
#pragma once

#include "sched/resets.h"

/* After attaching, ends of jobs that we never saw are no anomaly for this long. */
#define SCHED_SETTLING_NS NS_PER_S
/* A job that is aborted this soon after its turn came never had it. */
#define SCHED_NO_TURN_NS (200 * NS_PER_US)

/* What a job's fences say, where they can be read. */
enum sched_ending {
	ENDING_PLAIN,
	ENDING_FAULT,
	ENDING_ABORTED,
};

MODEL_FN bool sched_driver_times_jobs(struct model *m)
{
	return rank_is_beaten(m, GPU_DEFAULT, RANK_SCHEDULER_RING);
}

MODEL_FN u64 sched_now(struct model *m, struct sched_state *state)
{
	u64 now_ns = side_now(m);

	if (unlikely(!state->first_ns))
		state->first_ns = now_ns;
	state->health[SCHED_JOBS].last_ns = now_ns;
	return now_ns;
}

/* A killed process's jobs get no further event. The table lets them go when it needs the room. */
MODEL_FN void sched_on_queue(struct model *m, struct sched_state *state, struct pending_key key,
			     u32 pid)
{
	u32 owner = owner_of(m, pid);
	struct sched_job *job = pending_put(m, key.a, key.b);

	if (!job)
		return;
	job->owner = owner;
	job->queued_ns = sched_now(m, state);
}

MODEL_FN void sched_show_if_next(struct model *m, struct sched_state *state,
				 const struct sched_job *job)
{
	struct ring *ring = sched_ring(state, job->engine);

	/* The kernel's own count puts us right if the end of an earlier job was lost. */
	if (!job->behind_unseen && (job->in_flight == 1 || ring_is_next(ring, job->ticket)))
		run_show(m, job->engine, job->owner,
			 ring_start_ns(m, ring, job->engine, job->handed_ns));
}

/* Puts a job that was handed over on its in-order ring. */
MODEL_FN void sched_enter_ring(struct model *m, struct sched_state *state, struct sched_job *job)
{
	struct ring *ring = sched_ring(state, job->engine);
	bool first = !ring->handed && !ring->last_done_ns;

	job->ticket = ring_append(ring, job->owner);
	job->behind_unseen = first && job->in_flight > 1;
	job->behind_stranger = job->in_flight > ring->handed - ring_read(ring->finished);
	sched_show_if_next(m, state, job);
}

MODEL_FN void sched_on_run(struct model *m, struct sched_state *state, struct pending_key key,
			   struct ring_identity ring, u32 in_flight, u32 worker)
{
	struct sched_job *job = pending_find(m, key.a, key.b);
	struct pending_key *handing;

	if (!job || job->handed_ns) {
		job = pending_put(m, key.a, key.b);
		if (!job)
			return;
		job->owner = OWNER_UNKNOWN;
	}
	if (!ring.engine && ring.kind != RING_IGNORED)
		note_anomaly(&state->health[SCHED_JOBS], ANOMALY_OUT_OF_RANGE);
	if (!ring.engine || (ring.kind == RING_CONTESTED && sched_driver_times_jobs(m)))
		ring.kind = RING_IGNORED;
	job->handed_ns = sched_now(m, state);
	job->worker = worker;
	job->in_flight = in_flight;
	job->engine = ring.engine;
	job->kind = ring.kind;
	job->neutral_name = ring.neutral_name;
	if (ring.kind <= RING_CONTESTED)
		sched_enter_ring(m, state, job);
	if (ring.kind == RING_SLOT || ring.kind == RING_AMBIGUOUS) {
		handing = pending_put(m, KEY_WORKER, worker);
		if (handing)
			*handing = key;
	}
}

/* Gives a job of an ambiguous ring its real one. `name` is the engine's, and `guess` may be it. */
MODEL_FN void sched_resolve(struct model *m, struct sched_state *state, struct sched_job *job,
			    u32 guess, u32 name, u32 flags)
{
	u32 engine = guess, gpu;

	if (job->kind != RING_AMBIGUOUS)
		return;
	gpu = ENGINE_GPU(engine_at(m, job->engine));
	if (engine_at(m, guess)->key != engine_key(gpu, name))
		engine = engine_number(m, gpu, name, flags);
	if (!engine)
		return;
	job->engine = engine;
	job->kind = RING_IN_ORDER;
	sched_enter_ring(m, state, job);
}

/*
 * Right after `run`, the same worker makes a Panfrost job's hardware fence, which knows its slot.
 * That tells the slots apart where all are called pan_js.
 */
MODEL_FN void sched_on_slot_fence(struct model *m, struct sched_state *state, u32 slot, u32 task)
{
	const struct pending_key *handing;
	struct sched_job *job;

	if (slot >= PANFROST_SLOTS)
		return;
	state->saw_timeline = true;
	handing = pending_find(m, KEY_WORKER, task);
	job = handing ? pending_find(m, handing->a, handing->b) : NULL;
	if (!job || job->worker != task || job->fenced) {
		/* One within the other would need more than a program's 512 bytes of stack. */
		ONCE_WITH(m, state, reset_notice, task, side_now(m));
		ONCE_WITH(m, state, reset_on_resubmit, slot, side_now(m));
		return;
	}
	/* This is nearer to the hardware, if the worker was preempted since. */
	job->handed_ns = side_now(m);
	if (job->kind == RING_SLOT)
		sched_show_if_next(m, state, job);
	sched_resolve(m, state, job, panfrost_slot(state, slot)->engine,
		      state->slot_names[bounded(slot, 4)], ENGINE_RING);
	if (job->kind > RING_SLOT)
		return;
	job->fenced = 1 + slot;
	panfrost_slot(state, slot)->engine = job->engine;
}

/* "panfrost" and "-js-", little-endian. */
#define PANFROST_WORD 0x74736f72666e6170
#define SLOT_WORD 0x2d736a2d

/* Such a fence is on the timeline panfrost-js-SLOT. */
MODEL_FN void sched_on_fence(struct model *m, struct sched_state *state, const struct event *event)
{
	const char *timeline = event->string[0];
	u64 words[2];

	__builtin_memcpy(words, __builtin_assume_aligned(timeline, 8), sizeof(words));
	if (words[0] == PANFROST_WORD && (u32)words[1] == SLOT_WORD)
		sched_on_slot_fence(m, state, (u8)timeline[12] - '0', event->tid);
}

/* When the job's turn came, as far as its ring tells. */
MODEL_FN u64 sched_turn_ns(struct model *m, struct sched_state *state, const struct sched_job *job)
{
	if (job->kind > RING_CONTESTED)
		return job->handed_ns;
	return later_of(
		ring_start_ns(m, sched_ring(state, job->engine), job->engine, job->handed_ns),
		job->behind_stranger ? state->stranger_done_ns : 0);
}

/*
 * Returns when the job's run began, or 0 if that cannot be known. `task` is the one that its end
 * fired in. Unless it `ran` until now, it only gives up its place.
 */
MODEL_FN u64 sched_leave_ring(struct model *m, struct sched_state *state,
			      const struct sched_job *job, u32 task, bool ran, u64 now_ns)
{
	struct ring *ring = sched_ring(state, job->engine);
	s32 ahead = (s32)(job->ticket - ring_read(ring->finished));
	u64 start_ns = sched_turn_ns(m, state, job);

	if (ahead < 0) {
		note_anomaly(&state->health[SCHED_JOBS], ANOMALY_MISPAIRED);
		return 0;
	}
	/* The worker itself ends a job that was cancelled or empty, past those on the hardware. */
	if (ahead && job->in_flight != 1 && task == job->worker &&
	    job->ticket + 1 == ring->handed) {
		ring_withdraw(m, ring, job->engine, job->ticket);
		if (ran)
			run_record(m, job->engine, job->owner, now_ns, now_ns, 0);
		return now_ns;
	}
	if (ahead)
		note_anomaly(&state->health[SCHED_JOBS], ANOMALY_UNPAIRED);
	run_hide(m, job->engine);
	if (!ran || job->behind_unseen || (ahead && job->in_flight != 1) || start_ns > now_ns)
		start_ns = 0;
	else
		run_record_united(m, job->engine, job->owner, start_ns, now_ns, 0);
	ring_advance(m, ring, job->engine, job->ticket, now_ns);
	return start_ns;
}

MODEL_FN void sched_count_times(struct model *m, struct sched_state *state,
				const struct sched_job *job, u64 start_ns, u64 now_ns)
{
	u64 key;

	if (job->queued_ns > job->handed_ns || job->handed_ns > now_ns) {
		note_anomaly(&state->health[SCHED_JOBS], ANOMALY_BACKWARDS);
		return;
	}
	job_completed(m, job->engine, job->owner, job->queued_ns, now_ns);
	if (start_ns) {
		job_waited(m, job->engine, job->owner, job->queued_ns, start_ns);
	} else if (spans_wanted(m)) {
		key = series_key(METRIC_JOB_LATENCY, job->engine, owner_process(m, job->owner), 0);
		if (job->kind == RING_SOFTWARE)
			span_stream(m, key, job->queued_ns, now_ns, 0);
		else
			span_of_engine(m, key, job->queued_ns, now_ns, 0);
	}
}

MODEL_FN bool sched_never_ran(struct model *m, struct sched_state *state,
			      const struct sched_job *job, u32 task, u32 ending, u64 now_ns)
{
	if ((job->kind == RING_SLOT || job->kind == RING_AMBIGUOUS) && !job->fenced &&
	    state->saw_timeline && task == job->worker)
		return true;
	return ending == ENDING_ABORTED && now_ns < sched_turn_ns(m, state, job) + SCHED_NO_TURN_NS;
}

/* A reset has counted the run and the failure of the job that it took off a slot. */
MODEL_FN void sched_account(struct model *m, struct sched_state *state, const struct sched_job *job,
			    u32 task, u32 ending, u64 now_ns)
{
	bool by_reset = reset_ends(state, job, task);
	u64 began_ns = reset_take_beginning(state, job), start_ns = 0;
	bool cancelled =
		!began_ns && (by_reset || sched_never_ran(m, state, job, task, ending, now_ns));

	if (job->kind <= RING_CONTESTED)
		start_ns = sched_leave_ring(m, state, job, task, !cancelled && !by_reset, now_ns);
	if (cancelled || (ending && !by_reset))
		job_count(m, cancelled ? METRIC_JOB_CANCELLATIONS : METRIC_JOB_FAILURES,
			  job->engine, job->owner, 1);
	if (cancelled)
		return;
	if (job->kind == RING_AMBIGUOUS)
		state->saw_ambiguous = true;
	if (job->queued_ns)
		sched_count_times(m, state, job, began_ns ?: start_ns, now_ns);
}

/* Panfrost ends its jobs in the thread of their interrupt, unless it is resetting the GPU. */
MODEL_FN void sched_note_task(struct model *m, struct sched_state *state,
			      const struct sched_job *job, u32 task, u64 now_ns)
{
	if (likely(task == state->job_thread) || (job && job->kind == RING_IGNORED))
		return;
	if ((task && task == state->reset.task) || (job && job->fenced && state->job_thread))
		ONCE_WITH(m, state, reset_notice, task, now_ns);
	if (task != state->reset.task && (!job || task != job->worker))
		state->job_thread = task;
}

MODEL_FN void sched_on_done(struct model *m, struct sched_state *state, struct pending_key key,
			    u32 task, enum sched_ending ending)
{
	struct sched_job *job = pending_find(m, key.a, key.b);
	u64 now_ns = sched_now(m, state);

	sched_note_task(m, state, job, task, now_ns);
	if (unlikely(state->failing_task) && task == state->failing_task) {
		state->failing_task = 0;
		ending = ENDING_FAULT;
	}
	/* No fence has named its slot. Ends come in order too, so it can join its ring now. */
	if (job && job->kind == RING_AMBIGUOUS && job->neutral_name && !state->saw_timeline) {
		state->saw_unnamed_slot = true;
		sched_resolve(m, state, job, 0, job->neutral_name, 0);
	}
	if (!job || !job->handed_ns) {
		if (job)
			state->stranger_done_ns = now_ns;
		if (now_ns > state->first_ns + SCHED_SETTLING_NS)
			note_anomaly(&state->health[SCHED_JOBS], ANOMALY_UNPAIRED);
	} else if (job->kind == RING_CONTESTED && sched_driver_times_jobs(m)) {
		run_hide(m, job->engine);
	} else if (job->kind != RING_IGNORED) {
		sched_account(m, state, job, task, ending, now_ns);
	}
	pending_delete(job);
}

VERIFIED_ONCE_WITH(sched, sched_on_done, (u64 a, u64 b, u32 task, u32 ending),
		   (struct pending_key){ a, b }, task, ending)

/* The fields of the scheduler's events. A new event's tag is 0, and an old one's this. */
#define SCHED_OLD 1

enum {
	JOB_DEVICE,  /* in old text, the entity */
	JOB_CONTEXT, /* in old text, the job's id */
	JOB_FENCE,   /* its number; in old events, its address */
	JOB_RING,
	JOB_IN_FLIGHT,
};

MODEL_FN struct pending_key sched_key(const struct event *event)
{
	return (struct pending_key){ event->tag ? KEY_FENCE_ADDRESS : event->value[JOB_CONTEXT],
				     event->value[JOB_FENCE] };
}

MODEL_FN struct ring_identity sched_event_ring(struct model *m, struct sched_state *state,
					       const struct event *event)
{
	if (event->tag)
		return ring_identify(m, &state->names, event->string[0], NULL);
	return ring_identify(m, &state->names, event->string[1], event->string[0]);
}
