/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Sends the parcels of one route in their order, and tries again after what may pass. */
#pragma once

#include <event2/keyvalq_struct.h>

#include "serve/protocols.h"
#include "serve/queue.h"

struct client;
struct event;
struct event_base;

/* Set the first group of members, and zero the rest. */
struct sender {
	struct queue *queue;
	enum route route;
	const struct protocol *protocol;
	const char *what;		/* "push", for messages */
	void (*on_idle)(void *context); /* no request is under way any more */
	void *context;

	struct client *client; /* NULL until it is open */
	struct evkeyvalq headers;
	struct parcel *parcel; /* under way */
	struct event *pause;
	unsigned int pause_ms;
	int last_status;	/* a failure is reported when it differs from the one before */
	char last_failure[256]; /* where there was no answer */
};

/* Reports its own failure. Close it either way. */
int sender_open(struct sender *sender, struct event_base *base, const char *url,
		const char *ca_path, const struct evkeyvalq *headers);
void sender_close(struct sender *sender);

/* Starts on the next parcel, unless one is under way or a pause lasts. */
void sender_go(struct sender *sender);
void sender_end_pause(struct sender *sender);

/* Gives back the parcel that is under way. */
void sender_cancel(struct sender *sender);
