// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Turns the right events on, and copies trace_pipe in time order, with notes between the lines. */
#include "watch/recording.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "watch/recording_text.h"
#include "observer/subscribers.h"
#include "feeds/text/notes.h"
#include "feeds/tracefs/buffer.h"

#define RESCAN_NS (2 * NS_PER_S)
#define TIME_NOTE_EVERY_NS (250 * NS_PER_MS)

struct recorder {
	struct watch watch;
	struct kernel kernel;
	struct tracefs_buffer *buffer;
	struct output *output;
	int pipe_fd;
	u64 start_ns; /* these are on the buffer's clock */
	u64 now_ns;
	u64 rescan_ns;
	u64 noted_ns;
	bool reached; /* the last run got to its end, so a stop has nothing to add */
	bool stopped;
	bool sees_gpu;
	bool taken_up[MAX_DRIVERS];
	struct recorder_text text;
};

struct enabling {
	struct recorder *recorder;
	const struct driver *driver;
	const struct event_def *def;
};

static int enable(void *context, const char *name)
{
	const struct enabling *request = context;
	const struct event_def *def = request->def;
	int error = tracefs_buffer_enable(request->recorder->buffer, def->system, name);

	if (error)
		log_note("cannot turn on the event %s/%s: %s", def->system, name, strerror(-error));
	else if (!request->driver->sources[def->source].auxiliary)
		request->recorder->sees_gpu = true;
	return 0;
}

static void take_up_drivers(struct recorder *recorder)
{
	char folder[PATH_MAX / 2];

	snprintf(folder, sizeof(folder), "%s/events", recorder->kernel.tracefs);
	for (size_t i = 0; i < driver_count && i < MAX_DRIVERS; i++) {
		const struct driver *driver = drivers[i];

		if (recorder->taken_up[i] ||
		    (driver->present && !driver->present(&recorder->kernel)))
			continue;
		/* One with no test of its own is looked for again each time, which does no harm. */
		recorder->taken_up[i] = driver->present;
		for (size_t j = 0; j < driver->event_count; j++) {
			struct enabling request = { recorder, driver, &driver->events[j] };

			if (!request.def->wanted || request.def->wanted(&recorder->kernel))
				subscriber_each_event(folder, driver, request.def, enable,
						      &request);
		}
	}
}

void recorder_note_context(struct watch *watch, const json_t *context)
{
	FILE *file = ((struct recorder *)watch)->text.file;

	if (file && json_object_size(context))
		trace_note_write(file, "context", context);
}

static void note_kernel(struct recorder *recorder)
{
	json_t *context = kernel_context(&recorder->kernel);

	recorder_note_context(&recorder->watch, context);
	json_decref(context);
}

static void note_time(struct recorder *recorder)
{
	if (recorder->text.file)
		trace_note_write_time(recorder->text.file, recorder->now_ns);
	recorder->noted_ns = recorder->now_ns;
}

static void rescan(struct recorder *recorder)
{
	recorder->rescan_ns = recorder->now_ns + RESCAN_NS;
	if (!kernel_changed(&recorder->kernel))
		return;
	kernel_survey(&recorder->kernel);
	take_up_drivers(recorder);
	note_kernel(recorder);
}

/* Copies what has happened, up to `until_ns` at most. */
static int drain(struct recorder *recorder, u64 until_ns)
{
	u64 horizon_ns = tracefs_buffer_now_ns(recorder->buffer);
	int error;

	if (horizon_ns > until_ns)
		horizon_ns = until_ns;
	error = recorder_text_copy(&recorder->text, recorder->pipe_fd, horizon_ns);
	if (error)
		return log_error(-EIO, "cannot read the trace buffer: %s", strerror(-error));
	if (recorder->text.saw_loss)
		tracefs_buffer_note_overrun(recorder->buffer);
	recorder->now_ns = later_of(recorder->now_ns, horizon_ns);
	if (recorder->now_ns >=
	    later_of(recorder->noted_ns, recorder->text.written_ns) + TIME_NOTE_EVERY_NS)
		note_time(recorder);
	return recorder->text.file ? output_flush(recorder->output) : 0;
}

static int recorder_run(struct watch *watch, u64 until_ns, int wake_fd)
{
	struct recorder *recorder = (struct recorder *)watch;
	u64 end_ns = until_ns > WATCH_FOREVER - recorder->start_ns ? WATCH_FOREVER :
								     recorder->start_ns + until_ns;
	bool woken = false;

	while (!recorder->stopped) {
		u64 lines = recorder->text.line_count;
		int error = drain(recorder, end_ns);

		if (error)
			return error;
		recorder->reached = recorder->now_ns >= end_ns;
		if (recorder->reached)
			return WATCH_REACHED;
		if (woken)
			return WATCH_WOKEN;
		if (recorder->now_ns >= recorder->rescan_ns)
			rescan(recorder);
		woken = tracefs_buffer_pause(end_ns - recorder->now_ns,
					     recorder->text.line_count - lines, wake_fd);
	}
	return WATCH_ENDED;
}

static u64 recorder_elapsed_ns(struct watch *watch)
{
	return ((struct recorder *)watch)->now_ns - ((struct recorder *)watch)->start_ns;
}

u64 recorder_event_count(struct watch *watch)
{
	return ((struct recorder *)watch)->text.event_count;
}

static int recorder_reset(struct watch *watch)
{
	struct recorder *recorder = (struct recorder *)watch;
	json_t *header =
		json_pack("{ssss}", "format", RECORDING_FORMAT, "version", GPU_TOP_VERSION);

	recorder->reached = false;
	recorder->text.file = recorder->output->file;
	fputs("# tracer: nop\n#\n", recorder->text.file);
	trace_note_write(recorder->text.file, "recording", header);
	json_decref(header);
	note_kernel(recorder);
	note_time(recorder);
	return output_flush(recorder->output);
}

static void recorder_stop(struct watch *watch)
{
	struct recorder *recorder = (struct recorder *)watch;

	if (recorder->stopped)
		return;
	if (!recorder->reached)
		drain(recorder, WATCH_FOREVER);
	note_time(recorder);
	recorder->stopped = true;
}

static void recorder_close(struct watch *watch)
{
	struct recorder *recorder = (struct recorder *)watch;

	if (recorder->pipe_fd >= 0)
		close(recorder->pipe_fd);
	tracefs_buffer_close(recorder->buffer);
	recorder_text_free(&recorder->text);
	free(recorder);
}

/* A kernel that lacks one of these options does without it. */
static void choose_text(struct tracefs_buffer *buffer)
{
	static const char *const on[] = { "context-info", "irq-info", "record-tgid", "print-tgid" };
	static const char *const off[] = { "latency-format", "raw", "hex", "bin", "fields" };
	char file[32];

	for (size_t i = 0; i < ARRAY_SIZE(on) + ARRAY_SIZE(off); i++) {
		bool wanted = i < ARRAY_SIZE(on);

		snprintf(file, sizeof(file), "options/%s",
			 wanted ? on[i] : off[i - ARRAY_SIZE(on)]);
		tracefs_buffer_set(buffer, file, wanted ? "1" : "0");
	}
}

static int start(struct recorder *recorder, bool may_use_global, struct source *obstacle)
{
	int error =
		tracefs_buffer_open(&recorder->kernel, may_use_global, obstacle, &recorder->buffer);

	if (error)
		return error;
	choose_text(recorder->buffer);
	recorder->pipe_fd = tracefs_buffer_open_file(recorder->buffer, "trace_pipe");
	if (recorder->pipe_fd < 0)
		return tracefs_buffer_explain(&recorder->kernel, recorder->pipe_fd, obstacle);
	take_up_drivers(recorder);
	if (!recorder->sees_gpu) {
		source_explain(obstacle, "no-driver", "`gpu-top doctor` says why",
			       "this kernel has no GPU events that gpu-top knows");
		return -ENODEV;
	}
	recorder->start_ns = recorder->now_ns = tracefs_buffer_now_ns(recorder->buffer);
	recorder->rescan_ns = recorder->start_ns + RESCAN_NS;
	error = tracefs_buffer_start(recorder->buffer);
	return error ? tracefs_buffer_explain(&recorder->kernel, error, obstacle) : 0;
}

int recorder_open(const struct watch_options *options, struct output *output, struct watch **watch)
{
	static const struct watch_ops ops = {
		.run = recorder_run,
		.elapsed_ns = recorder_elapsed_ns,
		.reset = recorder_reset,
		.stop = recorder_stop,
		.close = recorder_close,
	};
	struct recorder *recorder = calloc(1, sizeof(*recorder));
	struct source obstacle = { .why = "out of memory" };
	int error;

	if (!recorder)
		return log_error(-ENOMEM, "out of memory");
	recorder->watch.ops = &ops;
	recorder->output = output;
	recorder->pipe_fd = -1;
	kernel_survey(&recorder->kernel);
	recorder_text_init(&recorder->text, recorder->kernel.initial_pid_namespace);
	error = start(recorder, options->global_trace_buffer, &obstacle);
	if (!error) {
		*watch = &recorder->watch;
		return 0;
	}
	recorder_close(&recorder->watch);
	return log_error(error, "cannot record: %s%s%s", obstacle.why,
			 obstacle.remedy[0] ? "; " : "", obstacle.remedy);
}
