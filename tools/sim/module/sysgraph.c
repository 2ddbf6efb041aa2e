// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Fires kbase's sysgraph events, in either numbering of their messages. */
#include <linux/moduleparam.h>

#include "sim.h"

enum sysgraph_msg {
	SGR_ARRIVE,
	SGR_SUBMIT,
	SGR_COMPLETE,
	SGR_POST,
	SGR_ACTIVE,
	SGR_INACTIVE,
};

#define CREATE_TRACE_POINTS
#include "sysgraph_events.h"

/* r25 to r29 have a message for "dependencies resolved" at 1, which moves the rest up. */
#define SGR_DEP_RES 1
static bool sysgraph_r25;
module_param(sysgraph_r25, bool, 0644);

static enum sysgraph_msg numbered(enum sysgraph_msg message)
{
	return message + (sysgraph_r25 && message != SGR_ARRIVE);
}

/* The real driver reports the slots from its utilisation code, which leaves compute-only out. */
static void report_slots(const struct kbase_device *kbdev)
{
	unsigned int slot;

	for (slot = 0; slot < GPUSIM_SLOTS; slot++) {
		if (!kbdev->slots[slot].head)
			trace_sysgraph(numbered(SGR_INACTIVE), 0, slot);
		else if (slot != 2)
			trace_sysgraph(numbered(SGR_ACTIVE), 0, slot);
	}
}

static void sysgraph_note(const struct note *note)
{
	const struct job *job = note->job;

	if (sim_traits & TRAIT_FIRMWARE)
		return;
	switch (note->kind) {
	case NOTE_ARRIVED:
		trace_sysgraph(SGR_ARRIVE, note->kctx->id, job->atom_id);
		if (sysgraph_r25)
			trace_sysgraph(SGR_DEP_RES, note->kctx->id, job->atom_id);
		break;
	case NOTE_SUBMITTED:
		trace_sysgraph_gpu(numbered(SGR_SUBMIT), note->kctx->id, job->atom_id,
				   job->asked.slot);
		break;
	case NOTE_COMPLETED:
		trace_sysgraph_gpu(numbered(SGR_COMPLETE), note->kctx->id, job->atom_id,
				   job->asked.slot);
		break;
	case NOTE_POSTED:
		trace_sysgraph(numbered(SGR_POST), note->kctx->id, job->atom_id);
		break;
	case NOTE_SLOTS_CHANGED:
		report_slots(note->kbdev);
		break;
	default:
		break;
	}
}

PLAYER(sysgraph, numbered(v[0]), v[1], v[2])
PLAYER(sysgraph_gpu, numbered(v[0]), v[1], v[2], v[3])

static const struct playable playables[] = { PLAYABLE(sysgraph), PLAYABLE(sysgraph_gpu), {} };

const struct family sysgraph_family = { .note = sysgraph_note, .playables = playables };
