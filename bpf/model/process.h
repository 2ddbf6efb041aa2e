/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Who owns a piece of work: from a pid to an entry of the process table, across exit and reuse. */
#pragma once

#include "model/tables.h"

/*
 * An owner is a process's number with the generation of its entry. Keep an owner in whatever
 * outlives the event, and turn it into a number with owner_process() only to use it.
 */
#define OWNER_UNKNOWN ((u32)PROCESS_UNKNOWN)
#define OWNER_GENERATION (1U << 16)
#define PROCESS_INDEXES 2048

/* Also takes an owner. The verifier only wants an address inside the store, which a mask ensures. */
MODEL_FN struct process *process_at(struct model *m, u32 process)
{
#ifdef __bpf__
	return in_register(&STORE_TABLE(m, processes)[bounded(process, PROCESS_INDEXES)]);
#else
	return &side_store(m)->processes[bounded(process % OWNER_GENERATION, MAX_PROCESSES)];
#endif
}

MODEL_FN u64 process_key(u32 pid)
{
	return entry_key(TABLE_PROCESSES, pid);
}

MODEL_FN struct recent_exit *recent_exit_of(struct model *m, u32 pid)
{
	return &side_store(m)->exits[bounded(pid, RECENT_EXITS)];
}

/* A process must be named while /proc has it, and its rows be recycled once it is over. */
MODEL_FN void loader_rouse(struct model *m)
{
	const u64 record = DRIVER_RECORD(0);

	if (!side_store(m)->dozing)
		return;
	side_store(m)->dozing = false;
	side_emit(m, &record, sizeof(record));
}

/* The slow half of owner_of(). Two CPUs may both get here: they write the same values. */
MODEL_FN int process_open(struct model *m, u32 pid)
{
	struct recent_exit *gone = recent_exit_of(m, pid);
	struct process *process;
	u32 number;

	if (!pid || pid == PID_NONE)
		return OWNER_UNKNOWN;
	number = table_claim(m, TABLE_PROCESSES, process_key(pid));
	if (!number)
		return PROCESS_OTHER;
	process = process_at(m, number);
	if (process->live_pid != pid) {
		if (gone->pid == pid) {
			__builtin_memcpy(process->comm, gone->comm, COMM_SIZE);
			process->exited = true;
		}
		side_leader_name(m, pid, process->comm);
		process->live_pid = pid;
		loader_rouse(m);
	}
	side_store(m)->pid_cache[bounded(pid, PID_CACHE_SIZE)] = number;
	return (int)process->owner;
}
VERIFIED_ONCE(process_open, (u32 pid), pid)

/* `pid` is a thread group's id in the initial namespace. 0 is the unknown owner. */
MODEL_FN u32 owner_of(struct model *m, u32 pid)
{
	struct process *process = process_at(m, STORE_TABLE(m, pid_cache)[pid % PID_CACHE_SIZE]);

	return likely(process->live_pid == pid) ? process->owner : (u32)ONCE(m, process_open, pid);
}

/* An owner whose entry was recycled meanwhile has become "other". */
MODEL_FN u32 owner_process(struct model *m, u32 owner)
{
	return likely(process_at(m, owner)->owner == owner) ? owner % OWNER_GENERATION :
							      PROCESS_OTHER;
}

/* For an event that accounts for a pid at once. */
MODEL_FN u32 process_of(struct model *m, u32 pid)
{
	return owner_of(m, pid) % OWNER_GENERATION;
}

/* The entry stays findable: the GPU can finish, and restart, a job after its process is gone. */
MODEL_FN void process_exited(struct model *m, u32 pid, const char comm[COMM_SIZE])
{
	struct recent_exit *gone = recent_exit_of(m, pid);
	u32 number = side_find(m, process_key(pid));

	gone->pid = pid;
	__builtin_memcpy(gone->comm, comm, COMM_SIZE);
	if (number) {
		struct process *process = process_at(m, number);

		__builtin_memcpy(process->comm, comm, COMM_SIZE);
		process->exited = true;
		loader_rouse(m);
	}
}

/* A new task took this pid, so whoever had it before is over. */
MODEL_FN void process_pid_taken(struct model *m, u32 pid)
{
	struct recent_exit *gone = recent_exit_of(m, pid);
	u32 number = side_find(m, process_key(pid));

	if (gone->pid == pid)
		gone->pid = 0;
	if (number) {
		struct process *process = process_at(m, number);

		side_unpublish(m, process_key(pid));
		process->live_pid = PID_NONE;
		process->exited = true;
		loader_rouse(m);
	}
}
