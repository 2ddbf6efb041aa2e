/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Failed jobs and resets on a job manager. A STOP looks the same however its job ended, so the word
 * comes from a ktrace event or a kprobe just before it. Neither names a GPU.
 */
#pragma once

#include "kbase/sysgraph.h"

/* The rest of an interrupt takes microseconds. */
#define KBASE_INTERRUPT_NS (10 * NS_PER_MS)

/* 1 is done, and 3 soft-stopped. */
MODEL_FN bool kbase_code_is_failure(u32 code)
{
	return code > 3;
}

MODEL_FN void kbase_on_job_failed(struct model *m, struct kbase_state *kbase, u32 number)
{
	struct kbase_slot *slot = kbase_sysgraph_slot(kbase, number);

	if (!slot || !slot->count || slot->failed_after_ns == slot->ended_ns + 1)
		return;
	slot->failed_after_ns = slot->ended_ns + 1;
	job_count(m, METRIC_JOB_FAILURES, slot->engine, slot->jobs[0].claim.owner, 1);
}

/* Whether the interrupt that is emptying NEXT is that of a soft-stop. */
MODEL_FN bool kbase_take_soft_stop(struct model *m, struct kbase_state *kbase, u32 number)
{
	struct kbase_slot *slot = kbase_sysgraph_slot(kbase, number);

	if (!slot || !slot->evicts)
		return false;
	slot->evicts = false;
	return side_now(m) - slot->ended_ns < KBASE_INTERRUPT_NS;
}

/* It kills what is running. */
MODEL_FN void kbase_on_reset(struct model *m, struct kbase_state *kbase)
{
	if (!kbase->any_slot_open || kbase->several_gpus)
		return;
	gpu_was_reset(m, kbase_gpu_number(m, kbase, kbase->sysgraph_gpu), side_now(m));
	for (u32 number = 0; number < KBASE_SLOTS; number++)
		kbase_on_job_failed(m, kbase, number);
}
