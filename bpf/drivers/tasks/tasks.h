/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The life of processes, which keeps names and pids straight for every GPU driver. */
#pragma once

#include "model/event.h"
#include "model/process.h"

enum {
	TASKS_NEW,
	TASKS_EXIT
};

struct tasks_state {
	struct source_health health[1];
};

/* task_newtask: the new task's id. A thread takes a pid as well as a process does. */
MODEL_FN void tasks_on_new(struct model *m, void *state, const struct event *event)
{
	((struct tasks_state *)state)->health[0].last_ns = side_now(m);
	process_pid_taken(m, (u32)event->value[0]);
}

MODEL_FN void tasks_leader_exited(struct model *m, struct tasks_state *state, u32 pid,
				  const char *comm)
{
	state->health[0].last_ns = side_now(m);
	process_exited(m, pid, comm);
}
