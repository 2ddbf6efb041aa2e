/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * The pushes that wait, for all routes, in memory and in the spool. Past a cap the oldest go, but
 * the last totals of each run of the agent go last: so only detail in time is lost.
 */
#pragma once

#include "serve/agent.h"
#include "serve/options.h"
#include "serve/parcel.h"

#define QUEUE_MEMORY_BYTES (2 << 20)

struct queue {
	TAILQ_HEAD(parcels, parcel) parcels; /* oldest first */
	const struct push_options *options;
	struct network_counts *counts;
	int spool; /* a folder, or -1 */
	int spool_error;
	u64 run, next_number;
	u64 memory_bytes; /* of parcels that are not in the spool */
	u64 spool_bytes;
};

/* Takes up what an earlier run left. Reports its own failure. Close it either way. */
int queue_open(struct queue *queue, const struct push_options *options,
	       struct network_counts *counts);
void queue_close(struct queue *queue);

/* Takes over `bytes`. The parcel stays in memory until queue_spool(). */
void queue_add(struct queue *queue, enum route route, bool totals, char *bytes, size_t length);

/* Moves to the spool all that it can take. */
void queue_spool(struct queue *queue);

/* The oldest of a route, with its bytes, or NULL. It is then given back or removed. */
struct parcel *queue_take(struct queue *queue, enum route route);
void queue_give_back(struct parcel *parcel);
void queue_remove(struct queue *queue, struct parcel *parcel, enum push_outcome outcome);

/* Drops all that later totals make up for, and that would not outlast this run. */
void queue_drop_superseded(struct queue *queue);
