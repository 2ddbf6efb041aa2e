/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What CO-RE reads of the DRM scheduler, and of Panfrost under it. */
#pragma once

#include "model/types.h"

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

typedef struct {
	int counter;
} atomic_t;

struct kobject {
	const char *name;
};

struct device {
	struct kobject kobj;
};

struct dma_fence {
	u64 seqno;
	int error;
};

struct panfrost_fence {
	struct dma_fence base;
	struct drm_device *dev;
	u64 seqno;
	int queue; /* its slot */
};

struct drm_gpu_scheduler {
	const char *name;
	struct device *dev; /* not in 5.10 */
	atomic_t credit_count;
};

/* Before jobs had credits. */
struct drm_gpu_scheduler___jobs {
	atomic_t hw_rq_count;
};

struct drm_sched_fence {
	struct dma_fence finished;
	struct dma_fence *parent;
};

struct drm_sched_job {
	struct drm_gpu_scheduler *sched;
	struct drm_sched_fence *s_fence;
};

#pragma clang attribute pop
