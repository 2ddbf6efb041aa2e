// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Neither program needs BTF: the exit is told by the task that runs, the new pid by a record. */
#include "kernel/record.h"
#include "tasks/tasks.h"

DRIVER_STATE(struct tasks_state, tasks);

RECORD_PROGRAM(task_new, TASKS_NEW, tasks_on_new, &tasks)

SEC("raw_tp")
int task_exit(void *context)
{
	u64 task = bpf_get_current_pid_tgid();
	char comm[COMM_SIZE];

	if ((u32)task != task >> 32)
		return 0;
	bpf_get_current_comm(comm, sizeof(comm));
	tasks_leader_exited(MODEL, &tasks, (u32)task, comm);
	return 0;
}
