// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Fires the CSF ktrace events under r51's names. */
#include <linux/moduleparam.h>

#include "csf.h"
#include "ktrace_classes.h"

#define CREATE_TRACE_POINTS
#include "csf_r51_events.h"

#define FIRE(event) trace_mali_##event(kctx->kbdev, kctx, NULL, 0)

/* The firmware's processor sleeps when idle, where it would be halted. */
static bool mcu_sleeps;
module_param(mcu_sleeps, bool, 0444);

void csf_trace(enum group_step step, const struct kbase_context *kctx)
{
	switch (step) {
	case GROUP_KICKED:
		FIRE(GROUP_SCHEDULE);
		break;
	case GROUP_MADE_RUNNABLE:
		FIRE(CSF_GROUP_RUNNABLE);
		FIRE(GROUP_RUNNABLE_INSERT);
		break;
	case GROUP_STARTED:
		FIRE(CSG_SLOT_START_REQ);
		FIRE(CSG_SLOT_RUNNING);
		fallthrough;
	case GROUP_TICKED:
		FIRE(CSF_GROUP_RUNNABLE);
		break;
	case GROUP_STOPPED:
		FIRE(CSG_SLOT_STOP_REQ);
		FIRE(CSG_SLOT_STOPPED);
		break;
	case GROUP_SUSPENDED:
		FIRE(CSF_GROUP_SUSPENDED);
		break;
	case GROUP_CLEANED:
		FIRE(CSG_SLOT_IDLE_CLEAR);
		trace_mali_CSG_SLOT_CLEANED(kctx->kbdev, kctx, NULL, kctx->group.last_csg_nr);
		break;
	case GROUP_DESCHEDULED:
		FIRE(GROUP_DESCHEDULE);
		break;
	case GROUP_IDLE:
		FIRE(CSG_SLOT_IDLE_SET);
		break;
	case GROUP_KILLED:
		FIRE(CSF_GROUP_FAULT_EVICTED);
		break;
	case GROUP_FAULTED:
		FIRE(CSI_INTERRUPT_FAULT);
		break;
	case GROUP_TIMED_OUT:
		FIRE(CSG_INTERRUPT_PROGRESS_TIMER_EVENT);
		break;
	}
}

/* The numbers are the driver's own for the MCU's states. */
static void power_note(const struct note *note)
{
	enum note_kind kind = note->kind;

	if (kind == NOTE_RESET) {
		trace_mali_SCHEDULER_RESET_START(NULL, 0);
	} else if (kind == NOTE_POWER_UP_ASKED) {
		trace_mali_PM_GPU_ON(NULL, 0);
		if (!mcu_sleeps)
			trace_mali_PM_MCU_PEND_ON_RELOAD(NULL, 1);
	} else if (kind == NOTE_POWER_UP) {
		trace_mali_PM_MCU_ON_HWCNT_ENABLE(NULL, 3);
		trace_mali_PM_MCU_ON(NULL, 4);
	} else if (kind == NOTE_POWER_DOWN_ASKED && mcu_sleeps) {
		trace_mali_PM_MCU_ON_SLEEP_INITIATE(NULL, 20);
	} else if (kind == NOTE_POWER_DOWN_ASKED) {
		trace_mali_PM_MCU_ON_HALT(NULL, 7);
	} else if (kind == NOTE_POWER_DOWN) {
		if (mcu_sleeps)
			trace_mali_PM_MCU_IN_SLEEP(NULL, 23);
		else
			trace_mali_PM_MCU_OFF(NULL, 0);
		trace_mali_PM_GPU_OFF(NULL, 0);
	}
}

#define GROUP_PLAYER(event)                                                                     \
	PLAYER(event, NULL,                                                                     \
	       &(struct kbase_context){ .tgid = v[0], .id = v[1], .group.csg_nr = v[3] }, NULL, \
	       v[5])
GROUP_PLAYER(mali_GROUP_SCHEDULE)
GROUP_PLAYER(mali_GROUP_DESCHEDULE)
GROUP_PLAYER(mali_GROUP_RUNNABLE_INSERT)
GROUP_PLAYER(mali_CSF_GROUP_RUNNABLE)
GROUP_PLAYER(mali_CSF_GROUP_SUSPENDED)
GROUP_PLAYER(mali_CSG_SLOT_START_REQ)
GROUP_PLAYER(mali_CSG_SLOT_RUNNING)
GROUP_PLAYER(mali_CSG_SLOT_STOP_REQ)
GROUP_PLAYER(mali_CSG_SLOT_STOPPED)
GROUP_PLAYER(mali_CSG_SLOT_CLEANED)
PLAYER(mali_PM_GPU_ON, NULL, v[2])
PLAYER(mali_PM_GPU_OFF, NULL, v[2])
PLAYER(mali_PM_MCU_PEND_ON_RELOAD, NULL, v[2])
PLAYER(mali_PM_MCU_ON_HWCNT_ENABLE, NULL, v[2])
PLAYER(mali_PM_MCU_ON, NULL, v[2])
PLAYER(mali_PM_MCU_ON_HALT, NULL, v[2])
PLAYER(mali_PM_MCU_OFF, NULL, v[2])

static const struct playable playables[] = {
	PLAYABLE(mali_GROUP_SCHEDULE),
	PLAYABLE(mali_GROUP_DESCHEDULE),
	PLAYABLE(mali_GROUP_RUNNABLE_INSERT),
	PLAYABLE(mali_CSF_GROUP_RUNNABLE),
	PLAYABLE(mali_CSF_GROUP_SUSPENDED),
	PLAYABLE(mali_CSG_SLOT_START_REQ),
	PLAYABLE(mali_CSG_SLOT_RUNNING),
	PLAYABLE(mali_CSG_SLOT_STOP_REQ),
	PLAYABLE(mali_CSG_SLOT_STOPPED),
	PLAYABLE(mali_CSG_SLOT_CLEANED),
	PLAYABLE(mali_PM_GPU_ON),
	PLAYABLE(mali_PM_GPU_OFF),
	PLAYABLE(mali_PM_MCU_PEND_ON_RELOAD),
	PLAYABLE(mali_PM_MCU_ON_HWCNT_ENABLE),
	PLAYABLE(mali_PM_MCU_ON),
	PLAYABLE(mali_PM_MCU_ON_HALT),
	PLAYABLE(mali_PM_MCU_OFF),
	{},
};

const struct family csf_names_family = { .note = power_note, .playables = playables };
