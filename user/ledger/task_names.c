// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "ledger/task_names.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "util/files.h"
#include "util/text.h"

#define PACKAGE_SIZE sizeof(((struct identity *)0)->app)

struct task {
	u32 tgid;
	u32 uid;
	bool described;
	char comm[COMM_SIZE];
	char *app;
};

void task_names_init(struct task_names *names, bool use_proc, bool with_cgroup)
{
	*names = (struct task_names){ { .value_size = sizeof(struct task) },
				      { .value_size = PACKAGE_SIZE },
				      use_proc,
				      with_cgroup };
}

static void forget_tasks(struct task_names *names)
{
	map_for_each(struct task, task, &names->tasks)
		free(task->app);
	map_clear(&names->tasks);
}

void task_names_free(struct task_names *names)
{
	forget_tasks(names);
	map_clear(&names->users);
}

static struct task *task_put(struct task_names *names, u32 tid)
{
	if (names->tasks.count >= MAX_TASK_NAMES && !map_find(&names->tasks, tid))
		forget_tasks(names);
	return tid ? map_put(&names->tasks, tid) : NULL;
}

/* What the kernel, Perfetto and perf print for a name that they do not know. */
static bool is_placeholder(const char *comm, size_t length, u32 tid)
{
	char by_id[16];

	if (length && comm[0] == ':')
		return length == (size_t)snprintf(by_id, sizeof(by_id), ":%u", tid) &&
		       !memcmp(comm, by_id, length);
	return !length || (length == 5 && !memcmp(comm, "<...>", 5)) ||
	       (length == 9 && !memcmp(comm, "<unknown>", 9));
}

void task_names_see(struct task_names *names, u32 tid, u32 tgid, const char *comm, size_t length)
{
	struct task *task = task_put(names, tid);

	if (!task)
		return;
	if (tgid)
		task->tgid = tgid;
	if (is_placeholder(comm, length, tid))
		return;
	length = length < COMM_SIZE - 1 ? length : COMM_SIZE - 1;
	memcpy(task->comm, comm, length);
	task->comm[length] = '\0';
}

void task_names_describe(struct task_names *names, u32 pid, const char *app, u32 uid)
{
	struct task *task = task_put(names, pid);

	if (!task)
		return;
	task->described = true;
	task->uid = uid;
	free(task->app);
	task->app = app ? strndup(app, 255) : NULL;
}

/* The first name stays, so that a series keeps its labels. */
void task_names_name_user(struct task_names *names, u32 uid, const char *package)
{
	char *name = names->users.count < MAX_TASK_NAMES / 4 ?
			     map_put(&names->users, (u64)uid + 1) :
			     NULL;

	if (name && !*name)
		text_to_utf8(name, PACKAGE_SIZE, package, strlen(package));
}

const char *task_names_user(const struct task_names *names, u32 uid)
{
	return map_find(&names->users, (u64)uid + 1);
}

void task_names_forget(struct task_names *names, u32 tid)
{
	struct task *task = map_find(&names->tasks, tid);

	if (task)
		free(task->app);
	map_delete(&names->tasks, tid);
}

/* The first number of a line of /proc/PID/status, or -1. */
static long long status_number(u32 pid, const char *heading)
{
	char status[512];
	const char *line;

	if (files_read(status, sizeof(status), "/proc/%u/status", pid) <= 0)
		return -1;
	line = strstr(status, heading);
	return line ? strtoll(line + strlen(heading), NULL, 10) : -1;
}

u32 task_names_tgid(struct task_names *names, u32 tid)
{
	const struct task *task = map_find(&names->tasks, tid);
	long long tgid;

	if (task && task->tgid)
		return task->tgid;
	tgid = names->use_proc && tid ? status_number(tid, "\nTgid:") : -1;
	if (tgid <= 0)
		return 0;
	task_names_see(names, tid, (u32)tgid, NULL, 0);
	return (u32)tgid;
}

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash[1] ? slash + 1 : path;
}

static bool is_interpreter(const char *program)
{
	static const char *const names[] = { "python", "perl", "ruby", "node", "lua",  "luajit",
					     "java",   "mono", "sh",   "bash", "dash", "wine" };
	size_t length = strcspn(program, "0123456789.");

	if (program[length + strspn(program + length, "0123456789.")])
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strlen(names[i]) == length && !strncmp(program, names[i], length))
			return true;
	return false;
}

/* The script among an interpreter's arguments, or NULL. */
static const char *find_script(const char *word, const char *end)
{
	for (; word < end; word += strlen(word) + 1) {
		if (!strcmp(word, "-c") || !strcmp(word, "-e"))
			return NULL;
		if (!strcmp(word, "-cp") || !strcmp(word, "-classpath"))
			word += strlen(word) + 1;
		else if (*word && *word != '-')
			return word;
		if (word >= end)
			break;
	}
	return NULL;
}

void task_names_app(char *app, size_t size, const char *cmdline, size_t length)
{
	/* Browsers rewrite their whole command line into the first word. */
	const char *flags = strstr(cmdline, " -"), *name, *script;
	char program[256];

	text_copy(program, sizeof(program), cmdline);
	if (flags && (size_t)(flags - cmdline) < sizeof(program))
		program[flags - cmdline] = '\0';
	name = base_name(program);
	script = is_interpreter(name) ?
			 find_script(cmdline + strlen(cmdline) + 1, cmdline + length) :
			 NULL;
	if (script)
		name = base_name(script);
	/* An Android package names its further processes PACKAGE:NAME. */
	text_to_utf8(app, size, name, script ? strlen(name) : strcspn(name, ":"));
}

static void read_cgroup(u32 pid, struct identity *identity)
{
	char lines[2048], path[256];
	const char *at;

	if (files_read(lines, sizeof(lines), "/proc/%u/cgroup", pid) <= 0)
		return;
	/* The unified hierarchy comes last, and else any line is better than none. */
	at = strrchr(lines, '\n');
	at = strchr(at ? at : lines, '/');
	if (!at)
		return;
	text_to_utf8(path, sizeof(path), at, strlen(at));
	free(identity->cgroup);
	identity->cgroup = strdup(path);
}

struct cmdline {
	u32 pid;
	char text[1024];
	ssize_t length;
};

static int read_thread_cmdline(void *context, const char *tid)
{
	struct cmdline *cmdline = context;

	cmdline->length = files_read(cmdline->text, sizeof(cmdline->text),
				     "/proc/%u/task/%s/cmdline", cmdline->pid, tid);
	return cmdline->length > 0;
}

static void read_details(const struct task_names *names, u32 pid, struct identity *identity)
{
	struct cmdline cmdline = { pid };
	long long uid = status_number(pid, "\nUid:");

	cmdline.length = files_read(cmdline.text, sizeof(cmdline.text), "/proc/%u/cmdline", pid);
	/* A main thread that has ended has no memory to read it from. */
	if (cmdline.length <= 0 && identity->runs_on)
		files_each(read_thread_cmdline, &cmdline, "/proc/%u/task", pid);
	if (cmdline.length > 0)
		task_names_app(identity->app, sizeof(identity->app), cmdline.text,
			       (size_t)cmdline.length);
	if (uid >= 0)
		identity->uid = (u32)uid;
	if (names->with_cgroup)
		read_cgroup(pid, identity);
}

static bool identify_from_proc(struct task_names *names, u32 pid, struct identity *identity)
{
	enum {
		FIELDS_TO_THREADS = 18,
		FIELDS_TO_START_TIME = 20
	};
	char stat[512], comm[sizeof(identity->comm)];
	const char *opening, *field;
	u64 start_ticks;
	bool runs_on;

	identity->runs_on = false;
	/* /proc may hide other users' processes, so ask whether it is really gone. */
	if (files_read(stat, sizeof(stat), "/proc/%u/stat", pid) <= 0)
		return !kill((pid_t)pid, 0) || errno != ESRCH;
	opening = strchr(stat, '(');
	field = strrchr(stat, ')');
	if (!opening || !field || field < opening)
		return true;
	text_to_utf8(comm, sizeof(comm), opening + 1, (size_t)(field - opening - 1));
	runs_on = field[1] && !strchr("ZX", field[2]);
	for (int i = 0; field && i < FIELDS_TO_START_TIME; i++) {
		runs_on |= i == FIELDS_TO_THREADS && strtol(field, NULL, 10) > 1;
		field = strchr(field + 1, ' ');
	}
	start_ticks = field ? strtoull(field, NULL, 10) + 1 : 1;
	if (identity->start_ticks && start_ticks != identity->start_ticks)
		return false;
	identity->runs_on = runs_on;
	/* An exec changes the name, so the rest is read again only then. */
	if (!identity->start_ticks || strcmp(comm, identity->comm) != 0)
		read_details(names, pid, identity);
	identity->start_ticks = start_ticks;
	text_copy(identity->comm, sizeof(identity->comm), comm);
	return true;
}

bool task_names_identify(struct task_names *names, u32 pid, struct identity *identity)
{
	const struct task *task = map_find(&names->tasks, pid);
	bool alive = !names->use_proc || identify_from_proc(names, pid, identity);

	if (!task || identity->start_ticks)
		return alive;
	if (task->comm[0])
		text_to_utf8(identity->comm, sizeof(identity->comm), task->comm, COMM_SIZE);
	if (task->described)
		identity->uid = task->uid;
	if (task->app)
		text_to_utf8(identity->app, sizeof(identity->app), task->app, strlen(task->app));
	return alive;
}
