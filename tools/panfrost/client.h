/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Puts the simulator's jobs to the real Panfrost, through its own ioctls, for tools/sim/gpusim.h.
 * A process has one context. Failures are negative errno.
 */
#ifndef PANFROST_CLIENT_H
#define PANFROST_CLIENT_H

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "module/descriptor.h"

/* Only the model's module has this parameter, so a real GPU never gets these jobs. */
#define PANFROST_MODEL "/sys/module/panfrost/parameters/power_up_us"
#define PANFROST_JOBS (GPUSIM_MAX_JOBS + 1)
#define PANFROST_HEAP_BYTES (256 << 20)
#define PANFROST_UNMAPPED 0xf0000000

#define PANFROST_CALL(number, request) \
	(ioctl(panfrost.fd, _IOWR('d', number, typeof(request)), &(request)) ? -errno : 0)

struct panfrost_buffer {
	uint32_t size, flags, handle, unused;
	uint64_t address;
};

static struct panfrost_context {
	int fd;
	/* One for each slot: jobs that share a buffer wait for each other. */
	struct panfrost_buffer lists[2];
	struct descriptor *descriptors[2];
	struct panfrost_buffer heap;
	uint32_t grown;
	uint32_t submitted, finished;
	uint32_t syncs[PANFROST_JOBS];
	char comm[16];
} panfrost __attribute__((unused)) = { -1 };

static inline int panfrost_create(struct panfrost_buffer *buffer, uint32_t size, uint32_t flags)
{
	*buffer = (struct panfrost_buffer){ size, flags };
	return PANFROST_CALL(0x42, *buffer);
}

static inline int panfrost_create_list(unsigned int slot)
{
	size_t size = PANFROST_JOBS * sizeof(struct descriptor);
	int error = panfrost_create(&panfrost.lists[slot], size, 0);
	struct {
		uint32_t handle, flags;
		uint64_t offset;
	} map = { panfrost.lists[slot].handle };

	error = error ? error : PANFROST_CALL(0x43, map);
	if (error)
		return error;
	panfrost.descriptors[slot] =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, panfrost.fd,
		     (off_t)map.offset);
	return panfrost.descriptors[slot] == MAP_FAILED ? -errno : 0;
}

/* Holds as many MiB as a variable of the environment says. */
static inline int panfrost_hold(const char *variable, uint32_t purgeable)
{
	const char *mib = getenv(variable);
	struct panfrost_buffer buffer = { 0 };
	int error = mib ? panfrost_create(&buffer, strtoul(mib, NULL, 10) << 20, 0) : 0;
	struct {
		uint32_t handle, purgeable, retained;
	} advice = { buffer.handle, purgeable };

	return error || !mib ? error : PANFROST_CALL(0x48, advice);
}

static inline int panfrost_open(void)
{
	int comm = open("/proc/self/comm", O_RDONLY | O_CLOEXEC), error;
	char path[64];
	glob_t nodes;

	panfrost = (struct panfrost_context){ -1 };
	if (read(comm, panfrost.comm, sizeof(panfrost.comm) - 1) > 0)
		panfrost.comm[strcspn(panfrost.comm, "\n")] = '\0';
	close(comm);
	if (glob("/sys/devices/platform/fde60000.gpu/drm/renderD*", 0, NULL, &nodes))
		return -ENODEV;
	snprintf(path, sizeof(path), "/dev/dri%s", strrchr(nodes.gl_pathv[0], '/'));
	globfree(&nodes);
	panfrost.fd = open(path, O_RDWR | O_CLOEXEC);
	/* A heap's flags say that it grows, and holds no code. */
	error = panfrost.fd < 0 ? -errno : panfrost_create(&panfrost.heap, PANFROST_HEAP_BYTES, 3);
	error = error ? error : panfrost_create_list(0);
	error = error ? error : panfrost_create_list(1);
	error = error ? error : panfrost_hold("PANFROST_MIB", 0);
	error = error ? error : panfrost_hold("PANFROST_PURGEABLE_MIB", 1);
	return error ? error : panfrost.fd;
}

static inline int panfrost_wait(unsigned long outstanding)
{
	for (; panfrost.submitted - panfrost.finished > outstanding; panfrost.finished++) {
		struct {
			uint64_t handles;
			int64_t until_ns;
			uint32_t count, flags, first, unused;
		} wait = { (uintptr_t)&panfrost.syncs[panfrost.finished % PANFROST_JOBS], INT64_MAX,
			   1 };
		int error = PANFROST_CALL(0xc3, wait);

		if (error)
			return error;
	}
	return 0;
}

/* A job that is to fault and to fail touches an address outside every buffer. */
static inline int panfrost_describe(const struct gpusim_job *job, struct descriptor *descriptor)
{
	uint32_t touches = (job->fault_pages * 4096ULL + HEAP_STEP - 1) / HEAP_STEP;
	uint64_t touch_at = panfrost.heap.address + (uint64_t)panfrost.grown * HEAP_STEP;
	struct timespec now;

	if (job->flags & GPUSIM_FAIL)
		touch_at = PANFROST_UNMAPPED;
	else
		panfrost.grown += touches;
	clock_gettime(CLOCK_MONOTONIC, &now);
	*descriptor = (struct descriptor){ job->work_ns,
					   now.tv_sec * 1000000000ULL + now.tv_nsec,
					   touch_at,
					   touches,
					   job->flags,
					   getpid(),
					   panfrost.submitted + 1 };
	memcpy(descriptor->comm, panfrost.comm, sizeof(panfrost.comm));
	return panfrost.grown > PANFROST_HEAP_BYTES / HEAP_STEP ? -ENOMEM : 0;
}

static inline int panfrost_submit(struct gpusim_job *job)
{
	unsigned int place = panfrost.submitted % PANFROST_JOBS, slot = job->slot != 0;
	uint32_t buffers[] = { panfrost.lists[slot].handle, panfrost.heap.handle };
	struct {
		uint32_t handle, flags;
		int32_t fd, unused;
	} sync = { panfrost.syncs[place] };
	struct {
		uint64_t address, waits;
		uint32_t wait_count, signal;
		uint64_t buffers;
		uint32_t buffer_count, is_fragment;
	} submit = { panfrost.lists[slot].address + place * sizeof(struct descriptor),
		     .buffers = (uintptr_t)buffers, .buffer_count = job->fault_pages ? 2 : 1,
		     .is_fragment = !slot };
	int error = panfrost_wait(PANFROST_JOBS - 1);

	if (!error && !sync.handle)
		error = PANFROST_CALL(0xbf, sync);
	submit.signal = panfrost.syncs[place] = sync.handle;
	error = error ? error : panfrost_describe(job, &panfrost.descriptors[slot][place]);
	error = error ? error : PANFROST_CALL(0x40, submit);
	panfrost.submitted += !error;
	if (error || !(job->flags & GPUSIM_FENCE))
		return error;
	sync.flags = 1; /* as a sync_file */
	error = PANFROST_CALL(0xc1, sync);
	job->fence_fd = sync.fd;
	return error;
}

#endif
