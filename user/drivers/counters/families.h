/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Where each family of Mali GPUs keeps its counters. */
#pragma once

#include "snapshots/hardware_counters.h"

enum block_type {
	BLOCK_FRONT_END,
	BLOCK_TILER,
	BLOCK_MEMORY, /* one for each L2 slice */
	BLOCK_CORE,
	BLOCK_TYPES
};

#define CELL(block, index) ((block) << 8 | (index))
#define CELL_BLOCK(cell) ((cell) >> 8)
#define CELL_INDEX(cell) ((cell)&0xff)

struct family {
	struct product {
		u16 key;
		const char *name;
	} products[6];
	u16 pixels_per_task;
	u8 tile_side;
	u8 block_length; /* in counters */
	enum hardware_arithmetic arithmetic;
	u16 cells[HW_COUNTERS]; /* 0 for a counter that it lacks, or that is scaled from another */
};

/* What stays of the GPU_ID register without the revision. */
u16 family_product_key(u64 gpu_id);

/* NULL for a product that is not listed. */
const struct family *family_find(u16 product_key, const char **name);
