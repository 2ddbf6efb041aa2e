/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The two clocks that gpu-top reads. */
#pragma once

#include <time.h>

#include "model/types.h"

static inline u64 clock_read_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (u64)now.tv_sec * NS_PER_S + (u64)now.tv_nsec;
}

/* The clock that BPF programs read. It stands still in suspend. */
static inline u64 clock_monotonic_ns(void)
{
	return clock_read_ns(CLOCK_MONOTONIC);
}

static inline u64 clock_unix_ns(void)
{
	return clock_read_ns(CLOCK_REALTIME);
}
