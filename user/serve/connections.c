// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/connections.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <stdlib.h>

#include "util/memory.h"

#define for_each_connection(connection, all)              \
	for (struct connection *connection = (all)->list; \
	     connection < (all)->list + CONNECTIONS_MAX; connection++)

struct arrival {
	struct connections *all;
	struct bufferevent *stream;
};

static void enter(struct connection *connection, enum connection_stage stage)
{
	bool asking = stage == CONNECTION_NEW || stage == CONNECTION_KEPT;

	connection->stage = stage;
	connection->since = ++connection->all->changes;
	if (stage != CONNECTION_WRITING)
		evtimer_add(connection->deadline,
			    &(struct timeval){ asking ? REQUEST_SECONDS : ANSWER_SECONDS });
}

static struct evbuffer *output_of(const struct connection *connection)
{
	return bufferevent_get_output(evhttp_connection_get_bufferevent(connection->http));
}

/* libevent answers a malformed or oversized request itself, and only this shows it. */
static void on_output(struct evbuffer *output, const struct evbuffer_cb_info *change, void *context)
{
	struct connection *connection = context;

	if (change->n_added && connection->stage <= CONNECTION_KEPT) {
		connection->all->counts->requests[REQUEST_REFUSED]++;
		enter(connection, CONNECTION_WRITING);
	}
}

static void on_close(struct evhttp_connection *http, void *context)
{
	struct connection *connection = context;

	/* When a client leaves, libevent hands its unanswered request over to us. */
	if (connection->request && !evhttp_request_get_connection(connection->request))
		evhttp_request_free(connection->request);
	evhttp_connection_set_closecb(http, NULL, NULL);
	evbuffer_remove_cb(output_of(connection), on_output, connection);
	event_free(connection->deadline);
	*connection = (struct connection){ 0 };
}

static void cut_off(struct connection *connection)
{
	/* A scraper that keeps its connection between scrapes has done no wrong. */
	if (connection->stage != CONNECTION_KEPT)
		connection->all->counts->requests[REQUEST_CUT_OFF]++;
	evhttp_connection_free(connection->http);
}

static void on_deadline(evutil_socket_t fd, short events, void *connection)
{
	cut_off(connection);
}

/*
 * The newcomer always gets in, for it may be the scrape. The oldest goes: of those that have yet to
 * ask, unless most places are held by those that are being answered.
 */
static struct connection *make_room(struct connections *all)
{
	struct connection *oldest[2] = { 0 }, *leaving;
	size_t answered_count = 0;

	for_each_connection(connection, all) {
		bool answered = connection->stage > CONNECTION_KEPT;

		if (connection->stage == CONNECTION_FREE)
			return connection;
		answered_count += answered;
		if (!oldest[answered] || connection->since < oldest[answered]->since)
			oldest[answered] = connection;
	}
	leaving = oldest[answered_count > CONNECTIONS_MAX / 2];
	cut_off(leaving);
	return leaving;
}

static void track(struct connections *all, struct evhttp_connection *http)
{
	struct connection *connection = make_room(all);
	struct event *deadline =
		evtimer_new(evhttp_connection_get_base(http), on_deadline, connection);

	if (!deadline) {
		evhttp_connection_free(http);
		return;
	}
	*connection = (struct connection){ all, .http = http, .deadline = deadline };
	evhttp_connection_set_closecb(http, on_close, connection);
	evbuffer_add_cb(output_of(connection), on_output, connection);
	enter(connection, CONNECTION_NEW);
}

/* Runs before the first read. By now libevent has made the connection, its callbacks' argument. */
static void on_arrival(evutil_socket_t fd, short events, void *context)
{
	struct arrival *arrival = context;
	void *http = NULL;

	bufferevent_getcb(arrival->stream, NULL, NULL, NULL, &http);
	if (http)
		track(arrival->all, http);
	bufferevent_decref(arrival->stream);
	free(arrival);
}

static struct bufferevent *make_stream(struct event_base *base, void *all)
{
	struct bufferevent *stream = bufferevent_socket_new(base, -1, 0);
	struct arrival *arrival = malloc(sizeof(*arrival));

	if (!stream || !arrival ||
	    event_base_once(base, -1, EV_TIMEOUT, on_arrival, arrival, NULL)) {
		free(arrival);
		return stream;
	}
	*arrival = (struct arrival){ all, stream };
	bufferevent_incref(stream);
	/* libevent goes on reading while it answers. */
	bufferevent_setwatermark(stream, EV_READ, 0, REQUEST_MAX_BYTES + 2);
	bufferevent_set_max_single_write(stream, 256 << 10);
	return stream;
}

void connections_limit(struct connections *all, struct evhttp *http)
{
	evhttp_set_max_headers_size(http, REQUEST_MAX_BYTES);
	evhttp_set_max_body_size(http, 0);
	evhttp_set_bevcb(http, make_stream, all);
}

struct connection *connections_wait(struct connections *all, struct evhttp_request *request)
{
	for_each_connection(connection, all) {
		if (connection->http != evhttp_request_get_connection(request))
			continue;
		connection->request = request;
		enter(connection, CONNECTION_WAITING);
		return connection;
	}
	return NULL;
}

static void on_answered(struct evhttp_request *request, void *connection)
{
	enter(connection, CONNECTION_KEPT);
	memory_give_back();
}

void connection_answer(struct connection *connection, int status)
{
	struct evhttp_request *request = connection->request;
	struct evbuffer *body = evhttp_request_get_output_buffer(request);

	connection->all->counts->requests[status == HTTP_OK ? REQUEST_SERVED : REQUEST_REFUSED]++;
	connection->request = NULL;
	enter(connection, CONNECTION_WRITING);
	evhttp_request_set_on_complete_cb(request, on_answered, connection);
	/* libevent would send it. */
	if (evhttp_request_get_command(request) == EVHTTP_REQ_HEAD)
		evbuffer_drain(body, evbuffer_get_length(body));
	evhttp_send_reply(request, status, NULL, NULL);
}

void connections_shed(struct connections *all)
{
	for (;;) {
		struct connection *slowest = NULL;
		size_t unread = 0;

		for_each_connection(connection, all) {
			if (connection->stage != CONNECTION_WRITING)
				continue;
			unread += evbuffer_get_length(output_of(connection));
			if (!slowest || connection->since < slowest->since)
				slowest = connection;
		}
		if (!slowest || unread <= UNREAD_MAX_BYTES)
			return;
		cut_off(slowest);
	}
}
