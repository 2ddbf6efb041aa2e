/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Busy time per uid, as Android's GPU drivers report it after the fact. */
#pragma once

#include "model/account.h"

struct work_period_state {
	struct source_health health;
	u32 gpu_names[MAX_GPUS]; /* kbase's, by the event's number */
	u8 gpus[MAX_GPUS];	 /* the model's numbers, once it has them */
	u64 raw_offset_ns;	 /* our clock less the driver's; it wraps when negative */
	u16 recent_cell;
	u16 unused[3];
};

/*
 * Periods are timed on the raw monotonic clock, which BPF cannot read. None ends after its own
 * event, so the least delay seen is the offset. It may creep as fast as NTP can slew our clock.
 */
MODEL_FN u64 work_period_end_ns(struct work_period_state *state, u64 raw_end_ns, u64 now_ns)
{
	u64 offset_ns = state->raw_offset_ns + ((now_ns - state->health.last_ns) >> 11);

	if (!state->health.last_ns || (s64)(now_ns - raw_end_ns - offset_ns) < 0)
		offset_ns = now_ns - raw_end_ns;
	state->raw_offset_ns = offset_ns;
	return raw_end_ns + offset_ns;
}

/* kgsl calls its only GPU 1, so a number that is no known Mali means the machine's GPU. */
MODEL_FN u32 work_period_gpu(struct model *m, struct work_period_state *state, u32 gpu_id)
{
	u64 at = bounded(gpu_id, MAX_GPUS);

	if (gpu_id >= MAX_GPUS)
		return GPU_DEFAULT;
	if (!state->gpus[at])
		state->gpus[at] = side_find(m, entry_key(TABLE_GPUS, state->gpu_names[at]));
	return state->gpus[at];
}

MODEL_FN void work_period_report(struct model *m, struct work_period_state *state, u32 gpu_id,
				 u32 uid, u64 raw_start_ns, u64 raw_end_ns, u64 active_ns)
{
	u64 length_ns = raw_end_ns - raw_start_ns, now_ns = side_now(m), end_ns, key;

	if (raw_end_ns < raw_start_ns || active_ns > length_ns) {
		note_anomaly(&state->health,
			     raw_end_ns < raw_start_ns ? ANOMALY_BACKWARDS : ANOMALY_OUT_OF_RANGE);
		return;
	}
	end_ns = work_period_end_ns(state, raw_end_ns, now_ns);
	state->health.last_ns = now_ns;
	key = series_key(METRIC_UID_BUSY, work_period_gpu(m, state, gpu_id), PROCESS_NONE, uid);
	atomic_add(&cell_at(m, cell_recent(m, &state->recent_cell, key))->value, active_ns);
	if (spans_wanted(m) && length_ns < end_ns)
		span_of_gpu(m, HISTORY_WORK, key, end_ns - length_ns, end_ns, active_ns);
}
