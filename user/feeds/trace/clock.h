/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Puts a stored trace's events on a clock that never falls. Where the trace's own time restarts, or
 * its capture stopped for a while, the parts follow one another and nothing pairs across them.
 *
 * For each event: trace_clock_schedule(), then trace_clock_reach() until that is true, and then the
 * event is delivered at `now_ns`.
 */
#pragma once

#include "observer/observer.h"

#define TRACE_CPU_SLOTS 256
#define TRACE_MAX_CLOCK_NS (1ULL << 62) /* the model keeps flags above this */
#define TRACE_SHORT_SILENCE_NS (30 * NS_PER_S)

struct trace_cpu {
	u64 first_ns;  /* on our clock */
	u64 latest_ns; /* on the trace's; 0 after a restart */
	u64 count;
};

struct trace_breaks {
	u64 count;
	u64 first_place;
};

/* Start with the first three fields set, and the rest zero. */
struct trace_clock {
	struct observer *observer;
	const char *name;  /* of the input */
	const char *place; /* what places in it are called: "line" */

	/* The feed sets these before an event, and the clock clears them. */
	bool lost;     /* events are missing before it */
	bool new_part; /* another capture begins with it */
	u64 waited_ns; /* how long a live pipe was really quiet before it */

	u64 start_ns;
	u64 now_ns;
	u64 due_ns;    /* of the event that is held; 0 for none */
	u64 offset_ns; /* from the trace's clock to ours; it wraps */
	u64 latest_ns; /* on the trace's clock */
	u64 skipped_ns;
	struct trace_breaks restarts, gaps;
	struct trace_cpu cpus[TRACE_CPU_SLOTS];
};

/* Before the first event, with its time. */
void trace_clock_start(struct trace_clock *clock, u64 time_ns);

/* The rare half of trace_clock_schedule(). */
int trace_clock_mend(struct trace_clock *clock, u64 time_ns, const struct trace_cpu *cpu,
		     u64 place);

/* Sets `due_ns`. An event of no CPU has a number past the slots. Reports its own error. */
static inline int trace_clock_schedule(struct trace_clock *clock, u64 time_ns, u32 cpu_number,
				       u64 place)
{
	struct trace_cpu *cpu = cpu_number < TRACE_CPU_SLOTS ? &clock->cpus[cpu_number] : NULL;
	int error = 0;

	clock->due_ns = time_ns + clock->offset_ns;
	if (likely(time_ns - clock->latest_ns < TRACE_SHORT_SILENCE_NS && !clock->new_part &&
		   clock->due_ns >= clock->now_ns && clock->due_ns < TRACE_MAX_CLOCK_NS))
		clock->latest_ns = time_ns;
	else
		error = trace_clock_mend(clock, time_ns, cpu, place);
	clock->waited_ns = 0;
	if (cpu) {
		cpu->latest_ns = time_ns;
		if (unlikely(!cpu->count++))
			cpu->first_ns = clock->due_ns;
	}
	return error;
}

/* Moves on to the held event, or to `until_ns` if that is earlier, and then gives false. */
static inline bool trace_clock_reach(struct trace_clock *clock, u64 until_ns)
{
	/* What is half paired ends at the last event before a gap, not at the first one after it. */
	if (unlikely(clock->lost)) {
		observer_gap(clock->observer, clock->now_ns);
		clock->lost = false;
	}
	if (clock->due_ns > until_ns) {
		clock->now_ns = later_of(clock->now_ns, until_ns);
		return false;
	}
	clock->now_ns = clock->due_ns;
	clock->due_ns = 0;
	return true;
}

/* Says where time restarted, and what was skipped. */
void trace_clock_report(const struct trace_clock *clock);
