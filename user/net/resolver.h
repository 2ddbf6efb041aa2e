/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Finds a host's addresses without holding up the event loop. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

#define RESOLVER_MAX_ADDRESSES 8

struct event;
struct lookup;

/* Start from zeros. */
struct resolver {
	char addresses[RESOLVER_MAX_ADDRESSES][INET6_ADDRSTRLEN];
	unsigned int count;
	const char *failure; /* if there is none */
	struct event *done;
	struct lookup *lookup; /* under way */
};

/* Activates `done` once the addresses, or the failure, are there. */
void resolver_start(struct resolver *resolver, const char *host, bool may_block,
		    struct event *done);
void resolver_cancel(struct resolver *resolver);
