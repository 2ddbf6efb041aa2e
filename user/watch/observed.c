/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The watch on this kernel or on a trace: it chooses a feed for an observer. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "feeds/bpf/feed.h"
#include "feeds/perfetto/feed.h"
#include "feeds/poll/feed.h"
#include "feeds/text/feed.h"
#include "feeds/tracefs/buffer.h"
#include "feeds/tracefs/feed.h"
#include "input/input.h"
#include "watch/watch.h"

struct observed {
	struct watch watch;
	struct observer *observer;
};

static struct observer *observer_of(struct watch *watch)
{
	return ((struct observed *)watch)->observer;
}

static int observed_run(struct watch *watch, u64 until_ns, int wake_fd)
{
	return observer_run(observer_of(watch), until_ns, wake_fd);
}

static u64 observed_elapsed_ns(struct watch *watch)
{
	return observer_elapsed_ns(observer_of(watch));
}

static int observed_take(struct watch *watch, struct snapshot *interval)
{
	return observer_take(observer_of(watch), interval);
}

static int observed_total(struct watch *watch, struct snapshot *total)
{
	return observer_total(observer_of(watch), total);
}

static int observed_reset(struct watch *watch)
{
	return observer_reset(observer_of(watch));
}

static void observed_stop(struct watch *watch)
{
	observer_stop(observer_of(watch));
}

static void observed_use_counters(struct watch *watch, enum counters_use use)
{
	observer_use_counters(observer_of(watch), use);
}

static void observed_close(struct watch *watch)
{
	observer_close(observer_of(watch));
	free(watch);
}

static void report_obstacle(const struct watch_options *options, const char *feed,
			    const struct source *obstacle)
{
	if (options->on_obstacle)
		options->on_obstacle(options->obstacle_context, feed, obstacle);
	else
		log_note("the %s feed cannot be used: %s%s%s", feed, obstacle->why,
			 obstacle->remedy[0] ? "; " : "", obstacle->remedy);
}

static int open_tracing_feed(struct observer *observer, const struct watch_options *options)
{
	const char *wanted = options->observer.feed;
	struct source obstacle;

	tracefs_buffer_reap(observer_kernel(observer));
	if (!wanted || !strcmp(wanted, "bpf")) {
		if (!observer_try_feed(observer, bpf_feed_open, &obstacle))
			return 0;
		report_obstacle(options, "bpf", &obstacle);
		if (!strcmp(obstacle.code, "bad-btf"))
			return -EINVAL;
		if (wanted)
			return -ENODEV;
	}
	if (observer_try_feed(observer, tracefs_feed_open, &obstacle)) {
		report_obstacle(options, "tracefs", &obstacle);
		return -ENODEV;
	}
	if (!wanted && !options->on_obstacle)
		log_note("using the tracefs feed instead");
	return 0;
}

static int open_live_feed(struct observer *observer, const struct watch_options *options)
{
	const char *wanted = options->observer.feed;
	struct source obstacle;

	if (!wanted || strcmp(wanted, "poll") != 0) {
		int error = open_tracing_feed(observer, options);

		if (error != -ENODEV || options->on_obstacle)
			return error;
		if (wanted || !(options->may_poll || options->observer.counters))
			return log_error(
				error,
				"--feed poll needs no root, and shows what this user may read");
		log_note(
			"using the poll feed instead; tracing would add jobs, frames, power states and each process's counters");
	}
	return observer_try_feed(observer, poll_feed_open, &obstacle);
}

static int open_trace(struct observer *observer, struct input *input, struct input **dump)
{
	struct feed *feed;
	int error = input_is_perfetto(input) ? perfetto_feed_open(observer, input, &feed, dump) :
					       text_feed_open(observer, input, &feed);

	if (!error)
		observer_use_feed(observer, feed);
	return error;
}

int watch_open_observer(struct input *input, const struct watch_options *options,
			struct watch **watch)
{
	static const struct watch_ops ops = {
		observed_run,	observed_elapsed_ns,
		observed_take,	observed_total,
		observed_reset, observed_stop,
		observed_close, .use_counters = observed_use_counters
	};
	struct observed *observed = malloc(sizeof(*observed));
	struct observer *observer = observed ? observer_create(&options->observer, !input) : NULL;
	struct input *dump = NULL;
	int error;

	if (!observer) {
		input_close(input);
		free(observed);
		return -ENOMEM;
	}
	*observed = (struct observed){ { &ops, .recorded = input }, observer };
	error = input ? open_trace(observer, input, &dump) : open_live_feed(observer, options);
	error = error ?: observer_begin(observer);
	if (error)
		observed_close(&observed->watch);
	else
		*watch = &observed->watch;
	return error == PERFETTO_HOLDS_DUMP ? watch_open_dump(dump, options, watch) : error;
}
