// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "watch/phone_config.h"

#include <stdlib.h>
#include <string.h>

#include "observer/subscribers.h"
#include "phone_config.pb-c.h"

#define MAX_EVENTS 256
#define EVENT_NAME_SIZE 96

struct event_list {
	char names[MAX_EVENTS][EVENT_NAME_SIZE];
	char *listed[MAX_EVENTS];
	size_t count;
};

static void add_event(struct event_list *list, const char *system, const char *event)
{
	char *name = list->names[list->count];

	if (list->count == MAX_EVENTS)
		return;
	snprintf(name, EVENT_NAME_SIZE, "%s/%s", system, event);
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->names[i], name))
			return;
	list->listed[list->count++] = name;
}

/* Of the events that a live feed wants only on some kernels, or on none, these are cheap enough. */
static bool is_wanted(const struct event_def *def)
{
	static const char *const systems[] = { "dma_fence", "fence", "thermal",	     "dpu",
					       "gpu",	    "kgsl",  "gpu_scheduler" };
	bool wanted = !def->wanted;

	for (size_t i = 0; i < ARRAY_SIZE(systems); i++)
		wanted |= !strcmp(def->system, systems[i]);
	return wanted && !subscriber_is_pattern(def);
}

static void list_events(struct event_list *list)
{
	add_event(list, "ftrace", "print");
	add_event(list, "task", "task_rename");
	for (size_t i = 0; i < driver_count; i++)
		for (size_t n = 0; n < drivers[i]->event_count; n++)
			if (is_wanted(&drivers[i]->events[n]))
				add_event(list, drivers[i]->events[n].system,
					  drivers[i]->events[n].name);
}

static char *escape(const Phone__Config *config)
{
	size_t size = phone__config__get_packed_size(config);
	u8 *bytes = malloc(size);
	char *line = bytes ? malloc(4 * size + 2) : NULL;

	if (line) {
		phone__config__pack(config, bytes);
		for (size_t i = 0; i < size; i++)
			snprintf(line + 4 * i, 6, "\\%03o\n", bytes[i]);
	}
	free(bytes);
	return line;
}

/* The list of packages is not asked for: it names all that is installed. */
char *phone_config_escaped(void)
{
	enum {
		FTRACE,
		PROCESSES,
		POLLING,
		SOURCES = 5
	};
	static const char *const names[SOURCES] = { "linux.ftrace", "linux.process_stats",
						    "linux.sys_stats",
						    "android.surfaceflinger.frametimeline",
						    "android.gpu.memory" };
	Phone__Source sources[SOURCES], *listed[SOURCES];
	Phone__Processes processes = PHONE__PROCESSES__INIT;
	Phone__Polling polling = PHONE__POLLING__INIT;
	Phone__Config config = PHONE__CONFIG__INIT;
	Phone__Buffer buffer = PHONE__BUFFER__INIT;
	Phone__Ftrace ftrace = PHONE__FTRACE__INIT;
	Phone__Settings settings[SOURCES];
	struct event_list events = { 0 };

	for (size_t i = 0; i < SOURCES; i++) {
		phone__settings__init(&settings[i]);
		phone__source__init(listed[i] = &sources[i]);
		settings[i].name = (char *)names[i];
		sources[i].settings = &settings[i];
	}
	list_events(&events);
	ftrace.events = events.listed;
	ftrace.n_events = events.count;
	settings[FTRACE].ftrace = &ftrace;
	settings[PROCESSES].processes = &processes;
	settings[POLLING].polling = &polling;
	config.buffer = &buffer;
	config.sources = listed;
	config.n_sources = SOURCES;
	return escape(&config);
}
