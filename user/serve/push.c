// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/push.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/util.h>
#include <stdlib.h>
#include <string.h>

#include "net/client.h"
#include "net/snappy.h"
#include "serve/push_headers.h"

#define TIMEOUT_SECONDS 30
#define FIRST_PAUSE_MS 500
#define LONGEST_PAUSE_MS 60000
#define LONGEST_RETRY_AFTER_MS 600000

struct batch {
	struct batch *next;
	size_t length;
	char bytes[];
};

struct push {
	struct event_base *base;
	struct client *client;
	struct evkeyvalq headers;
	struct network_counts *counts;
	struct batch *queue; /* oldest first; the first may be under way */
	size_t queued_bytes;
	struct event *pause;
	unsigned int pause_ms;
	bool sending;
	bool finishing;
	int last_status; /* a failure is reported when it differs from the one before */
};

static void remove_batch(struct push *push, struct batch **link, enum push_outcome outcome)
{
	struct batch *batch = *link;

	*link = batch->next;
	push->queued_bytes -= batch->length;
	push->counts->queued_bytes = push->queued_bytes;
	push->counts->pushes[outcome]++;
	free(batch);
}

static const char *remedy_for(int status)
{
	if (status == 401 || status == 403)
		return "check the credentials in --push-headers";
	if (status == 404 || status == 405)
		return "check the path, often /api/v1/write; Prometheus needs "
		       "--web.enable-remote-write-receiver";
	if (status / 100 == 3)
		return "give --push the URL that it redirects to";
	return "check this device's clock, and the receiver's log";
}

static void report(struct push *push, const struct client_reply *reply, bool again)
{
	const char *name = client_name(push->client);
	int status = reply->status / 100 == 2 ? HTTP_OK : reply->status;
	char said[200] = "";

	if (status == push->last_status)
		return;
	push->last_status = status;
	if (status)
		evbuffer_copyout(reply->body, said, sizeof(said) - 1);
	said[strcspn(said, "\r\n")] = '\0';
	if (status == HTTP_OK)
		log_note("pushes reach %s again", name);
	else if (!status)
		log_note("cannot push to %s: %s; trying again", name, reply->failure);
	else
		log_note("%s answered a push with %d '%s'; %s", name, status, said,
			 again ? "trying again" : remedy_for(status));
}

/* Doubles, and is spread out so that a fleet does not come back all at once. */
static void pause_after(struct push *push, const struct client_reply *reply)
{
	const char *after =
		reply->status ? evhttp_find_header(reply->headers, "Retry-After") : NULL;
	double asked_ms = after ? 1000.0 * (double)strtoul(after, NULL, 10) : 0;
	unsigned int ms;

	push->pause_ms = push->pause_ms ? 2 * push->pause_ms : FIRST_PAUSE_MS;
	push->pause_ms = push->pause_ms < LONGEST_PAUSE_MS ? push->pause_ms : LONGEST_PAUSE_MS;
	evutil_secure_rng_get_bytes(&ms, sizeof(ms));
	ms = push->pause_ms / 2 + ms % (push->pause_ms / 2);
	if (asked_ms > ms)
		ms = asked_ms < LONGEST_RETRY_AFTER_MS ? (unsigned int)asked_ms :
							 LONGEST_RETRY_AFTER_MS;
	evtimer_add(push->pause, (&(struct timeval){ ms / 1000, ms % 1000 * 1000 }));
}

static void send_next(struct push *push);

static void on_reply(void *context, const struct client_reply *reply)
{
	struct push *push = context;
	bool again = !reply->status || reply->status == 429 || reply->status >= 500;

	push->sending = false;
	report(push, reply, again);
	if (again) {
		push->counts->pushes[PUSH_RETRIED]++;
		pause_after(push, reply);
	} else {
		push->pause_ms = 0;
		remove_batch(push, &push->queue,
			     reply->status / 100 == 2 ? PUSH_SENT : PUSH_REJECTED);
		send_next(push);
	}
	if (push->finishing && !push->sending)
		event_base_loopbreak(push->base);
}

static void send_next(struct push *push)
{
	if (!push->queue || push->sending || evtimer_pending(push->pause, NULL))
		return;
	push->sending = true;
	client_send(push->client, &(struct client_request){ &push->headers, push->queue->bytes,
							    push->queue->length, TIMEOUT_SECONDS,
							    on_reply, push });
}

static void on_pause_over(evutil_socket_t fd, short events, void *push)
{
	send_next(push);
}

static struct batch *compress(struct evbuffer *request)
{
	size_t length = evbuffer_get_length(request), room = snappy_room_for(length);
	const void *bytes = evbuffer_pullup(request, -1);
	struct batch *roomy = bytes ? malloc(sizeof(*roomy) + room) : NULL, *batch;

	if (!roomy)
		return NULL;
	*roomy = (struct batch){ .length = snappy_pack(bytes, length, roomy->bytes, room) };
	/* A copy, since a shrunken block would pin the heap around it for as long as it waits. */
	batch = malloc(sizeof(*batch) + roomy->length);
	if (batch)
		memcpy(batch, roomy, sizeof(*batch) + roomy->length);
	free(roomy);
	return batch;
}

void push_add(struct push *push, struct evbuffer *request)
{
	struct batch **link = push->sending ? &push->queue->next : &push->queue;
	struct batch *batch = compress(request);

	if (!batch) {
		push->counts->pushes[PUSH_DROPPED]++;
		return;
	}
	while (*link && push->queued_bytes + batch->length > PUSH_QUEUE_BYTES)
		remove_batch(push, link, PUSH_DROPPED);
	while (*link)
		link = &(*link)->next;
	*link = batch;
	push->queued_bytes += batch->length;
	push->counts->queued_bytes = push->queued_bytes;
	send_next(push);
}

static void push_free(struct push *push)
{
	client_close(push->client);
	while (push->queue)
		remove_batch(push, &push->queue, PUSH_DROPPED);
	if (push->pause)
		event_free(push->pause);
	evhttp_clear_headers(&push->headers);
	free(push);
}

int push_open(struct event_base *base, const struct push_options *options,
	      struct network_counts *counts, struct push **opened)
{
	const struct client_options client = { options->url, options->ca_path,
					       .max_reply_bytes = 1 << 20 };
	struct push *push = calloc(1, sizeof(*push));
	int error;

	if (!push)
		return log_error(-ENOMEM, "out of memory");
	*push = (struct push){ base, .counts = counts, .last_status = HTTP_OK,
			       .pause = evtimer_new(base, on_pause_over, push) };
	error = push_headers_read(options->headers_path, &push->headers);
	error = error ? error : client_open(base, &client, &push->client);
	error = error ? error : snappy_load();
	if (!error && !push->pause)
		error = log_error(-ENOMEM, "out of memory");
	if (error) {
		push_free(push);
		return error;
	}
	if (options->headers_path && client_is_exposed(push->client))
		log_note("the headers in %s cross the network unencrypted; use an https URL",
			 options->headers_path);
	*opened = push;
	return 0;
}

void push_finish(struct push *push, int seconds)
{
	size_t left = 0;

	push->finishing = true;
	evtimer_del(push->pause);
	send_next(push);
	if (push->sending && !event_base_loopexit(push->base, &(struct timeval){ seconds }))
		event_base_dispatch(push->base);
	for (const struct batch *batch = push->queue; batch; batch = batch->next)
		left++;
	if (left)
		log_note("%zu %s not reach %s", left, left == 1 ? "push did" : "pushes did",
			 client_name(push->client));
	push_free(push);
}
