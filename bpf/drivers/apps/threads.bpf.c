// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* threads.cpu, under --cpu-detail: what a thread that presents blocks on, and who holds its CPU. */
#include "kernel/kprobe.h"

#include <bpf/bpf_core_read.h>

#include "apps/state.h"
#include "task.h"

DRIVER_STATE(struct apps_state, apps);

#define SHORTEST_SLICE_NS (200 * NS_PER_US)
/* A fence wakes its waiters right after its tracepoint. */
#define FENCE_WAKE_NS (50 * NS_PER_US)
/* A holder of this long ago says nothing of the present wait. */
#define HOLDER_STALE_NS (50 * NS_PER_MS)

MODEL_FN struct followed_thread *followed(u32 tid)
{
	struct followed_thread *thread = thread_at(MODEL, tid);

	return tid && thread->tid == tid ? thread : NULL;
}

MODEL_FN struct cpu *this_cpu(void)
{
	return in_register(&apps.cpus[bounded(bpf_get_smp_processor_id(), MAX_CPUS)]);
}

MODEL_FN int thread_waits_as(enum cpu_state state)
{
	struct followed_thread *thread = followed(bpf_get_current_pid_tgid());

	if (thread)
		thread->waits_as = state;
	return 0;
}

/* sys_enter(registers, number) */
SEC("raw_tp")
int on_system_call(struct bpf_raw_tracepoint_args *context)
{
	u64 number = context->args[1];

	return thread_waits_as(apps.call_states[bounded(number, MAX_SYSTEM_CALLS)]);
}

SEC("raw_tp")
int on_fence_wait(void *context)
{
	return thread_waits_as(CPU_FENCE);
}

SEC("raw_tp")
int on_fence_wait_end(void *context)
{
	return thread_waits_as(CPU_BLOCKED);
}

SEC("raw_tp")
int on_fence_signal(void *context)
{
	this_cpu()->fence_ns = side_now(MODEL);
	return 0;
}

/* sched_waking(task) runs where the waker does. A poll() on a fence has no tracepoint of its own. */
SEC("raw_tp")
int on_waking(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *task = (void *)context->args[0];
	struct followed_thread *thread = followed(u32_at(&task->pid));
	u64 now_ns, state;

	if (!thread || !thread->off_ns)
		return 0;
	now_ns = side_now(MODEL);
	state = thread->waits_as;
	if (BPF_CORE_READ_BITFIELD_PROBED(task, in_iowait) && state != CPU_FENCE)
		state = CPU_IO;
	else if (state == CPU_POLL && now_ns < this_cpu()->fence_ns + FENCE_WAKE_NS)
		state = CPU_FENCE;
	thread->totals_ns[bounded(state, CPU_STATES)] += now_ns - thread->off_ns;
	thread->off_ns = 0;
	thread->ready_ns = now_ns;
	return 0;
}

MODEL_FN bool same_name(const char *a, const char *b)
{
	return ((const u64 *)a)[0] == ((const u64 *)b)[0] &&
	       ((const u64 *)a)[1] == ((const u64 *)b)[1];
}

/* A hog may take many short turns, which add up. A rival needs one turn that is longer than all. */
__noinline int weigh_slice(u32 tid, u32 number, u64 now_ns)
{
	const struct slice *slice = &this_cpu()->slices[bounded(number, RECENT_SLICES)];
	struct followed_thread *thread = thread_at(MODEL, tid);
	struct holder *holder = &thread->holder;
	u64 held_ns = excess_of(slice->to_ns, later_of(slice->from_ns, thread->ready_ns));

	if (!held_ns)
		return 0;
	if (holder->until_ns + HOLDER_STALE_NS < thread->ready_ns)
		holder->held_ns = 0;
	if (same_name(holder->comm, slice->comm)) {
		holder->held_ns += held_ns;
	} else if (held_ns > holder->held_ns) {
		__builtin_memcpy(holder->comm, slice->comm, THREAD_NAME_SIZE);
		holder->held_ns = held_ns;
	} else {
		return 0;
	}
	holder->until_ns = now_ns;
	return 0;
}

/* sched_switch(preempted, previous, next). A thread that leaves is ready, unless it is woken later. */
SEC("raw_tp")
int on_switch(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *next = (void *)context->args[2];
	u32 tid = bpf_get_current_pid_tgid();
	struct followed_thread *thread = followed(tid);
	struct cpu *cpu = this_cpu();
	u64 now_ns = side_now(MODEL);

	if (tid && now_ns > cpu->since_ns + SHORTEST_SLICE_NS) {
		struct slice *slice = &cpu->slices[bounded(cpu->next++, RECENT_SLICES)];

		slice->from_ns = cpu->since_ns;
		slice->to_ns = now_ns;
		bpf_get_current_comm(slice->comm, sizeof(slice->comm));
	}
	cpu->since_ns = now_ns;
	if (thread)
		thread->off_ns = thread->ready_ns = now_ns;
	tid = u32_at(&next->pid);
	thread = followed(tid);
	if (!thread)
		return 0;
	apps.health[APPS_THREADS].last_ns = now_ns;
	thread->off_ns = 0;
	for (u32 i = 0; i < RECENT_SLICES && now_ns > thread->ready_ns + SHORTEST_SLICE_NS; i++)
		weigh_slice(tid, cpu->next + i, now_ns);
	return 0;
}
