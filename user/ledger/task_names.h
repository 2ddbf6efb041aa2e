/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What is known of tasks by their ids: from a trace's task column, a recording's notes, or /proc. */
#pragma once

#include "model/store.h"
#include "util/map.h"

/* Past this many tasks, those seen so far are forgotten and learnt anew. */
#define MAX_TASK_NAMES 32768

struct task_names {
	struct map tasks;
	struct map users; /* by uid, plus 1: the Android package that has it */
	bool use_proc;	  /* the ids mean the same in /proc */
	bool with_cgroup;
};

/* Empty strings are not known. All are valid UTF-8. */
struct identity {
	char comm[3 * COMM_SIZE];
	char app[96];
	u32 uid;
	char *cgroup;	 /* or NULL */
	u64 start_ticks; /* tells two users of one pid apart; 0 if not known */
	bool runs_on;	 /* /proc shows a thread of it that has not ended */
};

void task_names_init(struct task_names *names, bool use_proc, bool with_cgroup);
void task_names_free(struct task_names *names);

void task_names_see(struct task_names *names, u32 tid, u32 tgid, const char *comm, size_t length);
void task_names_describe(struct task_names *names, u32 pid, const char *app, u32 uid);
void task_names_name_user(struct task_names *names, u32 uid, const char *package);
const char *task_names_user(const struct task_names *names, u32 uid); /* or NULL */
void task_names_forget(struct task_names *names, u32 tid);
u32 task_names_tgid(struct task_names *names, u32 tid);

/* Brings an identity up to date. Returns false if /proc shows that the process is over. */
bool task_names_identify(struct task_names *names, u32 pid, struct identity *identity);

/* The `app` of a command line: NUL-separated words, `length` bytes in all. */
void task_names_app(char *app, size_t size, const char *cmdline, size_t length);
