// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "watch/remote.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>

#include "watch/dump_file.h"
#include "input/input.h"
#include "watch/watch.h"
#include "net/client.h"
#include "snapshots/gain.h"
#include "util/clock.h"
#include "util/signals.h"

#define LIVE_KEY "live"
#define PROCESS_KEY_SIZE 48
#define MAX_REPLY_BYTES (64 << 20)
#define TIMEOUT_SECONDS 10
#define LAST_TIMEOUT_SECONDS 2
/* Within a long interval too: the agent forgets the names of processes that have exited. */
#define POLL_NS (2 * NS_PER_S)
#define RETRY_NS NS_PER_S
#define GIVE_UP_NS (30 * NS_PER_S)

struct remote {
	struct watch watch;
	const char *url;
	struct event_base *base;
	struct client *client;
	struct evkeyvalq headers;
	bool patient; /* for a relay: it never gives up, and its total is the device's own */

	bool fetching;
	bool settled; /* the last fetch has been dealt with */
	int reply;    /* its body, or -1 with a failure */
	char failure[320];
	bool lost, ended;

	u64 start_ns;
	u64 asked_ns;	 /* like the next, from the start */
	u64 answered_ns; /* when the last total that came was asked for */
	u64 covered_ns;	 /* by the device's clock */
	json_t *run_id;
	struct snapshot before, interval, total;
};

static const char *process_key(const struct series *series, char out[PROCESS_KEY_SIZE])
{
	const char *pid = series_label(series, "pid");
	const char *generation = series_label(series, "pid_generation");

	snprintf(out, PROCESS_KEY_SIZE, "%s.%s", pid ? pid : "", generation ? generation : "0");
	return out;
}

int remote_mark_live(struct snapshot *total, u64 run_id)
{
	json_t *exited = json_object();
	char key[PROCESS_KEY_SIZE];

	snapshot_for_each(series, total)
		if (series->exited)
			json_object_set_new(exited, process_key(series, key), json_true());
	snprintf(key, sizeof(key), "%llx", run_id);
	return snapshot_set_context(total, LIVE_KEY,
				    json_pack("{ssso}", "run", key, "exited", exited));
}

/* Removes the mark, and returns a reference to the run's id; NULL if the total is not live. */
static json_t *take_mark(struct snapshot *total)
{
	const json_t *mark = json_object_get(total->context, LIVE_KEY);
	json_t *run_id = json_incref(json_object_get(mark, "run"));
	char key[PROCESS_KEY_SIZE];

	snapshot_for_each(series, total)
		series->exited =
			json_object_get(json_object_get(mark, "exited"), process_key(series, key));
	json_object_del(total->context, LIVE_KEY);
	return run_id;
}

static struct remote *remote_of(struct watch *watch)
{
	return (struct remote *)watch;
}

static u64 remote_elapsed_ns(struct watch *watch)
{
	return clock_monotonic_ns() - remote_of(watch)->start_ns;
}

/* The body goes into a file in memory, so that it is read, and unpacked, as any file is. */
static void on_reply(void *context, const struct client_reply *reply)
{
	struct remote *remote = context;

	remote->fetching = false;
	if (!reply->status) {
		snprintf(remote->failure, sizeof(remote->failure), "%s", reply->failure);
		return;
	}
	if (reply->status != HTTP_OK) {
		snprintf(remote->failure, sizeof(remote->failure),
			 "it answered %.100s with status %d (is that gpu-top serve?)",
			 client_url(remote->client)->path, reply->status);
		return;
	}
	remote->reply = memfd_create("reply", MFD_CLOEXEC);
	while (remote->reply >= 0 && evbuffer_get_length(reply->body)) {
		if (evbuffer_write(reply->body, remote->reply) <= 0) {
			close(remote->reply);
			remote->reply = -1;
		}
	}
	snprintf(remote->failure, sizeof(remote->failure), "there is no memory for its reply");
}

static void drop_reply(struct remote *remote)
{
	if (remote->reply >= 0)
		close(remote->reply);
	remote->reply = -1;
}

static void begin_fetch(struct remote *remote, int timeout_seconds)
{
	drop_reply(remote);
	remote->fetching = true;
	remote->settled = false;
	remote->asked_ns = remote_elapsed_ns(&remote->watch);
	client_send(remote->client,
		    &(struct client_request){ &remote->headers, .timeout_seconds = timeout_seconds,
					      on_reply, remote });
}

static void fetch_now(struct remote *remote, int timeout_seconds)
{
	client_cancel(remote->client);
	begin_fetch(remote, timeout_seconds);
	while (remote->fetching && event_base_loop(remote->base, EVLOOP_ONCE) >= 0)
		;
}

static int open_reply(struct remote *remote, struct input **input)
{
	int fd = lseek(remote->reply, 0, SEEK_SET) ? -1 : dup(remote->reply);

	if (fd < 0)
		return log_error(-EIO, "cannot keep a reply: %s", strerror(errno));
	return input_open_fd(fd, remote->url, input);
}

/* Leaves `total` empty if the reply is no dump. */
static int read_reply(struct remote *remote, struct snapshot *total)
{
	struct dump_file file = { 0 };
	int error = open_reply(remote, &file.input);

	if (!error && input_is_dump(file.input))
		error = dump_file_next(&file, true, total);
	dump_file_close(&file);
	return error < 0 ? error : 0;
}

/* Moves what the device has gained onto this watch's own time. */
static void place(struct remote *remote, struct snapshot *gain)
{
	u64 before_ns = remote->before.duration_ns;

	late_list_for_each(frame, &gain->late_frames)
		frame->at_ns = excess_of(frame->at_ns + remote->covered_ns, before_ns);
	gain->start_unix_ns = clock_unix_ns() - gain->duration_ns;
	gain->offset_ns = remote->covered_ns;
	remote->covered_ns += gain->duration_ns;
}

static int add_total(struct remote *remote, struct snapshot *now)
{
	json_t *run_id = take_mark(now);
	struct snapshot gain = { 0 };
	int error;

	/* One that was reading a pipe has come to its end. */
	remote->ended |= !run_id;
	if (run_id && !json_equal(run_id, remote->run_id)) {
		log_note("gpu-top on %s has started again; what came just before is missing",
			 client_name(remote->client));
		snapshot_clear(&remote->before);
	}
	json_decref(remote->run_id);
	remote->run_id = run_id;
	error = snapshot_gain(&gain, now, &remote->before);
	place(remote, &gain);
	error = error ? error : snapshot_merge(&remote->interval, &gain);
	if (!error && !remote->patient)
		error = snapshot_merge(&remote->total, &gain);
	snapshot_clear(&gain);
	snapshot_move(&remote->before, now);
	return error;
}

static int end_fetch(struct remote *remote)
{
	const char *name = client_name(remote->client);
	struct snapshot now = { 0 };
	bool good = remote->reply >= 0;
	int error = 0;

	if (good && (read_reply(remote, &now) || !now.source_count)) {
		snprintf(remote->failure, sizeof(remote->failure), "its reply is no dump");
		good = false;
	}
	drop_reply(remote);
	if (good) {
		if (remote->lost)
			log_note("%s answers again", name);
		remote->answered_ns = remote->asked_ns;
		error = add_total(remote, &now);
	} else if (!remote->lost) {
		log_note("lost %s: %s", name, remote->failure);
	}
	remote->lost = !good;
	remote->settled = true;
	snapshot_clear(&now);
	return error;
}

static void on_wake(evutil_socket_t fd, short events, void *woken)
{
	*(bool *)woken |= events & EV_READ;
}

/* One turn of the event loop, for `wait_ns` at most. Returns whether `wake_fd` is readable. */
static bool wait_once(struct remote *remote, u64 wait_ns, int wake_fd)
{
	struct timeval wait = { (time_t)(wait_ns / NS_PER_S), (long)(wait_ns % NS_PER_S / 1000) };
	bool woken = false;
	struct event *waker =
		event_new(remote->base, wake_fd, wake_fd < 0 ? 0 : EV_READ, on_wake, &woken);

	if (!waker)
		return true;
	event_add(waker, &wait);
	event_base_loop(remote->base, EVLOOP_ONCE);
	event_free(waker);
	return woken || signals_stop_requested();
}

static u64 next_fetch_ns(const struct remote *remote, u64 until_ns)
{
	u64 poll_ns = remote->asked_ns + (remote->lost ? RETRY_NS : POLL_NS);

	return remote->lost || poll_ns < until_ns ? poll_ns : until_ns;
}

static int remote_run(struct watch *watch, u64 until_ns, int wake_fd)
{
	struct remote *remote = remote_of(watch);

	for (bool woken = false;;) {
		u64 now_ns = remote_elapsed_ns(watch), due_ns;
		int error = remote->fetching || remote->settled ? 0 : end_fetch(remote);

		if (error)
			return error;
		if (remote->lost && !remote->patient && !remote->ended &&
		    now_ns > remote->answered_ns + GIVE_UP_NS) {
			log_note("gave up on %s; the result ends at its last answer",
				 client_name(remote->client));
			remote->ended = true;
		}
		if (remote->ended)
			return PROGRESS_ENDED;
		if (remote->answered_ns >= until_ns)
			return PROGRESS_REACHED;
		if (woken)
			return PROGRESS_WOKEN;
		due_ns = next_fetch_ns(remote, until_ns);
		if (!remote->fetching && now_ns >= due_ns)
			begin_fetch(remote, TIMEOUT_SECONDS);
		woken = wait_once(remote, remote->fetching ? POLL_NS : due_ns - now_ns, wake_fd);
	}
}

static int remote_take(struct watch *watch, struct snapshot *interval)
{
	snapshot_move(interval, &remote_of(watch)->interval);
	snapshot_sort(interval);
	return 0;
}

static int remote_total(struct watch *watch, struct snapshot *total)
{
	struct remote *remote = remote_of(watch);
	int error;

	snapshot_clear(total);
	error = snapshot_merge(total, remote->patient ? &remote->before : &remote->total);
	snapshot_sort(total);
	return error;
}

static int remote_reset(struct watch *watch)
{
	snapshot_clear(&remote_of(watch)->interval);
	snapshot_clear(&remote_of(watch)->total);
	return 0;
}

static void remote_stop(struct watch *watch)
{
	struct remote *remote = remote_of(watch);

	/* A signal comes between two fetches; any other end comes right behind one. */
	if (!remote->ended && !remote->lost && signals_stop_requested()) {
		fetch_now(remote, LAST_TIMEOUT_SECONDS);
		end_fetch(remote);
	}
	remote->ended = true;
}

static void remote_close(struct watch *watch)
{
	struct remote *remote = remote_of(watch);

	client_close(remote->client);
	if (remote->base)
		event_base_free(remote->base);
	evhttp_clear_headers(&remote->headers);
	drop_reply(remote);
	json_decref(remote->run_id);
	snapshot_clear(&remote->before);
	remote_reset(watch);
	free(remote);
}

/* The address of the agent, or the one that it prints, stands for that of its dump. */
static void choose_path(char *path)
{
	char *last = strrchr(path, '/') + 1;

	if (!*last || !strcmp(last, "metrics"))
		strcpy(last, "dump.json");
}

static int connect_first(struct remote *remote)
{
	const struct client_options options = { remote->url, .max_reply_bytes = MAX_REPLY_BYTES,
						.may_block = true };
	struct event_config *config = event_config_new();
	int error;

	/* Intervals are timed by it, and the coarse clock steps by milliseconds. */
	if (config && !event_config_set_flag(config, EVENT_BASE_FLAG_PRECISE_TIMER))
		remote->base = event_base_new_with_config(config);
	if (config)
		event_config_free(config);
	if (!remote->base || evhttp_add_header(&remote->headers, "Accept-Encoding", "gzip") ||
	    evhttp_add_header(&remote->headers, "Accept", REMOTE_MEDIA_TYPE ", */*"))
		return -ENOMEM;
	error = client_open(remote->base, &options, &remote->client);
	if (error)
		return error;
	choose_path(client_url(remote->client)->path);
	fetch_now(remote, TIMEOUT_SECONDS);
	if (remote->reply < 0)
		return log_error(-EIO, "cannot read from %s: %s", client_name(remote->client),
				 remote->failure);
	error = read_reply(remote, &remote->before);
	remote->run_id = take_mark(&remote->before);
	remote->start_ns = clock_monotonic_ns();
	remote->asked_ns = 0;
	remote->settled = true;
	return error;
}

int watch_open_remote(const struct watch_options *options, struct watch **watch)
{
	static const struct watch_ops ops = { remote_run,   remote_elapsed_ns, remote_take,
					      remote_total, remote_reset,      remote_stop,
					      remote_close };
	struct remote *remote = calloc(1, sizeof(*remote));
	struct input *input;
	int error;

	if (!remote)
		return -ENOMEM;
	*remote = (struct remote){
		{ &ops }, options->from, .patient = options->observer.wait_for_driver, .reply = -1
	};
	TAILQ_INIT(&remote->headers);
	error = connect_first(remote);
	if (!error && remote->run_id) {
		*watch = &remote->watch;
		return 0;
	}
	error = error ? error : open_reply(remote, &input);
	remote_close(&remote->watch);
	return error ? error : watch_open_input(input, options, watch);
}
