/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* gpu_mem_total: the bytes that a process holds, or with pid 0 the whole device. */
#pragma once

#include "model/account.h"

struct memory_state {
	struct source_health health;
	u8 gpus[MAX_GPUS]; /* by the event's gpu_id */
};

MODEL_FN void memory_on_total(struct model *m, struct memory_state *state, u32 gpu_id, u32 pid,
			      u64 bytes)
{
	u32 gpu = gpu_meant(state->gpus[bounded(gpu_id, MAX_GPUS)]);
	u64 key = series_key(METRIC_GPU_MEMORY, gpu, PROCESS_NONE, 0), now_ns = side_now(m);

	if (gpu_id >= MAX_GPUS) {
		note_anomaly(&state->health, ANOMALY_OUT_OF_RANGE);
		return;
	}
	if (pid)
		key = series_key(METRIC_PROCESS_MEMORY, gpu, process_of(m, pid), 0);
	if (memory_tell(m, cell_number(m, key), RANK_GPU_MEM_TOTAL, bytes, now_ns))
		state->health.last_ns = now_ns;
}
