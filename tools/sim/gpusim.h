/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A client of the simulated GPU, all in this header. Failures are negative errno. */
#ifndef GPUSIM_H
#define GPUSIM_H

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "../panfrost/client.h"
#include "module/gpusim_abi.h"

static inline int gpusim_open_as(unsigned int gpu, int mode)
{
	char path[64];
	int fd;

	/* This name exists for no real GPU, whose driver must never get our ioctls. */
	if (access("/proc/gpusim", F_OK))
		return -ENODEV;
	snprintf(path, sizeof(path), "/dev/mali%u", gpu);
	fd = open(path, mode | O_CLOEXEC);
	if (fd < 0 && errno == ENOENT && gpu == 0)
		fd = open(access("/dev/gpusim", F_OK) ? "/proc/gpusim-node" : "/dev/gpusim",
			  mode | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

/* Makes a context on GPU number `gpu`, owned by the calling process. Close it to end it. */
static inline int gpusim_open(unsigned int gpu)
{
	return access(PANFROST_MODEL, F_OK) ? gpusim_open_as(gpu, O_RDWR) : panfrost_open();
}

static inline int gpusim_submit(int context, struct gpusim_job *job)
{
	if (context == panfrost.fd)
		return panfrost_submit(job);
	return ioctl(context, GPUSIM_SUBMIT, job) ? -errno : 0;
}

/* Submits a job and returns its fence, a sync_file that serves as IN_FENCE_FD. */
static inline int gpusim_submit_fenced(int context, struct gpusim_job job)
{
	int error;

	job.flags |= GPUSIM_FENCE;
	error = gpusim_submit(context, &job);
	return error ? error : job.fence_fd;
}

/* Waits until at most `outstanding` jobs of the context are unfinished. */
static inline int gpusim_wait(int context, unsigned long outstanding)
{
	if (context == panfrost.fd)
		return panfrost_wait(outstanding);
	return ioctl(context, GPUSIM_WAIT, outstanding) ? -errno : 0;
}

#endif
