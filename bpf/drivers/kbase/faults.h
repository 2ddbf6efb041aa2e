/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * kbase's page faults and memory. Its tracepoint fires when a fault has been served, and names
 * only an address space. The start and the owner come from a kprobe on the interrupt, where there
 * is one. An address space is blocked while it faults, so it has one fault at a time.
 */
#pragma once

#include "kbase/state.h"

/* A start that is older than this was of a fatal fault, which has no end event. */
#define KBASE_LONGEST_FAULT_NS (2 * NS_PER_S)

MODEL_FN void kbase_on_fault_served(struct model *m, struct kbase_state *kbase, u32 index,
				    u64 space, u64 pages)
{
	struct kbase_gpu *gpu = kbase_gpu_at(kbase, KBASE_FAULTS, index);
	u64 now_ns = side_now(m), since_ns, key;
	u32 process = PROCESS_UNKNOWN;

	if (!gpu)
		return;
	opaque(space);
	if (space >= KBASE_ADDRESS_SPACES) {
		note_anomaly(&kbase->health[KBASE_FAULTS], ANOMALY_OUT_OF_RANGE);
		return;
	}
	kbase->health[KBASE_FAULTS].last_ns = now_ns;
	since_ns = later_of(gpu->faults[space].since_ns, kbase->fault_since_ns[space]);
	if (now_ns - since_ns > KBASE_LONGEST_FAULT_NS)
		since_ns = 0;
	/* The kernel skips a kprobe that interrupts another BPF program, and may not count that. */
	if (since_ns)
		kbase->saw_fault_begin = true;
	else if (kbase->saw_fault_begin)
		note_anomaly(&kbase->health[KBASE_FAULTS], ANOMALY_UNPAIRED);
	if (since_ns && gpu->faults[space].owner)
		process = owner_process(m, gpu->faults[space].owner);
	gpu->faults[space] = (struct kbase_fault){ 0 };
	kbase->fault_since_ns[space] = 0;

	key = series_key(0, kbase_gpu_number(m, kbase, index), process, kbase->names.grow);
	counter_add(m, key | METRIC_PAGE_FAULTS, 1);
	counter_add(m, key | METRIC_PAGE_FAULT_PAGES, pages);
	if (since_ns)
		histogram_observe(m, key | METRIC_PAGE_FAULT_TIME, now_ns - since_ns);
	span_of_gpu(m, HISTORY_FAULTS, key | METRIC_PAGE_FAULTS, since_ns ? since_ns : now_ns,
		    now_ns, pages);
}

/* `pid` is 0 if it is not known. */
MODEL_FN void kbase_on_fatal_fault(struct model *m, struct kbase_state *kbase, u32 index, u32 pid)
{
	u64 now_ns = side_now(m), key;

	if (!kbase_gpu_at(kbase, KBASE_FAULTS, index))
		return;
	key = series_key(METRIC_PAGE_FAULTS, kbase_gpu_number(m, kbase, index), process_of(m, pid),
			 kbase->names.fatal);
	kbase->health[KBASE_FAULTS].last_ns = now_ns;
	counter_add(m, key, 1);
	span_of_gpu(m, HISTORY_FAULTS, key, now_ns, now_ns, 0);
}

/* `pages` is the device's total, not a change. */
MODEL_FN void kbase_on_memory(struct model *m, struct kbase_state *kbase, u32 index, s64 pages)
{
	struct kbase_gpu *gpu = kbase_gpu_at(kbase, KBASE_MEMORY, index);
	u64 now_ns = side_now(m), bytes = pages > 0 ? (u64)pages * kbase->page_size : 0;

	if (!gpu)
		return;
	kbase->health[KBASE_MEMORY].last_ns = now_ns;
	if (!gpu->memory)
		gpu->memory = cell_number(m, series_key(METRIC_GPU_MEMORY,
							kbase_gpu_number(m, kbase, index),
							PROCESS_NONE, 0));
	memory_tell(m, gpu->memory, RANK_KBASE_MEMORY, bytes, now_ns);
}
