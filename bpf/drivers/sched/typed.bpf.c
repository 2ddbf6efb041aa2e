// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * The DRM scheduler through its events' arguments, which are the same under both sets of names.
 * Unlike a record, they give the device on every kernel, and the job's error.
 */
#include "kernel/structs.h"

#include "gpu_scheduler.h"
#include "kernel/pending.h"
#include "sched/jobs.h"

MODEL_FN struct pending_key key_of(const struct drm_sched_fence *fence)
{
	return (struct pending_key){ KEY_FENCE_ADDRESS, (u64)fence };
}

MODEL_FN u32 jobs_in_flight(struct drm_gpu_scheduler *scheduler)
{
	struct drm_gpu_scheduler___jobs *older = (void *)scheduler;

	if (bpf_core_field_exists(scheduler->credit_count))
		return u32_at(&scheduler->credit_count);
	return u32_at(&older->hw_rq_count);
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

	sched_on_queue(MODEL, &sched, key_of(pointer_at(&job->s_fence)),
		       bpf_get_current_pid_tgid() >> 32);
	return 0;
}

/*
 * Reading names to their ends is dear. So a ring is first looked up by its device's address and the
 * bytes at its name, whatever follows that. Some drivers reuse a name's memory for another.
 */
MODEL_FN struct ring_identity ring_of(const struct drm_gpu_scheduler *scheduler)
{
	_Alignas(8) char ring[EVENT_STRING_SIZE], device[EVENT_STRING_SIZE] = { 0 };
	const struct device *dev =
		bpf_core_field_exists(scheduler->dev) ? pointer_at(&scheduler->dev) : NULL;
	const char *name = pointer_at(&scheduler->name);
	bool readable = !bpf_probe_read_kernel(ring, sizeof(ring), name);
	u64 hash = (string_hash(ring) + (u64)dev) * HASH_FACTOR >> 16 << 16;
	u64 *recent = &sched.names.recent[bounded(hash >> 48, RECENT_RINGS)],
	    known = *recent ^ hash;
	struct ring_identity identity = { known & 0xff, known >> 8 };

	if (likely(known >> 16 == 0))
		return identity;
	__builtin_memset(ring, 0, sizeof(ring));
	bpf_probe_read_kernel_str(ring, sizeof(ring), name);
	if (dev)
		bpf_probe_read_kernel_str(device, sizeof(device), pointer_at(&dev->kobj.name));
	identity = ring_identify(MODEL, &sched.names, ring, device);
	if (readable)
		*recent = hash | identity.kind << 8 | identity.engine;
	return identity;
}

SEC("raw_tp")
int job_run(u64 *arguments)
{
	struct drm_sched_job *job = (void *)arguments[0];
	struct drm_gpu_scheduler *scheduler;
	struct ring_identity identity;
	struct pending_key key;
	struct start start;

	start_read(&start, job);
	scheduler = start_pointer(&start, job, sched);
	key = key_of(start_pointer(&start, job, s_fence));
	identity = ring_of(scheduler);
	if (identity.kind == RING_AMBIGUOUS && !sched.saw_timeline)
		identity.neutral_name = neutral_name(scheduler);
	/* Only a ring that runs its jobs in order needs their count. */
	sched_on_run(MODEL, &sched, key, identity,
		     identity.kind < RING_FIRMWARE ? jobs_in_flight(scheduler) : 0,
		     bpf_get_current_pid_tgid());
	return 0;
}

#define ERROR_CANCELED (-125)

/* After a timeout a job has no hardware fence, and the error is on the scheduler's own. */
MODEL_FN enum sched_ending ending_of(struct drm_sched_fence *fence)
{
	struct dma_fence *hardware = pointer_at(&fence->parent);
	s32 error = (s32)u32_at(hardware ? &hardware->error : &fence->finished.error);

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
