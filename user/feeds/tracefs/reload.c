// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The kernel lets a module go while its events are on, and tells nobody. */
#include "feeds/tracefs/reload.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/clock.h"

#define LOOK_EVERY_NS (250 * NS_PER_MS)

static size_t line_length(const char *line)
{
	size_t length = strcspn(line, "\n");

	return length + !!line[length];
}

static bool has_line(const char *text, const char *wanted)
{
	for (const char *line = text; line && *line; line += line_length(line))
		if (!strncmp(line, wanted, line_length(wanted)))
			return true;
	return false;
}

static bool exists(const struct kernel *kernel, const char *line)
{
	char system[64], name[128];

	return sscanf(line, "%63[^:]:%127s", system, name) == 2 &&
	       kernel_has_event(kernel, system, name);
}

/* Copies the events that are still away. Returns whether any is back. */
static bool keep_absent(FILE *absent, const char *events, const struct kernel *kernel)
{
	bool any_back = false;

	for (const char *line = events; line && *line; line += line_length(line)) {
		if (exists(kernel, line))
			any_back = true;
		else
			fwrite(line, 1, line_length(line), absent);
	}
	return any_back;
}

/* Adds the events that are no longer on. Returns whether there are any. */
static bool add_gone(FILE *absent, struct tracefs_reload *reload, struct tracefs_buffer *buffer)
{
	char *before = reload->enabled;
	bool any = false;

	reload->enabled = tracefs_buffer_read(buffer, "set_event");
	if (before && (!reload->enabled || strcmp(before, reload->enabled) != 0)) {
		for (const char *line = before; line && *line; line += line_length(line)) {
			if (has_line(reload->enabled, line))
				continue;
			fwrite(line, 1, line_length(line), absent);
			any = true;
		}
	}
	free(before);
	return any;
}

bool tracefs_reload_noticed(struct tracefs_reload *reload, struct tracefs_buffer *buffer,
			    const struct kernel *kernel)
{
	u64 now_ns = clock_monotonic_ns();
	char *awaited = NULL;
	bool changed;
	size_t size;
	FILE *absent;

	if (now_ns < reload->due_ns || !(absent = open_memstream(&awaited, &size)))
		return false;
	changed = keep_absent(absent, reload->awaited, kernel);
	changed |= add_gone(absent, reload, buffer);
	fclose(absent);
	free(reload->awaited);
	reload->awaited = awaited;
	/* A driver that is away may soon be back, and at work at once. */
	reload->due_ns = now_ns + (size || changed ? LOOK_EVERY_NS / 5 : LOOK_EVERY_NS);
	return changed;
}

void tracefs_reload_free(struct tracefs_reload *reload)
{
	free(reload->enabled);
	free(reload->awaited);
}
