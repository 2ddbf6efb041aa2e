/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The observer as a watch sees it: create it, open one feed on it, begin, and then run it. */
#pragma once

#include "snapshots/counters_use.h"
#include "snapshots/snapshot.h"
#include "util/progress.h"

struct feed;
struct ledger;
struct observer;
struct span;

struct observer_options {
	const char *feed; /* "bpf", "tracefs" or "poll"; NULL to choose */
	enum counters_use counters;
	const char *btf_path;
	bool global_trace_buffer; /* the tracefs feed may use a kernel that has no instances */
	bool wait_for_driver;	  /* nothing to observe is no error */
	bool wakes_to_take;	  /* a run may return PROGRESS_CROWDED */
	bool list_programs;	  /* the context gets the BPF programs that were loaded */
	bool with_cgroup;	  /* processes get a `cgroup` label */
	bool cpu_detail;	  /* threads that present are followed through the scheduler */
	u64 target_ns;		  /* the budget of every frame; 0 to judge by cadence */
	u64 patience_ns; /* a Perfetto stream that is silent for so long has ended; 0 for never */
	/* How many exited processes keep their own series in a total; 0 for 4,096. */
	unsigned int keep_exited;
	bool unsorted; /* intervals are only added up, so their order is not worth its cost */
	/* Streams the spans, each rebased as in ledger/history.h. */
	void (*on_span)(void *context, struct ledger *ledger, const struct span *span);
	/* Instead: keeps them in ledger/flight.h. Called at each tick, and after a late frame. */
	void (*on_flight)(void *context, struct ledger *ledger, u64 now_ns);
	void *span_context;
};

/* One that is `live` surveys this kernel. NULL when memory runs out. */
struct observer *observer_create(const struct observer_options *options, bool live);
void observer_close(struct observer *observer);

/* Opens a live feed. If that fails, `obstacle` says why, and another feed may try. */
int observer_try_feed(struct observer *observer, int (*open)(struct observer *, struct feed **),
		      struct source *obstacle);

/* Takes over a feed that the caller opened. */
void observer_use_feed(struct observer *observer, struct feed *feed);

/* Starts the watch's time. -ENODEV, reported, if there is nothing to observe. */
int observer_begin(struct observer *observer);

/* These are the operations of watch/watch.h. */
int observer_run(struct observer *observer, u64 until_ns, int wake_fd);
u64 observer_elapsed_ns(struct observer *observer);
int observer_take(struct observer *observer, struct snapshot *interval);
int observer_total(struct observer *observer, struct snapshot *total);
int observer_reset(struct observer *observer);
void observer_use_counters(struct observer *observer, enum counters_use use);
void observer_stop(struct observer *observer);
