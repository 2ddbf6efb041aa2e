/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The members of a task that are read for its frames. CO-RE finds where they are. */
#pragma once

#include "model/types.h"

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct sched_entity {
	u64 sum_exec_runtime;
};

struct sched_info {
	u64 run_delay;
};

struct task_struct {
	unsigned int flags;
	struct sched_entity se;
	struct sched_info sched_info;
	unsigned int in_iowait : 1;
	int pid;
	struct task_struct *group_leader;
};

#pragma clang attribute pop
