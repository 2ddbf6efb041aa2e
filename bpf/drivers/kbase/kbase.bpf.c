// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * kbase's tracepoints, with no need of BTF. From r17 on their first argument is the device's
 * index. The kernel refuses to attach a program for that layout to the older one, which has one
 * argument fewer, so the loader tries the new programs first.
 */
#include "kernel/kprobe.h"

#include "kbase/failures.h"
#include "kbase/faults.h"
#include "kbase/power.h"
#include "kbase/sysgraph.h"

SEC("raw_tp")
int job_slot(u64 *argument)
{
	kbase_on_job_slot(MODEL, &kbase_state, argument, (void *)(argument + 1));
	return 0;
}

SEC("raw_tp")
int job_slot_old(u64 *argument)
{
	kbase_on_job_slot(MODEL, &kbase_state, &(u64){ 0 }, (void *)argument);
	return 0;
}

SEC("raw_tp")
int sysgraph(u64 *argument)
{
	kbase_on_sysgraph(MODEL, in_register(&kbase_state), argument[0], argument[1], argument[2]);
	return 0;
}

SEC("raw_tp")
int sysgraph_gpu(u64 *argument)
{
	kbase_on_sysgraph_gpu(MODEL, in_register(&kbase_state), argument[0], argument[1],
			      argument[2], argument[3]);
	return 0;
}

SEC("raw_tp")
int pm_status(u64 *argument)
{
	kbase_on_power_status(MODEL, &kbase_state, argument[0], argument[1], argument[2]);
	return 0;
}

SEC("raw_tp")
int pm_status_old(u64 *argument)
{
	kbase_state.unnumbered_gpus = true;
	kbase_on_power_status(MODEL, &kbase_state, 0, argument[0], argument[1]);
	return 0;
}

SEC("raw_tp")
int pm_power_on(u64 *argument)
{
	kbase_on_power_request(MODEL, &kbase_state, argument[0], argument[1], true);
	return 0;
}

SEC("raw_tp")
int pm_power_off(u64 *argument)
{
	kbase_on_power_request(MODEL, &kbase_state, argument[0], argument[1], false);
	return 0;
}

SEC("raw_tp")
int fault(u64 *argument)
{
	kbase_on_fault_served(MODEL, &kbase_state, argument[0], (u32)argument[1], argument[2]);
	return 0;
}

SEC("raw_tp")
int fault_old(u64 *argument)
{
	kbase_on_fault_served(MODEL, &kbase_state, 0, (u32)argument[0], argument[1]);
	return 0;
}

SEC("raw_tp")
int memory(u64 *argument)
{
	kbase_on_memory(MODEL, &kbase_state, argument[0], (s64)argument[1]);
	return 0;
}

SEC("raw_tp")
int memory_old(u64 *argument)
{
	kbase_on_memory(MODEL, &kbase_state, 0, (s64)argument[0]);
	return 0;
}

/* kbase_mmu_interrupt(device, status): the low bits are the address spaces with a page fault. */
SEC("kprobe")
int fault_begin(void *registers)
{
	u64 status = kprobe_argument(registers, 1), now_ns = side_now(MODEL);

	for (u32 space = 0; space < KBASE_ADDRESS_SPACES; space++)
		if (status >> space & 1)
			kbase_state.fault_since_ns[space] = now_ns;
	return 0;
}

/* kbase_mmu_report_fault_and_kill(context, ...), and the same for a bus fault. */
SEC("kprobe")
int fatal_fault(void *registers)
{
	if (!store.stopped)
		kbase_on_fatal_fault(MODEL, &kbase_state, kbase_state.sysgraph_gpu, 0);
	return 0;
}

/* Out of line, so that a job that ended well saves no registers. */
__noinline int job_failed(u32 slot)
{
	kbase_on_job_failed(MODEL, &kbase_state, slot);
	return (int)slot;
}

/* (context, slot, code) */
SEC("raw_tp")
int job_done(u64 *argument)
{
	if (kbase_code_is_failure(argument[2]))
		job_failed(argument[1]);
	return 0;
}

/* Before r27: (slot, code). */
SEC("raw_tp")
int job_done_old(u64 *argument)
{
	if (kbase_code_is_failure(argument[1]))
		job_failed(argument[0]);
	return 0;
}

/* kbase_gpu_irq_evict(device, slot): a job did not end well. It costs the others nothing. */
SEC("kprobe")
int job_stopped(void *registers)
{
	u32 slot = kprobe_argument(registers, 1);

	if (!store.stopped && !kbase_take_soft_stop(MODEL, &kbase_state, slot))
		job_failed(slot);
	return 0;
}

SEC("raw_tp")
int reset(u64 *argument)
{
	kbase_on_reset(MODEL, &kbase_state);
	return 0;
}

SEC("kprobe")
int reset_worker(void *registers)
{
	if (!store.stopped)
		kbase_on_reset(MODEL, &kbase_state);
	return 0;
}
