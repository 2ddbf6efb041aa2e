/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Takes parsed lines to the observer: the task column, and the event to each driver that wants it. */
#pragma once

#include "observer/observer.h"
#include "input/trace_line.h"

struct trace_events;

/* Sets up every driver. Its sources stay absent until one of its events is seen. */
int trace_events_open(struct observer *observer, struct trace_events **events);
void trace_events_close(struct trace_events *events);

/* false if a driver knows the event's name, and none can read its text. */
bool trace_events_deliver(struct trace_events *events, const struct trace_line *line, u64 now_ns);

/* Whether a last line with no newline looks as whole as the earlier ones of its event. */
bool trace_events_look_whole(struct trace_events *events, const struct trace_line *line);

/* Whether an event has come that makes a GPU or a display worth observing. */
bool trace_events_saw_gpu(const struct trace_events *events);
