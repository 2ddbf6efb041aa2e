/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Jobs and power from the ktrace events of a job-manager kbase. */
#pragma once

#include "ktrace/slots.h"
#include "model/domain.h"
#include "model/event.h"
#include "model/pending.h"

enum {
	KTRACE_JOBS,
	KTRACE_POWER,
	KTRACE_SOURCES
};

/* In the order of the driver's list. */
enum ktrace_event {
	KTRACE_SUBMIT,
	KTRACE_DONE,
	KTRACE_EVICTED,
	KTRACE_RESET,
	KTRACE_SHADERS_ASKED_ON,
	KTRACE_SHADERS_ASKED_OFF,
	KTRACE_SHADERS,
};

/* Before r27 the first two are absent, so all jobs have one unknown owner. */
enum {
	KTRACE_TGID,
	KTRACE_CONTEXT,
	KTRACE_SLOT,
	KTRACE_INFO
};

#define KTRACE_CODE_DONE 1
#define KTRACE_CODE_SOFT_STOPPED 3

/* A pending entry, under the atom's name. */
struct ktrace_atom {
	u64 arrived_ns;
	u64 stopped_ns; /* the end of its last run, or 0 */
};

struct ktrace_state {
	struct source_health health[KTRACE_SOURCES];
	struct job_slots jobs;
	struct domain shaders;
	u32 on_name;
	u32 off_name;
	u32 has_waits;
	u32 unused;
};

MODEL_FN u32 ktrace_atom_name(u32 context, u32 number)
{
	return 1U << 31 | context << 8 | (number & 0xff);
}

/* sysgraph, from r25 on. The number of ARRIVE is the same in every release. */
MODEL_FN void ktrace_on_sysgraph(struct model *m, u32 message, u32 context, u32 number)
{
	struct ktrace_atom *atom =
		message ? NULL : pending_put(m, ktrace_atom_name(context, number), 0);

	if (atom)
		atom->arrived_ns = side_now(m);
}

/* sysgraph_gpu: the first one after a submission names the atom that was submitted. */
MODEL_FN void ktrace_on_sysgraph_gpu(struct ktrace_state *state, u32 context, u32 number,
				     u32 slot_number)
{
	struct job_slot *slot = &state->jobs.slots[bounded(slot_number, JOB_SLOTS)];
	struct slot_job *newest = slot->depth == 2 ? &slot->next : &slot->head;

	if (slot_number < JOB_SLOTS && !newest->atom)
		newest->atom = ktrace_atom_name(context, number);
}

MODEL_FN void ktrace_end(struct model *m, struct ktrace_state *state, struct job_slot *slot,
			 u64 context, enum job_ending ending)
{
	struct slot_job job = { 0 };
	u64 start_ns = slot_end(m, slot, &state->health[KTRACE_JOBS], context, ending, &job);
	struct ktrace_atom *atom = job.atom ? pending_find(m, job.atom, 0) : NULL;

	if (!atom || later_of(atom->arrived_ns, atom->stopped_ns) > start_ns)
		return;
	state->has_waits = true;
	if (atom->stopped_ns)
		job_count(m, METRIC_JOB_PREEMPTED, slot->engine, job.owner,
			  start_ns - atom->stopped_ns);
	else
		job_waited(m, slot->engine, job.owner, atom->arrived_ns, start_ns);
	atom->stopped_ns = slot->ended_ns;
	if (ending == JOB_PREEMPTED)
		return;
	job_completed(m, slot->engine, job.owner, atom->arrived_ns, slot->ended_ns);
	pending_delete(atom);
}

MODEL_FN void ktrace_job_event(struct model *m, void *opaque_state, const struct event *event)
{
	struct ktrace_state *state = opaque_state;
	struct source_health *health = &state->health[KTRACE_JOBS];
	struct job_slot *slot = slots_enter(m, &state->jobs, health, event->value[KTRACE_SLOT]);
	u64 context = event->value[KTRACE_TGID] << 32 | (u32)event->value[KTRACE_CONTEXT];
	u64 code = event->value[KTRACE_INFO];

	if (!slot)
		return;
	if (event->tag == KTRACE_SUBMIT) {
		slot_submit(m, slot, health, event->value[KTRACE_TGID], context);
		return;
	}
	/* Any end but a plain one also takes the same context's job out of NEXT, unannounced. */
	if (event->tag == KTRACE_EVICTED ||
	    (code != KTRACE_CODE_DONE && slot->head.identity == context))
		slot_drop_next(slot, context);
	if (event->tag == KTRACE_DONE)
		ktrace_end(m, state, slot, context,
			   code == KTRACE_CODE_DONE	    ? JOB_DONE :
			   code == KTRACE_CODE_SOFT_STOPPED ? JOB_PREEMPTED :
							      JOB_FAILED);
}

/* The jobs that a reset kills get no JM_JOB_DONE. */
MODEL_FN void ktrace_reset(struct model *m, void *opaque_state, const struct event *event)
{
	struct ktrace_state *state = opaque_state;
	struct source_health *health = &state->health[KTRACE_JOBS];

	gpu_was_reset(m, lone_gpu_number(m, &state->jobs.gpu), side_now(m));
	for (u32 number = 0; number < JOB_SLOTS; number++) {
		struct job_slot *slot = &state->jobs.slots[number];

		if (!slot->depth || !slots_enter(m, &state->jobs, health, number))
			continue;
		slot->depth = 1;
		ktrace_end(m, state, slot, slot->head.identity, JOB_FAILED);
	}
}

/* Only the shaders: the tiler's events say "unavailable" of one that stays powered. */
MODEL_FN void ktrace_power_event(struct model *m, void *opaque_state, const struct event *event)
{
	struct ktrace_state *state = opaque_state;
	bool on = event->value[KTRACE_INFO];
	u64 now_ns = side_now(m);

	if (event->tag == KTRACE_SHADERS && !on)
		slots_clear(m, &state->jobs);
	if (event->tag != KTRACE_SHADERS) {
		domain_ask(&state->shaders, event->tag == KTRACE_SHADERS_ASKED_ON, now_ns);
		return;
	}
	state->health[KTRACE_POWER].last_ns = now_ns;
	domain_settle(m, &state->shaders, lone_gpu_number(m, &state->jobs.gpu),
		      on ? state->on_name : state->off_name, on, now_ns);
}
