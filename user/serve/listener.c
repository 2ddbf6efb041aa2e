// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "serve/connections.h"
#include "util/text.h"

/* Left alone, the kernel would hold megabytes for each client that does not read. */
#define SEND_BUFFER_BYTES (128 << 10)

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

static bool has_ipv6(void)
{
	int fd = socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);

	return fd >= 0 && !close(fd);
}

static bool parse(const char *text, union address *address)
{
	const char *colon = strrchr(text, ':');
	char host[LISTENER_NAME_SIZE], *end;
	unsigned long port;
	size_t length;

	if (!colon || colon[1] < '0' || colon[1] > '9' || (size_t)(colon - text) >= sizeof(host))
		return false;
	port = strtoul(colon + 1, &end, 10);
	if (*end || port > UINT16_MAX)
		return false;
	text_copy(host, (size_t)(colon - text) + 1, text);
	if (!*host)
		strcpy(host, has_ipv6() ? "[::]" : "0.0.0.0");
	else if (!strcmp(host, "localhost"))
		strcpy(host, "127.0.0.1");
	length = strlen(host);
	if (host[0] != '[' || host[length - 1] != ']') {
		address->v4 = (struct sockaddr_in){ AF_INET, htons(port) };
		return inet_pton(AF_INET, host, &address->v4.sin_addr) == 1;
	}
	host[length - 1] = '\0';
	address->v6 = (struct sockaddr_in6){ AF_INET6, htons(port) };
	return inet_pton(AF_INET6, host + 1, &address->v6.sin6_addr) == 1;
}

static void spell(const union address *address, char name[LISTENER_NAME_SIZE])
{
	char host[INET6_ADDRSTRLEN];

	if (address->any.sa_family == AF_INET)
		snprintf(name, LISTENER_NAME_SIZE, "%s:%u",
			 inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof(host)),
			 ntohs(address->v4.sin_port));
	else
		snprintf(name, LISTENER_NAME_SIZE, "[%s]:%u",
			 inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof(host)),
			 ntohs(address->v6.sin6_port));
}

static const char *remedy_for(int error)
{
	if (error == EADDRINUSE)
		return "stop what listens there, or choose another port with --listen";
	if (error == EACCES)
		return "choose a port above 1023";
	return "give --listen an address of this machine, or :PORT for all of them";
}

static void set_option(int fd, int level, int option, int value)
{
	setsockopt(fd, level, option, &value, sizeof(value));
}

int listener_open(const char *text, char name[LISTENER_NAME_SIZE])
{
	union address address = { 0 };
	socklen_t size = sizeof(address);
	int fd, error;

	if (!parse(text, &address))
		return log_error(-EINVAL,
				 "--listen '%s': expected a numeric address and a port, such as "
				 "127.0.0.1:24610 or [::1]:24610, or :24610 for every address",
				 text);
	fd = socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd >= 0) {
		set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
		set_option(fd, SOL_SOCKET, SO_SNDBUF, SEND_BUFFER_BYTES);
		/* The tail of an answer must not wait for an acknowledgement. */
		set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
		if (address.any.sa_family == AF_INET6)
			set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
	}
	/* With a queue of half the limit, one burst of newcomers does not push out its own first. */
	if (fd >= 0 && !bind(fd, &address.any, size) && !listen(fd, CONNECTIONS_MAX / 2) &&
	    !getsockname(fd, &address.any, &size)) {
		spell(&address, name);
		return fd;
	}
	error = errno;
	if (fd >= 0)
		close(fd);
	return log_error(-EIO, "cannot listen on %s: %s; %s", text, strerror(error),
			 remedy_for(error));
}
