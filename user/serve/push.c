// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/push.h"

#include <errno.h>
#include <event2/event.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "net/client.h"
#include "serve/push_headers.h"
#include "serve/sender.h"

/* A push that is answered within this never wears the disk. */
#define SPOOL_AFTER_SECONDS 1

struct push {
	struct event_base *base;
	struct queue queue;
	struct sender senders[ROUTES];
	struct event *spool_timer;
	bool finishing;
};

#define for_each_sender(sender, push) \
	for (struct sender *sender = (push)->senders; sender < (push)->senders + ROUTES; sender++)

static const struct {
	enum route route;
	bool totals;
} kinds[DOCUMENTS] = {
	[DOCUMENT_PUSH] = { ROUTE_REMOTE_WRITE, true },
	[DOCUMENT_PUSH_END] = { ROUTE_REMOTE_WRITE },
	[DOCUMENT_OTLP] = { ROUTE_OTLP_METRICS, true },
	[DOCUMENT_OTLP_END] = { ROUTE_OTLP_METRICS },
	[DOCUMENT_OTLP_HITCH] = { ROUTE_OTLP_LOGS },
};

void push_add(struct push *push, enum document document, struct evbuffer *request)
{
	struct sender *sender = &push->senders[kinds[document].route];
	size_t length = 0;
	char *bytes = sender->protocol->compress(request, &length);

	queue_add(&push->queue, sender->route, kinds[document].totals, bytes, length);
	if (sender->pause_ms)
		queue_spool(&push->queue);
	else if (push->queue.spool >= 0 && !evtimer_pending(push->spool_timer, NULL))
		evtimer_add(push->spool_timer, &(struct timeval){ SPOOL_AFTER_SECONDS });
	sender_go(sender);
}

static void on_spool_timer(evutil_socket_t fd, short events, void *queue)
{
	queue_spool(queue);
}

static bool is_busy(struct push *push)
{
	for_each_sender(sender, push)
		if (sender->parcel)
			return true;
	return false;
}

static void on_idle(void *context)
{
	struct push *push = context;

	if (!push->queue.memory_bytes)
		evtimer_del(push->spool_timer);
	if (push->finishing && !is_busy(push))
		event_base_loopbreak(push->base);
}

static void push_free(struct push *push)
{
	for_each_sender(sender, push)
		sender_close(sender);
	queue_close(&push->queue);
	if (push->spool_timer)
		event_free(push->spool_timer);
	free(push);
}

/* As OpenTelemetry's exporters do, it adds each signal's path to the URL's own. */
static void add_signal_path(struct url *url, const char *signal)
{
	static const char metrics_path[] = "/v1/metrics";
	size_t length = strlen(url->path), ending = strlen(metrics_path);

	while (length && url->path[length - 1] == '/')
		length--;
	if (length >= ending && !strncmp(url->path + length - ending, metrics_path, ending))
		length -= ending;
	snprintf(url->path + length, sizeof(url->path) - length, "/v1/%s", signal);
}

static bool is_https(const char *url)
{
	return url && !strncasecmp(url, "https:", strlen("https:"));
}

static int open_senders(struct push *push, const struct push_options *options,
			const struct evkeyvalq *headers)
{
	const struct {
		const char *url, *what, *signal;
		const struct protocol *protocol;
	} routes[ROUTES] = {
		[ROUTE_REMOTE_WRITE] = { options->url, "push", NULL, &protocol_remote_write },
		[ROUTE_OTLP_METRICS] = { options->otlp_url, "push", "metrics", &protocol_otlp },
		[ROUTE_OTLP_LOGS] = { options->otlp_url, "hitch's log record", "logs",
				      &protocol_otlp },
	};
	bool any_https = is_https(options->url) || is_https(options->otlp_url), exposed = false;

	for (enum route route = 0; route < ROUTES; route++) {
		struct sender *sender = &push->senders[route];
		const char *url = routes[route].url;
		int error;

		*sender = (struct sender){ &push->queue,       route,	routes[route].protocol,
					   routes[route].what, on_idle, push };
		if (!url)
			continue;
		error = sender_open(sender, push->base, url,
				    is_https(url) || !any_https ? options->ca_path : NULL, headers);
		if (error)
			return error;
		if (routes[route].signal)
			add_signal_path(client_url(sender->client), routes[route].signal);
		exposed |= client_is_exposed(sender->client);
	}
	if (options->headers_path && exposed)
		log_note("the headers in %s cross the network unencrypted; use an https URL",
			 options->headers_path);
	return 0;
}

int push_open(struct event_base *base, const struct push_options *options,
	      struct network_counts *counts, struct push **opened)
{
	struct push *push = calloc(1, sizeof(*push));
	struct evkeyvalq headers;
	int error;

	if (!push)
		return log_error(-ENOMEM, "out of memory");
	*push = (struct push){ base, .queue.spool = -1,
			       .spool_timer = evtimer_new(base, on_spool_timer, &push->queue) };
	error = push_headers_read(options->headers_path, &headers);
	error = error ?: open_senders(push, options, &headers);
	error = error ?: queue_open(&push->queue, options, counts);
	if (!error && !push->spool_timer)
		error = log_error(-ENOMEM, "out of memory");
	evhttp_clear_headers(&headers);
	if (error)
		push_free(push);
	else
		*opened = push;
	return error;
}

int push_start(struct push *push)
{
	if (push->queue.spool >= 0 && faccessat(push->queue.spool, ".", W_OK | X_OK, 0))
		return log_error(-EINVAL,
				 "--spool %s: user %d, who pushes, cannot write there: %s; name a "
				 "folder on a file system with owners",
				 push->queue.options->spool_path, getuid(), strerror(errno));
	for_each_sender(sender, push)
		sender_go(sender);
	return 0;
}

static void on_time_up(evutil_socket_t fd, short events, void *base)
{
	event_base_loopbreak(base);
}

static void send_for(struct push *push, int ms)
{
	struct event *limit = evtimer_new(push->base, on_time_up, push->base);

	for_each_sender(sender, push) {
		sender_end_pause(sender);
		sender_go(sender);
	}
	if (limit && is_busy(push) &&
	    !evtimer_add(limit, (&(struct timeval){ ms / 1000, ms % 1000 * 1000 })))
		event_base_dispatch(push->base);
	if (limit)
		event_free(limit);
}

static void tell_what_is_left(const struct push *push)
{
	const struct parcel *parcel;
	size_t kept = 0;

	TAILQ_FOREACH(parcel, &push->queue.parcels, link)
		kept += parcel->spooled;
	if (kept)
		log_note("%zu %s in %s for the next start", kept,
			 kept == 1 ? "push waits" : "pushes wait", push->queue.options->spool_path);
	TAILQ_FOREACH(parcel, &push->queue.parcels, link) {
		if (!parcel->spooled && parcel->totals) {
			log_note("the last totals did not reach %s%s",
				 client_name(push->senders[parcel->route].client),
				 push->queue.spool < 0 ? "; --spool DIR would keep them" : "");
			break;
		}
	}
}

void push_finish(struct push *push, int seconds)
{
	push->finishing = true;
	/* A backlog has a quarter of the time. The rest is for the final totals. */
	send_for(push, seconds * 250);
	queue_spool(&push->queue);
	for_each_sender(sender, push)
		if (sender->parcel && sender->parcel->superseded && !sender->parcel->spooled)
			sender_cancel(sender);
	queue_drop_superseded(&push->queue);
	send_for(push, seconds * 750);
	tell_what_is_left(push);
	push_free(push);
}
