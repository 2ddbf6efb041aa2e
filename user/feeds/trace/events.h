/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Takes a stored trace's events to the observer: the task, and the event to each driver that wants
 * it. An event is found by its name, which may have its system in front: "kgsl_adreno_cmdbatch_sync".
 */
#pragma once

#include "observer/observer.h"
#include "feeds/trace/fields.h"
#include "feeds/trace/named.h"

#define MAX_SUBSCRIBERS 6

struct trace_events;

/* A driver that wants an event. */
struct trace_subscriber {
	struct driver_run *run;
	const struct event_def *def;
	bool pattern;
	bool seen;
	bool twin;  /* its driver lists this name under an earlier system too */
	u8 prefix;  /* the length of the system in front of the name */
	u32 proven; /* markers that find these fields do as well as names would */
	struct trace_fields fields;
};

/* Sets up every driver. Its sources stay absent until one of its events is seen. */
int trace_events_open(struct observer *observer, struct trace_events **events);
void trace_events_close(struct trace_events *events);

/* false if a driver knows the event's name, and none can read its text. */
bool trace_events_deliver(struct trace_events *events, const struct trace_line *line, u64 now_ns);

/* For a feed that decodes events itself. It copies the subscribers, which last until the next call. */
size_t trace_events_subscribers(struct trace_events *events, struct slice name,
				const struct trace_subscriber **subscribers);

/* Takes an event with its fields and its task to one of them. */
void trace_events_hand_over(struct trace_events *events, struct trace_subscriber *subscriber,
			    const char *name, struct event *event, u64 now_ns);

/* Whether a last line with no newline looks as whole as the earlier ones of its event. */
bool trace_events_look_whole(struct trace_events *events, const struct trace_line *line);

/* Whether an event has come that makes a GPU or a display worth observing. */
bool trace_events_saw_gpu(const struct trace_events *events);
