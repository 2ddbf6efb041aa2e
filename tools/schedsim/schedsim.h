/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A simulated GPU under the kernel's own DRM scheduler. */
#ifndef SCHEDSIM_H
#define SCHEDSIM_H

#include <drm/drm_device.h>
#include <drm/drm_file.h>
#include <drm/gpu_scheduler.h>
#include <linux/hrtimer.h>
#include <linux/sched.h>

#include "gpusim_abi.h"
#include "truth.h"

#define NOMINAL_MHZ 800

struct job;
struct context;

/* How one real driver uses the scheduler. The functions are optional. */
struct shape {
	const char *name;
	const char *gpu_driver;		   /* of the GPU's device, if the card belongs to another */
	const char *card_driver;	   /* of that other */
	const char *rings[GPUSIM_SLOTS];   /* NULL for a slot that it lacks */
	const char *engines[GPUSIM_SLOTS]; /* in fdinfo */
	unsigned int in_flight;
	unsigned int profiling_bit; /* 0 for no switch */
	bool scheduler_per_queue;
	bool has_fdinfo;

	void (*submitted)(const struct job *job);
	void (*flushed)(const struct job *job);
	void (*retired)(const struct job *job);
	void (*power_changed)(bool on);
	void (*clock_changed)(unsigned long hertz);
	void (*memory_changed)(pid_t pid, u64 bytes, u64 total_bytes);
};

/* An open file. */
struct context {
	struct drm_sched_entity entities[GPUSIM_SLOTS];
	struct drm_gpu_scheduler schedulers[GPUSIM_SLOTS]; /* with scheduler_per_queue */
	char names[GPUSIM_SLOTS][48];
	struct mutex submit_lock;
	atomic_t unfinished;
	atomic_t unfreed;
	atomic64_t busy_ns[GPUSIM_SLOTS];
	u64 bytes;
	u32 id;
	pid_t pid;
	char comm[TASK_COMM_LEN];
};

struct job {
	struct drm_sched_job base;
	struct dma_fence_cb on_finished;
	struct list_head on_slot;
	struct context *context;
	struct dma_fence *fence;
	u64 work_ns;
	u64 submit_ns;
	u64 start_ns;
	u64 end_ns;
	u32 slot;
	u32 serial;
	pid_t thread;
	bool fails;
};

struct gpu {
	const struct shape *shape;
	struct device *dev;
	struct device *card_dev;
	unsigned int mhz;
	unsigned int profiling;
};

extern struct gpu gpu;

/* Each module has one of these. NULL if it cannot play that driver. */
const struct shape *shape_find(const char *name);

int jobs_init(void);
void jobs_exit(void);
int jobs_open(struct context *context);
void jobs_close(struct context *context);
long jobs_submit(struct context *context, struct gpusim_job __user *request);
long jobs_wait(struct context *context, unsigned long outstanding);

void hardware_init(void);
void hardware_exit(void);

/* Returns the job's hardware fence. */
struct dma_fence *hardware_run(struct job *job);

/* The busiest slot's total, the job in flight included. */
u64 hardware_busy_ns(void);

int clock_init(void);
void clock_exit(void);

#endif
