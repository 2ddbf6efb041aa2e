/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Names of tasks. They may come last in a file, so the first word of a task holds at once. Each also
 * waits for its turn, since tasks are renamed and ids are used again.
 */
#pragma once

#include "feeds/perfetto/layouts.h"

#define KNOWN_THREADS 1024

/* Start with `observer` and `order` set, and the rest zero. */
struct tasks {
	struct observer *observer;
	struct order *order;
	struct known_thread {
		u32 tid, tgid;
	} threads[KNOWN_THREADS];
};

void tasks_read_tree(struct tasks *tasks, struct wire tree, u64 time_ns);
void tasks_read_packages(struct tasks *tasks, struct wire list);

bool tasks_are_named_by(const char *event);
void tasks_read_event(struct tasks *tasks, const struct layout *layout,
		      const struct columns *columns, u64 time_ns, u32 tid);

/* For a trace with no list of processes: "TX - org.example.game/Main#12". */
void tasks_read_layer(struct tasks *tasks, u32 pid, struct wire layer);

/* A record of KIND_TASK, in its turn. */
void tasks_take(struct tasks *tasks, const struct record *record);

/* 0 if it is not known. */
static inline u32 tasks_tgid(struct tasks *tasks, u32 tid)
{
	struct known_thread *known = &tasks->threads[tid % KNOWN_THREADS];

	if (unlikely(known->tid != tid))
		*known = (struct known_thread){ tid, observer_tgid(tasks->observer, tid) };
	return known->tgid;
}
