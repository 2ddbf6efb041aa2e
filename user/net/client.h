/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* An HTTP client for one URL: one request at a time, each on a connection of its own. */
#pragma once

#include <event2/http.h>
#include <event2/keyvalq_struct.h>

#include "net/url.h"

struct client;

struct client_options {
	const char *url;
	const char *ca_path;
	size_t max_reply_bytes;
	/* Names may go to the system's resolver, which blocks but also knows such as NAME.local. */
	bool may_block;
};

/* It is valid during the callback only. */
struct client_reply {
	int status; /* 0 if there is no reply */
	const char *failure;
	const struct evkeyvalq *headers;
	struct evbuffer *body;
};

struct client_request {
	const struct evkeyvalq *headers;
	const void *body; /* NULL for a GET. It and the headers last until `done` */
	size_t length;
	int timeout_seconds; /* for all of it, the name's lookup included */
	void (*done)(void *context, const struct client_reply *reply);
	void *context;
};

/* Connects to nothing yet. Reports its own failure. */
int client_open(struct event_base *base, const struct client_options *options,
		struct client **client);

/* `done` is called once, from the event loop, and may send the next request. */
void client_send(struct client *client, const struct client_request *request);

/* Drops the request under way, if there is one, without its callback. */
void client_cancel(struct client *client);

/* Its path may be changed between requests. */
struct url *client_url(struct client *client);

/* HOST:PORT, for messages. */
const char *client_name(const struct client *client);

/* Whether requests leave this machine without TLS. */
bool client_is_exposed(const struct client *client);

int client_copy_headers(struct evkeyvalq *into, const struct evkeyvalq *from);

/* Takes NULL too. */
void client_close(struct client *client);
