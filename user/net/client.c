// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "net/client.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "net/resolver.h"
#include "net/tls.h"
#include "util/log.h"
#include "util/text.h"

#define MAX_HEADER_BYTES (64 << 10)

struct client {
	struct event_base *base;
	struct client_options options;
	struct url url;
	struct tls *tls;
	struct resolver resolver;
	struct event *deadline;
	/* libevent's objects cannot be freed from their own callbacks, so each step ends here. */
	struct event *next_step;

	struct client_request request;
	struct evhttp_connection *connection;
	unsigned int tried;	/* addresses */
	unsigned int preferred; /* the one to begin with: a silent one takes all of the time */
	int status;
	struct evkeyvalq headers;
	struct evbuffer *body;
	char failure[256];
};

static void fail(struct client *client, const char *failure)
{
	text_copy(client->failure, sizeof(client->failure), failure);
}

static void disconnect(struct client *client)
{
	if (client->connection)
		evhttp_connection_free(client->connection);
	client->connection = NULL;
}

void client_cancel(struct client *client)
{
	disconnect(client);
	resolver_cancel(&client->resolver);
	event_del(client->deadline);
	event_del(client->next_step);
}

static void finish(struct client *client)
{
	client_cancel(client);
	client->request.done(client->request.context,
			     &(struct client_reply){ client->status, client->failure,
						     &client->headers, client->body });
}

int client_copy_headers(struct evkeyvalq *into, const struct evkeyvalq *from)
{
	const struct evkeyval *header;

	TAILQ_FOREACH(header, from, next)
		if (evhttp_add_header(into, header->key, header->value))
			return -ENOMEM;
	return 0;
}

static void on_error(enum evhttp_request_error error, void *client)
{
	if (error == EVREQ_HTTP_DATA_TOO_LONG)
		fail(client, "its reply is too large");
	else if (error == EVREQ_HTTP_INVALID_HEADER)
		fail(client, "its reply is not HTTP");
	else
		fail(client, "the connection ended without a whole reply");
}

static void on_reply(struct evhttp_request *reply, void *context)
{
	struct client *client = context;

	client->status = reply ? evhttp_request_get_response_code(reply) : 0;
	if (client->status) {
		client_copy_headers(&client->headers, evhttp_request_get_input_headers(reply));
		evbuffer_add_buffer(client->body, evhttp_request_get_input_buffer(reply));
	}
	event_active(client->next_step, 0, 0);
}

static bool make_request(struct client *client)
{
	const struct client_request *wanted = &client->request;
	struct evhttp_request *request = evhttp_request_new(on_reply, client);
	char target[sizeof(client->url.path) + sizeof(client->url.query)];
	struct evkeyvalq *headers;

	if (!request)
		return false;
	evhttp_request_set_error_cb(request, on_error);
	headers = evhttp_request_get_output_headers(request);
	if (!evhttp_find_header(wanted->headers, "Host"))
		evhttp_add_header(headers, "Host", client->url.authority);
	evhttp_add_header(headers, "User-Agent", "gpu-top/" GPU_TOP_VERSION);
	evhttp_add_header(headers, "Connection", "close");
	client_copy_headers(headers, wanted->headers);
	if (wanted->body &&
	    evbuffer_add(evhttp_request_get_output_buffer(request), wanted->body, wanted->length)) {
		evhttp_request_free(request);
		return false;
	}
	snprintf(target, sizeof(target), "%s%s", client->url.path, client->url.query);
	return !evhttp_make_request(client->connection, request,
				    wanted->body ? EVHTTP_REQ_POST : EVHTTP_REQ_GET, target);
}

static bool connect_to(struct client *client, const char *address)
{
	struct bufferevent *stream = NULL;

	fail(client, "no connection could be made (is it running, and listening on that address?)");
	/* Without a stream libevent would make a plain one. */
	if (client->tls && !(stream = tls_stream(client->tls, client->base, client->url.host)))
		return false;
	client->connection = evhttp_connection_base_bufferevent_new(client->base, NULL, stream,
								    address, client->url.port);
	if (!client->connection)
		return false;
	evhttp_connection_set_max_headers_size(client->connection, MAX_HEADER_BYTES);
	evhttp_connection_set_max_body_size(client->connection,
					    (ev_ssize_t)client->options.max_reply_bytes);
	return make_request(client);
}

/* Runs once the name is known, and after each address has been tried. */
static void on_next_step(evutil_socket_t fd, short events, void *context)
{
	struct client *client = context;
	const struct resolver *resolver = &client->resolver;
	bool over = client->status;

	if (!over && client->connection && client->tls)
		over = tls_explain(evhttp_connection_get_bufferevent(client->connection),
				   client->failure, sizeof(client->failure));
	if (!over && client->connection)
		client->preferred++;
	if (!resolver->count)
		snprintf(client->failure, sizeof(client->failure), "its name was not found (%s)",
			 resolver->failure);
	disconnect(client);
	if (over || client->tried++ == resolver->count)
		finish(client);
	else if (!connect_to(client, resolver->addresses[client->preferred % resolver->count]))
		event_active(client->next_step, 0, 0);
}

static void on_deadline(evutil_socket_t fd, short events, void *context)
{
	struct client *client = context;

	snprintf(client->failure, sizeof(client->failure), "%s within %d s",
		 client->connection ? "it did not answer" : "its name was not found",
		 client->request.timeout_seconds);
	client->preferred++;
	finish(client);
}

void client_send(struct client *client, const struct client_request *request)
{
	client->request = *request;
	client->tried = 0;
	client->status = 0;
	evhttp_clear_headers(&client->headers);
	evbuffer_drain(client->body, evbuffer_get_length(client->body));
	evtimer_add(client->deadline, &(struct timeval){ request->timeout_seconds });
	resolver_start(&client->resolver, client->url.host, client->options.may_block,
		       client->next_step);
}

struct url *client_url(struct client *client)
{
	return &client->url;
}

const char *client_name(const struct client *client)
{
	return client->url.authority;
}

bool client_is_exposed(const struct client *client)
{
	const char *host = client->url.host;

	return !client->tls && strcmp(host, "localhost") != 0 && strcmp(host, "127.0.0.1") != 0 &&
	       strcmp(host, "::1") != 0;
}

/* What libevent would print is reported in our own words. */
static void keep_quiet(int severity, const char *message)
{
	if (severity == EVENT_LOG_ERR)
		log_note("libevent: %s", message);
}

int client_open(struct event_base *base, const struct client_options *options,
		struct client **opened)
{
	struct client *client = calloc(1, sizeof(*client));
	int error;

	if (!client)
		return log_error(-ENOMEM, "out of memory");
	event_set_log_callback(keep_quiet);
	*client = (struct client){ base, *options, .body = evbuffer_new(),
				   .deadline = evtimer_new(base, on_deadline, client),
				   .next_step = evtimer_new(base, on_next_step, client) };
	TAILQ_INIT(&client->headers);
	error = url_parse(options->url, &client->url);
	if (!error && (!client->body || !client->deadline || !client->next_step))
		error = log_error(-ENOMEM, "out of memory");
	if (!error && options->ca_path && !client->url.tls)
		error = log_error(-EINVAL, "%s would not be used: give an https URL",
				  options->ca_path);
	if (!error && client->url.tls)
		error = tls_open(options->ca_path, &client->tls);
	if (error)
		client_close(client);
	else
		*opened = client;
	return error;
}

void client_close(struct client *client)
{
	if (!client)
		return;
	disconnect(client);
	resolver_cancel(&client->resolver);
	if (client->deadline)
		event_free(client->deadline);
	if (client->next_step)
		event_free(client->next_step);
	if (client->body)
		evbuffer_free(client->body);
	evhttp_clear_headers(&client->headers);
	tls_close(client->tls);
	free(client);
}
