// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* gpu-top timeline: every run, wait, power state and flip, for Perfetto and chrome://tracing. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "commands/command.h"
#include "commands/session.h"
#include "feeds/replay.h"
#include "util/output.h"
#include "views/timeline/lookback.h"

struct timeline {
	struct watch_options watch;
	struct session_options timing;
	const char *path;
	bool on_late_frame;

	struct session session;
	struct output output;
	struct chrome_trace trace;
	struct lookback lookback;
	u64 dumped_ns; /* the end of the dumps read so far */
};

static void on_span(void *context, const struct watch_span *span)
{
	struct timeline *timeline = context;
	struct mark mark;

	if (span->end_ns < timeline->timing.delay_ns || !mark_from_span(span, &mark))
		return;
	mark.start_ns = later_of(mark.start_ns, timeline->timing.delay_ns);
	if (timeline->on_late_frame)
		lookback_add(&timeline->lookback, &mark, span->metric->id == METRIC_LATE_FRAMES);
	else
		chrome_write(&timeline->trace, &mark);
}

static int on_dump(void *context, const struct snapshot *part)
{
	struct timeline *timeline = context;
	struct mark mark;

	if (!timeline->dumped_ns)
		log_note("a dump holds no single events, so this timeline has only counters; "
			 "gpu-top record keeps the events");
	snapshot_for_each(series, part)
		if (mark_from_series(series, timeline->dumped_ns, part->duration_ns, &mark))
			chrome_write(&timeline->trace, &mark);
	timeline->dumped_ns += part->duration_ns;
	return 0;
}

static int check_for_display(struct watch *watch)
{
	struct snapshot now = { 0 };
	int error = watch_total(watch, &now);
	const struct source *flips = snapshot_source_of(&now, METRIC_FLIPS);

	if (!error && (!flips || flips->state == SOURCE_MISSING))
		error = log_error(-ENODEV,
				  "--on-late-frame has no flips to watch: %s; see gpu-top doctor",
				  flips ? flips->why : "there is no display");
	snapshot_clear(&now);
	return error;
}

static json_t *describe(struct timeline *timeline, const struct snapshot *total)
{
	const struct lookback *lookback = &timeline->lookback;
	json_t *about = total->context ? json_deep_copy(total->context) : json_object();
	u64 dropped = timeline->trace.dropped;

	snapshot_for_metric(series, total, METRIC_ANOMALIES) {
		const char *anomaly = series_label(series, "anomaly");

		if (anomaly && (!strcmp(anomaly, "dropped-record") || !strcmp(anomaly, "lost")))
			dropped += series->value;
	}
	json_object_set_new(about, "dropped_events", json_integer((json_int_t)dropped));
	if (dropped)
		log_note("%llu events were dropped, so the timeline has gaps", dropped);
	if (timeline->on_late_frame)
		log_note("late frames: %llu", lookback->late_frames);
	if (lookback->cut_short)
		log_note("the lead-up to %llu of them had more than %d events and is cut short; "
			 "try a shorter --around",
			 lookback->cut_short, LOOKBACK_MARKS);
	return about;
}

static int gather(struct timeline *timeline, struct watch *watch)
{
	struct snapshot total = { 0 };
	int error = session_begin(&timeline->session, &timeline->timing, watch), more = !error;

	/* The steps are there to notice a full disk or a closed pipe. */
	while (more > 0 && !error) {
		more = session_step(&timeline->session);
		error = more < 0 ? more : output_flush(&timeline->output);
	}
	error = error ? error : watch_total(watch, &total);
	error = error ? error : session_describe(&timeline->session, &total);
	if (!error) {
		chrome_finish(&timeline->trace, describe(timeline, &total));
		error = output_finish(&timeline->output);
	}
	snapshot_clear(&total);
	return error;
}

static int observe(struct timeline *timeline)
{
	struct watch *watch = NULL;
	int status, error = output_open(&timeline->output, timeline->path);

	timeline->trace.file = timeline->output.file;
	timeline->lookback.trace = &timeline->trace;
	timeline->watch.on_span = on_span;
	timeline->watch.span_context = timeline;
	error = error ? error : watch_open(&timeline->watch, &watch);
	if (!error && watch->recorded)
		replay_visit_parts(watch, on_dump, timeline);
	else if (!error && timeline->on_late_frame)
		error = check_for_display(watch);
	if (!error && !watch->recorded && !timeline->timing.duration_ns &&
	    !timeline->timing.command[0] && isatty(STDERR_FILENO))
		log_note("watching; Ctrl-C ends it");
	error = error ? error : gather(timeline, watch);
	status = session_end(&timeline->session, error);
	watch_close(watch);
	output_abandon(&timeline->output);
	lookback_free(&timeline->lookback);
	json_decref(timeline->trace.groups);
	return status;
}

static int run_timeline(const struct command *command, int argc, char **argv)
{
	struct timeline timeline = { .timing.interval_ns = 10 * NS_PER_S,
				     .lookback.around_ns = 2 * NS_PER_S };
	const struct flag flags[] = {
		{ 'o', "output", "FILE", "write here (default: standard output)", flag_text,
		  &timeline.path },
		FLAGS_SESSION(&timeline.timing),
		{ 0, "on-late-frame", NULL, "keep only the seconds around each late frame",
		  flag_switch, &timeline.on_late_frame },
		{ 0, "around", "DURATION", "how much to keep before and after one (default: 2s)",
		  flag_duration, &timeline.lookback.around_ns },
		FLAGS_FROM(&timeline.watch),
		FLAGS_KERNEL(&timeline.watch),
		{ 0 },
	};
	struct operands operands = { 0 };
	int error = flags_parse(command, flags, argc, argv, &operands);

	timeline.timing.command = operands.items;
	timeline.timing.command_keeps_stdout = timeline.path && strcmp(timeline.path, "-") != 0;
	if (!error && !timeline.path && isatty(STDOUT_FILENO))
		error = log_error(
			-EINVAL,
			"a timeline is for Perfetto, not for a terminal; name a file with -o");
	error = error ? error : session_check(&timeline.timing, &timeline.watch);
	return error ? command_status(error) : observe(&timeline);
}

const struct command command_timeline = {
	.name = "timeline",
	.summary = "A trace for Perfetto and chrome://tracing.",
	.usage = "-o FILE [FLAGS] [-- COMMAND...]",
	.examples = "  sudo gpu-top timeline -d 5 -o gpu.json\n"
		    "  sudo gpu-top timeline --on-late-frame -o stutter.json\n"
		    "  gpu-top timeline --from trace.txt -o gpu.json\n",
	.run = run_timeline,
};
