/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Names tasks by the buffer's own events: a short one has left /proc by the time they are read. */
#pragma once

#include "feeds/tracefs/pages.h"
#include "observer/observer.h"

struct tracefs_names {
	struct event_layout layouts[2]; /* of a new task and a new name; with no id if absent */
};

void tracefs_names_start(struct tracefs_names *names, struct tracefs_buffer *buffer,
			 const char *events_folder);

/* Takes any record, after the drivers have had it. */
void tracefs_names_see(const struct tracefs_names *names, struct observer *observer, u16 id,
		       const struct page_record *record);
