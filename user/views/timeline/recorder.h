/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * The flight recorder: after a trigger, copies the spans around it from the flight ring to a
 * timeline. Triggers whose times touch make one episode. Times count from the start of the watch.
 */
#pragma once

#include "frames/triggers.h"
#include "views/timeline/follower.h"

#define RECORDER_DEFAULT_AROUND_NS (2 * NS_PER_S)

struct recorder_options {
	struct trigger_options triggers;
	u64 around_ns; /* 0 for the default */
};

struct stretch_of_time {
	u64 from_ns, until_ns;
};

/* Start from recorder_init(). */
struct recorder {
	struct span_follower *follower;
	u64 around_ns;
	/*
	 * Without it, all episodes go on one timeline, and end by themselves. With it, each is a record
	 * of its own, which the caller closes. It is asked until it gives the follower a writer.
	 */
	bool (*admit)(void *context, const struct incident *incident);
	void *context;
	u64 most_bytes; /* of such a record */

	struct triggers triggers;
	struct ledger *ledger; /* NULL until the watch has begun */
	u64 now_ns;

	/* The episode. */
	bool open, admitted;
	struct incident worst;
	unsigned int incidents;
	u64 opened_ns;
	struct stretch_of_time wanted;

	struct stretch_of_time copied; /* of the spans before `next` */
	u64 next;
	u64 copied_ns;		       /* when those were looked at */
	struct stretch_of_time closed; /* the episode before, on the same timeline */
	u64 closed_ns;		       /* when its last spans were written unfinished */
	u64 late_frames;
	u64 cut_short; /* episodes that lack some of their spans */
	bool lacks_spans;
};

void recorder_init(struct recorder *recorder, const struct recorder_options *options,
		   struct span_follower *follower);

/* For observer_options.on_flight. */
void recorder_look(void *context, struct ledger *ledger, u64 now_ns);

/* A trigger from outside. */
void recorder_signal(struct recorder *recorder, u64 now_ns);

/* When the open episode is to be closed. FOREVER_NS if there is none. */
u64 recorder_due_ns(const struct recorder *recorder);

/* Writes the rest of it. `worst`, `admitted` and `wanted` stay until the next one. */
void recorder_close(struct recorder *recorder, u64 now_ns);
