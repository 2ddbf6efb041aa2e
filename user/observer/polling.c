// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Polls each driver when it is due, and all of them before a snapshot. */
#include "observer/state.h"

/* A period of this length or more goes by the ledger's ticks, and so costs no wake-up. */
#define TICK_NS (250 * NS_PER_MS)

static bool has_own_timer(const struct driver_run *run)
{
	return run->poll_period_ns && run->poll_period_ns < TICK_NS;
}

static void poll_driver(struct observer *observer, struct hosted_driver *host, bool for_snapshot)
{
	struct driver_run *run = &host->run;

	run->stopping = observer->stopping;
	run->stopped = observer->stopped;
	run->for_snapshot = for_snapshot;
	run->counters = observer->options.counters;
	if (run->counters == COUNTERS_BY_PROCESS && !observer->traces_jobs)
		run->counters = COUNTERS_WHOLE;
	run->driver->poll(run, observer->now_ns);
	host->next_poll_ns = observer->now_ns + (run->poll_period_ns ?: USUAL_PERIOD_NS) -
			     (has_own_timer(run) ? 0 : TICK_NS / 2);
}

static void poll_drivers(struct observer *observer, bool for_snapshot)
{
	observer->next_poll_ns = FOREVER_NS;
	for (struct hosted_driver *host = observer->drivers;
	     host < observer->drivers + observer->driver_count; host++) {
		if (!host->run.driver->poll || !host->run.state)
			continue;
		if (for_snapshot || observer->now_ns >= host->next_poll_ns)
			poll_driver(observer, host, for_snapshot);
		if (has_own_timer(&host->run) && host->next_poll_ns < observer->next_poll_ns)
			observer->next_poll_ns = host->next_poll_ns;
	}
}

bool observer_polls_often(const struct observer *observer)
{
	for (unsigned int i = 0; i < observer->driver_count; i++)
		if (observer->drivers[i].run.poll_period_ns)
			return true;
	return false;
}

void observer_poll_due(struct observer *observer)
{
	poll_drivers(observer, false);
}

void observer_poll(struct observer *observer)
{
	if (observer->options.counters == COUNTERS_BY_PROCESS)
		observer->traces_jobs = sources_trace_jobs(observer, &(u64){ 0 });
	poll_drivers(observer, true);
	late_frames_settle(observer->late_frames,
			   observer->stopped ? FOREVER_NS : observer->now_ns);
	if (observer->stopped)
		observer_tell_recorder(observer);
}
