// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "feeds/perfetto/tasks.h"

#include <sched.h>

#include "ledger/task_names.h"

#define UIDS_PER_PERSON 100000
#define FIRST_APP_UID 10000

enum {
	TREE_PROCESS = 1,
	TREE_THREAD = 2,
	PROCESS_PID = 1,
	PROCESS_WORD = 3,
	PROCESS_UID = 5,
	THREAD_TID = 1,
	THREAD_NAME = 2,
	THREAD_TGID = 3,
	LIST_PACKAGE = 1,
	PACKAGE_NAME = 1,
	PACKAGE_UID = 2,
};

struct task_note {
	u32 tgid;
	u32 sibling; /* a thread of the same process, where `tgid` is 0 */
	u32 uid;
	char comm[COMM_SIZE];
	char app[sizeof(((struct identity *)0)->app)]; /* a record ends with its text */
};

static void tell(struct tasks *tasks, u32 tid, const struct task_note *note)
{
	u32 tgid = note->tgid ?: tasks_tgid(tasks, note->sibling);

	observer_task(tasks->observer, tid, tgid, note->comm, strlen(note->comm));
	if (note->app[0])
		observer_describe(tasks->observer, tid, note->app, note->uid);
	tasks->threads[tid % KNOWN_THREADS] = (struct known_thread){ 0 };
}

static void add_note(struct tasks *tasks, u32 tid, const struct task_note *note, u64 time_ns)
{
	size_t size = offsetof(struct task_note, app) + strlen(note->app) + 1;
	struct record *record = order_reserve(tasks->order, time_ns);

	record->kind = KIND_TASK;
	record->tid = tid;
	memcpy(record->body, note, size);
	order_commit(tasks->order, record, size);
}

void tasks_take(struct tasks *tasks, const struct record *record)
{
	tell(tasks, record->tid, (const struct task_note *)record->body);
}

static void add_listed(struct tasks *tasks, u32 tid, const struct task_note *note, u64 time_ns)
{
	if (!tasks_tgid(tasks, tid))
		tell(tasks, tid, note);
	add_note(tasks, tid, note, time_ns);
}

/* The kernel keeps the start of a program's name, and Android gives it the end of a package's. */
static void guess_comm(struct task_note *note, const char *program)
{
	size_t length = strcspn(program, " ");
	const char *end = program + length, *slash = memrchr(program, '/', length);

	if (slash)
		program = slash + 1;
	else if (memchr(program, '.', length) && length >= COMM_SIZE)
		program = end - (COMM_SIZE - 1);
	wire_text(wire_of(program, end - program), note->comm, sizeof(note->comm));
}

/* The system's own uids are shared by many programs. */
static void name_user(struct tasks *tasks, u32 uid, const char *package)
{
	if (uid != UID_NONE && uid % UIDS_PER_PERSON >= FIRST_APP_UID && strchr(package, '.'))
		observer_name_user(tasks->observer, uid, package);
}

void tasks_read_packages(struct tasks *tasks, struct wire list)
{
	struct wire_field field;
	char name[sizeof(((struct task_note *)0)->app)];

	wire_for_each(field, list)
		if (field.number == LIST_PACKAGE)
			name_user(tasks, wire_find(field.bytes, PACKAGE_UID).value,
				  wire_text(wire_find(field.bytes, PACKAGE_NAME).bytes, name,
					    sizeof(name)));
}

static void read_process(struct tasks *tasks, struct wire process, u64 time_ns)
{
	struct task_note note = { .uid = UID_NONE };
	struct wire_field field;
	char words[512] = "";
	size_t length = 0;

	wire_for_each(field, process) {
		if (field.number == PROCESS_PID)
			note.tgid = field.value;
		else if (field.number == PROCESS_UID)
			note.uid = field.value;
		else if (field.number == PROCESS_WORD && length < sizeof(words) - 2)
			length += strlen(wire_text(field.bytes, words + length,
						   sizeof(words) - 1 - length)) +
				  1;
	}
	task_names_app(note.app, sizeof(note.app), words, length);
	guess_comm(&note, words);
	name_user(tasks, note.uid, note.app);
	add_listed(tasks, note.tgid, &note, time_ns);
}

void tasks_read_tree(struct tasks *tasks, struct wire tree, u64 time_ns)
{
	struct wire_field field;

	wire_for_each(field, tree) {
		struct task_note note = { 0 };

		if (field.number == TREE_PROCESS)
			read_process(tasks, field.bytes, time_ns);
		if (field.number != TREE_THREAD)
			continue;
		note.tgid = wire_find(field.bytes, THREAD_TGID).value;
		wire_text(wire_find(field.bytes, THREAD_NAME).bytes, note.comm, sizeof(note.comm));
		add_listed(tasks, wire_find(field.bytes, THREAD_TID).value, &note, time_ns);
	}
}

bool tasks_are_named_by(const char *event)
{
	return !strcmp(event, "task_newtask") || !strcmp(event, "task_rename");
}

static struct wire_field named(const struct layout *layout, const struct columns *columns,
			       const char *name)
{
	return columns_get(columns, layout_column(layout, wire_of(name, strlen(name))));
}

void tasks_read_event(struct tasks *tasks, const struct layout *layout,
		      const struct columns *columns, u64 time_ns, u32 tid)
{
	bool is_new = !strcmp(layout->name, "task_newtask");
	u32 subject = named(layout, columns, "pid").value ?: tid;
	struct task_note note = { 0 };

	wire_text(named(layout, columns, is_new ? "comm" : "newcomm").bytes, note.comm,
		  sizeof(note.comm));
	if (is_new && named(layout, columns, "clone_flags").value & CLONE_THREAD)
		note.sibling = tid;
	else if (is_new)
		note.tgid = subject;
	add_note(tasks, subject, &note, time_ns);
}

void tasks_read_layer(struct tasks *tasks, u32 pid, struct wire layer)
{
	struct task_note note = { pid, .uid = UID_NONE };
	char text[256], *end, *package;

	if (tasks_tgid(tasks, pid))
		return;
	end = strchr(wire_text(layer, text, sizeof(text)), '/');
	for (package = end; package && package > text && !strchr(" [", package[-1]); package--)
		;
	if (!package || !memchr(package, '.', end - package))
		return;
	*end = '\0';
	wire_text(wire_of(package, end - package), note.app, sizeof(note.app));
	guess_comm(&note, package);
	tell(tasks, pid, &note);
}
