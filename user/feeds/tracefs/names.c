// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* A task is born with its parent's name, and gets its own at exec or by prctl. */
#include "feeds/tracefs/names.h"

#include <sched.h>
#include <string.h>

#include "feeds/tracefs/decode.h"
#include "observer/formats.h"

enum {
	FIELD_TID,
	FIELD_NAME,
	FIELD_CLONE_FLAGS
};

// clang-format off
static const struct event_def events[] = {
	{ "task", "task_newtask", .fields = { { "pid" }, { "comm", NULL, FIELD_STRING }, { "clone_flags" } } },
	{ "task", "task_rename", .fields = { { "pid" }, { "newcomm", NULL, FIELD_STRING } } },
};
// clang-format on

void tracefs_names_start(struct tracefs_names *names, struct tracefs_buffer *buffer,
			 const char *events_folder)
{
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (!formats_read_layout(events_folder, &events[i], events[i].name,
					 &names->layouts[i]))
			tracefs_buffer_enable(buffer, events[i].system, events[i].name, NULL);
}

void tracefs_names_see(const struct tracefs_names *names, struct observer *observer, u16 id,
		       const struct page_record *record)
{
	for (size_t i = 0; id && i < ARRAY_SIZE(events); i++) {
		struct event event;
		u32 tid, tgid = 0;

		if (names->layouts[i].id != id ||
		    !tracefs_decode(&names->layouts[i], record->bytes, record->size, &event))
			continue;
		/* Some kernels leave the id out of a renaming, which is nearly always a task's own. */
		tid = event_has(&event, FIELD_TID) ? (u32)event.value[FIELD_TID] : event.tid;
		if (event_has(&event, FIELD_CLONE_FLAGS))
			tgid = event.value[FIELD_CLONE_FLAGS] & CLONE_THREAD ?
				       observer_tgid(observer, event.tid) :
				       tid;
		observer_task(observer, tid, tgid, event.string[0], strlen(event.string[0]));
	}
}
