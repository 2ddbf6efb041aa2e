/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What is kept of the DRM scheduler's jobs and rings, and of Panfrost under it. */
#pragma once

#include "model/pending.h"
#include "model/ring.h"
#include "sched/guesses.h"
#include "sched/names.h"

enum {
	SCHED_JOBS,
	SCHED_FAULTS,
	SCHED_SOURCES
};

/* A job's key is its fence's context and number, or one of these and what it says. */
#define KEY_FENCE_ADDRESS (~0ULL)
#define KEY_WORKER (~1ULL) /* by thread: the job that a worker is handing over */

struct sched_job {
	u64 queued_ns; /* 0 if that came before we did */
	u64 handed_ns;
	u32 owner;
	u32 worker;
	u32 ticket;
	u32 in_flight; /* on its ring at the hand-over, itself included; 0 if not told */
	u32 engine;
	u32 kind;
	u32 neutral_name;
	u32 behind_unseen;   /* it waits for a job whose end we cannot recognise */
	u32 behind_stranger; /* perhaps for one whose hand-over was lost */
	u32 fenced;	     /* 1 + its slot, once Panfrost has made its hardware fence */
};

enum {
	SLOT_FRAGMENT,
	SLOT_VERTEX,
	PANFROST_SLOTS = 3
};

struct panfrost_slot {
	u32 engine;
	/* The job that the last reset took off the slot. */
	u32 ticket;
	u64 began_ns;	/* its first run; 0 if there was no such job */
	u64 stopped_ns; /* 0 once it runs again */
};

/* The task that resets the GPU has stopped the workers and the interrupt. */
struct panfrost_reset {
	u64 timeout_ns; /* of a reset that is under way, or 0 */
	u64 stuck_ns;	/* when the driver gave up on stopping the slots, or 0 */
	u64 done_ns;
	u32 task;
	u32 slot; /* whose job hung */
};

/* The MMU's interrupt is masked while its thread works. */
struct panfrost_faults {
	struct devices devices;
	u64 since_ns; /* the interrupt, or the end of the fault before */
	u32 irq;      /* for the BPF feed */
	u32 waiting;  /* an interrupt has come, and nothing of its thread yet */
	u32 thread;
	u32 owed_fatal; /* a fatal fault whose owner the job's own fault will tell */
	u32 saw_irq;
	u32 saw_dma;
	u16 grow_name;
	u16 fatal_name;
};

struct sched_state {
	struct source_health health[SCHED_SOURCES];
	u64 first_ns;
	u64 stranger_done_ns; /* the last end of a job that we saw queued, and not handed over */
	struct ring_names names;
	u16 slot_names[4];
	u16 neutral_names[4];		/* for slots that are told apart, but not named */
	u64 schedulers[PANFROST_SLOTS]; /* their addresses, in the order of `neutral_names` */
	u64 fence_device;		/* the address of Panfrost's, once a fence has shown it */
	u32 saw_timeline;
	u32 saw_unnamed_slot;
	u32 key_offset;	   /* see records.bpf.c */
	u32 saw_ambiguous; /* a job finished whose ring stayed unknown */
	u32 job_thread;	   /* of Panfrost's job interrupt */
	u32 failing_task;  /* it has logged a job's fault, and ends that job next */
	struct panfrost_slot slots[PANFROST_SLOTS];
	struct panfrost_reset reset;
	struct panfrost_faults faults;
	struct ring rings[MAX_ENGINES];
	struct sched_guesses guesses;
};

#ifdef __bpf__
DRIVER_STATE(struct sched_state, sched);
#endif

MODEL_FN struct ring *sched_ring(struct sched_state *state, u32 engine)
{
	return &state->rings[bounded(engine, MAX_ENGINES)];
}

MODEL_FN struct panfrost_slot *panfrost_slot(struct sched_state *state, u32 number)
{
	return &state->slots[bounded(number, PANFROST_SLOTS)];
}

/* When the slot's job began, or 0 if it has none that we know of. */
MODEL_FN u64 panfrost_slot_since_ns(struct model *m, struct sched_state *state, u32 number)
{
	u32 engine = panfrost_slot(state, number)->engine;

	return engine ? engine_at(m, engine)->since_ns : 0;
}

MODEL_FN u32 panfrost_slot_owner(struct model *m, struct sched_state *state, u32 number)
{
	if (!panfrost_slot_since_ns(m, state, number))
		return OWNER_UNKNOWN;
	return ring_head_owner(sched_ring(state, panfrost_slot(state, number)->engine));
}

/* A machine has one Panfrost GPU. */
MODEL_FN u32 panfrost_gpu(struct model *m, struct sched_state *state)
{
	u32 engine = state->slots[SLOT_FRAGMENT].engine ?: state->slots[SLOT_VERTEX].engine;

	return engine ? ENGINE_GPU(engine_at(m, engine)) : state->names.default_gpu;
}

/* The order of the driver's events: those of Linux 6.17 on, those before, and Panfrost's. */
enum {
	SCHED_QUEUE,
	SCHED_RUN,
	SCHED_DONE,
	SCHED_OLD_QUEUE,
	SCHED_OLD_RUN,
	SCHED_OLD_DONE,
	SCHED_FENCE_INIT,
	SCHED_CONSOLE,
	SCHED_IRQ,
	SCHED_DMA_MAP,
	SCHED_RPM_USAGE,
};
