/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The HTTP server: it turns requests into questions for the collector, and documents into answers. */
#pragma once

#include "serve/agent.h"
#include "serve/channel.h"

struct evbuffer;
struct event_base;
struct server;

/* It lasts as long as the process. NULL when memory runs out. */
struct server *server_open(struct event_base *base, int listener, int channel,
			   struct network_counts *counts);

/* Answers all who wait for this document. `body` is NULL if the collector could not make it. */
void server_deliver(struct server *server, enum document document, struct evbuffer *body);
