// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The slots. Each runs its jobs one after another, and ends them from a hard interrupt. */
#include <linux/dma-fence.h>
#include <linux/pm_runtime.h>
#include <linux/slab.h>

#include "schedsim.h"

static struct slot {
	spinlock_t lock;
	spinlock_t fence_lock;
	struct hrtimer timer;
	struct list_head jobs;
	u64 fence_context;
	u64 busy_ns;
} slots[GPUSIM_SLOTS];

static const char *fence_name(struct dma_fence *fence)
{
	return gpu.shape->name;
}

static const struct dma_fence_ops fence_ops = {
	.get_driver_name = fence_name,
	.get_timeline_name = fence_name,
};

static void begin(struct slot *slot, struct job *job, u64 now_ns)
{
	u64 due_ns = now_ns + div_u64(job->work_ns * NOMINAL_MHZ, READ_ONCE(gpu.mhz));

	job->start_ns = now_ns;
	hrtimer_start(&slot->timer, ns_to_ktime(due_ns), HRTIMER_MODE_ABS_HARD);
}

static void log_run(const struct job *job)
{
	const struct context *owner = job->context;

	truth_write("run", job->fails ? "fault" : "done",
		    &(struct truth_job){ owner->comm, job->submit_ns, owner->pid, owner->id,
					 job->serial, job->slot },
		    job->start_ns, job->end_ns, 0);
}

static enum hrtimer_restart job_ended(struct hrtimer *timer)
{
	struct slot *slot = container_of(timer, struct slot, timer);
	struct job *job, ended;

	spin_lock(&slot->lock);
	job = list_first_entry(&slot->jobs, struct job, on_slot);
	job->end_ns = ktime_get_ns();
	slot->busy_ns += job->end_ns - job->start_ns;
	list_del(&job->on_slot);
	/* The scheduler may free the job as soon as its fence has signalled. */
	ended = *job;
	if (ended.fails)
		dma_fence_set_error(ended.fence, -EIO);
	if (!gpu.shape->profiling_bit || gpu.profiling & gpu.shape->profiling_bit)
		atomic64_add(ended.end_ns - ended.start_ns, &ended.context->busy_ns[ended.slot]);
	if (!list_empty(&slot->jobs))
		begin(slot, list_first_entry(&slot->jobs, struct job, on_slot), ended.end_ns);
	log_run(&ended);
	/* Under the lock, so that ends keep their order when the timer moves to another CPU. */
	dma_fence_signal(ended.fence);
	if (gpu.shape->retired)
		gpu.shape->retired(&ended);
	spin_unlock(&slot->lock);

	dma_fence_put(ended.fence);
	pm_runtime_mark_last_busy(gpu.dev);
	pm_runtime_put_autosuspend(gpu.dev);
	return HRTIMER_NORESTART;
}

struct dma_fence *hardware_run(struct job *job)
{
	struct slot *slot = &slots[job->slot];
	struct dma_fence *fence = kzalloc(sizeof(*fence), GFP_KERNEL);
	static atomic64_t numbers;

	if (!fence)
		return ERR_PTR(-ENOMEM);
	dma_fence_init(fence, &fence_ops, &slot->fence_lock, slot->fence_context,
		       atomic64_inc_return(&numbers));
	job->fence = dma_fence_get(fence);
	pm_runtime_get_sync(gpu.dev);
	if (gpu.shape->flushed)
		gpu.shape->flushed(job);
	spin_lock_irq(&slot->lock);
	if (list_empty(&slot->jobs))
		begin(slot, job, ktime_get_ns());
	list_add_tail(&job->on_slot, &slot->jobs);
	spin_unlock_irq(&slot->lock);
	return fence;
}

u64 hardware_busy_ns(void)
{
	struct slot *slot;
	u64 most_ns = 0;

	for (slot = slots; slot < slots + GPUSIM_SLOTS; slot++) {
		const struct job *job;

		spin_lock_irq(&slot->lock);
		job = list_first_entry_or_null(&slot->jobs, struct job, on_slot);
		most_ns = max(most_ns, slot->busy_ns + (job ? ktime_get_ns() - job->start_ns : 0));
		spin_unlock_irq(&slot->lock);
	}
	return most_ns;
}

void hardware_init(void)
{
	u64 context = dma_fence_context_alloc(GPUSIM_SLOTS);
	struct slot *slot;

	for (slot = slots; slot < slots + GPUSIM_SLOTS; slot++) {
		spin_lock_init(&slot->lock);
		spin_lock_init(&slot->fence_lock);
		INIT_LIST_HEAD(&slot->jobs);
		slot->fence_context = context++;
#ifdef HAS_HRTIMER_SETUP
		hrtimer_setup(&slot->timer, job_ended, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_HARD);
#else
		hrtimer_init(&slot->timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_HARD);
		slot->timer.function = job_ended;
#endif
	}
}

void hardware_exit(void)
{
	unsigned int i;

	for (i = 0; i < GPUSIM_SLOTS; i++)
		hrtimer_cancel(&slots[i].timer);
}
