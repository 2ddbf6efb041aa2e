// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "watch/grouped.h"

#include <errno.h>
#include <stdlib.h>

#include "snapshots/group.h"

struct grouped {
	struct watch watch;
	struct watch *inner;
	unsigned int keys;
};

static struct watch *inner_of(struct watch *watch)
{
	return ((struct grouped *)watch)->inner;
}

static int group(struct watch *watch, struct snapshot *snapshot)
{
	int error = group_by(snapshot, ((struct grouped *)watch)->keys);

	/* A group outlives its members. */
	snapshot_for_each(series, snapshot)
		series->exited = false;
	return error;
}

static int grouped_run(struct watch *watch, u64 until_ns, int wake_fd)
{
	return watch_run(inner_of(watch), until_ns, wake_fd);
}

static u64 grouped_elapsed_ns(struct watch *watch)
{
	return watch_elapsed_ns(inner_of(watch));
}

static int grouped_take(struct watch *watch, struct snapshot *interval)
{
	return watch_take(inner_of(watch), interval) ?: group(watch, interval);
}

static int grouped_total(struct watch *watch, struct snapshot *total)
{
	return watch_total(inner_of(watch), total) ?: group(watch, total);
}

static int grouped_reset(struct watch *watch)
{
	return watch_reset(inner_of(watch));
}

static void grouped_stop(struct watch *watch)
{
	watch_stop(inner_of(watch));
}

static void grouped_use_counters(struct watch *watch, enum counters_use use)
{
	watch_use_counters(inner_of(watch), use);
}

static void grouped_close(struct watch *watch)
{
	watch_close(inner_of(watch));
	free(watch);
}

int watch_group(struct watch **watch, unsigned int keys)
{
	static const struct watch_ops ops = { .run = grouped_run,
					      .elapsed_ns = grouped_elapsed_ns,
					      .take = grouped_take,
					      .total = grouped_total,
					      .reset = grouped_reset,
					      .stop = grouped_stop,
					      .close = grouped_close,
					      .use_counters = grouped_use_counters };
	struct grouped *grouped = malloc(sizeof(*grouped));

	if (!grouped)
		return -ENOMEM;
	*grouped = (struct grouped){ **watch, *watch, keys };
	grouped->watch.ops = &ops;
	*watch = &grouped->watch;
	return 0;
}
