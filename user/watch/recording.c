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
#include "feeds/tracefs/reload.h"

#define RESCAN_NS (2 * NS_PER_S)
#define TIME_NOTE_EVERY_NS (250 * NS_PER_MS)

struct recording {
	struct watch watch;
	struct kernel kernel;
	struct tracefs_buffer *buffer;
	struct tracefs_reload reload;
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
	struct recording_text text;
};

struct enabling {
	struct recording *recording;
	const struct driver *driver;
	const struct event_def *def;
};

static int enable(void *context, const char *name)
{
	const struct enabling *request = context;
	const struct event_def *def = request->def;
	int error =
		tracefs_buffer_enable(request->recording->buffer, def->system, name, def->filter);

	if (error)
		log_note("cannot turn on the event %s/%s: %s", def->system, name, strerror(-error));
	else if (!request->driver->sources[def->source].auxiliary)
		request->recording->sees_gpu = true;
	return 0;
}

static void take_up_drivers(struct recording *recording)
{
	char folder[PATH_MAX / 2];

	snprintf(folder, sizeof(folder), "%s/events", recording->kernel.tracefs);
	for (size_t i = 0; i < driver_count && i < MAX_DRIVERS; i++) {
		const struct driver *driver = drivers[i];

		if (recording->taken_up[i] ||
		    (driver->present && !driver->present(&recording->kernel)))
			continue;
		/* One with no test of its own is looked for again each time, which does no harm. */
		recording->taken_up[i] = driver->present;
		for (size_t j = 0; j < driver->event_count; j++) {
			struct enabling request = { recording, driver, &driver->events[j] };

			if (driver_wants_event(driver, request.def, &recording->kernel))
				subscriber_each_event(folder, driver, request.def, enable,
						      &request);
		}
	}
}

void recording_note_context(struct watch *watch, const json_t *context)
{
	FILE *file = ((struct recording *)watch)->text.file;

	if (file && json_object_size(context))
		trace_note_write(file, "context", context);
}

static void note_kernel(struct recording *recording)
{
	json_t *context = kernel_context(&recording->kernel);

	recording_note_context(&recording->watch, context);
	json_decref(context);
}

static void note_time(struct recording *recording)
{
	if (recording->text.file)
		trace_note_write_time(recording->text.file, recording->now_ns);
	recording->noted_ns = recording->now_ns;
}

static void rescan(struct recording *recording)
{
	recording->rescan_ns = recording->now_ns + RESCAN_NS;
	if (!kernel_changed(&recording->kernel))
		return;
	drivers_survey(&recording->kernel);
	take_up_drivers(recording);
	note_kernel(recording);
}

/* Copies what has happened, up to `until_ns` at most. */
static int drain(struct recording *recording, u64 until_ns)
{
	u64 horizon_ns = earlier_of(tracefs_buffer_now_ns(recording->buffer), until_ns);
	int error = recording_text_copy(&recording->text, recording->pipe_fd, horizon_ns);

	if (error)
		return log_error(-EIO, "cannot read the trace buffer: %s", strerror(-error));
	if (recording->text.saw_loss)
		tracefs_buffer_note_overrun(recording->buffer);
	recording->now_ns = later_of(recording->now_ns, horizon_ns);
	if (recording->now_ns >=
	    later_of(recording->noted_ns, recording->text.written_ns) + TIME_NOTE_EVERY_NS)
		note_time(recording);
	return recording->text.file ? output_flush(recording->output) : 0;
}

static int recording_run(struct watch *watch, u64 until_ns, int wake_fd)
{
	struct recording *recording = (struct recording *)watch;
	u64 end_ns = until_ns > FOREVER_NS - recording->start_ns ? FOREVER_NS :
								   recording->start_ns + until_ns;
	bool woken = false;

	while (!recording->stopped) {
		u64 lines = recording->text.line_count;
		int error = drain(recording, end_ns);

		if (error)
			return error;
		recording->reached = recording->now_ns >= end_ns;
		if (recording->reached)
			return PROGRESS_REACHED;
		if (woken)
			return PROGRESS_WOKEN;
		if (tracefs_reload_noticed(&recording->reload, recording->buffer,
					   &recording->kernel)) {
			memset(recording->taken_up, 0, sizeof(recording->taken_up));
			drivers_survey(&recording->kernel);
			take_up_drivers(recording);
		}
		if (recording->now_ns >= recording->rescan_ns)
			rescan(recording);
		woken = tracefs_buffer_pause(end_ns - recording->now_ns,
					     recording->text.line_count - lines, wake_fd);
	}
	return PROGRESS_ENDED;
}

static u64 recording_elapsed_ns(struct watch *watch)
{
	return ((struct recording *)watch)->now_ns - ((struct recording *)watch)->start_ns;
}

u64 recording_event_count(struct watch *watch)
{
	return ((struct recording *)watch)->text.event_count;
}

static int recording_reset(struct watch *watch)
{
	struct recording *recording = (struct recording *)watch;
	json_t *header =
		json_pack("{ssss}", "format", RECORDING_FORMAT, "version", GPU_TOP_VERSION);

	recording->reached = false;
	recording->text.file = recording->output->file;
	fputs("# tracer: nop\n#\n", recording->text.file);
	trace_note_write(recording->text.file, "recording", header);
	json_decref(header);
	note_kernel(recording);
	note_time(recording);
	return output_flush(recording->output);
}

static void recording_stop(struct watch *watch)
{
	struct recording *recording = (struct recording *)watch;

	if (recording->stopped)
		return;
	if (!recording->reached)
		drain(recording, FOREVER_NS);
	note_time(recording);
	recording->stopped = true;
}

static void recording_close(struct watch *watch)
{
	struct recording *recording = (struct recording *)watch;

	if (recording->pipe_fd >= 0)
		close(recording->pipe_fd);
	tracefs_buffer_close(recording->buffer);
	tracefs_reload_free(&recording->reload);
	recording_text_free(&recording->text);
	free(recording);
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

static int start(struct recording *recording, bool may_use_global, struct source *obstacle)
{
	int error = tracefs_buffer_open(&recording->kernel, may_use_global, obstacle,
					&recording->buffer);

	if (error)
		return error;
	choose_text(recording->buffer);
	recording->pipe_fd = tracefs_buffer_open_file(recording->buffer, "trace_pipe");
	if (recording->pipe_fd < 0)
		return tracefs_buffer_explain(&recording->kernel, recording->pipe_fd, obstacle);
	take_up_drivers(recording);
	if (!recording->sees_gpu) {
		source_explain(obstacle, "no-driver", "`gpu-top doctor` says why",
			       "this kernel has no GPU events that gpu-top knows");
		return -ENODEV;
	}
	recording->start_ns = recording->now_ns = tracefs_buffer_now_ns(recording->buffer);
	recording->rescan_ns = recording->start_ns + RESCAN_NS;
	error = tracefs_buffer_start(recording->buffer);
	return error ? tracefs_buffer_explain(&recording->kernel, error, obstacle) : 0;
}

int recording_open(const struct watch_options *options, struct output *output, struct watch **watch)
{
	static const struct watch_ops ops = {
		.run = recording_run,
		.elapsed_ns = recording_elapsed_ns,
		.reset = recording_reset,
		.stop = recording_stop,
		.close = recording_close,
	};
	struct recording *recording = calloc(1, sizeof(*recording));
	struct source obstacle = { .why = "out of memory" };
	int error;

	if (!recording)
		return -ENOMEM;
	recording->watch.ops = &ops;
	recording->output = output;
	recording->pipe_fd = -1;
	drivers_survey(&recording->kernel);
	recording_text_init(&recording->text, recording->kernel.initial_pid_namespace);
	error = start(recording, options->observer.global_trace_buffer, &obstacle);
	if (!error) {
		*watch = &recording->watch;
		return 0;
	}
	recording_close(&recording->watch);
	return log_error(error, "cannot record: %s%s%s", obstacle.why,
			 obstacle.remedy[0] ? "; " : "", obstacle.remedy);
}
