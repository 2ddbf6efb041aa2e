// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "feeds/poll/feed.h"

#include <errno.h>
#include <stdlib.h>

#include "util/clock.h"
#include "util/signals.h"

struct poll_feed {
	struct feed feed;
	struct observer *observer;
	u64 stopped_ns;
};

static u64 poll_now_ns(struct feed *feed)
{
	return ((struct poll_feed *)feed)->stopped_ns ?: clock_monotonic_ns();
}

static int poll_run(struct feed *feed, u64 until_ns, int wake_fd)
{
	u64 now_ns = clock_monotonic_ns();

	if (now_ns < until_ns && signals_sleep(wake_fd, until_ns - now_ns))
		return PROGRESS_WOKEN;
	return PROGRESS_REACHED;
}

/* A source that finds a way without its events says so itself. */
static void explain_events(struct driver_run *run)
{
	const struct driver *driver = run->driver;

	for (size_t i = 0; i < driver->event_count; i++) {
		struct source *source = &run->sources[driver->events[i].source];

		if (source->state == SOURCE_MISSING)
			source_explain(source, "not-traced", "run as root, without --feed poll",
				       "it takes tracing, and so root");
	}
}

static int take_up_drivers(struct observer *observer)
{
	struct driver_run *run;

	for (unsigned int i = 0; (run = observer_driver(observer, i)); i++) {
		if (!observer_driver_appeared(observer, run))
			continue;
		if (observer_setup(observer, run, NULL))
			return -ENOMEM;
		explain_events(run);
	}
	return 0;
}

static void poll_rescan(struct feed *feed)
{
	take_up_drivers(((struct poll_feed *)feed)->observer);
}

static void poll_stop(struct feed *feed)
{
	((struct poll_feed *)feed)->stopped_ns = clock_monotonic_ns();
}

static void poll_close(struct feed *feed)
{
	free(feed);
}

int poll_feed_open(struct observer *observer, struct feed **feed)
{
	static const struct feed_ops ops = { .run = poll_run,
					     .now_ns = poll_now_ns,
					     .rescan = poll_rescan,
					     .stop = poll_stop,
					     .close = poll_close };
	struct poll_feed *polled;
	int error;

	observer_trace_nothing(observer);
	error = observer_start(observer, "poll", NULL) ?: take_up_drivers(observer);
	polled = error ? NULL : malloc(sizeof(*polled));
	if (!polled)
		return -ENOMEM;
	*polled = (struct poll_feed){ { &ops, "poll" }, observer };
	*feed = &polled->feed;
	return 0;
}
