/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * The limits on clients. libevent 2.1 has only a timeout between two bytes, which a slow client
 * never meets, and no limit on connections: so each one is tracked here.
 */
#pragma once

#include <event2/http.h>

#include "serve/agent.h"
#include "serve/channel.h"

#define CONNECTIONS_MAX 256
#define REQUEST_MAX_BYTES 8192
#define REQUEST_SECONDS 5
#define ANSWER_SECONDS 30
/* Of answers that clients have yet to read, the newest left out. */
#define UNREAD_MAX_BYTES (4 << 20)

enum connection_stage {
	CONNECTION_FREE,
	CONNECTION_NEW,	    /* no request has come yet */
	CONNECTION_KEPT,    /* between requests */
	CONNECTION_WAITING, /* for the collector */
	CONNECTION_WRITING,
};

struct connection {
	struct connections *all;
	enum connection_stage stage;
	u64 since; /* orders the changes of stage */
	struct evhttp_connection *http;
	struct event *deadline;

	/* While it waits. */
	struct evhttp_request *request;
	enum document document;
	u64 id; /* of a hitch */
	bool gzip;
};

struct connections {
	struct network_counts *counts;
	u64 changes;
	struct connection list[CONNECTIONS_MAX];
};

/* `all` starts as zeros, with `counts` set. */
void connections_limit(struct connections *all, struct evhttp *http);

/* The connection of a request that has come whole, now waiting. NULL if it is not tracked. */
struct connection *connections_wait(struct connections *all, struct evhttp_request *request);

/* Sends what its request's output buffer holds. */
void connection_answer(struct connection *connection, int status);

/* Before a round of answers: cuts off the slowest readers while too much is unread. */
void connections_shed(struct connections *all);
