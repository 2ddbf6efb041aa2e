/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What the model finds at a job's address, where a real GPU would find a chain of jobs. */
#ifndef DESCRIPTOR_H
#define DESCRIPTOR_H

#include "gpusim_abi.h"

#define HEAP_STEP (2 << 20) /* what the driver maps for one fault */

struct descriptor {
	__u64 work_ns; /* still to do, at the nominal clock */
	__u64 submit_ns;
	__u64 touch_at; /* before its work the job writes here, */
	__u32 touches;	/* and so many times in all, a HEAP_STEP apart */
	__u32 flags;	/* of enum gpusim_job_flag */
	__u32 pid;
	__u32 serial;
	char comm[16];
	__u64 unused;
};

#endif
