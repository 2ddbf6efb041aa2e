// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* What kbase calls when something goes wrong, under its names, for kprobes. */
#include "sim.h"

#define PROBED(name, ...)               \
	void name(__VA_ARGS__);         \
	__probed void name(__VA_ARGS__) \
	{                               \
		barrier();              \
	}

PROBED(kbase_gpu_irq_evict, struct kbase_device *kbdev, unsigned int slot)
PROBED(kbasep_reset_timeout_worker, struct work_struct *work)
PROBED(kbase_mmu_report_fault_and_kill, struct kbase_context *kctx)
PROBED(kbase_csf_event_add_error, struct kbase_context *kctx)

static void run_ended(struct job *job)
{
	bool fatal = job->ending == END_FAULT && job->asked.flags & GPUSIM_FATAL;

	if (job->ending != END_FAULT && job->ending != END_HARD_STOP)
		return;
	if (fatal)
		kbase_mmu_report_fault_and_kill(job->kctx);
	if (!(sim_traits & TRAIT_FIRMWARE)) {
		kbase_gpu_irq_evict(job->kctx->kbdev, job->asked.slot);
		return;
	}
	kbase_csf_event_add_error(job->kctx);
	/* The real driver tells an MMU fault twice. */
	if (fatal)
		kbase_csf_event_add_error(job->kctx);
}

static void errors_note(const struct note *note)
{
	if (note->kind == NOTE_RUN_ENDED)
		run_ended(note->job);
	else if (note->kind == NOTE_SOFT_STOPPED)
		kbase_gpu_irq_evict(note->kbdev, note->job->asked.slot);
	else if (note->kind == NOTE_RESET && !(sim_traits & TRAIT_FIRMWARE))
		kbasep_reset_timeout_worker(NULL);
}

const struct family errors_family = { .note = errors_note };
