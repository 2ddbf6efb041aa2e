/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What the CSF scheduler tells the file that has one release's names for its ktrace events. */
#ifndef GPUSIM_CSF_H
#define GPUSIM_CSF_H

#include "sim.h"

enum group_step {
	GROUP_KICKED,
	GROUP_MADE_RUNNABLE,
	GROUP_STARTED,
	GROUP_TICKED, /* resident at a scheduling tick */
	GROUP_STOPPED,
	GROUP_SUSPENDED, /* with work left */
	GROUP_CLEANED,
	GROUP_DESCHEDULED,
	GROUP_IDLE,
	GROUP_FAULTED,
	GROUP_KILLED, /* after a fault of any kind */
	GROUP_TIMED_OUT,
};

/* It does nothing in a driver that was built without SYSTEM_TRACE. */
void csf_trace(enum group_step step, const struct kbase_context *kctx);

#endif
