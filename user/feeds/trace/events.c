// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Looks events up by name. Each name is matched against the drivers once, and then remembered. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "observer/subscribers.h"
#include "feeds/trace/events.h"

#define NAME_SLOT_BITS 11
#define NAME_SLOTS (1U << NAME_SLOT_BITS)
#define MAX_EVENT_NAME 63
#define TASK_SLOTS 1024
#define NOTHING_PROVEN (~0U)

struct known_name {
	char text[MAX_EVENT_NAME + 1];
	u32 length;
	u32 shortest_body; /* plus 1; 0 before the first */
	u32 count;
	struct trace_subscriber subscribers[MAX_SUBSCRIBERS];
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
	bool by_names; /* the text has shown that it is worded as the records are */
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
		return -ENOMEM;
	(*result)->observer = observer;
	return 0;
}

void trace_events_close(struct trace_events *events)
{
	free(events);
}

static void add_subscriber(struct known_name *name, struct driver_run *run,
			   const struct event_def *def, size_t prefix)
{
	struct trace_subscriber *subscriber = &name->subscribers[name->count];

	if (name->count == MAX_SUBSCRIBERS) {
		log_note("%s misses the event %s: over %d drivers want it; please report this",
			 run->driver->name, name->text, MAX_SUBSCRIBERS);
		return;
	}
	*subscriber = (struct trace_subscriber){ run,
						 def,
						 subscriber_is_pattern(def),
						 .twin = name->count && subscriber[-1].run == run &&
							 subscriber[-1].def->handle == def->handle,
						 .prefix = prefix,
						 .proven = NOTHING_PROVEN };
	trace_fields_init(&subscriber->fields, def);
	name->count++;
}

static void subscribe(struct observer *observer, struct known_name *name, bool behind_system)
{
	struct driver_run *run;

	for (unsigned int i = 0; (run = observer_driver(observer, i)); i++) {
		for (size_t j = 0; j < run->driver->event_count; j++) {
			const struct event_def *def = &run->driver->events[j];
			size_t prefix = behind_system ? strlen(def->system) + 1 : 0;

			if (prefix && (strncmp(name->text, def->system, prefix - 1) != 0 ||
				       name->text[prefix - 1] != '_'))
				continue;
			if (subscriber_takes(run->driver, def, name->text + prefix))
				add_subscriber(name, run, def, prefix);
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
	return (tail + name.length) * HASH_FACTOR >> (64 - NAME_SLOT_BITS);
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
	subscribe(events->observer, known, false);
	if (!known->count)
		subscribe(events->observer, known, true);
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
		if (comm.length)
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
static void attach(struct trace_events *events, struct trace_subscriber *subscriber, u64 now_ns)
{
	struct driver_run *run = subscriber->run;
	const struct driver *driver = run->driver;
	const struct source_def *source_def = &driver->sources[subscriber->def->source];

	subscriber->seen = true;
	observer_claim(events->observer, run, subscriber->def, now_ns);
	events->saw_gpu |= !source_def->auxiliary && !source_def->incidental;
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

static bool names_do_better(const struct trace_events *events,
			    const struct trace_subscriber *subscriber, bool marked, u32 by_markers,
			    u32 by_names)
{
	for (unsigned int i = 0; i < EVENT_FIELDS; i++)
		if (!subscriber->def->fields[i].name)
			by_markers &= ~(1U << i);
	if (by_markers & ~by_names)
		return false;
	/* A marker may take a decimal pointer for a hexadecimal one, and cannot know it. */
	return by_names != by_markers ||
	       (events->by_names && (marked || by_names == subscriber->fields.printed));
}

/* For text in which the markers did not find all. Whichever way finds more fields is right. */
static __attribute__((noinline)) bool try_names(struct trace_events *events,
						struct trace_subscriber *subscriber,
						struct slice body, bool marked, struct event *event)
{
	struct named_field fields[MAX_NAMED_FIELDS];
	struct event named = { .tag = event->tag };
	bool read;

	if (marked && !events->by_names && event->present == subscriber->fields.printed) {
		subscriber->proven = event->present;
		return true;
	}
	read = named_fields_read(subscriber->def, fields, named_fields_split(body, fields), &named);
	/* A damaged number is no field that an old kernel lacks. */
	if (!read && named.present & subscriber->fields.numbers & ~event->present)
		return false;
	if (!read || (marked && !named.present) ||
	    !names_do_better(events, subscriber, marked, event->present, named.present)) {
		if (marked)
			subscriber->proven = event->present;
		return marked;
	}
	if (subscriber->twin)
		return false;
	for (unsigned int i = 0; !events->by_names && i < events->name_count; i++)
		for (u32 j = 0; j < events->names[i].count; j++)
			events->names[i].subscribers[j].proven = NOTHING_PROVEN;
	events->by_names = true;
	*event = named;
	return true;
}

static inline bool read_text(struct trace_events *events, struct trace_subscriber *subscriber,
			     struct slice body, struct event *event)
{
	bool marked = trace_fields_read(&subscriber->fields, body, event);

	return likely(marked && event->present == subscriber->proven) ||
	       try_names(events, subscriber, body, marked, event);
}

static inline void hand_over(struct trace_events *events, struct trace_subscriber *subscriber,
			     const char *name, struct event *event, u64 now_ns)
{
	event->tag = subscriber->def->tag;
	if (subscriber->pattern)
		subscriber_pass_ending(subscriber->def, name + subscriber->prefix, event);
	if (unlikely(!subscriber->seen))
		attach(events, subscriber, now_ns);
	observer_event(events->observer, subscriber->run, subscriber->def, event, now_ns);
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
		struct trace_subscriber *subscriber = &name->subscribers[i];
		struct event event = blank;

		if (unlikely(observer_is_superseded(subscriber->run, subscriber->def->source))) {
			name->count--;
			memmove(subscriber, subscriber + 1,
				(name->count - i--) * sizeof(*subscriber));
			understood |= !name->count;
			continue;
		}
		event.tag = subscriber->def->tag;
		if (!read_text(events, subscriber, line->body, &event))
			continue;
		event.tid = line->tid;
		event.tgid = tgid;
		hand_over(events, subscriber, name->text, &event, now_ns);
		/* The observer forgets the name of a pid that is used again. */
		if (unlikely(subscriber->def->takes_pid))
			events->tasks[event.value[0] % TASK_SLOTS].tid = 0;
		understood = true;
	}
	if (understood && line->body.length < name->shortest_body - 1)
		name->shortest_body = line->body.length + 1;
	return understood;
}

size_t trace_events_subscribers(struct trace_events *events, struct slice name,
				const struct trace_subscriber **subscribers)
{
	const struct known_name *known = look_up(events, name);

	*subscribers = known ? known->subscribers : NULL;
	return known ? known->count : 0;
}

void trace_events_hand_over(struct trace_events *events, struct trace_subscriber *subscriber,
			    const char *name, struct event *event, u64 now_ns)
{
	hand_over(events, subscriber, name, event, now_ns);
}

bool trace_events_look_whole(struct trace_events *events, const struct trace_line *line)
{
	struct known_name *name = look_up(events, line->name);

	if (!name)
		return false;
	if (name->shortest_body)
		return line->body.length + 1 >= name->shortest_body;
	for (u32 i = 0; i < name->count; i++) {
		struct event event = { .tag = name->subscribers[i].def->tag };

		if (read_text(events, &name->subscribers[i], line->body, &event))
			return true;
	}
	return !name->count;
}

bool trace_events_saw_gpu(const struct trace_events *events)
{
	for (unsigned int i = 0; i < events->attached_count; i++) {
		const struct driver_run *run = events->attached[i];
		const struct source_health *health = run->state;

		for (size_t source = 0; source < run->driver->source_count; source++)
			if (run->driver->sources[source].incidental && health[source].last_ns)
				return true;
	}
	return events->saw_gpu;
}
