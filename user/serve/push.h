/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Delivery, in the network process: one queue, and a sender for each route that is asked for. */
#pragma once

#include "serve/agent.h"
#include "serve/channel.h"
#include "serve/options.h"

struct evbuffer;
struct event_base;
struct push;

/* Reads the files that the options name, and reports its own failure. */
int push_open(struct event_base *base, const struct push_options *options,
	      struct network_counts *counts, struct push **push);

/* Once the privileges are gone: starts on what an earlier run left. Reports its own failure. */
int push_start(struct push *push);

/* Queues one request, not yet compressed. */
void push_add(struct push *push, enum document document, struct evbuffer *request);

/* Runs the event loop until the queue is empty, a try fails, or the time is up. Frees it. */
void push_finish(struct push *push, int seconds);
