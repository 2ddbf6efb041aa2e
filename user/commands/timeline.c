// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* gpu-top timeline: every run, wait, power state and flip, for Perfetto and chrome://tracing. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "commands/command.h"
#include "commands/recorder_flags.h"
#include "commands/session.h"
#include "model/flight.h"
#include "watch/replay.h"
#include "util/output.h"
#include "views/timeline/steps.h"

struct timeline {
	struct watch_options watch;
	struct session_options timing;
	const char *path;
	bool on_late_frame;
	struct recorder_options recording;

	struct session session;
	struct output output;
	struct timeline_writer writer;
	struct span_follower follower;
	struct recorder recorder;
	struct steps steps;
	size_t dumps;
	bool warm; /* the delay is over */
};

static int on_dump(void *context, const struct snapshot *part)
{
	struct timeline *timeline = context;

	if (timeline->on_late_frame)
		return log_error(-EINVAL,
				 "--on-late-frame needs single events, and a dump holds none; "
				 "gpu-top record keeps them");
	if (!timeline->dumps++)
		log_note(
			"a dump holds no single events, so this timeline has only counters and late "
			"frames; gpu-top record keeps the events");
	if (timeline->warm)
		return steps_add(&timeline->steps, part);
	timeline->steps.end_ns += part->duration_ns;
	return 0;
}

/* Another gpu-top gives only its totals, so each interval is a dump. */
static int take_from_remote(struct timeline *timeline, struct watch *watch)
{
	struct snapshot interval = { 0 };
	int error;

	if (!watch_is_remote(&timeline->watch) || watch->recorded)
		return 0;
	error = watch_take(watch, &interval);
	error = error ? error : on_dump(timeline, &interval);
	snapshot_clear(&interval);
	return error;
}

static int take_figures(struct timeline *timeline, struct watch *watch)
{
	struct snapshot interval = { 0 };
	int error;

	if (!timeline->watch.observer.counters)
		return 0;
	error = watch_take(watch, &interval) ?: steps_add_figures(&timeline->steps, &interval);
	snapshot_clear(&interval);
	return error;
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
	const struct recorder *recorder = &timeline->recorder;
	json_t *about = total->context ? json_deep_copy(total->context) : json_object();
	u64 dropped = timeline->writer.dropped;

	snapshot_for_metric(series, total, METRIC_ANOMALIES) {
		const char *anomaly = series_label(series, "anomaly");

		if (anomaly && (!strcmp(anomaly, "dropped-record") || !strcmp(anomaly, "lost")))
			dropped += series->value;
	}
	json_object_set_new(about, "dropped_events", json_integer((json_int_t)dropped));
	if (dropped)
		log_note("%llu events were dropped, so the timeline has gaps", dropped);
	if (timeline->on_late_frame)
		log_note("late frames: %llu", recorder->late_frames);
	if (recorder->cut_short)
		log_note("the lead-up to %llu of them had more than %d events and is cut short; "
			 "try a shorter --around",
			 recorder->cut_short, FLIGHT_SPANS);
	return about;
}

static int gather(struct timeline *timeline, struct watch *watch)
{
	struct snapshot total = { 0 };
	int error = session_begin(&timeline->session, &timeline->timing, watch), more = !error;

	timeline->warm = true;
	/* The intervals are there to notice a full disk or a closed pipe. */
	while (more > 0 && !error) {
		if (!timeline->watch.from)
			span_follower_mind_sleep(&timeline->follower);
		more = session_step(&timeline->session);
		error = more < 0 ? more : take_from_remote(timeline, watch);
		error = error ? error : take_figures(timeline, watch);
		error = error ? error : output_flush(&timeline->output);
	}
	error = error ? error : watch_total(watch, &total);
	error = error ? error : session_describe(&timeline->session, &total);
	if (!error) {
		json_t *about;

		recorder_close(&timeline->recorder, watch_elapsed_ns(watch));
		steps_finish(&timeline->steps);
		about = describe(timeline, &total);
		timeline_finish(&timeline->writer, about, &total);
		json_decref(about);
		error = output_finish(&timeline->output);
	}
	snapshot_clear(&total);
	return error;
}

static int observe(struct timeline *timeline)
{
	struct watch *watch = NULL;
	int status, error = output_open(&timeline->output, timeline->path);

	timeline->follower.writer = timeline->steps.writer = &timeline->writer;
	timeline->follower.from_ns = timeline->timing.delay_ns;
	if (timeline->timing.duration_ns)
		timeline->follower.to_ns = timeline->timing.delay_ns + timeline->timing.duration_ns;
	if (timeline->on_late_frame) {
		recorder_init(&timeline->recorder, &timeline->recording, &timeline->follower);
		timeline->watch.observer.on_flight = recorder_look;
		timeline->watch.observer.span_context = &timeline->recorder;
	} else {
		timeline->watch.observer.on_span = span_follower_take;
		timeline->watch.observer.span_context = &timeline->follower;
	}
	if (!error)
		timeline_writer_open(&timeline->writer, timeline->output.file, timeline->path);
	error = error ? error : watch_open(&timeline->watch, &watch);
	if (!error && watch->recorded) {
		replay_visit_parts(watch, on_dump, timeline);
		timeline->timing.interval_ns = 60 * NS_PER_S;
	} else if (!error && timeline->on_late_frame && !timeline->watch.from) {
		error = check_for_display(watch);
	}
	if (!error && !watch->recorded)
		session_hint(&timeline->timing, "watching");
	error = error ? error : gather(timeline, watch);
	status = session_end(&timeline->session, error);
	watch_close(watch);
	output_abandon(&timeline->output);
	timeline_writer_close(&timeline->writer);
	snapshot_clear(&timeline->steps.last);
	return status;
}

static int run_timeline(const struct command *command, int argc, char **argv)
{
	struct timeline timeline = { .timing.interval_ns = NS_PER_S };
	const struct flag flags[] = {
		{ 'o', "output", "FILE",
		  "write here: .pftrace for Perfetto's format (default: JSON to stdout)", flag_text,
		  &timeline.path },
		FLAGS_SESSION(&timeline.timing),
		{ 0, "on-late-frame", NULL,
		  "keep only the seconds around each late frame, or other trigger", flag_switch,
		  &timeline.on_late_frame },
		FLAGS_RECORDER(&timeline.recording),
		FLAGS_COUNTERS(&timeline.watch),
		FLAGS_FROM(&timeline.watch),
		FLAGS_FRAMES(&timeline.watch),
		FLAGS_KERNEL(&timeline.watch),
		{ 0 },
	};
	struct operands operands = { 0 };
	int error = flags_parse(command, flags, argc, argv, &operands);

	timeline.timing.command = operands.items;
	timeline.timing.command_keeps_stdout = output_is_named(timeline.path);
	if (!error && !timeline.path && isatty(STDOUT_FILENO))
		error = log_error(
			-EINVAL,
			"a timeline is for Perfetto, not for a terminal; name a file with -o");
	if (!error && !timeline.on_late_frame && recorder_flags_choose(&timeline.recording))
		error = log_error(-EINVAL, RECORDER_CHOICES " need --on-late-frame");
	error = error ? error : session_check(&timeline.timing, &timeline.watch);
	return error ? command_status(error) : observe(&timeline);
}

const struct command command_timeline = {
	.name = "timeline",
	.summary = "A trace for Perfetto and chrome://tracing.",
	.usage = "-o FILE [FLAGS] [-- COMMAND...]",
	.examples = "  sudo gpu-top timeline -d 5 -o gpu.pftrace\n"
		    "  sudo gpu-top timeline --on-late-frame -o stutter.json\n"
		    "  gpu-top timeline --from trace.txt -o gpu.json\n",
	.run = run_timeline,
};
