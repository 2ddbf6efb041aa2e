/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The observer as feeds see it: it holds the drivers, their sources and the ledger. */
#pragma once

#include "drivers/driver.h"
#include "observer/feed.h"
#include "observer/run.h"

struct tables;

#define MAX_DRIVERS 32

const struct observer_options *observer_options(const struct observer *observer);

/* NULL for a trace. */
struct kernel *observer_kernel(struct observer *observer);

/* Takes over `tables`. NULL puts the model in this process, to be fed by observer_event(). */
int observer_start(struct observer *observer, const char *feed_name, struct tables *tables);

/* For the poll feed, before it starts. */
void observer_trace_nothing(struct observer *observer);

/* Where a live feed says why it cannot work at all, with source_explain(). */
struct source *observer_obstacle(struct observer *observer);

/* The drivers, in the list's order. NULL past the last. */
struct driver_run *observer_driver(struct observer *observer, unsigned int number);

/*
 * A live feed asks this of each driver at the start and at each rescan. It is true once, when the
 * driver has appeared: the feed then calls observer_setup() and attaches to its events.
 */
bool observer_driver_appeared(struct observer *observer, struct driver_run *run);

/* Gives a driver its state, NULL to allocate it, and runs its set-up. */
int observer_setup(struct observer *observer, struct driver_run *run, void *state);

/* For a feed that owns drivers' state, before it frees that. */
void observer_close_drivers(struct observer *observer);

/* A source's events are on their way: it is silent until its health says otherwise. */
void observer_source_attached(struct observer *observer, struct driver_run *run,
			      unsigned int source);

/* A trace's recorder turned the kernel's events on only so long after the start. */
void observer_lead_in(struct observer *observer, u64 length_ns);

/* A source is missing because this kernel lacks one of its events. */
void observer_source_lacks_event(struct driver_run *run, const struct event_def *def);

/* Before a trace's first event of a kind. The sources that it beats give way. */
void observer_claim(struct observer *observer, struct driver_run *run, const struct event_def *def,
		    u64 now_ns);

/* Whether a trace has shown better events than this source's. It then gets no more. */
static inline bool observer_is_superseded(const struct driver_run *run, unsigned int source)
{
	const struct source_def *def = &run->driver->sources[source];

	return def->outright && rank_is_beaten(run->model, GPU_DEFAULT, def->rank);
}

/* Runs the model on one event. `now_ns` is above 0 and never falls. */
void observer_event(struct observer *observer, struct driver_run *run, const struct event_def *def,
		    const struct event *event, u64 now_ns);

/* A trace's task column, or a saved name. `tgid` is 0 where it is not known. */
void observer_task(struct observer *observer, u32 tid, u32 tgid, const char *comm, size_t length);

/* The process of a thread, as far as observer_task() or /proc has told, or 0. */
u32 observer_tgid(struct observer *observer, u32 tid);

/* More about a process than its name, from a recording. `app` may be NULL, `uid` UID_NONE. */
void observer_describe(struct observer *observer, u32 pid, const char *app, u32 uid);

/* The Android package that runs under a uid. Only its busy time ever shows the name. */
void observer_name_user(struct observer *observer, u32 uid, const char *package);

/* Events were lost before `now_ns`, or time restarted: every driver drops what is half paired. */
void observer_gap(struct observer *observer, u64 now_ns);

/* Whether any event has given a figure. */
bool observer_has_figures(const struct observer *observer);

/* Whether a run has begun on any engine, and has not ended. */
bool observer_work_in_flight(const struct observer *observer);

/* Counts in anomalies_total, under the feed's name: "lost", "unreadable-line", ... */
void observer_anomaly(struct observer *observer, const char *anomaly, u64 count);

/* The same under a source's name. */
void observer_count(struct observer *observer, const char *source, const char *anomaly, u64 count);

/* Sets a key of every snapshot's context. Takes the reference. */
void observer_context(struct observer *observer, const char *key, json_t *value);

/* Whether it dozed, and needs upkeep now: the feed then returns early. */
bool observer_is_roused(const struct observer *observer);

/* A span or a driver's record, from the kernel. */
void observer_record(struct observer *observer, const void *record, size_t size);
