/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The open DRM files that we follow. They are found through /proc alone: none is ever opened. */
#pragma once

#include "drivers/fdinfo/usage.h"
#include "drivers/driver.h"
#include "kernel/kernel.h"

#define MAX_DRM_FILES 2048

/* One client, however many descriptors and processes share it. */
struct drm_file {
	u64 client_id;
	u64 bytes;
	u64 busy_ns[USAGE_ENGINES]; /* counted so far, in the order printed */
	u32 pid;
	u32 former_pid; /* whose memory it was before `pid` turned out to be its user; or 0 */
	int fd;
	u32 gpu;
	bool has_baseline;
	bool has_bytes;
	bool tells_total; /* its driver has no event for the GPU's memory */
};

struct drm_files {
	struct drm_file files[MAX_DRM_FILES];
	unsigned int count;
	u64 refused;
	bool swept;
	bool saw_mute; /* a GPU's file whose text has no usage statistics */
	u64 next_sweep_ns;
	u64 last_old_client_id; /* ids only grow, so a later one was opened while we watched */
	struct {
		u32 pid;
		u32 scans;
		u64 next_ns;
	} searched[MAX_PROCESSES]; /* by the model's number */
};

/* Whether we read this GPU's fdinfo at all. */
bool drm_files_cover(const struct kernel_gpu *gpu);

/* Looks at every process the first time, and from then on only at those that have had jobs. */
void drm_files_search(struct drm_files *files, const struct driver_run *run, u64 now_ns);

/* false once the descriptor is closed, or has become another file's. */
bool drm_file_read(const struct drm_file *file, struct usage *usage);
