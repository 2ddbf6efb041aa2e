// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * The DRM scheduler through its events' arguments, which are the same under both sets of names.
 * Unlike a record, they give the device on every kernel, and the job's error.
 */
#include "kernel/side.h"

#include <bpf/bpf_core_read.h>

#include "gpu_scheduler.h"
#include "kernel/pending.h"
#include "kernel/record.h"
#include "sched/jobs.h"

#define read_pointer(field) ((typeof(field))record_number(&(field), config.word_size, false))
#define read_int(field) ((s32)record_number(&(field), sizeof(s32), false))

MODEL_FN struct pending_key key_of(const struct drm_sched_fence *fence)
{
	return (struct pending_key){ KEY_FENCE_ADDRESS, (u64)fence };
}

MODEL_FN u32 jobs_in_flight(struct drm_gpu_scheduler *scheduler)
{
	struct drm_gpu_scheduler___jobs *older = (void *)scheduler;

	if (bpf_core_field_exists(scheduler->credit_count))
		return read_int(scheduler->credit_count);
	return read_int(older->hw_rq_count);
}

/* Two slots may race for a free place. The loser takes the next one with its next job. */
MODEL_FN u32 neutral_name(const struct drm_gpu_scheduler *scheduler)
{
	for (u32 i = 0; i < PANFROST_SLOTS; i++) {
		if (!sched.schedulers[i])
			sched.schedulers[i] = (u64)scheduler;
		if (sched.schedulers[i] == (u64)scheduler)
			return sched.neutral_names[i];
	}
	return 0;
}

SEC("raw_tp")
int job_queue(u64 *arguments)
{
	struct drm_sched_job *job = (void *)arguments[0];

	sched_on_queue(MODEL, &sched, key_of(read_pointer(job->s_fence)),
		       bpf_get_current_pid_tgid() >> 32);
	return 0;
}

SEC("raw_tp")
int job_run(u64 *arguments)
{
	struct drm_sched_job *job = (void *)arguments[0];
	struct drm_gpu_scheduler *scheduler = read_pointer(job->sched);
	_Alignas(8) char ring[EVENT_STRING_SIZE] = { 0 }, device[EVENT_STRING_SIZE] = { 0 };
	struct ring_identity identity;

	bpf_probe_read_kernel_str(ring, sizeof(ring), read_pointer(scheduler->name));
	if (bpf_core_field_exists(scheduler->dev)) {
		struct device *dev = read_pointer(scheduler->dev);

		if (dev)
			bpf_probe_read_kernel_str(device, sizeof(device),
						  read_pointer(dev->kobj.name));
	}
	identity = ring_identify(MODEL, &sched.names, ring, device);
	if (identity.kind == RING_AMBIGUOUS && !sched.saw_timeline)
		identity.neutral_name = neutral_name(scheduler);
	sched_on_run(MODEL, &sched, key_of(read_pointer(job->s_fence)), identity,
		     jobs_in_flight(scheduler), bpf_get_current_pid_tgid());
	return 0;
}

#define ERROR_CANCELED (-125)

/* After a timeout a job has no hardware fence, and the error is on the scheduler's own. */
MODEL_FN enum sched_ending ending_of(struct drm_sched_fence *fence)
{
	struct dma_fence *hardware = read_pointer(fence->parent);
	s32 error = hardware ? read_int(hardware->error) : read_int(fence->finished.error);

	if (error >= 0)
		return ENDING_PLAIN;
	return !hardware || error == ERROR_CANCELED ? ENDING_ABORTED : ENDING_FAULT;
}

SEC("raw_tp")
int job_done(u64 *arguments)
{
	struct drm_sched_fence *fence = (void *)arguments[0];

	sched_on_done_once(KEY_FENCE_ADDRESS, (u64)fence, bpf_get_current_pid_tgid(),
			   ending_of(fence));
	return 0;
}
