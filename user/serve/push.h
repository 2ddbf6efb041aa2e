/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Prometheus remote write 1.0: a bounded queue, sent in order, with retries. */
#pragma once

#include "serve/agent.h"
#include "serve/options.h"

/* Compressed. Past it the oldest pushes go: counters are totals, so only detail is lost. */
#define PUSH_QUEUE_BYTES (2 << 20)

struct evbuffer;
struct event_base;
struct push;

/* Reads the files that the options name, and reports its own failure. */
int push_open(struct event_base *base, const struct push_options *options,
	      struct network_counts *counts, struct push **push);

/* Queues one write request, not yet compressed. */
void push_add(struct push *push, struct evbuffer *request);

/* Runs the event loop until the queue is empty, a try fails, or the time is up. Frees it. */
void push_finish(struct push *push, int seconds);
