// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The driver's side of the DRM scheduler: schedulers, entities and jobs. */
#include <linux/file.h>
#include <linux/moduleparam.h>
#include <linux/slab.h>
#include <linux/sync_file.h>
#include <linux/uaccess.h>

#include "schedsim.h"

#define LONGEST_JOB_NS (60ULL * NSEC_PER_SEC)

static bool numbered_queues = true;
module_param(numbered_queues, bool, 0444);

static struct drm_gpu_scheduler schedulers[GPUSIM_SLOTS];
static DECLARE_WAIT_QUEUE_HEAD(progress);

static struct dma_fence *run_job(struct drm_sched_job *base)
{
	struct job *job = container_of(base, struct job, base);

	/* As real drivers do for a job with nothing in it. */
	return job->work_ns ? hardware_run(job) : NULL;
}

static void free_job(struct drm_sched_job *base)
{
	struct job *job = container_of(base, struct job, base);
	struct context *context = job->context;

	/* This waits for the callback, which may still be running. */
	dma_fence_remove_callback(&base->s_fence->finished, &job->on_finished);
	drm_sched_job_cleanup(base);
	kfree(job);
	atomic_dec(&context->unfreed);
	wake_up_all(&progress);
}

#ifndef HAS_JOB_ARM
static struct dma_fence *no_dependency(struct drm_sched_job *job, struct drm_sched_entity *entity)
{
	return NULL;
}
#endif

static const struct drm_sched_backend_ops backend = {
#ifndef HAS_JOB_ARM
	.dependency = no_dependency,
#endif
	.run_job = run_job,
	.free_job = free_job,
};

static int scheduler_init(struct drm_gpu_scheduler *scheduler, const char *name)
{
#ifdef HAS_INIT_ARGS
	const struct drm_sched_init_args arguments = {
		.ops = &backend,
#ifdef HAS_NUM_RQS
		.num_rqs = DRM_SCHED_PRIORITY_COUNT,
#endif
		.credit_limit = gpu.shape->in_flight,
		.timeout = MAX_SCHEDULE_TIMEOUT,
		.name = name,
		.dev = gpu.card_dev,
	};

	return drm_sched_init(scheduler, &arguments);
#else
	return drm_sched_init(scheduler, &backend, gpu.shape->in_flight, 0, MAX_SCHEDULE_TIMEOUT,
			      name);
#endif
}

static void schedulers_fini(struct drm_gpu_scheduler *first)
{
	unsigned int slot;

	for (slot = 0; slot < GPUSIM_SLOTS; slot++)
		if (first[slot].ready)
			drm_sched_fini(&first[slot]);
}

int jobs_init(void)
{
	unsigned int slot;
	int error = 0;

	for (slot = 0; slot < GPUSIM_SLOTS && !error; slot++)
		if (gpu.shape->rings[slot] && !gpu.shape->scheduler_per_queue)
			error = scheduler_init(&schedulers[slot], gpu.shape->rings[slot]);
	if (error)
		jobs_exit();
	return error;
}

void jobs_exit(void)
{
	schedulers_fini(schedulers);
}

static int open_slot(struct context *context, unsigned int slot)
{
	struct drm_gpu_scheduler *scheduler = &schedulers[slot];
	char *name = context->names[slot];
	int error = 0;

	if (gpu.shape->scheduler_per_queue) {
		scheduler = &context->schedulers[slot];
		snprintf(name, sizeof(context->names[slot]), numbered_queues ? "%s-%u-1-%u" : "%s",
			 gpu.shape->rings[slot], context->id, slot);
		error = scheduler_init(scheduler, name);
	}
	return error ?:
		       drm_sched_entity_init(&context->entities[slot], DRM_SCHED_PRIORITY_NORMAL,
					     &scheduler, 1, NULL);
}

int jobs_open(struct context *context)
{
	unsigned int slot;
	int error = 0;

	mutex_init(&context->submit_lock);
	for (slot = 0; slot < GPUSIM_SLOTS && !error; slot++)
		if (gpu.shape->rings[slot])
			error = open_slot(context, slot);
	if (error)
		jobs_close(context);
	return error;
}

/* The scheduler drops the queued jobs of a process that was killed. Those in flight run on. */
void jobs_close(struct context *context)
{
	unsigned int slot;

	for (slot = 0; slot < GPUSIM_SLOTS; slot++)
		if (context->entities[slot].rq)
			drm_sched_entity_destroy(&context->entities[slot]);
	wait_event(progress, !atomic_read(&context->unfreed));
	schedulers_fini(context->schedulers);
}

static void job_finished(struct dma_fence *fence, struct dma_fence_cb *callback)
{
	atomic_dec(&container_of(callback, struct job, on_finished)->context->unfinished);
	wake_up_all(&progress);
}

static int job_init(struct job *job, struct drm_sched_entity *entity)
{
	int error;

#if defined(HAS_CLIENT_ID)
	error = drm_sched_job_init(&job->base, entity, 1, job->context, job->context->id);
#elif defined(HAS_CREDITS)
	error = drm_sched_job_init(&job->base, entity, 1, job->context);
#else
	error = drm_sched_job_init(&job->base, entity, job->context);
#endif
#ifdef HAS_JOB_ARM
	if (!error)
		drm_sched_job_arm(&job->base);
#endif
	return error;
}

/* Returns the job's finished fence. */
static struct dma_fence *push(struct job *job)
{
	struct drm_sched_entity *entity = &job->context->entities[job->slot];
	struct dma_fence *finished;
	int error = job_init(job, entity);

	if (error) {
		kfree(job);
		return ERR_PTR(error);
	}
	finished = dma_fence_get(&job->base.s_fence->finished);
	atomic_inc(&job->context->unfinished);
	atomic_inc(&job->context->unfreed);
	dma_fence_add_callback(finished, &job->on_finished, job_finished);
	job->submit_ns = ktime_get_ns();
	if (gpu.shape->submitted)
		gpu.shape->submitted(job);
#ifdef HAS_JOB_ARM
	drm_sched_entity_push_job(&job->base);
#else
	drm_sched_entity_push_job(&job->base, entity);
#endif
	return finished;
}

static int export_fence(struct dma_fence *fence, struct gpusim_job __user *request)
{
	int fd = get_unused_fd_flags(O_CLOEXEC);
	struct sync_file *sync;

	if (fd < 0)
		return fd;
	sync = put_user(fd, &request->fence_fd) ? NULL : sync_file_create(fence);
	if (!sync) {
		put_unused_fd(fd);
		return -EFAULT;
	}
	fd_install(fd, sync->file);
	return 0;
}

long jobs_submit(struct context *context, struct gpusim_job __user *request)
{
	static atomic_t serials;
	struct dma_fence *finished;
	struct gpusim_job asked;
	struct job *job;
	int error;

	if (copy_from_user(&asked, request, sizeof(asked)))
		return -EFAULT;
	if (asked.slot >= GPUSIM_SLOTS || !gpu.shape->rings[asked.slot] || asked.fault_pages ||
	    asked.work_ns > LONGEST_JOB_NS || asked.flags & ~(GPUSIM_FENCE | GPUSIM_FAIL))
		return -EINVAL;
	job = kzalloc(sizeof(*job), GFP_KERNEL);
	if (!job)
		return -ENOMEM;
	job->context = context;
	job->work_ns = asked.work_ns;
	job->slot = asked.slot;
	job->serial = atomic_inc_return(&serials);
	job->thread = current->pid;
	job->fails = asked.flags & GPUSIM_FAIL;

	mutex_lock(&context->submit_lock);
	finished = push(job);
	mutex_unlock(&context->submit_lock);
	if (IS_ERR(finished))
		return PTR_ERR(finished);
	error = asked.flags & GPUSIM_FENCE ? export_fence(finished, request) : 0;
	dma_fence_put(finished);
	return error;
}

long jobs_wait(struct context *context, unsigned long outstanding)
{
	return wait_event_interruptible(progress, atomic_read(&context->unfinished) <= outstanding);
}
