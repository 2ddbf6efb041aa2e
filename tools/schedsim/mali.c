// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* How Lima and Panthor use the scheduler. */
#include <linux/string.h>

#include "schedsim.h"

#define CREATE_TRACE_POINTS
#include "panthor_events.h"

static void panthor_power_changed(bool on)
{
	trace_gpu_power_status(dev_name(gpu.dev), on ? 0x50005 : 0, on);
}

static const struct shape shapes[] = {
	{
		.name = "lima",
		.rings = { "pp", "gp" },
		.in_flight = 1,
	},
	{
		/* Every context's queue N takes turns on slot N, as the firmware decides. */
		.name = "panthor",
		.rings = { "panthor-queue", "panthor-queue", "panthor-queue" },
		.engines = { "panthor" },
		.in_flight = 64,
		.profiling_bit = 2,
		.scheduler_per_queue = true,
		.has_fdinfo = true,
		.power_changed = panthor_power_changed,
	},
};

const struct shape *shape_find(const char *name)
{
	const struct shape *shape;

	for (shape = shapes; shape < shapes + ARRAY_SIZE(shapes); shape++)
		if (!name || !strcmp(name, shape->name))
			return shape;
	return NULL;
}
