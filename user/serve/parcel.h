/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* One push, compressed, and the ways that it can take. */
#pragma once

#include <sys/queue.h>

#include "model/types.h"

/* Each has a request under way of its own, so a receiver that is away holds up no other. */
enum route {
	ROUTE_REMOTE_WRITE,
	ROUTE_OTLP_METRICS,
	ROUTE_OTLP_LOGS,
	ROUTES,
};

struct parcel {
	TAILQ_ENTRY(parcel) link;
	u64 number; /* rises, also from one run of the agent to the next */
	u64 run;    /* the first number of the run that made it */
	enum route route;
	bool totals;	 /* it holds all that its run has counted so far */
	bool superseded; /* so does a later one */
	bool taken;	 /* it is under way */
	bool spooled;
	size_t length;
	char *bytes; /* NULL while it is only in the spool */
};
