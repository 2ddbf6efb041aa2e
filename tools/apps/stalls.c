// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "stalls.h"

#include <linux/dma-buf.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <xf86drm.h>

#include "../sim/client/client.h"

/* From the kernel's vgem_drm.h, which libdrm does not ship. */
struct vgem_attach {
	uint32_t handle, flags, fence, unused;
};

struct vgem_signal {
	uint32_t fence, flags;
};

#define VGEM_ATTACH DRM_IOWR(DRM_COMMAND_BASE + 1, struct vgem_attach)
#define VGEM_SIGNAL DRM_IOW(DRM_COMMAND_BASE + 2, struct vgem_signal)
#define VGEM_WRITE 1

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct vgem_attach attached = { .flags = VGEM_WRITE };
static int rival[2], disk, vgem, buffer;
static pthread_barrier_t started;
static uint64_t until_ns;

void compute_for(uint64_t ns)
{
	for (uint64_t end_ns = now_ns() + ns; now_ns() < end_ns;)
		for (volatile int i = 0; i < 2000; i++)
			;
}

static int start_rival(void)
{
	int pid = pipe(rival) ? -errno : fork_named("rival");
	uint64_t ns;

	if (pid)
		return pid < 0 || sched_setscheduler(pid, SCHED_FIFO, &(struct sched_param){ 1 }) ?
			       complain(-errno, "starting a real-time process") :
			       0;
	close(rival[1]);
	while (read(rival[0], &ns, sizeof(ns)) == sizeof(ns))
		compute_for(ns);
	_exit(0);
}

static int open_vgem(void)
{
	struct drm_mode_create_dumb dumb = { 16, 16, 32 };

	vgem = drmOpen("vgem", NULL);
	if (vgem < 0 || drmIoctl(vgem, DRM_IOCTL_MODE_CREATE_DUMB, &dumb) ||
	    drmPrimeHandleToFD(vgem, dumb.handle, DRM_CLOEXEC, &buffer))
		return complain(-errno, "vgem (is its module loaded?)");
	attached.handle = dumb.handle;
	return 0;
}

int stall_prepare(const char *kind)
{
	if (!strcmp(kind, "runnable") && !rival[1])
		return start_rival();
	if (!strcmp(kind, "io") && (disk = open("/dev/nullb0", O_RDONLY | O_DIRECT)) < 0)
		return complain(-errno, "/dev/nullb0 (is null_blk loaded?)");
	return !strncmp(kind, "fence", 5) && !vgem ? open_vgem() : 0;
}

static void *hold_lock(void *unused)
{
	pthread_mutex_lock(&lock);
	pthread_barrier_wait(&started);
	sleep_until(until_ns);
	pthread_mutex_unlock(&lock);
	return NULL;
}

static void *hold_fence(void *unused)
{
	drmIoctl(vgem, VGEM_ATTACH, &attached);
	pthread_barrier_wait(&started);
	sleep_until(until_ns);
	drmIoctl(vgem, VGEM_SIGNAL, &(struct vgem_signal){ attached.fence });
	return NULL;
}

static int wait_for_other_thread(const char *kind)
{
	struct dma_buf_sync sync = { DMA_BUF_SYNC_START | DMA_BUF_SYNC_READ };
	bool is_lock = !strcmp(kind, "lock");
	pthread_t holder;
	int failed;

	pthread_barrier_init(&started, NULL, 2);
	if (pthread_create(&holder, NULL, is_lock ? hold_lock : hold_fence, NULL))
		return complain(-EAGAIN, "starting a thread");
	pthread_barrier_wait(&started);
	if (is_lock)
		failed = pthread_mutex_lock(&lock) || pthread_mutex_unlock(&lock);
	else if (!strcmp(kind, "fence"))
		failed = ioctl(buffer, DMA_BUF_IOCTL_SYNC, &sync);
	else
		failed = poll(&(struct pollfd){ buffer, POLLIN }, 1, -1) < 0;
	pthread_join(holder, NULL);
	return failed ? complain(-errno, "%s", kind) : 0;
}

int stall(const char *kind, uint64_t ns)
{
	static char block[4096] __attribute__((aligned(4096)));

	until_ns = now_ns() + ns;
	if (!strcmp(kind, "running"))
		compute_for(ns);
	else if (!strcmp(kind, "sleep"))
		sleep_until(until_ns);
	else if (!strcmp(kind, "runnable"))
		return write(rival[1], &ns, sizeof(ns)) < 0 ? complain(-errno, "rival") : 0;
	else if (!strcmp(kind, "io"))
		return pread(disk, block, sizeof(block), 0) < 0 ? complain(-errno, "reading") : 0;
	else if (!strcmp(kind, "lock") || !strcmp(kind, "fence") || !strcmp(kind, "fence-poll"))
		return wait_for_other_thread(kind);
	else
		return complain(-EINVAL, "stall=%s", kind);
	return 0;
}
