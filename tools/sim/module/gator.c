// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Fires the gator events as kbase r51 does. */
#include <linux/moduleparam.h>

#include "gator.h"
#include "sim.h"

#define CREATE_TRACE_POINTS
#include "gator_events.h"

/* An erratum keeps L2 and the tiler on for good on a G52 and its kin. */
static bool l2_powers_off;
module_param(l2_powers_off, bool, 0644);

/* On CSF, releases before r47 tell the masks at their own changes of state. */
static bool csf_masks;
module_param(csf_masks, bool, 0644);

static void report_power(u32 gpu, bool l2, bool shaders)
{
	trace_mali_pm_status(gpu, DOMAIN_L2, l2);
	trace_mali_pm_status(gpu, DOMAIN_SHADER, shaders ? SHADER_CORES : 0);
	trace_mali_pm_status(gpu, DOMAIN_TILER, l2);
}

/* Firmware powers the cores only afterwards. */
static void report_csf_power(u32 gpu, bool l2)
{
	trace_mali_pm_status(gpu, DOMAIN_L2, l2);
	trace_mali_pm_status(gpu, DOMAIN_SHADER, 0);
	trace_mali_pm_status(gpu, DOMAIN_TILER, 0);
}

/* A request carries the mask that it expects, and looks like any other status. */
static void job_manager_note(const struct note *note)
{
	const struct job *job = note->job;
	u32 gpu = note->kbdev->id;

	switch (note->kind) {
	case NOTE_SUBMITTED:
		trace_mali_job_slots_event(gpu, JOB_START(job->asked.slot), note->kctx->tgid,
					   note->kctx->pid, job->atom_id);
		break;
	case NOTE_SOFT_STOPPED:
		trace_mali_job_slots_event(gpu, JOB_SOFT_STOPPED(job->asked.slot), 0, 0, 0);
		break;
	case NOTE_COMPLETED:
		trace_mali_job_slots_event(gpu, JOB_STOP(job->asked.slot), 0, 0, 0);
		break;
	case NOTE_POWER_UP_ASKED:
		trace_mali_pm_status(gpu, DOMAIN_TILER, 1);
		report_power(gpu, true, false);
		report_power(gpu, true, false);
		trace_mali_pm_status(gpu, DOMAIN_SHADER, SHADER_CORES);
		break;
	case NOTE_POWER_UP:
		report_power(gpu, true, true);
		report_power(gpu, true, true);
		break;
	case NOTE_POWER_CHECKED:
		report_power(gpu, true, true);
		break;
	case NOTE_POWER_DOWN_ASKED:
		trace_mali_pm_status(gpu, DOMAIN_SHADER, 0);
		break;
	case NOTE_POWER_DOWN:
		if (l2_powers_off)
			trace_mali_pm_status(gpu, DOMAIN_L2, 0);
		report_power(gpu, !l2_powers_off, false);
		report_power(gpu, !l2_powers_off, false);
		break;
	default:
		break;
	}
}

static void gator_note(const struct note *note)
{
	if (note->kind == NOTE_PAGES_CHANGED)
		trace_mali_total_alloc_pages_change(note->kbdev->id, note->kbdev->pages);
	else if (note->kind == NOTE_FAULT_SERVED)
		trace_mali_page_fault_insert_pages(note->kbdev->id, note->kctx->as_nr,
						   note->job->asked.fault_pages);
	else if (!(sim_traits & TRAIT_FIRMWARE))
		job_manager_note(note);
	else if (csf_masks && (note->kind == NOTE_POWER_UP || note->kind == NOTE_POWER_DOWN))
		report_csf_power(note->kbdev->id, note->kind == NOTE_POWER_UP);
}

PLAYER(mali_job_slots_event, v[0], v[1], v[2], v[3], v[4])
PLAYER(mali_pm_status, v[0], v[1], v[2])
PLAYER(mali_page_fault_insert_pages, v[0], v[1], v[2])
PLAYER(mali_total_alloc_pages_change, v[0], v[1])

static const struct playable playables[] = {
	PLAYABLE(mali_job_slots_event),
	PLAYABLE(mali_pm_status),
	PLAYABLE(mali_page_fault_insert_pages),
	PLAYABLE(mali_total_alloc_pages_change),
	{},
};

const struct family gator_family = { .note = gator_note, .playables = playables };
