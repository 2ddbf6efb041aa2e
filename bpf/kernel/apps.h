/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The entries to model/app.h for a BPF program. With TASK_TYPES they read the threads' counters. */
#pragma once

#include "kernel/side.h"
#include "model/passage.h"

#ifdef TASK_TYPES
#include <bpf/bpf_core_read.h>

#include "task.h"

/* The task may be gone, and then this reads nonsense, which the model cuts to the frame's length. */
MODEL_FN void thread_times_read(struct thread_times *times, const struct task_struct *task)
{
	bpf_probe_read_kernel(&times->running_ns, sizeof(u64), &task->se.sum_exec_runtime);
	bpf_probe_read_kernel(&times->runnable_ns, sizeof(u64), &task->sched_info.run_delay);
}

MODEL_FN void present_read_times(struct present *present)
{
	if (!bpf_core_field_exists(((struct task_struct *)NULL)->sched_info.run_delay))
		return;
	present->has_times = true;
	if (config.typed_tasks) {
		const struct task_struct *task = bpf_get_current_task_btf();

		present->thread = (struct thread_times){ task->se.sum_exec_runtime,
							 task->sched_info.run_delay };
	} else {
		thread_times_read(&present->thread, (void *)bpf_get_current_task());
	}
	if (store.apps.compositor_task)
		thread_times_read(&present->compositor, (void *)store.apps.compositor_task);
}
#else
MODEL_FN void present_read_times(struct present *present)
{
}
#endif

/* The running thread presents a frame. */
__noinline int present_frame(u32 rank, u64 surface, u64 site, u32 hands_over, u64 now_ns)
{
	u64 task = bpf_get_current_pid_tgid();
	struct present present = { now_ns, task >> 32, task, surface, site, rank, hands_over };

	present_read_times(&present);
	app_present(MODEL, &present);
	return 0;
}
