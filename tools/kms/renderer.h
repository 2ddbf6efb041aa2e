/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Where fences come from: any simulated GPU that takes GPUSIM_SUBMIT. Failures are negative errno. */
#pragma once

#include "../sim/client/client.h"

/* A process with a context on the GPU. All zeros is one that has not started. */
struct renderer {
	int context;
	int socket; /* to the process that submits, if that is not the caller */
};

/* `device` is NULL for the simulated kbase GPU. With a `name`, a new process of it submits. */
int renderer_start(struct renderer *renderer, const char *device, const char *name);

/* Returns the job's fence. */
int renderer_submit(struct renderer *renderer, struct gpusim_job job);

/* Has the other process submit a job. Returns when it has, or with `finish` when it is done. */
int renderer_ask(struct renderer *renderer, struct gpusim_job job, bool finish);

int fence_wait(int fence);

/* 0 while it has not signalled. */
uint64_t fence_signalled_ns(int fence);
