// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The file feed: takes the events of ftrace text to the model, and says what was wrong with it. */
#include <errno.h>
#include <stdlib.h>

#include "feeds/text/feed.h"
#include "feeds/text/scan.h"
#include "feeds/trace/clock.h"
#include "feeds/trace/events.h"
#include "util/clock.h"
#include "util/signals.h"
#include "util/units.h"

#define PIPE_DELAY_NS NS_PER_S /* how late a live pipe's events may come */
#define LATE_CPU_NS NS_PER_S
#define BUSY_CPU_EVENTS 100
#define QUIET_STEP_NS (100 * NS_PER_MS)

struct trace_feed {
	struct feed feed;
	struct observer *observer;
	struct trace_events *events;
	u64 heard_ns;	 /* when a pipe fell quiet, on this machine's clock; or 0 */
	u64 all_cpus_ns; /* when the last CPU's buffer began, if the trace marks it */
	bool finished;
	int outcome;
	struct trace_clock clock;
	struct trace_scan scan;
};

static const char *name_of(struct trace_feed *trace)
{
	return input_name(trace->scan.reader.input);
}

static inline int schedule(struct trace_feed *trace)
{
	struct trace_scan *scan = &trace->scan;
	struct trace_clock *clock = &trace->clock;
	int error = trace_clock_schedule(clock, scan->line.time_ns, scan->line.cpu,
					 scan->reader.line_number);

	if (unlikely(scan->late_cpu)) {
		if (clock->due_ns > clock->start_ns) {
			trace->all_cpus_ns = clock->due_ns;
			observer_anomaly(trace->observer, "late-cpu", 1);
		}
		clock->lost = true;
		scan->late_cpu = false;
	}
	return error;
}

/* With no marker, a CPU that was idle looks like one whose events were overwritten. So only ask. */
static void suspect_late_cpu(struct trace_feed *trace)
{
	const struct trace_cpu *last = NULL;
	u64 late_ns;

	for (const struct trace_cpu *cpu = trace->clock.cpus;
	     cpu < trace->clock.cpus + TRACE_CPU_SLOTS; cpu++)
		if (cpu->count >= BUSY_CPU_EVENTS && (!last || cpu->first_ns > last->first_ns))
			last = cpu;
	if (!last || last->first_ns <= trace->clock.start_ns + LATE_CPU_NS)
		return;
	late_ns = last->first_ns - trace->clock.start_ns;
	log_note(
		"%s: CPU %td has no events in the first %s; if they were overwritten, rates are too low, and --delay %lluus leaves that part out",
		name_of(trace), last - trace->clock.cpus, units_time(late_ns).text,
		late_ns / NS_PER_US);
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
	trace_clock_report(&trace->clock);
	if (trace->all_cpus_ns)
		log_note(
			"%s: the first %s lack the overwritten events of some CPUs; --delay %lluus leaves that part out",
			name, units_time(trace->all_cpus_ns - trace->clock.start_ns).text,
			(trace->all_cpus_ns - trace->clock.start_ns) / NS_PER_US);
	else if (scan->by_trace_cmd && !trace->clock.restarts.count && !trace->clock.gaps.count)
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
	else if (!trace_events_saw_gpu(trace->events) && !observer_has_figures(trace->observer))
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

	return trace->clock.latest_ns + trace->clock.offset_ns + (now_ns - trace->heard_ns) >=
	       until_ns + PIPE_DELAY_NS;
}

#define KEEP_READING (PROGRESS_ENDED + 1)

static int refill(struct trace_feed *trace, u64 until_ns, int wake_fd)
{
	struct trace_scan *scan = &trace->scan;
	int fd = input_fd(scan->reader.input);
	bool time_runs = until_ns < TRACE_MAX_CLOCK_NS && !scan->is_snapshot && !scan->keeps_time &&
			 input_may_be_live(scan->reader.input);
	int error = trace_scan_fill(scan, false);

	/* A full-screen view, which alone passes a descriptor of its own, shows its own progress. */
	if (wake_fd < 0 || wake_fd == signals_fd())
		trace_reader_show_progress(&scan->reader);
	if (!error) {
		if (trace->heard_ns)
			trace->clock.waited_ns += clock_monotonic_ns() - trace->heard_ns;
		trace->heard_ns = 0;
		return signals_sleep(wake_fd, 0) ? PROGRESS_WOKEN : KEEP_READING;
	}
	if (error != -EAGAIN)
		return finish(trace, error);
	if (!trace->heard_ns)
		trace->heard_ns = clock_monotonic_ns();
	if (time_runs && quiet_time_reaches(trace, until_ns)) {
		trace->clock.now_ns = later_of(trace->clock.now_ns, until_ns);
		return PROGRESS_REACHED;
	}
	if (signals_wait(fd, wake_fd, time_runs ? QUIET_STEP_NS : FOREVER_NS).woken)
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
	return schedule(trace) ?: SCAN_EVENT;
}

static int bring_events(struct trace_feed *trace, u64 until_ns, int wake_fd)
{
	struct trace_scan *scan = &trace->scan;

	for (;;) {
		int found = trace->clock.due_ns ? SCAN_EVENT : hold_next(trace);

		if (unlikely(found != SCAN_EVENT)) {
			if (found != SCAN_EMPTY)
				return found < 0 ? finish(trace, found) : reach_end(trace);
			found = refill(trace, until_ns, wake_fd);
			if (found != KEEP_READING)
				return found;
			continue;
		}
		if (!trace_clock_reach(&trace->clock, until_ns))
			return PROGRESS_REACHED;
		if (!trace_events_deliver(trace->events, &scan->line, trace->clock.now_ns))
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
	return ((struct trace_feed *)feed)->clock.now_ns;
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
	trace_clock_start(&trace->clock, trace->scan.line.time_ns);
	return schedule(trace);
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
		return -ENOMEM;
	}
	trace->feed = (struct feed){ .ops = &ops, .name = "file" };
	trace->observer = trace->scan.observer = observer;
	trace->clock = (struct trace_clock){ observer, input_name(input), "line" };
	trace->scan.clock = &trace->clock;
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
