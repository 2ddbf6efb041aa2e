// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Not a GPU driver: it watches processes come and go. */
#include <string.h>

#include "drivers/driver.h"
#include "kernel/kernel.h"
#include "tasks/tasks.h"

#include "tasks/tasks.skel.h"

/* A thread's id is no process's pid, so its exit finds nothing to mark. */
static void on_exit_event(struct model *m, void *state, const struct event *event)
{
	char comm[COMM_SIZE] = "";

	memcpy(comm, event->string[0], COMM_SIZE - 1);
	tasks_leader_exited(m, state, (u32)event->value[1], comm);
}

/* "comm=NAME pid=N prio=N", where the name may hold anything, " pid=" included. */
static bool parse_exit(const char *text, size_t length, struct event *event)
{
	const char *name = text + strlen("comm="), *end = NULL, *stop = text + length;

	if (length < strlen("comm= pid=0"))
		return false;
	for (const char *at = name; (at = memmem(at, (size_t)(stop - at), " pid=", 5)); at++)
		end = at;
	if (!end || end - name >= EVENT_STRING_SIZE)
		return false;
	memcpy(event->string[0], name, (size_t)(end - name));
	for (end += 5; end < stop && *end >= '0' && *end <= '9'; end++)
		event->value[1] = event->value[1] * 10 + (u64)(*end - '0');
	return true;
}

static bool always(const struct kernel *kernel)
{
	return true;
}

static const struct source_def sources[] = { { "kernel.tasks", .auxiliary = true } };

static const struct event_def events[] = {
	[TASKS_NEW] = { "task", "task_newtask", .optional = true, .fields = { { "pid", "pid=" } },
			.handle = tasks_on_new, .takes_pid = true },
	[TASKS_EXIT] = { "sched", "sched_process_exit", .optional = true,
			 .fields = { { "comm", NULL, FIELD_STRING }, { "pid" } },
			 .handle = on_exit_event, .parse_text = parse_exit },
};

static const struct probe probes[] = {
	{ "task_exit", PROBE_RAW, "sched_process_exit" },
	{ "task_new", PROBE_RECORD, "task_newtask", .optional = true,
	  .lacks = "notice of a pid that is reused within seconds" },
};

static const struct probe_object objects[] = { { tasks_bpf__elf_bytes, NULL, LIST(probes) } };

static void explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	if (!strcmp(source->code, "silent"))
		source_explain(source, "silent", "", "no process has started or ended yet");
	if (run->kernel && !run->kernel->initial_pid_namespace)
		source_explain_more(
			source, "pid-namespace",
			"share the host's pids, as with docker run --pid=host",
			"in this pid namespace only a process's own events can name it");
}

const struct driver tasks_driver = {
	"task",
	LIST(sources),
	LIST(events),
	LIST(objects),
	sizeof(struct tasks_state),
	.present = always,
	.explain = explain,
};
