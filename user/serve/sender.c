// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/sender.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/util.h>
#include <string.h>

#include "net/client.h"
#include "net/retry_after.h"
#include "util/text.h"

#define TIMEOUT_SECONDS 30
#define FIRST_PAUSE_MS 500
#define LONGEST_PAUSE_MS 60000
#define LONGEST_RETRY_AFTER_MS 600000
/* Stands for OTLP's 200 that rejects some of the request. */
#define STATUS_IN_PART 206

static void suggest(const struct sender *sender, int status, char *out, size_t size)
{
	if (sender->protocol->may_pass(status))
		snprintf(out, size, "trying again");
	else if (status == 401 || status == 403)
		snprintf(out, size, "check the credentials in --push-headers");
	else if (status == 404 || status == 405)
		snprintf(out, size, "%s", sender->protocol->not_found);
	else if (status / 100 == 3)
		snprintf(out, size, "give %s the URL that it redirects to", sender->protocol->flag);
	else
		snprintf(out, size, "check this device's clock, and the receiver's log");
}

/* Returns 0 for no reply, and HTTP_OK for any that takes the whole request. */
static int read_reply(const struct sender *sender, const struct client_reply *reply, char *said,
		      size_t size)
{
	bool accepted = reply->status / 100 == 2, in_part = false;

	if (!reply->status)
		return 0;
	evbuffer_copyout(reply->body, said, size - 1);
	if (sender->protocol->read_reply)
		in_part =
			sender->protocol->read_reply(accepted, evbuffer_pullup(reply->body, -1),
						     evbuffer_get_length(reply->body), said, size);
	said[strcspn(said, "\r\n")] = '\0';
	return in_part ? STATUS_IN_PART : accepted ? HTTP_OK : reply->status;
}

static void report(struct sender *sender, int status, const char *said)
{
	const char *name = client_name(sender->client);
	char remedy[160];

	if (status == sender->last_status && (status || !strcmp(said, sender->last_failure)))
		return;
	text_copy(sender->last_failure, sizeof(sender->last_failure), said);
	sender->last_status = status;
	suggest(sender, status, remedy, sizeof(remedy));
	if (status == HTTP_OK)
		log_note("pushes reach %s again", name);
	else if (!status)
		log_note("cannot push to %s: %s; trying again", name, said);
	else if (status == STATUS_IN_PART)
		log_note("%s took only a part of a %s: '%s'; %s", name, sender->what, said, remedy);
	else
		log_note("%s answered a %s with %d '%s'; %s", name, sender->what, status, said,
			 remedy);
}

/* Doubles, and is spread out so that a fleet does not come back all at once. */
static void pause_after(struct sender *sender, const struct client_reply *reply)
{
	double asked_ms =
		1000 * retry_after_seconds(evhttp_find_header(reply->headers, "Retry-After"),
					   evhttp_find_header(reply->headers, "Date"));
	unsigned int ms = sender->pause_ms ? 2 * sender->pause_ms : FIRST_PAUSE_MS;

	sender->pause_ms = ms < LONGEST_PAUSE_MS ? ms : LONGEST_PAUSE_MS;
	evutil_secure_rng_get_bytes(&ms, sizeof(ms));
	ms = sender->pause_ms / 2 + ms % (sender->pause_ms / 2);
	if (asked_ms > ms)
		ms = asked_ms < LONGEST_RETRY_AFTER_MS ? (unsigned int)asked_ms :
							 LONGEST_RETRY_AFTER_MS;
	evtimer_add(sender->pause, (&(struct timeval){ ms / 1000, ms % 1000 * 1000 }));
}

static void on_reply(void *context, const struct client_reply *reply)
{
	struct sender *sender = context;
	struct parcel *parcel = sender->parcel;
	char said[200] = "";
	int status = read_reply(sender, reply, said, sizeof(said));

	sender->parcel = NULL;
	report(sender, status, status ? said : reply->failure);
	if (!status || sender->protocol->may_pass(status)) {
		sender->queue->counts->pushes[PUSH_RETRIED]++;
		queue_give_back(parcel);
		queue_spool(sender->queue);
		pause_after(sender, reply);
	} else {
		sender->pause_ms = 0;
		queue_remove(sender->queue, parcel, status == HTTP_OK ? PUSH_SENT : PUSH_REJECTED);
		sender_go(sender);
	}
	if (!sender->parcel)
		sender->on_idle(sender->context);
}

void sender_go(struct sender *sender)
{
	if (!sender->client || sender->parcel || evtimer_pending(sender->pause, NULL))
		return;
	sender->parcel = queue_take(sender->queue, sender->route);
	if (sender->parcel)
		client_send(sender->client,
			    &(struct client_request){ &sender->headers, sender->parcel->bytes,
						      sender->parcel->length, TIMEOUT_SECONDS,
						      on_reply, sender });
}

static void on_pause_over(evutil_socket_t fd, short events, void *sender)
{
	sender_go(sender);
}

void sender_end_pause(struct sender *sender)
{
	if (sender->pause)
		evtimer_del(sender->pause);
}

void sender_cancel(struct sender *sender)
{
	if (!sender->parcel)
		return;
	client_cancel(sender->client);
	queue_give_back(sender->parcel);
	sender->parcel = NULL;
}

int sender_open(struct sender *sender, struct event_base *base, const char *url,
		const char *ca_path, const struct evkeyvalq *headers)
{
	const struct labels *own = &sender->protocol->headers;
	int error;

	TAILQ_INIT(&sender->headers);
	sender->last_status = HTTP_OK;
	sender->pause = evtimer_new(base, on_pause_over, sender);
	error = !sender->pause;
	for (unsigned int i = 0; i < own->count; i++)
		error |=
			evhttp_add_header(&sender->headers, own->items[i].key, own->items[i].value);
	if (error || client_copy_headers(&sender->headers, headers))
		return log_error(-ENOMEM, "out of memory");
	error = client_open(base,
			    &(struct client_options){ url, ca_path, .max_reply_bytes = 1 << 20 },
			    &sender->client);
	return error || !sender->protocol->load ? error : sender->protocol->load();
}

void sender_close(struct sender *sender)
{
	client_close(sender->client);
	if (sender->pause)
		event_free(sender->pause);
	evhttp_clear_headers(&sender->headers);
}
