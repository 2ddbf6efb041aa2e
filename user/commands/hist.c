// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* gpu-top hist: histograms over a time, a command's life, or until Ctrl-C. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "commands/result.h"
#include "commands/session.h"
#include "snapshots/dump.h"
#include "snapshots/filter.h"
#include "snapshots/group.h"
#include "util/output.h"

struct hist {
	struct watch_options watch;
	struct session_options timing;
	struct filter filter;
	struct result_options result;
	json_t *labels;

	enum result_format format;
	struct session session;
	struct output output;
	unsigned int written; /* snapshots so far */
};

static int add_labels(struct snapshot *snapshot, json_t *labels)
{
	json_t *earlier = json_object_get(snapshot->context, "labels");

	if (!labels)
		return 0;
	if (json_is_object(earlier))
		return json_object_update(earlier, labels) ? -ENOMEM : 0;
	return snapshot_set_context(snapshot, "labels", json_deep_copy(labels));
}

/* Turns what was observed into what was asked for. */
static int shape(struct hist *hist, struct snapshot *snapshot)
{
	int error = session_describe(&hist->session, snapshot);

	error = error ? error : add_labels(snapshot, hist->labels);
	filter_apply(&hist->filter, snapshot);
	error = error ? error : group_by(snapshot, hist->result.by);
	result_select(&hist->result, snapshot);
	snapshot_sort(snapshot);
	return error;
}

static int write_snapshot(struct hist *hist, const struct snapshot *snapshot)
{
	FILE *file = hist->output.file;

	return hist->timing.interval_ns ? dump_write_interval(file, snapshot) :
					  dump_write(file, snapshot);
}

static int gather(struct hist *hist, struct watch *watch)
{
	struct snapshot snapshot = { 0 };
	int more, error;

	do {
		more = session_step(&hist->session);
		error = more < 0		 ? more :
			hist->timing.interval_ns ? watch_take(watch, &snapshot) :
						   watch_total(watch, &snapshot);
		error = error ? error : shape(hist, &snapshot);
		error = error ? error : write_snapshot(hist, &snapshot);
		error = error ? error : output_flush(&hist->output);
		hist->written++;
	} while (more && !error);
	snapshot_clear(&snapshot);
	return error ? error : output_finish(&hist->output);
}

static int observe(struct hist *hist)
{
	const struct session_options *timing = &hist->timing;
	struct watch *watch = NULL;
	int error, status;

	error = watch_open(&hist->watch, &watch);
	if (!error)
		error = timing->interval_ns ? output_open_stream(&hist->output, hist->result.path) :
					      output_open(&hist->output, hist->result.path);
	if (!error && !watch->recorded && !timing->duration_ns && !timing->count &&
	    !timing->command[0] && isatty(STDERR_FILENO))
		log_note("watching; Ctrl-C ends it");
	error = error ? error : session_begin(&hist->session, timing, watch);
	error = error ? error : gather(hist, watch);
	status = session_end(&hist->session, error);
	output_abandon(&hist->output);
	watch_close(watch);
	return status;
}

static int run_hist(const struct command *command, int argc, char **argv)
{
	struct hist hist = { 0 };
	const struct flag flags[] = {
		FLAGS_SESSION(&hist.timing),
		{ 'i', "interval", "INTERVAL", "write a result for each interval of this length",
		  flag_duration, &hist.timing.interval_ns },
		{ 'n', "count", "COUNT", "stop after this many intervals (of 1s without -i)",
		  flag_count, &hist.timing.count },
		FLAGS_FILTER(&hist.filter),
		FLAGS_RESULT(&hist.result),
		{ 0, "label", "KEY=VALUE", "note this in the dump; repeatable", flag_label,
		  &hist.labels },
		FLAGS_FROM(&hist.watch),
		FLAGS_KERNEL(&hist.watch),
		{ 0 },
	};
	struct operands operands = { 0 };
	int status, error = flags_parse(command, flags, argc, argv, &operands);

	hist.timing.command = operands.items;
	hist.timing.command_keeps_stdout = hist.result.path && strcmp(hist.result.path, "-") != 0;
	if (hist.timing.count && !hist.timing.interval_ns)
		hist.timing.interval_ns = NS_PER_S;
	error = error ? error : result_format(&hist.result, &hist.format);
	error = error ? error : session_check(&hist.timing, &hist.watch);
	status = error ? command_status(error) : observe(&hist);
	json_decref(hist.labels);
	return status;
}

const struct command command_hist = {
	.name = "hist",
	.summary = "Histograms over a time, a command's life, or until Ctrl-C.",
	.usage = "[FLAGS] [-- COMMAND...]",
	.examples =
		"  sudo gpu-top hist -d 10\n"
		"  sudo gpu-top hist --delay 2 --label governor=performance -o a.json -- ./game\n"
		"  sudo gpu-top hist -i 1 -o run.jsonl\n"
		"  gpu-top hist --from run.jsonl -o report.html\n"
		"  gpu-top hist --from trace.txt --by name --metric job_wait_seconds\n",
	.run = run_hist,
};
