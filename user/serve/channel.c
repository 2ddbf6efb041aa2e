// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/channel.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/log.h"

/* Far more than the network process ever computes without reading. */
#define SEND_TIMEOUT_S 30

struct question {
	u64 document;
	u64 id;
};

struct sender {
	int fd;
	u8 document;
	int error;
};

int channel_open(int ends[2])
{
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return log_error(-EIO, "cannot make a socket pair: %s", strerror(errno));
	setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){ SEND_TIMEOUT_S },
		   sizeof(struct timeval));
	return 0;
}

static void send_piece(struct sender *sender, enum piece_kind kind, const char *bytes,
		       size_t length)
{
	u8 head[PIECE_HEAD_BYTES] = { sender->document, kind };
	struct iovec parts[] = { { head, sizeof(head) }, { (void *)bytes, length } };
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts) };

	if (!sender->error && TEMP_FAILURE_RETRY(sendmsg(sender->fd, &message, MSG_NOSIGNAL)) < 0)
		sender->error = -errno;
}

static ssize_t send_bytes(void *sender, const char *bytes, size_t length)
{
	for (size_t at = 0; at < length; at += CHANNEL_PIECE_BYTES)
		send_piece(sender, PIECE_MORE, bytes + at,
			   length - at < CHANNEL_PIECE_BYTES ? length - at : CHANNEL_PIECE_BYTES);
	return (ssize_t)length;
}

int channel_send(int fd, enum document document, int (*write)(void *context, FILE *out),
		 void *context)
{
	struct sender sender = { fd, document };
	FILE *out = fopencookie(&sender, "w", (cookie_io_functions_t){ .write = send_bytes });
	char buffer[CHANNEL_PIECE_BYTES];
	bool failed = !out;

	if (out) {
		setvbuf(out, buffer, _IOFBF, sizeof(buffer));
		failed = write(context, out);
		fclose(out);
	}
	send_piece(&sender, failed ? PIECE_FAILED : PIECE_END, NULL, 0);
	return sender.error;
}

int channel_ask(int fd, enum document document, u64 id)
{
	const struct question question = { document, id };

	return send(fd, &question, sizeof(question), MSG_NOSIGNAL | MSG_DONTWAIT) < 0 ? -errno : 0;
}

int channel_asked(int fd, u64 *id)
{
	int asked = 0;

	/* Bounded, so that a flood of questions cannot keep the collector from its other work. */
	for (int i = 0; i < DOCUMENTS; i++) {
		struct question question;
		ssize_t length = recv(fd, &question, sizeof(question), MSG_DONTWAIT);

		if (length < 0 && (errno == EAGAIN || errno == EINTR))
			break;
		if (length != sizeof(question))
			return -EPIPE;
		if (question.document == DOCUMENT_HITCH)
			*id = question.id;
		if (question.document < DOCUMENT_PUSH)
			asked |= 1 << question.document;
	}
	return asked;
}
