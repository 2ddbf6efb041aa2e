// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Matches event names against the drivers' tables, alike for a trace and for tracefs. */
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "observer/subscribers.h"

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

int subscriber_each_event(const char *events_folder, const struct driver *driver,
			  const struct event_def *def,
			  int (*visit)(void *context, const char *name), void *context)
{
	const struct dirent *entry;
	char path[PATH_MAX];
	int error = 0;
	DIR *system;

	snprintf(path, sizeof(path), "%s/%s", events_folder, def->system);
	system = opendir(path);
	if (!system)
		return 0;
	while (!error && (entry = readdir(system)))
		if (entry->d_type != DT_REG && entry->d_name[0] != '.' &&
		    subscriber_takes(driver, def, entry->d_name))
			error = visit(context, entry->d_name);
	closedir(system);
	return error;
}
