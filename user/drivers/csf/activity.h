/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Busy time for each process on CSF, from the edges that the kprobes have noted. */
#pragma once

#include "csf/state.h"
#include "drivers/driver.h"

/* More than there are firmware slots. */
#define CSF_ACTIVE_PROCESSES (2 * CSG_SLOTS)

struct csf_activity {
	u64 delay_ns; /* how late a call can come; 0 while the kprobes are not attached */
	u64 edges_read;
	u64 counted_ns; /* all is counted up to here */
	unsigned int count;
	struct csf_burst {
		u64 since_ns;
		u32 owner;
		u32 groups;
	} bursts[CSF_ACTIVE_PROCESSES];
};

/* The kprobes are attached. */
void csf_activity_start(struct driver_run *run);
void csf_activity_poll(struct driver_run *run, u64 now_ns);
