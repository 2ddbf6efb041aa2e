// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * Panfrost's hardware fences by their type. For a record of dma_fence_init the kernel copies two
 * names out of every fence that anyone makes, which costs more than all else of a job.
 */
#include "kernel/structs.h"

#include "drm.h"
#include "gpu_scheduler.h"
#include "kernel/pending.h"
#include "sched/jobs.h"

MODEL_FN bool is_panfrost(const struct drm_device *device)
{
	const struct drm_driver *driver;

	if (likely((u64)device == sched.fence_device))
		return true;
	driver = pointer_at(&device->driver);
	if (u64_at(pointer_at(&driver->name)) != PANFROST_WORD)
		return false;
	sched.fence_device = (u64)device;
	return true;
}

/* Behind any other fence lie other things. Panfrost's has its device, and its number again. */
SEC("raw_tp")
int fence_made(u64 *arguments)
{
	const struct panfrost_fence *fence = (void *)arguments[0];
	const struct drm_device *device = pointer_at(&fence->dev);

	if (device && u64_at(&fence->seqno) == u64_at(&fence->base.seqno) && is_panfrost(device))
		sched_on_slot_fence(MODEL, &sched, u32_at(&fence->queue),
				    bpf_get_current_pid_tgid());
	return 0;
}
