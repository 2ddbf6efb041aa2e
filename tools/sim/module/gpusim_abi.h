/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The ioctls of a simulated GPU. Each open file is one context, as in kbase. */
#ifndef GPUSIM_ABI_H
#define GPUSIM_ABI_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define GPUSIM_SLOTS 3
#define GPUSIM_MAX_JOBS 255 /* outstanding in one context */

enum gpusim_priority {
	GPUSIM_LOW = -1,
	GPUSIM_MEDIUM,
	GPUSIM_HIGH,
};

enum gpusim_job_flag {
	GPUSIM_FENCE = 1 << 0,	  /* return a sync_file that signals when the job is done */
	GPUSIM_FAIL = 1 << 1,	  /* end in a job fault */
	GPUSIM_STUBBORN = 1 << 2, /* ignore soft-stops */
	GPUSIM_HANG = 1 << 3,	  /* never end and ignore every stop, until a reset */
	GPUSIM_FATAL = 1 << 4,	  /* end in a page fault that cannot be served */
};

struct gpusim_job {
	__u64 work_ns;	   /* at the nominal clock */
	__u64 fault_ns;	   /* how long the page fault takes to serve */
	__u32 fault_pages; /* above 0, the job begins with a page fault */
	__u32 slot;
	__s32 priority;
	__u32 flags;
	__s32 fence_fd; /* out */
	__u32 tiles;	/* that it draws on slot 0; by default, 600 for each millisecond */
};

#define GPUSIM_EVENT_VALUES 8

/* One trace event, with its numbers in the order in which the newest layout prints them. */
struct gpusim_event {
	__u64 at_ns;
	__u64 index; /* from GPUSIM_FIND_EVENT */
	__u64 values[GPUSIM_EVENT_VALUES];
};

enum gpusim_pace {
	GPUSIM_TIMED,	 /* each at its at_ns, from a hard interrupt */
	GPUSIM_FLAT_OUT, /* back to back, in the caller */
	GPUSIM_FLAT_OUT_IRQ,
};

struct gpusim_play {
	__u64 events;	  /* a pointer to struct gpusim_event[count] */
	__u64 fired;	  /* out */
	__u64 elapsed_ns; /* out: spent firing, with interrupts off */
	__u32 count;
	__u32 repeats;
	__u32 pace;
	__u32 unused;
};

struct gpusim_name {
	char text[64];
};

#define GPUSIM_SUBMIT _IOWR('G', 1, struct gpusim_job)
#define GPUSIM_WAIT _IO('G', 2) /* until no more jobs are outstanding than the argument */
#define GPUSIM_RESET _IO('G', 3)
#define GPUSIM_FIND_EVENT _IOW('G', 4, struct gpusim_name) /* returns the index */
#define GPUSIM_PLAY _IOWR('G', 5, struct gpusim_play)

#endif
