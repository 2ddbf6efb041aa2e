/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Matches event names against the drivers' tables, alike for a trace and for tracefs. */
#include <string.h>

#include "feeds/subscribers.h"

bool subscriber_is_pattern(const struct event_def *def)
{
	return strchr(def->name, '*');
}

bool subscriber_takes(const struct driver *driver, const struct event_def *def, const char *name)
{
	if (!subscriber_is_pattern(def))
		return !strcmp(def->name, name);
	if (strncmp(def->name, name, strlen(def->name) - 1) != 0)
		return false;
	for (size_t i = 0; i < driver->event_count; i++)
		if (!strcmp(driver->events[i].name, name))
			return false;
	return true;
}

void subscriber_pass_ending(const struct event_def *def, const char *name, struct event *event)
{
	strncpy(event->string[EVENT_STRINGS - 1], name + strlen(def->name) - 1,
		EVENT_STRING_SIZE - 1);
}
