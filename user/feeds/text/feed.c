// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The file feed: takes the events of ftrace text to the model, on a clock that never falls. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "feeds/text/events.h"
#include "feeds/text/feed.h"
#include "feeds/text/scan.h"
#include "util/clock.h"
#include "util/signals.h"
#include "util/units.h"

#define CPU_SLOTS 256
#define MAX_SKEW_NS NS_PER_S   /* between CPUs; a longer step back is a restart */
#define PIPE_DELAY_NS NS_PER_S /* how late a live pipe's events may come */
#define BUSY_CPU_EVENTS 100
#define QUIET_STEP_MS 100
#define MAX_CLOCK_NS (1ULL << 62) /* the model keeps flags above this */

struct cpu_events {
	u64 first_ns;  /* on our clock */
	u64 latest_ns; /* on the trace's; 0 after a restart */
	u64 count;
};

struct trace_feed {
	struct feed feed;
	struct observer *observer;
	struct trace_events *events;
	u64 start_ns;
	u64 now_ns;
	u64 offset_ns;	 /* from the trace's clock to ours; it wraps */
	u64 latest_ns;	 /* on the trace's clock */
	u64 due_ns;	 /* of the line that is held; 0 for none */
	u64 heard_ns;	 /* when a pipe fell quiet, on this machine's clock; or 0 */
	u64 all_cpus_ns; /* when the last CPU's buffer began, if the trace marks it */
	u64 restarts;
	u64 first_restart_line;
	bool finished;
	int outcome;
	struct cpu_events cpus[CPU_SLOTS];
	struct trace_scan scan;
};

static const char *name_of(struct trace_feed *trace)
{
	return input_name(trace->scan.reader.input);
}

static void restart_clock(struct trace_feed *trace, u64 time_ns)
{
	if (!trace->restarts++)
		trace->first_restart_line = trace->scan.reader.line_number;
	observer_anomaly(trace->observer, "time-restart", 1);
	for (size_t cpu = 0; cpu < CPU_SLOTS; cpu++)
		trace->cpus[cpu].latest_ns = 0;
	trace->scan.gap = true;
	trace->latest_ns = time_ns;
}

/* One CPU's time never falls, while two CPUs may disagree a little. */
static inline int schedule(struct trace_feed *trace, const struct trace_line *line)
{
	u64 time_ns = line->time_ns;
	struct cpu_events *cpu = line->cpu < CPU_SLOTS ? &trace->cpus[line->cpu] : NULL;

	if (likely(time_ns >= trace->latest_ns))
		trace->latest_ns = time_ns;
	else if (trace->latest_ns - time_ns > MAX_SKEW_NS || (cpu && time_ns < cpu->latest_ns)) {
		trace->offset_ns += trace->latest_ns - time_ns;
		restart_clock(trace, time_ns);
	}
	trace->due_ns = trace->latest_ns + trace->offset_ns;
	if (cpu) {
		cpu->latest_ns = time_ns;
		if (unlikely(!cpu->count++))
			cpu->first_ns = trace->due_ns;
	}
	/* A quiet pipe's time was let run, and ran too far. */
	if (unlikely(trace->due_ns < trace->now_ns)) {
		trace->offset_ns += trace->now_ns - trace->due_ns;
		trace->due_ns = trace->now_ns;
	}
	if (unlikely(trace->due_ns >= MAX_CLOCK_NS))
		return log_error(
			-EINVAL,
			"%s, line %llu: the trace lasts over a century: its times are damaged",
			name_of(trace), trace->scan.reader.line_number);
	return 0;
}

/* What is half paired ends at the last event before a gap, not at the first one after it. */
static void mind_gap(struct trace_feed *trace)
{
	struct trace_scan *scan = &trace->scan;

	if (scan->late_cpu && trace->due_ns > trace->start_ns) {
		trace->all_cpus_ns = trace->due_ns;
		observer_anomaly(trace->observer, "late-cpu", 1);
	}
	observer_gap(trace->observer, trace->now_ns);
	scan->gap = scan->late_cpu = false;
}

/* With no marker, a CPU that was idle looks like one whose events were overwritten. So only ask. */
static void suspect_late_cpu(struct trace_feed *trace)
{
	const struct cpu_events *last = NULL;
	u64 late_ns;

	for (const struct cpu_events *cpu = trace->cpus; cpu < trace->cpus + CPU_SLOTS; cpu++)
		if (cpu->count >= BUSY_CPU_EVENTS && (!last || cpu->first_ns > last->first_ns))
			last = cpu;
	if (!last || last->first_ns <= trace->start_ns + MAX_SKEW_NS)
		return;
	late_ns = last->first_ns - trace->start_ns;
	log_note(
		"%s: CPU %td has no events in the first %s; if they were overwritten, rates are too low, and --delay %lluus leaves that part out",
		name_of(trace), last - trace->cpus, units_time(late_ns).text, late_ns / NS_PER_US);
}

static void report_faults(struct trace_feed *trace)
{
	const struct trace_scan *scan = &trace->scan;
	const char *name = name_of(trace);

	if (scan->unreadable_lines == 1)
		log_note("%s: line %llu could not be read", name, scan->first_unreadable_line);
	else if (scan->unreadable_lines)
		log_note("%s: %llu lines could not be read; the first is line %llu", name,
			 scan->unreadable_lines, scan->first_unreadable_line);
	if (scan->cut)
		log_note("%s: the last line, %llu, is cut short and was left out", name,
			 scan->reader.line_number);
	if (scan->lost_events)
		log_note(
			"%s: the kernel lost %llu or more events; a larger buffer_size_kb would keep them",
			name, scan->lost_events);
	if (trace->restarts)
		log_note(
			"%s: time restarts %llu time%s, first at line %llu; the parts were read one after another",
			name, trace->restarts, trace->restarts == 1 ? "" : "s",
			trace->first_restart_line);
	if (trace->all_cpus_ns)
		log_note(
			"%s: the first %s lack the overwritten events of some CPUs; --delay %lluus leaves that part out",
			name, units_time(trace->all_cpus_ns - trace->start_ns).text,
			(trace->all_cpus_ns - trace->start_ns) / NS_PER_US);
	else if (scan->by_trace_cmd && !trace->restarts)
		suspect_late_cpu(trace);
}

/* Ends the reading, and says once what was wrong with the trace. */
static int finish(struct trace_feed *trace, int outcome)
{
	trace_reader_hide_progress(&trace->scan.reader);
	if (trace->scan.saw_trace)
		report_faults(trace);
	trace->finished = true;
	trace->outcome = outcome;
	return outcome;
}

static int reach_end(struct trace_feed *trace)
{
	const struct trace_scan *scan = &trace->scan;

	finish(trace, PROGRESS_ENDED);
	if (!scan->saw_trace)
		trace->outcome = trace_scan_refuse(scan);
	else if (!scan->saw_time && scan->unreadable_lines)
		trace->outcome = log_error(
			-EINVAL,
			"%s has a trace's header, but no line like `NAME-PID [CPU] SECONDS: EVENT: ...`: capture with the nop tracer, and with the options latency-format, raw, hex and bin off",
			name_of(trace));
	else if (!trace_events_saw_gpu(trace->events))
		trace->outcome = log_error(
			-ENODEV,
			"%s is a trace with no GPU events that gpu-top knows: capture with `gpu-top record`, which turns them on, while the GPU is at work",
			name_of(trace));
	return trace->outcome;
}

/*
 * An idle GPU sends nothing down a live pipe, and a view must still move on. A recording has notes
 * of the time for that. Bare trace_pipe has none, so its time runs with ours, a little behind.
 */
static bool quiet_time_reaches(struct trace_feed *trace, u64 until_ns)
{
	u64 now_ns = clock_monotonic_ns();

	if (!trace->heard_ns)
		trace->heard_ns = now_ns;
	return trace->latest_ns + trace->offset_ns + (now_ns - trace->heard_ns) >=
	       until_ns + PIPE_DELAY_NS;
}

#define KEEP_READING (PROGRESS_ENDED + 1)

static int refill(struct trace_feed *trace, u64 until_ns, int wake_fd)
{
	struct trace_scan *scan = &trace->scan;
	struct pollfd fds[] = { { wake_fd, POLLIN },
				{ signals_fd(), POLLIN },
				{ input_fd(scan->reader.input), POLLIN } };
	bool time_runs = until_ns < MAX_CLOCK_NS && !scan->is_snapshot && !scan->keeps_time &&
			 input_may_be_live(scan->reader.input);
	int error = trace_scan_fill(scan, false);

	/* A full-screen view, which alone passes a descriptor of its own, shows its own progress. */
	if (wake_fd < 0 || wake_fd == signals_fd())
		trace_reader_show_progress(&scan->reader);
	if (!error) {
		trace->heard_ns = 0;
		return poll(fds, 2, 0) ? PROGRESS_WOKEN : KEEP_READING;
	}
	if (error != -EAGAIN)
		return finish(trace, error);
	if (time_runs && quiet_time_reaches(trace, until_ns)) {
		trace->now_ns = later_of(trace->now_ns, until_ns);
		return PROGRESS_REACHED;
	}
	if (poll(fds, ARRAY_SIZE(fds), time_runs ? QUIET_STEP_MS : -1) < 0 || fds[0].revents ||
	    fds[1].revents)
		return PROGRESS_WOKEN;
	return KEEP_READING;
}

/* Holds the next event, and sets `due_ns`. Returns an enum scan_result. */
static inline int hold_next(struct trace_feed *trace)
{
	struct trace_scan *scan = &trace->scan;
	int found = trace_scan_next(scan);

	if (found != SCAN_EVENT)
		return found;
	if (unlikely(scan->reader.unfinished) && scan->line.cpu != CPU_NONE &&
	    !trace_events_look_whole(trace->events, &scan->line)) {
		trace_scan_reject(scan);
		return SCAN_ENDED;
	}
	return schedule(trace, &scan->line) ?: SCAN_EVENT;
}

static int bring_events(struct trace_feed *trace, u64 until_ns, int wake_fd)
{
	struct trace_scan *scan = &trace->scan;

	for (;;) {
		int found = trace->due_ns ? SCAN_EVENT : hold_next(trace);

		if (unlikely(found != SCAN_EVENT)) {
			if (found != SCAN_EMPTY)
				return found < 0 ? finish(trace, found) : reach_end(trace);
			found = refill(trace, until_ns, wake_fd);
			if (found != KEEP_READING)
				return found;
			continue;
		}
		if (unlikely(scan->gap || scan->late_cpu))
			mind_gap(trace);
		if (trace->due_ns > until_ns) {
			trace->now_ns = later_of(trace->now_ns, until_ns);
			return PROGRESS_REACHED;
		}
		trace->now_ns = trace->due_ns;
		trace->due_ns = 0;
		if (!trace_events_deliver(trace->events, &scan->line, trace->now_ns))
			trace_scan_reject(scan);
	}
}

static int trace_run(struct feed *feed, u64 until_ns, int wake_fd)
{
	struct trace_feed *trace = (struct trace_feed *)feed;
	int outcome = trace->finished ? trace->outcome : bring_events(trace, until_ns, wake_fd);

	trace_reader_hide_progress(&trace->scan.reader);
	return outcome;
}

static u64 trace_now_ns(struct feed *feed)
{
	return ((struct trace_feed *)feed)->now_ns;
}

static void trace_stop(struct feed *feed)
{
	struct trace_feed *trace = (struct trace_feed *)feed;

	if (!trace->finished)
		finish(trace, PROGRESS_ENDED);
}

static void trace_close(struct feed *feed)
{
	struct trace_feed *trace = (struct trace_feed *)feed;

	trace_events_close(trace->events);
	input_close(trace->scan.reader.input);
	free(trace);
}

/* The watch starts with the first line that has a time. */
static int find_start(struct trace_feed *trace)
{
	int found;

	while ((found = trace_scan_next(&trace->scan)) == SCAN_EMPTY) {
		int error = trace_scan_fill(&trace->scan, true);

		if (error)
			return error;
	}
	if (found != SCAN_EVENT)
		return found < 0 ? found : reach_end(trace);
	trace->scan.saw_time = true;
	trace->offset_ns = trace->scan.line.time_ns ? 0 : NS_PER_S;
	found = schedule(trace, &trace->scan.line);
	trace->start_ns = trace->now_ns = trace->due_ns;
	return found;
}

int text_feed_open(struct observer *observer, struct input *input, struct feed **feed)
{
	static const struct feed_ops ops = {
		.run = trace_run,
		.now_ns = trace_now_ns,
		.stop = trace_stop,
		.close = trace_close,
	};
	struct trace_feed *trace = calloc(1, sizeof(*trace));
	int error;

	if (!trace) {
		input_close(input);
		return log_error(-ENOMEM, "out of memory");
	}
	trace->feed = (struct feed){ .ops = &ops, .name = "file" };
	trace->observer = trace->scan.observer = observer;
	trace_reader_init(&trace->scan.reader, input);
	error = observer_start(observer, trace->feed.name, NULL);
	error = error ?: trace_events_open(observer, &trace->events);
	error = error ?: find_start(trace);
	if (error)
		trace_close(&trace->feed);
	else
		*feed = &trace->feed;
	return error;
}
