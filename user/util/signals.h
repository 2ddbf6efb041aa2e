/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Turns signals into something that poll() can wait for. */
#pragma once

#include "model/types.h"

/* From here on SIGINT, SIGTERM and SIGHUP ask for a stop, and SIGCHLD wakes the descriptor. */
int signals_catch(void);

bool signals_stop_requested(void);

/* Readable after a signal, until signals_drain(). -1 before signals_catch(). */
int signals_fd(void);
void signals_drain(void);

struct wakeup {
	bool woken;    /* by a signal, or by `wake_fd` */
	bool readable; /* `fd` is */
};

/* Waits for either descriptor, which may be -1, or for a signal. FOREVER_NS sets no limit. */
struct wakeup signals_wait(int fd, int wake_fd, u64 timeout_ns);

/* The same with nothing to read. Returns whether it was woken; with no time, it only looks. */
static inline bool signals_sleep(int wake_fd, u64 timeout_ns)
{
	return signals_wait(-1, wake_fd, timeout_ns).woken;
}
