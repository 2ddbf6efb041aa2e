/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * What a command holds to observe anything: a kernel, a trace, a dump, a phone or another gpu-top. Errors
 * are reported where they happen. -ENODEV means nothing to observe, or no permission.
 */
#pragma once

#include "observer/run.h"

struct watch_options {
	const char *from; /* a file, "-", a URL or a phone; NULL for this kernel */
	struct observer_options observer;
	bool may_poll; /* where no feed can trace, the poll feed serves; --counters implies it */
	/* Takes the reason why a feed cannot be used, in place of a message. */
	void (*on_obstacle)(void *context, const char *feed, const struct source *obstacle);
	void *obstacle_context;
};

struct watch;

struct watch_ops {
	int (*run)(struct watch *watch, u64 until_ns, int wake_fd);
	u64 (*elapsed_ns)(struct watch *watch);
	int (*take)(struct watch *watch, struct snapshot *interval);
	int (*total)(struct watch *watch, struct snapshot *total);
	int (*reset)(struct watch *watch);
	void (*stop)(struct watch *watch);
	void (*close)(struct watch *watch);
	int (*last_total)(struct watch *watch, struct snapshot *total);	  /* optional */
	int (*catch_up)(struct watch *watch);				  /* optional */
	void (*use_counters)(struct watch *watch, enum counters_use use); /* optional */
};

struct watch {
	const struct watch_ops *ops;
	bool recorded; /* it runs as fast as it is read: to replay it, the caller keeps the pace */
};

#define ADB_PREFIX "adb:"

bool watch_is_remote(const struct watch_options *options);
bool watch_is_phone(const struct watch_options *options);

/* On return the probes are attached. */
int watch_open(const struct watch_options *options, struct watch **watch);

/*
 * Observes until the watch's own time, counted from its start, reaches `until_ns`. Returns an
 * enum progress, or an error. It returns early when a signal is caught or `wake_fd`, which
 * may be -1, is readable. A trace that ends without one GPU event gives -ENODEV.
 */
static inline int watch_run(struct watch *watch, u64 until_ns, int wake_fd)
{
	return watch->ops->run(watch, until_ns, wake_fd);
}

static inline u64 watch_elapsed_ns(struct watch *watch)
{
	return watch->ops->elapsed_ns(watch);
}

/* Replaces `interval` with what happened since the last take. No counter in it is negative. */
static inline int watch_take(struct watch *watch, struct snapshot *interval)
{
	return watch->ops->take(watch, interval);
}

/* Replaces `total` with what happened since the start, or since the last reset. */
static inline int watch_total(struct watch *watch, struct snapshot *total)
{
	return watch->ops->total(watch, total);
}

/* The same when nothing more will be asked, which spares a large dump its copy. */
static inline int watch_last_total(struct watch *watch, struct snapshot *total)
{
	return (watch->ops->last_total ?: watch->ops->total)(watch, total);
}

/* Discards what has been gathered, as after a warm-up. Pairing and the watch's time go on. */
static inline int watch_reset(struct watch *watch)
{
	return watch->ops->reset(watch);
}

/* A watch that runs behind takes in all up to this moment. Only watch_stop() may follow. */
static inline int watch_catch_up(struct watch *watch)
{
	return watch->ops->catch_up ? watch->ops->catch_up(watch) : 0;
}

/* Detaches, so that the next take or total is exact, and sends the spans that are still open. */
static inline void watch_stop(struct watch *watch)
{
	watch->ops->stop(watch);
}

/* Starts or ends the reading of hardware counters. Only a watch on this kernel heeds it. */
static inline void watch_use_counters(struct watch *watch, enum counters_use use)
{
	if (watch->ops->use_counters)
		watch->ops->use_counters(watch, use);
}

/* Takes NULL too. */
static inline void watch_close(struct watch *watch)
{
	if (watch)
		watch->ops->close(watch);
}

/* The kinds of watch that watch_open() chooses among. Each takes over `input`, on failure too. */
struct input;

int watch_open_input(struct input *input, const struct watch_options *options,
		     struct watch **watch);
/* Without `input`, the watch is on this kernel. */
int watch_open_observer(struct input *input, const struct watch_options *options,
			struct watch **watch);
int watch_open_dump(struct input *input, const struct watch_options *options, struct watch **watch);
int watch_open_remote(const struct watch_options *options, struct watch **watch);
