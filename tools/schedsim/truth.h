/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* /proc/gpusim: what the hardware really did, in the lines of the simulated kbase GPU. */
#ifndef TRUTH_H
#define TRUTH_H

#include <linux/types.h>

/* Whose a line is. All zeros for the GPU's own. */
struct truth_job {
	const char *comm;
	u64 submit_ns;
	u32 pid;
	u32 context;
	u32 serial;
	u32 slot;
};

int truth_init(void);
void truth_exit(void);
void truth_write(const char *kind, const char *how, const struct truth_job *job, u64 start_ns,
		 u64 end_ns, u32 value);

/* Something of the GPU's own, which ends now. */
void truth_note(const char *kind, const char *how, u64 since_ns, u32 value);

#endif
