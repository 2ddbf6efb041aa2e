// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Page faults, served through functions that have kbase's names and arguments, for kprobes. */
#include "sim.h"

void kbase_mmu_interrupt(struct kbase_device *kbdev, u32 irq_stat);
void kbase_mmu_page_fault_worker(struct work_struct *data);

/* Two slots of one context share an address space, which serves one fault at a time. */
static void serve_next(struct kbase_device *kbdev, struct kbase_as *as)
{
	struct slot *slot;

	for (slot = kbdev->slots; slot < kbdev->slots + GPUSIM_SLOTS && !as->serving; slot++) {
		if (!slot->stalled || slot->head->kctx->as_nr != as->number)
			continue;
		as->serving = true;
		as->stalled = slot;
		as->fault_since_ns = ktime_get_ns();
		kbase_mmu_interrupt(kbdev, BIT(as->number));
	}
}

__probed void kbase_mmu_page_fault_worker(struct work_struct *data)
{
	struct kbase_as *as = container_of(data, struct kbase_as, work_pagefault);
	struct kbase_device *kbdev = container_of(as - as->number, struct kbase_device, as[0]);
	ktime_t served = 0;

	spin_lock_irq(&kbdev->hwaccess_lock);
	if (as->stalled)
		served = ns_to_ktime(as->fault_since_ns + as->stalled->head->asked.fault_ns);
	spin_unlock_irq(&kbdev->hwaccess_lock);

	while (ktime_before(ktime_get(), served)) {
		set_current_state(TASK_UNINTERRUPTIBLE);
		schedule_hrtimeout(&served, HRTIMER_MODE_ABS);
	}

	spin_lock_irq(&kbdev->hwaccess_lock);
	/* A reset may have taken the job meanwhile. */
	if (as->stalled) {
		struct job *job = as->stalled->head;

		sim_add_pages(job->kctx, job->asked.fault_pages);
		truth_fault(job, as->fault_since_ns);
		sim_note_job(job, NOTE_FAULT_SERVED);
		scheduler_resume(as->stalled);
	}
	as->stalled = NULL;
	as->serving = false;
	serve_next(kbdev, as);
	spin_unlock_irq(&kbdev->hwaccess_lock);
}

__probed void kbase_mmu_interrupt(struct kbase_device *kbdev, u32 irq_stat)
{
	queue_work(system_highpri_wq, &kbdev->as[__ffs(irq_stat)].work_pagefault);
}

static void mmu_note(const struct note *note)
{
	struct kbase_device *kbdev = note->kbdev;
	struct kbase_as *as;

	if (note->kind != NOTE_FAULT_RAISED)
		return;
	as = &kbdev->as[note->kctx->as_nr];
	if (!as->work_pagefault.func) {
		as->number = note->kctx->as_nr;
		INIT_WORK(&as->work_pagefault, kbase_mmu_page_fault_worker);
	}
	kbdev->slots[note->job->asked.slot].stalled = true;
	serve_next(kbdev, as);
}

const struct family mmu_family = { .note = mmu_note };
