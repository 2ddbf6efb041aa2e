// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* What other parts of the kernel tell of Panfrost: its fences, its messages and its faults. */
#include "kernel/side.h"

#include "kernel/pending.h"
#include "kernel/record.h"
#include "sched/faults.h"
#include "sched/jobs.h"

RECORD_PROGRAM(fence_init, SCHED_FENCE_INIT, sched_on_fence, &sched)

SEC("raw_tp")
int message(u64 *arguments)
{
	_Alignas(8) char text[EVENT_MESSAGE_SIZE] = { 0 };

	bpf_probe_read_kernel_str(text, sizeof(text), (const void *)arguments[0]);
	panfrost_on_message(MODEL, &sched, text, bpf_get_current_pid_tgid());
	return 0;
}

SEC("raw_tp")
int interrupt(u64 *arguments)
{
	if ((u32)arguments[0] == sched.faults.irq && sched.faults.irq)
		fault_on_interrupt(MODEL, &sched);
	return 0;
}

/* For dma_map_sg and rpm_usage, which both begin with the device. */
SEC("raw_tp")
int mapped(u64 *arguments)
{
	_Alignas(8) char text[EVENT_STRING_SIZE] = { 0 };
	u32 task;

	if (!sched.faults.since_ns)
		return 0;
	task = bpf_get_current_pid_tgid();
	if (!fault_may_end_in(&sched, task))
		return 0;
	bpf_get_current_comm(text, sizeof(text));
	if (text[0] != 'i' || text[1] != 'r' || text[2] != 'q' || text[3] != '/')
		return 0;
	__builtin_memset(text, 0, sizeof(text));
	record_device_name(arguments[0], text);
	fault_on_mapped(MODEL, &sched, text, task);
	return 0;
}
