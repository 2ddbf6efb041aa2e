/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * The best source wins. Sources that tell the same figure are in one contest, each with a rank. A
 * source claims the figure when it has something to tell, and is heard only while no better one has
 * claimed it. A contest is held for each GPU, but one over a gauge for each series.
 */
#pragma once

#include "model/side.h"

#define RANK(contest, level) ((contest) << 4 | (level))
#define RANK_CONTEST(rank) ((rank) >> 4)

/* Each contest from worst to best. */
enum rank {
	RANK_NONE,

	/* kbase's jobs, which several of its builds' events tell. */
	RANK_SYSGRAPH_JOBS = RANK(0, 1),
	RANK_SWITCH_JOBS,
	RANK_KTRACE_JOBS,
	RANK_SAMSUNG_JOBS,
	RANK_GATOR_JOBS,

	RANK_KTRACE_POWER = RANK(1, 1),
	RANK_GATOR_POWER,

	/* The jobs on a ring of the DRM scheduler that its driver may time by the GPU's own clock. */
	RANK_SCHEDULER_RING = RANK(2, 1),
	RANK_DRIVER_RING,

	RANK_GOVERNOR_LOAD = RANK(3, 1),
	RANK_VENDOR_LOAD,
	RANK_FDINFO_BUSY,
	RANK_TIMED_BUSY, /* any source that times runs */

	RANK_SYSFS_CLOCK = RANK(4, 1),
	RANK_DEVFREQ_CLOCK,
	RANK_VENDOR_CLOCK,  /* these see the changes that a driver makes behind devfreq's back */
	RANK_GPU_FREQUENCY, /* this one also sees the clock stop */

	RANK_POLLED_MEMORY = RANK(5, 1),
	RANK_GPU_MEM_TOTAL,
	RANK_KBASE_MEMORY,

	/* Which process is busy on a CSF GPU. */
	RANK_CSF_IDLENESS = RANK(14, 1),
	RANK_CSF_ACTIVITY,

	/* An app's frames. This contest is held for each process: see model/app.h. */
	RANK_COMMIT_FRAMES = RANK(15, 1),
	RANK_WAYLAND_FRAMES,
	RANK_QUEUED_FRAMES, /* Android's queueBuffer */
	RANK_VULKAN_FRAMES,
	RANK_LAYER_FRAMES,    /* a Vulkan layer, which calls the driver */
	RANK_GL_FRAMES,	      /* GL can be built on Vulkan */
	RANK_TIMELINE_FRAMES, /* the compositor's own record */
};

/* The rule. Two writers may race, and then the better one wins at its next claim. */
MODEL_FN bool rank_prevails(u8 *best, enum rank rank)
{
	if (rank < *best)
		return false;
	*best = rank;
	return true;
}

/* The best rank that has claimed on this GPU, in the contest of `rank`. */
MODEL_FN u8 *rank_best(struct model *m, u32 gpu, enum rank rank)
{
	return &side_store(m)->best_ranks[bounded(gpu_meant(gpu), MAX_GPUS)]
					 [bounded(RANK_CONTEST(rank), MAX_CONTESTS)];
}

/* false if a better source has the figure. */
MODEL_FN bool rank_claim(struct model *m, u32 gpu, enum rank rank)
{
	return rank_prevails(rank_best(m, gpu, rank), rank);
}

MODEL_FN bool rank_is_beaten(struct model *m, u32 gpu, enum rank rank)
{
	return rank < *rank_best(m, gpu, rank);
}
