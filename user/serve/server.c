// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/server.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/keyvalq_struct.h>
#include <event2/listener.h>
#include <stdlib.h>
#include <string.h>

#include "watch/remote.h"
#include "net/gzip.h"
#include "serve/connections.h"
#include "serve/negotiate.h"

#define PLAIN_TEXT "text/plain; charset=utf-8"
#define NO_SUCH_HITCH "there is no such record; /hitches lists them\n"

static const char *const content_types[] = {
	[DOCUMENT_TEXT] = "text/plain; version=0.0.4; charset=utf-8",
	[DOCUMENT_PROTOBUF] = ("application/vnd.google.protobuf; "
			       "proto=io.prometheus.client.MetricFamily; encoding=delimited"),
	[DOCUMENT_DUMP] = "application/json",
	[DOCUMENT_LIVE_DUMP] = REMOTE_MEDIA_TYPE,
	[DOCUMENT_HEALTH] = PLAIN_TEXT,
	[DOCUMENT_HITCHES] = "application/json",
	[DOCUMENT_HITCH] = "application/octet-stream",
};

static const char index_page[] =
	"gpu-top " GPU_TOP_VERSION "\n"
	"/metrics    Prometheus metrics; ?format=text or ?format=protobuf\n"
	"/dump.json  the totals per process, for gpu-top --from URL\n"
	"/hitches    what --hitches has recorded; /hitches/ID is one, for Perfetto\n"
	"/healthz    ok while the collector answers\n";

struct server {
	int channel;
	bool asked[DOCUMENTS]; /* one document serves all who come while it is made */
	u64 asked_id;
	struct connections connections;
};

static void add_header(struct connection *connection, const char *key, const char *value)
{
	evhttp_add_header(evhttp_request_get_output_headers(connection->request), key, value);
}

static const char *header_of(struct connection *connection, const char *key)
{
	return evhttp_find_header(evhttp_request_get_input_headers(connection->request), key);
}

static void answer_text(struct connection *connection, int status, const char *text)
{
	struct evbuffer *body = evhttp_request_get_output_buffer(connection->request);

	add_header(connection, "Content-Type", PLAIN_TEXT);
	evbuffer_add(body, text, strlen(text));
	connection_answer(connection, status);
}

static void ask(struct server *server, struct connection *connection, enum document document)
{
	connection->document = document;
	connection->gzip = document != DOCUMENT_HEALTH &&
			   negotiate_gzip(header_of(connection, "Accept-Encoding"));
	if (server->asked[document])
		return;
	if (document == DOCUMENT_HITCH)
		server->asked_id = connection->id;
	server->asked[document] = !channel_ask(server->channel, document, connection->id);
	if (!server->asked[document])
		answer_text(connection, HTTP_SERVUNAVAIL, "the collector has stopped\n");
}

/* An id is a number from here on, which the collector looks up among its records. */
static void ask_for_hitch(struct server *server, struct connection *connection, const char *id)
{
	size_t digits = strspn(id, "0123456789");

	connection->id = strtoull(id, NULL, 10);
	if (digits && digits < 19 && !id[digits])
		ask(server, connection, DOCUMENT_HITCH);
	else
		answer_text(connection, HTTP_NOTFOUND, NO_SUCH_HITCH);
}

static void ask_for_metrics(struct server *server, struct connection *connection, const char *query)
{
	struct evkeyvalq fields;
	bool malformed = evhttp_parse_query_str(query ?: "", &fields);
	const char *format = evhttp_find_header(&fields, "format");

	if (!format)
		format = negotiate_protobuf(header_of(connection, "Accept")) ? "protobuf" : "text";
	if (!malformed && !strcmp(format, "text"))
		ask(server, connection, DOCUMENT_TEXT);
	else if (!malformed && !strcmp(format, "protobuf"))
		ask(server, connection, DOCUMENT_PROTOBUF);
	else
		answer_text(connection, HTTP_BADREQUEST, "use ?format=text or ?format=protobuf\n");
	evhttp_clear_headers(&fields);
}

static void on_request(struct evhttp_request *request, void *context)
{
	struct server *server = context;
	struct connection *connection = connections_wait(&server->connections, request);
	const struct evhttp_uri *uri = evhttp_request_get_evhttp_uri(request);
	const char *path = evhttp_uri_get_path(uri) ?: "";

	if (!connection) {
		evhttp_send_error(request, HTTP_SERVUNAVAIL, NULL);
	} else if (!(evhttp_request_get_command(request) & (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD))) {
		add_header(connection, "Allow", "GET, HEAD");
		answer_text(connection, HTTP_BADMETHOD, "use GET\n");
	} else if (!strcmp(path, "/metrics")) {
		ask_for_metrics(server, connection, evhttp_uri_get_query(uri));
	} else if (!strcmp(path, "/dump.json")) {
		bool live = negotiate_names(header_of(connection, "Accept"), REMOTE_MEDIA_TYPE);

		ask(server, connection, live ? DOCUMENT_LIVE_DUMP : DOCUMENT_DUMP);
	} else if (!strcmp(path, "/hitches") || !strcmp(path, "/hitches/")) {
		ask(server, connection, DOCUMENT_HITCHES);
	} else if (!strncmp(path, "/hitches/", strlen("/hitches/"))) {
		ask_for_hitch(server, connection, path + strlen("/hitches/"));
	} else if (!strcmp(path, "/healthz")) {
		ask(server, connection, DOCUMENT_HEALTH);
	} else {
		answer_text(connection, strcmp(path, "/") ? HTTP_NOTFOUND : HTTP_OK, index_page);
	}
}

/* Answers share the bytes of `body`. */
static void answer_document(struct connection *connection, struct evbuffer *body)
{
	char file[80];

	if (!body && connection->document >= DOCUMENT_HITCHES) {
		answer_text(
			connection, HTTP_NOTFOUND,
			connection->document == DOCUMENT_HITCH ?
				NO_SUCH_HITCH :
				"nothing is recorded; start gpu-top serve with --hitches DIR\n");
		return;
	}
	if (!body || evbuffer_add_buffer_reference(
			     evhttp_request_get_output_buffer(connection->request), body)) {
		answer_text(connection, HTTP_INTERNAL, "gpu-top is out of memory\n");
		return;
	}
	add_header(connection, "Content-Type", content_types[connection->document]);
	snprintf(file, sizeof(file), "attachment; filename=hitch-%06llu.pftrace", connection->id);
	if (connection->document == DOCUMENT_HITCH)
		add_header(connection, "Content-Disposition", file);
	add_header(connection, "X-Content-Type-Options", "nosniff");
	add_header(connection, "Cache-Control", "no-store");
	add_header(connection, "Vary", "Accept, Accept-Encoding");
	if (connection->gzip)
		add_header(connection, "Content-Encoding", "gzip");
	connection_answer(connection, HTTP_OK);
}

void server_deliver(struct server *server, enum document document, struct evbuffer *body)
{
	struct connection *next = NULL;
	struct evbuffer *packed = NULL;

	server->asked[document] = false;
	connections_shed(&server->connections);
	for (size_t i = 0; i < CONNECTIONS_MAX; i++) {
		struct connection *connection = &server->connections.list[i];

		if (connection->stage != CONNECTION_WAITING || connection->document != document)
			continue;
		if (document == DOCUMENT_HITCH && connection->id != server->asked_id) {
			next = next && next->since < connection->since ? next : connection;
			continue;
		}
		if (body && connection->gzip && !packed)
			packed = gzip_pack(body);
		answer_document(connection, connection->gzip ? packed : body);
	}
	if (packed)
		evbuffer_free(packed);
	if (next)
		ask(server, next, document);
}

static void resume_accepting(evutil_socket_t fd, short events, void *listener)
{
	evconnlistener_enable(listener);
}

/* Out of descriptors, the socket stays readable: without a pause this would spin. */
static void pause_accepting(struct evconnlistener *listener, void *context)
{
	if (!event_base_once(evconnlistener_get_base(listener), -1, EV_TIMEOUT, resume_accepting,
			     listener, &(struct timeval){ .tv_usec = 100000 }))
		evconnlistener_disable(listener);
}

struct server *server_open(struct event_base *base, int listener, int channel,
			   struct network_counts *counts)
{
	struct server *server = calloc(1, sizeof(*server));
	struct evhttp *http = server ? evhttp_new(base) : NULL;
	struct evhttp_bound_socket *bound =
		http ? evhttp_accept_socket_with_handle(http, listener) : NULL;

	if (!bound) {
		free(server);
		return NULL;
	}
	server->channel = channel;
	server->connections.counts = counts;
	evconnlistener_set_error_cb(evhttp_bound_socket_get_listener(bound), pause_accepting);
	connections_limit(&server->connections, http);
	evhttp_set_gencb(http, on_request, server);
	return server;
}
