// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Submits jobs to a simulated GPU, from this process or from one of another name. */
#include "renderer.h"

#include <linux/sync_file.h>
#include <poll.h>
#include <sys/socket.h>

struct order {
	struct gpusim_job job;
	bool finish;
};

static int open_context(struct renderer *renderer, const char *device)
{
	int context = device ? open(device, O_RDWR | O_CLOEXEC) : gpusim_open(0);

	if (context < 0)
		return complain(device ? -errno : context, "%s (is its module loaded?)",
				device ? device : "the simulated GPU");
	renderer->context = context;
	return 0;
}

static int serve(struct renderer *renderer, int socket)
{
	struct order order;

	while (read(socket, &order, sizeof(order)) == sizeof(order)) {
		int fence = renderer_submit(renderer, order.job);

		if (fence < 0 || (order.finish && fence_wait(fence)))
			return -EIO;
		close(fence);
		if (write(socket, "", 1) != 1)
			break;
	}
	return 0;
}

int renderer_start(struct renderer *renderer, const char *device, const char *name)
{
	int ends[2], pid;

	if (renderer->context || renderer->socket)
		return 0;
	if (!name)
		return open_context(renderer, device);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends))
		return complain(-errno, "socketpair");
	pid = fork_named(name);
	if (!pid) {
		close(ends[0]);
		_exit(open_context(renderer, device) || serve(renderer, ends[1]));
	}
	close(ends[1]);
	renderer->socket = ends[0];
	return pid < 0 ? pid : 0;
}

int renderer_submit(struct renderer *renderer, struct gpusim_job job)
{
	int fence = gpusim_submit_fenced(renderer->context, job);

	return fence < 0 ? complain(fence, "submitting a job") : fence;
}

int renderer_ask(struct renderer *renderer, struct gpusim_job job, bool finish)
{
	struct order order = { job, finish };
	char answer;

	if (send(renderer->socket, &order, sizeof(order), MSG_NOSIGNAL) != sizeof(order) ||
	    read(renderer->socket, &answer, 1) != 1)
		return complain(-EPIPE, "the process that submits");
	return 0;
}

int fence_wait(int fence)
{
	struct pollfd ready = { fence, POLLIN };

	return poll(&ready, 1, -1) < 0 ? complain(-errno, "waiting for a fence") : 0;
}

uint64_t fence_signalled_ns(int fence)
{
	struct sync_fence_info part = { 0 };
	struct sync_file_info file = { .num_fences = 1, .sync_fence_info = (uintptr_t)&part };

	return ioctl(fence, SYNC_IOC_FILE_INFO, &file) ? 0 : part.timestamp_ns;
}
