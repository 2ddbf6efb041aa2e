/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Jobs from kbase's sysgraph events alone, which no option turns off. A soft-stop has no event, so
 * it is inferred from what follows, and runs are estimates.
 */
#pragma once

#include "ktrace/slots.h"
#include "model/pending.h"

/* A pending entry, under its context and its number. */
struct sysgraph_atom {
	u64 arrived_ns;
	u32 pid;
	u32 has_run;
};

struct sysgraph_state {
	struct source_health health;
	struct job_slots jobs;
	u64 idle_ns[JOB_SLOTS]; /* when the driver said that nothing runs, or 0 */
	u32 submit_message;	/* 1, or 2 in r25 to r29; 0 until it is known */
	u32 unused;
};

#define SYSGRAPH_ARRIVE 0
/* These count from SUBMIT. */
#define SYSGRAPH_TO_COMPLETE 1
#define SYSGRAPH_TO_POST 2
#define SYSGRAPH_TO_INACTIVE 4

MODEL_FN u64 sysgraph_identity(u32 context, u32 number)
{
	return (u64)context << 32 | number;
}

/* `subject` is an atom's number, but for INACTIVE a slot. Only ARRIVE is in the owner's task. */
MODEL_FN void sysgraph_on_atom(struct model *m, struct sysgraph_state *state, u32 message,
			       u32 context, u32 subject, u32 pid)
{
	u32 step = state->submit_message ? message - state->submit_message : 0;
	u64 *idle_ns = &state->idle_ns[bounded(subject, JOB_SLOTS)];
	struct sysgraph_atom *atom;

	if (message == SYSGRAPH_ARRIVE) {
		atom = pending_put(m, sysgraph_identity(context, subject), 0);
		if (atom)
			*atom = (struct sysgraph_atom){ side_now(m), pid };
	} else if (step == SYSGRAPH_TO_POST) {
		pending_delete(pending_find(m, sysgraph_identity(context, subject), 0));
	} else if (step == SYSGRAPH_TO_INACTIVE && subject < JOB_SLOTS && !*idle_ns &&
		   state->jobs.slots[bounded(subject, JOB_SLOTS)].depth) {
		*idle_ns = side_now(m);
	}
}

MODEL_FN void sysgraph_note_run(struct model *m, const struct job_slot *slot,
				const struct slot_job *job, u64 start_ns)
{
	struct sysgraph_atom *atom = pending_find(m, job->identity, 0);

	if (!atom || atom->has_run || atom->arrived_ns > start_ns)
		return;
	atom->has_run = true;
	job_waited(m, slot->engine, job->owner, atom->arrived_ns, start_ns);
}

MODEL_FN void sysgraph_soft_stop(struct model *m, struct job_slot *slot, u64 end_ns)
{
	end_ns = later_of(end_ns, engine_at(m, slot->engine)->since_ns);
	sysgraph_note_run(m, slot, &slot->head, run_end(m, slot->engine, end_ns, SPAN_PREEMPTED));
	job_count(m, METRIC_JOB_PREEMPTIONS | METRIC_ESTIMATE, slot->engine, slot->head.owner, 1);
	slot->ended_ns = end_ns;
	slot_promote(m, slot);
}

MODEL_FN void sysgraph_submit(struct model *m, struct sysgraph_state *state, struct job_slot *slot,
			      u64 identity, u64 idle_ns)
{
	const struct sysgraph_atom *atom = pending_find(m, identity, 0);
	u32 pid = atom ? atom->pid : 0;

	slot_drop_next(slot, identity);
	if (idle_ns && slot->depth)
		slot->depth = 1;
	if (slot->depth && (idle_ns || slot->depth == 2 || slot->head.identity == identity))
		sysgraph_soft_stop(m, slot, idle_ns ? idle_ns : side_now(m));
	slot_submit(m, slot, &state->health, pid, identity);
}

MODEL_FN void sysgraph_complete(struct model *m, struct sysgraph_state *state,
				struct job_slot *slot, u64 identity, u64 idle_ns)
{
	const struct sysgraph_atom *atom;
	struct slot_job job;
	u64 start_ns;

	if (slot->depth == 2 && slot->next.identity == identity)
		sysgraph_soft_stop(m, slot, slot->next.submit_ns);
	else if (idle_ns && slot->depth)
		slot->depth = 1;
	start_ns = slot_end(m, slot, &state->health, identity, JOB_DONE, &job);
	if (!start_ns)
		return;
	sysgraph_note_run(m, slot, &job, start_ns);
	atom = pending_find(m, identity, 0);
	if (atom && atom->arrived_ns <= start_ns)
		job_completed(m, slot->engine, job.owner, atom->arrived_ns, slot->ended_ns);
}

MODEL_FN void sysgraph_on_slot(struct model *m, struct sysgraph_state *state, u32 message,
			       u32 context, u32 number, u32 slot_number)
{
	struct job_slot *slot = slots_enter(m, &state->jobs, &state->health, slot_number);
	u64 *told_idle_ns = &state->idle_ns[bounded(slot_number, JOB_SLOTS)];
	u64 identity = sysgraph_identity(context, number), idle_ns = *told_idle_ns;

	if (!slot)
		return;
	*told_idle_ns = 0;
	/* 2 is in both numberings. Of an atom that we saw arrive, the first word is a SUBMIT. */
	if (message != 2)
		state->submit_message = message == 1 ? 1 : 2;
	else if (!state->submit_message && pending_find(m, identity, 0))
		state->submit_message = 2;
	if (message == state->submit_message)
		sysgraph_submit(m, state, slot, identity, idle_ns);
	else if (message == state->submit_message + SYSGRAPH_TO_COMPLETE)
		sysgraph_complete(m, state, slot, identity, idle_ns);
}
