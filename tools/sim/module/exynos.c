// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Fires the events that Exynos kernels add to kbase. The counters come only when played. */
#include "sim.h"

#define CREATE_TRACE_POINTS
#include "exynos_events.h"
#include "exynos_power_events.h"
#include "exynos_hwc_events.h"

static void exynos_note(const struct note *note)
{
	const struct kbase_context *kctx = note->kctx;
	const struct job *job = note->job;
	const char *kind = job && job->asked.slot ? "vertex-job" : "fragment-job";

	if (note->kind == NOTE_SUBMITTED)
		trace_mali_job_systrace_event_start(kind, kctx->tgid, kctx->pid, job->atom_id,
						    kctx->id);
	else if (note->kind == NOTE_COMPLETED || note->kind == NOTE_SOFT_STOPPED)
		trace_mali_job_systrace_event_stop(kind, kctx->tgid, kctx->pid, job->atom_id,
						   kctx->id);
}

PLAYER(mali_utilization_stats, v[0], v[1], v[2])
PLAYER(mali_hwc_GPU_ACTIVE, v[0])
PLAYER(mali_hwc_AXI_BEATS_READ, v[0])

static const struct playable playables[] = {
	PLAYABLE(mali_utilization_stats),
	PLAYABLE(mali_hwc_GPU_ACTIVE),
	PLAYABLE(mali_hwc_AXI_BEATS_READ),
	{},
};

const struct family exynos_family = { .note = exynos_note, .playables = playables };
