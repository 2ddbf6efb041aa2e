/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* gpu_mem_total: the bytes that a process holds, or with pid 0 the whole device. */
#pragma once

#include "model/account.h"

struct memory_state {
	struct source_health health;
	u8 gpus[MAX_GPUS];   /* by the event's gpu_id */
	u32 kbase_has_total; /* kbase.memory gives the device's total */
	u32 unused;
};

MODEL_FN void memory_on_total(struct model *m, struct memory_state *state, u32 gpu_id, u32 pid,
			      u64 bytes)
{
	u32 gpu = state->gpus[bounded(gpu_id, MAX_GPUS)];
	struct cell *gauge;
	u64 key, now_ns;

	if (gpu_id >= MAX_GPUS) {
		note_anomaly(&state->health, ANOMALY_OUT_OF_RANGE);
		return;
	}
	if (pid)
		key = series_key(METRIC_PROCESS_MEMORY, gpu, process_of(m, pid), 0);
	else if (!state->kbase_has_total)
		key = series_key(METRIC_GPU_MEMORY, gpu, PROCESS_NONE, 0);
	else
		return;
	now_ns = side_now(m);
	gauge = cell_at(m, cell_number(m, key));
	gauge->value = bytes;
	/* This tells fdinfo, which counts in another way, to leave the gauge to us. */
	gauge->stamp_ns = now_ns;
	span_stream(m, key, now_ns, now_ns, bytes);
	state->health.last_ns = now_ns;
}
