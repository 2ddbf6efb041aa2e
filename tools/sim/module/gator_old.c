// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Fires the gator events as kbase r8 does. */
#include <linux/moduleparam.h>

#include "gator.h"
#include "sim.h"

#define CREATE_TRACE_POINTS
#include "gator_old_events.h"

/* Rockchip's Midgard driver has the platform cut the power, and leaves the cores "on". */
static bool never_off;
module_param(never_off, bool, 0644);

static void report_power(bool on)
{
	trace_mali_pm_status(DOMAIN_L2, on);
	trace_mali_pm_status(DOMAIN_SHADER, on ? SHADER_CORES : 0);
	trace_mali_pm_status(DOMAIN_TILER, on);
}

static void gator_old_note(const struct note *note)
{
	const struct job *job = note->job;

	switch (note->kind) {
	case NOTE_SUBMITTED:
		trace_mali_job_slots_event(JOB_START(job->asked.slot), note->kctx->tgid,
					   note->kctx->pid, job->atom_id);
		break;
	case NOTE_SOFT_STOPPED:
		trace_mali_job_slots_event(JOB_SOFT_STOPPED(job->asked.slot), 0, 0, 0);
		break;
	case NOTE_COMPLETED:
		trace_mali_job_slots_event(JOB_STOP(job->asked.slot), 0, 0, 0);
		break;
	case NOTE_POWER_UP_ASKED:
		trace_mali_pm_power_on(DOMAIN_L2, 1);
		trace_mali_pm_power_on(DOMAIN_TILER, 1);
		trace_mali_pm_power_on(DOMAIN_SHADER, SHADER_CORES);
		break;
	case NOTE_POWER_UP_IRQ:
		/* The first STARTs come before the status that says the cores are on. */
		report_power(true);
		break;
	case NOTE_POWER_DOWN_ASKED:
		if (never_off)
			break;
		trace_mali_pm_power_off(DOMAIN_TILER, 1);
		trace_mali_pm_power_off(DOMAIN_SHADER, SHADER_CORES);
		trace_mali_pm_power_off(DOMAIN_L2, 1);
		break;
	case NOTE_POWER_DOWN:
		report_power(never_off);
		break;
	case NOTE_PAGES_CHANGED:
		trace_mali_total_alloc_pages_change(note->kbdev->pages);
		break;
	case NOTE_SPACE_TAKEN:
		trace_mali_mmu_as_in_use(note->kctx->as_nr);
		break;
	case NOTE_SPACE_RELEASED:
		trace_mali_mmu_as_released(note->kctx->as_nr);
		break;
	case NOTE_FAULT_SERVED:
		trace_mali_page_fault_insert_pages(note->kctx->as_nr, job->asked.fault_pages);
		break;
	default:
		break;
	}
}

/* The first value is the GPU's number, which this layout leaves out. */
PLAYER(mali_job_slots_event, v[1], v[2], v[3], v[4])
PLAYER(mali_pm_status, v[1], v[2])
PLAYER(mali_pm_power_on, v[1], v[2])
PLAYER(mali_pm_power_off, v[1], v[2])
PLAYER(mali_mmu_as_in_use, v[1])
PLAYER(mali_mmu_as_released, v[1])
PLAYER(mali_page_fault_insert_pages, v[1], v[2])
PLAYER(mali_total_alloc_pages_change, v[1])

static const struct playable playables[] = {
	PLAYABLE(mali_job_slots_event),
	PLAYABLE(mali_pm_status),
	PLAYABLE(mali_pm_power_on),
	PLAYABLE(mali_pm_power_off),
	PLAYABLE(mali_mmu_as_in_use),
	PLAYABLE(mali_mmu_as_released),
	PLAYABLE(mali_page_fault_insert_pages),
	PLAYABLE(mali_total_alloc_pages_change),
	{},
};

const struct family gator_old_family = {
	.note = gator_old_note,
	.playables = playables,
	.gpuinfo = "Mali-G71 4 cores r0p0 0x6000",
	.traits = TRAIT_OLD_SCHEDULER,
};
