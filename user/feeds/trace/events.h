/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Takes a stored trace's events to the observer: the task, and the event to each driver that wants
 * it. An event is found by its name, which may have its system in front: "kgsl_adreno_cmdbatch_sync".
 */
#pragma once

#include "observer/observer.h"
#include "feeds/trace/named.h"

struct trace_events;

/* Sets up every driver. Its sources stay absent until one of its events is seen. */
int trace_events_open(struct observer *observer, struct trace_events **events);
void trace_events_close(struct trace_events *events);

/* false if a driver knows the event's name, and none can read its text. */
bool trace_events_deliver(struct trace_events *events, const struct trace_line *line, u64 now_ns);

/* The same for an event that is decoded already. Of `line` only the name and the task are read. */
bool trace_events_deliver_named(struct trace_events *events, const struct trace_line *line,
				const struct named_field *fields, size_t count, u64 now_ns);

/* Whether any driver takes events of this name, so that their fields are worth decoding. */
bool trace_events_wanted(struct trace_events *events, struct slice name);

/* Whether a last line with no newline looks as whole as the earlier ones of its event. */
bool trace_events_look_whole(struct trace_events *events, const struct trace_line *line);

/* Whether an event has come that makes a GPU or a display worth observing. */
bool trace_events_saw_gpu(const struct trace_events *events);
