// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "util/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "model/types.h"
#include "util/log.h"
#include "util/progress.h"

static int wake[2] = { -1, -1 };
static volatile sig_atomic_t stop_requested;

static void on_signal(int number)
{
	int saved = errno;

	if (number != SIGCHLD)
		stop_requested = true;
	/* A full pipe is readable already. */
	(void)!write(wake[1], "", 1);
	errno = saved;
}

int signals_catch(void)
{
	static const int caught[] = { SIGINT, SIGTERM, SIGHUP, SIGCHLD };
	/* poll() is never restarted, and a write of the result must be. */
	struct sigaction action = { .sa_handler = on_signal,
				    .sa_flags = SA_RESTART | SA_NOCLDSTOP };
	struct sigaction hangup;

	if (wake[0] >= 0)
		return 0;
	if (pipe2(wake, O_CLOEXEC | O_NONBLOCK))
		return log_error(-errno, "cannot make a pipe: %s", strerror(errno));
	sigaction(SIGHUP, NULL, &hangup);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		if (caught[i] != SIGHUP || hangup.sa_handler != SIG_IGN) /* nohup */
			sigaction(caught[i], &action, NULL);
	return 0;
}

bool signals_stop_requested(void)
{
	return stop_requested;
}

int signals_fd(void)
{
	return wake[0];
}

void signals_drain(void)
{
	char bytes[64];

	while (wake[0] >= 0 && read(wake[0], bytes, sizeof(bytes)) > 0)
		;
}

struct wakeup signals_wait(int fd, int wake_fd, u64 timeout_ns)
{
	struct pollfd fds[] = { { fd, POLLIN }, { wake_fd, POLLIN }, { wake[0], POLLIN } };
	struct timespec timeout = { (time_t)(timeout_ns / NS_PER_S),
				    (long)(timeout_ns % NS_PER_S) };
	int ready = ppoll(fds, ARRAY_SIZE(fds), timeout_ns == FOREVER_NS ? NULL : &timeout, NULL);

	return (struct wakeup){ .woken = ready < 0 || fds[1].revents || fds[2].revents,
				.readable = fds[0].revents };
}
