// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Fires the CSF ktrace events under r36's names. It has none for the MCU or a group's state. */
#include "csf.h"
#include "ktrace_classes.h"

#define CREATE_TRACE_POINTS
#include "csf_r36_events.h"

#define FIRE(event) trace_mali_##event(kctx->kbdev, kctx, NULL, 0)

void csf_trace(enum group_step step, const struct kbase_context *kctx)
{
	if (step == GROUP_KICKED) {
		FIRE(GROUP_SCHEDULE);
	} else if (step == GROUP_MADE_RUNNABLE) {
		FIRE(GROUP_INSERT_RUNNABLE);
	} else if (step == GROUP_STARTED) {
		FIRE(CSG_SLOT_START);
		FIRE(CSG_SLOT_STARTED);
	} else if (step == GROUP_STOPPED) {
		FIRE(CSG_SLOT_STOP);
		FIRE(CSG_SLOT_STOPPED);
	} else if (step == GROUP_CLEANED) {
		trace_mali_CSG_SLOT_CLEANED(kctx->kbdev, kctx, NULL, kctx->group.last_csg_nr);
	} else if (step == GROUP_DESCHEDULED) {
		FIRE(GROUP_DESCHEDULE);
	} else if (step == GROUP_FAULTED) {
		FIRE(CSI_FAULT_INTERRUPT);
	} else if (step == GROUP_TIMED_OUT) {
		FIRE(CSG_PROGRESS_TIMER_INTERRUPT);
	}
}

static void power_note(const struct note *note)
{
	if (note->kind == NOTE_POWER_UP_ASKED)
		trace_mali_PM_GPU_ON(NULL, 0);
	else if (note->kind == NOTE_POWER_DOWN)
		trace_mali_PM_GPU_OFF(NULL, 0);
}

const struct family csf_names_family = { .note = power_note };
