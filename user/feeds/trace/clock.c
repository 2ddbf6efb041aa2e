// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Tells a step in a trace's time for what it is: skew between CPUs, a restart, a gap, or idling. */
#include "feeds/trace/clock.h"

#include <errno.h>

#include "util/units.h"

#define MAX_SKEW_NS NS_PER_S /* between CPUs; a longer step back is a restart */
#define LONG_SILENCE_NS (30 * 60 * NS_PER_S)

void trace_clock_start(struct trace_clock *clock, u64 time_ns)
{
	clock->offset_ns = time_ns ? 0 : NS_PER_S;
	clock->latest_ns = time_ns;
	clock->start_ns = clock->now_ns = time_ns + clock->offset_ns;
	clock->new_part = false;
}

static void begin_part(struct trace_clock *clock, u64 time_ns, struct trace_breaks *breaks,
		       u64 place)
{
	if (!breaks->count++)
		breaks->first_place = place;
	for (size_t cpu = 0; cpu < TRACE_CPU_SLOTS; cpu++)
		clock->cpus[cpu].latest_ns = 0;
	clock->offset_ns += clock->latest_ns - time_ns;
	clock->latest_ns = time_ns;
	clock->lost = true;
}

/* Drivers end a job that hangs within seconds, so a silence with one in flight is no idling. */
static bool capture_stopped(const struct trace_clock *clock, u64 step_ns)
{
	u64 silence_ns = excess_of(step_ns, clock->waited_ns);

	return clock->new_part || silence_ns >= LONG_SILENCE_NS ||
	       (silence_ns >= TRACE_SHORT_SILENCE_NS && observer_work_in_flight(clock->observer));
}

int trace_clock_mend(struct trace_clock *clock, u64 time_ns, const struct trace_cpu *cpu, u64 place)
{
	if (time_ns < clock->latest_ns) {
		/* One CPU's time never falls, while two CPUs may disagree a little. */
		if (clock->new_part || clock->latest_ns - time_ns > MAX_SKEW_NS ||
		    (cpu && time_ns < cpu->latest_ns)) {
			observer_anomaly(clock->observer, "time-restart", 1);
			begin_part(clock, time_ns, &clock->restarts, place);
		}
	} else if (capture_stopped(clock, time_ns - clock->latest_ns)) {
		observer_anomaly(clock->observer, "time-gap", 1);
		clock->skipped_ns += time_ns - clock->latest_ns;
		begin_part(clock, time_ns, &clock->gaps, place);
	} else {
		clock->latest_ns = time_ns;
	}
	clock->new_part = false;
	clock->due_ns = clock->latest_ns + clock->offset_ns;
	/* A quiet pipe's time was let run, and ran too far. */
	if (clock->due_ns < clock->now_ns) {
		clock->offset_ns += clock->now_ns - clock->due_ns;
		clock->due_ns = clock->now_ns;
	}
	if (clock->due_ns < TRACE_MAX_CLOCK_NS)
		return 0;
	return log_error(-EINVAL,
			 "%s, %s %llu: the trace lasts over a century: its times are damaged",
			 clock->name, clock->place, place);
}

void trace_clock_report(const struct trace_clock *clock)
{
	if (clock->restarts.count)
		log_note(
			"%s: time restarts %llu time%s, first at %s %llu; the parts were read one after another",
			clock->name, clock->restarts.count, clock->restarts.count == 1 ? "" : "s",
			clock->place, clock->restarts.first_place);
	if (clock->gaps.count)
		log_note(
			"%s: the capture has %llu gap%s, first at %s %llu; %s were skipped, and the parts read one after another",
			clock->name, clock->gaps.count, clock->gaps.count == 1 ? "" : "s",
			clock->place, clock->gaps.first_place, units_time(clock->skipped_ns).text);
}
