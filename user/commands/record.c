// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* gpu-top record: the GPU events as ftrace text, for --from and for bug reports. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "commands/command.h"
#include "commands/session.h"
#include "watch/phone.h"
#include "watch/recording.h"
#include "util/signals.h"

struct record {
	struct watch_options watch;
	struct session_options timing;
	const char *path;
	struct session session;
	struct output output;
};

static int finish(struct record *record, struct watch *watch)
{
	struct snapshot described = { 0 };
	int error = session_describe(&record->session, &described);
	u64 count = recording_event_count(watch);

	recording_note_context(watch, described.context);
	snapshot_clear(&described);
	error = error ?: output_finish(&record->output);
	if (error)
		return error;
	if (!count)
		log_note(
			"no GPU event came: was the GPU at work? `gpu-top doctor` shows what can be seen");
	else if (record->timing.command_keeps_stdout)
		log_note("recorded %llu events; read them with `gpu-top hist --from %s`", count,
			 record->path);
	return 0;
}

static int observe(struct record *record)
{
	const struct session_options *timing = &record->timing;
	struct watch *watch = NULL;
	int error, status;

	/* Before there is an instance to leave behind. */
	error = signals_catch();
	error = error ?:
			(record->watch.from ? phone_open_recording : recording_open)(
				&record->watch, &record->output, &watch);
	error = error ?: output_open_stream(&record->output, record->path);
	/* After a delay, the session starts the recording. */
	if (!error && !timing->delay_ns)
		error = watch_reset(watch);
	if (!error)
		session_hint(timing, "recording");
	error = error ?: session_begin(&record->session, timing, watch);
	error = error ?: session_step(&record->session);
	error = error			   ?:
			record->watch.from ? output_finish(&record->output) :
					     finish(record, watch);
	watch_close(watch);
	status = session_end(&record->session, error);
	output_abandon(&record->output);
	return status;
}

static int run_record(const struct command *command, int argc, char **argv)
{
	struct record record = { 0 };
	const struct flag flags[] = {
		{ 'o', "output", "FILE", "write here as the events come (default: stdout)",
		  flag_text, &record.path },
		FLAGS_SESSION(&record.timing),
		FLAGS_PHONE(&record.watch),
		FLAGS_KERNEL(&record.watch),
		{ 0 },
	};
	struct operands operands = { 0 };
	int error = flags_parse(command, flags, argc, argv, &operands);

	record.timing.command = operands.items;
	record.timing.command_keeps_stdout = output_is_named(record.path);
	if (!error && record.watch.observer.feed && !strcmp(record.watch.observer.feed, "bpf"))
		log_note("record reads tracefs whatever --feed says: BPF keeps no single events");
	if (!error && record.watch.from && !record.path && isatty(STDOUT_FILENO))
		error = log_error(
			-EINVAL,
			"a phone's trace is binary, and not for a terminal; name a file with -o");
	if (!error && record.watch.observer.feed && !strcmp(record.watch.observer.feed, "poll"))
		error = log_error(-EINVAL,
				  "the poll feed has no events to record; "
				  "gpu-top hist --feed poll -i 1 -o FILE.jsonl keeps its figures");
	error = error ?: session_check(&record.timing, &record.watch);
	return error ? command_status(error) : observe(&record);
}

const struct command command_record = {
	.name = "record",
	.summary = "The GPU events as ftrace text, for --from and for bug reports.",
	.usage = "[FLAGS] [-- COMMAND...]",
	.examples = "  sudo gpu-top record -d 10 -o trace.txt\n"
		    "  sudo gpu-top record -o trace.txt -- ./game\n"
		    "  sudo gpu-top record -d 1m | gzip >trace.txt.gz\n"
		    "  gpu-top record --from adb: -d 10 -o phone.pftrace\n"
		    "  ssh board sudo gpu-top record | gpu-top --from -\n",
	.run = run_record,
};
