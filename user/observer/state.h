/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The observer's own state, shared by its files. */
#pragma once

#include "frames/late.h"
#include "kernel/kernel.h"
#include "observer/observer.h"
#include "ledger/history.h"
#include "ledger/tables.h"
#include "ledger/task_names.h"

#define MAX_DRIVER_SOURCES 8

/* Longer than a second, so that a snapshot each second leaves nothing else to do. */
#define USUAL_PERIOD_NS (1250 * NS_PER_MS)

enum since {
	SINCE_TAKEN,
	SINCE_RESET,
	SINCE_KINDS
};

struct hosted_driver {
	struct driver_run run;
	struct model model;
	bool appeared;
	bool owns_state;
	struct source *sources; /* one for each of the driver's */
	u64 attached_ns[MAX_DRIVER_SOURCES];
	u64 timed_ns[SINCE_KINDS][MAX_DRIVER_SOURCES]; /* of a source that times itself */
	u64 next_poll_ns;
	struct source_health
		noted[MAX_DRIVER_SOURCES]; /* the anomalies that the ledger has been told of */
};

struct observer {
	struct observer_options options;
	struct feed *feed;
	const char *feed_name;
	struct source obstacle;
	bool live;
	bool stopping;
	bool stopped;
	bool traces_jobs;
	bool dozes;
	bool just_taken; /* no run has followed the last interval */
	struct kernel kernel;
	struct task_names names;
	struct tables *tables;
	struct model model;
	struct ledger *ledger;
	struct late_frames *late_frames;
	json_t *context;

	u64 now_ns; /* what the model takes for the time */
	u64 start_ns;
	u64 start_unix_ns;
	u64 lead_in_ns;
	u64 next_tick_ns;
	u64 next_poll_ns; /* of the drivers that cannot wait for a tick */
	u64 next_rescan_ns;
	u64 next_search_ns; /* for all drivers that are not here yet */
	u64 last_job_ns;    /* as of the last tick */
	unsigned int sleeping_ticks;
	unsigned int surveys_left;
	u64 noted_refused;
	u64 noted_dropped;

	struct hosted_driver drivers[MAX_DRIVERS];
	unsigned int driver_count;
};

/* observer.c: undoes observer_start(), so that another feed may try. */
void observer_unstart(struct observer *observer);
void observer_tick(struct observer *observer);
void observer_tell_recorder(struct observer *observer);
void observer_send_span(void *context, const struct span *span);

/* polling.c: every driver, as before a snapshot; and those that are due. */
void observer_poll(struct observer *observer);
void observer_poll_due(struct observer *observer);

/* Whether a driver has named a period of its own. */
bool observer_polls_often(const struct observer *observer);

/* sources.c */
void sources_note_anomalies(struct observer *observer);
int sources_report(struct observer *observer, enum since since, struct snapshot *snapshot);

/* The time that sources have observed so far is no part of the next interval, or total. */
void sources_restart(struct observer *observer, enum since since);

/* Whether events tell whose job runs. If so, `last_ns` gets the time of the latest, or 0. */
bool sources_trace_jobs(const struct observer *observer, u64 *last_ns);

/* Whether a source that is worth observing is attached. */
bool sources_any_attached(const struct observer *observer);
int sources_explain_nothing(struct observer *observer);
