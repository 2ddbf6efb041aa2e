/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * msm's own events. From the Adreno 6xx on, a retired submit carries the GPU's own times of its
 * start and end. An older GPU's carries zeros, and its jobs are left to the scheduler's events.
 */
#pragma once

#include "model/domain.h"
#include "model/event.h"
#include "model/pending.h"
#include "model/ring.h"

#define MSM_RINGS 4
#define MSM_THREADS 32
#define MSM_LONGEST_NS (600 * NS_PER_S)
/* Text has times to a microsecond, so jobs that ran back to back may seem to overlap by this. */
#define MSM_TIE_ERROR_NS (2 * NS_PER_US)

enum {
	MSM_SOURCE_JOBS,
	MSM_SOURCE_POWER,
	MSM_SOURCES
};

/* The order of the driver's events. */
enum {
	MSM_SUBMIT,
	MSM_FLUSH,
	MSM_RETIRED,
	MSM_RESUME,
	MSM_SUSPEND,
};

enum {
	SUBMIT_ID,
	SUBMIT_THREAD, /* printed as pid */
	SUBMIT_RING,
	SUBMIT_TICKS, /* at the flush */
	SUBMIT_ELAPSED = SUBMIT_TICKS,
	SUBMIT_START_TICKS,
};

struct msm_job {
	u64 queued_ns; /* 0 if not seen */
	u64 flushed_ns;
	u64 flushed_ticks;
	u32 owner;
	u32 ticket;
};

struct msm_state {
	struct source_health health[MSM_SOURCES];
	struct ring rings[MSM_RINGS];
	u64 threads[MSM_THREADS]; /* recent submitters: a thread's id above its owner */
	struct domain power;
	u32 off_name;
	u32 on_name;
	u16 ring_names[MSM_RINGS];
	u16 engines[MSM_RINGS];
	u32 gpu;
	u32 claimed;
};

/* 0 for a ring that cannot be. */
MODEL_FN u32 msm_engine(struct model *m, struct msm_state *state, const struct event *event)
{
	u64 ring = bounded(event->value[SUBMIT_RING], MSM_RINGS);

	if (event->value[SUBMIT_RING] >= MSM_RINGS) {
		note_anomaly(&state->health[MSM_SOURCE_JOBS], ANOMALY_OUT_OF_RANGE);
		return 0;
	}
	if (unlikely(!state->engines[ring]))
		state->engines[ring] =
			engine_number(m, state->gpu, state->ring_names[ring], ENGINE_RING);
	return state->engines[ring];
}

/* Events name the submitting thread. Its process is known only from an event that it fired. */
MODEL_FN u32 msm_owner(struct model *m, struct msm_state *state, const struct event *event)
{
	u64 thread = (u32)event->value[SUBMIT_THREAD];
	u64 *recent = &state->threads[bounded(thread, MSM_THREADS)], known = *recent;

	if (thread == event->tid) {
		known = thread << 32 | owner_of(m, event_pid(event));
		*recent = known;
	}
	return thread && known >> 32 == thread ? (u32)known : OWNER_UNKNOWN;
}

/* Its jobs pass through the DRM scheduler too, and are ours once these events prove to carry times. */
MODEL_FN void msm_claim(struct model *m, struct msm_state *state)
{
	state->claimed = rank_claim(m, GPU_DEFAULT, RANK_DRIVER_RING);
}

/* Whether the scheduler's events have timed a job on a ring of this name. */
MODEL_FN bool msm_ring_is_timed(struct model *m, u32 engine)
{
	u32 name = ENGINE_NAME(engine_at(m, engine));

	for (u32 i = 1; i < MAX_ENGINES; i++)
		if (engine_at(m, i)->timed && ENGINE_NAME(engine_at(m, i)) == name)
			return true;
	return false;
}

MODEL_FN struct msm_job *msm_open_job(struct model *m, struct msm_state *state,
				      const struct event *event, u64 now_ns)
{
	u32 owner = msm_owner(m, state, event);
	struct msm_job *job = pending_put(m, 0, (u32)event->value[SUBMIT_ID]);

	if (job) {
		job->owner = owner;
		job->queued_ns = event->value[SUBMIT_THREAD] == event->tid ? now_ns : 0;
	}
	return job;
}

MODEL_FN void msm_on_submit(struct model *m, struct msm_state *state, const struct event *event)
{
	msm_open_job(m, state, event, side_now(m));
}

/* Before msm had the scheduler, this fired in the submitting thread. */
MODEL_FN void msm_on_flush(struct model *m, struct msm_state *state, const struct event *event)
{
	struct ring *ring = &state->rings[bounded(event->value[SUBMIT_RING], MSM_RINGS)];
	struct msm_job *job = pending_find(m, 0, (u32)event->value[SUBMIT_ID]);
	u32 engine = msm_engine(m, state, event);
	u64 now_ns = side_now(m);

	if (!job)
		job = msm_open_job(m, state, event, now_ns);
	if (!job || !engine)
		return;
	/* A recovery hands the same jobs over again. */
	if (!job->flushed_ns)
		job->ticket = ring_append(ring, job->owner);
	job->flushed_ns = now_ns;
	job->flushed_ticks = event->value[SUBMIT_TICKS];
	msm_claim(m, state);
	if (ring_is_next(ring, job->ticket))
		run_show(m, engine, job->owner, now_ns);
	state->health[MSM_SOURCE_JOBS].last_ns = now_ns;
}

/* Ticks run at 19.2 MHz. Each job's own flush ties them to our clock, so drift cannot build up. */
MODEL_FN u64 msm_end_ns(const struct msm_job *job, const struct event *event, u64 now_ns)
{
	u64 waited_ticks = event->value[SUBMIT_START_TICKS] - job->flushed_ticks;
	u64 end_ns = job->flushed_ns + waited_ticks * 625 / 12 + event->value[SUBMIT_ELAPSED];

	return job->flushed_ns && waited_ticks >> 40 == 0 && end_ns < now_ns ? end_ns : now_ns;
}

MODEL_FN void msm_account(struct model *m, struct msm_state *state, u32 engine,
			  const struct msm_job *job, const struct event *event, u64 now_ns)
{
	struct ring *ring = &state->rings[bounded(event->value[SUBMIT_RING], MSM_RINGS)];
	u64 elapsed_ns = event->value[SUBMIT_ELAPSED], end_ns = msm_end_ns(job, event, now_ns);

	run_hide(m, engine);
	if (elapsed_ns > MSM_LONGEST_NS || elapsed_ns >= end_ns) {
		note_anomaly(&state->health[MSM_SOURCE_JOBS], ANOMALY_OUT_OF_RANGE);
		end_ns = now_ns;
	} else {
		u64 overlap_ns = ring->last_done_ns - (end_ns - elapsed_ns), start_ns;

		if (overlap_ns <= MSM_TIE_ERROR_NS && end_ns + overlap_ns <= now_ns)
			end_ns += overlap_ns;
		start_ns = end_ns - elapsed_ns;
		run_record_united(m, engine, job->owner, start_ns, end_ns, 0);
		if (job->queued_ns)
			job_waited(m, engine, job->owner, job->queued_ns,
				   later_of(start_ns, job->queued_ns));
	}
	ring_advance(m, ring, engine, job->flushed_ns ? job->ticket : ring->finished - 1, end_ns);
	if (job->queued_ns)
		job_completed(m, engine, job->owner, job->queued_ns,
			      later_of(end_ns, job->queued_ns));
}

MODEL_FN void msm_on_retired(struct model *m, struct msm_state *state, const struct event *event)
{
	const struct msm_job *found = pending_find(m, 0, (u32)event->value[SUBMIT_ID]);
	struct msm_job job = { .owner = OWNER_UNKNOWN };
	u32 engine = msm_engine(m, state, event);
	u64 now_ns = side_now(m);
	bool ours = state->claimed;

	if (found) {
		job = *found;
		pending_delete(found);
	} else {
		job.owner = msm_owner(m, state, event);
	}
	if (!engine)
		return;
	state->health[MSM_SOURCE_JOBS].last_ns = now_ns;
	if (!ours)
		ours = !msm_ring_is_timed(m, engine);
	if (event->value[SUBMIT_START_TICKS])
		msm_claim(m, state);
	if (ours && state->claimed)
		msm_account(m, state, engine, &job, event, now_ns);
	else if (ours && job.queued_ns && job.queued_ns <= now_ns)
		job_completed(m, engine, job.owner, job.queued_ns, now_ns);
}

MODEL_FN void msm_on_power(struct model *m, struct msm_state *state, bool on)
{
	u64 now_ns = side_now(m);

	/* Only a GPU that slept resumes, so even the first is a power-up. */
	if (on && !state->power.state.clock)
		domain_settle(m, &state->power, state->gpu, state->off_name, false, now_ns);
	domain_settle(m, &state->power, state->gpu, on ? state->on_name : state->off_name, on,
		      now_ns);
	state->health[MSM_SOURCE_POWER].last_ns = now_ns;
}
