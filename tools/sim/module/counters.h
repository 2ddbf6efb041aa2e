/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The simulated GPU's hardware counters, and kbase's readers of them. */
#ifndef GPUSIM_COUNTERS_H
#define GPUSIM_COUNTERS_H

#include "sim.h"

#define BLOCK_LENGTH 64
#define BLOCK_HEADER 4
#define MAX_BLOCKS 32

enum block_type {
	FRONT_END,
	TILER,
	MEMORY,
	CORE,
	BLOCK_TYPES
};

/* Blocks in the hardware's order, with a place for each core that is absent. */
typedef u64 counter_dump[MAX_BLOCKS][BLOCK_LENGTH];

struct counter_shape {
	u32 core_mask;
	u32 slices;
	u32 blocks;
	u16 major, minor; /* of the driver's interface */
	bool csf;
};

/* counters.c */
extern struct counter_shape counter_shape;

/* The type of the block at a place, or BLOCK_TYPES for an absent core. */
enum block_type counters_block_type(unsigned int block);

/* All that has been counted so far. It wants hwaccess_lock held. */
const counter_dump *counters_read(struct kbase_device *kbdev);

/* readers.c: the device's calls that concern counters, or -ENOTTY. */
long readers_ioctl(struct kbase_device *kbdev, unsigned int command, void __user *argument);

#endif
