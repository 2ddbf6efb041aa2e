// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Looks events up by name. Each name is matched against the drivers once, and then remembered. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "observer/subscribers.h"
#include "feeds/text/events.h"
#include "feeds/text/fields.h"

#define NAME_SLOT_BITS 11
#define NAME_SLOTS (1U << NAME_SLOT_BITS)
#define MAX_EVENT_NAME 63
#define MAX_SUBSCRIBERS 4
#define TASK_SLOTS 1024

struct subscriber {
	struct driver_run *run;
	const struct event_def *def;
	bool pattern;
	bool seen;
	struct trace_fields fields;
};

struct known_name {
	char text[MAX_EVENT_NAME + 1];
	u32 length;
	u32 shortest_body; /* plus 1; 0 before the first */
	u32 count;
	struct subscriber subscribers[MAX_SUBSCRIBERS];
};

/* A task column that the observer has been told. */
struct told_task {
	char comm[COMM_SIZE];
	u32 tid;
	u32 tgid;
	u32 process; /* the tgid, from earlier lines or notes if this one had none */
};

struct trace_events {
	struct observer *observer;
	struct driver_run *attached[MAX_DRIVERS];
	unsigned int attached_count;
	bool saw_gpu;
	unsigned int name_count;
	u16 slots[NAME_SLOTS]; /* places in `names`, plus 1 */
	struct known_name names[NAME_SLOTS / 2];
	struct told_task tasks[TASK_SLOTS];
};

int trace_events_open(struct observer *observer, struct trace_events **result)
{
	struct driver_run *run;

	for (unsigned int i = 0; (run = observer_driver(observer, i)); i++) {
		int error = run->driver->event_count ? observer_setup(observer, run, NULL) : 0;

		if (error)
			return error;
	}
	*result = calloc(1, sizeof(**result));
	if (!*result)
		return log_error(-ENOMEM, "out of memory");
	(*result)->observer = observer;
	return 0;
}

void trace_events_close(struct trace_events *events)
{
	free(events);
}

static void subscribe(struct observer *observer, struct known_name *name)
{
	struct driver_run *run;

	for (unsigned int i = 0; (run = observer_driver(observer, i)); i++) {
		for (size_t j = 0; j < run->driver->event_count; j++) {
			const struct event_def *def = &run->driver->events[j];

			if (name->count == MAX_SUBSCRIBERS ||
			    !subscriber_takes(run->driver, def, name->text))
				continue;
			name->subscribers[name->count] =
				(struct subscriber){ run, def, subscriber_is_pattern(def) };
			trace_fields_init(&name->subscribers[name->count++].fields, def);
		}
	}
}

/* Names share long beginnings, so this takes their length and their end. */
static inline u32 first_slot(struct slice name)
{
	u64 tail = 0;

	if (likely(name.length >= sizeof(tail)))
		memcpy(&tail, name.text + name.length - sizeof(tail), sizeof(tail));
	else
		memcpy(&tail, name.text, name.length);
	return (tail + name.length) * 0x9e3779b97f4a7c15ULL >> (64 - NAME_SLOT_BITS);
}

static struct known_name *learn(struct trace_events *events, struct slice name, u32 slot)
{
	struct known_name *known;

	if (events->name_count == ARRAY_SIZE(events->names)) {
		memset(events->slots, 0, sizeof(events->slots));
		events->name_count = 0;
		slot = first_slot(name);
	}
	known = &events->names[events->name_count++];
	events->slots[slot] = events->name_count;
	*known = (struct known_name){ .length = name.length };
	memcpy(known->text, name.text, name.length);
	subscribe(events->observer, known);
	return known;
}

static inline struct known_name *look_up(struct trace_events *events, struct slice name)
{
	u32 slot;

	if (!name.length || name.length > MAX_EVENT_NAME)
		return NULL;
	for (slot = first_slot(name); events->slots[slot]; slot = (slot + 1) % NAME_SLOTS) {
		struct known_name *known = &events->names[events->slots[slot] - 1];

		if (known->length == name.length && !memcmp(known->text, name.text, name.length))
			return known;
	}
	return learn(events, name, slot);
}

/* Returns the task's process, or 0. */
static inline u32 tell_task(struct trace_events *events, const struct trace_line *line)
{
	struct told_task *told = &events->tasks[line->tid % TASK_SLOTS];
	struct slice comm = line->comm;
	char padded[COMM_SIZE];

	if (likely(comm.length >= COMM_SIZE)) {
		memcpy(padded, comm.text, COMM_SIZE);
	} else {
		memset(padded, ' ', COMM_SIZE);
		memcpy(padded + COMM_SIZE - comm.length, comm.text, comm.length);
	}
	if (told->tid == line->tid && told->tgid == line->tgid &&
	    !memcmp(told->comm, padded, COMM_SIZE))
		return told->process;
	told->tid = line->tid;
	told->tgid = line->tgid;
	memcpy(told->comm, padded, COMM_SIZE);
	for (; comm.length && *comm.text == ' '; comm.length--)
		comm.text++;
	observer_task(events->observer, line->tid, line->tgid, comm.text, comm.length);
	told->process = line->tgid ?: observer_tgid(events->observer, line->tid);
	return told->process;
}

/* A trace does not say what was turned on, so one event vouches for all of its driver. */
static void attach(struct trace_events *events, struct subscriber *subscriber, u64 now_ns)
{
	struct driver_run *run = subscriber->run;
	const struct driver *driver = run->driver;

	subscriber->seen = true;
	observer_claim(events->observer, run, subscriber->def, now_ns);
	events->saw_gpu |= !driver->sources[subscriber->def->source].auxiliary;
	for (unsigned int i = 0; i < events->attached_count; i++)
		if (events->attached[i] == run)
			return;
	events->attached[events->attached_count++] = run;
	for (unsigned int source = 0; source < driver->source_count; source++) {
		for (size_t i = 0; i < driver->event_count; i++) {
			if (driver->events[i].source == source) {
				observer_source_attached(events->observer, run, source);
				break;
			}
		}
	}
}

bool trace_events_deliver(struct trace_events *events, const struct trace_line *line, u64 now_ns)
{
	static const struct event blank;
	struct known_name *name = look_up(events, line->name);
	u32 tgid = tell_task(events, line);
	bool understood = false;

	if (!name || !name->count)
		return true;
	for (u32 i = 0; i < name->count; i++) {
		struct subscriber *subscriber = &name->subscribers[i];
		struct event event = blank;

		if (unlikely(observer_is_superseded(subscriber->run, subscriber->def->source))) {
			name->count--;
			memmove(subscriber, subscriber + 1,
				(name->count - i--) * sizeof(*subscriber));
			understood |= !name->count;
			continue;
		}
		event.tag = subscriber->def->tag;
		event.tid = line->tid;
		event.tgid = tgid;
		if (subscriber->pattern)
			subscriber_pass_ending(subscriber->def, name->text, &event);
		if (!trace_fields_read(&subscriber->fields, line->body, &event))
			continue;
		if (unlikely(!subscriber->seen))
			attach(events, subscriber, now_ns);
		observer_event(events->observer, subscriber->run, subscriber->def, &event, now_ns);
		/* The observer forgets the name of a pid that is used again. */
		if (unlikely(subscriber->def->takes_pid))
			events->tasks[event.value[0] % TASK_SLOTS].tid = 0;
		understood = true;
	}
	if (understood && line->body.length < name->shortest_body - 1)
		name->shortest_body = line->body.length + 1;
	return understood;
}

bool trace_events_look_whole(struct trace_events *events, const struct trace_line *line)
{
	const struct known_name *name = look_up(events, line->name);

	if (!name)
		return false;
	if (name->shortest_body)
		return line->body.length + 1 >= name->shortest_body;
	for (u32 i = 0; i < name->count; i++) {
		struct event event = { 0 };

		if (trace_fields_read(&name->subscribers[i].fields, line->body, &event))
			return true;
	}
	return !name->count;
}

bool trace_events_saw_gpu(const struct trace_events *events)
{
	return events->saw_gpu;
}
