// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/network.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "serve/privileges.h"
#include "serve/push.h"
#include "serve/server.h"
#include "util/memory.h"

#define LAST_PUSH_SECONDS 2

struct worker {
	struct event_base *base;
	struct server *server;
	struct push *push;
	struct evbuffer *document; /* the pieces so far */
	bool damaged;
};

static void deliver(struct worker *worker, const struct piece *piece)
{
	struct evbuffer *body =
		piece->kind == PIECE_END && !worker->damaged ? worker->document : NULL;

	if (piece->document < DOCUMENT_PUSH)
		server_deliver(worker->server, piece->document, body);
	else if (body)
		push_add(worker->push, piece->document, body);
	/* Answers may still refer to it. */
	if (worker->document)
		evbuffer_free(worker->document);
	worker->document = NULL;
	worker->damaged = false;
	if (piece->document >= DOCUMENT_PUSH)
		memory_give_back();
}

static void keep(struct worker *worker, const char *bytes, size_t length)
{
	if (!worker->document)
		worker->document = evbuffer_new();
	worker->damaged |= !worker->document || evbuffer_add(worker->document, bytes, length);
}

static void on_channel(evutil_socket_t fd, short events, void *context)
{
	struct worker *worker = context;
	struct piece piece;
	ssize_t length = recv(fd, &piece, sizeof(piece), MSG_DONTWAIT);

	if (length < 0 && (errno == EAGAIN || errno == EINTR))
		return;
	if (length < (ssize_t)PIECE_HEAD_BYTES)
		event_base_loopbreak(worker->base);
	else if (piece.kind == PIECE_MORE)
		keep(worker, piece.bytes, (size_t)length - PIECE_HEAD_BYTES);
	else
		deliver(worker, &piece);
}

static void leave_the_terminal(void)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	/* These reach the whole group. The collector takes them, and then closes the channel. */
	signal(SIGINT, SIG_IGN);
	signal(SIGTERM, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	signal(SIGUSR1, SIG_IGN);
	prctl(PR_SET_NAME, "gpu-top-net", 0, 0, 0);
	if (null > STDERR_FILENO) {
		dup2(null, STDIN_FILENO);
		dup2(null, STDOUT_FILENO);
		close(null);
	}
}

static int work(const struct serve_options *options, int listener, int channel,
		struct network_counts *counts)
{
	struct worker worker = { event_base_new() };
	struct event *reader;
	int error = worker.base ? 0 : -ENOMEM;

	/* The files that a push reads may be root's alone. */
	if (!error && push_is_wanted(&options->push))
		error = push_open(worker.base, &options->push, counts, &worker.push);
	leave_the_terminal();
	error = error ?: privileges_drop();
	if (!error && worker.push)
		error = push_start(worker.push);
	if (error)
		return error;
	if (listener >= 0)
		worker.server = server_open(worker.base, listener, channel, counts);
	reader = event_new(worker.base, channel, EV_READ | EV_PERSIST, on_channel, &worker);
	if ((listener >= 0 && !worker.server) || !reader || event_add(reader, NULL))
		return log_error(-ENOMEM, "out of memory");
	/* Its first question tells the collector that it is ready. */
	error = channel_ask(channel, DOCUMENT_HEALTH, 0);
	if (!error)
		event_base_dispatch(worker.base);
	event_free(reader);
	if (worker.push)
		push_finish(worker.push, LAST_PUSH_SECONDS);
	return error;
}

static int start_process(struct network *network, const struct serve_options *options, int listener)
{
	int ends[2], error = channel_open(ends);
	char ready;
	pid_t pid;

	if (error)
		return error;
	pid = fork();
	if (!pid) {
		close(ends[0]);
		_exit(!!work(options, listener, ends[1], network->counts));
	}
	error = errno;
	close(ends[1]);
	network->channel = ends[0];
	if (pid < 0)
		return log_error(-EIO, "cannot start the network process: %s", strerror(error));
	network->pid = pid;
	/* If it has failed, it has said why. */
	return TEMP_FAILURE_RETRY(recv(network->channel, &ready, 1, 0)) == 1 ? 0 : -EINVAL;
}

int network_start(struct network *network, const struct serve_options *options)
{
	void *counts = mmap(NULL, sizeof(*network->counts), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int listener = -1, error;

	*network = (struct network){ .channel = -1 };
	if (counts == MAP_FAILED)
		return -ENOMEM;
	network->counts = counts;
	if (!options->listen && !push_is_wanted(&options->push))
		return 0;
	if (options->listen && (listener = listener_open(options->listen, network->address)) < 0)
		return listener;
	error = start_process(network, options, listener);
	if (listener >= 0)
		close(listener);
	return error;
}

void network_stop(struct network *network)
{
	struct pollfd hangup = { network->channel };

	if (network->pid) {
		shutdown(network->channel, SHUT_WR);
		if (TEMP_FAILURE_RETRY(poll(&hangup, 1, (LAST_PUSH_SECONDS + 5) * 1000)) > 0 ||
		    !kill(network->pid, SIGKILL))
			waitpid(network->pid, NULL, 0);
	}
	if (network->channel >= 0)
		close(network->channel);
	if (network->counts)
		munmap(network->counts, sizeof(*network->counts));
	*network = (struct network){ .channel = -1 };
}
