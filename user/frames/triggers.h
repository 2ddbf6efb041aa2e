/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What sets off a flight recorder. Times count from the start of the watch. */
#pragma once

#include "ledger/ledger.h"

#define TRIGGER_DEFAULT_STUCK_NS (2 * NS_PER_S)

/* Of those that come together, the last in this list is taken for the cause of the rest. */
enum trigger {
	TRIGGER_SIGNAL,
	TRIGGER_LATE_FRAME,
	TRIGGER_PAUSE,
	TRIGGER_STUCK_JOB,
	TRIGGER_FAILED_JOB,
	TRIGGER_RESET,
	TRIGGERS
};

extern const char *const trigger_names[TRIGGERS];

struct trigger_options {
	unsigned int wanted; /* a bit for each trigger; 0 for all */
	u64 late_ns;	     /* a frame must be this late */
	u64 stuck_ns;	     /* 0 for the default */
};

struct incident {
	enum trigger trigger;
	u64 from_ns, to_ns;
	u64 size_ns;		  /* how late, or how long; 0 for the others */
	struct late_frame record; /* of a late frame or a pause; a stuck job has its process */
};

/* Set the options, and zero the rest. */
struct triggers {
	struct trigger_options options;
	u64 records; /* the latest that was looked at */
	u64 counted_ns;
	u64 counts[TRIGGERS];
	u64 stuck_since_ns[MAX_ENGINES]; /* plus one */
};

/* Visits what has happened since the last call. */
void triggers_poll(struct triggers *triggers, struct ledger *ledger, u64 now_ns,
		   void (*visit)(void *context, const struct incident *incident), void *context);

bool incident_is_worse(const struct incident *incident, const struct incident *than);
