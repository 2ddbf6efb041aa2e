// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Fires the ktrace events of a job-manager kbase r51. */
#include "gator.h"
#include "ktrace_classes.h"
#include "sim.h"

#define CREATE_TRACE_POINTS
#include "ktrace_events.h"

#define REMOVED_FROM_NEXT 0xc000

static void report_end(const struct job *job)
{
	static const u8 codes[] = {
		[END_DONE] = 1,
		[END_FAULT] = 0x42,
		[END_SOFT_STOP] = 3,
		[END_HARD_STOP] = 4,
	};

	if (job->ending != END_RESET)
		trace_mali_JM_JOB_DONE(job->kctx, job->asked.slot, codes[job->ending]);
}

static void ktrace_note(const struct note *note)
{
	switch (note->kind) {
	case NOTE_SUBMITTED:
		trace_mali_JM_SUBMIT(note->kctx, note->job->asked.slot, SHADER_CORES);
		break;
	case NOTE_MARKED_FOR_RETURN:
		trace_mali_JM_MARK_FOR_RETURN_TO_JS(note->kctx, note->job->asked.slot,
						    REMOVED_FROM_NEXT);
		break;
	case NOTE_RUN_ENDED:
		report_end(note->job);
		break;
	case NOTE_RESET:
		trace_mali_JM_BEGIN_RESET_WORKER(NULL, 0, 0);
		break;
	case NOTE_POWER_UP_ASKED:
		trace_mali_PM_PWRON_TILER(NULL, 1);
		trace_mali_PM_CORES_CHANGE_AVAILABLE_TILER(NULL, 1);
		trace_mali_PM_PWRON(NULL, SHADER_CORES);
		break;
	case NOTE_POWER_UP:
		trace_mali_PM_CORES_CHANGE_AVAILABLE(NULL, SHADER_CORES);
		break;
	case NOTE_POWER_DOWN_ASKED:
		trace_mali_PM_PWROFF(NULL, SHADER_CORES);
		trace_mali_PM_CORES_CHANGE_AVAILABLE(NULL, 0);
		break;
	case NOTE_POWER_DOWN:
		trace_mali_PM_CORES_CHANGE_AVAILABLE_TILER(NULL, 0);
		break;
	default:
		break;
	}
}

PLAYER(mali_JM_SUBMIT, PLAYED_CONTEXT(v), v[2], v[3])
PLAYER(mali_JM_JOB_DONE, PLAYED_CONTEXT(v), v[2], v[3])
PLAYER(mali_JM_MARK_FOR_RETURN_TO_JS, PLAYED_CONTEXT(v), v[2], v[3])
PLAYER(mali_PM_PWRON, NULL, v[2])
PLAYER(mali_PM_PWROFF, NULL, v[2])
PLAYER(mali_PM_PWRON_TILER, NULL, v[2])
PLAYER(mali_PM_CORES_CHANGE_AVAILABLE, NULL, v[2])
PLAYER(mali_PM_CORES_CHANGE_AVAILABLE_TILER, NULL, v[2])

static const struct playable playables[] = {
	PLAYABLE(mali_JM_SUBMIT),
	PLAYABLE(mali_JM_JOB_DONE),
	PLAYABLE(mali_JM_MARK_FOR_RETURN_TO_JS),
	PLAYABLE(mali_PM_PWRON),
	PLAYABLE(mali_PM_PWROFF),
	PLAYABLE(mali_PM_PWRON_TILER),
	PLAYABLE(mali_PM_CORES_CHANGE_AVAILABLE),
	PLAYABLE(mali_PM_CORES_CHANGE_AVAILABLE_TILER),
	{},
};

const struct family ktrace_family = { .note = ktrace_note, .playables = playables };
